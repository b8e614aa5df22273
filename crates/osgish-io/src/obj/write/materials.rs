//! The material file and the images that go beside an OBJ file.

use std::collections::HashMap;
use std::io::{self, Write};

use osgish_core::{Alpha, Lighting, Material, Texture, Wrap};

use super::write_numbers;
use crate::obj::CUTOUT_ALPHA;
use crate::write::Export;

#[derive(Default)]
pub(super) struct Materials {
    numbers: HashMap<Look, usize>,
    /// `None` for one that could not be written.
    images: HashMap<Texture, Option<String>>,
    text: Vec<u8>,
}

/// As much of a material as MTL holds.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Look {
    color_bits: Option<[u64; 4]>,
    texture: Option<Texture>,
    is_cut_out: bool,
}

impl Look {
    fn of(material: &Material) -> Self {
        let alpha = material.alpha().unwrap_or_default();
        let color = material.color().map(|[red, green, blue, opacity]| {
            [
                red,
                green,
                blue,
                if alpha == Alpha::Blend { opacity } else { 1.0 },
            ]
        });
        Self {
            color_bits: color.map(|color| color.map(f64::to_bits)),
            texture: material.texture().cloned(),
            is_cut_out: matches!(alpha, Alpha::Cutout(_)) && material.texture().is_some(),
        }
    }
}

impl Materials {
    pub(super) fn is_empty(&self) -> bool {
        self.numbers.is_empty()
    }

    /// Even one that sets nothing is added, as nothing else ends the one before it.
    pub(super) fn add(&mut self, material: &Material, export: &mut Export) -> io::Result<()> {
        warn_of_losses(material, export);
        let look = Look::of(material);
        if self.numbers.contains_key(&look) {
            return Ok(());
        }
        self.numbers.insert(look.clone(), self.numbers.len() + 1);
        let name = self.name(material);
        writeln!(self.text, "newmtl {name}")?;
        if let Some([color @ .., opacity]) = look.color_bits.map(|it| it.map(f64::from_bits)) {
            write_numbers(&mut self.text, "Kd", color)?;
            write_numbers(&mut self.text, "\nd", [opacity])?;
            writeln!(self.text)?;
        }
        if let Some(texture) = &look.texture
            && let Some(image) = self.image(texture, export)?
        {
            let is_clamped = texture.wrap() == [Wrap::Clamp; 2];
            let options = if is_clamped { "-clamp on " } else { "" };
            writeln!(self.text, "map_Kd {options}{image}")?;
            if look.is_cut_out {
                writeln!(self.text, "map_d {options}{image}")?;
            }
        }
        writeln!(self.text)
    }

    /// Of one that has been added.
    pub(super) fn name(&self, material: &Material) -> String {
        format!("material{}", self.numbers[&Look::of(material)])
    }

    /// Returns the file's name, unless no material sets anything.
    pub(super) fn write(&self, export: &mut Export) -> io::Result<Option<String>> {
        let is_needed = self.numbers.keys().any(|look| *look != Look::default());
        (is_needed.then(|| export.companion(".mtl", &self.text))).transpose()
    }

    fn image(&mut self, texture: &Texture, export: &mut Export) -> io::Result<Option<String>> {
        if let Some(name) = self.images.get(texture) {
            return Ok(name.clone());
        }
        let name = if let Some(file) = texture.file().filter(|file| file.is_file()) {
            Some(export.relative_name(file))
        } else if let Some(image) = export.image(texture) {
            let ending = format!("-{}.{}", self.images.len() + 1, image.kind.name());
            Some(export.companion(&ending, &image.bytes)?)
        } else {
            None
        };
        self.images.insert(texture.clone(), name.clone());
        Ok(name)
    }
}

fn warn_of_losses(material: &Material, export: &mut Export) {
    export.warn_of_mapping(material);
    if material.lighting() == Some(Lighting::Unlit) {
        export.warn("unlit materials become lit");
    }
    let Some(texture) = material.texture() else {
        return;
    };
    if ![[Wrap::Repeat; 2], [Wrap::Clamp; 2]].contains(&texture.wrap()) {
        export.warn("textures that are mirrored, or clamped one way only, repeat instead");
    }
    match material.alpha() {
        Some(Alpha::Blend) if material.color().is_none_or(|color| color[3] >= 1.0) => {
            export.warn("blending by a texture's alpha is lost");
        }
        Some(Alpha::Cutout(alpha)) if alpha != CUTOUT_ALPHA => {
            export.warn(format!(
                "textures are cut out at an alpha of {CUTOUT_ALPHA}"
            ));
        }
        _ => {}
    }
}
