//! The command's error type, and the exit status for each kind of error.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use osgish::io::{ReadError, WriteError};
use osgish::render::RenderError;
use osgish::terrain::TerrainError;
use osgish::{SceneError, SettingError};
use thiserror::Error;

use crate::terminal;

/// The exit status for bad input, and for any other failure at run time.
const FAILURE_STATUS: u8 = 1;

/// The exit status for an invalid command line. clap uses the same status.
const USAGE_STATUS: u8 = 2;

/// An error that ends the command.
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
    Scene(#[from] SceneError),
    #[error(transparent)]
    Setting(#[from] SettingError),
    /// An event in the `--events` file has an invalid setting.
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
    #[error("{location}: {error}")]
    Row { location: String, error: RowError },
    /// The scene with this name has coordinates that are not true lengths.
    #[error(
        "{0}: distances cannot be measured, because the map's scale is off by over 1%, or z is not \
         in the same unit as x and y; reproject the scene, for example to UTM"
    )]
    NotToScale(String),
    /// A subcommand needs the whole scene in memory, and the linked files do not fit.
    #[error(
        "{}: its linked files must all be in memory at once, but need over {}M; raise --memory",
        file.display(),
        budget >> 20
    )]
    OverBudget { file: PathBuf, budget: usize },
    /// The command line is invalid in a way that clap does not check.
    #[error("{0}")]
    Usage(String),
}

/// A fault in the coordinates of an input table's row or header.
#[derive(Debug, Error)]
pub(crate) enum RowError {
    /// The coordinates are of the wrong kind for the terrain, such as longitude and latitude for a
    /// scene that has no georeference.
    #[error("{0}{hint}", hint = hint(.0))]
    Terrain(#[from] TerrainError),
    #[error("there is no z; each point needs x,y,z")]
    NoZ,
}

pub(crate) type Result<T, E = CliError> = std::result::Result<T, E>;

impl CliError {
    /// Returns a closure for `map_err` that adds the name of `file` to an I/O error.
    pub(crate) fn from_io(file: &Path) -> impl Fn(io::Error) -> Self {
        |error| Self::Io {
            file: file.to_owned(),
            error,
        }
    }

    /// Prints the error on standard error, and returns the exit status. A closed pipe is not
    /// treated as a failure: it prints nothing and gives status 0.
    pub(crate) fn report(self) -> ExitCode {
        let status = match &self {
            // The program that reads the output, such as `head`, has stopped reading.
            Self::Io { error, .. } if error.kind() == io::ErrorKind::BrokenPipe => {
                return ExitCode::SUCCESS;
            }
            Self::Read(_) | Self::Write(_) | Self::Io { .. } | Self::Threads(_) => FAILURE_STATUS,
            Self::Row { .. } | Self::Scene(_) | Self::OverBudget { .. } => FAILURE_STATUS,
            Self::NotToScale(_) => FAILURE_STATUS,
            Self::Terrain(TerrainError::NoGround { .. } | TerrainError::Projection { .. }) => {
                FAILURE_STATUS
            }
            Self::Render(RenderError::Size { .. } | RenderError::FieldOfView { .. }) => {
                USAGE_STATUS
            }
            Self::InvalidEvent { .. } | Self::Render(_) | Self::Viewer(_) => FAILURE_STATUS,
            Self::Setting(_) | Self::Terrain(_) | Self::Usage(_) => USAGE_STATUS,
        };
        terminal::print_message(format_args!("error: {self}"));
        ExitCode::from(status)
    }
}

/// Returns command-line advice to append to the error's message, or an empty string.
fn hint(error: &TerrainError) -> &'static str {
    match error {
        TerrainError::NeedsLonLat { .. } => " (--lonlat)",
        TerrainError::NoLonLat { .. } => "; give the scene's own x,y, with no --lonlat",
        TerrainError::NoGround { .. } => " (osgish info gives the scene's bounds)",
        _ => "",
    }
}
