//! Builds the list of [`Draw`]s that the ray caster and the viewer both render. A draw is one
//! instance of a geometry, with its matrix, material and camera.

use osgish_core::{Cull, Draw, Flow, Scene, Traversal, Visit, Visitor};

use crate::error::RenderError;
use crate::limits::MAX_INSTANCES;

/// Runs the `cull` visitor over the scene, and returns the visitor with its list of draws filled
/// in.
///
/// # Errors
/// Returns [`RenderError::TooManyInstances`] if the list would have more than two million draws.
pub fn cull_scene(scene: &Scene, cull: Cull) -> Result<Cull, RenderError> {
    let mut visitor = LimitedCull { cull };
    scene.accept(&mut visitor);
    if visitor.is_over_limit() {
        return Err(RenderError::TooManyInstances);
    }
    Ok(visitor.cull)
}

/// Splits a cull's draws into layers: first the draws that use the cull's own camera, then those of
/// each camera node.
///
/// A layer is a run of draws that share one camera. It is never empty.
pub fn split_layers(draws: &[Draw]) -> impl DoubleEndedIterator<Item = &[Draw]> {
    draws.chunk_by(|a, b| std::ptr::eq(a.camera(), b.camera()))
}

/// A [`Cull`] that stops its traversal once it has listed more than [`MAX_INSTANCES`] draws.
struct LimitedCull {
    cull: Cull,
}

impl LimitedCull {
    fn is_over_limit(&self) -> bool {
        self.cull.draws().len() > MAX_INSTANCES
    }
}

impl Visitor for LimitedCull {
    fn traversal(&self) -> Traversal {
        self.cull.traversal()
    }

    fn enter_node(&mut self, visit: &Visit<'_>) -> Flow {
        if self.is_over_limit() {
            return Flow::Stop;
        }
        visit.dispatch(&mut self.cull)
    }

    fn leave_node(&mut self, visit: &Visit<'_>) {
        self.cull.leave_node(visit);
    }
}
