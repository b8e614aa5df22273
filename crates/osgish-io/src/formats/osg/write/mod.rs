//! Writes `.osgt` and `.osgb` files in the format of OSG 3.6.
//!
//! A binary file has no field names, so every field of a class must be written, in the order of
//! OSG's serializers. The reader's field tables list the same order. [`OutputStream`] hides the
//! differences between the text and binary syntax. A [`Plan`] says how motion is expressed.

mod added;
mod callbacks;
mod channel;
mod class;
mod deformed;
mod drawable;
mod geometry;
mod groups;
mod node;
mod object;
mod output_stream;
mod plan;
mod state;
mod texture;
mod transform;
mod user_data;

use std::collections::HashMap;
use std::io::{self, Write};

use nalgebra::Matrix4;
use osgish_core::{NodeKind, NodeMask, NodeRef, Scene};

use crate::export::Export;
use crate::files::too_large_io_error;
use crate::limits;
use class::OsgClass;
use object::ObjectKey;
use output_stream::OutputStream;
use plan::{Bone, Plan, Role, Wrapper};
use state::StateContext;

/// The number of nesting levels to reserve for the objects inside a node, such as a drawable's
/// state set, the state set's texture and the texture's image. A rig's source geometry adds one.
const RESERVED_OBJECT_DEPTH: usize = 5;

/// Writes a scene to `sink` as `.osgt`.
pub(crate) fn write_text(
    scene: &Scene,
    sink: &mut dyn Write,
    export: &mut Export,
) -> io::Result<()> {
    let plan = Plan::new(scene, export)?;
    Writer::new(scene, &plan, OutputStream::text(sink), export).write_scene(scene)
}

/// Writes a scene to `sink` as `.osgb`.
pub(crate) fn write_binary(
    scene: &Scene,
    sink: &mut dyn Write,
    export: &mut Export,
) -> io::Result<()> {
    let plan = Plan::new(scene, export)?;
    Writer::new(scene, &plan, OutputStream::binary(sink), export).write_scene(scene)
}

/// The state of writing one file.
struct Writer<'a> {
    stream: OutputStream<'a>,
    export: &'a mut Export,
    plan: &'a Plan,
    /// The `UniqueID` of each shareable object that has been written.
    ids: HashMap<ObjectKey, u32>,
    /// The highest `UniqueID` so far.
    last_id: u32,
    state_context: StateContext,
}

/// A pending step of the traversal. The steps are kept on an explicit stack, because a deep graph
/// would overflow the call stack.
enum Step<'a> {
    /// Writes a node inside all its wrappers.
    Enter(NodeRef<'a>),
    /// Writes a node inside this many of its wrappers.
    Wrapped(NodeRef<'a>, usize),
    LeaveWrapper(&'a Wrapper),
    /// Writes a bone that is not in the scene.
    AddedBone(&'a Bone),
    /// Writes the fields that follow the children of an added bone, which has this matrix.
    LeaveAddedBone(&'a Bone, &'a Matrix4<f64>),
    /// Writes a billboard's drawable. It has no wrappers, because an `osg::Billboard` can hold only
    /// drawables.
    BillboardChild(NodeRef<'a>),
    /// Writes the fields that follow a group's children.
    Leave {
        node: NodeRef<'a>,
        class: OsgClass<'a>,
        child_count: usize,
    },
}

impl<'a> Writer<'a> {
    fn new(
        scene: &Scene,
        plan: &'a Plan,
        stream: OutputStream<'a>,
        export: &'a mut Export,
    ) -> Self {
        Self {
            stream,
            export,
            plan,
            ids: HashMap::new(),
            last_id: 0,
            state_context: StateContext::new(scene.root_node()),
        }
    }

    fn write_scene(mut self, scene: &'a Scene) -> io::Result<()> {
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
            let steps = self.take_step(step);
            stack.extend(steps.into_iter().rev().map(|step| (step, depth + 1)));
        }

        if self.stream.has_rounded() {
            self.export
                .warn("LOD ranges, DOF limits and other settings are rounded to 32-bit floats");
        }
        self.stream.finish()
    }

    /// Takes one step, and returns the steps that must follow it, which are one level deeper.
    fn take_step(&mut self, step: Step<'a>) -> Vec<Step<'a>> {
        match step {
            Step::Enter(node) => return self.enter(node, self.plan.node(node).wrappers.len()),
            Step::Wrapped(node, wrapper_count) => return self.enter(node, wrapper_count),
            Step::AddedBone(bone) => return self.enter_added_bone(bone),
            Step::BillboardChild(node) => self.write_billboard_drawable(node),
            Step::LeaveWrapper(wrapper) => self.end_wrapper(wrapper),
            Step::LeaveAddedBone(bone, matrix) => self.end_added_bone(bone, *matrix),
            Step::Leave {
                node,
                class,
                child_count,
            } => self.end_group(node, class, child_count),
        }
        Vec::new()
    }

    fn enter(&mut self, node: NodeRef<'a>, wrapper_count: usize) -> Vec<Step<'a>> {
        match wrapper_count.checked_sub(1) {
            Some(level) => self.enter_wrapper(node, level),
            None if node.drawable().is_none() => self.enter_group(node),
            None => {
                self.write_drawable(node, self.plan.node(node).recentering());
                Vec::new()
            }
        }
    }

    /// Writes a group up to its first child, and returns the steps that complete the group.
    fn enter_group(&mut self, node: NodeRef<'a>) -> Vec<Step<'a>> {
        let plan = self.plan;
        if let Some(content) = sole_content_of_plain_external(node, plan) {
            return vec![Step::Enter(content)];
        }

        let class = OsgClass::from_node(node, plan);
        if matches!(class, OsgClass::Substitute) {
            self.export.warn_of_unsupported_kind(node.kind());
        }
        if !self.begin_object(class.name(), Some(ObjectKey::Group(node.id()))) {
            return Vec::new();
        }
        self.write_node_fields(node, class);

        let mut children: Vec<NodeRef<'a>> = class.stored_children(node).collect();
        let mut steps = Vec::new();
        if let OsgClass::Bone(bone) = class {
            steps.extend(self.added_children(bone));
        }
        // OSG updates children in order, so a rig that came before its bones would lag by a frame.
        if matches!(class, OsgClass::Skeleton | OsgClass::Bone(_)) {
            children.sort_by_key(|&child| !matches!(plan.node(child).role, Some(Role::Bone(_))));
        }
        steps.extend(children.into_iter().map(match class {
            OsgClass::Billboard(_) => Step::BillboardChild,
            _ => Step::Enter,
        }));
        let child_count = steps.len();
        self.begin_children(node, class, child_count);
        steps.push(Step::Leave {
            node,
            class,
            child_count,
        });
        steps
    }
}

/// Returns the only child of an external node that has no settings of its own. Such a node adds
/// nothing, so the child is written in its place.
fn sole_content_of_plain_external<'a>(node: NodeRef<'a>, plan: &Plan) -> Option<NodeRef<'a>> {
    let is_plain_external = matches!(node.kind(), NodeKind::External(_))
        && node.name().is_none()
        && node.mask() == NodeMask::default()
        && node.material().is_none()
        && node.user_bound().is_none()
        && node.metadata().is_empty()
        && plan.node(node).callbacks.is_empty();
    if is_plain_external && node.children().len() == 1 {
        node.child(0)
    } else {
        None
    }
}
