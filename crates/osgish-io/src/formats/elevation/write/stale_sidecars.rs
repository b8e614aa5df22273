//! Handles the sidecar files, such as `dem.tif.aux.xml`, that are left behind when an elevation
//! grid is overwritten. A GIS would wrongly apply them to the new grid.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::quoted;
use crate::export::Export;
use crate::{Place, Warning};

/// The suffixes of GDAL's sidecar files for metadata, overviews (reduced-resolution copies) and
/// masks.
const SIDECAR_SUFFIXES: [&str; 3] = [".aux.xml", ".ovr", ".msk"];

/// Renames a grid's existing sidecar files to end in `.old`, and returns a warning for each file.
///
/// GDAL deletes the sidecar files of a grid that it overwrites. osgish renames them instead,
/// because they may hold the user's own work.
pub(super) fn rename_to_backups(grid: &Path) -> Vec<Warning> {
    let mut warnings = Vec::new();
    for suffix in SIDECAR_SUFFIXES {
        let sidecar = with_suffix(grid, suffix);
        if !sidecar.is_file() {
            continue;
        }
        let backup = unused_backup_path(&sidecar);
        let outcome = match fs::rename(&sidecar, &backup) {
            Ok(()) => format!("is renamed to {}", quoted_name(&backup)),
            Err(error) => format!("could not be renamed ({error}); remove it"),
        };
        let name = quoted_name(&sidecar);
        let message = format!("{name} is older than this grid, and {outcome}");
        warnings.push(Warning::new(grid, Place::File, &message));
    }
    warnings
}

/// Warns if a `.prj` file lies beside a grid that is being written without a coordinate system.
///
/// The `.prj` is not renamed, because it may belong to another file with the same stem, such as a
/// shapefile.
pub(super) fn warn_if_prj_exists(export: &mut Export) {
    let prj = export.file.with_extension("prj");
    if prj.is_file() {
        let name = quoted_name(&prj);
        export.warn(format!(
            "remove the old file {name}, or a GIS will apply it to the new grid"
        ));
    }
}

/// Returns the first of `FILE.old`, `FILE.2.old`, `FILE.3.old` and so on that does not exist.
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

fn quoted_name(file: &Path) -> String {
    quoted(file.file_name().unwrap_or_default().as_encoded_bytes())
}
