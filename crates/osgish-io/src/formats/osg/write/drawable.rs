//! Writes a drawable as an `osg::Geometry`, or as osgAnimation's rig or morph.

use nalgebra::Vector3;
use osgish_core::{BoundingBox, Drawable, NodeRef, UserBound};

use super::class::OsgClass;
use super::geometry::{OffsetGeometry, Shape};
use super::node::xyz;
use super::plan::Wrapper;
use super::{ObjectKey, Writer};
use crate::formats::osg::stream::Bracket::Block;

impl Writer<'_> {
    /// Writes a drawable, with any `offset` subtracted from its vertices.
    pub(super) fn write_drawable(&mut self, node: NodeRef<'_>, offset: Option<Vector3<f64>>) {
        let drawable = node.drawable().expect("the node is a drawable");
        let class = OsgClass::from_node(node, self.plan);
        let source = OffsetGeometry {
            geometry: drawable.base_geometry(),
            offset,
            shape: match class {
                OsgClass::RigGeometry => Shape::Posed(drawable.geometry()),
                OsgClass::MorphGeometry => Shape::Copied,
                _ => Shape::Shared,
            },
        };
        let key = ObjectKey::Drawable(node.id(), source.origin());
        if !self.begin_object(class.name(), Some(key)) {
            return;
        }
        self.write_geometry_node(node, class, source);
        match (class, drawable.skin(), drawable.morph()) {
            (OsgClass::RigGeometry, Some(skin), _) => {
                self.write_influences(node, skin);
                self.write_object_field("SourceGeometry", Some(drawable), |writer, drawable| {
                    writer.write_rig_source(node, drawable, source);
                });
                self.stream.absent_fields("RigTransformImplementation");
            }
            (.., Some(morph)) => self.write_morph_fields(node, morph),
            _ => {}
        }
        self.stream.close();
    }

    /// Writes a drawable without its wrappers. One that needs them to move is written as it is now.
    pub(super) fn write_billboard_drawable(&mut self, node: NodeRef<'_>) {
        let mut wrappers = self.plan.node(node).wrappers.iter();
        if wrappers.all(|wrapper| matches!(wrapper, Wrapper::Recentering(_))) {
            return self.write_drawable(node, None);
        }
        self.export.warn(
            "a billboard's skin or morph is written in its current pose, because it is shared, or \
             moves unlike the billboard's other morphs",
        );
        let source = OffsetGeometry {
            geometry: node.geometry().expect("the node is a drawable"),
            offset: None,
            shape: Shape::Shared,
        };
        self.begin_object(OsgClass::Geometry.name(), None);
        self.write_geometry_node(node, OsgClass::Geometry, source);
        self.stream.close();
    }

    /// Writes a rig's source geometry, from which OSG takes the rig's attributes and state.
    fn write_rig_source(
        &mut self,
        node: NodeRef<'_>,
        drawable: &Drawable,
        rig: OffsetGeometry<'_>,
    ) {
        let (class, shape) = match drawable.morph() {
            Some(_) => (OsgClass::MorphGeometry, Shape::Copied),
            None => (OsgClass::Geometry, Shape::Shared),
        };
        self.write_object(class.name(), None, |writer| {
            writer.write_added_node_fields(&[], Some(node));
            writer.write_drawable_fields(None, u32::MAX, class);
            writer.write_geometry_fields(node, OffsetGeometry { shape, ..rig });
            if let Some(morph) = drawable.morph() {
                writer.write_morph_fields(node, morph);
            }
        });
    }

    /// Writes the fields of `osg::Geometry` and of its base classes.
    fn write_geometry_node(
        &mut self,
        node: NodeRef<'_>,
        class: OsgClass<'_>,
        source: OffsetGeometry<'_>,
    ) {
        let offset = source.offset.unwrap_or_default();
        let initial_bound = match node.user_bound() {
            Some(UserBound::AtLeastBox(BoundingBox { min, max })) => Some(BoundingBox {
                min: min - offset,
                max: max - offset,
            }),
            _ => None,
        };
        self.write_node_fields(node, class);
        self.write_drawable_fields(initial_bound, node.mask().bits(), class);
        self.write_geometry_fields(node, source);
    }

    /// Writes the fields of `osg::Drawable`.
    pub(super) fn write_drawable_fields(
        &mut self,
        initial_bound: Option<BoundingBox>,
        mask: u32,
        class: OsgClass<'_>,
    ) {
        if let Some(BoundingBox { min, max }) = initial_bound {
            self.stream
                .begin_optional("InitialBound")
                .open(Block)
                .field("Minimum", xyz(min))
                .field("Maximum", xyz(max))
                .close();
        } else {
            self.stream.absent_fields("InitialBound");
        }
        // A display list would keep showing the first pose.
        let is_deformed = class.is_deformed();
        self.stream
            .absent_fields("ComputeBoundingBoxCallback Shape")
            .field_unless_default("SupportsDisplayList", !is_deformed, true)
            .field_unless_default("UseDisplayList", !is_deformed, true)
            .field_unless_default("UseVertexBufferObjects", is_deformed, false)
            // The binary format repeats the node's mask here. The text format does not.
            .default_fields("NodeMask", mask)
            .default_fields("CullingActive", true);
    }
}
