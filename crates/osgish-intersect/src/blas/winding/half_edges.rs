//! Finds the triangles around each edge of a geometry, by sorting.

use osgish_core::Geometry;
use rustc_hash::FxHashMap;

use super::boundary::position_bits;

/// One triangle's use of an edge.
#[derive(Clone, Copy)]
pub(super) struct HalfEdge {
    /// The edge's two vertices, in ascending order.
    pub(super) ends: [u32; 2],
    /// The triangle's other vertex.
    apex: u32,
    pub(super) triangle: u32,
    /// 1 if the triangle runs along the edge in the order of `ends`, and otherwise −1.
    pub(super) direction: i8,
}

/// Returns, for each vertex, the index of the first vertex at the same position.
pub(super) fn weld(geometry: &Geometry) -> Vec<u32> {
    let mut firsts = FxHashMap::default();
    let vertices = (0..).zip(geometry.vertices());
    vertices
        .map(|(index, vertex)| *firsts.entry(position_bits(vertex)).or_insert(index))
        .collect()
}

/// Returns the half-edges of the triangles that have three distinct corners. Those of one edge are
/// adjacent, and among them so are those of coincident triangles.
pub(super) fn sorted_half_edges(geometry: &Geometry, welded: &[u32]) -> Vec<HalfEdge> {
    let mut half_edges = Vec::with_capacity(3 * geometry.triangle_count());
    for (triangle, indices) in (0..).zip(geometry.triangles()) {
        let [a, b, c] = indices.map(|index| welded[index as usize]);
        if a != b && b != c && c != a {
            let turns = [[a, b, c], [b, c, a], [c, a, b]];
            half_edges.extend(turns.map(|[start, end, apex]| HalfEdge {
                ends: [start.min(end), start.max(end)],
                apex,
                triangle,
                direction: if start < end { 1 } else { -1 },
            }));
        }
    }
    half_edges.sort_unstable_by_key(|half| {
        let fields = [half.ends[0], half.ends[1], half.apex, half.triangle];
        let append = |key: u128, field| key << u32::BITS | u128::from(field);
        fields.into_iter().fold(0, append)
    });
    half_edges
}

/// Groups sorted half-edges by their edges.
pub(super) fn edges(half_edges: &[HalfEdge]) -> impl Iterator<Item = &[HalfEdge]> {
    half_edges.chunk_by(|a, b| a.ends == b.ends)
}

/// Groups the half-edges of one edge by their faces. A *face* is a set of coincident triangles.
pub(super) fn faces(edge: &[HalfEdge]) -> impl Iterator<Item = &[HalfEdge]> {
    edge.chunk_by(|a, b| a.apex == b.apex)
}

/// Returns the weighted uses of an edge in one direction, minus those in the other.
pub(super) fn net_uses(edge: &[HalfEdge], weight: impl Fn(usize) -> i8) -> i32 {
    let uses = edge.iter();
    uses.map(|half| i32::from(half.direction * weight(half.triangle as usize)))
        .sum()
}
