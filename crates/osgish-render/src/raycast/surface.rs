//! What a draw looks like where a ray hits it.

use nalgebra::{Matrix3, Point3, SVector, Vector2, Vector3, Vector4};
use osgish_core::{Draw, Mapping, Texture, TextureMode};
use osgish_intersect::Hit;

use super::textures::{Textures, look_up};
use crate::shading::{ResolvedMaterial, Rgb};

pub(super) struct Surface<'a> {
    draw: &'a Draw,
    pub(super) paint: ResolvedMaterial,
    pixels: Option<&'a Texture>,
    normals_to_world: Matrix3<f64>,
}

/// A surface's colour at one point, before lighting.
pub(super) struct Shading {
    /// The part that light multiplies.
    pub(super) diffuse: Rgb,
    /// The part that shows whatever the light.
    pub(super) unlit: Rgb,
    pub(super) opacity: f64,
}

impl<'a> Surface<'a> {
    pub(super) fn new(draw: &'a Draw, textures: &'a Textures) -> Self {
        let paint = ResolvedMaterial::from_draw(draw);
        let to_local = draw.matrix().fixed_resize::<3, 3>(0.0).try_inverse();
        Self {
            draw,
            pixels: paint.texture.as_ref().and_then(|it| textures.pixels(it)),
            paint,
            normals_to_world: to_local.unwrap_or_default().transpose(),
        }
    }

    pub(super) fn is_opaque(&self) -> bool {
        self.paint.cutoff <= 0.0
    }

    /// Returns whether the face that the eye sees is culled.
    pub(super) fn is_culled(&self, hit: &Hit, to_eye: Vector3<f64>) -> bool {
        if hit.world_normal().dot(&to_eye) > 0.0 {
            self.paint.culls_front()
        } else {
            self.paint.culls_back()
        }
    }

    /// The normal on the eye's side, and the point on the curved surface that the normals suggest.
    /// A shadow's ray starts from there, or facets would shade each other (Hanika, 2021).
    pub(super) fn shape(&self, hit: &Hit, to_eye: Vector3<f64>) -> (Vector3<f64>, Point3<f64>) {
        let (point, geometry) = (hit.world_point(), self.draw.geometry());
        let flat = *hit.world_normal() * hit.world_normal().dot(&to_eye).signum();
        let normal = |vertex| {
            let normal = (self.normals_to_world * geometry.normal(vertex)?).try_normalize(0.0)?;
            Some(normal * normal.dot(&flat).signum())
        };
        let rise = |vertex| {
            let normal = normal(vertex)?;
            let corner = self
                .draw
                .matrix()
                .transform_point(&geometry.vertex(vertex)?);
            Some(normal * (corner - point).dot(&normal).max(0.0))
        };
        let smooth = self.blend(hit, normal).and_then(|it| it.try_normalize(0.0));
        let rise = self.blend(hit, rise).unwrap_or_default();
        (smooth.unwrap_or(flat), point + rise)
    }

    /// Combines the colours and the texture, as OpenGL's texture environment does.
    pub(super) fn shading(&self, hit: &Hit, normal: Vector3<f64>, to_eye: Vector3<f64>) -> Shading {
        let geometry = self.draw.geometry();
        let uv = || match self.paint.mapping {
            Mapping::Sphere => Some(self.mirrored(normal, to_eye)),
            _ => self.blend(hit, |vertex| Some(geometry.uv(vertex)?.coords)),
        };
        let vertex_color = |vertex| self.paint.vertex_color(geometry, vertex).map(Vector4::from);
        let mut color = Vector4::from(self.paint.color);
        if let Some(vertex_color) = self.blend(hit, vertex_color) {
            color.component_mul_assign(&vertex_color);
        }
        let color = color.map(|part| part.clamp(0.0, 1.0));
        let Some(texel) = self.pixels.and_then(|pixels| look_up(pixels, uv()?)) else {
            return Shading {
                diffuse: color.xyz(),
                unlit: Rgb::zeros(),
                opacity: self.paint.opacity(color.w),
            };
        };
        let rgb = texel.xyz();
        let (kept, unlit, alpha) = match self.paint.texture_mode {
            TextureMode::Replace => (Rgb::zeros(), rgb, texel.w),
            TextureMode::Decal => (Rgb::repeat(1.0 - texel.w), rgb * texel.w, 1.0),
            TextureMode::Blend(toward) => (
                Rgb::repeat(1.0) - rgb,
                rgb.component_mul(&Rgb::from(toward)),
                texel.w,
            ),
            TextureMode::Add => (Rgb::repeat(1.0), rgb, texel.w),
            _ => (rgb, Rgb::zeros(), texel.w),
        };
        Shading {
            diffuse: color.xyz().component_mul(&kept),
            unlit,
            opacity: self.paint.opacity(color.w * alpha),
        }
    }

    /// Where a ball that is seen from afar mirrors the same direction.
    fn mirrored(&self, normal: Vector3<f64>, to_eye: Vector3<f64>) -> Vector2<f64> {
        let reflected = normal * (2.0 * normal.dot(&to_eye)) - to_eye;
        let seen = self.draw.camera().view().transform_vector(&reflected);
        ((seen + Vector3::z()).normalize().xy() / 2.0).add_scalar(0.5)
    }

    fn blend<const N: usize>(
        &self,
        hit: &Hit,
        value: impl Fn(u32) -> Option<SVector<f64, N>>,
    ) -> Option<SVector<f64, N>> {
        let [a, b, c] = self.draw.geometry().triangle(hit.primitive())?;
        let [of_a, of_b, of_c] = hit.barycentric();
        Some(value(a)? * of_a + value(b)? * of_b + value(c)? * of_c)
    }
}
