//! What takes a file's place in the tile that names it. With that child its node counts as loaded,
//! so no LOD selects a coarser level, and the bounds above it hold what the file will bring.

use osgish_core::{
    BoundingBox, BoundingSphere, Geometry, Group, NodeId, NodeKind, NodeRef, PrimitiveMode, Scene,
    UserBound,
};
use osgish_intersect::internal::tiles::{Inliers, padded_aabb};
use rayon::prelude::*;

use super::loader::{FileId, Files, Lineage};
use super::lock;
use crate::import::external_ref::ExternalRef;

/// Where a file's content is, in the frame of the node that names it.
#[derive(Clone, Copy)]
pub(super) struct Outline {
    sphere: Option<BoundingSphere>,
    /// `None` if it could be anywhere.
    bounds: Option<BoundingBox>,
    /// Set if the file has outliers.
    inliers: Option<Inliers>,
}

/// The user data of an external whose child is an outline.
#[derive(Clone)]
struct Outlined(Option<Inliers>);

pub(super) fn is_outlined(node: NodeRef<'_>) -> bool {
    node.data::<Outlined>().is_some()
}

/// Gives an outline to each unloaded external, but for those that turn out to have no file.
pub(super) fn add_outlines(scene: &mut Scene, lineage: &Lineage, files: &Files) {
    let externals = Vec::from_iter(ExternalRef::unloaded_in(scene));
    let outline = |(node, link): &(NodeRef<'_>, ExternalRef)| {
        let outline = match node.kind() {
            NodeKind::External(external) if let Some(sphere) = external.bound() => Outline {
                sphere: Some(sphere),
                bounds: Some(padded_aabb(sphere)),
                inliers: None,
            },
            _ => Outline::of_file(link, lineage, files)?,
        };
        Some((node.id(), outline))
    };
    let outlines: Vec<_> = externals.par_iter().filter_map(outline).collect();
    for (external, outline) in outlines {
        outline.put_under(external, scene);
    }
}

/// Lets the coarser level stand in, as for any file that is not loaded.
pub(super) fn remove_outline(scene: &mut Scene, external: NodeId) {
    let node = (scene.remove_children(external)).and_then(|()| scene.node_mut(external));
    node.expect("it is in the scene").remove_data::<Outlined>();
}

/// Returns the bounds of a subgraph without the outliers in it and in its outlined files, or
/// `None` if there are none.
pub(super) fn inliers(top: NodeRef<'_>) -> Option<Inliers> {
    let outlined = top.find_by_data::<Outlined>();
    let shrunk: Vec<(NodeId, Inliers)> = outlined
        .filter_map(|(node, outlined)| Some((node.id(), outlined.0?)))
        .collect();
    if shrunk.is_empty() {
        return Inliers::from_node(top);
    }
    let mut scene = top.scene().clone();
    for (external, Inliers { bounds, sphere }) in shrunk {
        remove_outline(&mut scene, external);
        let outline = Outline {
            sphere: Some(sphere),
            bounds: Some(bounds),
            inliers: None,
        };
        outline.put_under(external, &mut scene);
    }
    let top = scene.node(top.id()).expect("a clone has the same nodes");
    Some(Inliers {
        bounds: top.inlier_box().or(top.bounding_box())?,
        sphere: top.inlier_sphere()?,
    })
}

impl Outline {
    /// Reads the file, and those below it that have no declared bound either.
    fn of_file(link: &ExternalRef, above: &Lineage, files: &Files) -> Option<Self> {
        let (id, lineage) = (FileId::of(&link.file), files.descend(above, link)?);
        if let Some(&known) = lock(&files.outlines).get(&id) {
            return Some(known);
        }
        let mut scene = files.read(link)?;
        add_outlines(&mut scene, &lineage, files);
        // A group works its sphere out as the external would.
        let (root, group) = (scene.root(), scene.insert(Group::new()));
        let top = scene.link(group, root).and_then(|()| scene.node(group));
        let top = top.expect("a group can hold any node");
        let is_anywhere = |node: NodeRef<'_>| {
            node.is_absolute() || (is_outlined(node) && node.bounding_box().is_none())
        };
        let is_bounded = !top.holds_unbounded() && !top.descendants().any(is_anywhere);
        let outline = Self {
            sphere: top.bounding_sphere(),
            bounds: top.bounding_box().filter(|_| is_bounded),
            inliers: inliers(top),
        };
        lock(&files.outlines).insert(id, outline);
        Some(outline)
    }

    fn put_under(self, external: NodeId, scene: &mut Scene) {
        // Nothing hits a point.
        let corners = self.bounds.and_then(|BoundingBox { min, max }| {
            let points = Geometry::builder([min, max]).with_primitives(PrimitiveMode::Points, 0..2);
            points.build().ok()
        });
        let child = match corners {
            Some(corners) => scene.add(external, corners),
            None => scene.add(external, Group::new()),
        };
        let node = child.and_then(|_| scene.node_mut(external));
        let mut node = node.expect("an external can hold any node");
        node.set_user_bound(self.sphere.map(UserBound::Exactly));
        node.set_data(Outlined(self.inliers));
    }
}
