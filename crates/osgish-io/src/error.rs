//! Errors from reading a file, and the locations that errors and warnings refer to.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use thiserror::Error;

/// An error from reading a file, with the file's name, the location in the file and the cause.
///
/// It displays as, for example, `town.osgt:412: expected a number, found "}"`.
#[derive(Debug, Error)]
#[error("{}{}: {kind}", file.display(), place.message_suffix())]
pub struct ReadError {
    file: PathBuf,
    place: Place,
    kind: ReadErrorKind,
}

impl ReadError {
    /// Returns the path of the file that could not be read.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Returns the location of the error in the file.
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// Returns the cause of the error.
    pub fn kind(&self) -> &ReadErrorKind {
        &self.kind
    }
}

/// The cause of a [`ReadError`]. The messages are meant for people, and may change in any release.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum ReadErrorKind {
    /// The file could not be opened, or reading its bytes failed.
    #[error(transparent)]
    Io(io::Error),
    /// The file is damaged.
    #[error("{cause}")]
    #[non_exhaustive]
    Malformed {
        /// A description of the damage.
        cause: String,
    },
    /// The file may be valid, but its format, or a feature that it requires, is not supported.
    #[error("{cause}")]
    #[non_exhaustive]
    Unsupported {
        /// A description of the unsupported format or feature.
        cause: String,
    },
    /// The file exceeds one of the readers' size limits.
    #[error("{cause}")]
    #[non_exhaustive]
    TooLarge {
        /// A description of the limit.
        cause: String,
    },
}

/// A location in a file.
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "Location")]
#[non_exhaustive]
pub enum Place {
    /// The file as a whole.
    File,
    /// A line of text, counted from 1.
    Line(u64),
    /// A byte offset in binary data, counted from 0.
    Byte(u64),
    /// An item of a glTF file, given by its array's name and its index, as in `accessors[3]`.
    Item(&'static str, usize),
}

impl Place {
    /// Returns the text that follows the file's name in a message, such as `:412`.
    pub(crate) fn message_suffix(&self) -> String {
        match self {
            Self::File => String::new(),
            Self::Line(line) => format!(":{line}"),
            Self::Byte(offset) => format!(": byte {offset}"),
            Self::Item(list, index) => format!(": {list}[{index}]"),
        }
    }

    /// Returns the line number, byte offset or index, for sorting locations of the same variant.
    pub(crate) fn offset(&self) -> u64 {
        match *self {
            Self::File => 0,
            Self::Line(offset) | Self::Byte(offset) => offset,
            Self::Item(_, index) => index as u64,
        }
    }

    /// Returns a [`ReadErrorKind::Malformed`] error at this location.
    pub(crate) fn malformed(&self, cause: impl fmt::Display) -> ParseError {
        self.error(ReadErrorKind::Malformed {
            cause: cause.to_string(),
        })
    }

    /// Returns a [`ReadErrorKind::Unsupported`] error at this location.
    pub(crate) fn unsupported(&self, cause: impl fmt::Display) -> ParseError {
        self.error(ReadErrorKind::Unsupported {
            cause: cause.to_string(),
        })
    }

    /// Returns a [`ReadErrorKind::TooLarge`] error at this location.
    pub(crate) fn too_large(&self, cause: impl fmt::Display) -> ParseError {
        self.error(ReadErrorKind::TooLarge {
            cause: cause.to_string(),
        })
    }

    pub(crate) fn error(&self, kind: ReadErrorKind) -> ParseError {
        ParseError(Box::new((self.clone(), kind)))
    }
}

/// A [`ReadError`] without the file's name, which [`in_file`](Self::in_file) adds.
///
/// The content is boxed to keep `Result` small, since parsers return a `Result` for every token.
#[derive(Debug)]
pub(crate) struct ParseError(Box<(Place, ReadErrorKind)>);

pub(crate) type Result<T, E = ParseError> = std::result::Result<T, E>;

impl ParseError {
    pub(crate) fn place(&self) -> &Place {
        &self.0.0
    }

    pub(crate) fn kind(&self) -> &ReadErrorKind {
        &self.0.1
    }

    /// Adds `lines` to the line number, for an error in a chunk of text that starts mid-file.
    pub(crate) fn offset_by_lines(mut self, lines: u64) -> Self {
        if let (Place::Line(line), _) = &mut *self.0 {
            *line += lines;
        }
        self
    }

    /// Changes the error to `Unsupported` and appends a possible cause. I/O errors are unchanged.
    ///
    /// Use this when a file that looks damaged may be a valid file of an unknown variant.
    pub(crate) fn with_possible_cause(self, cause: &str) -> Self {
        match &*self.0 {
            (_, ReadErrorKind::Io(_)) => self,
            (place, kind) => place.unsupported(format!("{kind} ({cause})")),
        }
    }

    /// Prefixes the message with the name of the part that contains the error, such as an elevation
    /// grid's `.prj` file or a TIFF tag.
    ///
    /// The error's line or byte offset refers to that part, and would be wrong for the main file.
    /// It is therefore moved into the message, and the error's place becomes [`Place::File`].
    pub(crate) fn in_part(self, part: &str) -> Self {
        let (place, kind) = *self.0;
        let cause = format!("{part}{}: {kind}", place.message_suffix());
        match kind {
            ReadErrorKind::Io(error) => {
                Place::File.error(ReadErrorKind::Io(io::Error::new(error.kind(), cause)))
            }
            ReadErrorKind::Malformed { .. } => Place::File.malformed(cause),
            ReadErrorKind::Unsupported { .. } => Place::File.unsupported(cause),
            ReadErrorKind::TooLarge { .. } => Place::File.too_large(cause),
        }
    }

    /// Converts this to the public [`ReadError`] by adding the file's name.
    pub(crate) fn in_file(self, file: &Path) -> ReadError {
        let (place, kind) = *self.0;
        ReadError {
            file: file.to_owned(),
            place,
            kind,
        }
    }
}

impl From<io::Error> for ParseError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::FileTooLarge => Place::File.too_large(error),
            io::ErrorKind::InvalidData => Place::File.malformed(error),
            _ => Place::File.error(ReadErrorKind::Io(error)),
        }
    }
}

/// Formats text from a file for a message: truncated, quoted, and with control characters escaped.
pub(crate) fn quoted(text: impl AsRef<[u8]>) -> String {
    const MAX_QUOTED_BYTES: usize = 80;
    let text = text.as_ref();
    let shown = &text[..text.len().min(MAX_QUOTED_BYTES)];
    let ellipsis = if shown.len() < text.len() { "…" } else { "" };
    format!("{:?}{ellipsis}", String::from_utf8_lossy(shown))
}

/// Returns the message for a format whose cargo feature is disabled.
pub(crate) fn disabled_feature_message(feature: &str) -> String {
    format!("this format needs osgish's cargo feature `{feature}`, which is off")
}
