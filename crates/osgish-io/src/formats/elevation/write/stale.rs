//! Handles the side files of an overwritten grid, which a GIS would apply to the new one.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::quoted;
use crate::export::Export;
use crate::{Place, Warning};

/// Renames a grid's side files, and returns a warning for each. GDAL deletes them, but they may
/// hold the user's own work.
pub(super) fn set_side_files_aside(grid: &Path) -> impl Iterator<Item = Warning> {
    [".aux.xml", ".ovr", ".msk"]
        .into_iter()
        .map(|suffix| with_suffix(grid, suffix))
        .filter(|side_file| side_file.is_file())
        .map(|side_file| {
            let backup = unused_backup_path(&side_file);
            let outcome = match fs::rename(&side_file, &backup) {
                Ok(()) => format!("is renamed to {}", name_of(&backup)),
                Err(error) => format!("could not be renamed ({error}); remove it"),
            };
            let message = format!(
                "{} is older than this grid, and {outcome}",
                name_of(&side_file)
            );
            Warning::new(grid, Place::File, &message)
        })
}

/// Warns of a `.prj` beside a grid that has none. It stays, since it may belong to another file
/// with the same stem, such as a shapefile.
pub(super) fn warn_of_prj(export: &mut Export) {
    let prj = export.file.with_extension("prj");
    if prj.is_file() {
        let name = name_of(&prj);
        export.warn(format!(
            "{name} is older than this grid, and a GIS will apply it; remove it"
        ));
    }
}

fn unused_backup_path(file: &Path) -> PathBuf {
    let mut backup = with_suffix(file, ".old");
    let mut number = 1;
    while backup.exists() {
        number += 1;
        backup = with_suffix(file, &format!(".{number}.old"));
    }
    backup
}

fn with_suffix(file: &Path, suffix: &str) -> PathBuf {
    let mut path = file.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}

fn name_of(file: &Path) -> String {
    quoted(file.file_name().unwrap_or_default().as_encoded_bytes())
}
