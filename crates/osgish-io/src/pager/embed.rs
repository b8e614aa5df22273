//! Loads linked files straight into the scene that links to them, instead of paging them as
//! separate tiles. Such a file is *embedded*, and stays in memory for as long as that scene does.

use std::collections::{HashMap, HashSet, VecDeque};
use std::mem;
use std::path::PathBuf;

use osgish_core::{NodeId, NodeKind, NodeRef, Scene, Traversal};

use super::loader::{Ancestors, FileLoader, TOO_MANY_INSTANCES_MESSAGE};
use super::movers::Movers;
use super::placeholder::{
    add_placeholders, has_moving_placeholder, has_placeholder, remove_placeholder,
};
use super::size::estimate_bytes;
use crate::import::Import;
use crate::import::external_ref::{ExternalRef, LoadMode};
use crate::path_count::count_paths;
use crate::{Externals, limits};

/// A linked file is paged (loaded on demand, as one tile per instance) only if it has at most this
/// many instances in the tile that links to it.
///
/// A file with more instances is probably a repeated model, such as a tree. Such a file is loaded
/// once, into the linking tile's own scene, and its instances share the nodes.
const MAX_PAGED_INSTANCES: usize = 16;

/// Makes a file's scene ready for queries. Each of its linked files is either embedded or given a
/// placeholder.
pub(super) fn prepare(scene: &mut Scene, ancestors: &Ancestors, loader: &FileLoader) {
    load_unpaged_files(scene, loader);
    add_placeholders(scene, ancestors, loader);
    remove_materials(scene);
}

/// Embeds moving files in a [prepared](prepare) scene, posed at that scene's time. Returns whether
/// there were any.
///
/// A file that moves by itself and declares no bound is always embedded, because nothing else can
/// tell where it has moved to. *Vehicles* are embedded if they fit in `spare_bytes`, so that a
/// walker can follow their motion. A vehicle is a file that OSG would load at once, and that either
/// is below a moving node or is known to move by itself.
pub(super) fn embed_moving_files(
    scene: &mut Scene,
    ancestors: &Ancestors,
    loader: &FileLoader,
    spare_bytes: &mut usize,
) -> bool {
    let mut queue = VecDeque::from(links_in(scene, false));
    let mut files = HashSet::new();
    let mut instance_count = 0;
    let mut has_embedded = false;
    while let Some(Link {
        external,
        is_carried,
    }) = queue.pop_front()
    {
        let node = scene.node(external).expect("no external node is removed");
        let reference = ExternalRef::from_node(node).expect("only an external has a placeholder");
        let is_required = has_moving_placeholder(node);
        let is_vehicle = || {
            reference.load_mode == LoadMode::Immediate
                && (is_carried || loader.is_known_to_move(&reference))
                && !loader.is_too_large_to_embed(&reference)
        };
        if !(is_required || (*spare_bytes > 0 && is_vehicle())) {
            continue;
        }

        // The number of instances can grow exponentially along a chain of files.
        files.insert(reference.file.clone());
        let max_instances = limits::MAX_INSTANCES_PER_FILE * files.len();
        instance_count += node.paths().take(max_instances + 1).count();
        if instance_count > max_instances {
            loader.warn_skipped(&reference, TOO_MANY_INSTANCES_MESSAGE);
            break;
        }

        let referrer_ancestors = node.data().unwrap_or(ancestors);
        let Some(file_ancestors) = loader.checked_ancestors(referrer_ancestors, &reference) else {
            continue;
        };
        let Some(mut file_scene) = loader.read(&reference) else {
            continue;
        };
        prepare(&mut file_scene, &file_ancestors, loader);
        if !is_required {
            let Some(bytes_left) = spare_bytes.checked_sub(estimate_bytes(&file_scene)) else {
                loader.record_too_large_to_embed(&reference);
                continue;
            };
            *spare_bytes = bytes_left;
        }

        loader.pose(&mut file_scene, scene.time());
        let links = links_in(&file_scene, is_carried);
        queue.extend(graft(scene, external, &file_scene, links, &file_ancestors));
        has_embedded = true;
    }
    has_embedded
}

/// An external node that has a placeholder.
struct Link {
    external: NodeId,
    /// Whether the node is below a moving transform.
    is_carried: bool,
}

/// Returns a scene's links. `is_carried` says whether the whole scene is below a moving transform.
fn links_in(scene: &Scene, is_carried: bool) -> Vec<Link> {
    let movers = Movers::find(scene);
    let mut carried = HashSet::new();
    let moving_nodes = movers.nodes.iter().filter_map(|&id| scene.node(id).ok());
    let mut stack: Vec<NodeRef<'_>> = moving_nodes.filter(|node| node.has_matrix()).collect();
    while let Some(node) = stack.pop() {
        if carried.insert(node.id()) {
            stack.extend(node.children());
        }
    }

    let nodes = scene.root_node().descendants();
    nodes
        .filter(|&node| has_placeholder(node))
        .map(|node| Link {
            external: node.id(),
            is_carried: is_carried || carried.contains(&node.id()),
        })
        .collect()
}

/// Replaces an external node's placeholder with a copy of its file, and returns the copies of the
/// file's `links`. Each of those gets the file's `ancestors` as user data.
fn graft(
    scene: &mut Scene,
    external: NodeId,
    file_scene: &Scene,
    mut links: Vec<Link>,
    ancestors: &Ancestors,
) -> Vec<Link> {
    const IN_SCENE: &str = "the external node is in the scene";
    remove_placeholder(scene, external);
    let mut node = scene.node_mut(external).expect(IN_SCENE);
    node.set_user_bound(None);
    let copies = scene
        .graft(external, file_scene.root_node())
        .expect("an external node accepts any child");

    for link in &mut links {
        link.external = copies.of(link.external).expect("every node was copied");
        let mut node = scene.node_mut(link.external).expect(IN_SCENE);
        node.set_data(ancestors.clone());
    }
    links
}

/// Finds the linked files that should not be paged as tiles, and loads them directly into `scene`.
///
/// A file is not paged if it has more than [`MAX_PAGED_INSTANCES`] instances. Nor is it paged if it
/// is below an auto-transform, because its world matrix then depends on the camera.
fn load_unpaged_files(scene: &mut Scene, loader: &FileLoader) {
    // Count each file's instances. A file below an auto-transform counts as over the limit.
    let mut externals: Vec<(NodeRef<'_>, ExternalRef)> = ExternalRef::unloaded_in(scene).collect();
    let mut instance_counts: HashMap<PathBuf, usize> = HashMap::new();
    for (node, reference) in &externals {
        let count = if node.ancestors().any(is_auto_transform) {
            MAX_PAGED_INSTANCES + 1
        } else {
            node.paths().take(MAX_PAGED_INSTANCES + 1).count()
        };
        *instance_counts.entry(reference.file.clone()).or_default() += count;
    }
    externals.retain(|(_, reference)| instance_counts[&reference.file] > MAX_PAGED_INSTANCES);
    let Some((_, first)) = externals.first() else {
        return;
    };

    // Load the files into a copy of the scene.
    let mut import = Import::new(first.referrer(), first.folders.clone());
    import.external_refs = externals
        .into_iter()
        .map(|(node, reference)| (node.id(), reference))
        .collect();
    import.scene = scene.clone();
    import.load_externals(scene.root(), Externals::All);
    loader.warn(mem::take(&mut import.warnings));

    // Loading the files may have given the copy too many node paths. If so, discard the copy, and
    // let the files be paged after all. Paging has its own limit on the number of instances.
    if count_paths(&import.scene, Traversal::every_node()) <= limits::MAX_NODE_PATHS {
        *scene = import.scene;
    }
}

fn is_auto_transform(node: NodeRef<'_>) -> bool {
    matches!(node.kind(), NodeKind::Transform(transform) if transform.auto().is_some())
}

/// Removes every material. Queries need no textures, and textures take up most of the memory of a
/// photogrammetry model.
pub(super) fn remove_materials(scene: &mut Scene) {
    let ids: Vec<NodeId> = scene
        .root_node()
        .descendants()
        .filter(|node| node.material().is_some())
        .map(|node| node.id())
        .collect();
    for id in ids {
        let mut node = scene
            .node_mut(id)
            .expect("the node was just found in this scene");
        node.set_material(None);
    }
}
