//! Tessellation of boxes, spheres, cylinders, cones and capsules, with the same facets as in OSG. A
//! shape's *detail* is a factor that multiplies its number of facets.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use nalgebra::{Isometry3, Point2, Point3, Vector2, Vector3};

use super::{Geometry, PrimitiveMode};
use crate::error::GeometryError;

/// The number of facets around a round shape's axis at a detail of 1.
const DEFAULT_SEGMENTS: f32 = 40.0;

/// The number of rows of facets from pole to pole of a sphere at a detail of 1.
const DEFAULT_SPHERE_ROWS: f32 = 20.0;

/// The number of rows of facets from the base to the tip of a cone at a detail of 1.
const DEFAULT_CONE_ROWS: f32 = 10.0;

/// The smallest number of facets around the axis, however low the detail.
const MIN_SEGMENTS: u32 = 5;

/// The smallest number of rows of facets, however low the detail.
const MIN_ROWS: u32 = 3;

/// The highest allowed detail, at which a sphere has 16 million triangles.
const MAX_DETAIL: f64 = 100.0;

/// A box, sphere, cylinder, cone or capsule, which can be built into a [`Geometry`] with normals
/// and UVs. The axis of a round shape is z.
///
/// ```
/// # use osgish_core::Shape;
/// let pillar = Shape::cylinder(0.5, 4.0).build()?;
/// assert_eq!(pillar.triangle_count(), 160);
/// # Ok::<(), osgish_core::GeometryError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "ShapeDrawable")]
#[must_use]
pub struct Shape {
    kind: ShapeKind,
    pose: Isometry3<f64>,
    detail: f64,
    parts: ShapeParts,
}

bitflags::bitflags! {
    /// The parts of a [`Shape`] to build. A sphere ignores these flags and is always whole.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct ShapeParts: u8 {
        /// The sides.
        #[doc(alias = "setCreateBody")]
        const BODY = 1 << 0;
        /// The face or cap on the +z side.
        #[doc(alias = "setCreateTop")]
        const TOP = 1 << 1;
        /// The face or cap on the −z side, such as the base of a cone.
        #[doc(alias = "setCreateBottom")]
        const BOTTOM = 1 << 2;
    }
}

impl Default for ShapeParts {
    /// Returns all the parts.
    fn default() -> Self {
        Self::all()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum ShapeKind {
    Cuboid(Vector3<f64>),
    Sphere { radius: f64 },
    Cylinder { radius: f64, height: f64 },
    Cone { radius: f64, height: f64 },
    Capsule { radius: f64, height: f64 },
}

/// A point on the profile of a surface of revolution, and the normal at that point. In both, x is
/// the radial component and y is the component along the axis.
type Ring = (Point2<f64>, Vector2<f64>);

impl Shape {
    /// Creates a box with the given half size along each axis.
    #[doc(alias = "Box")]
    pub fn cuboid(half_size: impl Into<Vector3<f64>>) -> Self {
        Self::new(ShapeKind::Cuboid(half_size.into()))
    }

    /// Creates a sphere.
    #[doc(alias = "Sphere")]
    pub fn sphere(radius: f64) -> Self {
        Self::new(ShapeKind::Sphere { radius })
    }

    /// Creates a cylinder that is closed at both ends.
    #[doc(alias = "Cylinder")]
    pub fn cylinder(radius: f64, height: f64) -> Self {
        Self::new(ShapeKind::Cylinder { radius, height })
    }

    /// Creates a cone. As in OSG, its origin is its centre of mass, so its base is at
    /// `z = -height / 4`.
    #[doc(alias = "Cone")]
    pub fn cone(radius: f64, height: f64) -> Self {
        Self::new(ShapeKind::Cone { radius, height })
    }

    /// Creates a capsule: a cylinder of the given height with a hemisphere on each end.
    #[doc(alias = "Capsule")]
    pub fn capsule(radius: f64, height: f64) -> Self {
        Self::new(ShapeKind::Capsule { radius, height })
    }

    /// Sets the shape's rotation about its centre, and the position of its centre.
    #[doc(alias = "setCenter", alias = "setRotation")]
    pub fn with_pose(self, pose: impl Into<Isometry3<f64>>) -> Self {
        Self {
            pose: pose.into(),
            ..self
        }
    }

    /// Sets the detail, which multiplies a round shape's number of facets both around and along its
    /// axis.
    ///
    /// The default, 1, gives 40 facets around the axis. There are always at least 5 facets around
    /// the axis, and at least 3 rows on a sphere, cone or capsule. [`build`](Self::build) fails if
    /// the detail is above 100. A detail that is not positive is treated as 1, as in OSG.
    #[doc(alias = "setDetailRatio", alias = "TessellationHints")]
    pub fn with_detail(self, detail: f64) -> Self {
        Self { detail, ..self }
    }

    /// Sets the parts to build. The default is all the parts.
    pub fn with_parts(self, parts: ShapeParts) -> Self {
        Self { parts, ..self }
    }

    /// Returns the shape's rotation and translation.
    #[doc(alias = "getCenter", alias = "getRotation")]
    pub fn pose(&self) -> Isometry3<f64> {
        self.pose
    }

    /// Returns the detail, which multiplies the number of facets.
    #[doc(alias = "getDetailRatio")]
    pub fn detail(&self) -> f64 {
        self.detail
    }

    /// Returns the parts that are built.
    pub fn parts(&self) -> ShapeParts {
        self.parts
    }

    /// Builds the geometry. The triangles face outward, although a negative size can make them face
    /// inward, as in OSG.
    ///
    /// # Errors
    /// Fails if a size or the pose is not finite, or if the detail is above 100.
    pub fn build(&self) -> Result<Geometry, GeometryError> {
        if self.detail > MAX_DETAIL {
            return Err(GeometryError::TooMuchDetail);
        }
        let mut mesh = Tessellation::default();
        match self.kind {
            ShapeKind::Cuboid(half_size) => mesh.add_cuboid(half_size, self.parts),
            round => {
                let segments = self.facet_count(DEFAULT_SEGMENTS, MIN_SEGMENTS);
                for (part, profile) in self.profiles(round) {
                    if self.parts.contains(part) {
                        mesh.add_surface_of_revolution(&profile, segments);
                    }
                }
            }
        }
        Geometry::builder(mesh.vertices.iter().map(|vertex| self.pose * vertex))
            .with_normals(mesh.normals.iter().map(|normal| self.pose * normal))
            .with_uvs(mesh.uvs)
            .with_primitives(PrimitiveMode::Triangles, mesh.indices)
            .build()
    }

    fn new(kind: ShapeKind) -> Self {
        Self {
            kind,
            pose: Isometry3::identity(),
            detail: 1.0,
            parts: ShapeParts::all(),
        }
    }

    /// Scales a number of facets by the detail. As in OSG, the product is computed in `f32` and
    /// rounded down.
    fn facet_count(&self, default: f32, min: u32) -> u32 {
        let detail = if self.detail > 0.0 { self.detail } else { 1.0 };
        min.max((default * detail as f32) as u32)
    }

    /// Returns the profile to revolve for each part of a round shape. Each profile runs from the
    /// bottom of the shape towards the top.
    fn profiles(&self, kind: ShapeKind) -> Vec<(ShapeParts, Vec<Ring>)> {
        let ring = |radius, z, normal| (Point2::new(radius, z), normal);
        let down = -Vector2::y();
        let outward = Vector2::x();
        let up = Vector2::y();
        let sphere_rows = self.facet_count(DEFAULT_SPHERE_ROWS, MIN_ROWS);
        let sphere_ring = |radius: f64, center_z: f64, row: u32, rows: u32| {
            let (sin, cos) = (PI * f64::from(row) / f64::from(rows) - FRAC_PI_2).sin_cos();
            // The radius at a pole must be exactly zero, or the mesh would have a hole.
            let cos = if row.is_multiple_of(rows) { 0.0 } else { cos };
            ring(
                radius * cos,
                center_z + radius * sin,
                Vector2::new(cos, sin),
            )
        };

        match kind {
            ShapeKind::Cuboid(_) => Vec::new(),
            ShapeKind::Sphere { radius } => {
                let rings = (0..=sphere_rows).map(|row| sphere_ring(radius, 0.0, row, sphere_rows));
                // A sphere is built whichever parts are requested, because `contains` is always
                // true for the empty set.
                vec![(ShapeParts::empty(), rings.collect())]
            }
            ShapeKind::Capsule { radius, height } => {
                let equator = sphere_rows.div_ceil(2);
                let rows = 2 * equator;
                let z = height / 2.0;
                let bottom = (0..=equator).map(|row| sphere_ring(radius, -z, row, rows));
                let top = (equator..=rows).map(|row| sphere_ring(radius, z, row, rows));
                let body = [-z, z].map(|z| sphere_ring(radius, z, equator, rows));
                vec![
                    (ShapeParts::BODY, body.into()),
                    (ShapeParts::TOP, top.collect()),
                    (ShapeParts::BOTTOM, bottom.collect()),
                ]
            }
            ShapeKind::Cylinder { radius, height } => {
                let z = height / 2.0;
                let body = vec![ring(radius, -z, outward), ring(radius, z, outward)];
                let top = vec![ring(radius, z, up), ring(0.0, z, up)];
                let bottom = vec![ring(0.0, -z, down), ring(radius, -z, down)];
                vec![
                    (ShapeParts::BODY, body),
                    (ShapeParts::TOP, top),
                    (ShapeParts::BOTTOM, bottom),
                ]
            }
            ShapeKind::Cone { radius, height } => {
                let rows = self.facet_count(DEFAULT_CONE_ROWS, MIN_ROWS);
                let base_z = -height / 4.0;
                let normal = Vector2::new(height, radius)
                    .try_normalize(0.0)
                    .unwrap_or(outward);
                let body = (0..=rows).map(|row| {
                    let fraction = f64::from(row) / f64::from(rows);
                    ring(
                        radius * (1.0 - fraction),
                        base_z + height * fraction,
                        normal,
                    )
                });
                let bottom = vec![ring(0.0, base_z, down), ring(radius, base_z, down)];
                vec![
                    (ShapeParts::BODY, body.collect()),
                    (ShapeParts::BOTTOM, bottom),
                ]
            }
        }
    }
}

/// The vertices and triangles of a shape while it is being built.
#[derive(Default)]
struct Tessellation {
    vertices: Vec<Point3<f64>>,
    normals: Vec<Vector3<f64>>,
    uvs: Vec<[f64; 2]>,
    indices: Vec<u32>,
}

impl Tessellation {
    fn add_cuboid(&mut self, half_size: Vector3<f64>, parts: ShapeParts) {
        for (axis, sign) in (0..3).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]) {
            let normal = Vector3::ith(axis, sign);
            let (part, up) = match axis {
                2 if sign > 0.0 => (ShapeParts::TOP, Vector3::y()),
                2 => (ShapeParts::BOTTOM, Vector3::y()),
                _ => (ShapeParts::BODY, Vector3::z()),
            };
            if !parts.contains(part) {
                continue;
            }
            let first = self.vertices.len() as u32;
            for [u, v] in [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]] {
                let corner = normal + up.cross(&normal) * (2.0 * u - 1.0) + up * (2.0 * v - 1.0);
                self.add_vertex(corner.component_mul(&half_size).into(), normal, [u, v]);
            }
            self.indices.extend([0, 1, 2, 0, 2, 3].map(|i| first + i));
        }
    }

    /// Revolves a profile about the z axis.
    fn add_surface_of_revolution(&mut self, profile: &[Ring], segments: u32) {
        // Add a ring of vertices for each point of the profile.
        let mut first = self.vertices.len() as u32;
        for (row, (point, normal)) in profile.iter().enumerate() {
            for segment in 0..=segments {
                // The last vertex of a ring repeats the first vertex's position exactly, with a
                // different UV.
                let (sin, cos) =
                    (TAU * f64::from(segment % segments) / f64::from(segments)).sin_cos();
                let revolve = |v: &Vector2<f64>| Vector3::new(v.x * cos, v.x * sin, v.y);
                let u = f64::from(segment) / f64::from(segments);
                let v = row as f64 / (profile.len() - 1) as f64;
                self.add_vertex(revolve(&point.coords).into(), revolve(normal), [u, v]);
            }
        }

        // Join neighbouring rings, and skip the degenerate triangles at a ring of radius zero.
        for [(lower, _), (upper, _)] in profile.array_windows() {
            for below in first..first + segments {
                let above = below + segments + 1;
                if lower.x != 0.0 {
                    self.indices.extend([above, below, below + 1]);
                }
                if upper.x != 0.0 {
                    self.indices.extend([above, below + 1, above + 1]);
                }
            }
            first += segments + 1;
        }
    }

    fn add_vertex(&mut self, vertex: Point3<f64>, normal: Vector3<f64>, uv: [f64; 2]) {
        self.vertices.push(vertex);
        self.normals.push(normal);
        self.uvs.push(uv);
    }
}
