//! Finds a survey's tiles. A tile is a folder `NAME` that holds `NAME.osgb`, right in the survey's
//! folder or one level down.

use std::path::{Path, PathBuf};
use std::{fs, io};

use nalgebra::Vector3;

use super::metadata::Metadata;
use crate::Place;
use crate::error::{ParseError, Result, quoted};
use crate::files::{lowercase_extension, read_all};
use crate::formats::osg_signatures::PHOTOGRAMMETRY_METADATA_FILE;
use crate::import::Import;
use crate::text::{decode_bom, decode_name};

/// The number of folder levels below a `metadata.xml` that are searched for tiles.
const TILE_LEVELS: usize = 2;

pub(super) struct Tile {
    pub(super) name: String,
    /// Its coarsest file, which may be missing.
    pub(super) file: PathBuf,
    /// The tile's origin, in the survey's coordinates.
    pub(super) offset: Vector3<f64>,
}

pub(super) struct TileSearch {
    /// The survey's own, or with none the first that a folder within it has.
    pub(super) metadata: Option<Metadata>,
    /// In the order of their paths.
    pub(super) tiles: Vec<Tile>,
    /// The real paths of the folders that have been seen, so that a link repeats no tile.
    seen: std::collections::HashSet<PathBuf>,
    /// The folders that have a `metadata.xml` of their own, which is read once the rest is known.
    nested: Vec<(PathBuf, PathBuf)>,
}

impl TileSearch {
    pub(super) fn run(
        folder: &Path,
        metadata: Option<Metadata>,
        import: &mut Import,
    ) -> Result<Self> {
        let mut search = Self {
            metadata,
            tiles: Vec::new(),
            seen: fs::canonicalize(Path::new(".").join(folder))
                .into_iter()
                .collect(),
            nested: Vec::new(),
        };
        let folders = subfolders(&entries(folder)?);
        search.look_among(folders, TILE_LEVELS, Vector3::zeros(), import)?;
        for (folder, file) in std::mem::take(&mut search.nested) {
            match search.place_nested(&file, import) {
                Ok(offset) => search.look_at(&folder, TILE_LEVELS + 1, offset, import)?,
                Err(cause) => leave_out(&folder, &cause, import),
            }
        }
        for (folder, _) in std::mem::take(&mut search.nested) {
            leave_out(&folder, "is within another that has one", import);
        }
        Ok(search)
    }

    fn look_among(
        &mut self,
        folders: Vec<PathBuf>,
        levels: usize,
        offset: Vector3<f64>,
        import: &mut Import,
    ) -> Result<()> {
        for folder in folders {
            if !fs::canonicalize(&folder).is_ok_and(|real| self.seen.insert(real)) {
                continue;
            }
            let metadata = file_in(&folder, PHOTOGRAMMETRY_METADATA_FILE, import);
            if metadata.is_file() {
                self.nested.push((folder, metadata));
            } else {
                self.look_at(&folder, levels, offset, import)?;
            }
        }
        Ok(())
    }

    /// Adds a folder as a tile, or else looks for tiles within it if `levels` allows that.
    fn look_at(
        &mut self,
        folder: &Path,
        levels: usize,
        offset: Vector3<f64>,
        import: &mut Import,
    ) -> Result<()> {
        let is_data = is_data_folder(folder);
        let has_top_file = top_file(folder, import).is_file();
        if has_top_file && !is_data {
            return self.add(folder, offset, import);
        }
        let name = quoted(name_of(folder));
        let entries = match entries(folder) {
            Ok(entries) => entries,
            Err(error) if is_data => return Err(ParseError::from(error).in_part(&name)),
            // It may be no part of the survey, as `lost+found` is not.
            Err(error) => {
                let message = format!("the folder {name} is not searched for tiles: {error}");
                import.warn(Place::File, message);
                Vec::new()
            }
        };
        let folders = subfolders(&entries);
        // People put a merged `Data.osgb` beside the tiles.
        let holds_tiles = is_data && !folders.is_empty();
        if !holds_tiles && (has_top_file || has_lost_its_file(folder, &entries)) {
            self.add(folder, offset, import)
        } else if levels > 1 {
            self.look_among(folders, levels - 1, offset, import)
        } else {
            Ok(())
        }
    }

    fn add(&mut self, folder: &Path, offset: Vector3<f64>, import: &mut Import) -> Result<()> {
        import.charge_linked_files(&Place::File, 1)?;
        self.tiles.push(Tile {
            name: name_of(folder),
            file: top_file(folder, import),
            offset,
        });
        Ok(())
    }

    /// Returns the offset that a nested `metadata.xml` gives its tiles, or why they have none.
    fn place_nested(&mut self, file: &Path, import: &mut Import) -> Result<Vector3<f64>, String> {
        let outside = import.record_geometry_source(file);
        let own = import.redact_if_outside(outside.as_ref(), |import| {
            Metadata::parse(&read_all(decode_bom(import.open(file)?))?, import)
        });
        let own = own.map_err(|fault| format!("is not read: {}", fault.in_file(file)))?;
        if self.metadata.is_none() && self.tiles.is_empty() {
            self.metadata = Some(own.clone());
        }
        let offset = self
            .metadata
            .as_ref()
            .and_then(|survey| survey.offset_of(&own));
        offset.ok_or_else(|| "has another coordinate system than the survey".into())
    }
}

fn leave_out(folder: &Path, cause: &str, import: &mut Import) {
    let folder = quoted(name_of(folder));
    import.warn(
        Place::File,
        format!(
            "the folder {folder} is left out, since its {PHOTOGRAMMETRY_METADATA_FILE} {cause}"
        ),
    );
}

fn name_of(path: &Path) -> String {
    decode_name(path.file_name().unwrap_or_default().as_encoded_bytes()).0
}

/// Returns whether a folder is named as ContextCapture's `Data` is, or as a further one like it.
fn is_data_folder(folder: &Path) -> bool {
    let name = name_of(folder).to_lowercase();
    let rest = name.strip_prefix("data");
    rest.is_some_and(|rest| !rest.contains(char::is_alphabetic))
}

fn file_in(folder: &Path, name: &str, import: &mut Import) -> PathBuf {
    import.locator.locate(&folder.join(name), &[name])
}

fn top_file(folder: &Path, import: &mut Import) -> PathBuf {
    let name = folder.file_name().unwrap_or_default();
    let (name, _) = import.locator.decode_name(name.as_encoded_bytes());
    file_in(folder, &format!("{name}.osgb"), import)
}

/// Returns whether a folder with no top file is a tile all the same, so that the gap is reported.
/// It is if it has finer files such as `NAME_L16_0.osgb`, or is named as `Tile_+000_+001` is.
fn has_lost_its_file(folder: &Path, entries: &[PathBuf]) -> bool {
    let prefix = format!("{}_", name_of(folder));
    let is_finer =
        |file: &PathBuf| lowercase_extension(file) == "osgb" && name_of(file).starts_with(&prefix);
    prefix.starts_with("Tile_") && prefix != "Tile_" || entries.iter().any(is_finer)
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(Path::new(".").join(folder))?
        .map(|entry| Ok(folder.join(entry?.file_name())))
        .collect()
}

/// Returns the folders among a folder's entries, sorted. Hidden ones belong to other programs.
fn subfolders(entries: &[PathBuf]) -> Vec<PathBuf> {
    let mut folders: Vec<PathBuf> = entries
        .iter()
        .filter(|path| path.is_dir() && !name_of(path).starts_with('.'))
        .cloned()
        .collect();
    folders.sort();
    folders
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Permissions do not stop root, so the folders here cannot be listed because they are gone.
    #[test]
    fn a_folder_that_cannot_be_listed_is_never_passed_over_in_silence() {
        let survey = tempfile::tempdir().unwrap();
        let mut import = Import::new(survey.path(), Default::default());
        let mut search = TileSearch::run(survey.path(), None, &mut import).unwrap();
        let mut look_at = |name: &str| {
            let folder = survey.path().join(name);
            search.look_at(&folder, TILE_LEVELS, Vector3::zeros(), &mut import)
        };
        let error = look_at("Data2").unwrap_err().in_file(survey.path());
        assert!(error.to_string().contains("Data2"), "{error}");
        assert!(look_at("lost+found").is_ok());
        assert!(import.warnings[0].to_string().contains("lost+found"));
    }
}
