//! Materials, as far as their base colour goes.

use osgish_core::{Alpha, Culling, Lighting, Material, Texture};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::buffer::Resource;
use super::document::item;
use super::{Reader, WRAPS, color};
use crate::error::Result;

const DEFAULT_CUTOFF: f64 = 0.5;

/// A material in the JSON.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Description {
    pbr_metallic_roughness: Surface,
    alpha_mode: Option<String>,
    alpha_cutoff: Option<f64>,
    double_sided: bool,
    normal_texture: Option<IgnoredAny>,
    occlusion_texture: Option<IgnoredAny>,
    emissive_factor: [f64; 3],
    extensions: Extensions,
}

#[derive(Default, Deserialize)]
struct Extensions {
    #[serde(rename = "KHR_materials_unlit")]
    unlit: Option<IgnoredAny>,
    #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
    glossy: Option<Surface>,
}

/// Either model of shading.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Surface {
    #[serde(alias = "diffuseFactor")]
    base_color_factor: Option<[f64; 4]>,
    #[serde(alias = "diffuseTexture")]
    base_color_texture: Option<TextureUse>,
    #[serde(alias = "specularGlossinessTexture")]
    metallic_roughness_texture: Option<IgnoredAny>,
    metallic_factor: f64,
    specular_factor: [f64; 3],
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TextureUse {
    index: usize,
    #[serde(default)]
    tex_coord: usize,
    #[serde(default)]
    extensions: TextureExtensions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TextureExtensions {
    #[serde(rename = "KHR_texture_transform")]
    transform: UvTransform,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct UvTransform {
    offset: [f64; 2],
    rotation: f64,
    scale: Option<[f64; 2]>,
    tex_coord: Option<usize>,
}

/// Which of a primitive's sets of UVs is used, and how it becomes ours.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Mapping {
    pub(super) set: usize,
    /// An affine matrix, as bits so that it can be part of a key.
    rows: [[u64; 3]; 2],
}

impl Reader<'_> {
    pub(super) fn material(&mut self, index: Option<usize>) -> Result<(Option<Material>, Mapping)> {
        let mut mapping = Mapping::new(0, &UvTransform::default());
        let Some(index) = index else {
            return Ok((None, mapping));
        };
        let (description, place) = item(&self.document.materials, "materials", index)?;
        if description.has_more_than_color() {
            let message = "shine, glow, bumps and occlusion are skipped";
            self.import.warn(place, message);
        }
        let mut material = description.untextured();
        if let Some(used) = &description.surface().base_color_texture {
            mapping = Mapping::new(used.tex_coord, &used.extensions.transform);
            let texture = self.texture(used.index);
            if let Some(texture) = self.unless_lost(texture).flatten() {
                material = material.with_texture(texture);
            }
        }
        Ok((Some(material), mapping))
    }

    /// `None` if its image has been warned of.
    fn texture(&mut self, index: usize) -> Result<Option<Texture>> {
        let (texture, place) = item(&self.document.textures, "textures", index)?;
        let no_image = || place.unsupported("it has no PNG or JPEG image");
        let source = texture.source.ok_or_else(no_image)?;
        if !self.made.images.contains_key(&source) {
            let image = self.image(source);
            let image = self.unless_lost(image);
            self.made.images.insert(source, image);
        }
        let codes = match texture.sampler {
            Some(index) => {
                let (sampler, _) = item(&self.document.samplers, "samplers", index)?;
                [sampler.wrap_s, sampler.wrap_t]
            }
            None => [None; 2],
        };
        let known = |code| WRAPS.into_iter().find(|(known, _)| Some(*known) == code);
        let wrap = codes.map(|code| known(code).unwrap_or_default().1);
        Ok((self.made.images[&source].clone()).map(|image| image.with_wrap(wrap)))
    }

    fn image(&mut self, index: usize) -> Result<Texture> {
        let (image, place) = item(&self.document.images, "images", index)?;
        match (image.buffer_view, &image.uri) {
            (Some(view), _) => self.embedded_image(view, &place),
            (None, Some(uri)) => Ok(
                match Resource::new(uri, &place, &mut self.import.locator)? {
                    Resource::Data(bytes) => Texture::from_bytes(bytes),
                    Resource::File(name) => self.import.named_texture(place, &name),
                },
            ),
            (None, None) => Err(place.malformed("it has neither a uri nor a buffer view")),
        }
    }

    /// The geometry is of use without its textures.
    fn unless_lost<T>(&mut self, texture: Result<T>) -> Option<T> {
        let error = match texture {
            Ok(texture) => return Some(texture),
            Err(fault) => fault.in_file(&self.import.file),
        };
        let message = format!("a texture is skipped: {}", error.kind());
        self.import.warn(error.place().clone(), message);
        None
    }
}

impl Description {
    fn surface(&self) -> &Surface {
        (self.extensions.glossy.as_ref()).unwrap_or(&self.pbr_metallic_roughness)
    }

    fn untextured(&self) -> Material {
        let mut material = Material::new();
        if let Some(factor) = self.surface().base_color_factor {
            material = material.with_color(color::to_display(factor));
        }
        if !self.double_sided {
            material = material.with_culling(Culling::Back);
        }
        if self.extensions.unlit.is_some() {
            material = material.with_lighting(Lighting::Unlit);
        }
        match self.alpha_mode.as_deref() {
            Some("BLEND") => material.with_alpha(Alpha::Blend),
            Some("MASK") => {
                material.with_alpha(Alpha::Cutout(self.alpha_cutoff.unwrap_or(DEFAULT_CUTOFF)))
            }
            _ => material,
        }
    }

    fn has_more_than_color(&self) -> bool {
        let surface = self.surface();
        let maps = [
            self.normal_texture,
            self.occlusion_texture,
            surface.metallic_roughness_texture,
        ];
        maps.iter().any(Option::is_some)
            || surface.metallic_factor != 0.0
            || [surface.specular_factor, self.emissive_factor] != [[0.0; 3]; 2]
    }
}

impl Mapping {
    fn new(set: usize, transform: &UvTransform) -> Self {
        let ([x, y], [width, height]) = (transform.offset, transform.scale.unwrap_or([1.0; 2]));
        let (sin, cos) = transform.rotation.sin_cos();
        // The second row gives 1 − v, since glTF has v = 0 at the top of a picture.
        let rows = [
            [cos * width, sin * height, x],
            [sin * width, -cos * height, 1.0 - y],
        ];
        Self {
            set: transform.tex_coord.unwrap_or(set),
            rows: rows.map(|row| row.map(f64::to_bits)),
        }
    }

    pub(super) fn apply(&self, uv: [f32; 2]) -> [f32; 2] {
        let [u, v] = uv.map(f64::from);
        let rows = self.rows.map(|row| row.map(f64::from_bits));
        rows.map(|[a, b, c]| (a * u + b * v + c) as f32)
    }
}
