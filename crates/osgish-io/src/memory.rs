use std::hint::black_box;

/// Returns whether the process can get that many more bytes. A failed allocation aborts it, so
/// this is asked before the large ones that a picture's size calls for.
pub fn can_allocate(bytes: u64) -> bool {
    let mut probe: Vec<u8> = Vec::new();
    let is_granted =
        usize::try_from(bytes).is_ok_and(|bytes| probe.try_reserve_exact(bytes).is_ok());
    // The optimiser would otherwise remove an allocation that is never used.
    black_box(probe);
    is_granted
}
