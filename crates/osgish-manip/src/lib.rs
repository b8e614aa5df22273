//! OpenSceneGraph's drive manipulator: a camera that rides over the ground and stops at obstacles.
//!
//! Start at [`DriveManipulator`]; the movement step itself is `drive/step.rs`.
//! Nothing here knows a window or a clock: [`Event`]s bring the input and the time, and a
//! [`CollisionWorld`] is lent for each call, so the scene may be edited between frames.

mod aim;
mod drive;
mod error;
mod event;
mod manipulator;
mod world;

pub use drive::{
    Contact, DriveManipulator, DriveProfile, PitchMode, Probe, ProbeKind, SpeedMode, StepRecord,
};
pub use error::SettingError;
pub use event::{Buttons, Event, EventKind, Input, Key, ScrollDirection};
pub use manipulator::{Manipulator, Response};
pub use world::{CollisionWorld, SurfacePoint};
