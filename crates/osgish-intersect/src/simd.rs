//! SIMD helpers that `fearless_simd` does not provide.
//!
//! Each *kernel* (a function that uses SIMD) is written once and inlined into a `dispatch!`, which
//! compiles it for every instruction set. An operation whose rounding depends on the instruction
//! set, such as `mul_add`, is used only in conservative culling, so the hits are bit-identical on
//! every processor.
//!
//! A closure that is not inlined is compiled for the baseline instruction set. Any closure that
//! uses SIMD vectors must therefore be marked `#[inline(always)]`.

use fearless_simd::{f32x8, f64x4, f64x8, prelude::*};
use nalgebra::Vector3;

const CACHE_LINE_BYTES: usize = 64;

/// The size of a BVH node or a triangle leaf, in cache lines.
const PREFETCH_LINES: usize = 4;

/// Runs a kernel with the best instruction set that a `Level` allows.
///
/// This is `fearless_simd::dispatch!` without a copy for SSE4.2. That copy would be the largest
/// and the slowest to compile, and would serve only old processors, which can run the SSE2 copy.
#[cfg(target_arch = "x86_64")]
macro_rules! dispatch {
    ($level:expr, $simd:ident => $kernel:expr) => {
        match $level {
            fearless_simd::Level::Avx512(token) => {
                $crate::simd::dispatch!(@ token, $simd => $kernel)
            }
            fearless_simd::Level::Avx2(token) => $crate::simd::dispatch!(@ token, $simd => $kernel),
            level => {
                let token = level.as_sse2().expect("every x86-64 processor has SSE2");
                $crate::simd::dispatch!(@ token, $simd => $kernel)
            }
        }
    };
    (@ $token:ident, $simd:ident => $kernel:expr) => {{
        let $simd = $token;
        fearless_simd::Simd::vectorize(
            $token,
            #[inline(always)]
            || $kernel,
        )
    }};
}
#[cfg(target_arch = "x86_64")]
pub(crate) use dispatch;
#[cfg(not(target_arch = "x86_64"))]
pub(crate) use fearless_simd::dispatch;

/// Loads x, y and z into one register. The fourth lane repeats z, so it cannot change the result of
/// a minimum, a maximum or a comparison of all lanes.
#[inline(always)]
pub(crate) fn to_f64x4<S: Simd>(simd: S, v: Vector3<f64>) -> f64x4<S> {
    [v.x, v.y, v.z, v.z].simd_into(simd)
}

#[inline(always)]
pub(crate) fn from_f64x4<S: Simd>(v: f64x4<S>) -> Vector3<f64> {
    Vector3::new(v[0], v[1], v[2])
}

#[inline(always)]
pub(crate) fn widen<S: Simd>(values: f32x8<S>) -> f64x8<S> {
    values.combine(values).widen().0
}

/// Returns `x + y + z` of each of four vectors, one sum per lane.
#[inline(always)]
pub(crate) fn sum_xyz<S: Simd>([a, b, c, d]: [f64x4<S>; 4]) -> f64x4<S> {
    let simd = a.simd;
    let x: f64x4<S> = [a[0], b[0], c[0], d[0]].simd_into(simd);
    let y: f64x4<S> = [a[1], b[1], c[1], d[1]].simd_into(simd);
    let z: f64x4<S> = [a[2], b[2], c[2], d[2]].simd_into(simd);
    x + y + z
}

/// Calls a kernel as a separate function that is compiled for the same instruction set.
///
/// Use it in a loop that usually runs only once. For example, TLAS traversal calls BLAS traversal
/// in a loop, but most rays reach only one instance. If the kernel were inlined there, the compiler
/// would hoist its constants out of the loop and spill them to the stack, for no gain.
///
/// Use it also for a large kernel that a recursive function calls. In an unoptimised build, each
/// inlined kernel adds up to hundreds of kilobytes to its caller's stack frame.
#[inline(never)]
pub(crate) fn call_outlined<S: Simd, R>(simd: S, kernel: impl FnOnce() -> R) -> R {
    simd.vectorize(kernel)
}

/// Returns the smaller value, or `b` if either is NaN. This compiles to one instruction, whereas
/// `f32::min` needs extra instructions to handle NaN.
#[inline(always)]
pub(crate) fn fast_min<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

/// Returns the larger value, or `b` if either is NaN. See [`fast_min`].
#[inline(always)]
pub(crate) fn fast_max<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

/// Returns the indices of a mask's set bits, in ascending order.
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

/// Prefetches a BVH node or a triangle leaf on x86-64. The address need not be valid.
#[inline(always)]
pub(crate) fn prefetch(address: *const u8) {
    for line in 0..PREFETCH_LINES {
        prefetch_line(address.wrapping_add(line * CACHE_LINE_BYTES));
    }
}

/// Prefetches every cache line of a value.
#[inline(always)]
pub(crate) fn prefetch_value<T>(value: &T) {
    let address = std::ptr::from_ref(value).cast::<u8>();
    for line in 0..size_of::<T>().div_ceil(CACHE_LINE_BYTES) {
        prefetch_line(address.wrapping_add(line * CACHE_LINE_BYTES));
    }
    if align_of::<T>() < size_of::<T>().min(CACHE_LINE_BYTES) {
        prefetch_line(address.wrapping_add(size_of::<T>() - 1));
    }
}

#[inline(always)]
fn prefetch_line(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = fearless_simd::Level::baseline().as_sse2() {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn fetch(sse2: Sse2, address: *const u8) {
                _mm_prefetch::<_MM_HINT_T0>(address.cast());
            }
        );
        fetch(sse2, address);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Returns the instruction sets that this processor supports, starting with the target's baseline.
#[cfg(test)]
pub(crate) fn supported_levels() -> Vec<fearless_simd::Level> {
    use fearless_simd::Level;
    let best = Level::new();
    let mut levels = vec![Level::baseline(), best];
    #[cfg(target_arch = "x86_64")]
    levels.extend(best.as_avx2().map(Level::Avx2));
    levels
}
