//! Ready-made visitors and graph utilities.
//!
//! They use only the public API. `tests/public_toolkit.rs` checks this by compiling this module as
//! part of a separate crate.

mod closures;
mod coordinate_systems;
mod copy;
mod cull;
mod mesh;
mod optimize;
mod paths;
mod print;
mod smooth;
mod statistics;

pub use closures::FnVisitor;
pub(crate) use closures::FnVisitorMut;
pub use coordinate_systems::top_coordinate_systems;
pub use copy::Copies;
pub(crate) use copy::SubgraphCopy;
pub use cull::{Cull, Draw};
pub use optimize::Optimizer;
pub(crate) use paths::paths_to;
pub(crate) use print::write_graph;
pub use print::{TreeLine, escape_control, write_tree};
pub use smooth::Smoother;
pub use statistics::Statistics;
