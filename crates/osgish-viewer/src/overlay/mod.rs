//! What the viewer draws over the scene.

pub(crate) mod hud;
pub(crate) mod markers;
mod text;
