//! Writes an OBJ file's sidecar files: the MTL file and the images that accompany it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::io::{self, Write};

use osgish_core::{Alpha, Culling, Lighting, Material, NodePath, Scene, Texture, Wrap};

use super::{old_files, write_numbers};
use crate::export::Export;
use crate::files::outside::{OutsideFile, OutsideMaterial};
use crate::formats::obj::CUTOUT_ALPHA;

/// Collects the distinct materials of a scene, and writes them as an MTL file.
pub(super) struct MtlWriter {
    /// The generated name of each material that has been added.
    names: HashMap<MtlMaterial, String>,
    /// The MTL file of each outside material, by material name. An *outside material* is one that
    /// is defined in a file outside the scene's folder. Copying such a material could leak a
    /// private file's content, so the output refers to the file instead.
    outside_materials: BTreeMap<String, OutsideFile>,
    /// The number in the most recently generated material name.
    last_number: usize,
    /// The file name of each texture's image, or `None` if the image could not be read.
    image_names: HashMap<Texture, Option<String>>,
    /// The sidecar files of the OBJ file that is being replaced. These files may be overwritten.
    old_sidecar_files: HashSet<String>,
    /// The content of the MTL file so far.
    text: Vec<u8>,
}

/// The properties of a material that MTL can store.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct MtlMaterial {
    /// The RGBA colour, as bits so that it can be hashed.
    color_bits: Option<[u64; 4]>,
    texture: Option<Texture>,
    /// Whether the texture's alpha cuts holes in the surface. If so, the texture is also written as
    /// the opacity map, `map_d`.
    is_cutout: bool,
}

impl MtlMaterial {
    fn from_material(material: &Material) -> Self {
        let alpha_mode = material.alpha().unwrap_or_default();
        let color_bits = material.color().map(|[red, green, blue, alpha]| {
            let opacity = if alpha_mode == Alpha::Blend {
                alpha
            } else {
                1.0
            };
            [red, green, blue, opacity].map(f64::to_bits)
        });
        Self {
            color_bits,
            texture: material.texture().cloned(),
            is_cutout: matches!(alpha_mode, Alpha::Cutout(_)) && material.texture().is_some(),
        }
    }
}

impl MtlWriter {
    pub(super) fn new(scene: &Scene, export: &Export) -> Self {
        let mut outside_materials = BTreeMap::new();
        for (_, outside) in scene.root_node().find_by_data::<OutsideMaterial>() {
            outside_materials
                .entry(outside.name.clone())
                .or_insert_with(|| outside.file.clone());
        }
        Self {
            names: HashMap::new(),
            outside_materials,
            last_number: 0,
            image_names: HashMap::new(),
            old_sidecar_files: old_files::sidecar_file_names(&export.file),
            text: Vec::new(),
        }
    }

    /// Returns whether no material has been added.
    pub(super) fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// Adds a `newmtl` block for a material, unless an equal material has been added.
    ///
    /// An empty material gets a block too, so that a `usemtl` statement can name it. Without that
    /// statement, a geometry with an empty material would inherit the previous geometry's material.
    pub(super) fn add(&mut self, material: &Material, export: &mut Export) -> io::Result<()> {
        warn_of_material_losses(material, export);
        let material = MtlMaterial::from_material(material);
        if self.names.contains_key(&material) {
            return Ok(());
        }

        let name = self.generate_name();
        writeln!(self.text, "newmtl {name}")?;
        self.names.insert(material.clone(), name);
        if let Some(color_bits) = material.color_bits {
            let [diffuse @ .., opacity] = color_bits.map(f64::from_bits);
            write_numbers(&mut self.text, "Kd", diffuse)?;
            write_numbers(&mut self.text, "\nd", [opacity])?;
            writeln!(self.text)?;
        }
        if let Some(texture) = &material.texture
            && let Some(image) = self.image_name(texture, export)?
        {
            let is_clamped = texture.wrap() == [Wrap::Clamp; 2];
            let options = if is_clamped { "-clamp on " } else { "" };
            writeln!(self.text, "map_Kd {options}{image}")?;
            if material.is_cutout {
                writeln!(self.text, "map_d {options}{image}")?;
            }
        }
        writeln!(self.text)
    }

    /// Returns the name of a material that has been added.
    pub(super) fn name(&self, material: &Material) -> &str {
        &self.names[&MtlMaterial::from_material(material)]
    }

    /// Returns the name of the outside material that applies to the last node of `path`, if there
    /// is one.
    ///
    /// Before writing starts, a node that uses an outside material has its `Material` replaced by
    /// an [`OutsideMaterial`] record, which only refers to the material. If two outside files
    /// define the same name, the output can refer only to the first file's material.
    pub(super) fn outside_name<'a>(&self, path: &NodePath, scene: &'a Scene) -> Option<&'a str> {
        let node = path
            .nodes()
            .rev()
            .flat_map(|id| scene.node(id))
            .find(|node| node.material().is_some() || node.data::<OutsideMaterial>().is_some())?;
        if node.material().is_some() {
            return None;
        }
        let outside: &OutsideMaterial = node.data()?;
        let first_file = self.outside_materials.get(&outside.name)?;
        (first_file.0 == outside.file.0).then_some(&outside.name)
    }

    /// Writes the MTL file if the OBJ file needs one, and returns the file names for `mtllib`.
    ///
    /// The new MTL file is listed after any outside files, so that its definitions override
    /// materials of the same name in those files.
    pub(super) fn write(&self, export: &mut Export) -> io::Result<Vec<String>> {
        let outside_files: BTreeSet<_> = self
            .outside_materials
            .values()
            .map(|file| &file.0)
            .collect();
        let mut libraries: Vec<String> = outside_files
            .iter()
            .map(|file| export.relative_name(file))
            .collect();
        let has_content = self
            .names
            .keys()
            .any(|material| *material != MtlMaterial::default());
        if has_content || !libraries.is_empty() {
            libraries.push(self.write_sidecar_file(".mtl", &self.text, export)?);
        }
        Ok(libraries)
    }

    /// Returns a new material name that no outside material uses.
    fn generate_name(&mut self) -> String {
        loop {
            self.last_number += 1;
            let name = format!("material{}", self.last_number);
            if !self.outside_materials.contains_key(&name) {
                return name;
            }
        }
    }

    /// Returns the file name of a texture's image, or `None` if the image cannot be read. An image
    /// that is not already a file on disk is written as a sidecar file.
    fn image_name(&mut self, texture: &Texture, export: &mut Export) -> io::Result<Option<String>> {
        if let Some(name) = self.image_names.get(texture) {
            return Ok(name.clone());
        }
        let name = if let Some(file) = texture.file().filter(|file| file.is_file()) {
            Some(export.relative_name(file))
        } else if let Some(image) = export.encoded_image(texture) {
            let ending = format!("-{}.{}", self.image_names.len() + 1, image.kind.name());
            Some(self.write_sidecar_file(&ending, &image.bytes, export)?)
        } else {
            None
        };
        self.image_names.insert(texture.clone(), name.clone());
        Ok(name)
    }

    fn write_sidecar_file(
        &self,
        ending: &str,
        bytes: &[u8],
        export: &mut Export,
    ) -> io::Result<String> {
        export.write_sidecar_file(ending, bytes, |name| self.old_sidecar_files.contains(name))
    }
}

/// Warns about the properties of a material that MTL cannot store.
fn warn_of_material_losses(material: &Material, export: &mut Export) {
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
        export.warn(
            "textures that are mirrored, or clamped on one axis only, are written as repeating \
             textures",
        );
    }
    match material.alpha() {
        Some(Alpha::Blend) if material.color().is_none_or(|[.., alpha]| alpha >= 1.0) => {
            export.warn("blending by a texture's alpha is lost");
        }
        Some(Alpha::Cutout(threshold)) if threshold != CUTOUT_ALPHA => {
            export.warn(format!(
                "the alpha threshold of cut-out textures is changed to {CUTOUT_ALPHA}"
            ));
        }
        _ => {}
    }
}
