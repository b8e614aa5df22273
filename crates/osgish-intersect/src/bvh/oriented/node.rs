//! A node with eight oriented bounding boxes (OBBs), and the slab test of one ray against them.

use std::array;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x8, prelude::*};
use nalgebra::Vector3;

use crate::bvh::ray::MIN_DIRECTION_COMPONENT;
use crate::bvh::{ChildRef, NODE_WIDTH, PaddedRay, RELATIVE_PADDING};
use crate::simd::{fast_max, fast_min, prefetch};

/// The padding that covers the errors that grow with the items' coordinates, and not with the
/// ray's origin. They come from rounding the items, projecting them and the ray's direction onto a
/// slab's normal, and dividing. Together they are at most 6.5 ε times a point's distance from the
/// origin of BVH space, which is at most 2√3.
const ITEM_PADDING: f32 = 3.0 * RELATIVE_PADDING;

/// An inner node, which holds its children's OBBs and spans eight cache lines.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct ObbNode {
    /// Each OBB is the intersection of three slabs.
    slabs: [Slab8; 3],
    pub(super) children: [ChildRef; NODE_WIDTH],
}

/// One slab for each child. A slab holds the points `p` with `min <= normal · p <= max`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Slab8 {
    /// The x, y and z components of the unit normals.
    normal: [[f32; NODE_WIDTH]; 3],
    min: [f32; NODE_WIDTH],
    max: [f32; NODE_WIDTH],
}

impl ObbNode {
    /// A node without children. Its slabs are inverted (min > max), so no ray hits them.
    pub(super) const EMPTY: Self = Self {
        slabs: [Slab8 {
            normal: [[0.0; _]; _],
            min: [f32::INFINITY; _],
            max: [f32::NEG_INFINITY; _],
        }; _],
        children: [ChildRef::NONE; _],
    };

    /// Sets a lane's child and the axes of its OBB. The OBB is empty until it encloses a point.
    pub(super) fn set_child(&mut self, lane: usize, child: ChildRef, axes: [Vector3<f32>; 3]) {
        self.children[lane] = child;
        for (slab, axis) in self.slabs.iter_mut().zip(axes) {
            for (components, &component) in slab.normal.iter_mut().zip(&axis) {
                components[lane] = component;
            }
        }
    }

    /// Grows a lane's OBB to enclose some points, and returns the increase in its half area.
    pub(super) fn enclose(&mut self, lane: usize, points: &[[f32; 3]]) -> f64 {
        let old_area = self.half_area(lane);
        // The last slab is repeated, so that the compiler can keep each array in a SIMD register.
        let slabs = [0, 1, 2, 2].map(|index| &self.slabs[index]);
        let normal = [0, 1, 2].map(|axis| slabs.map(|slab| slab.normal[axis][lane]));
        let mut min = slabs.map(|slab| slab.min[lane]);
        let mut max = slabs.map(|slab| slab.max[lane]);
        for [x, y, z] in points {
            let heights: [f32; 4] =
                array::from_fn(|i| normal[0][i] * x + normal[1][i] * y + normal[2][i] * z);
            min = array::from_fn(|i| fast_min(min[i], heights[i]));
            max = array::from_fn(|i| fast_max(max[i], heights[i]));
        }
        for (index, slab) in self.slabs.iter_mut().enumerate() {
            slab.min[lane] = min[index];
            slab.max[lane] = max[index];
        }
        f64::from(self.half_area(lane)) - f64::from(old_area)
    }

    fn half_area(&self, lane: usize) -> f32 {
        let extent = |slab: &Slab8| fast_max(slab.max[lane] - slab.min[lane], 0.0);
        let [a, b, c] = self.slabs.each_ref().map(extent);
        a * (b + c) + b * c
    }

    #[inline(always)]
    pub(super) fn prefetch(&self) {
        let (front, back) = bytemuck::bytes_of(self).split_at(size_of::<Self>() / 2);
        prefetch(front.as_ptr());
        prefetch(back.as_ptr());
    }
}

/// A [`PaddedRay`] with each value repeated in eight lanes.
pub(super) struct ObbRay<S: Simd> {
    origin: [f32x8<S>; 3],
    direction: [f32x8<S>; 3],
    /// The distance by which each slab is widened on both sides, whatever its normal.
    padding: f32x8<S>,
}

impl<S: Simd> ObbRay<S> {
    #[inline(always)]
    pub(super) fn new(ray: &PaddedRay<S>) -> Self {
        let simd = ray.origin.simd;
        let [x, y, z, _] = *ray.origin;
        let [dx, dy, dz, _] = *ray.direction;
        let [x_padding, y_padding, z_padding, _] = *ray.padding;
        Self {
            origin: [x.simd_into(simd), y.simd_into(simd), z.simd_into(simd)],
            direction: [dx.simd_into(simd), dy.simd_into(simd), dz.simd_into(simd)],
            padding: f32x8::splat(simd, x_padding + y_padding + z_padding + ITEM_PADDING),
        }
    }

    /// Tests the ray, from distance 0 to `ray_t_max`, against the OBBs of a node's children.
    /// Returns a bit for each child that it hits, and the distance at which it enters each.
    #[inline(always)]
    pub(super) fn intersect_node(&self, node: &ObbNode, ray_t_max: f32) -> (u64, f32x8<S>) {
        let [near_a, far_a] = self.intersect_slab(&node.slabs[0]);
        let [near_b, far_b] = self.intersect_slab(&node.slabs[1]);
        let [near_c, far_c] = self.intersect_slab(&node.slabs[2]);
        let t_enter = near_a.max(near_b).max(near_c.max(0.0));
        let t_exit = far_a.min(far_b).min(far_c.min(ray_t_max));
        (t_enter.simd_le(t_exit).to_bitmask(), t_enter)
    }

    /// Returns the distances at which the ray enters and leaves eight slabs.
    #[inline(always)]
    fn intersect_slab(&self, slab: &Slab8) -> [f32x8<S>; 2] {
        let simd = self.padding.simd;
        let x = f32x8::load_array(simd, slab.normal[0]);
        let y = f32x8::load_array(simd, slab.normal[1]);
        let z = f32x8::load_array(simd, slab.normal[2]);
        let height = x * self.origin[0] + y * self.origin[1] + z * self.origin[2];
        let rate = x * self.direction[0] + y * self.direction[1] + z * self.direction[2];
        let inv_rate = f32x8::splat(simd, 1.0) / rate.abs().max(MIN_DIRECTION_COMPONENT);
        let to_min = (f32x8::load_array(simd, slab.min) - (height + self.padding)) * inv_rate;
        let to_max = (f32x8::load_array(simd, slab.max) - (height - self.padding)) * inv_rate;
        let is_falling = rate.simd_lt(0.0);
        [
            is_falling.select(-to_max, to_min),
            is_falling.select(-to_min, to_max),
        ]
    }
}
