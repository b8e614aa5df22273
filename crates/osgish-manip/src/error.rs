use thiserror::Error;

/// Why a manipulator refused a setting. A refused setting changes nothing.
#[derive(Clone, Debug, Error, PartialEq)]
#[non_exhaustive]
pub enum SettingError {
    /// A number is too small, too large or NaN.
    #[error("the {setting} must be a number {range}, not {value:?}")]
    #[non_exhaustive]
    OutOfRange {
        /// Which setting.
        setting: &'static str,
        /// What it may be, in words.
        range: &'static str,
        /// What it was given.
        value: f64,
    },
    /// A body's radius or step would be more than its height.
    #[error("a {setting} of {value:?} would reach above the eye, whose height is {height:?}")]
    #[non_exhaustive]
    AboveTheEye {
        /// Which setting.
        setting: &'static str,
        /// Its value.
        value: f64,
        /// The eye's height.
        height: f64,
    },
    /// The solid profile was put in a world that is no [`SolidWorld`](crate::SolidWorld).
    #[error("the solid profile needs a world that can sweep a body, and this one only casts rays")]
    #[non_exhaustive]
    NoSweeps,
    /// An eye, a point looked at and an up vector do not make a pose.
    #[error(
        "there is no direction to look in: the point looked at must differ from the eye, not lie along the up vector, and be finite"
    )]
    #[non_exhaustive]
    NoDirection,
}
