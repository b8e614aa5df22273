//! Reads the `.aux.xml` file beside an elevation grid. GDAL's name for the data in this file is
//! *persistent auxiliary metadata* (PAM).

use nalgebra::{Matrix2, Vector2};
use roxmltree::{Document, Node};

use super::crs::GridCrs;
use super::geotransform::GeoTransform;
use super::metadata::{Metadata, Scaling, parse_number};
use super::sidecar::SidecarFile;
use super::units;
use crate::Place;
use crate::error::{Result, quoted};
use crate::import::Import;
use crate::text::{parse_float, xml};

/// Returns the metadata in the grid's `.aux.xml` file. A missing or blank file gives no metadata.
pub(super) fn read(import: &mut Import) -> Result<Metadata> {
    let Some(file) = SidecarFile::find_by_suffix(".aux.xml", import) else {
        return Ok(Metadata::default());
    };
    let text = file.read_text(import)?;
    if text.is_empty() {
        return Ok(Metadata::default());
    }
    file.parse(import, |import| parse(&text, import))
}

fn parse(text: &str, import: &mut Import) -> Result<Metadata> {
    let document = xml::parse(text)?;
    let dataset = document.root_element();
    let first_band = dataset.children().find(|node| {
        node.has_tag_name("PAMRasterBand") && node.attribute("band").is_none_or(|band| band == "1")
    });
    let band_text = |name| child_text(first_band?, name);
    let band_number = |name| {
        band_text(name)
            .map(|text| parse_number(text, name))
            .transpose()
    };

    let definition = child_text(dataset, "SRS").or_else(|| find_arcgis_wkt(&document));
    Ok(Metadata {
        geotransform: child_text(dataset, "GeoTransform")
            .map(parse_geotransform)
            .transpose()?,
        crs: definition
            .map(|text| GridCrs::from_definition(text.into()))
            .transpose()?,
        no_data: band_number("NoDataValue")?,
        scaling: Scaling {
            scale: band_number("Scale")?,
            offset: band_number("Offset")?,
            unit: band_text("UnitType").and_then(|name| units::parse_height_unit(name, import)),
        },
    })
}

/// Returns the coordinate system's well-known text (WKT) from the `GeodataXform` element, which
/// ArcGIS writes instead of `SRS`.
fn find_arcgis_wkt<'a>(document: &'a Document<'_>) -> Option<&'a str> {
    let spatial_reference = document
        .descendants()
        .find(|node| node.has_tag_name("GeodataXform"))?
        .children()
        .find(|node| node.has_tag_name("SpatialReference"))?;
    child_text(spatial_reference, "WKT")
}

/// Returns the trimmed text of a child element, or `None` if the child is missing or blank.
fn child_text<'a>(parent: Node<'a, '_>, name: &str) -> Option<&'a str> {
    let child = parent.children().find(|node| node.has_tag_name(name))?;
    child.text().map(str::trim).filter(|text| !text.is_empty())
}

/// Parses the six numbers of GDAL's geotransform, which maps cells to map coordinates. The
/// transform's origin is the first cell's outer corner.
fn parse_geotransform(text: &str) -> Result<GeoTransform> {
    let numbers: Option<Vec<f64>> = text
        .split(',')
        .map(|token| parse_float(token.trim().as_bytes()))
        .collect();
    let Some(&[x, x_per_column, x_per_row, y, y_per_column, y_per_row]) = numbers.as_deref() else {
        let found = quoted(text);
        let cause = format!("expected six numbers as the GeoTransform, found {found}");
        return Err(Place::File.malformed(cause));
    };
    let steps = Matrix2::new(x_per_column, x_per_row, y_per_column, y_per_row);
    Ok(GeoTransform::from_corner(Vector2::new(x, y), steps))
}
