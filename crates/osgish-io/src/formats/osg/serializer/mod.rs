//! Reads the objects of `.osgt` and `.osgb` files.
//!
//! As in OSG, each class has a *wrapper*: the list of its fields in file order, each with the
//! *serializer* that reads the field's value. The table in `wrapper.rs` has one row per class. The
//! fields themselves are listed in one file for each family of classes, such as `shape.rs`. The
//! serializers fill an [`ObjectBuilder`].
//!
//! [`Reader`] drives the process. Its methods are spread over four files:
//!
//! - `object.rs` reads an object's fields with its wrapper.
//! - `nesting.rs` descends into children without recursion, and enforces the depth limits.
//! - `sharing.rs` resolves UniqueIDs, by which a file refers to an object that it has already
//!   defined.
//! - `values.rs` reads numbers, lists, matrices and enums.

pub(crate) mod animation;
pub(crate) mod array;
mod builder;
pub(crate) mod field;
pub(crate) mod geometry;
mod ignored;
pub(crate) mod image;
pub(crate) mod nesting;
pub(crate) mod node;
mod object;
pub(crate) mod primitive_set;
mod shape;
pub(crate) mod sharing;
pub(crate) mod state;
mod terrain;
pub(crate) mod user_data;
mod values;
mod wrapper;

use std::collections::HashMap;
use std::rc::Rc;

use osgish_core::NodeId;

pub(crate) use builder::{Class, ObjectBuilder};
pub(crate) use wrapper::Wrapper;

use super::objects::{GraphBuilder, Object};
use super::stream::{InputStream, UniqueId};
use crate::error::{Result, quoted};
use crate::import::Import;

/// The latest file version whose fields are known.
const MAX_KNOWN_VERSION: u32 = 202;

/// The state of reading one file.
pub(crate) struct Reader<'a> {
    pub(crate) stream: &'a mut dyn InputStream,
    pub(crate) graph: GraphBuilder<'a>,
    /// The objects by their UniqueIDs. An entry is `None` while its object is being read.
    shared_objects: HashMap<UniqueId, Option<Object>>,
    /// The wrappers used so far, by class name.
    wrappers: HashMap<Vec<u8>, Rc<Wrapper>>,
    /// The number of objects that are being read, one inside another.
    depth: usize,
    /// The number of those objects that were entered by a recursive call.
    recursion_depth: usize,
    /// Whether the reader has had to guess, within the current object, that an unknown id starts
    /// the definition of an image or an [inline array](mod@array).
    ///
    /// In a binary file, such a definition starts in the same way as a reference. An unknown id may
    /// instead refer to a definition inside an object that the reader skipped, so the reader first
    /// searches the skipped data. If it finds nothing, it assumes that the id starts a definition.
    /// That guess is wrong if the search missed the real definition.
    has_assumed_definition: bool,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(stream: &'a mut dyn InputStream, import: &'a mut Import) -> Self {
        Self {
            stream,
            graph: GraphBuilder::new(import),
            shared_objects: HashMap::new(),
            wrappers: HashMap::new(),
            depth: 0,
            recursion_depth: 0,
            has_assumed_definition: false,
        }
    }

    /// Reads an `.osgt` or `.osgb` file after its header, and returns the root.
    pub(crate) fn read_scene(mut self) -> Result<NodeId> {
        let version = self.stream.version();
        if version <= MAX_KNOWN_VERSION {
            return self.read_root();
        }
        let message = format!("version {version} is unknown, and is read as {MAX_KNOWN_VERSION}");
        self.warn(&message);
        self.read_root()
            .map_err(|error| error.with_possible_cause(&message))
    }

    fn read_root(&mut self) -> Result<NodeId> {
        let class_name = self.stream.read_bytes()?;
        let place = self.stream.place();
        let Object::Node(root) = self.read_object_of_class(&class_name)? else {
            let class_name = quoted(class_name);
            return Err(place.unsupported(format!(
                "the root is of class {class_name}, which is not a supported node class"
            )));
        };
        if self.stream.has_trailing_data()? {
            self.warn("the bytes after the scene are skipped");
        }
        self.graph.finish(root)?;
        Ok(root)
    }

    /// Adds a warning at the stream's current location.
    pub(crate) fn warn(&mut self, message: impl AsRef<str>) {
        self.graph.import.warn(self.stream.place(), message);
    }
}
