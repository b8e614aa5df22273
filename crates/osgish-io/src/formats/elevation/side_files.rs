//! The files that GIS programs keep beside a grid: `.aux.xml`, world files and `.msk`.

use std::io::Read;
use std::path::PathBuf;

use nalgebra::{Matrix2, Vector2};
use roxmltree::{Document, Node};

use super::layout::{HOLE, Placement, Size};
use super::metadata::{Metadata, Scaling};
use super::system::System;
use super::{tiff_band, units};
use crate::Place;
use crate::error::{ParseError, Result, quoted};
use crate::files::outside::OutsideFile;
use crate::files::{read_all, strip_gz_extension};
use crate::import::Import;
use crate::text::{decode_bom, decode_name, parse_float};

/// An `.aux.xml` can hold histograms and attribute tables, but nothing near this size.
const MAX_TEXT_BYTES: u64 = 64 << 20;

/// A file beside the one that is being read, whose name may be in any letter case.
pub(super) struct SideFile {
    path: PathBuf,
    outside: Option<OutsideFile>,
}

impl SideFile {
    /// Finds the file that has an ending after the grid's whole name.
    fn with_suffix(ending: &str, import: &mut Import) -> Option<Self> {
        // A gzipped grid's side file may have been made before it was packed, or after.
        let grids = [import.file.clone(), strip_gz_extension(&import.file)];
        grids.iter().find_map(|grid| {
            let (name, _) = import
                .locator
                .decode_name(grid.file_name()?.as_encoded_bytes());
            Self::find(&format!("{name}{ending}"), import)
        })
    }

    /// Finds the file that has another extension in place of the grid's.
    pub(super) fn with_extension(extension: &str, import: &mut Import) -> Option<Self> {
        let grid = strip_gz_extension(&import.file);
        let (stem, _) = import
            .locator
            .decode_name(grid.file_stem()?.as_encoded_bytes());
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

    /// Returns its name, in quotes.
    pub(super) fn name(&self) -> String {
        quoted(self.path.file_name().unwrap_or_default().as_encoded_bytes())
    }

    pub(super) fn text(&self, import: &Import) -> Result<String> {
        let read = || read_all(decode_bom(import.open(&self.path)?).take(MAX_TEXT_BYTES + 1));
        let bytes = read().map_err(|error| self.blame(error.into()))?;
        if bytes.len() as u64 > MAX_TEXT_BYTES {
            let cause = format!("it is longer than the limit of {MAX_TEXT_BYTES} bytes");
            return Err(self.blame(Place::File.too_large(cause)));
        }
        Ok(decode_name(bytes.trim_ascii()).0)
    }

    /// Calls `parse`, whose faults are this file's and quote none of it if it is outside.
    pub(super) fn parse<T>(
        &self,
        import: &mut Import,
        parse: impl FnOnce(&mut Import) -> Result<T>,
    ) -> Result<T> {
        let result = import.redact_if_outside(self.outside.as_ref(), parse);
        result.map_err(|fault| self.blame(fault))
    }

    /// Puts its name in front of a fault that is its own, and not the grid's.
    fn blame(&self, fault: ParseError) -> ParseError {
        fault.in_part(&self.name())
    }
}

/// Reads GDAL's `FILE.aux.xml`, the persistent auxiliary metadata (PAM).
pub(super) fn auxiliary_metadata(import: &mut Import) -> Result<Metadata> {
    let Some(file) = SideFile::with_suffix(".aux.xml", import) else {
        return Ok(Metadata::default());
    };
    let text = file.text(import)?;
    if text.is_empty() {
        return Ok(Metadata::default());
    }
    file.parse(import, |import| parse_auxiliary(&text, import))
}

fn parse_auxiliary(text: &str, import: &mut Import) -> Result<Metadata> {
    let document = crate::text::xml::parse(text)?;
    let dataset = Some(document.root_element());
    let mut bands = document.root_element().children();
    let band = bands.find(|node| {
        node.has_tag_name("PAMRasterBand") && node.attribute("band").is_none_or(|band| band == "1")
    });
    let number = |name| {
        child_text(band, name)
            .map(|text| parse_number(text, name))
            .transpose()
    };
    let definition = child_text(dataset, "SRS").or_else(|| esri_wkt(&document));
    Ok(Metadata {
        placement: child_text(dataset, "GeoTransform")
            .map(geo_transform)
            .transpose()?,
        system: definition
            .map(|text| System::new(text.into()))
            .transpose()?,
        no_data: number("NoDataValue")?,
        scaling: Scaling {
            scale: number("Scale")?,
            offset: number("Offset")?,
            unit: child_text(band, "UnitType").and_then(|name| units::height_unit(name, import)),
        },
    })
}

/// Returns the system as ArcGIS saves it, in a block of its own.
fn esri_wkt<'a>(document: &'a Document<'_>) -> Option<&'a str> {
    let mut nodes = document.descendants();
    let transform = nodes.find(|node| node.has_tag_name("GeodataXform"))?;
    let mut children = transform.children();
    child_text(
        children.find(|node| node.has_tag_name("SpatialReference")),
        "WKT",
    )
}

fn child_text<'a>(parent: Option<Node<'a, '_>>, name: &str) -> Option<&'a str> {
    let child = parent?.children().find(|node| node.has_tag_name(name))?;
    child.text().map(str::trim).filter(|text| !text.is_empty())
}

pub(super) fn parse_number(text: &str, name: &str) -> Result<f64> {
    let cause = || format!("the {name} {} is not a number", quoted(text));
    parse_float(text.trim().as_bytes()).ok_or_else(|| Place::File.malformed(cause()))
}

/// Reads GDAL's six numbers, which place the first cell's outer corner.
fn geo_transform(text: &str) -> Result<Placement> {
    let numbers: Option<Vec<f64>> = text
        .split(',')
        .map(|word| parse_float(word.trim().as_bytes()))
        .collect();
    let Some(&[x, x_by_column, x_by_row, y, y_by_column, y_by_row]) = numbers.as_deref() else {
        let cause = format!(
            "expected six numbers as the GeoTransform, found {}",
            quoted(text)
        );
        return Err(Place::File.malformed(cause));
    };
    let steps = Matrix2::new(x_by_column, x_by_row, y_by_column, y_by_row);
    Ok(Placement::from_corner(Vector2::new(x, y), steps))
}

/// Reads the first world file that has one of the extensions. It places the first cell's centre.
pub(super) fn world_file(extensions: &[&str], import: &mut Import) -> Result<Option<Placement>> {
    let mut files = extensions
        .iter()
        .map(|extension| SideFile::with_extension(extension, import));
    let Some(file) = files.find_map(|file| file) else {
        return Ok(None);
    };
    // In some countries the numbers have decimal commas.
    let text = file.text(import)?.replace(',', ".");
    let numbers: Vec<f64> = text
        .split_whitespace()
        .map_while(|word| parse_float(word.as_bytes()))
        .collect();
    let [x_by_column, y_by_column, x_by_row, y_by_row, x, y] = numbers[..] else {
        return Err(file.blame(Place::File.malformed("a world file must have six numbers")));
    };
    Ok(Some(Placement {
        first: Vector2::new(x, y),
        steps: Matrix2::new(x_by_column, x_by_row, y_by_column, y_by_row),
    }))
}

/// Makes a hole of each cell that is 0 in `FILE.msk`, which is a TIFF.
pub(super) fn apply_mask_file(size: Size, heights: &mut [f64], import: &mut Import) -> Result<()> {
    let Some(file) = SideFile::with_suffix(".msk", import) else {
        return Ok(());
    };
    file.parse(import, |import| {
        let tiff = tiff_band::open(read_all(import.open(&file.path)?)?)?;
        tiff_band::for_each_masked(&tiff, tiff.ifd(0)?, 0, size, |cell| heights[cell] = HOLE)
    })
}
