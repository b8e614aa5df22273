//! The scene around a capsule as it was at any time between a checkpoint (time 0) and now (time 1).
//!
//! A *mover* is an instance that has deformed since the checkpoint, or is under a transform that
//! has moved. Its triangles are found where they are now, and are then taken back along its
//! [`Motion`]. Those that deform come from its [`Deformation`] instead.

use nalgebra::{Matrix3, Matrix4, Point3, Vector3};
use osgish_core::internal::{Checkpoint, Link, PathKey, direction, linear_part, transform_point};
use osgish_core::{BoundingBox, Flow, NodeId, NodeRef};
use osgish_intersect::internal::ClosestPoints;
use osgish_intersect::{Candidate, Capsule, Intersector, Query};

use super::broad_phase::region_of_movers;
use super::deformation::Deformation;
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
    deformation: Deformation,
    /// The AABB of all the instance's shapes under its present matrix, if it is known.
    bounds: Option<BoundingBox>,
}

/// The point at which a surface penetrates a capsule.
pub(crate) struct Overlap {
    /// The point, with the direction in which the capsule must move to get free.
    pub(crate) surface: SurfacePoint,
    /// The index of the mover that the surface belongs to, or `None` if the surface is at rest.
    pub(crate) mover: Option<usize>,
    /// The point's triangle and barycentric coordinates, if the triangle deforms.
    anchor: Option<(usize, [f64; 3])>,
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
        let is_still = |mover: &Mover| mover.motion.is_still() && mover.deformation.is_empty();
        self.movers.iter().all(is_still)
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
        let travel_of = |mover: &Mover| {
            let carry = mover.motion.between(times[0], times[1])?;
            Some(travel_under(carry) + mover.deformation.travel * (times[1] - times[0]))
        };
        self.movers.iter().filter_map(travel_of).fold(0.0, f64::max)
    }

    /// Returns the surface that penetrated `capsule` most deeply at a time.
    pub(crate) fn deepest_overlap(&self, capsule: Capsule, time: f64) -> Option<Overlap> {
        let is_static = |node: NodeRef<'_>| {
            !has_moved(node, self.since)
                && !node.has_deformed(self.since)
                && self.query.admits(node)
        };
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
                anchor: None,
            });

        for (index, mover) in self.movers.iter().enumerate() {
            let radius = deepest.as_ref().map_or(capsule.radius, |deepest| {
                deepest.surface.clearance(capsule.axis)
            });
            let inner_capsule = Capsule { radius, ..capsule };
            if let Some(mut overlap) = mover.deepest_overlap(inner_capsule, time, self.query) {
                let is_moving = overlap.anchor.is_some() || !mover.motion.is_still();
                overlap.mover = is_moving.then_some(index);
                deepest = Some(overlap);
            }
        }
        deepest
    }

    /// Returns the mover of an overlap that was found at `time`, as a crusher.
    pub(crate) fn crusher(&self, overlap: &Overlap, time: f64) -> Option<Crusher> {
        let mover = &self.movers[overlap.mover?];
        let to_world = mover.motion.at(time);
        Crusher::new(&mover.path, &to_world, &overlap.surface, overlap.anchor)
    }
}

/// Returns whether a node's own matrix has changed since a checkpoint.
pub(super) fn has_moved(node: NodeRef<'_>, since: &Checkpoint) -> bool {
    node.matrix_at(since).is_some()
}

impl Mover {
    /// Returns the candidate's instance, if it has travelled or deformed, and may be on `route`.
    fn new(
        candidate: &Candidate<'_>,
        route: &Route<'_>,
        query: &Query<'_>,
        since: &Checkpoint,
    ) -> Option<Self> {
        let path = candidate.path_key();
        let nodes = || nodes_on_path(path, query.scene());
        let drawable = candidate.drawable();
        let is_carried = nodes().any(|node| has_moved(node, since));
        if !is_carried && !drawable.has_deformed(since) {
            return None;
        }

        // An instance that has just appeared did not travel from its old place or its old shape.
        let is_new = |node: NodeRef<'_>| {
            node.has_teleported(since) || !node.mask_at(since).intersects(query.mask())
        };
        let was_hidden = |link: Link<NodeId>| {
            let parent = query.scene().node(link.to);
            since.predates(link) || parent.is_ok_and(|node| node.hid_child_at(since, link.serial))
        };
        let has_appeared = path.links_up(query.scene()).any(was_hidden) || nodes().any(is_new);
        if has_appeared && is_carried {
            return None;
        }

        let motion = Motion::new(nodes(), since)?;
        let is_on_billboard = nodes().any(|node| node.has_child_matrices());
        let bounds = drawable
            .swept_box(since)
            .filter(|_| !is_on_billboard)
            .and_then(|bounds| bounds.transformed(&motion.at(1.0)));
        let route_bounds = route.bounds_on(&motion)?;
        if bounds.is_some_and(|bounds| !bounds.intersects(&route_bounds)) {
            return None;
        }

        let deformation = if has_appeared || is_on_billboard {
            None
        } else {
            Deformation::new(drawable, &motion, route, since)
        };
        Some(Self {
            path: path.clone(),
            motion,
            deformation: deformation.unwrap_or_default(),
            bounds,
        })
    }

    /// Returns the point of this mover that penetrated `capsule` most deeply at a time.
    fn deepest_overlap(&self, capsule: Capsule, time: f64, query: &Query<'_>) -> Option<Overlap> {
        let Capsule { axis, radius } = capsule;
        let capsule_bounds = BoundingBox {
            min: axis.start.inf(&axis.end) - Vector3::repeat(radius),
            max: axis.start.sup(&axis.end) + Vector3::repeat(radius),
        };
        let region = capsule_bounds.transformed(&self.motion.between(time, 1.0)?)?;
        if self.bounds.is_some_and(|own| !own.intersects(&region)) {
            return None;
        }

        let mut min_distance = radius;
        let mut deepest = None;
        let mut test = |corners: [Point3<f64>; 3], face_normal, deforming: Option<usize>| {
            let closest = ClosestPoints::triangle_segment(&corners, &axis);
            if closest.to_segment.norm() < min_distance
                && let Some(normal) = direction(closest.to_segment).or(face_normal)
            {
                min_distance = closest.to_segment.norm();
                deepest = Some(Overlap {
                    surface: SurfacePoint::new(closest.on_triangle, normal),
                    mover: None,
                    anchor: deforming.map(|i| (i, barycentric(corners, closest.on_triangle))),
                });
            }
        };

        let rewind = self.motion.between(1.0, time)?;
        query.intersect(&mut RegionSearch {
            region,
            eye: region.center(),
            visit: |candidate: &Candidate<'_>| {
                if *candidate.path_key() != self.path {
                    return Flow::Prune;
                }
                if !self.deformation.contains(candidate.primitive()) {
                    let corners = candidate.corners();
                    let corners = [0, 1, 2].map(|i| transform_point(&rewind, corners[i]));
                    test(corners, Some(candidate.normal()), None);
                }
                Flow::Continue
            },
        });

        if !self.deformation.is_empty() {
            let to_world = self.motion.at(time);
            let region = self.motion.to_local(capsule_bounds, time)?;
            for (index, corners) in self.deformation.triangles_at(time, region) {
                let corners @ [a, b, c] = corners.map(|corner| transform_point(&to_world, corner));
                test(corners, direction((b - a).cross(&(c - a))), Some(index));
            }
        }
        deepest
    }
}

/// Returns the barycentric coordinates of a point on a triangle.
fn barycentric(corners: [Point3<f64>; 3], point: Point3<f64>) -> [f64; 3] {
    let [a, b, c] = corners.map(|corner| corner - point);
    // The lower limit gives a triangle that has no area its centroid.
    let areas = [b.cross(&c), c.cross(&a), a.cross(&b)].map(|n| n.norm().max(f64::MIN_POSITIVE));
    let total: f64 = areas.iter().sum();
    areas.map(|area| area / total)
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
