//! Working out where paths lead in the world.

use fearless_simd::{Level, dispatch, prelude::*};
use nalgebra::Matrix4;
use osgish_core::{BoundingBox, NodeKind, NodeMask, Scene};

use super::{ChildPolicy, EntryId, Tlas, TlasEntry, chain};
use crate::blas::Instance;
use crate::bvh::DynamicBvh;

#[rustfmt::skip]
static IDENTITY: Matrix4<f64> = Matrix4::new(
    1.0, 0.0, 0.0, 0.0,
    0.0, 1.0, 0.0, 0.0,
    0.0, 0.0, 1.0, 0.0,
    0.0, 0.0, 0.0, 1.0,
);

impl Tlas {
    /// Places the stale paths and all below them, each once and after its parent.
    pub(super) fn update_world_bounds(&mut self, scene: &Scene, dirty: &mut Vec<EntryId>) {
        let mut branches: Vec<_> = dirty
            .extract_if(.., |id| self[*id].branch.is_some())
            .collect();
        branches.sort_by_key(|&id| self[id].path_key.depth());
        let mut pending = Vec::new();
        for id in branches {
            pending.extend(self[id].is_dirty.then_some(id));
            while let Some(id) = pending.pop() {
                self.refresh_entry(scene, id);
                let matrix = self[id]
                    .head(scene)
                    .world_matrix(self.inherited_matrix(&self[id]));
                let entry = &mut self[id];
                if let Some(branch) = &mut entry.branch {
                    (branch.matrix, entry.is_dirty) = (matrix, false);
                    pending.extend(branch.children.iter().map(|link| link.to));
                } else if entry.mark_dirty() {
                    dirty.push(id);
                }
            }
        }
        // When much has changed, a new tree is quicker and better.
        let is_mending = 2 * dirty.len() < self.entries.len();
        dirty.iter().for_each(|&id| self[id].is_dirty = false);
        if is_mending {
            dispatch!(Level::new(), simd => self.refit(simd, scene, dirty));
        }
        if !(is_mending && self.bvh.commit()) {
            let boxes = self
                .ends()
                .filter_map(|(id, entry)| Some((id.index() as u32, self.world_box(scene, entry)?)));
            self.bvh = DynamicBvh::build(&boxes.collect::<Vec<_>>());
        }
    }

    /// Notes all about a path that a mere move leaves alone.
    #[inline]
    pub(super) fn refresh_entry(&mut self, scene: &Scene, id: EntryId) {
        let parent = self[id].parent.map(|link| &self[link.to]);
        let child_policy = parent
            .and_then(|parent| parent.branch.as_ref())
            .map(|branch| branch.child_policy);
        let inherited_condition = parent.and_then(|parent| parent.nearest_condition);
        let entry = &mut self[id];
        let (mut is_condition, mut geometry) = (child_policy == Some(ChildPolicy::Selective), None);
        for node in chain::nodes(entry.head(scene)) {
            is_condition |= node.mask() != NodeMask::ALL;
            geometry = node.geometry();
        }
        entry.nearest_condition = if is_condition {
            Some(id)
        } else {
            inherited_condition
        };
        let is_fixed = entry.branch.is_none() && child_policy != Some(ChildPolicy::Billboard);
        entry.geometry = geometry.filter(|_| is_fixed).cloned();
    }

    #[inline(always)]
    fn refit<S: Simd>(&mut self, simd: S, scene: &Scene, ends: &[EntryId]) {
        // In two short loops, which the processor overlaps better than one long one.
        let mut boxes = [None; 32];
        for part in ends.chunks(boxes.len()) {
            for (&id, bounds) in part.iter().zip(&mut boxes) {
                *bounds = self.world_box(scene, &self[id]);
            }
            for (&id, bounds) in part.iter().zip(&boxes) {
                match bounds {
                    Some(bounds) => self.bvh.insert_or_update(simd, id.index(), bounds),
                    None => self.bvh.remove(id.index()),
                }
            }
        }
    }

    /// Around all that can be hit at a path's end.
    #[inline(always)]
    fn world_box(&self, scene: &Scene, entry: &TlasEntry) -> Option<BoundingBox> {
        let Some(geometry) = &entry.geometry else {
            return self.unfixed_box(scene, entry);
        };
        geometry
            .bounding_box()?
            .transformed(&entry.head(scene).world_matrix(self.inherited_matrix(entry)))
    }

    #[inline(never)]
    fn unfixed_box(&self, scene: &Scene, entry: &TlasEntry) -> Option<BoundingBox> {
        let (head, inherited) = (entry.head(scene), self.inherited_matrix(entry));
        if let Some((parent, _, child)) = self.parent(scene, entry)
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
    pub(super) fn instance<'a>(&self, scene: &Scene, entry: &'a TlasEntry) -> Option<&'a Instance> {
        let matrix = || entry.head(scene).world_matrix(self.inherited_matrix(entry));
        entry
            .instance
            .get_or_init(|| Instance::new(entry.geometry.as_ref()?, &matrix()))
            .as_ref()
    }

    /// Works out now the instances that would otherwise wait for a segment,
    /// but for those that may never be asked for.
    pub(crate) fn prepare(&self, scene: &Scene) {
        let open = self
            .ends()
            .filter(|(_, entry)| entry.nearest_condition.is_none());
        open.for_each(|(_, entry)| _ = self.instance(scene, entry));
    }

    fn ends(&self) -> impl Iterator<Item = (EntryId, &TlasEntry)> {
        let entries = (0..).map(EntryId::from_index).zip(&self.entries);
        entries.filter(|(_, entry)| !entry.is_dirty && entry.branch.is_none())
    }

    #[inline(always)]
    fn inherited_matrix(&self, entry: &TlasEntry) -> &Matrix4<f64> {
        let branch = entry.parent.and_then(|link| self[link.to].branch.as_ref());
        branch.map_or(&IDENTITY, |branch| &branch.matrix)
    }
}
