use nalgebra::{Point3, Vector3};
use osgish_core::{BoundingBox, Flow, Polytope, PrimitiveKind};
use smallvec::SmallVec;

use crate::hit::Hit;
use crate::intersector::{Candidate, Intersector};
use crate::query::Query;

/// An edge is measured from its other end if one is more than this many times as far off.
const MAX_END_RATIO: f64 = 1024.0;

/// A convex outline, a line's two ends, a point, or nothing.
pub(super) type ClippedPolygon = SmallVec<[Point3<f64>; 4]>;

/// The part of a primitive that is in a [`Polytope`].
///
/// Distances are from the polytope's last plane, which for a camera is the near one.
#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    hit: Hit,
    corners: ClippedPolygon,
    distance: f64,
    max_distance: f64,
}

impl Selection {
    /// The primitive, at the mean of the corners. Its ratio is 0.
    #[doc(alias = "localIntersectionPoint")]
    pub fn hit(&self) -> &Hit {
        &self.hit
    }

    /// The corners of the part, in the world and in the primitive's order.
    #[doc(alias = "intersectionPoints")]
    pub fn corners(&self) -> &[Point3<f64>] {
        &self.corners
    }

    /// The distance of their mean.
    pub fn distance(&self) -> f64 {
        self.distance
    }

    /// The distance of the farthest.
    #[doc(alias = "maxDistance")]
    pub fn max_distance(&self) -> f64 {
        self.max_distance
    }
}

impl Query<'_> {
    /// Each primitive of these kinds that has a part in a region, by rising distance.
    ///
    /// ```
    /// # use osgish_core::{Plane, Polytope, PrimitiveKind, Scene, Shape};
    /// # use osgish_intersect::Query;
    /// let scene = Scene::with_root(Shape::cuboid([1.0, 1.0, 1.0]).build()?);
    /// let above = Polytope::new(Plane::new([0.0, 0.0, 0.5], [0.0, 0.0, 1.0]));
    /// assert_eq!(Query::new(&scene).select(&above, PrimitiveKind::ALL).len(), 10);
    /// # Ok::<(), osgish_core::GeometryError>(())
    /// ```
    #[doc(alias = "PolytopeIntersector")]
    pub fn select(&self, region: &Polytope, kinds: &[PrimitiveKind]) -> Vec<Selection> {
        let mut found = Vec::new();
        self.for_each_clipped(region, kinds, |candidate, corners| {
            let distance = |point| {
                region
                    .planes()
                    .last()
                    .map_or(0.0, |last| last.distance(point))
            };
            let offsets: Vector3<f64> = corners.iter().map(|corner| corner - corners[0]).sum();
            let mean = corners[0] + offsets / corners.len() as f64;
            found.push(Selection {
                hit: candidate.hit(0.0, mean),
                distance: distance(mean),
                max_distance: corners.iter().copied().map(distance).fold(0.0, f64::max),
                corners,
            });
        });
        Hit::sort_by(&mut found, self.scene(), |one| (one.distance, &one.hit));
        found
    }

    /// Visits each primitive that has a part in a region, with that part.
    pub(super) fn for_each_clipped(
        &self,
        region: &Polytope,
        kinds: &[PrimitiveKind],
        visit: impl FnMut(&Candidate<'_>, ClippedPolygon),
    ) {
        self.intersect(&mut Clipper {
            region,
            kinds,
            visit,
        });
    }
}

struct Clipper<'a, F> {
    region: &'a Polytope,
    kinds: &'a [PrimitiveKind],
    visit: F,
}

impl<F: FnMut(&Candidate<'_>, ClippedPolygon)> Intersector for Clipper<'_, F> {
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
        self.region.may_touch(bounds).then_some(0.0)
    }

    fn test_primitive(&mut self, candidate: &Candidate<'_>) -> Flow {
        let corners = clip_to_polytope(candidate.corners(), self.region);
        if !corners.is_empty() {
            (self.visit)(candidate, corners);
        }
        Flow::Continue
    }

    fn kinds(&self) -> &[PrimitiveKind] {
        self.kinds
    }
}

/// By the method of Sutherland and Hodgman ("Reentrant Polygon Clipping", 1974).
pub(super) fn clip_to_polytope(corners: &[Point3<f64>], region: &Polytope) -> ClippedPolygon {
    let mut corners = ClippedPolygon::from_slice(corners);
    for plane in region.planes() {
        let sides = corners
            .iter()
            .map(|&corner| (corner, plane.distance(corner)));
        if sides.clone().all(|(_, distance)| distance >= 0.0) {
            continue;
        }
        let mut kept = ClippedPolygon::new();
        for (from, to) in sides.clone().zip(sides.cycle().skip(1)) {
            kept.extend((from.1 >= 0.0).then_some(from.0));
            kept.extend(edge_plane_intersection(from, to));
        }
        // A line is gone along twice, there and back.
        kept.dedup();
        if kept.len() > 1 && kept.first() == kept.last() {
            kept.pop();
        }
        corners = kept;
    }
    corners.retain(|corner| corner.coords.sum().is_finite());
    corners
}

/// Where a plane passes between two points, given with their distances from it. It is the same
/// to the bit whichever comes first, so the triangles on both sides of an edge agree.
pub(super) fn edge_plane_intersection(
    a: (Point3<f64>, f64),
    b: (Point3<f64>, f64),
) -> Option<Point3<f64>> {
    let ((behind, depth), (ahead, height)) = if a.1 < b.1 { (a, b) } else { (b, a) };
    (depth < 0.0 && height > 0.0).then(|| {
        // Interpolating from a stray corner would round the near one away.
        let is_stray = -depth > MAX_END_RATIO * height
            && behind.coords.amax() > MAX_END_RATIO * ahead.coords.amax();
        if is_stray {
            ahead + (behind - ahead) * (height / (height - depth))
        } else {
            behind + (ahead - behind) * (depth / (depth - height))
        }
    })
}
