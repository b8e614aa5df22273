use nalgebra::{Point2, Point3, Vector2};
use osgish_core::{Camera, PrimitiveKind};

use super::Selection;
use crate::hit::{Hit, HitLimit};
use crate::query::Query;
use crate::segment::LineSegment;
use crate::triangle::distance::clamped_ratio;

impl Query<'_> {
    /// What a camera shows at a pixel, the frontmost first: the triangles that are right there,
    /// and the lines and points within `tolerance` pixels, if that is over 0.
    ///
    /// Levels of detail and billboards are as a [`Cull`](osgish_core::Cull) has them. Hits in a
    /// [camera's layer](osgish_core::CameraNode) come before the world's, in that layer's
    /// coordinates. Ratios run from the near plane to the far one or, with none, to beyond the scene.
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
        self.in_each_layer(camera, [pixel, pixel], |layer, camera, _| {
            let mut segment = LineSegment::through_pixel(camera, pixel)?;
            if camera
                .unproject(Point3::new(pixel.x, pixel.y, 1.0))
                .is_none()
            {
                let unit = segment.direction().normalize();
                segment.end = segment.start + unit * self.ray_exit_distance(segment.start, unit);
            }
            let mut hits = layer.all_hits(segment);
            if tolerance > 0.0 {
                layer.add_near_pixel(camera, pixel, tolerance, &segment, &mut hits);
                Hit::sort_by(&mut hits, self.scene(), |hit| (hit.ratio, hit));
            }
            Some(hits)
        })
    }

    /// [Selects](Self::select) what a camera shows in the rectangle between two pixels, hidden or
    /// not. Layers, levels and billboards are as for [`pick`](Self::pick).
    #[doc(alias = "PolytopeIntersector")]
    pub fn select_rectangle(
        &self,
        camera: &Camera,
        corners: [impl Into<Point2<f64>>; 2],
        kinds: &[PrimitiveKind],
    ) -> Vec<Selection> {
        self.in_each_layer(
            camera,
            corners.map(Into::into),
            |layer, camera, [low, high]| {
                Some(layer.select(&camera.frustum_between(low, high)?, kinds))
            },
        )
    }

    /// Asks each layer, from the top one down, about what its viewport has of a rectangle.
    fn in_each_layer<T>(
        &self,
        camera: &Camera,
        [a, b]: [Point2<f64>; 2],
        ask: impl Fn(&Query<'_>, &Camera, [Point2<f64>; 2]) -> Option<Vec<T>>,
    ) -> Vec<T> {
        let layers = self.context(HitLimit::All).camera_layers(camera);
        let buffer = layers.into_iter().rev().filter_map(|options| {
            let camera = options.traversal.camera()?.clone();
            let viewport = camera.viewport();
            let low = a.inf(&b).sup(&viewport.corner);
            let high = a.sup(&b).inf(&(viewport.corner + viewport.size));
            let is_shown = low <= high && !(a + b.coords).coords.sum().is_nan();
            is_shown.then(|| ask(&self.with_options(options), &camera, [low, high]))?
        });
        buffer.flatten().collect()
    }

    fn add_near_pixel(
        &self,
        camera: &Camera,
        pixel: Point2<f64>,
        tolerance: f64,
        segment: &LineSegment,
        hits: &mut Vec<Hit>,
    ) {
        let reach = Vector2::repeat(tolerance.min(camera.viewport().size.sum()));
        let Some(region) = camera.frustum_between(pixel - reach, pixel + reach) else {
            return;
        };
        let kinds = [PrimitiveKind::Line, PrimitiveKind::Point];
        self.for_each_clipped(&region, &kinds, |candidate, ends| {
            let ends = [ends[0], ends[ends.len() - 1]];
            if let Some((point, miss)) = nearest_on_screen(camera, ends, pixel)
                && miss <= tolerance
            {
                let span = segment.direction();
                let ratio = clamped_ratio(span.dot(&(point - segment.start)), span.norm_squared());
                hits.push(candidate.hit(ratio, point));
            }
        });
    }
}

/// The point of a line that appears nearest to a pixel, and how many pixels off that is.
fn nearest_on_screen(
    camera: &Camera,
    [a, b]: [Point3<f64>; 2],
    pixel: Point2<f64>,
) -> Option<(Point3<f64>, f64)> {
    let (from, to) = (camera.project(a)?.xy(), camera.project(b)?.xy());
    let on_screen = clamped_ratio((to - from).dot(&(pixel - from)), (to - from).norm_squared());
    // In perspective, the nearer end takes up more of the screen.
    let weight_of_a = (1.0 - on_screen) * camera.pixels_per_unit(a);
    let weight_of_b = on_screen * camera.pixels_per_unit(b);
    let point = a + (b - a) * clamped_ratio(weight_of_b, weight_of_a + weight_of_b);
    Some((point, (from.lerp(&to, on_screen) - pixel).norm()))
}
