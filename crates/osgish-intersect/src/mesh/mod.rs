//! One segment against one geometry, in the geometry's own frame.
//!
//! `triangle.rs` says what a hit is, and `plain.rs` applies that to every triangle. `search.rs`
//! gets the same sooner: by the tree, then `leaf.rs` in `f32`, then `clear.rs` in `f64`.

mod build;
mod clear;
mod leaf;
mod local;
#[cfg(test)]
pub(crate) mod plain;
mod quad;
mod search;
mod triangle;

use std::sync::Arc;

use osgish_core::Geometry;

pub(crate) use leaf::Leaf;
pub(crate) use local::LocalFrame;
use local::LocalSegment;
pub(crate) use search::MeshSearch;
pub(crate) use triangle::Crossing;

use crate::block::Block;
use crate::bvh::{Child, Frame, Node};

/// A tree over a geometry's triangles, less the degenerate ones.
#[derive(Debug)]
pub(crate) struct MeshTree {
    frame: Frame,
    root: Child,
    nodes: Block<Node>,
    leaves: Block<Leaf>,
    /// Whether the leaves have every digit of the corners, so that a hit need not fetch the mesh.
    is_exact: bool,
}

impl MeshTree {
    /// The geometry's tree, which is built on first use.
    pub(crate) fn of(geometry: &Geometry) -> &Arc<Self> {
        let build = || Arc::new(Self::build(geometry));
        geometry.cache().get_or_build(build)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.root == Child::NONE
    }
}
