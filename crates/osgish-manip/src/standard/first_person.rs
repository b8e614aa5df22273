use nalgebra::{Isometry3, Point3, Translation3, Vector3};

use super::drag::{self, Action, Drag, Dragged, Movement};
use super::home;
use super::horizon::{turned, upright};
use crate::pose::is_finite;
use crate::{CollisionWorld, Event, Manipulator, Placement, Response, SettingError};

/// A camera that looks about when dragged with the left button, and goes where it is
/// [told](Self::move_by). Space takes it home. As in OSG, the wheel does nothing.
#[derive(Clone, Debug, Default)]
pub struct FirstPersonManipulator {
    pose: Isometry3<f64>,
    fixed_home: Option<Placement>,
    drag: Drag,
}

impl FirstPersonManipulator {
    /// Moves the eye in the camera's own frame: right, up and back.
    #[doc(alias = "moveForward", alias = "moveRight", alias = "moveUp")]
    pub fn move_by(&mut self, offset: impl Into<Vector3<f64>>) {
        self.go_to(self.pose * Translation3::from(offset.into()));
    }

    fn go_to(&mut self, pose: Isometry3<f64>) {
        if is_finite(&pose) {
            self.pose = pose;
        }
    }
}

impl Dragged for FirstPersonManipulator {
    fn drag(&mut self) -> &mut Drag {
        &mut self.drag
    }

    fn perform(&mut self, movement: &Movement, world: &dyn CollisionWorld) -> bool {
        let is_left = movement.action == Action::Left;
        if is_left {
            let up = world.up_at(self.pose * Point3::origin());
            self.pose.rotation = turned(self.pose.rotation, movement.span, up);
        }
        is_left
    }
}

impl Manipulator for FirstPersonManipulator {
    fn handle(&mut self, event: &Event, world: &dyn CollisionWorld) -> Response {
        drag::handle(self, event, world)
    }

    fn home(&mut self, world: &dyn CollisionWorld) -> Response {
        let usual = || home::south_of(world.bounding_sphere());
        home::go_to(self.fixed_home.clone().or_else(usual), self, world)
    }

    fn set_home(&mut self, home: Option<Placement>) {
        self.fixed_home = home;
    }

    fn pose(&self) -> Isometry3<f64> {
        self.pose
    }

    fn set_pose(&mut self, pose: Isometry3<f64>, _: &dyn CollisionWorld) {
        self.go_to(pose);
    }

    fn place(&mut self, at: &Placement, world: &dyn CollisionWorld) -> Result<(), SettingError> {
        self.pose = level_pose(at, world);
        Ok(())
    }

    fn init(&mut self, _: &dyn CollisionWorld) -> Response {
        self.drag.stop()
    }
}

pub(super) fn level_pose(at: &Placement, world: &dyn CollisionWorld) -> Isometry3<f64> {
    let rotation = upright(at.pose().rotation, world.up_at(at.eye()));
    Isometry3::from_parts(at.eye().into(), rotation)
}
