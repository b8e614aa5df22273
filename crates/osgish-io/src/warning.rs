//! Warnings, and the functions that collect them without duplicates.

use std::cmp::Ordering;
use std::fmt;
use std::path::{Path, PathBuf};

use crate::Place;

/// The maximum number of distinct messages in a list of warnings. Further warnings are counted
/// under one general message.
const MAX_DISTINCT_WARNINGS: usize = 100;

/// A report of content that a reader or a writer skipped.
///
/// Warnings with the same message are merged into one, which has the first occurrence's location.
#[derive(Clone, Debug, PartialEq)]
pub struct Warning {
    file: PathBuf,
    place: Place,
    message: String,
    count: usize,
    /// Whether the occurrences are in more than one file.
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

    /// Returns the path of the file with the first occurrence.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Returns the location of the first occurrence.
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// Returns the message. It is meant for people, and may change in any release.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Returns the number of occurrences, which is at least 1. Some may be in other files.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Compares by file, location and message. Sorting by this makes the order of warnings
    /// independent of thread timing.
    pub(crate) fn cmp_by_location(&self, other: &Self) -> Ordering {
        let key = |warning: &Self| {
            (
                warning.file.clone(),
                warning.place.offset(),
                warning.message.clone(),
            )
        };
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

/// Adds a message to a list as [`add`] does. This does not allocate if the list already has the
/// message for the same file.
pub(crate) fn add_message(warnings: &mut Vec<Warning>, file: &Path, place: Place, message: &str) {
    match find_by_message(warnings, message) {
        Some(existing) if existing.file == file => existing.count += 1,
        _ => add(warnings, Warning::new(file, place, message)),
    }
}

/// Adds a warning to a list. If the list already has its message, increases that warning's count.
pub(crate) fn add(warnings: &mut Vec<Warning>, mut new: Warning) {
    if warnings.len() >= MAX_DISTINCT_WARNINGS && find_by_message(warnings, &new.message).is_none()
    {
        new.message = "there are more warnings, which are not listed".into();
    }
    match find_by_message(warnings, &new.message) {
        Some(existing) => {
            existing.count += new.count;
            existing.spans_files |= new.spans_files || existing.file != new.file;
        }
        None => warnings.push(new),
    }
}

/// Adds a warning as [`add`] does, for warnings that arrive in no fixed order.
///
/// When two warnings merge, the result has the earlier of their locations, as ordered by
/// [`Warning::cmp_by_location`].
pub(crate) fn merge(warnings: &mut Vec<Warning>, mut new: Warning) {
    if let Some(existing) = find_by_message(warnings, &new.message)
        && new.cmp_by_location(existing).is_lt()
    {
        std::mem::swap(existing, &mut new);
    }
    add(warnings, new);
}

fn find_by_message<'a>(warnings: &'a mut [Warning], message: &str) -> Option<&'a mut Warning> {
    warnings
        .iter_mut()
        .find(|warning| warning.message == message)
}
