//! Reads the values that follow each keyword in `.osg`, OSG's older text format.
//!
//! A keyword's *layout* is the order and types of the values that follow it. Most keywords have the
//! same layout as a field of the newer `.osgt` format, and are read by the same function. The other
//! keywords have their own tables, here, in `geometry.rs` and in `animation.rs`. Keywords are
//! matched ignoring case.

use nalgebra::{Matrix4, Point3, Vector3};
use osgish_core::{BoundingBox, BoundingSphere, UserBound, Viewport};

use super::animation::{CHANNEL, MORPH, PATH, RIG};
use super::geometry::{GEOMETRY, read_optional_index};
use super::read_object;
use crate::ReadErrorKind;
use crate::error::{Result, quoted};
use crate::formats::osg::objects::Object;
use crate::formats::osg::objects::animation::callback::AnimationClass;
use crate::formats::osg::objects::array::ArrayType;
use crate::formats::osg::objects::array::Scalar::F64;
use crate::formats::osg::objects::drawable::GeometryClass;
use crate::formats::osg::objects::node::NodeClass;
use crate::formats::osg::objects::node::lod::CenterMode;
use crate::formats::osg::objects::shape::ShapeClass;
use crate::formats::osg::objects::state::StateAttributeClass;
use crate::formats::osg::objects::terrain::TerrainClass;
use crate::formats::osg::serializer::field::{Field, FieldList, Serializer, field, store};
use crate::formats::osg::serializer::node::lod::read_finite;
use crate::formats::osg::serializer::state::warn_unless_black;
use crate::formats::osg::serializer::user_data::READ_DESCRIPTIONS;
use crate::formats::osg::serializer::{Class, ObjectBuilder, Reader, Wrapper};
use crate::formats::osg::stream::Bracket::Block;
use crate::formats::osg::stream::Symbol;

/// The `.osgt` fields for which `.osg` has a keyword with the same name and the same layout.
#[rustfmt::skip]
const SHARED_FIELDS: &[&str] = &[
    "Name", "DataVariance", "NodeMask", "Mode",
    // Transforms and cameras.
    "ReferenceFrame", "Matrix", "Position", "Attitude", "Rotation", "Scale", "PivotPoint",
    "AutoRotateMode", "AutoScaleToScreen", "MinimumScale", "MaximumScale",
    "PutMatrix", "LimitationFlags", "AnimationOn",
    "MinHPR", "MaxHPR", "CurrentHPR", "IncrementHPR",
    "MinTranslate", "MaxTranslate", "CurrentTranslate", "IncrementTranslate",
    "MinScale", "MaxScale", "CurrentScale", "IncrementScale",
    "TransformOrder", "ProjectionMatrix", "ViewMatrix",
    // Switches, LODs, sequences and billboards.
    "NewChildDefaultValue", "ActiveSwitchSet", "RangeMode", "RangeList",
    "DefaultTime", "LastFrameTime", "ClearOnStop", "Axis", "Normal",
    // Coordinate systems and terrain.
    "Format", "CoordinateSystem", "RadiusEquator", "RadiusPolar",
    "SampleRatio", "VerticalScale", "CoordinateSystemType", "Transform",
    // Shapes.
    "Color", "DetailRatio", "Center", "Radius", "Height", "HalfLengths",
    "Origin", "XInterval", "YInterval", "SkirtHeight",
    // Paths and osgAnimation.
    "TimeOffset", "TimeMultiplier", "LoopMode", "Duration", "PlayMode",
    "Translate", "Quaternion", "Angle", "InvBindMatrixInSkeletonSpace", "MatrixInSkeletonSpace",
    "Method", "MorphNormals",
    // StateAttributes.
    "ColorMode", "ReferenceValue", "WRAP_S", "WRAP_T",
];

/// The keywords that correspond to `.osgt` fields with other names. One keyword can stand for
/// several consecutive fields.
const RENAMED_FIELDS: &[(&str, &[&str])] = &[
    ("multOrder", &["HPRMultOrder"]),
    ("frameTime", &["TimeList"]),
    ("interval", &["LoopMode", "Begin", "End"]),
    ("duration", &["Speed", "NumRepeats"]),
    ("Positions", &["PositionList"]),
    ("ExtRefMode", &["LoadingExternalReferenceMode"]),
    ("NumColumnsAndRows", &["Area"]),
    ("createFaces", &["CreateFrontFace", "CreateBackFace"]),
    ("createParts", &["CreateTop", "CreateBody", "CreateBottom"]),
    ("comparisonFunc", &["Function"]),
];

/// Returns whether `token` is a keyword of the object's class. If it is, reads the values that
/// follow it.
///
/// As in OSG, a keyword with a malformed value is normally skipped. It is an error only if the
/// value is inside a list or at the end of the file.
pub(super) fn read(
    token: &[u8],
    reader: &mut Reader<'_>,
    builder: &mut ObjectBuilder,
    wrapper: &Wrapper,
) -> Result<bool> {
    let open_braces = reader.stream.open_braces();
    match read_values(token, reader, builder, wrapper) {
        Err(error)
            if matches!(error.kind(), ReadErrorKind::Malformed { .. })
                && reader.stream.open_braces() == open_braces
                && !reader.stream.peek()?.is_empty() =>
        {
            reader.warn(format!("{} is skipped: {}", quoted(token), error.kind()));
            Ok(true)
        }
        result => result,
    }
}

/// Does the work of [`read`], without recovering from errors.
fn read_values(
    token: &[u8],
    reader: &mut Reader<'_>,
    builder: &mut ObjectBuilder,
    wrapper: &Wrapper,
) -> Result<bool> {
    if matches!(builder.class, Class::Ignored { .. }) {
        return Ok(false);
    }
    let is_token = |name: &str| name.as_bytes().eq_ignore_ascii_case(token);

    // Try the keywords that have their own layout.
    let mut keywords = own_keywords(builder.class).iter().copied().flatten();
    if let Some(keyword) = keywords.find(|keyword| keyword.name.split(' ').any(is_token)) {
        return read_field(keyword, reader, builder);
    }

    // Try the fields that have the same name in `.osgt`.
    if let Some(field) = wrapper.fields.iter().find(|field| is_token(field.name))
        && SHARED_FIELDS.contains(&field.name)
    {
        return read_field(field, reader, builder);
    }

    // Try the fields that have other names in `.osgt`.
    let Some(&(_, names)) = RENAMED_FIELDS.iter().find(|(keyword, _)| is_token(keyword)) else {
        return Ok(false);
    };
    let mut is_keyword = false;
    for &name in names {
        if let Some(field) = wrapper.fields.iter().find(|field| field.name == name) {
            is_keyword |= read_field(field, reader, builder)?;
        }
    }
    Ok(is_keyword)
}

/// Reads a field's value. Returns `false` if the field is a list of children, since `.osg` has no
/// keyword for those.
fn read_field(field: &Field, reader: &mut Reader<'_>, builder: &mut ObjectBuilder) -> Result<bool> {
    let Serializer::Value(read_value) = field.serializer else {
        return Ok(false);
    };
    read_value(reader, builder)?;
    Ok(true)
}

/// Returns a class's keywords that have no `.osgt` field with the same layout.
fn own_keywords(class: Class) -> &'static [FieldList] {
    match class {
        Class::Node(NodeClass::Lod | NodeClass::PagedLod | NodeClass::Proxy) => &[NODE, LOD],
        Class::Node(NodeClass::Switch | NodeClass::MultiSwitch) => &[NODE, SWITCH],
        Class::Node(NodeClass::TerrainTile) => &[NODE, TERRAIN_TILE],
        Class::Node(_) => &[NODE],
        Class::Geometry(GeometryClass::Plain) => &[DRAWABLE, GEOMETRY],
        Class::Geometry(GeometryClass::Morph) => &[DRAWABLE, GEOMETRY, MORPH],
        Class::Geometry(GeometryClass::Rig) => &[DRAWABLE, GEOMETRY, RIG],
        Class::Animation(AnimationClass::Path) => &[PATH],
        Class::Animation(AnimationClass::Channel(_)) => &[CHANNEL],
        Class::ShapeDrawable => &[DRAWABLE],
        Class::Shape(ShapeClass::HeightField) => &[HEIGHT_FIELD],
        Class::StateAttribute(StateAttributeClass::Material) => &[MATERIAL],
        Class::StateAttribute(StateAttributeClass::Texture) => &[TEXTURE],
        Class::Terrain(TerrainClass::Locator) => &[LOCATOR],
        Class::Terrain(TerrainClass::ImageLayer) => &[IMAGE_LAYER],
        Class::Viewport => &[VIEWPORT],
        _ => &[],
    }
}

// In the tables below, several names separated by spaces are alternative keywords.

const NODE: FieldList = &[
    field("description descriptions", |reader, builder| {
        if reader.stream.peek()? == b"{" {
            return READ_DESCRIPTIONS(reader, builder);
        }
        builder.node.metadata.add_description(reader.read_string()?);
        Ok(())
    }),
    field("initialBound", |reader, builder| {
        let center = reader.read_vec3d()?.into();
        let radius = reader.read_f64()?;
        builder.node.initial_bound = Some(UserBound::AtLeast(BoundingSphere { center, radius }));
        Ok(())
    }),
];

const DRAWABLE: FieldList = &[field("initialBound", |reader, builder| {
    let min = reader.read_vec3d()?.into();
    let max = reader.read_vec3d()?.into();
    builder.node.initial_bound = Some(UserBound::AtLeastBox(BoundingBox { min, max }));
    Ok(())
})];

/// The keywords of a `LOD`, a `PagedLOD` or a `ProxyNode`.
#[rustfmt::skip]
const LOD: FieldList = &[
    field("Center", |reader, builder| {
        builder.node.lod.center = read_finite(reader)?.map(Point3::from);
        Ok(())
    }),
    field("Radius", |reader, builder| {
        // In `.osg`, a ProxyNode's radius has an effect only if the node also has a `Center`. Set
        // the `Children` mode to get that behaviour: in this mode, the node's builder ignores the
        // radius unless a centre is set.
        if let Class::Node(NodeClass::Proxy) = builder.class {
            builder.node.lod.center_mode = Some(CenterMode::Children);
        }
        builder.node.lod.radius = read_finite(reader)?.map(|[radius]| radius);
        Ok(())
    }),
    // Early files list the boundaries between consecutive ranges.
    field("Ranges", |reader, builder| {
        let boundaries = reader.read_list(Block, Reader::read_f32)?;
        builder.node.lod.ranges = boundaries.array_windows().map(|&[min, max]| min..max).collect();
        Ok(())
    }),
    field("DatabasePath", store!(node.lod.database_path, Reader::read_string)),
    field("FileNameList", store!(node.lod.file_names, Reader::read_strings)),
];

/// The keywords of a `Switch` or a `MultiSwitch`.
const SWITCH: FieldList = &[
    field("ValueList", |reader, builder| {
        let values = reader.read_list(Block, Reader::read_bool)?;
        builder.node.switch.sets.push(values);
        Ok(())
    }),
    field("value", |reader, builder| {
        builder.node.switch.single_child_on = match reader.stream.read_symbol()? {
            Symbol::Number(-1) | Symbol::Name(b"ALL_CHILDREN_ON") => None,
            Symbol::Number(child) => Some(child as usize),
            // Any other name, such as `ALL_CHILDREN_OFF`, selects no child.
            Symbol::Name(_) => Some(usize::MAX),
        };
        Ok(())
    }),
];

const VIEWPORT: FieldList = &[field("x", |reader, builder| {
    let x = reader.read_f64()?;
    let [y] = reader.read_numbers_after("y", F64)?;
    let [width] = reader.read_numbers_after("width", F64)?;
    let [height] = reader.read_numbers_after("height", F64)?;
    builder.viewport = Some(Viewport {
        corner: [x, y].into(),
        size: [width, height].into(),
    });
    Ok(())
})];

const HEIGHT_FIELD: FieldList = &[field("Heights", |reader, builder| {
    builder.shape.heights = reader.read_elements(ArrayType::FLOAT, Block)?;
    Ok(())
})];

const MATERIAL: FieldList = &[
    field("diffuseColor", |reader, builder| {
        if let Some(color) = read_front_color(reader)? {
            builder.attribute.diffuse = Some(color);
        }
        Ok(())
    }),
    field("specularColor emissionColor", |reader, _| {
        if let Some(color) = read_front_color(reader)? {
            warn_unless_black(reader, color);
        }
        Ok(())
    }),
];

#[rustfmt::skip]
const TEXTURE: FieldList = &[field("file", store!(attribute.texture, Reader::read_texture_file))];

const TERRAIN_TILE: FieldList = &[
    field("ElevationLayer", |reader, builder| {
        builder.terrain.has_elevation_layer = true;
        builder.terrain.add_nested(read_layer(reader)?);
        Ok(())
    }),
    field("ColorLayer", |reader, builder| {
        builder.terrain.add_color_layer(read_layer(reader)?);
        Ok(())
    }),
];

const LOCATOR: FieldList = &[field("Extents", |reader, builder| {
    let [west, south, east, north] = reader.read_numbers(F64)?;
    let size = Vector3::new(east - west, north - south, 1.0);
    builder.terrain.matrix =
        Matrix4::new_nonuniform_scaling(&size).append_translation(&Vector3::new(west, south, 0.0));
    Ok(())
})];

#[rustfmt::skip]
const IMAGE_LAYER: FieldList = &[field("file", store!(terrain.texture, Reader::read_texture_file))];

/// Reads a colour after an optional `FRONT` or `BACK`. Returns `None` for a back face's colour.
fn read_front_color(reader: &mut Reader<'_>) -> Result<Option<[f64; 4]>> {
    let is_back = !reader.accept_keyword("FRONT")? && reader.accept_keyword("BACK")?;
    let color = reader.read_vec4f()?;
    Ok((!is_back).then_some(color))
}

/// Reads one layer of a terrain tile: an optional layer number, and then a block in braces. The
/// block holds the layer, and may hold its `Locator`.
fn read_layer(reader: &mut Reader<'_>) -> Result<Object> {
    read_optional_index(reader)?;
    read_object(reader, b"osgTerrain::Layer")
}
