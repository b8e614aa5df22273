use thiserror::Error;

/// Why a manipulator refused a setting. A refused setting changes nothing.
#[derive(Clone, Debug, Error, PartialEq)]
#[non_exhaustive]
pub enum SettingError {
    /// A length must be above zero, and no larger than a vertex can be.
    #[error("the {setting} must be a number above 0 and at most 3.4e38, not {value:?}")]
    #[non_exhaustive]
    OutOfRange {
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
