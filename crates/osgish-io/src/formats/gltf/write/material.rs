//! Materials and their images.

use std::io;

use osgish_core::{Alpha, Culling, Geometry, Lighting, Material, Texture};
use serde_json::json;

use super::Writer;
use crate::formats::gltf::{UNLIT, WRAPS, color};

impl Writer<'_> {
    /// Adds a material, even for a drawable that has none: glTF's default is metal, and one-sided.
    pub(super) fn material(
        &mut self,
        material: &Material,
        geometry: &Geometry,
    ) -> io::Result<usize> {
        let culling = material.culling().unwrap_or_default();
        if matches!(culling, Culling::Front | Culling::Both) {
            self.export
                .warn("front faces that are culled are drawn all the same");
        }
        let mut surface = json!({ "metallicFactor": 0 });
        let mut item = json!({ "doubleSided": culling != Culling::Back });
        if let Some(display) = material.color() {
            surface["baseColorFactor"] = json!(color::to_linear(display));
        }
        if let Some(texture) = material.texture()
            && let Some(index) = self.texture(texture, geometry)?
        {
            surface["baseColorTexture"] = json!({ "index": index });
        }
        self.export.warn_of_sphere_map(material);
        match material.alpha() {
            Some(Alpha::Blend) => item["alphaMode"] = json!("BLEND"),
            Some(Alpha::Cutout(cutoff)) => {
                item["alphaMode"] = json!("MASK");
                item["alphaCutoff"] = json!(cutoff.max(0.0).min(f32::MAX.into()));
            }
            _ => {}
        }
        if material.lighting() == Some(Lighting::Unlit) {
            item["extensions"] = json!({ UNLIT: {} });
            self.output.extensions.insert(UNLIT);
        }
        item["pbrMetallicRoughness"] = surface;
        self.output.share("materials", &item)
    }

    fn texture(&mut self, texture: &Texture, geometry: &Geometry) -> io::Result<Option<usize>> {
        if geometry.uv(0).is_none() {
            let message = "a texture is left out where there are no texture coordinates";
            self.export.warn(message);
            return Ok(None);
        }
        let Some(image) = self.image(texture)? else {
            return Ok(None);
        };
        let known = |wrap| WRAPS.into_iter().find(|(_, known)| *known == wrap);
        let [s, t] = texture.wrap().map(|wrap| known(wrap).unwrap_or(WRAPS[0]).0);
        let sampler = json!({ "wrapS": s, "wrapT": t });
        let sampler = self.output.share("samplers", &sampler)?;
        let item = json!({ "source": image, "sampler": sampler });
        self.output.share("textures", &item).map(Some)
    }

    fn image(&mut self, texture: &Texture) -> io::Result<Option<usize>> {
        let whatever_its_wrap = texture.clone().with_wrap(Default::default());
        if let Some(&known) = self.images.get(&whatever_its_wrap) {
            return Ok(known);
        }
        let index = self.export.encoded_image(texture).map(|file| {
            let bytes = file.bytes.iter().copied();
            let view = self.output.view(bytes.len(), bytes, None)?;
            let media_type = format!("image/{}", file.kind.name());
            let item = json!({ "bufferView": view, "mimeType": media_type });
            self.output.push("images", &item)
        });
        let index = index.transpose()?;
        self.images.insert(whatever_its_wrap, index);
        Ok(index)
    }
}
