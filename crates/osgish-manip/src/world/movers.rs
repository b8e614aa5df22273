//! The scene around a capsule as it was at any time between a checkpoint (time 0) and now (time 1).
//!
//! A *mover* is an instance under a transform that has moved since the checkpoint. Its triangles
//! are found where they are now, and are then taken back along its [`Motion`].

use nalgebra::{Matrix3, Matrix4, Point3, Vector3};
use osgish_core::internal::{Checkpoint, PathKey, direction, linear_part, transform_point};
use osgish_core::{BoundingBox, Flow, NodeRef};
use osgish_intersect::internal::ClosestPoints;
use osgish_intersect::{Candidate, Capsule, Intersector, Query};

use super::broad_phase::region_of_movers;
use super::platform::nodes_on_path;
use super::{Crusher, Motion, Route, SolidWorld, SurfacePoint};

/// The movers near a capsule's route, together with the part of the scene that is at rest.
pub(crate) struct MovingScene<'a> {
    world: &'a dyn SolidWorld,
    /// The world's scene.
    query: &'a Query<'a>,
    since: &'a Checkpoint,
    movers: Vec<Mover>,
}

struct Mover {
    path: PathKey,
    motion: Motion,
    /// The instance's present AABB in world space, if it is known.
    bounds: Option<BoundingBox>,
}

/// The point at which a surface penetrates a capsule.
pub(crate) struct Overlap {
    /// The point, with the direction in which the capsule must move to get free.
    pub(crate) surface: SurfacePoint,
    /// The index of the mover that the surface belongs to, or `None` if the surface is at rest.
    pub(crate) mover: Option<usize>,
}

impl<'a> MovingScene<'a> {
    /// Finds the movers that may have come onto `route` since a checkpoint.
    pub(crate) fn along(
        route: &Route<'_>,
        world: &'a dyn SolidWorld,
        query: &'a Query<'a>,
        since: &'a Checkpoint,
    ) -> Self {
        let mut movers = Vec::new();
        if let Some(region) = region_of_movers(query.scene(), since, route) {
            query.intersect(&mut RegionSearch {
                region,
                eye: route.capsule.axis.point_at(0.5),
                visit: |candidate: &Candidate<'_>| {
                    movers.extend(Mover::new(candidate, route, query, since));
                    Flow::Prune
                },
            });
        }
        Self {
            world,
            query,
            since,
            movers,
        }
    }

    /// Replaces the movers with those of another route.
    pub(crate) fn reroute(&mut self, route: &Route<'_>) {
        *self = Self::along(route, self.world, self.query, self.since);
    }

    pub(crate) fn is_still(&self) -> bool {
        self.movers.is_empty()
    }

    /// Returns the greatest [bend](Motion::bend) of any mover.
    pub(crate) fn max_bend(&self) -> f64 {
        let bends = self.movers.iter().map(|mover| mover.motion.bend());
        bends.fold(0.0, f64::max)
    }

    /// Returns the farthest that a mover's surface can move relative to the surface of `capsule`
    /// between two times, while the capsule itself moves by `offset`.
    pub(crate) fn travel(&self, capsule: Capsule, offset: Vector3<f64>, times: [f64; 2]) -> f64 {
        let Capsule { axis, radius } = capsule;
        let travel_under = |carry: Matrix4<f64>| {
            let travel_of = |end| (transform_point(&carry, end) - end - offset).norm();
            let distortion = (linear_part(&carry) - Matrix3::identity()).norm();
            travel_of(axis.start).max(travel_of(axis.end)) + radius * distortion
        };
        self.movers
            .iter()
            .filter_map(|mover| mover.motion.between(times[0], times[1]))
            .map(travel_under)
            .fold(0.0, f64::max)
    }

    /// Returns the surface that penetrated `capsule` most deeply at a time.
    pub(crate) fn deepest_overlap(&self, capsule: Capsule, time: f64) -> Option<Overlap> {
        let is_static = |node: NodeRef<'_>| !has_moved(node, self.since) && self.query.admits(node);
        let static_scene = self.query.clone().with_filter(&is_static);
        let mut deepest = SolidWorld::deepest_overlap(&static_scene, capsule)
            .into_iter()
            .chain(self.world.deepest_overlap_outside_scene(capsule))
            .min_by(|a, b| {
                a.clearance(capsule.axis)
                    .total_cmp(&b.clearance(capsule.axis))
            })
            .map(|surface| Overlap {
                surface,
                mover: None,
            });

        for (index, mover) in self.movers.iter().enumerate() {
            let radius = deepest.as_ref().map_or(capsule.radius, |deepest| {
                deepest.surface.clearance(capsule.axis)
            });
            let inner_capsule = Capsule { radius, ..capsule };
            if let Some(surface) = mover.deepest_overlap(inner_capsule, time, self.query) {
                let mover = Some(index);
                deepest = Some(Overlap { surface, mover });
            }
        }
        deepest
    }

    /// Returns the mover of an overlap that was found at `time`, as a crusher.
    pub(crate) fn crusher(&self, overlap: &Overlap, time: f64) -> Option<Crusher> {
        let mover = &self.movers[overlap.mover?];
        Crusher::new(&mover.path, &mover.motion.at(time), &overlap.surface)
    }
}

/// Returns whether a node's own matrix has changed since a checkpoint.
pub(super) fn has_moved(node: NodeRef<'_>, since: &Checkpoint) -> bool {
    node.matrix_at(since).is_some()
}

impl Mover {
    /// Returns the candidate's instance, if it has travelled and may have come onto `route`.
    fn new(
        candidate: &Candidate<'_>,
        route: &Route<'_>,
        query: &Query<'_>,
        since: &Checkpoint,
    ) -> Option<Self> {
        let path = candidate.path_key();
        let nodes = || nodes_on_path(path, query.scene());
        if !nodes().any(|node| has_moved(node, since)) {
            return None;
        }

        // An instance that has just appeared did not travel from where its old matrices put it.
        let has_appeared = |node: NodeRef<'_>| {
            node.has_teleported(since) || !node.mask_at(since).intersects(query.mask())
        };
        let mut links = path.links_up(query.scene());
        if links.any(|link| since.predates(link)) || nodes().any(has_appeared) {
            return None;
        }

        let motion = Motion::new(nodes(), since)?;
        let is_on_billboard = nodes().any(|node| node.has_child_matrices());
        let local_bounds = candidate.drawable().bounding_box();
        let bounds = local_bounds
            .filter(|_| !is_on_billboard)
            .and_then(|bounds| bounds.transformed(&motion.at(1.0)));
        let route_bounds = route.bounds_on(&motion)?;
        let is_near = bounds.is_none_or(|bounds| bounds.intersects(&route_bounds));
        is_near.then(|| Self {
            path: path.clone(),
            motion,
            bounds,
        })
    }

    /// Returns the point of this mover that penetrated `capsule` most deeply at a time.
    fn deepest_overlap(
        &self,
        capsule: Capsule,
        time: f64,
        query: &Query<'_>,
    ) -> Option<SurfacePoint> {
        let Capsule { axis, radius } = capsule;
        let capsule_bounds = BoundingBox {
            min: axis.start.inf(&axis.end) - Vector3::repeat(radius),
            max: axis.start.sup(&axis.end) + Vector3::repeat(radius),
        };
        let region = capsule_bounds.transformed(&self.motion.between(time, 1.0)?)?;
        if self.bounds.is_some_and(|own| !own.intersects(&region)) {
            return None;
        }

        let rewind = self.motion.between(1.0, time)?;
        let mut min_distance = radius;
        let mut deepest = None;
        query.intersect(&mut RegionSearch {
            region,
            eye: region.center(),
            visit: |candidate: &Candidate<'_>| {
                if *candidate.path_key() != self.path {
                    return Flow::Prune;
                }
                let corners = [0, 1, 2].map(|i| transform_point(&rewind, candidate.corners()[i]));
                let closest = ClosestPoints::triangle_segment(&corners, &axis);
                if closest.to_segment.norm() < min_distance {
                    min_distance = closest.to_segment.norm();
                    let normal = direction(closest.to_segment).unwrap_or(candidate.normal());
                    deepest = Some(SurfacePoint::new(closest.on_triangle, normal));
                }
                Flow::Continue
            },
        });
        deepest
    }
}

/// An intersector that visits the triangles in a world-space AABB.
struct RegionSearch<F> {
    region: BoundingBox,
    eye: Point3<f64>,
    visit: F,
}

impl<F: FnMut(&Candidate<'_>) -> Flow> Intersector for RegionSearch<F> {
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
        self.region.intersects(bounds).then_some(0.0)
    }

    fn test_primitive(&mut self, candidate: &Candidate<'_>) -> Flow {
        (self.visit)(candidate)
    }

    fn eye(&self) -> Option<Point3<f64>> {
        Some(self.eye)
    }

    fn query_bounds(&self) -> Option<BoundingBox> {
        Some(self.region)
    }
}
