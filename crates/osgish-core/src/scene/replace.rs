//! Edits that put one node in the place of another.
//!
//! The links keep their serials, so siblings keep their order and their per-child values.

use super::{Link, NodeRef, Scene};
use crate::error::SceneError;
use crate::id::NodeId;
use crate::node::Node;

impl Scene {
    /// Replaces `old` with `new` under every parent of `old`. If `old` is the root, `new` becomes
    /// the root.
    ///
    /// `new` takes the same child index, so under a switch or an LOD it takes over the flag or
    /// range of `old`. The old node keeps its name, mask and children, and stays in the scene until
    /// it is [removed](Self::remove).
    ///
    /// If you have kept a hit on something below either node, `Hit::path` may now return `None` for
    /// it. A visitor that has already entered `old` continues with the children of `old`, and does
    /// not enter `new`.
    ///
    /// # Errors
    /// Fails if either node is not in the scene, if a parent cannot have `new` as a child, or if
    /// the replacement would make a cycle.
    pub fn replace(&mut self, old: NodeId, new: NodeId) -> Result<(), SceneError> {
        let links: Vec<Link<NodeId>> = self.node(old)?.parent_links().iter().collect();
        self.transfer_links(&links, old, new)?;
        if self.root == old {
            self.set_root(new)?;
        }
        Ok(())
    }

    /// Replaces `old` with `new` under `parent` only. Use this to replace one instance of a shared
    /// node.
    ///
    /// If `parent` has several links to `old`, only the first is changed.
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
    /// The new node [replaces](Self::replace) `child`, and `child` becomes its only child.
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

    /// Removes a node, and puts its children in its place under each of its parents.
    ///
    /// The node's matrix, mask and material no longer apply to the children. Under a switch or an
    /// LOD, the children get default values, as with [`insert_child`](Self::insert_child).
    ///
    /// # Errors
    /// Fails if the node is not in the scene, or is the root.
    pub fn ungroup(&mut self, id: NodeId) -> Result<(), SceneError> {
        let node = self.node(id)?;
        if id == self.root {
            return Err(SceneError::RootRemoval);
        }
        let children: Vec<NodeId> = node.children().map(NodeRef::id).collect();
        let links: Vec<Link<NodeId>> = node.parent_links().iter().collect();

        // The new links need no checks. They only shorten existing paths, and a parent that can
        // have a group as a child can have any node.
        for Link { to: parent, serial } in links {
            let index = self.slots[parent.key].children.index_of(serial);
            let index = index.expect("both of a link's nodes store the link");
            for (&child, child_index) in children.iter().zip(index + 1..) {
                self.insert_link(parent, child_index, child);
            }
        }
        self.remove(id)
    }

    /// Moves the given parent links from `old` to `new`.
    fn transfer_links(
        &mut self,
        links: &[Link<NodeId>],
        old: NodeId,
        new: NodeId,
    ) -> Result<(), SceneError> {
        self.node(new)?;
        for link in links {
            self.check_link(link.to, new)?;
        }

        for &Link { to: parent, serial } in links {
            self.slots[old.key].parents.remove(serial);
            self.slots[parent.key].children.redirect(serial, new);
            self.link_removed(parent, Link { to: old, serial });
            self.slots[new.key].parents.insert(parent, serial);
            self.link_added(parent, Link { to: new, serial });
        }
        Ok(())
    }
}
