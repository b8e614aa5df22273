//! Divides many segments or points among threads. The segments' hits are collected in a [`Batch`].

use std::iter::FusedIterator;

use nalgebra::Point3;
use rayon::prelude::*;

use crate::hit::Hit;
use crate::segment::LineSegment;
use crate::tlas::{HitBuffer, QueryContext};

/// The smallest number of segments in a chunk, which is the part of a batch that a thread takes at
/// one time. A smaller chunk is not worth handing to a thread.
const MIN_SEGMENTS_PER_CHUNK: usize = 1024;

/// The largest number of segments in a chunk. Keeping chunks small lets the threads finish at about
/// the same time.
const MAX_SEGMENTS_PER_CHUNK: usize = 8192;

/// The number of chunks that each thread ideally gets. The two limits above take precedence.
const CHUNKS_PER_THREAD: usize = 16;

/// The smallest number of points that a thread takes at one time.
const MIN_POINTS_PER_CHUNK: usize = 128;

/// The hits of many segments, returned by [`Query::batch`](crate::Query::batch).
///
/// ```
/// # use osgish_core::{Scene, Shape};
/// # use osgish_intersect::{HitLimit, LineSegment, Query};
/// let scene = Scene::with_root(Shape::cuboid([1.0, 1.0, 1.0]).build()?);
/// let segments = [0.5, 3.0].map(|x| LineSegment::new([x, 0.0, 5.0], [x, 0.0, -5.0]));
/// let batch = Query::new(&scene).batch(&segments, HitLimit::All);
/// assert_eq!(batch.len(), 2);
/// assert!(!batch.is_empty());
/// assert_eq!(batch.hit_count(), 2);
///
/// let mut hit_counts = Vec::new();
/// for hits in &batch {
///     hit_counts.push(hits.len());
/// }
/// assert_eq!(hit_counts, [2, 0]);
/// # Ok::<(), osgish_core::GeometryError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Batch {
    chunks: Vec<HitBuffer>,
    /// The number of segments in each chunk but the last. `usize::MAX` if the batch was not split.
    chunk_len: usize,
    /// The total number of segments.
    len: usize,
}

/// An iterator over the hits of each segment in a [`Batch`].
#[derive(Clone, Debug)]
pub struct BatchIter<'a> {
    /// The chunks that have segments left.
    chunks: &'a [HitBuffer],
    /// The index of the next segment in the first of `chunks`.
    index_in_chunk: usize,
    len: usize,
}

impl Batch {
    /// Traces the segments, in parallel if there are enough of them.
    pub(crate) fn new(context: &QueryContext<'_>, segments: &[LineSegment]) -> Self {
        let Some(chunk_len) = parallel_chunk_len(segments.len()) else {
            return Self::from_buffer(context.trace_batch(segments));
        };
        let chunks = segments
            .par_chunks(chunk_len)
            .with_max_len(1)
            .map(|chunk| context.trace_batch(chunk))
            .collect();
        Self {
            chunks,
            chunk_len,
            len: segments.len(),
        }
    }

    pub(crate) fn from_buffer(buffer: HitBuffer) -> Self {
        Self {
            len: buffer.segment_count(),
            chunks: vec![buffer],
            chunk_len: usize::MAX,
        }
    }

    /// Returns the number of segments, including those that hit nothing.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Returns whether the batch has no segments.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Returns the number of hits of all the segments together.
    pub fn hit_count(&self) -> usize {
        self.chunks.iter().map(HitBuffer::hit_count).sum()
    }

    /// Returns the hits of the segment with the given index, nearest first. The slice is empty if
    /// the index is out of range.
    #[doc(alias = "getHitList")]
    pub fn hits(&self, segment: usize) -> &[Hit] {
        self.chunks
            .get(segment / self.chunk_len)
            .and_then(|chunk| chunk.hits(segment % self.chunk_len))
            .unwrap_or_default()
    }

    /// Returns an iterator over the hits of each segment, in the order the segments were given.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Hit]> {
        self.into_iter()
    }
}

impl<'a> IntoIterator for &'a Batch {
    type Item = &'a [Hit];
    type IntoIter = BatchIter<'a>;

    fn into_iter(self) -> BatchIter<'a> {
        BatchIter {
            chunks: &self.chunks,
            index_in_chunk: 0,
            len: self.len,
        }
    }
}

impl<'a> Iterator for BatchIter<'a> {
    type Item = &'a [Hit];

    #[inline]
    fn next(&mut self) -> Option<&'a [Hit]> {
        let (chunk, later_chunks) = self.chunks.split_first()?;
        let hits = chunk.hits(self.index_in_chunk)?;
        self.index_in_chunk += 1;
        self.len -= 1;
        if self.index_in_chunk == chunk.segment_count() {
            (self.chunks, self.index_in_chunk) = (later_chunks, 0);
        }
        Some(hits)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len, Some(self.len))
    }
}

impl ExactSizeIterator for BatchIter<'_> {}

impl FusedIterator for BatchIter<'_> {}

/// Returns the number of segments for each parallel task, or `None` if there are too few segments
/// to split.
pub(crate) fn parallel_chunk_len(segment_count: usize) -> Option<usize> {
    if segment_count <= MIN_SEGMENTS_PER_CHUNK {
        return None;
    }
    let ideal_len = match rayon::current_num_threads() {
        1 => segment_count,
        thread_count => segment_count / (CHUNKS_PER_THREAD * thread_count),
    };
    Some(ideal_len.clamp(MIN_SEGMENTS_PER_CHUNK, MAX_SEGMENTS_PER_CHUNK))
}

/// Answers a query for each point, in parallel if there are enough of them.
pub(crate) fn map_points<T: Send>(
    points: &[Point3<f64>],
    query: impl Fn(Point3<f64>) -> T + Sync + Send,
) -> Vec<T> {
    let points = points.par_iter().copied();
    points
        .with_min_len(MIN_POINTS_PER_CHUNK)
        .map(query)
        .collect()
}
