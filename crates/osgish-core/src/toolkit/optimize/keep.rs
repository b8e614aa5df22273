//! Finds the nodes that the optimiser must not change.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use crate::animation::{AnimationPathCallback, Animator, Spin, UpdateCallback};
use crate::error::SceneError;
use crate::id::NodeId;
use crate::material::{Alpha, Material};
use crate::node::{Drawable, Lod, LodCenter, NodeKind, RangeMode, ReferenceFrame};
use crate::scene::{NodeRef, Scene};

/// Returns the nodes to keep. It reads the whole scene, because a node outside the optimised
/// subgraph may refer to a node inside it, or be one of its ancestors.
pub(super) fn kept_nodes(scene: &mut Scene) -> Result<HashSet<NodeId>, SceneError> {
    let mut kept = callback_targets(scene)?;
    kept.insert(scene.root());

    let special = scene.nodes().filter(|&node| !is_plain(node));
    kept.extend(special.map(NodeRef::id));
    kept.extend(drawables_with_shared_geometry(scene));

    let selectors = scene.nodes().filter(|&node| depends_on_child_list(node));
    kept.extend(selectors.flat_map(NodeRef::children).map(NodeRef::id));

    let subgraph_owners = scene.nodes().filter(|&node| depends_on_subgraph(node));
    kept.extend(reachable(subgraph_owners, NodeRef::children).map(NodeRef::id));

    let placed = scene.nodes().flat_map(nodes_with_fixed_ancestors);
    kept.extend(reachable(placed, NodeRef::parents).map(NodeRef::id));
    Ok(kept)
}

/// Returns the nodes that are blended, or that may inherit blending. A renderer sorts blended
/// drawables by their centres, so they must not be merged, and their centres must not move.
pub(super) fn blended_nodes(scene: &Scene) -> HashSet<NodeId> {
    let sets_blending =
        |node: &NodeRef<'_>| node.material().and_then(Material::alpha) == Some(Alpha::Blend);
    let tops = scene.nodes().filter(sets_blending);
    reachable(tops, NodeRef::children)
        .map(NodeRef::id)
        .collect()
}

/// Returns the nodes whose ids the update callbacks store, such as the targets of channels.
fn callback_targets(scene: &mut Scene) -> Result<HashSet<NodeId>, SceneError> {
    let has_callback = |node: &NodeRef<'_>| node.update_callbacks().next().is_some();
    let owners: Vec<NodeId> = scene
        .nodes()
        .filter(has_callback)
        .map(NodeRef::id)
        .collect();

    // A callback reveals its ids when it remaps them, so map each id to itself.
    let targets = RefCell::new(HashSet::new());
    for owner in owners {
        scene.node_mut(owner)?.remap_nodes(&|target| {
            targets.borrow_mut().insert(target);
            target
        });
    }
    Ok(targets.into_inner())
}

/// Returns whether a node has no purpose but to group, place or draw static geometry.
fn is_plain(node: NodeRef<'_>) -> bool {
    let is_marker = node.name().is_some() && node.children().len() == 0;
    let has_plain_kind = match node.kind() {
        NodeKind::Group(_) | NodeKind::Geode(_) => !is_marker,
        NodeKind::Transform(transform) => {
            !is_marker
                && transform.frame() == ReferenceFrame::Relative
                && transform.dof().is_none()
                && transform.auto().is_none()
        }
        NodeKind::Drawable(drawable) => {
            drawable.skin().is_none()
                && drawable.morph().is_none()
                && !drawable.base_geometry().is_grid()
        }
        _ => false,
    };
    has_plain_kind
        && node.parents().len() == 1
        && !node.has_data()
        && node.metadata().is_empty()
        && node.user_bound().is_none()
}

fn drawables_with_shared_geometry(scene: &Scene) -> Vec<NodeId> {
    let mut last_users = HashMap::new();
    let mut sharing = Vec::new();
    for node in scene.nodes() {
        if let Some(drawable) = node.drawable()
            && let Some(other) = last_users.insert(drawable.base_geometry(), node.id())
        {
            sharing.extend([other, node.id()]);
        }
    }
    sharing
}

/// Returns whether the number or the order of a node's children has a meaning.
fn depends_on_child_list(node: NodeRef<'_>) -> bool {
    matches!(
        node.kind(),
        NodeKind::Switch(_)
            | NodeKind::Sequence(_)
            | NodeKind::Lod(_)
            | NodeKind::Billboard(_)
            | NodeKind::External(_)
    )
}

/// Returns whether a node may behave differently after any change below it.
fn depends_on_subgraph(node: NodeRef<'_>) -> bool {
    // A head-up display relies on the order of drawing, and an application's callback may look for
    // descendants by index or by name.
    node.camera_node().is_some()
        || node.lod().is_some_and(measures_children)
        || !node
            .update_callbacks()
            .all(|(_, callback)| is_built_in(callback))
}

/// Returns whether an LOD selects by its children's bounding sphere, which depends on how their
/// geometry is grouped.
fn measures_children(lod: &Lod) -> bool {
    match lod.center() {
        LodCenter::Sphere(_) => false,
        LodCenter::Point(_) | LodCenter::Union(_) => lod.range_mode() != RangeMode::Distance,
        _ => true,
    }
}

fn is_built_in(callback: &dyn UpdateCallback) -> bool {
    callback.downcast_ref::<Animator>().is_some()
        || callback.downcast_ref::<AnimationPathCallback>().is_some()
        || callback.downcast_ref::<Spin>().is_some()
}

/// Returns the nodes whose ancestors `node` depends on.
///
/// A skin follows the first parents of its drawable and of its joints. A coordinate system
/// georeferences the whole scene only if there is no transform above it.
fn nodes_with_fixed_ancestors(node: NodeRef<'_>) -> impl Iterator<Item = NodeRef<'_>> {
    let skin = node.drawable().and_then(Drawable::skin);
    let joints = skin
        .into_iter()
        .flat_map(|skin| skin.joints())
        .flat_map(|joint| [Some(joint.node), joint.skeleton])
        .filter_map(move |id| node.scene().node(id?).ok());
    let itself = (skin.is_some() || node.coordinate_system().is_some()).then_some(node);
    joints.chain(itself)
}

/// Returns the `starts` and all the nodes that `neighbors` leads to from them, each once.
fn reachable<'a, I: Iterator<Item = NodeRef<'a>>>(
    starts: impl Iterator<Item = NodeRef<'a>>,
    neighbors: fn(NodeRef<'a>) -> I,
) -> impl Iterator<Item = NodeRef<'a>> {
    let mut found = HashMap::new();
    let mut stack: Vec<NodeRef<'a>> = starts.collect();
    while let Some(node) = stack.pop() {
        if found.insert(node.id(), node).is_none() {
            stack.extend(neighbors(node));
        }
    }
    found.into_values()
}
