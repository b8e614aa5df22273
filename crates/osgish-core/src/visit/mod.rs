//! Visitors. Read [`Visitor`], then [`Traversal`]; `walk.rs` is the loop under both kinds.

mod path;
#[doc(hidden)]
mod path_key;
mod traversal;
mod visitor;
mod visitor_mut;
mod walk;

pub use path::NodePath;
pub use path_key::PathKey;
pub use traversal::{LodSelection, Traversal, TraversalMode};
pub use visitor::{Flow, Visit, Visitor, resume_walk};
pub(crate) use visitor_mut::walk_mut;
pub use visitor_mut::{VisitMut, VisitorMut};
