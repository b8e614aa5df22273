//! A window on a scene, to drive through it and pick in it. Start at [`Viewer`].
//!
//! `window.rs` has winit's loop. `controls/` turns what the user does into events, which
//! `session.rs` plays on the [`View`]. `screen.rs` culls the scene, and two more from `markers.rs`
//! and `overlay.rs`. `gpu/` draws those lists, and is the only part that knows wgpu.

mod controls;
mod error;
mod gpu;
mod overlay;
mod screen;
mod session;
mod spawn;
mod view;
mod viewer;
mod window;

pub use error::ViewerError;
pub use view::View;
pub use viewer::Viewer;
