//! Writes the fields of `osg::Node`, and the fields before and after a group's children.

use nalgebra::{Matrix4, Point3};
use osgish_core::{BoundingSphere, NodeRef, ReferenceFrame, Switch, UserBound};

use super::Writer;
use super::class::OsgClass;
use super::object::Variance;
use super::plan::Callback;
use super::state::state_set_of;
use crate::formats::osg::objects::node::DynamicTransform;
use crate::formats::osg::stream::Bracket::Block;

const DEFAULT_NODE_MASK: u32 = u32::MAX;

impl Writer<'_> {
    /// Writes the fields of `osg::Object` and `osg::Node`.
    pub(super) fn write_node_fields(&mut self, node: NodeRef<'_>, class: OsgClass<'_>) {
        let name = match class {
            OsgClass::Bone(bone) => Some(&*bone.name),
            _ => node.name(),
        };
        // Any stored callback would replace the one with which a rig or a morph deforms itself.
        let callbacks = if class.is_deformed() {
            &[][..]
        } else {
            &self.plan.node(node).callbacks[..]
        };
        let variance = if class.is_deformed() || node.data::<DynamicTransform>().is_some() {
            Variance::Dynamic
        } else {
            Variance::Unspecified
        };
        self.write_name_and_variance(name, variance);
        self.write_user_data(node);

        if let Some(BoundingSphere { center, radius }) = self.initial_bound(node, class) {
            self.stream
                .begin_optional("InitialBound")
                .open(Block)
                .field("Center", xyz(center))
                .field("Radius", radius)
                .close();
        } else {
            self.stream.absent_fields("InitialBound");
        }
        self.write_callback_fields(callbacks);

        // `osg::Node` and `osg::Drawable` each have a field named `InitialBound`. If a text file
        // omits the node's field, OSG reads the drawable's field as the node's, unless some other
        // field precedes the drawable's. So the mask of a node with a user-defined bound is always
        // written, to serve as that other field.
        let mask = node.mask().bits();
        if node.user_bound().is_some() {
            self.stream.field("NodeMask", mask);
        } else {
            self.stream
                .field_unless_default("NodeMask", mask, DEFAULT_NODE_MASK);
        }

        self.write_state_field(Some(node));
    }

    /// Writes the fields of `osg::Node` for a node that is not in the scene. It gets the state of
    /// `state_source`, if there is one.
    pub(super) fn write_added_node_fields(
        &mut self,
        callbacks: &[Callback],
        state_source: Option<NodeRef<'_>>,
    ) {
        self.stream.absent_fields("InitialBound");
        self.write_callback_fields(callbacks);
        self.stream.default_fields("NodeMask", DEFAULT_NODE_MASK);
        self.write_state_field(state_source);
    }

    /// Writes the fields of `osg::Node` between its bound and its mask.
    fn write_callback_fields(&mut self, update_callbacks: &[Callback]) {
        self.stream.absent_fields("ComputeBoundingSphereCallback");
        self.write_callbacks("UpdateCallback", update_callbacks);
        self.stream
            .absent_fields("EventCallback CullCallback")
            .default_fields("CullingActive", true);
    }

    fn write_state_field(&mut self, node: Option<NodeRef<'_>>) {
        let state = node.and_then(state_set_of).zip(node);
        self.write_object_field("StateSet", state, |writer, (state, node)| {
            writer.write_state_set(&state, node.id());
        });
    }

    /// Returns the sphere for the `InitialBound` field of `osg::Node`, if the node needs one.
    fn initial_bound(&mut self, node: NodeRef<'_>, class: OsgClass<'_>) -> Option<BoundingSphere> {
        match (node.user_bound()?, class) {
            (UserBound::AtLeast(sphere), _) => Some(sphere),
            // These classes store the bound in fields of their own.
            (
                UserBound::AtLeastBox(_),
                OsgClass::Geometry | OsgClass::MorphGeometry | OsgClass::RigGeometry,
            )
            | (UserBound::Exactly(_), OsgClass::ProxyNode { .. }) => None,
            _ => {
                self.export.warn(
                    "a custom bound is written as an initial bounding sphere, since the node's OSG \
                     class cannot store it",
                );
                node.bounding_sphere()
            }
        }
    }

    /// Writes the class's fields that precede the children, and opens the list of children unless
    /// `child_count` is 0.
    pub(super) fn begin_children(
        &mut self,
        node: NodeRef<'_>,
        class: OsgClass<'_>,
        child_count: usize,
    ) {
        match class {
            OsgClass::PagedLod(lod) => self.write_paged_lod(lod, node, child_count),
            OsgClass::ProxyNode { external, .. } => self.write_proxy_file_name(external),
            _ => {}
        }

        if child_count == 0 {
            self.stream.absent_fields(class.children_field());
        } else {
            self.stream.begin_list(class.children_field(), child_count);
        }
    }

    /// Closes the list of children, writes the class's remaining fields, and closes the object.
    pub(super) fn end_group(&mut self, node: NodeRef<'_>, class: OsgClass<'_>, child_count: usize) {
        if child_count > 0 {
            self.stream.close();
        }
        match class {
            OsgClass::Billboard(billboard) => self.write_billboard(billboard, child_count),
            OsgClass::Transform(transform) => self.write_transform(transform),
            OsgClass::Camera(camera) => self.write_camera(camera),
            OsgClass::Switch(switch) => self.write_switch(switch, child_count),
            OsgClass::Sequence(sequence) => self.write_sequence(sequence, child_count),
            OsgClass::StoppedSequence(current) => {
                self.export
                    .warn("a sequence that is not playing is written as a switch");
                let switch = Switch::new((0..child_count).map(|child| child == current));
                self.write_switch(&switch, child_count);
            }
            OsgClass::Lod(lod) => self.write_lod(lod),
            OsgClass::CoordinateSystem(system) => self.write_coordinate_system(system),
            OsgClass::ProxyNode { sphere, .. } => self.write_proxy_settings(node, sphere),
            OsgClass::MatrixTransform | OsgClass::Skeleton | OsgClass::Substitute => {
                self.write_as_matrix_transform(node);
            }
            OsgClass::Bone(bone) => {
                self.write_as_matrix_transform(node);
                self.write_bone_fields(bone);
            }
            OsgClass::Group
            | OsgClass::Geode
            | OsgClass::PagedLod(_)
            | OsgClass::Geometry
            | OsgClass::MorphGeometry
            | OsgClass::RigGeometry => {}
        }
        self.stream.close();
    }

    fn write_as_matrix_transform(&mut self, node: NodeRef<'_>) {
        let frame = if node.is_absolute() {
            ReferenceFrame::Absolute
        } else {
            ReferenceFrame::Relative
        };
        self.write_matrix_transform(frame, node.world_matrix(&Matrix4::identity()));
    }
}

/// Returns a point's coordinates, in a form that the output stream can write.
pub(super) fn xyz(point: Point3<f64>) -> [f64; 3] {
    point.into()
}
