//! Selects the primitives in a convex polytope, by clipping each primitive to the polytope.

use nalgebra::{Point3, Vector3};
use osgish_core::{BoundingBox, Flow, Polytope, PrimitiveKind};
use smallvec::SmallVec;

use crate::hit::Hit;
use crate::intersector::{Candidate, Intersector};
use crate::query::Query;

/// The threshold for a *very distant* endpoint. An edge's crossing with a plane loses precision if
/// it is interpolated from such an endpoint. An endpoint is very distant if it is more than this
/// many times as far as the other endpoint, both from the plane and from the origin.
const MAX_ENDPOINT_DISTANCE_RATIO: f64 = 1024.0;

/// The corners of a clipped primitive: a convex polygon, a line, a point, or nothing.
pub(super) type ClippedPolygon = SmallVec<[Point3<f64>; 4]>;

/// The part of a primitive that lies inside a [`Polytope`].
///
/// Distances are measured from the polytope's last plane. For a camera's frustum, that is the near
/// plane.
#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    hit: Hit,
    corners: ClippedPolygon,
    distance: f64,
    max_distance: f64,
}

impl Selection {
    /// Returns a hit on the primitive, at the mean of the [`corners`](Self::corners). There is no
    /// segment to measure along, so the hit's [ratio](Hit::ratio) is 0.
    #[doc(alias = "localIntersectionPoint")]
    pub fn hit(&self) -> &Hit {
        &self.hit
    }

    /// Returns the corners of the clipped primitive, in world space and in the primitive's winding
    /// order.
    #[doc(alias = "intersectionPoints")]
    pub fn corners(&self) -> &[Point3<f64>] {
        &self.corners
    }

    /// Returns the distance from the polytope's last plane to the mean of the corners.
    pub fn distance(&self) -> f64 {
        self.distance
    }

    /// Returns the distance from the polytope's last plane to the farthest corner.
    #[doc(alias = "maxDistance")]
    pub fn max_distance(&self) -> f64 {
        self.max_distance
    }
}

impl Query<'_> {
    /// Returns each primitive of the given kinds that is at least partly inside `region`, sorted by
    /// increasing [distance](Selection::distance).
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
        let last_plane = region.planes().next_back();
        let distance = |point| last_plane.map_or(0.0, |plane| plane.distance(point));

        let mut selections = Vec::new();
        self.for_each_clipped(region, kinds, |candidate, corners| {
            // Averaging offsets from one corner keeps the mean precise far from the origin.
            let offset_sum: Vector3<f64> = corners.iter().map(|corner| corner - corners[0]).sum();
            let mean = corners[0] + offset_sum / corners.len() as f64;
            selections.push(Selection {
                hit: candidate.hit(0.0, mean),
                distance: distance(mean),
                max_distance: corners.iter().copied().map(distance).fold(0.0, f64::max),
                corners,
            });
        });

        Hit::sort_by(&mut selections, self.scene(), |selection| {
            (selection.distance, &selection.hit)
        });
        selections
    }

    /// Calls `visit` with each primitive that is at least partly inside `region`, and with the
    /// corners of the part that is inside.
    pub(super) fn for_each_clipped(
        &self,
        region: &Polytope,
        kinds: &[PrimitiveKind],
        visit: impl FnMut(&Candidate<'_>, ClippedPolygon),
    ) {
        self.intersect(&mut PolytopeQuery {
            region,
            kinds,
            visit,
        });
    }
}

/// The intersector for [`Query::for_each_clipped`].
struct PolytopeQuery<'a, F> {
    region: &'a Polytope,
    kinds: &'a [PrimitiveKind],
    visit: F,
}

impl<F: FnMut(&Candidate<'_>, ClippedPolygon)> Intersector for PolytopeQuery<'_, F> {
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

/// Clips a convex polygon, a line or a point to a polytope (Sutherland and Hodgman, "Reentrant
/// Polygon Clipping", 1974).
pub(super) fn clip_to_polytope(corners: &[Point3<f64>], region: &Polytope) -> ClippedPolygon {
    let mut corners = ClippedPolygon::from_slice(corners);
    for plane in region.planes() {
        let with_distances = corners
            .iter()
            .map(|&corner| (corner, plane.distance(corner)));
        if with_distances.clone().all(|(_, distance)| distance >= 0.0) {
            continue;
        }

        let mut clipped = ClippedPolygon::new();
        let edges = with_distances.clone().zip(with_distances.cycle().skip(1));
        for (from, to) in edges {
            let (corner, distance) = from;
            if distance >= 0.0 {
                clipped.push(corner);
            }
            if let Some(crossing) = edge_plane_intersection(from, to) {
                clipped.push(crossing);
            }
        }

        // A line is treated as a polygon with two opposite edges, so its crossing appears twice.
        clipped.dedup();
        if clipped.len() > 1 && clipped.first() == clipped.last() {
            clipped.pop();
        }
        corners = clipped;
    }
    corners.retain(|corner| corner.coords.sum().is_finite());
    corners
}

/// Returns the point where an edge crosses a plane, or `None` unless the endpoints are strictly on
/// opposite sides. Each endpoint is given with its signed distance from the plane.
///
/// Swapping the endpoints does not change any bit of the result, so the two triangles that share an
/// edge get the same point.
pub(super) fn edge_plane_intersection(
    a: (Point3<f64>, f64),
    b: (Point3<f64>, f64),
) -> Option<Point3<f64>> {
    let [(back, back_distance), (front, front_distance)] = if a.1 < b.1 { [a, b] } else { [b, a] };
    let crosses_plane = back_distance < 0.0 && front_distance > 0.0;
    if !crosses_plane {
        return None;
    }

    // Interpolating from a very distant endpoint would lose the digits of the near endpoint.
    let is_back_distant = -back_distance > MAX_ENDPOINT_DISTANCE_RATIO * front_distance
        && back.coords.amax() > MAX_ENDPOINT_DISTANCE_RATIO * front.coords.amax();
    let crossing = if is_back_distant {
        front + (back - front) * (front_distance / (front_distance - back_distance))
    } else {
        back + (front - back) * (back_distance / (back_distance - front_distance))
    };
    Some(crossing)
}
