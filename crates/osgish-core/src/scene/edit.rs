//! Edits to the shape of the graph. Each checks everything before it changes anything.

use std::{iter, mem};

use super::{Edit, Link, Scene, Slot};
use crate::error::SceneError;
use crate::geometry::Geometry;
use crate::id::{NodeId, Serial};
use crate::node::{Geode, Node, NodeBehavior, NodeKind};

/// Most nodes have one way up, of fewer links than this, which needs no search.
const MAX_CLIMB_LINKS: usize = 16;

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
        self.check_child_allowed(parent, &node.kind)?;
        let child = self.insert(node);
        self.add_link(parent, child);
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
        self.check_child_allowed(parent, self.node(child)?.kind())?;
        if self.is_ancestor_or_self(child, parent) {
            return Err(SceneError::Cycle { parent, child });
        }
        self.add_link(parent, child);
        Ok(())
    }

    /// Undoes the first link between the two. The child stays in the scene, to be linked again
    /// or [removed](Self::remove). Its flag in a switch or its range in an LOD is gone: to keep that
    /// for another node, use [`replace`](Self::replace).
    ///
    /// # Errors
    /// If either is unknown, or they are not linked.
    #[doc(alias = "removeChild")]
    pub fn unlink(&mut self, parent: NodeId, child: NodeId) -> Result<(), SceneError> {
        let serial = self.first_link(parent, child)?;
        self.slots[child.key].parents.remove(serial);
        self.detach_from_parent(Link { to: parent, serial }, child);
        Ok(())
    }

    /// Puts `new` in each place of `old`: under all its parents, with the same index and so the same
    /// flag or range, and as the root. `old` stays in the scene, to be linked again or [removed](Self::remove),
    /// and keeps its name, mask and children.
    ///
    /// The next query builds the tree over instances again, and earlier hits below either node may
    /// lose their paths. A visit that has come to `old` goes on with its children, and not with `new`.
    ///
    /// # Errors
    /// If either is unknown, a parent cannot hold that kind of node, or it would make a cycle.
    pub fn replace(&mut self, old: NodeId, new: NodeId) -> Result<(), SceneError> {
        let links = Vec::from_iter(self.node(old)?.parent_links().iter());
        self.transfer_links(&links, old, new)?;
        if self.root == old {
            self.root = new;
        }
        Ok(())
    }

    /// As [`replace`](Self::replace), but only in the first link from one parent: for one instance of a shared node.
    ///
    /// # Errors
    /// As that, or if `old` is not a child of `parent`.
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

    /// Adds a new node that [takes the places](Self::replace) of `child`, and holds it.
    ///
    /// ```
    /// # use osgish_core::{Scene, Shape, Transform};
    /// let mut scene = Scene::with_root(Shape::sphere(1.0).build()?);
    /// scene.insert_above(scene.root(), Transform::from_translation([0.0, 0.0, 5.0]))?;
    /// assert_eq!(scene.root_node().exact_bounds().map(|it| it.max.z), Some(6.0));
    /// # Ok::<(), osgish_core::SceneError>(())
    /// ```
    ///
    /// # Errors
    /// If `child` is unknown, the new node cannot hold it, or one of its parents cannot hold the new node.
    /// A geode holds only drawables, so to move one of those, go above its geode.
    pub fn insert_above(
        &mut self,
        child: NodeId,
        node: impl Into<Node>,
    ) -> Result<NodeId, SceneError> {
        let new = self.insert(node);
        let fit = self
            .node(child)
            .and_then(|child| self.check_child_allowed(new, child.kind()));
        if let Err(refusal) = fit.and_then(|()| self.replace(child, new)) {
            self.slots.remove(new.key);
            return Err(refusal);
        }
        self.add_link(new, child);
        Ok(new)
    }

    /// Frees a node, and every descendant that this leaves without a parent.
    ///
    /// # Errors
    /// If the node is unknown or is the root.
    pub fn remove(&mut self, id: NodeId) -> Result<(), SceneError> {
        if self.node(id)?.id() == self.root {
            return Err(SceneError::RootRemoval);
        }
        for link in mem::take(&mut self.slots[id.key].parents).iter() {
            self.detach_from_parent(link, id);
        }
        let mut orphans = vec![id];
        while let Some(orphan) = orphans.pop() {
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
        Ok(())
    }

    /// Unlinks all of a node's children, and frees those that no other node holds.
    ///
    /// # Errors
    /// If the node is unknown.
    #[doc(alias = "removeChildren", alias = "removeExpiredChildren")]
    pub fn remove_children(&mut self, parent: NodeId) -> Result<(), SceneError> {
        let links = Vec::from_iter(self.node(parent)?.child_links().iter());
        for Link { to: child, serial } in links.into_iter().rev() {
            self.slots[child.key].parents.remove(serial);
            self.detach_from_parent(Link { to: parent, serial }, child);
            if self.slots[child.key].parents.is_empty() && child != self.root {
                self.remove(child)?;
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

    fn first_link(&self, parent: NodeId, child: NodeId) -> Result<Serial, SceneError> {
        let (down, up) = (
            self.node(parent)?.child_links(),
            self.node(child)?.parent_links(),
        );
        // As with a cycle, the shorter list settles it.
        let (links, far_end) = if down.len() < up.len() {
            (down, child)
        } else {
            (up, parent)
        };
        let link = links.iter().find(|link| link.to == far_end);
        Ok(link.ok_or(SceneError::NotLinked { parent, child })?.serial)
    }

    /// Gives `new` some of `old`'s links to its parents. A serial is a place among siblings, so each is kept.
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
            self.dirty_bounds(parent);
        }
        self.slots[new.key].parents.merge(links);
        self.cache.clear();
        Ok(())
    }

    fn check_child_allowed(&self, parent: NodeId, child: &NodeKind) -> Result<(), SceneError> {
        let fits = self.node(parent)?.kind().allows_child(child);
        fits.then_some(()).ok_or(SceneError::UnfitChild { parent })
    }

    fn add_link(&mut self, parent: NodeId, child: NodeId) {
        let serial = Serial::new();
        self.slots[parent.key].children.push(child, serial);
        self.slots[child.key].parents.push(parent, serial);
        self.dirty_bounds(parent);
        self.record_edit(Edit::Linked {
            parent,
            child: Link { to: child, serial },
        });
    }

    /// Takes away the parent's end of a link, given the child's.
    fn detach_from_parent(&mut self, Link { to: parent, serial }: Link<NodeId>, child: NodeId) {
        let Slot { node, children, .. } = &mut self.slots[parent.key];
        let index = children.index_of(serial).expect("a link has two ends");
        children.remove_at(index);
        if node.kind.has_per_child_values() {
            node.kind.child_removed(index);
            children.close_holes();
        }
        self.dirty_bounds(parent);
        self.record_edit(Edit::Unlinked {
            parent,
            child: Link { to: child, serial },
        });
    }

    /// Switches, LODs and sequences need no such note: queries ask them afresh each time.
    #[inline]
    pub(super) fn record_edit(&mut self, edit: Edit) {
        self.cache.record_edit(edit, self.slots.len());
    }

    /// Whether one node is the other, or an ancestor of it.
    fn is_ancestor_or_self(&self, upper: NodeId, lower: NodeId) -> bool {
        let parents = |node: NodeId| &self.slots[node.key].parents;
        let only_way_up = iter::successors(Some(lower), |&node| Some(parents(node).single()?.to));
        for node in only_way_up.take(MAX_CLIMB_LINKS) {
            if node == upper || parents(node).is_empty() {
                return node == upper;
            }
        }
        // It would show from both ends, so the shorter search settles it.
        let (above, below) = (
            self.expect_node(lower).ancestors(),
            self.expect_node(upper).descendants(),
        );
        (above.zip(below)).any(|(above, below)| above.id() == upper || below.id() == lower)
    }
}
