//! Classes that mean nothing to us. Old binary files have no block sizes to skip them by,
//! so their fields are listed all the same.

use super::field::{
    COLOR, DOUBLE, FLAG, FLOAT, FOUR_DOUBLES, Field, MATRIX, Part, REFERENCE, SIGNED, STRING,
    SYMBOL, UNSIGNED, VECTOR, field, optional, pass,
};
use super::state::STATE_ATTRIBUTE;
use super::stream::Bracket::Block;
use super::stream::Scalar::{F32, F64, I8, I16, U8, U16, U32};
use crate::Place;
use crate::import::Import;

#[derive(Clone, Copy)]
pub(super) struct Passed {
    pub(super) parts: [Part; 2],
    warning: Option<&'static str>,
}

/// One that has only the fields of every object.
pub(super) const SILENT: Passed = Passed {
    parts: [&[], &[]],
    warning: None,
};

pub(super) const USER_DATA_SKIPPED: &str = "user data and descriptions are skipped";
const STATE_SKIPPED: &str =
    "state other than colour, texture, alpha, lighting and culling is skipped";

/// Classes with a base and a warning in common.
type Family = (Part, Option<&'static str>, &'static [(&'static str, Part)]);

const FAMILIES: &[Family] = &[
    (STATE_ATTRIBUTE, Some(STATE_SKIPPED), STATE_ATTRIBUTES),
    (&[], Some(STATE_SKIPPED), &[("osg::Uniform", UNIFORM)]),
    (&[], Some(USER_DATA_SKIPPED), USER_DATA),
    (
        CALLBACK,
        Some("callbacks are skipped"),
        &[("osg::NodeCallback", &[])],
    ),
    (
        CALLBACK,
        None,
        &[("osg::ClusterCullingCallback", CLUSTER_CULLING)],
    ),
    (&[], None, HINTS),
];

impl Passed {
    pub(super) fn named(name: &str) -> Option<Self> {
        FAMILIES.iter().find_map(|&(base, warning, classes)| {
            let &(_, own) = classes.iter().find(|class| class.0 == name)?;
            let parts = [base, own];
            Some(Self { parts, warning })
        })
    }

    pub(super) fn warn(self, place: &Place, import: &mut Import) {
        if let Some(warning) = self.warning {
            import.warn(place.clone(), warning);
        }
    }
}

const MODE: Field = field("Mode", SYMBOL);

#[rustfmt::skip]
const STATE_ATTRIBUTES: &[(&str, Part)] = &[
    ("osg::BlendFunc", &[field("SourceRGB SourceAlpha DestinationRGB DestinationAlpha", SYMBOL)]),
    ("osg::ShadeModel", &[MODE]),
    ("osg::Depth", &[field("Function", SYMBOL), field("ZNear ZFar", DOUBLE), field("WriteMask", FLAG)]),
    ("osg::Light", &[
        field("LightNum", SIGNED),
        field("Ambient Diffuse Specular Position", COLOR),
        field("Direction", VECTOR),
        field("ConstantAttenuation LinearAttenuation QuadraticAttenuation", FLOAT),
        field("SpotExponent SpotCutoff", FLOAT),
    ]),
    ("osg::LightModel", &[
        field("AmbientIntensity", COLOR),
        field("ColorControl", SYMBOL),
        field("LocalViewer TwoSided", FLAG),
    ]),
    ("osg::LineWidth", &[field("Width", FLOAT)]),
    ("osg::Point", &[
        field("Size FadeThresholdSize", FLOAT),
        field("DistanceAttenuation", VECTOR),
        field("MinSize MaxSize", FLOAT),
    ]),
    ("osg::PolygonMode", &[optional("Mode", |r, d| {
        [("UseFrontAndBack", FLAG), ("Front", SYMBOL), ("Back", SYMBOL)].iter()
            .try_for_each(|(word, read)| r.stream.keyword(word).and_then(|()| read(r, d)))
    })]),
    ("osg::PolygonOffset", &[field("Factor Units", FLOAT)]),
    ("osg::TexMat", &[field("Matrix", MATRIX), field("ScaleByTextureRectangleSize", FLAG)]),
];

const UNIFORM: Part = &[
    field("Type", SYMBOL),
    field("NumElements", UNSIGNED),
    optional("Elements", |r, _| r.old_array_if_any().map(drop)),
    field("UpdateCallback EventCallback", REFERENCE),
];

#[rustfmt::skip]
const USER_DATA: &[(&str, Part)] = &[
    ("osgSim::ObjectRecordData", &[optional("Data", |r, _| {
        let words = ["Flags", "RelativePriority", "Transparency", "EffectID1", "EffectID2", "Significance"];
        (words.iter().zip([U32, I16, U16, I16, I16, I16]))
            .try_for_each(|(word, scalar)| r.named::<1>(word, scalar).map(drop))
    })]),
    ("osg::BoolValueObject", &[field("Value", FLAG)]),
    ("osg::CharValueObject", &[field("Value", |r, _| pass(r, &[I8]))]),
    ("osg::UCharValueObject", &[field("Value", |r, _| pass(r, &[U8]))]),
    ("osg::ShortValueObject", &[field("Value", |r, _| pass(r, &[I16]))]),
    ("osg::UShortValueObject", &[field("Value", |r, _| pass(r, &[U16]))]),
    ("osg::IntValueObject", &[field("Value", SIGNED)]),
    ("osg::UIntValueObject", &[field("Value", UNSIGNED)]),
    ("osg::FloatValueObject", &[field("Value", FLOAT)]),
    ("osg::Vec2fValueObject", &[field("Value", |r, _| pass(r, &[F32; 2]))]),
    ("osg::Vec3fValueObject", &[field("Value", VECTOR)]),
    ("osg::Vec4fValueObject", &[field("Value", COLOR)]),
    ("osg::Vec2dValueObject", &[field("Value", |r, _| pass(r, &[F64; 2]))]),
    ("osg::Vec4dValueObject", &[field("Value", FOUR_DOUBLES)]),
    ("osg::PlaneValueObject", &[field("Value", FOUR_DOUBLES)]),
    ("osg::QuatValueObject", &[field("Value", FOUR_DOUBLES)]),
    ("osg::StringValueObject", &[field("Value", STRING)]),
    ("osg::MatrixfValueObject", &[field("Value", MATRIX)]),
    ("osg::MatrixdValueObject", &[field("Value", MATRIX)]),
];

const CALLBACK: Part = &[field("NestedCallback", REFERENCE)];

const CLUSTER_CULLING: Part = &[
    field("ControlPoint Normal", VECTOR),
    field("Radius Deviation", FLOAT),
];

const BUFFER_OBJECT: Part = &[
    field("Target Usage", SYMBOL),
    field("CopyDataAndReleaseGLBufferObject", FLAG),
    field("MappingBitfield", UNSIGNED).since(201),
];

/// What only OSG's renderer would miss.
#[rustfmt::skip]
const HINTS: &[(&str, Part)] = &[
    ("osg::VertexBufferObject", BUFFER_OBJECT),
    ("osg::ElementBufferObject", BUFFER_OBJECT),
    ("osgTerrain::GeometryTechnique", &[
        field("FilterBias FilterWidth", FLOAT),
        optional("FilterMatrix", |r, _| r.within(Block, |r| pass(r, &[F32; 9]))),
    ]),
];
