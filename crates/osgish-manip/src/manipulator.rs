use nalgebra::{Isometry3, Matrix4, Point3};

use crate::{CollisionWorld, Event, Placement, SettingError};

/// Turns events into a camera.
///
/// A camera looks along its own −z, with +y up and +x to the right. Each manipulator sees to its own
/// keys, the space bar for home included, and to whether an event [is consumed](Event::is_consumed).
/// One of your own needs four methods:
///
/// ```
/// # use osgish_core::{Isometry3, Scene};
/// # use osgish_manip::*;
/// /// Rises at the up arrow.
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
#[allow(unused_variables, reason = "the names are for those who override")]
#[doc(alias = "CameraManipulator", alias = "MatrixManipulator")]
pub trait Manipulator {
    /// Takes an event. Give it one [`EventKind::Frame`](crate::EventKind::Frame) for each picture.
    fn handle(&mut self, event: &Event, world: &dyn CollisionWorld) -> Response;

    /// Goes to the home position, and stops.
    fn home(&mut self, world: &dyn CollisionWorld) -> Response;

    /// From the camera's frame to the world.
    #[doc(alias = "getMatrix")]
    fn pose(&self) -> Isometry3<f64>;

    /// Puts the camera at a pose, such as another manipulator's.
    #[doc(alias = "setByMatrix")]
    fn set_pose(&mut self, pose: Isometry3<f64>, world: &dyn CollisionWorld);

    /// Puts the camera at an eye that looks at a point.
    ///
    /// # Errors
    /// If the manipulator cannot work in that world.
    #[doc(alias = "setTransformation", alias = "computePosition")]
    fn place(&mut self, at: &Placement, world: &dyn CollisionWorld) -> Result<(), SettingError> {
        self.set_pose(at.pose(), world);
        Ok(())
    }

    /// Fixes home or, with `None`, lets it be worked out from the world again.
    /// By default this does nothing, which suits a home that is no place, such as a path's start.
    #[doc(alias = "setHomePosition", alias = "setAutoComputeHomePosition")]
    fn set_home(&mut self, home: Option<Placement>) {}

    /// Takes the measure of a world. The first use and `home` do this by themselves;
    /// call it when the world has become another size.
    #[doc(alias = "setNode")]
    fn attach(&mut self, world: &dyn CollisionWorld) {}

    /// Starts afresh from the present pose, as when taking over from another manipulator.
    fn init(&mut self, world: &dyn CollisionWorld) -> Response {
        Response::default()
    }

    /// Where the camera is.
    fn eye(&self) -> Point3<f64> {
        self.pose().translation.vector.into()
    }

    /// From the world to the camera's frame.
    #[doc(alias = "getInverseMatrix")]
    fn view_matrix(&self) -> Matrix4<f64> {
        self.pose().inverse().to_homogeneous()
    }
}

/// So that one that is chosen at run time can be owned, as by a [key switch](crate::KeySwitchManipulator).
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

    fn eye(&self) -> Point3<f64> {
        (**self).eye()
    }

    fn view_matrix(&self) -> Matrix4<f64> {
        (**self).view_matrix()
    }
}

/// What a manipulator asks of the window. A replay can ignore all of it.
#[derive(Clone, Debug, Default, PartialEq)]
#[doc(alias = "GUIActionAdapter")]
#[non_exhaustive]
pub struct Response {
    /// The event was used, and should go to no other handler.
    pub handled: bool,
    /// The picture is out of date.
    #[doc(alias = "requestRedraw")]
    pub redraw: bool,
    /// Whether to draw frames without pause from now on; `None` leaves that as it is.
    #[doc(alias = "requestContinuousUpdate")]
    pub continuous_updates: Option<bool>,
    /// The pointer should be moved to the middle of the window.
    #[doc(alias = "requestWarpPointer")]
    pub center_pointer: bool,
}

impl Response {
    /// Handled, with a redraw. For any other, change the fields of the default.
    pub fn moved() -> Self {
        Self {
            handled: true,
            redraw: true,
            ..Self::default()
        }
    }

    /// The response of a manipulator that the pointer steers, once it has stopped.
    pub(crate) fn stopped() -> Self {
        Self {
            handled: false,
            redraw: true,
            continuous_updates: Some(false),
            center_pointer: true,
        }
    }
}
