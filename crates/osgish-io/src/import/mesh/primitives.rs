//! The vertex indices of a mesh, as a file has them.

use std::iter;
use std::ops::Range;

use osgish_core::internal::Indices;
use osgish_core::{Geometry, GeometryBuilder, PrimitiveMode};

/// Runs of vertex indices, each with its mode.
#[derive(Default)]
pub(crate) struct Primitives {
    indices: Indices,
    runs: Vec<(PrimitiveMode, Range<usize>)>,
}

impl Primitives {
    /// One run, which is not copied.
    pub(crate) fn from_indices(mode: PrimitiveMode, indices: impl Into<Indices>) -> Self {
        let indices = indices.into();
        let runs = vec![(mode, 0..indices.count())];
        Self { indices, runs }
    }

    pub(crate) fn push(&mut self, mode: PrimitiveMode, run: impl IntoIterator<Item = u32>) {
        let start = self.indices.count();
        self.indices.to_mut().extend(run);
        match self.runs.last_mut() {
            // Whole triangles can go on in one run, which saves much in an OBJ file.
            Some((PrimitiveMode::Triangles, last))
                if mode == PrimitiveMode::Triangles && last.len() % 3 == 0 =>
            {
                last.end = self.indices.count();
            }
            _ => self.runs.push((mode, start..self.indices.count())),
        }
    }

    /// Many small geometries may share one large array, and must not each go through all of it.
    /// If these primitives use little of theirs, numbers those vertices afresh and lists them.
    pub(super) fn renumber_if_sparse(&mut self, vertex_count: usize) -> Option<Vec<u32>> {
        (self.indices.count() < vertex_count / 2).then(|| {
            let mut used = self.indices.to_mut().clone();
            // An index that is out of range stays so.
            used.retain(|&at| (at as usize) < vertex_count);
            used.sort_unstable();
            used.dedup();
            for index in self.indices.to_mut() {
                *index = used.partition_point(|other| other < index) as u32;
            }
            used
        })
    }

    pub(super) fn indices(&self) -> impl Iterator<Item = u32> {
        self.indices.iter()
    }

    pub(super) fn are_within(&self, vertex_count: usize) -> bool {
        let highest = match &self.indices {
            Indices::Short(list) => list.iter().copied().max().map(u32::from),
            Indices::Long(list) => list.iter().copied().max(),
        };
        highest.is_none_or(|index| (index as usize) < vertex_count)
    }

    /// Returns the triangles, lines and points whose vertices all exist and pass `is_valid`.
    pub(super) fn retain(&self, vertex_count: usize, is_valid: impl Fn(usize) -> bool) -> Self {
        // A geometry of placeholder vertices splits the strips and fans. Its last vertex stands
        // for all that are out of range.
        let clamped = self.indices.iter().map(|at| at.min(vertex_count as u32));
        let whole = Self {
            indices: clamped.collect::<Vec<u32>>().into(),
            runs: self.runs.clone(),
        };
        let placeholders = Geometry::builder(iter::repeat_n([0.0; 3], vertex_count + 1));
        let split = whole
            .add_to(placeholders)
            .build()
            .expect("every index is in range");

        let is_kept = |corners: &[u32]| {
            corners
                .iter()
                .all(|&at| (at as usize) < vertex_count && is_valid(at as usize))
        };
        let mut kept = Self::default();
        kept.push(
            PrimitiveMode::Triangles,
            split
                .triangles()
                .filter(|corners| is_kept(corners))
                .flatten(),
        );
        kept.push(
            PrimitiveMode::Lines,
            split.lines().filter(|ends| is_kept(ends)).flatten(),
        );
        kept.push(
            PrimitiveMode::Points,
            split.points().filter(|&point| is_kept(&[point])),
        );
        kept
    }

    pub(super) fn add_to(self, builder: GeometryBuilder) -> GeometryBuilder {
        if let [(PrimitiveMode::Triangles, run)] = &self.runs[..]
            && run.len() % 3 == 0
        {
            return builder.with_shared_triangles(self.indices);
        }
        // The runs follow one another.
        let mut indices = self.indices.iter();
        self.runs.iter().fold(builder, |builder, (mode, run)| {
            builder.with_primitives(*mode, indices.by_ref().take(run.len()))
        })
    }
}
