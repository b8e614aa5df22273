//! Placeholders, which stand in for the linked files that a paged scene has not loaded.
//!
//! An *external node* is a node that links to a file. A placeholder has that file's bounds, but
//! nothing that a query can hit. The placeholder is added as the child of the external node, which
//! then counts as loaded. An LOD can therefore select the external node, instead of falling back to
//! a coarser level as it does for an unloaded child. The bounds of the parent nodes also include
//! the file.

use osgish_core::{
    BoundingBox, BoundingSphere, Geometry, Group, NodeId, NodeKind, NodeRef, PrimitiveMode, Scene,
    UserBound,
};
use osgish_intersect::internal::tiles::{Inliers, padded_aabb};
use rayon::prelude::*;

use super::loader::{Ancestors, FileId, FileLoader};
use super::lock;
use crate::import::external_ref::ExternalRef;

/// The bounds of a linked file's content, in the coordinate frame of its external node.
#[derive(Clone, Copy)]
pub(super) struct Placeholder {
    sphere: Option<BoundingSphere>,
    /// The AABB, or `None` if the content is empty or could be anywhere.
    bounds: Option<BoundingBox>,
    /// The bounds without outliers (geometry very far from the rest), or `None` if the file has no
    /// outliers.
    inliers: Option<Inliers>,
    /// Whether these bounds were measured from content that moves, and so hold only as stored.
    moves: bool,
}

/// User data that marks an external node whose child is a placeholder.
#[derive(Clone)]
struct PlaceholderMark {
    inliers: Option<Inliers>,
    moves: bool,
}

pub(super) fn has_placeholder(node: NodeRef<'_>) -> bool {
    node.data::<PlaceholderMark>().is_some()
}

/// Returns whether a node has a placeholder whose bounds do not hold once the file is posed.
pub(super) fn has_moving_placeholder(node: NodeRef<'_>) -> bool {
    node.data::<PlaceholderMark>()
        .is_some_and(|mark| mark.moves)
}

/// Adds a placeholder to each unloaded external node of a scene.
///
/// If a node has no declared bound, its file is read to compute the bounds. If that read fails, the
/// node gets no placeholder.
pub(super) fn add_placeholders(scene: &mut Scene, ancestors: &Ancestors, loader: &FileLoader) {
    let externals: Vec<(NodeRef<'_>, ExternalRef)> = ExternalRef::unloaded_in(scene).collect();
    let placeholders: Vec<(NodeId, Placeholder)> = externals
        .par_iter()
        .filter_map(|(node, reference)| {
            let placeholder = if let NodeKind::External(external) = node.kind()
                && let Some(sphere) = external.bound()
            {
                Placeholder::new(sphere, padded_aabb(sphere))
            } else {
                Placeholder::from_file(reference, ancestors, loader)?
            };
            Some((node.id(), placeholder))
        })
        .collect();
    for (external, placeholder) in placeholders {
        placeholder.attach_to(external, scene);
    }
}

/// Removes an external node's placeholder, so that the node counts as unloaded again.
pub(super) fn remove_placeholder(scene: &mut Scene, external: NodeId) {
    const IN_SCENE: &str = "the external node is in the scene";
    scene.remove_children(external).expect(IN_SCENE);
    let mut node = scene.node_mut(external).expect(IN_SCENE);
    node.remove_data::<PlaceholderMark>();
}

/// Returns the bounds of a subgraph and its linked files, excluding outliers.
///
/// Returns `None` if there are no outliers.
pub(super) fn inliers(root: NodeRef<'_>) -> Option<Inliers> {
    let files_with_outliers = files_with_outliers(root);
    if files_with_outliers.is_empty() {
        return Inliers::from_node(root);
    }

    // Some placeholders' bounds include outliers. In a copy of the scene, shrink those placeholders
    // to exclude the outliers.
    let mut scene = root.scene().clone();
    for (external, Inliers { bounds, sphere }) in files_with_outliers {
        remove_placeholder(&mut scene, external);
        Placeholder::new(sphere, bounds).attach_to(external, &mut scene);
    }
    let root = scene
        .node(root.id())
        .expect("a cloned scene has the same node ids");
    Some(Inliers {
        bounds: root.inlier_box().or(root.bounding_box())?,
        sphere: root.inlier_sphere()?,
    })
}

/// Returns each external node whose placeholder has outliers, with its bounds without them.
pub(super) fn files_with_outliers(root: NodeRef<'_>) -> Vec<(NodeId, Inliers)> {
    root.find_by_data::<PlaceholderMark>()
        .filter_map(|(node, mark)| Some((node.id(), mark.inliers?)))
        .collect()
}

impl Placeholder {
    fn new(sphere: BoundingSphere, bounds: BoundingBox) -> Self {
        Self {
            sphere: Some(sphere),
            bounds: Some(bounds),
            inliers: None,
            moves: false,
        }
    }

    /// Computes a file's bounds by reading it, and caches the result.
    ///
    /// If the file has links that declare no bound, those linked files are read too, recursively.
    fn from_file(
        reference: &ExternalRef,
        referrer_ancestors: &Ancestors,
        loader: &FileLoader,
    ) -> Option<Self> {
        let id = FileId::from_path(&reference.file);
        let ancestors = loader.checked_ancestors(referrer_ancestors, reference)?;
        if let Some(&cached) = lock(&loader.placeholders).get(&id) {
            return Some(cached);
        }
        let mut scene = loader.read(reference)?;
        add_placeholders(&mut scene, &ancestors, loader);

        // Put a group above the root, and measure the group. It gets the same bounding sphere as
        // the external node would have with the file loaded.
        let file_root = scene.root();
        let group = scene.insert(Group::new());
        let group = scene
            .link(group, file_root)
            .and_then(|()| scene.node(group))
            .expect("a group accepts any child");
        let could_be_anywhere = |node: NodeRef<'_>| {
            node.is_absolute() || (has_placeholder(node) && node.bounding_box().is_none())
        };
        let is_bounded = !group.holds_unbounded() && !group.descendants().any(could_be_anywhere);
        let placeholder = Self {
            sphere: group.bounding_sphere(),
            bounds: group.bounding_box().filter(|_| is_bounded),
            inliers: inliers(group),
            moves: loader.is_known_to_move(reference)
                || group.descendants().any(has_moving_placeholder),
        };
        lock(&loader.placeholders).insert(id, placeholder);
        Some(placeholder)
    }

    fn attach_to(self, external: NodeId, scene: &mut Scene) {
        // Two point primitives at opposite corners give the right AABB, and no query hits a point.
        let corners = self.bounds.and_then(|BoundingBox { min, max }| {
            let points = Geometry::builder([min, max]).with_primitives(PrimitiveMode::Points, 0..2);
            points.build().ok()
        });
        let child = match corners {
            Some(corners) => scene.add(external, corners),
            None => scene.add(external, Group::new()),
        };
        let mut node = child
            .and_then(|_| scene.node_mut(external))
            .expect("an external node accepts any child");
        node.set_user_bound(self.sphere.map(UserBound::Exactly));
        node.set_data(PlaceholderMark {
            inliers: self.inliers,
            moves: self.moves,
        });
    }
}
