//! [`Manipulator`], the trait of all camera manipulators, and the [`Response`] that they return.

use nalgebra::{Isometry3, Matrix4, Point3, Vector2};

use crate::error::SettingError;
use crate::event::Event;
use crate::placement::Placement;
use crate::world::CollisionWorld;

/// A camera manipulator, which converts input events into a camera pose.
///
/// A camera looks along its own −z, with +y up and +x to the right.
///
/// To write your own manipulator, implement the four required methods. Each manipulator must handle
/// its own keys, including the space bar, which returns the camera to its *home* (starting)
/// position. Each must also check whether another handler has already
/// [consumed](Event::is_consumed) the event.
///
/// ```
/// # use osgish_core::{Isometry3, Scene};
/// # use osgish_manip::*;
/// /// A camera that rises when the up arrow is pressed.
/// struct Lift(Isometry3<f64>);
///
/// impl Manipulator for Lift {
///     fn handle(&mut self, event: &Event, _: &dyn CollisionWorld) -> Response {
///         if event.is_consumed() || event.kind() != EventKind::KeyDown(Key::Up) {
///             return Response::default();
///         }
///         self.0.translation.z += 1.0;
///         Response::moved()
///     }
///
///     fn home(&mut self, _: &dyn CollisionWorld) -> Response {
///         self.0.translation.z = 0.0;
///         Response::moved()
///     }
///
///     fn pose(&self) -> Isometry3<f64> { self.0 }
///
///     fn set_pose(&mut self, pose: Isometry3<f64>, _: &dyn CollisionWorld) { self.0 = pose }
/// }
///
/// let mut lift = Lift(Isometry3::identity());
/// lift.handle(&Input::default().event(0.0, EventKind::KeyDown(Key::Up)), &Scene::new());
/// assert_eq!(lift.eye().z, 1.0);
/// ```
#[allow(
    unused_variables,
    reason = "the parameter names document the default methods"
)]
#[doc(alias = "CameraManipulator", alias = "MatrixManipulator")]
pub trait Manipulator {
    /// Handles an event. Send one [`EventKind::Frame`](crate::EventKind::Frame) before drawing
    /// each frame.
    fn handle(&mut self, event: &Event, world: &dyn CollisionWorld) -> Response;

    /// Moves the camera to its home position and stops it.
    fn home(&mut self, world: &dyn CollisionWorld) -> Response;

    /// Returns the camera-to-world transform.
    #[doc(alias = "getMatrix")]
    fn pose(&self) -> Isometry3<f64>;

    /// Sets the camera-to-world transform, for example to take over from another manipulator.
    #[doc(alias = "setByMatrix")]
    fn set_pose(&mut self, pose: Isometry3<f64>, world: &dyn CollisionWorld);

    /// Moves the camera to a placement's eye point, and aims it at the placement's look-at point
    /// (its `center`).
    ///
    /// # Errors
    /// Fails if the manipulator cannot work in this world. For example,
    /// [`DriveProfile::Solid`](crate::DriveProfile::Solid) needs capsule casts, so it cannot work
    /// in a world that supports only ray casts.
    #[doc(alias = "setTransformation", alias = "computePosition")]
    fn place(&mut self, at: &Placement, world: &dyn CollisionWorld) -> Result<(), SettingError> {
        self.set_pose(at.pose(), world);
        Ok(())
    }

    /// Sets a fixed home position. With `None`, the home position is computed from the world.
    ///
    /// The default implementation does nothing. That suits a manipulator whose home cannot be
    /// chosen, such as one that starts at the beginning of an animation path.
    #[doc(alias = "setHomePosition", alias = "setAutoComputeHomePosition")]
    fn set_home(&mut self, home: Option<Placement>) {}

    /// Adapts the manipulator to the world's size.
    ///
    /// This happens automatically at the first event and in [`home`](Self::home). Call it yourself
    /// if the world's size changes.
    #[doc(alias = "setNode")]
    fn attach(&mut self, world: &dyn CollisionWorld) {}

    /// Restarts from the current pose. Call this after taking over from another manipulator.
    fn init(&mut self, world: &dyn CollisionWorld) -> Response {
        Response::default()
    }

    /// Updates the pose after the scene has changed, with no time passing. Call this between your
    /// last edit and drawing, so that a camera that follows a node does not lag by a frame.
    ///
    /// The default implementation does nothing.
    #[doc(alias = "updateCamera")]
    fn follow_scene(&mut self, world: &dyn CollisionWorld) {}

    /// Sets the velocity that the user asks for with the walking keys, as in
    /// [`Command::Walk`](crate::Command::Walk). The default implementation ignores it.
    fn set_walk(&mut self, velocity: Vector2<f64>) {}

    /// Returns whether the pointer acts as a joystick, which turns the camera while it is off
    /// centre. A viewer then gives the pointer a dead zone. The default is `false`.
    fn steers_with_pointer(&self) -> bool {
        false
    }

    /// Returns the camera's position in world space.
    fn eye(&self) -> Point3<f64> {
        self.pose().translation.vector.into()
    }

    /// Returns the view matrix, which is the world-to-camera transform.
    #[doc(alias = "getInverseMatrix")]
    fn view_matrix(&self) -> Matrix4<f64> {
        self.pose().inverse().to_homogeneous()
    }
}

/// Forwards to the boxed manipulator. This lets a [key switch](crate::KeySwitchManipulator) own a
/// manipulator whose type is chosen at run time.
#[warn(clippy::missing_trait_methods)]
impl<M: Manipulator + ?Sized> Manipulator for Box<M> {
    fn handle(&mut self, event: &Event, world: &dyn CollisionWorld) -> Response {
        (**self).handle(event, world)
    }

    fn home(&mut self, world: &dyn CollisionWorld) -> Response {
        (**self).home(world)
    }

    fn pose(&self) -> Isometry3<f64> {
        (**self).pose()
    }

    fn set_pose(&mut self, pose: Isometry3<f64>, world: &dyn CollisionWorld) {
        (**self).set_pose(pose, world);
    }

    fn place(&mut self, at: &Placement, world: &dyn CollisionWorld) -> Result<(), SettingError> {
        (**self).place(at, world)
    }

    fn set_home(&mut self, home: Option<Placement>) {
        (**self).set_home(home);
    }

    fn attach(&mut self, world: &dyn CollisionWorld) {
        (**self).attach(world);
    }

    fn init(&mut self, world: &dyn CollisionWorld) -> Response {
        (**self).init(world)
    }

    fn follow_scene(&mut self, world: &dyn CollisionWorld) {
        (**self).follow_scene(world);
    }

    fn set_walk(&mut self, velocity: Vector2<f64>) {
        (**self).set_walk(velocity);
    }

    fn steers_with_pointer(&self) -> bool {
        (**self).steers_with_pointer()
    }

    fn eye(&self) -> Point3<f64> {
        (**self).eye()
    }

    fn view_matrix(&self) -> Matrix4<f64> {
        (**self).view_matrix()
    }
}

/// A manipulator's requests to the window after an event. A program with no window can ignore them.
#[derive(Clone, Debug, Default, PartialEq)]
#[doc(alias = "GUIActionAdapter")]
#[non_exhaustive]
pub struct Response {
    /// The event was used, and should go to no other handler.
    pub handled: bool,
    /// The window should be redrawn.
    #[doc(alias = "requestRedraw")]
    pub redraw: bool,
    /// Whether the window should redraw continuously from now on. `None` keeps the current setting.
    #[doc(alias = "requestContinuousUpdate")]
    pub continuous_updates: Option<bool>,
    /// The pointer should be moved to the centre of the window.
    #[doc(alias = "requestWarpPointer")]
    pub center_pointer: bool,
}

impl Response {
    /// Returns a response that marks the event as handled and requests a redraw.
    ///
    /// To build any other response, start from `Response::default()` and set its fields.
    pub fn moved() -> Self {
        Self {
            handled: true,
            redraw: true,
            ..Self::default()
        }
    }

    /// Returns the response of a drive or flight manipulator that has just stopped. It centres the
    /// pointer, because a pointer that is off centre would turn the camera.
    pub(crate) fn stopped() -> Self {
        Self {
            handled: false,
            redraw: true,
            continuous_updates: Some(false),
            center_pointer: true,
        }
    }
}
