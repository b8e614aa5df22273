//! Tests whether a point is inside a scene's solids.
//!
//! One traversal casts a ray along +z, and counts its crossings of each instance. That decides the
//! closed shells. It also gathers the open instances on the ray or near the point, for [`open`].

mod open;

use std::ops::ControlFlow;

use arrayvec::ArrayVec;
use fearless_simd::Level;
use nalgebra::Point3;
use osgish_core::internal::transform_point;
use osgish_core::{BoundingBox, Flow};

use crate::batch::map_points;
use crate::bvh::UpwardRay;
use crate::hit::{Faces, HitLimit};
use crate::intersector::{Candidate, Intersector};
use crate::query::Query;
use crate::tlas::LeafInstance;
use open::Piece;

/// The number of instances nearest to the point that are examined even if the ray misses them. The
/// ray may leave through a hole.
const NEAREST_INSTANCES: usize = 8;

/// The place of a point relative to a scene's solids.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Location {
    Outside,
    OnSurface,
    Inside,
}

impl Query<'_> {
    /// Returns whether a point is inside a solid, or lies on a triangle.
    ///
    /// - **Closed meshes** give exact answers. Vertices are matched by position, and a solid may be
    ///   split over several drawables. Solids may overlap, be mirrored or be wound inside out, and
    ///   a closed mesh may have flipped or doubled triangles. A shell that faces inward within
    ///   another shell of the same mesh is a cavity.
    /// - **Meshes with holes** contain the points at which their generalised winding number
    ///   exceeds ½: the points that see the backs of the triangles in over half of all directions.
    ///   Open drawables whose edges meet count as one mesh. Other surfaces, such as the ground that
    ///   a mesh stands on, take nothing from it.
    ///
    /// The setting of [`with_faces`](Self::with_faces) has no effect. The first test of a new or
    /// edited geometry sorts its edges.
    ///
    /// ```
    /// # use osgish_core::{Scene, Shape};
    /// # use osgish_intersect::Query;
    /// let scene = Scene::with_root(Shape::cuboid([1.0, 1.0, 1.0]).build()?);
    /// let query = Query::new(&scene);
    /// assert!(query.contains([0.0, 0.0, 0.0]));
    /// assert!(query.contains([1.0, 1.0, 1.0]));
    /// assert!(!query.contains([1.0, 1.0, -3.0]));
    /// # Ok::<(), osgish_core::GeometryError>(())
    /// ```
    #[doc(alias = "is_inside", alias = "contains_point", alias = "occupancy")]
    #[inline]
    pub fn contains(&self, point: impl Into<Point3<f64>>) -> bool {
        self.locate(point.into()) != Location::Outside
    }

    /// Returns whether the scene [`contains`](Self::contains) each of many points, in parallel on
    /// the current rayon pool.
    pub fn batch_contains(&self, points: &[Point3<f64>]) -> Vec<bool> {
        map_points(points, |point| self.contains(point))
    }

    pub(super) fn locate(&self, point: Point3<f64>) -> Location {
        if !point.iter().all(|coordinate| coordinate.is_finite()) {
            return Location::Outside;
        }
        let level = Level::new();
        let mut search = InsideSearch {
            point,
            location: Location::Outside,
            pieces: Vec::new(),
            nearest: ArrayVec::new(),
        };
        self.context(HitLimit::All).traverse_shape(
            &mut search,
            #[inline(always)]
            |search, instance| search.visit(level, &instance),
        );
        if search.location == Location::Outside
            && !search.pieces.is_empty()
            && open::contains(self, point, &search.pieces, !search.nearest.is_full())
        {
            return Location::Inside;
        }
        search.location
    }
}

/// The search for the instances on a point's ray, and for those nearest to the point.
struct InsideSearch {
    point: Point3<f64>,
    /// The location as far as the closed shells decide it.
    location: Location,
    pieces: Vec<Piece>,
    /// The squared distances to the centres of the nearest instances, in ascending order.
    nearest: ArrayVec<f64, NEAREST_INSTANCES>,
}

impl InsideSearch {
    #[inline(always)]
    fn visit(&mut self, level: Level, instance: &LeafInstance<'_>) -> ControlFlow<()> {
        let Some(shape_query) = &instance.shape_query(Faces::Both) else {
            return ControlFlow::Continue(());
        };
        let (shells, Some(crossings)) = shape_query.crossings(level, self.point) else {
            self.location = Location::OnSurface;
            return ControlFlow::Break(());
        };
        if shells.is_closed() {
            if crossings.closed != 0 {
                self.location = Location::Inside;
            }
        } else if crossings.closed > 0 {
            self.location = Location::Inside;
        } else {
            self.pieces.extend(Piece::new(instance, shells, crossings));
        }

        if let Some(bounds) = instance.node.geometry_box() {
            let center = transform_point(instance.world_matrix, bounds.center());
            self.note_distance((center - self.point).norm_squared());
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn note_distance(&mut self, distance_squared: f64) {
        let index = self
            .nearest
            .partition_point(|&other| other <= distance_squared);
        if index < NEAREST_INSTANCES {
            self.nearest.truncate(NEAREST_INSTANCES - 1);
            self.nearest.insert(index, distance_squared);
        }
    }
}

impl Intersector for InsideSearch {
    #[inline]
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
        let distance_squared = (bounds.nearest_to(self.point) - self.point).norm_squared();
        let is_on_ray = UpwardRay::meets(self.point, bounds);
        Some(if is_on_ray { 0.0 } else { distance_squared })
    }

    fn test_primitive(&mut self, _: &Candidate<'_>) -> Flow {
        Flow::Prune
    }

    #[inline]
    fn cutoff(&self) -> f64 {
        match self.location {
            Location::Outside => *self
                .nearest
                .get(NEAREST_INSTANCES - 1)
                .unwrap_or(&f64::INFINITY),
            // Only a triangle at the point can still change the location.
            _ => 0.0,
        }
    }

    fn eye(&self) -> Option<Point3<f64>> {
        Some(self.point)
    }
}
