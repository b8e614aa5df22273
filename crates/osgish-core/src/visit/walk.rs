//! The depth-first walk, on a heap stack. It holds no borrow, so the scene may change between turns.

use std::collections::HashSet;
use std::mem;

use nalgebra::Matrix4;

use super::{NodePath, PathKey};
use crate::id::{NodeId, Serial};
use crate::scene::{Link, Links, NodeRef, Scene};
use crate::traversal::{Traversal, TraversalMode};

/// How a visit goes on from a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Flow {
    /// On to its children.
    #[default]
    Continue,
    /// Past its children, on to its siblings.
    Prune,
    /// No further node is entered.
    Stop,
}

#[derive(Debug)]
pub(super) struct Walk {
    traversal: Traversal,
    /// The path to the first node, which is more than that node if a walk is resumed.
    start: PathKey,
    /// The first node, until it has been entered.
    first: Option<StackFrame>,
    frames: Vec<StackFrame>,
    seen: HashSet<NodeId>,
    is_leaving: bool,
}

pub(super) enum WalkEvent {
    Enter,
    Leave,
}

#[derive(Debug)]
struct StackFrame {
    /// The link by which the node was reached.
    link: Link<NodeId>,
    /// The matrix of the path before this node.
    inherited: Matrix4<f64>,
    /// Going up, whether an absolute transform has been passed, so that no other counts.
    has_passed_absolute: bool,
    /// The links still to follow are those after `done`, up to `last`. Unlike an index,
    /// a serial keeps its meaning when a visitor adds or removes siblings.
    done: Serial,
    last: Serial,
}

impl StackFrame {
    fn new(link: Link<NodeId>, inherited: Matrix4<f64>) -> Self {
        Self {
            link,
            inherited,
            has_passed_absolute: false,
            done: Serial::default(),
            last: Serial::default(),
        }
    }
}

impl Walk {
    /// A walk from the bottom of `start`, which inherits `matrix`.
    pub(super) fn new(
        scene: &Scene,
        start: PathKey,
        matrix: Matrix4<f64>,
        traversal: Traversal,
    ) -> Self {
        let link = Link {
            to: start.bottom(),
            serial: Serial::default(),
        };
        let is_admitted = traversal.admits(scene.expect_node(link.to).mask());
        let first = is_admitted.then(|| StackFrame::new(link, matrix));
        let (frames, seen) = Default::default();
        Self {
            traversal,
            start,
            first,
            frames,
            seen,
            is_leaving: false,
        }
    }

    /// Moves on. After [`WalkEvent::Enter`], nothing beyond the node is visited unless `steer` says so.
    pub(super) fn advance(&mut self, scene: &Scene) -> Option<WalkEvent> {
        if mem::take(&mut self.is_leaving) {
            self.frames.pop();
        }
        if let Some(frame) = self.first.take().or_else(|| self.next_frame(scene)) {
            self.frames.push(frame);
            return Some(WalkEvent::Enter);
        }
        self.is_leaving = true;
        self.frames.last().map(|_| WalkEvent::Leave)
    }

    /// Takes a hook's answer for the node just entered.
    pub(super) fn apply_flow(&mut self, scene: &Scene, flow: Flow) {
        match flow {
            Flow::Continue => {
                let newest = scene
                    .node(self.id())
                    .ok()
                    .and_then(|node| self.links(node)?.iter().next_back());
                if let (Some(frame), Some(link)) = (self.frames.last_mut(), newest) {
                    frame.last = link.serial;
                }
            }
            Flow::Prune => {}
            Flow::Stop => self
                .frames
                .iter_mut()
                .for_each(|frame| frame.done = frame.last),
        }
    }

    fn next_frame(&mut self, scene: &Scene) -> Option<StackFrame> {
        let frame = self.frames.last().filter(|frame| frame.done < frame.last)?;
        let (done, last) = (frame.done, frame.last);
        let node = scene.node(self.id()).ok()?;
        let (links, matrix) = (self.links(node)?, self.matrix(node));
        let mut to_come = links
            .after(done)
            .take_while(|(_, link)| link.serial <= last);
        let (index, link) = to_come.find(|&(index, link)| {
            let is_active = self.traversal.mode() != TraversalMode::ActiveChildren
                || node.is_child_active(index, &matrix, &self.traversal);
            is_active
                && self.traversal.admits(scene.expect_node(link.to).mask())
                && (!self.traversal.is_once_per_node() || self.seen.insert(link.to))
        })?;
        self.frames.last_mut()?.done = link.serial;
        Some(if self.is_upward() {
            StackFrame {
                has_passed_absolute: self.frame().has_passed_absolute || node.is_absolute(),
                ..StackFrame::new(link, matrix)
            }
        } else {
            StackFrame::new(link, node.child_matrix(index, &matrix, &self.traversal))
        })
    }

    fn links<'a>(&self, node: NodeRef<'a>) -> Option<&'a Links<NodeId>> {
        match self.traversal.mode() {
            TraversalMode::None => None,
            TraversalMode::Parents => Some(node.parent_links()),
            TraversalMode::AllChildren | TraversalMode::ActiveChildren => Some(node.child_links()),
        }
    }

    fn is_upward(&self) -> bool {
        self.traversal.mode() == TraversalMode::Parents
    }

    fn frame(&self) -> &StackFrame {
        self.frames.last().expect("a hook is only called at a node")
    }

    pub(super) fn id(&self) -> NodeId {
        self.frame().link.to
    }

    pub(super) fn depth(&self) -> usize {
        self.frames.len() - 1
    }

    /// The matrix of the whole path, given the current node.
    pub(super) fn matrix(&self, node: NodeRef<'_>) -> Matrix4<f64> {
        if self.frame().has_passed_absolute {
            self.frame().inherited
        } else if self.is_upward() {
            node.world_matrix(&Matrix4::identity()) * self.frame().inherited
        } else {
            node.world_matrix(&self.frame().inherited)
        }
    }

    /// From the frame of the current node's parent to the frame above the top of the path.
    pub(super) fn inherited_matrix(&self) -> Matrix4<f64> {
        if self.is_upward() {
            Matrix4::identity()
        } else {
            self.frame().inherited
        }
    }

    pub(super) fn path(&self) -> NodePath {
        let nodes = self.frames.iter().map(|frame| frame.link.to);
        if self.is_upward() {
            NodePath::new(nodes.rev())
        } else {
            NodePath::new(nodes)
        }
    }

    pub(super) fn path_key(&self, scene: &Scene) -> PathKey {
        if self.is_upward() {
            return PathKey::new(self.id());
        }
        let mut key = self.start.clone();
        self.frames[1..]
            .iter()
            .for_each(|frame| key.push(scene, frame.link));
        key
    }
}
