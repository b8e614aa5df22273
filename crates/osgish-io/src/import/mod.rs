//! What every scene reader does in the same way: warnings, limits, names and matrices.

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

use crate::error::{Result, quoted};
use crate::files::outside::{AllowedFolders, OutsideFile, OutsideGeometry};
use crate::files::{ByteCounter, open_regular_file};
use crate::import::external_ref::{ExternalRef, ReferencedFiles, TerrainSettings};
use crate::import::locate::{FileLocator, file_name_of};
use crate::path_count::count_paths;
use crate::{Place, ReadErrorKind, SceneFile, UpAxis, Warning, limits, warning};

pub(crate) const SPECULAR_SKIPPED_WARNING: &str = "the shine and glow of materials are skipped";

const DETAILS_WITHHELD: &str =
    "the file is outside the scene's folder, so details need --allow-folder DIR";

#[rustfmt::skip]
pub(crate) const Y_UP_TO_Z_UP: Matrix4<f64> = Matrix4::new(
    1.0, 0.0,  0.0, 0.0,
    0.0, 0.0, -1.0, 0.0,
    0.0, 1.0,  0.0, 0.0,
    0.0, 0.0,  0.0, 1.0,
);

/// A scene on its way out of a file.
pub(crate) struct Import {
    /// The one that is being read.
    pub(crate) file: PathBuf,
    /// That of the file. A reader that turns its vertices itself leaves [`UpAxis::Z`] here.
    pub(crate) up: UpAxis,
    /// Those of the terrain whose tiles the file holds.
    pub(crate) terrain: TerrainSettings,
    pub(crate) has_height_tints: bool,
    pub(crate) scene: Scene,
    pub(crate) warnings: Vec<Warning>,
    /// The external nodes of that file.
    pub(crate) external_refs: Vec<(NodeId, ExternalRef)>,
    pub(crate) byte_counter: ByteCounter,
    pub(crate) locator: FileLocator,
    pub(crate) folders: AllowedFolders,
    /// The images, buffers, material files and side files that the current file names.
    referenced_files: HashSet<PathBuf>,
    /// An outside file that the current file's geometry depends on.
    outside_geometry: Option<OutsideFile>,
    textures: HashMap<PathBuf, Texture>,
    elements: u64,
    link_count: usize,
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
            elements: 0,
            link_count: 0,
        }
    }

    pub(crate) fn warn(&mut self, place: Place, message: impl AsRef<str>) {
        warning::add_message(&mut self.warnings, &self.file, place, message.as_ref());
    }

    /// To be called before making vertices or indices from a mere count.
    pub(crate) fn charge_elements(&mut self, place: &Place, elements: usize) -> Result<()> {
        self.elements = self.elements.saturating_add(elements as u64);
        if self.elements
            > limits::MAX_BASE_ELEMENTS + limits::MAX_ELEMENTS_PER_BYTE * self.byte_counter.bytes()
        {
            return Err(place.too_large("too many vertices and indices for a file of this size"));
        }
        Ok(())
    }

    /// A name from the file, whose encoding no format states.
    pub(crate) fn decode_name(&mut self, place: Place, name: &[u8]) -> String {
        let (name, guess) = self.locator.decode_name(name);
        if let Some(encoding) = guess.map(|encoding| encoding.name()) {
            let message = format!("a name is not UTF-8, and is taken to be {encoding}");
            self.warn(place, message);
        }
        name
    }

    /// Where an image, a buffer or a material file is: as named, or else beside this file.
    pub(crate) fn locate(&mut self, name: &str) -> PathBuf {
        let path = self.locator.locate(&self.file, &[name, file_name_of(name)]);
        self.referenced_files.insert(path.clone());
        path
    }

    /// Records a file that is named but not read, so that no output replaces it.
    pub(crate) fn record_unused_file(&mut self, name: &[u8]) {
        let (name, _) = self.locator.decode_name(name);
        self.locate(&name);
    }

    /// Records a further file that shapes or places the current file's geometry.
    /// Returns it if it is outside.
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

    /// Ends the current file. Its nodes take what a pager and a writer must know of the files that it names.
    pub(crate) fn finish_file(&mut self, root: NodeId) {
        const IN_SCENE: &str = "the reader has put the node in the scene";
        if let Some(file) = self.outside_geometry.take() {
            let descendants = self.scene.node(root).expect(IN_SCENE).descendants();
            let nodes: Vec<NodeId> = descendants.map(|node| node.id()).collect();
            for node in nodes {
                let mut node = self.scene.node_mut(node).expect(IN_SCENE);
                node.set_data(OutsideGeometry(file.clone()));
            }
        }
        for (external, link) in &self.external_refs {
            self.scene
                .node_mut(*external)
                .expect(IN_SCENE)
                .set_data(link.clone());
        }
        if !self.referenced_files.is_empty() {
            let files =
                ReferencedFiles(mem::take(&mut self.referenced_files).into_iter().collect());
            self.scene.node_mut(root).expect(IN_SCENE).set_data(files);
        }
    }

    /// Turns to a linked file. Nothing carries over from a file that failed halfway.
    pub(crate) fn start_linked_file(&mut self, link: &ExternalRef) {
        self.file = link.file.clone();
        self.terrain = link.terrain;
        self.folders = link.folders.clone();
        self.referenced_files.clear();
        self.outside_geometry = None;
    }

    /// Calls `read`, which parses a further file. Messages can quote what they are about, so if
    /// that file is `outside`, its warnings and its error are replaced by ones that quote nothing.
    pub(crate) fn redact_if_outside<T>(
        &mut self,
        outside: Option<&OutsideFile>,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let Some(OutsideFile(path)) = outside else {
            return read(self);
        };
        let earlier = mem::take(&mut self.warnings);
        let result = read(self);
        if let Some(first) = mem::replace(&mut self.warnings, earlier).first() {
            let message = format!("something is skipped; {DETAILS_WITHHELD}");
            warning::add_message(&mut self.warnings, path, first.place().clone(), &message);
        }
        result.map_err(|error| match error.kind() {
            ReadErrorKind::Io(_) => error,
            ReadErrorKind::Malformed { .. } => error
                .place()
                .malformed(format!("it is damaged; {DETAILS_WITHHELD}")),
            ReadErrorKind::Unsupported { .. } => error
                .place()
                .unsupported(format!("its format is not read; {DETAILS_WITHHELD}")),
            ReadErrorKind::TooLarge { .. } => error
                .place()
                .too_large(format!("it is past a limit; {DETAILS_WITHHELD}")),
        })
    }

    /// Opens a file that this one needs.
    pub(crate) fn open(&self, path: &Path) -> io::Result<impl Read + use<>> {
        Ok(self.byte_counter.wrap(open_regular_file(path)?))
    }

    /// The texture in a named file, which is not opened. One that is not there is warned of.
    pub(crate) fn named_texture(&mut self, place: Place, name: &str) -> Texture {
        let path = self.locate(name);
        if !path.is_file() {
            self.warn(place, format!("the texture {} is missing", quoted(name)));
        }
        self.texture_at(path)
    }

    /// Returns the texture of an image file that has been located.
    pub(crate) fn texture_at(&mut self, path: PathBuf) -> Texture {
        let texture = self.textures.entry(path).or_insert_with_key(|path| {
            let outside = self.folders.outside_file(path);
            Texture::from_file(path).with_outside_file(outside.map(|file| file.0))
        });
        texture.clone()
    }

    /// To be called before looking for linked files.
    pub(crate) fn charge_linked_files(&mut self, place: &Place, count: usize) -> Result<()> {
        self.link_count += count;
        if self.link_count > limits::MAX_LINKED_FILES {
            let cause = format!("more than {} files are linked", limits::MAX_LINKED_FILES);
            return Err(place.too_large(cause));
        }
        Ok(())
    }

    /// A node for a linked file, which is read once this one has been.
    pub(crate) fn insert_external(
        &mut self,
        link: ExternalRef,
        bound: Option<BoundingSphere>,
    ) -> NodeId {
        let mut external = External::new(&link.file);
        if let Some(bound) = bound {
            external = external.with_bound(bound);
        }
        let node = self.scene.insert(external);
        self.external_refs.push((node, link));
        node
    }

    /// Warns of a transform that will hide its children.
    pub(crate) fn warn_if_singular(&mut self, place: &Place, kind: &NodeKind) {
        if let NodeKind::Transform(transform) = kind
            && InverseAffine::new(&transform.matrix()).is_none()
        {
            let message =
                "a matrix is not finite, affine and invertible, so nothing below it is hit";
            self.warn(place.clone(), message);
        }
    }

    /// The root of the file, or a transform above it that brings its up axis to z.
    pub(crate) fn convert_to_z_up(&mut self, root: NodeId) -> NodeId {
        if self.up == UpAxis::Z {
            return root;
        }
        let turn = self.scene.insert(Transform::new(Y_UP_TO_Z_UP));
        let linked = self.scene.link(turn, root);
        linked.expect("a transform can hold any node");
        turn
    }

    pub(crate) fn finish(self, root: NodeId) -> Result<SceneFile> {
        let Self {
            mut scene,
            warnings,
            ..
        } = self;
        let placeholder = scene.root();
        scene
            .set_root(root)
            .and_then(|()| scene.remove(placeholder))
            .expect("both are in the scene");
        if count_paths(&scene, Traversal::every_node()) > limits::MAX_NODE_PATHS {
            let limit = limits::MAX_NODE_PATHS;
            let cause = format!("too many instances: shared nodes make more than {limit} paths");
            return Err(Place::File.too_large(cause));
        }
        Ok(SceneFile { scene, warnings })
    }
}

/// The turn that a file's quaternion stands for, though rounding has left it off unit length.
pub(crate) fn rotation_from_xyzw(xyzw: [f64; 4]) -> UnitQuaternion<f64> {
    UnitQuaternion::new_normalize(Quaternion::from(xyzw))
}
