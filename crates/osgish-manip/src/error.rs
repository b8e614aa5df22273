//! The error for a rejected setting.

use thiserror::Error;

/// The reason why a setting was rejected. A rejected setting changes nothing.
#[derive(Clone, Debug, Error, PartialEq)]
#[non_exhaustive]
pub enum SettingError {
    /// A number is too small, too large or NaN.
    #[error("the {setting} must be a number {range}, not {value:?}")]
    #[non_exhaustive]
    OutOfRange {
        /// The setting's name.
        setting: &'static str,
        /// The allowed values, in words.
        range: &'static str,
        /// The rejected value.
        value: f64,
    },
    /// A body's radius or step height would exceed its eye height.
    #[error("a {setting} of {value:?} would reach above the eye, whose height is {height:?}")]
    #[non_exhaustive]
    AboveTheEye {
        /// The setting's name.
        setting: &'static str,
        /// The setting's value.
        value: f64,
        /// The eye's height.
        height: f64,
    },
    /// [`DriveProfile::Solid`](crate::DriveProfile::Solid) was used in a world that is not a
    /// [`SolidWorld`](crate::SolidWorld).
    #[error("the solid profile needs a world that can sweep a body, and this one only casts rays")]
    #[non_exhaustive]
    NoSweeps,
    /// The eye position, view direction and up vector do not define a pose.
    #[error(
        "the view direction is undefined: the direction from the eye to the look-at point must be \
         finite, non-zero and not parallel to the up vector"
    )]
    #[non_exhaustive]
    NoDirection,
}
