use osgish_manip::SettingError;
use osgish_render::RenderError;
use thiserror::Error;

/// Why a window did not open, or had to close. The texts are for people, and may be reworded.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum ViewerError {
    /// There is no screen to open it on.
    #[error("there is no display to open a window on: {cause}")]
    #[non_exhaustive]
    NoDisplay {
        /// What is wrong, in words.
        cause: String,
    },
    /// Nothing can draw in it.
    #[error("there is no graphics adapter with Vulkan, Metal or DirectX 12: {cause}")]
    #[non_exhaustive]
    NoAdapter {
        /// What is wrong, in words.
        cause: String,
    },
    /// The adapter has failed, or the scene is too much for it.
    #[error("the graphics adapter cannot draw this: {cause}")]
    #[non_exhaustive]
    Graphics {
        /// What is wrong, in words.
        cause: String,
    },
    /// The scene is past a limit.
    #[error(transparent)]
    Render(#[from] RenderError),
    /// A command was refused.
    #[error(transparent)]
    Setting(#[from] SettingError),
}

pub(crate) type Result<T = (), E = ViewerError> = std::result::Result<T, E>;
