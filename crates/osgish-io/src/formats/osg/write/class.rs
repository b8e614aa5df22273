//! Chooses the OSG class that each node is written as.

use nalgebra::Matrix4;
use osgish_core::{
    Billboard, BoundingSphere, CameraNode, CoordinateSystem, External, Lod, NodeKind, NodeRef,
    Sequence, Switch, Transform, Traversal, UserBound,
};

use super::transform::TransformClass;
use crate::export::recentering_offset;

/// An OSG node class, with the settings that the class's own fields need.
#[derive(Clone, Copy)]
pub(super) enum OsgClass<'a> {
    Group,
    Geode,
    Billboard(&'a Billboard),
    Transform(&'a Transform),
    Camera(&'a CameraNode),
    Switch(&'a Switch),
    Sequence(&'a Sequence),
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
    /// A matrix transform that stands in for a node kind that this writer does not know. It has the
    /// node's current matrix and only the children that the node currently selects.
    Substitute,
}

impl<'a> OsgClass<'a> {
    pub(super) fn from_node(node: NodeRef<'a>) -> Self {
        match node.kind() {
            NodeKind::Group(_) => Self::from_plain_group(node),
            // A drawable may be *recentred* to keep its precision in `f32`: its vertices are
            // written relative to its centre, under a new transform. An `osg::Geode` cannot hold
            // that transform, so the geode is written as a group.
            NodeKind::Geode(_) if node.children().any(needs_recentering) => {
                Self::from_plain_group(node)
            }
            NodeKind::Geode(_) => Self::Geode,
            NodeKind::Billboard(billboard) => Self::Billboard(billboard),
            NodeKind::Transform(transform) => Self::Transform(transform),
            NodeKind::CameraNode(camera) => Self::Camera(camera),
            NodeKind::Switch(switch) => Self::Switch(switch),
            NodeKind::Sequence(sequence) => Self::Sequence(sequence),
            NodeKind::Lod(lod) if lod.is_paged() => Self::PagedLod(lod),
            NodeKind::Lod(lod) => Self::Lod(lod),
            NodeKind::CoordinateSystem(system) => Self::CoordinateSystem(system),
            NodeKind::External(external) if node.is_unloaded() => Self::ProxyNode {
                external: Some(external),
                sphere: external.bound(),
            },
            NodeKind::External(_) => Self::from_plain_group(node),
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
            Self::Camera(_) => "osg::Camera",
            Self::Switch(switch) if switch.is_multi() => "osgSim::MultiSwitch",
            Self::Switch(_) => "osg::Switch",
            Self::Sequence(_) => "osg::Sequence",
            Self::Lod(_) => "osg::LOD",
            Self::PagedLod(_) => "osg::PagedLOD",
            Self::CoordinateSystem(_) => "osg::CoordinateSystemNode",
            Self::ProxyNode { .. } => "osg::ProxyNode",
            Self::Geometry => "osg::Geometry",
            Self::Substitute => TransformClass::Matrix.name(),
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

fn needs_recentering(node: NodeRef<'_>) -> bool {
    node.geometry().and_then(recentering_offset).is_some()
}
