use std::cmp::Ordering;
use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::NodePath;
use crate::id::{NodeId, Serial};
use crate::scene::{Link, Scene};

/// A path of any depth in a few words, so that a hit needs no allocation.
///
/// From the bottom, the way up is by each node's oldest link, except at the detours.
#[derive(Clone, Debug)]
pub struct PathKey {
    bottom: NodeId,
    /// How many links there are.
    depth: usize,
    /// Of all the links, so that a path that has been broken is never taken for another.
    checksum: u64,
    /// The last two links on the path that were not their child's oldest, from the bottom;
    /// the default where there are fewer.
    detours: [Serial; 2],
    /// Any others, from the top.
    higher_detours: Option<Arc<Vec<Serial>>>,
}

impl PathKey {
    /// The path of one node.
    pub fn new(top: NodeId) -> Self {
        Self {
            bottom: top,
            depth: 0,
            checksum: 0,
            detours: Default::default(),
            higher_detours: None,
        }
    }

    #[inline]
    pub fn bottom(&self) -> NodeId {
        self.bottom
    }

    #[inline]
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Goes on to a child of the bottom.
    pub fn push(&mut self, scene: &Scene, to_child: Link<NodeId>) {
        let oldest = scene.expect_node(to_child.to).parent_links().iter().next();
        if oldest.is_some_and(|oldest| oldest.serial != to_child.serial) {
            let [last, before] = self.detours;
            if before != Serial::default() {
                Arc::make_mut(self.higher_detours.get_or_insert_default()).push(before);
            }
            self.detours = [to_child.serial, last];
        }
        self.bottom = to_child.to;
        self.depth += 1;
        self.checksum ^= mix_bits(to_child.serial);
    }

    /// The path, while all its links last.
    pub fn resolve(&self, scene: &Scene) -> Option<NodePath> {
        scene.node(self.bottom).ok()?;
        let mut nodes = Vec::with_capacity(self.depth + 1);
        nodes.push(self.bottom);
        let links = self.links_up(scene).inspect(|link| nodes.push(link.to));
        (checksum_of(links) == self.checksum).then(|| NodePath::new(nodes.into_iter().rev()))
    }

    /// Whether all its links last.
    pub fn is_valid(&self, scene: &Scene) -> bool {
        scene.node(self.bottom).is_ok() && checksum_of(self.links_up(scene)) == self.checksum
    }

    /// Which of two whole paths from one top to drawables a walk comes to first.
    pub fn walk_order(&self, other: &Self, scene: &Scene) -> Ordering {
        if self == other {
            return Ordering::Equal;
        }
        let common_depth = self.depth.min(other.depth);
        let [ours, theirs] =
            [self, other].map(|path| path.links_up(scene).skip(path.depth - common_depth));
        let orders = ours.zip(theirs).map(|(a, b)| a.serial.cmp(&b.serial));
        orders.fold(Ordering::Equal, |lower, higher| higher.then(lower))
    }

    /// For any paths from one top: numbers that rise in the order of a walk. What they share is climbed
    /// once, where sorting by comparison would take time with the square of the depth.
    pub fn walk_ranks(
        paths: &mut dyn Iterator<Item = &Self>,
        scene: &Scene,
    ) -> impl Fn(&Self) -> usize + use<> {
        // Each start of a path goes by its checksum.
        let (mut ranks, mut steps) = (HashMap::from([(0, 0)]), Vec::new());
        for path in paths {
            let mut lower = path.checksum;
            for link in path.links_up(scene) {
                if ranks.insert(lower, 0).is_some() {
                    break;
                }
                let upper = lower ^ mix_bits(link.serial);
                steps.push((upper, link.serial, lower));
                lower = upper;
            }
        }
        steps.sort_unstable();
        let mut pending = vec![0];
        for rank in 0.. {
            let Some(start) = pending.pop() else { break };
            ranks.insert(start, rank);
            let [first, end] = [Ordering::is_lt, Ordering::is_le]
                .map(|is_before| steps.partition_point(|step| is_before(step.0.cmp(&start))));
            pending.extend(steps[first..end].iter().rev().map(|step| step.2));
        }
        move |path| ranks[&path.checksum]
    }

    /// From the bottom, each link's end at the parent.
    pub fn links_up(&self, scene: &Scene) -> impl Iterator<Item = Link<NodeId>> {
        let higher = self.higher_detours.iter().flat_map(|all| all.iter().rev());
        let mut detours = self.detours.iter().chain(higher).peekable();
        (0..self.depth).scan(self.bottom, move |node, _| {
            let links = scene.expect_node(*node).parent_links();
            let detour = detours.peek().and_then(|&&serial| links.get(serial));
            detours.next_if(|_| detour.is_some());
            let link = detour.or_else(|| links.iter().next())?;
            *node = link.to;
            Some(link)
        })
    }
}

/// The detours do not count, since one path's can differ from one time to another.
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

/// Spreads neighbouring serials over all 64 bits.
fn mix_bits(serial: Serial) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
    (0..3).fold(serial.0, |bits, _| {
        (bits ^ (bits >> 32)).wrapping_mul(GOLDEN_RATIO)
    })
}

fn checksum_of(links: impl Iterator<Item = Link<NodeId>>) -> u64 {
    links.fold(0, |sum, link| sum ^ mix_bits(link.serial))
}
