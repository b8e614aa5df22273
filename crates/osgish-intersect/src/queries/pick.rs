//! Screen-space picking: finds the primitives that a camera shows at a pixel or in a rectangle.

use nalgebra::{Point2, Point3, Vector2};
use osgish_core::{Camera, PrimitiveKind};

use super::Selection;
use crate::hit::{Hit, HitLimit};
use crate::query::Query;
use crate::segment::LineSegment;
use crate::triangle::distance::clamped_ratio;

impl Query<'_> {
    /// Returns the primitives that a camera shows at a pixel, from front to back.
    ///
    /// A triangle is included only if it covers the point `pixel`, whatever the `tolerance`. If
    /// `tolerance` is positive, the lines and points within that many pixels are included too.
    ///
    /// LODs and billboards behave as they do in a [`Cull`](osgish_core::Cull) with the same camera.
    /// A [camera node](osgish_core::CameraNode), such as a HUD, can draw its children as a separate
    /// *layer*. Hits in a layer come before the hits in the main scene, and are in that layer's
    /// coordinates.
    ///
    /// A hit's ratio is 0 at the near plane and 1 at the far plane. If the camera has no far plane,
    /// ratio 1 is a point beyond the scene.
    ///
    /// ```
    /// # use osgish_core::{Camera, Scene, Shape, Viewport};
    /// # use osgish_intersect::Query;
    /// let scene = Scene::with_root(Shape::cuboid([1.0, 1.0, 1.0]).build()?);
    /// let camera = Camera::perspective(Viewport::new(800.0, 600.0), 1.0, 0.1..500.0)
    ///     .looking_at([0.0, -10.0, 0.0], [0.0, 0.0, 0.0], [0.0, 0.0, 1.0]);
    /// let hits = Query::new(&scene).pick(&camera, [410.0, 290.0], 3.0);
    /// assert_eq!(hits[0].world_normal().y, -1.0);
    /// # Ok::<(), osgish_core::GeometryError>(())
    /// ```
    #[doc(alias = "PickVisitor", alias = "computeIntersections")]
    pub fn pick(&self, camera: &Camera, pixel: impl Into<Point2<f64>>, tolerance: f64) -> Vec<Hit> {
        let pixel = pixel.into();
        self.query_each_layer(camera, [pixel, pixel], |layer, camera, _| {
            let mut segment = LineSegment::through_pixel(camera, pixel)?;
            let far_point = camera.unproject(Point3::new(pixel.x, pixel.y, 1.0));
            if far_point.is_none() {
                // The camera has no far plane, so end the segment beyond the scene.
                let unit_dir = segment.direction().normalize();
                let length = self.ray_exit_distance(segment.start, unit_dir);
                segment.end = segment.start + unit_dir * length;
            }

            let mut hits = layer.all_hits(segment);
            if tolerance > 0.0 {
                layer.add_lines_and_points(camera, pixel, tolerance, &segment, &mut hits);
                Hit::sort_by(&mut hits, self.scene(), |hit| (hit.ratio, hit));
            }
            Some(hits)
        })
    }

    /// [Selects](Self::select) the primitives in a screen rectangle, including occluded primitives.
    ///
    /// `corners` are two opposite corners of the rectangle, in pixels. Layers, LODs and billboards
    /// behave as they do in [`pick`](Self::pick).
    #[doc(alias = "PolytopeIntersector")]
    pub fn select_rectangle(
        &self,
        camera: &Camera,
        corners: [impl Into<Point2<f64>>; 2],
        kinds: &[PrimitiveKind],
    ) -> Vec<Selection> {
        let corners = corners.map(Into::into);
        self.query_each_layer(camera, corners, |layer, camera, [min, max]| {
            let frustum = camera.frustum_between(min, max)?;
            Some(layer.select(&frustum, kinds))
        })
    }

    /// Calls `query_layer` for each camera layer from the topmost down, and concatenates the
    /// results.
    ///
    /// `a` and `b` are opposite corners of a screen rectangle, which is clipped to each layer's
    /// viewport. The closure receives the layer's query, the layer's camera and the clipped
    /// rectangle. A layer is skipped if that rectangle is empty.
    fn query_each_layer<T>(
        &self,
        camera: &Camera,
        [a, b]: [Point2<f64>; 2],
        query_layer: impl Fn(&Query<'_>, &Camera, [Point2<f64>; 2]) -> Option<Vec<T>>,
    ) -> Vec<T> {
        let has_nan = (a + b.coords).coords.sum().is_nan();
        let layers = self.context(HitLimit::All).camera_layers(camera);
        let results = layers.into_iter().rev().filter_map(|options| {
            let layer_camera = options.traversal.camera()?.clone();
            let viewport = layer_camera.viewport();
            let min = a.inf(&b).sup(&viewport.corner);
            let max = a.sup(&b).inf(&(viewport.corner + viewport.size));
            if min <= max && !has_nan {
                query_layer(&self.with_options(options), &layer_camera, [min, max])
            } else {
                None
            }
        });
        results.flatten().collect()
    }

    /// Appends a hit for each line and point within `tolerance` pixels of `pixel`. The ratios are
    /// measured along `segment`.
    fn add_lines_and_points(
        &self,
        camera: &Camera,
        pixel: Point2<f64>,
        tolerance: f64,
        segment: &LineSegment,
        hits: &mut Vec<Hit>,
    ) {
        let half_size = Vector2::repeat(tolerance.min(camera.viewport().size.sum()));
        let Some(frustum) = camera.frustum_between(pixel - half_size, pixel + half_size) else {
            return;
        };

        let kinds = [PrimitiveKind::Line, PrimitiveKind::Point];
        self.for_each_clipped(&frustum, &kinds, |candidate, clipped| {
            // A point is treated as a line whose ends coincide.
            let ends = [clipped[0], clipped[clipped.len() - 1]];
            if let Some((point, pixel_distance)) = nearest_on_screen(camera, ends, pixel)
                && pixel_distance <= tolerance
            {
                let direction = segment.direction();
                let projection = direction.dot(&(point - segment.start));
                let ratio = clamped_ratio(projection, direction.norm_squared());
                hits.push(candidate.hit(ratio, point));
            }
        });
    }
}

/// Returns the point on the line from `a` to `b` that appears nearest to `pixel`, and that point's
/// distance from `pixel` on the screen.
fn nearest_on_screen(
    camera: &Camera,
    [a, b]: [Point3<f64>; 2],
    pixel: Point2<f64>,
) -> Option<(Point3<f64>, f64)> {
    let screen_a = camera.project(a)?.xy();
    let screen_b = camera.project(b)?.xy();
    let screen_edge = screen_b - screen_a;
    let projection = screen_edge.dot(&(pixel - screen_a));
    let screen_t = clamped_ratio(projection, screen_edge.norm_squared());
    let pixel_distance = (screen_a.lerp(&screen_b, screen_t) - pixel).norm();

    // Interpolate with perspective correction, since the half of the line that is nearer to the
    // camera looks longer on the screen.
    let weight_a = (1.0 - screen_t) * camera.pixels_per_unit(a);
    let weight_b = screen_t * camera.pixels_per_unit(b);
    let point = a + (b - a) * clamped_ratio(weight_b, weight_a + weight_b);
    Some((point, pixel_distance))
}
