//! The table of OSG classes that the reader knows. For each class name, it gives the fields to read
//! and the kind of object to build from them.

use std::rc::Rc;

use super::array::{ARRAY, BUFFER_DATA};
use super::field::{Field, FieldList, SKIP_OBJECT_IN_BLOCK, field, optional, store};
use super::geometry::{DRAWABLE, GEOMETRY, INLINE_GEOMETRY};
use super::ignored::IgnoredClass;
use super::node::{
    GEODE, GROUP, LIGHT_SOURCE, NODE, billboard, camera, coordinate_system, lod, sequence, switch,
    transform,
};
use super::{Class, Reader, animation, primitive_set, shape, state, terrain, user_data};
use crate::error::{Result, quoted};
use crate::formats::osg::objects::array::ArrayType;
use crate::formats::osg::objects::drawable::GeometryClass;
use crate::formats::osg::objects::node::NodeClass;
use crate::formats::osg::objects::node::transform::TransformClass;
use crate::formats::osg::objects::shape::ShapeClass;
use crate::formats::osg::objects::state::StateAttributeClass;
use crate::formats::osg::objects::terrain::TerrainClass;
use crate::formats::osg::stream::Syntax;

/// The first version in which arrays and PrimitiveSets are objects. Earlier versions store them
/// inline in their geometry.
const FIRST_VERSION_WITH_ARRAY_OBJECTS: u32 = 112;
/// The first version in which a drawable has the fields of `osg::Node`.
const FIRST_VERSION_WITH_DRAWABLE_NODES: u32 = 154;

/// The fields of `osg::Object`, with which every class starts.
const OBJECT: FieldList = &[
    field("Name", store!(node.name, Reader::read_string)),
    field("DataVariance", store!(node.is_dynamic, read_is_dynamic)),
    optional("UserData", SKIP_OBJECT_IN_BLOCK).until(76),
    field("UserDataContainer", user_data::read_container).since(77),
];

fn read_is_dynamic(reader: &mut Reader<'_>) -> Result<bool> {
    Ok(reader.stream.read_symbol()?.matches("DYNAMIC", 0))
}

/// The groups that only change how their children are drawn. They are read as plain groups.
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

/// The fields that one class has in one file version, like OSG's `osgDB::ObjectWrapper`.
pub(crate) struct Wrapper {
    pub(crate) class: Class,
    /// The fields in file order, including those of the base classes. A declaration with several
    /// names, such as `"MinLevel MaxLevel"`, has been split into separate fields.
    pub(crate) fields: Vec<Field>,
    /// The name of each field. The text reader searches this list for each name in the file.
    pub(super) names: Vec<&'static str>,
    /// Whether the class has further fields that are not in `fields`. The extra ones come last, and
    /// must be skipped.
    is_partial: bool,
}

impl Reader<'_> {
    /// Returns the wrapper of a class, or `None` if objects of that class must be skipped.
    ///
    /// # Errors
    ///
    /// An old binary file does not store the sizes of objects, so nothing in it can be skipped. In
    /// such a file, this fails unless every field of the class is known.
    pub(crate) fn find_wrapper(&mut self, class_name: &[u8]) -> Result<Option<Rc<Wrapper>>> {
        if let Some(wrapper) = self.wrappers.get(class_name) {
            return Ok(Some(wrapper.clone()));
        }

        let wrapper =
            Wrapper::from_name(&String::from_utf8_lossy(class_name), self.stream.version());
        if self.stream.syntax() == Syntax::UnsizedBinary
            && wrapper.as_ref().is_none_or(|wrapper| wrapper.is_partial)
        {
            return Err(self.stream.place().unsupported(format!(
                "the class {} is not supported, and cannot be skipped because this file has no \
                 block sizes; to add them, run `osgconv FILE NEW.osgb` with a current OSG",
                quoted(class_name)
            )));
        }

        let wrapper = wrapper.map(Rc::new);
        if let Some(wrapper) = &wrapper {
            self.wrappers.insert(class_name.into(), wrapper.clone());
        }
        Ok(wrapper)
    }
}

impl Wrapper {
    /// Returns a wrapper with only the fields of `osg::Object`.
    pub(crate) fn without_own_fields(class: Class, version: u32) -> Self {
        Self::new(class, &[], version)
    }

    /// Returns a wrapper with the fields of `osg::Object`, followed by those in `lists`.
    fn new(class: Class, lists: &[FieldList], version: u32) -> Self {
        let fields: Vec<Field> = OBJECT
            .iter()
            .chain(lists.iter().copied().flatten())
            .filter(|field| field.exists_in(version))
            .flat_map(|field| field.split_names())
            .collect();
        Self {
            class,
            names: fields.iter().map(|field| field.name).collect(),
            fields,
            is_partial: false,
        }
    }

    fn partial(self) -> Self {
        Self {
            is_partial: true,
            ..self
        }
    }

    fn from_name(name: &str, version: u32) -> Option<Self> {
        Self::for_node(name, version)
            .or_else(|| Self::for_drawable(name, version))
            .or_else(|| Self::for_state(name, version))
            .or_else(|| Self::for_other(name, version))
    }

    /// Looks up the node classes, except for drawables.
    #[rustfmt::skip]
    fn for_node(name: &str, version: u32) -> Option<Self> {
        use coordinate_system::COORDINATE_SYSTEM;
        use transform::TRANSFORM;

        let node = |class, lists: &[FieldList]| Self::new(Class::Node(class), lists, version);
        let transform = |class, own_fields: FieldList| {
            node(NodeClass::Transform(class), &[NODE, GROUP, TRANSFORM, own_fields])
        };
        Some(match name {
            "osg::Node" => node(NodeClass::Group, &[NODE]),
            "osg::Group" => node(NodeClass::Group, &[NODE, GROUP]),
            "osg::Geode" => node(NodeClass::Geode, &[NODE, GEODE]),
            "osgSim::ScalarBar" => node(NodeClass::Geode, &[NODE, GEODE]).partial(),
            "osg::Billboard" => node(NodeClass::Billboard, &[NODE, GEODE, billboard::BILLBOARD]),

            "osg::Transform" => transform(TransformClass::Matrix, &[]),
            "osg::MatrixTransform" | "osgWidget::Box" | "osgWidget::Frame" | "osgWidget::Table" => {
                transform(TransformClass::Matrix, transform::MATRIX_TRANSFORM)
            }
            "osgAnimation::Skeleton" => {
                transform(TransformClass::Skeleton, transform::MATRIX_TRANSFORM)
            }
            "osgAnimation::Bone" => {
                let lists = [NODE, GROUP, TRANSFORM, transform::MATRIX_TRANSFORM, animation::BONE];
                node(NodeClass::Transform(TransformClass::Bone), &lists)
            }
            "osg::PositionAttitudeTransform" => {
                transform(TransformClass::PositionAttitude, transform::POSITION_ATTITUDE)
            }
            "osg::CameraView" => {
                transform(TransformClass::PositionAttitude, transform::CAMERA_VIEW)
            }
            "osg::AutoTransform" => transform(TransformClass::Auto, transform::AUTO_TRANSFORM),
            "osgSim::DOFTransform" => transform(TransformClass::Dof, transform::DOF_TRANSFORM),
            "osg::Camera" => {
                node(NodeClass::Camera, &[NODE, GROUP, TRANSFORM, camera::CAMERA]).partial()
            }

            "osg::Switch" => node(NodeClass::Switch, &[NODE, GROUP, switch::SWITCH]),
            "osgSim::MultiSwitch" => {
                node(NodeClass::MultiSwitch, &[NODE, GROUP, switch::MULTI_SWITCH])
            }
            "osg::Sequence" => node(NodeClass::Sequence, &[NODE, GROUP, sequence::SEQUENCE]),

            "osg::LOD" => node(NodeClass::Lod, &[NODE, GROUP, lod::LOD]),
            "osgSim::Impostor" => node(NodeClass::Lod, &[NODE, GROUP, lod::LOD]).partial(),
            "osg::PagedLOD" => node(NodeClass::PagedLod, &[NODE, lod::LOD, lod::PAGED_LOD]),
            "osg::ProxyNode" => node(NodeClass::Proxy, &[NODE, lod::PROXY_NODE]),

            "osg::CoordinateSystemNode" => {
                node(NodeClass::CoordinateSystem, &[NODE, GROUP, COORDINATE_SYSTEM])
            }
            "osgTerrain::Terrain" => {
                node(NodeClass::Terrain, &[NODE, GROUP, COORDINATE_SYSTEM, terrain::TERRAIN])
            }
            "osgTerrain::TerrainTile" => {
                node(NodeClass::TerrainTile, &[NODE, GROUP, terrain::TERRAIN_TILE])
            }

            "osg::LightSource" => node(NodeClass::LightSource, &[NODE, GROUP, LIGHT_SOURCE]),
            _ if EFFECTS.contains(&name) => node(NodeClass::Effect, &[NODE, GROUP]).partial(),
            _ => return None,
        })
    }

    /// Looks up the drawables, and the shapes, PrimitiveSets and arrays that they consist of.
    fn for_drawable(name: &str, version: u32) -> Option<Self> {
        let node_fields = if version >= FIRST_VERSION_WITH_DRAWABLE_NODES {
            NODE
        } else {
            &[]
        };
        let geometry_fields = if version >= FIRST_VERSION_WITH_ARRAY_OBJECTS {
            GEOMETRY
        } else {
            INLINE_GEOMETRY
        };

        let geometry = |class, own_fields| {
            let lists = [node_fields, DRAWABLE, geometry_fields, own_fields];
            Self::new(Class::Geometry(class), &lists, version)
        };
        let shape = |class, fields| Self::new(Class::Shape(class), &[fields], version);
        let primitive_set = |own_fields| {
            let lists = [BUFFER_DATA, primitive_set::PRIMITIVE_SET, own_fields];
            Self::new(Class::PrimitiveSet, &lists, version)
        };
        Some(match name {
            "osg::Geometry" => geometry(GeometryClass::Plain, &[][..]),
            "osgAnimation::MorphGeometry" => {
                geometry(GeometryClass::Morph, animation::MORPH_GEOMETRY)
            }
            "osgAnimation::RigGeometry" => geometry(GeometryClass::Rig, animation::RIG_GEOMETRY),
            "osg::ShapeDrawable" => {
                let lists = [node_fields, DRAWABLE, shape::SHAPE_DRAWABLE];
                Self::new(Class::ShapeDrawable, &lists, version)
            }

            "osg::Box" => shape(ShapeClass::Box, shape::BOX),
            "osg::Sphere" => shape(ShapeClass::Sphere, shape::SPHERE),
            "osg::Cone" => shape(ShapeClass::Cone, shape::AXIAL_SHAPE),
            "osg::Cylinder" => shape(ShapeClass::Cylinder, shape::AXIAL_SHAPE),
            "osg::Capsule" => shape(ShapeClass::Capsule, shape::AXIAL_SHAPE),
            "osg::HeightField" => shape(ShapeClass::HeightField, shape::HEIGHT_FIELD),
            "osg::CompositeShape" => shape(ShapeClass::Composite, shape::COMPOSITE_SHAPE),
            "osg::TessellationHints" => Self::new(
                Class::TessellationHints,
                &[shape::TESSELLATION_HINTS],
                version,
            ),

            "osg::DrawArrays" => primitive_set(primitive_set::DRAW_ARRAYS),
            "osg::DrawArrayLengths" => primitive_set(primitive_set::DRAW_ARRAY_LENGTHS),
            "osg::MultiDrawArrays" => primitive_set(primitive_set::MULTI_DRAW_ARRAYS),
            "osg::DrawElementsUByte" => primitive_set(primitive_set::DRAW_ELEMENTS_UBYTE),
            "osg::DrawElementsUShort" => primitive_set(primitive_set::DRAW_ELEMENTS_USHORT),
            "osg::DrawElementsUInt" => primitive_set(primitive_set::DRAW_ELEMENTS_UINT),

            _ => {
                let array_type = ArrayType::from_name(name.strip_prefix("osg::")?)?;
                Self::new(Class::Array(array_type), &[BUFFER_DATA, ARRAY], version)
            }
        })
    }

    /// Looks up `osg::StateSet`, and the StateAttribute classes that osgish uses.
    fn for_state(name: &str, version: u32) -> Option<Self> {
        let attribute = |class, own_fields| {
            let lists = [state::STATE_ATTRIBUTE, own_fields];
            Self::new(Class::StateAttribute(class), &lists, version)
        };
        Some(match name {
            "osg::StateSet" => Self::new(Class::StateSet, &[state::STATE_SET], version),
            "osg::Material" => attribute(StateAttributeClass::Material, state::MATERIAL),
            "osg::AlphaFunc" => attribute(StateAttributeClass::AlphaFunc, state::ALPHA_FUNC),
            "osg::Texture2D" => attribute(StateAttributeClass::Texture, state::TEXTURE_2D),
            "osg::TexGen" => attribute(StateAttributeClass::TexGen, state::TEX_GEN),
            "osg::TexEnv" => attribute(StateAttributeClass::TexEnv, state::TEX_ENV),
            "osg::CullFace" => attribute(StateAttributeClass::CullFace, state::CULL_FACE),
            "osg::FrontFace" => attribute(StateAttributeClass::FrontFace, state::FRONT_FACE),
            _ => return None,
        })
    }

    /// Looks up the remaining classes, including the ignored ones.
    fn for_other(name: &str, version: u32) -> Option<Self> {
        let object = |class, fields| Self::new(class, &[fields], version);
        let layer = |class, own_fields| {
            Self::new(
                Class::Terrain(class),
                &[terrain::LAYER, own_fields],
                version,
            )
        };
        Some(match name {
            "osgTerrain::Locator" => {
                object(Class::Terrain(TerrainClass::Locator), terrain::LOCATOR)
            }
            "osgTerrain::Layer" => layer(TerrainClass::Layer, &[][..]),
            "osgTerrain::HeightFieldLayer" => {
                layer(TerrainClass::HeightFieldLayer, terrain::HEIGHT_FIELD_LAYER)
            }
            "osgTerrain::ImageLayer" => layer(TerrainClass::ImageLayer, terrain::IMAGE_LAYER),

            "osg::EllipsoidModel" => {
                object(Class::EllipsoidModel, coordinate_system::ELLIPSOID_MODEL)
            }
            "osg::Viewport" => object(Class::Viewport, camera::VIEWPORT),

            "osg::DefaultUserDataContainer" => {
                object(Class::UserDataContainer, user_data::CONTAINER)
            }
            _ if let Some(default) = user_data::value_class(name) => {
                object(Class::UserValue(default), user_data::VALUE)
            }
            _ if let Some((class, fields)) = animation::find_class(name) => {
                object(Class::Animation(class), fields)
            }

            _ => {
                let IgnoredClass {
                    field_lists,
                    warning,
                } = IgnoredClass::from_name(name)?;
                Self::new(Class::Ignored { warning }, &field_lists, version)
            }
        })
    }
}
