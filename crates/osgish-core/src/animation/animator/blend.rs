//! The blending of several clips into one pose.

use std::collections::BTreeMap;

use crate::animation::TransformElement;
use crate::id::NodeId;

/// The values of the playing clips, by node and by the index of an element or a morph target.
#[derive(Default)]
pub(super) struct Pose {
    pub(super) elements: BTreeMap<(NodeId, usize), Blend<TransformElement>>,
    pub(super) weights: BTreeMap<(NodeId, usize), Blend<f64>>,
}

/// A running weighted mean. It is built by interpolation, so that it works for rotations too.
pub(super) struct Blend<T> {
    mean: Option<T>,
    total_weight: f64,
    /// Whether one of the values has jumped since the previous update (see `../jump.rs`).
    pub(super) has_jumped: bool,
}

impl<T: Copy> Blend<T> {
    pub(super) fn add(&mut self, value: T, weight: f64, interpolate: fn(T, T, f64) -> T) {
        self.total_weight += weight;
        let share = weight / self.total_weight;
        self.mean = Some(
            self.mean
                .map_or(value, |mean| interpolate(mean, value, share)),
        );
    }

    /// Returns the mean, with `rest` making up a total weight of 1.
    pub(super) fn over(&self, rest: T, interpolate: fn(T, T, f64) -> T) -> T {
        match self.mean {
            Some(mean) if self.total_weight >= 1.0 => mean,
            Some(mean) => interpolate(rest, mean, self.total_weight),
            None => rest,
        }
    }
}

impl<T> Default for Blend<T> {
    fn default() -> Self {
        Self {
            mean: None,
            total_weight: 0.0,
            has_jumped: false,
        }
    }
}
