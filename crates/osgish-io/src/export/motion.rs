//! The code that the writers of motion share.

use std::{io, iter};

use nalgebra::Vector3;
use osgish_core::{Animator, Curve, NodeRef};

use super::Export;
use crate::files::too_large_io_error;

/// The maximum number of keyframes that a writer makes. Copying, unrolling and resampling multiply
/// the keyframes, so a small scene could otherwise exhaust the memory.
const MAX_KEYFRAMES: usize = 1 << 25;

/// The number of keyframes that have been made for a file.
#[derive(Default)]
pub(crate) struct KeyframeBudget(usize);

impl KeyframeBudget {
    /// Counts keyframes before they are made.
    ///
    /// # Errors
    /// If the total would be more than [`MAX_KEYFRAMES`].
    pub(crate) fn charge(&mut self, count: usize) -> io::Result<()> {
        self.0 = self.0.saturating_add(count);
        if self.0 > MAX_KEYFRAMES {
            let cause = format!("the animations would need more than {MAX_KEYFRAMES} keyframes");
            return Err(too_large_io_error(cause));
        }
        Ok(())
    }
}

impl Export {
    /// Warns if a clip other than the first is playing, which no format can store.
    pub(crate) fn warn_of_playing_clips(&mut self, animator: &Animator) {
        let is_playing = |clip: usize| animator.weight(clip).is_ok_and(|weight| weight > 0.0);
        if (1..animator.clips().len()).any(is_playing) {
            self.warn("the choice of the clips that are playing is left out");
        }
    }
}

pub(crate) fn key_count(curve: &Curve) -> usize {
    match curve {
        Curve::Scalar(keys) => keys.keys().len(),
        Curve::Vector(keys) => keys.keys().len(),
        Curve::Rotation(keys) => keys.keys().len(),
        Curve::Matrix(keys) => keys.keys().len(),
        _ => 1,
    }
}

/// Returns the reciprocal of each factor, or 0 for a factor that has none.
pub(crate) fn inverse_scale(factors: Vector3<f64>) -> Vector3<f64> {
    let invert = |factor: f64| factor.is_normal().then(|| factor.recip());
    factors.map(|factor| invert(factor).unwrap_or(0.0))
}

/// Returns a node and its ancestors through first parents, up to the first node that ignores its
/// parent's matrix. A [`Skin`](osgish_core::Skin) measures its joints along this chain.
pub(crate) fn first_ancestors(node: NodeRef<'_>) -> impl Iterator<Item = NodeRef<'_>> {
    iter::successors(Some(node), |node| {
        node.parents().next().filter(|_| !node.is_absolute())
    })
}
