//! What a draw looks like where a ray hits it.

use nalgebra::{Matrix3, Point3, SVector, Vector2, Vector3, Vector4};
use osgish_core::{Draw, Mapping, Texture};
use osgish_intersect::Hit;

use super::textures::{Textures, look_up};
use crate::look::{Paint, Rgb};

pub(super) struct Surface<'a> {
    draw: &'a Draw,
    pub(super) paint: Paint,
    pixels: Option<&'a Texture>,
    normals_to_world: Matrix3<f64>,
}

impl<'a> Surface<'a> {
    pub(super) fn new(draw: &'a Draw, textures: &'a Textures) -> Self {
        let paint = Paint::of(draw);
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

    /// Its colour before any light, and its opacity.
    pub(super) fn color(
        &self,
        hit: &Hit,
        normal: Vector3<f64>,
        to_eye: Vector3<f64>,
    ) -> (Rgb, f64) {
        let geometry = self.draw.geometry();
        let uv = || match self.paint.mapping {
            Mapping::Sphere => Some(self.mirrored(normal, to_eye)),
            _ => self.blend(hit, |vertex| Some(geometry.uv(vertex)?.coords)),
        };
        let factors = [
            self.blend(hit, |vertex| geometry.color(vertex).map(Vector4::from)),
            self.pixels.and_then(|pixels| look_up(pixels, uv()?)),
        ];
        let factors = factors.into_iter().flatten();
        let color = factors.fold(Vector4::from(self.paint.color), |a, b| a.component_mul(&b));
        let color = color.map(|part| part.clamp(0.0, 1.0));
        (color.xyz(), self.paint.opacity(color.w))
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
