//! Visitors. Read [`Visitor`], then [`Traversal`](crate::Traversal); `walk.rs` is the loop under both kinds.

mod accept;
mod path;
#[doc(hidden)]
mod path_key;
mod visitor;
mod visitor_mut;
mod walk;

pub use path::NodePath;
pub use path_key::PathKey;
pub use visitor::{Flow, Visit, Visitor, resume_walk};
pub use visitor_mut::{VisitMut, VisitorMut};
