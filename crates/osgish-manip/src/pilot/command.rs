use nalgebra::Vector2;
use osgish_core::NodeMask;
use osgish_intersect::LocalUp;

use crate::{DriveProfile, PitchMode, Placement};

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
