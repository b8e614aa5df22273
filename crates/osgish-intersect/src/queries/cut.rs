//! Cross sections: cuts a scene's triangles with a plane, and joins the cut edges into polylines.

use std::collections::BTreeSet;

use nalgebra::Point3;
use osgish_core::internal::PathKey;
use osgish_core::{BoundingBox, Flow, NodeId, NodePath, Plane, Polytope, Scene};

use super::select::{ClippedPolygon, clip_to_polytope, edge_plane_intersection};
use crate::intersector::{Candidate, Intersector};
use crate::query::Query;

/// A connected line along which a plane cuts one instance of a drawable.
#[derive(Clone, Debug, PartialEq)]
pub struct Polyline {
    points: Vec<Point3<f64>>,
    path: PathKey,
}

impl Polyline {
    /// Returns the points in world space. There are at least two, and a closed polyline repeats its
    /// first point at the end.
    #[doc(alias = "polyline")]
    pub fn points(&self) -> &[Point3<f64>] {
        &self.points
    }

    /// Returns whether the polyline is a closed loop.
    pub fn is_closed(&self) -> bool {
        self.points.first() == self.points.last()
    }

    /// Returns the drawable that was cut.
    pub fn drawable(&self) -> NodeId {
        self.path.bottom()
    }

    /// Returns the path to the instance that was cut, or `None` if a link on that path has since
    /// been removed.
    #[doc(alias = "nodePath")]
    pub fn path(&self, scene: &Scene) -> Option<NodePath> {
        self.path.resolve(scene)
    }
}

impl Query<'_> {
    /// Returns the cross section of the scene's triangles with a plane, clipped to `region`.
    ///
    /// The polylines are in the scene graph's traversal order. A triangle that lies in the plane
    /// contributes nothing.
    ///
    /// ```
    /// # use osgish_core::{Plane, Polytope, Scene, Shape};
    /// # use osgish_intersect::Query;
    /// let scene = Scene::with_root(Shape::sphere(1.0).build()?);
    /// let level = Plane::new([0.0, 0.0, 0.5], [0.0, 0.0, 1.0]).expect("the normal is not zero");
    /// let contours = Query::new(&scene).cut(level, &Polytope::default());
    /// assert!(contours.len() == 1 && contours[0].is_closed());
    /// # Ok::<(), osgish_core::GeometryError>(())
    /// ```
    #[doc(alias = "PlaneIntersector", alias = "cross_section")]
    pub fn cut(&self, plane: Plane, region: &Polytope) -> Vec<Polyline> {
        let mut query = CutQuery {
            plane,
            region,
            instances: Vec::new(),
        };
        self.intersect(&mut query);

        let mut instances = query.instances;
        let mut paths = instances.iter().map(|(path, _)| path);
        let walk_rank = PathKey::walk_ranks(&mut paths, self.scene());
        instances.sort_by_cached_key(|(path, _)| walk_rank(path));

        let mut polylines = Vec::new();
        for (path, edges) in instances {
            for points in edges.into_polylines() {
                let path = path.clone();
                polylines.push(Polyline { points, path });
            }
        }
        polylines
    }
}

/// The intersector for [`Query::cut`].
struct CutQuery<'a> {
    plane: Plane,
    region: &'a Polytope,
    /// The path and the cut edges of each instance that has been cut so far.
    instances: Vec<(PathKey, CutEdges)>,
}

/// Returns whether an AABB meets the plane and may overlap the region.
pub(crate) fn may_cut(plane: &Plane, region: &Polytope, bounds: &BoundingBox) -> bool {
    let [min_distance, max_distance] = plane.distances(bounds);
    min_distance <= 0.0 && max_distance >= 0.0 && region.may_touch(bounds)
}

impl Intersector for CutQuery<'_> {
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
        may_cut(&self.plane, self.region, bounds).then_some(0.0)
    }

    fn test_primitive(&mut self, candidate: &Candidate<'_>) -> Flow {
        // Find the corners that lie in the plane, and the points where edges cross the plane.
        let corners = candidate
            .corners
            .map(|corner| (corner, self.plane.distance(corner)));
        let corners_in_plane = corners
            .iter()
            .filter(|&&(_, distance)| distance == 0.0)
            .map(|&(corner, _)| corner);
        let crossings =
            (0..3).filter_map(|i| edge_plane_intersection(corners[i], corners[(i + 1) % 3]));
        let mut endpoints: ClippedPolygon = corners_in_plane.chain(crossings).collect();
        if endpoints.len() != 2 {
            return Flow::Continue;
        }

        // An edge that lies in the plane is found twice, once from each triangle that shares it.
        // Sorting the endpoints ensures that clipping gives the same points both times.
        endpoints.sort_by_key(|&point| PointKey::new(point));
        let [a, b] = clip_to_polytope(&endpoints, self.region)[..] else {
            return Flow::Continue;
        };

        // An instance's triangles arrive consecutively, so this triangle belongs either to the last
        // instance in the list or to a new one.
        let path = candidate.instance.path;
        if self.instances.last().is_none_or(|(last, _)| last != path) {
            self.instances.push((path.clone(), CutEdges::default()));
        }
        let (_, edges) = self
            .instances
            .last_mut()
            .expect("the current instance is in the list");
        edges.add(PointKey::new(a), PointKey::new(b));
        Flow::Continue
    }
}

/// The bit patterns of a point's coordinates, as a sortable key.
///
/// Edges are joined by position and not by vertex index, because many meshes repeat a vertex for
/// each face.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct PointKey([u64; 3]);

impl PointKey {
    const MIN: Self = Self([0; 3]);
    const MAX: Self = Self([u64::MAX; 3]);

    fn new(point: Point3<f64>) -> Self {
        // Adding 0 turns −0 into +0, so that equal points have equal keys.
        Self(<[f64; 3]>::from(point).map(|coordinate| (coordinate + 0.0).to_bits()))
    }

    fn point(self) -> Point3<f64> {
        self.0.map(f64::from_bits).into()
    }
}

/// The edges of one instance's cross section, as an undirected graph.
///
/// Each edge is stored in both directions. If two triangles add the same edge, the set keeps only
/// one copy.
#[derive(Default)]
struct CutEdges(BTreeSet<(PointKey, PointKey)>);

impl CutEdges {
    /// Adds an edge, unless its length is zero.
    fn add(&mut self, a: PointKey, b: PointKey) {
        if a != b {
            self.0.extend([(a, b), (b, a)]);
        }
    }

    /// Returns the points that share an edge with `point`.
    fn neighbors(&self, point: PointKey) -> impl Iterator<Item = PointKey> {
        self.0
            .range((point, PointKey::MIN)..=(point, PointKey::MAX))
            .map(|&(_, neighbor)| neighbor)
    }

    /// Joins the edges into polylines: first the open polylines, then the closed loops.
    fn into_polylines(mut self) -> Vec<Vec<Point3<f64>>> {
        let mut points: Vec<PointKey> = self.0.iter().map(|&(from, _)| from).collect();
        points.dedup();

        // An open polyline starts at a point that has an odd number of edges.
        let mut polylines = Vec::new();
        for point in points {
            if self.neighbors(point).count() % 2 == 1 {
                polylines.push(self.take_polyline(point));
            }
        }

        // The remaining edges form closed loops.
        while let Some(&(start, _)) = self.0.first() {
            polylines.push(self.take_polyline(start));
        }
        polylines
    }

    /// Walks from `start` to a dead end, removing each edge that it follows. Returns the points
    /// along the way.
    fn take_polyline(&mut self, start: PointKey) -> Vec<Point3<f64>> {
        let mut points = vec![start.point()];
        let mut current = start;
        loop {
            let Some(next) = self.neighbors(current).next() else {
                return points;
            };
            self.0.remove(&(current, next));
            self.0.remove(&(next, current));
            points.push(next.point());
            current = next;
        }
    }
}
