use nalgebra::Point3;
use osgish_core::BoundingBox;

/// A triangle and, if they share an edge, the next one. They need not lie in one plane.
///
/// Most meshes pair up so, which halves the tree and saves a third of the corners.
#[derive(Clone, Copy)]
pub(super) struct TrianglePair {
    pub(super) primitive: u32,
    /// Which corner of each is not on the shared edge.
    pub(super) apex: u8,
    pub(super) second_apex: Option<u8>,
}

impl TrianglePair {
    /// Visits the quads that some triangles make, with their boxes. One without corners is in none.
    #[inline]
    pub(super) fn for_each(
        triangles: impl Iterator<Item = (u32, Option<[Point3<f64>; 3]>)>,
        mut visit: impl FnMut(Self, BoundingBox),
    ) {
        let mut triangles = triangles.peekable();
        while let Some((primitive, corners)) = triangles.next() {
            let Some(corners @ [a, b, c]) = corners else {
                continue;
            };
            let (mut pair, mut fourth) = (
                Self {
                    primitive,
                    apex: 0,
                    second_apex: None,
                },
                a,
            );
            if let Some((_, Some(next))) = triangles.peek()
                && let Some([apex, second_apex]) = find_apexes(&corners, next)
            {
                (pair.apex, pair.second_apex) = (apex, Some(second_apex));
                fourth = next[usize::from(second_apex)];
                triangles.next();
            }
            visit(
                pair,
                BoundingBox::around([a, b, c, fourth]).expect("there are four"),
            );
        }
    }

    pub(super) fn to_bits(self) -> u64 {
        u64::from(self.primitive) << 4 | u64::from(self.apex << 2 | self.second_apex.unwrap_or(3))
    }

    pub(super) fn from_bits(bits: u64) -> Self {
        Self {
            primitive: (bits >> 4) as u32,
            apex: (bits >> 2) as u8 % 4,
            second_apex: Some(bits as u8 % 4).filter(|&apex| apex < 3),
        }
    }
}

/// The corners opposite an edge that two triangles run along in opposite ways.
/// It goes by position, since many meshes repeat a vertex for each face.
#[inline]
fn find_apexes(first: &[Point3<f64>; 3], second: &[Point3<f64>; 3]) -> Option<[u8; 2]> {
    for ours in 0..3 {
        for theirs in 0..3 {
            if first[(ours + 1) % 3] == second[(theirs + 2) % 3]
                && first[(ours + 2) % 3] == second[(theirs + 1) % 3]
            {
                return Some([ours as u8, theirs as u8]);
            }
        }
    }
    None
}
