//! The little that the kernels need beyond `fearless_simd`.
//!
//! They are written once, inlined into one `dispatch!` and so compiled for each instruction set.
//! They use no operation whose rounding depends on the set, so all take the same steps and give the
//! same bits. A closure is compiled for no particular set, so one with vectors in it must be inlined.

use fearless_simd::{f64x4, prelude::*};
use nalgebra::Vector3;

const CACHE_LINE_BYTES: usize = 64;

/// Three coordinates in one register. The spare lane repeats the last, so it never differs.
#[inline(always)]
pub(crate) fn to_f64x4<S: Simd>(simd: S, v: Vector3<f64>) -> f64x4<S> {
    [v.x, v.y, v.z, v.z].simd_into(simd)
}

#[inline(always)]
pub(crate) fn from_f64x4<S: Simd>(v: f64x4<S>) -> Vector3<f64> {
    Vector3::new(v[0], v[1], v[2])
}

/// The sum of each one's three coordinates.
#[inline(always)]
pub(crate) fn sum_xyz<S: Simd>([a, b, c, d]: [f64x4<S>; 4]) -> f64x4<S> {
    let simd = a.simd;
    let x: f64x4<S> = [a[0], b[0], c[0], d[0]].simd_into(simd);
    let y: f64x4<S> = [a[1], b[1], c[1], d[1]].simd_into(simd);
    let z: f64x4<S> = [a[2], b[2], c[2], d[2]].simd_into(simd);
    x + y + z
}

/// Compiles a call to a kernel as a function of its own, for the same instruction set.
///
/// Inlined into a loop that mostly turns once, its constants would be hoisted and spilled for nothing.
#[inline(never)]
pub(crate) fn call_outlined<S: Simd, R>(simd: S, kernel: impl FnOnce() -> R) -> R {
    simd.vectorize(kernel)
}

/// A single instruction, where `f32::min` must look out for NaN.
#[inline(always)]
pub(crate) fn fast_min<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

#[inline(always)]
pub(crate) fn fast_max<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

/// The places of a mask's set bits, from the lowest.
#[inline(always)]
pub(crate) fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        if mask == 0 {
            return None;
        }
        let lowest = mask.trailing_zeros() as usize;
        mask &= mask - 1;
        Some(lowest)
    })
}

/// Starts to fetch four cache lines, a node's or a leaf's worth. Any address is harmless.
#[inline(always)]
pub(crate) fn prefetch(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = fearless_simd::Level::baseline().as_sse2() {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn fetch(sse2: Sse2, address: *const u8) {
                _mm_prefetch::<_MM_HINT_T0>(address.cast());
            }
        );
        (0..4).for_each(|line| fetch(sse2, address.wrapping_add(line * CACHE_LINE_BYTES)));
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (address, CACHE_LINE_BYTES);
}

/// The portable fallback, and then every instruction set that this processor can run.
#[cfg(test)]
pub(crate) fn supported_levels() -> Vec<fearless_simd::Level> {
    use fearless_simd::Level;
    let best = Level::new();
    let mut levels = vec![Level::fallback(), Level::baseline(), best];
    #[cfg(target_arch = "x86_64")]
    {
        levels.extend(best.as_sse4_2().map(Level::Sse4_2));
        levels.extend(best.as_avx2().map(Level::Avx2));
    }
    levels
}
