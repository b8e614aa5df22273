//! OpenSceneGraph's drive manipulator: a camera that rides over the ground and stops at obstacles.
//!
//! Start at [`DriveManipulator`]; OSG's movement step is `drive/step.rs`. Its solid profile moves a
//! [`Walker`], which an application with its own controls can use by itself.
//! OSG's other manipulators are in `standard/`, `animation_path/` and `key_switch.rs`, and a [`Pilot`] has the
//! viewer's six.
//!
//! Nothing here knows a window or a clock: [`Event`]s bring the input and the time, and a
//! [`CollisionWorld`] is lent for each call, so the scene may be edited between frames.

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
mod settings;
mod standard;
mod walker;
mod world;

pub use animation_path::{AnimationPath, AnimationPathManipulator};
pub use drive::DriveManipulator;
pub use error::SettingError;
pub use event::{Buttons, Event, EventKind, Input, Key, ScrollDirection};
pub use key_switch::KeySwitchManipulator;
pub use manipulator::{Manipulator, Response};
pub use pilot::Pilot;
pub use placement::Placement;
pub use record::{Contact, Probe, ProbeKind, StepRecord};
pub use settings::{Command, DriveProfile, ManipulatorKind, PitchMode, Setting, SpeedMode};
pub use standard::{FirstPersonManipulator, FlightManipulator, OrbitManipulator, OrbitStyle};
pub use walker::{Body, Walker};
pub use world::{Collision, CollisionWorld, Platform, SolidWorld, SurfacePoint};
