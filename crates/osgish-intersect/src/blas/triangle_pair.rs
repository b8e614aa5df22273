//! Pairing of adjacent triangles, so that a leaf stores their shared edge only once.
//!
//! A triangle's *apex* is the corner that is not on the shared edge.

use nalgebra::Point3;
use osgish_core::{BoundingBox, Geometry};

/// The value that [`TrianglePair::to_bits`] stores as the second apex of an unpaired triangle.
const NO_APEX: u8 = 3;

/// Two consecutive triangles that share an edge, or a single triangle that has no such partner. The
/// two triangles need not be coplanar.
///
/// In most meshes the triangles pair up in this way. That halves the size of the BVH, and each pair
/// stores four corners in place of six.
#[derive(Clone, Copy)]
pub(super) struct TrianglePair {
    /// The index of the first triangle.
    pub(super) primitive: u32,
    /// The first triangle's apex, as a corner index from 0 to 2.
    pub(super) apex: u8,
    /// The second triangle's apex, or `None` if the first triangle has no partner.
    pub(super) second_apex: Option<u8>,
}

impl TrianglePair {
    #[inline]
    pub(super) fn single(primitive: u32) -> Self {
        Self {
            primitive,
            apex: 0,
            second_apex: None,
        }
    }

    /// Groups consecutive triangles into pairs, and visits each pair with its AABB. Each item of
    /// `triangles` is an index and an optional array of corners. Items with `None` are skipped.
    #[inline]
    pub(super) fn for_each_pair(
        triangles: impl Iterator<Item = (u32, Option<[Point3<f64>; 3]>)>,
        mut visit: impl FnMut(Self, BoundingBox),
    ) {
        let mut triangles = triangles.peekable();
        while let Some((primitive, corners)) = triangles.next() {
            let Some(corners @ [a, b, c]) = corners else {
                continue;
            };
            let mut pair = Self::single(primitive);
            let mut fourth_corner = a;
            if let Some((_, Some(next))) = triangles.peek()
                && let Some([apex, second_apex]) = find_apexes(&corners, next)
            {
                pair.apex = apex;
                pair.second_apex = Some(second_apex);
                fourth_corner = next[usize::from(second_apex)];
                triangles.next();
            }
            let bounds =
                BoundingBox::around([a, b, c, fourth_corner]).expect("a pair has four corners");
            visit(pair, bounds);
        }
    }

    /// Returns whether the two triangles no longer share their edge. That can happen if they have
    /// different vertices at the same position, and one of those vertices moves.
    pub(super) fn is_torn(self, geometry: &Geometry) -> bool {
        self.second_apex.is_some_and(|second_apex| {
            let first = geometry.corners_of(self.primitive);
            let second = geometry.corners_of(self.primitive + 1);
            !share_edge(&first, &second, [self.apex.into(), second_apex.into()])
        })
    }

    /// Packs the pair into an integer, which serves as the pair's ID during the BVH build. The
    /// integer holds the primitive index, then two bits for each apex.
    pub(super) fn to_bits(self) -> u64 {
        u64::from(self.primitive) << 4
            | u64::from(self.apex << 2 | self.second_apex.unwrap_or(NO_APEX))
    }

    pub(super) fn from_bits(bits: u64) -> Self {
        Self {
            primitive: (bits >> 4) as u32,
            apex: (bits >> 2) as u8 % 4,
            second_apex: Some(bits as u8 % 4).filter(|&apex| apex < NO_APEX),
        }
    }
}

/// Returns the apexes of two triangles, if they share an edge and run along it in opposite
/// directions.
///
/// Corners are compared by position and not by index, because many meshes duplicate their vertices.
#[inline]
fn find_apexes(first: &[Point3<f64>; 3], second: &[Point3<f64>; 3]) -> Option<[u8; 2]> {
    for first_apex in 0..3 {
        for second_apex in 0..3 {
            if share_edge(first, second, [first_apex, second_apex]) {
                return Some([first_apex as u8, second_apex as u8]);
            }
        }
    }
    None
}

/// Returns whether the edges opposite the two apexes are the same edge, in opposite directions.
#[inline(always)]
fn share_edge(
    first: &[Point3<f64>; 3],
    second: &[Point3<f64>; 3],
    [first_apex, second_apex]: [usize; 2],
) -> bool {
    first[(first_apex + 1) % 3] == second[(second_apex + 2) % 3]
        && first[(first_apex + 2) % 3] == second[(second_apex + 1) % 3]
}
