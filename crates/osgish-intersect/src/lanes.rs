//! Structure-of-arrays storage for a *packet*: up to 64 rays that are traced together.
//!
//! A set of a packet's rays is a `u64` mask with one bit for each ray. The rays form four *groups*
//! of 16, each of which fills one `f32x16`. A kernel skips the groups that have no active ray.

use std::ops::{Index, IndexMut};

use fearless_simd::{f32x16, f64x8, prelude::*};
use osgish_core::internal::InverseAffine;

/// The number of rays in a full packet.
pub(crate) const PACKET_SIZE: usize = u64::BITS as usize;

/// The number of rays in a group.
pub(crate) const GROUP_SIZE: usize = 16;

/// The number of groups in a packet.
pub(crate) const GROUP_COUNT: usize = PACKET_SIZE / GROUP_SIZE;

/// One value for each ray of a packet.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Lanes<T>(pub(crate) [T; PACKET_SIZE]);

/// One point for each ray of a packet, indexed by axis and then by ray.
pub(crate) type PacketPoints = [Lanes<f64>; 3];

/// Returns the 16 bits of a mask that belong to one group, shifted down to bit 0.
#[inline(always)]
pub(crate) fn group_bits(mask: u64, group: usize) -> u64 {
    mask >> (GROUP_SIZE * group) & ((1 << GROUP_SIZE) - 1)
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
    let InverseAffine {
        linear,
        world_origin,
    } = to_local;
    for half_group in 0..2 * GROUP_COUNT {
        if group_bits(active, half_group / 2) == 0 {
            continue;
        }
        for ([x, y, z], local) in world.iter().zip(local.iter_mut()) {
            let x = x.load(simd, half_group) - world_origin.x;
            let y = y.load(simd, half_group) - world_origin.y;
            let z = z.load(simd, half_group) - world_origin.z;
            for (axis, local) in local.iter_mut().enumerate() {
                let value = x * linear[(axis, 0)] + y * linear[(axis, 1)] + z * linear[(axis, 2)];
                local.store(half_group, value);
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
