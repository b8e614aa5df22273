//! Traversal of two BVHs together, for the distance between two meshes.
//!
//! Each step splits the larger of two boxes, tests its eight children against the other box, and
//! descends into the nearest pair first (Larsen and others, "Fast Proximity Queries with Swept
//! Sphere Volumes", 1999).
//!
//! Each BVH has a *frame*: orthonormal world-space axes that follow the BVH's own. The distance
//! between the AABBs of two boxes in either frame is a lower bound on their distance in world
//! space, whatever the matrices are. It is computed in `f64`, because in `f32` all the boxes of two
//! distant meshes would tie.

use fearless_simd::{f32x8, f64x8, prelude::*};
use nalgebra::{Matrix3, Matrix4, Vector3};
use osgish_core::BoundingBox;
use osgish_core::internal::{direction, linear_part, transform_point};
use smallvec::SmallVec;

use super::shape::ChildPriorities;
use crate::bvh::{Aabb32, Bvh, Bvh8Node, BvhSpace, ChildRef, NODE_WIDTH};
use crate::simd::widen;
use crate::triangle::vectors::Vectors;

/// The largest ratio between the sizes of a leaf and a node at which the node is still split. The
/// box of a larger leaf, such as the walls of a room, could enclose all of the node's descendants.
const MAX_LEAF_SIZE_RATIO: f64 = 4.0;

/// The placement of two BVHs relative to each other. Arrays of two are indexed by BVH.
pub(crate) struct BvhPair {
    /// For each frame, the map from each BVH's space to that frame.
    frames: [[Affine; 2]; 2],
    /// The world-space lengths of each BVH's axes.
    pub(crate) axis_lengths: [Vector3<f64>; 2],
}

/// A map from a BVH's space to a frame.
pub(crate) struct Affine {
    linear: Matrix3<f64>,
    /// The absolute values of `linear`, which map a box's half size (Arvo, 1990).
    abs_linear: Matrix3<f64>,
    offset: Vector3<f64>,
}

/// A node or a leaf, with its AABB in its BVH's space.
#[derive(Clone, Copy)]
pub(crate) struct Subtree {
    pub(crate) root: ChildRef,
    pub(crate) center: Vector3<f64>,
    half_size: Vector3<f64>,
}

/// A node of BVH number `side` whose children have been tested against a subtree of the other BVH.
struct Split<'a, S: Simd> {
    priorities: ChildPriorities<S>,
    node: &'a Bvh8Node,
    side: usize,
    other: Subtree,
}

impl BvhPair {
    pub(crate) fn new(spaces: [&BvhSpace; 2], to_world: [&Matrix4<f64>; 2]) -> Self {
        let linear = [0, 1].map(|side| linear_part(to_world[side]) * spaces[side].inv_scale);
        let origins = [0, 1].map(|side| transform_point(to_world[side], spaces[side].center()));
        let frames = [0, 1].map(|frame| {
            let axes = orthonormal_rows(&linear[frame]).unwrap_or_else(Matrix3::identity);
            [0, 1].map(|side| {
                let linear = axes * linear[side];
                Affine {
                    linear,
                    abs_linear: linear.abs(),
                    offset: axes * (origins[side] - origins[frame]),
                }
            })
        });
        let axis_lengths = [0, 1].map(|side| frames[side][side].abs_linear.row_sum_tr());
        Self {
            frames,
            axis_lengths,
        }
    }

    /// Returns the maps from both BVHs to one frame.
    #[inline(always)]
    pub(crate) fn common_frame(&self) -> &[Affine; 2] {
        &self.frames[0]
    }

    /// Visits the pairs of subtrees whose boxes are within `reach` of each other. Each pair is two
    /// leaves, or a leaf and a much smaller node. `visit` returns the new reach, and a negative
    /// value ends the traversal.
    #[inline(always)]
    pub(crate) fn traverse<S: Simd, L>(
        &self,
        simd: S,
        bvhs: &[Bvh<'_, L>; 2],
        mut pair: [Subtree; 2],
        mut reach: f64,
        mut visit: impl FnMut(&[Subtree; 2]) -> f64,
    ) {
        let mut stack = SmallVec::<[Split<'_, S>; 24]>::new();
        loop {
            if let Some(side) = self.side_to_split(&pair) {
                let node = &bvhs[side].nodes[pair[side].root.index()];
                let other = pair[1 - side];
                stack.push(Split {
                    priorities: self.child_priorities(simd, node, side, &other),
                    node,
                    side,
                    other,
                });
            } else {
                reach = visit(&pair);
                if reach < 0.0 {
                    return;
                }
            }

            // Climb until a node has another child within reach.
            pair = loop {
                let Some(split) = stack.last_mut() else {
                    return;
                };
                if let Some(lane) = split.priorities.pop_lowest(reach * reach) {
                    let node = split.node;
                    let child = Subtree::from_aabb32(node.children[lane], node.child_aabb(lane));
                    break match split.side {
                        0 => [child, split.other],
                        _ => [split.other, child],
                    };
                }
                stack.pop();
            };
        }
    }

    #[inline(always)]
    fn side_to_split(&self, [first, second]: &[Subtree; 2]) -> Option<usize> {
        let first_size = self.axis_lengths[0].dot(&first.half_size);
        let second_size = self.axis_lengths[1].dot(&second.half_size);
        match (first.root.is_node(), second.root.is_node()) {
            (true, true) => Some(usize::from(second_size > first_size)),
            (true, false) => (second_size <= MAX_LEAF_SIZE_RATIO * first_size).then_some(0),
            (false, true) => (first_size <= MAX_LEAF_SIZE_RATIO * second_size).then_some(1),
            (false, false) => None,
        }
    }

    /// Returns a lower bound on the squared distance from `other` to each child of a node. Boxes
    /// that overlap get a negative value, which is lowest for the deepest overlap.
    #[inline(always)]
    fn child_priorities<S: Simd>(
        &self,
        simd: S,
        node: &Bvh8Node,
        side: usize,
        other: &Subtree,
    ) -> ChildPriorities<S> {
        let zero = f64x8::splat(simd, 0.0);
        let mut centers = [zero; 3];
        let mut half_sizes = [zero; 3];
        for (axis, planes) in node.child_aabbs.iter().enumerate() {
            let min = widen(f32x8::from_slice(simd, &planes[..NODE_WIDTH]));
            let max = widen(f32x8::from_slice(simd, &planes[NODE_WIDTH..]));
            centers[axis] = (min + max) * 0.5;
            half_sizes[axis] = (max - min) * 0.5;
        }

        let mut distance_squared = zero;
        let mut max_gap = f64x8::splat(simd, f64::MIN);
        for frame in &self.frames {
            let [own, theirs] = [&frame[side], &frame[1 - side]];
            let offset = own.offset - theirs.point(other.center);
            let offsets = multiply_add(&own.linear, centers, offset);
            let extents = theirs.abs_linear * other.half_size;
            let extents = multiply_add(&own.abs_linear, half_sizes, extents);
            let mut sum = zero;
            for axis in 0..3 {
                let gap = offsets[axis].abs() - extents[axis];
                max_gap = max_gap.max(gap);
                sum = gap.max(zero).mul_add(gap, sum);
            }
            distance_squared = distance_squared.max(sum);
        }
        let priorities = max_gap.simd_lt(zero).select(max_gap, distance_squared);
        ChildPriorities::new(priorities, node.used_mask(simd))
    }
}

impl Affine {
    #[inline(always)]
    pub(crate) fn point(&self, point: Vector3<f64>) -> Vector3<f64> {
        self.linear * point + self.offset
    }

    #[inline(always)]
    pub(crate) fn points<S: Simd>(&self, points: Vectors<f32x8<S>>) -> Vectors<f64x8<S>> {
        let points = [widen(points.x), widen(points.y), widen(points.z)];
        multiply_add(&self.linear, points, self.offset).into()
    }
}

impl Subtree {
    /// Creates a subtree whose items lie in a source-space AABB.
    pub(crate) fn new(root: ChildRef, space: &BvhSpace, bounds: &BoundingBox) -> Self {
        Self::from_aabb32(root, space.to_aabb32(bounds))
    }

    #[inline(always)]
    fn from_aabb32(root: ChildRef, Aabb32 { min, max }: Aabb32) -> Self {
        let min = Vector3::new(min[0].into(), min[1].into(), min[2].into());
        let max = Vector3::new(max[0].into(), max[1].into(), max[2].into());
        Self {
            root,
            center: (min + max) * 0.5,
            half_size: (max - min) * 0.5,
        }
    }
}

/// Returns `matrix * vector + offset` for eight vectors.
#[inline(always)]
fn multiply_add<S: Simd>(
    matrix: &Matrix3<f64>,
    [x, y, z]: [f64x8<S>; 3],
    offset: Vector3<f64>,
) -> [f64x8<S>; 3] {
    let mut result = [x; 3];
    for (row, sum) in result.iter_mut().enumerate() {
        *sum = x.mul_add(matrix[(row, 0)], offset[row]);
        *sum = y.mul_add(matrix[(row, 1)], *sum);
        *sum = z.mul_add(matrix[(row, 2)], *sum);
    }
    result
}

/// Returns orthonormal rows that follow a matrix's columns.
fn orthonormal_rows(matrix: &Matrix3<f64>) -> Option<Matrix3<f64>> {
    let x = *direction(matrix.column(0).into())?;
    let y = *direction(x.cross(&matrix.column(1)).cross(&x))?;
    Some(Matrix3::from_columns(&[x, y, x.cross(&y)]).transpose())
}
