//! [`Vectors`], several 3D vectors as a structure of arrays.

use std::ops::{Add, Mul, Sub};

use fearless_simd::{f32x8, prelude::*};

/// One 3D vector in each lane of the SIMD type `V`.
///
/// Unless its name says that it is fused, each operation rounds exactly as nalgebra's does.
#[derive(Clone, Copy)]
pub(crate) struct Vectors<V> {
    pub(crate) x: V,
    pub(crate) y: V,
    pub(crate) z: V,
}

impl<V: Copy + Add<Output = V> + Sub<Output = V> + Mul<Output = V>> Vectors<V> {
    #[inline(always)]
    pub(crate) fn dot(self, other: Self) -> V {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub(crate) fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    /// Takes each vector from `if_set` where the mask is set, and from `otherwise` elsewhere.
    #[inline(always)]
    pub(crate) fn select<S: Simd>(mask: V::Mask, if_set: Self, otherwise: Self) -> Self
    where
        V: SimdBase<S>,
    {
        Self {
            x: mask.select(if_set.x, otherwise.x),
            y: mask.select(if_set.y, otherwise.y),
            z: mask.select(if_set.z, otherwise.z),
        }
    }
}

impl<S: Simd> Vectors<f32x8<S>> {
    /// Returns the dot products, with fused multiply-adds if the processor has them.
    #[inline(always)]
    pub(crate) fn fused_dot(self, other: Self) -> f32x8<S> {
        self.y.mul_add(other.y, self.x * other.x) + self.z * other.z
    }

    /// Returns `self + other * factor`, with fused multiply-adds if the processor has them.
    #[inline(always)]
    pub(crate) fn fused_add(self, other: Self, factor: f32x8<S>) -> Self {
        Self {
            x: other.x.mul_add(factor, self.x),
            y: other.y.mul_add(factor, self.y),
            z: other.z.mul_add(factor, self.z),
        }
    }
}

impl<V> From<[V; 3]> for Vectors<V> {
    #[inline(always)]
    fn from([x, y, z]: [V; 3]) -> Self {
        Self { x, y, z }
    }
}

impl<V> From<Vectors<V>> for [V; 3] {
    #[inline(always)]
    fn from(Vectors { x, y, z }: Vectors<V>) -> Self {
        [x, y, z]
    }
}

impl<V: Add<Output = V>> Add for Vectors<V> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self {
            x: self.x + other.x,
            y: self.y + other.y,
            z: self.z + other.z,
        }
    }
}

impl<V: Sub<Output = V>> Sub for Vectors<V> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self {
            x: self.x - other.x,
            y: self.y - other.y,
            z: self.z - other.z,
        }
    }
}

impl<V: Copy + Mul<Output = V>> Mul<V> for Vectors<V> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: V) -> Self {
        Self {
            x: self.x * factor,
            y: self.y * factor,
            z: self.z * factor,
        }
    }
}
