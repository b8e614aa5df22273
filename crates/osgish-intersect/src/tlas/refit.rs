//! Working out where paths lead in the world.

use fearless_simd::{Level, dispatch, prelude::*};
use nalgebra::Matrix4;
use osgish_core::{BoundingBox, NodeKind, NodeMask, Scene};

use super::{Index, Path, PathId, Role, chain};
use crate::blas::Instance;
use crate::bvh::MovingBvh;

#[rustfmt::skip]
static IDENTITY: Matrix4<f64> = Matrix4::new(
    1.0, 0.0, 0.0, 0.0,
    0.0, 1.0, 0.0, 0.0,
    0.0, 0.0, 1.0, 0.0,
    0.0, 0.0, 0.0, 1.0,
);

impl Index {
    /// Places the stale paths and all below them, each once and after its parent.
    pub(super) fn place_all(&mut self, scene: &Scene, stale: &mut Vec<PathId>) {
        let mut branches: Vec<_> = stale
            .extract_if(.., |id| self[*id].branch.is_some())
            .collect();
        branches.sort_by_key(|&id| self[id].key.depth());
        let mut pending = Vec::new();
        for id in branches {
            pending.extend(self[id].is_stale.then_some(id));
            while let Some(id) = pending.pop() {
                self.inspect(scene, id);
                let matrix = self[id].head(scene).world_matrix(self.inherited(&self[id]));
                let path = &mut self[id];
                if let Some(branch) = &mut path.branch {
                    (branch.matrix, path.is_stale) = (matrix, false);
                    pending.extend(branch.children.iter().map(|link| link.to));
                } else if path.make_stale() {
                    stale.push(id);
                }
            }
        }
        // When much has changed, a new tree is quicker and better.
        let is_mending = 2 * stale.len() < self.paths.len();
        stale.iter().for_each(|&id| self[id].is_stale = false);
        if is_mending {
            dispatch!(Level::new(), simd => self.mend_tree(simd, scene, stale));
        }
        if !(is_mending && self.tree.settle()) {
            let boxes = self
                .ends()
                .filter_map(|(id, path)| Some((id.index() as u32, self.world_box(scene, path)?)));
            self.tree = MovingBvh::build(&boxes.collect::<Vec<_>>());
        }
    }

    /// Notes all about a path that a mere move leaves alone.
    #[inline]
    pub(super) fn inspect(&mut self, scene: &Scene, id: PathId) {
        let parent = self[id].parent.map(|link| &self[link.to]);
        let role = parent
            .and_then(|parent| parent.branch.as_ref())
            .map(|branch| branch.role);
        let inherited_gate = parent.and_then(|parent| parent.gate);
        let path = &mut self[id];
        let (mut is_gate, mut geometry) = (role == Some(Role::Selective), None);
        for node in chain::nodes(path.head(scene)) {
            is_gate |= node.mask() != NodeMask::ALL;
            geometry = node.geometry();
        }
        path.gate = if is_gate { Some(id) } else { inherited_gate };
        let is_fixed = path.branch.is_none() && role != Some(Role::Billboard);
        path.geometry = geometry.filter(|_| is_fixed).cloned();
    }

    #[inline(always)]
    fn mend_tree<S: Simd>(&mut self, simd: S, scene: &Scene, ends: &[PathId]) {
        // In two short loops, which the processor overlaps better than one long one.
        let mut boxes = [None; 32];
        for part in ends.chunks(boxes.len()) {
            for (&id, bounds) in part.iter().zip(&mut boxes) {
                *bounds = self.world_box(scene, &self[id]);
            }
            for (&id, bounds) in part.iter().zip(&boxes) {
                match bounds {
                    Some(bounds) => self.tree.set(simd, id.index(), bounds),
                    None => self.tree.remove(id.index()),
                }
            }
        }
    }

    /// Around all that can be hit at a path's end.
    #[inline(always)]
    fn world_box(&self, scene: &Scene, path: &Path) -> Option<BoundingBox> {
        let Some(geometry) = &path.geometry else {
            return self.unfixed_box(scene, path);
        };
        geometry
            .bounding_box()?
            .transformed(&path.head(scene).world_matrix(self.inherited(path)))
    }

    #[inline(never)]
    fn unfixed_box(&self, scene: &Scene, path: &Path) -> Option<BoundingBox> {
        let (head, inherited) = (path.head(scene), self.inherited(path));
        if let Some((parent, _, child)) = self.parent(scene, path)
            && let NodeKind::Billboard(billboard) = parent.head(scene).kind()
        {
            return billboard
                .swept_box(child, &head.bounding_box()?)
                .transformed(inherited);
        }
        head.world_box(inherited)
    }

    /// The instance at a path's end, if it is the same for every query and can be hit.
    #[inline(always)]
    pub(super) fn instance<'a>(&self, scene: &Scene, path: &'a Path) -> Option<&'a Instance> {
        let matrix = || path.head(scene).world_matrix(self.inherited(path));
        path.instance
            .get_or_init(|| Instance::new(path.geometry.as_ref()?, &matrix()))
            .as_ref()
    }

    /// Works out now the instances that would otherwise wait for a segment,
    /// but for those that may never be asked for.
    pub(crate) fn prepare(&self, scene: &Scene) {
        let open = self.ends().filter(|(_, path)| path.gate.is_none());
        open.for_each(|(_, path)| _ = self.instance(scene, path));
    }

    fn ends(&self) -> impl Iterator<Item = (PathId, &Path)> {
        let paths = (0..).map(PathId::at).zip(&self.paths);
        paths.filter(|(_, path)| !path.is_stale && path.branch.is_none())
    }

    #[inline(always)]
    fn inherited(&self, path: &Path) -> &Matrix4<f64> {
        let branch = path.parent.and_then(|link| self[link.to].branch.as_ref());
        branch.map_or(&IDENTITY, |branch| &branch.matrix)
    }
}
