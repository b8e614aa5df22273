//! Traces primary rays and shadow rays through one *layer*: the [`Draw`]s that share a camera. The
//! world is one layer, and each camera node (such as a HUD) adds another.
//!
//! The cull traversal has already chosen the levels of detail and rotated the billboards. The draws
//! are copied into a flat scene, so that an ordinary [`Query`] hits exactly what the camera shows.

use nalgebra::{Matrix4, Point2, Point3, Vector3};
use osgish_core::internal::InverseAffine;
use osgish_core::{Camera, Draw, Geometry, Lighting, Node, NodeMask, Scene, Transform};
use osgish_intersect::{Hit, LineSegment, Query};

use super::camera_rays::CameraRays;
use super::daylight::Daylight;
use super::surface::{Surface, SurfaceColor};
use super::textures::TextureCache;
use crate::shading::Rgb;

/// The mask of a drawable that casts no shadow. Shadow rays use the complement of this mask.
const NO_SHADOW_MASK: NodeMask = NodeMask::from_bits_retain(1);

/// The offset of a shadow ray's origin from its surface, as a fraction of the distance to the eye.
const SHADOW_BIAS: f64 = 1e-5;
/// A second offset for a shadow ray's origin, to allow for rounding error. It is a fraction of the
/// surface point's largest coordinate.
const SHADOW_ROUNDING_BIAS: f64 = 1e-13;

/// The maximum length of a ray. This limit keeps the squared length finite, even if a distant
/// instance makes the scene's bounding box infinite.
const MAX_RAY_LENGTH: f64 = 1e150;

/// The transmittance threshold that decides which hit supplies a pixel's depth-buffer value. Each
/// translucent surface that a ray passes through lowers the ray's transmittance. The depth comes
/// from the first hit after which the transmittance is below this value.
const DEPTH_TRANSMITTANCE_THRESHOLD: f64 = 0.5;

/// One camera's draws, prepared for ray casting.
pub(super) struct Layer<'a> {
    /// The flat scene. Each drawable's user data is its index in `surfaces`.
    scene: Scene,
    surfaces: Vec<Surface<'a>>,
    camera: &'a Camera,
    camera_rays: CameraRays,
    daylight: &'a Daylight,
    /// A length that takes a ray out of the scene, whether it starts at the eye or on a surface.
    ray_length: f64,
}

impl<'a> Layer<'a> {
    /// Builds the flat scene and its BVHs. `draws` must not be empty, and must share one camera.
    pub(super) fn new(
        draws: &'a [Draw],
        daylight: &'a Daylight,
        textures: &'a TextureCache,
    ) -> Self {
        let surfaces: Vec<Surface<'_>> = draws
            .iter()
            .map(|draw| Surface::new(draw, textures))
            .collect();

        let mut scene = Scene::new();
        for (index, (draw, surface)) in draws.iter().zip(&surfaces).enumerate() {
            // An unlit, opaque surface may be a sky dome, which would block the sun. Such surfaces
            // therefore cast no shadow.
            let is_backdrop = surface.material.lighting == Lighting::Unlit && surface.is_opaque();
            let mask = if is_backdrop {
                NO_SHADOW_MASK
            } else {
                NodeMask::ALL
            };
            let (geometry, matrix) = bake_singular_matrix(draw);
            let drawable = Node::new(geometry).with_mask(mask).with_data(index);
            scene
                .add(scene.root(), Transform::new(matrix))
                .and_then(|transform| scene.add(transform, drawable))
                .expect("groups and transforms accept any child");
        }
        Query::new(&scene).prepare();

        let camera = draws[0].camera();
        let ray_length = scene.root_node().bounding_box().map_or(0.0, |bounds| {
            (bounds.center() - camera.eye()).norm() + 3.0 * bounds.half_size().norm()
        });
        Self {
            scene,
            surfaces,
            camera,
            camera_rays: CameraRays::new(camera),
            daylight,
            ray_length: ray_length.min(MAX_RAY_LENGTH),
        }
    }

    /// Traces the ray through a window position, and returns its colour and its reversed depth,
    /// which is 1 at the near plane and 0 at the far plane.
    ///
    /// The hits are composited front to back, over `background`. The depth is 0 if at least half of
    /// the background shows through.
    pub(super) fn sample(&self, position: Point2<f64>, background: Rgb) -> (Rgb, f64) {
        let Some(ray) = self.camera_rays.through(position, self.ray_length) else {
            return (background, 0.0);
        };
        let query = Query::new(&self.scene);
        let to_eye = (ray.start - ray.end).normalize();
        let is_culled = |hit: &Hit| self.surface(hit).is_culled(hit, to_eye);
        let blocks_ray = |hit: &Hit| self.surface(hit).is_opaque() && !is_culled(hit);
        let hits = hits_to_composite(query.nearest_hit(ray), blocks_ray, || query.all_hits(ray));

        let mut color = Rgb::zeros();
        let mut transmittance = 1.0;
        let mut depth_point = None;
        for hit in hits.filter(|hit| !is_culled(hit)) {
            let (hit_color, opacity) = self.shade(&hit, to_eye);
            color += hit_color * (transmittance * opacity);
            transmittance *= 1.0 - opacity;
            if depth_point.is_none() && transmittance < DEPTH_TRANSMITTANCE_THRESHOLD {
                depth_point = Some(hit.world_point());
            }
            if transmittance == 0.0 {
                break;
            }
        }

        let reversed_depth = depth_point
            .and_then(|point| self.camera.project(point))
            .map_or(0.0, |window_point| 1.0 - window_point.z);
        (color + background * transmittance, reversed_depth)
    }

    /// Returns the lit colour and the opacity of a hit.
    fn shade(&self, hit: &Hit, to_eye: Vector3<f64>) -> (Rgb, f64) {
        let surface = self.surface(hit);
        let (normal, shadow_origin) = surface.normal_and_shadow_origin(hit, to_eye);
        let SurfaceColor {
            diffuse,
            emissive,
            opacity,
        } = surface.color(hit, normal, to_eye);
        if surface.material.lighting == Lighting::Unlit || opacity == 0.0 {
            return ((diffuse + emissive).inf(&Rgb::repeat(1.0)), opacity);
        }

        let faces_sun = normal.dot(&self.daylight.to_sun) > 0.0;
        let sun_visibility = if faces_sun {
            self.sun_visibility(shadow_origin, normal)
        } else {
            0.0
        };
        let light = self.daylight.light(normal, to_eye, sun_visibility);
        let lit = diffuse.component_mul(&light) + emissive;
        (lit.inf(&Rgb::repeat(1.0)), opacity)
    }

    /// Casts a shadow ray, and returns the fraction of the sunlight that reaches a point.
    fn sun_visibility(&self, point: Point3<f64>, normal: Vector3<f64>) -> f64 {
        let bias = SHADOW_BIAS * (point - self.camera.eye()).norm()
            + SHADOW_ROUNDING_BIAS * point.coords.amax();
        let start = point + normal * bias;
        let to_sun = self.daylight.to_sun;
        let ray = LineSegment::new(start, start + to_sun * self.ray_length);

        let query = Query::new(&self.scene).with_mask(!NO_SHADOW_MASK);
        let is_opaque = |hit: &Hit| self.surface(hit).is_opaque();
        hits_to_composite(query.any_hit(ray), is_opaque, || query.all_hits(ray))
            .map(|hit| 1.0 - self.surface(&hit).color(&hit, -to_sun, -to_sun).opacity)
            .product()
    }

    fn surface(&self, hit: &Hit) -> &Surface<'a> {
        let index = self
            .scene
            .node(hit.drawable())
            .ok()
            .and_then(|node| node.data::<usize>())
            .expect("every drawable in a layer stores the index of its surface");
        &self.surfaces[*index]
    }
}

/// Returns the hits that can affect a ray's colour.
///
/// If `first_hit` blocks the ray, no other hit matters, and the slower `all_hits` is not called.
fn hits_to_composite(
    first_hit: Option<Hit>,
    blocks_ray: impl Fn(&Hit) -> bool,
    all_hits: impl Fn() -> Vec<Hit>,
) -> impl Iterator<Item = Hit> {
    let (single_hit, many_hits) = match first_hit {
        Some(hit) if !blocks_ray(&hit) => (None, all_hits()),
        blocking_hit => (blocking_hit, Vec::new()),
    };
    single_hit.into_iter().chain(many_hits)
}

/// Returns a draw's geometry and world matrix, with the matrix baked into the vertices if it is
/// singular.
///
/// A singular matrix flattens its geometry, as a scale of 0 on one axis does. The flattened
/// geometry must still be drawn, but queries never hit geometry under such a matrix.
fn bake_singular_matrix(draw: &Draw) -> (Geometry, Matrix4<f64>) {
    let geometry = draw.geometry();
    let matrix = draw.matrix();
    if InverseAffine::new(&matrix).is_none()
        && let Ok(baked) = geometry.map_vertices(|vertex| matrix.transform_point(&vertex))
    {
        return (baked, Matrix4::identity());
    }
    (geometry.clone(), matrix)
}
