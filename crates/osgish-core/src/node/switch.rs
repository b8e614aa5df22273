/// A group with a flag for each child, which is active while its flag is on.
///
/// Flags go by the child's index, and follow it when an earlier child is removed.
/// A child that has no flag is on.
#[derive(Clone, Debug, Default)]
pub struct Switch {
    pub(super) values: Vec<bool>,
}

impl Switch {
    /// A switch with flags for its first children to come.
    #[doc(alias = "setValueList")]
    pub fn new(values: impl IntoIterator<Item = bool>) -> Self {
        Self {
            values: values.into_iter().collect(),
        }
    }

    /// Whether a child is on.
    #[doc(alias = "getValue")]
    pub fn is_on(&self, child: usize) -> bool {
        self.values.get(child).copied().unwrap_or(true)
    }

    /// Turns a child on or off.
    #[doc(alias = "setValue")]
    pub fn set_on(&mut self, child: usize, on: bool) {
        if self.values.len() <= child {
            self.values.resize(child + 1, true);
        }
        self.values[child] = on;
    }
}
