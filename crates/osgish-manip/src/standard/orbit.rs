//! OSG's trackball, orbit and terrain manipulators, which all move the camera around a centre.
//!
//! Pointer positions run from −1 to 1 across the window, so one *pointer unit* is half the window.

use nalgebra::{Isometry3, Point2, Point3, UnitQuaternion, Vector2, Vector3};

use super::drag::{self, DragButton, DragMotion, DragState, Draggable};
use super::horizon::{rotate_yaw_pitch, upright};
use super::{home, terrain};
use crate::error::SettingError;
use crate::event::{Event, EventKind, ScrollDirection};
use crate::manipulator::{Manipulator, Response};
use crate::placement::Placement;
use crate::pose::is_finite;
use crate::world::CollisionWorld;

/// The radius of the virtual trackball, in pointer units.
const TRACKBALL_RADIUS: f64 = 0.8;
/// The speed of panning. A drag of one pointer unit moves the centre by this fraction of the
/// distance from the eye to the centre.
const PAN_FRACTION: f64 = 0.3;
/// The zoom for one notch of the mouse wheel, as a fraction of the orbit's distance.
const WHEEL_ZOOM_FRACTION: f64 = 0.1;
/// The smallest distance that zooming can reach, in radii of the world's bounding sphere.
const MIN_DISTANCE_MODEL_SCALES: f64 = 0.05;

/// A camera that orbits a centre point: OSG's trackball, orbit and terrain manipulators.
///
/// | input | effect |
/// | --- | --- |
/// | drag with the left button | rotate around the centre |
/// | drag with the middle button, or left and right together | pan the centre |
/// | drag with the right button, or turn the wheel | zoom toward or away from the centre |
/// | release the button while the pointer moves | throw: the motion continues by itself |
/// | space | go to the home (starting) position |
///
/// ```
/// # use osgish_core::{Scene, Shape};
/// # use osgish_manip::*;
/// let scene = Scene::with_root(Shape::sphere(1.0).build()?);
/// let mut trackball = OrbitManipulator::new(OrbitStyle::Trackball);
/// trackball.home(&scene);
/// let before = trackball.distance();
/// let scroll = Input::default().event(0.0, EventKind::Scroll(ScrollDirection::Down));
/// trackball.handle(&scroll, &scene);
/// assert!(trackball.distance() < before);
/// # Ok::<(), osgish_core::GeometryError>(())
/// ```
#[derive(Clone, Debug)]
#[doc(alias = "StandardManipulator")]
pub struct OrbitManipulator {
    pub(super) style: OrbitStyle,
    orbit: Orbit,
    fixed_home: Option<Placement>,
    /// The radius of the world's bounding sphere; `None` until `attach` has measured it.
    model_scale: Option<f64>,
    drag: DragState,
}

/// The way in which an [`OrbitManipulator`] moves around its centre.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum OrbitStyle {
    /// Free rotation, as if the pointer were rolling a ball. The camera can turn upside down.
    #[default]
    #[doc(alias = "TrackballManipulator")]
    Trackball,
    /// Rotation with a level horizon, as in OSG's orbit manipulator.
    Level,
    /// Rotation with a level horizon, around a centre that stays on the ground.
    #[doc(alias = "TerrainManipulator")]
    Terrain,
}

/// A camera pose, stored as the point that the camera looks at, a rotation and a distance.
#[derive(Clone, Copy, Debug)]
pub(super) struct Orbit {
    pub(super) center: Point3<f64>,
    pub(super) rotation: UnitQuaternion<f64>,
    pub(super) distance: f64,
}

impl OrbitManipulator {
    /// Creates a manipulator that looks down at the origin from a distance of 1. Call
    /// [`home`](Manipulator::home) next.
    pub fn new(style: OrbitStyle) -> Self {
        Self {
            style,
            orbit: Orbit::from_pose(Isometry3::translation(0.0, 0.0, 1.0), 1.0),
            fixed_home: None,
            model_scale: None,
            drag: DragState::default(),
        }
    }

    /// Returns the point that the camera orbits.
    #[doc(alias = "getCenter")]
    pub fn center(&self) -> Point3<f64> {
        self.orbit.center
    }

    /// Returns the distance from the eye to the centre.
    #[doc(alias = "getDistance")]
    pub fn distance(&self) -> f64 {
        self.orbit.distance
    }

    /// Turns the camera around the centre until it has this rotation.
    pub(super) fn set_rotation(&mut self, rotation: UnitQuaternion<f64>) {
        self.set_orbit_if_finite(Orbit {
            rotation,
            ..self.orbit
        });
    }

    /// Sets the orbit if its pose is finite. A pose that has overflowed would corrupt every later
    /// pose.
    fn set_orbit_if_finite(&mut self, orbit: Orbit) {
        if is_finite(&orbit.pose()) {
            self.orbit = orbit;
        }
    }

    /// Returns the smallest distance that zooming can reach.
    fn min_distance(&self) -> f64 {
        let model_scale = self.model_scale.unwrap_or_default();
        match self.style {
            OrbitStyle::Terrain => terrain::min_distance(model_scale),
            _ => MIN_DISTANCE_MODEL_SCALES * model_scale,
        }
    }
}

impl Default for OrbitManipulator {
    fn default() -> Self {
        Self::new(OrbitStyle::default())
    }
}

impl Draggable for OrbitManipulator {
    fn drag_state(&mut self) -> &mut DragState {
        &mut self.drag
    }

    fn apply_drag(&mut self, motion: &DragMotion, world: &dyn CollisionWorld) -> bool {
        let mut orbit = self.orbit;
        let delta = motion.delta * motion.throw_scale;
        let pan = delta * (-PAN_FRACTION * orbit.distance);

        match (motion.button, self.style) {
            (DragButton::Left, OrbitStyle::Trackball) => orbit.rotate_trackball(motion.end, delta),
            (DragButton::Left, _) => {
                // As in OSG, this uses the motion without `throw_scale`, so the speed of a throw
                // depends on the frame rate.
                let up = world.up_at(orbit.center);
                orbit.rotation = rotate_yaw_pitch(orbit.rotation, motion.delta, up);
            }
            (DragButton::Middle, OrbitStyle::Terrain) => {
                orbit.pan_over_ground(pan, self.model_scale.unwrap_or_default(), world);
            }
            (DragButton::Middle, _) => orbit.center += orbit.rotation * pan.push(0.0),
            (DragButton::Right, OrbitStyle::Terrain) => {
                orbit.distance = (orbit.distance * (1.0 + delta.y)).max(self.min_distance());
            }
            (DragButton::Right, _) => orbit.zoom(delta.y, self.min_distance()),
        }
        self.set_orbit_if_finite(orbit);
        true
    }
}

impl Manipulator for OrbitManipulator {
    fn handle(&mut self, event: &Event, world: &dyn CollisionWorld) -> Response {
        if self.model_scale.is_none() {
            self.attach(world);
        }
        let fraction = match event.kind() {
            EventKind::Scroll(ScrollDirection::Up) if !event.is_consumed() => WHEEL_ZOOM_FRACTION,
            EventKind::Scroll(ScrollDirection::Down) if !event.is_consumed() => {
                -WHEEL_ZOOM_FRACTION
            }
            _ => return drag::handle(self, event, world),
        };
        let mut orbit = self.orbit;
        orbit.zoom(fraction, self.min_distance());
        self.set_orbit_if_finite(orbit);
        Response::moved()
    }

    fn home(&mut self, world: &dyn CollisionWorld) -> Response {
        let default_home = || home::south_of(world.bounding_sphere());
        let placement = self.fixed_home.clone().or_else(default_home);
        home::go_home(self, placement, world)
    }

    fn set_home(&mut self, home: Option<Placement>) {
        self.fixed_home = home;
    }

    fn pose(&self) -> Isometry3<f64> {
        self.orbit.pose()
    }

    /// Moves the camera to a pose. The centre stays at the same distance in front of the eye.
    ///
    /// [`OrbitStyle::Terrain`] instead puts the centre where the line of sight hits the ground. If
    /// that line misses the ground, the camera is turned to look straight down.
    fn set_pose(&mut self, pose: Isometry3<f64>, world: &dyn CollisionWorld) {
        if self.style == OrbitStyle::Terrain
            && let Some(orbit) = terrain::orbit_from_pose(pose, world)
        {
            self.set_orbit_if_finite(orbit);
        } else {
            self.set_orbit_if_finite(Orbit::from_pose(pose, self.orbit.distance));
        }
    }

    fn place(&mut self, at: &Placement, world: &dyn CollisionWorld) -> Result<(), SettingError> {
        let mut center = at.center();
        let mut rotation = at.pose().rotation;
        match self.style {
            OrbitStyle::Trackball => {}
            OrbitStyle::Level => rotation = upright(rotation, world.up_at(center)),
            OrbitStyle::Terrain => center = terrain::ground_in_view(at, world).unwrap_or(center),
        }
        self.set_orbit_if_finite(Orbit {
            center,
            rotation,
            distance: (center - at.eye()).norm(),
        });
        Ok(())
    }

    fn attach(&mut self, world: &dyn CollisionWorld) {
        self.model_scale = world.bounding_sphere().map(|sphere| sphere.radius);
    }

    fn init(&mut self, _: &dyn CollisionWorld) -> Response {
        self.drag.stop()
    }
}

impl Orbit {
    /// Returns the orbit whose camera has this pose, and whose centre is `distance` straight ahead.
    pub(super) fn from_pose(pose: Isometry3<f64>, distance: f64) -> Self {
        Self {
            center: pose * Point3::new(0.0, 0.0, -distance),
            rotation: pose.rotation,
            distance,
        }
    }

    fn pose(&self) -> Isometry3<f64> {
        let eye = self.center + self.rotation * Vector3::z() * self.distance;
        Isometry3::from_parts(eye.into(), self.rotation)
    }

    /// Increases the distance by a fraction of itself. A negative fraction zooms in.
    ///
    /// If the distance would drop to `min_distance` or less, the centre moves with the eye instead,
    /// so that the camera can keep advancing.
    fn zoom(&mut self, fraction: f64, min_distance: f64) {
        if self.distance * (1.0 + fraction) > min_distance {
            self.distance *= 1.0 + fraction;
        } else {
            self.center += self.rotation * Vector3::z() * (fraction * self.distance);
        }
    }

    /// Rotates the camera for a pointer that has moved by `delta` and is now at `end`.
    fn rotate_trackball(&mut self, end: Point2<f64>, delta: Vector2<f64>) {
        let from = self.rotation * project_to_trackball(end - delta);
        let to = self.rotation * project_to_trackball(end);
        let sin_angle = (to - from).norm() / (2.0 * TRACKBALL_RADIUS);
        let angle = sin_angle.min(1.0).asin();
        let axis = to.cross(&from).try_normalize(0.0).unwrap_or_default();
        self.rotation = UnitQuaternion::new(axis * angle) * self.rotation;
        self.rotation.renormalize();
    }
}

/// Projects a pointer position onto Bell's virtual trackball, in the camera's frame.
///
/// The trackball is a sphere near the window's centre and a hyperbolic sheet farther out, so every
/// pointer position has a projection.
fn project_to_trackball(pointer: Point2<f64>) -> Vector3<f64> {
    let radius_squared = TRACKBALL_RADIUS * TRACKBALL_RADIUS;
    let distance_squared = pointer.coords.norm_squared();
    let z = if distance_squared < radius_squared / 2.0 {
        (radius_squared - distance_squared).sqrt()
    } else {
        radius_squared / (2.0 * distance_squared.sqrt())
    };
    pointer.coords.push(z)
}
