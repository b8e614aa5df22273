use std::sync::Arc;

use nalgebra::{Point2, Vector3};

use super::attributes::Attribute;
use super::{Attributes, Geometry, Indices, PrimitiveMode, Primitives, Vertices};
use crate::error::GeometryError;

/// Gathers the primitives of a [`Geometry`], and what it has for each vertex.
///
/// ```
/// # use osgish_core::{Geometry, PrimitiveMode};
/// let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
/// let square = Geometry::builder(corners)
///     .with_primitives(PrimitiveMode::Quads, 0..4)
///     .with_uvs(corners.map(|[x, y, _]| [x, y]))
///     .build()?;
/// assert_eq!(square.triangle_count(), 2);
/// # Ok::<(), osgish_core::GeometryError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct GeometryBuilder {
    vertices: Vertices,
    primitives: Primitives,
    attributes: Attributes,
}

impl GeometryBuilder {
    pub(super) fn new(vertices: Vertices) -> Self {
        Self {
            vertices,
            primitives: Primitives::default(),
            attributes: Attributes::default(),
        }
    }

    /// Adds one run of vertex indices. Those left over at its end make nothing.
    #[doc(alias = "addPrimitiveSet")]
    pub fn with_primitives(
        mut self,
        mode: PrimitiveMode,
        indices: impl IntoIterator<Item = u32>,
    ) -> Self {
        self.primitives.add(mode, &Vec::from_iter(indices));
        self
    }

    /// Gives each vertex a normal, for shading. Like UVs and colours, it is rounded to `f32`.
    #[doc(alias = "setNormalArray")]
    pub fn with_normals(mut self, all: impl IntoIterator<Item = impl Into<Vector3<f64>>>) -> Self {
        self.attributes.normals = Attribute::new(all.into_iter().map(|one| one.into().into()));
        self
    }

    /// Gives each vertex a place in the texture.
    #[doc(alias = "setTexCoordArray")]
    pub fn with_uvs(mut self, all: impl IntoIterator<Item = impl Into<Point2<f64>>>) -> Self {
        self.attributes.uvs = Attribute::new(all.into_iter().map(|one| one.into().into()));
        self
    }

    /// Gives each vertex red, green, blue and alpha, each from 0 to 1.
    #[doc(alias = "setColorArray")]
    pub fn with_colors(mut self, all: impl IntoIterator<Item = [f64; 4]>) -> Self {
        self.attributes.colors = Attribute::new(all);
        self
    }

    /// Checks the whole and freezes it.
    ///
    /// # Errors
    /// If an index is past the last vertex, a number is not finite or is past ±3.4e38, or normals, UVs or colours
    /// are not one for each vertex.
    pub fn build(self) -> Result<Geometry, GeometryError> {
        Geometry::from_parts(self.vertices, self.primitives, self.attributes)
    }
}

/// A file may use an array again at any point, so its reader keeps every one to the end.
/// These take such arrays as they are, and save holding a large mesh twice.
#[doc(hidden)]
impl GeometryBuilder {
    pub fn from_shared(vertices: Arc<Vec<f32>>) -> Self {
        Self::new(Vertices::F32(vertices))
    }

    pub fn from_shared_doubles(vertices: Arc<Vec<f64>>) -> Self {
        Self::new(Vertices::from_shared_f64(vertices))
    }

    /// Replaces the triangles.
    pub fn with_shared_triangles(mut self, corners: Indices) -> Self {
        self.primitives.corners = corners;
        self
    }

    /// Replaces the normals, UVs and colours.
    pub fn with_shared_attributes(mut self, arrays: [Option<Arc<Vec<f32>>>; 3]) -> Self {
        let Attributes {
            normals,
            uvs,
            colors,
        } = &mut self.attributes;
        [normals.0, uvs.0, colors.0] = arrays;
        self
    }
}
