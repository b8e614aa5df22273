//! Edits to the structure of the graph: adding, linking, replacing and removing nodes.
//!
//! A failed edit leaves the scene unchanged. An edit that changes a node's children clears the
//! node's cached bounds (see `bounds.rs`) and invalidates the TLAS, which is the BVH over the
//! scene's instances (see `cache.rs`).

use std::{iter, mem};

use super::{Link, Scene, Slot};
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
        self.check_animation(id);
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
        self.check_child_allowed(parent, self.node(child)?.kind())?;
        if self.is_ancestor_or_self(child, parent) {
            return Err(SceneError::Cycle { parent, child });
        }
        self.add_link(parent, child);
        Ok(())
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

    /// Replaces `old` with `new` under every parent of `old`. If `old` is the root, `new` becomes
    /// the root.
    ///
    /// `new` takes the same child index, so under a switch or an LOD it takes over the flag or
    /// range of `old`. The old node keeps its name, mask and children, and stays in the scene until
    /// it is [removed](Self::remove).
    ///
    /// The next query rebuilds the whole TLAS (the BVH over the scene's instances). If you have
    /// kept a hit on something below either node, `Hit::path` may now return `None` for it. A
    /// visitor that has already entered `old` continues with the children of `old`, and does not
    /// enter `new`.
    ///
    /// # Errors
    /// Fails if either node is not in the scene, if a parent cannot have `new` as a child, or if
    /// the replacement would make a cycle.
    pub fn replace(&mut self, old: NodeId, new: NodeId) -> Result<(), SceneError> {
        let links: Vec<Link<NodeId>> = self.node(old)?.parent_links().iter().collect();
        self.transfer_links(&links, old, new)?;
        if self.root == old {
            self.root = new;
        }
        Ok(())
    }

    /// Replaces `old` with `new` under `parent` only. Use this to replace one instance of a shared
    /// node.
    ///
    /// If `parent` has several links to `old`, only the first is changed. The next query rebuilds
    /// the whole TLAS, as it does after [`replace`](Self::replace).
    ///
    /// # Errors
    /// Fails for the same reasons as [`replace`](Self::replace), or if `old` is not a child of
    /// `parent`.
    #[doc(alias = "replaceChild", alias = "setChild", alias = "replaceDrawable")]
    pub fn replace_child(
        &mut self,
        parent: NodeId,
        old: NodeId,
        new: NodeId,
    ) -> Result<(), SceneError> {
        let serial = self.first_link(parent, old)?;
        self.transfer_links(&[Link { to: parent, serial }], old, new)
    }

    /// Inserts a new node between `child` and all its parents, and returns the new node.
    ///
    /// The new node [replaces](Self::replace) `child`, and `child` becomes its only child. As after
    /// any replacement, the next query rebuilds the whole TLAS.
    ///
    /// ```
    /// # use osgish_core::{Scene, Shape, Transform};
    /// let mut scene = Scene::with_root(Shape::sphere(1.0).build()?);
    /// scene.insert_above(scene.root(), Transform::from_translation([0.0, 0.0, 5.0]))?;
    /// assert_eq!(scene.root_node().exact_bounds().map(|bounds| bounds.max.z), Some(6.0));
    /// # Ok::<(), osgish_core::SceneError>(())
    /// ```
    ///
    /// # Errors
    /// Fails if `child` is not in the scene, or if a node would get a child of a kind that it
    /// cannot have. For example, a geode holds only drawables, so a transform must go above the
    /// geode.
    pub fn insert_above(
        &mut self,
        child: NodeId,
        node: impl Into<Node>,
    ) -> Result<NodeId, SceneError> {
        let new = self.insert(node);
        let replaced = self
            .node(child)
            .and_then(|child| self.check_child_allowed(new, child.kind()))
            .and_then(|()| self.replace(child, new));
        if let Err(error) = replaced {
            self.remove(new)?;
            return Err(error);
        }
        self.add_link(new, child);
        Ok(new)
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
        while let Some(orphan) = orphans.pop() {
            freed.push(orphan);
            let slot = self
                .slots
                .remove(orphan.key)
                .expect("a node is orphaned only once");
            for link in slot.children.iter() {
                let parents = &mut self.slots[link.to.key].parents;
                parents.remove(link.serial);
                if parents.is_empty() && link.to != self.root {
                    orphans.push(link.to);
                }
            }
        }
        self.nodes_freed(&freed);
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

    /// Makes another node the root. The old root stays in the scene.
    ///
    /// The next query rebuilds the whole TLAS (the BVH over the scene's instances).
    ///
    /// # Errors
    /// Fails if the node is not in the scene.
    #[doc(alias = "setSceneData")]
    pub fn set_root(&mut self, id: NodeId) -> Result<(), SceneError> {
        self.root = self.node(id)?.id();
        self.cache.clear();
        Ok(())
    }

    /// Returns the serial number of the oldest link from `parent` to `child`.
    fn first_link(&self, parent: NodeId, child: NodeId) -> Result<Serial, SceneError> {
        let child_links = self.node(parent)?.child_links();
        let parent_links = self.node(child)?.parent_links();

        // The link is in both lists, so search the shorter list.
        let (links, far_end) = if child_links.len() < parent_links.len() {
            (child_links, child)
        } else {
            (parent_links, parent)
        };
        let link = links.iter().find(|link| link.to == far_end);
        Ok(link.ok_or(SceneError::NotLinked { parent, child })?.serial)
    }

    /// Moves the given parent links from `old` to `new`.
    ///
    /// Each link keeps its serial number, because those numbers determine the order of siblings.
    fn transfer_links(
        &mut self,
        links: &[Link<NodeId>],
        old: NodeId,
        new: NodeId,
    ) -> Result<(), SceneError> {
        let kind = self.node(new)?.kind();
        for &Link { to: parent, .. } in links {
            self.check_child_allowed(parent, kind)?;
            if self.is_ancestor_or_self(new, parent) {
                return Err(SceneError::Cycle { parent, child: new });
            }
        }

        for &Link { to: parent, serial } in links {
            self.slots[old.key].parents.remove(serial);
            self.slots[parent.key].children.redirect(serial, new);
            self.link_removed(parent, Link { to: old, serial });
        }
        self.slots[new.key].parents.merge(links);
        for &Link { to: parent, serial } in links {
            self.link_added(parent, Link { to: new, serial });
        }
        self.cache.clear();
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
    fn add_link(&mut self, parent: NodeId, child: NodeId) {
        let serial = Serial::new();
        self.slots[parent.key].children.push(child, serial);
        self.slots[child.key].parents.push(parent, serial);
        self.link_added(parent, Link { to: child, serial });
    }

    /// Removes a link from the parent's list of children. The caller removes the link from the
    /// child's list of parents.
    fn detach_from_parent(&mut self, parent_link: Link<NodeId>, child: NodeId) {
        let Link { to: parent, serial } = parent_link;
        let Slot { node, children, .. } = &mut self.slots[parent.key];
        let index = children
            .index_of(serial)
            .expect("both of a link's nodes store the link");
        children.remove_at(index);
        if node.kind.has_per_child_values() {
            node.kind.child_removed(index);
            children.close_holes();
        }
        self.link_removed(parent, Link { to: child, serial });
    }

    /// Returns whether `upper` is `lower` itself or one of its ancestors.
    fn is_ancestor_or_self(&self, upper: NodeId, lower: NodeId) -> bool {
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
