//! Turns the stacks of animated transforms and of bones into callbacks with named elements.

use std::io;

use nalgebra::{Matrix4, Vector3};
use osgish_core::{Animator, Curve, NodeRef, TransformElement};

use super::clips::{KEYFRAMES_PER_ADDED_CHANNEL, Track, matrix_error};
use super::keys::{map_points, resample};
use super::{Callback, Names, Planner, Role};
use crate::export::{KeyframeBudget, inverse_scale, key_count};

/// The largest error that rounding a translation to `f32` may cause. Beyond it, the translation is
/// written relative to a matrix element, which has `f64` precision.
const MAX_TRANSLATION_ERROR: f64 = 1e-4;

/// A transform's rest pose as a product of elements, and the channels that drive them.
#[derive(Clone)]
pub(super) struct Stack {
    elements: Vec<TransformElement>,
    tracks: Vec<Track>,
}

/// The content of an `UpdateMatrixTransform` or an `UpdateBone`.
pub(crate) struct NamedStack {
    pub(crate) name: String,
    pub(crate) elements: Vec<(String, TransformElement)>,
}

impl Stack {
    pub(super) fn new(elements: Vec<TransformElement>) -> Self {
        let tracks = Vec::new();
        Self { elements, tracks }
    }

    /// Returns a stack that has one fixed matrix.
    pub(super) fn fixed(matrix: Matrix4<f64>) -> Self {
        let element = (matrix != Matrix4::identity()).then_some(TransformElement::Matrix(matrix));
        Self::new(element.into_iter().collect())
    }

    /// Adds a track, unless it has no effect because its curve does not fit its element.
    pub(super) fn add_track(&mut self, track: Track) {
        let element = self.elements.get(track.index);
        if element.is_some_and(|element| element.driven_by(&track.curve, 0.0).is_some()) {
            self.tracks.push(track);
        }
    }

    pub(super) fn is_driven(&self) -> bool {
        !self.tracks.is_empty()
    }

    /// Returns the number of keyframes to charge for a copy of the stack's channels.
    pub(super) fn copy_cost(&self) -> usize {
        let cost = |track: &Track| KEYFRAMES_PER_ADDED_CHANNEL + key_count(&track.curve);
        self.tracks.iter().map(cost).sum()
    }

    pub(super) fn rest_matrix(&self) -> Matrix4<f64> {
        self.elements.iter().map(TransformElement::matrix).product()
    }

    /// Returns whether the matrix is singular at rest, or at the start of some clip.
    pub(super) fn starts_singular(&self) -> bool {
        let started = |track: &Track| self.elements[track.index].driven_by(&track.curve, 0.0);
        let mut elements =
            (self.elements.iter().copied()).chain(self.tracks.iter().flat_map(started));
        elements.any(|element| !element.matrix().determinant().is_normal())
    }

    /// Returns the stack whose matrix is the inverse of this one's at all times. Whatever has no
    /// inverse becomes 0.
    pub(super) fn inverse(&self, budget: &mut KeyframeBudget) -> io::Result<Self> {
        let mut inverse = Self::new(self.elements.iter().rev().map(inverse_element).collect());
        for track in &self.tracks {
            if let Some(curve) = inverse_curve(&self.elements[track.index], &track.curve, budget)? {
                inverse.tracks.push(Track {
                    index: self.elements.len() - 1 - track.index,
                    curve,
                    ..*track
                });
            }
        }
        Ok(inverse)
    }
}

impl Planner<'_> {
    pub(super) fn plan_stacks(&mut self) {
        for node in self.tree.nodes() {
            let role = self.plan.node(node).role;
            if role == Some(Role::Skeleton) {
                let callbacks = &mut self.plan.node_mut(node).callbacks;
                callbacks.push(Callback::UpdateSkeleton);
            }

            // OSG passes a bone's matrix on to its skins only if the bone has a stack.
            if let Some(Role::Bone(bone)) = role {
                let name = self.plan.bones[bone].name.clone();
                let stack = self.name_stack(self.stack_or_default(node), &name, node);
                let callbacks = &mut self.plan.node_mut(node).callbacks;
                callbacks.push(Callback::UpdateBone(stack));
            } else if let Some(stack) = self.stacks.remove(&node.id()) {
                let stack = self.name_stack(stack, node.name().unwrap_or("transform"), node);
                let plan = self.plan.node_mut(node);
                plan.role.get_or_insert(Role::MatrixTransform);
                plan.callbacks.push(Callback::UpdateMatrixTransform(stack));
            }
        }
    }

    /// Returns the stack that an animator gives a node, or else a stack with the node's matrix.
    pub(super) fn stack_or_default(&self, node: NodeRef<'_>) -> Stack {
        let stored = self.stacks.get(&node.id()).cloned();
        stored
            .or_else(|| Animator::default().stack(node).map(Stack::new))
            .unwrap_or_else(|| Stack::fixed(node.world_matrix(&Matrix4::identity())))
    }

    /// Names a stack and its elements, and adds its tracks to their animations. The callback will
    /// be on `place` or in a wrapper of `place`.
    pub(super) fn name_stack(
        &mut self,
        stack: Stack,
        wanted_name: &str,
        place: NodeRef<'_>,
    ) -> NamedStack {
        let mut tracks_by_element = vec![Vec::new(); stack.elements.len()];
        for track in stack.tracks {
            tracks_by_element[track.index].push(track);
        }

        let name = self.callback_names.take(wanted_name);
        let mut element_names = Names::default();
        let mut elements = Vec::new();
        for (mut element, mut tracks) in stack.elements.into_iter().zip(tracks_by_element) {
            if let TransformElement::Translation(rest) = &mut element
                && let Some(origin) = split_off_origin(rest, &mut tracks)
            {
                let matrix = TransformElement::Matrix(Matrix4::new_translation(&origin));
                elements.push((element_names.take("origin"), matrix));
            }
            let element_name = element_names.take(usual_name(&element));
            for track in tracks {
                self.add_channel(track, &element_name, &name, place);
            }
            elements.push((element_name, element));
        }
        NamedStack { name, elements }
    }
}

/// Returns the name that OSG's own importers give an element of this kind.
fn usual_name(element: &TransformElement) -> &'static str {
    match element {
        TransformElement::Translation(_) => "translate",
        TransformElement::Rotation(_) => "quaternion",
        TransformElement::Scale(_) => "scale",
        TransformElement::AxisAngle(..) => "rotate",
        _ => "matrix",
    }
}

/// If `f32` is too coarse for a translation or its tracks, makes them relative to a nearby origin
/// and returns that origin.
fn split_off_origin(rest: &mut Vector3<f64>, tracks: &mut [Track]) -> Option<Vector3<f64>> {
    let curves = tracks.iter().filter_map(|track| match &track.curve {
        Curve::Vector(keys) => Some(keys),
        _ => None,
    });
    let key_values = curves.clone().flat_map(|keys| keys.keys().map(|key| key.1));
    let values: Vec<Vector3<f64>> = key_values.chain([*rest]).collect();
    let origin = *values.first().filter(|first| first.amax() > 0.0)?;
    if values
        .iter()
        .all(|value| (value.cast::<f32>().cast() - value).amax() <= MAX_TRANSLATION_ERROR)
    {
        return None;
    }

    let moved: Vec<_> = curves
        .map(|keys| map_points(keys, |point| point - origin))
        .collect::<Option<_>>()?;
    for (track, keys) in tracks.iter_mut().zip(moved) {
        track.curve = Curve::Vector(keys);
    }
    *rest -= origin;
    Some(origin)
}

fn inverse_element(element: &TransformElement) -> TransformElement {
    match *element {
        TransformElement::Translation(offset) => TransformElement::Translation(-offset),
        TransformElement::Rotation(rotation) => TransformElement::Rotation(rotation.inverse()),
        TransformElement::Scale(factors) => TransformElement::Scale(inverse_scale(factors)),
        TransformElement::AxisAngle(axis, angle) => TransformElement::AxisAngle(axis, -angle),
        _ => TransformElement::Matrix(inverse_matrix(element.matrix())),
    }
}

fn inverse_curve(
    element: &TransformElement,
    curve: &Curve,
    budget: &mut KeyframeBudget,
) -> io::Result<Option<Curve>> {
    Ok(match curve {
        Curve::Scalar(keys) => map_points(keys, |angle| -angle).map(Curve::Scalar),
        Curve::Vector(keys) if matches!(element, TransformElement::Scale(_)) => {
            let error =
                |a: Vector3<f64>, b: Vector3<f64>| (a - b).component_mul(&inverse_scale(b)).amax();
            resample(keys, inverse_scale, error, budget)?.map(Curve::Vector)
        }
        Curve::Vector(keys) => map_points(keys, |offset| -offset).map(Curve::Vector),
        Curve::Rotation(keys) => map_points(keys, |point| point.conjugate()).map(Curve::Rotation),
        Curve::Matrix(keys) => {
            resample(keys, inverse_matrix, matrix_error, budget)?.map(Curve::Matrix)
        }
        _ => None,
    })
}

fn inverse_matrix(matrix: Matrix4<f64>) -> Matrix4<f64> {
    matrix.try_inverse().unwrap_or_default()
}
