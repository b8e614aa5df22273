//! What the body can stand on.
//!
//! ```text
//!        (     )  ●─────▶ nothing at the height of a step
//!         '───'●┊───────── a tread just past the touch, at most a step above the ground
//!    ──────────┘
//! ```
//!
//! A round foot meets a step by its edge, where the normal says nothing of what is on top.
//! So the touch alone does not decide: small probes look past it.

use nalgebra::{Point3, Vector3};
use osgish_intersect::Capsule;

use super::{Body, Walker, level};
use crate::pose::PARALLEL_EPSILON;
use crate::{ProbeKind, SolidWorld, SurfacePoint};

/// Lengths that differ by less than this many radii count as the same. It is above the rounding of
/// `f32` vertices in a building, and of a sweep at the Earth's radius.
const TOLERANCE_RADII: f64 = 1e-4;
/// The same for slopes.
const TOLERANCE_RADIANS: f64 = 1e-4;
/// A tread is looked for this far past a touch.
const TREAD_PROBE_RADII: f64 = 0.01;
/// A ledge that is shallower than this is no step.
const MIN_TREAD_RADII: f64 = 1.0 / 3.0;

/// What follows from a body's measures.
#[derive(Clone, Debug)]
pub(super) struct Tolerances {
    pub(super) tolerance: f64,
    /// The rise of the steepest ground, for each unit across.
    pub(super) steepest: f64,
    /// How much of that ground's normal points up.
    pub(super) least_upward: f64,
}

impl Tolerances {
    pub(super) fn new(body: &Body) -> Self {
        let slope = body.slope_degrees().to_radians() + TOLERANCE_RADIANS;
        Self {
            tolerance: TOLERANCE_RADII * body.radius(),
            steepest: slope.tan(),
            least_upward: slope.cos(),
        }
    }
}

/// What holds the body up.
#[derive(Clone, Copy, Debug)]
pub(super) struct Support {
    /// The last ground that it stood on, which steps are measured from.
    pub(super) ground: Ground,
    /// The cosine of the angle between up and the way that it is pushed.
    pub(super) upward: f64,
}

/// A plane that is not too steep.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ground {
    pub(super) point: Point3<f64>,
    /// Level, uphill, and as long as the rise for each unit across.
    pub(super) gradient: Vector3<f64>,
}

impl Ground {
    pub(super) fn flat(point: Point3<f64>) -> Self {
        let gradient = Vector3::zeros();
        Self { point, gradient }
    }

    /// By a hair, so that the way up a crease is clear of both its sides in spite of rounding.
    pub(super) fn steepened(mut self) -> Self {
        self.gradient *= 1.0 + TOLERANCE_RADIANS;
        self
    }

    pub(super) fn height_of(&self, point: Point3<f64>, up: Vector3<f64>) -> f64 {
        (point - self.point).dot(&(up - self.gradient))
    }

    /// The way along it that is over a level one.
    pub(super) fn along(&self, way: Vector3<f64>, up: Vector3<f64>) -> Vector3<f64> {
        way + up * self.gradient.dot(&way)
    }
}

/// What the body has touched.
pub(super) enum ContactKind {
    /// Ground, or the edge of some.
    Ground(Ground),
    /// Too steep, but lower than a step: a bevel, a pipe, a sill with no thickness.
    Bump,
    Wall,
}

impl Walker {
    pub(super) fn classify_contact(
        &mut self,
        touch: &SurfacePoint,
        world: &dyn SolidWorld,
    ) -> ContactKind {
        let (radius, step) = (self.body.radius(), self.highest_step());
        let (upward, back) = (touch.normal.dot(&self.up), level(*touch.normal, self.up));
        let onward = -back.try_normalize(PARALLEL_EPSILON).unwrap_or_default();
        let rise = self.ground().height_of(touch.point, self.up);
        let (is_low, is_walkable) = (rise <= step, self.is_walkable(*touch.normal));
        if upward < -TOLERANCE_RADIANS || !(is_low || is_walkable) {
            return ContactKind::Wall;
        }

        let aside = onward * (TREAD_PROBE_RADII * radius);
        let tread = self.tread_at(touch.point + aside, world);
        if is_walkable {
            // With ground on both sides of the touch, it is a slope and not a step.
            let is_reached = is_low || self.tread_at(touch.point - aside, world).is_some();
            return match tread {
                _ if !is_reached => ContactKind::Wall,
                Some(tread) => ContactKind::Ground(tread),
                None => ContactKind::Ground(Ground::flat(touch.point)),
            };
        }

        let least_tread = MIN_TREAD_RADII * radius;
        let (surface, way) = match tread {
            Some(tread) => (
                ContactKind::Ground(tread),
                tread.along(onward * least_tread, self.up),
            ),
            None if self.footing.is_none() || rise < -step => return ContactKind::Wall,
            None => {
                let run_to_step_height = (step - rise) * upward / back.norm();
                (
                    ContactKind::Bump,
                    onward * (run_to_step_height + least_tread),
                )
            }
        };
        let at_step_height = touch.point + self.up * (step - rise);
        if self.is_open(at_step_height - aside * 2.0, way, world) {
            surface
        } else {
            ContactKind::Wall
        }
    }

    /// The plane that steps are measured from. In the air, that is level with the feet.
    pub(super) fn ground(&self) -> Ground {
        self.footing
            .map_or(Ground::flat(self.feet), |footing| footing.ground)
    }

    pub(super) fn highest_step(&self) -> f64 {
        self.body.step_height() + self.tolerances.tolerance
    }

    pub(super) fn is_walkable(&self, normal: Vector3<f64>) -> bool {
        normal.dot(&self.up) >= self.tolerances.least_upward
    }

    /// How far its round foot is above a plane that it touches, whose normal is so much upward.
    pub(super) fn height_over_tangent(&self, upward: f64) -> f64 {
        self.body.radius() * (upward.abs().recip() - 1.0)
    }

    /// The plane of a surface, unless it is too steep.
    pub(super) fn as_ground(&self, point: Point3<f64>, normal: Vector3<f64>) -> Option<Ground> {
        let gradient = -level(normal, self.up) / normal.dot(&self.up);
        self.is_walkable(normal)
            .then_some(Ground { point, gradient })
    }

    /// The ground that goes through a point, or nearly.
    fn tread_at(&mut self, point: Point3<f64>, world: &dyn SolidWorld) -> Option<Ground> {
        let reach = TREAD_PROBE_RADII * self.body.radius() * (1.0 + self.tolerances.steepest);
        let found = self.look_down(ProbeKind::Step, point + self.up * reach, 2.0 * reach, world)?;
        self.as_ground(found.point, *found.normal)
    }

    /// Whether a small ball can roll along a line. A ray could miss the end of a thin wall.
    fn is_open(&mut self, start: Point3<f64>, way: Vector3<f64>, world: &dyn SolidWorld) -> bool {
        let radius = TREAD_PROBE_RADII * self.body.radius();
        let found = world.sweep(Capsule::sphere(start + self.up * radius, radius), way);
        self.note(
            ProbeKind::Step,
            start,
            way,
            found.as_ref().map(|hit| &hit.surface),
        );
        found.is_none()
    }
}
