//! OpenSceneGraph's camera manipulators, and a character controller.
//!
//! A [`Manipulator`] converts input [`Event`]s into a camera pose. Start with
//! [`DriveManipulator`].
//!
//! | type | what it is |
//! | --- | --- |
//! | [`DriveManipulator`] | a camera that rides over the ground and stops at obstacles |
//! | [`OrbitManipulator`] | OSG's trackball, orbit and terrain manipulators |
//! | [`FirstPersonManipulator`] | a camera that looks around from a fixed eye |
//! | [`FlightManipulator`] | a camera that flies like an aeroplane |
//! | [`NodeTrackerManipulator`] | a camera that follows a moving node |
//! | [`AnimationPathManipulator`] | a camera that follows keyframes |
//! | [`KeySwitchManipulator`] | a set of manipulators, each selected by a key |
//! | [`Pilot`] | the viewer's six manipulators in one, with input that can be replayed |
//! | [`Walker`] | a character controller, used by the drive manipulator's [`DriveProfile::Solid`] |
//!
//! The drive manipulator's movement code, ported from OSG, is in `drive/step.rs`. The character
//! controller's algorithm is described in `walker/mod.rs`.
//!
//! The crate uses no window system and no clock, because events carry both the input and the time.
//! A manipulator borrows its [`CollisionWorld`] only for the length of a call, so you can edit the
//! scene between frames.

mod animation_path;
mod drive;
mod error;
mod event;
mod key_switch;
mod manipulator;
mod pilot;
mod placement;
mod pose;
mod record;
mod scene_clock;
mod settings;
mod standard;
mod walker;
mod world;

pub use animation_path::AnimationPathManipulator;
pub use drive::DriveManipulator;
pub use error::SettingError;
pub use event::{Buttons, Event, EventKind, Input, Key, ScrollDirection};
pub use key_switch::KeySwitchManipulator;
pub use manipulator::{Manipulator, Response};
pub use osgish_core::AnimationPath;
pub use pilot::Pilot;
pub use placement::Placement;
pub use record::{Contact, Probe, ProbeKind, StepRecord};
pub use settings::{Command, DriveProfile, ManipulatorKind, PitchMode, Setting, SpeedMode};
pub use standard::{
    FirstPersonManipulator, FlightManipulator, NodeTrackerManipulator, OrbitManipulator,
    OrbitStyle, RotationMode, TrackerMode,
};
pub use walker::{Body, Walker};
pub use world::{Collision, CollisionWorld, Platform, SolidWorld, SurfacePoint};
