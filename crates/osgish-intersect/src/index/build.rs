//! Making the index, and patching it after edits that leave the graph's shape alone.

use std::collections::{BTreeSet, HashMap};

use nalgebra::Matrix4;
use osgish_core::internal::PathKey;
use osgish_core::{BoundingBox, NodeId, NodeKind, NodeMask, Scene};

use super::{Entry, Index, Path, Target};
use crate::bvh::MovingBvh;
use crate::instance::Instance;

/// Thirty doublings make a thousand million paths, so only this many are flattened,
/// and a few more for each node so that a scene with little sharing always fits.
const PATH_BUDGET: usize = 1 << 20;
const PATH_BUDGET_PER_NODE: usize = 8;

impl Index {
    pub(super) fn build(scene: &Scene) -> Self {
        Self::build_within(
            scene,
            PATH_BUDGET + PATH_BUDGET_PER_NODE * scene.node_count(),
        )
    }

    pub(super) fn build_within(scene: &Scene, budget: usize) -> Self {
        let mut index = Self {
            paths: vec![Path::new(PathKey::new(scene.root()), None, 0)],
            paths_to: HashMap::new(),
            entries: Vec::new(),
            tree: MovingBvh::build(&[]),
            is_truncated: false,
        };
        let mut at = 0;
        while at < index.paths.len() {
            index.unfold(scene, at, budget);
            at += 1;
        }
        index.place_all(scene);
        index
    }

    /// Adds the paths to the children of the node at `at`, or else makes that an entry.
    fn unfold(&mut self, scene: &Scene, at: usize, budget: usize) {
        let node = self.paths[at].node(scene);
        self.paths_to.entry(node.id()).or_default().push(at);
        let children = self.paths.len()..self.paths.len() + node.children().len();
        let fits = children.end <= budget;
        self.is_truncated |= !fits;
        if fits && node.geometry().is_none() {
            for child in 0..children.len() {
                let key = self.paths[at].key.to_child(node, child);
                self.paths.push(Path::new(key, Some(at), child));
            }
            self.paths[at].children = children;
        } else {
            self.paths[at].entry = Some(self.entries.len());
            self.entries.push(Entry {
                target: Target::Nothing,
                path: at,
                gate: None,
            });
        }
    }

    fn place_all(&mut self, scene: &Scene) {
        let mut boxes = vec![None; self.entries.len()];
        for at in 0..self.paths.len() {
            if let Some((entry, bounds)) = self.place(scene, at) {
                boxes[entry] = Some(bounds);
            }
        }
        self.tree = MovingBvh::build(&boxes);
    }

    pub(super) fn patch(mut self, scene: &Scene, changed: &[NodeId]) -> Self {
        // A change inside a subgraph has no path here to be found by.
        if self.is_truncated || self.refit(scene, changed).is_none() {
            self.place_all(scene);
        }
        self
    }

    /// Places again all that lies below the changed nodes. `None` if the tree cannot take it.
    fn refit(&mut self, scene: &Scene, changed: &[NodeId]) -> Option<()> {
        let paths = changed.iter().filter_map(|node| self.paths_to.get(node));
        let mut pending: BTreeSet<usize> = paths.flatten().copied().collect();
        while let Some(at) = pending.pop_first() {
            pending.extend(self.paths[at].children.clone());
            if let Some((entry, bounds)) = self.place(scene, at) {
                self.tree.refit(entry, &bounds)?;
            }
        }
        Some(())
    }

    /// Works out a path from its parent's. If it is an entry that can be hit, returns that and its box.
    fn place(&mut self, scene: &Scene, at: usize) -> Option<(usize, BoundingBox)> {
        let path = &self.paths[at];
        let (node, child) = (path.node(scene), path.child);
        let parent_path = path.parent.map(|parent| &self.paths[parent]);
        let parent = parent_path.map(|parent| parent.node(scene));
        let inherited = parent_path.map_or_else(Matrix4::identity, |parent| parent.matrix);
        let is_gate = node.mask() != NodeMask::ALL || parent.is_some_and(|p| p.is_selective());
        let gate = if is_gate {
            Some(at)
        } else {
            parent_path.and_then(|parent| parent.gate)
        };

        let path = &mut self.paths[at];
        (path.matrix, path.gate) = (node.world_matrix(&inherited), gate);
        let entry = path.entry?;
        let (target, bounds) = match (parent.map(|parent| parent.kind()), node.geometry()) {
            (Some(NodeKind::Billboard(billboard)), _) => (
                Target::FacingEye,
                node.bounding_box().map(|b| billboard.swept_box(child, &b)),
            ),
            (_, Some(geometry)) => match Instance::new(geometry, &path.matrix) {
                Some(instance) => (Target::Fixed(instance), geometry.bounding_box()),
                None => (Target::Nothing, None),
            },
            (_, None) => (Target::Subgraph, node.bounding_box()),
        };
        self.entries[entry] = Entry {
            target,
            path: at,
            gate,
        };
        Some((entry, bounds?.transformed(&inherited)?))
    }
}

impl Path {
    fn new(key: PathKey, parent: Option<usize>, child: usize) -> Self {
        let matrix = Matrix4::identity();
        Self {
            key,
            parent,
            child,
            children: 0..0,
            matrix,
            gate: None,
            entry: None,
        }
    }
}
