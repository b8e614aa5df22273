//! OSG's native formats. `.osgt` and `.osgb` are two spellings of one stream of objects.
//!
//! Only a [`Stream`](stream::Stream) knows the spelling: `text.rs` or `binary.rs`. On top of it,
//! `reader.rs` reads objects, field by field, from the tables that `class.rs` lists.
//! The older `.osg` has other objects around much the same fields, and is in `dotosg/`.
//! `write/` goes the other way.

mod array;
mod attribute;
mod binary;
mod binding;
mod class;
mod dotosg;
mod draft;
mod field;
mod geometry;
mod image;
mod layout;
mod node;
mod objects;
mod passed;
mod photogrammetry;
mod place;
mod primitive;
mod reader;
mod serializer;
mod shape;
mod skipped;
mod state;
mod stream;
mod terrain;
mod text;
mod write;

use osgish_core::NodeId;

use crate::error::Result;
use crate::files::Source;
use crate::import::Import;
use crate::limits;
use binary::BinaryStream;
pub(crate) use photogrammetry::{read_photogrammetry, read_photogrammetry_folder};
use reader::Reader;
use text::TextStream;
pub(crate) use write::{write_binary, write_text};

/// Enough for the calls of one level of nesting, even unoptimised.
const STACK_BYTES_PER_LEVEL: usize = 8 << 10;

pub(crate) fn read_binary<'a>(source: &'a mut Source<'a>, import: &mut Import) -> Result<NodeId> {
    on_deep_stack(|| {
        Reader::new(
            &mut BinaryStream::new(source, &import.byte_counter)?,
            import,
        )
        .scene()
    })
}

pub(crate) fn read_text<'a>(source: &'a mut Source<'a>, import: &mut Import) -> Result<NodeId> {
    on_deep_stack(|| Reader::new(&mut TextStream::new(source)?, import).scene())
}

pub(crate) fn read_dotosg<'a>(source: &'a mut Source<'a>, import: &mut Import) -> Result<NodeId> {
    on_deep_stack(|| Reader::new(&mut TextStream::legacy(source), import).legacy_scene())
}

/// Objects are read by recursion, so this takes a stack of its own that the limit is sure to fit.
///
/// A new thread would do, but glibc lends it whichever heap is free, and each of those would in turn
/// grow to hold all of a pager's meshes.
fn on_deep_stack(read: impl FnOnce() -> Result<NodeId>) -> Result<NodeId> {
    stacker::grow(limits::MAX_OBJECT_DEPTH * STACK_BYTES_PER_LEVEL, read)
}
