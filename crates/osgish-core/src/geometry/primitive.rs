use super::Indices;

/// How a run of vertices `v₀ v₁ …` is joined up, as in OpenGL.
///
/// A segment never hits points or lines, but they can be picked and selected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "PrimitiveSet")]
#[non_exhaustive]
pub enum PrimitiveMode {
    /// Each vertex alone.
    Points,
    /// Each two vertices make a line.
    Lines,
    /// A line through all the vertices.
    LineStrip,
    /// A line through all the vertices and back to the first.
    LineLoop,
    /// Each three vertices make a triangle.
    Triangles,
    /// Each vertex makes a triangle with the two before it, all facing the same way.
    TriangleStrip,
    /// Triangles `(v₀ vᵢ vᵢ₊₁)`: a convex polygon.
    #[doc(alias = "POLYGON")]
    TriangleFan,
    /// Each four vertices `(a b c d)` make the triangles `(a b d)` and `(b c d)`.
    Quads,
    /// Quads `(vᵢ vᵢ₊₁ vᵢ₊₃ vᵢ₊₂)` for even `i`.
    QuadStrip,
}

/// What a geometry's runs become. Each kind is numbered on its own, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[doc(alias = "PrimitiveMask")]
#[non_exhaustive]
pub enum PrimitiveKind {
    /// One vertex.
    Point,
    /// The straight way between two.
    Line,
    /// The surface between three.
    Triangle,
}

impl PrimitiveKind {
    /// Every kind.
    pub const ALL: &[Self] = &[Self::Point, Self::Line, Self::Triangle];
}

/// The vertex indices of a geometry's primitives, in OSG's order.
#[derive(Clone, Debug, Default)]
pub(super) struct Primitives {
    /// Three for each triangle.
    pub(super) corners: Indices,
    pub(super) lines: Vec<[u32; 2]>,
    pub(super) points: Vec<u32>,
    /// From the ends of runs. They make nothing, but count in the box.
    left_over: Vec<u32>,
}

impl Primitives {
    pub(super) fn add(&mut self, mode: PrimitiveMode, run: &[u32]) {
        let left_over = self.join(mode, run);
        self.left_over.extend(left_over);
    }

    pub(super) fn add_triangles(&mut self, triangles: impl IntoIterator<Item = [u32; 3]>) {
        self.corners
            .to_mut()
            .extend(triangles.into_iter().flatten());
    }

    /// Every index that was given.
    pub(super) fn indices(&self) -> impl Iterator<Item = u32> {
        let lines = self.lines.as_flattened();
        let lists = [lines, &self.points, &self.left_over];
        self.corners
            .iter()
            .chain(lists.into_iter().flatten().copied())
    }

    /// Returns the indices that made nothing.
    fn join<'a>(&mut self, mode: PrimitiveMode, run: &'a [u32]) -> &'a [u32] {
        let halves = |[a, b, c, d]: [u32; 4]| [[a, b, d], [b, c, d]];
        match mode {
            PrimitiveMode::Points => self.points.extend(run),
            PrimitiveMode::Lines => {
                let (lines, rest) = run.as_chunks();
                self.lines.extend(lines);
                return rest;
            }
            PrimitiveMode::LineStrip | PrimitiveMode::LineLoop if run.len() >= 2 => {
                self.lines.extend(run.array_windows());
                if mode == PrimitiveMode::LineLoop {
                    self.lines.push([run[run.len() - 1], run[0]]);
                }
            }
            PrimitiveMode::Triangles => {
                let (triangles, rest) = run.as_chunks();
                self.add_triangles(triangles.iter().copied());
                return rest;
            }
            PrimitiveMode::TriangleStrip if run.len() >= 3 => {
                let wound = |(i, &[a, b, c]): (usize, &[u32; 3])| {
                    if i % 2 == 0 { [a, b, c] } else { [a, c, b] }
                };
                self.add_triangles(run.array_windows().enumerate().map(wound));
            }
            PrimitiveMode::TriangleFan if run.len() >= 3 => {
                let fan = run[1..].array_windows().map(|&[b, c]| [run[0], b, c]);
                self.add_triangles(fan);
            }
            PrimitiveMode::Quads => {
                let (quads, rest) = run.as_chunks();
                self.add_triangles(quads.iter().copied().flat_map(halves));
                return rest;
            }
            PrimitiveMode::QuadStrip if run.len() >= 4 => {
                let (rungs, rest) = run.as_chunks();
                let quads = rungs.array_windows().map(|&[[a, b], [d, c]]| [a, b, c, d]);
                self.add_triangles(quads.flat_map(halves));
                return rest;
            }
            _ => return run,
        }
        &[]
    }
}
