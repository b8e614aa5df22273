//! The classes that are read, and the parts that each is made of.

use std::rc::Rc;

use super::array::{ARRAY, ArrayType};
use super::field::{self, ENCLOSED, Field, Part, REFERENCE, SYMBOL, field, optional};
use super::geometry::{DRAWABLE, GEOMETRY, OLD_GEOMETRY};
use super::node::transform::{Form, TRANSFORM};
use super::node::{
    GEODE, GROUP, LIGHT_SOURCE, NODE, billboard, camera, coordinate_system, lod, switch,
};
use super::passed::Passed;
use super::place::{CONTAINER_FIELD, PlaceClass};
use super::primitive::{
    DRAW_ARRAY_LENGTHS, DRAW_ARRAYS, DRAW_ELEMENTS, MULTI_DRAW_ARRAYS, PRIMITIVE_SET,
};
use super::shape::{self, ShapeClass};
use super::state::StateClass;
use super::stream::Scalar;
use super::terrain::{TERRAIN, TERRAIN_TILE, TerrainClass};

#[derive(Clone, Copy)]
pub(super) enum Class {
    Node(NodeClass),
    Geometry,
    ShapeDrawable,
    Shape(ShapeClass),
    Hints,
    DrawArrays,
    DrawArrayLengths,
    MultiDrawArrays,
    DrawElements(Scalar),
    Array(ArrayType),
    State(StateClass),
    Terrain(TerrainClass),
    Place(PlaceClass),
    Passed(Passed),
    EllipsoidModel,
    Viewport,
}

#[derive(Clone, Copy)]
pub(super) enum NodeClass {
    Node,
    Group,
    /// One that only changes how its children are drawn. Its own fields are skipped.
    Effect,
    LightSource,
    Transform(Form),
    Camera,
    Switch,
    MultiSwitch,
    Sequence,
    Lod,
    PagedLod,
    Proxy,
    CoordinateSystem,
    Terrain,
    TerrainTile,
    Geode,
    Billboard,
}

const EFFECTS: &[&str] = &[
    "osg::ClearNode",
    "osg::ClipNode",
    "osg::OccluderNode",
    "osg::OcclusionQueryNode",
    "osg::Projection",
    "osg::TexGenNode",
    "osgFX::AnisotropicLighting",
    "osgFX::BumpMapping",
    "osgFX::Cartoon",
    "osgFX::MultiTextureControl",
    "osgFX::Outline",
    "osgFX::Scribe",
    "osgFX::SpecularHighlights",
    "osgGA::Widget",
    "osgManipulator::AntiSquish",
    "osgParticle::ExplosionDebrisEffect",
    "osgParticle::ExplosionEffect",
    "osgParticle::FireEffect",
    "osgParticle::SmokeEffect",
    "osgParticle::SmokeTrailEffect",
    "osgShadow::ShadowedScene",
    "osgSim::OverlayNode",
    "osgSim::VisibilityGroup",
    "osgUI::ComboBox",
    "osgUI::Dialog",
    "osgUI::Label",
    "osgUI::LineEdit",
    "osgUI::Popup",
    "osgUI::PushButton",
    "osgUI::TabWidget",
    "osgUI::Widget",
    "osgVolume::Volume",
    "osgVolume::VolumeScene",
    "osgVolume::VolumeTile",
    "osgWidget::WindowManager",
];

/// Whether a class has more fields than those of the class that it is read as.
pub(super) fn is_read_in_part(name: &str) -> bool {
    EFFECTS.contains(&name)
        || name.starts_with("osgAnimation::")
        || ["osg::Camera", "osgSim::Impostor", "osgSim::ScalarBar"].contains(&name)
}

impl Class {
    pub(super) fn named(name: &str) -> Option<Self> {
        let transform = |form| Self::Node(NodeClass::Transform(form));
        Some(match name {
            "osg::Node" => Self::Node(NodeClass::Node),
            "osg::Group" => Self::Node(NodeClass::Group),
            "osg::Transform" => transform(Form::Nothing),
            "osg::MatrixTransform"
            | "osgAnimation::Bone"
            | "osgAnimation::Skeleton"
            | "osgWidget::Box"
            | "osgWidget::Frame"
            | "osgWidget::Table" => transform(Form::Matrix),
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
            "osg::Geode" | "osgSim::ScalarBar" => Self::Node(NodeClass::Geode),
            "osg::Billboard" => Self::Node(NodeClass::Billboard),
            "osg::Geometry" | "osgAnimation::MorphGeometry" | "osgAnimation::RigGeometry" => {
                Self::Geometry
            }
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
            "osg::MultiDrawArrays" => Self::MultiDrawArrays,
            "osg::DrawElementsUByte" => Self::DrawElements(Scalar::U8),
            "osg::DrawElementsUShort" => Self::DrawElements(Scalar::U16),
            "osg::DrawElementsUInt" => Self::DrawElements(Scalar::U32),
            "osg::LightSource" => Self::Node(NodeClass::LightSource),
            "osg::StateSet" => Self::State(StateClass::StateSet),
            "osg::Material" => Self::State(StateClass::Material),
            "osg::AlphaFunc" => Self::State(StateClass::AlphaFunc),
            "osg::TexGen" => Self::State(StateClass::TexGen),
            "osg::TexEnv" => Self::State(StateClass::TexEnv),
            "osg::CullFace" => Self::State(StateClass::CullFace),
            "osg::FrontFace" => Self::State(StateClass::FrontFace),
            "osg::Texture2D" => Self::State(StateClass::Texture),
            "osgTerrain::Terrain" => Self::Node(NodeClass::Terrain),
            "osgTerrain::TerrainTile" => Self::Node(NodeClass::TerrainTile),
            "osgTerrain::Locator" => Self::Terrain(TerrainClass::Locator),
            "osgTerrain::Layer" => Self::Terrain(TerrainClass::Layer),
            "osgTerrain::HeightFieldLayer" => Self::Terrain(TerrainClass::HeightFieldLayer),
            "osgTerrain::ImageLayer" => Self::Terrain(TerrainClass::ImageLayer),
            "osg::EllipsoidModel" => Self::EllipsoidModel,
            "osg::DefaultUserDataContainer" => Self::Place(PlaceClass::Container),
            "osg::Vec3dValueObject" => Self::Place(PlaceClass::Vector),
            "osg::DoubleValueObject" => Self::Place(PlaceClass::Number),
            _ if EFFECTS.contains(&name) => Self::Node(NodeClass::Effect),
            _ if let Some(passed) = Passed::named(name) => Self::Passed(passed),
            _ => Self::Array(ArrayType::of_class(name.strip_prefix("osg::")?)?),
        })
    }

    /// Its fields in a file of this version.
    pub(super) fn fields(self, version: u32) -> Rc<[Field]> {
        let drawable_node = if version >= 154 { NODE } else { &[] };
        let geometry = if version >= 112 {
            GEOMETRY
        } else {
            OLD_GEOMETRY
        };
        let parts: &[Part] = match &self {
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
            Self::Node(NodeClass::CoordinateSystem) => {
                &[NODE, GROUP, coordinate_system::COORDINATE_SYSTEM]
            }
            Self::Node(NodeClass::Terrain) => {
                &[NODE, GROUP, coordinate_system::COORDINATE_SYSTEM, TERRAIN]
            }
            Self::Node(NodeClass::TerrainTile) => &[NODE, GROUP, TERRAIN_TILE],
            Self::Node(NodeClass::LightSource) => &[NODE, GROUP, LIGHT_SOURCE],
            Self::Node(NodeClass::Geode) => &[NODE, GEODE],
            Self::Node(NodeClass::Billboard) => &[NODE, GEODE, billboard::BILLBOARD],
            Self::Geometry => &[drawable_node, DRAWABLE, geometry],
            Self::ShapeDrawable => &[drawable_node, DRAWABLE, shape::SHAPE_DRAWABLE],
            Self::Shape(class) => &[class.part()],
            Self::Hints => &[shape::HINTS],
            Self::DrawArrays => &[BUFFER_DATA, PRIMITIVE_SET, DRAW_ARRAYS],
            Self::DrawArrayLengths => &[BUFFER_DATA, PRIMITIVE_SET, DRAW_ARRAY_LENGTHS],
            Self::MultiDrawArrays => &[BUFFER_DATA, PRIMITIVE_SET, MULTI_DRAW_ARRAYS],
            Self::DrawElements(_) => &[BUFFER_DATA, PRIMITIVE_SET, DRAW_ELEMENTS],
            Self::Array(_) => &[BUFFER_DATA, ARRAY],
            Self::State(class) => class.parts(),
            Self::Terrain(class) => class.parts(),
            Self::Place(class) => &[class.part()],
            Self::Passed(passed) => &passed.parts,
            Self::EllipsoidModel => &[coordinate_system::ELLIPSOID],
            Self::Viewport => &[camera::VIEWPORT],
        };
        field::fields(&[&[OBJECT], parts].concat(), version).collect()
    }
}

const OBJECT: Part = &[
    field("Name", |r, d| r.string().map(|name| d.node.name = name)),
    field("DataVariance", SYMBOL),
    optional("UserData", ENCLOSED).until(76),
    CONTAINER_FIELD.since(77),
];

const BUFFER_DATA: Part = &[field("BufferObject", REFERENCE).since(147)];
