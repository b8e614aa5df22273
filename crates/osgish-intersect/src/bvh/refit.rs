//! A tree whose items move: boxes are mended upward from what moved, until the tree has spoiled.

use osgish_core::BoundingBox;

use super::{Box32, Bvh, Node, mean};

/// A tree has spoiled when its boxes have this many times the area that they were built with,
/// or its items have strayed this many times its own size.
const SPOILED: f64 = 2.0;

/// A [`Bvh`] with one item to a leaf, and the way up from each.
#[derive(Debug)]
pub(crate) struct MovingBvh {
    pub(crate) bvh: Bvh,
    /// Where each item's box is, by its number.
    item_lanes: Vec<Option<Lane>>,
    /// Where each node's box is; the root's is nowhere.
    node_lanes: Vec<Option<Lane>>,
    built_area: f64,
    area: f64,
}

#[derive(Clone, Copy, Debug)]
struct Lane {
    node: u32,
    lane: u8,
}

impl MovingBvh {
    /// A tree over those items that have a box. Its search reports an item's own number.
    pub(crate) fn build(boxes: &[Option<BoundingBox>]) -> Self {
        let bounds = boxes.iter().flatten().copied().reduce(BoundingBox::union);
        let middle = mean(boxes.iter().flatten().map(BoundingBox::center));
        let numbered = (0..)
            .zip(boxes)
            .filter_map(|(item, bounds)| Some((item, (*bounds)?)));
        let (mut bvh, order) = Bvh::build(bounds, middle, numbered, 1);
        let mut item_lanes = vec![None; boxes.len()];
        let mut node_lanes = vec![None; bvh.nodes.len()];
        let mut area = 0.0;
        for (index, node) in (0..).zip(&mut bvh.nodes).filter(|_| bounds.is_some()) {
            for lane in 0..usize::from(node.len) {
                area += f64::from(node.lane_box(lane).area());
                let is_leaf = node.counts[lane] > 0;
                if is_leaf {
                    node.firsts[lane] = order[node.firsts[lane] as usize];
                }
                let lanes = if is_leaf {
                    &mut item_lanes
                } else {
                    &mut node_lanes
                };
                lanes[node.firsts[lane] as usize] = Some(Lane {
                    node: index,
                    lane: lane as u8,
                });
            }
        }
        Self {
            bvh,
            item_lanes,
            node_lanes,
            built_area: area,
            area,
        }
    }

    /// Gives an item a new box. `None` means that the tree must be built again.
    pub(crate) fn refit(&mut self, item: usize, bounds: &BoundingBox) -> Option<()> {
        let mut next = Some(self.item_lanes[item]?);
        let frame = &self.bvh.frame;
        let extent = frame
            .point(bounds.min)
            .amax()
            .max(frame.point(bounds.max).amax());
        if extent > 2.0 * SPOILED {
            return None;
        }
        self.bvh.bounds = self.bvh.bounds.map(|all| all.union(*bounds));
        let mut new = frame.bounds(bounds);
        while let Some(Lane { node: index, lane }) = next {
            let node = &mut self.bvh.nodes[index as usize];
            let old = node.lane_box(lane.into());
            if old == new {
                break;
            }
            self.area += f64::from(new.area()) - f64::from(old.area());
            node.set_lane_box(lane.into(), new);
            (new, next) = (whole_box(node), self.node_lanes[index as usize]);
        }
        (self.area <= SPOILED * self.built_area).then_some(())
    }
}

fn whole_box(node: &Node) -> Box32 {
    (0..node.len.into())
        .map(|lane| node.lane_box(lane))
        .fold(Box32::EMPTY, Box32::union)
}
