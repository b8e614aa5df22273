//! Builds update callbacks: paths, and osgAnimation's managers, stacks, skins and morphs.
//!
//! osgAnimation refers to callbacks and bones by name, and a name may be used before its object has
//! been read. [`Motion`] therefore collects the parts, and links them at the end of the file.

pub(crate) mod callback;
pub(crate) mod channel;
pub(super) mod managers;
pub(crate) mod morph;
pub(crate) mod rig;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use nalgebra::Matrix4;
use osgish_core::NodeId;

use crate::Place;
use crate::error::Result;
use crate::import::Import;
use callback::Callback;
use managers::Callbacks;
use rig::Rigs;

const IN_SCENE: &str = "the reader has put the node in the scene";

/// The number of vertices or indices that a callback, a channel or a stack's element counts as in
/// the import's limits, because it takes about as much memory.
const ELEMENTS_PER_PART: usize = 16;

/// The matrices that the first update gives to animated transforms.
type FirstMatrices = HashMap<NodeId, Matrix4<f64>>;

/// The parts of a file's animations that have not been linked yet.
#[derive(Default)]
pub(crate) struct Motion {
    pub(super) callbacks: Callbacks,
    pub(super) rigs: Rigs,
}

/// A chain of update callbacks, in the order in which they run.
pub(crate) type Chain = Vec<Rc<Callback>>;

impl Motion {
    /// Gives the scene its animators and skins.
    pub(super) fn link(self, root: NodeId, import: &mut Import) -> Result<()> {
        let first_matrices = self.callbacks.link(import)?;
        self.rigs.bind(root, &first_matrices, import)
    }
}

/// Returns a node and its descendants in reverse depth-first order, with a shared node placed by
/// its last visit. OSG resolves a repeated name to the last object visited, which is the first
/// match in this list.
///
/// The traversal goes on only through the children that `enters` accepts.
fn latest_first(
    top: NodeId,
    enters: impl Fn(&NodeId) -> bool,
    place: &Place,
    import: &mut Import,
) -> Result<Vec<NodeId>> {
    let mut order = Vec::new();
    let mut visited = HashSet::new();
    let mut stack = vec![(top, false)];
    while let Some((id, is_expanded)) = stack.pop() {
        if is_expanded {
            order.push(id);
        } else if visited.insert(id) {
            stack.push((id, true));
            let children = import.scene.node(id).expect(IN_SCENE).children();
            let child_count = children.len();
            let entered = children.map(|child| child.id()).filter(&enters);
            stack.extend(entered.map(|child| (child, false)));
            // Nested or shared subgraphs are searched more than once, so the searches are limited.
            import.charge_elements(place, 1 + child_count)?;
        }
    }
    Ok(order)
}
