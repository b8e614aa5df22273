//! Finds the glTF node that stands for each joint of a skin.
//!
//! osgish measures a joint from its drawable or its skeleton, whereas glTF uses the joint's world
//! matrix. A joint is therefore described by a *frame*: a chain of steps from world space, each of
//! which is a scene node's matrix or a fixed one. Usually the chain is a path that is written
//! anyway. Otherwise it is written as extra nodes, which move as the nodes that they copy do.

use std::collections::HashMap;

use nalgebra::Matrix4;
use osgish_core::internal::linear_part;
use osgish_core::{NodeId, NodeRef};

use super::motion::Motion;
use crate::export::first_ancestors;

/// The largest relative error with which matrices still count as cancelling each other.
const MAX_CANCELLATION_ERROR: f64 = 1e-9;

/// The index of a frame. A frame's index is greater than its parent's.
pub(super) type FrameId = usize;

/// The frame of world space.
pub(super) const WORLD: FrameId = 0;

/// A tree of frames, in which equal chains of steps are one frame.
pub(super) struct Frames {
    pub(super) frames: Vec<Frame>,
    by_step: HashMap<(FrameId, Step), FrameId>,
}

pub(super) struct Frame {
    pub(super) parent: FrameId,
    pub(super) step: Step,
    /// The glTF node that has this frame, if the traversal has written one.
    pub(super) written_node: Option<usize>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Step {
    /// The local matrix of a scene node.
    Node(NodeId),
    /// The bits of a fixed matrix.
    Matrix(Box<[u64; 16]>),
}

impl Step {
    pub(super) fn fixed(matrix: &Matrix4<f64>) -> Self {
        Self::Matrix(Box::new(std::array::from_fn(|index| {
            matrix[index].to_bits()
        })))
    }
}

impl Frames {
    /// Creates a tree with only world space, whose step is `to_output`.
    pub(super) fn new(to_output: &Matrix4<f64>) -> Self {
        Self {
            frames: vec![Frame {
                parent: WORLD,
                step: Step::fixed(to_output),
                written_node: None,
            }],
            by_step: HashMap::new(),
        }
    }

    /// Returns the frame of a node whose parent has the frame `parent`.
    pub(super) fn below(&mut self, parent: FrameId, node: NodeRef<'_>) -> FrameId {
        let parent = if node.is_absolute() { WORLD } else { parent };
        self.extend(parent, Step::Node(node.id()))
    }

    pub(super) fn extend(&mut self, parent: FrameId, step: Step) -> FrameId {
        let entry = self.by_step.entry((parent, step.clone()));
        *entry.or_insert_with(|| {
            self.frames.push(Frame {
                parent,
                step,
                written_node: None,
            });
            self.frames.len() - 1
        })
    }
}

/// Finds the frames of the joints that one instance of a drawable measures from one *base* node,
/// which is a skeleton or the drawable itself.
pub(super) struct JointLocator<'a> {
    /// The path to the drawable, with each node's frame.
    path: &'a [(NodeRef<'a>, FrameId)],
    /// The skin's offset.
    offset: Matrix4<f64>,
    /// The base and its ancestors through first parents, from the bottom up.
    ancestors: Vec<NodeRef<'a>>,
    /// The index of each node in `ancestors`.
    levels: HashMap<NodeId, usize>,
    /// The number of ancestors, from the bottom up, that retrace the path.
    retraced_count: usize,
    /// The frame of each node that has been located. `None` stands for world space.
    located: HashMap<Option<NodeId>, FrameId>,
    /// Whether a joint depends on the inverse of a moving matrix, which has been frozen.
    pub(super) is_approximate: bool,
}

impl<'a> JointLocator<'a> {
    pub(super) fn new(
        path: &'a [(NodeRef<'a>, FrameId)],
        base: NodeRef<'a>,
        offset: Matrix4<f64>,
    ) -> Self {
        let ancestors: Vec<_> = first_ancestors(base).collect();
        let pairs = path.iter().rev().zip(&ancestors);
        let retraced = pairs.take_while(|((node, _), ancestor)| node.id() == ancestor.id());
        Self {
            retraced_count: retraced.count(),
            path,
            offset,
            levels: ancestors.iter().map(|node| node.id()).zip(0..).collect(),
            ancestors,
            located: HashMap::new(),
            is_approximate: false,
        }
    }

    /// Returns the frame that is the drawable's, times the offset, times the joint's matrix in the
    /// base's frame.
    pub(super) fn locate(
        &mut self,
        joint: NodeRef<'a>,
        frames: &mut Frames,
        motion: &Motion,
    ) -> FrameId {
        // Climb to a node that has been located, to an ancestor of the base, or to world space.
        let mut climbed = Vec::new();
        let mut top = None;
        for node in first_ancestors(joint) {
            if self.located.contains_key(&Some(node.id())) || self.levels.contains_key(&node.id()) {
                top = Some(node.id());
                break;
            }
            climbed.push(node);
        }

        let known = self.located.get(&top).copied();
        let mut frame = known.unwrap_or_else(|| self.locate_ancestor(top, frames, motion));
        self.located.insert(top, frame);
        for node in climbed.into_iter().rev() {
            frame = frames.extend(frame, Step::Node(node.id()));
            self.located.insert(Some(node.id()), frame);
        }
        frame
    }

    /// Returns the frame of one of the base's ancestors, or of world space.
    fn locate_ancestor(
        &mut self,
        ancestor: Option<NodeId>,
        frames: &mut Frames,
        motion: &Motion,
    ) -> FrameId {
        let level = ancestor.map_or(self.ancestors.len(), |id| self.levels[&id]);
        if self.offset == Matrix4::identity() {
            if level < self.retraced_count {
                return self.path[self.path.len() - 1 - level].1;
            } else if ancestor.is_none() && self.retraced_count == self.path.len() {
                return WORLD;
            }
        }

        let to_base: Vec<_> = self.ancestors[..level].iter().rev().copied().collect();
        let is_still = |nodes: &[NodeRef<'_>]| {
            let mut ids = nodes.iter().map(|node| node.id());
            !ids.any(|id| motion.transforms.contains_key(&id))
        };
        let inverse = product(&to_base).try_inverse();
        let correction = self.offset * inverse.unwrap_or_default();

        // If the transforms from the ancestor down to the drawable cancel `correction`, reuse the
        // ancestor's frame and add no node.
        let mut path = self.path.iter();
        let index = path.rposition(|(node, _)| Some(node.id()) == ancestor);
        if index.is_some() || ancestor.is_none() {
            let below = self.path.iter().skip(index.map_or(0, |index| index + 1));
            let to_drawable: Vec<_> = below.map(|&(node, _)| node).collect();
            let are_still = is_still(&to_drawable) && is_still(&to_base);
            let is_relative = !to_drawable.iter().any(|node| node.is_absolute());
            if is_relative && are_still && cancels(&product(&to_drawable), &correction) {
                return index.map_or(WORLD, |index| self.path[index].1);
            }
        }

        self.is_approximate |= !is_still(&to_base);
        let drawable = self.path.last().map_or(WORLD, |&(_, frame)| frame);
        frames.extend(drawable, Step::fixed(&correction))
    }
}

/// Returns the product of the local matrices of a chain of nodes.
fn product(nodes: &[NodeRef<'_>]) -> Matrix4<f64> {
    let local = |node: &NodeRef<'_>| node.world_matrix(&Matrix4::identity());
    nodes.iter().map(local).product()
}

/// Returns whether the product of two matrices is the identity, apart from rounding.
fn cancels(left: &Matrix4<f64>, right: &Matrix4<f64>) -> bool {
    let error = left * right - Matrix4::identity();
    let distance = left.column(3).amax();
    linear_part(&error).amax() <= MAX_CANCELLATION_ERROR
        && error.column(3).amax() <= MAX_CANCELLATION_ERROR * distance
}
