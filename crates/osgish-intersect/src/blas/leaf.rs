//! A leaf's eight triangles, and the test in `f32` that throws most of them out at once.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x8, prelude::*};
use osgish_core::Geometry;

use super::triangle_pair::TrianglePair;
use crate::bvh::{Aabb8, BvhSpace, PaddedRay, RELATIVE_PADDING};
use crate::simd::{fast_max, fast_min};

pub(super) const PAIRS_PER_LEAF: usize = 4;
const LANES: usize = 2 * PAIRS_PER_LEAF;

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
pub(crate) struct TriangleLeaf {
    /// For x, y and z: the eight tips, then the eight hinges.
    coordinates: [f32; 3 * 2 * LANES],
    /// Each quad's first triangle.
    primitives: [u32; PAIRS_PER_LEAF],
    /// Where each lane's three corners are among an axis's coordinates, in four bits each.
    corners: [u16; LANES],
}

impl TriangleLeaf {
    pub(super) fn new(
        geometry: &Geometry,
        space: &BvhSpace,
        pairs: impl Iterator<Item = TrianglePair>,
    ) -> Self {
        let mut leaf = Self {
            coordinates: [f32::NAN; _],
            ..Self::zeroed()
        };
        for (lane, pair) in (0..PAIRS_PER_LEAF).zip(pairs) {
            leaf.primitives[lane] = pair.primitive;
            leaf.put(geometry, space, lane, pair.apex);
            if let Some(apex) = pair.second_apex {
                leaf.put(geometry, space, lane + PAIRS_PER_LEAF, apex);
            }
        }
        leaf
    }

    /// Fills in a lane's triangle, given which of its corners the tip is.
    #[inline]
    fn put(&mut self, geometry: &Geometry, space: &BvhSpace, lane: usize, apex: u8) {
        let ring = [lane, LANES + lane, LANES + (lane ^ PAIRS_PER_LEAF)];
        let corners = geometry.corners_of(self.primitive(lane));
        for (corner, point) in corners.into_iter().enumerate() {
            let place = ring[(corner + 3 - usize::from(apex)) % 3];
            let point = space.to_bvh_space(point);
            (0..3).for_each(|axis| self.coordinates[axis * 2 * LANES + place] = point[axis] as f32);
            self.corners[lane] |= (place << (4 * corner)) as u16;
        }
    }

    #[inline(always)]
    pub(super) fn primitive(&self, lane: usize) -> u32 {
        self.primitives[lane % PAIRS_PER_LEAF] + (lane / PAIRS_PER_LEAF) as u32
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
    pub(super) fn aabbs(&self) -> Aabb8 {
        let mut planes = [[0.0; 2 * LANES]; 3];
        for (planes, values) in planes
            .iter_mut()
            .zip(self.coordinates.as_chunks::<{ 2 * LANES }>().0)
        {
            for lane in 0..LANES {
                let (apex, shared_vertices) = (values[lane], &values[LANES..]);
                // These give their second number if either is NaN.
                let min = fast_min(
                    fast_min(
                        shared_vertices[lane],
                        shared_vertices[lane ^ PAIRS_PER_LEAF],
                    ),
                    apex,
                );
                let max = fast_max(
                    fast_max(
                        shared_vertices[lane],
                        shared_vertices[lane ^ PAIRS_PER_LEAF],
                    ),
                    apex,
                );
                planes[lane] = min - min.abs() * RELATIVE_PADDING;
                planes[LANES + lane] = max + max.abs() * RELATIVE_PADDING;
            }
        }
        planes
    }

    /// A bit for each triangle that the ray's line may meet.
    ///
    /// This is the test of `watertight.rs`, with the rounding of `f32` for its slack.
    #[inline(always)]
    pub(super) fn candidate_mask<S: Simd>(&self, simd: S, shear: &RayShear) -> u64 {
        let (apex, shared) = (
            self.project(simd, shear, 0),
            self.project(simd, shear, LANES),
        );
        let other = Projected {
            x: across(shared.x),
            y: across(shared.y),
        };
        let (a, b, c) = (apex.area(shared), shared.area(other), other.area(apex));
        // An area is off by at most a corner's slack times the sizes of the others. The ray misses
        // if it is surely left of one edge and right of another; NaN fails both comparisons.
        let size = apex.size() + shared.size() + across(shared.size());
        let error_bound = (size + 2.0 * shear.error_bound) * shear.error_bound;
        (a.min(b).min(c).simd_ge(-error_bound) | a.max(b).max(c).simd_le(error_bound)).to_bitmask()
    }

    /// The eight corners from a place on.
    #[inline(always)]
    fn project<S: Simd>(&self, simd: S, shear: &RayShear, place: usize) -> Projected<S> {
        let values =
            |axis: usize| &self.coordinates[shear.axes.starts[axis] as usize + place..][..LANES];
        let depth = f32x8::from_slice(simd, values(2)) - shear.origin[2];
        Projected {
            x: f32x8::from_slice(simd, values(0)) - shear.origin[0] - depth * shear.slope[0],
            y: f32x8::from_slice(simd, values(1)) - shear.origin[1] - depth * shear.slope[1],
        }
    }
}

/// Eight points as seen along a ray, which is at the origin.
#[derive(Clone, Copy)]
struct Projected<S: Simd> {
    x: f32x8<S>,
    y: f32x8<S>,
}

impl<S: Simd> Projected<S> {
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
pub(super) struct RayShear {
    axes: &'static Axes,
    origin: [f32; 4],
    slope: [f32; 4],
    error_bound: f32,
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

impl RayShear {
    #[inline(always)]
    pub(super) fn new<S: Simd>(line: &PaddedRay<S>) -> Self {
        let lengths = line.direction.abs();
        let axes = &AXES[lengths.simd_eq(lengths.reduce_max()).to_bitmask() as usize % 8];
        let direction = line.direction.swizzle_dyn(axes.shuffle);
        Self {
            axes,
            origin: *line.origin.swizzle_dyn(axes.shuffle),
            slope: *(direction / direction[2]),
            // No corner's coordinate is over 2.
            error_bound: line.padding.reduce_sum() + 2.0 * RELATIVE_PADDING,
        }
    }
}
