//! The switch node, which turns each of its children on or off.

use std::collections::VecDeque;

use nalgebra::Matrix4;

use super::behavior::insert_child_value;
use super::sphere::{group_sphere, sphere_in_parent};
use super::{NodeBehavior, SceneNode};
use crate::math::BoundingSphere;
use crate::traversal::Traversal;

/// A group with an on/off flag for each child. By default, traversals and queries skip the children
/// that are off.
///
/// Flags are stored by child index. Removing a child also removes its flag, so the other children
/// keep theirs. A *multi-switch* has several sets of flags, and one set is active at a time.
///
/// ```
/// # use osgish_core::{Scene, Shape, Switch};
/// let mut scene = Scene::with_root(Switch::new([false]));
/// scene.add(scene.root(), Shape::sphere(1.0).build()?)?;
/// assert!(scene.root_node().exact_bounds().is_none());
///
/// scene.node_mut(scene.root())?.switch_mut()?.set_on(0, true);
/// assert!(scene.root_node().exact_bounds().is_some());
/// # Ok::<(), osgish_core::SceneError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "MultiSwitch")]
pub struct Switch {
    /// Each set is kept contiguous, so that [`sets`](Self::sets) can return it as a slice.
    sets: Vec<VecDeque<bool>>,
    active_set: usize,
    /// Whether this is a multi-switch. As in OSG, a multi-switch's bounding sphere also covers the
    /// children that are off.
    is_multi: bool,
    /// The value for a child that has no flag.
    default: bool,
}

impl Switch {
    /// Creates a switch with the given flags for its children, in child order.
    #[doc(alias = "setValueList")]
    pub fn new(values: impl IntoIterator<Item = bool>) -> Self {
        Self {
            is_multi: false,
            ..Self::from_sets([values])
        }
    }

    /// Creates a multi-switch whose first set of flags is active.
    #[doc(alias = "setSwitchSetList")]
    pub fn from_sets(sets: impl IntoIterator<Item = impl IntoIterator<Item = bool>>) -> Self {
        Self {
            sets: sets
                .into_iter()
                .map(|set| set.into_iter().collect())
                .collect(),
            active_set: 0,
            is_multi: true,
            default: true,
        }
    }

    /// Sets whether a child without a flag is on. The default is `true`.
    #[doc(alias = "setNewChildDefaultValue")]
    #[must_use]
    pub fn with_default_value(self, on: bool) -> Self {
        Self {
            default: on,
            ..self
        }
    }

    /// Returns whether a child without a flag is on.
    #[doc(alias = "getNewChildDefaultValue")]
    pub fn default_value(&self) -> bool {
        self.default
    }

    /// Returns whether this is a multi-switch, created by [`from_sets`](Self::from_sets).
    pub fn is_multi(&self) -> bool {
        self.is_multi
    }

    /// Returns whether the child at the given index is on in the active set.
    #[doc(alias = "getValue")]
    pub fn is_on(&self, child: usize) -> bool {
        let set = self.sets.get(self.active_set());
        set.is_some_and(|set| set.get(child).copied().unwrap_or(self.default))
    }

    /// Turns a child on or off in the active set. Does nothing if
    /// [`set_active_set`](Self::set_active_set) has selected a set that does not exist.
    ///
    /// # Panics
    /// Panics if `child` is so large that a list of that many flags does not fit in memory.
    #[doc(alias = "setValue")]
    pub fn set_on(&mut self, child: usize, on: bool) {
        if let Some(set) = self.sets.get_mut(self.active_set) {
            set.resize(set.len().max(child + 1), self.default);
            set.make_contiguous()[child] = on;
        }
    }

    /// Returns the sets of flags. A plain switch has one set.
    #[doc(alias = "getSwitchSetList")]
    pub fn sets(&self) -> impl ExactSizeIterator<Item = &[bool]> {
        self.sets.iter().map(|set| set.as_slices().0)
    }

    /// Returns the index of the active set.
    #[doc(alias = "getActiveSwitchSet")]
    pub fn active_set(&self) -> usize {
        self.active_set
    }

    /// Selects the active set. If the index is out of range, every child is off.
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

    /// As in OSG, a plain switch bounds only the children that are on, and a multi-switch bounds
    /// all its children.
    fn bounding_sphere(&self, node: impl SceneNode) -> Option<BoundingSphere> {
        if self.is_multi {
            return group_sphere(node);
        }
        let sphere_if_on =
            |index: usize, child| self.is_on(index).then(|| sphere_in_parent(child)).flatten();
        let bounds =
            node.union_of_children(|index, child| Some(sphere_if_on(index, child)?.cube()));
        let center = bounds?.center();
        let radius = node.reach_of_children(center, sphere_if_on);
        Some(BoundingSphere { center, radius })
    }

    fn has_per_child_values(&self) -> bool {
        true
    }

    fn child_inserted(&mut self, child: usize) {
        for set in &mut self.sets {
            insert_child_value(set, child, self.default);
            set.make_contiguous();
        }
    }

    fn child_removed(&mut self, child: usize) {
        for set in &mut self.sets {
            set.remove(child);
            set.make_contiguous();
        }
    }
}

impl Default for Switch {
    fn default() -> Self {
        Self::new([])
    }
}
