//! Adapters that turn a closure into a visitor.

use crate::error::SceneError;
use crate::traversal::Traversal;
use crate::visit::{Flow, Visit, VisitMut, Visitor, VisitorMut};

/// A visitor that calls a closure at each node of a traversal.
#[derive(Debug)]
pub struct FnVisitor<F>(pub Traversal, pub F);

impl<F: FnMut(&Visit<'_>) -> Flow> Visitor for FnVisitor<F> {
    fn traversal(&self) -> Traversal {
        self.0.clone()
    }

    fn enter_node(&mut self, visit: &Visit<'_>) -> Flow {
        self.1(visit)
    }
}

/// An editing visitor that calls a closure once at each node.
pub(crate) struct FnVisitorMut<F>(pub(crate) F);

impl<F: FnMut(&mut VisitMut<'_>) -> Result<Flow, SceneError>> VisitorMut for FnVisitorMut<F> {
    fn enter_node(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        self.0(visit)
    }
}
