//! Estimates the memory that a scene uses, without any help from the allocator.

use std::collections::HashSet;

use osgish_core::{Flow, NodeId, NodeRef, Scene, Traversal};
use osgish_intersect::internal::tiles::blas_bytes;

/// The approximate size of a node, including its name, its bounds and its TLAS entries.
const BYTES_PER_NODE: usize = 1024;

/// The estimated size per triangle of a BLAS that has not been built yet. A mesh's BLAS is built by
/// the first query that reaches the mesh. The estimate is generous: the mesh of a heightfield needs
/// only about half as much.
const BLAS_BYTES_PER_TRIANGLE: usize = 64;

/// A factor that allows for the heap fragmentation that is caused by loading and evicting files.
const FRAGMENTATION_FACTOR: f64 = 1.2;

/// Returns the approximate size of a scene's nodes, meshes, BVHs and images.
pub(super) fn estimate_bytes(scene: &Scene) -> usize {
    let active_nodes = active_nodes(scene);
    let mut counted_images = HashSet::new();
    let mut bytes = 0;
    for node in scene.root_node().descendants() {
        bytes += BYTES_PER_NODE;
        if let Some(mesh) = node.geometry() {
            bytes += mesh.bytes();
            if let Some(built_bytes) = blas_bytes(mesh) {
                bytes += built_bytes;
            } else if active_nodes.contains(&node.id()) {
                bytes += BLAS_BYTES_PER_TRIANGLE * mesh.triangle_count();
            }
        }
        if let Some(image) = image_data(node)
            && counted_images.insert(image.as_ptr())
        {
            bytes += image.len();
        }
    }
    (bytes as f64 * FRAGMENTATION_FACTOR) as usize
}

/// Returns the nodes that a query can reach. Other nodes, such as those that are switched off,
/// never get a BLAS.
fn active_nodes(scene: &Scene) -> HashSet<NodeId> {
    let mut active = HashSet::new();
    scene.visit(Traversal::default(), |visit| {
        let is_first_visit = active.insert(visit.node().id());
        if is_first_visit {
            Flow::Continue
        } else {
            Flow::Prune
        }
    });
    active
}

/// Returns the encoded or decoded image of a node's texture, if the image is held in memory.
fn image_data(node: NodeRef<'_>) -> Option<&[u8]> {
    let texture = &node.material()?.state().texture.as_ref()?.value;
    let pixels = texture.pixels().map(|(_, pixels)| pixels.as_flattened());
    texture.bytes().or(pixels)
}
