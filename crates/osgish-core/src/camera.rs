//! [`Camera`] and [`Viewport`]: conversions between world space and window pixels.

use std::ops::Range;

use nalgebra::{Matrix4, Point2, Point3, RowVector4, Unit, Vector2, Vector3, Vector4};

use crate::math::{
    InverseAffine, Plane, Polytope, direction, look_rotation, snap_to_affine, transform_point,
};

/// A view matrix, a projection matrix and a viewport, as in OpenGL.
///
/// The camera looks along its own −z axis, with +y up. Pixel coordinates are measured from the
/// window's *lower* left corner, and depth runs from 0 at the near plane to 1 at the far plane. A
/// camera whose matrices cannot be inverted sees nothing.
///
/// ```
/// # use osgish_core::{Camera, Point3, Viewport};
/// let camera = Camera::perspective(Viewport::new(800.0, 600.0), 1.0, 0.1..500.0)
///     .looking_at([0.0, -10.0, 2.0], [0.0, 0.0, 2.0], [0.0, 0.0, 1.0]);
/// let window = camera.project(Point3::new(0.0, 0.0, 2.0));
/// assert_eq!(window.map(|point| (point.x, point.y)), Some((400.0, 300.0)));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "serde",
    serde(from = "serialize::Fields", into = "serialize::Fields")
)]
pub struct Camera {
    view: Matrix4<f64>,
    projection: Matrix4<f64>,
    viewport: Viewport,
    eye: Point3<f64>,
}

/// The rectangle of a window that a [`Camera`] draws into, in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Viewport {
    /// The lower left corner.
    pub corner: Point2<f64>,
    /// The width and the height.
    pub size: Vector2<f64>,
}

impl Viewport {
    /// Creates a viewport that covers a whole window of the given size.
    pub fn new(width: f64, height: f64) -> Self {
        Self {
            corner: Point2::origin(),
            size: Vector2::new(width, height),
        }
    }

    /// Converts a pixel to normalised device coordinates, which run from −1 to 1.
    fn normalize(&self, pixel: Point2<f64>) -> Vector2<f64> {
        ((pixel - self.corner).component_div(&self.size) * 2.0).add_scalar(-1.0)
    }
}

impl Camera {
    /// Creates a camera at the origin. As in OpenGL, `projection` must map the near plane to z = −1
    /// and the far plane to z = 1 in normalised device coordinates.
    #[doc(alias = "setProjectionMatrix", alias = "setViewport")]
    pub fn new(viewport: Viewport, projection: Matrix4<f64>) -> Self {
        Self {
            view: Matrix4::identity(),
            projection,
            viewport,
            eye: Point3::origin(),
        }
    }

    /// Creates a perspective camera at the origin.
    ///
    /// `radians` is the vertical field of view. `depths` holds the distances to the near and far
    /// planes, and `depths.end` may be infinite.
    #[doc(alias = "setProjectionMatrixAsPerspective")]
    pub fn perspective(viewport: Viewport, radians: f64, depths: Range<f64>) -> Self {
        let focal_length = (radians / 2.0).tan().recip();
        let depth_scale = 2.0 / (1.0 - depths.start / depths.end);
        let mut projection = Matrix4::zeros();
        projection.m11 = focal_length * viewport.size.y / viewport.size.x;
        projection.m22 = focal_length;
        projection.m33 = 1.0 - depth_scale;
        projection.m34 = -depth_scale * depths.start;
        projection.m43 = -1.0;
        Self::new(viewport, projection)
    }

    /// Creates an orthographic camera at the origin.
    ///
    /// `height` is the height of the view volume in world units. `depths` holds the distances to
    /// the near and far planes.
    #[doc(alias = "setProjectionMatrixAsOrtho")]
    pub fn orthographic(viewport: Viewport, height: f64, depths: Range<f64>) -> Self {
        let width = height * viewport.size.x / viewport.size.y;
        let scale = Vector3::new(width, height, depths.start - depths.end).map(|size| 2.0 / size);
        let middle = Vector3::z() * depths.start.midpoint(depths.end);
        let projection = Matrix4::new_nonuniform_scaling(&scale).prepend_translation(&middle);
        Self::new(viewport, projection)
    }

    /// Sets the view matrix, which maps world space to the camera's frame.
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

    /// Positions the camera at `eye`, looking at `center`, with its +y axis as close to `up` as
    /// possible.
    #[doc(alias = "setViewMatrixAsLookAt")]
    #[must_use]
    pub fn looking_at(
        self,
        eye: impl Into<Point3<f64>>,
        center: impl Into<Point3<f64>>,
        up: impl Into<Vector3<f64>>,
    ) -> Self {
        let eye = eye.into();
        let rotation = look_rotation(eye - center.into(), up.into());
        let view = rotation
            .inverse()
            .to_homogeneous()
            .prepend_translation(&-eye.coords);
        self.with_view(view)
    }

    /// Returns the view matrix, which maps world space to the camera's frame.
    #[doc(alias = "getViewMatrix")]
    pub fn view(&self) -> Matrix4<f64> {
        self.view
    }

    /// Returns the projection matrix, which maps the camera's frame to clip space.
    #[doc(alias = "getProjectionMatrix")]
    pub fn projection(&self) -> Matrix4<f64> {
        self.projection
    }

    /// Returns the rectangle of the window that the camera draws into.
    #[doc(alias = "getViewport")]
    pub fn viewport(&self) -> Viewport {
        self.viewport
    }

    /// Returns the camera's position in world space.
    #[doc(alias = "getEyePoint")]
    pub fn eye(&self) -> Point3<f64> {
        self.eye
    }

    /// Converts a world point to window coordinates: the pixel in x and y, and the depth in z.
    ///
    /// Returns `None` if the point is not in front of a perspective camera, or if the result is not
    /// finite.
    pub fn project(&self, world: Point3<f64>) -> Option<Point3<f64>> {
        let clip = self.to_clip(world);
        let unit = (clip.xyz() / clip.w).add_scalar(1.0) / 2.0;
        let pixel = self.viewport.corner + unit.xy().component_mul(&self.viewport.size);
        let window = Point3::new(pixel.x, pixel.y, unit.z);
        (clip.w > 0.0 && window.coords.sum().is_finite()).then_some(window)
    }

    /// Converts window coordinates (the pixel in x and y, and the depth in z) to a world point.
    ///
    /// Returns `None` if no world point projects to those coordinates.
    pub fn unproject(&self, window: Point3<f64>) -> Option<Point3<f64>> {
        let normalized = self.viewport.normalize(window.xy());
        let clip = Vector4::new(normalized.x, normalized.y, 2.0 * window.z - 1.0, 1.0);
        // Undo the two matrices separately. Inverting their product would lose precision far from
        // the origin.
        let in_view = self.projection.lu().solve(&clip)?;
        let world = InverseAffine::new(&self.view)?.point((in_view.xyz() / in_view.w).into());
        (in_view.w > 0.0 && world.coords.sum().is_finite()).then_some(world)
    }

    /// Returns the view frustum in world space, or `None` if the camera sees nothing.
    ///
    /// The near plane is the last of the planes.
    #[doc(alias = "setToUnitFrustum")]
    pub fn frustum(&self) -> Option<Polytope> {
        let Viewport { corner, size } = self.viewport;
        self.frustum_between(corner, corner + size)
    }

    /// Returns the part of the [frustum](Self::frustum) that projects into a rectangle of the
    /// window, or `None` if the camera sees nothing.
    ///
    /// The pixels `a` and `b` are opposite corners of the rectangle.
    pub fn frustum_between(
        &self,
        a: impl Into<Point2<f64>>,
        b: impl Into<Point2<f64>>,
    ) -> Option<Polytope> {
        let [a, b] = [a.into(), b.into()].map(|pixel| self.viewport.normalize(pixel));
        let low = a.inf(&b);
        let high = a.sup(&b);
        if InverseAffine::new(&self.view).is_none() || !(a + b).sum().is_finite() {
            return None;
        }

        // Each plane is a combination of the projection's rows (the Gribb-Hartmann method).
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| self.projection.row(row).into_owned());
        let plane = |in_view: RowVector4<f64>| Plane::from_coefficients(in_view * self.view);
        let sides = [
            x - w * low.x,
            w * high.x - x,
            y - w * low.y,
            w * high.y - y,
            w + z,
        ];
        let sides: Vec<_> = sides.into_iter().map(plane).collect::<Option<_>>()?;
        // A far plane at infinity is left out.
        Some(Polytope::new(plane(w - z).into_iter().chain(sides)))
    }

    /// Returns how many pixels long one world unit appears on screen. The unit is measured at the
    /// point `world`, perpendicular to the view direction.
    #[doc(alias = "pixelSize")]
    pub fn pixels_per_unit(&self, world: Point3<f64>) -> f64 {
        let pixel_scale = |axis: usize| {
            let row = self.projection.row(axis).columns(0, 2) * self.view.fixed_view::<2, 3>(0, 0);
            row.norm() * self.viewport.size[axis] / 2.0
        };
        let mean_scale = pixel_scale(0).hypot(pixel_scale(1)) / std::f64::consts::SQRT_2;
        mean_scale / self.to_clip(world).w.abs()
    }

    /// Returns the direction from a world point to the viewer.
    ///
    /// For a perspective camera, the direction points at the eye. For an orthographic camera, it is
    /// opposite to the view direction.
    pub fn toward_viewer(&self, world: Point3<f64>) -> Unit<Vector3<f64>> {
        let has_perspective = self.projection.m43 != 0.0;
        let to_eye = direction(self.eye - world).filter(|_| has_perspective);
        let back = || direction(self.axis(2));
        to_eye.or_else(back).unwrap_or(Vector3::z_axis())
    }

    /// Returns one of the camera's axes in world space: 0 is right, 1 is up and 2 is back.
    pub(crate) fn axis(&self, axis: usize) -> Vector3<f64> {
        self.view.row(axis).transpose().xyz()
    }

    fn to_clip(&self, world: Point3<f64>) -> Vector4<f64> {
        self.projection * transform_point(&self.view, world).to_homogeneous()
    }
}

#[cfg(feature = "serde")]
mod serialize {
    use nalgebra::Matrix4;
    use serde::{Deserialize, Serialize};

    use super::{Camera, Viewport};

    /// A camera's serialised form, which leaves out the eye that follows from the view.
    #[derive(Serialize, Deserialize)]
    pub(super) struct Fields {
        view: Matrix4<f64>,
        projection: Matrix4<f64>,
        viewport: Viewport,
    }

    impl From<Camera> for Fields {
        fn from(camera: Camera) -> Self {
            Self {
                view: camera.view,
                projection: camera.projection,
                viewport: camera.viewport,
            }
        }
    }

    impl From<Fields> for Camera {
        fn from(fields: Fields) -> Self {
            Self::new(fields.viewport, fields.projection).with_view(fields.view)
        }
    }
}
