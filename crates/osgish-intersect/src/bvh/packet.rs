//! The tests of a packet of rays against the eight AABBs of a node.
//!
//! A [`Frustum`] around all the rays first culls the node's children together. Each remaining child
//! then gets the slab test of [`ray`](super::ray), with one ray in each SIMD lane. Both tests are
//! conservative: they offset the rays' origins by a *padding* that covers all rounding errors.

use fearless_simd::{f32x8, f32x16, mask32x16, mask64x8, prelude::*, u64x8};

use super::padded_ray::{
    MAX_DIRECTION_LENGTH, MAX_MARGIN, MAX_ORIGIN_COORDINATE, MIN_DIRECTION_LENGTH, MIN_PADDING,
};
use super::ray::MIN_DIRECTION_COMPONENT;
use super::{Bvh8Node, BvhSpace, NODE_WIDTH, RELATIVE_PADDING};
use crate::lanes::{GROUP_SIZE, Lanes, PacketPoints, active_groups, group_bits};
use crate::simd::set_bits;

/// The number of rays up to which a packet [is sparse](is_sparse).
const MAX_SPARSE_RAYS: u32 = 16;

/// The packet counterpart of [`PaddedRay`](super::PaddedRay), for one group of rays. Each array is
/// indexed by axis.
pub(crate) struct PaddedRays<S: Simd> {
    pub(crate) origin: [f32x16<S>; 3],
    pub(crate) direction: [f32x16<S>; 3],
    pub(crate) padding: [f32x16<S>; 3],
}

/// The packet counterpart of [`TraversalRay`](super::TraversalRay). A ray's origin is its segment's
/// start and its direction is `end - start`, so `t` runs from 0 to 1 along the segment.
#[derive(Default)]
pub(super) struct RayPacket {
    slabs: [Slabs; 3],
    pub(super) frustum: Frustum,
}

/// The rays on one axis. A ray reaches the minimum plane `p` of an AABB when
/// `t = p * inv_dir + min_offset`, and likewise the maximum plane.
#[derive(Default)]
struct Slabs {
    inv_dir: Lanes<f32>,
    min_offset: Lanes<f32>,
    max_offset: Lanes<f32>,
}

/// An AABB that grows with `t`, so that it always contains each ray's point at `t`.
///
/// This is interval arithmetic on the rays' origins and directions (Boulos, Wald and Shirley,
/// "Geometric and Arithmetic Culling Methods for Entire Ray Packets", 2006). The rays need not
/// share an origin or an octant. On each axis, the frustum's upper face must have passed a child's
/// minimum plane, and its lower face must be short of the child's maximum plane. Each of these six
/// conditions is either a lower or an upper limit on `t`, depending on the face's direction.
///
/// The arrays have the layout of a node's planes: eight lanes for the minima, then eight for the
/// maxima.
#[derive(Default)]
#[repr(align(64))]
pub(super) struct Frustum {
    inv_dir: [[f32; 2 * NODE_WIDTH]; 3],
    offset: [[f32; 2 * NODE_WIDTH]; 3],
    /// For each axis, the lanes that give a lower limit.
    is_lower_limit: [u16; 3],
}

impl<S: Simd> PaddedRays<S> {
    /// Converts one group of segments to BVH space. `margin` is in BVH space too.
    #[inline(always)]
    fn new(
        simd: S,
        space: &BvhSpace,
        [starts, ends]: &[PacketPoints; 2],
        group: usize,
        margin: f32,
    ) -> Self {
        let zeros = [f32x16::splat(simd, 0.0); 3];
        let mut rays = Self {
            origin: zeros,
            direction: zeros,
            padding: zeros,
        };
        for axis in 0..3 {
            let start_a = starts[axis].load(simd, 2 * group);
            let start_b = starts[axis].load(simd, 2 * group + 1);
            let direction_a = ends[axis].load(simd, 2 * group) - start_a;
            let direction_b = ends[axis].load(simd, 2 * group + 1) - start_b;
            let center = space.center[axis];
            rays.origin[axis] =
                ((start_a - center) * space.scale).narrow((start_b - center) * space.scale);
            rays.direction[axis] = (direction_a * space.scale).narrow(direction_b * space.scale);
            rays.padding[axis] = rays.origin[axis]
                .abs()
                .mul_add(RELATIVE_PADDING, margin + MIN_PADDING);
        }
        rays
    }

    /// Returns the rays that are neither too long, too short nor too far away for `f32`.
    #[inline(always)]
    fn is_in_range(&self) -> mask32x16<S> {
        let mut is_in_range = mask32x16::splat(self.origin[0].simd, true);
        let mut is_long_enough = !is_in_range;
        for (origin, direction) in self.origin.iter().zip(&self.direction) {
            is_in_range &= origin.abs().simd_le(MAX_ORIGIN_COORDINATE)
                & direction.abs().simd_le(MAX_DIRECTION_LENGTH);
            is_long_enough |= direction.abs().simd_ge(MIN_DIRECTION_LENGTH);
        }
        is_in_range & is_long_enough
    }
}

impl RayPacket {
    /// Converts the segments in `active` to BVH space, and passes each group of them to `on_group`.
    ///
    /// Returns the segments that were converted. The others are beyond the limits of
    /// [`PaddedRay::try_new_fast`](super::PaddedRay::try_new_fast), and must be traced singly.
    #[inline(always)]
    pub(super) fn set<S: Simd>(
        &mut self,
        simd: S,
        space: &BvhSpace,
        endpoints: &[PacketPoints; 2],
        margin: f64,
        active: u64,
        mut on_group: impl FnMut(usize, &PaddedRays<S>),
    ) -> u64 {
        let margin = margin * space.scale;
        let mut converted = 0;
        let mut origins = [Interval::empty(simd); 3];
        let mut directions = origins;
        for group in active_groups(active) {
            let rays = PaddedRays::new(simd, space, endpoints, group, margin as f32);
            let is_converted =
                rays.is_in_range() & mask32x16::from_bitmask(simd, group_bits(active, group));
            converted |= is_converted.to_bitmask() << (GROUP_SIZE * group);
            for (axis, slabs) in self.slabs.iter_mut().enumerate() {
                let low = rays.origin[axis] - rays.padding[axis];
                let high = rays.origin[axis] + rays.padding[axis];
                let direction = rays.direction[axis];
                let inv_dir = finite_recip(direction);
                slabs.inv_dir.store(group, inv_dir);
                slabs.min_offset.store(group, -high * inv_dir);
                slabs.max_offset.store(group, -low * inv_dir);
                origins[axis].include(is_converted, low, high);
                directions[axis].include(is_converted, direction, direction);
            }
            on_group(group, &rays);
        }
        if !is_sparse(active) {
            self.frustum.set(&origins, &directions);
        }
        if margin <= MAX_MARGIN { converted } else { 0 }
    }

    /// Runs the slab test on all children, for one `active` ray at a time. Returns, for each child,
    /// the rays that hit it and the least `t` at which they enter. An unused lane may report hits.
    #[inline(always)]
    pub(super) fn intersect_each_ray<S: Simd>(
        &self,
        simd: S,
        node: &Bvh8Node,
        active: u64,
        t_max: &Lanes<f32>,
    ) -> (u64x8<S>, f32x8<S>) {
        let mut rays = u64x8::splat(simd, 0);
        let mut nearest = f32x8::splat(simd, f32::INFINITY);
        for ray in set_bits(active) {
            let mut t_enter = f32x8::splat(simd, 0.0);
            let mut t_exit = f32x8::splat(simd, t_max[ray]);
            for (slabs, planes) in self.slabs.iter().zip(&node.child_aabbs) {
                let (min, max) = planes.split_at(NODE_WIDTH);
                let t_a =
                    f32x8::from_slice(simd, min).mul_add(slabs.inv_dir[ray], slabs.min_offset[ray]);
                let t_b =
                    f32x8::from_slice(simd, max).mul_add(slabs.inv_dir[ray], slabs.max_offset[ray]);
                t_enter = t_enter.max(t_a.min(t_b));
                t_exit = t_exit.min(t_a.max(t_b));
            }
            let is_hit = t_enter.simd_le(t_exit);
            nearest = is_hit.select(nearest.min(t_enter), nearest);
            rays = mask64x8::from_bitmask(simd, is_hit.to_bitmask()).select(rays | 1 << ray, rays);
        }
        (rays, nearest)
    }

    /// Runs the slab test on one child, and returns those of the `active` rays that hit it.
    #[inline(always)]
    pub(super) fn intersect_child<S: Simd>(
        &self,
        simd: S,
        node: &Bvh8Node,
        lane: usize,
        active: u64,
        t_max: &Lanes<f32>,
    ) -> u64 {
        let mut hits = 0;
        for group in active_groups(active) {
            let mut t_enter = f32x16::splat(simd, 0.0);
            let mut t_exit = t_max.load(simd, group);
            for (slabs, planes) in self.slabs.iter().zip(&node.child_aabbs) {
                let inv_dir = slabs.inv_dir.load(simd, group);
                let t_a = inv_dir.mul_add(planes[lane], slabs.min_offset.load(simd, group));
                let t_b = inv_dir.mul_add(
                    planes[NODE_WIDTH + lane],
                    slabs.max_offset.load(simd, group),
                );
                t_enter = t_enter.max(t_a.min(t_b));
                t_exit = t_exit.min(t_a.max(t_b));
            }
            hits |= t_enter.simd_le(t_exit).to_bitmask() << (GROUP_SIZE * group);
        }
        hits & active
    }
}

impl Frustum {
    #[inline(always)]
    fn set<S: Simd>(&mut self, origins: &[Interval<S>; 3], directions: &[Interval<S>; 3]) {
        for axis in 0..3 {
            let inv_dir = finite_recip(directions[axis].max_then_min());
            inv_dir.store_array(&mut self.inv_dir[axis]);
            (-origins[axis].max_then_min() * inv_dir).store_array(&mut self.offset[axis]);
            // A face that moves up reaches a minimum plane, and one that moves down reaches a
            // maximum plane.
            self.is_lower_limit[axis] = inv_dir.simd_lt(0.0).to_bitmask() as u16 ^ 0x00ff;
        }
    }

    /// Returns a mask of the children that the frustum overlaps. Also returns, for each child, a
    /// lower bound on the `t` at which any ray enters it.
    #[inline(always)]
    pub(super) fn intersect_node<S: Simd>(&self, simd: S, node: &Bvh8Node) -> (u64, f32x8<S>) {
        let mut t_enter = f32x16::splat(simd, 0.0);
        let mut t_exit = f32x16::splat(simd, 1.0);
        for axis in 0..3 {
            let t = f32x16::load_array_ref(simd, &node.child_aabbs[axis]).mul_add(
                f32x16::load_array_ref(simd, &self.inv_dir[axis]),
                f32x16::load_array_ref(simd, &self.offset[axis]),
            );
            let is_lower_limit = mask32x16::from_bitmask(simd, self.is_lower_limit[axis].into());
            t_enter = is_lower_limit.select(t_enter.max(t), t_enter);
            t_exit = is_lower_limit.select(t_exit, t_exit.min(t));
        }
        let (enter_a, enter_b) = t_enter.split();
        let (exit_a, exit_b) = t_exit.split();
        let t_enter = enter_a.max(enter_b);
        (t_enter.simd_le(exit_a.min(exit_b)).to_bitmask(), t_enter)
    }
}

/// A running minimum and maximum in each SIMD lane.
#[derive(Clone, Copy)]
struct Interval<S: Simd> {
    min: f32x16<S>,
    max: f32x16<S>,
}

impl<S: Simd> Interval<S> {
    #[inline(always)]
    fn empty(simd: S) -> Self {
        Self {
            min: f32x16::splat(simd, f32::INFINITY),
            max: f32x16::splat(simd, f32::NEG_INFINITY),
        }
    }

    #[inline(always)]
    fn include(&mut self, lanes: mask32x16<S>, low: f32x16<S>, high: f32x16<S>) {
        self.min = lanes.select(self.min.min(low), self.min);
        self.max = lanes.select(self.max.max(high), self.max);
    }

    /// Returns the overall maximum in the low eight lanes, and the overall minimum in the others.
    #[inline(always)]
    fn max_then_min(self) -> f32x16<S> {
        let simd = self.min.simd;
        f32x8::splat(simd, self.max.reduce_max()).combine(f32x8::splat(simd, self.min.reduce_min()))
    }
}

/// Returns whether a set of rays is so small that it is faster to test each ray against all of a
/// node's children than each child against all the rays. Such a set needs no frustum.
///
/// A camera's rays gain about 5% among small objects.
#[inline(always)]
pub(super) fn is_sparse(rays: u64) -> bool {
    rays.count_ones() <= MAX_SPARSE_RAYS
}

/// Returns `1 / direction`, with tiny components raised so that the result is finite.
#[inline(always)]
fn finite_recip<S: Simd>(direction: f32x16<S>) -> f32x16<S> {
    let nonzero = direction.abs().max(MIN_DIRECTION_COMPONENT);
    nonzero.copysign(direction).recip()
}
