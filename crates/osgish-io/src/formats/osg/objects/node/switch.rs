//! Builds `osg::Switch` and `osgSim::MultiSwitch`.

use osgish_core::Switch;

use super::ChildList;

/// The fields of a `Switch` or a `MultiSwitch`.
pub(crate) struct SwitchBuilder {
    pub(crate) new_child_default_value: bool,
    /// The switch sets, each with one on/off value per child. A plain `Switch` has one set.
    pub(crate) sets: Vec<Vec<bool>>,
    pub(crate) active_set: u32,
    /// The index of the only child that is on. The earliest `.osg` files store this instead of a
    /// list of values.
    pub(crate) single_child_on: Option<usize>,
}

impl Default for SwitchBuilder {
    fn default() -> Self {
        Self {
            new_child_default_value: true,
            sets: Vec::new(),
            active_set: 0,
            single_child_on: None,
        }
    }
}

impl SwitchBuilder {
    pub(super) fn build(&self, children: &ChildList) -> Switch {
        // The file may list fewer values than children. The remaining children are on, even if
        // `new_child_default_value` is false, because OSG adds the children before it reads that
        // field. If the file has `single_child_on`, the remaining children are off, except for that
        // one.
        let mut values = self.sets.concat();
        for child in values.len()..children.len() {
            values.push(self.single_child_on.is_none_or(|index| index == child));
        }
        Switch::new(children.without_skipped(&values))
            .with_default_value(self.new_child_default_value)
    }

    pub(super) fn build_multi_switch(&self, children: &ChildList) -> Switch {
        let mut switch =
            Switch::from_sets(self.sets.iter().map(|set| children.without_skipped(set)));
        switch.set_active_set(self.active_set as usize);
        switch.with_default_value(self.new_child_default_value)
    }
}
