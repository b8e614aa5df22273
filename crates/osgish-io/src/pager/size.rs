//! What a tile takes of the memory, as near as can be told without asking the allocator.

use std::collections::HashSet;

use osgish_core::{Flow, NodeRef, Scene, Traversal};
use osgish_intersect::internal::tiles::blas_bytes;

/// With its name, its bounds, and its entries in the scene's index.
const BYTES_PER_NODE: usize = 1024;

/// Kept free for a mesh's tree until that is built, at the first hit. A grid needs about half.
const TREE_BYTES_PER_TRIANGLE: usize = 64;

/// Tiles that come and go leave holes in the heap.
const HEAP_GROWTH: f64 = 1.2;

pub(super) fn of(scene: &Scene) -> usize {
    let (mut active, mut textures) = (HashSet::new(), HashSet::new());
    scene.visit(Traversal::default(), |visit| {
        match active.insert(visit.node().id()) {
            true => Flow::Continue,
            false => Flow::Prune,
        }
    });
    let own = |node: NodeRef<'_>| {
        let mesh = node.geometry().map(|mesh| {
            let to_come = usize::from(active.contains(&node.id())) * mesh.triangle_count();
            mesh.bytes() + blas_bytes(mesh).unwrap_or(TREE_BYTES_PER_TRIANGLE * to_come)
        });
        let texture = node
            .material()
            .and_then(|material| Some(&material.state().texture.as_ref()?.value));
        let image = texture.and_then(|it| {
            it.bytes()
                .or(it.pixels().map(|(_, all)| all.as_flattened()))
        });
        let image = image.filter(|bytes| textures.insert(bytes.as_ptr()));
        BYTES_PER_NODE + mesh.unwrap_or(0) + image.map_or(0, <[u8]>::len)
    };
    let bytes: usize = scene.root_node().descendants().map(own).sum();
    (bytes as f64 * HEAP_GROWTH) as usize
}
