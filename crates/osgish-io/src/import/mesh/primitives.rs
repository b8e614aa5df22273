//! The vertex indices of a mesh, before they have been validated.

use std::iter;
use std::ops::Range;

use osgish_core::internal::Indices;
use osgish_core::{Geometry, GeometryBuilder, PrimitiveMode};

/// A mesh's index buffer, divided into runs that each have a primitive mode.
#[derive(Default)]
pub(crate) struct Primitives {
    indices: Indices,
    /// The mode and the range of each run. The ranges are consecutive, and cover `indices`.
    runs: Vec<(PrimitiveMode, Range<usize>)>,
}

impl Primitives {
    /// Returns primitives with a single run, without copying the indices.
    pub(crate) fn from_indices(mode: PrimitiveMode, indices: impl Into<Indices>) -> Self {
        let indices = indices.into();
        let runs = vec![(mode, 0..indices.count())];
        Self { indices, runs }
    }

    /// Appends a run of indices.
    pub(crate) fn push(&mut self, mode: PrimitiveMode, run: impl IntoIterator<Item = u32>) {
        let start = self.indices.count();
        self.indices.to_mut().extend(run);
        match self.runs.last_mut() {
            // Merge consecutive triangle lists. Otherwise each face of an OBJ file would be a
            // separate run.
            Some((PrimitiveMode::Triangles, last))
                if mode == PrimitiveMode::Triangles && last.len() % 3 == 0 =>
            {
                last.end = self.indices.count();
            }
            _ => self.runs.push((mode, start..self.indices.count())),
        }
    }

    /// Renumbers the vertices from 0 if the primitives use only a small part of the vertex array.
    /// Returns the original index of each new vertex, or `None` if nothing was renumbered.
    ///
    /// Many small geometries may share one large array. Without renumbering, each of them would
    /// process the whole array, which would take quadratic time.
    pub(super) fn renumber_if_sparse(&mut self, vertex_count: usize) -> Option<Vec<u32>> {
        if self.indices.count() >= vertex_count / 2 {
            return None;
        }
        let mut used = self.indices.to_mut().clone();
        used.retain(|&index| (index as usize) < vertex_count);
        used.sort_unstable();
        used.dedup();
        // An index that was out of range becomes `used.len()`, which is still out of range.
        for index in self.indices.to_mut() {
            *index = used.partition_point(|other| other < index) as u32;
        }
        Some(used)
    }

    pub(super) fn indices(&self) -> impl Iterator<Item = u32> {
        self.indices.iter()
    }

    /// Returns whether every index is less than `vertex_count`.
    pub(super) fn are_within(&self, vertex_count: usize) -> bool {
        let highest = match &self.indices {
            Indices::Short(list) => list.iter().copied().max().map(u32::from),
            Indices::Long(list) => list.iter().copied().max(),
            Indices::Grid(_) => self.indices.iter().max(),
        };
        highest.is_none_or(|index| (index as usize) < vertex_count)
    }

    /// Returns the triangles, lines and points whose vertices all exist and pass `is_valid`.
    pub(super) fn filtered(&self, vertex_count: usize, is_valid: impl Fn(usize) -> bool) -> Self {
        // Strips and fans must first be split into single primitives. `Geometry` can do that, so
        // build a geometry with placeholder vertices. It gets one extra vertex, which stands in for
        // every index that is out of range.
        let clamped_indices: Vec<u32> = self
            .indices
            .iter()
            .map(|index| index.min(vertex_count as u32))
            .collect();
        let clamped = Self {
            indices: clamped_indices.into(),
            runs: self.runs.clone(),
        };
        let placeholders = Geometry::builder(iter::repeat_n([0.0; 3], vertex_count + 1));
        let geometry = clamped
            .add_to(placeholders)
            .build()
            .expect("every clamped index is in range");

        // Keep the valid primitives.
        let are_valid = |indices: &[u32]| {
            indices
                .iter()
                .all(|&index| (index as usize) < vertex_count && is_valid(index as usize))
        };
        let triangles = geometry.triangles().filter(|corners| are_valid(corners));
        let lines = geometry.lines().filter(|ends| are_valid(ends));
        let points = geometry.points().filter(|&point| are_valid(&[point]));
        let mut kept = Self::default();
        kept.push(PrimitiveMode::Triangles, triangles.flatten());
        kept.push(PrimitiveMode::Lines, lines.flatten());
        kept.push(PrimitiveMode::Points, points);
        kept
    }

    /// Adds the primitives to a geometry builder. If they consist of just one triangle list, the
    /// indices are not copied.
    pub(super) fn add_to(self, mut builder: GeometryBuilder) -> GeometryBuilder {
        if let [(PrimitiveMode::Triangles, run)] = &self.runs[..]
            && run.len() % 3 == 0
        {
            return builder.with_shared_triangles(self.indices);
        }
        let mut indices = self.indices.iter();
        for (mode, run) in &self.runs {
            builder = builder.with_primitives(*mode, indices.by_ref().take(run.len()));
        }
        builder
    }
}
