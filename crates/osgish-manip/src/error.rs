use thiserror::Error;

/// Why a manipulator refused a setting. A refused setting changes nothing.
#[derive(Clone, Debug, Error, PartialEq)]
#[non_exhaustive]
pub enum SettingError {
    /// A length must be finite and above zero.
    #[error("the {setting} must be a finite number above 0, not {value}")]
    #[non_exhaustive]
    NotPositive {
        /// Which setting.
        setting: &'static str,
        /// What it was given.
        value: f64,
    },
    /// An eye, a point looked at and an up vector do not make a pose.
    #[error(
        "there is no direction to look in: the point looked at must differ from the eye, not lie along the up vector, and be finite"
    )]
    #[non_exhaustive]
    NoDirection,
}
