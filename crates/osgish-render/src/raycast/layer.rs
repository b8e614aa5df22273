//! Traces primary rays and shadow rays through one *layer*: the [`Draw`]s that share a camera. The
//! world is one layer, and each camera node (such as a HUD) adds another.
//!
//! The cull traversal has already chosen the levels of detail and rotated the billboards. The draws
//! are copied into a flat scene, so that an ordinary [`Query`] hits exactly what the camera shows.

use std::borrow::Cow;
use std::iter::zip;

use nalgebra::{Matrix4, Point2, Point3, Vector3};
use osgish_core::internal::InverseAffine;
use osgish_core::{Camera, Draw, Geometry, Lighting, Node, NodeMask, Scene, Transform};
use osgish_intersect::{Hit, HitLimit, LineSegment, Query};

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

/// The number of fragments above which they are lit before more are found. This bounds the memory
/// that rays through many translucent surfaces take.
const MAX_PENDING_FRAGMENTS: usize = 4096;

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

/// The result of one primary ray.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    /// The colour of the hits, premultiplied by their opacity.
    pub(super) color: Rgb,
    /// The fraction of the background that shows through.
    pub(super) transmittance: f64,
    /// The depth, from 1 at the near plane to 0 at the far plane. It is 0 if at least half of the
    /// background shows through.
    pub(super) reversed_depth: f64,
}

/// A point on a surface that a primary ray sees, before it is lit.
struct Fragment {
    color: SurfaceColor,
    normal: Vector3<f64>,
    to_eye: Vector3<f64>,
    is_lit: bool,
    /// The ray to the sun, if the surface is lit and faces the sun.
    shadow_ray: Option<LineSegment>,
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

    /// Traces the ray through each window position, and composites its hits from front to back.
    ///
    /// The primary rays are cast as one batch and the shadow rays as another, so neighbouring
    /// positions share ray packets.
    pub(super) fn sample(&self, positions: &[Point2<f64>]) -> Vec<Sample> {
        let (sample_indices, rays): (Vec<usize>, Vec<LineSegment>) = positions
            .iter()
            .enumerate()
            .filter_map(|(index, &position)| {
                Some((index, self.camera_rays.through(position, self.ray_length)?))
            })
            .unzip();
        let query = Query::new(&self.scene);
        let nearest_hits = query.batch(&rays, HitLimit::Nearest);

        let mut samples = vec![Sample::TRANSPARENT; positions.len()];
        let mut fragments = Vec::with_capacity(rays.len());
        for ((sample_index, ray), nearest) in zip(zip(sample_indices, rays), &nearest_hits) {
            let to_eye = (ray.start - ray.end).normalize();
            let is_culled = |hit: &Hit| self.surface(hit).is_culled(hit, to_eye);
            let blocks_ray = |hit: &Hit| self.surface(hit).is_opaque() && !is_culled(hit);
            let hits = hits_to_composite(&query, ray, nearest, blocks_ray);

            let sample = &mut samples[sample_index];
            for hit in hits.iter().filter(|hit| !is_culled(hit)) {
                let fragment = self.fragment(hit, to_eye);
                let opacity = fragment.color.opacity;
                let in_front = sample.transmittance;
                if opacity != 0.0 {
                    fragments.push((sample_index, in_front * opacity, fragment));
                }
                sample.transmittance *= 1.0 - opacity;
                let threshold = DEPTH_TRANSMITTANCE_THRESHOLD;
                if in_front >= threshold && sample.transmittance < threshold {
                    let window_point = self.camera.project(hit.world_point());
                    sample.reversed_depth = window_point.map_or(0.0, |point| 1.0 - point.z);
                }
                if sample.transmittance == 0.0 {
                    break;
                }
            }
            if fragments.len() > MAX_PENDING_FRAGMENTS {
                self.light(&mut fragments, &mut samples);
            }
        }
        self.light(&mut fragments, &mut samples);
        samples
    }

    /// Lights the fragments, and moves their colours to the samples. Each fragment comes with the
    /// index of its sample and its weight in that sample.
    fn light(&self, fragments: &mut Vec<(usize, f64, Fragment)>, samples: &mut [Sample]) {
        // Any hit would do for a shadow, but only nearest hits use packets.
        let shadow_rays: Vec<LineSegment> = fragments
            .iter()
            .filter_map(|(_, _, fragment)| fragment.shadow_ray)
            .collect();
        let query = Query::new(&self.scene).with_mask(!NO_SHADOW_MASK);
        let blockers = query.batch(&shadow_rays, HitLimit::Nearest);
        let mut blockers = blockers.iter();
        for (sample_index, weight, fragment) in fragments.drain(..) {
            let sun_visibility = fragment.shadow_ray.map_or(0.0, |ray| {
                self.sun_visibility(&query, ray, blockers.next().unwrap_or_default())
            });
            samples[sample_index].color += fragment.shade(self.daylight, sun_visibility) * weight;
        }
    }

    /// Evaluates the material at a hit.
    fn fragment(&self, hit: &Hit, to_eye: Vector3<f64>) -> Fragment {
        let surface = self.surface(hit);
        let (normal, shadow_origin) = surface.normal_and_shadow_origin(hit, to_eye);
        let color = surface.color(hit, normal, to_eye);
        let is_lit = surface.material.lighting != Lighting::Unlit && color.opacity != 0.0;
        let faces_sun = normal.dot(&self.daylight.to_sun) > 0.0;
        Fragment {
            color,
            normal,
            to_eye,
            is_lit,
            shadow_ray: (is_lit && faces_sun).then(|| self.shadow_ray(shadow_origin, normal)),
        }
    }

    fn shadow_ray(&self, point: Point3<f64>, normal: Vector3<f64>) -> LineSegment {
        let bias = SHADOW_BIAS * (point - self.camera.eye()).norm()
            + SHADOW_ROUNDING_BIAS * point.coords.amax();
        let start = point + normal * bias;
        LineSegment::new(start, start + self.daylight.to_sun * self.ray_length)
    }

    /// Returns the fraction of the sunlight that passes along a shadow ray.
    fn sun_visibility(&self, query: &Query<'_>, ray: LineSegment, nearest: &[Hit]) -> f64 {
        let to_sun = self.daylight.to_sun;
        let is_opaque = |hit: &Hit| self.surface(hit).is_opaque();
        hits_to_composite(query, ray, nearest, is_opaque)
            .iter()
            .map(|hit| 1.0 - self.surface(hit).color(hit, -to_sun, -to_sun).opacity)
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

impl Sample {
    const TRANSPARENT: Self = Self {
        color: Rgb::new(0.0, 0.0, 0.0),
        transmittance: 1.0,
        reversed_depth: 0.0,
    };
}

impl Fragment {
    /// Returns the lit colour, given the fraction of the sunlight that reaches the fragment.
    fn shade(&self, daylight: &Daylight, sun_visibility: f64) -> Rgb {
        let mut color = self.color.diffuse;
        if self.is_lit {
            color.component_mul_assign(&daylight.light(self.normal, self.to_eye, sun_visibility));
        }
        (color + self.color.emissive).inf(&Rgb::repeat(1.0))
    }
}

/// Returns the hits that can affect a ray's colour. `nearest` holds its nearest hit, if it has one.
///
/// If that hit blocks the ray, no other hit matters, and the slower `all_hits` is not called.
fn hits_to_composite<'h>(
    query: &Query<'_>,
    ray: LineSegment,
    nearest: &'h [Hit],
    blocks_ray: impl Fn(&Hit) -> bool,
) -> Cow<'h, [Hit]> {
    match nearest {
        [hit] if !blocks_ray(hit) => query.all_hits(ray).into(),
        _ => nearest.into(),
    }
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
