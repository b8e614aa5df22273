//! What every scene reader does in the same way: warnings, limits, names and matrices.

use std::collections::HashMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use nalgebra::{Matrix4, Quaternion, UnitQuaternion};
use osgish_core::internal::ToLocal;
use osgish_core::{
    BoundingSphere, External, NodeId, NodeKind, Scene, Texture, Transform, Traversal,
};

use crate::error::{Result, quoted};
use crate::linked::Link;
use crate::locate::{Locator, last_part};
use crate::optional::WithSome;
use crate::path_count::count_paths;
use crate::source::{Meter, open_regular};
use crate::text::decoded;
use crate::{Place, SceneFile, UpAxis, Warning, limits, warning};

pub(crate) const SHINE_SKIPPED: &str = "the shine and glow of materials are skipped";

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
    /// That of the terrain whose tiles the file holds.
    pub(crate) vertical_scale: f64,
    pub(crate) has_height_tints: bool,
    pub(crate) scene: Scene,
    pub(crate) warnings: Vec<Warning>,
    /// The external nodes of that file.
    pub(crate) links: Vec<(NodeId, Link)>,
    pub(crate) meter: Meter,
    pub(crate) locator: Locator,
    textures: HashMap<PathBuf, Texture>,
    elements: u64,
    link_count: usize,
}

impl Import {
    pub(crate) fn new(file: &Path) -> Self {
        Self {
            file: file.into(),
            up: UpAxis::Z,
            vertical_scale: 1.0,
            has_height_tints: false,
            scene: Scene::new(),
            warnings: Vec::new(),
            links: Vec::new(),
            meter: Meter::default(),
            locator: Locator::default(),
            textures: HashMap::new(),
            elements: 0,
            link_count: 0,
        }
    }

    pub(crate) fn warn(&mut self, place: Place, message: impl AsRef<str>) {
        warning::note(&mut self.warnings, &self.file, place, message.as_ref());
    }

    /// To be called before making vertices or indices from a mere count.
    pub(crate) fn spend(&mut self, place: &Place, elements: usize) -> Result<()> {
        self.elements = self.elements.saturating_add(elements as u64);
        if self.elements > limits::ELEMENTS + limits::ELEMENTS_PER_BYTE * self.meter.bytes() {
            return Err(place.too_large("too many vertices and indices for a file of this size"));
        }
        Ok(())
    }

    /// A name from the file, whose encoding no format states.
    pub(crate) fn text(&mut self, place: Place, name: &[u8]) -> String {
        let (name, guess) = decoded(name);
        if let Some(encoding) = guess.map(|encoding| encoding.name()) {
            let message = format!("a name is not UTF-8, and is taken to be {encoding}");
            self.warn(place, message);
        }
        name
    }

    /// Where an image, a buffer or a material file is: as named, or else beside this file.
    pub(crate) fn locate(&mut self, name: &str) -> PathBuf {
        self.locator.locate(&self.file, &[name, last_part(name)])
    }

    /// Opens a file that this one needs.
    pub(crate) fn open(&self, path: &Path) -> io::Result<impl Read + use<>> {
        Ok(self.meter.watch(open_regular(path)?))
    }

    /// The texture in a named file, which is not opened. One that is not there is warned of.
    pub(crate) fn texture(&mut self, place: Place, name: &str) -> Texture {
        let path = self.locate(name);
        if !path.is_file() {
            self.warn(place, format!("the texture {} is missing", quoted(name)));
        }
        let texture = self.textures.entry(path);
        texture
            .or_insert_with_key(|path| Texture::from_file(path))
            .clone()
    }

    /// To be called before looking for linked files.
    pub(crate) fn count_links(&mut self, place: &Place, count: usize) -> Result<()> {
        self.link_count += count;
        if self.link_count > limits::LINKED_FILES {
            let cause = format!("more than {} files are linked", limits::LINKED_FILES);
            return Err(place.too_large(cause));
        }
        Ok(())
    }

    /// A node for a linked file, which is read once this one has been.
    pub(crate) fn external(&mut self, link: Link, bound: Option<BoundingSphere>) -> NodeId {
        let external = External::new(&link.file).with_some(bound, External::with_bound);
        let node = self.scene.insert(external);
        self.links.push((node, link));
        node
    }

    /// Warns of a transform that will hide its children.
    pub(crate) fn check(&mut self, place: &Place, kind: &NodeKind) {
        if let NodeKind::Transform(transform) = kind
            && ToLocal::new(&transform.matrix()).is_none()
        {
            let message =
                "a matrix is not finite, affine and invertible, so nothing below it is hit";
            self.warn(place.clone(), message);
        }
    }

    /// The root of the file, or a transform above it that brings its up axis to z.
    pub(crate) fn upright(&mut self, root: NodeId) -> NodeId {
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
        if count_paths(&scene, Traversal::every_node()) > limits::PATHS {
            let limit = limits::PATHS;
            let cause = format!("too many instances: shared nodes make more than {limit} paths");
            return Err(Place::File.too_large(cause));
        }
        Ok(SceneFile { scene, warnings })
    }
}

/// The turn that a file's quaternion stands for, though rounding has left it off unit length.
pub(crate) fn attitude(xyzw: [f64; 4]) -> UnitQuaternion<f64> {
    UnitQuaternion::new_normalize(Quaternion::from(xyzw))
}
