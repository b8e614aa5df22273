//! What every scene reader does in the same way: warnings, limits, geometries and matrices.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use nalgebra::{Point3, Quaternion, UnitQuaternion};
use osgish_core::internal::ToLocal;
use osgish_core::{
    BoundingSphere, External, Geometry, NodeId, NodeKind, PrimitiveMode, Scene, Traversal, Visit,
    Visitor,
};

use crate::error::Result;
use crate::linked::Link;
use crate::{Place, SceneFile, Warning, limits, warning};

/// One warning for all of a kind.
pub(crate) const ATTRIBUTES_SKIPPED: &str = "normals, colours and texture coordinates are skipped";

/// A scene on its way out of a file.
pub(crate) struct Import {
    /// The one that is being read.
    pub(crate) file: PathBuf,
    pub(crate) scene: Scene,
    pub(crate) warnings: Vec<Warning>,
    /// The external nodes of that file.
    pub(crate) links: Vec<(NodeId, Link)>,
    elements_left: usize,
}

/// Runs of vertex indices, each with its mode.
#[derive(Default)]
pub(crate) struct Primitives {
    indices: Vec<u32>,
    runs: Vec<(PrimitiveMode, Range<usize>)>,
}

impl Import {
    pub(crate) fn new(file: &Path) -> Self {
        Self {
            file: file.into(),
            scene: Scene::new(),
            warnings: Vec::new(),
            links: Vec::new(),
            elements_left: limits::ELEMENTS,
        }
    }

    pub(crate) fn warn(&mut self, place: Place, message: impl AsRef<str>) {
        warning::note(&mut self.warnings, &self.file, place, message.as_ref());
    }

    /// Raises the limit on vertices and indices, for bytes that have really been read.
    pub(crate) fn allow_for(&mut self, bytes: usize) {
        let more = bytes.saturating_mul(limits::ELEMENTS_PER_BYTE);
        self.elements_left = self.elements_left.saturating_add(more);
    }

    /// To be called before making vertices or indices from a mere count.
    pub(crate) fn spend(&mut self, place: &Place, elements: usize) -> Result<()> {
        let too_many = || place.too_large("too many vertices and indices for a file of this size");
        self.elements_left = self
            .elements_left
            .checked_sub(elements)
            .ok_or_else(too_many)?;
        Ok(())
    }

    /// A geometry of `primitives` over `vertex_count` vertices.
    pub(crate) fn geometry(
        &mut self,
        place: &Place,
        vertex_count: usize,
        vertex: impl Fn(usize) -> Point3<f64>,
        mut primitives: Primitives,
    ) -> Result<Geometry> {
        let builder = match primitives.renumber_if_sparse(vertex_count) {
            Some(used) => Geometry::builder(used.iter().map(|&index| vertex(index as usize))),
            None => Geometry::builder((0..vertex_count).map(vertex)),
        };
        let builder = primitives
            .runs
            .into_iter()
            .fold(builder, |builder, (mode, run)| {
                builder.with_primitives(mode, primitives.indices[run].iter().copied())
            });
        builder.build().map_err(|error| place.malformed(error))
    }

    /// A node for a linked file, which is read once this one has been.
    pub(crate) fn external(&mut self, link: Link, bound: Option<BoundingSphere>) -> NodeId {
        let external = bound
            .into_iter()
            .fold(External::new(&link.file), External::with_bound);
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
        let mut paths = PathCounter::default();
        scene.accept(&mut paths);
        if paths.0[&root] > limits::PATHS {
            let limit = limits::PATHS;
            let cause = format!("too many instances: shared nodes make more than {limit} paths");
            return Err(Place::File.too_large(cause));
        }
        Ok(SceneFile { scene, warnings })
    }
}

impl Primitives {
    pub(crate) fn push(&mut self, mode: PrimitiveMode, run: impl IntoIterator<Item = u32>) {
        let start = self.indices.len();
        self.indices.extend(run);
        match self.runs.last_mut() {
            // Whole triangles can go on in one run, which saves much in an OBJ file.
            Some((PrimitiveMode::Triangles, last))
                if mode == PrimitiveMode::Triangles && last.len() % 3 == 0 =>
            {
                last.end = self.indices.len();
            }
            _ => self.runs.push((mode, start..self.indices.len())),
        }
    }

    /// Many small geometries may share one large array, and must not each copy all of it.
    /// If these primitives use little of theirs, numbers those vertices afresh and lists them.
    fn renumber_if_sparse(&mut self, vertex_count: usize) -> Option<Vec<u32>> {
        let is_sound = || {
            self.indices
                .iter()
                .all(|&index| (index as usize) < vertex_count)
        };
        (self.indices.len() < vertex_count / 2 && is_sound()).then(|| {
            let mut used = self.indices.clone();
            used.sort_unstable();
            used.dedup();
            for index in &mut self.indices {
                *index = used.partition_point(|other| other < index) as u32;
            }
            used
        })
    }
}

/// The turn that a file's quaternion stands for, though rounding has left it off unit length.
pub(crate) fn attitude(xyzw: [f64; 4]) -> UnitQuaternion<f64> {
    UnitQuaternion::new_normalize(Quaternion::from(xyzw))
}

/// How many paths start at each node, found without walking them.
#[derive(Default)]
struct PathCounter(HashMap<NodeId, u64>);

impl Visitor for PathCounter {
    fn traversal(&self) -> Traversal {
        Traversal::every_node()
    }

    fn leave_node(&mut self, visit: &Visit<'_>) {
        let below = visit.node().children().map(|child| self.0[&child.id()]);
        self.0
            .insert(visit.node().id(), below.fold(1, u64::saturating_add));
    }
}
