use std::cmp::Ordering;
use std::fmt;
use std::path::{Path, PathBuf};

use crate::Place;

/// Beyond this many different warnings, a file's others are only counted.
const MAX_DISTINCT_WARNINGS: usize = 100;

/// Something that a reader or a writer passed over. Like ones are one warning, at the place of the first.
#[derive(Clone, Debug, PartialEq)]
pub struct Warning {
    file: PathBuf,
    place: Place,
    message: String,
    count: usize,
    spans_files: bool,
}

impl Warning {
    pub(crate) fn new(file: &Path, place: Place, message: &str) -> Self {
        Self {
            file: file.into(),
            place,
            message: message.into(),
            count: 1,
            spans_files: false,
        }
    }

    /// The file.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Where in it, the first time.
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// What was passed over. It is for people, and may be reworded.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// How many like ones it stands for, itself included. They may be in other files.
    pub fn count(&self) -> usize {
        self.count
    }

    /// One that does not depend on which thread read a file first.
    pub(crate) fn cmp_by_location(&self, other: &Self) -> Ordering {
        let key = |it: &Self| (it.file.clone(), it.place.offset(), it.message.clone());
        key(self).cmp(&key(other))
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}: {}",
            self.file.display(),
            self.place.message_suffix(),
            self.message
        )?;
        match self.count {
            1 => Ok(()),
            count if self.spans_files => write!(f, " ({count} times, here and in other files)"),
            count => write!(f, " ({count} times)"),
        }
    }
}

/// Adds a warning to a list, or counts it with its like.
pub(crate) fn add_message(warnings: &mut Vec<Warning>, file: &Path, place: Place, message: &str) {
    match warnings.iter_mut().find(|it| it.message == message) {
        // The usual case, which needs no copy of the texts.
        Some(like) if like.file == file => like.count += 1,
        _ => add(warnings, Warning::new(file, place, message)),
    }
}

pub(crate) fn add(warnings: &mut Vec<Warning>, mut new: Warning) {
    let like = |all: &[Warning], new: &Warning| all.iter().position(|it| it.message == new.message);
    if warnings.len() >= MAX_DISTINCT_WARNINGS && like(warnings, &new).is_none() {
        new.message = "other things are skipped too".into();
    }
    match like(warnings, &new) {
        Some(like) => {
            let like = &mut warnings[like];
            like.count += new.count;
            like.spans_files |= new.spans_files || like.file != new.file;
        }
        None => warnings.push(new),
    }
}

/// The same for warnings that come in any order: like ones are at the first place by [`Warning::cmp_by_location`].
pub(crate) fn merge(warnings: &mut Vec<Warning>, mut new: Warning) {
    let like = warnings.iter_mut().find(|it| it.message == new.message);
    if let Some(like) = like.filter(|like| new.cmp_by_location(like).is_lt()) {
        std::mem::swap(like, &mut new);
    }
    add(warnings, new);
}
