//! Edits to the shape of the graph. Each checks everything before it changes anything.

use std::collections::HashSet;
use std::{iter, mem};

use super::{Link, NodeId, Scene, Serial, Slot, find_link};
use crate::{Geode, Geometry, Node, NodeKind, SceneError};

impl Scene {
    /// Adds a node with no parent, to be [linked](Self::link) later.
    pub fn insert(&mut self, node: impl Into<Node>) -> NodeId {
        Slot::insert(&mut self.slots, node.into())
    }

    /// Adds a new node as the last child of `parent`.
    ///
    /// # Errors
    /// If `parent` is unknown or cannot hold that kind of node.
    #[doc(alias = "addChild", alias = "addDrawable")]
    pub fn add(&mut self, parent: NodeId, node: impl Into<Node>) -> Result<NodeId, SceneError> {
        let node = node.into();
        self.check_fit(parent, &node.kind)?;
        let child = self.insert(node);
        self.join(parent, child);
        Ok(child)
    }

    /// Adds a geode with a drawable for each geometry, and returns the geode.
    ///
    /// # Errors
    /// As [`add`](Self::add).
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

    /// Makes an existing node the last child of `parent`. It keeps its other parents,
    /// and may be a child of the same one twice.
    ///
    /// # Errors
    /// If either is unknown, `parent` cannot hold that kind of node, or it would make a cycle.
    #[doc(alias = "addChild")]
    pub fn link(&mut self, parent: NodeId, child: NodeId) -> Result<(), SceneError> {
        self.check_fit(parent, self.node(child)?.kind())?;
        // A cycle would show from both ends, so the shorter search settles it.
        let above = self.reachable(parent, |slot| &slot.parents);
        let below = self.reachable(child, |slot| &slot.children);
        if above
            .zip(below)
            .any(|(above, below)| above == child || below == parent)
        {
            return Err(SceneError::Cycle { parent, child });
        }
        self.join(parent, child);
        Ok(())
    }

    /// Undoes the first link between the two. The child stays in the scene, to be linked again
    /// or [removed](Self::remove).
    ///
    /// # Errors
    /// If either is unknown, or they are not linked.
    #[doc(alias = "removeChild")]
    pub fn unlink(&mut self, parent: NodeId, child: NodeId) -> Result<(), SceneError> {
        self.node(parent)?;
        self.node(child)?;
        let parents = &mut self.slots[child.key].parents;
        let index = parents.iter().position(|link| link.node == parent);
        let link = parents.remove(index.ok_or(SceneError::NotLinked { parent, child })?);
        self.drop_child(link);
        Ok(())
    }

    /// Frees a node, and every descendant that this leaves without a parent.
    ///
    /// # Errors
    /// If the node is unknown or is the root.
    pub fn remove(&mut self, id: NodeId) -> Result<(), SceneError> {
        if self.node(id)?.id() == self.root {
            return Err(SceneError::RootRemoval);
        }
        for link in mem::take(&mut self.slots[id.key].parents) {
            self.drop_child(link);
        }
        let mut orphans = vec![id];
        while let Some(orphan) = orphans.pop() {
            let slot = self
                .slots
                .remove(orphan.key)
                .expect("a node is orphaned only once");
            for link in slot.children {
                let parents = &mut self.slots[link.node.key].parents;
                parents.remove(find_link(parents, link.serial).expect("a link has two ends"));
                if parents.is_empty() && link.node != self.root {
                    orphans.push(link.node);
                }
            }
        }
        Ok(())
    }

    /// Makes another node the root. The old one stays in the scene.
    ///
    /// # Errors
    /// If the node is unknown.
    #[doc(alias = "setSceneData")]
    pub fn set_root(&mut self, id: NodeId) -> Result<(), SceneError> {
        self.root = self.node(id)?.id();
        self.cache.clear();
        Ok(())
    }

    fn check_fit(&self, parent: NodeId, child: &NodeKind) -> Result<(), SceneError> {
        let fits = self.node(parent)?.kind().can_hold(child);
        fits.then_some(()).ok_or(SceneError::UnfitChild { parent })
    }

    fn join(&mut self, parent: NodeId, child: NodeId) {
        let serial = Serial::new();
        self.slots[parent.key].children.push(Link {
            node: child,
            serial,
        });
        self.slots[child.key].parents.push(Link {
            node: parent,
            serial,
        });
        self.forget_bounds(parent);
        self.cache.clear();
    }

    /// Takes away the parent's end of a link, given the child's.
    fn drop_child(&mut self, to_parent: Link) {
        let parent = &mut self.slots[to_parent.node.key];
        let index = find_link(&parent.children, to_parent.serial).expect("a link has two ends");
        parent.children.remove(index);
        parent.node.kind.forget_child(index);
        self.forget_bounds(to_parent.node);
        self.cache.clear();
    }

    /// `start` and every node that `links` lead to from it, once each, found as they are asked for.
    fn reachable(
        &self,
        start: NodeId,
        links: fn(&Slot) -> &[Link],
    ) -> impl Iterator<Item = NodeId> {
        let mut seen = HashSet::new();
        let mut pending = vec![links(&self.slots[start.key]).iter()];
        iter::once(start).chain(iter::from_fn(move || {
            loop {
                match pending.last_mut()?.next() {
                    Some(link) if seen.insert(link.node) => {
                        pending.push(links(&self.slots[link.node.key]).iter());
                        return Some(link.node);
                    }
                    Some(_) => {}
                    None => drop(pending.pop()),
                }
            }
        }))
    }
}
