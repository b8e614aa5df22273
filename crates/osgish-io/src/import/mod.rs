//! The state and helpers that all scene readers share: warnings, size limits, file lookup, textures
//! and the up axis.
//!
//! An *outside file* lies neither in the scene's folder nor in a folder that the user has allowed.
//! Its content must not leak into an output or a message; see [`crate::files::outside`].

pub(crate) mod coordinate_system;
pub(crate) mod external_ref;
pub(crate) mod locate;
pub(crate) mod mesh;
#[cfg(feature = "_triangulate")]
pub(crate) mod triangulate;

use std::collections::{HashMap, HashSet};
use std::io::{self, Read};
use std::mem;
use std::path::{Path, PathBuf};

use nalgebra::{Matrix4, Quaternion, UnitQuaternion};
use osgish_core::internal::InverseAffine;
use osgish_core::{
    BoundingSphere, External, NodeId, NodeKind, Scene, Texture, Transform, Traversal,
};

use crate::error::{ParseError, Result, quoted};
use crate::files::outside::{AllowedFolders, OutsideFile, OutsideGeometry};
use crate::files::{ByteCounter, open_regular_file};
use crate::import::external_ref::{ExternalRef, ReferencedFiles, TerrainSettings};
use crate::import::locate::{FileLocator, file_name_of};
use crate::path_count::count_paths;
use crate::{Place, ReadErrorKind, SceneFile, UpAxis, Warning, limits, warning};

pub(crate) const SPECULAR_SKIPPED_WARNING: &str =
    "the specular and emissive colours of materials are skipped";

/// The text that replaces the details in a message about an outside file.
const DETAILS_WITHHELD: &str =
    "the file is outside the scene's folder, so details are shown only with --allow-folder DIR";

/// The rotation that maps `(x, y, z)` to `(x, −z, y)`.
#[rustfmt::skip]
pub(crate) const Y_UP_TO_Z_UP: Matrix4<f64> = Matrix4::new(
    1.0, 0.0,  0.0, 0.0,
    0.0, 0.0, -1.0, 0.0,
    0.0, 1.0,  0.0, 0.0,
    0.0, 0.0,  0.0, 1.0,
);

/// The state of reading one scene, which may consist of many files.
pub(crate) struct Import {
    /// The current file, which is the scene file that is being read.
    pub(crate) file: PathBuf,
    /// The current file's up axis. A reader that rotates its vertices itself must set this to
    /// [`UpAxis::Z`], so that they are not rotated twice.
    pub(crate) up: UpAxis,
    /// The settings of the `osgTerrain::Terrain` that the current file's terrain tiles belong to.
    pub(crate) terrain: TerrainSettings,
    /// Whether elevation grids are coloured by height.
    pub(crate) has_height_tints: bool,
    pub(crate) scene: Scene,
    pub(crate) warnings: Vec<Warning>,
    /// The current file's links to other scene files. Each is an external node, paired with the
    /// reference that is needed to load its file.
    pub(crate) external_refs: Vec<(NodeId, ExternalRef)>,
    pub(crate) byte_counter: ByteCounter,
    pub(crate) locator: FileLocator,
    pub(crate) folders: AllowedFolders,
    /// The images, buffers, material files and sidecar files (such as a grid's `.prj`) that the
    /// current file refers to.
    referenced_files: HashSet<PathBuf>,
    /// The first outside file that the current file's geometry depends on.
    outside_geometry: Option<OutsideFile>,
    /// The texture of each image file, so that all uses of an image share one texture.
    textures: HashMap<PathBuf, Texture>,
    /// The total that has been passed to [`Self::charge_elements`].
    element_count: u64,
    /// The total that has been passed to [`Self::charge_linked_files`].
    linked_file_count: usize,
}

impl Import {
    pub(crate) fn new(file: &Path, folders: AllowedFolders) -> Self {
        Self {
            file: file.into(),
            up: UpAxis::Z,
            terrain: TerrainSettings::default(),
            has_height_tints: false,
            scene: Scene::new(),
            warnings: Vec::new(),
            external_refs: Vec::new(),
            byte_counter: ByteCounter::default(),
            locator: FileLocator::default(),
            folders,
            referenced_files: HashSet::new(),
            outside_geometry: None,
            textures: HashMap::new(),
            element_count: 0,
            linked_file_count: 0,
        }
    }

    /// Adds a warning about the current file.
    pub(crate) fn warn(&mut self, place: Place, message: impl AsRef<str>) {
        warning::add_message(&mut self.warnings, &self.file, place, message.as_ref());
    }

    /// Counts vertices or indices against a budget that grows with the number of bytes read.
    ///
    /// Call this before allocating memory for a count that was read from the file. A small file
    /// could otherwise claim a huge count and exhaust the memory.
    pub(crate) fn charge_elements(&mut self, place: &Place, count: usize) -> Result<()> {
        self.element_count = self.element_count.saturating_add(count as u64);
        let budget =
            limits::MAX_BASE_ELEMENTS + limits::MAX_ELEMENTS_PER_BYTE * self.byte_counter.bytes();
        if self.element_count > budget {
            return Err(place.too_large("too many vertices and indices for a file of this size"));
        }
        Ok(())
    }

    /// Decodes a name from the file. If the name is not UTF-8, guesses its encoding and warns.
    pub(crate) fn decode_name(&mut self, place: Place, name: &[u8]) -> String {
        let (name, guess) = self.locator.decode_name(name);
        if let Some(encoding) = guess.map(|encoding| encoding.name()) {
            let message = format!("a name is not UTF-8, and is taken to be {encoding}");
            self.warn(place, message);
        }
        name
    }

    /// Returns the path of an image, a buffer or a material file, and records the reference.
    ///
    /// If `name` includes folders and no such file exists, its last component is looked for in the
    /// current file's folder.
    pub(crate) fn locate(&mut self, name: &str) -> PathBuf {
        let path = self.locator.locate(&self.file, &[name, file_name_of(name)]);
        self.referenced_files.insert(path.clone());
        path
    }

    /// Records a file that the scene names but the reader does not use, so that no writer
    /// overwrites it.
    pub(crate) fn record_unused_file(&mut self, name: &[u8]) {
        let (name, _) = self.locator.decode_name(name);
        self.locate(&name);
    }

    /// Records a file that determines the shape or position of the current file's geometry.
    ///
    /// Returns `Some` if the recorded file is an outside file.
    pub(crate) fn record_geometry_source(&mut self, path: &Path) -> Option<OutsideFile> {
        self.referenced_files.insert(path.into());
        let file = self.folders.outside_file(path)?;
        self.record_outside_geometry(file.clone());
        Some(file)
    }

    /// Records that the current file's geometry depends on an outside file.
    pub(crate) fn record_outside_geometry(&mut self, file: OutsideFile) {
        self.outside_geometry.get_or_insert(file);
    }

    /// Ends the current file, and stores its references to other files as user data on its nodes.
    ///
    /// The pager and the writers read that user data.
    pub(crate) fn finish_file(&mut self, root: NodeId) {
        const IN_SCENE: &str = "the reader has put the node in the scene";
        if let Some(file) = self.outside_geometry.take() {
            let descendants = self.scene.node(root).expect(IN_SCENE).descendants();
            let ids: Vec<NodeId> = descendants.map(|node| node.id()).collect();
            for id in ids {
                let mut node = self.scene.node_mut(id).expect(IN_SCENE);
                node.set_data(OutsideGeometry(file.clone()));
            }
        }
        for (external, reference) in &self.external_refs {
            let mut node = self.scene.node_mut(*external).expect(IN_SCENE);
            node.set_data(reference.clone());
        }
        if !self.referenced_files.is_empty() {
            let paths = mem::take(&mut self.referenced_files);
            let mut node = self.scene.node_mut(root).expect(IN_SCENE);
            node.set_data(ReferencedFiles(paths.into_iter().collect()));
        }
    }

    /// Starts reading a linked file, which becomes the current file. Any state that is left over
    /// from a failed read is cleared.
    pub(crate) fn start_linked_file(&mut self, reference: &ExternalRef) {
        self.file = reference.file.clone();
        self.terrain = reference.terrain;
        self.folders = reference.folders.clone();
        self.referenced_files.clear();
        self.outside_geometry = None;
    }

    /// Calls `read` to parse another file, and redacts the messages if `outside` is `Some`.
    ///
    /// Warnings and errors can quote a file's content, which must not leak from an outside file. So
    /// the messages about an outside file are replaced by general ones that quote nothing.
    pub(crate) fn redact_if_outside<T>(
        &mut self,
        outside: Option<&OutsideFile>,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let Some(OutsideFile(path)) = outside else {
            return read(self);
        };
        let earlier_warnings = mem::take(&mut self.warnings);
        let result = read(self);
        let new_warnings = mem::replace(&mut self.warnings, earlier_warnings);
        if let Some(first) = new_warnings.first() {
            let message = format!("something is skipped; {DETAILS_WITHHELD}");
            warning::add_message(&mut self.warnings, path, first.place().clone(), &message);
        }
        result.map_err(redact_error)
    }

    /// Opens a file that the current file depends on. Its bytes count towards the size limits.
    pub(crate) fn open(&self, path: &Path) -> io::Result<impl Read + use<>> {
        Ok(self.byte_counter.wrap(open_regular_file(path)?))
    }

    /// Locates an image file and returns its texture, without opening the file.
    ///
    /// Warns if the file is missing.
    pub(crate) fn named_texture(&mut self, place: Place, name: &str) -> Texture {
        let path = self.locate(name);
        if !path.is_file() {
            self.warn(place, format!("the texture {} is missing", quoted(name)));
        }
        self.texture_at(path)
    }

    /// Returns the texture of an image file that has already been located.
    pub(crate) fn texture_at(&mut self, path: PathBuf) -> Texture {
        let texture = self.textures.entry(path).or_insert_with_key(|path| {
            let outside = self.folders.outside_file(path);
            Texture::from_file(path).with_outside_file(outside.map(|file| file.0))
        });
        texture.clone()
    }

    /// Counts linked files against [`limits::MAX_LINKED_FILES`]. Call this before looking for them
    /// on the disk.
    pub(crate) fn charge_linked_files(&mut self, place: &Place, count: usize) -> Result<()> {
        self.linked_file_count += count;
        if self.linked_file_count > limits::MAX_LINKED_FILES {
            let cause = format!("more than {} files are linked", limits::MAX_LINKED_FILES);
            return Err(place.too_large(cause));
        }
        Ok(())
    }

    /// Inserts an unloaded external node. Its file can be loaded after the current file has ended.
    pub(crate) fn insert_external(
        &mut self,
        reference: ExternalRef,
        bound: Option<BoundingSphere>,
    ) -> NodeId {
        let mut external = External::new(&reference.file);
        if let Some(bound) = bound {
            external = external.with_bound(bound);
        }
        let node = self.scene.insert(external);
        self.external_refs.push((node, reference));
        node
    }

    /// Warns if a node is a transform with no affine inverse, since queries skip its children.
    pub(crate) fn warn_if_singular(&mut self, place: &Place, kind: &NodeKind) {
        if let NodeKind::Transform(transform) = kind
            && InverseAffine::new(&transform.matrix()).is_none()
        {
            let message = "a matrix is singular, non-affine or non-finite, so queries cannot hit \
                           anything below it";
            self.warn(place.clone(), message);
        }
    }

    /// Makes the current file's nodes z-up, and returns the top node. A y-up file gets a rotation
    /// above `root`.
    pub(crate) fn convert_to_z_up(&mut self, root: NodeId) -> NodeId {
        if self.up == UpAxis::Z {
            return root;
        }
        let rotation = self.scene.insert(Transform::new(Y_UP_TO_Z_UP));
        self.scene
            .link(rotation, root)
            .expect("a transform accepts any child");
        rotation
    }

    /// Ends the import, and returns the scene with `root` as its root.
    ///
    /// # Errors
    /// If the scene has more than [`limits::MAX_NODE_PATHS`] node paths.
    pub(crate) fn finish(self, root: NodeId) -> Result<SceneFile> {
        let Self {
            mut scene,
            warnings,
            ..
        } = self;
        let default_root = scene.root();
        scene
            .set_root(root)
            .and_then(|()| scene.remove(default_root))
            .expect("the old and the new root are in the scene");

        let limit = limits::MAX_NODE_PATHS;
        if count_paths(&scene, Traversal::every_node()) > limit {
            let cause = format!("too many instances: shared nodes make more than {limit} paths");
            return Err(Place::File.too_large(cause));
        }
        Ok(SceneFile { scene, warnings })
    }
}

/// Returns an error of the same kind and location, with a message that does not quote the file.
fn redact_error(error: ParseError) -> ParseError {
    let place = error.place();
    match error.kind() {
        ReadErrorKind::Io(_) => error,
        ReadErrorKind::Malformed { .. } => {
            place.malformed(format!("it is damaged; {DETAILS_WITHHELD}"))
        }
        ReadErrorKind::Unsupported { .. } => {
            place.unsupported(format!("its format is not supported; {DETAILS_WITHHELD}"))
        }
        ReadErrorKind::TooLarge { .. } => {
            place.too_large(format!("it exceeds a limit; {DETAILS_WITHHELD}"))
        }
    }
}

/// Returns the rotation of a stored quaternion, normalised to undo the file's rounding.
pub(crate) fn rotation_from_xyzw(xyzw: [f64; 4]) -> UnitQuaternion<f64> {
    UnitQuaternion::new_normalize(Quaternion::from(xyzw))
}
