use std::ops::Range;

use nalgebra::{Matrix4, Point2, Point3, RowVector4, Unit, Vector2, Vector3, Vector4};

use crate::math::{
    InverseAffine, Plane, Polytope, direction, look_rotation, snap_to_affine, transform_point,
};

/// How the world appears in a window: a view, a projection and a viewport, as in OpenGL.
///
/// It looks along its own −z, with +y up. Pixels count from the window's *lower* left corner, and
/// depth runs from 0 at the near plane to 1 at the far one. A camera whose matrices cannot be
/// inverted sees nothing.
///
/// ```
/// # use osgish_core::{Camera, Point3, Viewport};
/// let camera = Camera::perspective(Viewport::new(800.0, 600.0), 1.0, 0.1..500.0)
///     .looking_at([0.0, -10.0, 2.0], [0.0, 0.0, 2.0], [0.0, 0.0, 1.0]);
/// let seen = camera.project(Point3::new(0.0, 0.0, 2.0));
/// assert_eq!(seen.map(|window| (window.x, window.y)), Some((400.0, 300.0)));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    view: Matrix4<f64>,
    projection: Matrix4<f64>,
    viewport: Viewport,
    eye: Point3<f64>,
}

/// The part of a window that a [`Camera`] fills, in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    /// Its lower left corner.
    pub corner: Point2<f64>,
    /// Its width and height.
    pub size: Vector2<f64>,
}

impl Viewport {
    /// A whole window.
    pub fn new(width: f64, height: f64) -> Self {
        Self {
            corner: Point2::origin(),
            size: Vector2::new(width, height),
        }
    }

    /// From pixels to −1…1.
    fn normalize(&self, pixel: Point2<f64>) -> Vector2<f64> {
        ((pixel - self.corner).component_div(&self.size) * 2.0).add_scalar(-1.0)
    }
}

impl Camera {
    /// A camera at the origin with any projection, whose depths run from −1 to 1.
    #[doc(alias = "setProjectionMatrix", alias = "setViewport")]
    pub fn new(viewport: Viewport, projection: Matrix4<f64>) -> Self {
        Self {
            view: Matrix4::identity(),
            projection,
            viewport,
            eye: Point3::origin(),
        }
    }

    /// A camera at the origin that sees an angle of `radians` from bottom to top, and what is at the
    /// distances `depths` ahead. `depths.end` may be infinite.
    #[doc(alias = "setProjectionMatrixAsPerspective")]
    pub fn perspective(viewport: Viewport, radians: f64, depths: Range<f64>) -> Self {
        let zoom = (radians / 2.0).tan().recip();
        let stretch = 2.0 / (1.0 - depths.start / depths.end);
        let mut projection = Matrix4::zeros();
        (projection.m11, projection.m22) = (zoom * viewport.size.y / viewport.size.x, zoom);
        (projection.m33, projection.m34) = (1.0 - stretch, -stretch * depths.start);
        projection.m43 = -1.0;
        Self::new(viewport, projection)
    }

    /// A camera at the origin with no perspective, which sees `height` from bottom to top.
    #[doc(alias = "setProjectionMatrixAsOrtho")]
    pub fn orthographic(viewport: Viewport, height: f64, depths: Range<f64>) -> Self {
        let width = height * viewport.size.x / viewport.size.y;
        let scale = Vector3::new(width, height, depths.start - depths.end).map(|size| 2.0 / size);
        let middle = Vector3::z() * depths.start.midpoint(depths.end);
        let projection = Matrix4::new_nonuniform_scaling(&scale).prepend_translation(&middle);
        Self::new(viewport, projection)
    }

    /// Places it by the matrix from the world to its own frame, such as a manipulator gives.
    #[doc(alias = "setViewMatrix")]
    #[must_use]
    pub fn with_view(self, view: Matrix4<f64>) -> Self {
        let view = snap_to_affine(view);
        let eye = InverseAffine::new(&view).map(|to_world| to_world.point(Point3::origin()));
        Self {
            view,
            eye: eye.unwrap_or_default(),
            ..self
        }
    }

    /// Places it at `eye`, with `center` in the middle of its view.
    #[doc(alias = "setViewMatrixAsLookAt")]
    #[must_use]
    pub fn looking_at(
        self,
        eye: impl Into<Point3<f64>>,
        center: impl Into<Point3<f64>>,
        up: impl Into<Vector3<f64>>,
    ) -> Self {
        let eye = eye.into();
        let turn = look_rotation(eye - center.into(), up.into());
        self.with_view(
            turn.inverse()
                .to_homogeneous()
                .prepend_translation(&-eye.coords),
        )
    }

    /// From the world to the camera's frame.
    #[doc(alias = "getViewMatrix")]
    pub fn view(&self) -> Matrix4<f64> {
        self.view
    }

    /// From the camera's frame to clip space.
    #[doc(alias = "getProjectionMatrix")]
    pub fn projection(&self) -> Matrix4<f64> {
        self.projection
    }

    /// The part of the window that it fills.
    #[doc(alias = "getViewport")]
    pub fn viewport(&self) -> Viewport {
        self.viewport
    }

    /// Where it is in the world.
    #[doc(alias = "getEyePoint")]
    pub fn eye(&self) -> Point3<f64> {
        self.eye
    }

    /// The pixel and the depth at which a world point appears; `None` if it is not ahead.
    pub fn project(&self, world: Point3<f64>) -> Option<Point3<f64>> {
        let clip = self.to_clip(world);
        let unit = (clip.xyz() / clip.w).add_scalar(1.0) / 2.0;
        let pixel = self.viewport.corner + unit.xy().component_mul(&self.viewport.size);
        let window = Point3::new(pixel.x, pixel.y, unit.z);
        (clip.w > 0.0 && window.coords.sum().is_finite()).then_some(window)
    }

    /// The world point that appears at a pixel and a depth, if there is one.
    pub fn unproject(&self, window: Point3<f64>) -> Option<Point3<f64>> {
        let normalized = self.viewport.normalize(window.xy());
        let clip = Vector4::new(normalized.x, normalized.y, 2.0 * window.z - 1.0, 1.0);
        // In two steps, since one inverse of both would lose digits far from the origin.
        let seen = self.projection.lu().solve(&clip)?;
        let world = InverseAffine::new(&self.view)?.point((seen.xyz() / seen.w).into());
        (seen.w > 0.0 && world.coords.sum().is_finite()).then_some(world)
    }

    /// All that it sees, with the near plane last; `None` if that is nothing.
    #[doc(alias = "setToUnitFrustum")]
    pub fn frustum(&self) -> Option<Polytope> {
        let Viewport { corner, size } = self.viewport;
        self.frustum_between(corner, corner + size)
    }

    /// What it sees in the rectangle that has two pixels for opposite corners, likewise.
    pub fn frustum_between(
        &self,
        a: impl Into<Point2<f64>>,
        b: impl Into<Point2<f64>>,
    ) -> Option<Polytope> {
        let [a, b] = [a.into(), b.into()].map(|pixel| self.viewport.normalize(pixel));
        let (low, high) = (a.inf(&b), a.sup(&b));
        InverseAffine::new(&self.view).filter(|_| (a + b).sum().is_finite())?;
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| self.projection.row(row).into_owned());
        let plane = |seen: RowVector4<f64>| Plane::from_coefficients(seen * self.view);
        let sides = [
            x - w * low.x,
            w * high.x - x,
            y - w * low.y,
            w * high.y - y,
            w + z,
        ];
        let sides: Vec<_> = sides.into_iter().map(plane).collect::<Option<_>>()?;
        // The far plane may be at infinity.
        Some(Polytope::new(plane(w - z).into_iter().chain(sides)))
    }

    /// How many pixels long a unit of the world appears at a point, if it lies across the view.
    #[doc(alias = "pixelSize")]
    pub fn pixels_per_unit(&self, world: Point3<f64>) -> f64 {
        let zoom = |axis: usize| {
            let row = self.projection.row(axis).columns(0, 2) * self.view.fixed_view::<2, 3>(0, 0);
            row.norm() * self.viewport.size[axis] / 2.0
        };
        let mean_zoom = zoom(0).hypot(zoom(1)) / std::f64::consts::SQRT_2;
        mean_zoom / self.to_clip(world).w.abs()
    }

    /// The way from a world point to the viewer: to the eye or, with no perspective, straight back.
    pub fn toward_viewer(&self, world: Point3<f64>) -> Unit<Vector3<f64>> {
        let has_perspective = self.projection.m43 != 0.0;
        let to_eye = direction(self.eye - world).filter(|_| has_perspective);
        let back = || direction(self.axis(2));
        to_eye.or_else(back).unwrap_or(Vector3::z_axis())
    }

    /// One of its own axes in the world: right, up or back.
    pub(crate) fn axis(&self, axis: usize) -> Vector3<f64> {
        self.view.row(axis).transpose().xyz()
    }

    fn to_clip(&self, world: Point3<f64>) -> Vector4<f64> {
        self.projection * transform_point(&self.view, world).to_homogeneous()
    }
}
