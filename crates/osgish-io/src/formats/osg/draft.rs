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
use super::state::{Attribute, AttributeDraft, StateClass, StateSet, StateSetDraft};
use super::terrain::{Heights, Imagery, Locator, TerrainDraft};
use crate::Place;
use crate::error::Result;

#[derive(Clone)]
pub(super) enum Object {
    Node(NodeId),
    Array(Values),
    PrimitiveSet(Rc<PrimitiveSet>),
    State(Rc<StateSet>),
    Attribute(Attribute),
    Image(Texture),
    Ellipsoid(Ellipsoid),
    Place(Rc<PlaceValues>),
    Viewport(Viewport),
    Shapes(Rc<[Rc<Simple>]>),
    Hints(Hints),
    Locator(Rc<Locator>),
    Heights(Rc<Heights>),
    Imagery(Imagery),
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
    pub(super) state: StateSetDraft,
    pub(super) attribute: AttributeDraft,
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
            attribute: AttributeDraft::default(),
            terrain: TerrainDraft::new(reader),
        })
    }

    #[inline(never)]
    pub(super) fn finish(mut self: Box<Self>, reader: &mut Reader<'_>) -> Result<Object> {
        let (place, import) = (&self.place, &mut *reader.import);
        Ok(match self.class {
            Class::Node(class) => {
                let node = self.node.finish(class, place, reader)?;
                self.terrain.finish_node(class, node, place, reader)?;
                Object::Node(node)
            }
            Class::Geometry => {
                self.node.array_color = self.geometry.array_color(place, import)?;
                let geometry = self.geometry.finish(place, reader)?;
                let node = self.node.insert(geometry, place, reader);
                reader
                    .texture_units
                    .add_geometry(node, self.geometry, place);
                Object::Node(node)
            }
            Class::ShapeDrawable => {
                let geometry = self.shape.geometry(place, import)?;
                self.node.array_color.get_or_insert([1.0; 4]);
                Object::Node(self.node.insert(geometry, place, reader))
            }
            Class::Shape(class) => Object::Shapes(self.shape.shapes(class, place, import)),
            Class::Hints => Object::Hints(self.shape.hints),
            Class::DrawArrays
            | Class::DrawArrayLengths
            | Class::MultiDrawArrays
            | Class::DrawElements(_) => Object::PrimitiveSet(Rc::new(self.set)),
            Class::Array(kind) => Object::Array(self.array.finish(kind)),
            Class::State(StateClass::StateSet) => self.state.finish(place, import),
            Class::State(class) => self.attribute.finish(class, place, import),
            Class::Terrain(class) => self.terrain.finish(class),
            Class::EllipsoidModel => {
                Object::Ellipsoid(self.node.coordinate_system.ellipsoid(place)?)
            }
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
