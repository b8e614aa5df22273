//! Asking the index. It gives what the walk gives, bit for bit and in the same order.

use std::cmp::Ordering;
use std::ops::Range;

use nalgebra::Matrix4;
use osgish_core::internal::resume_walk;
use osgish_core::{Scene, Traversal};
use smallvec::SmallVec;

use super::{Entry, Index, Path, Target};
use crate::instance::{Instance, Question};
use crate::{Hit, HitLimit, IntersectVisitor, LineSegment};

impl Index {
    /// Reports the segment's hits in order.
    #[inline]
    pub(crate) fn search(
        &self,
        scene: &Scene,
        traversal: &Traversal,
        segment: LineSegment,
        limit: HitLimit,
        report: impl FnMut(Hit),
    ) {
        let Some(bounds) = &self.tree.bvh.bounds else {
            return;
        };
        if !segment.can_hit() || !traversal.admits(scene.root_node().mask()) {
            return;
        }
        // Each hit goes with its path, which settles ties.
        let mut found: SmallVec<[(usize, Hit); 2]> = SmallVec::new();
        let order = |(a_path, a): &(usize, Hit), (b_path, b): &(usize, Hit)| {
            a.ratio
                .total_cmp(&b.ratio)
                .then_with(|| self.walk_order(*a_path, *b_path))
        };
        let mut question = Question {
            segment,
            limit,
            reach: 1.0,
        };
        let mut try_entry = |entry: &Entry| {
            if self.passes_gates(scene, traversal, entry) {
                self.intersect(scene, traversal, entry, &question, |hit| {
                    let new = (entry.path, hit);
                    match found.first_mut() {
                        Some(best) if limit != HitLimit::All => {
                            if order(&new, best).is_lt() {
                                *best = new;
                            }
                        }
                        _ => found.push(new),
                    }
                });
            }
            question.reach = limit.reach(found.first().map(|(_, best)| best.ratio))?;
            Some(question.reach)
        };
        if let [only] = &self.entries[..] {
            // A scene of one mesh should not pay for a second tree.
            try_entry(only);
        } else {
            let try_leaf = |leaf: Range<usize>| try_entry(&self.entries[leaf.start]);
            self.tree
                .bvh
                .search(&segment, segment.world_margin(bounds), 1.0, try_leaf);
        }
        found.sort_by(order);
        found.drain(..).map(|(_, hit)| hit).for_each(report);
    }

    #[inline]
    fn passes_gates(&self, scene: &Scene, traversal: &Traversal, entry: &Entry) -> bool {
        let mut gate = entry.gate;
        while let Some(path) = gate.map(|gate| &self.paths[gate]) {
            let parent = self.parent(path);
            let selects = |p: &Path| p.node(scene).selects(path.child, &p.matrix, traversal);
            if !traversal.admits(path.node(scene).mask()) || !parent.is_none_or(selects) {
                return false;
            }
            gate = parent.and_then(|parent| parent.gate);
        }
        true
    }

    #[inline]
    fn intersect(
        &self,
        scene: &Scene,
        traversal: &Traversal,
        entry: &Entry,
        question: &Question,
        report: impl FnMut(Hit),
    ) {
        let path = &self.paths[entry.path];
        let inherited = || match self.parent(path) {
            Some(p) => p
                .node(scene)
                .matrix_for(path.child, &p.matrix, traversal.eye()),
            None => Matrix4::identity(),
        };
        match &entry.target {
            Target::Nothing => {}
            Target::Fixed(instance) => instance.intersect(question, || path.key.clone(), report),
            Target::FacingEye => {
                let geometry = path
                    .node(scene)
                    .geometry()
                    .expect("billboards hold drawables");
                if let Some(instance) = Instance::new(geometry, &inherited()) {
                    instance.intersect(question, || path.key.clone(), report);
                }
            }
            Target::Subgraph => {
                let mut walker = IntersectVisitor::asking(traversal.clone(), question);
                resume_walk(scene, path.key.clone(), inherited(), &mut walker);
                walker.into_hits().for_each(report);
            }
        }
    }

    fn parent(&self, path: &Path) -> Option<&Path> {
        path.parent.map(|parent| &self.paths[parent])
    }

    /// Which of two entries' paths a walk comes to first.
    fn walk_order(&self, mut a: usize, mut b: usize) -> Ordering {
        // The later is never the shallower, so climbing from it ends at two siblings.
        while self.paths[a].parent != self.paths[b].parent {
            let later = if a > b { &mut a } else { &mut b };
            *later = self.paths[*later]
                .parent
                .expect("only the first path has no parent");
        }
        a.cmp(&b)
    }
}

#[cfg(test)]
mod tests {
    use osgish_core::{Geometry, Group, Transform};

    use super::*;
    use crate::Query;

    #[test]
    fn any_path_budget_gives_the_same_hits_before_and_after_a_move() {
        let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
        let mut scene = Scene::with_root(Geometry::new(corners, [[0, 1, 2]]).unwrap());
        let mut shifts = Vec::new();
        for depth in [0.0, 0.25, 0.0, 0.5] {
            let (below, group) = (scene.root(), scene.insert(Group::new()));
            let shift = scene
                .add(group, Transform::from_translation([0.0, 0.0, -depth]))
                .unwrap();
            scene.link(shift, below).unwrap();
            scene.link(group, below).unwrap();
            scene.set_root(group).unwrap();
            shifts.push(shift);
        }
        let mut moved = scene.clone();
        let lift = Transform::from_translation([0.0, 0.0, 0.875]);
        *moved.node_mut(shifts[0]).unwrap().transform_mut().unwrap() = lift;

        let segment = LineSegment::new([0.25, 0.25, 1.0], [0.25, 0.25, -1.0]);
        let check = |index: &Index, scene: &Scene| {
            let expected = Query::new(scene).all_hits(segment);
            assert_eq!(expected.len(), 16);
            for (limit, count) in [(HitLimit::All, 16), (HitLimit::Nearest, 1)] {
                let mut hits = Vec::new();
                index.search(scene, &Traversal::default(), segment, limit, |hit| {
                    hits.push(hit)
                });
                assert_eq!(hits, expected[..count]);
            }
        };
        for budget in 1..50 {
            let index = Index::build_within(&scene, budget);
            check(&index, &scene);
            check(&index.patch(&moved, &shifts[..1]), &moved);
        }
    }
}
