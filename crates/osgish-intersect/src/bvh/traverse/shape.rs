//! The way down for an [`Intersector`], which is shown each box in the world.

use std::array;
use std::ops::ControlFlow;

use fearless_simd::{Level, dispatch, f32x8, f64x8, prelude::*};
use nalgebra::{Matrix3, Matrix4, Point3, Vector3};
use osgish_core::BoundingBox;
use osgish_core::internal::linear_part;
use smallvec::SmallVec;

use crate::bvh::{Bvh, Child, Frame, Node, Planes, WIDTH};
use crate::intersector::Intersector;
use crate::simd::least;

/// What a box in the world grows by, for each unit of the terms that were summed to make it.
const ROUNDING: f64 = 64.0 * f64::EPSILON;

/// From a tree's frame to the world.
pub(crate) struct Placement {
    origin: Point3<f64>,
    linear: Matrix3<f64>,
    margin: Vector3<f64>,
    level: Level,
}

/// Returns a box around one of any magnitude under a matrix. Each plane is rounded outward by
/// its own terms, so a far side does not blur the near one.
pub(crate) fn transform_outlier_box(bounds: &BoundingBox, matrix: &Matrix4<f64>) -> BoundingBox {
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
pub(crate) struct Ranks([f64; WIDTH]);

impl<'a, L> Bvh<'a, L> {
    /// Visits each leaf whose boxes pass, depth first and by rising rank, until a visit breaks off.
    #[inline]
    pub(crate) fn explore<I: Intersector + ?Sized, B>(
        &self,
        placement: &Placement,
        shape: &mut I,
        mut visit: impl FnMut(&mut I, &'a L) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let (mut above, mut at) = (SmallVec::<[(&Node, Ranks); 16]>::new(), self.root);
        loop {
            if at.is_node() {
                let node = &self.nodes[at.index()];
                above.push((node, placement.rank(&node.planes, shape)));
            } else if at != Child::NONE {
                visit(shape, &self.leaves[at.index()])?;
            }
            at = loop {
                let Some((node, ranks)) = above.last_mut() else {
                    return ControlFlow::Continue(());
                };
                match ranks.take_lowest(shape.cutoff()) {
                    Some(lane) => break node.children[lane],
                    None => above.pop(),
                };
            };
            self.prefetch(at);
        }
    }
}

impl Ranks {
    /// Most boxes are cut off before their turn comes, so this is cheaper than sorting them.
    #[inline(always)]
    pub(crate) fn take_lowest(&mut self, cutoff: f64) -> Option<usize> {
        let [a, b, c, d, e, f, g, h] = self.0;
        let lowest = least(
            least(least(a, c), least(e, g)),
            least(least(b, d), least(f, h)),
        );
        (lowest <= least(cutoff, f64::MAX)).then(|| {
            let ties: u32 = (0..WIDTH)
                .map(|lane| u32::from(self.0[lane] == lowest) << lane)
                .sum();
            let lane = ties.trailing_zeros() as usize % WIDTH;
            self.0[lane] = f64::INFINITY;
            lane
        })
    }
}

impl Placement {
    #[inline]
    pub(crate) fn new(frame: &Frame, to_world: &Matrix4<f64>) -> Self {
        let linear = linear_part(to_world);
        let (shift, room) = (to_world.column(3).xyz(), frame.room());
        Self {
            origin: linear * frame.center() + shift,
            linear: linear * frame.unit,
            margin: (linear.abs() * room.magnitudes() + shift.abs()) * ROUNDING,
            level: Level::new(),
        }
    }

    /// An unused box is inside out, or NaN.
    #[inline]
    pub(crate) fn rank(&self, planes: &Planes, shape: &(impl Intersector + ?Sized)) -> Ranks {
        dispatch!(self.level, simd => self.rank_with(simd, planes, shape))
    }

    /// All eight are tested with no branch, so that a simple test compiles to vectors.
    #[inline(always)]
    fn rank_with<S: Simd>(
        &self,
        simd: S,
        planes: &Planes,
        shape: &(impl Intersector + ?Sized),
    ) -> Ranks {
        let used = f32x8::from_slice(simd, &planes[0][..WIDTH])
            .simd_le(f32x8::from_slice(simd, &planes[0][WIDTH..]));
        let mut sides = [[f64x8::splat(simd, 0.0); 2]; 3];
        for axis in 0..3 {
            for side in 0..2 {
                // The shape must see only real boxes, so an unused one becomes the frame's centre.
                let values = f32x8::from_slice(simd, &planes[axis][side * WIDTH..][..WIDTH]);
                let values = used.select(values, f32x8::splat(simd, 0.0));
                sides[axis][side] = array::from_fn(|lane| f64::from(values[lane])).simd_into(simd);
            }
        }
        let [x, y, z] = [
            self.along(0, &sides),
            self.along(1, &sides),
            self.along(2, &sides),
        ];
        let (mut ranks, used) = ([0.0; WIDTH], used.to_bitmask());
        for lane in 0..WIDTH {
            let min = Point3::new(x[0][lane], y[0][lane], z[0][lane]);
            let max = Point3::new(x[1][lane], y[1][lane], z[1][lane]);
            let rank = shape.test_box(&BoundingBox { min, max });
            let rank = rank.map_or(f64::INFINITY, |rank| least(rank, f64::MAX));
            ranks[lane] = if used >> lane & 1 == 1 {
                rank
            } else {
                f64::INFINITY
            };
        }
        Ranks(ranks)
    }

    /// The least and the greatest values along one of the world's axes.
    #[inline(always)]
    fn along<S: Simd>(&self, axis: usize, sides: &[[f64x8<S>; 2]; 3]) -> [[f64; WIDTH]; 2] {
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
