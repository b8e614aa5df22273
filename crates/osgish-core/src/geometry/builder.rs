use super::{Geometry, PrimitiveMode, Vertices};
use crate::GeometryError;

/// Gathers the primitives of a [`Geometry`].
///
/// ```
/// # use osgish_core::{Geometry, PrimitiveMode};
/// let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
/// let square = Geometry::builder(corners).with_primitives(PrimitiveMode::Quads, 0..4).build()?;
/// assert_eq!(square.triangle_count(), 2);
/// # Ok::<(), osgish_core::GeometryError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct GeometryBuilder {
    vertices: Vertices,
    triangles: Vec<[u32; 3]>,
    loose: Vec<u32>,
}

impl GeometryBuilder {
    pub(super) fn new(vertices: Vertices) -> Self {
        Self {
            vertices,
            triangles: Vec::new(),
            loose: Vec::new(),
        }
    }

    /// Adds one run of vertex indices. Those left over at its end make nothing.
    #[doc(alias = "addPrimitiveSet")]
    pub fn with_primitives(
        mut self,
        mode: PrimitiveMode,
        indices: impl IntoIterator<Item = u32>,
    ) -> Self {
        let run: Vec<u32> = indices.into_iter().collect();
        self.loose
            .extend(mode.triangulate(&run, &mut self.triangles));
        self
    }

    /// Checks the whole and freezes it.
    ///
    /// # Errors
    /// If an index is past the last vertex, or a vertex is not finite.
    pub fn build(self) -> Result<Geometry, GeometryError> {
        Geometry::checked(self.vertices, self.triangles, self.loose)
    }
}
