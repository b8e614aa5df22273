//! Converts animation paths and spins to nested glTF nodes.

use std::io;

use nalgebra::{Matrix4, UnitQuaternion, Vector3};
use osgish_core::TransformElement::{Rotation, Scale, Translation};
use osgish_core::{AnimationPathCallback, Curve, Keyframes, Spin, Transform, TransformElement};

use super::timeline::Timeline;
use super::track::{STEPS_PER_CURVED_SPAN, Track, resample};
use super::trs::{TrsChain, decompose, has_shear};
use crate::export::{KeyframeBudget, inverse_scale};

/// Returns nodes that turn as a spin turns `transform`, or `None` if that cannot be known.
pub(super) fn spin_chain(
    spin: &Spin,
    transform: &Transform,
    budget: &mut KeyframeBudget,
) -> io::Result<Option<TrsChain>> {
    let mut chain = TrsChain::default();
    let mut start = transform.matrix();

    // A matrix that does not fit in a path gets a node of its own.
    if spin.to_path(&start).is_none() {
        chain.push_matrix(&start);
        start = Matrix4::identity();
    }
    let Some(callback) = spin.to_path(&start) else {
        return Ok(None);
    };
    push_path(&mut chain, &callback, &Transform::new(start), budget)?;
    Ok(Some(chain))
}

/// Returns the number of keyframes that [`push_path`] copies, which the caller must charge.
pub(super) fn copied_key_count(callback: &AnimationPathCallback) -> usize {
    3 * callback.path.keys().len()
}

/// Appends nodes that move as a path moves `transform`.
pub(super) fn push_path(
    chain: &mut TrsChain,
    callback: &AnimationPathCallback,
    transform: &Transform,
    budget: &mut KeyframeBudget,
) -> io::Result<()> {
    let keys = callback.path.scaled_keys();
    let (Ok(positions), Ok(rotations), Ok(scales)) = (
        Keyframes::<Vector3<f64>>::linear(
            keys.clone().map(|key| (key.0, key.1.translation.vector)),
        ),
        Keyframes::<UnitQuaternion<f64>>::linear(keys.clone().map(|key| (key.0, key.1.rotation))),
        Keyframes::<Vector3<f64>>::linear(keys.map(|(time, _, scale)| (time, scale))),
    ) else {
        chain.push_matrix(&transform.matrix());
        return Ok(());
    };

    // Any values will do for the elements here, because the curves replace them.
    let translation = |keys| (Translation(Vector3::zeros()), Curve::Vector(keys));
    let rotation = |keys| (Rotation(Default::default()), Curve::Rotation(keys));
    let scale = |keys| (Scale(Vector3::zeros()), Curve::Vector(keys));
    let mut stack = Vec::new();
    if callback.is_inverse {
        let steps = |from, to| if from == to { 1 } else { STEPS_PER_CURVED_SPAN };
        let unscale = scale(resample(budget, &scales, steps, inverse_scale)?);
        let unrotate = rotation(resample(budget, &rotations, |_, _| 1, |q| q.inverse())?);
        let untranslate = translation(resample(budget, &positions, |_, _| 1, |p| -p)?);
        stack.extend([unscale.clone(), unrotate.clone(), untranslate]);

        // OSG inverts each part of a position-attitude transform separately. That keeps the
        // inverse's translation, but swaps its rotation and scale.
        let is_uneven = scales
            .keys()
            .any(|(_, factors)| factors.min() != factors.max());
        if transform.position_attitude().is_some() && is_uneven {
            stack.extend([rotation(rotations), scale(scales), unrotate, unscale]);
        }
    } else {
        stack.extend([translation(positions), rotation(rotations), scale(scales)]);
    }

    // Until the animation plays, the nodes keep the stored matrix if they can hold it.
    let timeline = Timeline::from_path(callback);
    let [first_time, _] = timeline.keyframe_times([0.0; 2]);
    let stored = transform
        .matrix()
        .prepend_translation(&callback.pivot.coords);
    let (offset, attitude, factors) = decompose(&stored);
    let stored_stack = [Translation(offset), Rotation(attitude), Scale(factors)];
    let keeps_stored = !callback.is_inverse && !has_shear(&stored);

    for (index, (element, curve)) in stack.into_iter().enumerate() {
        let rest = if keeps_stored {
            stored_stack[index]
        } else {
            element.driven_by(&curve, first_time).unwrap_or(element)
        };
        let mut times = callback.path.keys().map(|(time, _)| time);
        let moves = times.any(|time| differs(rest, &curve, time));
        let tracks = moves.then_some((None, Track { curve, timeline }));
        chain.push(rest, tracks.into_iter().collect(), budget)?;
    }
    chain.push(Translation(-callback.pivot.coords), Vec::new(), budget)
}

fn differs(element: TransformElement, curve: &Curve, time: f64) -> bool {
    element.driven_by(curve, time) != Some(element)
}
