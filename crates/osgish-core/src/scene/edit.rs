//! Edits to the structure of the graph: adding, linking and removing nodes.
//!
//! A failed edit leaves the scene unchanged. An edit that changes a node's children clears the
//! node's cached bounds (see `bounds.rs`) and invalidates the TLAS, which is the BVH over the
//! scene's instances (see `cache.rs`).

use std::{iter, mem};

use super::{Link, NodeRef, Scene, Slot};
use crate::error::SceneError;
use crate::geometry::Geometry;
use crate::id::{NodeId, Serial};
use crate::node::{Geode, Node, NodeBehavior, NodeKind};

/// The maximum number of nodes to visit in the fast path of the cycle check. The fast path climbs
/// through nodes that have only one parent. Beyond this limit, the check falls back on a full
/// search.
const MAX_CLIMB_NODES: usize = 16;

impl Scene {
    /// Adds a node without a parent. [`link`](Self::link) attaches the node to the graph.
    pub fn insert(&mut self, node: impl Into<Node>) -> NodeId {
        let id = Slot::insert(&mut self.slots, node.into());
        self.node_added(id);
        id
    }

    /// Adds a new node as the last child of `parent`.
    ///
    /// # Errors
    /// Fails if `parent` is not in the scene, or cannot have a child of that kind.
    #[doc(alias = "addChild", alias = "addDrawable")]
    pub fn add(&mut self, parent: NodeId, node: impl Into<Node>) -> Result<NodeId, SceneError> {
        let node = node.into();
        self.check_child_allowed(parent, &node.kind)?;
        let child = self.insert(node);
        self.add_link(parent, child);
        Ok(child)
    }

    /// Adds a geode with a drawable for each geometry, and returns the geode.
    ///
    /// # Errors
    /// Fails if `parent` is not in the scene, or cannot have a geode as a child.
    pub fn add_geode(
        &mut self,
        parent: NodeId,
        geometries: impl IntoIterator<Item = Geometry>,
    ) -> Result<NodeId, SceneError> {
        let geode = self.add(parent, Geode::new())?;
        for geometry in geometries {
            self.add(geode, geometry)?;
        }
        Ok(geode)
    }

    /// Makes an existing node the last child of `parent`.
    ///
    /// The child keeps its other parents. A child may be linked to the same parent more than once.
    ///
    /// # Errors
    /// Fails if either node is not in the scene, if `parent` cannot have a child of that kind, or
    /// if the link would make a cycle.
    #[doc(alias = "addChild")]
    pub fn link(&mut self, parent: NodeId, child: NodeId) -> Result<(), SceneError> {
        self.check_link(parent, child)?;
        self.add_link(parent, child);
        Ok(())
    }

    /// Makes an existing node the child of `parent` at `index`. If no child has that index yet,
    /// this is the same as [`link`](Self::link).
    ///
    /// The later children move up by one, and keep their values, such as a switch's flags or an
    /// LOD's ranges. The new child gets the default value: a switch's default flag, an empty
    /// range, a sequence's default duration, or a billboard's origin.
    ///
    /// ```
    /// # use osgish_core::{Group, Lod, Scene};
    /// let mut scene = Scene::with_root(Lod::new([50.0..900.0]));
    /// scene.add(scene.root(), Group::new())?;
    ///
    /// let near = scene.insert(Group::new());
    /// scene.insert_child(scene.root(), 0, near)?;
    /// let lod = scene.node_mut(scene.root())?.lod_mut()?;
    /// lod.set_range(0, 0.0..50.0);
    /// assert_eq!(lod.range(1), 50.0..900.0);
    /// # Ok::<(), osgish_core::SceneError>(())
    /// ```
    ///
    /// # Errors
    /// Fails for the same reasons as [`link`](Self::link).
    #[doc(alias = "insertChild")]
    pub fn insert_child(
        &mut self,
        parent: NodeId,
        index: usize,
        child: NodeId,
    ) -> Result<(), SceneError> {
        self.check_link(parent, child)?;
        self.insert_link(parent, index, child);
        Ok(())
    }

    /// Links two nodes at a child index. The caller has checked that the link is allowed.
    pub(super) fn insert_link(&mut self, parent: NodeId, index: usize, child: NodeId) {
        if index >= self.slots[parent.key].children.len() {
            return self.add_link(parent, child);
        }
        let serial = Serial::new();
        let Slot { node, children, .. } = &mut self.slots[parent.key];
        children.insert_at(index, child, serial);
        let old_kinds = self.history.selectors.values_mut(parent);
        for kind in old_kinds.chain([&mut node.kind]) {
            kind.child_inserted(index);
        }
        self.slots[child.key].parents.insert(parent, serial);
        self.link_added(parent, Link { to: child, serial });
    }

    /// Removes the first link from `parent` to `child`.
    ///
    /// The child stays in the scene until it is [removed](Self::remove), and can be linked again.
    /// If `parent` stores a value for that child, such as a switch's flag or an LOD's range, the
    /// value is dropped. To pass the value on to another node, use [`replace`](Self::replace).
    ///
    /// # Errors
    /// Fails if either node is not in the scene, or if the nodes are not linked.
    #[doc(alias = "removeChild")]
    pub fn unlink(&mut self, parent: NodeId, child: NodeId) -> Result<(), SceneError> {
        let serial = self.first_link(parent, child)?;
        self.slots[child.key].parents.remove(serial);
        self.detach_from_parent(Link { to: parent, serial }, child);
        Ok(())
    }

    /// Removes a node from the scene, along with every descendant that is left without a parent.
    ///
    /// # Errors
    /// Fails if the node is not in the scene, or is the root.
    pub fn remove(&mut self, id: NodeId) -> Result<(), SceneError> {
        if self.node(id)?.id() == self.root {
            return Err(SceneError::RootRemoval);
        }
        for link in mem::take(&mut self.slots[id.key].parents).iter() {
            self.detach_from_parent(link, id);
        }

        // Free the node, then each descendant that loses its last parent.
        let mut orphans = vec![id];
        let mut freed = Vec::new();
        let mut survivors = Vec::new();
        while let Some(orphan) = orphans.pop() {
            let slot = self
                .slots
                .remove(orphan.key)
                .expect("a node is orphaned only once");
            self.names.remove(&slot.node.name, orphan);
            freed.push(orphan);
            for link in slot.children.iter() {
                let parents = &mut self.slots[link.to.key].parents;
                parents.remove(link.serial);
                if parents.is_empty() && link.to != self.root {
                    orphans.push(link.to);
                } else {
                    survivors.push(link.to);
                }
            }
        }
        self.nodes_freed(&freed, &survivors);
        Ok(())
    }

    /// Unlinks all of a node's children, and [removes](Self::remove) the children that have no
    /// other parent.
    ///
    /// # Errors
    /// Fails if the node is not in the scene.
    #[doc(alias = "removeChildren", alias = "removeExpiredChildren")]
    pub fn remove_children(&mut self, parent: NodeId) -> Result<(), SceneError> {
        let links: Vec<Link<NodeId>> = self.node(parent)?.child_links().iter().collect();
        for Link { to: child, serial } in links.into_iter().rev() {
            self.slots[child.key].parents.remove(serial);
            self.detach_from_parent(Link { to: parent, serial }, child);
            if self.slots[child.key].parents.is_empty() && child != self.root {
                self.remove(child)?;
            }
        }
        Ok(())
    }

    /// Removes every node that is not attached to the root, and returns their number.
    ///
    /// A node stays in the scene after it is [unlinked](Self::unlink) or [replaced](Self::replace),
    /// so that it can be linked again. This method frees all such nodes, and any that were
    /// [inserted](Self::insert) but never linked. It looks at every node in the scene.
    #[doc(alias = "prune", alias = "collect_garbage")]
    pub fn remove_detached(&mut self) -> usize {
        // The graph has no cycles, so every detached node lies at or below one without parents.
        let tops: Vec<NodeId> = self
            .nodes()
            .filter(|node| node.parent_links().is_empty() && node.id() != self.root)
            .map(NodeRef::id)
            .collect();
        let old_count = self.node_count();
        for top in tops {
            self.remove(top)
                .expect("a node without parents is not freed along with another");
        }
        old_count - self.node_count()
    }

    /// Makes another node the root. The old root stays in the scene.
    ///
    /// The next query rebuilds the whole TLAS (the BVH over the scene's instances).
    ///
    /// # Errors
    /// Fails if the node is not in the scene.
    #[doc(alias = "setSceneData")]
    pub fn set_root(&mut self, id: NodeId) -> Result<(), SceneError> {
        self.root = self.node(id)?.id();
        self.root_changed();
        Ok(())
    }

    /// Returns the serial number of the first link from `parent` to `child`.
    pub(super) fn first_link(&self, parent: NodeId, child: NodeId) -> Result<Serial, SceneError> {
        let child_links = self.node(parent)?.child_links();
        let parent_links = self.node(child)?.parent_links();

        // The link is in both lists, so search the shorter list.
        let mut to_parent = parent_links.iter().filter(|link| link.to == parent);
        let link = if child_links.len() < parent_links.len() {
            child_links.iter().find(|link| link.to == child)
        } else if child_links.is_reordered() {
            to_parent.min_by_key(|link| child_links.index_of(link.serial))
        } else {
            to_parent.next()
        };
        Ok(link.ok_or(SceneError::NotLinked { parent, child })?.serial)
    }

    /// Checks that `child` may be linked under `parent`.
    pub(super) fn check_link(&self, parent: NodeId, child: NodeId) -> Result<(), SceneError> {
        self.check_child_allowed(parent, &self.node(child)?.slot.node.kind)?;
        if self.is_ancestor_or_self(child, parent) {
            return Err(SceneError::Cycle { parent, child });
        }
        Ok(())
    }

    pub(super) fn check_child_allowed(
        &self,
        parent: NodeId,
        child: &NodeKind,
    ) -> Result<(), SceneError> {
        if self.node(parent)?.kind().allows_child(child) {
            Ok(())
        } else {
            Err(SceneError::UnfitChild { parent })
        }
    }

    /// Links two nodes. The caller has checked that the link is allowed.
    pub(super) fn add_link(&mut self, parent: NodeId, child: NodeId) {
        let serial = Serial::new();
        self.slots[parent.key].children.insert(child, serial);
        self.slots[child.key].parents.insert(parent, serial);
        self.link_added(parent, Link { to: child, serial });
    }

    /// Removes a link from the parent's list of children. The caller removes the link from the
    /// child's list of parents.
    fn detach_from_parent(&mut self, parent_link: Link<NodeId>, child: NodeId) {
        let Link { to: parent, serial } = parent_link;
        let Slot { node, children, .. } = &mut self.slots[parent.key];
        if node.kind.has_per_child_values() {
            let index = children.index_of(serial);
            let index = index.expect("both of a link's nodes store the link");
            let old_kinds = self.history.selectors.values_mut(parent);
            for kind in old_kinds.chain([&mut node.kind]) {
                kind.child_removed(index);
            }
        }
        children.remove(serial);
        self.link_removed(parent, Link { to: child, serial });
    }

    /// Returns whether `upper` is `lower` itself or one of its ancestors.
    pub(super) fn is_ancestor_or_self(&self, upper: NodeId, lower: NodeId) -> bool {
        // Fast path: most nodes have a short chain of single parents above them.
        let parents = |node: NodeId| &self.slots[node.key].parents;
        let chain = iter::successors(Some(lower), |&node| Some(parents(node).single()?.to));
        for node in chain.take(MAX_CLIMB_NODES) {
            if node == upper || parents(node).is_empty() {
                return node == upper;
            }
        }

        // Search up from `lower` and down from `upper` at the same time. Either search alone gives
        // the answer, so stop as soon as one of them ends.
        let ancestors = self.expect_node(lower).ancestors();
        let descendants = self.expect_node(upper).descendants();
        ancestors
            .zip(descendants)
            .any(|(ancestor, descendant)| ancestor.id() == upper || descendant.id() == lower)
    }
}
