//! A BVH with `f64` boxes, for the items that do not fit in the [`BvhSpace`] of an `f32` one.
//!
//! Their coordinates can span the whole range of `f64`, where surface areas mean nothing. So the SAH
//! build runs in rank space, with each coordinate replaced by its rank among those on its axis.

use std::ops::ControlFlow;

use nalgebra::Point3;
use osgish_core::BoundingBox;
use smallvec::SmallVec;

use super::{BuiltBvh, BvhSpace, PrimRef};
use crate::intersector::Intersector;
use crate::parallel::BuildPool;
use crate::segment::SlabRay;

/// A BVH over numbered boxes of any magnitude.
#[derive(Debug, Default)]
pub(crate) struct OutlierBvh {
    /// The root comes first, and the children of each node are adjacent.
    nodes: Vec<OutlierNode>,
}

#[derive(Clone, Copy, Debug)]
struct OutlierNode {
    bounds: BoundingBox,
    /// The index of its first child, or for a leaf the item's number.
    first: u32,
    child_count: u32,
}

impl OutlierBvh {
    pub(crate) fn build(boxes: &[(u32, BoundingBox)], pool: BuildPool) -> Self {
        let Some(&(_, bounds)) = boxes.first() else {
            return Self::default();
        };
        let mut items = items_in_rank_space(boxes);
        let built = BuiltBvh::build::<1>(&mut items, pool);

        // Copy the topology breadth first.
        let mut children = vec![built.root];
        let mut nodes = Vec::with_capacity(built.nodes.len() + boxes.len());
        while let Some(&child) = children.get(nodes.len()) {
            nodes.push(if child.is_node() {
                let node = &built.nodes[child.index()];
                let first = children.len();
                children.extend(node.used_lanes().map(|lane| node.children[lane]));
                OutlierNode {
                    bounds,
                    first: first as u32,
                    child_count: (children.len() - first) as u32,
                }
            } else {
                let (number, bounds) = boxes[items[child.index()].id() as usize];
                OutlierNode {
                    bounds,
                    first: number,
                    child_count: 0,
                }
            });
        }

        // Fit the boxes bottom up.
        for index in (0..nodes.len()).rev() {
            let below = nodes[index].children(&nodes).iter();
            if let Some(bounds) = below.map(|child| child.bounds).reduce(BoundingBox::union) {
                nodes[index].bounds = bounds;
            }
        }
        Self { nodes }
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.nodes)
    }

    /// Visits each item whose box a segment enters by the ratio `t_max`, with the ratio at which it
    /// leaves that box. The visit returns the new `t_max`.
    pub(crate) fn traverse(
        &self,
        slab_ray: &SlabRay,
        mut t_max: f64,
        mut visit: impl FnMut(u32, f64) -> f64,
    ) {
        let mut pending = SmallVec::<[(&OutlierNode, [f64; 2]); 32]>::new();
        let mut siblings = self.nodes.get(..1).unwrap_or_default();
        loop {
            let bottom = pending.len();
            for node in siblings {
                if let Some(range) = slab_ray.clip_to_aabb(&node.bounds) {
                    pending.push((node, range));
                }
            }
            pending[bottom..].sort_unstable_by(|a, b| b.1[0].total_cmp(&a.1[0]));
            siblings = loop {
                match pending.pop() {
                    None => return,
                    Some((_, [enter, _])) if enter > t_max => {}
                    Some((leaf, [_, leave])) if leaf.child_count == 0 => {
                        t_max = visit(leaf.first, leave);
                    }
                    Some((node, _)) => break node.children(&self.nodes),
                }
            };
        }
    }

    /// Visits each item whose boxes pass a shape's test, depth first and by rising rank, until a
    /// visit breaks off. `to_world` may cull a box by returning `None`.
    pub(crate) fn traverse_shape<I: Intersector + ?Sized, B>(
        &self,
        to_world: impl Fn(&BoundingBox) -> Option<BoundingBox>,
        shape: &mut I,
        mut visit: impl FnMut(&mut I, u32) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let mut pending = SmallVec::<[(&OutlierNode, f64); 32]>::new();
        let mut siblings = self.nodes.get(..1).unwrap_or_default();
        loop {
            let bottom = pending.len();
            for node in siblings {
                if let Some(rank) =
                    to_world(&node.bounds).and_then(|bounds| shape.test_box(&bounds))
                {
                    pending.push((node, rank.min(f64::MAX)));
                }
            }
            pending[bottom..].sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
            siblings = loop {
                match pending.pop() {
                    None => return ControlFlow::Continue(()),
                    Some((_, rank)) if rank > shape.cutoff() => {}
                    Some((leaf, _)) if leaf.child_count == 0 => visit(shape, leaf.first)?,
                    Some((node, _)) => break node.children(&self.nodes),
                }
            };
        }
    }
}

impl OutlierNode {
    fn children<'a>(&self, nodes: &'a [Self]) -> &'a [Self] {
        match self.child_count {
            0 => &[],
            count => &nodes[self.first as usize..][..count as usize],
        }
    }
}

/// Returns an item for each box, numbered by its index, with ranks from 0 to 1 for its coordinates.
fn items_in_rank_space(boxes: &[(u32, BoundingBox)]) -> Vec<PrimRef> {
    let mut ranked: Vec<BoundingBox> = boxes.iter().map(|(_, bounds)| *bounds).collect();
    for axis in 0..3 {
        let mut planes: Vec<(f64, usize)> = boxes
            .iter()
            .flat_map(|(_, bounds)| [bounds.min[axis], bounds.max[axis]])
            .zip(0..)
            .collect();
        planes.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let ties = planes.chunk_by(|a, b| a.0 == b.0);
        let step = (ties.clone().count() as f64).recip();
        for (rank, equal_planes) in ties.enumerate() {
            for &(_, index) in equal_planes {
                let BoundingBox { min, max } = &mut ranked[index / 2];
                let corner = if index % 2 == 0 { min } else { max };
                corner[axis] = rank as f64 * step;
            }
        }
    }
    let space = BvhSpace::new(None, Point3::origin());
    (0..)
        .zip(&ranked)
        .map(|(index, bounds)| PrimRef::new(&space, bounds, index))
        .collect()
}
