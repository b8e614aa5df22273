//! OpenSceneGraph's drive manipulator: a camera that rides over the ground and stops at obstacles.
//!
//! Start at [`DriveManipulator`]; OSG's movement step is `drive/step.rs`. Its solid profile moves a
//! [`Walker`], which an application with its own controls can use by itself.
//! Nothing here knows a window or a clock: [`Event`]s bring the input and the time, and a
//! [`CollisionWorld`] is lent for each call, so the scene may be edited between frames.

mod aim;
mod drive;
mod error;
mod event;
mod manipulator;
mod record;
mod walker;
mod world;

pub use drive::{DriveManipulator, DriveProfile, PitchMode, SpeedMode};
pub use error::SettingError;
pub use event::{Buttons, Event, EventKind, Input, Key, ScrollDirection};
pub use manipulator::{Manipulator, Response};
pub use record::{Contact, Probe, ProbeKind, StepRecord};
pub use walker::{Body, Walker};
pub use world::{Collision, CollisionWorld, Platform, SolidWorld, SurfacePoint};
