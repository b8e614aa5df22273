//! The top-level acceleration structure (TLAS): a BVH over all of a scene's instances. Each
//! instance's triangles are in a bottom-level structure (BLAS).
//!
//! The scene graph is flattened, so that a shared drawable gets one leaf for each path from the
//! root. The alternative, a BVH for each group, would cull poorly in scenes that are grouped by
//! type and not by position. Only a transform that moves many instances gets a BVH of its own.
//!
//! The TLAS includes every child, even one that a mask, a switch or an LOD excludes. Each query
//! checks the current masks, switches and LODs in the scene itself. One TLAS therefore serves all
//! queries of the whole scene. A query of one [subgraph] uses a further TLAS.
//!
//! # Terms
//!
//! - An *entry* ([`TlasEntry`]) stands for one path from the root to a node, the entry's *head*.
//! - A *branch entry* has one child entry for each child of its head. Any other entry is a *leaf
//!   entry*. The BVH is built over the leaf entries that have an AABB.
//! - A *chain* is a short run of nodes, each the only child of the one before. A chain that ends at
//!   a drawable needs only one entry. See [`chain`].
//! - An *unflattened* entry is a leaf entry for a whole subgraph. A query searches that subgraph by
//!   walking its nodes. Such an entry is used when the scene has too many paths to flatten.
//! - An *assembly* is a BVH over the entries below a moving transform, its *owner*, in that
//!   transform's local space. The owner is an item of the BVH around it. See [`assembly`].
//! - A *condition* is a mask, switch, LOD or the like that can exclude a path from a query.
//! - An *outlier* is an instance that is too far from the rest for the `f32` BVH. Outliers have a
//!   separate `f64` BVH.
//!
//! # How a segment finds its nearest hit
//!
//! 1. [`QueryContext::new`] gets the up-to-date TLAS from [`Tlas::get_or_update`].
//! 2. `traverse.rs` traverses the BVH, visiting the nearer children first.
//! 3. At each leaf entry, `filter.rs` checks the conditions on the entry's path.
//! 4. The entry's [`Instance`] transforms the segment to local space and traverses the BLAS.
//! 5. Each triangle hit goes to a [`HitCollector`](crate::hit::collector::HitCollector), which
//!    lowers `t_max` so that both levels skip whatever is farther away.
//!
//! For a batch of segments, `hit_buffer.rs` chooses between `packet.rs` and `interleaved.rs`.
//! Shapes other than segments use `shape.rs`. All of them enter assemblies through `nested.rs`.
//!
//! # How an edit reaches the TLAS
//!
//! 1. The scene appends the edit to a journal in its cache (`scene/cache.rs` in `osgish-core`).
//!    Changing the root drops the whole TLAS instead, and the next query builds a new one.
//! 2. On the next query, [`Tlas::get_or_update`] passes the journal to [`Tlas::apply_edits`].
//! 3. `update.rs` adds and removes entries, and marks the affected entries dirty.
//! 4. `refit.rs` recomputes the matrices of the dirty entries, and passes their AABBs (`aabb.rs`)
//!    to the BVHs.
//!
//! For an instance that has only moved a little, `moves.rs` takes the place of steps 3 and 4.

mod aabb;
mod assembly;
mod chain;
mod conditions;
mod filter;
mod flatten;
mod heads;
mod hit_buffer;
mod interleaved;
mod moves;
mod nested;
mod options;
mod packet;
mod ray_order;
mod refit;
mod shape;
mod subgraph;
mod subgraph_cache;
#[cfg(test)]
mod tests;
mod traverse;
mod update;
mod world;

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::num::NonZeroU32;
use std::ops;
use std::sync::OnceLock;

use nalgebra::Matrix4;
use osgish_core::internal::{Link, Links, PathKey};
use osgish_core::{NodeId, NodeRef, Scene};

use aabb::ErrorScale;
use assembly::{Assemblies, AssemblyId};
use heads::HeadTable;
pub(crate) use hit_buffer::HitBuffer;
pub(crate) use options::{EyeSource, NodeFilter, QueryOptions};
pub(crate) use shape::LeafInstance;
pub(crate) use subgraph::Subgraph;
use subgraph_cache::SubgraphCache;
pub(crate) use subgraph_cache::SubgraphTlas;
pub(crate) use traverse::QueryContext;

use crate::blas::Instance;
use crate::bvh::DynamicBvh;

const BRANCH_INVARIANT: &str = "an entry that has children is a branch entry";

/// A flattened scene graph, and the BVHs over its leaf entries.
#[derive(Debug)]
pub(crate) struct Tlas {
    /// All entries, including the free ones. The items of the world's BVH are their indices.
    entries: Vec<TlasEntry>,
    /// The removed entries, which can be reused.
    free_list: Vec<EntryId>,
    /// For each node, the first in the list of the entries that have the node as their head.
    first_with_head: HeadTable,
    assemblies: Assemblies,
    /// The assemblies, other than the world, that have outliers.
    with_outliers: BTreeSet<AssemblyId>,
    /// The leaf entries that stand for a whole subgraph.
    unflattened: Vec<EntryId>,
    /// The entries that cannot be found by their AABB. They are the camera nodes, and the unloaded
    /// `External` nodes that have no bound.
    unbounded: BTreeSet<EntryId>,
    /// The number of the latest update, which runs from 1 to 255 and then starts again.
    update_number: u8,
    /// The part of the scene that this TLAS covers, or `None` for the whole scene.
    subgraph: Option<Subgraph>,
    /// The TLASes of subgraphs. Only the whole scene's TLAS has any.
    subgraph_cache: SubgraphCache,
}

/// An index into [`Tlas::entries`], stored plus one so that `Option<EntryId>` takes no extra space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct EntryId(NonZeroU32);

/// One path from the root to a node, the entry's head.
///
/// If the [`chain`] that starts at the head ends at a drawable, the entry covers that chain too. An
/// entry fills four cache lines. The fields are ordered so that moving an instance touches only the
/// last two cache lines.
#[derive(Debug)]
#[repr(C, align(64))]
pub(crate) struct TlasEntry {
    /// The BLAS and the inverse world matrix, computed when a segment first reaches this entry.
    instance: OnceLock<Option<Instance>>,
    /// The path to the last node that this entry covers.
    path_key: PathKey,
    /// This entry if it has a condition, or else its nearest ancestor that has one.
    nearest_condition: Option<EntryId>,
    /// This entry's ID in the BVH of its assembly.
    item: u32,
    /// `None` for a leaf entry.
    branch: Option<Box<Branch>>,
    head: NodeId,
    /// The parent entry, and the serial number that identifies the scene graph link between the two
    /// entries' heads.
    parent: Option<Link<EntryId>>,
    /// The assembly that this entry is a member of.
    assembly: AssemblyId,
    /// The neighbours in the list of the entries that have the same head (see [`heads`]).
    previous_with_head: Option<EntryId>,
    next_with_head: Option<EntryId>,
    /// Whether this entry ends at a drawable whose world matrix is the same for every query. This
    /// is `false` for a branch entry, a billboard's drawable, an unloaded `External` node and an
    /// unflattened subgraph.
    is_instance: bool,
    /// Whether the other fields are out of date. Between updates, only the entries on the free list
    /// are dirty.
    is_dirty: bool,
    /// The [`Tlas::update_number`] at which the fast path of [`moves`] last refitted this entry.
    refitted_at: u8,
}

const _: () = assert!(size_of::<TlasEntry>() <= 256);

/// The data that only a branch entry has.
#[derive(Debug)]
struct Branch {
    child_policy: ChildPolicy,
    children: Links<EntryId>,
    /// The assembly that this entry owns, which holds its children.
    owned: Option<AssemblyId>,
    /// The matrix from the head's local space to the space of the children's assembly. It excludes
    /// the rotation that a billboard gives each child.
    matrix: Matrix4<f64>,
    error_scale: ErrorScale,
    /// The head's world matrix, which is cached on first use if it is not `matrix`.
    world_matrix: OnceLock<Box<Matrix4<f64>>>,
}

/// The ways in which a node's treatment of its children depends on the query.
#[derive(Clone, Copy, Debug, PartialEq)]
struct ChildPolicy {
    /// Whether some children may be inactive, as under a switch or an LOD.
    selects_children: bool,
    /// Whether each child's matrix may depend on the eye, as under a billboard.
    has_child_matrices: bool,
}

impl Tlas {
    /// Returns the scene's TLAS, first building it or applying the scene's edits if necessary.
    #[inline]
    pub(crate) fn get_or_update(scene: &Scene) -> &Self {
        let entry_budget = || flatten::entry_budget(scene);
        scene.cache().get_or_update(
            || Self::build(scene, entry_budget()),
            |tlas, journal| tlas.apply_edits(scene, journal, entry_budget()),
            Self::release_geometry,
        )
    }

    /// Returns the part of the scene that this TLAS covers, or `None` for the whole scene.
    pub(crate) fn subgraph(&self) -> Option<&Subgraph> {
        self.subgraph.as_ref()
    }

    /// Returns the outermost BVH, which is in world space.
    #[inline(always)]
    fn world_bvh(&self) -> &DynamicBvh {
        &self.assemblies[AssemblyId::WORLD].bvh
    }

    /// Returns the head of an entry's parent, and the index of the entry's head among that node's
    /// children. Returns `None` for the root.
    fn parent_node<'a>(&self, scene: &'a Scene, entry: &TlasEntry) -> Option<(NodeRef<'a>, usize)> {
        let link = entry.parent?;
        let parent = self[link.to].head(scene);
        Some((parent, parent.child_links().index_of(link.serial)?))
    }

    /// Returns the child policy of an entry's parent, or the plain policy for the root.
    #[inline(always)]
    fn parent_policy(&self, entry: &TlasEntry) -> ChildPolicy {
        self.parent_branch(entry)
            .map_or(ChildPolicy::PLAIN, |branch| branch.child_policy)
    }

    #[inline(always)]
    fn parent_branch(&self, entry: &TlasEntry) -> Option<&Branch> {
        self[entry.parent?.to].branch.as_deref()
    }

    /// Drops the cached instances of a drawable. If an edit since the last update has taken the
    /// drawable out of its chain, that instance is missed, and the geometry is copied once.
    fn release_geometry(&mut self, drawable: NodeRef<'_>) {
        self.subgraph_cache.release_geometry(drawable);
        let Ok(()) = chain::try_for_each_head::<Infallible>(drawable, &mut |head| {
            self.try_for_each_with_head(head.id().key(), |tlas, id| {
                tlas[id].instance.take();
                Ok(())
            })
        });
    }
}

impl ops::Index<EntryId> for Tlas {
    type Output = TlasEntry;

    #[inline]
    fn index(&self, id: EntryId) -> &TlasEntry {
        &self.entries[id.index()]
    }
}

impl ops::IndexMut<EntryId> for Tlas {
    #[inline]
    fn index_mut(&mut self, id: EntryId) -> &mut TlasEntry {
        &mut self.entries[id.index()]
    }
}

impl TlasEntry {
    /// Marks the entry dirty and drops its cached instance. Returns `true` if it was clean before.
    #[inline]
    fn mark_dirty(&mut self) -> bool {
        self.drop_instance();
        !std::mem::replace(&mut self.is_dirty, true)
    }

    #[inline(always)]
    fn drop_instance(&mut self) {
        if self.instance.get_mut().is_some() {
            // Unlike `take`, this does not read the whole instance.
            self.instance = OnceLock::new();
        }
    }

    #[inline(always)]
    fn branch(&self) -> &Branch {
        self.branch.as_deref().expect(BRANCH_INVARIANT)
    }

    #[inline(always)]
    fn branch_mut(&mut self) -> &mut Branch {
        self.branch.as_deref_mut().expect(BRANCH_INVARIANT)
    }

    /// Returns the assembly that holds a branch entry's children, unless they are absolute.
    #[inline(always)]
    fn child_assembly(&self) -> AssemblyId {
        self.branch().owned.unwrap_or(self.assembly)
    }

    /// Returns the last node that the entry covers.
    #[inline]
    fn bottom<'a>(&self, scene: &'a Scene) -> NodeRef<'a> {
        scene
            .node(self.path_key.bottom())
            .expect("every node on a TLAS entry's path is in the scene")
    }

    #[inline]
    fn head<'a>(&self, scene: &'a Scene) -> NodeRef<'a> {
        scene
            .node(self.head)
            .expect("a TLAS entry is removed when a link on its path is removed")
    }
}

impl EntryId {
    fn from_index(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    #[inline]
    fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

impl ChildPolicy {
    /// The policy of a plain group, whose children are the same for every query.
    const PLAIN: Self = Self {
        selects_children: false,
        has_child_matrices: false,
    };

    #[inline]
    fn from_node(node: NodeRef<'_>) -> Self {
        Self {
            selects_children: node.selects_children(),
            has_child_matrices: node.has_child_matrices(),
        }
    }
}
