//! Chooses the OSG class that each node is written as.

use nalgebra::Matrix4;
use osgish_core::{
    Billboard, BoundingSphere, CameraNode, CoordinateSystem, External, Lod, NodeKind, NodeRef,
    Playback, Sequence, Switch, Transform, Traversal, UserBound,
};

use super::plan::{Bone, Plan, Role};
use super::transform::TransformClass;

/// An OSG node class, with the settings that the class's own fields need.
#[derive(Clone, Copy)]
pub(super) enum OsgClass<'a> {
    Group,
    Geode,
    Billboard(&'a Billboard),
    Transform(&'a Transform),
    /// The class for a node whose matrix a callback sets.
    MatrixTransform,
    Skeleton,
    Bone(&'a Bone),
    Camera(&'a CameraNode),
    Switch(&'a Switch),
    Sequence(&'a Sequence),
    /// A switch with only this child on. It stands for a sequence that has stopped at that child,
    /// which OSG would not show.
    StoppedSequence(usize),
    Lod(&'a Lod),
    PagedLod(&'a Lod),
    CoordinateSystem(&'a CoordinateSystem),
    /// The class for an external node whose file is not loaded. It is also used for a group with a
    /// fixed bounding sphere, because an `osg::Group` cannot store that sphere.
    ProxyNode {
        external: Option<&'a External>,
        sphere: Option<BoundingSphere>,
    },
    Geometry,
    MorphGeometry,
    RigGeometry,
    /// A matrix transform that stands in for a node kind that this writer does not know. It has the
    /// node's current matrix and only the children that the node currently selects.
    Substitute,
}

impl<'a> OsgClass<'a> {
    pub(super) fn from_node(node: NodeRef<'a>, plan: &'a Plan) -> Self {
        match plan.node(node).role {
            Some(Role::MatrixTransform) => return Self::MatrixTransform,
            Some(Role::Skeleton) => return Self::Skeleton,
            Some(Role::Bone(bone)) => return Self::Bone(&plan.bones[bone]),
            None => {}
        }
        let is_wrapped = |child| !plan.node(child).wrappers.is_empty();
        match node.kind() {
            NodeKind::Group(_) => Self::from_plain_group(node),
            // An `osg::Geode` can hold only drawables.
            NodeKind::Geode(_) if node.children().any(is_wrapped) => Self::from_plain_group(node),
            NodeKind::Geode(_) => Self::Geode,
            NodeKind::Billboard(billboard) => Self::Billboard(billboard),
            NodeKind::Transform(transform) => Self::Transform(transform),
            NodeKind::CameraNode(camera) => Self::Camera(camera),
            NodeKind::Switch(switch) => Self::Switch(switch),
            NodeKind::Sequence(sequence) => match sequence.current() {
                Some(child) if sequence.playback() != Playback::Playing => {
                    Self::StoppedSequence(child)
                }
                _ => Self::Sequence(sequence),
            },
            NodeKind::Lod(lod) if lod.is_paged() => Self::PagedLod(lod),
            NodeKind::Lod(lod) => Self::Lod(lod),
            NodeKind::CoordinateSystem(system) => Self::CoordinateSystem(system),
            NodeKind::External(external) if node.is_unloaded() => Self::ProxyNode {
                external: Some(external),
                sphere: external.bound(),
            },
            NodeKind::External(_) => Self::from_plain_group(node),
            NodeKind::Drawable(_) if plan.node(node).joint_bones.iter().any(Option::is_some) => {
                Self::RigGeometry
            }
            NodeKind::Drawable(drawable) if drawable.morph().is_some() => Self::MorphGeometry,
            NodeKind::Drawable(_) => Self::Geometry,
            _ => Self::Substitute,
        }
    }

    /// Returns the class for a node that only groups its children.
    fn from_plain_group(node: NodeRef<'_>) -> Self {
        match node.user_bound() {
            Some(UserBound::Exactly(sphere)) => Self::ProxyNode {
                external: None,
                sphere: Some(sphere),
            },
            _ => Self::Group,
        }
    }

    /// Returns the class's name in the file.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Group => "osg::Group",
            Self::Geode => "osg::Geode",
            Self::Billboard(_) => "osg::Billboard",
            Self::Transform(transform) => TransformClass::from_transform(transform).name(),
            Self::Skeleton => "osgAnimation::Skeleton",
            Self::Bone(_) => "osgAnimation::Bone",
            Self::Camera(_) => "osg::Camera",
            Self::Switch(switch) if switch.is_multi() => "osgSim::MultiSwitch",
            Self::Switch(_) | Self::StoppedSequence(_) => "osg::Switch",
            Self::Sequence(_) => "osg::Sequence",
            Self::Lod(_) => "osg::LOD",
            Self::PagedLod(_) => "osg::PagedLOD",
            Self::CoordinateSystem(_) => "osg::CoordinateSystemNode",
            Self::ProxyNode { .. } => "osg::ProxyNode",
            Self::Geometry => "osg::Geometry",
            Self::MorphGeometry => "osgAnimation::MorphGeometry",
            Self::RigGeometry => "osgAnimation::RigGeometry",
            Self::MatrixTransform | Self::Substitute => TransformClass::Matrix.name(),
        }
    }

    /// Returns whether OSG rewrites the vertices of an object of this class.
    pub(super) fn is_deformed(self) -> bool {
        matches!(self, Self::MorphGeometry | Self::RigGeometry)
    }

    /// Returns the name of the field that holds the children.
    pub(super) fn children_field(self) -> &'static str {
        match self {
            Self::Geode | Self::Billboard(_) => "Drawables",
            _ => "Children",
        }
    }

    /// Returns the children of `node` that are written as objects inside it.
    pub(super) fn stored_children(self, node: NodeRef<'a>) -> impl Iterator<Item = NodeRef<'a>> {
        // If a paged LOD's last children are not loaded, only their file names are stored.
        let mut count = node.children().len();
        if let Self::PagedLod(_) = self {
            count -= node
                .children()
                .rev()
                .take_while(|child| child.is_unloaded())
                .count();
        }

        let is_stored = move |index: usize| match self {
            Self::Substitute => {
                let matrix = node.world_matrix(&Matrix4::identity());
                node.is_child_active(index, &matrix, &Traversal::default())
            }
            _ => true,
        };
        node.children()
            .take(count)
            .enumerate()
            .filter_map(move |(index, child)| is_stored(index).then_some(child))
    }
}
