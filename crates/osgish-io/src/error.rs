use std::path::{Path, PathBuf};
use std::{fmt, io};

use thiserror::Error;

/// Why a file could not be read: `town.osgt:412: expected a number, found "}"`.
#[derive(Debug, Error)]
#[error("{}{}: {kind}", file.display(), place.message_suffix())]
pub struct ReadError {
    file: PathBuf,
    place: Place,
    kind: ReadErrorKind,
}

impl ReadError {
    /// The file.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Where in it.
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// What was wrong.
    pub fn kind(&self) -> &ReadErrorKind {
        &self.kind
    }
}

/// The causes of a [`ReadError`]. The texts are for people, and may be reworded.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum ReadErrorKind {
    /// The system could not deliver the bytes.
    #[error(transparent)]
    Io(io::Error),
    /// The file is damaged.
    #[error("{cause}")]
    #[non_exhaustive]
    Malformed {
        /// What is wrong, in words.
        cause: String,
    },
    /// The file may be sound, but its format or something that it needs is not read.
    #[error("{cause}")]
    #[non_exhaustive]
    Unsupported {
        /// What is wrong, in words.
        cause: String,
    },
    /// The file is past one of the readers' limits.
    #[error("{cause}")]
    #[non_exhaustive]
    TooLarge {
        /// What is wrong, in words.
        cause: String,
    },
}

/// Where in a file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Place {
    /// The file as a whole.
    File,
    /// A line of text, counted from 1.
    Line(u64),
    /// An offset in binary data, counted from 0.
    Byte(u64),
    /// An item of one of a glTF file's lists, such as `accessors` 3.
    Item(&'static str, usize),
}

impl Place {
    /// What follows the file's name in a message.
    pub(crate) fn message_suffix(&self) -> String {
        match self {
            Self::File => String::new(),
            Self::Line(line) => format!(":{line}"),
            Self::Byte(offset) => format!(": byte {offset}"),
            Self::Item(list, index) => format!(": {list}[{index}]"),
        }
    }

    /// What places of one kind are sorted by.
    pub(crate) fn offset(&self) -> u64 {
        match *self {
            Self::File => 0,
            Self::Line(offset) | Self::Byte(offset) => offset,
            Self::Item(_, index) => index as u64,
        }
    }

    pub(crate) fn malformed(&self, cause: impl fmt::Display) -> ParseError {
        self.error(ReadErrorKind::Malformed {
            cause: cause.to_string(),
        })
    }

    pub(crate) fn unsupported(&self, cause: impl fmt::Display) -> ParseError {
        self.error(ReadErrorKind::Unsupported {
            cause: cause.to_string(),
        })
    }

    pub(crate) fn too_large(&self, cause: impl fmt::Display) -> ParseError {
        self.error(ReadErrorKind::TooLarge {
            cause: cause.to_string(),
        })
    }

    pub(crate) fn error(&self, kind: ReadErrorKind) -> ParseError {
        ParseError(Box::new((self.clone(), kind)))
    }
}

/// A [`ReadError`] that has yet to be told its file. Boxed, as every word read returns one.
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

    /// For a fault in a piece of text that so many lines come before.
    pub(crate) fn offset_by_lines(mut self, lines: u64) -> Self {
        if let (Place::Line(line), _) = &mut *self.0 {
            *line += lines;
        }
        self
    }

    /// For damage that may be none, since the file is not of a kind that we know.
    pub(crate) fn with_possible_cause(self, doubt: &str) -> Self {
        match &*self.0 {
            (_, ReadErrorKind::Io(_)) => self,
            (place, kind) => place.unsupported(format!("{kind} ({doubt})")),
        }
    }

    /// Names the side file or tag that the fault is in, in front of the cause.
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

/// Text from a file, made fit for a message: short, in quotes, and with no control characters.
pub(crate) fn quoted(text: impl AsRef<[u8]>) -> String {
    const LONGEST: usize = 80;
    let text = text.as_ref();
    let more = if text.len() > LONGEST { "…" } else { "" };
    format!(
        "{:?}{more}",
        String::from_utf8_lossy(&text[..text.len().min(LONGEST)])
    )
}

pub(crate) fn disabled_feature_message(feature: &str) -> String {
    format!("this format needs osgish's cargo feature `{feature}`, which is off")
}
