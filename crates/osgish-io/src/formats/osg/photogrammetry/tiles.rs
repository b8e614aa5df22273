//! Finds the tiles of a *survey*: a photogrammetry model that is stored as a folder of tiles.
//!
//! A tile is a folder `NAME` that contains its *root file*, `NAME.osgb`, which is the tile's
//! coarsest level of detail. Tiles are directly in the survey's folder, or one level further down.
//!
//! A survey's `metadata.xml` gives its coordinate system and origin. A subfolder with a
//! `metadata.xml` of its own is a *nested survey*.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io, mem};

use nalgebra::Vector3;

use super::metadata::Metadata;
use crate::Place;
use crate::error::{ParseError, Result, quoted};
use crate::files::{lowercase_extension, read_all};
use crate::formats::osg_signatures::PHOTOGRAMMETRY_METADATA_FILE;
use crate::import::Import;
use crate::text::{decode_bom, decode_name};

/// The number of folder levels below a `metadata.xml` that are searched for tiles.
const MAX_SEARCH_LEVELS: usize = 2;

pub(super) struct Tile {
    pub(super) name: String,
    /// The tile's root file, which may not exist.
    pub(super) file: PathBuf,
    /// The tile's origin, relative to the outer survey's. It is zero unless the tile is in a nested
    /// survey.
    pub(super) offset: Vector3<f64>,
}

/// The state and the result of a search for tiles.
pub(super) struct TileSearch {
    /// The survey's own metadata. If the survey has no metadata and no tiles of its own, this is
    /// the metadata of the first nested survey.
    pub(super) metadata: Option<Metadata>,
    /// The survey's own tiles, sorted by path, followed by the tiles of nested surveys.
    pub(super) tiles: Vec<Tile>,
    /// The canonical paths of the visited folders, so that a symbolic link cannot repeat a tile.
    visited: HashSet<PathBuf>,
    /// The nested surveys that have been found but not searched yet.
    nested_surveys: Vec<NestedSurvey>,
}

/// A subfolder that has a `metadata.xml` of its own.
struct NestedSurvey {
    folder: PathBuf,
    metadata_file: PathBuf,
}

impl TileSearch {
    /// Searches a survey's folder. `metadata` is the contents of that folder's `metadata.xml`.
    pub(super) fn run(
        folder: &Path,
        metadata: Option<Metadata>,
        import: &mut Import,
    ) -> Result<Self> {
        let mut search = Self {
            metadata,
            tiles: Vec::new(),
            visited: fs::canonicalize(Path::new(".").join(folder))
                .into_iter()
                .collect(),
            nested_surveys: Vec::new(),
        };
        let folders = subfolders(&list_folder(folder)?);
        search.search_folders(folders, MAX_SEARCH_LEVELS, Vector3::zeros(), import)?;

        // Search nested surveys last, once the outer survey's own tiles are known. If it has
        // neither tiles nor metadata, the outer survey takes the first nested survey's origin.
        for nested in mem::take(&mut search.nested_surveys) {
            match search.nested_survey_offset(&nested.metadata_file, import) {
                Ok(offset) => {
                    search.search_folder(&nested.folder, MAX_SEARCH_LEVELS + 1, offset, import)?
                }
                Err(cause) => warn_of_skipped_survey(&nested.folder, &cause, import),
            }
        }

        // Surveys inside nested surveys are not read.
        for nested in mem::take(&mut search.nested_surveys) {
            warn_of_skipped_survey(
                &nested.folder,
                "describes a survey inside another nested survey",
                import,
            );
        }
        Ok(search)
    }

    /// Searches each folder that has not been visited yet. A nested survey is only queued for
    /// later.
    fn search_folders(
        &mut self,
        folders: Vec<PathBuf>,
        levels: usize,
        offset: Vector3<f64>,
        import: &mut Import,
    ) -> Result<()> {
        for folder in folders {
            let is_new = fs::canonicalize(&folder).is_ok_and(|path| self.visited.insert(path));
            if !is_new {
                continue;
            }
            let metadata_file = locate_in(&folder, PHOTOGRAMMETRY_METADATA_FILE, import);
            if metadata_file.is_file() {
                self.nested_surveys.push(NestedSurvey {
                    folder,
                    metadata_file,
                });
            } else {
                self.search_folder(&folder, levels, offset, import)?;
            }
        }
        Ok(())
    }

    /// Adds `folder` if it is a tile, and otherwise searches its subfolders. `levels` is the number
    /// of folder levels to search, counting `folder` itself.
    fn search_folder(
        &mut self,
        folder: &Path,
        levels: usize,
        offset: Vector3<f64>,
        import: &mut Import,
    ) -> Result<()> {
        let is_data = is_data_folder(folder);
        let has_root_file = root_file(folder, import).is_file();
        if has_root_file && !is_data {
            return self.add_tile(folder, offset, import);
        }

        let name = quoted(file_name(folder));
        let entries = match list_folder(folder) {
            Ok(entries) => entries,
            Err(error) if is_data => return Err(ParseError::from(error).in_part(&name)),
            // An unreadable folder is an error only if it is a `Data` folder, where tiles usually
            // are. Any other folder may be unrelated to the survey, like `lost+found`.
            Err(error) => {
                let message = format!("the folder {name} is not searched for tiles: {error}");
                import.warn(Place::File, message);
                Vec::new()
            }
        };

        // Tiles are usually in a folder named `Data`, and users often put a merged model named
        // `Data.osgb` beside them. That looks like a root file, but a `Data` folder with subfolders
        // is not a tile.
        let folders = subfolders(&entries);
        let contains_tiles = is_data && !folders.is_empty();
        if !contains_tiles && (has_root_file || looks_like_tile(folder, &entries)) {
            self.add_tile(folder, offset, import)
        } else if levels > 1 {
            self.search_folders(folders, levels - 1, offset, import)
        } else {
            Ok(())
        }
    }

    fn add_tile(&mut self, folder: &Path, offset: Vector3<f64>, import: &mut Import) -> Result<()> {
        import.charge_linked_files(&Place::File, 1)?;
        self.tiles.push(Tile {
            name: file_name(folder),
            file: root_file(folder, import),
            offset,
        });
        Ok(())
    }

    /// Reads a nested survey's metadata, and returns the offset of that survey's tiles. The error
    /// is a phrase, such as "cannot be read: …", that completes the warning in
    /// [`warn_of_skipped_survey`].
    fn nested_survey_offset(
        &mut self,
        metadata_file: &Path,
        import: &mut Import,
    ) -> Result<Vector3<f64>, String> {
        let outside_file = import.record_geometry_source(metadata_file);
        let nested = import
            .redact_if_outside(outside_file.as_ref(), |import| {
                Metadata::parse(&read_all(decode_bom(import.open(metadata_file)?))?, import)
            })
            .map_err(|error| format!("cannot be read: {}", error.in_file(metadata_file)))?;

        if self.metadata.is_none() && self.tiles.is_empty() {
            self.metadata = Some(nested.clone());
        }
        self.metadata
            .as_ref()
            .and_then(|metadata| metadata.offset_of(&nested))
            .ok_or_else(|| {
                "gives coordinates that cannot be converted to the outer survey's".into()
            })
    }
}

fn warn_of_skipped_survey(folder: &Path, cause: &str, import: &mut Import) {
    let folder = quoted(file_name(folder));
    let message = format!(
        "the folder {folder} is left out, since its {PHOTOGRAMMETRY_METADATA_FILE} {cause}"
    );
    import.warn(Place::File, message);
}

/// Returns the last component of a path as text.
fn file_name(path: &Path) -> String {
    let (name, _) = decode_name(path.file_name().unwrap_or_default().as_encoded_bytes());
    name
}

/// Returns whether a folder is named `Data`, as in ContextCapture's exports, or has a variant of
/// that name such as `data_2`.
fn is_data_folder(folder: &Path) -> bool {
    file_name(folder)
        .to_lowercase()
        .strip_prefix("data")
        .is_some_and(|suffix| !suffix.contains(char::is_alphabetic))
}

/// Returns the path of the file `name` in `folder`. The file may not exist.
fn locate_in(folder: &Path, name: &str, import: &mut Import) -> PathBuf {
    import.locator.locate(&folder.join(name), &[name])
}

fn root_file(folder: &Path, import: &mut Import) -> PathBuf {
    let name = folder.file_name().unwrap_or_default();
    let (name, _) = import.locator.decode_name(name.as_encoded_bytes());
    locate_in(folder, &format!("{name}.osgb"), import)
}

/// Returns whether a folder is meant to be a tile, even if its root file is missing. The missing
/// file can then be reported in a warning.
///
/// The signs are a name like `Tile_+000_+001`, or files of finer detail like `NAME_L16_0.osgb`.
fn looks_like_tile(folder: &Path, entries: &[PathBuf]) -> bool {
    let prefix = format!("{}_", file_name(folder));
    let has_tile_name = prefix.starts_with("Tile_") && prefix != "Tile_";
    let is_finer_level = |file: &PathBuf| {
        lowercase_extension(file) == "osgb" && file_name(file).starts_with(&prefix)
    };
    has_tile_name || entries.iter().any(is_finer_level)
}

/// Returns the paths of a folder's entries. An empty path means the current directory.
fn list_folder(folder: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(Path::new(".").join(folder))?
        .map(|entry| Ok(folder.join(entry?.file_name())))
        .collect()
}

/// Returns the folders among `entries`, sorted. Hidden folders belong to other programs, and are
/// left out.
fn subfolders(entries: &[PathBuf]) -> Vec<PathBuf> {
    let mut folders: Vec<PathBuf> = entries
        .iter()
        .filter(|path| path.is_dir() && !file_name(path).starts_with('.'))
        .cloned()
        .collect();
    folders.sort();
    folders
}

#[cfg(test)]
mod tests {
    use super::*;

    /// To get folders that cannot be listed, this test uses folders that do not exist. Removing a
    /// folder's permissions would have no effect when the tests run as root.
    #[test]
    fn a_folder_that_cannot_be_listed_causes_an_error_or_a_warning() {
        let survey = tempfile::tempdir().unwrap();
        let mut import = Import::new(survey.path(), Default::default());
        let mut search = TileSearch::run(survey.path(), None, &mut import).unwrap();
        let mut search_folder = |name: &str| {
            let folder = survey.path().join(name);
            search.search_folder(&folder, MAX_SEARCH_LEVELS, Vector3::zeros(), &mut import)
        };

        let error = search_folder("Data2").unwrap_err().in_file(survey.path());
        assert!(error.to_string().contains("Data2"), "{error}");

        assert!(search_folder("lost+found").is_ok());
        assert!(import.warnings[0].to_string().contains("lost+found"));
    }
}
