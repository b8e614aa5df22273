//! The fields of drawables, and the geometry that they make.

use std::collections::BTreeMap;
use std::rc::Rc;

use osgish_core::Geometry;

use super::array::{BINDINGS, Binding};
use super::attribute::Slot;
use super::binding::{BoundArray, with_attributes};
use super::draft::{Draft, Object};
use super::field::{FLAG, Part, REFERENCE, field, optional};
use super::node::{NODE_MASK, STATE_SET, initial_box};
use super::primitive::{self, PrimitiveSet, old_primitive_set};
use super::reader::Reader;
use super::shape::DRAWN_SHAPE;
use super::stream::Bracket::{Block, Braces};
use super::stream::Scalar;
use crate::Place;
use crate::error::Result;
use crate::import::Import;
use crate::import::mesh::Mesh;

const ARRAYS_SKIPPED: &str = "arrays for shaders, fog and further textures are skipped";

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
        old_slots(r).map(|all| {
            d.geometry.uvs = (0..)
                .zip(all)
                .filter(|(_, slot)| slot.has_elements())
                .collect()
        })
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
        slots(r).map(|all| {
            d.geometry.uvs = (0..)
                .zip(all)
                .filter(|(_, slot)| slot.has_elements())
                .collect()
        })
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
    /// By texture unit.
    pub(super) uvs: BTreeMap<u32, Slot>,
}

impl GeometryDraft {
    /// Returns the colour of the whole drawable, white if it has several, or `None` if it has none.
    pub(super) fn array_color(
        &self,
        place: &Place,
        import: &mut Import,
    ) -> Result<Option<[f64; 4]>> {
        let color = |BoundArray { array, binding }| match binding {
            Binding::Overall => [0, 1, 2, 3].map(|part| array.get(0, part).unwrap_or(1.0)),
            _ => [1.0; 4],
        };
        let color = self.colors.bound(place, import)?.map(color);
        Ok(color.filter(|color| color.iter().all(|part| part.is_finite())))
    }

    /// Builds the geometry with the UVs of the first unit that has any.
    pub(super) fn finish(&self, place: &Place, reader: &mut Reader<'_>) -> Result<Geometry> {
        if self.uvs.len() > 1 {
            reader.import.warn(place.clone(), ARRAYS_SKIPPED);
        }
        self.build(self.uvs.values().next(), place, reader)
    }

    pub(super) fn build(
        &self,
        uvs: Option<&Slot>,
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
        let normals = self.normals.bound(place, import)?;
        // A single colour is in the material, so that drawables of different colours share a geometry.
        let colors = self.colors.bound(place, import)?;
        let colors = colors.filter(|colors| colors.binding != Binding::Overall);
        let identity = self.identity(uvs, [&normals, &colors]);
        if let Some(same) = identity
            .as_ref()
            .and_then(|identity| reader.geometries.get(identity))
        {
            return Ok(same.clone());
        }
        let mesh = Mesh {
            primitives: primitive::joined(&self.sets, vertices.len(), place, import)?,
            uvs: uvs.map_or(Ok(None), |uvs| uvs.elements(place, import))?,
            vertices,
            ..Mesh::default()
        };
        let geometry = with_attributes(mesh, &self.sets, [normals, colors]).build(place, import)?;
        if let Some(identity) = identity {
            reader.geometries.insert(identity, geometry.clone());
        }
        Ok(geometry)
    }

    /// Drawables with the same sets and arrays show one geometry, and so share its BVH.
    /// Only objects can be the same, and those live as long as the reader.
    fn identity(
        &self,
        uvs: Option<&Slot>,
        attributes: [&Option<BoundArray>; 2],
    ) -> Option<Identity> {
        if Rc::strong_count(self.sets.first()?) == 1 {
            return None;
        }
        let slot_address = |slot: Option<&Slot>| Some(slot?.array.as_ref()?.elements.address());
        let slots = [Some(&self.vertices), uvs].map(slot_address);
        let attributes = attributes.map(|bound| Some(bound.as_ref()?.array.address()));
        let sets = self.sets.iter().map(|set| Some(Rc::as_ptr(set).addr()));
        Some(sets.chain(slots).chain(attributes).collect())
    }
}

/// The addresses of the primitive sets and arrays that a geometry is made of.
pub(super) type Identity = Vec<Option<usize>>;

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
        reader.warn(ARRAYS_SKIPPED);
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
        let mut binding = None;
        reader.setting(BINDINGS, |known| binding = Some(known))?;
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
