mod accept;
mod context;
mod path;
#[doc(hidden)]
mod path_key;
mod visitor;
mod walk;

pub use accept::resume_walk;
pub use context::{Visit, VisitMut};
pub use path::NodePath;
pub use path_key::PathKey;
pub use visitor::{Visitor, VisitorMut};
pub use walk::Flow;
