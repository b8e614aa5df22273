//! Writes the fields of `osg::Node`, and the fields before and after a group's children.

use nalgebra::{Matrix4, Point3};
use osgish_core::{BoundingSphere, NodeRef, ReferenceFrame, UserBound};

use super::Writer;
use super::class::OsgClass;
use super::state::state_set_of;
use crate::formats::osg::stream::Bracket::Block;

const CALLBACK_FIELDS: &str =
    "ComputeBoundingSphereCallback UpdateCallback EventCallback CullCallback";
const DEFAULT_NODE_MASK: u32 = u32::MAX;

impl Writer<'_> {
    /// Writes the fields of `osg::Node`.
    pub(super) fn write_node_fields(&mut self, node: NodeRef<'_>, class: OsgClass<'_>) {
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
        self.stream
            .absent_fields(CALLBACK_FIELDS)
            .default_fields("CullingActive", true);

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

        self.write_object_field("StateSet", state_set_of(node), |writer, state| {
            writer.write_state_set(&state, node.id());
        });
    }

    /// Writes the fields of `osg::Node` with their default values.
    pub(super) fn write_default_node_fields(&mut self) {
        self.stream
            .absent_fields("InitialBound")
            .absent_fields(CALLBACK_FIELDS)
            .default_fields("CullingActive", true)
            .default_fields("NodeMask", DEFAULT_NODE_MASK)
            .absent_fields("StateSet");
    }

    /// Returns the sphere for the `InitialBound` field of `osg::Node`, if the node needs one.
    fn initial_bound(&mut self, node: NodeRef<'_>, class: OsgClass<'_>) -> Option<BoundingSphere> {
        match (node.user_bound()?, class) {
            (UserBound::AtLeast(sphere), _) => Some(sphere),
            // These two classes store the bound in fields of their own.
            (UserBound::AtLeastBox(_), OsgClass::Geometry)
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

        let field = match class {
            OsgClass::Geode | OsgClass::Billboard(_) => "Drawables",
            _ => "Children",
        };
        if child_count == 0 {
            self.stream.absent_fields(field);
        } else {
            self.stream
                .begin_optional(field)
                .write(child_count as u32)
                .open(Block);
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
            OsgClass::Lod(lod) => self.write_lod(lod),
            OsgClass::CoordinateSystem(system) => self.write_coordinate_system(system),
            OsgClass::ProxyNode { sphere, .. } => self.write_proxy_settings(node, sphere),
            OsgClass::Substitute => {
                let frame = if node.is_absolute() {
                    ReferenceFrame::Absolute
                } else {
                    ReferenceFrame::Relative
                };
                self.write_matrix_transform(frame, node.world_matrix(&Matrix4::identity()));
            }
            OsgClass::Group | OsgClass::Geode | OsgClass::PagedLod(_) | OsgClass::Geometry => {}
        }
        self.stream.close();
    }
}

/// Returns a point's coordinates, in a form that the output stream can write.
pub(super) fn xyz(point: Point3<f64>) -> [f64; 3] {
    point.into()
}
