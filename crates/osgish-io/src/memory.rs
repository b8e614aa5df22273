//! Checks that a large allocation would succeed.

use std::hint::black_box;

/// Returns whether the process can allocate this many more bytes.
///
/// A failed allocation aborts the process, so call this before allocating a large image.
pub fn can_allocate(bytes: u64) -> bool {
    let Ok(bytes) = usize::try_from(bytes) else {
        return false;
    };
    let mut probe: Vec<u8> = Vec::new();
    let is_granted = probe.try_reserve_exact(bytes).is_ok();
    // The optimiser would otherwise remove an allocation that is never used.
    black_box(probe);
    is_granted
}
