//! The fields of `osg::LOD`, `osg::PagedLOD` and `osg::ProxyNode`, as `.osgt` and `.osgb` files
//! store them.

use std::ops::Range;

use crate::error::Result;
use crate::formats::osg::objects::array::Scalar::{F32, F64};
use crate::formats::osg::objects::node::lod::{CENTER_MODES, LOAD_MODES, RANGE_MODES};
use crate::formats::osg::serializer::field::{
    Field, FieldList, SKIP_BOOL, SKIP_U32, children, field, optional, store, store_enum,
};
use crate::formats::osg::serializer::{ObjectBuilder, Reader};
use crate::formats::osg::stream::Bracket::{Block, BlockUnlessEmpty};

const CENTER_MODE: Field = field(
    "CenterMode",
    store_enum!(node.lod.center_mode, CENTER_MODES),
);

const USER_CENTER: Field = optional("UserCenter", |reader, builder| {
    if let Some([x, y, z, radius]) = read_finite(reader)? {
        builder.node.lod.center = Some([x, y, z].into());
        builder.node.lod.radius = Some(radius);
    }
    Ok(())
});

/// The children that are stored in the node itself, rather than in other files that it links to.
const STORED_CHILDREN: Field = children("Children", BlockUnlessEmpty);

pub(crate) const LOD: FieldList = &[
    CENTER_MODE,
    USER_CENTER,
    field("RangeMode", store_enum!(node.lod.range_mode, RANGE_MODES)),
    optional("RangeList", store!(node.lod.ranges, read_ranges)),
];

pub(crate) const PAGED_LOD: FieldList = &[
    optional("DatabasePath", |reader, builder| {
        if reader.read_bool()? {
            builder.node.lod.database_path = reader.read_string()?;
        }
        Ok(())
    }),
    field("FrameNumberOfLastTraversal", SKIP_U32).until(69),
    field("NumChildrenThatCannotBeExpired", SKIP_U32),
    field("DisableExternalChildrenPaging", SKIP_BOOL),
    optional("RangeDataList", read_range_data),
    STORED_CHILDREN,
];

#[rustfmt::skip]
pub(crate) const PROXY_NODE: FieldList = &[
    optional("FileNames", store!(node.lod.file_names, Reader::read_strings)),
    STORED_CHILDREN,
    field("DatabasePath", store!(node.lod.database_path, Reader::read_string)),
    field("LoadingExternalReferenceMode", store_enum!(node.lod.load_mode, LOAD_MODES)),
    CENTER_MODE,
    USER_CENTER,
];

/// Reads the numbers of a centre or a radius. If they are not finite, warns and returns `None`.
pub(crate) fn read_finite<const N: usize>(reader: &mut Reader<'_>) -> Result<Option<[f64; N]>> {
    let numbers = reader.read_numbers(F64)?;
    if !numbers.iter().sum::<f64>().is_finite() {
        reader.warn("the LOD's centre or radius is not finite, and is skipped");
        return Ok(None);
    }
    Ok(Some(numbers))
}

fn read_ranges(reader: &mut Reader<'_>) -> Result<Vec<Range<f64>>> {
    reader.read_list(Block, |reader| Ok(reader.read_f32()?..reader.read_f32()?))
}

/// Reads the file name of each child, and skips each child's priority offset and scale.
fn read_range_data(reader: &mut Reader<'_>, builder: &mut ObjectBuilder) -> Result<()> {
    builder.node.lod.file_names = reader.read_strings()?;
    reader.stream.expect_keyword("PriorityList")?;
    reader.for_each_item(Block, |reader| reader.skip_numbers(&[F32; 2]))
}
