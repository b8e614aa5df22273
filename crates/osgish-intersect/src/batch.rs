use nalgebra::Point3;
use osgish_core::BoundingBox;
use rayon::prelude::*;

use crate::{Hit, HitLimit, LineSegment, Query};

/// Enough segments to be worth handing to another thread.
const SEGMENTS_PER_CHUNK: usize = 256;

/// The hits of many segments, from [`Query::batch`].
#[derive(Clone, Debug)]
pub struct Batch {
    /// In the order in which the segments were answered.
    chunks: Vec<Chunk>,
    /// Where in that order each segment came.
    turns: Vec<usize>,
}

/// The hits of several segments in one list, so that a segment costs no allocation.
#[derive(Clone, Debug)]
struct Chunk {
    hits: Vec<Hit>,
    /// Where each segment's hits start, and where the last one's end.
    starts: Vec<usize>,
}

impl Batch {
    pub(crate) fn new(query: &Query<'_>, segments: &[LineSegment], limit: HitLimit) -> Self {
        let order = neighbours_together(segments);
        let chunks = order.par_chunks(SEGMENTS_PER_CHUNK).map(|indices| {
            // Fetched in one go, so that the cache misses overlap.
            let segments: Vec<_> = indices.iter().map(|&index| segments[index]).collect();
            let mut hits = Vec::with_capacity(segments.len());
            let mut starts = Vec::with_capacity(segments.len() + 1);
            for segment in segments {
                starts.push(hits.len());
                query.search(segment, limit, |hit| hits.push(hit));
            }
            starts.push(hits.len());
            Chunk { hits, starts }
        });
        let mut turns = vec![0; order.len()];
        (0..)
            .zip(&order)
            .for_each(|(turn, &index)| turns[index] = turn);
        Self {
            chunks: chunks.collect(),
            turns,
        }
    }

    /// The hits of the segment at that index, by rising ratio. Past the last there are none.
    #[doc(alias = "getHitList")]
    pub fn hits(&self, segment: usize) -> &[Hit] {
        let Some(turn) = self.turns.get(segment) else {
            return &[];
        };
        let (chunk, at) = (
            &self.chunks[turn / SEGMENTS_PER_CHUNK],
            turn % SEGMENTS_PER_CHUNK,
        );
        &chunk.hits[chunk.starts[at]..chunk.starts[at + 1]]
    }

    /// The hits of each segment, in the order in which the segments were given.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Hit]> {
        (0..self.turns.len()).map(|segment| self.hits(segment))
    }
}

/// The segments' indices, along a Z-order curve through the six coordinates of their ends.
///
/// A search of a large scene mostly waits for memory, and a neighbour's has just fetched the same.
fn neighbours_together(segments: &[LineSegment]) -> Vec<usize> {
    let ends = segments
        .iter()
        .flat_map(|segment| [segment.start, segment.end]);
    let Some(bounds) = BoundingBox::around(ends) else {
        return Vec::new();
    };
    let cells_per_unit = f64::from(u8::MAX) / (bounds.max - bounds.min).max();
    let jumps = segments
        .array_windows()
        .map(|[a, b]| (b.start - a.start).amax());
    if jumps.sum::<f64>() * cells_per_unit <= segments.len() as f64 {
        // They are neighbours already, like the probes along a path.
        return (0..segments.len()).collect();
    }
    let key = |point: Point3<f64>| {
        let cell = (point - bounds.min).map(|x| SPREAD[usize::from((x * cells_per_unit) as u8)]);
        cell.x | cell.y << 1 | cell.z << 2
    };
    let keys = segments
        .iter()
        .map(|segment| key(segment.start) << 3 | key(segment.end));
    let mut keyed: Vec<(u64, usize)> = keys.zip(0..).collect();
    keyed.sort_unstable_by_key(|&(key, _)| key);
    keyed.into_iter().map(|(_, index)| index).collect()
}

/// Each byte with its bits moved to six times their place.
static SPREAD: [u64; 256] = {
    let mut table = [0; 256];
    let mut byte = 1;
    while byte < table.len() {
        table[byte] = table[byte / 2] << 6 | byte as u64 & 1;
        byte += 1;
    }
    table
};
