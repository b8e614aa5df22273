//! [`Geometry`], a shared handle to a copy-on-write mesh. [`GeometryBuilder`], [`Shape`] and
//! [`HeightField`] build geometries.

mod adjacency;
mod attributes;
mod bounds;
mod box_tree;
mod builder;
mod cache;
mod dop;
mod edit;
mod grid;
mod height_field;
mod indices;
mod moved;
mod normals;
mod outliers;
mod primitive;
mod shape;
mod undo;
mod vertices;
mod weak;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use nalgebra::{Point2, Point3, Vector3};

use attributes::Attributes;
pub use builder::GeometryBuilder;
pub use cache::GeometryCache;
use dop::Dop;
use edit::EditState;
pub use grid::range_and_holes;
pub use height_field::HeightField;
pub use indices::Indices;
pub use moved::{MovedVertices, sorted_set};
use primitive::Primitives;
pub use primitive::{PrimitiveKind, PrimitiveMode};
pub use shape::{Shape, ShapeParts};
pub(crate) use undo::{UndoKey, UndoLog};
use vertices::Vertices;
pub use weak::WeakGeometry;

use crate::error::GeometryError;
use crate::math::BoundingBox;

/// A validated mesh of triangles, lines and points. Cloning is cheap, because clones share the
/// data. They also share one BVH, in every scene.
///
/// To deform a drawable's mesh, get it from [`NodeMut::geometry_mut`](crate::NodeMut::geometry_mut)
/// and call [`set_vertices`](Self::set_vertices) or [`move_vertices`](Self::move_vertices). Edits
/// are copy-on-write: they work in place if the geometry has no clone, and a clone never sees them.
///
/// Equality and hashing go by identity: a geometry equals only its clones, and only until either is
/// edited. A renderer can therefore use a clone as the key for its GPU buffers.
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

/// The data that the clones of a [`Geometry`] share.
#[derive(Clone)]
struct Mesh {
    vertices: Vertices,
    primitives: Primitives,
    attributes: Attributes,
    bounding_box: Option<BoundingBox>,
    inlier_box: OnceLock<Option<BoundingBox>>,
    dop: OnceLock<Box<Dop>>,
    cache: GeometryCache,
    grid_cache: GeometryCache,
    edits: Option<Box<EditState>>,
    undo_logs: Vec<UndoLog>,
}

impl Geometry {
    /// Creates a mesh of indexed triangles. A triangle's corners run counter-clockwise when seen
    /// from the front.
    ///
    /// # Errors
    /// Fails for the same reasons as [`GeometryBuilder::build`].
    pub fn new(
        vertices: impl IntoIterator<Item = impl Into<Point3<f64>>>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> Result<Self, GeometryError> {
        let mut primitives = Primitives::default();
        primitives.add_triangles(triangles);
        Self::from_parts(Vertices::new(vertices), primitives, Attributes::default())
    }

    /// Returns a builder, for a mesh that has strips, fans, quads, lines or points, or that has
    /// normals, UVs or colours.
    pub fn builder(vertices: impl IntoIterator<Item = impl Into<Point3<f64>>>) -> GeometryBuilder {
        GeometryBuilder::new(Vertices::new(vertices))
    }

    /// Returns a copy in which each vertex is replaced by `moved(vertex)`. The primitives, normals,
    /// UVs and colours are unchanged. If this geometry has a BVH, the copy refits that BVH instead
    /// of building its own.
    ///
    /// # Errors
    /// Fails if a new vertex is not finite or is beyond ±3.4e38.
    pub fn map_vertices(
        &self,
        moved: impl FnMut(Point3<f64>) -> Point3<f64>,
    ) -> Result<Self, GeometryError> {
        let mut copy = self.clone();
        copy.set_vertices(self.vertices().map(moved))?;
        Ok(copy)
    }

    /// Returns all the vertices, at the full precision with which they were given.
    #[doc(alias = "getVertexArray")]
    pub fn vertices(&self) -> impl ExactSizeIterator<Item = Point3<f64>> + Clone {
        self.0.vertices.iter()
    }

    /// Returns the vertex at `index`, or `None` if the index is out of range.
    #[inline]
    pub fn vertex(&self, index: u32) -> Option<Point3<f64>> {
        let index = index as usize;
        (index < self.0.vertices.len()).then(|| self.0.vertices.get(index))
    }

    /// Returns a vertex's normal, if the geometry has normals.
    #[doc(alias = "getNormalArray")]
    pub fn normal(&self, vertex: u32) -> Option<Vector3<f64>> {
        self.0.attributes.normals.get(vertex).map(Vector3::from)
    }

    /// Returns a vertex's texture coordinates, if the geometry has UVs.
    #[doc(alias = "getTexCoordArray")]
    pub fn uv(&self, vertex: u32) -> Option<Point2<f64>> {
        self.0.attributes.uvs.get(vertex).map(Point2::from)
    }

    /// Returns a vertex's RGBA colour, if the geometry has colours.
    #[doc(alias = "getColorArray")]
    pub fn color(&self, vertex: u32) -> Option<[f64; 4]> {
        self.0.attributes.colors.get(vertex)
    }

    /// Returns each triangle's vertex indices. Degenerate triangles are included, although queries
    /// never hit them.
    #[doc(alias = "TriangleIndexFunctor")]
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [u32; 3]> + Clone {
        (0..self.triangle_count()).map(|index| self.triangle(index).unwrap_or_default())
    }

    /// Returns a triangle's vertex indices, or `None` if `index` is out of range.
    #[inline]
    pub fn triangle(&self, index: usize) -> Option<[u32; 3]> {
        self.0.primitives.corners.triangle(index)
    }

    /// Returns the number of triangles, including degenerate triangles.
    pub fn triangle_count(&self) -> usize {
        self.0.primitives.corners.count() / 3
    }

    /// Returns each line's vertex indices.
    pub fn lines(&self) -> impl ExactSizeIterator<Item = [u32; 2]> + Clone {
        self.0.primitives.lines.iter().copied()
    }

    /// Returns each point's vertex index.
    pub fn points(&self) -> impl ExactSizeIterator<Item = u32> + Clone {
        self.0.primitives.points.iter().copied()
    }

    /// Returns the vertex indices of a triangle, line or point, or `None` if `index` is out of
    /// range for that kind.
    #[inline]
    pub fn primitive(
        &self,
        kind: PrimitiveKind,
        index: usize,
    ) -> Option<impl ExactSizeIterator<Item = u32> + Clone + use<>> {
        let primitives = &self.0.primitives;
        let (indices, count) = match kind {
            PrimitiveKind::Point => ([*primitives.points.get(index)?; 3], 1),
            PrimitiveKind::Line => primitives.lines.get(index).map(|&[a, b]| ([a, b, b], 2))?,
            PrimitiveKind::Triangle => (self.triangle(index)?, 3),
        };
        Some(indices.into_iter().take(count))
    }

    /// Returns the AABB of the vertices that the triangles, lines and points use, or `None` if no
    /// vertex is used.
    #[doc(alias = "getBoundingBox")]
    #[inline]
    pub fn bounding_box(&self) -> Option<BoundingBox> {
        self.0.bounding_box
    }

    /// Returns whether the geometry is an elevation grid, whose triangles are computed from its
    /// rows and columns instead of being stored.
    pub fn is_grid(&self) -> bool {
        self.0.primitives.as_grid().is_some()
    }

    /// Validates the arrays and computes the AABB.
    fn from_parts(
        vertices: Vertices,
        mut primitives: Primitives,
        attributes: Attributes,
    ) -> Result<Self, GeometryError> {
        vertices.check()?;

        let count =
            primitives.corners.count() / 3 + primitives.lines.len() + primitives.points.len();
        u32::try_from(count).map_err(|_| GeometryError::TooManyPrimitives)?;
        primitives.corners.shrink();

        attributes.check(vertices.len())?;
        let bounding_box = Self::used_box(&vertices, &primitives)?;
        Ok(Self(Arc::new(Mesh {
            vertices,
            primitives,
            attributes,
            bounding_box,
            inlier_box: OnceLock::new(),
            dop: OnceLock::new(),
            cache: GeometryCache::default(),
            grid_cache: GeometryCache::default(),
            edits: None,
            undo_logs: Vec::new(),
        })))
    }

    /// Checks that every index is in range, and returns the AABB of the vertices that are used.
    fn used_box(
        vertices: &Vertices,
        primitives: &Primitives,
    ) -> Result<Option<BoundingBox>, GeometryError> {
        if let (Vertices::Grid(grid), Some(triangles)) = (vertices, primitives.as_grid()) {
            return Ok(grid.used_box(triangles));
        }
        let vertex_count = vertices.len();
        let is_out_of_range = |&index: &u32| index as usize >= vertex_count;
        if let Some(index) = primitives.indices().find(is_out_of_range) {
            return Err(GeometryError::IndexOutOfRange {
                index,
                vertex_count,
            });
        }
        let used = primitives.indices();
        Ok(BoundingBox::around(
            used.map(|index| vertices.get(index as usize)),
        ))
    }
}

#[doc(hidden)]
impl Geometry {
    /// Returns the corners of a triangle.
    ///
    /// # Panics
    /// Panics if `primitive` is out of range.
    #[inline(always)]
    pub fn corners_of(&self, primitive: u32) -> [Point3<f64>; 3] {
        let [a, b, c] = self
            .triangle(primitive as usize)
            .expect("the triangle's index is in range");
        let vertices = &self.0.vertices;
        [
            vertices.get(a as usize),
            vertices.get(b as usize),
            vertices.get(c as usize),
        ]
    }

    /// Returns the corners of a triangle, or `None` if the triangle is degenerate.
    #[inline(always)]
    pub fn corners_with_area(&self, primitive: u32) -> Option<[Point3<f64>; 3]> {
        let corners @ [a, b, c] = self.corners_of(primitive);
        let has_area = (b - a).cross(&(c - a)) != Vector3::zeros();
        (has_area || outliers::has_hidden_area(corners)).then_some(corners)
    }

    /// Returns the memory that the geometry's arrays use, in bytes.
    #[doc(hidden)]
    pub fn bytes(&self) -> usize {
        let Attributes {
            normals,
            uvs,
            colors,
        } = &self.0.attributes;
        let primitives = &self.0.primitives;
        let attributes = [&normals.0, &uvs.0, &colors.0].into_iter().flatten();
        let corners = match &primitives.corners {
            Indices::Short(list) => size_of_val(&list[..]),
            Indices::Long(list) => size_of_val(&list[..]),
            Indices::Grid(grid) => grid.bytes(),
        };
        let vertices = match &self.0.vertices {
            Vertices::F32(numbers) => size_of_val(&numbers[..]),
            Vertices::F64(numbers) => size_of_val(&numbers[..]),
            Vertices::Grid(grid) => grid.bytes(),
        };
        let attributes: usize = attributes.map(|array| size_of_val(&array[..])).sum();
        let lines = size_of_val(&primitives.lines[..]);
        let points = size_of_val(&primitives.points[..]);
        vertices + attributes + corners + lines + points
    }

    /// Returns the cache that holds the geometry's BLAS (the BVH over its primitives).
    #[inline]
    pub fn cache(&self) -> &GeometryCache {
        &self.0.cache
    }

    /// Returns the cache that holds the geometry's heights, if it is an elevation grid.
    pub fn grid_cache(&self) -> &GeometryCache {
        &self.0.grid_cache
    }
}

impl PartialEq for Geometry {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Geometry {}

impl Hash for Geometry {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl fmt::Debug for Geometry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Geometry")
            .field("vertices", &self.vertices().len())
            .field("triangles", &self.triangle_count())
            .field("lines", &self.lines().len())
            .field("points", &self.points().len())
            .finish()
    }
}
