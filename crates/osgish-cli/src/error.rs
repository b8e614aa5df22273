use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use osgish::SettingError;
use osgish::io::{ReadError, WriteError};
use osgish::render::RenderError;
use osgish::terrain::TerrainError;
use thiserror::Error;

use crate::terminal;

/// Why a run ends early.
#[derive(Debug, Error)]
pub(crate) enum CliError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error("{}: {error}", file.display())]
    Io { file: PathBuf, error: io::Error },
    #[error("cannot start the threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    #[error(transparent)]
    Setting(#[from] SettingError),
    #[error("{}: the event at {time:?} s: {error}", file.display())]
    InvalidEvent {
        file: PathBuf,
        time: f64,
        error: SettingError,
    },
    #[error(transparent)]
    Render(#[from] RenderError),
    /// The viewer failed, or is not in this build. The variant holds a message and not a
    /// `ViewerError`, so that this file compiles without the feature `viewer`.
    #[error("{0}")]
    Viewer(String),
    #[error("{0}{hint}", hint = hint(.0))]
    Terrain(#[from] TerrainError),
    #[error("{place}: {error}{}", hint(error))]
    Row { place: String, error: TerrainError },
    #[error("{0}")]
    Usage(String),
}

pub(crate) type Result<T, E = CliError> = std::result::Result<T, E>;

impl CliError {
    /// For `map_err`.
    pub(crate) fn from_io(file: &Path) -> impl Fn(io::Error) -> Self {
        |error| Self::Io {
            file: file.to_owned(),
            error,
        }
    }

    pub(crate) fn report(self) -> ExitCode {
        let status = match &self {
            // Whoever was reading has seen enough.
            Self::Io { error, .. } if error.kind() == io::ErrorKind::BrokenPipe => {
                return ExitCode::SUCCESS;
            }
            Self::Read(_) | Self::Write(_) | Self::Io { .. } | Self::Threads(_) => 1,
            Self::Row { .. } => 1,
            Self::Terrain(TerrainError::NoGround { .. } | TerrainError::Projection { .. }) => 1,
            Self::Render(RenderError::Size { .. } | RenderError::FieldOfView { .. }) => 2,
            Self::InvalidEvent { .. } | Self::Render(_) | Self::Viewer(_) => 1,
            Self::Setting(_) | Self::Terrain(_) | Self::Usage(_) => 2,
        };
        terminal::print_message(format_args!("error: {self}"));
        ExitCode::from(status)
    }
}

fn hint(error: &TerrainError) -> &'static str {
    match error {
        TerrainError::NeedsLonLat { .. } => " (--lonlat)",
        TerrainError::NoLonLat { .. } => "; give the scene's own x,y, with no --lonlat",
        TerrainError::NoGround { .. } => " (osgish info gives the scene's bounds)",
        _ => "",
    }
}
