//! What the ray caster and the viewer share, so that they show the same. It is no part of the public API.
//!
//! Colours are sRGB throughout, as in OSG, and only light is summed linearly.

use nalgebra::{Matrix3, Unit, Vector3};
use osgish_core::{
    Alpha, Cull, Culling, Draw, Flow, Geometry, Lighting, Mapping, Scene, Texture, TextureMode,
    Traversal, Visit, Visitor,
};

use crate::RenderError;

pub type Rgb = Vector3<f64>;

pub const ZENITH: Rgb = Rgb::new(0.33, 0.53, 0.83);
pub const HORIZON: Rgb = Rgb::new(0.85, 0.90, 0.95);
pub const NADIR: Rgb = Rgb::new(0.13, 0.19, 0.29);

pub const SUNLIGHT: Rgb = Rgb::new(0.80, 0.72, 0.58);
pub const LIGHT_FROM_ABOVE: Rgb = Rgb::new(0.15, 0.19, 0.27);
pub const LIGHT_FROM_BELOW: Rgb = Rgb::new(0.06, 0.055, 0.05);
/// No shadow stops these two, so they keep shapes clear indoors.
pub const LIGHT_FROM_THE_SUNS_SIDE: Rgb = Rgb::new(0.20, 0.19, 0.16);
pub const LIGHT_FROM_THE_EYE: Rgb = Rgb::new(0.12, 0.12, 0.12);
pub const GAMMA: f64 = 2.2;

/// East, north and up.
pub const TO_THE_SUN: Vector3<f64> = Vector3::new(-0.66, -0.44, 0.61);

/// Of what has no colour and no texture.
const PLASTER: [f64; 4] = [0.87, 0.84, 0.78, 1.0];
/// What is less opaque than this does not hide what is behind it.
const LEAST_OPACITY: f64 = 0.02;

pub(crate) const MAX_INSTANCES: usize = 2_000_000;

/// The most that one pixel takes: 8 bytes of colour and depth, and 3 in the finished image.
const BYTES_PER_PIXEL: u64 = 11;

/// Refuses a picture unless `fits` accepts the bytes that drawing it takes.
pub fn check_memory(
    [width, height]: [u32; 2],
    fits: impl FnOnce(u64) -> bool,
) -> Result<(), RenderError> {
    if !fits(u64::from(width) * u64::from(height) * BYTES_PER_PIXEL) {
        return Err(RenderError::OutOfMemory { width, height });
    }
    Ok(())
}

/// East, north and up as columns. At a pole, and on a flat world, those are x, y and z.
pub fn enu_frame(up: Unit<Vector3<f64>>) -> Matrix3<f64> {
    let east = Vector3::z().cross(&up).try_normalize(1e-12);
    let east = east.unwrap_or(Vector3::x());
    Matrix3::from_columns(&[east, up.cross(&east), *up])
}

/// A draw's material, with nothing left unset.
#[derive(Clone, Debug)]
pub struct ResolvedMaterial {
    /// It multiplies the vertices' colours and the texture.
    pub color: [f64; 4],
    pub uses_vertex_colors: bool,
    pub texture: Option<Texture>,
    pub texture_mode: TextureMode,
    pub mapping: Mapping,
    pub culling: Culling,
    pub lighting: Lighting,
    /// Nothing is drawn where alpha is less.
    pub cutoff: f64,
    /// Whether what is drawn lets anything through.
    pub blends: bool,
}

impl ResolvedMaterial {
    pub fn from_draw(draw: &Draw) -> Self {
        let (material, geometry) = (draw.material(), draw.geometry());
        let mapping = material.mapping().unwrap_or_default();
        let is_mapped = mapping == Mapping::Sphere || geometry.uv(0).is_some();
        let texture = material.texture().filter(|_| is_mapped).cloned();
        let is_bare = texture.is_none() && geometry.color(0).is_none();
        let (cutoff, blends) = match material.alpha() {
            Some(Alpha::Cutout(cutoff)) => (cutoff, false),
            Some(Alpha::Blend) => (LEAST_OPACITY, true),
            _ => (0.0, false),
        };
        Self {
            color: (material.color()).unwrap_or(if is_bare { PLASTER } else { [1.0; 4] }),
            uses_vertex_colors: material.uses_vertex_colors(),
            texture_mode: texture
                .as_ref()
                .and(material.texture_mode())
                .unwrap_or_default(),
            texture,
            mapping,
            culling: draw.culling(),
            lighting: material.lighting().unwrap_or_default(),
            cutoff,
            blends,
        }
    }

    pub fn culls_front(&self) -> bool {
        matches!(self.culling, Culling::Front | Culling::Both)
    }

    pub fn culls_back(&self) -> bool {
        matches!(self.culling, Culling::Back | Culling::Both)
    }

    /// Returns the colour of a vertex, or `None` if it has none or that does not show.
    pub(crate) fn vertex_color(&self, geometry: &Geometry, vertex: u32) -> Option<[f64; 4]> {
        geometry.color(vertex).filter(|_| self.uses_vertex_colors)
    }

    pub(crate) fn opacity(&self, alpha: f64) -> f64 {
        match alpha {
            _ if alpha < self.cutoff => 0.0,
            _ if self.blends => alpha.min(1.0),
            _ => 1.0,
        }
    }
}

/// Has `cull` visit the scene, unless that makes too long a list.
pub fn cull_scene(scene: &Scene, cull: Cull) -> Result<Cull, RenderError> {
    struct Limited(Cull);

    impl Visitor for Limited {
        fn traversal(&self) -> Traversal {
            self.0.traversal()
        }

        fn enter_node(&mut self, visit: &Visit<'_>) -> Flow {
            match self.0.draws().len() {
                ..=MAX_INSTANCES => visit.dispatch(&mut self.0),
                _ => Flow::Stop,
            }
        }

        fn leave_node(&mut self, visit: &Visit<'_>) {
            self.0.leave_node(visit);
        }
    }

    let mut limited = Limited(cull);
    scene.accept(&mut limited);
    let is_whole = limited.0.draws().len() <= MAX_INSTANCES;
    (is_whole.then_some(limited.0)).ok_or(RenderError::TooManyInstances)
}

/// The world's draws, and then each layer's.
pub fn split_layers(draws: &[Draw]) -> impl DoubleEndedIterator<Item = &[Draw]> {
    draws.chunk_by(|a, b| std::ptr::eq(a.camera(), b.camera()))
}

/// A number to nine digits, which tell centimetres apart on a globe.
pub fn format_number(number: f64) -> String {
    // Adding 0 clears a minus zero.
    let rounded = format!("{number:.8e}").parse().unwrap_or(number) + 0.0;
    format!("{rounded:?}").trim_end_matches(".0").into()
}
