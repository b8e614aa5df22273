//! Writes `.osgt` and `.osgb` files in the format of OSG 3.6.
//!
//! A binary file has no field names, so every field of a class must be written, in the order of
//! OSG's serializers. The reader's field tables list the same order. [`OutputStream`] hides the
//! differences between the text and binary syntax.

mod class;
mod geometry;
mod groups;
mod node;
mod output_stream;
mod state;
mod texture;
mod transform;
mod user_data;

use std::collections::HashMap;
use std::io::{self, Write};

use osgish_core::{
    CoordinateSystem, Geometry, NodeId, NodeKind, NodeMask, NodeRef, Scene, Texture,
};

use super::stream::Bracket::{Block, Braces};
use crate::export::{Export, recentering_offset};
use crate::files::too_large_io_error;
use crate::limits;
use class::OsgClass;
use geometry::{BufferKind, VertexOrigin};
use output_stream::OutputStream;
use state::StateContext;

/// The value of `osg::Object::UNSPECIFIED`, the default data variance.
const UNSPECIFIED_VARIANCE: i32 = 2;

/// The number of nesting levels to reserve for the objects inside a node, such as a drawable's
/// state set, the state set's texture and the texture's image.
const RESERVED_OBJECT_DEPTH: usize = 4;

/// Writes a scene to `sink` as `.osgt`.
pub(crate) fn write_text(
    scene: &Scene,
    sink: &mut dyn Write,
    export: &mut Export,
) -> io::Result<()> {
    Writer::new(scene, OutputStream::text(sink), export).write_scene(scene)
}

/// Writes a scene to `sink` as `.osgb`.
pub(crate) fn write_binary(
    scene: &Scene,
    sink: &mut dyn Write,
    export: &mut Export,
) -> io::Result<()> {
    Writer::new(scene, OutputStream::binary(sink), export).write_scene(scene)
}

/// The state of writing one file.
struct Writer<'a> {
    stream: OutputStream<'a>,
    export: &'a mut Export,
    /// The `UniqueID` of each shareable object that has been written.
    ids: HashMap<ObjectKey, u32>,
    /// The highest `UniqueID` so far.
    last_id: u32,
    state_context: StateContext,
}

/// The identity of an object that may be shared.
///
/// The first occurrence of a shared object is written in full. Later occurrences have only the
/// object's class and `UniqueID`.
#[derive(PartialEq, Eq, Hash)]
enum ObjectKey {
    /// A node that has no geometry.
    Group(NodeId),
    Drawable(NodeId, VertexOrigin),
    /// The transform that is inserted above a *recentred* drawable: one whose vertices are written
    /// relative to its centre, to keep their precision in `f32`.
    RecenteringTransform(NodeId),
    /// One array or primitive set of a geometry.
    Buffer(Geometry, VertexOrigin, BufferKind),
    Texture(Texture),
    /// A texture's image. The key's wrap modes are reset, so that textures that differ only in
    /// those modes share an image.
    Image(Texture),
}

/// A pending step of the traversal. The steps are kept on an explicit stack, because a deep graph
/// would overflow the call stack.
enum Step<'a> {
    /// Writes a drawable, or writes a group up to its first child.
    Enter(NodeRef<'a>),
    /// Writes a billboard's drawable. It is never recentred, because an `osg::Billboard` cannot
    /// hold a transform.
    BillboardChild(NodeRef<'a>),
    /// Writes the fields that follow a group's children.
    Leave {
        node: NodeRef<'a>,
        class: OsgClass<'a>,
        child_count: usize,
    },
}

impl<'a> Writer<'a> {
    fn new(scene: &Scene, stream: OutputStream<'a>, export: &'a mut Export) -> Self {
        Self {
            stream,
            export,
            ids: HashMap::new(),
            last_id: 0,
            state_context: StateContext::new(scene.root_node()),
        }
    }

    fn write_scene(mut self, scene: &Scene) -> io::Result<()> {
        let mut stack = vec![(Step::Enter(scene.root_node()), 0)];
        while let Some((step, depth)) = stack.pop() {
            // Refuse to write a file that the reader would reject.
            if depth + RESERVED_OBJECT_DEPTH >= limits::MAX_OBJECT_DEPTH {
                let cause = format!(
                    "objects would be nested more than {} deep",
                    limits::MAX_OBJECT_DEPTH
                );
                return Err(too_large_io_error(cause));
            }
            match step {
                Step::Enter(node) => match node.geometry().map(recentering_offset) {
                    Some(Some(offset)) => self.write_recentered_drawable(node, offset),
                    Some(None) => self.write_drawable(node, None),
                    None => {
                        let steps = self.enter_group(node);
                        stack.extend(steps.into_iter().rev().map(|step| (step, depth + 1)));
                    }
                },
                Step::BillboardChild(node) => self.write_drawable(node, None),
                Step::Leave {
                    node,
                    class,
                    child_count,
                } => self.end_group(node, class, child_count),
            }
        }

        if self.stream.has_rounded() {
            self.export
                .warn("LOD ranges, DOF limits and other settings are rounded to 32-bit floats");
        }
        self.stream.finish()
    }

    /// Writes a group up to its first child, and returns the steps that complete the group.
    fn enter_group<'s>(&mut self, node: NodeRef<'s>) -> Vec<Step<'s>> {
        if let Some(content) = sole_content_of_plain_external(node) {
            return vec![Step::Enter(content)];
        }

        let class = OsgClass::from_node(node);
        if matches!(class, OsgClass::Substitute) {
            self.export.warn_of_unsupported_kind(node.kind());
        }
        if !self.begin_object(class.name(), Some(ObjectKey::Group(node.id()))) {
            return Vec::new();
        }
        self.write_object_fields(node.name(), node.coordinate_system());
        self.write_node_fields(node, class);

        let enter_child = match class {
            OsgClass::Billboard(_) => Step::BillboardChild,
            _ => Step::Enter,
        };
        let mut steps: Vec<Step<'s>> = class.stored_children(node).map(enter_child).collect();
        let child_count = steps.len();
        self.begin_children(node, class, child_count);
        steps.push(Step::Leave {
            node,
            class,
            child_count,
        });
        steps
    }

    /// Writes an object's class and `UniqueID`, and returns whether the object is new.
    ///
    /// For a new object, the caller must write the fields and close the block. For an object that
    /// has been written before, the block is already closed. An object with no `key` is always new.
    fn begin_object(&mut self, class: &str, key: Option<ObjectKey>) -> bool {
        self.stream.new_line().class_name(class).open(Block);
        let is_new = self.write_unique_id(key);
        if !is_new {
            self.stream.close();
        }
        is_new
    }

    /// Writes the field `UniqueID`, and returns whether the id is new.
    fn write_unique_id(&mut self, key: Option<ObjectKey>) -> bool {
        let new_id = self.last_id + 1;
        let id = match key {
            Some(key) => *self.ids.entry(key).or_insert(new_id),
            None => new_id,
        };
        self.last_id = self.last_id.max(id);
        self.stream.field("UniqueID", id);
        id == new_id
    }

    /// Writes the fields of `osg::Object`. For a coordinate system node, `system` supplies the
    /// object's user data. It is `None` for every other object.
    fn write_object_fields(&mut self, name: Option<&str>, system: Option<&CoordinateSystem>) {
        self.stream
            .field_unless_default("Name", name.unwrap_or_default(), "")
            .default_fields("DataVariance", UNSPECIFIED_VARIANCE);
        self.write_user_data(system);
    }

    /// Writes an object that has no name. If the object is new, `write_fields` is called to write
    /// the fields that follow those of `osg::Object`.
    fn write_object(
        &mut self,
        class: &str,
        key: Option<ObjectKey>,
        write_fields: impl FnOnce(&mut Self),
    ) {
        if self.begin_object(class, key) {
            self.write_object_fields(None, None);
            write_fields(self);
            self.stream.close();
        }
    }

    /// Writes a field that holds an optional object. If there is a value, `write` is called to
    /// write it as the object.
    fn write_object_field<T>(
        &mut self,
        name: &str,
        value: Option<T>,
        write: impl FnOnce(&mut Self, T),
    ) {
        self.stream
            .field_unless_default(name, value.is_some(), false);
        if let Some(value) = value {
            self.stream.open(Braces);
            write(self, value);
            self.stream.close();
        }
    }
}

/// Returns the only child of an external node that has no name, mask, material or user bound. Such
/// a node adds nothing, so the child is written in its place.
fn sole_content_of_plain_external(node: NodeRef<'_>) -> Option<NodeRef<'_>> {
    let is_plain_external = matches!(node.kind(), NodeKind::External(_))
        && node.name().is_none()
        && node.mask() == NodeMask::default()
        && node.material().is_none()
        && node.user_bound().is_none();
    if is_plain_external && node.children().len() == 1 {
        node.child(0)
    } else {
        None
    }
}
