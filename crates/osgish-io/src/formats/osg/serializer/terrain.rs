//! The fields of osgTerrain's classes, as `.osgt` and `.osgb` files store them.
//!
//! A string with several names, such as `"MinLevel MaxLevel"`, declares one field for each name.

use super::field::{
    FieldList, SKIP_BOOL, SKIP_ENUM, SKIP_OBJECT, SKIP_STRING, SKIP_U32, SKIP_VEC4F, field,
    optional, store, store_enum,
};
use super::image::read_image;
use super::{ObjectBuilder, Reader};
use crate::error::Result;
use crate::formats::osg::objects::array::Scalar::I32;
use crate::formats::osg::objects::terrain::{COORDINATE_SYSTEM_TYPES, ValidData};
use crate::formats::osg::stream::Bracket::{Block, Braces};

// The numbers that identify the subclasses of `osgTerrain::ValidDataOperator`.
const NO_DATA_VALUE: u32 = 1;
const VALID_RANGE: u32 = 2;

#[rustfmt::skip]
pub(super) const TERRAIN: FieldList = &[
    field("SampleRatio", store!(terrain.settings.sample_ratio, Reader::read_f32)),
    field("VerticalScale", store!(terrain.settings.vertical_scale, Reader::read_f32)),
    field("BlendingPolicy", SKIP_ENUM),
];

pub(super) const TERRAIN_TILE: FieldList = &[
    optional("TileID", |reader, _| reader.skip_numbers(&[I32; 3])),
    field("TerrainTechnique", SKIP_OBJECT),
    field("Locator", read_nested),
    field("ElevationLayer", read_elevation_layer),
    optional("ColorLayers", read_color_layers),
    field("RequiresNormals", SKIP_BOOL),
    field("TreatBoundariesToValidDataAsDefaultValue", SKIP_BOOL),
    field("BlendingPolicy", SKIP_ENUM),
];

#[rustfmt::skip]
pub(super) const LOCATOR: FieldList = &[
    field("CoordinateSystemType", store_enum!(terrain.is_geocentric, COORDINATE_SYSTEM_TYPES)),
    field("Format CoordinateSystem", SKIP_STRING),
    field("EllipsoidModel", read_nested),
    field("Transform", store!(terrain.matrix, Reader::read_matrix)),
    field("DefinedInFile TransformScaledByResolution", SKIP_BOOL),
];

#[rustfmt::skip]
pub(super) const LAYER: FieldList = &[
    field("FileName", SKIP_STRING),
    field("Locator", read_nested),
    field("MinLevel MaxLevel", SKIP_U32),
    optional("ValidDataOperator", store!(terrain.valid_data, read_valid_data)),
    field("DefaultValue", SKIP_VEC4F),
    field("MinFilter MagFilter", SKIP_ENUM),
];

pub(super) const HEIGHT_FIELD_LAYER: FieldList = &[field("HeightField", read_nested)];

pub(super) const IMAGE_LAYER: FieldList = &[optional("Image", store!(terrain.texture, read_image))];

/// Reads an optional locator, ellipsoid or height field into the terrain builder.
fn read_nested(reader: &mut Reader<'_>, builder: &mut ObjectBuilder) -> Result<()> {
    builder.terrain.add_nested(reader.read_optional_object()?);
    Ok(())
}

fn read_elevation_layer(reader: &mut Reader<'_>, builder: &mut ObjectBuilder) -> Result<()> {
    let tile = &mut builder.terrain;
    tile.has_elevation_layer = reader.read_bool()?;
    if tile.has_elevation_layer {
        tile.add_nested(reader.bracketed(Braces, Reader::read_object)?);
    }
    Ok(())
}

fn read_color_layers(reader: &mut Reader<'_>, builder: &mut ObjectBuilder) -> Result<()> {
    reader.for_each_item(Block, |reader| {
        reader.stream.expect_keyword("Layer")?;
        let _layer_number = reader.read_u32()?;
        builder.terrain.add_color_layer(reader.read_object()?);
        Ok(())
    })
}

fn read_valid_data(reader: &mut Reader<'_>) -> Result<ValidData> {
    Ok(match reader.read_u32()? {
        NO_DATA_VALUE => ValidData::AllExcept(reader.read_f32()?),
        VALID_RANGE => ValidData::Range(reader.read_f32()?..=reader.read_f32()?),
        _ => ValidData::All,
    })
}
