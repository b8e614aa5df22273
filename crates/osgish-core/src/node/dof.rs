//! Settings for an articulated joint, like OSG's `DOFTransform`. DOF means degree of freedom.

use std::ops::RangeInclusive;

use nalgebra::{Matrix4, Vector3};

use crate::math::{InverseAffine, snap_to_affine};

/// A joint with nine degrees of freedom (DOF). It scales, then rotates, then translates, all in the
/// joint's own frame.
///
/// Start from the default, which is the identity, and pass the result to
/// [`Transform::from_dof`](crate::Transform::from_dof).
///
/// ```
/// # use osgish_core::Dof;
/// let mut door = Dof::default();
/// let heading = &mut door.angles[0];
/// heading.limits = Some(0.0..=1.5);
/// heading.rate = 1.0;
///
/// // The door opens fully after 1.5 seconds, then starts to close.
/// door.advance(2.0);
/// assert_eq!(door.angles[0].value, 1.0);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "DOFTransform")]
#[non_exhaustive]
pub struct Dof {
    /// The matrix from the children's frame to the joint's frame.
    #[doc(alias = "setPutMatrix")]
    pub put: Matrix4<f64>,
    /// The translations along x, y and z.
    #[doc(alias = "setCurrentTranslate")]
    pub translation: [Freedom; 3],
    /// Heading about z, pitch about x and roll about y, in radians.
    #[doc(alias = "setCurrentHPR")]
    pub angles: [Freedom; 3],
    /// The order in which the three rotations are multiplied.
    #[doc(alias = "setHPRMultOrder")]
    pub order: TurnOrder,
    /// The scale factors along x, y and z.
    #[doc(alias = "setCurrentScale")]
    pub scale: [Freedom; 3],
    /// Whether an [`Update`](crate::Update) visitor animates the joint, by changing each axis's
    /// value at its [`rate`](Freedom::rate).
    #[doc(alias = "setAnimationOn")]
    pub is_animated: bool,
}

/// One axis of a [`Dof`]: a translation, an angle or a scale factor, with its limits and rate.
#[derive(Clone, Debug, Default, PartialEq)]
#[doc(alias = "DofAxis")]
#[non_exhaustive]
pub struct Freedom {
    /// The current value.
    pub value: f64,
    /// The range of the animation, which reverses at each end. `None` means no limits.
    #[doc(alias = "setLimitationFlags")]
    pub limits: Option<RangeInclusive<f64>>,
    /// The change per second during animation. The sign flips when the value reaches a limit.
    #[doc(alias = "setIncrementHPR")]
    pub rate: f64,
}

/// The Euler order of a [`Dof`]'s rotations.
///
/// A variant's name lists the rotation matrices from left to right. For example, `Hpr` means
/// `heading * pitch * roll`, which applies the roll first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[doc(alias = "MultOrder", alias = "EulerOrder")]
#[non_exhaustive]
pub enum TurnOrder {
    /// Pitch, roll, heading.
    #[default]
    Prh,
    /// Pitch, heading, roll.
    Phr,
    /// Heading, pitch, roll.
    Hpr,
    /// Heading, roll, pitch.
    Hrp,
    /// Roll, pitch, heading.
    Rph,
    /// Roll, heading, pitch.
    Rhp,
}

impl Dof {
    /// Animates the joint for `seconds`. Each axis's value changes at its [`rate`](Freedom::rate),
    /// and moves back and forth between its limits.
    #[doc(alias = "animate")]
    pub fn advance(&mut self, seconds: f64) {
        for axes in [&mut self.translation, &mut self.angles, &mut self.scale] {
            for axis in axes {
                axis.advance(seconds);
            }
        }
    }

    /// Returns the joint's local matrix, or a zero matrix if `put` cannot be inverted.
    pub(super) fn matrix(&self) -> Matrix4<f64> {
        let values = |axes: &[Freedom; 3]| Vector3::from_fn(|i, _| axes[i].value);
        let rotate = |i: usize, axis| Matrix4::from_axis_angle(&axis, self.angles[i].value);
        let heading = rotate(0, Vector3::z_axis());
        let pitch = rotate(1, Vector3::x_axis());
        let roll = rotate(2, Vector3::y_axis());
        let rotation = match self.order {
            TurnOrder::Prh => pitch * roll * heading,
            TurnOrder::Phr => pitch * heading * roll,
            TurnOrder::Hpr => heading * pitch * roll,
            TurnOrder::Hrp => heading * roll * pitch,
            TurnOrder::Rph => roll * pitch * heading,
            TurnOrder::Rhp => roll * heading * pitch,
        };
        let motion = rotation
            .prepend_nonuniform_scaling(&values(&self.scale))
            .append_translation(&values(&self.translation));

        let put = snap_to_affine(self.put);
        let inverse_put = InverseAffine::new(&put).map(|inverse| inverse.matrix());
        inverse_put.unwrap_or_default() * motion * put
    }
}

impl Freedom {
    fn advance(&mut self, seconds: f64) {
        let step = self.rate * seconds;
        if step == 0.0 || !step.is_finite() {
            return;
        }

        let limits = self.limits.clone().map(RangeInclusive::into_inner);
        let (min, max) = limits.unwrap_or((f64::NEG_INFINITY, f64::INFINITY));
        let span = max - min;
        if span == f64::INFINITY {
            // With at most one finite limit, the value bounces at most once.
            let unclamped = self.value.clamp(min, max) + step;
            let clamped = unclamped.clamp(min, max);
            self.value = clamped - (unclamped - clamped);
            self.rate *= if clamped == unclamped { 1.0 } else { -1.0 };
        } else if span > 0.0 {
            // Between two limits, the value follows a triangle wave.
            let phase = (self.value.clamp(min, max) - min + step).rem_euclid(2.0 * span);
            self.value = max - (phase - span).abs();
            self.rate *= (span - phase).signum();
        }
    }
}

impl Default for Dof {
    fn default() -> Self {
        let one = Freedom {
            value: 1.0,
            ..Freedom::default()
        };
        Self {
            put: Matrix4::identity(),
            translation: Default::default(),
            angles: Default::default(),
            order: TurnOrder::default(),
            scale: [one.clone(), one.clone(), one],
            is_animated: false,
        }
    }
}
