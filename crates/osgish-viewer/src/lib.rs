//! An interactive window for driving through a scene and picking its objects. Start with
//! [`Viewer`].
//!
//! In the source, `window.rs` runs winit's event loop. `controls/` translates keyboard and mouse
//! input into events, and `session.rs` applies those events to the [`View`]. For each frame,
//! `overlay/` builds two small scenes for the markers and the text, and `screen.rs` culls them
//! together with the main scene. `gpu/` renders the resulting draw lists, and is the only module
//! that uses wgpu.

mod camera_path;
mod clock;
mod controls;
mod error;
mod gpu;
mod highlight;
mod manipulators;
mod overlay;
mod paged_world;
mod pick;
mod save;
mod screen;
mod session;
mod spawn;
mod view;
mod viewer;
mod window;

pub use error::ViewerError;
pub use view::View;
pub use viewer::Viewer;
