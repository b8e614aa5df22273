//! The [`Optimizer`] visitor, which simplifies the static parts of a scene graph.
//!
//! `keep.rs` first finds the *kept* nodes, which must not change. Every other node is *free*: a
//! plain group, geode, transform or drawable that has one parent. Three passes then edit the free
//! nodes, and each pass is a visitor of its own: `flatten.rs`, `merge.rs` and `redundant.rs`.

mod flatten;
mod keep;
mod merge;
mod redundant;

use flatten::FlattenTransforms;
use keep::{blended_nodes, kept_nodes};
use merge::MergeGeometry;
use redundant::RemoveRedundantNodes;

use crate::error::SceneError;
use crate::id::NodeId;
use crate::material::Material;
use crate::scene::NodeRef;
use crate::visit::{Flow, VisitMut, VisitorMut};

/// The largest coordinate that flattening may produce. Most file formats and GPUs round vertices to
/// `f32`. Up to this size, the error is at most 0.00025, or a quarter of a millimetre.
const MAX_COORDINATE: f64 = 8192.0;

/// A visitor that flattens static transforms, merges geometry by material, and removes redundant
/// nodes. [`Scene::optimize`](crate::Scene::optimize) runs it with its defaults.
///
/// Queries find the same surfaces afterwards, and a camera sees the same picture. Node paths,
/// primitive indices and bounding spheres change, and so may the choice between two surfaces that
/// coincide. Degenerate triangles may be dropped. A second run changes nothing more.
///
/// Merged drawables are one mesh to every query. Hits that coincide may become one hit, the parts
/// no longer clash with each other, and an inside test sums the winding numbers of open parts.
///
/// ```
/// # use osgish_core::{Optimizer, Scene, Shape, Transform};
/// let mut scene = Scene::new();
/// let mut posts = Vec::new();
/// for x in 0..10 {
///     let post = scene.add(scene.root(), Transform::from_translation([x.into(), 0.0, 0.0]))?;
///     scene.add(post, Shape::cuboid([0.1, 0.1, 1.0]).build()?)?;
///     posts.push(post);
/// }
///
/// // Nine posts become one drawable. The first can still be moved.
/// scene.accept_mut(&mut Optimizer::new().with_kept([posts[0]]))?;
/// assert_eq!(scene.root_node().children().len(), 2);
/// assert!(scene.node(posts[0])?.transform().is_some());
/// # Ok::<(), osgish_core::SceneError>(())
/// ```
///
/// # Nodes that are kept
///
/// These nodes keep their ids, names, settings and places in the world. The static content below
/// each of them is optimised separately.
///
/// - The start node, and the nodes given to [`with_kept`](Self::with_kept).
/// - Nodes that have an update callback, user data, metadata or a user bound.
/// - The targets of animation channels, joints, and drawables with a skin or a morph.
/// - DOF, auto and absolute transforms, and coordinate systems.
/// - Switches, sequences, LODs, billboards and externals, and their children.
/// - Shared nodes, and drawables that share a geometry, so that instances are never copied.
/// - Elevation grids.
/// - Named groups and transforms without children, which mark places.
///
/// Nothing changes below a camera node, below a node with a callback of your own, or below an LOD
/// that takes its centre or its size from its children.
///
/// Blended drawables are never merged, because a renderer sorts them one by one. Nor are drawables
/// that lie too far apart for `f32` coordinates.
///
/// A transform also stays if it mirrors, or if its vertices would lose precision as `f32`. That is
/// so if they would lie more than 8,192 units from the origin, or more than 1,024 times the radius
/// of the transform's content.
///
/// # Names
///
/// Unlike in OSG, a name alone does not keep a node, because most files name every node. A node
/// that remains keeps its name, unless geometry from elsewhere is merged into it. A removed group
/// passes its name to an only child that has none.
#[derive(Clone, Debug, Default)]
#[doc(alias = "Optimiser")]
pub struct Optimizer {
    kept: Vec<NodeId>,
}

impl Optimizer {
    /// Creates an optimiser that keeps only the nodes that it must.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds nodes to keep, such as those that you will move, hide or recolour later.
    ///
    /// List also the nodes whose ids a closure or user data holds, because the optimiser cannot see
    /// those ids. To keep a whole subgraph as it is, list all its nodes.
    #[doc(
        alias = "setPermissibleOptimizationsForObject",
        alias = "setDataVariance"
    )]
    #[must_use]
    pub fn with_kept(mut self, nodes: impl IntoIterator<Item = NodeId>) -> Self {
        self.kept.extend(nodes);
        self
    }
}

impl VisitorMut for Optimizer {
    /// Runs the passes over the start node's subgraph.
    fn enter_node(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        let mut kept = kept_nodes(visit.scene_mut())?;
        kept.insert(visit.id());
        kept.extend(&self.kept);
        let blended = blended_nodes(visit.scene());

        // One round nearly always suffices. But it changes the bounding spheres, and a transform
        // that was just too far away for its size may then be flattened after all.
        loop {
            let old_count = visit.scene().node_count();
            let mut flatten = FlattenTransforms::new(&kept, &blended);
            let mut merge = MergeGeometry::new(&kept, &blended);
            let mut remove = RemoveRedundantNodes::new(&kept);
            visit.node_mut()?.accept_mut(&mut flatten)?;
            visit.node_mut()?.accept_mut(&mut merge)?;
            visit.node_mut()?.accept_mut(&mut remove)?;
            if !flatten.has_flattened() && visit.scene().node_count() == old_count {
                return Ok(Flow::Prune);
            }
        }
    }
}

/// Returns a node's material, unless that material sets nothing.
fn own_material(node: NodeRef<'_>) -> Option<&Material> {
    node.material()
        .filter(|&material| *material != Material::new())
}
