//! OSG's first-person manipulator.

use nalgebra::{Isometry3, Point3, Translation3, Vector3};

use super::drag::{self, DragButton, DragMotion, DragState, Draggable};
use super::home;
use super::horizon::{rotate_yaw_pitch, upright_pose};
use crate::error::SettingError;
use crate::event::Event;
use crate::manipulator::{Manipulator, Response};
use crate::placement::Placement;
use crate::pose::is_finite;
use crate::world::CollisionWorld;

/// A camera that looks around from a fixed eye when the pointer is dragged with the left button.
///
/// Call [`move_by`](Self::move_by) to move the eye. The space bar returns the camera to its home
/// (starting) position. As in OSG, the mouse wheel does nothing.
#[derive(Clone, Debug, Default)]
pub struct FirstPersonManipulator {
    pose: Isometry3<f64>,
    fixed_home: Option<Placement>,
    drag: DragState,
}

impl FirstPersonManipulator {
    /// Moves the eye by an offset in the camera's own frame: x is right, y is up and z is backward.
    #[doc(alias = "moveForward", alias = "moveRight", alias = "moveUp")]
    pub fn move_by(&mut self, offset: impl Into<Vector3<f64>>) {
        self.set_pose_if_finite(self.pose * Translation3::from(offset.into()));
    }

    fn set_pose_if_finite(&mut self, pose: Isometry3<f64>) {
        if is_finite(&pose) {
            self.pose = pose;
        }
    }
}

impl Draggable for FirstPersonManipulator {
    fn drag_state(&mut self) -> &mut DragState {
        &mut self.drag
    }

    fn apply_drag(&mut self, motion: &DragMotion, world: &dyn CollisionWorld) -> bool {
        if motion.button != DragButton::Left {
            return false;
        }
        let up = world.up_at(self.pose * Point3::origin());
        self.pose.rotation = rotate_yaw_pitch(self.pose.rotation, motion.delta, up);
        true
    }
}

impl Manipulator for FirstPersonManipulator {
    fn handle(&mut self, event: &Event, world: &dyn CollisionWorld) -> Response {
        drag::handle(self, event, world)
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
        self.pose
    }

    fn set_pose(&mut self, pose: Isometry3<f64>, _: &dyn CollisionWorld) {
        self.set_pose_if_finite(pose);
    }

    fn place(&mut self, at: &Placement, world: &dyn CollisionWorld) -> Result<(), SettingError> {
        self.pose = upright_pose(at, world);
        Ok(())
    }

    fn init(&mut self, _: &dyn CollisionWorld) -> Response {
        self.drag.stop()
    }
}
