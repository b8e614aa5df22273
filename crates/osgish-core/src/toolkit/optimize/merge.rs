//! The pass that merges drawables.
//!
//! Each kept node and each transform starts a *region*: the free groups, geodes and drawables below
//! it, which always move and switch together. Within a region, two nodes have the same *context* if
//! the paths to them have the same materials and masks in the same order. Drawables with the same
//! context look alike and pass the same traversals, whatever the region inherits. They are merged
//! into the first of them, so no material or mask has to move.

use std::collections::{HashMap, HashSet};
use std::hash::{Hash, Hasher};

use super::{MAX_COORDINATE, own_material};
use crate::error::SceneError;
use crate::geometry::Geometry;
use crate::id::NodeId;
use crate::mask::NodeMask;
use crate::material::{Alpha, Material};
use crate::math::BoundingBox;
use crate::scene::{NodeRef, Scene};
use crate::toolkit::mesh::MeshArrays;
use crate::visit::{Flow, VisitMut, VisitorMut};

/// The limit on the primitives of a merged drawable. A larger one would save no time in drawing.
const MAX_MERGED_PRIMITIVES: usize = 1 << 20;

/// The greatest distance from its cell's centre at which a drawable is merged, as a multiple of its
/// radius. At this distance, 10 of the 24 bits of an `f32` are left for the drawable's shape.
const MAX_CELL_DISTANCE_IN_RADII: f64 = 16_384.0;

/// A visitor that sorts the free drawables into batches, and at its end merges each batch.
#[doc(alias = "MergeGeometryVisitor", alias = "MergeGeodesVisitor")]
pub(super) struct MergeGeometry<'a> {
    kept: &'a HashSet<NodeId>,
    blended: &'a HashSet<NodeId>,
    /// The context of each node on the current path.
    path: Vec<Context>,
    /// The context that results from each combination of an outer context, a mask and a material.
    contexts: HashMap<(Context, NodeMask, Option<MaterialKey>), Context>,
    batches: Vec<Batch>,
    /// The index of the batch that the next drawable with each key may join.
    open_batches: HashMap<BatchKey, usize>,
    /// The groups that have lost their names to a merge.
    unnamed: HashSet<NodeId>,
}

/// A context, identified by the first node that had it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Context(NodeId);

/// The properties that the drawables of a batch have in common.
#[derive(PartialEq, Eq, Hash)]
struct BatchKey {
    context: Context,
    has_normals: bool,
    has_uvs: bool,
    has_colors: bool,
    cell: [i64; 3],
}

#[derive(Default)]
struct Batch {
    drawables: Vec<NodeId>,
    primitives: usize,
}

impl VisitorMut for MergeGeometry<'_> {
    fn enter_node(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        let node = visit.node()?;
        let context = self.context_of(node);
        self.path.push(context);
        if !self.starts_region(node)
            && !self.blended.contains(&node.id())
            && let Some(geometry) = node.geometry()
        {
            self.add_to_batch(node.id(), geometry, context);
        }
        Ok(Flow::Continue)
    }

    fn leave_node(&mut self, visit: &mut VisitMut<'_>) -> Result<(), SceneError> {
        self.path.pop();
        if visit.depth() == 0 {
            for batch in std::mem::take(&mut self.batches) {
                self.merge(visit.scene_mut(), &batch.drawables)?;
            }
        }
        Ok(())
    }
}

impl<'a> MergeGeometry<'a> {
    pub(super) fn new(kept: &'a HashSet<NodeId>, blended: &'a HashSet<NodeId>) -> Self {
        Self {
            kept,
            blended,
            path: Vec::new(),
            contexts: HashMap::new(),
            batches: Vec::new(),
            open_batches: HashMap::new(),
            unnamed: HashSet::new(),
        }
    }

    fn starts_region(&self, node: NodeRef<'_>) -> bool {
        self.kept.contains(&node.id()) || node.transform().is_some()
    }

    fn context_of(&mut self, node: NodeRef<'_>) -> Context {
        let new_context = Context(node.id());
        let Some(&outer) = self.path.last().filter(|_| !self.starts_region(node)) else {
            return new_context;
        };
        let material = own_material(node).cloned().map(MaterialKey);
        if material.is_none() && node.mask() == NodeMask::ALL {
            return outer;
        }
        let entry = self.contexts.entry((outer, node.mask(), material));
        *entry.or_insert(new_context)
    }

    fn add_to_batch(&mut self, drawable: NodeId, geometry: &Geometry, context: Context) {
        let Some(cell) = geometry.bounding_box().and_then(grid_cell) else {
            return;
        };
        let key = BatchKey {
            context,
            has_normals: geometry.normal(0).is_some(),
            has_uvs: geometry.uv(0).is_some(),
            has_colors: geometry.color(0).is_some(),
            cell,
        };

        let primitives =
            geometry.triangle_count() + geometry.lines().len() + geometry.points().len();
        let has_room = |batch: &Batch| batch.primitives + primitives <= MAX_MERGED_PRIMITIVES;
        let index = self.open_batches.entry(key).or_insert(self.batches.len());
        if !self.batches.get(*index).is_some_and(has_room) {
            *index = self.batches.len();
            self.batches.push(Batch::default());
        }
        self.batches[*index].drawables.push(drawable);
        self.batches[*index].primitives += primitives;
    }

    /// Gives the first drawable the geometry of them all, and removes the others.
    fn merge(&mut self, scene: &mut Scene, drawables: &[NodeId]) -> Result<(), SceneError> {
        let &[first, _, ..] = drawables else {
            return Ok(());
        };
        let mut mesh = MeshArrays::default();
        for &drawable in drawables {
            if let Some(geometry) = scene.node(drawable)?.geometry() {
                mesh.append(geometry);
            }
        }
        scene.node_mut(first)?.set_geometry(mesh.build()?)?;

        for &other in &drawables[1..] {
            for misnamed in self.misnamed_nodes(scene.node(first)?, scene.node(other)?) {
                scene.node_mut(misnamed)?.set_name("");
            }
            scene.remove(other)?;
        }
        Ok(())
    }

    /// Returns the nodes whose names would mislead once `first` holds the geometry of `other`. A
    /// hit on a chair must not report a path through "table".
    fn misnamed_nodes(&mut self, first: NodeRef<'_>, other: NodeRef<'_>) -> Vec<NodeId> {
        let mut misnamed = Vec::new();
        if first.name() != other.name() {
            misnamed.push(first.id());
        }
        let mut parent = first.parents().next();
        if parent.map(NodeRef::id) != other.parents().next().map(NodeRef::id) {
            while let Some(group) = parent
                && !self.starts_region(group)
                && self.unnamed.insert(group.id())
            {
                misnamed.push(group.id());
                parent = group.parents().next();
            }
        }
        misnamed
    }
}

/// Returns the cell of a coarse grid within which a drawable may be merged, or `None` if it is too
/// small for its distance from the cell's centre.
///
/// Writers and renderers measure `f32` vertices from a point near their drawable, so a drawable
/// loses precision if it is merged with a distant one.
fn grid_cell(bounds: BoundingBox) -> Option<[i64; 3]> {
    let cell_size = 2.0 * MAX_COORDINATE;
    let cell = (bounds.center() / cell_size).map(f64::round);
    let distance = (bounds.center() - cell * cell_size).amax();
    let radius = bounds.half_size().norm();
    let keeps_shape = radius == 0.0 || distance <= MAX_CELL_DISTANCE_IN_RADII * radius;
    keeps_shape.then(|| cell.map(|index| index as i64).into())
}

/// A material as the key of a hash map. The hash covers the settings that have many values.
#[derive(PartialEq)]
struct MaterialKey(Material);

impl Eq for MaterialKey {}

impl Hash for MaterialKey {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let state = self.0.state();
        let colors = [state.color.map(|color| color.value.rgba), state.array_color];
        for channel in colors.into_iter().flatten().flatten() {
            // Adding 0 turns -0 into 0, so that equal materials have equal hashes.
            (channel + 0.0).to_bits().hash(hasher);
        }
        if let Some(Alpha::Cutout(threshold)) = self.0.alpha() {
            (threshold + 0.0).to_bits().hash(hasher);
        }
        self.0.texture().hash(hasher);
    }
}
