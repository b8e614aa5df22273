//! Chooses the path callback of each node, and warns of the callbacks that no file can hold.

use osgish_core::{AnimationPathCallback, Animator, NodeRef, Spin, UpdateCallback};

use super::{Callback, Planner, Role};

impl Planner<'_> {
    pub(super) fn collect_paths(&mut self) {
        for node in self.tree.nodes() {
            let mut paths: Vec<AnimationPathCallback> = node
                .update_callbacks()
                .filter_map(|(_, callback)| self.convert_to_path(callback, node))
                .collect();
            if paths.len() > 1 {
                self.export.warn(
                    "OSG's files hold one path for each node, so only the last one that moves the \
                     node is written",
                );
            }

            // Each path replaces the whole matrix, so the last one decides the motion.
            if let Some(last) = paths.iter().rposition(|path| moves(path, node)) {
                paths.truncate(last + 1);
            }
            self.paths.extend(paths.pop().map(|path| (node.id(), path)));
        }
    }

    fn convert_to_path(
        &mut self,
        callback: &dyn UpdateCallback,
        node: NodeRef<'_>,
    ) -> Option<AnimationPathCallback> {
        if let Some(path) = callback.downcast_ref::<AnimationPathCallback>() {
            return Some(path.clone());
        }
        let Some(spin) = callback.downcast_ref::<Spin>() else {
            if callback.downcast_ref::<Animator>().is_none() {
                self.export
                    .warn("the application's own update callbacks are left out");
            }
            return None;
        };

        let transform = node.transform()?;
        let Some(path) = spin.to_path(&transform.matrix()) else {
            self.export.warn(
                "a spin is left out, because its transform has an uneven scale or a shear, which \
                 a path cannot hold",
            );
            return None;
        };
        // A spin sets the matrix of any transform, but a path leaves these two kinds alone.
        if transform.dof().is_some() || transform.auto().is_some() {
            self.plan.node_mut(node).role = Some(Role::MatrixTransform);
        }
        Some(path)
    }

    pub(super) fn plan_paths(&mut self) {
        for node in self.tree.nodes() {
            if let Some(path) = self.paths.remove(&node.id()) {
                let callback = Callback::Path(Box::new(path));
                self.plan.node_mut(node).callbacks.push(callback);
            }
        }
    }

    /// Returns whether something other than a clip changes a node's matrix.
    pub(super) fn moves_by_itself(&self, node: NodeRef<'_>) -> bool {
        let Some(transform) = node.transform() else {
            return false;
        };
        let path = self.paths.get(&node.id());
        path.is_some_and(|path| moves(path, node))
            || transform.auto().is_some()
            || transform.dof().is_some_and(|dof| dof.is_animated)
    }
}

fn moves(path: &AnimationPathCallback, node: NodeRef<'_>) -> bool {
    path.matrix_at(node.kind(), 0.0).is_some()
}
