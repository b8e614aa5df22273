//! Saves screenshots and camera paths under names that are not in use.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use image::RgbImage;
use osgish_core::AnimationPath;
use osgish_io::{WriteError, write_camera_path};

/// Saves a picture as `screenshot-N.png` in the working directory.
pub(crate) fn save_screenshot(image: &RgbImage) -> Result<PathBuf, WriteError> {
    save_numbered("screenshot", "png", |file| {
        let result = image.save(file);
        result.map_err(|error| WriteError::new(file, io::Error::other(error)))
    })
}

/// Saves a camera path as `camera-N.path` in the working directory.
pub(crate) fn save_camera_path(path: &AnimationPath) -> Result<PathBuf, WriteError> {
    save_numbered("camera", "path", |file| write_camera_path(path, file))
}

/// Creates an empty file with the lowest free number, and calls `write` to fill it.
///
/// Creating the file is the test for a free name, so two viewers cannot choose the same one.
fn save_numbered(
    stem: &str,
    extension: &str,
    write: impl FnOnce(&Path) -> Result<(), WriteError>,
) -> Result<PathBuf, WriteError> {
    let mut number = 1_u64;
    let file = loop {
        let file = PathBuf::from(format!("{stem}-{number}.{extension}"));
        match File::create_new(&file) {
            Ok(_) => break file,
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            Err(error) => return Err(WriteError::new(&file, error)),
        }
    };
    if let Err(error) = write(&file) {
        // The first error is the one to report.
        _ = fs::remove_file(&file);
        return Err(error);
    }
    Ok(file)
}
