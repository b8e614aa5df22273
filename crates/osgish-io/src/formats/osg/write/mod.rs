//! Writes `.osgt` and `.osgb` as OSG 3.6 does. Each class has its fields in the order in which the
//! readers' tables list them, and `pen.rs` spells them.

mod geometry;
mod node;
mod pen;
mod place;
mod state;
mod texture;
mod transform;

use std::collections::HashMap;
use std::io::{self, Write};

use nalgebra::Vector3;
use osgish_core::{CoordinateSystem, Geometry, NodeId, NodeKind, NodeRef, Scene, Texture};

use super::stream::Bracket::{Block, Braces};
use crate::export::{Export, recentering_offset};
use crate::files::too_large_io_error;
use crate::limits;
use node::Form;
use pen::Pen;
use state::StateContext;

const UNSPECIFIED_VARIANCE: i32 = 2;
/// A drawable's state has a texture, and that an image.
const LEVELS_BELOW_A_NODE: usize = 4;

pub(crate) fn write_text(
    scene: &Scene,
    sink: &mut dyn Write,
    export: &mut Export,
) -> io::Result<()> {
    Writer::new(Pen::text(sink), export).scene(scene)
}

pub(crate) fn write_binary(
    scene: &Scene,
    sink: &mut dyn Write,
    export: &mut Export,
) -> io::Result<()> {
    Writer::new(Pen::binary(sink), export).scene(scene)
}

struct Writer<'a> {
    pen: Pen<'a>,
    export: &'a mut Export,
    ids: HashMap<Shared, u32>,
    last_id: u32,
    context: StateContext,
}

/// What may be written more than once, and is then only its id.
#[derive(PartialEq, Eq, Hash)]
enum Shared {
    Node(NodeId, Vertices),
    /// The transform above a drawable.
    Offset(NodeId),
    /// A geometry, and which of its arrays or primitive sets.
    Part(Geometry, Vertices, geometry::Part),
    Texture(Texture),
    Image(Texture),
}

/// How a drawable's are written.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Vertices {
    AsTheyAre,
    AboutTheirCenter,
}

/// The graph may be deep, so what is left to do is on the heap.
enum Step<'a> {
    Enter(NodeRef<'a>),
    /// A child of a billboard, which has no room for a transform.
    EnterInPlace(NodeRef<'a>),
    Leave(NodeRef<'a>, Form<'a>),
}

impl<'a> Writer<'a> {
    fn new(pen: Pen<'a>, export: &'a mut Export) -> Self {
        Self {
            pen,
            export,
            ids: HashMap::new(),
            last_id: 0,
            context: StateContext::default(),
        }
    }

    fn scene(mut self, scene: &Scene) -> io::Result<()> {
        self.context = StateContext::new(scene.root_node());
        let mut steps = vec![(Step::Enter(scene.root_node()), 0)];
        while let Some((step, depth)) = steps.pop() {
            if depth + LEVELS_BELOW_A_NODE >= limits::MAX_OBJECT_DEPTH {
                let cause = format!(
                    "objects would be nested more than {} deep",
                    limits::MAX_OBJECT_DEPTH
                );
                return Err(too_large_io_error(cause));
            }
            match step {
                Step::Enter(node) => match node.geometry().map(recentering_offset) {
                    Some(Some(offset)) => self.offset_drawable(node, offset),
                    Some(None) => self.drawable(node, None),
                    None => {
                        steps.extend(self.enter(node).into_iter().map(|step| (step, depth + 1)))
                    }
                },
                Step::EnterInPlace(node) => self.drawable(node, None),
                Step::Leave(node, form) => self.leave(node, &form),
            }
        }
        if self.pen.has_rounded {
            self.export
                .warn("ranges, joints and other settings are rounded to 32 bits");
        }
        self.pen.finish()
    }

    /// Writes a group up to its children, and returns what follows, the last step first.
    fn enter<'s>(&mut self, node: NodeRef<'s>) -> Vec<Step<'s>> {
        if let Some(content) = mere_content(node) {
            return vec![Step::Enter(content)];
        }
        let form = Form::of(node);
        let shared = Shared::Node(node.id(), Vertices::AsTheyAre);
        if !self.open_placed(
            form.class(),
            Some(shared),
            node.name(),
            node.coordinate_system(),
        ) {
            return Vec::new();
        }
        self.node_part(node, &form);
        let stored = self.before_children(node, &form);
        let enter = match form {
            Form::Billboard(_) => Step::EnterInPlace,
            _ => Step::Enter,
        };
        let children = node.children().take(stored).rev().map(enter);
        [Step::Leave(node, form)]
            .into_iter()
            .chain(children)
            .collect()
    }

    fn offset_drawable(&mut self, node: NodeRef<'_>, offset: Vector3<f64>) {
        if self.open_object(
            "osg::MatrixTransform",
            Some(Shared::Offset(node.id())),
            None,
        ) {
            self.plain_node_part();
            self.pen.present("Children").put(1_u32).open(Block);
            self.drawable(node, Some(offset));
            self.pen.close();
            self.translation(offset);
            self.pen.close();
        }
    }

    /// Starts an object, and says whether it is new. If it is not, it is finished.
    fn open_object(&mut self, class: &str, shared: Option<Shared>, name: Option<&str>) -> bool {
        self.open_placed(class, shared, name, None)
    }

    /// The same, for an object that may be a coordinate system.
    fn open_placed(
        &mut self,
        class: &str,
        shared: Option<Shared>,
        name: Option<&str>,
        system: Option<&CoordinateSystem>,
    ) -> bool {
        self.pen.line().usual(class, class).word(class).open(Block);
        let is_new = self.id(shared);
        if is_new {
            self.object_part(name, system);
        } else {
            self.pen.close();
        }
        is_new
    }

    /// Writes an id, and says whether it is new.
    fn id(&mut self, shared: Option<Shared>) -> bool {
        let new = self.last_id + 1;
        let id = shared.map_or(new, |shared| *self.ids.entry(shared).or_insert(new));
        self.last_id = self.last_id.max(id);
        self.pen.field("UniqueID", id);
        id == new
    }

    fn object_part(&mut self, name: Option<&str>, system: Option<&CoordinateSystem>) {
        (self.pen.unless("Name", name.unwrap_or_default(), ""))
            .usual("DataVariance", UNSPECIFIED_VARIANCE);
        self.user_data(system);
    }

    /// An object that is not a node, with the fields that `write` gives it if it is new.
    fn object(&mut self, class: &str, shared: Option<Shared>, write: impl FnOnce(&mut Self)) {
        if self.open_object(class, shared, None) {
            write(self);
            self.pen.close();
        }
    }

    /// A field that may hold one object.
    fn reference<T>(&mut self, name: &str, value: Option<T>, write: impl FnOnce(&mut Self, T)) {
        self.pen.unless(name, value.is_some(), false);
        if let Some(value) = value {
            self.pen.open(Braces);
            write(self, value);
            self.pen.close();
        }
    }
}

/// The root of a loaded file, if the node that stood for it adds nothing.
fn mere_content(node: NodeRef<'_>) -> Option<NodeRef<'_>> {
    let is_plain = node.name().is_none()
        && node.mask() == Default::default()
        && node.material().is_none()
        && node.user_bound().is_none();
    let is_mere = matches!(node.kind(), NodeKind::External(_)) && is_plain;
    node.child(0)
        .filter(|_| is_mere && node.children().len() == 1)
}
