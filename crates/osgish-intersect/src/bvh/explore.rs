//! The way down for an [`Intersector`], which is shown each box in the world.

use std::array;
use std::ops::ControlFlow;

use nalgebra::{Matrix3, Matrix4, Point3, Vector3};
use osgish_core::BoundingBox;
use smallvec::{SmallVec, smallvec};

use super::{Bvh, Child, Frame, Planes, WIDTH};
use crate::Intersector;
use crate::simd::bits;

/// What a box in the world grows by, for each unit of the terms that were summed to make it.
const ROUNDING: f64 = 64.0 * f64::EPSILON;

/// Things by their ranks, with the lowest on top. A search of any ordinary tree allocates nothing.
pub(crate) type Ranked<T> = SmallVec<[(f64, T); 64]>;

/// From a tree's frame to the world.
pub(crate) struct Placement {
    origin: Point3<f64>,
    linear: Matrix3<f64>,
    margin: Vector3<f64>,
}

impl<'a, L> Bvh<'a, L> {
    /// Visits each leaf whose boxes pass, depth first and by rising rank, until a visit breaks off.
    #[inline]
    pub(crate) fn explore<I: Intersector + ?Sized, B>(
        &self,
        placement: &Placement,
        shape: &mut I,
        mut visit: impl FnMut(&mut I, &'a L) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let mut pending: Ranked<Child> = smallvec![(f64::NEG_INFINITY, self.root)];
        while let Some((rank, at)) = pending.pop() {
            if rank > shape.cutoff() || at == Child::NONE {
                continue;
            }
            if at.is_node() {
                let node = &self.nodes[at.index()];
                placement.rank(&node.planes, shape, &mut pending, |lane| {
                    self.prefetch(node.children[lane]);
                    node.children[lane]
                });
            } else {
                visit(shape, &self.leaves[at.index()])?;
            }
        }
        ControlFlow::Continue(())
    }
}

impl Placement {
    pub(crate) fn new(frame: &Frame, to_world: &Matrix4<f64>) -> Self {
        let linear: Matrix3<f64> = to_world.fixed_view::<3, 3>(0, 0).into();
        let (shift, room) = (to_world.column(3).xyz(), frame.room());
        Self {
            origin: linear * frame.center() + shift,
            linear: linear / frame.scale,
            margin: (linear.abs() * room.reach() + shift.abs()) * ROUNDING,
        }
    }

    /// Stacks what is in each of eight boxes that passes. An unused box is inside out, or NaN.
    #[inline]
    pub(crate) fn rank<T: Copy>(
        &self,
        planes: &Planes,
        shape: &(impl Intersector + ?Sized),
        stack: &mut Ranked<T>,
        content: impl Fn(usize) -> T,
    ) {
        let is_used = |lane: usize| u64::from(planes[0][lane] <= planes[0][WIDTH + lane]) << lane;
        let ([x, y, z], bottom, cutoff) = (self.in_world(planes), stack.len(), shape.cutoff());
        for lane in bits((0..WIDTH).map(is_used).sum()) {
            let corner = |side: usize| [x, y, z].map(|axis| axis[side][lane % WIDTH]).into();
            let bounds = BoundingBox {
                min: corner(0),
                max: corner(1),
            };
            if let Some(rank) = shape.test_box(&bounds).filter(|&rank| rank <= cutoff) {
                stack.push((rank, content(lane)));
                let new = &mut stack[bottom..];
                for place in (1..new.len()).rev() {
                    if new[place - 1].0 >= rank {
                        break;
                    }
                    new.swap(place - 1, place);
                }
            }
        }
    }

    /// For x, y and z: the least and the greatest values. Written so that it compiles to vectors.
    #[inline]
    fn in_world(&self, planes: &Planes) -> [[[f64; WIDTH]; 2]; 3] {
        let side = |axis: usize, at: usize| f64::from(planes[axis][at]);
        array::from_fn(|to| {
            let (origin, margin) = (self.origin[to], self.margin[to]);
            let [mut min, mut max] = [[origin - margin; WIDTH], [origin + margin; WIDTH]];
            for from in 0..3 {
                let factor = self.linear[(to, from)];
                // Most models are not turned, or only about z.
                if factor != 0.0 {
                    let (low, high) = if factor < 0.0 { (WIDTH, 0) } else { (0, WIDTH) };
                    for lane in 0..WIDTH {
                        min[lane] += factor * side(from, low + lane);
                        max[lane] += factor * side(from, high + lane);
                    }
                }
            }
            [min, max]
        })
    }
}
