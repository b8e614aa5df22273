use nalgebra::{Isometry3, Matrix4, Point3, Vector3};

use crate::{CollisionWorld, Event, SettingError};

/// Turns events into a camera.
///
/// A camera looks along its own −z, with +y up and +x to the right.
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

    /// Puts the camera at `eye`, looking at `center`.
    ///
    /// # Errors
    /// If the three do not make a pose, or the manipulator cannot work in that world.
    #[doc(alias = "setTransformation", alias = "computePosition")]
    fn place(
        &mut self,
        eye: Point3<f64>,
        center: Point3<f64>,
        up: Vector3<f64>,
        world: &dyn CollisionWorld,
    ) -> Result<(), SettingError>;

    /// Takes the measure of a world. The first use and `home` do this by themselves;
    /// call it when the world has become another size.
    #[doc(alias = "setNode")]
    fn attach(&mut self, _world: &dyn CollisionWorld) {}

    /// Starts afresh from the present pose, as when taking over from another manipulator.
    fn init(&mut self, _world: &dyn CollisionWorld) -> Response {
        Response::default()
    }

    /// From the world to the camera's frame.
    #[doc(alias = "getInverseMatrix")]
    fn view_matrix(&self) -> Matrix4<f64> {
        self.pose().inverse().to_homogeneous()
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
