//! OSG's native format. `.osgt` and `.osgb` are two spellings of one stream of objects.
//!
//! Only a [`Stream`](stream::Stream) knows the spelling; `text.rs` is that of `.osgt`. On top of it,
//! `reader.rs` reads objects, field by field, from the tables in `class.rs`, `node/`,
//! `geometry.rs` and `shape.rs`.

mod array;
mod class;
mod geometry;
mod node;
mod reader;
mod shape;
mod stream;
mod text;

use std::{panic, thread};

use osgish_core::NodeId;

use crate::error::Result;
use crate::import::Import;
use crate::limits;
use crate::source::{Source, read_whole};
use reader::Reader;
use text::TextStream;

/// Enough for the calls of one level of nesting, even unoptimised.
const STACK_BYTES_PER_LEVEL: usize = 8 << 10;

pub(crate) fn read_text<'a>(source: &'a mut Source<'a>, import: &mut Import) -> Result<NodeId> {
    let text = &read_whole(source)?;
    // Objects are read by recursion, so this takes a stack of its own that the limit is sure to fit.
    let thread = thread::Builder::new().stack_size(limits::NESTING * STACK_BYTES_PER_LEVEL);
    thread::scope(|scope| {
        let read = || Reader::new(&mut TextStream::new(text)?, import).scene();
        thread
            .spawn_scoped(scope, read)?
            .join()
            .unwrap_or_else(|panic| panic::resume_unwind(panic))
    })
}

pub(crate) fn read_binary<'a>(_: &'a mut Source<'a>, _: &mut Import) -> Result<NodeId> {
    Err(crate::Place::File
        .unsupported("of OSG's formats only .osgt is read; convert this file with osgconv"))
}

pub(crate) fn read_old<'a>(_: &'a mut Source<'a>, _: &mut Import) -> Result<NodeId> {
    Err(crate::Place::File
        .unsupported("of OSG's formats only .osgt is read; convert this file with osgconv"))
}

pub(crate) fn read_survey<'a>(_: &'a mut Source<'a>, _: &mut Import) -> Result<NodeId> {
    Err(crate::Place::File
        .unsupported("of OSG's formats only .osgt is read; convert this file with osgconv"))
}

pub(crate) fn write_text(
    _: &osgish_core::Scene,
    _: &mut dyn std::io::Write,
    _: &mut crate::write::Export,
) -> std::io::Result<()> {
    Err(std::io::ErrorKind::Unsupported.into())
}

pub(crate) fn write_binary(
    _: &osgish_core::Scene,
    _: &mut dyn std::io::Write,
    _: &mut crate::write::Export,
) -> std::io::Result<()> {
    Err(std::io::ErrorKind::Unsupported.into())
}
