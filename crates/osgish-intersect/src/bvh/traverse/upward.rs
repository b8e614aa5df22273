//! BVH traversal for a ray along +z, which needs only comparisons.

use std::ops::ControlFlow;

use fearless_simd::{f32x8, prelude::*};
use nalgebra::Point3;
use osgish_core::BoundingBox;
use smallvec::SmallVec;

use crate::bvh::{Bvh, BvhSpace, ChildRef, NODE_WIDTH};

/// The least bound on an offset's error. It keeps products of three errors from underflowing.
const MIN_ERROR: f64 = 1e-12;

/// The largest bound on an offset's error at which `f32` still culls.
const MAX_ERROR: f64 = 1e-2;

/// A ray along +z, in [`BvhSpace`].
pub(crate) struct UpwardRay {
    pub(crate) start: [f32; 3],
    /// A bound on the error of each coordinate of an offset from `start`, apart from the rounding
    /// that is proportional to the offset.
    pub(crate) error: f32,
}

impl UpwardRay {
    /// Converts a source-space point whose coordinates are within `error` of the true ones. Returns
    /// `None` if the result would be too imprecise.
    #[inline(always)]
    pub(crate) fn new(start: Point3<f64>, error: f64, space: &BvhSpace) -> Option<Self> {
        let start = space.to_bvh_space(start);
        let rounding = 2.0 * f64::from(f32::EPSILON) * start.abs().sum();
        let error = rounding + error * space.scale + MIN_ERROR;
        (error < MAX_ERROR).then(|| Self {
            start: [start.x as f32, start.y as f32, start.z as f32],
            error: error as f32,
        })
    }

    /// Returns whether the ray along +z from a point meets an AABB.
    #[inline(always)]
    pub(crate) fn meets(start: Point3<f64>, BoundingBox { min, max }: &BoundingBox) -> bool {
        let is_within = |axis: usize| (min[axis] <= start[axis]) & (start[axis] <= max[axis]);
        is_within(0) & is_within(1) & (start.z <= max.z)
    }
}

impl<'a, L> Bvh<'a, L> {
    /// Visits each leaf whose AABB the ray may meet, in no particular order, until `visit` returns
    /// `Break`.
    #[inline(always)]
    pub(crate) fn traverse_upward<S: Simd>(
        &self,
        simd: S,
        ray: &UpwardRay,
        mut visit: impl FnMut(&'a L) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let [x, y, z] = ray.start;
        let mut stack = SmallVec::<[(&[ChildRef; NODE_WIDTH], u64); 16]>::new();
        let mut children = &[ChildRef::NONE; NODE_WIDTH];
        let mut lanes = 0;
        let mut current = self.root;
        loop {
            if current.is_node() {
                if lanes != 0 {
                    stack.push((children, lanes));
                }
                let node = &self.nodes[current.index()];
                let [[min_x, max_x], [min_y, max_y], [_, max_z]]: &[[[f32; NODE_WIDTH]; 2]; 3] =
                    bytemuck::cast_ref(&node.child_aabbs);
                let is_met = f32x8::load_array_ref(simd, min_x).simd_le(x + ray.error)
                    & f32x8::load_array_ref(simd, max_x).simd_ge(x - ray.error)
                    & f32x8::load_array_ref(simd, min_y).simd_le(y + ray.error)
                    & f32x8::load_array_ref(simd, max_y).simd_ge(y - ray.error)
                    & f32x8::load_array_ref(simd, max_z).simd_ge(z - ray.error);
                children = &node.children;
                lanes = is_met.to_bitmask();
            } else if let Some(leaf) = self.leaves.get(current.index()) {
                visit(leaf)?;
            }

            if lanes == 0 {
                let Some(parent) = stack.pop() else {
                    return ControlFlow::Continue(());
                };
                (children, lanes) = parent;
            }
            current = children[lanes.trailing_zeros() as usize % NODE_WIDTH];
            lanes &= lanes - 1;
        }
    }
}
