//! Evaluates the normal, colour and texture where a ray hits a [`Draw`], which is one instance of a
//! geometry.

use nalgebra::{Matrix3, Point3, SVector, Vector2, Vector3, Vector4};
use osgish_core::{Draw, Mapping, Texture, TextureMode};
use osgish_intersect::Hit;

use super::textures::{TextureCache, sample_bilinear};
use crate::shading::{ResolvedMaterial, Rgb};

/// A [`Draw`], with the data needed to shade the hits on it.
pub(super) struct Surface<'a> {
    draw: &'a Draw,
    pub(super) material: ResolvedMaterial,
    /// The material's texture, decoded to pixels. It is `None` if decoding failed.
    decoded_texture: Option<&'a Texture>,
    /// The inverse transpose of the draw's matrix, which takes normals to world space.
    normal_matrix: Matrix3<f64>,
}

/// A surface's colour at one point, before lighting.
pub(super) struct SurfaceColor {
    /// The part of the colour that is multiplied by the light.
    pub(super) diffuse: Rgb,
    /// The part of the colour that does not depend on the light.
    pub(super) emissive: Rgb,
    pub(super) opacity: f64,
}

impl<'a> Surface<'a> {
    pub(super) fn new(draw: &'a Draw, textures: &'a TextureCache) -> Self {
        let material = ResolvedMaterial::from_draw(draw);
        let decoded_texture = material
            .texture
            .as_ref()
            .and_then(|texture| textures.get(texture));
        let world_to_local = draw.matrix().fixed_resize::<3, 3>(0.0).try_inverse();
        Self {
            draw,
            material,
            decoded_texture,
            normal_matrix: world_to_local.unwrap_or_default().transpose(),
        }
    }

    /// Returns whether the material ignores alpha, so that the whole surface is opaque.
    pub(super) fn is_opaque(&self) -> bool {
        self.material.alpha_cutoff <= 0.0
    }

    /// Returns whether the eye sees the triangle from a side that is culled.
    pub(super) fn is_culled(&self, hit: &Hit, to_eye: Vector3<f64>) -> bool {
        if hit.world_normal().dot(&to_eye) > 0.0 {
            self.material.culls_front()
        } else {
            self.material.culls_back()
        }
    }

    /// Returns the shading normal on the eye's side of the surface, and the origin for a shadow
    /// ray.
    ///
    /// The origin is lifted from the flat triangle towards the curved surface that the vertex
    /// normals imply. Otherwise the facets of a smooth mesh would shadow each other (Hanika,
    /// "Hacking the Shadow Terminator", 2021).
    pub(super) fn normal_and_shadow_origin(
        &self,
        hit: &Hit,
        to_eye: Vector3<f64>,
    ) -> (Vector3<f64>, Point3<f64>) {
        let point = hit.world_point();
        let geometry = self.draw.geometry();
        let face_normal = *hit.world_normal() * hit.world_normal().dot(&to_eye).signum();

        let vertex_normal = |vertex| {
            let normal = (self.normal_matrix * geometry.normal(vertex)?).try_normalize(0.0)?;
            Some(normal * normal.dot(&face_normal).signum())
        };
        // The offset that lifts the hit on to a vertex's tangent plane, if the hit is below it.
        let lift_to_tangent_plane = |vertex| {
            let normal = vertex_normal(vertex)?;
            let local_position = geometry.vertex(vertex)?;
            let position = self.draw.matrix().transform_point(&local_position);
            Some(normal * (position - point).dot(&normal).max(0.0))
        };

        let shading_normal = self
            .interpolate(hit, vertex_normal)
            .and_then(|normal| normal.try_normalize(0.0))
            .unwrap_or(face_normal);
        let lift = self
            .interpolate(hit, lift_to_tangent_plane)
            .unwrap_or_default();
        (shading_normal, point + lift)
    }

    /// Combines the material's colour, the vertex colours and the texture at a hit, as OpenGL's
    /// texture environment does. `normal` and `to_eye` are used only for sphere mapping.
    pub(super) fn color(
        &self,
        hit: &Hit,
        normal: Vector3<f64>,
        to_eye: Vector3<f64>,
    ) -> SurfaceColor {
        let geometry = self.draw.geometry();

        // Find the untextured colour.
        let mut color = Vector4::from(self.material.color);
        let vertex_color = self.interpolate(hit, |vertex| {
            self.material
                .vertex_color(geometry, vertex)
                .map(Vector4::from)
        });
        if let Some(vertex_color) = vertex_color {
            color.component_mul_assign(&vertex_color);
        }
        let color = color.map(|channel| channel.clamp(0.0, 1.0));

        // Sample the texture.
        let texel = self.decoded_texture.and_then(|texture| {
            let uv = match self.material.mapping {
                Mapping::Sphere => self.sphere_map_uv(normal, to_eye),
                _ => self.interpolate(hit, |vertex| Some(geometry.uv(vertex)?.coords))?,
            };
            sample_bilinear(texture, uv)
        });
        let Some(texel) = texel else {
            return SurfaceColor {
                diffuse: color.xyz(),
                emissive: Rgb::zeros(),
                opacity: self.material.opacity(color.w),
            };
        };

        // Every texture mode has the form `lit colour * diffuse_factor + emissive`.
        let texel_rgb = texel.xyz();
        let (diffuse_factor, emissive, alpha_factor) = match self.material.texture_mode {
            TextureMode::Replace => (Rgb::zeros(), texel_rgb, texel.w),
            TextureMode::Decal => (Rgb::repeat(1.0 - texel.w), texel_rgb * texel.w, 1.0),
            TextureMode::Blend(blend_color) => (
                Rgb::repeat(1.0) - texel_rgb,
                texel_rgb.component_mul(&Rgb::from(blend_color)),
                texel.w,
            ),
            TextureMode::Add => (Rgb::repeat(1.0), texel_rgb, texel.w),
            _ => (texel_rgb, Rgb::zeros(), texel.w),
        };
        SurfaceColor {
            diffuse: color.xyz().component_mul(&diffuse_factor),
            emissive,
            opacity: self.material.opacity(color.w * alpha_factor),
        }
    }

    /// Returns the texture coordinates for sphere mapping, as OpenGL's `GL_SPHERE_MAP` defines
    /// them.
    fn sphere_map_uv(&self, normal: Vector3<f64>, to_eye: Vector3<f64>) -> Vector2<f64> {
        let world_reflection = normal * (2.0 * normal.dot(&to_eye)) - to_eye;
        let view = self.draw.camera().view();
        let view_reflection = view.transform_vector(&world_reflection);
        ((view_reflection + Vector3::z()).normalize().xy() / 2.0).add_scalar(0.5)
    }

    /// Interpolates a vertex attribute at a hit, by the hit's barycentric coordinates.
    ///
    /// Returns `None` if any of the triangle's vertices lacks the attribute.
    fn interpolate<const N: usize>(
        &self,
        hit: &Hit,
        attribute: impl Fn(u32) -> Option<SVector<f64, N>>,
    ) -> Option<SVector<f64, N>> {
        let [a, b, c] = self.draw.geometry().triangle(hit.primitive())?;
        let [weight_a, weight_b, weight_c] = hit.barycentric();
        Some(attribute(a)? * weight_a + attribute(b)? * weight_b + attribute(c)? * weight_c)
    }
}
