//! [`OrientedBvh`], an 8-wide BVH of oriented bounding boxes (OBBs), for long, thin items.
//!
//! The AABB of a long diagonal item is nearly empty, so a ray enters the AABBs of a fixed fraction
//! of such items, however many there are. Neighbouring items usually point the same way, and then a
//! box that is turned to match them is tight (Woop, Benthin, Wald, Johnson and Tabellion,
//! "Exploiting Local Orientation Similarity for Efficient Ray Traversal of Hair and Fur", 2014).
//! Unlike spatial splits, this keeps each item in one leaf.
//!
//! The paper mixes AABBs and OBBs in one tree. Here every box is an OBB.

mod build;
mod node;
mod traverse;

use bytemuck::Pod;

pub(crate) use build::Segment32;
use node::ObbNode;

use crate::buffer::AlignedBuffer;

/// A BVH of OBBs in [BVH space](super::BvhSpace), with leaves of type `L`. The root is node 0.
#[derive(Debug)]
pub(crate) struct OrientedBvh<L> {
    nodes: AlignedBuffer<ObbNode>,
    leaves: AlignedBuffer<L>,
    /// The place of each node and of each leaf in its parent. The root has none.
    node_places: Vec<Option<Place>>,
    leaf_places: Vec<Place>,
    /// The sum of the OBBs' half areas.
    cost: f64,
}

/// One lane of one node.
#[derive(Clone, Copy, Debug)]
struct Place {
    node: u32,
    lane: u8,
}

impl<L: Pod> OrientedBvh<L> {
    pub(crate) fn leaves(&self) -> &[L] {
        &self.leaves
    }

    /// Returns the cost by the surface area heuristic (SAH): the sum of the OBBs' half areas.
    pub(crate) fn cost(&self) -> f64 {
        self.cost
    }

    /// Returns the memory used in bytes.
    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.nodes)
            + size_of_val(&*self.leaves)
            + size_of_val(&*self.node_places)
            + size_of_val(&*self.leaf_places)
    }

    /// Replaces a leaf, and grows the OBBs above it to enclose `points`. OBBs never shrink or turn.
    pub(crate) fn set_leaf(&mut self, index: usize, leaf: L, points: &[[f32; 3]]) {
        self.leaves[index] = leaf;
        // An OBB encloses the points below it, but not its children's OBBs. So the loop cannot stop
        // at an OBB that does not grow.
        let mut next = Some(self.leaf_places[index]);
        while let Some(Place { node, lane }) = next {
            self.cost += self.nodes[node as usize].enclose(lane.into(), points);
            next = self.node_places[node as usize];
        }
    }
}

impl<L: Pod> Clone for OrientedBvh<L> {
    fn clone(&self) -> Self {
        Self {
            nodes: AlignedBuffer::from_slice(&self.nodes),
            leaves: AlignedBuffer::from_slice(&self.leaves),
            node_places: self.node_places.clone(),
            leaf_places: self.leaf_places.clone(),
            cost: self.cost,
        }
    }
}
