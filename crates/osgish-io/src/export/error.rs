//! The error that every writer returns.

use std::io;
use std::path::{Path, PathBuf};

use thiserror::Error;

use crate::files::outside::OutsideFile;

/// Why a file could not be written.
#[derive(Debug, Error)]
#[error("{}: {kind}", file.display())]
pub struct WriteError {
    file: PathBuf,
    kind: WriteErrorKind,
}

impl WriteError {
    #[doc(hidden)]
    pub fn new(file: &Path, error: io::Error) -> Self {
        let outside = error.get_ref().and_then(|inner| inner.downcast_ref());
        let kind = match error.kind() {
            _ if let Some(OutsideFile(file)) = outside => WriteErrorKind::OutsideFolder {
                file: file.to_path_buf(),
            },
            _ if error.raw_os_error().is_some() => WriteErrorKind::Io(error),
            io::ErrorKind::Unsupported => WriteErrorKind::Unsupported {
                cause: error.to_string(),
            },
            io::ErrorKind::FileTooLarge => WriteErrorKind::TooLarge {
                cause: error.to_string(),
            },
            _ => WriteErrorKind::Io(error),
        };
        let file = file.into();
        Self { file, kind }
    }

    /// The file.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// What was wrong.
    pub fn kind(&self) -> &WriteErrorKind {
        &self.kind
    }
}

/// The causes of a [`WriteError`]. The texts are for people, and may be reworded.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum WriteErrorKind {
    /// The system could not take the bytes.
    #[error(transparent)]
    Io(io::Error),
    /// The format is not written.
    #[error("{cause}")]
    #[non_exhaustive]
    Unsupported {
        /// What is wrong, in words.
        cause: String,
    },
    /// The scene's geometry would be copied from a file
    /// [outside its folder](crate::ReadOptions::with_allowed_folder).
    #[error("{}", OutsideFile(file.clone().into()))]
    #[non_exhaustive]
    OutsideFolder {
        /// The real path of that file.
        file: PathBuf,
    },
    /// The scene is more than the format can hold.
    #[error("{cause}")]
    #[non_exhaustive]
    TooLarge {
        /// What is wrong, in words.
        cause: String,
    },
}
