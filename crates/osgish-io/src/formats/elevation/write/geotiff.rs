use std::io::{self, Cursor, Write};

use nalgebra::Matrix4;
use tiff::TiffResult;
use tiff::encoder::colortype::Gray8;
use tiff::encoder::{Compression, DeflateLevel, TiffEncoder};
use tiff::tags::Tag;

use super::{Layer, NO_DATA};
use crate::export::Export;
use crate::formats::elevation::geotiff::Keys;

pub(super) fn write(
    layer: &Layer<'_>,
    sink: &mut dyn Write,
    export: &mut Export,
) -> io::Result<()> {
    let keys = layer
        .source_keys
        .cloned()
        .or_else(|| layer.system.as_ref()?.keys());
    if keys.is_none() {
        export.warn("no coordinate system is stated, since the scene has no EPSG code or WKT");
    }
    sink.write_all(&encoded(layer, keys).map_err(io::Error::other)?)
}

/// In memory, since the encoder must seek.
fn encoded(layer: &Layer<'_>, keys: Option<Keys>) -> TiffResult<Vec<u8>> {
    let mut file = Cursor::new(Vec::new());
    let compression = Compression::Deflate(DeflateLevel::Balanced);
    let mut encoder = TiffEncoder::new(&mut file)?.with_compression(compression);
    let [columns, rows] = layer.raster.size();
    let mut image = encoder.new_image::<Gray8>(columns as u32, rows as u32)?;

    let tags = image.encoder();
    let is_of_points = keys.as_ref().is_some_and(Keys::is_of_points);
    let start = if is_of_points { 0.0 } else { -0.5 };
    let (origin, steps) = (layer.raster.place(start, start), layer.raster.steps());
    if layer.is_turned() || steps.m11 < 0.0 || steps.m22 > 0.0 {
        let mut matrix = Matrix4::new_translation(&origin.coords.push(0.0));
        matrix.fixed_view_mut::<2, 2>(0, 0).copy_from(&steps);
        tags.write_tag(Tag::ModelTransformationTag, matrix.transpose().as_slice())?;
    } else {
        let tiepoint = [0.0, 0.0, 0.0, origin.x, origin.y, 0.0];
        tags.write_tag(Tag::ModelTiepointTag, &tiepoint[..])?;
        tags.write_tag(Tag::ModelPixelScaleTag, &[steps.m11, -steps.m22, 0.0][..])?;
    }
    if let Some(keys) = keys {
        tags.write_tag(Tag::GeoKeyDirectoryTag, &keys.directory[..])?;
        if !keys.doubles.is_empty() {
            tags.write_tag(Tag::GeoDoubleParamsTag, &keys.doubles[..])?;
        }
        if !keys.text.is_empty() {
            tags.write_tag(Tag::GeoAsciiParamsTag, &*in_ascii(&keys.text))?;
        }
    }
    tags.write_tag(Tag::GdalNodata, &*NO_DATA.to_string())?;

    let values = (0..columns * rows).map(|at| layer.value(at % columns, at / columns));
    image.write_data(&Vec::from_iter(values))?;
    Ok(file.into_inner())
}

/// Byte for byte, since the keys point into it.
fn in_ascii(text: &str) -> String {
    let letter = |byte| match byte {
        1..128 => char::from(byte),
        _ => '?',
    };
    text.bytes().map(letter).collect()
}
