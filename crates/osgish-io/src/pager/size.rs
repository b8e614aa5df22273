//! What a tile takes of the memory, as near as can be told without asking the allocator.

use std::collections::HashSet;

use osgish_core::NodeRef;

/// With its name, its bounds, and its entries in the scene's index.
const BYTES_PER_NODE: usize = 1024;

/// For its place in the mesh's tree, which is built at the first hit.
const TREE_BYTES_PER_TRIANGLE: usize = 64;

/// Of a node and all below it.
pub(super) fn of(top: NodeRef<'_>) -> usize {
    let mut textures = HashSet::new();
    let own = |node: NodeRef<'_>| {
        let mesh =
            (node.geometry()).map(|it| it.bytes() + TREE_BYTES_PER_TRIANGLE * it.triangle_count());
        let texture = node.material().and_then(|material| material.texture());
        let image = texture.and_then(|it| {
            it.bytes()
                .or(it.pixels().map(|(_, all)| all.as_flattened()))
        });
        let image = image.filter(|bytes| textures.insert(bytes.as_ptr()));
        BYTES_PER_NODE + mesh.unwrap_or(0) + image.map_or(0, <[u8]>::len)
    };
    top.descendants().map(own).sum()
}
