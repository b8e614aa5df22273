//! Top-down construction of an [`OrientedBvh`].
//!
//! The builder sees each item as a line segment. It gives each group of items a *frame*: three
//! perpendicular axes, of which the first follows the segments. A group is then split by position
//! or by direction in that frame, so parallel items are sorted across their length and a fan is
//! sorted by angle.

use std::ops::Range;

use bytemuck::Pod;
use nalgebra::{Vector3, Vector5};
use smallvec::{SmallVec, smallvec};

use super::node::ObbNode;
use super::{OrientedBvh, Place};
use crate::buffer::AlignedBuffer;
use crate::bvh::{ChildRef, NODE_WIDTH};

/// The approximate number of items that are sampled from a large group.
const SAMPLE_COUNT: usize = 32;

/// Each side of a split gets at least one item in this many, which bounds the depth of the tree.
const MAX_IMBALANCE: usize = 8;

/// A shorter vector cannot be normalised accurately, because its squared length underflows.
const MIN_AXIS_LENGTH: f32 = 1e-15;

/// Two unit vectors have no accurate cross product if the sine of their angle is smaller than this.
const MIN_SINE: f32 = 0.1;

/// An item as the builder sees it: a line segment along its length, in BVH space.
#[derive(Clone, Copy)]
pub(crate) struct Segment32 {
    center: Vector3<f32>,
    /// The vector from the centre to either end.
    half: Vector3<f32>,
    pub(crate) id: u64,
}

impl Segment32 {
    pub(crate) fn new([start, end]: [Vector3<f32>; 2], id: u64) -> Self {
        Self {
            center: (start + end) / 2.0,
            half: (end - start) / 2.0,
            id,
        }
    }

    /// Returns `half` or its opposite, whichever points along `axis`.
    #[inline]
    fn half_along(&self, axis: &Vector3<f32>) -> Vector3<f32> {
        self.half * 1_f32.copysign(self.half.dot(axis))
    }
}

impl<L: Pod> OrientedBvh<L> {
    /// Builds a tree with up to `leaf_size` items per leaf, and reorders `items`. Also returns the
    /// range of items in each leaf.
    ///
    /// The leaves and the OBBs are empty until [`set_leaf`](Self::set_leaf) fills them.
    pub(crate) fn build(items: &mut [Segment32], leaf_size: usize) -> (Self, Vec<Range<usize>>) {
        let mut nodes = vec![ObbNode::EMPTY];
        let mut node_places = vec![None];
        let mut leaf_places = Vec::new();
        let mut leaf_ranges = Vec::new();
        let mut pending = vec![(0, Group::new(items, 0..items.len(), &Vector3::zeros()))];
        while let Some((node, group)) = pending.pop() {
            for (lane, child) in (0..).zip(group.into_children(items, leaf_size)) {
                let place = Place { node, lane };
                let axes = child.axes;
                let child = if child.range.len() <= leaf_size {
                    leaf_places.push(place);
                    leaf_ranges.push(child.range);
                    ChildRef::leaf(leaf_places.len() - 1)
                } else {
                    pending.push((nodes.len() as u32, child));
                    node_places.push(Some(place));
                    nodes.push(ObbNode::EMPTY);
                    ChildRef::node(nodes.len() - 1)
                };
                nodes[node as usize].set_child(lane.into(), child, axes);
            }
        }
        let bvh = Self {
            nodes: AlignedBuffer::from_slice(&nodes),
            leaves: AlignedBuffer::zeroed(leaf_places.len()),
            node_places,
            leaf_places,
            cost: 0.0,
        };
        (bvh, leaf_ranges)
    }
}

/// Consecutive items and their frame.
struct Group {
    range: Range<usize>,
    axes: [Vector3<f32>; 3],
}

impl Group {
    fn new(items: &[Segment32], range: Range<usize>, parent_across: &Vector3<f32>) -> Self {
        let axes = fit_frame(&items[range.clone()], parent_across);
        Self { range, axes }
    }

    /// Divides the group among the children of one node, by splitting the largest part each time.
    ///
    /// All the leaves but one are full, and so are all but one of the nodes that hold only leaves.
    fn into_children(self, items: &mut [Segment32], leaf_size: usize) -> SmallVec<[Self; 8]> {
        // Stop at parts that fit in a full subtree of the next height down. Smaller parts would
        // leave lanes unused near the leaves, where most of the nodes are.
        let height = ((self.range.len() - 1) / leaf_size).max(1).ilog(NODE_WIDTH);
        let capacity = leaf_size * NODE_WIDTH.pow(height);
        let unit = capacity.min(leaf_size * NODE_WIDTH);
        let mut children: SmallVec<[Self; _]> = smallvec![self];
        while children.len() < NODE_WIDTH
            && let Some(largest) = children.iter_mut().max_by_key(|child| child.range.len())
            && largest.range.len() > capacity
        {
            let Range { start, end } = largest.range;
            let middle = start + partition(&mut items[start..end], &largest.axes, unit);
            let [_, across, _] = largest.axes;
            *largest = Self::new(items, start..middle, &across);
            children.push(Self::new(items, middle..end, &across));
        }
        children
    }
}

/// Returns a sample of the items. An odd stride is less likely to alias with a regular pattern.
fn sample(items: &[Segment32]) -> impl ExactSizeIterator<Item = &Segment32> + Clone {
    items.iter().step_by((items.len() / SAMPLE_COUNT) | 1)
}

/// Returns the axes of a tight OBB. The first is the items' mean direction. The other two are the
/// principal axes of the items' ends, as seen along the first. `parent_across` is the second axis
/// of the group that the items were split from.
fn fit_frame(items: &[Segment32], parent_across: &Vector3<f32>) -> [Vector3<f32>; 3] {
    let mut direction = Vector3::zeros();
    let mut mean = Vector3::zeros();
    for item in sample(items) {
        direction += item.half_along(&direction);
        mean += item.center;
    }
    mean /= sample(items).len() as f32;
    let along = direction
        .try_normalize(MIN_AXIS_LENGTH)
        .unwrap_or_else(Vector3::x);
    let any_perpendicular = || along.cross(&Vector3::ith(along.iamin(), 1.0)).normalize();
    let v = along.cross(parent_across).try_normalize(MIN_SINE);
    let v = v.unwrap_or_else(any_perpendicular);
    let u = v.cross(&along);

    // Find the major eigenvector of the ends' 2 × 2 covariance matrix.
    let [mut uu, mut uv, mut vv] = [0_f32; 3];
    for offset in sample(items).flat_map(|item| [item.center - mean, item.half]) {
        let [x, y] = [offset.dot(&u), offset.dot(&v)];
        uu += x * x;
        uv += x * y;
        vv += y * y;
    }
    // A round or square cross-section has no clear principal axes. The bias then keeps the parent's
    // axes, so that the OBB lines up with earlier splits. It vanishes for a flat cross-section.
    let bias = (uu * vv - uv * uv).max(0.0).sqrt();
    let difference = (uu - vv) / 2.0 + bias.copysign(uu - vv);
    let radius = (difference * difference + uv * uv).sqrt();
    let major = if difference >= 0.0 {
        u * (radius + difference) + v * uv
    } else {
        u * uv + v * (radius - difference)
    };
    let across = major.try_normalize(MIN_AXIS_LENGTH).unwrap_or(u);
    [along, across, along.cross(&across)]
}

/// Splits more than `unit` items in two, and returns the number on the left. That number is a
/// multiple of `unit`.
///
/// In the frame, an item has five *keys*: its centre on each axis, and its `half` on the last two.
/// The split is at the mean of the key whose spread adds the most to the OBB's area.
fn partition(items: &mut [Segment32], axes: &[Vector3<f32>; 3], unit: usize) -> usize {
    let key = |item: &Segment32, index: usize| match index {
        0..3 => item.center.dot(&axes[index]),
        _ => item.half_along(&axes[0]).dot(&axes[index - 2]),
    };
    let keys = sample(items).map(|item| Vector5::from_fn(|index, _| key(item, index)));
    let count = keys.len() as f32;
    let means = keys.clone().sum::<Vector5<f32>>() / count;
    let spreads = keys.map(|keys| (keys - means).abs()).sum::<Vector5<f32>>() / count;
    let half_length = sample(items).map(|item| item.half.dot(&axes[0]).abs());
    let a = spreads[0] + half_length.sum::<f32>() / count / 2.0;
    let b = spreads[1] + spreads[3];
    let c = spreads[2] + spreads[4];
    let weights = Vector5::new(b + c, a + c, a + b, a + c, a + b);
    let best = spreads.component_mul(&weights).imax();

    let len = items.len();
    let below_mean = items.iter().filter(|item| key(item, best) < means[best]);
    let margin = len / MAX_IMBALANCE;
    let middle = below_mean.count().clamp(margin, len - margin);
    let middle = ((middle + unit / 2) / unit).clamp(1, (len - 1) / unit) * unit;
    items.select_nth_unstable_by(middle, |a, b| key(a, best).total_cmp(&key(b, best)));
    middle
}
