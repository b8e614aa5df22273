//! Tests whether a point is inside a scene's solids.
//!
//! One traversal casts a ray along +z, and counts its crossings of each instance. That decides the
//! closed shells. It also gathers the open instances on the ray or near the point, for [`open`].

mod open;
mod rays;
mod surface;

use std::ops::ControlFlow;

use arrayvec::ArrayVec;
use fearless_simd::Level;
use nalgebra::Point3;
use osgish_core::{BoundingBox, Flow};

use crate::batch::map_points;
use crate::blas::{Blas, Crossings};
use crate::bvh::UpwardRay;
use crate::hit::{Faces, HitLimit};
use crate::intersector::{Candidate, Intersector};
use crate::query::Query;
use crate::tlas::LeafInstance;
use surface::Piece;
pub(super) use surface::SurfaceCache;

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
    ///   split over several drawables. Solids may overlap, be mirrored or be wound inside out.
    /// - **Within one drawable**, a closed mesh may also be two-sided, have flipped or repeated
    ///   triangles, or share edges with open sheets. Where a shell that faces inward overlaps one
    ///   that faces outward, it is a cavity.
    /// - **Meshes with holes** contain the points at which their generalised winding number
    ///   exceeds ½: the points that see the backs of the triangles in over half of all directions.
    ///   Open drawables whose edges meet count as one mesh. Other drawables, such as the ground
    ///   that a mesh stands on, take nothing from it. A mesh whose holes are small may also be
    ///   wound inside out. The winding number below a terrain is close to ½, so there the answer
    ///   depends on the relief: use [`terrain`](Self::terrain) to find what is underground.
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
        self.locate(point.into(), None) != Location::Outside
    }

    /// Returns whether the scene [`contains`](Self::contains) each of many points, in parallel on
    /// the current rayon pool.
    ///
    /// A batch joins the parts of a split solid only once, so it is far faster than single tests on
    /// a solid that has many drawables.
    pub fn batch_contains(&self, points: &[Point3<f64>]) -> Vec<bool> {
        let cache = SurfaceCache::new(self, points.len());
        map_points(points, |point| {
            self.locate(point, cache.as_ref()) != Location::Outside
        })
    }

    pub(super) fn locate(&self, point: Point3<f64>, cache: Option<&SurfaceCache>) -> Location {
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
        let is_whole_scene = !search.nearest.is_full();
        if search.location == Location::Outside
            && !(is_whole_scene && search.pieces.is_empty())
            && open::contains(self, point, &search.pieces, is_whole_scene, cache)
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
    pieces: Vec<(Piece, Crossings)>,
    /// The squared distances to the AABBs of the nearest instances, in ascending order.
    nearest: ArrayVec<f64, NEAREST_INSTANCES>,
}

impl InsideSearch {
    #[inline(always)]
    fn visit(&mut self, level: Level, instance: &LeafInstance<'_>) -> ControlFlow<()> {
        let Some(geometry) = instance.node.geometry() else {
            return ControlFlow::Continue(());
        };
        let blas = Blas::get_or_build(geometry);
        let shells = blas.shells(geometry);
        let bounds = geometry.bounding_box();
        let bounds = bounds.and_then(|bounds| bounds.transformed(instance.world_matrix));
        let distance_squared = bounds.map_or(0.0, |bounds| self.distance_squared(&bounds));
        // The instances around the point do not count as the nearest, since there may be many.
        if distance_squared > 0.0 {
            self.note_distance(distance_squared);
            if shells.is_closed() {
                return ControlFlow::Continue(());
            }
        }

        let Some(shape_query) = &instance.shape_query(Faces::Both) else {
            return ControlFlow::Continue(());
        };
        let Some(crossings) = shape_query.crossings(level, blas, self.point) else {
            self.location = Location::OnSurface;
            return ControlFlow::Break(());
        };
        if crossings.closed > 0 || (crossings.closed < 0 && shells.is_closed()) {
            self.location = Location::Inside;
        } else if !shells.is_closed() {
            let piece = Piece::new(instance.path_key, instance.world_matrix, shells);
            self.pieces.extend(piece.map(|piece| (piece, crossings)));
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn distance_squared(&self, bounds: &BoundingBox) -> f64 {
        (bounds.nearest_to(self.point) - self.point).norm_squared()
    }

    #[inline(always)]
    fn note_distance(&mut self, mut distance_squared: f64) {
        for nearer in &mut self.nearest {
            if distance_squared < *nearer {
                std::mem::swap(nearer, &mut distance_squared);
            }
        }
        _ = self.nearest.try_push(distance_squared);
    }
}

impl Intersector for InsideSearch {
    #[inline]
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
        let distance_squared = self.distance_squared(bounds);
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
