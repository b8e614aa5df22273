//! The depth-first walk, as a state machine with its stack on the heap.
//!
//! The walk does not borrow the scene, so a visitor may edit the scene between events. An *event*
//! is the entering or leaving of a node.

use std::collections::HashSet;
use std::{mem, vec};

use nalgebra::Matrix4;

use super::{NodePath, PathKey};
use crate::id::{NodeId, Serial};
use crate::scene::{Link, Links, NodeRef, Scene};
use crate::traversal::{Traversal, TraversalMode};

/// A visitor's decision on how the traversal continues from the current node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Flow {
    /// Visits the node's children.
    #[default]
    Continue,
    /// Skips the node's children, and continues with its next sibling.
    Prune,
    /// Enters no more nodes.
    Stop,
}

/// The state of one traversal.
#[derive(Debug)]
pub(super) struct Walk {
    traversal: Traversal,
    /// The path to the first node. It includes the first node's ancestors if the walk resumes
    /// partway down the graph.
    start: PathKey,
    /// The first node, until it has been entered.
    first: Option<StackFrame>,
    /// One entry for each node from the first node to the current node.
    stack: Vec<StackFrame>,
    /// The nodes entered so far, if the traversal enters each node only once.
    seen: HashSet<NodeId>,
    /// Whether the last event was `Leave`, so that the top frame must be popped next.
    is_leaving: bool,
}

/// A step of the walk: it has entered the current node, or is about to leave it.
pub(super) enum WalkEvent {
    Enter,
    Leave,
}

/// The walk's state at one node of the current path.
#[derive(Debug)]
struct StackFrame {
    /// The link by which the node was reached.
    link: Link<NodeId>,
    /// The matrix of the path without this node's own transform.
    inherited: Matrix4<f64>,
    /// Whether an upward walk has passed a transform with an absolute reference frame. The
    /// transforms above that one are ignored.
    has_passed_absolute: bool,
    /// The serial number of the link that the walk most recently followed from this node. Links are
    /// numbered in order of creation. Unlike an index, a serial number stays valid when a visitor
    /// adds or removes siblings.
    last_followed: Serial,
    /// The greatest serial number that the walk will follow from this node. Links added later are
    /// not followed.
    last_to_follow: Serial,
    /// The links that remain to be followed, if the node's children are not in the order of their
    /// serials. `last_followed` is then no longer advanced.
    remaining: Option<vec::IntoIter<Serial>>,
}

impl StackFrame {
    fn new(link: Link<NodeId>, inherited: Matrix4<f64>) -> Self {
        Self {
            link,
            inherited,
            has_passed_absolute: false,
            last_followed: Serial::default(),
            last_to_follow: Serial::default(),
            remaining: None,
        }
    }

    /// Advances to the next of the node's `links` that `is_wanted`, and returns it with its index.
    fn follow(
        &mut self,
        links: &Links<NodeId>,
        is_wanted: impl FnMut(&(usize, Link<NodeId>)) -> bool,
    ) -> Option<(usize, Link<NodeId>)> {
        if self.remaining.is_none() && !links.is_reordered() {
            let (index, link) = links
                .after(self.last_followed)
                .take_while(|(_, link)| link.serial <= self.last_to_follow)
                .find(is_wanted)?;
            self.last_followed = link.serial;
            return Some((index, link));
        }

        let remaining = self.remaining.get_or_insert_with(|| {
            let serials: Vec<Serial> = links
                .iter()
                .map(|link| link.serial)
                .filter(|&serial| self.last_followed < serial && serial <= self.last_to_follow)
                .collect();
            serials.into_iter()
        });
        remaining
            .filter_map(|serial| {
                let index = links.index_of(serial)?;
                Some((index, links.nth(index)?))
            })
            .find(is_wanted)
    }
}

impl Walk {
    /// Creates a walk that begins at the bottom node of the path `start`. `matrix` is the world
    /// matrix that this node inherits.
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
        Self {
            traversal,
            start,
            first,
            stack: Vec::new(),
            seen: HashSet::new(),
            is_leaving: false,
        }
    }

    /// Advances to the next event, or returns `None` when the walk is finished.
    ///
    /// After [`WalkEvent::Enter`], the node's children are visited only if the caller passes
    /// [`Flow::Continue`] to [`apply_flow`](Self::apply_flow).
    pub(super) fn advance(&mut self, scene: &Scene) -> Option<WalkEvent> {
        if mem::take(&mut self.is_leaving) {
            self.stack.pop();
        }
        if let Some(frame) = self.first.take().or_else(|| self.next_frame(scene)) {
            self.stack.push(frame);
            return Some(WalkEvent::Enter);
        }
        self.is_leaving = true;
        self.stack.last().map(|_| WalkEvent::Leave)
    }

    /// Applies the [`Flow`] that the visitor's hook (callback) returned for the node just entered.
    pub(super) fn apply_flow(&mut self, scene: &Scene, flow: Flow) {
        match flow {
            Flow::Continue => {
                let node = scene.node(self.id()).ok();
                let links = node.and_then(|node| self.links(node));
                let newest = links.and_then(Links::serial_limit);
                if let (Some(frame), Some(newest)) = (self.stack.last_mut(), newest) {
                    frame.last_to_follow = newest;
                }
            }
            Flow::Prune => {}
            Flow::Stop => {
                for frame in &mut self.stack {
                    frame.last_followed = frame.last_to_follow;
                }
            }
        }
    }

    /// Follows the next allowed link from the current node, and returns the stack frame for the
    /// linked node. Returns `None` if no such link remains.
    fn next_frame(&mut self, scene: &Scene) -> Option<StackFrame> {
        let &StackFrame {
            last_followed,
            last_to_follow,
            ..
        } = self.stack.last()?;
        if last_followed >= last_to_follow {
            return None;
        }
        let node = scene.node(self.id()).ok()?;
        let links = self.links(node)?;
        let matrix = self.matrix(node);

        // Find the next node that is active, passes the mask and is not a repeat.
        let frame = self.stack.last_mut()?;
        let (index, link) = frame.follow(links, |&(index, link)| {
            let is_active = self.traversal.mode() != TraversalMode::ActiveChildren
                || node.is_child_active(index, &matrix, &self.traversal);
            is_active
                && self.traversal.admits(scene.expect_node(link.to).mask())
                && (!self.traversal.is_once_per_node() || self.seen.insert(link.to))
        })?;

        Some(if self.is_upward() {
            StackFrame {
                has_passed_absolute: self.frame().has_passed_absolute || node.is_absolute(),
                ..StackFrame::new(link, matrix)
            }
        } else {
            StackFrame::new(link, node.child_matrix(index, &matrix, &self.traversal))
        })
    }

    /// Returns the links that the traversal mode follows from `node`.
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

    /// Returns the current node's stack frame.
    fn frame(&self) -> &StackFrame {
        self.stack.last().expect("a hook is only called at a node")
    }

    pub(super) fn id(&self) -> NodeId {
        self.frame().link.to
    }

    pub(super) fn depth(&self) -> usize {
        self.stack.len() - 1
    }

    /// Returns the matrix of the whole path. `node` must be the current node.
    pub(super) fn matrix(&self, node: NodeRef<'_>) -> Matrix4<f64> {
        if self.frame().has_passed_absolute {
            self.frame().inherited
        } else if self.is_upward() {
            node.world_matrix(&Matrix4::identity()) * self.frame().inherited
        } else {
            node.world_matrix(&self.frame().inherited)
        }
    }

    /// Returns the world matrix of the current node's parent. In an upward walk, the current node
    /// is the top of the path, so this is the identity.
    pub(super) fn inherited_matrix(&self) -> Matrix4<f64> {
        if self.is_upward() {
            Matrix4::identity()
        } else {
            self.frame().inherited
        }
    }

    pub(super) fn path(&self) -> NodePath {
        let nodes = self.stack.iter().map(|frame| frame.link.to);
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
        for frame in &self.stack[1..] {
            key.push(scene, frame.link);
        }
        key
    }

    /// Returns the node before the current one on the path of a downward walk.
    pub(super) fn parent(&self, scene: &Scene) -> Option<NodeId> {
        match &self.stack[..] {
            [.., parent, _] => Some(parent.link.to),
            _ => Some(self.start.links_up(scene).next()?.to),
        }
    }
}
