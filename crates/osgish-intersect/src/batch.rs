use rayon::prelude::*;

use crate::hit::Hit;
use crate::segment::LineSegment;
use crate::tlas::{HitBuffer, QueryContext};

/// A thread is given this many segments at a time: enough to be worth it, and few enough
/// that the threads finish together.
const MIN_SEGMENTS_PER_CHUNK: usize = 1024;
const MAX_SEGMENTS_PER_CHUNK: usize = 4096;

/// The hits of many segments, from [`Query::batch`](crate::Query::batch).
#[derive(Clone, Debug)]
pub struct Batch {
    chunks: Vec<HitBuffer>,
    chunk_len: usize,
    len: usize,
}

impl Batch {
    pub(crate) fn new(context: &QueryContext<'_>, segments: &[LineSegment]) -> Self {
        let chunk_len = parallel_chunk_len(segments.len());
        let answer = |chunk| context.trace_batch(chunk);
        Self {
            chunks: match chunk_len {
                Some(len) => segments
                    .par_chunks(len)
                    .with_max_len(1)
                    .map(answer)
                    .collect(),
                None => vec![answer(segments)],
            },
            chunk_len: chunk_len.unwrap_or(usize::MAX),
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

    /// The hits of the segment at that index, by rising ratio. Past the last there are none.
    #[doc(alias = "getHitList")]
    pub fn hits(&self, segment: usize) -> &[Hit] {
        let chunk = self.chunks.get(segment / self.chunk_len);
        let hits = chunk.and_then(|chunk| chunk.hits(segment % self.chunk_len));
        hits.unwrap_or_default()
    }

    /// The hits of each segment, in the order in which the segments were given.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Hit]> {
        (0..self.len).map(|segment| self.hits(segment))
    }
}

/// How to share so many segments among threads; `None` if they are too few to share.
pub(crate) fn parallel_chunk_len(segments: usize) -> Option<usize> {
    let even_share = || match rayon::current_num_threads() {
        1 => segments,
        threads => segments / (16 * threads),
    };
    (segments > MIN_SEGMENTS_PER_CHUNK)
        .then(|| even_share().clamp(MIN_SEGMENTS_PER_CHUNK, MAX_SEGMENTS_PER_CHUNK))
}
