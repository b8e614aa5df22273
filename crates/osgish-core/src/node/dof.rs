use std::ops::RangeInclusive;

use nalgebra::{Matrix4, Vector3};

use crate::math::{InverseAffine, snap_to_affine};

/// A joint, for [`Transform::from_dof`](crate::Transform::from_dof): it scales, turns and then
/// shifts, in a frame of its own. Change the fields of the default, which does nothing.
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "DOFTransform")]
#[non_exhaustive]
pub struct Dof {
    /// From the children's frame to the joint's.
    #[doc(alias = "setPutMatrix")]
    pub put: Matrix4<f64>,
    /// The shifts along x, y and z.
    #[doc(alias = "setCurrentTranslate")]
    pub translation: [Freedom; 3],
    /// Heading about z, pitch about x and roll about y, in radians.
    #[doc(alias = "setCurrentHPR")]
    pub angles: [Freedom; 3],
    /// The order of those turns' product.
    #[doc(alias = "setHPRMultOrder")]
    pub order: TurnOrder,
    /// The factors along x, y and z.
    #[doc(alias = "setCurrentScale")]
    pub scale: [Freedom; 3],
    /// Whether an [`Update`](crate::Update) moves each value at its rate.
    #[doc(alias = "setAnimationOn")]
    pub is_animated: bool,
}

/// One of the nine values of a [`Dof`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Freedom {
    /// What it is now.
    pub value: f64,
    /// Where animation turns back.
    #[doc(alias = "setLimitationFlags")]
    pub limits: Option<RangeInclusive<f64>>,
    /// What animation adds in a second. Its sign changes at a limit.
    #[doc(alias = "setIncrementHPR")]
    pub rate: f64,
}

/// The product of heading, pitch and roll from left to right: the last letter turns first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[doc(alias = "MultOrder")]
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
    /// Moves each value at its rate, back and forth between its limits.
    #[doc(alias = "animate")]
    pub fn advance(&mut self, seconds: f64) {
        let all = [&mut self.translation, &mut self.angles, &mut self.scale];
        (all.into_iter().flatten()).for_each(|freedom| freedom.advance(seconds));
    }

    pub(super) fn matrix(&self) -> Matrix4<f64> {
        let values = |three: &[Freedom; 3]| Vector3::from_fn(|i, _| three[i].value);
        let turn = |i: usize, axis| Matrix4::from_axis_angle(&axis, self.angles[i].value);
        let h = turn(0, Vector3::z_axis());
        let p = turn(1, Vector3::x_axis());
        let r = turn(2, Vector3::y_axis());
        let turn = match self.order {
            TurnOrder::Prh => p * r * h,
            TurnOrder::Phr => p * h * r,
            TurnOrder::Hpr => h * p * r,
            TurnOrder::Hrp => h * r * p,
            TurnOrder::Rph => r * p * h,
            TurnOrder::Rhp => r * h * p,
        };
        let motion = turn
            .prepend_nonuniform_scaling(&values(&self.scale))
            .append_translation(&values(&self.translation));
        let put = snap_to_affine(self.put);
        let back = InverseAffine::new(&put).map(|back| back.matrix());
        back.unwrap_or_default() * motion * put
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
            let free = self.value.clamp(min, max) + step;
            let held = free.clamp(min, max);
            self.value = held - (free - held);
            self.rate *= if held == free { 1.0 } else { -1.0 };
        } else if span > 0.0 {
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
