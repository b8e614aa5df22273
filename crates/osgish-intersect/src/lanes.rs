//! Structure-of-arrays storage for a *packet*: up to 64 rays that are traced together.
//!
//! A set of a packet's rays is a `u64` mask with one bit for each ray. The rays form four *groups*
//! of 16, each of which fills one `f32x16`. A kernel skips the groups that have no active ray.

use std::ops::{Index, IndexMut};

use fearless_simd::{f32x16, f64x8, prelude::*};
use osgish_core::internal::InverseAffine;

use crate::simd::set_bits;

/// The number of rays in a full packet.
pub(crate) const PACKET_SIZE: usize = u64::BITS as usize;

/// The number of rays in a group.
pub(crate) const GROUP_SIZE: usize = 16;

/// The number of rays in half a group, whose `f64` values fill one `f64x8`.
pub(crate) const HALF_GROUP_SIZE: usize = GROUP_SIZE / 2;

/// The number of groups in a packet.
pub(crate) const GROUP_COUNT: usize = PACKET_SIZE / GROUP_SIZE;

const GROUP_MASK: u64 = (1 << GROUP_SIZE) - 1;

/// One value for each ray of a packet.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Lanes<T>(pub(crate) [T; PACKET_SIZE]);

/// One point for each ray of a packet, indexed by axis and then by ray.
pub(crate) type PacketPoints = [Lanes<f64>; 3];

/// Returns the 16 bits of a mask that belong to one group, shifted down to bit 0.
#[inline(always)]
pub(crate) fn group_bits(mask: u64, group: usize) -> u64 {
    mask >> (GROUP_SIZE * group) & GROUP_MASK
}

/// Returns the groups that have a ray in `mask`.
#[inline(always)]
pub(crate) fn active_groups(mask: u64) -> impl Iterator<Item = usize> {
    active_parts::<GROUP_SIZE>(mask)
}

/// Returns the half groups that have a ray in `mask`.
#[inline(always)]
pub(crate) fn active_half_groups(mask: u64) -> impl Iterator<Item = usize> {
    active_parts::<HALF_GROUP_SIZE>(mask)
}

/// Returns whether the parts of `N` rays that have any ray in `mask` have at least `min_rays` on
/// average.
#[inline(always)]
pub(crate) fn fills_parts<const N: usize>(mask: u64, min_rays: u32) -> bool {
    mask.count_ones() >= min_rays * mark_active_parts::<N>(mask).count_ones()
}

#[inline(always)]
fn active_parts<const N: usize>(mask: u64) -> impl Iterator<Item = usize> {
    set_bits(mark_active_parts::<N>(mask)).map(|bit| bit % PACKET_SIZE / N)
}

/// Returns a mask with the top bit of each part of `N` bits that is not zero in `mask`.
#[inline(always)]
fn mark_active_parts<const N: usize>(mask: u64) -> u64 {
    // Adding all ones to a part's low bits carries into its top bit, unless they are zero.
    let top_bits = (u64::MAX / ((1 << N) - 1)) << (N - 1);
    (((mask & !top_bits) + !top_bits) | mask) & top_bits
}

/// Transforms the endpoints of the `active` rays, with the same bits as [`InverseAffine::point`].
#[inline(always)]
pub(crate) fn transform_packet<S: Simd>(
    simd: S,
    to_local: &InverseAffine,
    world: &[PacketPoints; 2],
    active: u64,
    local: &mut [PacketPoints; 2],
) {
    // A copy stays in registers. The compiler would reload the original after each store.
    let InverseAffine {
        linear,
        world_origin,
    } = to_local.clone();
    for group in active_groups(active) {
        for ([x, y, z], local) in world.iter().zip(local.iter_mut()) {
            for half_group in [2 * group, 2 * group + 1] {
                let x = x.load(simd, half_group) - world_origin.x;
                let y = y.load(simd, half_group) - world_origin.y;
                let z = z.load(simd, half_group) - world_origin.z;
                for (axis, local) in local.iter_mut().enumerate() {
                    let row = linear.row(axis);
                    local.store(half_group, x * row[0] + y * row[1] + z * row[2]);
                }
            }
        }
    }
}

impl Lanes<f32> {
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S, group: usize) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0.as_chunks().0[group])
    }

    #[inline(always)]
    pub(crate) fn store<S: Simd>(&mut self, group: usize, values: f32x16<S>) {
        values.store_array(&mut self.0.as_chunks_mut().0[group]);
    }
}

/// A group of `f64` values takes two vectors, so these methods count in half groups.
impl Lanes<f64> {
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S, half_group: usize) -> f64x8<S> {
        f64x8::load_array_ref(simd, &self.0.as_chunks().0[half_group])
    }

    #[inline(always)]
    pub(crate) fn store<S: Simd>(&mut self, half_group: usize, values: f64x8<S>) {
        values.store_array(&mut self.0.as_chunks_mut().0[half_group]);
    }
}

impl<T: Copy + Default> Default for Lanes<T> {
    fn default() -> Self {
        Self([T::default(); PACKET_SIZE])
    }
}

// The remainder removes the bounds check.
impl<T> Index<usize> for Lanes<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, ray: usize) -> &T {
        &self.0[ray % PACKET_SIZE]
    }
}

impl<T> IndexMut<usize> for Lanes<T> {
    #[inline(always)]
    fn index_mut(&mut self, ray: usize) -> &mut T {
        &mut self.0[ray % PACKET_SIZE]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_active_parts_are_those_that_have_a_ray() {
        let mut random = fastrand::Rng::with_seed(1);
        for ray_count in (0..1000).map(|case| case % 12) {
            let mask = (0..ray_count).fold(0, |mask, _| mask | 1 << random.u32(..64));
            let groups = (0..GROUP_COUNT).filter(|&group| group_bits(mask, group) != 0);
            assert!(active_groups(mask).eq(groups));
            let half_groups = (0..8).filter(|&half_group| mask.to_le_bytes()[half_group] != 0);
            assert!(active_half_groups(mask).eq(half_groups));
        }
    }
}
