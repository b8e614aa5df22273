//! The commands, settings and modes that configure the camera manipulators.
//!
//! *The drive* is the [`DriveManipulator`](crate::DriveManipulator), and its
//! [profile](DriveProfile) selects how it moves.

use nalgebra::Vector2;
use osgish_core::NodeMask;
use osgish_intersect::LocalUp;

use crate::placement::Placement;

/// An instruction to a [`Pilot`](crate::Pilot), the camera's controller. Commands cover the changes
/// that do not come from the pointer or the keyboard.
///
/// Wrap a command in an event with [`Input::command`](crate::Input::command).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Command {
    /// Stop the camera, and move it to this placement.
    Place(Placement),
    /// Switch to this manipulator, which starts from the camera's current pose.
    Manipulator(ManipulatorKind),
    /// Change how the drive manipulator moves.
    Profile(DriveProfile),
    /// Change a setting.
    Set(Setting),
    /// Walk at this velocity until the next `Walk`: x is to the right and y is forward. A vector of
    /// length 1 is a brisk walk, and the zero vector stops the camera.
    Walk(Vector2<f64>),
    /// Stop the [scene's time](crate::Pilot::scene_time). The camera can still move.
    Pause,
    /// Let the scene's time go on from where it stopped.
    Resume,
}

/// One of a [`Pilot`](crate::Pilot)'s manipulators.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum ManipulatorKind {
    /// An [`OrbitManipulator`](crate::OrbitManipulator) that can rotate in any direction.
    Trackball,
    /// The [`FlightManipulator`](crate::FlightManipulator).
    Flight,
    /// The [`DriveManipulator`](crate::DriveManipulator).
    #[default]
    Drive,
    /// An orbit manipulator that orbits a point on the ground.
    Terrain,
    /// An orbit manipulator with a level horizon.
    Orbit,
    /// The [`FirstPersonManipulator`](crate::FirstPersonManipulator).
    FirstPerson,
}

impl ManipulatorKind {
    /// Every kind, in the order of the number keys in OSG's viewer.
    pub const ALL: &[Self] = &[
        Self::Trackball,
        Self::Flight,
        Self::Drive,
        Self::Terrain,
        Self::Orbit,
        Self::FirstPerson,
    ];

    /// Returns the name in lower case, as the `osgish` command accepts it.
    pub fn label(self) -> &'static str {
        match self {
            Self::Trackball => "trackball",
            Self::Flight => "flight",
            Self::Drive => "drive",
            Self::Terrain => "terrain",
            Self::Orbit => "orbit",
            Self::FirstPerson => "firstperson",
        }
    }
}

/// One setting of a [`Pilot`](crate::Pilot). The variants from `Height` to `MaxSpeed` change the
/// drive manipulator's [`Body`](crate::Body).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Setting {
    /// The eye's height above the ground.
    Height(f64),
    /// The radius of the capsule in the [solid profile](DriveProfile::Solid).
    Radius(f64),
    /// The tallest step that the camera can climb in the solid profile.
    StepHeight(f64),
    /// The steepest slope that the camera can stand on in the solid profile, in degrees.
    SlopeDegrees(f64),
    /// The acceleration of a fall in the solid profile.
    Gravity(f64),
    /// The solid profile's maximum speed.
    MaxSpeed(f64),
    /// The input that controls the drive's pitch.
    Pitch(PitchMode),
    /// The rule that gives the up direction.
    LocalUp(LocalUp),
    /// The traversal mask.
    Mask(NodeMask),
}

/// The way in which the drive manipulator moves: like OSG 2.4, like OSG 3.6.5, or as a solid
/// capsule.
///
/// The OSG profiles differ as follows. `h` is the eye height, and `S` is the radius of the world's
/// bounding sphere.
///
/// | | `Osg3` | `Osg2` |
/// | --- | --- | --- |
/// | gap kept to obstacles | 2.5 h | 1.3 h |
/// | acceleration | 10 h | 0.01 S |
/// | speed with the pointer at the top of the window | h | 0.2 S |
/// | reversing into a wall | stops | jumps away from the wall, or is pulled through it |
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum DriveProfile {
    /// The drive of OSG 2.4.
    Osg2,
    /// The drive of OSG 3.6.5.
    #[default]
    Osg3,
    /// The controls of `Osg3` applied to a [`Walker`](crate::Walker), which slides along walls,
    /// climbs stairs and falls under gravity.
    ///
    /// The camera moves more slowly while it slides along a wall, and regains its speed when it
    /// leaves the wall. A head-on collision stops the camera, and the user must accelerate again.
    /// The view does not tilt with the ground, and its pitch is limited to 89° up or down.
    /// [`init`](crate::Manipulator::init) stops the camera without moving it.
    Solid,
}

impl DriveProfile {
    /// Every profile, oldest first.
    pub const ALL: &[Self] = &[Self::Osg2, Self::Osg3, Self::Solid];

    /// Returns the name in lower case, as the `osgish` command accepts it.
    pub fn label(self) -> &'static str {
        match self {
            Self::Osg2 => "osg2",
            Self::Osg3 => "osg3",
            Self::Solid => "solid",
        }
    }
}

/// The input that controls the drive's speed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[doc(alias = "SpeedControlMode")]
#[non_exhaustive]
pub enum SpeedMode {
    /// The left button accelerates, and the right button decelerates. The middle button, or left
    /// and right together, stops the camera.
    #[default]
    #[doc(alias = "USE_MOUSE_BUTTONS_FOR_SPEED")]
    Buttons,
    /// The pointer's vertical position in the window sets the speed.
    #[doc(alias = "USE_MOUSE_Y_FOR_SPEED")]
    Pointer,
}

/// The input that controls the drive's pitch, which tilts the view up or down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum PitchMode {
    /// The view tilts up while the up arrow or `9` is held, and down with the down arrow or `6`.
    #[default]
    #[doc(alias = "KEYBOARD_PITCH")]
    Keyboard,
    /// The pointer's vertical position sets the pitch. Moving the pointer up tilts the view down.
    #[doc(alias = "ABOSULTE_PITCH")]
    Absolute,
    /// The pointer's vertical position sets how fast the pitch changes. While the pointer is above
    /// the window's centre, the view tilts up.
    #[doc(alias = "INCREMENTAL_PITCH")]
    Incremental,
}
