use nalgebra::Matrix4;

use super::behavior::remove_child_value;
use super::sphere::{enclosing_sphere, group_sphere};
use super::{NodeBehavior, SceneNode};
use crate::math::BoundingSphere;
use crate::traversal::Traversal;

/// A group with a flag for each child, which is active while its flag is on.
///
/// Flags go by the child's index, and follow it when an earlier child is removed.
/// A *multi-switch* has several sets of flags, of which one is in force.
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "MultiSwitch")]
pub struct Switch {
    sets: Vec<Vec<bool>>,
    active_set: usize,
    /// A multi-switch's sphere is that of all its children, on or off, as in OSG.
    is_multi: bool,
    default: bool,
}

impl Switch {
    /// A switch with flags for its first children to come.
    #[doc(alias = "setValueList")]
    pub fn new(values: impl IntoIterator<Item = bool>) -> Self {
        Self {
            is_multi: false,
            ..Self::from_sets([values])
        }
    }

    /// A multi-switch, with the first set in force.
    #[doc(alias = "setSwitchSetList")]
    pub fn from_sets(sets: impl IntoIterator<Item = impl IntoIterator<Item = bool>>) -> Self {
        Self {
            sets: sets.into_iter().map(Vec::from_iter).collect(),
            active_set: 0,
            is_multi: true,
            default: true,
        }
    }

    /// Says whether a child that has no flag is on, as it is at first.
    #[doc(alias = "setNewChildDefaultValue")]
    #[must_use]
    pub fn with_default_value(self, on: bool) -> Self {
        Self {
            default: on,
            ..self
        }
    }

    /// Whether a child that has no flag is on.
    #[doc(alias = "getNewChildDefaultValue")]
    pub fn default_value(&self) -> bool {
        self.default
    }

    /// Whether it was made [from sets](Self::from_sets).
    pub fn is_multi(&self) -> bool {
        self.is_multi
    }

    /// Whether a child is on.
    #[doc(alias = "getValue")]
    pub fn is_on(&self, child: usize) -> bool {
        let set = self.sets.get(self.active_set());
        set.is_some_and(|set| set.get(child).copied().unwrap_or(self.default))
    }

    /// Turns a child on or off in the set that is in force, if there is such a set.
    ///
    /// # Panics
    /// If `child` is so large that memory cannot hold the flags of all the children before it.
    #[doc(alias = "setValue")]
    pub fn set_on(&mut self, child: usize, on: bool) {
        if let Some(set) = self.sets.get_mut(self.active_set) {
            set.resize(set.len().max(child + 1), self.default);
            set[child] = on;
        }
    }

    /// Its sets of flags.
    #[doc(alias = "getSwitchSetList")]
    pub fn sets(&self) -> impl ExactSizeIterator<Item = &[bool]> {
        self.sets.iter().map(Vec::as_slice)
    }

    /// The index of the set in force.
    #[doc(alias = "getActiveSwitchSet")]
    pub fn active_set(&self) -> usize {
        self.active_set
    }

    /// Puts another set in force. Past the last, every child is off.
    #[doc(alias = "setActiveSwitchSet")]
    pub fn set_active_set(&mut self, set: usize) {
        self.active_set = set;
    }
}

impl NodeBehavior for Switch {
    #[inline(always)]
    fn selects_children(&self) -> bool {
        true
    }

    fn is_child_active(
        &self,
        _node: impl SceneNode,
        child: usize,
        _world: &Matrix4<f64>,
        _traversal: &Traversal,
    ) -> bool {
        self.is_on(child)
    }

    /// As in OSG, a plain switch bounds the children that are on, and a multi-switch bounds all.
    fn bounding_sphere(&self, node: impl SceneNode) -> Option<BoundingSphere> {
        if self.is_multi {
            return group_sphere(node);
        }
        let spheres = node
            .children()
            .enumerate()
            .filter(|(index, child)| self.is_on(*index) && child.kind().counts_in_parent_sphere())
            .filter_map(|(_, child)| child.bounding_sphere());
        let boxes = spheres.clone().map(|sphere| sphere.cube());
        enclosing_sphere(boxes, spheres)
    }

    fn has_per_child_values(&self) -> bool {
        true
    }

    fn child_removed(&mut self, child: usize) {
        for set in &mut self.sets {
            remove_child_value(set, child);
        }
    }
}

impl Default for Switch {
    fn default() -> Self {
        Self::new([])
    }
}
