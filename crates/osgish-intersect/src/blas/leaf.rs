//! A leaf's eight triangles, and the test in `f32` that throws most of them out at once.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x8, prelude::*};
use osgish_core::Geometry;

use super::triangle_pair::Quad;
use crate::bvh::{Frame, Line, PADDING, Planes};
use crate::simd::{greatest, least};

pub(super) const QUADS: usize = 4;
const LANES: usize = 2 * QUADS;

/// Four quads, stored by coordinate in the tree's frame: four cache lines.
///
/// ```text
///              ● hinge i          The triangles of lanes i and i + 4 share an edge.
///            ╱ │ ╲                Each runs from its own tip to its own hinge
///     tip i ●  │  ● tip i + 4     and on to the other's.
///            ╲ │ ╱
///              ● hinge i + 4      An unused lane's tip is NaN.
/// ```
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Leaf {
    /// For x, y and z: the eight tips, then the eight hinges.
    coordinates: [f32; 3 * 2 * LANES],
    /// Each quad's first triangle.
    primitives: [u32; QUADS],
    /// Where each lane's three corners are among an axis's coordinates, in four bits each.
    corners: [u16; LANES],
}

impl Leaf {
    pub(super) fn new(
        geometry: &Geometry,
        frame: &Frame,
        quads: impl Iterator<Item = Quad>,
    ) -> Self {
        let mut leaf = Self {
            coordinates: [f32::NAN; _],
            ..Self::zeroed()
        };
        for (lane, quad) in (0..QUADS).zip(quads) {
            leaf.primitives[lane] = quad.primitive;
            leaf.put(geometry, frame, lane, quad.tip);
            if let Some(tip) = quad.second_tip {
                leaf.put(geometry, frame, lane + QUADS, tip);
            }
        }
        leaf
    }

    /// Fills in a lane's triangle, given which of its corners the tip is.
    #[inline]
    fn put(&mut self, geometry: &Geometry, frame: &Frame, lane: usize, tip: u8) {
        let ring = [lane, LANES + lane, LANES + (lane ^ QUADS)];
        let corners = geometry.corners_of(self.primitive(lane));
        for (corner, point) in corners.into_iter().enumerate() {
            let place = ring[(corner + 3 - usize::from(tip)) % 3];
            let point = frame.to_tree(point);
            (0..3).for_each(|axis| self.coordinates[axis * 2 * LANES + place] = point[axis] as f32);
            self.corners[lane] |= (place << (4 * corner)) as u16;
        }
    }

    #[inline(always)]
    pub(super) fn primitive(&self, lane: usize) -> u32 {
        self.primitives[lane % QUADS] + (lane / QUADS) as u32
    }

    /// A corner of a lane's triangle, by that triangle's own numbering.
    #[inline(always)]
    pub(super) fn corner(&self, lane: usize, corner: usize) -> [f32; 3] {
        let place = usize::from(self.corners[lane % LANES] >> (4 * corner)) % (2 * LANES);
        let [x, y, z] = [Axis::X, Axis::Y, Axis::Z].map(|axis| axis as usize + place);
        let all = &self.coordinates;
        [all[x], all[y], all[z]]
    }

    /// Each triangle's box, rounded outward. An unused lane's is NaN.
    #[inline]
    pub(super) fn boxes(&self) -> Planes {
        let mut planes = [[0.0; 2 * LANES]; 3];
        for (planes, values) in planes
            .iter_mut()
            .zip(self.coordinates.as_chunks::<{ 2 * LANES }>().0)
        {
            for lane in 0..LANES {
                let (tip, hinges) = (values[lane], &values[LANES..]);
                // These give their second number if either is NaN.
                let min = least(least(hinges[lane], hinges[lane ^ QUADS]), tip);
                let max = greatest(greatest(hinges[lane], hinges[lane ^ QUADS]), tip);
                planes[lane] = min - min.abs() * PADDING;
                planes[LANES + lane] = max + max.abs() * PADDING;
            }
        }
        planes
    }

    /// A bit for each triangle that the ray's line may meet.
    ///
    /// This is the test of `triangle.rs`, with the rounding of `f32` for its slack.
    #[inline(always)]
    pub(super) fn candidates<S: Simd>(&self, simd: S, view: &View) -> u64 {
        let (tip, hinge) = (self.seen(simd, view, 0), self.seen(simd, view, LANES));
        let other = Seen {
            x: across(hinge.x),
            y: across(hinge.y),
        };
        let (a, b, c) = (tip.area(hinge), hinge.area(other), other.area(tip));
        // An area is off by at most a corner's slack times the sizes of the others. The ray misses
        // if it is surely left of one edge and right of another; NaN fails both comparisons.
        let size = tip.size() + hinge.size() + across(hinge.size());
        let slack = (size + 2.0 * view.slack) * view.slack;
        (a.min(b).min(c).simd_ge(-slack) | a.max(b).max(c).simd_le(slack)).to_bitmask()
    }

    /// The eight corners from a place on.
    #[inline(always)]
    fn seen<S: Simd>(&self, simd: S, view: &View, place: usize) -> Seen<S> {
        let values =
            |axis: usize| &self.coordinates[view.axes.starts[axis] as usize + place..][..LANES];
        let depth = f32x8::from_slice(simd, values(2)) - view.origin[2];
        Seen {
            x: f32x8::from_slice(simd, values(0)) - view.origin[0] - depth * view.slope[0],
            y: f32x8::from_slice(simd, values(1)) - view.origin[1] - depth * view.slope[1],
        }
    }
}

/// Eight points as seen along a ray, which is at the origin.
#[derive(Clone, Copy)]
struct Seen<S: Simd> {
    x: f32x8<S>,
    y: f32x8<S>,
}

impl<S: Simd> Seen<S> {
    #[inline(always)]
    fn area(self, to: Self) -> f32x8<S> {
        self.x * to.y - self.y * to.x
    }

    #[inline(always)]
    fn size(self) -> f32x8<S> {
        self.x.abs() + self.y.abs()
    }
}

/// Gives each lane the value of its quad's other one.
#[inline(always)]
fn across<S: Simd>(values: f32x8<S>) -> f32x8<S> {
    let (low, high) = values.split();
    high.combine(low)
}

/// The view along a line: the axis that it runs most along is the last.
#[derive(Clone, Debug)]
pub(super) struct View {
    axes: &'static Axes,
    origin: [f32; 4],
    slope: [f32; 4],
    slack: f32,
}

#[derive(Clone, Copy, Debug)]
struct Axes {
    starts: [Axis; 3],
    /// The order of the bytes that puts a vector's coordinates so.
    shuffle: [u8; 16],
}

/// Where an axis's coordinates start in a leaf.
#[derive(Clone, Copy, Debug)]
enum Axis {
    X = 0,
    Y = 2 * LANES as isize,
    Z = 4 * LANES as isize,
}

/// By the bits of the longest axes. A table, since a branch here could not be predicted.
static AXES: [Axes; 8] = {
    let x = Axes {
        starts: [Axis::Y, Axis::Z, Axis::X],
        shuffle: [4, 5, 6, 7, 8, 9, 10, 11, 0, 1, 2, 3, 0, 1, 2, 3],
    };
    let y = Axes {
        starts: [Axis::Z, Axis::X, Axis::Y],
        shuffle: [8, 9, 10, 11, 0, 1, 2, 3, 4, 5, 6, 7, 4, 5, 6, 7],
    };
    let z = Axes {
        starts: [Axis::X, Axis::Y, Axis::Z],
        shuffle: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 8, 9, 10, 11],
    };
    [x, x, y, y, z, z, z, z]
};

impl View {
    #[inline(always)]
    pub(super) fn along<S: Simd>(line: &Line<S>) -> Self {
        let lengths = line.direction.abs();
        let axes = &AXES[lengths.simd_eq(lengths.reduce_max()).to_bitmask() as usize % 8];
        let direction = line.direction.swizzle_dyn(axes.shuffle);
        Self {
            axes,
            origin: *line.origin.swizzle_dyn(axes.shuffle),
            slope: *(direction / direction[2]),
            // No corner's coordinate is over 2.
            slack: line.padding.reduce_sum() + 2.0 * PADDING,
        }
    }
}
