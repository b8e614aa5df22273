//! The search, written once over `fearless_simd` and compiled for each instruction set.
//!
//! Instruction sets round differently here, so they may open different boxes. They all open every
//! box that matters, though, and the caller decides in `f64`, so the answers are the same.

use std::array;
use std::mem::swap;
use std::ops::Range;

use fearless_simd::{dispatch, f32x8, prelude::*};
use nalgebra::Vector3;
use smallvec::SmallVec;

use super::{Bvh, Node, PADDING, WIDTH};
use crate::LineSegment;

/// Stands in for the reciprocal of a direction of zero, so that no product is 0 × ∞.
const STEEPEST: f64 = 1e30;

/// Covers the drift of that stand-in, and what is too small for an `f32`.
const LEAST_PADDING: f64 = 1e-24;

impl Bvh {
    /// Calls `visit_leaf` with the items of each leaf that the segment passes within `margin` of,
    /// near ones first, up to the ratio `reach`. It answers with a new reach, or `None` to stop.
    #[inline]
    pub(crate) fn search(
        &self,
        segment: &LineSegment,
        margin: Vector3<f64>,
        reach: f64,
        mut visit_leaf: impl FnMut(Range<usize>) -> Option<f64>,
    ) {
        if let Some(ray) = Ray::new(self, segment, margin) {
            dispatch!(self.level, simd => self.descend(simd, &ray, reach, &mut visit_leaf));
        }
    }

    #[inline(always)]
    fn descend<S: Simd>(
        &self,
        simd: S,
        ray: &Ray,
        reach: f64,
        visit_leaf: &mut impl FnMut(Range<usize>) -> Option<f64>,
    ) -> Option<()> {
        let mut farthest = ray.distance_at(reach);
        let mut pending: Stack = SmallVec::new();
        let mut current = Child {
            first: 0,
            count: 0,
            distance: 0.0,
        };
        loop {
            let first = current.first as usize;
            if current.count > 0 {
                farthest = ray.distance_at(visit_leaf(first..first + usize::from(current.count))?);
            } else {
                let node = &self.nodes[first];
                let (lanes, distances) = ray.test(simd, node, farthest);
                if lanes != 0 {
                    current = take_nearest(node, lanes, &distances, &mut pending);
                    continue;
                }
            }
            current = pending.pop()?;
            while current.distance > farthest {
                current = pending.pop()?;
            }
        }
    }
}

/// Deep enough that a search of any ordinary tree allocates nothing.
type Stack = SmallVec<[Child; 96]>;

/// A lane of a node, and how far along the ray its box begins.
#[derive(Clone, Copy)]
struct Child {
    first: u32,
    count: u8,
    distance: f32,
}

/// Returns the nearest of the children in `lanes`, and stacks the others with the nearer on top.
#[inline(always)]
fn take_nearest(
    node: &Node,
    mut lanes: u64,
    distances: &[f32; WIDTH],
    pending: &mut Stack,
) -> Child {
    let child = |lanes: u64| {
        let lane = lanes.trailing_zeros() as usize % WIDTH;
        Child {
            first: node.firsts[lane],
            count: node.counts[lane],
            distance: distances[lane],
        }
    };
    let (mut nearest, bottom) = (child(lanes), pending.len());
    loop {
        lanes &= lanes - 1;
        if lanes == 0 {
            return nearest;
        }
        let mut other = child(lanes);
        if other.distance < nearest.distance {
            swap(&mut other, &mut nearest);
        }
        pending.push(other);
        let siblings = &mut pending[bottom..];
        let mut at = siblings.len() - 1;
        while at > 0 && siblings[at - 1].distance < other.distance {
            siblings[at] = siblings[at - 1];
            at -= 1;
        }
        siblings[at] = other;
    }
}

/// The part of a segment that lies in the tree's box, in the tree's frame.
///
/// It starts at that box, since a start far away would leave `f32` no digits for the boxes.
struct Ray {
    /// A plane at `p` is at the distance `p * rate + offset`.
    rates: [f32; 3],
    near_offsets: [f32; 3],
    far_offsets: [f32; 3],
    /// Which of a node's planes the ray meets first and last, along each axis.
    near_planes: [usize; 3],
    far_planes: [usize; 3],
    /// The ratios at which the segment enters and leaves the tree's box.
    ratios: [f64; 2],
    distance_per_ratio: f64,
}

impl Ray {
    #[inline]
    fn new(bvh: &Bvh, segment: &LineSegment, margin: Vector3<f64>) -> Option<Self> {
        let (bounds, frame) = (bvh.bounds.as_ref()?, &bvh.frame);
        let ratios @ [enter, _] = segment.clip(bounds, margin)?;
        let span = segment.span();
        let length = span.amax();
        let origin = frame.point(segment.start + span * enter);
        // Twice the margin, as the clip itself has rounded.
        let padding =
            (margin * (2.0 * frame.scale) + origin.abs() * PADDING).add_scalar(LEAST_PADDING);

        let rates = span.map(|along| (along.recip() * length).clamp(-STEEPEST, STEEPEST));
        let is_falling = |axis: usize| usize::from(rates[axis] < 0.0);
        let offsets = -origin.component_mul(&rates);
        let widening = padding.component_mul(&rates.abs());
        (length > 0.0).then(|| Self {
            rates: rates.cast().into(),
            near_offsets: (offsets - widening).cast().into(),
            far_offsets: (offsets + widening).cast().into(),
            near_planes: array::from_fn(|axis| axis + 3 * is_falling(axis)),
            far_planes: array::from_fn(|axis| axis + 3 - 3 * is_falling(axis)),
            ratios,
            distance_per_ratio: length * frame.scale,
        })
    }

    #[inline(always)]
    fn distance_at(&self, ratio: f64) -> f32 {
        let [enter, leave] = self.ratios;
        ((ratio.min(leave) - enter) * self.distance_per_ratio) as f32
    }

    /// A bit for each of the node's boxes that the ray meets, and where it enters each.
    #[inline(always)]
    fn test<S: Simd>(&self, simd: S, node: &Node, farthest: f32) -> (u64, [f32; WIDTH]) {
        let mut enter = f32x8::splat(simd, 0.0);
        let mut leave = f32x8::splat(simd, farthest);
        for axis in 0..3 {
            let near = f32x8::load_array_ref(simd, &node.planes[self.near_planes[axis]]);
            let far = f32x8::load_array_ref(simd, &node.planes[self.far_planes[axis]]);
            enter = enter.max(near.mul_add(self.rates[axis], self.near_offsets[axis]));
            leave = leave.min(far.mul_add(self.rates[axis], self.far_offsets[axis]));
        }
        let in_use = (1 << node.len) - 1;
        (enter.simd_le(leave).to_bitmask() & in_use, enter.to_array())
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::Point3;
    use osgish_core::BoundingBox;

    use super::*;
    use crate::bvh::MovingBvh;

    #[test]
    fn a_vast_ground_does_not_blur_the_small_things_on_it() {
        let cube = |center: Point3<f64>, half: f64| {
            let half = Vector3::repeat(half);
            Some(BoundingBox {
                min: center - half,
                max: center + half,
            })
        };
        let place = |item: u32| Point3::new(item % 100, item / 100, 0).cast();
        let mut boxes: Vec<_> = (0..10_000).map(|item| cube(place(item), 0.4)).collect();
        boxes.push(cube(Point3::new(3e7, 0.0, 0.0), 1e8));

        let mut opened = Vec::new();
        let down = LineSegment::new(place(4321) + Vector3::z(), place(4321) - Vector3::z());
        MovingBvh::build(&boxes)
            .bvh
            .search(&down, Vector3::zeros(), 1.0, |leaf| {
                opened.push(leaf.start);
                Some(1.0)
            });
        assert_eq!(opened, [10_000, 4321]);
    }
}
