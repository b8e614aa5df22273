//! Writes a viewshed (a map of what an observer can see) as a GeoTIFF, with one 8-bit band and
//! deflate compression.
//!
//! A GeoTIFF describes its coordinate reference system (CRS) in key-value pairs called *GeoKeys*.

use std::io::{self, Cursor, Write};

use nalgebra::Matrix4;
use tiff::TiffResult;
use tiff::encoder::colortype::Gray8;
use tiff::encoder::{Compression, DeflateLevel, TiffEncoder};
use tiff::tags::Tag;

use super::layer::{NO_DATA_VALUE, ViewshedLayer};
use crate::export::Export;
use crate::formats::elevation::geotiff::GeoKeys;

pub(super) fn write(
    layer: &ViewshedLayer<'_>,
    sink: &mut dyn Write,
    export: &mut Export,
) -> io::Result<()> {
    let geokeys = layer
        .source_geokeys
        .cloned()
        .or_else(|| layer.crs.as_ref()?.to_geokeys());
    if geokeys.is_none() {
        export.warn(
            "no coordinate system is written, since the scene has no usable EPSG code or WKT",
        );
    }
    let bytes = encode(layer, geokeys.as_ref()).map_err(io::Error::other)?;
    sink.write_all(&bytes)
}

/// Encodes the whole file in memory, because the TIFF encoder needs to seek and the sink cannot.
fn encode(layer: &ViewshedLayer<'_>, geokeys: Option<&GeoKeys>) -> TiffResult<Vec<u8>> {
    let mut file = Cursor::new(Vec::new());
    let compression = Compression::Deflate(DeflateLevel::Balanced);
    let mut encoder = TiffEncoder::new(&mut file)?.with_compression(compression);
    let [columns, rows] = layer.raster.size();
    let mut image = encoder.new_image::<Gray8>(columns as u32, rows as u32)?;
    let tags = image.encoder();

    // Write the transform from cells to map coordinates. Its origin is normally the first cell's
    // outer corner. But if the scene was read from a GeoTIFF, that file's GeoKeys are reused, and
    // they may put the origin at the first cell's centre (`PixelIsPoint`).
    let refers_to_cell_centers = geokeys.is_some_and(GeoKeys::refers_to_cell_centers);
    let origin_offset = if refers_to_cell_centers { 0.0 } else { -0.5 };
    let origin = layer.raster.place(origin_offset, origin_offset);
    let steps = layer.raster.steps();
    // The usual pair of tags, a tiepoint and a pixel scale, can describe only a north-up raster.
    let needs_matrix = layer.is_rotated() || steps.m11 < 0.0 || steps.m22 > 0.0;
    if needs_matrix {
        let mut matrix = Matrix4::new_translation(&origin.coords.push(0.0));
        matrix.fixed_view_mut::<2, 2>(0, 0).copy_from(&steps);
        tags.write_tag(Tag::ModelTransformationTag, matrix.transpose().as_slice())?;
    } else {
        let tiepoint = [0.0, 0.0, 0.0, origin.x, origin.y, 0.0];
        let pixel_scale = [steps.m11, -steps.m22, 0.0];
        tags.write_tag(Tag::ModelTiepointTag, tiepoint.as_slice())?;
        tags.write_tag(Tag::ModelPixelScaleTag, pixel_scale.as_slice())?;
    }

    // Write the CRS and the no-data value.
    if let Some(geokeys) = geokeys {
        tags.write_tag(Tag::GeoKeyDirectoryTag, geokeys.directory.as_slice())?;
        if !geokeys.double_params.is_empty() {
            tags.write_tag(Tag::GeoDoubleParamsTag, geokeys.double_params.as_slice())?;
        }
        if !geokeys.ascii_params.is_empty() {
            tags.write_tag(
                Tag::GeoAsciiParamsTag,
                to_ascii(&geokeys.ascii_params).as_str(),
            )?;
        }
    }
    tags.write_tag(Tag::GdalNodata, NO_DATA_VALUE.to_string().as_str())?;

    let mut values = Vec::with_capacity(columns * rows);
    for row in 0..rows {
        values.extend((0..columns).map(|column| layer.value(column, row)));
    }
    image.write_data(&values)?;
    Ok(file.into_inner())
}

/// Replaces each NUL or non-ASCII byte by `?`. The length must not change, because GeoKeys refer to
/// the text by byte offsets.
fn to_ascii(text: &str) -> String {
    text.bytes()
        .map(|byte| match byte {
            1..128 => char::from(byte),
            _ => '?',
        })
        .collect()
}
