//! BVH traversal around a point, nearest child first, for closest-point queries.
//!
//! Distances are measured in `f32` along the BVH's own axes, so no AABB is transformed to world
//! space. They only cull, and the search radius is padded to cover their rounding error, whether
//! or not multiply-adds are fused. The plain twin is [`Bvh::traverse_shape`].

use fearless_simd::{f32x8, prelude::*, u32x8};
use nalgebra::{Matrix4, Point3, Vector3};
use osgish_core::internal::{InverseAffine, linear_part};
use smallvec::SmallVec;

use crate::bvh::{Aabb8, Bvh, BvhSpace, ChildRef, NODE_WIDTH};
use crate::simd::fast_min;

/// The largest cosine between two of a transform's axes at which they count as perpendicular. It
/// admits rotations that were written with six digits.
const MAX_AXIS_COSINE: f64 = 1e-5;

/// The range of world-space lengths that a unit of BVH space may have. Within it, the powers of
/// lengths that the `f64` triangle test takes neither overflow nor underflow.
const UNIT_RANGE: std::ops::Range<f64> = 1e-30..1e30;

/// The smallest ratio between the scales of two of a transform's axes.
const MIN_AXIS_WEIGHT: f64 = 1e-9;

/// The limit on the point's squared distance from the BVH's origin, times the number of leaves.
///
/// Seen from afar, many leaves are at the same distance to within `f32` rounding error. Their
/// number is proportional to that product, and is about ten at the limit.
const MAX_DISTANCE_SQUARED_TIMES_LEAVES: f64 = (1 << 23) as f64;

/// The bound on a distance's `f32` rounding error, as a fraction of the distance and of the point's
/// distance from the BVH's origin.
const RELATIVE_ERROR: f64 = 8.0 * f32::EPSILON as f64;

/// The bound on the `f64` rounding error of a transformed point, as a fraction of its coordinates.
const TRANSFORM_ERROR: f64 = 64.0 * f64::EPSILON;

/// The least padding of the search radius. It covers underflow.
const MIN_PADDING: f64 = 1e-10;

/// A query point in *weighted space*: [`BvhSpace`] with each axis scaled by a weight of at most 1,
/// so that distances are proportional to those in world space.
pub(crate) struct BvhPoint {
    position: [f32; 3],
    weights: [f32; 3],
    /// The factor from a distance in world space to one in weighted space.
    scale: f64,
    /// A factor just above 1 that covers a distance's relative error.
    stretch: f32,
    /// The part of a distance's rounding error that does not depend on the distance.
    padding: f32,
}

impl<'a, L> Bvh<'a, L> {
    /// Visits each leaf whose AABB is within a search radius of a point, depth first and nearest
    /// child first. `visit` receives the squared radius and may return a smaller one. Returns the
    /// last squared radius.
    #[inline(always)]
    pub(crate) fn traverse_near<S: Simd>(
        &self,
        simd: S,
        point: &BvhPoint,
        mut radius_squared: f32,
        mut visit: impl FnMut(&'a L, f32) -> f32,
    ) -> f32 {
        let mut stack = SmallVec::<[(&[ChildRef; NODE_WIDTH], ChildQueue<S>); 16]>::new();
        let mut children = &[ChildRef::NONE; NODE_WIDTH];
        let mut queue = ChildQueue::empty(simd);
        let mut current = self.root;
        loop {
            if current.is_node() {
                // Nothing needs to be kept for the root's parent.
                if current != self.root {
                    stack.push((children, queue));
                }
                let node = &self.nodes[current.index()];
                children = &node.children;
                queue = ChildQueue::new(point.aabb_distances_squared(simd, &node.child_aabbs));
            } else if let Some(leaf) = self.leaves.get(current.index()) {
                radius_squared = visit(leaf, radius_squared);
            }

            // Climb until a node has another child within the radius.
            current = loop {
                if let Some(lane) = queue.pop_lowest(radius_squared) {
                    break children[lane];
                }
                let Some(parent) = stack.pop() else {
                    return radius_squared;
                };
                (children, queue) = parent;
            };
        }
    }
}

impl BvhPoint {
    /// Converts a world-space point for a BVH with `leaf_count` leaves. `transform` holds the BVH's
    /// world matrix and that matrix's inverse, and is `None` for the identity.
    ///
    /// Returns `None` if `f32` distances would cull poorly: if the matrix shears, if its scale is
    /// extreme, or if the point is very far away.
    #[inline(always)]
    pub(crate) fn new(
        world_point: Point3<f64>,
        space: &BvhSpace,
        leaf_count: usize,
        transform: Option<(&Matrix4<f64>, &InverseAffine)>,
    ) -> Option<Self> {
        let mut position = space.to_bvh_space(world_point);
        let mut weights = Vector3::repeat(1.0);
        let mut scale = space.scale;
        let mut stretch = 1.0 + RELATIVE_ERROR;
        let mut transform_error = 0.0;
        if let Some((to_world, to_local)) = transform {
            let (axis_scales, max_cosine) = perpendicular_axis_scales(to_world)?;
            let max_scale = axis_scales.max();
            weights = axis_scales / max_scale;
            position = space.to_bvh_space(to_local.point(world_point));
            position.component_mul_assign(&weights);
            scale /= max_scale;
            // By Gershgorin's theorem, the remaining shear shortens no vector by more than this.
            stretch += 2.0 * max_cosine;
            let magnitude = world_point.coords.abs().sum()
                + to_local.world_origin.coords.abs().sum()
                + space.center().coords.abs().dot(&axis_scales);
            transform_error = TRANSFORM_ERROR * magnitude * scale;
        }

        let distance = position.abs().sum();
        let is_usable = UNIT_RANGE.contains(&scale)
            && position.norm_squared() * (leaf_count as f64) < MAX_DISTANCE_SQUARED_TIMES_LEAVES;
        is_usable.then(|| Self {
            position: [position.x as f32, position.y as f32, position.z as f32],
            weights: [weights.x as f32, weights.y as f32, weights.z as f32],
            scale,
            stretch: stretch as f32,
            padding: (RELATIVE_ERROR / 2.0 * distance + transform_error + MIN_PADDING) as f32,
        })
    }

    /// Returns the squared search radius in weighted space that covers a squared world-space
    /// distance. The result is finite.
    #[inline(always)]
    pub(crate) fn radius_squared(&self, world_distance_squared: f64) -> f32 {
        let distance = (world_distance_squared.sqrt() * self.scale) as f32;
        fast_min((distance * self.stretch + self.padding).powi(2), f32::MAX)
    }

    /// Returns a term that turns a squared distance in weighted space, of at most `max_squared`,
    /// into a squared search radius.
    ///
    /// The errors count twice: for the distance itself, and for those that it is compared with.
    #[inline(always)]
    pub(crate) fn radius_margin<S: Simd>(&self, max_squared: f32x8<S>) -> f32x8<S> {
        let padding = (max_squared.sqrt() + self.padding) * (4.0 * self.padding);
        max_squared.mul_add(4.0 * (self.stretch - 1.0), padding)
    }

    /// Returns the offsets in weighted space from the point to eight BVH-space coordinates.
    #[inline(always)]
    pub(crate) fn offsets<S: Simd>(&self, simd: S, axis: usize, coordinates: &[f32]) -> f32x8<S> {
        f32x8::from_slice(simd, coordinates).mul_sub(self.weights[axis], self.position[axis])
    }

    /// Returns the squared distances to eight AABBs. An empty AABB is infinitely far away.
    #[inline(always)]
    fn aabb_distances_squared<S: Simd>(&self, simd: S, planes: &Aabb8) -> f32x8<S> {
        let zero = f32x8::splat(simd, 0.0);
        let mut gaps = [zero; 3];
        for (axis, gap) in gaps.iter_mut().enumerate() {
            let (min, max) = planes[axis].split_at(NODE_WIDTH);
            *gap = zero
                .max(self.offsets(simd, axis, min))
                .max(-self.offsets(simd, axis, max));
        }
        let [x, y, z] = gaps;
        y.mul_add(y, x * x) + z * z
    }
}

/// Returns the lengths of a matrix's three axes, and the largest cosine between two of them.
/// Returns `None` unless the axes are perpendicular and their lengths are comparable.
#[inline]
fn perpendicular_axis_scales(matrix: &Matrix4<f64>) -> Option<(Vector3<f64>, f64)> {
    let [x, y, z] = linear_part(matrix).data.0.map(Vector3::from);
    let scales = Vector3::new(x.norm(), y.norm(), z.norm());
    let cosines = Vector3::new(y.dot(&z), z.dot(&x), x.dot(&y))
        .component_div(&scales.yzx().component_mul(&scales.zxy()));
    let max_cosine = cosines.amax();
    let is_usable = UNIT_RANGE.contains(&scales.max())
        && scales.min() >= MIN_AXIS_WEIGHT * scales.max()
        && max_cosine <= MAX_AXIS_COSINE;
    is_usable.then_some((scales, max_cosine))
}

/// A priority queue of a node's children, ordered by their squared distances.
///
/// Each distance's lowest bits are replaced by its lane's index, so that one integer minimum finds
/// the nearest child. [`RELATIVE_ERROR`] allows for that change. A lane whose distance is NaN or
/// infinite is not in the queue.
#[derive(Clone, Copy)]
struct ChildQueue<S: Simd>(u32x8<S>);

impl<S: Simd> ChildQueue<S> {
    const LANE_BITS: u32 = NODE_WIDTH as u32 - 1;

    #[inline(always)]
    fn empty(simd: S) -> Self {
        Self(u32x8::splat(simd, u32::MAX))
    }

    #[inline(always)]
    fn new(values: f32x8<S>) -> Self {
        let lanes: u32x8<S> = [0, 1, 2, 3, 4, 5, 6, 7].simd_into(values.simd);
        Self(values.bitcast::<u32x8<S>>() & !Self::LANE_BITS | lanes)
    }

    /// Removes and returns the lane with the lowest value, unless that value exceeds `limit`, which
    /// must be finite.
    #[inline(always)]
    fn pop_lowest(&mut self, limit: f32) -> Option<usize> {
        let keys = self.0;
        if !keys.bitcast::<f32x8<S>>().simd_le(limit).any_true() {
            return None;
        }
        let lowest = keys.reduce_min();
        self.0 = keys
            .simd_eq(lowest)
            .select(u32x8::splat(keys.simd, u32::MAX), keys);
        Some((lowest & Self::LANE_BITS) as usize)
    }
}
