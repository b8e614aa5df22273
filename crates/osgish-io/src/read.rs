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

/// Options for reading a scene. [`read()`] and [`read_from`] use the default options.
///
/// ```no_run
/// use osgish_io::{Externals, ReadOptions};
///
/// let coarse = ReadOptions::new().with_externals(Externals::Immediate).read("city.osgt")?;
/// # Ok::<(), osgish_io::ReadError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[doc(alias = "Options")]
#[must_use]
pub struct ReadOptions {
    externals: Externals,
    up_axis: Option<UpAxis>,
    has_height_tints: bool,
    allowed_folders: Vec<PathBuf>,
}

impl ReadOptions {
    /// Returns the default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets which external nodes (links to other files) are loaded. The default is
    /// [`Externals::All`].
    pub fn with_externals(mut self, externals: Externals) -> Self {
        self.externals = externals;
        self
    }

    /// Sets the axis that points up in the file, overriding the format's default.
    ///
    /// Linked files are not affected: each uses the default of its own format.
    pub fn with_up_axis(mut self, up_axis: UpAxis) -> Self {
        self.up_axis = Some(up_axis);
        self
    }

    /// Makes the reader colour an elevation grid by height, like a map in an atlas. This adds a
    /// texture and UVs to the grid.
    pub fn with_height_tints(mut self) -> Self {
        self.has_height_tints = true;
        self
    }

    /// Allows writers to copy files from a folder and its subfolders. Call it once for each folder.
    ///
    /// A scene can refer to any file on the disk. Rendering and queries use such a file wherever it
    /// is. But to avoid leaking private files, [`write`](crate::write()) copies a file only if its
    /// real path is in the scene file's own folder or in an allowed folder. The equivalent
    /// command-line option is `--allow-folder`.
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

    /// Returns which external nodes are loaded.
    pub fn externals(&self) -> Externals {
        self.externals
    }

    /// Returns the file's up axis, or `None` if the format's default is used.
    pub fn up_axis(&self) -> Option<UpAxis> {
        self.up_axis
    }

    /// Returns whether an elevation grid is coloured by height.
    pub fn has_height_tints(&self) -> bool {
        self.has_height_tints
    }

    /// Returns the folders that were passed to [`with_allowed_folder`](Self::with_allowed_folder).
    pub fn allowed_folders(&self) -> &[PathBuf] {
        &self.allowed_folders
    }

    /// Reads a scene from a file as [`read()`] does, with these options.
    ///
    /// # Errors
    /// In the same cases as [`read()`], or if an allowed folder does not exist.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<SceneFile, ReadError> {
        let path = path.as_ref();
        if path.is_dir() {
            return self.read_folder(path);
        }
        let file = open_root_file(path).map_err(|error| error.in_file(path))?;
        self.read_from(file, path)
    }

    /// Reads a scene from a byte source as [`read_from`] does, with these options.
    ///
    /// # Errors
    /// In the same cases as [`read()`], or if an allowed folder does not exist.
    pub fn read_from(
        &self,
        source: impl Read,
        name: impl AsRef<Path>,
    ) -> Result<SceneFile, ReadError> {
        self.import(name.as_ref(), |import| {
            read_one_file(source, self.up_axis, import)
        })
    }

    /// Reads a folder of photogrammetry tiles, using its metadata file if it has one.
    fn read_folder(&self, folder: &Path) -> Result<SceneFile, ReadError> {
        let metadata_file = FileLocator::default().locate(
            &folder.join(PHOTOGRAMMETRY_METADATA_FILE),
            &[PHOTOGRAMMETRY_METADATA_FILE],
        );
        if !metadata_file.exists() {
            return self.import(folder, |import| {
                let root = read_photogrammetry_folder(import)?;
                import.finish_file(root);
                Ok(root)
            });
        }

        let source = open_regular_file(&metadata_file)
            .map_err(|error| ParseError::from(error).in_file(&metadata_file))?;
        self.import(&metadata_file, |import| {
            // The user named only the folder, but the metadata file could be a symbolic link to a
            // file outside that folder. The outside file's content must not leak into outputs or
            // messages.
            let outside = import.record_geometry_source(&metadata_file);
            import.redact_if_outside(outside.as_ref(), |import| {
                read_one_file(source, self.up_axis, import)
            })
        })
    }

    /// Runs a whole import: calls `read_root` for the top file, then loads the linked files.
    fn import(
        &self,
        name: &Path,
        read_root: impl FnOnce(&mut Import) -> Result<NodeId>,
    ) -> Result<SceneFile, ReadError> {
        let mut folders = AllowedFolders::from_scene(name);
        for folder in &self.allowed_folders {
            let real_folder = fs::canonicalize(folder)
                .map_err(|error| ParseError::from(error).in_file(folder))?;
            folders.add(real_folder);
        }

        let mut import = Import::new(name, folders);
        import.has_height_tints = self.has_height_tints;
        let root = read_root(&mut import).map_err(|error| error.in_file(name))?;
        import.load_externals(root, self.externals);
        import.finish(root).map_err(|error| error.in_file(name))
    }
}

/// Reads a scene from a file, together with the files that its paged and proxy nodes link to.
///
/// The [format](crate#formats-and-features) is detected from the file's content and its extension.
/// A gzipped file is decompressed first. A folder is read as a photogrammetry survey: a set of
/// `.osgb` tiles, as ContextCapture or DJI Terra saves them.
///
/// OBJ and glTF scenes are rotated from [y up](UpAxis) to z up. Textures are not decoded; use
/// [`decode_texture`](crate::decode_texture) for that.
///
/// # Errors
/// If the file cannot be opened, is damaged, has an unsupported format or exceeds a size limit.
#[doc(alias = "readNodeFile", alias = "readRefNodeFile")]
pub fn read(path: impl AsRef<Path>) -> Result<SceneFile, ReadError> {
    ReadOptions::new().read(path)
}

/// Reads a scene as [`read()`] does, but from a byte slice or any other source.
///
/// `name` acts as the source's path. It appears in messages, and linked files are looked for in its
/// folder. Its extension identifies the formats that have no magic number, such as binary STL and
/// `.hgt`.
///
/// If `name` is a bare file name and no such file exists, the scene has no folder of its own.
/// Writers then copy files only from the [allowed folders](ReadOptions::with_allowed_folder).
///
/// ```
/// let obj = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
/// let scene = osgish_io::read_from(obj.as_bytes(), "sail.obj")?.scene;
/// assert_eq!(scene.root_node().bounding_box().map(|b| b.max.z), Some(1.0));
/// # Ok::<(), osgish_io::ReadError>(())
/// ```
///
/// # Errors
/// In the same cases as [`read()`].
#[doc(alias = "readNode")]
pub fn read_from(source: impl Read, name: impl AsRef<Path>) -> Result<SceneFile, ReadError> {
    ReadOptions::new().read_from(source, name)
}

/// Opens the file that the user named. Unlike a linked file, this file may be a pipe or a device.
fn open_root_file(path: &Path) -> Result<File> {
    let file = File::open(path)?;
    check_file_size(file.metadata()?.len())?;
    Ok(file)
}

/// Reads one file into the import's scene, without its linked files, and returns its root node.
fn read_one_file(
    source: impl Read,
    up_axis: Option<UpAxis>,
    import: &mut Import,
) -> Result<NodeId> {
    // Undo any compression and UTF-16 encoding.
    import.byte_counter.start_file();
    let source = gunzip_if_compressed(import.byte_counter.wrap(source), &import.byte_counter)?;
    // A headerless file, such as `.hgt`, starts with raw data that can look like a byte-order mark.
    let mut source: Box<dyn Read> = if is_headerless(&import.file) {
        Box::new(source)
    } else {
        Box::new(decode_bom(source))
    };

    // Detect the format.
    let head = read_all(source.by_ref().take(HEAD_BYTES))?;
    let format = detect(&head, &import.file)?;
    import.up = up_axis.unwrap_or(format.up_axis);

    // Run the format's reader on the whole file, including the bytes that detection consumed.
    let mut source = BufReader::with_capacity(BUFFER_BYTES, Cursor::new(head).chain(source));
    let root = format.read(&mut source, import)?;
    let root = import.convert_to_z_up(root);
    import.finish_file(root);
    Ok(root)
}

/// Returns a reader that decompresses a gzipped source, and passes any other source through.
fn gunzip_if_compressed<'a>(
    mut source: impl Read + 'a,
    byte_counter: &ByteCounter,
) -> Result<Box<dyn Read + 'a>> {
    let magic = read_all(source.by_ref().take(GZIP_MAGIC.len() as u64))?;
    let is_gzip = magic == GZIP_MAGIC;
    let source = Cursor::new(magic).chain(source);
    if !is_gzip {
        return Ok(Box::new(source));
    }
    let source = BufReader::with_capacity(BUFFER_BYTES, source);
    Ok(Box::new(gunzip(source, byte_counter)))
}

impl Import {
    /// Loads the external nodes that `externals` selects, breadth first and to any depth.
    ///
    /// A file that is linked several times is read once, and its nodes are shared.
    pub(crate) fn load_externals(&mut self, root: NodeId, externals: Externals) {
        self.load_externals_while(root, externals, |_| true);
    }

    /// Loads external nodes as [`load_externals`](Self::load_externals) does, and passes each
    /// file's scene to `admit` before adding it. Stops after a file for which that returns `false`.
    pub(crate) fn load_externals_while(
        &mut self,
        root: NodeId,
        externals: Externals,
        mut admit: impl FnMut(&mut Scene) -> bool,
    ) {
        // This maps each file's real path to its root node, or to the error from reading it.
        let mut file_roots: HashMap<PathBuf, Result<NodeId, String>> = HashMap::new();
        if let Ok(real_path) = fs::canonicalize(&self.file) {
            file_roots.insert(real_path, Ok(root));
        }

        let mut queue = VecDeque::from(mem::take(&mut self.external_refs));
        let mut has_room = true;
        while has_room && let Some((external, reference)) = queue.pop_front() {
            let is_selected = match externals {
                Externals::All => true,
                Externals::Immediate => reference.load_mode == LoadMode::Immediate,
                Externals::None => false,
            };
            if !is_selected {
                continue;
            }

            let file = &reference.file;
            let real_path = fs::canonicalize(file).unwrap_or_else(|_| file.clone());
            let outcome = match file_roots.entry(real_path) {
                Entry::Occupied(entry) => entry.get().clone().and_then(|file_root| {
                    self.scene
                        .link(external, file_root)
                        .map_err(|_| format!("{}: {CYCLE_MESSAGE}", file.display()))
                }),
                Entry::Vacant(entry) => {
                    let file_root = self
                        .load_external(external, &reference, &mut queue, |scene| {
                            has_room = admit(scene)
                        })
                        .map_err(|error| error.in_file(file).to_string());
                    entry.insert(file_root).clone().map(drop)
                }
            };
            if let Err(cause) = outcome {
                warning::add(&mut self.warnings, reference.skipped_warning(cause));
            }
        }
    }

    /// Loads one external node, adds its file's external nodes to `queue`, and returns the file's
    /// root node.
    fn load_external(
        &mut self,
        external: NodeId,
        reference: &ExternalRef,
        queue: &mut VecDeque<(NodeId, ExternalRef)>,
        prepare: impl FnOnce(&mut Scene),
    ) -> Result<NodeId> {
        // Read into a temporary scene, so that a damaged file leaves no nodes in the main scene.
        let main_scene = mem::take(&mut self.scene);
        let file_root = self.read_linked_file(reference);
        let mut file_scene = mem::replace(&mut self.scene, main_scene);
        let nested_refs = mem::take(&mut self.external_refs);

        file_scene
            .set_root(file_root?)
            .expect("the reader has put the file's root in the scene");
        prepare(&mut file_scene);
        let copies = self
            .scene
            .graft(external, file_scene.root_node())
            .expect("an external node accepts any child");
        for (node, nested_ref) in nested_refs {
            if let Some(copy) = copies.of(node) {
                queue.push_back((copy, nested_ref));
            }
        }
        Ok(copies.top())
    }

    fn read_linked_file(&mut self, reference: &ExternalRef) -> Result<NodeId> {
        let source = open_regular_file(&reference.file)?;
        self.start_linked_file(reference);
        self.redact_if_outside(reference.outside.as_ref(), |import| {
            read_one_file(source, None, import)
        })
    }
}

impl ExternalRef {
    /// Reads the linked file as a separate scene, and leaves that scene's external nodes unloaded.
    pub(crate) fn read_as_scene(&self) -> Result<SceneFile> {
        let mut import = Import::new(&self.file, self.folders.clone());
        let root = import.read_linked_file(self)?;
        import.finish(root)
    }
}

impl LinkedFiles {
    /// Returns whether `path` is referred to, directly or indirectly, by any linked file that
    /// `scene` has not loaded.
    ///
    /// This may read all the unloaded files, but holds only one in memory at a time.
    pub fn is_named_by_unloaded(scene: &Scene, path: &Path) -> bool {
        let mut pending: Vec<ExternalRef> = ExternalRef::unloaded_in(scene)
            .map(|(_, reference)| reference)
            .collect();
        let mut visited = HashSet::new();
        while let Some(reference) = pending.pop() {
            let Ok(real_path) = fs::canonicalize(&reference.file) else {
                continue;
            };
            if !visited.insert(real_path) {
                continue;
            }
            // A damaged file is skipped silently. The damage is reported later, if the file's
            // content is needed.
            let Ok(file) = reference.read_as_scene() else {
                continue;
            };
            if Self::new(&file.scene).contains(path) {
                return true;
            }
            pending.extend(ExternalRef::unloaded_in(&file.scene).map(|(_, nested)| nested));
        }
        false
    }
}
