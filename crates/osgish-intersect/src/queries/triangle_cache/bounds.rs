//! Conservative tests that cull eight triangles at a time against a moving capsule.
//!
//! A capsule that stands on a mesh overlaps the AABBs of many triangles that it does not touch, and
//! is too close to their planes for a plane test. A separating axis test rejects them. Each
//! triangle has a *face plane*, and three *edge planes* that stand on its edges at right angles to
//! the face. The axis for an edge mixes the normals of those two planes, so that it points from the
//! edge's line to the capsule.
//!
//! The planes are computed in `f64`, because a triangle can be far larger than the region. They are
//! stored and tested in `f32`, in [region space](super::region).

use fearless_simd::{f32x8, f64x8, prelude::*};
use nalgebra::{Point3, Vector3};

use super::region::{Region, SweptCapsule};
use crate::segment::world_margin;
use crate::triangle::vectors::Vectors;

/// The number of triangles that are tested at once.
pub(super) const LANES: usize = 8;

/// The least width of a triangle that has planes, as a fraction of its longest edge. The planes of
/// a thinner triangle would be too inaccurate, so only its AABB culls it.
const MIN_RELATIVE_WIDTH: f64 = 1e-6;

/// The margin for the rounding error of a triangle's planes, as a fraction of the coordinates. It
/// is over 40 times `f64::EPSILON / MIN_RELATIVE_WIDTH`.
const RELATIVE_MARGIN: f64 = 1e-8;

/// The margin for the rounding error of the `f32` tests, in region space.
const F32_MARGIN: f64 = 64.0 * f32::EPSILON as f64;

/// One number for each triangle.
type Scalars = [f32; LANES];

/// The AABBs and the planes of eight triangles.
#[derive(Debug, Default)]
#[repr(align(32))]
pub(super) struct TriangleBounds {
    /// The AABBs, padded by `margin`.
    min: [Scalars; 3],
    max: [Scalars; 3],
    face: Planes,
    /// The edge planes, whose normals point away from the triangle.
    edges: [Planes; 3],
    /// A distance that covers the rounding error here, and the tolerance of the exact tests.
    margin: Scalars,
}

/// One plane for each triangle. A plane that is NaN culls nothing.
#[derive(Debug, Default)]
struct Planes {
    unit_normal: [Scalars; 3],
    /// The signed distance of the origin from the plane.
    offset: Scalars,
}

/// The signed distance from a plane, as a linear function over a [`SweptCapsule`]'s axis and time.
struct Distances<S: Simd> {
    at_start: f32x8<S>,
    along_axis: f32x8<S>,
    along_motion: f32x8<S>,
}

impl TriangleBounds {
    #[inline(always)]
    pub(super) fn new<S: Simd>(
        simd: S,
        triangles: [&[Point3<f64>; 3]; LANES],
        region: &Region,
    ) -> Self {
        let zero = f64x8::splat(simd, 0.0);
        let origin = region.center;
        let mut corners = [[zero; 3]; 3];
        let mut magnitude = zero;
        for (corner, vector) in corners.iter_mut().enumerate() {
            for axis in 0..3 {
                let values: [f64; LANES] =
                    std::array::from_fn(|lane| triangles[lane][corner][axis]);
                vector[axis] = (f64x8::from_slice(simd, &values) - origin[axis]) * region.scale;
                magnitude = magnitude.max(vector[axis].abs());
            }
        }
        let tolerance = world_margin(origin.coords.amax(), 0.0) * region.scale;
        let margin = magnitude * RELATIVE_MARGIN + (F32_MARGIN + tolerance);

        // Find the AABBs.
        let mut bounds = Self {
            margin: to_f32(margin),
            ..Self::default()
        };
        let [a, b, c] = corners;
        for axis in 0..3 {
            bounds.min[axis] = to_f32(a[axis].min(b[axis]).min(c[axis]) - margin);
            bounds.max[axis] = to_f32(a[axis].max(b[axis]).max(c[axis]) + margin);
        }

        // Find the face planes.
        let corners @ [a, b, c] = [Vectors::from(a), Vectors::from(b), Vectors::from(c)];
        let edges = [b - a, c - b, a - c];
        let mut longest_squared = zero;
        for edge in edges {
            longest_squared = longest_squared.max(edge.dot(edge));
        }
        let normal = edges[0].cross(edges[1]);
        let least_normal = longest_squared * MIN_RELATIVE_WIDTH;
        let normal_squared = normal.dot(normal);
        let is_wide = normal_squared.simd_gt(least_normal * least_normal + f64::MIN_POSITIVE);
        let is_usable = is_wide & normal_squared.simd_le(f64::MAX);
        let nan = f64x8::splat(simd, f64::NAN);
        let unit_normal = normalize(normal, is_usable.select(normal_squared, nan));
        bounds.face = Planes::new(unit_normal, a);

        // Find the edge planes.
        for index in 0..3 {
            let edge = edges[index];
            let outward = normalize(edge.cross(unit_normal), edge.dot(edge));
            bounds.edges[index] = Planes::new(outward, corners[index]);
        }
        bounds
    }

    /// Returns a mask of the triangles whose AABBs miss the AABB with the given extents.
    #[inline(always)]
    pub(super) fn outside_aabb<S: Simd>(&self, simd: S, extents: &[[f32; 2]; 3]) -> u8 {
        let mut outside = 0;
        for (axis, &[min, max]) in extents.iter().enumerate() {
            let is_above = load(simd, &self.min[axis]).simd_gt(max);
            let is_below = load(simd, &self.max[axis]).simd_lt(min);
            outside |= (is_above | is_below).to_bitmask();
        }
        outside as u8
    }

    /// Returns a mask of the triangles that an axis separates from the capsule's volume. Also
    /// estimates each triangle's squared distance from the start of the capsule's axis.
    #[inline(always)]
    pub(super) fn separated<S: Simd>(&self, simd: S, capsule: &SweptCapsule) -> (u8, Scalars) {
        let zero = f32x8::splat(simd, 0.0);
        let radius = load(simd, &self.margin) + capsule.radius;
        let radius_squared = radius * radius;

        // Turn the face plane toward the capsule.
        let face = self.face.distances(simd, capsule);
        let side = f32x8::splat(simd, 1.0).copysign(face.at_start);
        let face = face.scaled(side);
        let [start_height, end_height] = face.least_at_ends();

        let mut separated = 0;
        let mut farthest_outside = zero;
        for planes in &self.edges {
            let edge = planes.distances(simd, capsule);
            farthest_outside = farthest_outside.max(edge.at_start);

            // Aim the separating axis at the nearer end of the capsule's axis.
            let [start_outside, end_outside] = edge.least_at_ends();
            let start_squared = start_height * start_height + start_outside * start_outside;
            let end_squared = end_height * end_height + end_outside * end_outside;
            let is_start_nearer = start_squared.simd_le(end_squared);
            let face_weight = is_start_nearer.select(start_height, end_height);
            let edge_weight = is_start_nearer.select(start_outside, end_outside);
            let length_squared = is_start_nearer.select(start_squared, end_squared);

            // Neither weight is negative, so the whole triangle projects to 0 or less.
            let gap = face
                .scaled(face_weight)
                .least_sum(&edge.scaled(edge_weight));
            let least_gap_squared = radius_squared * length_squared + f32::MIN_POSITIVE;
            separated |= (gap * gap.abs()).simd_gt(least_gap_squared).to_bitmask();
        }
        let distance_squared = face.at_start * face.at_start + farthest_outside * farthest_outside;
        (separated as u8, *distance_squared)
    }
}

impl Planes {
    #[inline(always)]
    fn new<S: Simd>(unit_normal: Vectors<f64x8<S>>, point: Vectors<f64x8<S>>) -> Self {
        Self {
            unit_normal: [
                to_f32(unit_normal.x),
                to_f32(unit_normal.y),
                to_f32(unit_normal.z),
            ],
            offset: to_f32(-unit_normal.dot(point)),
        }
    }

    #[inline(always)]
    fn distances<S: Simd>(&self, simd: S, capsule: &SweptCapsule) -> Distances<S> {
        let [x, y, z] = &self.unit_normal;
        let normal = [load(simd, x), load(simd, y), load(simd, z)];
        Distances {
            at_start: project(normal, capsule.start) + load(simd, &self.offset),
            along_axis: project(normal, capsule.axis),
            along_motion: project(normal, capsule.motion),
        }
    }
}

impl<S: Simd> Distances<S> {
    #[inline(always)]
    fn scaled(&self, factor: f32x8<S>) -> Self {
        Self {
            at_start: self.at_start * factor,
            along_axis: self.along_axis * factor,
            along_motion: self.along_motion * factor,
        }
    }

    /// Returns the least distance of each end of the axis during the motion, or 0 if that is
    /// negative.
    #[inline(always)]
    fn least_at_ends(&self) -> [f32x8<S>; 2] {
        let start = self.at_start + self.along_motion.min(0.0);
        [start.max(0.0), (start + self.along_axis).max(0.0)]
    }

    /// Returns the least value of the sum of two functions, over the whole axis and motion.
    #[inline(always)]
    fn least_sum(&self, other: &Self) -> f32x8<S> {
        (self.at_start + other.at_start)
            + (self.along_axis + other.along_axis).min(0.0)
            + (self.along_motion + other.along_motion).min(0.0)
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &Scalars) -> f32x8<S> {
    f32x8::from_slice(simd, values)
}

#[inline(always)]
fn to_f32<S: Simd>(values: f64x8<S>) -> Scalars {
    std::array::from_fn(|lane| values[lane] as f32)
}

/// Returns the dot product of each normal with one vector.
///
/// The rounding of `mul_add` depends on the instruction set. The margin covers either rounding, so
/// the results of a query do not.
#[inline(always)]
fn project<S: Simd>([x, y, z]: [f32x8<S>; 3], vector: Vector3<f32>) -> f32x8<S> {
    x.mul_add(vector.x, y.mul_add(vector.y, z * vector.z))
}

#[inline(always)]
fn normalize<S: Simd>(vectors: Vectors<f64x8<S>>, length_squared: f64x8<S>) -> Vectors<f64x8<S>> {
    vectors * (f64x8::splat(length_squared.simd, 1.0) / length_squared.sqrt())
}
