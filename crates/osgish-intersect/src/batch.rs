use rayon::prelude::*;

use crate::{Hit, HitLimit, LineSegment, Query};

/// Enough segments to be worth handing to another thread.
const SEGMENTS_PER_CHUNK: usize = 256;

/// The hits of many segments, from [`Query::batch`].
#[derive(Clone, Debug)]
pub struct Batch {
    chunks: Vec<Chunk>,
    len: usize,
}

/// The hits of consecutive segments in one list, so that a segment costs no allocation.
#[derive(Clone, Debug)]
struct Chunk {
    hits: Vec<Hit>,
    /// Where each segment's hits start, and where the last one's end.
    starts: Vec<usize>,
}

impl Batch {
    pub(crate) fn new(query: &Query<'_>, segments: &[LineSegment], limit: HitLimit) -> Self {
        let chunks = segments.par_chunks(SEGMENTS_PER_CHUNK).map(|segments| {
            let mut hits = Vec::with_capacity(segments.len());
            let mut starts = Vec::with_capacity(segments.len() + 1);
            for &segment in segments {
                starts.push(hits.len());
                query.search(segment, limit, |hit| hits.push(hit));
            }
            starts.push(hits.len());
            hits.shrink_to_fit();
            Chunk { hits, starts }
        });
        Self {
            chunks: chunks.collect(),
            len: segments.len(),
        }
    }

    /// The hits of the segment at that index, by rising ratio. Past the last there are none.
    #[doc(alias = "getHitList")]
    pub fn hits(&self, segment: usize) -> &[Hit] {
        if segment >= self.len {
            return &[];
        }
        let (chunk, at) = (
            &self.chunks[segment / SEGMENTS_PER_CHUNK],
            segment % SEGMENTS_PER_CHUNK,
        );
        &chunk.hits[chunk.starts[at]..chunk.starts[at + 1]]
    }

    /// The hits of each segment, in the order in which the segments were given.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Hit]> {
        (0..self.len).map(|segment| self.hits(segment))
    }
}
