//! Reads materials and their textures.
//!
//! Only the base colour, the alpha mode, double-sidedness and `KHR_materials_unlit` are kept. The
//! other PBR properties are skipped with a warning.

use osgish_core::{Alpha, Culling, Lighting, Material, Texture, Wrap};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::buffer::Resource;
use super::document::get_item;
use super::{Reader, WRAP_MODES, color};
use crate::error::Result;

const DEFAULT_ALPHA_CUTOFF: f64 = 0.5;

/// An item of the document's `materials` array.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct GltfMaterial {
    pbr_metallic_roughness: PbrParameters,
    alpha_mode: Option<String>,
    alpha_cutoff: Option<f64>,
    double_sided: bool,
    normal_texture: Option<IgnoredAny>,
    occlusion_texture: Option<IgnoredAny>,
    emissive_factor: [f64; 3],
    extensions: MaterialExtensions,
}

#[derive(Default, Deserialize)]
struct MaterialExtensions {
    #[serde(rename = "KHR_materials_unlit")]
    unlit: Option<IgnoredAny>,
    #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
    specular_glossiness: Option<PbrParameters>,
}

/// The parameters of the metallic-roughness model or of the specular-glossiness model. The serde
/// aliases are the names that the specular-glossiness model uses.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PbrParameters {
    #[serde(alias = "diffuseFactor")]
    base_color_factor: Option<[f64; 4]>,
    #[serde(alias = "diffuseTexture")]
    base_color_texture: Option<TextureInfo>,
    #[serde(alias = "specularGlossinessTexture")]
    metallic_roughness_texture: Option<IgnoredAny>,
    metallic_factor: f64,
    specular_factor: [f64; 3],
}

/// A material's reference to a texture.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TextureInfo {
    index: usize,
    #[serde(default)]
    tex_coord: usize,
    #[serde(default)]
    extensions: TextureInfoExtensions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TextureInfoExtensions {
    #[serde(rename = "KHR_texture_transform")]
    transform: TextureTransform,
}

/// The `KHR_texture_transform` extension.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TextureTransform {
    offset: [f64; 2],
    rotation: f64,
    scale: Option<[f64; 2]>,
    tex_coord: Option<usize>,
}

/// The UV set that a material uses, and the transform from that set to osgish's UVs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct UvMapping {
    /// The `n` of the attribute `TEXCOORD_n`.
    pub(super) uv_set: usize,
    /// The rows of a 2×3 affine matrix, as bits so that the mapping can be hashed.
    row_bits: [[u64; 3]; 2],
}

impl Reader<'_> {
    /// Returns a primitive's material, if it has one, and the mapping for the primitive's UVs.
    pub(super) fn read_material(
        &mut self,
        index: Option<usize>,
    ) -> Result<(Option<Material>, UvMapping)> {
        let mut mapping = UvMapping::new(0, &TextureTransform::default());
        let Some(index) = index else {
            return Ok((None, mapping));
        };
        let (gltf_material, place) = get_item(&self.document.materials, "materials", index)?;
        if gltf_material.has_skipped_properties() {
            let message = "metallic, roughness, specular, emissive, normal and occlusion settings \
                           are skipped";
            self.import.warn(place, message);
        }

        let mut material = gltf_material.to_untextured_material();
        if let Some(info) = &gltf_material.pbr().base_color_texture {
            mapping = UvMapping::new(info.tex_coord, &info.extensions.transform);
            let texture = self.read_texture(info.index);
            if let Some(texture) = self.ok_or_warn(texture).flatten() {
                material = material.with_texture(texture);
            }
        }
        Ok((Some(material), mapping))
    }

    /// Returns a texture, or `None` if its image failed to load. A failed image gives one warning,
    /// however many textures use it.
    fn read_texture(&mut self, index: usize) -> Result<Option<Texture>> {
        let (texture, place) = get_item(&self.document.textures, "textures", index)?;
        let Some(source) = texture.source else {
            return Err(place.unsupported("it has no PNG or JPEG image"));
        };
        if !self.cache.images.contains_key(&source) {
            let image = self.read_image(source);
            let image = self.ok_or_warn(image);
            self.cache.images.insert(source, image);
        }

        let wrap_codes = match texture.sampler {
            Some(index) => {
                let (sampler, _) = get_item(&self.document.samplers, "samplers", index)?;
                [sampler.wrap_s, sampler.wrap_t]
            }
            None => [None; 2],
        };
        let image = self.cache.images[&source].clone();
        Ok(image.map(|image| image.with_wrap(wrap_codes.map(wrap_from_code))))
    }

    fn read_image(&mut self, index: usize) -> Result<Texture> {
        let (image, place) = get_item(&self.document.images, "images", index)?;
        if let Some(view) = image.buffer_view {
            return self.read_embedded_image(view, &place);
        }
        let Some(uri) = &image.uri else {
            return Err(place.malformed("it has neither a uri nor a buffer view"));
        };
        match Resource::from_uri(uri, &place, &mut self.import.locator)? {
            Resource::Data(bytes) => Ok(Texture::from_bytes(bytes)),
            Resource::File(name) => Ok(self.import.named_texture(place, &name)),
        }
    }

    /// Turns a texture error into a warning, because geometry is useful even without its textures.
    fn ok_or_warn<T>(&mut self, result: Result<T>) -> Option<T> {
        let error = match result {
            Ok(value) => return Some(value),
            Err(error) => error.in_file(&self.import.file),
        };
        let message = format!("a texture is skipped: {}", error.kind());
        self.import.warn(error.place().clone(), message);
        None
    }
}

/// Returns the wrap mode for a sampler's code. A missing or unknown code gives the default mode.
fn wrap_from_code(code: Option<u32>) -> Wrap {
    WRAP_MODES
        .into_iter()
        .find_map(|(known_code, wrap)| (Some(known_code) == code).then_some(wrap))
        .unwrap_or_default()
}

impl GltfMaterial {
    /// Returns the specular-glossiness parameters if there are any, and otherwise the
    /// metallic-roughness parameters.
    fn pbr(&self) -> &PbrParameters {
        self.extensions
            .specular_glossiness
            .as_ref()
            .unwrap_or(&self.pbr_metallic_roughness)
    }

    fn to_untextured_material(&self) -> Material {
        let mut material = Material::new();
        if let Some(factor) = self.pbr().base_color_factor {
            material = material.with_color(color::linear_to_srgb(factor));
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
                let cutoff = self.alpha_cutoff.unwrap_or(DEFAULT_ALPHA_CUTOFF);
                material.with_alpha(Alpha::Cutout(cutoff))
            }
            _ => material,
        }
    }

    /// Returns whether the material sets a visible property that the reader does not keep.
    fn has_skipped_properties(&self) -> bool {
        let pbr = self.pbr();
        self.normal_texture.is_some()
            || self.occlusion_texture.is_some()
            || pbr.metallic_roughness_texture.is_some()
            || pbr.metallic_factor != 0.0
            || pbr.specular_factor != [0.0; 3]
            || self.emissive_factor != [0.0; 3]
    }
}

impl UvMapping {
    fn new(uv_set: usize, transform: &TextureTransform) -> Self {
        let [offset_u, offset_v] = transform.offset;
        let [scale_u, scale_v] = transform.scale.unwrap_or([1.0; 2]);
        let (sin, cos) = transform.rotation.sin_cos();
        // The second row computes 1 − v, because glTF has v = 0 at the top of an image and osgish
        // has it at the bottom.
        let rows = [
            [cos * scale_u, sin * scale_v, offset_u],
            [sin * scale_u, -cos * scale_v, 1.0 - offset_v],
        ];
        Self {
            uv_set: transform.tex_coord.unwrap_or(uv_set),
            row_bits: rows.map(|row| row.map(f64::to_bits)),
        }
    }

    /// Converts a UV from the file to osgish's convention.
    pub(super) fn apply(&self, uv: [f32; 2]) -> [f32; 2] {
        let [u, v] = uv.map(f64::from);
        let rows = self.row_bits.map(|row| row.map(f64::from_bits));
        rows.map(|[u_factor, v_factor, offset]| (u_factor * u + v_factor * v + offset) as f32)
    }
}
