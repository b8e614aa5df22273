//! BVH traversal for an [`Intersector`], which tests each AABB in world space.
//!
//! An AABB's *priority* is the value that [`Intersector::test_box`] returns for it. Lower values
//! are visited first, and values above [`Intersector::cutoff`] are culled. AABBs are transformed
//! one matrix element at a time (Arvo, "Transforming Axis-Aligned Bounding Boxes", 1990).

use std::array;
use std::ops::ControlFlow;

use fearless_simd::{Level, f32x8, f64x8, mask64x8, prelude::*};
use nalgebra::{Matrix3, Matrix4, Point3, Vector3};
use osgish_core::BoundingBox;
use osgish_core::internal::linear_part;
use smallvec::SmallVec;

use crate::bvh::{Aabb8, Bvh, Bvh8Node, BvhSpace, ChildRef, NODE_WIDTH};
use crate::intersector::Intersector;
use crate::simd::{dispatch, fast_max, fast_min};

/// The padding that covers a transformed AABB's rounding error. Each coordinate is a sum of terms,
/// and is padded by this fraction of the terms' total magnitude.
const TRANSFORM_PADDING: f64 = 64.0 * f64::EPSILON;

/// The transform of AABBs from a BVH's own coordinates ([`BvhSpace`]) to world space. It is
/// conservative: rounding never makes an AABB too small.
pub(crate) struct BvhToWorld {
    origin: Point3<f64>,
    linear: Matrix3<f64>,
    /// The padding on each world axis, which covers the transform's rounding error.
    margin: Vector3<f64>,
    /// Whether `linear` only scales each axis by a positive factor.
    is_axis_aligned: bool,
}

/// Returns an AABB that encloses `bounds` transformed by `matrix`, for coordinates of any size.
///
/// One side of the AABB may be extremely distant, and so have a huge rounding error. Each side is
/// padded by only its own error, so that the opposite side stays tight.
pub(crate) fn transform_outlier_aabb(bounds: &BoundingBox, matrix: &Matrix4<f64>) -> BoundingBox {
    let plane = |axis: usize, outward: f64| {
        let mut sum = matrix[(axis, 3)];
        let mut magnitude = sum.abs();
        for source_axis in 0..3 {
            let factor = matrix[(axis, source_axis)];
            let corner = if factor * outward > 0.0 {
                bounds.max
            } else {
                bounds.min
            };
            sum += factor * corner[source_axis];
            magnitude += (factor * corner[source_axis]).abs();
        }
        // An overflow can give NaN, which `min` replaces with `f64::MAX`.
        outward * (outward * sum + magnitude * TRANSFORM_PADDING).min(f64::MAX)
    };
    BoundingBox {
        min: [0, 1, 2].map(|axis| plane(axis, -1.0)).into(),
        max: [0, 1, 2].map(|axis| plane(axis, 1.0)).into(),
    }
}

/// Returns the distance between two AABBs along each axis.
#[inline(always)]
pub(crate) fn aabb_gaps(a: &BoundingBox, b: &BoundingBox) -> Vector3<f64> {
    (a.min - b.max).zip_map(&(b.min - a.max), |x, y| fast_max(fast_max(x, y), 0.0))
}

/// The priorities of eight AABBs. A value of infinity marks an AABB to skip, because it was culled
/// or because `pop_lowest` has already returned it.
#[derive(Clone, Copy)]
pub(crate) struct ChildPriorities<S: Simd>(f64x8<S>);

impl<'a, L> Bvh<'a, L> {
    /// Visits each leaf whose AABB passes [`Intersector::test_box`], until `visit` returns `Break`.
    ///
    /// The order is depth first, with the lowest priority value first among siblings.
    #[inline]
    pub(crate) fn traverse_shape<I: Intersector + ?Sized, B>(
        &self,
        bvh_to_world: &BvhToWorld,
        shape: &mut I,
        visit: impl FnMut(&mut I, &'a L) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        dispatch!(Level::new(), simd => self.traverse_shape_simd(simd, bvh_to_world, shape, visit))
    }

    /// The SIMD kernel of [`traverse_shape`](Self::traverse_shape).
    #[inline(always)]
    pub(crate) fn traverse_shape_simd<S: Simd, I: Intersector + ?Sized, B>(
        &self,
        simd: S,
        bvh_to_world: &BvhToWorld,
        shape: &mut I,
        mut visit: impl FnMut(&mut I, &'a L) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let mut stack = SmallVec::<[(&Bvh8Node, ChildPriorities<S>); 16]>::new();
        let mut current = self.root;
        loop {
            let mut next = if current.is_node() {
                let node = &self.nodes[current.index()];
                let priorities = bvh_to_world.child_priorities(simd, &node.child_aabbs, shape);
                Some((node, priorities))
            } else {
                if current != ChildRef::NONE {
                    visit(shape, &self.leaves[current.index()])?;
                }
                stack.pop()
            };

            // Climb until a node has another child within the cutoff.
            current = loop {
                let Some((node, mut priorities)) = next else {
                    return ControlFlow::Continue(());
                };
                if let Some(lane) = priorities.pop_lowest(shape.cutoff()) {
                    stack.push((node, priorities));
                    break node.children[lane];
                }
                next = stack.pop();
            };
            self.prefetch(current);
        }
    }
}

impl<S: Simd> ChildPriorities<S> {
    /// Creates the priorities of the lanes that have a bit in `used`. NaN counts as 0, so that an
    /// overflow culls nothing.
    #[inline(always)]
    pub(crate) fn new(priorities: f64x8<S>, used: u64) -> Self {
        let simd = priorities.simd;
        let zero = f64x8::splat(simd, 0.0);
        let priorities = priorities.is_nan().select(zero, priorities.min(f64::MAX));
        Self(mask64x8::from_bitmask(simd, used).select(priorities, zero + f64::INFINITY))
    }

    /// Removes the AABB with the lowest priority value, and returns its index (its *lane*). Returns
    /// `None` if that value exceeds `cutoff`.
    ///
    /// Repeated calls are cheaper than sorting, because the cutoff usually culls most of the AABBs
    /// before their turn comes.
    #[inline(always)]
    pub(crate) fn pop_lowest(&mut self, cutoff: f64) -> Option<usize> {
        let priorities = self.0;
        let simd = priorities.simd;
        let mut mask = priorities.simd_le(fast_min(cutoff, f64::MAX)).to_bitmask();
        if mask == 0 {
            return None;
        }
        if mask & (mask - 1) != 0 {
            mask = priorities.simd_eq(priorities.reduce_min()).to_bitmask();
        }
        let is_lowest = mask64x8::from_bitmask(simd, mask & mask.wrapping_neg());
        self.0 = is_lowest.select(f64x8::splat(simd, f64::INFINITY), priorities);
        Some(mask.trailing_zeros() as usize % NODE_WIDTH)
    }
}

impl BvhToWorld {
    #[inline]
    pub(crate) fn new(space: &BvhSpace, to_world: &Matrix4<f64>) -> Self {
        let linear = linear_part(to_world);
        let translation = to_world.column(3).xyz();
        let max_bounds = space.max_bounds();
        Self {
            origin: linear * space.center() + translation,
            linear: linear * space.inv_scale,
            margin: (linear.abs() * max_bounds.magnitudes() + translation.abs())
                * TRANSFORM_PADDING,
            is_axis_aligned: linear == Matrix3::from_diagonal(&linear.diagonal().abs()),
        }
    }

    /// Does the same as [`new`](Self::new) with the identity matrix.
    #[inline]
    pub(crate) fn untransformed(space: &BvhSpace) -> Self {
        Self {
            origin: space.center(),
            linear: Matrix3::from_diagonal_element(space.inv_scale),
            margin: space.max_bounds().magnitudes() * TRANSFORM_PADDING,
            is_axis_aligned: true,
        }
    }

    /// Transforms eight AABBs to world space and tests the shape against them. An AABB that is
    /// inverted or NaN marks an unused lane, and is culled.
    ///
    /// All eight lanes are tested without branching, so that the compiler can vectorise a simple
    /// [`Intersector::test_box`].
    #[inline(always)]
    pub(crate) fn child_priorities<S: Simd>(
        &self,
        simd: S,
        planes: &Aabb8,
        shape: &(impl Intersector + ?Sized),
    ) -> ChildPriorities<S> {
        // Widen the planes to `f64`. The shape must only receive valid AABBs, so an unused lane
        // becomes a point at the origin of BVH space.
        let used = f32x8::from_slice(simd, &planes[0][..NODE_WIDTH])
            .simd_le(f32x8::from_slice(simd, &planes[0][NODE_WIDTH..]));
        let mut sides = [[f64x8::splat(simd, 0.0); 2]; 3];
        for axis in 0..3 {
            for side in 0..2 {
                let values =
                    f32x8::from_slice(simd, &planes[axis][side * NODE_WIDTH..][..NODE_WIDTH]);
                let values = used.select(values, f32x8::splat(simd, 0.0));
                sides[axis][side] = array::from_fn(|lane| f64::from(values[lane])).simd_into(simd);
            }
        }

        // Transform the AABBs, and test each one.
        let [x, y, z] = [
            self.world_interval(0, &sides),
            self.world_interval(1, &sides),
            self.world_interval(2, &sides),
        ];
        let mut priorities = [0.0; NODE_WIDTH];
        let used = used.to_bitmask();
        for lane in 0..NODE_WIDTH {
            let min = Point3::new(x[0][lane], y[0][lane], z[0][lane]);
            let max = Point3::new(x[1][lane], y[1][lane], z[1][lane]);
            let priority = shape.test_box(&BoundingBox { min, max });
            let priority = priority.map_or(f64::INFINITY, |priority| fast_min(priority, f64::MAX));
            priorities[lane] = if used >> lane & 1 == 1 {
                priority
            } else {
                f64::INFINITY
            };
        }
        ChildPriorities(priorities.simd_into(simd))
    }

    /// Returns the minima and the maxima of the eight transformed AABBs on one world axis.
    #[inline(always)]
    fn world_interval<S: Simd>(
        &self,
        axis: usize,
        sides: &[[f64x8<S>; 2]; 3],
    ) -> [[f64; NODE_WIDTH]; 2] {
        let origin = f64x8::splat(sides[0][0].simd, self.origin[axis]);
        let mut min = origin - self.margin[axis];
        let mut max = origin + self.margin[axis];
        if self.is_axis_aligned {
            let [low, high] = sides[axis];
            let factor = self.linear[(axis, axis)];
            return [*(min + low * factor), *(max + high * factor)];
        }
        for (source_axis, [low, high]) in sides.iter().enumerate() {
            let factor = self.linear[(axis, source_axis)];
            // Zero factors are skipped. They are common, because many models are rotated only
            // about z.
            if factor > 0.0 {
                min += *low * factor;
                max += *high * factor;
            } else if factor < 0.0 {
                min += *high * factor;
                max += *low * factor;
            }
        }
        [*min, *max]
    }
}
