//! Procedural demo scenes, and a scripted [`Tour`] that drives round any scene.
//!
//! The scenes are measured in metres, with z up. They are meant for trying osgish out, and their
//! details may change in any release.

mod hills;
mod machines;
mod materials;
mod tour;
mod town;

pub use hills::hills;
pub use tour::Tour;
pub use town::town;
