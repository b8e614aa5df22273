//! Primitive sets: objects since version 112, and a layout of their own before.

use std::ops::Range;
use std::rc::Rc;

use osgish_core::PrimitiveMode;
use osgish_core::internal::Indices;

use super::class::Class;
use super::draft::Object;
use super::field::{Field, Part, field};
use super::layout::EnumTable;
use super::reader::Reader;
use super::stream::{Bracket, Scalar};
use crate::Place;
use crate::error::Result;
use crate::import::Import;
use crate::import::mesh::Primitives;

pub(super) const PRIMITIVE_SET: Part = &[
    field("NumInstances", |r, _| instances(r)),
    field("Mode", |r, d| mode(r).map(|mode| d.set.mode = mode)),
];

const FIRST: Field = field("First", |r, d| count(r).map(|first| d.set.first = first));

pub(super) const DRAW_ARRAYS: Part = &[
    FIRST,
    field("Count", |r, d| {
        count(r).map(|count| d.set.lengths = vec![count])
    }),
];

pub(super) const DRAW_ARRAY_LENGTHS: Part = &[
    FIRST,
    field("vector", |r, d| {
        r.list(Bracket::Braces, count)
            .map(|list| d.set.lengths = list)
    }),
];

pub(super) const MULTI_DRAW_ARRAYS: Part = &[
    field("Firsts", |r, d| {
        r.list(Bracket::Braces, count)
            .map(|list| d.set.firsts = list)
    }),
    field("Counts", |r, d| {
        r.list(Bracket::Braces, count)
            .map(|list| d.set.lengths = list)
    }),
];

pub(super) const DRAW_ELEMENTS: Part = &[field("vector", |r, d| {
    if let Class::DrawElements(scalar) = d.class {
        d.set.indices = indices(r, scalar, Bracket::Braces)?;
    }
    Ok(())
})];

/// The modes that only shaders can draw have no triangles, but their vertices count in bounds.
pub(super) const PRIMITIVE_MODES: &EnumTable<PrimitiveMode> = &[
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

/// Either runs of consecutive vertices, or one run of indices.
pub(super) struct PrimitiveSet {
    /// `None` for an unknown mode, which makes no primitives.
    mode: Option<PrimitiveMode>,
    first: u32,
    /// The start of each run. If there are none, the runs follow one another from `first` on.
    firsts: Vec<u32>,
    lengths: Vec<u32>,
    indices: Indices,
}

impl Default for PrimitiveSet {
    fn default() -> Self {
        Self {
            mode: Some(PrimitiveMode::Points),
            first: 0,
            firsts: Vec::new(),
            lengths: Vec::new(),
            indices: Indices::default(),
        }
    }
}

impl PrimitiveSet {
    /// Returns the mode and the vertex indices of each run.
    pub(super) fn runs(
        &self,
        vertex_count: usize,
    ) -> impl Iterator<Item = (PrimitiveMode, Vec<u32>)> {
        let listed = (self.indices.count() > 0).then(|| self.indices.iter().collect());
        let runs = listed
            .into_iter()
            .chain(self.ranges(vertex_count).map(Iterator::collect));
        runs.filter_map(|run| Some((self.mode?, run)))
    }

    /// Returns the vertices of one primitive, or `None` if each run is one, as a strip is.
    pub(super) fn primitive_size(&self) -> Option<usize> {
        match self.mode? {
            PrimitiveMode::Points => Some(1),
            PrimitiveMode::Lines => Some(2),
            PrimitiveMode::Triangles => Some(3),
            PrimitiveMode::Quads => Some(4),
            _ => None,
        }
    }

    /// Returns the runs of consecutive vertices. One that goes past the last vertex is cut after
    /// the first index that does, which is enough for the mesh to warn of.
    fn ranges(&self, vertex_count: usize) -> impl Iterator<Item = Range<u32>> {
        let mut next = self.first;
        self.lengths.iter().enumerate().map(move |(run, &length)| {
            let first = self.firsts.get(run).copied().unwrap_or(next);
            next = first.saturating_add(length);
            first..next.min(first.max(vertex_count as u32).saturating_add(1))
        })
    }
}

pub(super) fn joined(
    sets: &[Rc<PrimitiveSet>],
    vertex_count: usize,
    place: &Place,
    import: &mut Import,
) -> Result<Primitives> {
    let mut primitives = Primitives::default();
    for set in sets {
        import.charge_elements(place, set.indices.count() + set.lengths.len())?;
        let Some(mode) = set.mode else {
            continue;
        };
        if sets.len() == 1 && set.lengths.is_empty() {
            return Ok(Primitives::from_indices(mode, set.indices.clone()));
        }
        primitives.push(mode, set.indices.iter());
        for range in set.ranges(vertex_count) {
            import.charge_elements(place, range.len())?;
            primitives.push(mode, range);
        }
    }
    Ok(primitives)
}

pub(super) fn old_primitive_set(reader: &mut Reader<'_>) -> Result<Object> {
    let class = reader.choice(&[
        ("DrawArrays", 50, Class::DrawArrays),
        ("DrawArraysLength", 51, Class::DrawArrayLengths),
        ("DrawArrayLengths", 51, Class::DrawArrayLengths),
        ("DrawElementsUByte", 52, Class::DrawElements(Scalar::U8)),
        ("DrawElementsUShort", 53, Class::DrawElements(Scalar::U16)),
        ("DrawElementsUInt", 54, Class::DrawElements(Scalar::U32)),
    ])?;
    let mut set = PrimitiveSet {
        mode: mode(reader)?,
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
    // Where `.osg` may have them.
    if reader
        .stream
        .peek()?
        .first()
        .is_some_and(u8::is_ascii_digit)
    {
        instances(reader)?;
    }
    Ok(Object::PrimitiveSet(Rc::new(set)))
}

fn mode(reader: &mut Reader<'_>) -> Result<Option<PrimitiveMode>> {
    let mode = reader.look_up(PRIMITIVE_MODES)?;
    Ok(mode
        .map_err(|cause| reader.warn(format!("a primitive set is skipped: {cause}")))
        .ok())
}

/// Stored with a sign, though it must not have one.
fn count(reader: &mut Reader<'_>) -> Result<u32> {
    let count = reader.stream.number(Scalar::I32)?;
    if count < 0.0 {
        let cause = format!("a count is negative: {count}");
        return Err(reader.stream.place().malformed(cause));
    }
    Ok(count as u32)
}

fn indices(reader: &mut Reader<'_>, scalar: Scalar, bracket: Bracket) -> Result<Indices> {
    let list = reader.batches(bracket, |r, count, list| {
        r.stream.indices(scalar, count, list)
    });
    let short = |list: Vec<u32>| Vec::from_iter(list.iter().map(|&index| index as u16));
    Ok(match scalar {
        Scalar::U32 => list?.into(),
        _ => Indices::Short(short(list?).into()),
    })
}

fn instances(reader: &mut Reader<'_>) -> Result<()> {
    if reader.stream.number(Scalar::I32)? > 1.0 {
        reader.warn("the copies that a shader would draw of a primitive set are skipped");
    }
    Ok(())
}
