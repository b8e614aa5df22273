//! The viewer's error type.

use osgish_core::SceneError;
use osgish_manip::SettingError;
use osgish_render::RenderError;
use thiserror::Error;

/// An error that prevented the window from opening, or forced it to close.
///
/// The messages are meant for people to read, and may be reworded in any release.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum ViewerError {
    /// There is no display on which to open a window.
    #[error("there is no display to open a window on: {cause}")]
    #[non_exhaustive]
    NoDisplay {
        /// A description of the underlying problem.
        cause: String,
    },
    /// No graphics adapter can draw in the window.
    #[error("there is no graphics adapter with Vulkan, Metal or DirectX 12: {cause}")]
    #[non_exhaustive]
    NoAdapter {
        /// A description of the underlying problem.
        cause: String,
    },
    /// The graphics adapter failed, or the scene exceeds one of the adapter's limits.
    #[error("the graphics adapter cannot draw this: {cause}")]
    #[non_exhaustive]
    Graphics {
        /// A description of the underlying problem.
        cause: String,
    },
    /// The scene exceeds one of osgish's rendering limits, such as the number of instances.
    #[error(transparent)]
    Render(#[from] RenderError),
    /// The camera controller, [`Pilot`](osgish_manip::Pilot), rejected a command, such as an
    /// invalid setting.
    #[error(transparent)]
    Setting(#[from] SettingError),
    /// An update callback failed.
    #[error(transparent)]
    Update(#[from] SceneError),
}

pub(crate) type Result<T> = std::result::Result<T, ViewerError>;
