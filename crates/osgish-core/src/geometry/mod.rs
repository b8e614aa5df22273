//! Triangle meshes. [`Geometry`] is the handle; [`GeometryBuilder`] turns primitives into one.

mod builder;
mod primitive;
mod vertices;

use std::fmt;
use std::sync::Arc;

use nalgebra::Point3;

pub use builder::GeometryBuilder;
pub use primitive::PrimitiveMode;
use vertices::Vertices;

use crate::internal::GeometryCache;
use crate::{BoundingBox, GeometryError};

/// Vertices and the triangles between them: checked, immutable and cheap to clone.
///
/// To edit one, make another and call [`NodeMut::set_geometry`](crate::NodeMut::set_geometry).
/// Its search tree can therefore never go stale, and serves every clone in every scene.
///
/// ```
/// # use osgish_core::Geometry;
/// let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
/// let triangle = Geometry::new(corners, [[0, 1, 2]])?;
/// assert_eq!(triangle.triangle_count(), 1);
/// # Ok::<(), osgish_core::GeometryError>(())
/// ```
#[derive(Clone)]
pub struct Geometry(Arc<Mesh>);

struct Mesh {
    vertices: Vertices,
    triangles: Vec<[u32; 3]>,
    /// Vertices of points, of lines and left over from a run. They count in the box.
    loose: Vec<u32>,
    bounding_box: Option<BoundingBox>,
    cache: GeometryCache,
}

impl Geometry {
    /// A mesh of indexed triangles, counter-clockwise from the front.
    ///
    /// # Errors
    /// As [`GeometryBuilder::build`].
    pub fn new(
        vertices: impl IntoIterator<Item = impl Into<Point3<f64>>>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> Result<Self, GeometryError> {
        Self::checked(
            Vertices::new(vertices),
            triangles.into_iter().collect(),
            Vec::new(),
        )
    }

    /// Starts a mesh of strips, fans, quads, lines or points.
    pub fn builder(vertices: impl IntoIterator<Item = impl Into<Point3<f64>>>) -> GeometryBuilder {
        GeometryBuilder::new(Vertices::new(vertices))
    }

    /// The same primitives between moved vertices.
    ///
    /// # Errors
    /// If a moved vertex is not finite.
    pub fn map_vertices(
        &self,
        moved: impl FnMut(Point3<f64>) -> Point3<f64>,
    ) -> Result<Self, GeometryError> {
        let vertices = Vertices::new(self.vertices().map(moved));
        Self::checked(vertices, self.0.triangles.clone(), self.0.loose.clone())
    }

    /// Every vertex, with every digit that it was given.
    #[doc(alias = "getVertexArray")]
    pub fn vertices(&self) -> impl ExactSizeIterator<Item = Point3<f64>> + Clone {
        self.0.vertices.iter()
    }

    /// One vertex, if there are that many.
    #[inline]
    pub fn vertex(&self, index: u32) -> Option<Point3<f64>> {
        let index = index as usize;
        (index < self.0.vertices.len()).then(|| self.0.vertices.get(index))
    }

    /// Each triangle's vertex indices. Degenerate triangles keep their place, but are never hit.
    #[doc(alias = "TriangleIndexFunctor")]
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [u32; 3]> + Clone {
        self.0.triangles.iter().copied()
    }

    /// One triangle's vertex indices, if there are that many.
    #[inline]
    pub fn triangle(&self, index: usize) -> Option<[u32; 3]> {
        self.0.triangles.get(index).copied()
    }

    /// How many triangles there are, degenerate ones included.
    pub fn triangle_count(&self) -> usize {
        self.0.triangles.len()
    }

    /// The box of the vertices that some primitive uses, points and lines included.
    #[doc(alias = "getBoundingBox")]
    pub fn bounding_box(&self) -> Option<BoundingBox> {
        self.0.bounding_box
    }

    fn checked(
        vertices: Vertices,
        mut triangles: Vec<[u32; 3]>,
        loose: Vec<u32>,
    ) -> Result<Self, GeometryError> {
        let in_range = |point: Point3<f64>| point.iter().all(|x| x.abs() <= f32::MAX.into());
        if let Some(index) = vertices.iter().position(|point| !in_range(point)) {
            return Err(GeometryError::BadVertex { index });
        }
        if u32::try_from(triangles.len()).is_err() {
            return Err(GeometryError::TooManyTriangles);
        }
        triangles.shrink_to_fit();
        let used = || triangles.as_flattened().iter().chain(&loose);
        let vertex_count = vertices.len();
        if let Some(&index) = used().find(|&&index| index as usize >= vertex_count) {
            return Err(GeometryError::IndexOutOfRange {
                index,
                vertex_count,
            });
        }
        let bounding_box = BoundingBox::around(used().map(|&index| vertices.get(index as usize)));
        let cache = GeometryCache::default();
        Ok(Self(Arc::new(Mesh {
            vertices,
            triangles,
            loose,
            bounding_box,
            cache,
        })))
    }
}

#[doc(hidden)]
impl Geometry {
    /// The corners of one of this geometry's own triangles.
    #[inline(always)]
    pub fn corners_of(&self, primitive: u32) -> [Point3<f64>; 3] {
        let [a, b, c] = self.0.triangles[primitive as usize];
        let vertices = &self.0.vertices;
        [
            vertices.get(a as usize),
            vertices.get(b as usize),
            vertices.get(c as usize),
        ]
    }

    /// The same, unless the triangle is degenerate.
    #[inline(always)]
    pub fn corners_with_area(&self, primitive: u32) -> Option<[Point3<f64>; 3]> {
        let corners @ [a, b, c] = self.corners_of(primitive);
        ((b - a).cross(&(c - a)) != nalgebra::Vector3::zeros()).then_some(corners)
    }

    #[inline]
    pub fn cache(&self) -> &GeometryCache {
        &self.0.cache
    }
}

impl fmt::Debug for Geometry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Geometry")
            .field("vertices", &self.vertices().len())
            .field("triangles", &self.triangle_count())
            .finish()
    }
}
