//! Pictures with axes. What each has around it is in `figure.rs`, and `page.rs` makes files of them.

mod axis;
mod drive;
mod figure;
mod page;
mod relief;
mod slice;
mod viewshed;

pub use drive::{DrivePlot, Track};
pub use slice::plot_slice;
pub use viewshed::plot_viewshed;
