//! Reads MTL files, the material libraries of OBJ.
//!
//! A model is usable without its materials, so every problem in an MTL file is only a warning.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::BufReader;
use std::mem;
use std::path::{Path, PathBuf};

use osgish_core::{Alpha, Material, Node, Texture, Wrap};

use super::CUTOUT_ALPHA;
use super::statements::{Statement, for_each_statement};
use crate::Place;
use crate::error::{Result, quoted};
use crate::files::outside::{OutsideFile, OutsideMaterial};
use crate::import::{Import, SPECULAR_SKIPPED_WARNING};
use crate::text::tokenizer::length_to_whitespace;
use crate::text::{decode_bom, parse_float};

/// The materials from all the MTL files that an OBJ file names.
#[derive(Default)]
pub(super) struct MaterialLibrary {
    /// Every MTL file that has been named so far, so that none is read twice.
    files: HashSet<PathBuf>,
    definitions: HashMap<String, Definition>,
    /// The first `usemtl` line for each material. It may come before the material's `mtllib` line.
    first_uses: BTreeMap<String, Place>,
    /// Whether an MTL file failed to load. If so, missing materials need no further warning.
    has_failed_file: bool,
}

/// The supported statements of one `newmtl` block.
#[derive(Default)]
struct Definition {
    /// The value of `Kd`.
    diffuse: Option<[f64; 3]>,
    /// The value of `d` (dissolve).
    opacity: Option<f64>,
    /// The value of `Tr`.
    transparency: Option<f64>,
    /// The texture of `map_Kd`.
    diffuse_map: Option<Texture>,
    /// The texture of `map_d`.
    opacity_map: Option<Texture>,
    /// The MTL file, if it is outside the scene's folder.
    outside: Option<OutsideFile>,
}

impl MaterialLibrary {
    /// Reads the files that an `mtllib` statement names.
    pub(super) fn load_files(&mut self, statement: &Statement, import: &mut Import) {
        let arguments = import.decode_name(statement.place.clone(), statement.argument_text());
        for name in split_file_names(&arguments, import) {
            let path = import.locate(&name);
            if !self.files.insert(path.clone()) {
                continue;
            }
            let outside = import.folders.outside_file(&path);
            let load = |import: &mut Import| self.load_file(&path, outside.as_ref(), import);
            if let Err(error) = import.redact_if_outside(outside.as_ref(), load) {
                self.has_failed_file = true;
                let name = quoted(name);
                let error = error.in_file(&path);
                let message = format!("the material file {name} is skipped: {}", error.kind());
                import.warn(statement.place.clone(), message);
            }
        }
    }

    /// Records a `usemtl` statement, for [`warn_of_missing`](Self::warn_of_missing).
    pub(super) fn record_use(&mut self, name: &str, place: &Place) {
        if !name.is_empty() && !self.first_uses.contains_key(name) {
            self.first_uses.insert(name.into(), place.clone());
        }
    }

    /// Warns about each material that is used but not defined.
    pub(super) fn warn_of_missing(&self, import: &mut Import) {
        if self.has_failed_file {
            return;
        }
        for (name, place) in &self.first_uses {
            if !self.definitions.contains_key(name) {
                let message = format!("the material {} is missing", quoted(name));
                import.warn(place.clone(), message);
            }
        }
    }

    /// Returns `node` with the named material, unless that material is undefined or empty.
    pub(super) fn apply(&self, name: &str, mut node: Node) -> Node {
        let Some(definition) = self.definitions.get(name) else {
            return node;
        };
        let material = definition.to_material();
        if material == Material::new() {
            return node;
        }
        if let Some(file) = &definition.outside {
            node = node.with_data(OutsideMaterial {
                file: file.clone(),
                name: name.into(),
                material: material.clone(),
            });
        }
        node.with_material(material)
    }

    fn load_file(
        &mut self,
        path: &Path,
        outside: Option<&OutsideFile>,
        import: &mut Import,
    ) -> Result<()> {
        let mut source = BufReader::new(decode_bom(import.open(path)?));
        // Make the MTL file current, so that warnings name it and textures are found next to it.
        let obj_file = mem::replace(&mut import.file, path.into());

        let mut name = None;
        let mut definition = Definition::default();
        let result = for_each_statement(&mut source, |statement| {
            if statement.keyword.eq_ignore_ascii_case(b"newmtl") {
                if let Some(previous_name) = name.replace(statement.name(import)) {
                    self.definitions
                        .insert(previous_name, mem::take(&mut definition));
                }
                definition = Definition {
                    outside: outside.cloned(),
                    ..Definition::default()
                };
            } else if let Err(error) = definition.read_statement(statement, &obj_file, import) {
                let message = format!("a line is skipped: {}", error.in_file(path).kind());
                import.warn(statement.place.clone(), message);
            }
            Ok(())
        });
        if let Some(name) = name {
            self.definitions.insert(name, definition);
        }

        import.file = obj_file;
        result
    }
}

/// Splits the arguments of `mtllib` into file names.
///
/// A space may separate two names or be part of one name. If the whole text names an existing file,
/// it is one name. Otherwise the text is split after each word that ends in `.mtl`.
fn split_file_names(arguments: &str, import: &mut Import) -> Vec<String> {
    if import.locate(arguments).is_file() {
        return vec![arguments.into()];
    }
    let words: Vec<&str> = arguments
        .split_ascii_whitespace()
        .map(|word| word.trim_matches('"'))
        .collect();
    words
        .split_inclusive(|word| word.to_lowercase().ends_with(".mtl"))
        .map(|name_words| name_words.join(" "))
        .collect()
}

impl Definition {
    fn read_statement(
        &mut self,
        statement: &Statement,
        obj_file: &Path,
        import: &mut Import,
    ) -> Result<()> {
        match &statement.keyword.to_ascii_lowercase()[..] {
            b"kd" => self.diffuse = Some(parse_color(statement)?),
            b"d" => self.opacity = Some(parse_color(statement)?[0]),
            b"tr" => self.transparency = Some(parse_color(statement)?[0]),
            b"map_kd" => self.diffuse_map = Some(read_texture(statement, obj_file, import)?),
            b"map_d" => self.opacity_map = Some(read_texture(statement, obj_file, import)?),
            [b'm', b'a', b'p', b'_', ..] | b"bump" | b"disp" | b"decal" | b"refl" | b"norm" => {
                import.record_unused_file(TextureMap::parse(statement.argument_text()).file_name);
                let message = "textures other than map_Kd and map_d are skipped";
                import.warn(statement.place.clone(), message);
                return Ok(());
            }
            b"ks" | b"ke" if parse_color(statement).is_ok_and(|color| color != [0.0; 3]) => {
                import.warn(statement.place.clone(), SPECULAR_SKIPPED_WARNING);
                return Ok(());
            }
            _ => return Ok(()),
        }

        if let (Some(diffuse_map), Some(opacity_map)) = (&self.diffuse_map, &self.opacity_map)
            && diffuse_map.file() != opacity_map.file()
        {
            let message = "map_d differs from map_Kd, so the alpha of map_Kd is used instead";
            import.warn(statement.place.clone(), message);
        }
        Ok(())
    }

    fn to_material(&self) -> Material {
        // Programs disagree on whether `Tr` means transparency or opacity, so `d` takes precedence.
        // `Tr 1` is ignored: some programs write it for an opaque material, and an invisible
        // material is unlikely to be intended.
        let transparency = self.transparency.filter(|&transparency| transparency < 1.0);
        let opacity = self.opacity.unwrap_or(1.0 - transparency.unwrap_or(0.0));

        let mut material = Material::new();
        if self.diffuse.is_some() || opacity < 1.0 {
            let [red, green, blue] = self.diffuse.unwrap_or([1.0; 3]);
            material = material.with_color([red, green, blue, opacity]);
        }
        if let Some(texture) = self.diffuse_map.as_ref().or(self.opacity_map.as_ref()) {
            material = material.with_texture(texture.clone());
        }
        if opacity < 1.0 {
            material = material.with_alpha(Alpha::Blend);
        } else if self.opacity_map.is_some() {
            material = material.with_alpha(Alpha::Cutout(CUTOUT_ALPHA));
        }
        material
    }
}

/// Parses three numbers, or one number that applies to all three channels. Each channel is clamped
/// to the range from 0 to 1.
fn parse_color(statement: &Statement) -> Result<[f64; 3]> {
    let mut channels = [0.0; 3];
    let count = statement.parse_numbers(&mut channels)?;
    if channels.iter().any(|channel| channel.is_nan()) {
        return Err(statement.expected("a finite number", statement.argument_text()));
    }
    match count {
        1 => Ok([channels[0].clamp(0.0, 1.0); 3]),
        3.. => Ok(channels.map(|channel| channel.clamp(0.0, 1.0))),
        _ => Err(statement.expected("one number or three", statement.argument_text())),
    }
}

/// Returns the texture that a `map_Kd` or `map_d` statement names.
fn read_texture(statement: &Statement, obj_file: &Path, import: &mut Import) -> Result<Texture> {
    let place = &statement.place;
    let map = TextureMap::parse(statement.argument_text());
    if map.file_name.is_empty() {
        return Err(place.malformed("expected the name of an image"));
    }
    if map.has_uv_transform {
        import.warn(place.clone(), "a texture's scale and offset are skipped");
    }

    // An image's path should be relative to the MTL file, but some programs make it relative to the
    // OBJ file.
    let name = import.decode_name(place.clone(), map.file_name);
    let path_from_obj = import.locator.locate(obj_file, &[&name]);
    let texture = if !import.locate(&name).is_file() && path_from_obj.is_file() {
        import.texture_at(path_from_obj)
    } else {
        import.named_texture(place.clone(), &name)
    };
    Ok(texture.with_wrap([map.wrap; 2]))
}

/// The arguments of a texture map statement, such as `map_Kd -clamp on wall.png`.
struct TextureMap<'a> {
    file_name: &'a [u8],
    wrap: Wrap,
    /// Whether an option scales or offsets the UVs.
    has_uv_transform: bool,
}

impl<'a> TextureMap<'a> {
    /// Parses any options, and takes the remaining text as the file name, which may contain spaces.
    fn parse(mut text: &'a [u8]) -> Self {
        let mut wrap = Wrap::Repeat;
        let mut has_uv_transform = false;
        loop {
            let (option, after_option) = split_first_token(text);
            match option {
                // These options take exactly one value.
                b"-clamp" | b"-blendu" | b"-blendv" | b"-cc" | b"-imfchan" | b"-type"
                | b"-colorspace" => {
                    let (value, after_value) = split_first_token(after_option);
                    text = after_value;
                    if option == b"-clamp" && value == b"on" {
                        wrap = Wrap::Clamp;
                    }
                }
                // These options take a list of numbers. The last token of the statement is always
                // the file name, even if it looks like a number.
                b"-s" | b"-o" | b"-t" | b"-mm" | b"-bm" | b"-boost" | b"-texres" => {
                    text = after_option;
                    while let (token, after_token @ [_, ..]) = split_first_token(text)
                        && let Some(number) = parse_float::<f64>(token)
                    {
                        text = after_token;
                        has_uv_transform |= (option == b"-s" && number != 1.0)
                            || (option == b"-o" && number != 0.0);
                    }
                }
                _ => break,
            }
        }

        let file_name = text.strip_prefix(b"\"").unwrap_or(text);
        Self {
            file_name: file_name.strip_suffix(b"\"").unwrap_or(file_name),
            wrap,
            has_uv_transform,
        }
    }
}

/// Returns the first token of `text`, and the text from the next token onwards.
fn split_first_token(text: &[u8]) -> (&[u8], &[u8]) {
    let (token, rest) = text.split_at(length_to_whitespace(text));
    (token, rest.trim_ascii_start())
}
