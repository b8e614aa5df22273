//! Reads a scene: detects its format, calls that format's reader, and loads the linked files.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet, VecDeque};
use std::fs::{self, File};
use std::io::{BufReader, Cursor, Read};
use std::mem;
use std::path::{Path, PathBuf};

use osgish_core::{NodeId, Scene};

use crate::error::{ParseError, Result};
use crate::export::LinkedFiles;
use crate::files::inflate::{GZIP_MAGIC, gunzip};
use crate::files::outside::AllowedFolders;
use crate::files::{BUFFER_BYTES, ByteCounter, check_file_size, open_regular_file, read_all};
use crate::formats::osg_signatures::PHOTOGRAMMETRY_METADATA_FILE;
use crate::formats::{HEAD_BYTES, detect, is_headerless, read_photogrammetry_folder};
use crate::import::Import;
use crate::import::external_ref::{CYCLE_MESSAGE, ExternalRef, LoadMode};
use crate::import::locate::FileLocator;
use crate::text::decode_bom;
use crate::{Externals, ReadError, SceneFile, UpAxis, warning};

/// How to read a file. [`read()`] and [`read_from`] use the default.
///
/// ```no_run
/// use osgish_io::{Externals, ReadOptions};
///
/// let coarse = ReadOptions::new().with_externals(Externals::Immediate).read("city.osgt")?;
/// # Ok::<(), osgish_io::ReadError>(())
/// ```
#[derive(Clone, Debug, Default)]
#[doc(alias = "Options")]
#[must_use]
pub struct ReadOptions {
    externals: Externals,
    up_axis: Option<UpAxis>,
    has_height_tints: bool,
    allowed_folders: Vec<PathBuf>,
}

impl ReadOptions {
    /// The default.
    pub fn new() -> Self {
        Self::default()
    }

    /// Says which external nodes are loaded.
    pub fn with_externals(mut self, externals: Externals) -> Self {
        self.externals = externals;
        self
    }

    /// Says which axis is up in the file, where that is not the usual one of its format.
    /// The files that it links to keep theirs.
    pub fn with_up_axis(mut self, up_axis: UpAxis) -> Self {
        self.up_axis = Some(up_axis);
        self
    }

    /// Colours an elevation grid by height, as on a physical map, with a texture and UVs.
    pub fn with_height_tints(mut self) -> Self {
        self.has_height_tints = true;
        self
    }

    /// Counts a folder, with all below it, as part of the scene's own. Call it once for each folder.
    ///
    /// A scene can name any file on the disk. It is drawn and queried with all of them, but
    /// [`write`](crate::write()) copies only those whose real path is in the folder of the file that
    /// was read, or in an allowed one. This is the command's `--allow-folder`.
    ///
    /// ```no_run
    /// let options = osgish_io::ReadOptions::new().with_allowed_folder("art/textures");
    /// let house = options.read("art/models/house.obj")?.scene;
    /// osgish_io::write(&house, "house.glb")?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "allow-folder")]
    pub fn with_allowed_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.allowed_folders.push(folder.into());
        self
    }

    /// As [`read()`].
    ///
    /// # Errors
    /// As [`read()`], or if an allowed folder does not exist.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<SceneFile, ReadError> {
        let path = path.as_ref();
        if path.is_dir() {
            let file = FileLocator::default().locate(
                &path.join(PHOTOGRAMMETRY_METADATA_FILE),
                &[PHOTOGRAMMETRY_METADATA_FILE],
            );
            if !file.exists() {
                return self.import(path, |import| {
                    let root = read_photogrammetry_folder(import)?;
                    import.finish_file(root);
                    Ok(root)
                });
            }
            let source =
                open_regular_file(&file).map_err(|error| ParseError::from(error).in_file(&file))?;
            return self.import(&file, |import| {
                // The folder was asked for, and this file could be a link that leads out of it.
                let outside = import.record_geometry_source(&file);
                import.redact_if_outside(outside.as_ref(), |import| {
                    read_root(source, self.up_axis, import)
                })
            });
        }
        let open = || -> Result<File> {
            let file = File::open(path)?;
            check_file_size(file.metadata()?.len())?;
            Ok(file)
        };
        self.read_from(open().map_err(|error| error.in_file(path))?, path)
    }

    /// As [`read_from`].
    ///
    /// # Errors
    /// As [`read()`].
    pub fn read_from(
        &self,
        source: impl Read,
        name: impl AsRef<Path>,
    ) -> Result<SceneFile, ReadError> {
        self.import(name.as_ref(), |import| {
            read_root(source, self.up_axis, import)
        })
    }

    fn import(
        &self,
        name: &Path,
        read: impl FnOnce(&mut Import) -> Result<NodeId>,
    ) -> Result<SceneFile, ReadError> {
        let mut folders = AllowedFolders::from_scene(name);
        for folder in &self.allowed_folders {
            let real = fs::canonicalize(folder);
            folders.add(real.map_err(|error| ParseError::from(error).in_file(folder))?);
        }
        let mut import = Import::new(name, folders);
        import.has_height_tints = self.has_height_tints;
        let scene = read(&mut import).and_then(|root| {
            import.load_externals(root, self.externals);
            import.finish(root)
        });
        scene.map_err(|error| error.in_file(name))
    }
}

/// Reads a scene in any of [the formats](crate), which it tells apart by their content,
/// and the files that its paged and proxy nodes name. A folder is read as a survey, and a gzipped
/// file as its content.
///
/// OBJ and glTF are turned from [y up](UpAxis) to z up. Textures are not
/// [decoded](crate::decode_texture).
///
/// # Errors
/// If the file cannot be opened, is damaged, is of another format or is past a limit.
#[doc(alias = "readNodeFile", alias = "readRefNodeFile")]
pub fn read(path: impl AsRef<Path>) -> Result<SceneFile, ReadError> {
    ReadOptions::new().read(path)
}

/// As [`read()`], from bytes or any other source. Messages call it `name`, and files that it links
/// to are looked for beside that. Binary STL and `.hgt` are known only by its extension.
/// If `name` has no directory and is no file, the scene has no
/// [folder of its own](ReadOptions::with_allowed_folder).
///
/// ```
/// let obj = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
/// let scene = osgish_io::read_from(obj.as_bytes(), "sail.obj")?.scene;
/// assert_eq!(scene.root_node().bounding_box().map(|b| b.max.z), Some(1.0));
/// # Ok::<(), osgish_io::ReadError>(())
/// ```
///
/// # Errors
/// As [`read()`].
#[doc(alias = "readNode")]
pub fn read_from(source: impl Read, name: impl AsRef<Path>) -> Result<SceneFile, ReadError> {
    ReadOptions::new().read_from(source, name)
}

fn read_root(source: impl Read, up: Option<UpAxis>, import: &mut Import) -> Result<NodeId> {
    import.byte_counter.start_file();
    let source = decompressed(import.byte_counter.wrap(source), &import.byte_counter)?;
    // A headerless file starts with a sample, which can look like a byte-order mark.
    let mut source: Box<dyn Read> = if is_headerless(&import.file) {
        Box::new(source)
    } else {
        Box::new(decode_bom(source))
    };
    let head = read_all(source.by_ref().take(HEAD_BYTES))?;
    let format = detect(&head, &import.file)?;
    import.up = up.unwrap_or(format.up_axis);
    let mut source = BufReader::with_capacity(BUFFER_BYTES, Cursor::new(head).chain(source));
    let root = format.read(&mut source, import)?;
    let root = import.convert_to_z_up(root);
    import.finish_file(root);
    Ok(root)
}

/// Returns the content of a gzipped source, and any other source as it is.
fn decompressed<'a>(
    mut source: impl Read + 'a,
    byte_counter: &ByteCounter,
) -> Result<Box<dyn Read + 'a>> {
    let magic = read_all(source.by_ref().take(GZIP_MAGIC.len() as u64))?;
    let is_gzip = magic == GZIP_MAGIC;
    let source = Cursor::new(magic).chain(source);
    if is_gzip {
        return Ok(Box::new(gunzip(
            BufReader::with_capacity(BUFFER_BYTES, source),
            byte_counter,
        )));
    }
    Ok(Box::new(source))
}

impl Import {
    /// Loads the external nodes that are wanted, and theirs in turn. A file that is named
    /// several times is read once, and shared.
    pub(crate) fn load_externals(&mut self, root: NodeId, wanted: Externals) {
        let mut roots =
            HashMap::<_, _>::from_iter(fs::canonicalize(&self.file).map(|file| (file, Ok(root))));
        let mut queue = VecDeque::from(mem::take(&mut self.external_refs));
        while let Some((external, link)) = queue.pop_front() {
            match (wanted, link.load_mode) {
                (Externals::All, _) | (Externals::Immediate, LoadMode::Immediate) => {}
                _ => continue,
            }
            let identity = fs::canonicalize(&link.file).unwrap_or_else(|_| link.file.clone());
            let outcome = match roots.entry(identity) {
                Entry::Occupied(known) => known.get().clone().and_then(|root| {
                    let cycle = |_| format!("{}: {CYCLE_MESSAGE}", link.file.display());
                    self.scene.link(external, root).map_err(cycle)
                }),
                Entry::Vacant(new) => {
                    let root = self.load(external, &link, &mut queue);
                    let root = root.map_err(|error| error.in_file(&link.file).to_string());
                    new.insert(root).clone().map(drop)
                }
            };
            if let Err(cause) = outcome {
                warning::add(&mut self.warnings, link.skipped_warning(cause));
            }
        }
    }

    fn read_linked(&mut self, link: &ExternalRef) -> Result<NodeId> {
        let source = open_regular_file(&link.file)?;
        self.start_linked_file(link);
        self.redact_if_outside(link.outside.as_ref(), |import| {
            read_root(source, None, import)
        })
    }

    /// Reads into a scene apart, so that a damaged file leaves nothing behind.
    fn load(
        &mut self,
        external: NodeId,
        link: &ExternalRef,
        queue: &mut VecDeque<(NodeId, ExternalRef)>,
    ) -> Result<NodeId> {
        let whole = mem::take(&mut self.scene);
        let root = self.read_linked(link);
        let (part, links) = (
            mem::replace(&mut self.scene, whole),
            mem::take(&mut self.external_refs),
        );
        let copies = part
            .node(root?)
            .and_then(|root| self.scene.graft(external, root));
        let copies = copies.expect("an external node can hold any other");
        queue.extend(
            links
                .into_iter()
                .filter_map(|(node, link)| Some((copies.of(node)?, link))),
        );
        Ok(copies.top())
    }
}

impl ExternalRef {
    /// Reads the file as a scene of its own, with none of its links loaded.
    pub(crate) fn read_as_scene(&self) -> Result<SceneFile> {
        let mut import = Import::new(&self.file, self.folders.clone());
        let root = import.read_linked(self)?;
        import.finish(root)
    }
}

impl LinkedFiles {
    /// Returns whether a file that the scene has not loaded names `path`, at any depth.
    /// This reads all those files, one at a time.
    pub fn is_named_by_unloaded(scene: &Scene, path: &Path) -> bool {
        let mut pending: Vec<ExternalRef> = ExternalRef::unloaded_in(scene)
            .map(|(_, link)| link)
            .collect();
        let mut seen = HashSet::new();
        while let Some(link) = pending.pop() {
            if !fs::canonicalize(&link.file).is_ok_and(|real| seen.insert(real)) {
                continue;
            }
            // A damaged file is reported by whoever needs its content.
            let Ok(file) = link.read_as_scene() else {
                continue;
            };
            if Self::new(&file.scene).contains(path) {
                return true;
            }
            pending.extend(ExternalRef::unloaded_in(&file.scene).map(|(_, link)| link));
        }
        false
    }
}
