//! The subcommands whose positions may be in map coordinates or in degrees: the terrain queries
//! `height`, `sight`, `slice` and `viewshed`, and `distance`.

mod distance;
mod height;
mod options;
mod rows;
mod sight;
mod slice;
mod viewshed;

pub(crate) use distance::Distance;
pub(crate) use height::Height;
pub(crate) use sight::Sight;
pub(crate) use slice::Slice;
pub(crate) use viewshed::Viewshed;
