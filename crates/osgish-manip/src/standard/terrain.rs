//! How the terrain style keeps an orbit's centre on the ground.

use nalgebra::{Isometry3, Point3, Vector2, Vector3};
use osgish_intersect::LineSegment;

use super::horizon::arc;
use super::orbit::Orbit;
use crate::pose::look_at;
use crate::{CollisionWorld, Placement};

/// How far above and below a moved centre the ground is looked for.
const REACH_MODEL_SCALES: f64 = 0.25;

pub(super) fn least_distance(model_scale: f64) -> f64 {
    (0.001 * model_scale).clamp(1e-5, 1.0)
}

/// The first surface on the way to the point that is looked at, or beyond it.
pub(super) fn looked_at(at: &Placement, world: &dyn CollisionWorld) -> Option<Point3<f64>> {
    let (eye, sight) = (at.eye(), at.center() - at.eye());
    let beyond = 2.0 * (eye - world.bounding_sphere()?.center).norm();
    cast(eye, sight, world).or_else(|| cast(eye, sight + sight.normalize() * beyond, world))
}

/// Round what the pose looks at or, failing that, looking straight down at the ground there.
pub(super) fn from_pose(pose: Isometry3<f64>, world: &dyn CollisionWorld) -> Option<Orbit> {
    let (eye, sphere) = (pose * Point3::origin(), world.bounding_sphere()?);
    let reach = (eye - sphere.center).norm() + sphere.radius;
    if let Some(seen) = cast(eye, pose * -Vector3::z() * reach, world) {
        return Some(Orbit::ahead_of(pose, (seen - eye).norm()));
    }
    let up = *world.up_at(eye);
    let center = cast(eye + up * reach, up * (-2.0 * reach), world)?;
    let mut norths = [Vector3::z(), Vector3::y()].into_iter();
    Some(Orbit {
        center,
        rotation: norths.find_map(|it| look_at(eye, -up, it).ok())?.rotation,
        distance: (center - eye).norm(),
    })
}

impl Orbit {
    /// Moves the centre to the side and ahead, on the level, and then onto the nearer ground.
    pub(super) fn pan_over_ground(
        &mut self,
        offset: Vector2<f64>,
        model_scale: f64,
        world: &dyn CollisionWorld,
    ) {
        let up = *world.up_at(self.center);
        let ahead = up.cross(&(self.rotation * Vector3::x())).normalize();
        let moved = self.center + ahead.cross(&up) * offset.x + ahead * offset.y;

        let new_up = *world.up_at(moved);
        let reach = new_up * (REACH_MODEL_SCALES * model_scale);
        let grounds = [reach, -reach].map(|way| cast(moved, way, world));
        let gap = |ground: &Point3<f64>| (ground - moved).norm();
        let nearer = (grounds.into_iter().flatten()).min_by(|a, b| gap(a).total_cmp(&gap(b)));
        self.center = nearer.unwrap_or(moved);
        self.rotation = arc(up, *world.up_at(self.center)) * self.rotation;
    }
}

fn cast(start: Point3<f64>, span: Vector3<f64>, world: &dyn CollisionWorld) -> Option<Point3<f64>> {
    Some(world.cast(LineSegment::new(start, start + span))?.point)
}
