//! The keywords of the old `.osg` syntax. Most are laid out as some field of `.osgt` is.

use osgish_core::{BoundingBox, BoundingSphere, UserBound, Viewport};

use crate::error::Result;
use crate::formats::osg::array::{ArrayType, BINDINGS, Values};
use crate::formats::osg::attribute::Slot;
use crate::formats::osg::class::{Class, NodeClass};
use crate::formats::osg::draft::{Draft, Object};
use crate::formats::osg::field::{Field, Part, field};
use crate::formats::osg::geometry::{sets, skip};
use crate::formats::osg::node::{lod, switch};
use crate::formats::osg::primitive::old_primitive_set;
use crate::formats::osg::reader::Reader;
use crate::formats::osg::shape::ShapeClass;
use crate::formats::osg::state::{StateClass, skip_shine};
use crate::formats::osg::stream::Bracket::Block;
use crate::formats::osg::stream::Scalar::{F32, F64};

/// The fields that have the same name, but for its case, and the same layout.
const SAME: &str = "Name NodeMask ReferenceFrame Matrix Position Attitude Rotation Scale PivotPoint \
    AutoRotateMode AutoScaleToScreen MinimumScale MaximumScale PutMatrix LimitationFlags AnimationOn \
    MinHPR MaxHPR CurrentHPR IncrementHPR MinTranslate MaxTranslate CurrentTranslate IncrementTranslate \
    MinScale MaxScale CurrentScale IncrementScale TransformOrder ProjectionMatrix ViewMatrix \
    NewChildDefaultValue ActiveSwitchSet RangeMode RangeList DefaultTime LastFrameTime Mode ClearOnStop \
    Axis Normal Format CoordinateSystem RadiusEquator RadiusPolar Color DetailRatio Center Radius Height \
    HalfLengths Origin XInterval YInterval SkirtHeight ColorMode ReferenceValue WRAP_S WRAP_T \
    SampleRatio VerticalScale CoordinateSystemType Transform";

/// Keywords that stand for one or more fields of other names.
const RENAMED: &[(&str, &str)] = &[
    ("multOrder", "HPRMultOrder"),
    ("frameTime", "TimeList"),
    ("interval", "LoopMode Begin End"),
    ("duration", "Speed NumRepeats"),
    ("Positions", "PositionList"),
    ("ExtRefMode", "LoadingExternalReferenceMode"),
    ("NumColumnsAndRows", "Area"),
    ("createFaces", "CreateFrontFace CreateBackFace"),
    ("createParts", "CreateTop CreateBody CreateBottom"),
    ("comparisonFunc", "Function"),
];

/// Reads the values of a keyword, if the draft's class has one by that name.
pub(super) fn read(
    word: &[u8],
    reader: &mut Reader<'_>,
    draft: &mut Draft,
    fields: &[Field],
) -> Result<bool> {
    let is_word = |name: &str| name.as_bytes().eq_ignore_ascii_case(word);
    let mut own = own_keywords(draft.class).iter().copied().flatten();
    if let Some(keyword) = own.find(|keyword| keyword.name.split(' ').any(is_word)) {
        return (keyword.read)(reader, draft).map(|()| true);
    }
    let same = fields
        .iter()
        .map(|field| field.name)
        .find(|name| is_word(name));
    let same = same.filter(|&name| SAME.split(' ').any(|same| same == name));
    let renamed = RENAMED
        .iter()
        .find(|pair| is_word(pair.0))
        .map(|pair| pair.1);
    let names = same
        .or(renamed)
        .filter(|_| !matches!(draft.class, Class::Passed(_)));
    let names = names.into_iter().flat_map(|names| names.split(' '));
    let mut is_known = false;
    for field in names.filter_map(|name| fields.iter().find(|field| field.name == name)) {
        (field.read)(reader, draft)?;
        is_known = true;
    }
    Ok(is_known)
}

/// Those that have a layout of their own.
fn own_keywords(class: Class) -> &'static [Part] {
    match class {
        Class::Node(NodeClass::Lod | NodeClass::PagedLod | NodeClass::Proxy) => {
            &[NODE, lod::LEGACY]
        }
        Class::Node(NodeClass::Switch | NodeClass::MultiSwitch) => &[NODE, switch::LEGACY],
        Class::Node(NodeClass::TerrainTile) => &[NODE, TERRAIN_TILE],
        Class::Node(_) => &[NODE],
        Class::Terrain(class) => class.legacy_parts(),
        Class::Geometry => &[DRAWABLE, GEOMETRY],
        Class::ShapeDrawable => &[DRAWABLE],
        Class::Shape(ShapeClass::HeightField) => &[HEIGHT_FIELD],
        Class::State(StateClass::Material) => &[MATERIAL],
        Class::State(StateClass::Texture) => &[TEXTURE],
        Class::Viewport => &[VIEWPORT],
        _ => &[],
    }
}

const NODE: Part = &[field("initialBound", |r, d| {
    let (center, [radius]) = (r.numbers(F64)?.into(), r.numbers(F64)?);
    d.node.bound = Some(UserBound::AtLeast(BoundingSphere { center, radius }));
    Ok(())
})];

const DRAWABLE: Part = &[field("initialBound", |r, d| {
    let (min, max) = (r.numbers(F64)?.into(), r.numbers(F64)?.into());
    d.node.bound = Some(UserBound::AtLeastBox(BoundingBox { min, max }));
    Ok(())
})];

#[rustfmt::skip]
const GEOMETRY: Part = &[
    field("PrimitiveSets Primitives", |r, d| sets(r, d, old_primitive_set)),
    field("VertexArray", |r, d| array(r).map(|it| d.geometry.vertices.array = it)),
    field("VertexIndices", |r, d| array(r).map(|it| d.geometry.vertices.indices = it)),
    field("NormalArray", |r, d| array(r).map(|it| d.geometry.normals.array = it)),
    field("NormalIndices", |r, d| array(r).map(|it| d.geometry.normals.indices = it)),
    field("NormalBinding", |r, d| r.setting(BINDINGS, |it| d.geometry.normals.binding = Some(it))),
    field("ColorArray", |r, d| array(r).map(|it| d.geometry.colors.array = it)),
    field("ColorIndices", |r, d| array(r).map(|it| d.geometry.colors.indices = it)),
    field("ColorBinding", |r, d| r.setting(BINDINGS, |it| d.geometry.colors.binding = Some(it))),
    field("TexCoordArray", uvs),
    field("TexCoordIndices", uv_indices),
    field("VertexAttribArray VertexAttribIndices", |r, _| number_if_any(r).and_then(|_| slot(r)).map(|it| skip(r, [it]))),
    field("SecondaryColorArray SecondaryColorIndices FogCoordArray FogCoordIndices", |r, _| slot(r).map(|it| skip(r, [it]))),
];

const TERRAIN_TILE: Part = &[
    field("ElevationLayer", |r, d| {
        d.terrain.has_elevation_layer = true;
        layer(r, d)
    }),
    field("ColorLayer", layer),
];

const HEIGHT_FIELD: Part = &[field("Heights", |r, d| {
    r.elements(ArrayType::HEIGHTS, Block)
        .map(|heights| d.shape.heights = heights)
})];

const MATERIAL: Part = &[
    field("diffuseColor", |r, d| {
        front(r).map(|color| d.attribute.diffuse = color.or(d.attribute.diffuse))
    }),
    field("specularColor emissionColor", |r, _| {
        front(r).map(|color| skip_shine(r, color.unwrap_or_default()))
    }),
];

const TEXTURE: Part = &[field("file", |r, d| {
    let name = r.string()?;
    d.attribute.texture = Some(r.import.named_texture(r.stream.place(), &name));
    Ok(())
})];

const VIEWPORT: Part = &[field("x", |r, d| {
    let ([x], [y]) = (r.numbers(F64)?, r.named("y", F64)?);
    let ([width], [height]) = (r.named("width", F64)?, r.named("height", F64)?);
    let (corner, size) = ([x, y].into(), [width, height].into());
    d.node.camera.viewport = Some(Viewport { corner, size });
    Ok(())
})];

/// A colour, unless it is only that of the back.
fn front(reader: &mut Reader<'_>) -> Result<Option<[f64; 4]>> {
    let is_back = !reader.accept("FRONT")? && reader.accept("BACK")?;
    reader.numbers(F32).map(|color| (!is_back).then_some(color))
}

/// Reads the number of a texture unit or a layer, which may be left out.
fn number_if_any(reader: &mut Reader<'_>) -> Result<Option<u32>> {
    let is_number = reader
        .stream
        .peek()?
        .first()
        .is_some_and(u8::is_ascii_digit);
    is_number.then(|| reader.unsigned()).transpose()
}

fn uvs(reader: &mut Reader<'_>, draft: &mut Draft) -> Result<()> {
    let unit = number_if_any(reader)?.unwrap_or(0);
    let slot = slot(reader)?;
    if slot.has_elements() {
        draft.geometry.uvs.insert(unit, slot);
    }
    Ok(())
}

fn uv_indices(reader: &mut Reader<'_>, draft: &mut Draft) -> Result<()> {
    let unit = number_if_any(reader)?.unwrap_or(0);
    let indices = array(reader)?;
    draft
        .geometry
        .uvs
        .entry(unit)
        .and_modify(|uvs| uvs.indices = indices);
    Ok(())
}

/// Reads the braces that hold a tile's layer, and perhaps a locator for it.
fn layer(reader: &mut Reader<'_>, draft: &mut Draft) -> Result<()> {
    number_if_any(reader)?;
    if let Some(layer) = reader.legacy_object(b"osgTerrain::Layer")? {
        draft.terrain.adopt(layer);
    }
    Ok(())
}

fn array(reader: &mut Reader<'_>) -> Result<Option<Values>> {
    slot(reader).map(|slot| slot.array)
}

fn slot(reader: &mut Reader<'_>) -> Result<Slot> {
    if reader.accept("Use")? {
        return reader.used(array_definition).map(Slot::of);
    }
    array_definition(reader).map(Slot::of)
}

fn array_definition(reader: &mut Reader<'_>) -> Result<Object> {
    let label = reader.accept("UniqueID")?.then(|| reader.stream.string());
    let label = label.transpose()?;
    // The earliest files name no type.
    let kind = match reader.stream.peek()? {
        [b'0'..=b'9' | b'{', ..] => ArrayType::VERTICES,
        name if ArrayType::of_class(&String::from_utf8_lossy(name)).is_some() => {
            reader.array_type()?
        }
        // For a type that the syntax lacks, OSG writes nothing.
        _ => {
            reader.warn("an array of no known type is skipped");
            return Ok(Object::Nothing);
        }
    };
    let array = Object::Array(Values::per_vertex(kind, reader.elements(kind, Block)?));
    reader.define(label, &array);
    Ok(array)
}
