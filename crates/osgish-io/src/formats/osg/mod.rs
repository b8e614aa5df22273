//! OSG's native formats: `.osgt` (text), `.osgb` (binary) and the older `.osg`.
//!
//! `.osgt` and `.osgb` encode the same sequence of objects and fields. `.osg` has its own
//! structure, although many of its values have the same layout as in `.osgt`.
//!
//! A module may import the modules after it in this list, but not those before it:
//!
//! - `photogrammetry/` reads a folder of `.osgb` tiles as one scene.
//! - `write/` writes `.osgt` and `.osgb`.
//! - `dotosg/` reads the objects of `.osg` files.
//! - `serializer/` reads the objects of `.osgt` and `.osgb` files, from a table of each class's
//!   fields.
//! - `stream/` decodes numbers, strings and brackets from text or bytes.
//! - `objects/` builds the scene from field values, whatever syntax they came from.

mod dotosg;
mod objects;
mod photogrammetry;
mod serializer;
mod stream;
mod write;

use osgish_core::NodeId;

use crate::error::Result;
use crate::files::Source;
use crate::import::Import;
pub(crate) use photogrammetry::{read_photogrammetry, read_photogrammetry_folder};
use serializer::Reader;
use stream::{BinaryStream, TextStream};
pub(crate) use write::{write_binary, write_text};

/// Reads an `.osgb` file, and returns its root.
pub(crate) fn read_binary<'a>(source: &'a mut Source<'a>, import: &mut Import) -> Result<NodeId> {
    let mut stream = BinaryStream::new(source, &import.byte_counter)?;
    Reader::new(&mut stream, import).read_scene()
}

/// Reads an `.osgt` file, and returns its root.
pub(crate) fn read_text<'a>(source: &'a mut Source<'a>, import: &mut Import) -> Result<NodeId> {
    let mut stream = TextStream::from_osgt(source)?;
    Reader::new(&mut stream, import).read_scene()
}

/// Reads an `.osg` file, and returns its root.
pub(crate) fn read_dotosg<'a>(source: &'a mut Source<'a>, import: &mut Import) -> Result<NodeId> {
    let mut stream = TextStream::from_dotosg(source);
    dotosg::read_scene(&mut Reader::new(&mut stream, import))
}
