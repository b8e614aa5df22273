//! [`GeometryBuilder`], which assembles a geometry from primitive sets and vertex attributes.

use std::sync::Arc;

use nalgebra::{Point2, Vector3};

use super::attributes::Attribute;
use super::{Attributes, Geometry, Indices, PrimitiveMode, Primitives, Vertices};
use crate::error::GeometryError;

/// A builder for a [`Geometry`] with any kind of primitive, and with optional normals, UVs and
/// colours.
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

impl Geometry {
    /// Returns a builder that starts with this geometry's vertices, primitives, normals, UVs and
    /// colours.
    pub fn to_builder(&self) -> GeometryBuilder {
        GeometryBuilder {
            vertices: self.0.vertices.clone(),
            primitives: self.0.primitives.clone(),
            attributes: self.0.attributes.clone(),
        }
    }
}

impl GeometryBuilder {
    pub(super) fn new(vertices: Vertices) -> Self {
        Self {
            vertices,
            primitives: Primitives::default(),
            attributes: Attributes::default(),
        }
    }

    /// Adds a primitive set: a list of vertex indices that `mode` joins into primitives.
    ///
    /// If the list ends with an incomplete primitive, that primitive is left out.
    #[doc(alias = "addPrimitiveSet")]
    pub fn with_primitives(
        mut self,
        mode: PrimitiveMode,
        indices: impl IntoIterator<Item = u32>,
    ) -> Self {
        let indices: Vec<u32> = indices.into_iter().collect();
        self.primitives.add(mode, &indices);
        self
    }

    /// Sets one shading normal for each vertex. Normals, UVs and colours are stored as `f32`.
    #[doc(alias = "setNormalArray")]
    pub fn with_normals(
        mut self,
        normals: impl IntoIterator<Item = impl Into<Vector3<f64>>>,
    ) -> Self {
        self.attributes.normals =
            Attribute::new(normals.into_iter().map(|normal| normal.into().into()));
        self
    }

    /// Sets one pair of texture coordinates for each vertex.
    #[doc(alias = "setTexCoordArray")]
    pub fn with_uvs(mut self, uvs: impl IntoIterator<Item = impl Into<Point2<f64>>>) -> Self {
        self.attributes.uvs = Attribute::new(uvs.into_iter().map(|uv| uv.into().into()));
        self
    }

    /// Sets one RGBA colour for each vertex, with components from 0 to 1.
    #[doc(alias = "setColorArray")]
    pub fn with_colors(mut self, colors: impl IntoIterator<Item = [f64; 4]>) -> Self {
        self.attributes.colors = Attribute::new(colors);
        self
    }

    /// Validates the data and builds the geometry.
    ///
    /// # Errors
    /// Fails if an index is out of range, or if a number is not finite or is beyond ±3.4e38. Also
    /// fails if a list of normals, UVs or colours does not have exactly one entry for each vertex.
    pub fn build(self) -> Result<Geometry, GeometryError> {
        Geometry::from_parts(self.vertices, self.primitives, self.attributes)
    }
}

/// Methods that let file readers share their arrays with the geometry instead of copying them.
///
/// A file may refer to an array again at any point, so its reader keeps every array until the end.
/// Sharing avoids holding a large mesh in memory twice.
#[doc(hidden)]
impl GeometryBuilder {
    /// Starts a geometry from a flat array with three `f32` coordinates for each vertex.
    pub fn from_shared(vertices: Arc<Vec<f32>>) -> Self {
        Self::new(Vertices::F32(vertices))
    }

    /// Starts a geometry from a flat array with three `f64` coordinates for each vertex.
    pub fn from_shared_doubles(vertices: Arc<Vec<f64>>) -> Self {
        Self::new(Vertices::from_shared_f64(vertices))
    }

    /// Replaces the triangles. `corners` has three vertex indices for each triangle.
    pub fn with_shared_triangles(mut self, corners: Indices) -> Self {
        self.primitives.corners = corners;
        self
    }

    /// Replaces the normals, UVs and colours with flat arrays, given in that order.
    pub fn with_shared_attributes(mut self, arrays: [Option<Arc<Vec<f32>>>; 3]) -> Self {
        let [normals, uvs, colors] = arrays;
        self.attributes = Attributes {
            normals: Attribute(normals),
            uvs: Attribute(uvs),
            colors: Attribute(colors),
        };
        self
    }
}
