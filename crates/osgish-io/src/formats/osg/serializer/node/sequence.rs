//! The fields of `osg::Sequence`.

use crate::error::Result;
use crate::formats::osg::objects::node::sequence::{LOOP_MODES, SEQUENCE_MODES};
use crate::formats::osg::serializer::Reader;
use crate::formats::osg::serializer::field::{FieldList, SKIP_BOOL, field, store, store_enum};
use crate::formats::osg::stream::Bracket::Braces;

#[rustfmt::skip]
pub(crate) const SEQUENCE: FieldList = &[
    field("TimeList", store!(node.sequence.durations, read_durations)),
    field("LoopMode", store_enum!(node.sequence.timing.loop_mode, LOOP_MODES)),
    field("Begin", store!(node.sequence.timing.first, read_child_index)),
    field("End", store!(node.sequence.timing.last, read_child_index)),
    field("Speed", store!(node.sequence.speed, Reader::read_f32)),
    field("NumRepeats", store!(node.sequence.timing.passes, read_repeat_count)),
    field("DefaultTime", store!(node.sequence.timing.default_duration, Reader::read_f64)),
    field("LastFrameTime", |reader, _| {
        if reader.read_f64()? > 0.0 {
            reader.warn("the extra time for a sequence's last child is skipped");
        }
        Ok(())
    }),
    field("Mode", store_enum!(node.sequence.playback, SEQUENCE_MODES)),
    field("Sync", SKIP_BOOL),
    field("ClearOnStop", store!(node.sequence.timing.clears_on_stop, Reader::read_bool)),
];

fn read_durations(reader: &mut Reader<'_>) -> Result<Vec<f64>> {
    reader.read_list(Braces, Reader::read_f64)
}

/// Reads the index of a child. A negative index means the last child, and gives `usize::MAX`.
fn read_child_index(reader: &mut Reader<'_>) -> Result<usize> {
    Ok(usize::try_from(reader.read_i32()?).unwrap_or(usize::MAX))
}

/// Reads the number of repeats. A negative number means no limit, and gives `None`.
fn read_repeat_count(reader: &mut Reader<'_>) -> Result<Option<u32>> {
    Ok(u32::try_from(reader.read_i32()?).ok())
}
