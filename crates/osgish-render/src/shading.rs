//! The lighting constants and material defaults, which the ray caster and the viewer share so
//! that their pictures match.
//!
//! Surface and sky colours stay in sRGB throughout, as in OSG. Only the lights are linear: they are
//! summed, and the sum is gamma-encoded before it multiplies a surface's colour.

use nalgebra::Vector3;
use osgish_core::{Alpha, Culling, Draw, Geometry, Lighting, Mapping, Texture, TextureMode};

/// A colour or a light's intensity, as red, green and blue.
pub type Rgb = Vector3<f64>;

/// The background colour straight up.
pub const ZENITH_COLOR: Rgb = Rgb::new(0.33, 0.53, 0.83);
/// The background colour at the horizon.
pub const HORIZON_COLOR: Rgb = Rgb::new(0.85, 0.90, 0.95);
/// The background colour straight down.
pub const NADIR_COLOR: Rgb = Rgb::new(0.13, 0.19, 0.29);

/// Direct light from the sun, which is the only light that casts shadows.
pub const SUNLIGHT: Rgb = Rgb::new(0.80, 0.72, 0.58);
/// The ambient light on a surface that faces straight up.
pub const SKY_AMBIENT: Rgb = Rgb::new(0.15, 0.19, 0.27);
/// The ambient light on a surface that faces straight down.
pub const GROUND_AMBIENT: Rgb = Rgb::new(0.06, 0.055, 0.05);
/// Soft light from the sun's direction. Shadows do not block it, so shapes stay clear indoors.
pub const FILL_LIGHT: Rgb = Rgb::new(0.20, 0.19, 0.16);
/// Light from the camera. Shadows do not block it, so shapes stay clear indoors.
pub const HEADLIGHT: Rgb = Rgb::new(0.12, 0.12, 0.12);
/// The gamma that encodes the sum of the lights, as an approximation of sRGB.
pub const GAMMA: f64 = 2.2;

/// The direction towards the sun, in the east-north-up frame. It is not quite a unit vector.
pub const SUN_DIRECTION: Vector3<f64> = Vector3::new(-0.66, -0.44, 0.61);

/// The off-white of a surface that has no material colour, no vertex colours and no texture.
const DEFAULT_COLOR: [f64; 4] = [0.87, 0.84, 0.78, 1.0];
/// The alpha cutoff of blended materials. Anything more transparent than this is not drawn.
const MIN_BLENDED_ALPHA: f64 = 0.02;

/// The material of a [`Draw`], with a default for every setting that the scene leaves unset.
#[derive(Clone, Debug)]
pub struct ResolvedMaterial {
    /// The base RGBA colour, which multiplies the vertex colours and the texture.
    pub color: [f64; 4],
    /// Whether the geometry's vertex colours are applied.
    pub uses_vertex_colors: bool,
    /// The texture, or `None` if the material has none or the geometry lacks the UVs to map it.
    pub texture: Option<Texture>,
    /// The rule for combining the texture with the colour.
    pub texture_mode: TextureMode,
    /// The source of the texture coordinates.
    pub mapping: Mapping,
    /// The faces that are culled.
    pub culling: Culling,
    /// Whether the lights affect the surface.
    pub lighting: Lighting,
    /// The alpha below which the surface is not drawn. It is 0 for an opaque material.
    pub alpha_cutoff: f64,
    /// Whether the surface is alpha-blended with whatever lies behind it.
    pub is_blended: bool,
}

impl ResolvedMaterial {
    /// Resolves the material of a draw.
    pub fn from_draw(draw: &Draw) -> Self {
        let material = draw.material();
        let geometry = draw.geometry();

        let mapping = material.mapping().unwrap_or_default();
        let can_map_texture = mapping == Mapping::Sphere || geometry.uv(0).is_some();
        let texture = material.texture().filter(|_| can_map_texture).cloned();
        let texture_mode = if texture.is_some() {
            material.texture_mode().unwrap_or_default()
        } else {
            TextureMode::default()
        };

        let fallback_color = if texture.is_none() && geometry.color(0).is_none() {
            DEFAULT_COLOR
        } else {
            [1.0; 4]
        };
        let (alpha_cutoff, is_blended) = match material.alpha() {
            Some(Alpha::Cutout(cutoff)) => (cutoff, false),
            Some(Alpha::Blend) => (MIN_BLENDED_ALPHA, true),
            _ => (0.0, false),
        };
        Self {
            color: material.color().unwrap_or(fallback_color),
            uses_vertex_colors: material.uses_vertex_colors(),
            texture,
            texture_mode,
            mapping,
            culling: draw.culling(),
            lighting: material.lighting().unwrap_or_default(),
            alpha_cutoff,
            is_blended,
        }
    }

    /// Returns whether front faces are culled.
    pub fn culls_front(&self) -> bool {
        matches!(self.culling, Culling::Front | Culling::Both)
    }

    /// Returns whether back faces are culled.
    pub fn culls_back(&self) -> bool {
        matches!(self.culling, Culling::Back | Culling::Both)
    }

    /// Returns a vertex's colour, or `None` if it has none or the material ignores vertex colours.
    pub(crate) fn vertex_color(&self, geometry: &Geometry, vertex: u32) -> Option<[f64; 4]> {
        geometry.color(vertex).filter(|_| self.uses_vertex_colors)
    }

    /// Converts an alpha value to an opacity, by applying the cutoff and the blend setting.
    pub(crate) fn opacity(&self, alpha: f64) -> f64 {
        if alpha < self.alpha_cutoff {
            0.0
        } else if self.is_blended {
            alpha.min(1.0)
        } else {
            1.0
        }
    }
}
