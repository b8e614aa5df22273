//! The fields of drawables, and the geometry that they make.

use std::rc::Rc;

use osgish_core::Geometry;

use super::array::BINDINGS;
use super::attribute::Slot;
use super::draft::{Draft, Object};
use super::field::{FLAG, Part, REFERENCE, field, optional};
use super::node::{NODE_MASK, STATE_SET, initial_box};
use super::primitive::{self, PrimitiveSet, old_primitive_set};
use super::reader::Reader;
use super::shape::DRAWN_SHAPE;
use super::state::Look;
use super::stream::Bracket::{Block, Braces};
use super::stream::Scalar;
use crate::Place;
use crate::error::Result;
use crate::mesh::Mesh;

pub(super) const DRAWABLE: Part = &[
    STATE_SET.until(155),
    optional("InitialBound", |r, d| {
        r.within(Block, |r| initial_box(r, d))
    }),
    field("ComputeBoundingBoxCallback", REFERENCE),
    DRAWN_SHAPE,
    field(
        "SupportsDisplayList UseDisplayList UseVertexBufferObjects",
        FLAG,
    ),
    field(
        "UpdateCallback EventCallback CullCallback DrawCallback",
        REFERENCE,
    )
    .until(155),
    field("NodeMask", NODE_MASK).since(142),
    field("CullingActive", FLAG).since(145),
];

/// Up to version 111.
pub(super) const OLD_GEOMETRY: Part = &[
    field("PrimitiveSetList", |r, d| sets(r, d, old_primitive_set)),
    optional("VertexData", |r, d| {
        old_slot(r).map(|it| d.geometry.vertices = it)
    }),
    optional("NormalData", |r, d| {
        old_slot(r).map(|it| d.geometry.normals = it)
    }),
    optional("ColorData", |r, d| {
        old_slot(r).map(|it| d.geometry.colors = it)
    }),
    optional("SecondaryColorData FogCoordData", |r, _| {
        old_slot(r).map(|it| skip(r, [it]))
    }),
    optional("TexCoordData", |r, d| {
        old_slots(r).map(|all| d.geometry.add_uvs(r, all))
    }),
    optional("VertexAttribData", |r, _| {
        old_slots(r).map(|all| skip(r, all))
    }),
    field("FastPathHint", FLAG),
];

pub(super) const GEOMETRY: Part = &[
    field("PrimitiveSetList", |r, d| sets(r, d, |r| r.object())),
    field("VertexArray", |r, d| {
        slot(r).map(|it| d.geometry.vertices = it)
    }),
    field("NormalArray", |r, d| {
        slot(r).map(|it| d.geometry.normals = it)
    }),
    field("ColorArray", |r, d| {
        slot(r).map(|it| d.geometry.colors = it)
    }),
    field("SecondaryColorArray FogCoordArray", |r, _| {
        slot(r).map(|it| skip(r, [it]))
    }),
    field("TexCoordArrayList", |r, d| {
        slots(r).map(|all| d.geometry.add_uvs(r, all))
    }),
    field("VertexAttribArrayList", |r, _| {
        slots(r).map(|all| skip(r, all))
    }),
];

#[derive(Default)]
pub(super) struct GeometryDraft {
    sets: Vec<Rc<PrimitiveSet>>,
    pub(super) vertices: Slot,
    pub(super) normals: Slot,
    pub(super) colors: Slot,
    pub(super) uvs: Slot,
}

impl GeometryDraft {
    /// Keeps those of the first texture unit that has any.
    pub(super) fn add_uvs(
        &mut self,
        reader: &mut Reader<'_>,
        units: impl IntoIterator<Item = Slot>,
    ) {
        let mut units = units.into_iter().filter(Slot::has_elements);
        if self.uvs.array.is_none() {
            self.uvs = units.next().unwrap_or_default();
        }
        skip(reader, units);
    }

    pub(super) fn finish(
        self,
        look: &mut Look,
        place: &Place,
        reader: &mut Reader<'_>,
    ) -> Result<Geometry> {
        let import = &mut *reader.import;
        let Some(vertices) = self.vertices.elements(place, import)? else {
            if !self.sets.is_empty() {
                import.warn(
                    place.clone(),
                    "a geometry with no vertex array is left empty",
                );
            }
            return Mesh::default().build(place, import);
        };
        let colors = (self.colors).colors(look, (&self.sets, vertices.len()), place, import)?;
        let identity = self.identity(colors.is_some());
        if let Some(same) = identity.as_ref().and_then(|it| reader.geometries.get(it)) {
            return Ok(same.clone());
        }
        let mesh = Mesh {
            primitives: primitive::joined(&self.sets, vertices.len(), place, import)?,
            normals: self.normals.normals(place, import)?,
            uvs: self.uvs.elements(place, import)?,
            vertices,
            colors,
        };
        let geometry = mesh.build(place, import)?;
        reader
            .geometries
            .extend(identity.map(|it| (it, geometry.clone())));
        Ok(geometry)
    }

    /// Drawables with the same sets and arrays show one geometry, and so share its search tree.
    /// Only objects can be the same, and those live as long as the reader.
    fn identity(&self, has_colors: bool) -> Option<Identity> {
        let is_of_objects = self
            .sets
            .first()
            .is_some_and(|set| Rc::strong_count(set) > 1);
        let slots = [&self.vertices, &self.normals, &self.uvs, &self.colors];
        let arrays = slots.map(|slot| slot.array.as_ref().map_or(0, |it| it.elements.address()));
        let sets = self.sets.iter().map(|set| Rc::as_ptr(set).addr());
        is_of_objects.then(|| (sets.chain(arrays).collect(), has_colors))
    }
}

/// The addresses of what a geometry is made of, and whether its colours are used.
pub(super) type Identity = (Vec<usize>, bool);

pub(super) fn sets(
    reader: &mut Reader<'_>,
    draft: &mut Draft,
    read_set: fn(&mut Reader<'_>) -> Result<Object>,
) -> Result<()> {
    for object in reader.list(Braces, read_set)? {
        if let Object::PrimitiveSet(set) = object {
            draft.geometry.sets.push(set);
        }
    }
    Ok(())
}

pub(super) fn skip(reader: &mut Reader<'_>, slots: impl IntoIterator<Item = Slot>) {
    if slots.into_iter().any(|slot| slot.has_elements()) {
        reader.warn("arrays for shaders, fog and further textures are skipped");
    }
}

fn slot(reader: &mut Reader<'_>) -> Result<Slot> {
    reader.reference().map(Slot::of)
}

fn slots(reader: &mut Reader<'_>) -> Result<Vec<Slot>> {
    reader.list(Braces, |reader| reader.object().map(Slot::of))
}

fn old_slot(reader: &mut Reader<'_>) -> Result<Slot> {
    reader.within(Block, |reader| {
        reader.stream.keyword("Array")?;
        let array = reader.old_array_if_any()?.into_array();
        reader.stream.keyword("Indices")?;
        let indices = reader.old_array_if_any()?.into_array();
        reader.stream.keyword("Binding")?;
        let binding = Some(reader.choice(BINDINGS)?);
        reader.named::<1>("Normalize", Scalar::I32)?;
        Ok(Slot {
            array,
            indices,
            binding,
        })
    })
}

fn old_slots(reader: &mut Reader<'_>) -> Result<Vec<Slot>> {
    reader.list(Block, |r| {
        r.stream.keyword("Data").and_then(|()| old_slot(r))
    })
}
