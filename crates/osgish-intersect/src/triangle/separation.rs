//! The closest points of two triangles.
//!
//! Two triangles that do not cross are closest either at a corner and a face, or at two edges
//! (Ericson, "Real-Time Collision Detection", 2005). Each of those cases gives a pair of points on
//! the triangles, and the nearest pair wins. If rounding makes one case miss a contact, a
//! neighbouring case finds it, so triangles that touch are never separated by more than rounding.

use nalgebra::{Point3, Vector3};
use osgish_core::internal::{direction, precise_cross, precise_normal};

use super::RELATIVE_ERROR;
use super::distance::closest_on_edge_to_segment;
use super::oversized::{clip_to_cube, max_abs_coordinate};

/// The largest ratio between a triangle's coordinates and those of the smaller mesh at which the
/// triangle is tested without clipping.
pub(crate) const MAX_UNCLIPPED_RATIO: f64 = (1 << 20) as f64;

/// The factor by which the clipping cube grows in each round.
const CUBE_GROWTH: f64 = 1024.0;

/// The squared sine of a triangle's first angle below which the plain cross product loses digits.
const MIN_SINE_SQUARED: f64 = 0.25;

type Triangle = [Point3<f64>; 3];

/// The closest points of two triangles.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Separation {
    /// A point on each triangle. If the triangles touch, the points are equal.
    pub(crate) points: [Point3<f64>; 2],
    /// This is exactly 0 if the triangles touch.
    pub(crate) distance: f64,
}

/// The test between the world-space triangles of two meshes.
pub(crate) struct SeparationTest {
    /// For each mesh and each world axis, the size of the terms that were summed to place a corner.
    terms: [Vector3<f64>; 2],
    /// The largest coordinate of the smaller mesh.
    min_magnitude: f64,
}

impl SeparationTest {
    /// Creates the test from the size, on each world axis, of the terms that place each mesh's
    /// inliers.
    pub(crate) fn new(terms @ [first, second]: [Vector3<f64>; 2]) -> Self {
        Self {
            terms,
            min_magnitude: first.max().min(second.max()).max(f64::MIN_POSITIVE),
        }
    }

    /// Returns the closest points of two triangles of any size, unless they are farther apart than
    /// `limit`.
    pub(crate) fn run(&self, a: &Triangle, b: &Triangle, limit: f64) -> Option<Separation> {
        let magnitude = max_abs_coordinate(a).max(max_abs_coordinate(b));
        let separation = if magnitude <= MAX_UNCLIPPED_RATIO * self.min_magnitude {
            let terms = self.terms[0].sup(&self.terms[1]);
            measure(a, b, magnitude, terms, limit)
        } else {
            self.run_clipped(a, b, magnitude, limit)
        };
        separation.filter(|separation| separation.distance <= limit)
    }

    /// Clips both triangles to ever larger cubes around the origin, so that the rounding error
    /// depends on where they are closest, and not on their most distant corner.
    #[cold]
    fn run_clipped(
        &self,
        a: &Triangle,
        b: &Triangle,
        magnitude: f64,
        limit: f64,
    ) -> Option<Separation> {
        // The rounding error of a huge triangle matters only along its normal.
        let along_normal = |triangle, terms| {
            direction(precise_normal(triangle)).map_or(0.0, |normal| normal.abs().dot(terms))
        };
        let across = along_normal(a, &self.terms[0]).max(along_normal(b, &self.terms[1]));

        let mut nearest: Option<Separation> = None;
        let mut half_size = 4.0 * self.min_magnitude;
        loop {
            let error = RELATIVE_ERROR * half_size;
            let to_beat = nearest.map_or(f64::INFINITY, |nearest| nearest.distance);
            // A cube this large could not tell the distance so far from a contact.
            if to_beat <= CUBE_GROWTH * error {
                return nearest;
            }
            let clip = |triangle| clip_to_cube(triangle, Point3::origin(), half_size);
            let parts_of_b: Vec<Triangle> = clip(b).collect();
            nearest = clip(a)
                .flat_map(|part| parts_of_b.iter().map(move |other| (part, other)))
                .filter_map(|(part, other)| {
                    measure(
                        &part,
                        other,
                        half_size.max(across),
                        Vector3::zeros(),
                        f64::MAX,
                    )
                })
                .filter(|separation| separation.distance + error < to_beat)
                .min_by(|x, y| x.distance.total_cmp(&y.distance))
                .or(nearest);

            // Nothing outside the cube is near enough to a triangle that is well inside it.
            let max_distance = nearest.map_or(limit, |nearest| nearest.distance.min(limit));
            let inner = max_abs_coordinate(a).min(max_abs_coordinate(b));
            if half_size >= magnitude.min(inner + max_distance) {
                return nearest;
            }
            half_size = (half_size * CUBE_GROWTH).min(magnitude);
        }
    }
}

/// Tests two triangles whose coordinates are at most `magnitude`, and were summed from terms up to
/// the size of `terms`. The result may be `None` if they are farther apart than `limit`.
fn measure(
    a: &Triangle,
    b: &Triangle,
    magnitude: f64,
    terms: Vector3<f64>,
    limit: f64,
) -> Option<Separation> {
    // Work near the origin and near unit size. Scaling by a power of two is exact.
    let unit = f64::from_bits(magnitude.to_bits() & f64::INFINITY.to_bits());
    let scale = unit.recip();
    let origin = a[0].coords * scale;
    let to_local = |corner: Point3<f64>| corner.coords * scale - origin;
    let triangles = [a.map(to_local), b.map(to_local)];
    let max_tolerance = RELATIVE_ERROR * magnitude.max(terms.sum());
    let nearest = find_nearest(&triangles, (limit + 2.0 * max_tolerance) * scale)?;

    // Only the rounding error along the gap can have opened it.
    let length = nearest.gap.norm();
    let along_gap = nearest.gap.abs().dot(&terms) / length;
    let distance = length * unit;
    let point = Point3::from((origin + nearest.point) * unit);
    Some(if distance <= RELATIVE_ERROR * magnitude.max(along_gap) {
        Separation {
            points: [point; 2],
            distance: 0.0,
        }
    } else {
        Separation {
            points: [point, point + nearest.gap * unit],
            distance,
        }
    })
}

/// A point on the first triangle, and the vector from it to a point on the second.
#[derive(Clone, Copy)]
struct PointPair {
    point: Vector3<f64>,
    gap: Vector3<f64>,
}

/// Returns the closest points of two triangles, or `None` if the plane of one shows that they
/// are farther apart than `limit`.
fn find_nearest(triangles: &[[Vector3<f64>; 3]; 2], limit: f64) -> Option<PointPair> {
    let faces = [Face::new(&triangles[0]), Face::new(&triangles[1])];
    // These are the heights of the other triangle's corners above each face.
    let heights = [0, 1].map(|side| triangles[1 - side].map(|corner| faces[side].height(corner)));
    let is_beyond = |[a, b, c]: [f64; 3]| a.min(b).min(c) > limit || a.max(b).max(c) < -limit;
    if is_beyond(heights[0]) || is_beyond(heights[1]) {
        return None;
    }
    let pair_with_face = |side: usize, point, height| {
        let pair = faces[side].pair_with(point, height)?;
        Some(if side == 0 { pair } else { pair.reversed() })
    };

    // Test each edge that passes through the other triangle's plane.
    for side in 0..2 {
        for (from, to) in [(0, 1), (1, 2), (2, 0)] {
            let corners = &triangles[1 - side];
            let [start, end] = [heights[side][from], heights[side][to]];
            if (start < 0.0) != (end < 0.0) {
                let point = corners[from] + (corners[to] - corners[from]) * (start / (start - end));
                if let Some(pair) = pair_with_face(side, point, 0.0)
                    && pair.gap.amax() <= RELATIVE_ERROR
                {
                    let gap = Vector3::zeros();
                    return Some(PointPair { gap, ..pair });
                }
            }
        }
    }

    // Test each corner against the other face, and each edge against the other edges.
    let mut nearest = None;
    let mut min_length_squared = f64::INFINITY;
    let mut consider = |pair: PointPair| {
        let length_squared = pair.gap.norm_squared();
        if length_squared < min_length_squared {
            min_length_squared = length_squared;
            nearest = Some(pair);
        }
    };
    for side in 0..2 {
        for (corner, height) in triangles[1 - side].into_iter().zip(heights[side]) {
            if let Some(pair) = pair_with_face(side, corner, height) {
                consider(pair);
            }
        }
    }
    let [edges, other_edges] = triangles.map(|[a, b, c]| [(a, b), (b, c), (c, a)]);
    for (from, to) in edges {
        for (start, end) in other_edges {
            let (offset, gap) = closest_on_edge_to_segment(from - start, to - start, end - start);
            let point = start + offset;
            consider(PointPair { point, gap });
        }
    }
    nearest
}

impl PointPair {
    fn reversed(self) -> Self {
        Self {
            point: self.point + self.gap,
            gap: -self.gap,
        }
    }
}

/// A triangle with its unit normal, which is zero if the triangle has no area.
struct Face<'a> {
    corners: &'a [Vector3<f64>; 3],
    normal: Vector3<f64>,
}

impl<'a> Face<'a> {
    #[inline(always)]
    fn new(corners @ [a, b, c]: &'a [Vector3<f64>; 3]) -> Self {
        let [ab, ac] = [b - a, c - a];
        let mut normal = ab.cross(&ac);
        if normal.norm_squared() < MIN_SINE_SQUARED * ab.norm_squared() * ac.norm_squared() {
            normal = precise_cross(&ab, &ac);
        }
        let normal = direction(normal).map_or_else(Vector3::zeros, |unit| *unit);
        Self { corners, normal }
    }

    #[inline(always)]
    fn height(&self, point: Vector3<f64>) -> f64 {
        self.normal.dot(&(point - self.corners[0]))
    }

    /// Returns a point at the given height paired with its projection, if the point is directly
    /// above or below the face.
    #[inline(always)]
    fn pair_with(&self, point: Vector3<f64>, height: f64) -> Option<PointPair> {
        let [a, b, c] = self.corners;
        let is_inside = |from: &Vector3<f64>, to: &Vector3<f64>| {
            (to - from).cross(&(point - from)).dot(&self.normal) > 0.0
        };
        if !(is_inside(a, b) & is_inside(b, c) & is_inside(c, a)) {
            return None;
        }
        // Rounding can let a point pass that is in line with a sliver, but far beyond its tip.
        let foot = point - self.normal * height;
        let clamped = foot.sup(&a.inf(b).inf(c)).inf(&a.sup(b).sup(c));
        Some(PointPair {
            point: clamped,
            gap: self.normal * height + (foot - clamped),
        })
    }
}
