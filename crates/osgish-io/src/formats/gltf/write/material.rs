//! Writes materials, textures, samplers and images.

use std::io;

use osgish_core::{Alpha, Culling, Geometry, Lighting, Material, Texture, Wrap};
use serde_json::json;

use super::Writer;
use crate::formats::gltf::{UNLIT_EXTENSION, WRAP_MODES, color};

impl Writer<'_> {
    /// Adds a material, and returns its index.
    ///
    /// Even an empty material must be written. Otherwise the primitive would get glTF's default
    /// material, which is metallic and single-sided.
    pub(super) fn add_material(
        &mut self,
        material: &Material,
        geometry: &Geometry,
    ) -> io::Result<usize> {
        let culling = material.culling().unwrap_or_default();
        if matches!(culling, Culling::Front | Culling::Both) {
            self.export
                .warn("glTF cannot cull front faces, so they will be drawn");
        }

        let mut pbr = json!({ "metallicFactor": 0 });
        if let Some(srgb) = material.color() {
            pbr["baseColorFactor"] = json!(color::srgb_to_linear(srgb));
        }
        if let Some(texture) = material.texture()
            && let Some(index) = self.add_texture(texture, geometry)?
        {
            pbr["baseColorTexture"] = json!({ "index": index });
        }
        self.export.warn_of_sphere_map(material);

        let mut item = json!({ "doubleSided": culling != Culling::Back });
        match material.alpha() {
            Some(Alpha::Blend) => item["alphaMode"] = json!("BLEND"),
            Some(Alpha::Cutout(cutoff)) => {
                item["alphaMode"] = json!("MASK");
                item["alphaCutoff"] = json!(cutoff.max(0.0).min(f32::MAX.into()));
            }
            _ => {}
        }
        if material.lighting() == Some(Lighting::Unlit) {
            item["extensions"] = json!({ UNLIT_EXTENSION: {} });
            self.output.extensions_used.insert(UNLIT_EXTENSION);
        }
        item["pbrMetallicRoughness"] = pbr;
        self.output.push_unique("materials", &item)
    }

    /// Adds a texture with its sampler and image, and returns the texture's index. Warns and
    /// returns `None` if the geometry has no UVs or the image cannot be read.
    fn add_texture(&mut self, texture: &Texture, geometry: &Geometry) -> io::Result<Option<usize>> {
        if geometry.uv(0).is_none() {
            let message = "a mesh has no texture coordinates, so its texture is left out";
            self.export.warn(message);
            return Ok(None);
        }
        let Some(image) = self.add_image(texture)? else {
            return Ok(None);
        };

        let [wrap_s, wrap_t] = texture.wrap().map(wrap_code);
        let sampler = json!({ "wrapS": wrap_s, "wrapT": wrap_t });
        let sampler = self.output.push_unique("samplers", &sampler)?;
        let item = json!({ "source": image, "sampler": sampler });
        self.output.push_unique("textures", &item).map(Some)
    }

    /// Embeds a texture's image, and returns the image's index, or `None` if it cannot be read.
    fn add_image(&mut self, texture: &Texture) -> io::Result<Option<usize>> {
        // Textures that differ only in their wrap modes share one image.
        let key = texture.clone().with_wrap(Default::default());
        if let Some(&index) = self.images.get(&key) {
            return Ok(index);
        }

        let mut index = None;
        if let Some(image) = self.export.encoded_image(texture) {
            let bytes = image.bytes.iter().copied();
            let view = self.output.push_buffer_view(bytes.len(), bytes, None)?;
            let media_type = format!("image/{}", image.kind.name());
            let item = json!({ "bufferView": view, "mimeType": media_type });
            index = Some(self.output.push("images", &item)?);
        }
        self.images.insert(key, index);
        Ok(index)
    }
}

/// Returns the sampler code for a wrap mode, or glTF's default code if the mode has none.
fn wrap_code(wrap: Wrap) -> u32 {
    let (code, _) = WRAP_MODES
        .into_iter()
        .find(|&(_, mode)| mode == wrap)
        .unwrap_or(WRAP_MODES[0]);
    code
}
