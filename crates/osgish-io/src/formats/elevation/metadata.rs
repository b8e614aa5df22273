//! A grid's metadata, from its own file or from a side file.

use super::layout::Placement;
use super::system::System;

/// Each field is `None` unless it is stated.
#[derive(Default)]
pub(super) struct Metadata {
    pub(super) placement: Option<Placement>,
    pub(super) system: Option<System>,
    /// A stored number, before the scale and the offset.
    pub(super) no_data: Option<f64>,
    pub(super) scaling: Scaling,
}

/// The conversion of stored samples to heights, `stored * scale + offset`, and their unit in metres.
#[derive(Clone, Copy, Default)]
pub(super) struct Scaling {
    pub(super) scale: Option<f64>,
    pub(super) offset: Option<f64>,
    pub(super) unit: Option<f64>,
}

impl Metadata {
    /// Takes from `other` whatever this does not state.
    pub(super) fn or(self, other: Self) -> Self {
        Self {
            placement: self.placement.or(other.placement),
            system: self.system.or(other.system),
            no_data: self.no_data.or(other.no_data),
            scaling: self.scaling.or(other.scaling),
        }
    }
}

impl Scaling {
    /// Returns whether both turn stored numbers into heights, and not in the same way.
    pub(super) fn contradicts(self, other: Self) -> bool {
        let merged = self.or(other);
        other.scale.or(other.offset).is_some()
            && (merged.scale, merged.offset) != (other.scale, other.offset)
    }

    pub(super) fn or(self, other: Self) -> Self {
        Self {
            scale: self.scale.or(other.scale),
            offset: self.offset.or(other.offset),
            unit: self.unit.or(other.unit),
        }
    }
}
