//! Traversal of two BVHs together, for the distance between two meshes.
//!
//! Each step splits the larger of two boxes, tests its eight children against the other box, and
//! descends into the nearest pair first (Larsen and others, "Fast Proximity Queries with Swept
//! Sphere Volumes", 1999).
//!
//! Each BVH has a *frame*: orthonormal world-space axes that follow the BVH's own. The distance
//! between the AABBs of two boxes in either frame is a lower bound on their distance in world
//! space, whatever the matrices are. It is computed in `f64`, because in `f32` all the boxes of two
//! distant meshes would tie. No multiply-add is fused, so the order of the visits, and with it the
//! first contact, is the same on every processor.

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
    /// For each BVH's frame, the map from each BVH's space to that frame.
    frames: [[Affine; 2]; 2],
    /// The axes of the first frame, as rows.
    first_axes: Matrix3<f64>,
    /// A third frame, and a distance by which the BVHs' items are apart along its x axis.
    planes: Option<([Affine; 2], f64)>,
    /// The world-space lengths of each BVH's axes.
    axis_lengths: [Vector3<f64>; 2],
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
        let axes = linear.map(|linear| orthonormal_rows(&linear).unwrap_or_else(Matrix3::identity));
        let frames = [0, 1].map(|frame| {
            let offset = |side: usize| origins[side] - origins[frame];
            [0, 1].map(|side| Affine::rotated(&axes[frame], &linear[side], offset(side)))
        });
        Self {
            axis_lengths: [0, 1].map(|side| frames[side][side].abs_linear.row_sum_tr()),
            frames,
            first_axes: axes[0],
            planes: None,
        }
    }

    /// Notes that the BVHs' items are at least `gap` apart along a world-space direction.
    pub(crate) fn set_min_gap(&mut self, direction: Vector3<f64>, gap: f64) {
        let x = self.first_axes * direction;
        let y = Vector3::ith(x.iamin(), 1.0);
        self.planes = orthonormal_rows(&Matrix3::from_columns(&[x, y, y])).map(|axes| {
            let rotate = |map: &Affine| Affine::rotated(&axes, &map.linear, map.offset);
            (self.frames[0].each_ref().map(rotate), gap)
        });
    }

    /// Returns a bound on the world-space rounding error of the `f32` points in two subtrees.
    #[inline(always)]
    pub(crate) fn rounding_error(&self, pair: &[Subtree; 2]) -> f64 {
        let size = |side: usize| {
            self.axis_lengths[side].dot(&(pair[side].center.abs() + pair[side].half_size))
        };
        0.5 * f64::from(f32::EPSILON) * (size(0) + size(1))
    }

    /// Returns the maps from both BVHs to one frame.
    #[inline(always)]
    pub(crate) fn common_frame(&self) -> &[Affine; 2] {
        &self.frames[0]
    }

    /// Visits the pairs of subtrees whose boxes are within `max_distance` of each other. Each pair
    /// is two leaves, or a leaf and a much smaller node. `visit` returns the new maximum, and a
    /// negative value ends the traversal.
    #[inline(always)]
    pub(crate) fn traverse<S: Simd, L>(
        &mut self,
        simd: S,
        bvhs: &[Bvh<'_, L>; 2],
        mut pair: [Subtree; 2],
        mut max_distance: f64,
        mut visit: impl FnMut(&mut Self, &[Subtree; 2]) -> f64,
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
                max_distance = visit(self, &pair);
                if max_distance < 0.0 {
                    return;
                }
            }

            // Climb until a node has another child within `max_distance`.
            pair = loop {
                let Some(split) = stack.last_mut() else {
                    return;
                };
                if let Some(lane) = split.priorities.pop_lowest(max_distance * max_distance) {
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

        let boxes = [centers, half_sizes];
        let mut distance_squared = zero;
        let mut max_gap = f64x8::splat(simd, f64::MIN);
        for frame in &self.frames {
            let gaps @ [x, y, z] = gaps_in_frame(frame, side, boxes, other);
            max_gap = max_gap.max(x).max(y.max(z));
            distance_squared = distance_squared.max(sum_of_positive_squares(gaps));
        }
        if let Some((frame, min_gap)) = &self.planes {
            let [x, y, z] = gaps_in_frame(frame, side, boxes, other);
            let x = x.max(*min_gap);
            max_gap = max_gap.max(x);
            distance_squared = distance_squared.max(sum_of_positive_squares([x, y, z]));
        }
        let priorities = max_gap.simd_lt(zero).select(max_gap, distance_squared);
        ChildPriorities::new(priorities, node.used_mask(simd))
    }
}

impl Affine {
    /// Creates a map that is followed by a rotation.
    #[inline]
    fn rotated(rotation: &Matrix3<f64>, linear: &Matrix3<f64>, offset: Vector3<f64>) -> Self {
        let linear = rotation * linear;
        Self {
            linear,
            abs_linear: linear.abs(),
            offset: rotation * offset,
        }
    }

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

/// Returns the gap along each axis of a frame between eight boxes of one BVH and a box of the
/// other. The gap is negative if the boxes overlap on that axis.
#[inline(always)]
fn gaps_in_frame<S: Simd>(
    frame: &[Affine; 2],
    side: usize,
    [centers, half_sizes]: [[f64x8<S>; 3]; 2],
    other: &Subtree,
) -> [f64x8<S>; 3] {
    let [own, theirs] = [&frame[side], &frame[1 - side]];
    let [x, y, z] = multiply_add(
        &own.linear,
        centers,
        own.offset - theirs.point(other.center),
    );
    let extents = multiply_add(
        &own.abs_linear,
        half_sizes,
        theirs.abs_linear * other.half_size,
    );
    [
        x.abs() - extents[0],
        y.abs() - extents[1],
        z.abs() - extents[2],
    ]
}

#[inline(always)]
fn sum_of_positive_squares<S: Simd>([x, y, z]: [f64x8<S>; 3]) -> f64x8<S> {
    x.max(0.0) * x + y.max(0.0) * y + z.max(0.0) * z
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
        *sum = x * matrix[(row, 0)] + y * matrix[(row, 1)] + (z * matrix[(row, 2)] + offset[row]);
    }
    result
}

/// Returns orthonormal rows that follow a matrix's columns.
fn orthonormal_rows(matrix: &Matrix3<f64>) -> Option<Matrix3<f64>> {
    let x = *direction(matrix.column(0).into())?;
    let y = *direction(x.cross(&matrix.column(1)).cross(&x))?;
    Some(Matrix3::from_columns(&[x, y, x.cross(&y)]).transpose())
}
