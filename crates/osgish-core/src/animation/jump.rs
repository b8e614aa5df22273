//! Tells an animation's jumps from its motion.
//!
//! A character controller treats a change of matrix as motion, which pushes or carries the
//! character. An animation that jumps, for example from the end of a loop to its start, marks its
//! node as [teleported](crate::NodeMut::mark_teleported) instead.

use nalgebra::Matrix4;

/// The largest difference between two matrices that is not a jump. It allows for a loop whose last
/// keyframe repeats its first only to the precision of an `f32`.
const MAX_LOOP_GAP: f64 = 1e-4;

/// Returns whether going from one matrix straight to another is a jump.
pub(super) fn is_jump(from: &Matrix4<f64>, to: &Matrix4<f64>) -> bool {
    (from - to).amax() > MAX_LOOP_GAP
}
