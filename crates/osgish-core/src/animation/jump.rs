//! Tells an animation's jumps from its motion.
//!
//! A character controller treats a change of matrix as motion, which pushes or carries the
//! character. An animation that jumps, for example from the end of a loop to its start, marks its
//! node as [teleported](crate::NodeMut::mark_teleported) instead.

use nalgebra::Matrix4;

use super::{Curve, Keyframes, TransformElement};

/// The largest difference between two numbers that is not a jump. It allows for a loop whose last
/// keyframe repeats its first only to the precision of an `f32`.
const MAX_LOOP_GAP: f64 = 1e-4;

/// Returns whether going from one matrix straight to another is a jump.
pub(super) fn is_jump(from: &Matrix4<f64>, to: &Matrix4<f64>) -> bool {
    (from - to).amax() > MAX_LOOP_GAP
}

/// Returns whether an element jumps if its curve goes from one time straight to another.
pub(super) fn is_element_jump(element: &TransformElement, curve: &Curve, times: [f64; 2]) -> bool {
    let [from, to] = times.map(|time| element.driven_by(curve, time));
    from.zip(to)
        .is_some_and(|(from, to)| is_jump(&from.matrix(), &to.matrix()))
}

/// Returns whether a morph weight jumps if it goes from one time straight to another.
pub(super) fn is_weight_jump(keys: &Keyframes<f64>, [from, to]: [f64; 2]) -> bool {
    (keys.value_at(from) - keys.value_at(to)).abs() > MAX_LOOP_GAP
}
