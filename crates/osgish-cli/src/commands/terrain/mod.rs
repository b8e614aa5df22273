//! The terrain subcommands: `height`, `sight`, `slice` and `viewshed`.

mod height;
mod options;
mod rows;
mod sight;
mod slice;
mod viewshed;

pub(crate) use height::Height;
pub(crate) use sight::Sight;
pub(crate) use slice::Slice;
pub(crate) use viewshed::Viewshed;
