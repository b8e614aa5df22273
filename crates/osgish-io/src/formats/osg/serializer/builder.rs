//! [`ObjectBuilder`], which collects an OSG object's fields while they are read. It contains the
//! builders of all classes, so that every function that reads a field has the same signature.

use std::rc::Rc;

use osgish_core::{NodeId, Value, Viewport};

use super::Reader;
use crate::Place;
use crate::error::Result;
use crate::formats::osg::objects::Object;
use crate::formats::osg::objects::animation::callback::{AnimationBuilder, AnimationClass};
use crate::formats::osg::objects::animation::morph::MorphBuilder;
use crate::formats::osg::objects::animation::rig::RigBuilder;
use crate::formats::osg::objects::array::{ArrayBuilder, ArrayType};
use crate::formats::osg::objects::drawable::{GeometryClass, finish_geometry, finish_rig};
use crate::formats::osg::objects::geometry::GeometryBuilder;
use crate::formats::osg::objects::node::coordinate_system::EllipsoidBuilder;
use crate::formats::osg::objects::node::{NodeBuilder, NodeClass};
use crate::formats::osg::objects::primitive_set::PrimitiveSet;
use crate::formats::osg::objects::shape::{ShapeBuilder, ShapeClass};
use crate::formats::osg::objects::state::{
    StateAttributeBuilder, StateAttributeClass, StateSetBuilder,
};
use crate::formats::osg::objects::terrain::{TerrainBuilder, TerrainClass};
use crate::formats::osg::objects::user_data::{NamedValue, UserData};

/// The kind of object that the reader builds for an OSG class. Several OSG classes can have the
/// same `Class`.
#[derive(Clone, Copy)]
pub(crate) enum Class {
    Node(NodeClass),
    Geometry(GeometryClass),
    ShapeDrawable,
    Shape(ShapeClass),
    TessellationHints,
    PrimitiveSet,
    Array(ArrayType),
    StateSet,
    StateAttribute(StateAttributeClass),
    Terrain(TerrainClass),
    EllipsoidModel,
    Viewport,
    UserDataContainer,
    /// A named value in an object's user data, with the function that gives its default.
    UserValue(fn() -> Value),
    Animation(AnimationClass),
    /// A class whose fields are read and discarded.
    Ignored {
        warning: Option<&'static str>,
    },
}

/// The fields of an object of any class. Each class uses only some of the nested builders.
pub(crate) struct ObjectBuilder {
    pub(crate) class: Class,
    /// The position in the file at which the object starts.
    pub(crate) place: Place,
    /// The fields of a node or a drawable. Objects of other classes use this too, but only for
    /// their name, or for the contents of a user data container.
    pub(crate) node: NodeBuilder,
    pub(crate) geometry: GeometryBuilder,
    pub(crate) primitive_set: PrimitiveSet,
    pub(crate) array: ArrayBuilder,
    pub(crate) shape: ShapeBuilder,
    pub(crate) state_set: StateSetBuilder,
    pub(crate) attribute: StateAttributeBuilder,
    pub(crate) terrain: TerrainBuilder,
    pub(crate) ellipsoid: EllipsoidBuilder,
    pub(crate) viewport: Option<Viewport>,
    pub(crate) value: Option<Value>,
    pub(crate) animation: AnimationBuilder,
    pub(crate) morph: MorphBuilder,
    pub(crate) rig: RigBuilder,
}

// An `ObjectBuilder` takes several kilobytes. `boxed` and `finish` are never inlined, so that no
// copy of it ends up in the stack frames of the reader's recursive functions.
impl ObjectBuilder {
    /// Starts an object at the stream's current location.
    #[inline(never)]
    pub(crate) fn boxed(class: Class, reader: &Reader<'_>) -> Box<Self> {
        Box::new(Self {
            class,
            place: reader.stream.place(),
            node: NodeBuilder::default(),
            geometry: GeometryBuilder::default(),
            primitive_set: PrimitiveSet::default(),
            array: ArrayBuilder::default(),
            shape: ShapeBuilder::default(),
            state_set: StateSetBuilder::default(),
            attribute: StateAttributeBuilder::default(),
            terrain: TerrainBuilder::new(&reader.graph),
            ellipsoid: EllipsoidBuilder::default(),
            viewport: None,
            value: None,
            animation: AnimationBuilder::default(),
            morph: MorphBuilder::default(),
            rig: RigBuilder::default(),
        })
    }

    /// Finishes the nested builder that the object's class uses.
    #[inline(never)]
    pub(crate) fn finish(self: Box<Self>, reader: &mut Reader<'_>) -> Result<Object> {
        let place = &self.place;
        let graph = &mut reader.graph;
        Ok(match self.class {
            Class::Node(class) => {
                let node = self.node.finish(class, place, graph)?;
                match class {
                    NodeClass::Terrain => self.terrain.finish_terrain(graph)?,
                    NodeClass::TerrainTile => queue_tile(self.terrain, node, place, reader),
                    _ => {}
                }
                Object::Node(node)
            }
            Class::Geometry(GeometryClass::Rig) => Object::Node(finish_rig(
                self.node,
                self.geometry,
                self.rig,
                place,
                graph,
            )?),
            Class::Geometry(_) => Object::Node(finish_geometry(
                self.node,
                self.geometry,
                self.morph,
                place,
                graph,
            )?),
            Class::ShapeDrawable => {
                Object::Node(self.shape.finish_drawable(self.node, place, graph)?)
            }
            Class::Shape(class) => Object::Shapes(self.shape.finish(class, place, graph.import)),
            Class::TessellationHints => Object::TessellationHints(self.shape.hints),
            Class::PrimitiveSet => Object::PrimitiveSet(Rc::new(self.primitive_set)),
            Class::Array(array_type) => Object::Array(self.array.finish(array_type)),
            Class::StateSet => {
                Object::StateSet(Rc::new(self.state_set.finish(place, graph.import)))
            }
            Class::StateAttribute(class) => self
                .attribute
                .finish(class, place, graph.import)
                .map_or(Object::Null, Object::StateAttribute),
            Class::Terrain(class) => self.terrain.finish(class),
            Class::EllipsoidModel => Object::Ellipsoid(self.ellipsoid.finish(place)?),
            Class::Viewport => self.viewport.map_or(Object::Null, Object::Viewport),
            Class::UserDataContainer => Object::UserData(UserData::new(self.node.metadata)),
            Class::UserValue(default) => Object::UserValue(Rc::new(NamedValue {
                name: self.node.name,
                value: self.value.unwrap_or_else(default),
            })),
            Class::Animation(class) => {
                let name = self.node.name;
                Object::Animation(self.animation.finish(class, name, place, graph.import))
            }
            Class::Ignored { warning } => {
                if let Some(warning) = warning {
                    graph.import.warn(place.clone(), warning);
                }
                Object::Null
            }
        })
    }
}

/// Queues a terrain tile for triangulation, or warns that the tile is incomplete.
fn queue_tile(builder: TerrainBuilder, node: NodeId, place: &Place, reader: &mut Reader<'_>) {
    match builder.finish_tile(node, place) {
        Some(tile) => reader.graph.pending_tiles.push(tile),
        None => reader.warn("a terrain tile with no heights or no locator is left empty"),
    }
}
