//! The classes that are read, and the parts that each is made of.
//!
//! A part lists *all* its fields in the order of the file, since binary has no names to go by.

use std::ops::RangeInclusive;
use std::rc::Rc;

use super::array::{self, Array, ArrayType};
use super::geometry::{self, GeometryDraft};
use super::node::{self, NodeDraft};
use super::reader::{Object, Reader};
use super::stream::{Bracket, Scalar};
use crate::Place;
use crate::error::Result;
use crate::import::Import;

#[derive(Clone, Copy)]
pub(super) enum Class {
    Node(NodeClass),
    Geometry,
    DrawArrays,
    DrawArrayLengths,
    DrawElements(Scalar),
    Array(ArrayType),
    BufferObject,
    EllipsoidModel,
}

#[derive(Clone, Copy)]
pub(super) enum NodeClass {
    Node,
    Group,
    /// One that only changes how its children are drawn. Its own fields are skipped.
    Effect,
    MatrixTransform,
    PositionAttitudeTransform,
    Switch,
    Lod,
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
        Some(match name {
            "osg::Node" => Self::Node(NodeClass::Node),
            "osg::Group" => Self::Node(NodeClass::Group),
            "osg::MatrixTransform" | "osgAnimation::Bone" | "osgAnimation::Skeleton" => {
                Self::Node(NodeClass::MatrixTransform)
            }
            "osg::PositionAttitudeTransform" => Self::Node(NodeClass::PositionAttitudeTransform),
            "osg::Switch" => Self::Node(NodeClass::Switch),
            "osg::LOD" | "osgSim::Impostor" => Self::Node(NodeClass::Lod),
            "osg::CoordinateSystemNode" => Self::Node(NodeClass::CoordinateSystem),
            "osg::Geode" => Self::Node(NodeClass::Geode),
            "osg::Billboard" => Self::Node(NodeClass::Billboard),
            "osg::Geometry" => Self::Geometry,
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
        use node::{GEODE, GROUP, NODE, TRANSFORM};
        let parts: &[Part] = match self {
            Self::Node(NodeClass::Node) => &[NODE],
            Self::Node(NodeClass::Group | NodeClass::Effect) => &[NODE, GROUP],
            Self::Node(NodeClass::MatrixTransform) => &[NODE, GROUP, TRANSFORM, node::MATRIX],
            Self::Node(NodeClass::PositionAttitudeTransform) => {
                &[NODE, GROUP, TRANSFORM, node::POSITION_ATTITUDE]
            }
            Self::Node(NodeClass::Switch) => &[NODE, GROUP, node::SWITCH],
            Self::Node(NodeClass::Lod) => &[NODE, GROUP, node::LOD],
            Self::Node(NodeClass::CoordinateSystem) => &[NODE, GROUP, node::COORDINATE_SYSTEM],
            Self::Node(NodeClass::Geode) => &[NODE, GEODE],
            Self::Node(NodeClass::Billboard) => &[NODE, GEODE, node::BILLBOARD],
            Self::Geometry if version >= 154 => &[NODE, DRAWABLE, GEOMETRY],
            Self::Geometry => &[DRAWABLE, GEOMETRY],
            Self::DrawArrays => &[BUFFER_DATA, PRIMITIVE_SET, DRAW_ARRAYS],
            Self::DrawArrayLengths => &[BUFFER_DATA, PRIMITIVE_SET, DRAW_ARRAY_LENGTHS],
            Self::DrawElements(_) => &[BUFFER_DATA, PRIMITIVE_SET, DRAW_ELEMENTS],
            Self::Array(_) => &[BUFFER_DATA, array::ARRAY],
            Self::BufferObject => &[BUFFER_OBJECT],
            Self::EllipsoidModel => &[node::ELLIPSOID],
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
    pub(super) numbers: Vec<f64>,
}

impl Draft {
    /// Never inlined here or in `finish`, to keep a draft out of the reader's recursion.
    #[inline(never)]
    pub(super) fn boxed(class: Class, place: Place) -> Box<Self> {
        let (node, geometry, numbers) = Default::default();
        Box::new(Self {
            class,
            place,
            node,
            geometry,
            numbers,
        })
    }

    #[inline(never)]
    pub(super) fn finish(self: Box<Self>, import: &mut Import<'_>) -> Result<Object> {
        let Self {
            class,
            place,
            node,
            geometry,
            numbers,
        } = *self;
        Ok(match class {
            Class::Node(class) => Object::Node(node.finish(class, &place, import)?),
            Class::Geometry => {
                let geometry = geometry.finish(&place, import)?;
                Object::Node(import.scene.insert(node.named(geometry)))
            }
            Class::DrawArrays | Class::DrawArrayLengths | Class::DrawElements(_) => {
                Object::PrimitiveSet(Rc::new(geometry.set))
            }
            Class::Array(kind) => Object::Array(Rc::new(Array { kind, numbers })),
            Class::BufferObject => Object::Nothing,
            Class::EllipsoidModel => Object::Ellipsoid(node.ellipsoid(&place)?),
        })
    }
}

pub(super) type Part = &'static [Field];
pub(super) type ReadField = fn(&mut Reader<'_, '_>, &mut Draft) -> Result<()>;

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
    field("MappingBitfield", |r, _| r.unsigned().map(drop)).since(201),
];
