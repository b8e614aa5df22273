//! One camera's draws as a scene of their own, in which levels are chosen and billboards turned.

use nalgebra::{Matrix4, Point2, Point3, Vector3, Vector4};
use osgish_core::internal::InverseAffine;
use osgish_core::{Camera, Draw, Geometry, Lighting, Node, NodeMask, Scene, Transform, Viewport};
use osgish_intersect::{Hit, LineSegment, Query};

use super::surface::{Shading, Surface};
use super::{Daylight, Textures};
use crate::shading::Rgb;

/// Of what throws no shadow. Its other bits are clear.
const SHADOWLESS: NodeMask = NodeMask::from_bits_retain(1);

/// A shadow's ray starts off the surface by this share of the distance from the eye…
const CLEARANCE: f64 = 1e-5;
/// …and by this of the coordinates, for their rounding.
const ROUNDING: f64 = 1e-13;

/// A runaway instance can make the scene's box infinite, but a ray's length must be safe to square.
const MAX_RAY_LENGTH: f64 = 1e150;

pub(super) struct Layer<'a> {
    /// Each drawable's user data is its index among the surfaces.
    scene: Scene,
    surfaces: Vec<Surface<'a>>,
    camera: &'a Camera,
    rays: Rays,
    daylight: &'a Daylight,
    /// No ray from the eye or from a surface needs to be longer.
    reach: f64,
}

impl<'a> Layer<'a> {
    pub(super) fn new(draws: &'a [Draw], daylight: &'a Daylight, textures: &'a Textures) -> Self {
        let surfaces = Vec::from_iter(draws.iter().map(|draw| Surface::new(draw, textures)));
        let mut scene = Scene::new();
        for (index, (draw, surface)) in draws.iter().zip(&surfaces).enumerate() {
            // A painted sky must not put out the sun.
            let is_backdrop = surface.paint.lighting == Lighting::Unlit && surface.is_opaque();
            let mask = if is_backdrop {
                SHADOWLESS
            } else {
                NodeMask::ALL
            };
            let (geometry, matrix) = hittable(draw);
            let drawable = Node::new(geometry).with_mask(mask);
            (scene.add(scene.root(), Transform::new(matrix)))
                .and_then(|place| scene.add(place, drawable.with_data(index)))
                .expect("a group holds anything");
        }
        Query::new(&scene).prepare();
        let camera = draws[0].camera();
        let reach = scene.root_node().bounding_box().map_or(0.0, |bounds| {
            (bounds.center() - camera.eye()).norm() + 3.0 * bounds.half_size().norm()
        });
        let reach = reach.min(MAX_RAY_LENGTH);
        Self {
            scene,
            surfaces,
            camera,
            rays: Rays::new(camera),
            daylight,
            reach,
        }
    }

    /// The colour at a place in the window, and the nearness of what hides most that is behind it.
    pub(super) fn sample(&self, pixel: Point2<f64>, behind: Rgb) -> (Rgb, f64) {
        let Some(ray) = self.rays.through(pixel, self.reach) else {
            return (behind, 0.0);
        };
        let (query, to_eye) = (Query::new(&self.scene), (ray.start - ray.end).normalize());
        let (mut color, mut clear, mut screen) = (Rgb::zeros(), 1.0, None);
        let is_culled = |hit: &Hit| self.surface(hit).is_culled(hit, to_eye);
        let hides_the_rest = |hit: &Hit| self.surface(hit).is_opaque() && !is_culled(hit);
        let hits = hits(query.nearest_hit(ray), hides_the_rest, || {
            query.all_hits(ray)
        });
        for hit in hits.filter(|hit| !is_culled(hit)) {
            let (own, opacity) = self.shade(&hit, to_eye);
            color += own * (clear * opacity);
            clear *= 1.0 - opacity;
            screen = screen.or((clear < 0.5).then(|| hit.world_point()));
            if clear == 0.0 {
                break;
            }
        }
        let window = screen.and_then(|it| self.camera.project(it));
        (color + behind * clear, window.map_or(0.0, |it| 1.0 - it.z))
    }

    fn shade(&self, hit: &Hit, to_eye: Vector3<f64>) -> (Rgb, f64) {
        let surface = self.surface(hit);
        let (normal, raised) = surface.shape(hit, to_eye);
        let Shading {
            diffuse,
            unlit,
            opacity,
        } = surface.shading(hit, normal, to_eye);
        if surface.paint.lighting == Lighting::Unlit || opacity == 0.0 {
            return ((diffuse + unlit).inf(&Rgb::repeat(1.0)), opacity);
        }
        let sun = match normal.dot(&self.daylight.to_sun) > 0.0 {
            true => self.sunshine(raised, normal),
            false => 0.0,
        };
        let lit = diffuse.component_mul(&self.daylight.light(normal, to_eye, sun)) + unlit;
        (lit.inf(&Rgb::repeat(1.0)), opacity)
    }

    /// The share of the sun that reaches a point.
    fn sunshine(&self, point: Point3<f64>, normal: Vector3<f64>) -> f64 {
        let gap = CLEARANCE * (point - self.camera.eye()).norm() + ROUNDING * point.coords.amax();
        let (start, to_sun) = (point + normal * gap, self.daylight.to_sun);
        let ray = LineSegment::new(start, start + to_sun * self.reach);
        let query = Query::new(&self.scene).with_mask(!SHADOWLESS);
        let is_opaque = |hit: &Hit| self.surface(hit).is_opaque();
        hits(query.any_hit(ray), is_opaque, || query.all_hits(ray))
            .map(|hit| 1.0 - self.surface(&hit).shading(&hit, -to_sun, -to_sun).opacity)
            .product()
    }

    fn surface(&self, hit: &Hit) -> &Surface<'a> {
        let node = self.scene.node(hit.drawable()).ok();
        &self.surfaces[*node
            .and_then(|it| it.data::<usize>())
            .expect("each has its index")]
    }
}

/// Returns the first hit alone, unless something may show through it.
fn hits(
    first: Option<Hit>,
    hides_the_rest: impl Fn(&Hit) -> bool,
    all: impl Fn() -> Vec<Hit>,
) -> impl Iterator<Item = Hit> {
    let (first, all) = match first {
        Some(first) if !hides_the_rest(&first) => (None, all()),
        first => (first, Vec::new()),
    };
    first.into_iter().chain(all)
}

/// Nothing is hit under a matrix that flattens it, so that one is applied beforehand.
fn hittable(draw: &Draw) -> (Geometry, Matrix4<f64>) {
    let (geometry, matrix) = (draw.geometry(), draw.matrix());
    let flattened = (InverseAffine::new(&matrix).is_none())
        .then(|| geometry.map_vertices(|it| matrix.transform_point(&it)));
    match flattened {
        Some(Ok(flattened)) => (flattened, Matrix4::identity()),
        _ => (geometry.clone(), matrix),
    }
}

/// [`Camera::unproject`] with its matrices inverted beforehand.
pub(super) struct Rays {
    viewport: Viewport,
    from_clip: Matrix4<f64>,
    to_world: Matrix4<f64>,
}

impl Rays {
    pub(super) fn new(camera: &Camera) -> Self {
        Self {
            viewport: camera.viewport(),
            from_clip: camera.projection().try_inverse().unwrap_or_default(),
            to_world: camera.view().try_inverse().unwrap_or_default(),
        }
    }

    /// From the near plane to the far one or, if that is farther, at least to a length from the eye.
    pub(super) fn through(&self, pixel: Point2<f64>, length: f64) -> Option<LineSegment> {
        let share = (pixel - self.viewport.corner).component_div(&self.viewport.size);
        let clip = |depth| Vector4::new(2.0 * share.x - 1.0, 2.0 * share.y - 1.0, depth, 1.0);
        let [near, far] = [-1.0, 1.0].map(|depth| self.from_clip * clip(depth));
        // The far one may be at infinity, where its last number is 0.
        let toward = (self.to_world).transform_vector(&(far.xyz() - near.xyz() * (far.w / near.w)));
        let start = self.to_world.transform_point(&(near.xyz() / near.w).into());
        let length = length + (near.xyz() / near.w).norm();
        let span = toward * (length / toward.norm()).min(far.w.abs().recip());
        (share.min() >= 0.0 && share.max() <= 1.0).then(|| LineSegment::new(start, start + span))
    }
}
