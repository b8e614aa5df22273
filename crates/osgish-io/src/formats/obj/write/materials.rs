//! The material file and the images that go beside an OBJ file.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::io::{self, Write};

use osgish_core::{Alpha, Culling, Lighting, Material, NodePath, Scene, Texture, Wrap};

use super::{old_files, write_numbers};
use crate::export::Export;
use crate::files::outside::{OutsideFile, OutsideMaterial};
use crate::formats::obj::CUTOUT_ALPHA;

pub(super) struct Materials {
    names: HashMap<Look, String>,
    /// The materials of outside MTL files, which are named and not copied, each with its file.
    linked: BTreeMap<String, OutsideFile>,
    /// The number in the last name that was tried for a material of our own.
    last_number: usize,
    /// `None` for one that could not be written.
    images: HashMap<Texture, Option<String>>,
    /// The names of the files that belong to the OBJ file that is being replaced.
    old_files: HashSet<String>,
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
    pub(super) fn new(scene: &Scene, export: &Export) -> Self {
        let mut linked = BTreeMap::new();
        for (_, outside) in scene.root_node().find_by_data::<OutsideMaterial>() {
            linked
                .entry(outside.name.clone())
                .or_insert_with(|| outside.file.clone());
        }
        Self {
            names: HashMap::new(),
            linked,
            last_number: 0,
            images: HashMap::new(),
            old_files: old_files::names(&export.file),
            text: Vec::new(),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// Even one that sets nothing is added, as nothing else ends the one before it.
    pub(super) fn add(&mut self, material: &Material, export: &mut Export) -> io::Result<()> {
        warn_of_losses(material, export);
        let look = Look::of(material);
        if self.names.contains_key(&look) {
            return Ok(());
        }
        let name = self.unused_name();
        writeln!(self.text, "newmtl {name}")?;
        self.names.insert(look.clone(), name);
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

    /// Returns the name of a material that has been added.
    pub(super) fn name(&self, material: &Material) -> &str {
        &self.names[&Look::of(material)]
    }

    /// Returns the name of the outside material that was taken off a node on the path. Where two
    /// outside files use one name, only the first keeps it.
    pub(super) fn linked_name<'a>(&self, path: &NodePath, scene: &'a Scene) -> Option<&'a str> {
        let mut nodes = path.nodes().rev().flat_map(|id| scene.node(id));
        let node = nodes
            .find(|node| node.material().is_some() || node.data::<OutsideMaterial>().is_some())?;
        let outside: &OutsideMaterial = node.data().filter(|_| node.material().is_none())?;
        (self.linked.get(&outside.name)?.0 == outside.file.0).then_some(&outside.name)
    }

    /// Writes the material file, unless no material is needed, and returns the names for `mtllib`.
    /// Our own file comes last, so that its definitions win over any namesakes.
    pub(super) fn write(&self, export: &mut Export) -> io::Result<Vec<String>> {
        let linked: BTreeSet<_> = self.linked.values().map(|file| &file.0).collect();
        let mut libraries: Vec<String> = linked
            .iter()
            .map(|file| export.relative_name(file))
            .collect();
        if !libraries.is_empty() || self.names.keys().any(|look| *look != Look::default()) {
            libraries.push(
                export.write_side_file(".mtl", &self.text, |name| self.old_files.contains(name))?,
            );
        }
        Ok(libraries)
    }

    fn unused_name(&mut self) -> String {
        loop {
            self.last_number += 1;
            let name = format!("material{}", self.last_number);
            if !self.linked.contains_key(&name) {
                return name;
            }
        }
    }

    fn image(&mut self, texture: &Texture, export: &mut Export) -> io::Result<Option<String>> {
        if let Some(name) = self.images.get(texture) {
            return Ok(name.clone());
        }
        let name = if let Some(file) = texture.file().filter(|file| file.is_file()) {
            Some(export.relative_name(file))
        } else if let Some(image) = export.encoded_image(texture) {
            let ending = format!("-{}.{}", self.images.len() + 1, image.kind.name());
            Some(
                export
                    .write_side_file(&ending, &image.bytes, |name| self.old_files.contains(name))?,
            )
        } else {
            None
        };
        self.images.insert(texture.clone(), name.clone());
        Ok(name)
    }
}

fn warn_of_losses(material: &Material, export: &mut Export) {
    export.warn_of_sphere_map(material);
    if material.culling().unwrap_or_default() != Culling::None {
        export.warn("face culling is lost");
    }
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
