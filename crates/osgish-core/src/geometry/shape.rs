//! Boxes and round shapes, with the facets that OSG gives them.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use nalgebra::{Isometry3, Point2, Point3, Vector2, Vector3};

use super::{Geometry, PrimitiveMode};
use crate::error::GeometryError;

/// At a detail of 1: the steps about the axis, from pole to pole, and up a cone.
const STEPS_AROUND: f32 = 40.0;
const SPHERE_ROWS: f32 = 20.0;
const CONE_ROWS: f32 = 10.0;

/// It gives a sphere 16 million triangles.
const MAX_DETAIL: f64 = 100.0;

/// A box or a round shape about z, to be turned into a [`Geometry`] with normals and UVs.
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
    /// The parts of a [`Shape`] that can be left open. A sphere is always whole.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct ShapeParts: u8 {
        /// The sides.
        #[doc(alias = "setCreateBody")]
        const BODY = 1 << 0;
        /// The lid or cap towards +z.
        #[doc(alias = "setCreateTop")]
        const TOP = 1 << 1;
        /// The one towards −z, or a cone's base.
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

/// A point of a profile and its normal, as the distance from the axis and the height.
type Ring = (Point2<f64>, Vector2<f64>);

impl Shape {
    /// A box that extends so far each way from its centre.
    #[doc(alias = "Box")]
    pub fn cuboid(half_size: impl Into<Vector3<f64>>) -> Self {
        Self::new(ShapeKind::Cuboid(half_size.into()))
    }

    /// A sphere.
    #[doc(alias = "Sphere")]
    pub fn sphere(radius: f64) -> Self {
        Self::new(ShapeKind::Sphere { radius })
    }

    /// A cylinder with two lids.
    #[doc(alias = "Cylinder")]
    pub fn cylinder(radius: f64, height: f64) -> Self {
        Self::new(ShapeKind::Cylinder { radius, height })
    }

    /// A cone whose base is a quarter of its height below its centre.
    #[doc(alias = "Cone")]
    pub fn cone(radius: f64, height: f64) -> Self {
        Self::new(ShapeKind::Cone { radius, height })
    }

    /// A cylinder of that height, and half a sphere on each end.
    #[doc(alias = "Capsule")]
    pub fn capsule(radius: f64, height: f64) -> Self {
        Self::new(ShapeKind::Capsule { radius, height })
    }

    /// Turns it about its centre and moves that from the origin.
    #[doc(alias = "setCenter", alias = "setRotation")]
    pub fn with_pose(self, pose: impl Into<Isometry3<f64>>) -> Self {
        Self {
            pose: pose.into(),
            ..self
        }
    }

    /// Multiplies the number of a round shape's facets around its axis, at first 40, and along it.
    /// At least 5 remain around and 3 along. [`build`](Self::build) refuses a detail of over 100.
    #[doc(alias = "setDetailRatio", alias = "TessellationHints")]
    pub fn with_detail(self, detail: f64) -> Self {
        Self { detail, ..self }
    }

    /// Makes only these parts of it; at first all.
    pub fn with_parts(self, parts: ShapeParts) -> Self {
        Self { parts, ..self }
    }

    /// Returns the shape's rotation and translation.
    #[doc(alias = "getCenter", alias = "getRotation")]
    pub fn pose(&self) -> Isometry3<f64> {
        self.pose
    }

    /// Returns the factor on the number of facets.
    #[doc(alias = "getDetailRatio")]
    pub fn detail(&self) -> f64 {
        self.detail
    }

    /// Returns the parts that are built.
    pub fn parts(&self) -> ShapeParts {
        self.parts
    }

    /// Makes the triangles, facing outward. As in OSG, a negative size can turn them inward.
    ///
    /// # Errors
    /// If a size or the pose is not finite, or the detail is over 100.
    pub fn build(&self) -> Result<Geometry, GeometryError> {
        if self.detail > MAX_DETAIL {
            return Err(GeometryError::TooMuchDetail);
        }
        let mut mesh = Tessellation::default();
        match self.kind {
            ShapeKind::Cuboid(half_size) => mesh.add_cuboid(half_size, self.parts),
            round => (self.profiles(round).iter())
                .filter(|(part, _)| self.parts.contains(*part))
                .for_each(|(_, profile)| {
                    mesh.add_surface_of_revolution(profile, self.steps(STEPS_AROUND, 5))
                }),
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

    /// Rounded down in `f32`, as OSG does it.
    fn steps(&self, usual: f32, fewest: u32) -> u32 {
        let detail = if self.detail > 0.0 { self.detail } else { 1.0 };
        fewest.max((usual * detail as f32) as u32)
    }

    /// The smooth stretches of the outline, each from the bottom up.
    fn profiles(&self, kind: ShapeKind) -> Vec<(ShapeParts, Vec<Ring>)> {
        let ring = |radius, z, normal| (Point2::new(radius, z), normal);
        let (down, out, up) = (-Vector2::y(), Vector2::x(), Vector2::y());
        let (body, top, bottom) = (ShapeParts::BODY, ShapeParts::TOP, ShapeParts::BOTTOM);
        let rows = self.steps(SPHERE_ROWS, 3);
        let on_ball = |radius: f64, z: f64, row: u32, rows: u32| {
            let (sin, cos) = (PI * f64::from(row) / f64::from(rows) - FRAC_PI_2).sin_cos();
            // A pole must be one point, or there would be a hole.
            let cos = if row.is_multiple_of(rows) { 0.0 } else { cos };
            ring(radius * cos, z + radius * sin, Vector2::new(cos, sin))
        };
        match kind {
            ShapeKind::Cuboid(_) => Vec::new(),
            ShapeKind::Sphere { radius } => {
                let rings = (0..=rows).map(|row| on_ball(radius, 0.0, row, rows));
                vec![(ShapeParts::empty(), rings.collect())]
            }
            ShapeKind::Capsule { radius, height } => {
                let (cap, z) = (rows.div_ceil(2), height / 2.0);
                let lower = (0..=cap).map(|row| on_ball(radius, -z, row, 2 * cap));
                let upper = (cap..=2 * cap).map(|row| on_ball(radius, z, row, 2 * cap));
                let side = [-z, z].map(|z| on_ball(radius, z, cap, 2 * cap));
                vec![
                    (body, side.into()),
                    (top, upper.collect()),
                    (bottom, lower.collect()),
                ]
            }
            ShapeKind::Cylinder { radius, height } => {
                let z = height / 2.0;
                vec![
                    (body, vec![ring(radius, -z, out), ring(radius, z, out)]),
                    (top, vec![ring(radius, z, up), ring(0.0, z, up)]),
                    (bottom, vec![ring(0.0, -z, down), ring(radius, -z, down)]),
                ]
            }
            ShapeKind::Cone { radius, height } => {
                let (rows, base) = (self.steps(CONE_ROWS, 3), -height / 4.0);
                let slant = Vector2::new(height, radius)
                    .try_normalize(0.0)
                    .unwrap_or(out);
                let shares = (0..=rows).map(|row| f64::from(row) / f64::from(rows));
                let side = shares.map(|up| ring(radius * (1.0 - up), base + height * up, slant));
                let disc = vec![ring(0.0, base, down), ring(radius, base, down)];
                vec![(body, side.collect()), (bottom, disc)]
            }
        }
    }
}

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

    fn add_surface_of_revolution(&mut self, profile: &[Ring], steps: u32) {
        let mut first = self.vertices.len() as u32;
        for (row, (point, normal)) in profile.iter().enumerate() {
            for step in 0..=steps {
                // The last vertex is the first again to the bit, but for its UV.
                let (sin, cos) = (TAU * f64::from(step % steps) / f64::from(steps)).sin_cos();
                let turned = |v: &Vector2<f64>| Vector3::new(v.x * cos, v.x * sin, v.y);
                let u = f64::from(step) / f64::from(steps);
                let v = row as f64 / (profile.len() - 1) as f64;
                self.add_vertex(turned(&point.coords).into(), turned(normal), [u, v]);
            }
        }
        for [(lower, _), (upper, _)] in profile.array_windows() {
            for below in first..first + steps {
                let above = below + steps + 1;
                if lower.x != 0.0 {
                    self.indices.extend([above, below, below + 1]);
                }
                if upper.x != 0.0 {
                    self.indices.extend([above, below + 1, above + 1]);
                }
            }
            first += steps + 1;
        }
    }

    fn add_vertex(&mut self, vertex: Point3<f64>, normal: Vector3<f64>, uv: [f64; 2]) {
        self.vertices.push(vertex);
        self.normals.push(normal);
        self.uvs.push(uv);
    }
}
