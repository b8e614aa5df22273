//! The fields of drawables and primitive sets, and the geometry that they make.

use std::rc::Rc;

use osgish_core::{Geometry, PrimitiveMode};

use super::array::Array;
use super::class::{Class, Draft, FLAG, Field, Part, REFERENCE, field, optional};
use super::node::{NODE_MASK, initial_box};
use super::reader::{Object, Reader};
use super::shape::DRAWN_SHAPE;
use super::stream::{Bracket, Scalar};
use crate::Place;
use crate::error::Result;
use crate::import::Import;
use crate::mesh::{self, Mesh, Primitives};

pub(super) const ATTRIBUTES_SKIPPED: &str = "normals, colours and texture coordinates are skipped";

pub(super) const DRAWABLE: Part = &[
    field("StateSet", REFERENCE).until(155),
    optional("InitialBound", |r, d| {
        r.within(Bracket::Block, |r| initial_box(r, d))
    }),
    field("ComputeBoundingBoxCallback", REFERENCE),
    DRAWN_SHAPE,
    field("SupportsDisplayList", FLAG),
    field("UseDisplayList", FLAG),
    field("UseVertexBufferObjects", FLAG),
    field("UpdateCallback", REFERENCE).until(155),
    field("EventCallback", REFERENCE).until(155),
    field("CullCallback", REFERENCE).until(155),
    field("DrawCallback", REFERENCE).until(155),
    field("NodeMask", NODE_MASK).since(142),
    field("CullingActive", FLAG).since(145),
];

pub(super) const GEOMETRY: Part = &[
    field("PrimitiveSetList", |r, d| {
        r.list(Bracket::Braces, old_primitive_set)
            .map(|sets| d.geometry.sets = sets)
    })
    .until(111),
    optional("VertexData", |r, d| {
        old_slot(r).map(|slot| d.geometry.vertices = slot)
    })
    .until(111),
    optional("NormalData", old_attribute).until(111),
    optional("ColorData", old_attribute).until(111),
    optional("SecondaryColorData", old_attribute).until(111),
    optional("FogCoordData", old_attribute).until(111),
    optional("TexCoordData", old_attributes).until(111),
    optional("VertexAttribData", old_attributes).until(111),
    field("FastPathHint", FLAG).until(111),
    field("PrimitiveSetList", |r, d| {
        r.list(Bracket::Braces, Reader::object)
            .map(|sets| d.geometry.sets = sets)
    })
    .since(112),
    field("VertexArray", |r, d| {
        r.reference()
            .map(|array| d.geometry.vertices = Slot::of(array))
    })
    .since(112),
    field("NormalArray", attribute).since(112),
    field("ColorArray", attribute).since(112),
    field("SecondaryColorArray", attribute).since(112),
    field("FogCoordArray", attribute).since(112),
    field("TexCoordArrayList", attributes).since(112),
    field("VertexAttribArrayList", attributes).since(112),
];

pub(super) const PRIMITIVE_SET: Part = &[
    field("NumInstances", |r, _| instances(r)),
    field("Mode", |r, d| {
        r.choice(MODES).map(|mode| d.geometry.set.mode = mode)
    }),
];

const FIRST: Field = field("First", |r, d| {
    count(r).map(|first| d.geometry.set.first = first)
});

pub(super) const DRAW_ARRAYS: Part = &[
    FIRST,
    field("Count", |r, d| {
        count(r).map(|count| d.geometry.set.lengths = vec![count])
    }),
];

pub(super) const DRAW_ARRAY_LENGTHS: Part = &[
    FIRST,
    field("vector", |r, d| {
        r.list(Bracket::Braces, count)
            .map(|list| d.geometry.set.lengths = list)
    }),
];

pub(super) const DRAW_ELEMENTS: Part = &[field("vector", |r, d| {
    if let Class::DrawElements(scalar) = d.class {
        d.geometry.set.indices = indices(r, scalar, Bracket::Braces)?;
    }
    Ok(())
})];

/// The modes that only shaders can draw have no triangles, but their vertices count in bounds.
const MODES: &[(&str, i32, PrimitiveMode)] = &[
    ("TRIANGLES", 4, PrimitiveMode::Triangles),
    ("TRIANGLE_STRIP", 5, PrimitiveMode::TriangleStrip),
    ("TRIANGLE_FAN", 6, PrimitiveMode::TriangleFan),
    ("QUADS", 7, PrimitiveMode::Quads),
    ("QUAD_STRIP", 8, PrimitiveMode::QuadStrip),
    ("POLYGON", 9, PrimitiveMode::TriangleFan),
    ("POINTS", 0, PrimitiveMode::Points),
    ("LINES", 1, PrimitiveMode::Lines),
    ("LINE_LOOP", 2, PrimitiveMode::LineLoop),
    ("LINE_STRIP", 3, PrimitiveMode::LineStrip),
    ("LINES_ADJACENCY", 10, PrimitiveMode::Points),
    ("LINE_STRIP_ADJACENCY", 11, PrimitiveMode::Points),
    ("TRIANGLES_ADJACENCY", 12, PrimitiveMode::Points),
    ("TRIANGLE_STRIP_ADJACENCY", 13, PrimitiveMode::Points),
    ("PATCHES", 14, PrimitiveMode::Points),
];

#[derive(Default)]
pub(super) struct GeometryDraft {
    sets: Vec<Object>,
    vertices: Slot,
    /// If the draft is of a primitive set.
    pub(super) set: PrimitiveSet,
}

/// Either consecutive runs of vertices from `first` on, or one run of indices.
pub(super) struct PrimitiveSet {
    mode: PrimitiveMode,
    first: u32,
    lengths: Vec<u32>,
    indices: Vec<u32>,
}

impl Default for PrimitiveSet {
    fn default() -> Self {
        Self {
            mode: PrimitiveMode::Points,
            first: 0,
            lengths: Vec::new(),
            indices: Vec::new(),
        }
    }
}

/// An array, which an old file may reach through a second array of indices.
#[derive(Default)]
struct Slot {
    array: Option<Rc<Array>>,
    indices: Option<Rc<Array>>,
}

impl Slot {
    fn of(array: Object) -> Self {
        Self {
            array: array.into_array(),
            indices: None,
        }
    }
}

impl GeometryDraft {
    pub(super) fn finish(self, place: &Place, import: &mut Import) -> Result<Geometry> {
        let mut primitives = Primitives::default();
        let Some(array) = self.vertices.array else {
            if !self.sets.is_empty() {
                import.warn(
                    place.clone(),
                    "a geometry with no vertex array is left empty",
                );
            }
            return Mesh::default().build(place, import);
        };
        // An index that leads nowhere becomes one that the geometry will refuse.
        let follow = |index: u32| match &self.vertices.indices {
            Some(indices) if index as usize >= indices.len() => u32::MAX,
            Some(indices) => indices.element(index as usize)[0] as i64 as u32,
            None => index,
        };
        for set in &self.sets {
            let Object::PrimitiveSet(set) = set else {
                continue;
            };
            import.spend(place, set.indices.len())?;
            primitives.push(set.mode, set.indices.iter().copied().map(follow));
            let mut first = set.first;
            for &length in &set.lengths {
                import.spend(place, 1 + length as usize)?;
                let end = first.saturating_add(length);
                primitives.push(set.mode, (first..end).map(follow));
                first = end;
            }
        }
        let vertices = mesh::Array::doubles(
            3,
            (0..array.len())
                .flat_map(|at| <[f64; 3]>::from(array.point(at)))
                .collect(),
        );
        Mesh {
            vertices,
            primitives,
            ..Mesh::default()
        }
        .build(place, import)
    }
}

/// Stored with a sign, though it must not have one.
fn count(reader: &mut Reader<'_>) -> Result<u32> {
    let count = reader.stream.number(Scalar::I32)?;
    if count < 0.0 {
        return Err(reader
            .stream
            .place()
            .malformed(format!("a count is negative: {count}")));
    }
    Ok(count as u32)
}

fn indices(reader: &mut Reader<'_>, scalar: Scalar, bracket: Bracket) -> Result<Vec<u32>> {
    reader.list(bracket, |reader| Ok(reader.stream.number(scalar)? as u32))
}

fn instances(reader: &mut Reader<'_>) -> Result<()> {
    if reader.stream.number(Scalar::I32)? > 1.0 {
        reader.warn("the copies that a shader would draw of a primitive set are skipped");
    }
    Ok(())
}

fn skip_attribute(reader: &mut Reader<'_>, array: Option<Rc<Array>>) {
    if array.is_some() {
        reader.warn(ATTRIBUTES_SKIPPED);
    }
}

fn attribute(reader: &mut Reader<'_>, _: &mut Draft) -> Result<()> {
    reader
        .reference()
        .map(|array| skip_attribute(reader, array.into_array()))
}

fn attributes(reader: &mut Reader<'_>, _: &mut Draft) -> Result<()> {
    reader
        .list(Bracket::Braces, |r| {
            r.object()
                .map(|array| skip_attribute(r, array.into_array()))
        })
        .map(drop)
}

fn old_attribute(reader: &mut Reader<'_>, _: &mut Draft) -> Result<()> {
    old_slot(reader).map(|slot| skip_attribute(reader, slot.array))
}

fn old_attributes(reader: &mut Reader<'_>, draft: &mut Draft) -> Result<()> {
    let unit = |r: &mut Reader<'_>| {
        r.stream
            .keyword("Data")
            .and_then(|()| old_attribute(r, draft))
    };
    reader.list(Bracket::Block, unit).map(drop)
}

fn old_slot(reader: &mut Reader<'_>) -> Result<Slot> {
    reader.within(Bracket::Block, |reader| {
        reader.stream.keyword("Array")?;
        let array = reader.old_array_if_any()?.into_array();
        reader.stream.keyword("Indices")?;
        let indices = reader.old_array_if_any()?.into_array();
        reader.stream.keyword("Binding")?;
        reader.stream.symbol()?;
        reader.stream.keyword("Normalize")?;
        reader.stream.number(Scalar::I32)?;
        Ok(Slot { array, indices })
    })
}

fn old_primitive_set(reader: &mut Reader<'_>) -> Result<Object> {
    let class = reader.choice(&[
        ("DrawArrays", 50, Class::DrawArrays),
        ("DrawArraysLength", 51, Class::DrawArrayLengths),
        ("DrawElementsUByte", 52, Class::DrawElements(Scalar::U8)),
        ("DrawElementsUShort", 53, Class::DrawElements(Scalar::U16)),
        ("DrawElementsUInt", 54, Class::DrawElements(Scalar::U32)),
    ])?;
    let mut set = PrimitiveSet {
        mode: reader.choice(MODES)?,
        ..PrimitiveSet::default()
    };
    if reader.stream.version() >= 97 {
        instances(reader)?;
    }
    match class {
        Class::DrawElements(scalar) => set.indices = indices(reader, scalar, Bracket::Block)?,
        Class::DrawArrays => (set.first, set.lengths) = (count(reader)?, vec![count(reader)?]),
        _ => (set.first, set.lengths) = (count(reader)?, reader.list(Bracket::Block, count)?),
    }
    Ok(Object::PrimitiveSet(Rc::new(set)))
}
