//! The way down for an [`Intersector`], which is shown each box in the world.

use std::array;
use std::ops::ControlFlow;

use fearless_simd::{Level, dispatch, f32x8, f64x8, prelude::*};
use nalgebra::{Matrix3, Matrix4, Point3, Vector3};
use osgish_core::BoundingBox;
use osgish_core::internal::linear_part;
use smallvec::SmallVec;

use crate::bvh::{Aabb8, Bvh, Bvh8Node, BvhSpace, ChildRef, NODE_WIDTH};
use crate::intersector::Intersector;
use crate::simd::fast_min;

/// What a box in the world grows by, for each unit of the terms that were summed to make it.
const ROUNDING: f64 = 64.0 * f64::EPSILON;

/// From a tree's frame to the world.
pub(crate) struct BvhToWorld {
    origin: Point3<f64>,
    linear: Matrix3<f64>,
    margin: Vector3<f64>,
    level: Level,
}

/// Returns a box around one of any magnitude under a matrix. Each plane is rounded outward by
/// its own terms, so a far side does not blur the near one.
pub(crate) fn transform_outlier_aabb(bounds: &BoundingBox, matrix: &Matrix4<f64>) -> BoundingBox {
    let plane = |axis: usize, outward: f64| {
        let mut sum = matrix[(axis, 3)];
        let mut magnitude = sum.abs();
        for from in 0..3 {
            let factor = matrix[(axis, from)];
            let corner = if factor * outward > 0.0 {
                bounds.max
            } else {
                bounds.min
            };
            sum += factor * corner[from];
            magnitude += (factor * corner[from]).abs();
        }
        // `min` also turns the NaN of an overflow into the outermost plane.
        outward * (outward * sum + magnitude * ROUNDING).min(f64::MAX)
    };
    BoundingBox {
        min: [0, 1, 2].map(|axis| plane(axis, -1.0)).into(),
        max: [0, 1, 2].map(|axis| plane(axis, 1.0)).into(),
    }
}

/// The ranks of eight boxes. One that has failed or has been taken is infinite.
#[derive(Clone, Copy)]
pub(crate) struct ChildPriorities([f64; NODE_WIDTH]);

impl<'a, L> Bvh<'a, L> {
    /// Visits each leaf whose boxes pass, depth first and by rising rank, until a visit breaks off.
    #[inline]
    pub(crate) fn traverse_shape<I: Intersector + ?Sized, B>(
        &self,
        bvh_to_world: &BvhToWorld,
        shape: &mut I,
        mut visit: impl FnMut(&mut I, &'a L) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let (mut above, mut at) = (
            SmallVec::<[(&Bvh8Node, ChildPriorities); 16]>::new(),
            self.root,
        );
        loop {
            if at.is_node() {
                let node = &self.nodes[at.index()];
                above.push((
                    node,
                    bvh_to_world.child_priorities(&node.child_aabbs, shape),
                ));
            } else if at != ChildRef::NONE {
                visit(shape, &self.leaves[at.index()])?;
            }
            at = loop {
                let Some((node, priorities)) = above.last_mut() else {
                    return ControlFlow::Continue(());
                };
                match priorities.pop_lowest(shape.cutoff()) {
                    Some(lane) => break node.children[lane],
                    None => above.pop(),
                };
            };
            self.prefetch(at);
        }
    }
}

impl ChildPriorities {
    /// Most boxes are cut off before their turn comes, so this is cheaper than sorting them.
    #[inline(always)]
    pub(crate) fn pop_lowest(&mut self, cutoff: f64) -> Option<usize> {
        let [a, b, c, d, e, f, g, h] = self.0;
        let lowest = fast_min(
            fast_min(fast_min(a, c), fast_min(e, g)),
            fast_min(fast_min(b, d), fast_min(f, h)),
        );
        (lowest <= fast_min(cutoff, f64::MAX)).then(|| {
            let ties: u32 = (0..NODE_WIDTH)
                .map(|lane| u32::from(self.0[lane] == lowest) << lane)
                .sum();
            let lane = ties.trailing_zeros() as usize % NODE_WIDTH;
            self.0[lane] = f64::INFINITY;
            lane
        })
    }
}

impl BvhToWorld {
    #[inline]
    pub(crate) fn new(space: &BvhSpace, to_world: &Matrix4<f64>) -> Self {
        let linear = linear_part(to_world);
        let (shift, room) = (to_world.column(3).xyz(), space.max_bounds());
        Self {
            origin: linear * space.center() + shift,
            linear: linear * space.inv_scale,
            margin: (linear.abs() * room.magnitudes() + shift.abs()) * ROUNDING,
            level: Level::new(),
        }
    }

    /// An unused box is inside out, or NaN.
    #[inline]
    pub(crate) fn child_priorities(
        &self,
        planes: &Aabb8,
        shape: &(impl Intersector + ?Sized),
    ) -> ChildPriorities {
        dispatch!(self.level, simd => self.child_priorities_simd(simd, planes, shape))
    }

    /// All eight are tested with no branch, so that a simple test compiles to vectors.
    #[inline(always)]
    fn child_priorities_simd<S: Simd>(
        &self,
        simd: S,
        planes: &Aabb8,
        shape: &(impl Intersector + ?Sized),
    ) -> ChildPriorities {
        let used = f32x8::from_slice(simd, &planes[0][..NODE_WIDTH])
            .simd_le(f32x8::from_slice(simd, &planes[0][NODE_WIDTH..]));
        let mut sides = [[f64x8::splat(simd, 0.0); 2]; 3];
        for axis in 0..3 {
            for side in 0..2 {
                // The shape must see only real boxes, so an unused one becomes the frame's centre.
                let values =
                    f32x8::from_slice(simd, &planes[axis][side * NODE_WIDTH..][..NODE_WIDTH]);
                let values = used.select(values, f32x8::splat(simd, 0.0));
                sides[axis][side] = array::from_fn(|lane| f64::from(values[lane])).simd_into(simd);
            }
        }
        let [x, y, z] = [
            self.along(0, &sides),
            self.along(1, &sides),
            self.along(2, &sides),
        ];
        let (mut priorities, used) = ([0.0; NODE_WIDTH], used.to_bitmask());
        for lane in 0..NODE_WIDTH {
            let min = Point3::new(x[0][lane], y[0][lane], z[0][lane]);
            let max = Point3::new(x[1][lane], y[1][lane], z[1][lane]);
            let rank = shape.test_box(&BoundingBox { min, max });
            let rank = rank.map_or(f64::INFINITY, |rank| fast_min(rank, f64::MAX));
            priorities[lane] = if used >> lane & 1 == 1 {
                rank
            } else {
                f64::INFINITY
            };
        }
        ChildPriorities(priorities)
    }

    /// The least and the greatest values along one of the world's axes.
    #[inline(always)]
    fn along<S: Simd>(&self, axis: usize, sides: &[[f64x8<S>; 2]; 3]) -> [[f64; NODE_WIDTH]; 2] {
        let origin = f64x8::splat(sides[0][0].simd, self.origin[axis]);
        let (mut min, mut max) = (origin - self.margin[axis], origin + self.margin[axis]);
        for (from, [low, high]) in sides.iter().enumerate() {
            let factor = self.linear[(axis, from)];
            // Most models are not turned, or only about z.
            if factor > 0.0 {
                (min, max) = (min + *low * factor, max + *high * factor);
            } else if factor < 0.0 {
                (min, max) = (min + *high * factor, max + *low * factor);
            }
        }
        [*min, *max]
    }
}
