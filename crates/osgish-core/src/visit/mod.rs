//! Graph traversal with visitors.
//!
//! `visitor.rs` defines the two visitor traits. `walk.rs` is the depth-first walk, and `accept.rs`
//! connects the walk to a visitor. A visitor's methods are called *hooks*, and `context.rs` defines
//! the types that are passed to them.

mod accept;
mod context;
mod path;
mod path_key;
mod visitor;
mod walk;

pub use accept::resume_walk;
pub use context::{Visit, VisitMut};
pub use path::NodePath;
pub use path_key::PathKey;
pub use visitor::{Visitor, VisitorMut};
pub use walk::Flow;
