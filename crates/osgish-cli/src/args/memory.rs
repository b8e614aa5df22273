//! `--memory`.

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// The rest is for other programs, and for the system's own cache of the tiles' files.
const DEFAULT_MEMORY_DIVISOR: u64 = 4;

/// Where the system does not say how much it has.
const FALLBACK_MEMORY_BYTES: usize = 1 << 30;

/// Less is surely a size whose unit was forgotten.
const MIN_MEMORY_BYTES: f64 = 1e6;

/// A share of what the machine has, or of what its container allows.
pub(crate) fn usual() -> usize {
    let share = total().and_then(|total| usize::try_from(total / DEFAULT_MEMORY_DIVISOR).ok());
    share
        .filter(|&share| share > 0)
        .unwrap_or(FALLBACK_MEMORY_BYTES)
}

/// Returns the bytes that the machine has, or that its container allows, if the system says.
pub(crate) fn total() -> Option<u64> {
    let memory = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let total = System::new_with_specifics(memory).map_or(0, |system| {
        let allowed = system.cgroup_limits().map(|limits| limits.total_memory);
        system.total_memory().min(allowed.unwrap_or(u64::MAX))
    });
    (total > 0).then_some(total)
}

pub(crate) fn parse(text: &str) -> Result<usize, String> {
    let text = text.trim().to_ascii_uppercase();
    let bare = text.strip_suffix("IB").or(text.strip_suffix('B'));
    let bare = bare.unwrap_or(&text);
    let units = ['K', 'M', 'G', 'T'].into_iter().zip(1..);
    let mut scaled = units.filter_map(|(unit, power)| Some((bare.strip_suffix(unit)?, power)));
    let (number, power) = scaled.next().unwrap_or((bare, 0));
    match number
        .trim()
        .parse()
        .map(|it: f64| it * 1024_f64.powi(power))
    {
        Ok(bytes) if bytes.is_finite() && bytes >= MIN_MEMORY_BYTES => Ok(bytes as usize),
        _ => Err("expected a size of at least 1M, such as 200M or 1.5G".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_has_a_binary_unit_in_any_spelling() {
        for text in ["200M", "200m", "200 MB", "200MiB", "204800k", "209715200"] {
            assert_eq!(parse(text), Ok(200 << 20), "{text}");
        }
        assert_eq!(parse("1.5G"), Ok(3 << 29));
        for text in ["", "200", "M", "-1G", "infG", "nanM", "1GM", "20%"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
