//! The classes that are read, and the parts that each is made of.
//!
//! A part lists *all* its fields in the order of the file, since binary has no names to go by.

use std::ops::RangeInclusive;
use std::rc::Rc;

use super::array::{self, Array, ArrayType};
use super::geometry::{self, GeometryDraft};
use super::node::transform::{Form, TRANSFORM};
use super::node::{GEODE, GROUP, NODE, NodeDraft, billboard, camera, lod, planet, switch};
use super::reader::{Object, Reader};
use super::shape::{self, ShapeClass, ShapeDraft};
use super::stream::{Bracket, Scalar};
use crate::Place;
use crate::error::Result;
use crate::import::Import;

#[derive(Clone, Copy)]
pub(super) enum Class {
    Node(NodeClass),
    Geometry,
    ShapeDrawable,
    Shape(ShapeClass),
    Hints,
    DrawArrays,
    DrawArrayLengths,
    DrawElements(Scalar),
    Array(ArrayType),
    BufferObject,
    EllipsoidModel,
    Viewport,
}

#[derive(Clone, Copy)]
pub(super) enum NodeClass {
    Node,
    Group,
    /// One that only changes how its children are drawn. Its own fields are skipped.
    Effect,
    Transform(Form),
    Camera,
    Switch,
    MultiSwitch,
    Sequence,
    Lod,
    PagedLod,
    Proxy,
    CoordinateSystem,
    Geode,
    Billboard,
}

const EFFECTS: &[&str] = &[
    "osg::ClearNode",
    "osg::ClipNode",
    "osg::LightSource",
    "osg::OccluderNode",
    "osg::OcclusionQueryNode",
    "osg::TexGenNode",
    "osgFX::AnisotropicLighting",
    "osgFX::BumpMapping",
    "osgFX::Cartoon",
    "osgFX::MultiTextureControl",
    "osgFX::Outline",
    "osgFX::Scribe",
    "osgFX::SpecularHighlights",
    "osgShadow::ShadowedScene",
    "osgSim::OverlayNode",
    "osgSim::VisibilityGroup",
];

impl Class {
    pub(super) fn named(name: &str) -> Option<Self> {
        let transform = |form| Self::Node(NodeClass::Transform(form));
        Some(match name {
            "osg::Node" => Self::Node(NodeClass::Node),
            "osg::Group" => Self::Node(NodeClass::Group),
            "osg::Transform" => transform(Form::Nothing),
            "osg::MatrixTransform" | "osgAnimation::Bone" | "osgAnimation::Skeleton" => {
                transform(Form::Matrix)
            }
            "osg::PositionAttitudeTransform" => transform(Form::PositionAttitude),
            "osg::CameraView" => transform(Form::CameraView),
            "osg::AutoTransform" => transform(Form::Auto),
            "osgSim::DOFTransform" => transform(Form::Dof),
            "osg::Camera" => Self::Node(NodeClass::Camera),
            "osg::Switch" => Self::Node(NodeClass::Switch),
            "osgSim::MultiSwitch" => Self::Node(NodeClass::MultiSwitch),
            "osg::Sequence" => Self::Node(NodeClass::Sequence),
            "osg::LOD" | "osgSim::Impostor" => Self::Node(NodeClass::Lod),
            "osg::PagedLOD" => Self::Node(NodeClass::PagedLod),
            "osg::ProxyNode" => Self::Node(NodeClass::Proxy),
            "osg::CoordinateSystemNode" => Self::Node(NodeClass::CoordinateSystem),
            "osg::Geode" => Self::Node(NodeClass::Geode),
            "osg::Billboard" => Self::Node(NodeClass::Billboard),
            "osg::Geometry" => Self::Geometry,
            "osg::ShapeDrawable" => Self::ShapeDrawable,
            "osg::Box" => Self::Shape(ShapeClass::Box),
            "osg::Sphere" => Self::Shape(ShapeClass::Sphere),
            "osg::Cone" => Self::Shape(ShapeClass::Cone),
            "osg::Cylinder" => Self::Shape(ShapeClass::Cylinder),
            "osg::Capsule" => Self::Shape(ShapeClass::Capsule),
            "osg::HeightField" => Self::Shape(ShapeClass::HeightField),
            "osg::CompositeShape" => Self::Shape(ShapeClass::Composite),
            "osg::TessellationHints" => Self::Hints,
            "osg::Viewport" => Self::Viewport,
            "osg::DrawArrays" => Self::DrawArrays,
            "osg::DrawArrayLengths" => Self::DrawArrayLengths,
            "osg::DrawElementsUByte" => Self::DrawElements(Scalar::U8),
            "osg::DrawElementsUShort" => Self::DrawElements(Scalar::U16),
            "osg::DrawElementsUInt" => Self::DrawElements(Scalar::U32),
            "osg::VertexBufferObject" | "osg::ElementBufferObject" => Self::BufferObject,
            "osg::EllipsoidModel" => Self::EllipsoidModel,
            _ if EFFECTS.contains(&name) => Self::Node(NodeClass::Effect),
            _ => Self::Array(ArrayType::of_class(name.strip_prefix("osg::")?)?),
        })
    }

    /// Its fields in a file of this version.
    pub(super) fn fields(self, version: u32) -> Vec<&'static Field> {
        use geometry::{
            DRAW_ARRAY_LENGTHS, DRAW_ARRAYS, DRAW_ELEMENTS, DRAWABLE, GEOMETRY, PRIMITIVE_SET,
        };
        let parts: &[Part] = match self {
            Self::Node(NodeClass::Node) => &[NODE],
            Self::Node(NodeClass::Group | NodeClass::Effect) => &[NODE, GROUP],
            Self::Node(NodeClass::Transform(form)) => &[NODE, GROUP, TRANSFORM, form.part()],
            Self::Node(NodeClass::Camera) => &[NODE, GROUP, TRANSFORM, camera::CAMERA],
            Self::Node(NodeClass::Switch) => &[NODE, GROUP, switch::SWITCH],
            Self::Node(NodeClass::MultiSwitch) => &[NODE, GROUP, switch::MULTI_SWITCH],
            Self::Node(NodeClass::Sequence) => &[NODE, GROUP, switch::SEQUENCE],
            Self::Node(NodeClass::Lod) => &[NODE, GROUP, lod::LOD],
            Self::Node(NodeClass::PagedLod) => &[NODE, lod::LOD, lod::PAGED_LOD],
            Self::Node(NodeClass::Proxy) => &[NODE, lod::PROXY],
            Self::Node(NodeClass::CoordinateSystem) => &[NODE, GROUP, planet::COORDINATE_SYSTEM],
            Self::Node(NodeClass::Geode) => &[NODE, GEODE],
            Self::Node(NodeClass::Billboard) => &[NODE, GEODE, billboard::BILLBOARD],
            Self::Geometry if version >= 154 => &[NODE, DRAWABLE, GEOMETRY],
            Self::Geometry => &[DRAWABLE, GEOMETRY],
            Self::ShapeDrawable if version >= 154 => &[NODE, DRAWABLE, shape::SHAPE_DRAWABLE],
            Self::ShapeDrawable => &[DRAWABLE, shape::SHAPE_DRAWABLE],
            Self::Shape(class) => &[class.part()],
            Self::Hints => &[shape::HINTS],
            Self::DrawArrays => &[BUFFER_DATA, PRIMITIVE_SET, DRAW_ARRAYS],
            Self::DrawArrayLengths => &[BUFFER_DATA, PRIMITIVE_SET, DRAW_ARRAY_LENGTHS],
            Self::DrawElements(_) => &[BUFFER_DATA, PRIMITIVE_SET, DRAW_ELEMENTS],
            Self::Array(_) => &[BUFFER_DATA, array::ARRAY],
            Self::BufferObject => &[BUFFER_OBJECT],
            Self::EllipsoidModel => &[planet::ELLIPSOID],
            Self::Viewport => &[camera::VIEWPORT],
        };
        let fields = OBJECT.iter().chain(parts.iter().copied().flatten());
        fields
            .filter(|field| field.versions.contains(&version))
            .collect()
    }
}

/// An object whose fields are being read. Each class uses only some of it.
pub(super) struct Draft {
    pub(super) class: Class,
    pub(super) place: Place,
    pub(super) node: NodeDraft,
    pub(super) geometry: GeometryDraft,
    pub(super) shape: ShapeDraft,
    pub(super) numbers: Vec<f64>,
}

impl Draft {
    /// Never inlined here or in `finish`, to keep a draft out of the reader's recursion.
    #[inline(never)]
    pub(super) fn boxed(class: Class, place: Place) -> Box<Self> {
        let (node, geometry, shape, numbers) = Default::default();
        Box::new(Self {
            class,
            place,
            node,
            geometry,
            shape,
            numbers,
        })
    }

    #[inline(never)]
    pub(super) fn finish(self: Box<Self>, import: &mut Import) -> Result<Object> {
        let Self {
            class,
            place,
            node,
            geometry,
            shape,
            numbers,
        } = *self;
        Ok(match class {
            Class::Node(class) => Object::Node(node.finish(class, &place, import)?),
            Class::Geometry => {
                let geometry = geometry.finish(&place, import)?;
                Object::Node(import.scene.insert(node.named(geometry)))
            }
            Class::ShapeDrawable => {
                let geometry = shape.geometry(&place, import)?;
                Object::Node(import.scene.insert(node.named(geometry)))
            }
            Class::Shape(class) => Object::Shapes(shape.shapes(class, &place, import)?),
            Class::Hints => Object::Hints(shape.hints),
            Class::DrawArrays | Class::DrawArrayLengths | Class::DrawElements(_) => {
                Object::PrimitiveSet(Rc::new(geometry.set))
            }
            Class::Array(kind) => Object::Array(Rc::new(Array { kind, numbers })),
            Class::BufferObject => Object::Nothing,
            Class::EllipsoidModel => Object::Ellipsoid(node.planet.ellipsoid(&place)?),
            Class::Viewport => node
                .camera
                .viewport
                .map_or(Object::Nothing, Object::Viewport),
        })
    }
}

pub(super) type Part = &'static [Field];
pub(super) type ReadField = fn(&mut Reader<'_>, &mut Draft) -> Result<()>;

pub(super) struct Field {
    pub(super) name: &'static str,
    pub(super) is_optional: bool,
    pub(super) read: ReadField,
    versions: RangeInclusive<u32>,
}

pub(super) const fn field(name: &'static str, read: ReadField) -> Field {
    Field {
        name,
        is_optional: false,
        read,
        versions: 0..=u32::MAX,
    }
}

/// A field that binary puts a flag in front of.
pub(super) const fn optional(name: &'static str, read: ReadField) -> Field {
    Field {
        is_optional: true,
        ..field(name, read)
    }
}

impl Field {
    pub(super) const fn since(self, version: u32) -> Self {
        Self {
            versions: version..=*self.versions.end(),
            ..self
        }
    }

    pub(super) const fn until(self, version: u32) -> Self {
        Self {
            versions: *self.versions.start()..=version,
            ..self
        }
    }
}

// Readers for hints to OSG's renderer, which say nothing about the scene.
pub(super) const FLAG: ReadField = |r, _| r.stream.boolean().map(drop);
pub(super) const SYMBOL: ReadField = |r, _| r.stream.symbol().map(drop);
pub(super) const UNSIGNED: ReadField = |r, _| r.unsigned().map(drop);
pub(super) const FLOAT: ReadField = |r, _| r.stream.number(Scalar::F32).map(drop);
pub(super) const DOUBLE: ReadField = |r, _| r.stream.number(Scalar::F64).map(drop);
pub(super) const COLOR: ReadField = |r, _| r.numbers::<4>(Scalar::F32).map(drop);

/// State, a callback or user data: a class that is not read, and so is warned of.
pub(super) const REFERENCE: ReadField = |r, _| r.reference().map(drop);

const OBJECT: Part = &[
    field("Name", |r, d| {
        r.stream.string().map(|name| d.node.name = name)
    }),
    field("DataVariance", SYMBOL),
    optional("UserData", |r, _| {
        r.within(Bracket::Block, Reader::object).map(drop)
    })
    .until(76),
    field("UserDataContainer", REFERENCE).since(77),
];

const BUFFER_DATA: Part = &[field("BufferObject", REFERENCE).since(147)];

const BUFFER_OBJECT: Part = &[
    field("Target", SYMBOL),
    field("Usage", SYMBOL),
    field("CopyDataAndReleaseGLBufferObject", FLAG),
    field("MappingBitfield", UNSIGNED).since(201),
];
