//! Unique names, by which osgAnimation links channels and skins.

use std::collections::HashMap;

/// A set of names that are taken.
#[derive(Default)]
pub(super) struct Names {
    /// For each name, the last number that was tried as its suffix.
    last_numbers: HashMap<String, usize>,
}

impl Names {
    /// Marks a name as taken.
    pub(super) fn reserve(&mut self, name: &str) {
        self.last_numbers.entry(name.into()).or_insert(1);
    }

    /// Takes and returns `wanted` if it is free, and otherwise a name such as `wanted_2`.
    pub(super) fn take(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while self.last_numbers.contains_key(&name) {
            let number = self.last_numbers.entry(wanted.into()).or_default();
            *number += 1;
            name = format!("{wanted}_{number}");
        }
        self.reserve(&name);
        name
    }
}
