use smallvec::SmallVec;

use crate::scene::{Link, Serial, find_link};
use crate::{NodeId, NodePath, NodeRef, Scene};

/// A path of any depth in a few words, so that a hit needs no allocation.
///
/// From the bottom, the way up is by each node's oldest link, except at the detours.
#[derive(Clone, Debug)]
pub struct PathKey {
    top: NodeId,
    bottom: NodeId,
    /// The links on the path that were not their child's oldest, from the top.
    detours: SmallVec<[Serial; 4]>,
    /// Of all the links, so that a path that has been broken is never taken for another.
    checksum: u64,
}

impl PathKey {
    /// The path of one node.
    pub fn new(top: NodeId) -> Self {
        Self {
            top,
            bottom: top,
            detours: SmallVec::new(),
            checksum: 0,
        }
    }

    /// This path, which ends at `parent`, gone on to one of its children.
    pub fn to_child(&self, parent: NodeRef<'_>, child: usize) -> Self {
        let mut longer = self.clone();
        longer.push(parent.scene(), parent.child_links()[child]);
        longer
    }

    #[inline]
    pub fn bottom(&self) -> NodeId {
        self.bottom
    }

    /// The path, while all its links last.
    pub fn resolve(&self, scene: &Scene) -> Option<NodePath> {
        let mut nodes = vec![self.bottom];
        let mut node = scene.node(self.bottom).ok()?;
        let mut detours = self.detours.iter().rev().peekable();
        let mut checksum = 0;
        while node.id() != self.top {
            let links = node.parent_links();
            let detour = detours.peek().and_then(|&&serial| find_link(links, serial));
            detours.next_if(|_| detour.is_some());
            let link = links.get(detour.unwrap_or(0))?;
            checksum ^= scramble(link.serial);
            nodes.push(link.node);
            node = scene.linked(link.node);
        }
        (checksum == self.checksum).then(|| NodePath::new(nodes.into_iter().rev()))
    }

    pub(crate) fn push(&mut self, scene: &Scene, to_child: Link) {
        if scene.linked(to_child.node).parent_links()[0].serial != to_child.serial {
            self.detours.push(to_child.serial);
        }
        self.bottom = to_child.node;
        self.checksum ^= scramble(to_child.serial);
    }
}

/// The detours do not count, since one path's can differ from one time to another.
impl PartialEq for PathKey {
    fn eq(&self, other: &Self) -> bool {
        (self.top, self.bottom, self.checksum) == (other.top, other.bottom, other.checksum)
    }
}

/// Spreads neighbouring serials over all 64 bits.
fn scramble(serial: Serial) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
    (0..3).fold(serial.0, |bits, _| {
        (bits ^ (bits >> 32)).wrapping_mul(GOLDEN_RATIO)
    })
}
