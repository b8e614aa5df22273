/// How a run of vertices `v₀ v₁ …` is joined up, as in OpenGL.
///
/// Points and lines count in bounds, but a segment never hits them.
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

impl PrimitiveMode {
    /// Appends the run's triangles in OSG's order, and returns the indices that made none.
    pub(super) fn triangulate<'a>(self, run: &'a [u32], into: &mut Vec<[u32; 3]>) -> &'a [u32] {
        let halves = |[a, b, c, d]: [u32; 4]| [[a, b, d], [b, c, d]];
        match self {
            Self::Triangles => {
                let (triangles, rest) = run.as_chunks();
                into.extend(triangles);
                rest
            }
            Self::TriangleStrip if run.len() >= 3 => {
                let wound = |(i, &[a, b, c]): (usize, &[u32; 3])| {
                    if i % 2 == 0 { [a, b, c] } else { [a, c, b] }
                };
                into.extend(run.array_windows().enumerate().map(wound));
                &[]
            }
            Self::TriangleFan if run.len() >= 3 => {
                into.extend(run[1..].array_windows().map(|&[b, c]| [run[0], b, c]));
                &[]
            }
            Self::Quads => {
                let (quads, rest) = run.as_chunks();
                into.extend(quads.iter().copied().flat_map(halves));
                rest
            }
            Self::QuadStrip if run.len() >= 4 => {
                let (rungs, rest) = run.as_chunks();
                let quads = rungs.array_windows().map(|&[[a, b], [d, c]]| [a, b, c, d]);
                into.extend(quads.flat_map(halves));
                rest
            }
            _ => run,
        }
    }
}
