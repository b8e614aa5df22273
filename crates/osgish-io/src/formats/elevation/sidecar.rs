//! Finds an elevation grid's *sidecar files*, the metadata files that lie beside it.
//!
//! This module also reads `.msk` masks and *world files*, which place an image on the map. `pam.rs`
//! reads `.aux.xml` files, and `prj.rs` reads `.prj` files.

use std::io::Read;
use std::path::PathBuf;

use nalgebra::{Matrix2, Vector2};

use super::geotransform::GeoTransform;
use super::size::GridSize;
use super::tiff_band;
use crate::Place;
use crate::error::{ParseError, Result, quoted};
use crate::files::outside::OutsideFile;
use crate::files::{read_all, strip_gz_extension};
use crate::import::Import;
use crate::text::{decode_bom, decode_name, parse_float};

/// The size limit for a text sidecar file. Even an `.aux.xml` with histograms and attribute tables
/// is far smaller than this.
const MAX_TEXT_BYTES: u64 = 64 << 20;

/// An existing sidecar file of the grid that is being read. Its name may be in any letter case.
pub(super) struct SidecarFile {
    path: PathBuf,
    /// Set if the file is outside the scene's folder, for example behind a symbolic link.
    outside: Option<OutsideFile>,
}

impl SidecarFile {
    /// Finds the file whose name is the grid's full name followed by `suffix`, as in `dem.tif.msk`.
    pub(super) fn find_by_suffix(suffix: &str, import: &mut Import) -> Option<Self> {
        // The sidecar file of a gzipped grid may be named with or without the `.gz`.
        let grid_paths = [import.file.clone(), strip_gz_extension(&import.file)];
        grid_paths.iter().find_map(|grid_path| {
            let name_bytes = grid_path.file_name()?.as_encoded_bytes();
            let (grid_name, _) = import.locator.decode_name(name_bytes);
            Self::find(&format!("{grid_name}{suffix}"), import)
        })
    }

    /// Finds the file that has `extension` in place of the grid's extension, as in `dem.prj`.
    pub(super) fn find_by_extension(extension: &str, import: &mut Import) -> Option<Self> {
        let grid_path = strip_gz_extension(&import.file);
        let stem_bytes = grid_path.file_stem()?.as_encoded_bytes();
        let (stem, _) = import.locator.decode_name(stem_bytes);
        Self::find(&format!("{stem}.{extension}"), import)
    }

    fn find(name: &str, import: &mut Import) -> Option<Self> {
        let path = import.locate(name);
        if !path.is_file() {
            return None;
        }
        let outside = import.record_geometry_source(&path);
        Some(Self { path, outside })
    }

    pub(super) fn quoted_name(&self) -> String {
        quoted(self.path.file_name().unwrap_or_default().as_encoded_bytes())
    }

    /// Returns the file's text, without leading or trailing whitespace.
    pub(super) fn read_text(&self, import: &Import) -> Result<String> {
        let bytes = import
            .open(&self.path)
            .and_then(|file| read_all(decode_bom(file).take(MAX_TEXT_BYTES + 1)))
            .map_err(|error| self.add_name(error.into()))?;
        if bytes.len() as u64 > MAX_TEXT_BYTES {
            let cause = format!("it is longer than the limit of {MAX_TEXT_BYTES} bytes");
            return Err(self.add_name(Place::File.too_large(cause)));
        }
        let (text, _) = decode_name(bytes.trim_ascii());
        Ok(text)
    }

    /// Calls `parse`, and adds this file's name to any error that it returns.
    ///
    /// If this file is outside the scene's folder, errors and warnings are redacted so that they
    /// do not quote its contents.
    pub(super) fn parse<T>(
        &self,
        import: &mut Import,
        parse: impl FnOnce(&mut Import) -> Result<T>,
    ) -> Result<T> {
        import
            .redact_if_outside(self.outside.as_ref(), parse)
            .map_err(|error| self.add_name(error))
    }

    /// Adds this file's name to an error, which would otherwise name only the grid's file.
    fn add_name(&self, error: ParseError) -> ParseError {
        error.in_part(&self.quoted_name())
    }
}

/// Reads the grid's world file, and returns its geotransform: the transform from cells to map
/// coordinates. `extensions` lists the file extensions to try, in order.
///
/// Unlike GDAL's geotransform, a world file gives the position of the first cell's centre rather
/// than its corner.
pub(super) fn read_world_file(
    extensions: &[&str],
    import: &mut Import,
) -> Result<Option<GeoTransform>> {
    let file = extensions
        .iter()
        .find_map(|extension| SidecarFile::find_by_extension(extension, import));
    let Some(file) = file else {
        return Ok(None);
    };

    // In some locales, programs write the numbers with decimal commas.
    let text = file.read_text(import)?.replace(',', ".");
    let numbers: Vec<f64> = text
        .split_whitespace()
        .map_while(|token| parse_float(token.as_bytes()))
        .collect();
    let [x_per_column, y_per_column, x_per_row, y_per_row, x, y] = numbers[..] else {
        return Err(file.add_name(Place::File.malformed("a world file must have six numbers")));
    };
    Ok(Some(GeoTransform {
        first_center: Vector2::new(x, y),
        steps: Matrix2::new(x_per_column, x_per_row, y_per_column, y_per_row),
    }))
}

/// Applies the grid's `.msk` file, if it has one. The file is a TIFF in which 0 means no data.
pub(super) fn apply_mask_file(
    size: GridSize,
    samples: &mut [f64],
    import: &mut Import,
) -> Result<()> {
    let Some(file) = SidecarFile::find_by_suffix(".msk", import) else {
        return Ok(());
    };
    file.parse(import, |import| {
        let tiff = tiff_band::open(read_all(import.open(&file.path)?)?)?;
        tiff_band::apply_mask(&tiff, tiff.ifd(0)?, 0, size, samples)
    })
}
