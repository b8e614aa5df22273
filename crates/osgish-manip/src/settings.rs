use nalgebra::Vector2;
use osgish_core::NodeMask;
use osgish_intersect::LocalUp;

use crate::placement::Placement;

/// What a [`Pilot`](crate::Pilot) can be told beside the user's input.
/// [`Input::command`](crate::Input::command) makes an event of it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Command {
    /// Stop, and put the camera here.
    Place(Placement),
    /// Give the camera, where it is, to this manipulator.
    Manipulator(ManipulatorKind),
    /// Drive in this way from here on.
    Profile(DriveProfile),
    /// Change a setting.
    Set(Setting),
    /// From now on go right by x and forward by y, where 1 is a brisk pace. Zero stops.
    Walk(Vector2<f64>),
}

/// One of a [`Pilot`](crate::Pilot)'s manipulators.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ManipulatorKind {
    /// An [`OrbitManipulator`](crate::OrbitManipulator) that turns any way up.
    Trackball,
    /// The [`FlightManipulator`](crate::FlightManipulator).
    Flight,
    /// The [`DriveManipulator`](crate::DriveManipulator).
    #[default]
    Drive,
    /// An orbit round a point on the ground.
    Terrain,
    /// An orbit with a level horizon.
    Orbit,
    /// The [`FirstPersonManipulator`](crate::FirstPersonManipulator).
    FirstPerson,
}

impl ManipulatorKind {
    /// All of them, in the order of the number keys in OSG's viewer.
    pub const ALL: &[Self] = &[
        Self::Trackball,
        Self::Flight,
        Self::Drive,
        Self::Terrain,
        Self::Orbit,
        Self::FirstPerson,
    ];

    /// Its name in lower case, as the `osgish` command takes it.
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

/// A measure of the driver's [`Body`](crate::Body), a mode, or a way to look at the world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Setting {
    /// The eye's height.
    Height(f64),
    /// The solid body's radius.
    Radius(f64),
    /// The highest step that it climbs.
    StepHeight(f64),
    /// The steepest ground that it stands on.
    SlopeDegrees(f64),
    /// The acceleration of its fall.
    Gravity(f64),
    /// Its top speed.
    MaxSpeed(f64),
    /// What tilts the driver's view.
    Pitch(PitchMode),
    /// Which way is up.
    LocalUp(LocalUp),
    /// The traversal mask.
    Mask(NodeMask),
}

/// How the drive moves: as one of two versions of OSG does, or as a solid body.
///
/// With `h` the eye height and `S` the radius of the world's sphere:
///
/// | | `Osg3` | `Osg2` |
/// | --- | --- | --- |
/// | gap kept to obstacles | 2.5 h | 1.3 h |
/// | acceleration | 10 h | 0.01 S |
/// | speed with the pointer at the top | h | 0.2 S |
/// | reversing into a wall | stops | hops away from it, or is pulled through |
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DriveProfile {
    /// OSG 2.4, whose `DriveManipulator.cpp` these pages call *the listing*.
    Osg2,
    /// OSG 3.6.5.
    #[default]
    Osg3,
    /// The controls of `Osg3` on a [`Walker`](crate::Walker), which slides along walls, climbs stairs
    /// and falls under gravity.
    ///
    /// Sliding keeps the speed that was commanded, and a head-on stop clears it. The view is level,
    /// and its pitch stops a degree short of straight up and down. Init stops it where it is.
    Solid,
}

impl DriveProfile {
    /// All of them, the oldest first.
    pub const ALL: &[Self] = &[Self::Osg2, Self::Osg3, Self::Solid];

    /// Its name in lower case, as the `osgish` command takes it.
    pub fn label(self) -> &'static str {
        match self {
            Self::Osg2 => "osg2",
            Self::Osg3 => "osg3",
            Self::Solid => "solid",
        }
    }
}

/// What sets the drive's speed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[doc(alias = "SpeedControlMode")]
#[non_exhaustive]
pub enum SpeedMode {
    /// The left button speeds up, the right slows down, and the middle or both stop.
    #[default]
    #[doc(alias = "USE_MOUSE_BUTTONS_FOR_SPEED")]
    Buttons,
    /// The pointer's height is the speed.
    #[doc(alias = "USE_MOUSE_Y_FOR_SPEED")]
    Pointer,
}

/// What tilts the drive's view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PitchMode {
    /// The up and down arrows, or `9` and `6`, while they are held.
    #[default]
    #[doc(alias = "KEYBOARD_PITCH")]
    Keyboard,
    /// The pointer's height is the pitch, with the top looking down.
    #[doc(alias = "ABOSULTE_PITCH")]
    Absolute,
    /// The pointer's height is the rate of pitch, with the top looking up.
    #[doc(alias = "INCREMENTAL_PITCH")]
    Incremental,
}
