use nalgebra::{Isometry3, Point2, Point3, UnitQuaternion, Vector2, Vector3};

use super::drag::{self, Action, Drag, Dragged, Movement};
use super::horizon::{turned, upright};
use super::{home, terrain};
use crate::pose::is_finite;
use crate::{
    CollisionWorld, Event, EventKind, Manipulator, Placement, Response, ScrollDirection,
    SettingError,
};

/// The trackball's radius, in half windows.
const BALL_SIZE: f64 = 0.8;
/// How far the centre goes for half a window, in distances.
const PAN_DISTANCES: f64 = 0.3;
const WHEEL_ZOOM: f64 = 0.1;
const MIN_DISTANCE_MODEL_SCALES: f64 = 0.05;

/// A camera that circles a centre: OSG's trackball, orbit and terrain manipulators.
///
/// | input | effect |
/// | --- | --- |
/// | drag with the left button | go round the centre |
/// | with the middle button, or left and right | move the centre |
/// | with the right button; the wheel | go nearer or farther |
/// | let go while moving | throw: the movement goes on |
/// | space | home |
///
/// ```
/// # use osgish_core::{Scene, Shape};
/// # use osgish_manip::*;
/// let scene = Scene::with_root(Shape::sphere(1.0).build()?);
/// let mut trackball = OrbitManipulator::new(OrbitStyle::Trackball);
/// trackball.home(&scene);
/// let before = trackball.distance();
/// trackball.handle(&Input::default().event(0.0, EventKind::Scroll(ScrollDirection::Down)), &scene);
/// assert!(trackball.distance() < before);
/// # Ok::<(), osgish_core::GeometryError>(())
/// ```
#[derive(Clone, Debug)]
#[doc(alias = "StandardManipulator")]
pub struct OrbitManipulator {
    style: OrbitStyle,
    orbit: Orbit,
    fixed_home: Option<Placement>,
    /// The radius of the world's sphere, once a world has been seen.
    model_scale: Option<f64>,
    drag: Drag,
}

/// How an [`OrbitManipulator`] goes round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OrbitStyle {
    /// Any way up, as if a ball were rolled under the pointer.
    #[default]
    #[doc(alias = "TrackballManipulator")]
    Trackball,
    /// With a level horizon: OSG's orbit manipulator.
    Level,
    /// The same, round a centre that stays on the ground.
    #[doc(alias = "TerrainManipulator")]
    Terrain,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Orbit {
    pub(super) center: Point3<f64>,
    pub(super) rotation: UnitQuaternion<f64>,
    pub(super) distance: f64,
}

impl OrbitManipulator {
    /// One that looks down at the origin from 1 away. Call [`home`](Manipulator::home) next.
    pub fn new(style: OrbitStyle) -> Self {
        Self {
            style,
            orbit: Orbit::ahead_of(Isometry3::translation(0.0, 0.0, 1.0), 1.0),
            fixed_home: None,
            model_scale: None,
            drag: Drag::default(),
        }
    }

    /// The point that it circles.
    #[doc(alias = "getCenter")]
    pub fn center(&self) -> Point3<f64> {
        self.orbit.center
    }

    /// From the eye to the centre.
    #[doc(alias = "getDistance")]
    pub fn distance(&self) -> f64 {
        self.orbit.distance
    }

    /// One overflow would spoil the pose for good.
    fn go_to(&mut self, orbit: Orbit) {
        if is_finite(&orbit.pose()) {
            self.orbit = orbit;
        }
    }

    fn least_distance(&self) -> f64 {
        let scale = self.model_scale.unwrap_or_default();
        match self.style {
            OrbitStyle::Terrain => terrain::least_distance(scale),
            _ => MIN_DISTANCE_MODEL_SCALES * scale,
        }
    }
}

impl Default for OrbitManipulator {
    fn default() -> Self {
        Self::new(OrbitStyle::default())
    }
}

impl Dragged for OrbitManipulator {
    fn drag(&mut self) -> &mut Drag {
        &mut self.drag
    }

    fn perform(&mut self, movement: &Movement, world: &dyn CollisionWorld) -> bool {
        let (mut orbit, least) = (self.orbit, self.least_distance());
        let span = movement.span * movement.factor;
        let pan = span * (-PAN_DISTANCES * orbit.distance);
        match (movement.action, self.style) {
            (Action::Left, OrbitStyle::Trackball) => orbit.roll_ball(movement.end, span),
            // OSG leaves the factor out here, so a throw goes by frames and not by time.
            (Action::Left, _) => {
                orbit.rotation = turned(orbit.rotation, movement.span, world.up_at(orbit.center));
            }
            (Action::Middle, OrbitStyle::Terrain) => {
                orbit.pan_over_ground(pan, self.model_scale.unwrap_or_default(), world);
            }
            (Action::Middle, _) => orbit.center += orbit.rotation * pan.push(0.0),
            (Action::Right, OrbitStyle::Terrain) => {
                orbit.distance = (orbit.distance * (1.0 + span.y)).max(least);
            }
            (Action::Right, _) => orbit.zoom(span.y, least),
        }
        self.go_to(orbit);
        true
    }
}

impl Manipulator for OrbitManipulator {
    fn handle(&mut self, event: &Event, world: &dyn CollisionWorld) -> Response {
        if self.model_scale.is_none() {
            self.attach(world);
        }
        let share = match event.kind() {
            EventKind::Scroll(ScrollDirection::Up) if !event.is_consumed() => WHEEL_ZOOM,
            EventKind::Scroll(ScrollDirection::Down) if !event.is_consumed() => -WHEEL_ZOOM,
            _ => return drag::handle(self, event, world),
        };
        let mut orbit = self.orbit;
        orbit.zoom(share, self.least_distance());
        self.go_to(orbit);
        Response::moved()
    }

    fn home(&mut self, world: &dyn CollisionWorld) -> Response {
        let usual = || home::south_of(world.bounding_sphere());
        home::go_to(self.fixed_home.clone().or_else(usual), self, world)
    }

    fn set_home(&mut self, home: Option<Placement>) {
        self.fixed_home = home;
    }

    fn pose(&self) -> Isometry3<f64> {
        self.orbit.pose()
    }

    /// The centre goes as far ahead as it was, or with the terrain style onto the ground.
    fn set_pose(&mut self, pose: Isometry3<f64>, world: &dyn CollisionWorld) {
        let grounded = (self.style == OrbitStyle::Terrain).then(|| terrain::from_pose(pose, world));
        self.go_to((grounded.flatten()).unwrap_or(Orbit::ahead_of(pose, self.orbit.distance)));
    }

    fn place(&mut self, at: &Placement, world: &dyn CollisionWorld) -> Result<(), SettingError> {
        let (mut center, mut rotation) = (at.center(), at.pose().rotation);
        match self.style {
            OrbitStyle::Trackball => {}
            OrbitStyle::Level => rotation = upright(rotation, world.up_at(center)),
            OrbitStyle::Terrain => center = terrain::looked_at(at, world).unwrap_or(center),
        }
        self.go_to(Orbit {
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
    pub(super) fn ahead_of(pose: Isometry3<f64>, distance: f64) -> Self {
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

    /// At the least distance it pushes the centre on instead.
    fn zoom(&mut self, share: f64, least_distance: f64) {
        if self.distance * (1.0 + share) > least_distance {
            self.distance *= 1.0 + share;
        } else {
            self.center += self.rotation * Vector3::z() * (share * self.distance);
        }
    }

    fn roll_ball(&mut self, end: Point2<f64>, span: Vector2<f64>) {
        let [from, to] = [end - span, end].map(|pointer| self.rotation * on_ball(pointer.coords));
        let angle = ((to - from).norm() / (2.0 * BALL_SIZE)).min(1.0).asin();
        let axis = to.cross(&from).try_normalize(0.0).unwrap_or_default();
        self.rotation = UnitQuaternion::new(axis * angle) * self.rotation;
        self.rotation.renormalize();
    }
}

/// Away from the middle the ball gives way to a hyperbola, so that all of the window is on it.
fn on_ball(pointer: Vector2<f64>) -> Vector3<f64> {
    let square = BALL_SIZE * BALL_SIZE;
    pointer.push(match pointer.norm_squared() {
        out if out < square / 2.0 => (square - out).sqrt(),
        out => square / (2.0 * out.sqrt()),
    })
}
