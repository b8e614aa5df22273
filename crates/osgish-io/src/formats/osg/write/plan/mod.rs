//! Decides how a scene's motion is expressed in OSG's classes, before anything is written.
//!
//! osgish's channels and skins refer to any node by its id. osgAnimation refers to callbacks and
//! bones by name, and finds them only in certain places. The [`Plan`] supplies the names, and the
//! nodes that the file needs but the scene does not have.

mod bone_copies;
mod clips;
mod keys;
mod morphs;
mod names;
mod paths;
mod skeletons;
mod stacks;
mod tree;

use std::collections::HashMap;
use std::io;

use nalgebra::{Matrix4, Vector3};
use osgish_core::{AnimationPathCallback, NodeId, NodeRef, Scene};

use crate::export::{Export, KeyframeBudget, recentering_offset};
use clips::Track;
pub(crate) use clips::{Animation, NamedChannel};
pub(crate) use morphs::SignedTarget;
use names::Names;
pub(crate) use stacks::NamedStack;
use stacks::Stack;
use tree::SpanningTree;

/// Everything that the file holds besides the settings of the scene's nodes.
#[derive(Default)]
pub(super) struct Plan {
    nodes: HashMap<NodeId, NodePlan>,
    pub(super) bones: Vec<Bone>,
    /// The animations of each `BasicAnimationManager`.
    pub(super) managers: Vec<Vec<Animation>>,
}

/// The part of a [`Plan`] that concerns one node.
#[derive(Default)]
pub(super) struct NodePlan {
    pub(super) role: Option<Role>,
    /// The node's chain of update callbacks. OSG 3.6 stores nothing that is nested in a path
    /// callback or in a manager, so only the last may be one of those.
    pub(super) callbacks: Vec<Callback>,
    /// The nodes that are inserted above the node, with the innermost first.
    pub(super) wrappers: Vec<Wrapper>,
    /// For a skinned drawable, the index of each joint's bone. A missing joint has `None`.
    pub(super) joint_bones: Vec<Option<usize>>,
    pub(super) morph_targets: Vec<SignedTarget>,
}

/// The class that a node must have for its motion, whatever its kind.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    MatrixTransform,
    Skeleton,
    /// The bone at this index in [`Plan::bones`].
    Bone(usize),
}

/// One of OSG's update callbacks.
pub(super) enum Callback {
    Path(Box<AnimationPathCallback>),
    /// The manager at this index in [`Plan::managers`].
    Manager(usize),
    UpdateMatrixTransform(NamedStack),
    UpdateBone(NamedStack),
    /// An `UpdateMorph` with this name, which is also its only target name.
    UpdateMorph(String),
    UpdateSkeleton,
}

/// A node that is inserted between one of the scene's nodes and its parents.
pub(super) enum Wrapper {
    /// A geode for a drawable's `UpdateMorph`, which works only on a geode.
    Geode(Callback),
    /// The translation that moves a *recentred* drawable back. Such a drawable's vertices are
    /// written relative to its centre, to keep their precision in `f32`.
    Recentering(Vector3<f64>),
    /// A skeleton with the top bones at these indices.
    Skeleton(Vec<usize>),
    /// A group for a manager that cannot be on the node itself.
    Group(Callback),
}

/// An `osgAnimation::Bone`, which is either one of the scene's nodes or an added one.
pub(super) struct Bone {
    pub(super) name: String,
    /// `None` if no mesh is bound to the bone.
    pub(super) inverse_bind: Option<Matrix4<f64>>,
    /// The indices of the added bones that are children of this one.
    pub(super) added_children: Vec<usize>,
    /// The matrix and the callback of a bone that is not in the scene.
    pub(super) added: Option<(Matrix4<f64>, Callback)>,
}

static NOTHING_PLANNED: NodePlan = NodePlan {
    role: None,
    callbacks: Vec::new(),
    wrappers: Vec::new(),
    joint_bones: Vec::new(),
    morph_targets: Vec::new(),
};

impl Plan {
    /// Plans a scene, and warns of the motion that OSG cannot play.
    ///
    /// # Errors
    /// If the motion needs too many keyframes.
    pub(super) fn new(scene: &Scene, export: &mut Export) -> io::Result<Self> {
        let tree = SpanningTree::new(scene.root_node());
        let mut planner = Planner {
            tree: &tree,
            export,
            budget: KeyframeBudget::default(),
            plan: Self::default(),
            bone_names: Names::default(),
            callback_names: Names::default(),
            paths: HashMap::new(),
            stacks: HashMap::new(),
            weight_tracks: HashMap::new(),
            rest_weights: HashMap::new(),
            manager_hosts: Vec::new(),
        };
        planner.collect_paths();
        planner.collect_clips()?;

        // Wrappers and callbacks are appended, so the order of these steps is their order too.
        planner.plan_morphs()?;
        planner.plan_recentering();
        planner.plan_skins()?;
        planner.plan_stacks();
        planner.plan_paths();
        planner.plan_managers();
        Ok(planner.plan)
    }

    pub(super) fn node(&self, node: NodeRef<'_>) -> &NodePlan {
        self.nodes.get(&node.id()).unwrap_or(&NOTHING_PLANNED)
    }

    fn node_mut(&mut self, node: NodeRef<'_>) -> &mut NodePlan {
        self.nodes.entry(node.id()).or_default()
    }
}

impl NodePlan {
    /// Returns the offset that is subtracted from a recentred drawable's vertices.
    pub(super) fn recentering(&self) -> Option<Vector3<f64>> {
        self.wrappers.iter().find_map(|wrapper| match wrapper {
            Wrapper::Recentering(offset) => Some(*offset),
            _ => None,
        })
    }
}

/// The state of making a [`Plan`].
struct Planner<'a> {
    tree: &'a SpanningTree<'a>,
    export: &'a mut Export,
    budget: KeyframeBudget,
    plan: Plan,
    bone_names: Names,
    callback_names: Names,
    /// The path that each node follows.
    paths: HashMap<NodeId, AnimationPathCallback>,
    /// The stack of each transform that an animator sets.
    stacks: HashMap<NodeId, Stack>,
    /// The channels that drive each drawable's morph weights.
    weight_tracks: HashMap<NodeId, Vec<Track>>,
    /// The rest value of each driven morph weight, by drawable and target.
    rest_weights: HashMap<(NodeId, usize), f64>,
    /// For each manager, the lowest node that is at or above its animator and all that it drives.
    manager_hosts: Vec<NodeRef<'a>>,
}

impl Planner<'_> {
    fn plan_recentering(&mut self) {
        for node in self.tree.nodes() {
            if let Some(offset) = needed_offset(node) {
                let wrapper = Wrapper::Recentering(offset);
                self.plan.node_mut(node).wrappers.push(wrapper);
            }
        }
    }
}

/// Returns the offset by which a drawable should be recentred.
fn needed_offset(node: NodeRef<'_>) -> Option<Vector3<f64>> {
    recentering_offset(node.drawable()?.base_geometry())
}
