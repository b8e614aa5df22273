//! OSG's PrimitiveSets, and their conversion to the primitives of a mesh.

use std::ops::Range;
use std::rc::Rc;

use osgish_core::PrimitiveMode;
use osgish_core::internal::Indices;

use super::EnumTable;
use crate::Place;
use crate::error::Result;
use crate::import::Import;
use crate::import::mesh::Primitives;

/// `osg::PrimitiveSet::Mode`. The modes that need a shader are read as points, so their vertices
/// count towards the bounds but make no triangles.
pub(crate) const PRIMITIVE_MODES: &EnumTable<PrimitiveMode> = &[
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

/// An `osg::PrimitiveSet` of any subclass.
///
/// A set consists of *runs*: sequences of vertices that OpenGL would draw with one call each. A
/// `DrawElements` has one run, listed in `indices`. The `DrawArrays` family has runs of
/// consecutive vertices.
pub(crate) struct PrimitiveSet {
    /// `None` if the mode is unknown. Such a set makes no primitives.
    pub(crate) mode: Option<PrimitiveMode>,
    /// The first vertex of the first run, if `run_starts` is empty.
    pub(crate) first: u32,
    /// The first vertex of each run. A run without an entry starts where the previous run ends.
    pub(crate) run_starts: Vec<u32>,
    pub(crate) run_lengths: Vec<u32>,
    pub(crate) indices: Indices,
}

impl Default for PrimitiveSet {
    fn default() -> Self {
        Self {
            mode: Some(PrimitiveMode::Points),
            first: 0,
            run_starts: Vec::new(),
            run_lengths: Vec::new(),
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
        let indexed_run = (self.indices.count() > 0).then(|| self.indices.iter().collect());
        indexed_run
            .into_iter()
            .chain(self.ranges(vertex_count).map(Iterator::collect))
            .filter_map(|run| Some((self.mode?, run)))
    }

    /// Returns the number of vertices in a primitive, or `None` if a whole run counts as one
    /// primitive, as a strip does.
    pub(super) fn vertices_per_primitive(&self) -> Option<usize> {
        match self.mode? {
            PrimitiveMode::Points => Some(1),
            PrimitiveMode::Lines => Some(2),
            PrimitiveMode::Triangles => Some(3),
            PrimitiveMode::Quads => Some(4),
            _ => None,
        }
    }

    /// Returns the runs of consecutive vertices.
    ///
    /// A run that goes past the last vertex is truncated, to limit the memory used. The truncated
    /// run still has one index that is out of range, so that the mesh builder warns about it.
    fn ranges(&self, vertex_count: usize) -> impl Iterator<Item = Range<u32>> {
        let mut end = self.first;
        self.run_lengths
            .iter()
            .enumerate()
            .map(move |(run, &length)| {
                let start = self.run_starts.get(run).copied().unwrap_or(end);
                end = start.saturating_add(length);
                start..end.min(start.max(vertex_count as u32).saturating_add(1))
            })
    }
}

/// Returns the primitives of all the sets, in order.
pub(super) fn concatenate(
    sets: &[Rc<PrimitiveSet>],
    vertex_count: usize,
    place: &Place,
    import: &mut Import,
) -> Result<Primitives> {
    let mut primitives = Primitives::default();
    for set in sets {
        import.charge_elements(place, set.indices.count() + set.run_lengths.len())?;
        let Some(mode) = set.mode else {
            continue;
        };
        // The common case, a single `DrawElements`, needs no copy of its indices.
        if sets.len() == 1 && set.run_lengths.is_empty() {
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
