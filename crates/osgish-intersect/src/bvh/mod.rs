//! A tree of boxes with eight children to a node, over triangles or over instances.
//!
//! Boxes are `f32`, in a frame of about unit size whose origin is amid the items. Wherever a model
//! lies, and however vast the ground or sky around it, `f32` then has its digits where they count.

mod build;
mod refit;
mod search;

use fearless_simd::Level;
use nalgebra::{Point3, Vector3};
use osgish_core::BoundingBox;

pub(crate) use refit::MovingBvh;

const WIDTH: usize = 8;

/// What a box's planes and a ray's origin are moved outward by, for each unit of their own
/// coordinates: over twice the sum of all the roundings in the test.
const PADDING: f64 = 8.0 * f32::EPSILON as f64;

#[derive(Debug)]
pub(crate) struct Bvh {
    /// The root is first, and a parent comes before its children.
    nodes: Vec<Node>,
    frame: Frame,
    /// Around every item, in the items' own coordinates; `None` if there are none.
    pub(crate) bounds: Option<BoundingBox>,
    /// The instruction set that searches it.
    pub(crate) level: Level,
}

/// Eight boxes stored by coordinate, so that one vector operation serves them all: four cache lines.
#[derive(Clone, Debug, Default)]
#[repr(align(64))]
struct Node {
    /// The least x, y and z, then the greatest.
    planes: [[f32; WIDTH]; 6],
    /// Each child's node, or its first item.
    firsts: [u32; WIDTH],
    /// Each child's number of items; 0 for a node.
    counts: [u8; WIDTH],
    /// How many lanes are in use.
    len: u8,
}

impl Node {
    fn lane_box(&self, lane: usize) -> Box32 {
        let plane = |index: usize| self.planes[index][lane];
        Box32 {
            min: [plane(0), plane(1), plane(2), 0.0],
            max: [plane(3), plane(4), plane(5), 0.0],
        }
    }

    fn set_lane_box(&mut self, lane: usize, bounds: Box32) {
        for axis in 0..3 {
            self.planes[axis][lane] = bounds.min[axis];
            self.planes[axis + 3][lane] = bounds.max[axis];
        }
    }
}

/// From the items' coordinates to the tree's.
#[derive(Clone, Debug)]
struct Frame {
    center: Point3<f64>,
    scale: f64,
}

impl Frame {
    fn new(bounds: Option<BoundingBox>, middle: Point3<f64>) -> Self {
        let scale = bounds.map(|bounds| bounds.half_size().max().recip());
        Self {
            center: bounds.map_or(middle, |bounds| middle.sup(&bounds.min).inf(&bounds.max)),
            scale: scale.filter(|scale| scale.is_finite()).unwrap_or(1.0),
        }
    }

    #[inline]
    fn point(&self, point: Point3<f64>) -> Vector3<f64> {
        (point - self.center) * self.scale
    }

    #[inline]
    fn bounds(&self, bounds: &BoundingBox) -> Box32 {
        let corner = |point, outward: f64| {
            let exact = self.point(point);
            (exact + exact.abs() * outward)
                .cast::<f32>()
                .push(0.0)
                .into()
        };
        Box32 {
            min: corner(bounds.min, -PADDING),
            max: corner(bounds.max, PADDING),
        }
    }
}

/// The mean of some points; the origin if there are none.
pub(crate) fn mean(points: impl Iterator<Item = Point3<f64>> + Clone) -> Point3<f64> {
    let share = (points.clone().count() as f64).recip();
    points
        .map(|point| point.coords * share)
        .sum::<Vector3<f64>>()
        .into()
}

/// A box in the tree's frame. The fourth numbers only make each corner one vector register.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Box32 {
    min: [f32; 4],
    max: [f32; 4],
}

impl Box32 {
    const EMPTY: Self = Self {
        min: [f32::INFINITY; 4],
        max: [f32::NEG_INFINITY; 4],
    };

    #[inline]
    fn union(mut self, other: Self) -> Self {
        // These comparisons are single instructions, where `f32::min` must look out for NaN.
        for i in 0..4 {
            self.min[i] = if self.min[i] < other.min[i] {
                self.min[i]
            } else {
                other.min[i]
            };
            self.max[i] = if self.max[i] > other.max[i] {
                self.max[i]
            } else {
                other.max[i]
            };
        }
        self
    }

    #[inline]
    fn size(&self, axis: usize) -> f32 {
        self.max[axis] - self.min[axis]
    }

    /// Half the surface, to which the chance of being hit is proportional.
    #[inline]
    fn area(&self) -> f32 {
        self.size(0) * (self.size(1) + self.size(2)) + self.size(1) * self.size(2)
    }
}

/// The portable fallback, and every instruction set that this processor can run.
#[cfg(test)]
pub(crate) fn every_level() -> Vec<Level> {
    let best = Level::new();
    let mut levels = vec![Level::fallback(), Level::baseline(), best];
    #[cfg(target_arch = "x86_64")]
    levels.extend(
        best.as_sse4_2()
            .map(Level::Sse4_2)
            .into_iter()
            .chain(best.as_avx2().map(Level::Avx2)),
    );
    levels
}
