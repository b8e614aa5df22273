//! Material files. Nothing that is wrong with one is more than a warning.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::BufReader;
use std::mem;
use std::path::{Path, PathBuf};

use osgish_core::{Alpha, Material, Node, Texture, Wrap};

use super::CUTOUT_ALPHA;
use super::statements::{self, Statement};
use crate::Place;
use crate::error::{Result, quoted};
use crate::files::outside::{OutsideFile, OutsideMaterial};
use crate::import::{Import, SPECULAR_SKIPPED_WARNING};
use crate::text::tokenizer::length_to_whitespace;
use crate::text::{decode_bom, parse_float};

#[derive(Default)]
pub(super) struct Library {
    files: HashSet<PathBuf>,
    definitions: HashMap<String, Definition>,
    /// Where each material is first used, which may be before its file is named.
    uses: BTreeMap<String, Place>,
    /// Once a file has been warned of, its materials need not be.
    lacks_a_file: bool,
}

#[derive(Default)]
struct Definition {
    diffuse: Option<[f64; 3]>,
    opacity: Option<f64>,
    transparency: Option<f64>,
    texture: Option<Texture>,
    cutout: Option<Texture>,
    /// Set if its file is outside the scene's folder.
    outside: Option<OutsideFile>,
}

impl Library {
    /// Reads the files of an `mtllib` statement.
    pub(super) fn load_all(&mut self, statement: &Statement, import: &mut Import) {
        let all = import.decode_name(statement.place.clone(), statement.text());
        for name in file_names(&all, import) {
            let path = import.locate(&name);
            if !self.files.insert(path.clone()) {
                continue;
            }
            let outside = import.folders.outside_file(&path);
            let load = |import: &mut Import| self.load(&path, outside.as_ref(), import);
            if let Err(fault) = import.redact_if_outside(outside.as_ref(), load) {
                self.lacks_a_file = true;
                let (name, error) = (quoted(name), fault.in_file(&path));
                let message = format!("the material file {name} is skipped: {}", error.kind());
                import.warn(statement.place.clone(), message);
            }
        }
    }

    pub(super) fn note_use(&mut self, name: &str, place: &Place) {
        if !name.is_empty() && !self.uses.contains_key(name) {
            self.uses.insert(name.into(), place.clone());
        }
    }

    pub(super) fn warn_of_missing(&self, import: &mut Import) {
        for (name, place) in &self.uses {
            if !self.lacks_a_file && !self.definitions.contains_key(name) {
                let message = format!("the material {} is missing", quoted(name));
                import.warn(place.clone(), message);
            }
        }
    }

    /// Gives a node the material of that name, unless it is missing or sets nothing.
    pub(super) fn apply(&self, name: &str, mut node: Node) -> Node {
        let Some(definition) = self.definitions.get(name) else {
            return node;
        };
        let material = definition.material();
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

    fn load(
        &mut self,
        path: &Path,
        outside: Option<&OutsideFile>,
        import: &mut Import,
    ) -> Result<()> {
        let mut source = BufReader::new(decode_bom(import.open(path)?));
        // So that warnings name this file, and textures are looked for beside it.
        let model = mem::replace(&mut import.file, path.into());
        let (mut name, mut definition) = (None, Definition::default());
        let result = statements::for_each(&mut source, |statement| {
            if statement.keyword.eq_ignore_ascii_case(b"newmtl") {
                let ended = name.replace(statement.name(import));
                (self.definitions).extend(ended.zip(Some(mem::take(&mut definition))));
                definition.outside = outside.cloned();
            } else if let Err(fault) = definition.take(statement, &model, import) {
                let message = format!("a line is skipped: {}", fault.in_file(path).kind());
                import.warn(statement.place.clone(), message);
            }
            Ok(())
        });
        self.definitions.extend(name.zip(Some(definition)));
        import.file = model;
        result
    }
}

/// A space may be within a name or between two, so a name goes on up to its extension.
fn file_names(all: &str, import: &mut Import) -> Vec<String> {
    if import.locate(all).is_file() {
        return vec![all.into()];
    }
    let words = Vec::from_iter(all.split_ascii_whitespace().map(|it| it.trim_matches('"')));
    let names = words.split_inclusive(|word| word.to_lowercase().ends_with(".mtl"));
    names.map(|words| words.join(" ")).collect()
}

impl Definition {
    fn take(&mut self, statement: &Statement, model: &Path, import: &mut Import) -> Result<()> {
        let mut numbers = [0.0; 3];
        let mut fractions = || match statement.numbers(&mut numbers)? {
            _ if numbers.iter().any(|number| number.is_nan()) => {
                Err(statement.expected("a finite number", statement.text()))
            }
            1 => Ok([numbers[0].clamp(0.0, 1.0); 3]),
            3.. => Ok(numbers.map(|x| x.clamp(0.0, 1.0))),
            _ => Err(statement.expected("one number or three", statement.text())),
        };
        match &statement.keyword.to_ascii_lowercase()[..] {
            b"kd" => self.diffuse = Some(fractions()?),
            b"d" => self.opacity = Some(fractions()?[0]),
            b"tr" => self.transparency = Some(fractions()?[0]),
            b"map_kd" => self.texture = Some(texture(statement, model, import)?),
            b"map_d" => self.cutout = Some(texture(statement, model, import)?),
            [b'm', b'a', b'p', b'_', ..] | b"bump" | b"disp" | b"decal" | b"refl" | b"norm" => {
                import.record_unused_file(image_name(statement.text()).name);
                let message = "textures other than map_Kd and map_d are skipped";
                import.warn(statement.place.clone(), message);
                return Ok(());
            }
            b"ks" | b"ke" if fractions().is_ok_and(|color| color != [0.0; 3]) => {
                import.warn(statement.place.clone(), SPECULAR_SKIPPED_WARNING);
                return Ok(());
            }
            _ => return Ok(()),
        }
        if let (Some(texture), Some(cutout)) = (&self.texture, &self.cutout)
            && texture.file() != cutout.file()
        {
            let message = "map_d is another image than map_Kd, whose own alpha is used instead";
            import.warn(statement.place.clone(), message);
        }
        Ok(())
    }

    fn material(&self) -> Material {
        let mut material = Material::new();
        // Programs disagree on which way `Tr` goes, so `d` counts for more. Both 0 and 1 are
        // written for opaque, and nobody means a whole material to be invisible.
        let transparency = self.transparency.filter(|&transparency| transparency < 1.0);
        let opacity = self.opacity.unwrap_or(1.0 - transparency.unwrap_or(0.0));
        if self.diffuse.is_some() || opacity < 1.0 {
            let [red, green, blue] = self.diffuse.unwrap_or([1.0; 3]);
            material = material.with_color([red, green, blue, opacity]);
        }
        if let Some(texture) = self.texture.as_ref().or(self.cutout.as_ref()) {
            material = material.with_texture(texture.clone());
        }
        match self.cutout {
            _ if opacity < 1.0 => material.with_alpha(Alpha::Blend),
            Some(_) => material.with_alpha(Alpha::Cutout(CUTOUT_ALPHA)),
            None => material,
        }
    }
}

fn texture(statement: &Statement, model: &Path, import: &mut Import) -> Result<Texture> {
    let place = &statement.place;
    let image = image_name(statement.text());
    if image.name.is_empty() {
        return Err(place.malformed("expected the name of an image"));
    }
    if image.is_transformed {
        import.warn(place.clone(), "a texture's scale and offset are skipped");
    }
    let name = import.decode_name(place.clone(), image.name);
    // A material file in a folder of its own may name its images as seen from the model.
    let by_model = import.locator.locate(model, &[&name]);
    let texture = match !import.locate(&name).is_file() && by_model.is_file() {
        true => import.texture_at(by_model),
        false => import.named_texture(place.clone(), &name),
    };
    Ok(texture.with_wrap([image.wrap; 2]))
}

/// The arguments of a map statement.
struct ImageName<'a> {
    name: &'a [u8],
    wrap: Wrap,
    /// Whether an option scales or offsets the UVs.
    is_transformed: bool,
}

/// Parses options and a file's name, which may have spaces in it.
fn image_name(mut rest: &[u8]) -> ImageName<'_> {
    let mut wrap = Wrap::Repeat;
    let mut is_transformed = false;
    loop {
        let (option, mut after) = first_word(rest);
        match option {
            b"-clamp" | b"-blendu" | b"-blendv" | b"-cc" | b"-imfchan" | b"-type"
            | b"-colorspace" => {
                let value;
                (value, after) = first_word(after);
                if (option, value) == (b"-clamp", b"on") {
                    wrap = Wrap::Clamp;
                }
            }
            b"-s" | b"-o" | b"-t" | b"-mm" | b"-bm" | b"-boost" | b"-texres" => {
                while let (word, next @ [_, ..]) = first_word(after)
                    && let Some(number) = parse_float::<f64>(word)
                {
                    after = next;
                    is_transformed |=
                        (option == b"-s" && number != 1.0) || (option == b"-o" && number != 0.0);
                }
            }
            _ => break,
        }
        rest = after;
    }
    let name = rest.strip_prefix(b"\"").unwrap_or(rest);
    ImageName {
        name: name.strip_suffix(b"\"").unwrap_or(name),
        wrap,
        is_transformed,
    }
}

fn first_word(text: &[u8]) -> (&[u8], &[u8]) {
    let (word, rest) = text.split_at(length_to_whitespace(text));
    (word, rest.trim_ascii_start())
}
