//! [`PathKey`], a compact encoding of a node path that lets a hit store its path without
//! allocating.
//!
//! A path is decoded by climbing from its bottom node. At each node, the climb normally follows the
//! oldest parent link. Where the path uses a different link, the key stores that link's *serial*, a
//! unique number. Such a link is called a *detour*. Only shared nodes cause detours, so most paths
//! have few or none.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::NodePath;
use crate::id::{NodeId, Serial};
use crate::scene::{Link, Scene};

/// A node path of any depth, stored as its bottom node and its detours.
#[derive(Clone, Debug)]
pub struct PathKey {
    bottom: NodeId,
    /// The number of links in the path.
    depth: usize,
    /// A hash of the serial numbers of all the path's links. It detects a broken path: if a link is
    /// removed, the climb follows other links, which give a different hash.
    checksum: u64,
    /// The serials of the two detours nearest to the bottom node, from the bottom up. An unused
    /// entry is `Serial::default()`.
    detours: [Serial; 2],
    /// The serials of any further detours, from the top down.
    higher_detours: Option<Arc<Vec<Serial>>>,
}

impl PathKey {
    /// Creates a path that consists of one node.
    pub fn new(top: NodeId) -> Self {
        Self {
            bottom: top,
            depth: 0,
            checksum: 0,
            detours: Default::default(),
            higher_detours: None,
        }
    }

    /// Returns the path's last node.
    #[inline]
    pub fn bottom(&self) -> NodeId {
        self.bottom
    }

    /// Returns the number of links in the path.
    #[inline]
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Extends the path by a link from its bottom node to a child.
    pub fn push(&mut self, scene: &Scene, to_child: Link<NodeId>) {
        let oldest = scene.expect_node(to_child.to).parent_links().iter().next();
        if oldest.is_some_and(|oldest| oldest.serial != to_child.serial) {
            let [lowest, second] = self.detours;
            if second != Serial::default() {
                Arc::make_mut(self.higher_detours.get_or_insert_default()).push(second);
            }
            self.detours = [to_child.serial, lowest];
        }
        self.bottom = to_child.to;
        self.depth += 1;
        self.checksum ^= mix_bits(to_child.serial);
    }

    /// Decodes the path. Returns `None` if any of its nodes or links has been removed.
    pub fn resolve(&self, scene: &Scene) -> Option<NodePath> {
        scene.node(self.bottom).ok()?;
        let mut nodes = Vec::with_capacity(self.depth + 1);
        nodes.push(self.bottom);
        let links = self.links_up(scene).inspect(|link| nodes.push(link.to));
        (checksum_of(links) == self.checksum).then(|| NodePath::new(nodes.into_iter().rev()))
    }

    /// Returns whether all the path's nodes and links still exist.
    pub fn is_valid(&self, scene: &Scene) -> bool {
        scene.node(self.bottom).is_ok() && checksum_of(self.links_up(scene)) == self.checksum
    }

    /// Compares two paths by the order in which a depth-first walk reaches them.
    ///
    /// Both paths must be valid, start at the same node and end at drawables.
    pub fn walk_order(&self, other: &Self, scene: &Scene) -> Ordering {
        if self == other {
            return Ordering::Equal;
        }

        // Find the highest link at which the paths differ. The two links have the same parent.
        let common_depth = self.depth.min(other.depth);
        let [ours, theirs] =
            [self, other].map(|path| path.links_up(scene).skip(path.depth - common_depth));
        let fork = ours
            .zip(theirs)
            .filter(|(a, b)| a.serial != b.serial)
            .last();
        fork.map_or(Ordering::Equal, |(a, b)| {
            sibling_rank(scene, a).cmp(&sibling_rank(scene, b))
        })
    }

    /// Returns a function that gives each of `paths` its rank in depth-first order.
    ///
    /// The paths must start at the same node, and may end at any node. A prefix that several paths
    /// share is climbed only once, so this is faster than sorting with
    /// [`walk_order`](Self::walk_order), which climbs two whole paths for every comparison.
    pub fn walk_ranks(
        paths: &mut dyn Iterator<Item = &Self>,
        scene: &Scene,
    ) -> impl Fn(&Self) -> usize + use<> {
        // Build the tree of all the paths' prefixes. A prefix is identified by its checksum, and
        // the empty prefix has the checksum 0. An edge is (parent, sibling rank, child).
        let mut ranks = HashMap::from([(0, 0)]);
        let mut edges = Vec::new();
        for path in paths {
            let mut prefix = path.checksum;
            for link in path.links_up(scene) {
                if ranks.insert(prefix, 0).is_some() {
                    break;
                }
                let parent = prefix ^ mix_bits(link.serial);
                edges.push((parent, sibling_rank(scene, link), prefix));
                prefix = parent;
            }
        }
        edges.sort_unstable();

        // Number the prefixes in depth-first order.
        let mut stack = vec![0];
        let mut rank = 0;
        while let Some(prefix) = stack.pop() {
            ranks.insert(prefix, rank);
            rank += 1;
            let start = edges.partition_point(|&(parent, ..)| parent < prefix);
            let end = edges.partition_point(|&(parent, ..)| parent <= prefix);
            stack.extend(edges[start..end].iter().rev().map(|&(.., child)| child));
        }
        move |path| ranks[&path.checksum]
    }

    /// Returns the path's links from the bottom up. Each link points to the parent.
    pub fn links_up(&self, scene: &Scene) -> impl Iterator<Item = Link<NodeId>> {
        let higher = self
            .higher_detours
            .iter()
            .flat_map(|serials| serials.iter().rev());
        let mut detours = self.detours.iter().chain(higher).peekable();
        (0..self.depth).scan(self.bottom, move |node, _| {
            let links = scene.expect_node(*node).parent_links();
            let detour = detours.peek().and_then(|&&serial| links.get(serial));
            if detour.is_some() {
                detours.next();
            }
            let link = detour.or_else(|| links.iter().next())?;
            *node = link.to;
            Some(link)
        })
    }
}

/// Detours are not compared, because two keys for the same path can have different detours. An edit
/// to the scene can change which of a node's parent links is the oldest.
impl PartialEq for PathKey {
    fn eq(&self, other: &Self) -> bool {
        (self.bottom, self.checksum) == (other.bottom, other.checksum)
    }
}

impl Eq for PathKey {}

impl Hash for PathKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.checksum.hash(state);
    }
}

/// Returns a number by which a link to a parent sorts among that parent's children.
fn sibling_rank(scene: &Scene, to_parent: Link<NodeId>) -> u64 {
    let siblings = scene.expect_node(to_parent.to).child_links();
    if siblings.is_reordered() {
        let index = siblings.index_of(to_parent.serial);
        index.expect("both of a link's nodes store the link") as u64
    } else {
        to_parent.serial.0
    }
}

/// Hashes a serial, so that the hashes of consecutive serials can differ in any of the 64 bits.
fn mix_bits(serial: Serial) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
    (0..3).fold(serial.0, |bits, _| {
        (bits ^ (bits >> 32)).wrapping_mul(GOLDEN_RATIO)
    })
}

fn checksum_of(links: impl Iterator<Item = Link<NodeId>>) -> u64 {
    links.fold(0, |sum, link| sum ^ mix_bits(link.serial))
}
