//! The error that every writer returns.

use std::io;
use std::path::{Path, PathBuf};

use thiserror::Error;

use crate::files::outside::OutsideFile;

/// An error from writing a file: the path and the cause.
#[derive(Debug, Error)]
#[error("{}: {kind}", file.display())]
pub struct WriteError {
    file: PathBuf,
    kind: WriteErrorKind,
}

impl WriteError {
    /// Classifies an I/O error from a writer as a [`WriteErrorKind`].
    #[doc(hidden)]
    pub fn new(file: &Path, error: io::Error) -> Self {
        let outside = error.get_ref().and_then(|inner| inner.downcast_ref());
        let kind = match error.kind() {
            _ if let Some(OutsideFile(file)) = outside => WriteErrorKind::OutsideFolder {
                file: file.to_path_buf(),
            },
            // An error from the operating system always becomes `WriteErrorKind::Io`, even if its
            // `io::ErrorKind` is `Unsupported` or `FileTooLarge`.
            _ if error.raw_os_error().is_some() => WriteErrorKind::Io(error),
            io::ErrorKind::Unsupported => WriteErrorKind::Unsupported {
                cause: error.to_string(),
            },
            io::ErrorKind::FileTooLarge => WriteErrorKind::TooLarge {
                cause: error.to_string(),
            },
            _ => WriteErrorKind::Io(error),
        };
        Self {
            file: file.into(),
            kind,
        }
    }

    /// Returns the path of the file that could not be written.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Returns the cause of the error.
    pub fn kind(&self) -> &WriteErrorKind {
        &self.kind
    }
}

/// The cause of a [`WriteError`]. The messages are meant for people, and may be reworded.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum WriteErrorKind {
    /// The file could not be created, written or replaced.
    #[error(transparent)]
    Io(io::Error),
    /// The format has no writer, or cannot represent this scene.
    #[error("{cause}")]
    #[non_exhaustive]
    Unsupported {
        /// A description of the problem.
        cause: String,
    },
    /// Writing the scene is refused, because it would copy geometry from a file [outside the
    /// scene's folder](crate::ReadOptions::with_allowed_folder).
    #[error("{}", OutsideFile(file.clone().into()))]
    #[non_exhaustive]
    OutsideFolder {
        /// The path of the outside file, with symbolic links resolved.
        file: PathBuf,
    },
    /// The scene is too large for the format.
    #[error("{cause}")]
    #[non_exhaustive]
    TooLarge {
        /// A description of the problem.
        cause: String,
    },
}
