//! Reads a GeoTIFF's geotransform, no-data value and height scaling from its TIFF tags.
//!
//! The *geotransform* maps a cell's column and row to map coordinates. A *tiepoint* pairs one
//! position in the image with its map coordinates, and the *pixel scale* is the size of a cell.

use nalgebra::{Matrix2, Vector2};
use tiff_reader::Ifd;

use super::geokeys::{GeoKey, GeoKeys};
use crate::Place;
use crate::error::Result;
use crate::formats::elevation::geotransform::GeoTransform;
use crate::formats::elevation::metadata::{Metadata, Scaling, parse_number};
use crate::formats::elevation::units;
use crate::import::Import;
use crate::text::xml;

const MODEL_PIXEL_SCALE_TAG: u16 = 33550;
const MODEL_TIEPOINT_TAG: u16 = 33922;
const MODEL_TRANSFORMATION_TAG: u16 = 34264;
const GDAL_METADATA_TAG: u16 = 42112;
const GDAL_NODATA_TAG: u16 = 42113;

/// Returns all of an image's metadata except its coordinate reference system (CRS).
pub(super) fn read(image: &Ifd, geokeys: &GeoKeys, import: &mut Import) -> Result<Metadata> {
    let mut scaling = read_gdal_scaling(image, import)?;
    if scaling.scale.is_none() && scaling.offset.is_none() {
        scaling = scaling.or(read_tiepoint_scaling(image, geokeys, import));
    }
    let geotransform = read_geotransform(image, geokeys, import);
    let no_data = tag_text(image, GDAL_NODATA_TAG)
        .filter(|text| !text.trim().is_empty())
        .map(|text| parse_number(text, "no-data value"))
        .transpose()?;
    Ok(Metadata {
        geotransform,
        crs: None,
        no_data,
        scaling,
    })
}

/// Reads the geotransform from the first tiepoint and the pixel scale, or else from the 4 by 4
/// transformation matrix.
fn read_geotransform(image: &Ifd, geokeys: &GeoKeys, import: &mut Import) -> Option<GeoTransform> {
    let tiepoints = tag_numbers(image, MODEL_TIEPOINT_TAG);
    let pixel_scale = tag_numbers(image, MODEL_PIXEL_SCALE_TAG);
    let matrix = tag_numbers(image, MODEL_TRANSFORMATION_TAG);

    let (origin, steps) = if let [column, row, _, x, y, ..] = tiepoints[..]
        && let [width, height, ..] = pixel_scale[..]
    {
        if height < 0.0 {
            let message = "its pixel height is negative; as in GDAL, north is taken to be up";
            import.warn(Place::File, message);
        }
        let steps = Matrix2::new(width, 0.0, 0.0, -height.abs());
        let origin = Vector2::new(x, y) - steps * Vector2::new(column, row);
        (origin, steps)
    } else if let [m11, m12, _, x, m21, m22, _, y, ..] = matrix[..] {
        (Vector2::new(x, y), Matrix2::new(m11, m12, m21, m22))
    } else {
        return None;
    };

    Some(if geokeys.refers_to_cell_centers() {
        GeoTransform {
            first_center: origin,
            steps,
        }
    } else {
        GeoTransform::from_corner(origin, steps)
    })
}

/// Reads the first band's scale, offset and unit from the XML in the `GDAL_METADATA` tag.
fn read_gdal_scaling(image: &Ifd, import: &mut Import) -> Result<Scaling> {
    // Only items with a `role` attribute matter, so XML with no such item is not even parsed.
    let Some(text) = tag_text(image, GDAL_METADATA_TAG).filter(|text| text.contains("role")) else {
        return Ok(Scaling::default());
    };
    let document = xml::parse(text).map_err(|error| error.in_part("the tag GDAL_METADATA"))?;
    let item_text = |role: &str| {
        let item = document.root_element().children().find(|item| {
            item.attribute("sample") == Some("0")
                && item
                    .attribute("role")
                    .is_some_and(|item_role| item_role.eq_ignore_ascii_case(role))
        })?;
        item.text()
    };
    let item_number = |role| {
        item_text(role)
            .map(|text| parse_number(text, role))
            .transpose()
    };
    Ok(Scaling {
        scale: item_number("scale")?,
        offset: item_number("offset")?,
        unit: item_text("unittype").and_then(|name| units::parse_height_unit(name, import)),
    })
}

/// Reads the heights' scale and offset from the z components of the pixel scale and the tiepoint.
///
/// The z components are used only if the file has a vertical CRS. In files without one, they are
/// often arbitrary numbers.
fn read_tiepoint_scaling(image: &Ifd, geokeys: &GeoKeys, import: &mut Import) -> Scaling {
    let [_, _, scale, ..] = tag_numbers(image, MODEL_PIXEL_SCALE_TAG)[..] else {
        return Scaling::default();
    };
    let [_, _, sample, _, _, height, ..] = tag_numbers(image, MODEL_TIEPOINT_TAG)[..] else {
        return Scaling::default();
    };
    if scale == 0.0 || !geokeys.has(GeoKey::VerticalCrs) {
        return Scaling::default();
    }

    let offset = height - sample * scale;
    if geokeys.is_version_1_0() && (scale != 1.0 || offset != 0.0) {
        let message = format!(
            "its tags scale the heights by {scale} and offset them by {offset}, which osgish \
             applies but GDAL ignores in a GeoTIFF of version 1.0"
        );
        import.warn(Place::File, message);
    }
    Scaling {
        scale: Some(scale),
        offset: Some(offset),
        unit: None,
    }
}

/// Returns a tag's numbers, or an empty list if the tag is missing.
fn tag_numbers(image: &Ifd, tag: u16) -> Vec<f64> {
    image
        .tag(tag)
        .and_then(|tag| tag.value.as_f64_vec())
        .unwrap_or_default()
}

fn tag_text(image: &Ifd, tag: u16) -> Option<&str> {
    image.tag(tag)?.value.as_str()
}
