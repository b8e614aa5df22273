//! The rest pose of an animated transform.

use std::mem::discriminant;

use nalgebra::Matrix4;

use crate::animation::TransformElement;
use crate::animation::stack::default_stack;
use crate::node::Transform;

/// A transform's stack as it is when no clip drives it.
#[derive(Clone, Debug)]
pub(super) struct RestPose {
    pub(super) stack: Vec<TransformElement>,
    /// The stack that the animator last gave the transform, and the matrix that resulted.
    pub(super) applied: Option<(Vec<TransformElement>, Matrix4<f64>)>,
}

impl RestPose {
    pub(super) fn new(stack: Vec<TransformElement>) -> Self {
        Self {
            stack,
            applied: None,
        }
    }

    /// Takes over the application's edits to the elements that no clip was driving.
    ///
    /// This is possible only for a stack of the default form, because a matrix cannot be split into
    /// any other.
    pub(super) fn adopt_edits(&mut self, transform: &Transform) {
        let Some((applied, matrix)) = &self.applied else {
            return;
        };
        if transform.matrix() == *matrix {
            return;
        }
        let mut edited = default_stack(transform);
        let is_default_form = self.stack.len() <= edited.len()
            && self
                .stack
                .iter()
                .zip(&edited)
                .all(|(a, b)| discriminant(a) == discriminant(b));
        if !is_default_form {
            return;
        }
        for ((edited, &rest), &applied) in edited.iter_mut().zip(&self.stack).zip(applied) {
            if applied != rest {
                *edited = rest;
            }
        }
        self.stack = edited;
    }
}
