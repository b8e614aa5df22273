//! Asking the index about one segment. It gives what the walk gives, bit for bit and in order.

use fearless_simd::{Level, dispatch, prelude::*};
use nalgebra::{Matrix4, Vector3};
use osgish_core::internal::resume_walk;
use osgish_core::{NodeMask, Scene, Traversal};

use super::{Index, Path, strand};
use crate::bvh::{Bvh, Child, Line, Ray};
use crate::finds::Finds;
use crate::instance::Instance;
use crate::segment::world_margin;
use crate::simd::apart;
use crate::{Hit, HitLimit, IntersectVisitor, LineSegment};

/// All that a search depends on, but for the segment.
#[derive(Clone, Copy)]
pub(crate) struct Inquiry<'a> {
    pub(super) scene: &'a Scene,
    pub(super) index: &'a Index,
    pub(super) traversal: &'a Traversal,
    pub(super) eye: Eye,
    pub(super) limit: HitLimit,
    pub(super) level: Level,
}

/// What billboards face and LODs measure from.
#[derive(Clone, Copy)]
pub(crate) enum Eye {
    OfTraversal,
    AtEachStart,
}

impl<'a> Inquiry<'a> {
    #[inline(always)]
    pub(crate) fn new(
        scene: &'a Scene,
        traversal: &'a Traversal,
        eye: Eye,
        limit: HitLimit,
    ) -> Self {
        Self {
            scene,
            index: Index::of(scene),
            traversal,
            eye,
            limit,
            level: Level::new(),
        }
    }

    /// For a limit of one.
    #[inline(always)]
    pub(crate) fn best_hit(&self, segment: &LineSegment) -> Option<Hit> {
        let mut finds = self.finds();
        self.find(segment, &mut finds);
        finds.take_best(segment)
    }

    pub(crate) fn hits(&self, segment: &LineSegment) -> Vec<Hit> {
        let (mut finds, mut hits) = (self.finds(), Vec::new());
        self.find(segment, &mut finds);
        finds.take_into(segment, &mut hits);
        hits
    }

    #[inline(always)]
    pub(super) fn finds(&self) -> Finds<'a> {
        Finds::new(self.scene, self.limit, 1.0)
    }

    pub(super) fn find(&self, segment: &LineSegment, finds: &mut Finds<'a>) {
        dispatch!(self.level, simd => self.search(simd, segment, finds));
    }

    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, segment: &LineSegment, finds: &mut Finds<'a>) {
        if let Some(path) = self.lone_path() {
            self.search_path(simd, path, segment, finds);
        } else if let Some((bvh, ray)) = self.enter(simd, segment) {
            bvh.search(
                simd,
                &ray,
                1.0,
                #[inline(always)]
                |path| {
                    self.search_path(simd, path, segment, finds);
                    Some(finds.reach)
                },
            );
        }
    }

    #[inline(always)]
    fn search_path<S: Simd>(
        &self,
        simd: S,
        path: &'a Path,
        segment: &LineSegment,
        finds: &mut Finds<'a>,
    ) {
        if let Some(instance) = self.open(path, segment, finds) {
            apart(
                simd,
                #[inline(always)]
                || instance.search(simd, &path.key, segment, finds),
            );
        }
    }

    /// The tree, unless nothing in it can be hit.
    #[inline(always)]
    fn bvh(&self) -> Option<Bvh<'a, Path>> {
        let bvh = self.index.tree.bvh(&self.index.paths);
        (bvh.root != Child::NONE && self.traversal.admits(NodeMask::ALL)).then_some(bvh)
    }

    /// A scene of one mesh should not pay for a second tree.
    #[inline(always)]
    pub(super) fn lone_path(&self) -> Option<&'a Path> {
        let bvh = self.bvh().filter(|bvh| !bvh.root.is_node())?;
        Some(&bvh.leaves[bvh.root.index()])
    }

    /// `None` if the segment can hit nothing.
    #[inline(always)]
    pub(super) fn enter<S: Simd>(
        &self,
        simd: S,
        segment: &LineSegment,
    ) -> Option<(Bvh<'a, Path>, Ray)> {
        let (bvh, (frame, reach), ends) =
            (self.bvh()?, self.index.tree.frame(), segment.ends(simd));
        let margin = world_margin(ends[0].abs().reduce_max(), reach);
        let line = match Line::quick(frame, ends, margin) {
            Some(line) => line,
            None => Line::clipped(simd, frame, segment, Vector3::repeat(margin))?,
        };
        Some((bvh, Ray::along(&line)))
    }

    /// The instance to search, unless the path is shut or is of a rarer kind, which is done here.
    #[inline(always)]
    pub(super) fn open(
        &self,
        path: &'a Path,
        segment: &LineSegment,
        finds: &mut Finds<'a>,
    ) -> Option<&'a Instance> {
        if path.gate.is_some() && !self.passes_gates(path, segment) {
            return None;
        }
        let instance = self.index.instance(self.scene, path);
        if instance.is_none() && path.geometry.is_none() {
            self.search_unplaced(path, segment, finds);
        }
        instance
    }

    #[inline(never)]
    fn passes_gates(&self, path: &Path, segment: &LineSegment) -> bool {
        let (scene, traversal) = (self.scene, self.traversal_for(segment));
        let mut gate = path.gate;
        while let Some(path) = gate.map(|gate| &self.index[gate]) {
            let parent = self.index.parent(scene, path);
            let is_selected = parent.is_none_or(|(parent, matrix, child)| {
                parent.head(scene).selects(child, matrix, &traversal)
            });
            if !is_selected
                || !strand::nodes(path.head(scene)).all(|node| traversal.admits(node.mask()))
            {
                return false;
            }
            gate = parent.and_then(|(parent, ..)| parent.gate);
        }
        true
    }

    #[inline(never)]
    fn search_unplaced(&self, path: &'a Path, segment: &LineSegment, finds: &mut Finds<'a>) {
        let (scene, traversal) = (self.scene, self.traversal_for(segment));
        let inherited = match self.index.parent(scene, path) {
            Some((parent, matrix, child)) => {
                parent
                    .head(scene)
                    .matrix_for(child, matrix, traversal.eye())
            }
            None => Matrix4::identity(),
        };
        if let Some(geometry) = path.head(scene).geometry() {
            if let Some(instance) = Instance::new(geometry, &inherited) {
                instance.cross(&path.key, segment, finds);
            }
        } else {
            let mut walker = IntersectVisitor::asking(traversal, *segment, self.limit);
            resume_walk(scene, path.key.clone(), inherited, &mut walker);
            walker.into_hits().for_each(|hit| finds.add_walked(hit));
        }
    }

    fn traversal_for(&self, segment: &LineSegment) -> Traversal {
        match self.eye {
            Eye::OfTraversal => self.traversal.clone(),
            Eye::AtEachStart => self.traversal.clone().with_eye(segment.start),
        }
    }
}
