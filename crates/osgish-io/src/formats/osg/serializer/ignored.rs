//! The fields of common classes that have no effect on the scene.
//!
//! Old binary files do not store the size of an object, so the only way to skip an object is to
//! read all its fields.

use super::field::{
    FieldList, SKIP_BOOL, SKIP_ENUM, SKIP_F32, SKIP_F64, SKIP_I32, SKIP_MATRIX, SKIP_OBJECT,
    SKIP_U32, SKIP_VEC3F, SKIP_VEC4F, field, optional,
};
use super::state::STATE_ATTRIBUTE;
use super::{ObjectBuilder, Reader};
use crate::error::Result;
use crate::formats::osg::objects::array::Scalar::{F32, I16, U16, U32};
use crate::formats::osg::objects::user_data::USER_DATA_SKIPPED_WARNING;
use crate::formats::osg::stream::Bracket::Block;

const STATE_SKIPPED_WARNING: &str =
    "state other than colour, texture, alpha, lighting and culling is skipped";

/// A class whose fields are read and discarded.
pub(super) struct IgnoredClass {
    /// The fields of the base class, and the class's own fields.
    pub(super) field_lists: [FieldList; 2],
    /// The warning that each object of the class causes.
    pub(super) warning: Option<&'static str>,
}

impl IgnoredClass {
    pub(super) fn from_name(name: &str) -> Option<Self> {
        FAMILIES.iter().find_map(|family| {
            let &(_, own_fields) = family
                .classes
                .iter()
                .find(|(class_name, _)| *class_name == name)?;
            Some(Self {
                field_lists: [family.base_fields, own_fields],
                warning: family.warning,
            })
        })
    }
}

/// Classes that have the same base class and the same warning.
struct Family {
    base_fields: FieldList,
    warning: Option<&'static str>,
    /// Each class's name and own fields.
    classes: &'static [(&'static str, FieldList)],
}

const FAMILIES: &[Family] = &[
    Family {
        base_fields: STATE_ATTRIBUTE,
        warning: Some(STATE_SKIPPED_WARNING),
        classes: STATE_ATTRIBUTES,
    },
    Family {
        base_fields: &[],
        warning: Some(STATE_SKIPPED_WARNING),
        classes: &[("osg::Uniform", UNIFORM)],
    },
    Family {
        base_fields: &[],
        warning: Some(USER_DATA_SKIPPED_WARNING),
        classes: USER_DATA,
    },
    Family {
        base_fields: CALLBACK,
        warning: None,
        classes: &[("osg::ClusterCullingCallback", CLUSTER_CULLING)],
    },
    Family {
        base_fields: &[],
        warning: None,
        classes: RENDERING_HINTS,
    },
];

#[rustfmt::skip]
const STATE_ATTRIBUTES: &[(&str, FieldList)] = &[
    ("osg::BlendFunc", &[
        field("SourceRGB SourceAlpha DestinationRGB DestinationAlpha", SKIP_ENUM),
    ]),
    ("osg::ShadeModel", &[field("Mode", SKIP_ENUM)]),
    ("osg::Depth", &[
        field("Function", SKIP_ENUM),
        field("ZNear ZFar", SKIP_F64),
        field("WriteMask", SKIP_BOOL),
    ]),
    ("osg::Light", &[
        field("LightNum", SKIP_I32),
        field("Ambient Diffuse Specular Position", SKIP_VEC4F),
        field("Direction", SKIP_VEC3F),
        field("ConstantAttenuation LinearAttenuation QuadraticAttenuation", SKIP_F32),
        field("SpotExponent SpotCutoff", SKIP_F32),
    ]),
    ("osg::LightModel", &[
        field("AmbientIntensity", SKIP_VEC4F),
        field("ColorControl", SKIP_ENUM),
        field("LocalViewer TwoSided", SKIP_BOOL),
    ]),
    ("osg::LineWidth", &[field("Width", SKIP_F32)]),
    ("osg::Point", &[
        field("Size FadeThresholdSize", SKIP_F32),
        field("DistanceAttenuation", SKIP_VEC3F),
        field("MinSize MaxSize", SKIP_F32),
    ]),
    ("osg::PolygonMode", &[optional("Mode", skip_polygon_mode)]),
    ("osg::PolygonOffset", &[field("Factor Units", SKIP_F32)]),
    ("osg::TexMat", &[
        field("Matrix", SKIP_MATRIX),
        field("ScaleByTextureRectangleSize", SKIP_BOOL),
    ]),
];

const UNIFORM: FieldList = &[
    field("Type", SKIP_ENUM),
    field("NumElements", SKIP_U32),
    optional("Elements", |reader, _| {
        reader.read_optional_inline_array().map(drop)
    }),
    field("UpdateCallback EventCallback", SKIP_OBJECT),
];

const USER_DATA: &[(&str, FieldList)] = &[(
    "osgSim::ObjectRecordData",
    &[optional("Data", skip_object_record)],
)];

const CALLBACK: FieldList = &[field("NestedCallback", SKIP_OBJECT)];

const CLUSTER_CULLING: FieldList = &[
    field("ControlPoint Normal", SKIP_VEC3F),
    field("Radius Deviation", SKIP_F32),
];

/// The classes that matter only to OSG's renderer, and therefore cause no warning.
const RENDERING_HINTS: &[(&str, FieldList)] = &[
    ("osg::VertexBufferObject", BUFFER_OBJECT),
    ("osg::ElementBufferObject", BUFFER_OBJECT),
    ("osgTerrain::GeometryTechnique", GEOMETRY_TECHNIQUE),
    ("osgAnimation::RigComputeBoundingBoxCallback", &[]),
    ("osgAnimation::RigTransformSoftware", &[]),
    ("osgAnimation::RigTransformHardware", &[]),
    ("osgAnimation::MorphTransformSoftware", &[]),
    ("osgAnimation::MorphTransformHardware", &[]),
];

const BUFFER_OBJECT: FieldList = &[
    field("Target Usage", SKIP_ENUM),
    field("CopyDataAndReleaseGLBufferObject", SKIP_BOOL),
    field("MappingBitfield", SKIP_U32).since(201),
];

const GEOMETRY_TECHNIQUE: FieldList = &[
    field("FilterBias FilterWidth", SKIP_F32),
    optional("FilterMatrix", |reader, _| {
        reader.bracketed(Block, |reader| reader.skip_numbers(&[F32; 9]))
    }),
];

fn skip_polygon_mode(reader: &mut Reader<'_>, _: &mut ObjectBuilder) -> Result<()> {
    reader.stream.expect_keyword("UseFrontAndBack")?;
    reader.read_bool()?;
    for face in ["Front", "Back"] {
        reader.stream.expect_keyword(face)?;
        reader.stream.read_symbol()?;
    }
    Ok(())
}

/// Skips the attributes of an OpenFlight object record.
fn skip_object_record(reader: &mut Reader<'_>, _: &mut ObjectBuilder) -> Result<()> {
    let attributes = [
        ("Flags", U32),
        ("RelativePriority", I16),
        ("Transparency", U16),
        ("EffectID1", I16),
        ("EffectID2", I16),
        ("Significance", I16),
    ];
    for (keyword, scalar) in attributes {
        reader.read_numbers_after::<1>(keyword, scalar)?;
    }
    Ok(())
}
