//! Translates keyboard and mouse input into events and commands for the
//! [`Pilot`](osgish_manip::Pilot), which controls the camera.

mod handover;
mod keys;
mod pointer;
#[cfg(test)]
mod tests;

pub(crate) use keys::{DisplayOptions, Keys};
pub(crate) use pointer::{Click, Pointer};
