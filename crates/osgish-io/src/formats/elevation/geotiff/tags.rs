//! The tags that put a GeoTIFF on its map, and those in which GDAL describes a band.

use nalgebra::{Matrix2, Vector2};
use tiff_reader::Ifd;

use super::keys::{Key, Keys};
use crate::Place;
use crate::error::Result;
use crate::formats::elevation::layout::Placement;
use crate::formats::elevation::metadata::{Metadata, Scaling};
use crate::formats::elevation::side_files::parse_number;
use crate::formats::elevation::units;
use crate::import::Import;

const MODEL_PIXEL_SCALE: u16 = 33550;
const MODEL_TIEPOINT: u16 = 33922;
const MODEL_TRANSFORMATION: u16 = 34264;
const GDAL_METADATA: u16 = 42112;
const GDAL_NODATA: u16 = 42113;

/// Reads all but the coordinate system.
pub(super) fn read(image: &Ifd, keys: &Keys, import: &mut Import) -> Result<Metadata> {
    let no_data = text(image, GDAL_NODATA).filter(|text| !text.trim().is_empty());
    let mut scaling = band_scaling(image, import)?;
    if scaling.scale.is_none() && scaling.offset.is_none() {
        scaling = scaling.or(vertical_scaling(image, keys, import));
    }
    Ok(Metadata {
        placement: placement(image, keys, import),
        system: None,
        no_data: no_data
            .map(|text| parse_number(text, "no-data value"))
            .transpose()?,
        scaling,
    })
}

fn numbers(image: &Ifd, tag: u16) -> Vec<f64> {
    let numbers = image.tag(tag).and_then(|tag| tag.value.as_f64_vec());
    numbers.unwrap_or_default()
}

fn text(image: &Ifd, tag: u16) -> Option<&str> {
    image.tag(tag)?.value.as_str()
}

fn placement(image: &Ifd, keys: &Keys, import: &mut Import) -> Option<Placement> {
    let tiepoints = numbers(image, MODEL_TIEPOINT);
    let scale = numbers(image, MODEL_PIXEL_SCALE);
    let (first, steps) = match (
        &tiepoints[..],
        &scale[..],
        &numbers(image, MODEL_TRANSFORMATION)[..],
    ) {
        (&[column, row, _, x, y, ..], &[width, height, ..], _) => {
            if height < 0.0 {
                let message =
                    "its pixel height is negative; as in GDAL, its top is taken to be north";
                import.warn(Place::File, message);
            }
            let steps = Matrix2::new(width, 0.0, 0.0, -height.abs());
            (
                Vector2::new(x, y) - steps * Vector2::new(column, row),
                steps,
            )
        }
        (_, _, &[a, b, _, x, c, d, _, y, ..]) => (Vector2::new(x, y), Matrix2::new(a, b, c, d)),
        _ => return None,
    };
    Some(if keys.is_of_points() {
        Placement { first, steps }
    } else {
        Placement::from_corner(first, steps)
    })
}

/// Reads the items of `GDAL_METADATA` that have a role in the first band.
fn band_scaling(image: &Ifd, import: &mut Import) -> Result<Scaling> {
    let Some(xml) = text(image, GDAL_METADATA).filter(|xml| xml.contains("role")) else {
        return Ok(Scaling::default());
    };
    let document =
        crate::text::xml::parse(xml).map_err(|fault| fault.in_part("the tag GDAL_METADATA"))?;
    let item = |role: &str| {
        let mut items = document.root_element().children();
        let item = items.find(|item| {
            item.attribute("sample") == Some("0")
                && item
                    .attribute("role")
                    .is_some_and(|own| own.eq_ignore_ascii_case(role))
        });
        item?.text()
    };
    let number = |role| item(role).map(|text| parse_number(text, role)).transpose();
    Ok(Scaling {
        scale: number("scale")?,
        offset: number("offset")?,
        unit: item("unittype").and_then(|name| units::height_unit(name, import)),
    })
}

/// Reads the z of the pixel scale and the tiepoint. Many files that have no vertical system put
/// anything there, so it counts only in those that have one.
fn vertical_scaling(image: &Ifd, keys: &Keys, import: &mut Import) -> Scaling {
    let scale = numbers(image, MODEL_PIXEL_SCALE).get(2).copied();
    match (scale, &numbers(image, MODEL_TIEPOINT)[..]) {
        (Some(scale), &[_, _, stored, _, _, height, ..])
            if scale != 0.0 && keys.short(Key::VerticalSystem).is_some() =>
        {
            let offset = height - stored * scale;
            if keys.is_version_1_0() && (scale != 1.0 || offset != 0.0) {
                let message = format!(
                    "its tags scale the heights by {scale} and offset them by {offset}, \
                     which GDAL ignores in a GeoTIFF of version 1.0"
                );
                import.warn(Place::File, message);
            }
            Scaling {
                scale: Some(scale),
                offset: Some(offset),
                unit: None,
            }
        }
        _ => Scaling::default(),
    }
}
