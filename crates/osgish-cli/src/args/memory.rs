//! Parses `--memory` and chooses its default. The flag sets the memory budget of the pager, which
//! loads a large scene's files on demand.

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// The ratio of the total memory to the default budget. The memory outside the budget is left for
/// other programs, and for the operating system's cache of the scene's files.
const DEFAULT_MEMORY_DIVISOR: u64 = 4;

/// The default budget on a system that does not report its total memory.
const FALLBACK_MEMORY_BYTES: usize = 1 << 30;

/// The smallest valid budget. A smaller number almost certainly lacks its unit.
const MIN_MEMORY_BYTES: f64 = 1e6;

/// Each unit's suffix, and the power of 1,024 that the suffix stands for.
const UNITS: [(char, i32); 4] = [('K', 1), ('M', 2), ('G', 3), ('T', 4)];

/// Returns the budget in bytes to use when `--memory` is not given.
pub(crate) fn default_budget() -> usize {
    total_bytes()
        .and_then(|total| usize::try_from(total / DEFAULT_MEMORY_DIVISOR).ok())
        .filter(|&budget| budget > 0)
        .unwrap_or(FALLBACK_MEMORY_BYTES)
}

/// Returns the size of the machine's memory, or the cgroup's memory limit (as set by Docker) if
/// that is smaller.
///
/// Returns `None` if the system does not report its memory.
pub(crate) fn total_bytes() -> Option<u64> {
    let ram_only = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let total = System::new_with_specifics(ram_only).map_or(0, |system| {
        let container_limit = system.cgroup_limits().map(|limits| limits.total_memory);
        system
            .total_memory()
            .min(container_limit.unwrap_or(u64::MAX))
    });
    (total > 0).then_some(total)
}

/// Parses a size such as `200M`, `200 MB` or `1.5GiB` into bytes. Every unit is a power of 1,024.
pub(crate) fn parse(text: &str) -> Result<usize, String> {
    let text = text.trim().to_ascii_uppercase();
    let text = text
        .strip_suffix("IB")
        .or(text.strip_suffix('B'))
        .unwrap_or(&text);
    let (number, power) = UNITS
        .into_iter()
        .find_map(|(suffix, power)| Some((text.strip_suffix(suffix)?, power)))
        .unwrap_or((text, 0));

    let number = number.trim().parse::<f64>();
    match number.map(|number| number * 1024_f64.powi(power)) {
        Ok(bytes) if bytes.is_finite() && bytes >= MIN_MEMORY_BYTES => Ok(bytes as usize),
        _ => Err("expected a size of at least 1M, such as 200M or 1.5G".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_unit_is_a_power_of_1024() {
        for text in ["200M", "200m", "200 MB", "200MiB", "204800k", "209715200"] {
            assert_eq!(parse(text), Ok(200 << 20), "{text}");
        }
        assert_eq!(parse("1.5G"), Ok(3 << 29));
        for text in ["", "200", "M", "-1G", "infG", "nanM", "1GM", "20%"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
