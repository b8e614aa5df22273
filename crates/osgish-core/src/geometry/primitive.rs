//! Conversion of OpenGL-style primitive sets, such as strips, fans and quads, into triangles, lines
//! and points.

use super::Indices;
use super::grid::GridTriangles;

/// The way in which a list of vertices `v₀ v₁ …` is joined into primitives, as in OpenGL.
///
/// Segment queries never hit points or lines, but picking and selection can find them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "PrimitiveSet")]
#[non_exhaustive]
pub enum PrimitiveMode {
    /// Each vertex is a point.
    Points,
    /// Each pair of vertices makes a line.
    Lines,
    /// A polyline through all the vertices.
    LineStrip,
    /// A polyline through all the vertices and back to the first vertex.
    LineLoop,
    /// Each group of three vertices makes a triangle.
    Triangles,
    /// Each vertex makes a triangle with the two previous vertices. All the triangles face the same
    /// way.
    TriangleStrip,
    /// The triangles `(v₀ vᵢ vᵢ₊₁)`, which fill a convex polygon.
    #[doc(alias = "POLYGON")]
    TriangleFan,
    /// Each group of four vertices `(a b c d)` makes the triangles `(a b d)` and `(b c d)`.
    Quads,
    /// Quads `(vᵢ vᵢ₊₁ vᵢ₊₃ vᵢ₊₂)` for even `i`.
    QuadStrip,
}

/// The kind of a primitive in a built geometry. A geometry numbers its points, its lines and its
/// triangles separately, each from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[doc(alias = "PrimitiveMask")]
#[non_exhaustive]
pub enum PrimitiveKind {
    /// A single vertex.
    Point,
    /// A straight line between two vertices.
    Line,
    /// A triangle between three vertices.
    Triangle,
}

impl PrimitiveKind {
    /// All the kinds.
    pub const ALL: &[Self] = &[Self::Point, Self::Line, Self::Triangle];
}

/// The vertex indices of a geometry's primitives, in OSG's order.
#[derive(Clone, Debug, Default)]
pub(super) struct Primitives {
    /// Three vertex indices for each triangle.
    pub(super) corners: Indices,
    pub(super) lines: Vec<[u32; 2]>,
    pub(super) points: Vec<u32>,
    /// The indices that are left over at the end of a primitive set, too few to make a primitive.
    /// Their vertices still count in the geometry's AABB.
    leftover: Vec<u32>,
}

impl Primitives {
    /// Adds a primitive set.
    pub(super) fn add(&mut self, mode: PrimitiveMode, indices: &[u32]) {
        let leftover = self.assemble(mode, indices);
        self.leftover.extend(leftover);
    }

    pub(super) fn add_triangles(&mut self, triangles: impl IntoIterator<Item = [u32; 3]>) {
        self.corners
            .to_mut()
            .extend(triangles.into_iter().flatten());
    }

    /// Returns the triangles of an elevation grid, if there is nothing else.
    pub(super) fn as_grid(&self) -> Option<&GridTriangles> {
        let has_others = self.lines.len() + self.points.len() + self.leftover.len() > 0;
        match &self.corners {
            Indices::Grid(grid) if !has_others => Some(grid),
            _ => None,
        }
    }

    /// Returns every vertex index, including the leftover indices.
    pub(super) fn indices(&self) -> impl Iterator<Item = u32> {
        let lines = self.lines.as_flattened();
        let lists = [lines, &self.points, &self.leftover];
        self.corners
            .iter()
            .chain(lists.into_iter().flatten().copied())
    }

    /// Adds the primitives that `mode` makes from `indices`, and returns the leftover indices.
    fn assemble<'a>(&mut self, mode: PrimitiveMode, indices: &'a [u32]) -> &'a [u32] {
        let split_quad = |[a, b, c, d]: [u32; 4]| [[a, b, d], [b, c, d]];
        match mode {
            PrimitiveMode::Points => self.points.extend(indices),
            PrimitiveMode::Lines => {
                let (lines, rest) = indices.as_chunks();
                self.lines.extend(lines);
                return rest;
            }
            PrimitiveMode::LineStrip | PrimitiveMode::LineLoop if indices.len() >= 2 => {
                self.lines.extend(indices.array_windows());
                if mode == PrimitiveMode::LineLoop {
                    self.lines.push([indices[indices.len() - 1], indices[0]]);
                }
            }
            PrimitiveMode::Triangles => {
                let (triangles, rest) = indices.as_chunks();
                self.add_triangles(triangles.iter().copied());
                return rest;
            }
            PrimitiveMode::TriangleStrip if indices.len() >= 3 => {
                // Every second triangle is reversed, so that all the triangles face the same way.
                let wound = |(i, &[a, b, c]): (usize, &[u32; 3])| {
                    if i % 2 == 0 { [a, b, c] } else { [a, c, b] }
                };
                self.add_triangles(indices.array_windows().enumerate().map(wound));
            }
            PrimitiveMode::TriangleFan if indices.len() >= 3 => {
                let fan = indices[1..]
                    .array_windows()
                    .map(|&[b, c]| [indices[0], b, c]);
                self.add_triangles(fan);
            }
            PrimitiveMode::Quads => {
                let (quads, rest) = indices.as_chunks();
                self.add_triangles(quads.iter().copied().flat_map(split_quad));
                return rest;
            }
            PrimitiveMode::QuadStrip if indices.len() >= 4 => {
                let (pairs, rest) = indices.as_chunks();
                let quads = pairs.array_windows().map(|&[[a, b], [d, c]]| [a, b, c, d]);
                self.add_triangles(quads.flat_map(split_quad));
                return rest;
            }
            _ => return indices,
        }
        &[]
    }
}
