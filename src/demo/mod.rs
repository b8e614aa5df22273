//! Scenes made in code, in metres, and a script that drives round any scene.
//!
//! They are for trying things out, and their details may change from one version to the next.

mod hills;
mod materials;
mod tour;
mod town;

pub use hills::hills;
pub use tour::Tour;
pub use town::town;
