//! A closure as a visitor.

use crate::error::SceneError;
use crate::traversal::Traversal;
use crate::visit::{Flow, Visit, VisitMut, Visitor, VisitorMut};

/// Calls the closure at each node of the traversal.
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

pub(crate) struct FnVisitorMut<F>(pub(crate) F);

impl<F: FnMut(&mut VisitMut<'_>) -> Result<Flow, SceneError>> VisitorMut for FnVisitorMut<F> {
    fn enter_node(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        self.0(visit)
    }
}
