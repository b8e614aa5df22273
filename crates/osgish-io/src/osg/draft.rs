//! An object while its fields are being read, and what it becomes.

use std::rc::Rc;

use osgish_core::{Ellipsoid, NodeId, Texture, Viewport};

use super::array::{ArrayDraft, Values};
use super::class::Class;
use super::geometry::GeometryDraft;
use super::node::NodeDraft;
use super::place::PlaceValues;
use super::primitive::PrimitiveSet;
use super::reader::Reader;
use super::shape::{Hints, ShapeDraft, Simple};
use super::state::{Look, Setting, StateDraft};
use super::terrain::{Layer, Locator, TerrainDraft};
use crate::Place;
use crate::error::Result;

#[derive(Clone)]
pub(super) enum Object {
    Node(NodeId),
    Array(Values),
    PrimitiveSet(Rc<PrimitiveSet>),
    State(Rc<Look>),
    Attribute(Setting),
    Image(Texture),
    Ellipsoid(Ellipsoid),
    Place(Rc<PlaceValues>),
    Viewport(Viewport),
    Shapes(Rc<[Rc<Simple>]>),
    Hints(Hints),
    Locator(Rc<Locator>),
    Heights(Rc<Layer>),
    /// `NULL`, or something that was skipped or means nothing to us.
    Nothing,
}

/// Each class uses only some of it.
pub(super) struct Draft {
    pub(super) class: Class,
    pub(super) place: Place,
    pub(super) node: NodeDraft,
    pub(super) geometry: GeometryDraft,
    pub(super) set: PrimitiveSet,
    pub(super) array: ArrayDraft,
    pub(super) shape: ShapeDraft,
    pub(super) state: StateDraft,
    pub(super) terrain: TerrainDraft,
}

impl Draft {
    /// Never inlined here or in `finish`, to keep a draft out of the reader's recursion.
    #[inline(never)]
    pub(super) fn boxed(class: Class, reader: &Reader<'_>) -> Box<Self> {
        let (node, geometry, set, array, shape, state) = Default::default();
        Box::new(Self {
            class,
            place: reader.stream.place(),
            node,
            geometry,
            set,
            array,
            shape,
            state,
            terrain: TerrainDraft::new(reader),
        })
    }

    #[inline(never)]
    pub(super) fn finish(mut self: Box<Self>, reader: &mut Reader<'_>) -> Result<Object> {
        let (place, import) = (&self.place, &mut *reader.import);
        Ok(match self.class {
            Class::Node(class) => {
                let node = self.node.finish(class, place, import)?;
                self.terrain.finish_node(class, node, place, reader)?;
                Object::Node(node)
            }
            Class::Geometry => {
                let geometry = self.geometry.finish(&mut self.node.look, place, reader)?;
                Object::Node(reader.import.scene.insert(self.node.named(geometry)))
            }
            Class::ShapeDrawable => {
                let geometry = self.shape.geometry(place, import)?;
                Object::Node(import.scene.insert(self.node.named(geometry)))
            }
            Class::Shape(class) => Object::Shapes(self.shape.shapes(class, place)?),
            Class::Hints => Object::Hints(self.shape.hints),
            Class::DrawArrays | Class::DrawArrayLengths | Class::DrawElements(_) => {
                Object::PrimitiveSet(Rc::new(self.set))
            }
            Class::Array(kind) => Object::Array(self.array.finish(kind)),
            Class::State(class) => self.state.finish(class),
            Class::Terrain(class) => self.terrain.finish(class),
            Class::EllipsoidModel => Object::Ellipsoid(self.node.planet.ellipsoid(place)?),
            Class::Viewport => self
                .node
                .camera
                .viewport
                .map_or(Object::Nothing, Object::Viewport),
            Class::Place(class) => class.finish(&self, reader),
            Class::Passed(passed) => {
                passed.warn(place, import);
                Object::Nothing
            }
        })
    }
}
