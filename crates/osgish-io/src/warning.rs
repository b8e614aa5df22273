use std::fmt;
use std::path::{Path, PathBuf};

use crate::Place;

/// Beyond this many different warnings, a file's others are only counted.
const MOST_WARNINGS: usize = 100;

/// Something that a reader or a writer passed over. Like ones are one warning, at the place of the first.
#[derive(Clone, Debug, PartialEq)]
pub struct Warning {
    file: PathBuf,
    place: Place,
    message: String,
    count: usize,
}

impl Warning {
    /// The file.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Where in it, the first time.
    pub fn place(&self) -> &Place {
        &self.place
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}: {}",
            self.file.display(),
            self.place.suffix(),
            self.message
        )?;
        if self.count > 1 {
            write!(f, " ({} times)", self.count)
        } else {
            Ok(())
        }
    }
}

/// Adds a warning to a list, or counts it with its like.
pub(crate) fn note(warnings: &mut Vec<Warning>, file: &Path, place: Place, message: &str) {
    let is_new = |message| !warnings.iter().any(|warning| warning.message == message);
    let is_too_many = warnings.len() >= MOST_WARNINGS && is_new(message);
    let message = if is_too_many {
        "other things are skipped too"
    } else {
        message
    };
    match warnings
        .iter_mut()
        .find(|warning| warning.message == message)
    {
        Some(like) => like.count += 1,
        None => warnings.push(Warning {
            file: file.into(),
            place,
            message: message.into(),
            count: 1,
        }),
    }
}
