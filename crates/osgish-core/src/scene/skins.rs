//! The link between skinned drawables and their joints.
//!
//! Reading a skinned drawable computes its *palette*, which is each joint's skinning matrix, and
//! registers the drawable as a *dependent* of every node that the computation read. Moving or
//! relinking such a node clears the palettes of its dependents.
//!
//! A joint's matrix is computed from the lowest ancestor that it shares with the drawable. Moving a
//! whole character therefore keeps its pose, and all its instances share that pose.

use std::collections::{BTreeSet, HashMap};
use std::iter;
use std::sync::{Mutex, MutexGuard, PoisonError};

use nalgebra::Matrix4;
use slotmap::{DefaultKey, SecondaryMap};

use super::{Edit, NodeMut, NodeRef, Scene};
use crate::error::SceneError;
use crate::id::NodeId;
use crate::math::InverseAffine;
use crate::node::{Deformer, Morph, NodeBehavior, NodeKind, Skin};

type DependentsByNode = SecondaryMap<DefaultKey, BTreeSet<NodeId>>;

/// For each node, the skinned drawables whose palettes depend on its matrix and its parent.
#[derive(Debug, Default)]
pub(super) struct SkinDependents(Mutex<DependentsByNode>);

impl SkinDependents {
    #[inline]
    pub(super) fn is_empty(&mut self) -> bool {
        let by_node = self.0.get_mut();
        by_node.unwrap_or_else(PoisonError::into_inner).is_empty()
    }

    fn lock(&self) -> MutexGuard<'_, DependentsByNode> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clone for SkinDependents {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.lock().clone()))
    }
}

impl Scene {
    /// Clears the poses that depend on a node's matrix or on its place in the graph.
    #[inline]
    pub(super) fn dirty_skins(&mut self, id: NodeId) {
        if !self.skin_dependents.is_empty() {
            self.clear_dependent_palettes(id);
        }
    }

    #[inline(never)]
    fn clear_dependent_palettes(&mut self, id: NodeId) {
        let by_node = self.skin_dependents.0.get_mut();
        let by_node = by_node.unwrap_or_else(PoisonError::into_inner);
        for drawable in by_node.remove(id.key).into_iter().flatten() {
            if let Some(deformer) = self.deformer_mut(drawable) {
                deformer.clear_palette();
            }
        }
    }

    /// Returns a drawable's skin and morph for editing, and invalidates its bounds.
    pub(crate) fn deformer_mut(&mut self, id: NodeId) -> Option<&mut Deformer> {
        self.node(id).ok()?.deformer()?;
        self.record_shape(id);
        self.record_edit(Edit::Changed(id));
        self.dirty_bounds(id);
        match &mut self.slots[id.key].node.kind {
            NodeKind::Drawable(drawable) => drawable.deformer.as_deref_mut(),
            _ => None,
        }
    }
}

impl<'a> NodeMut<'a> {
    /// Returns a drawable's morph, so that its weights can be set.
    ///
    /// # Errors
    /// Fails if the node is not a drawable with morph targets.
    #[doc(alias = "setWeight")]
    pub fn morph_mut(self) -> Result<&'a mut Morph, SceneError> {
        let Self { scene, id } = self;
        let found = scene.slots[id.key].node.kind.label();
        let morph = scene.deformer_mut(id).and_then(Deformer::morph_mut);
        morph.ok_or(SceneError::WrongKind {
            id,
            wanted: "Drawable with morph targets",
            found,
        })
    }
}

impl<'a> NodeRef<'a> {
    /// Returns a drawable's skin and morph, without computing the palette.
    #[inline]
    pub(crate) fn deformer(self) -> Option<&'a Deformer> {
        match &self.slot.node.kind {
            NodeKind::Drawable(drawable) => drawable.deformer.as_deref(),
            _ => None,
        }
    }

    /// Computes the palette of a skinned drawable, unless it is cached.
    #[cold]
    pub(super) fn fill_palette(self, deformer: &Deformer) {
        deformer.fill_palette(|skin| self.compute_palette(skin));
    }

    fn compute_palette(self, skin: &Skin) -> Vec<Option<Matrix4<f64>>> {
        let mut frames = HashMap::new();
        let mut nodes_read = Vec::new();
        let mut palette = Vec::new();
        for joint in skin.joints() {
            let base = joint.skeleton.unwrap_or(self.id());
            let (Ok(node), Ok(base)) = (self.scene.node(joint.node), self.scene.node(base)) else {
                palette.push(None);
                continue;
            };
            nodes_read.extend([node.id(), base.id()]);
            let frame = frames.entry(base.id()).or_insert_with(|| Frame::new(base));
            let matrix = frame.matrix_of(node, &mut nodes_read);
            palette.push(Some(skin.offset() * matrix * joint.inverse_bind));
        }

        self.scene.require_move_hooks();
        let mut by_node = self.scene.skin_dependents.lock();
        for node in nodes_read {
            let dependents = by_node.entry(node.key).expect("the node is in the scene");
            dependents.or_default().insert(self.id());
        }
        palette
    }

    /// Returns this node and its ancestors through first parents, up to the first node that ignores
    /// its parent's matrix.
    fn first_ancestors(self) -> impl Iterator<Item = Self> {
        iter::successors(Some(self), |node| {
            let is_absolute = node.slot.node.kind.is_absolute();
            node.parents().next().filter(|_| !is_absolute)
        })
    }

    fn local_matrix(self) -> Matrix4<f64> {
        self.slot.node.kind.world_matrix(&Matrix4::identity())
    }
}

/// The frame of a *base* node, in which other nodes' matrices are measured.
struct Frame<'a> {
    /// The base and its ancestors, from the bottom up.
    ancestors: Vec<NodeRef<'a>>,
    /// The index of each node in `ancestors`.
    levels: HashMap<NodeId, usize>,
    /// Entry `i` maps the base's frame to the frame of ancestor `i`. An entry after the last
    /// ancestor's maps it to world space. The list grows on demand.
    to_ancestor: Vec<Matrix4<f64>>,
    /// The matrices that have been measured, so that joints share their ancestors' products.
    measured: HashMap<NodeId, Matrix4<f64>>,
}

impl<'a> Frame<'a> {
    fn new(base: NodeRef<'a>) -> Self {
        let ancestors: Vec<NodeRef<'a>> = base.first_ancestors().collect();
        Self {
            levels: ancestors.iter().map(|node| node.id()).zip(0..).collect(),
            ancestors,
            to_ancestor: vec![Matrix4::identity()],
            measured: HashMap::new(),
        }
    }

    /// Returns the matrix from a node's frame to this frame, or a zero matrix if this frame is
    /// singular. Adds the nodes that the result depends on to `nodes_read`.
    fn matrix_of(&mut self, node: NodeRef<'a>, nodes_read: &mut Vec<NodeId>) -> Matrix4<f64> {
        // Climb to a node whose matrix is known, or else to world space.
        let mut climbed = Vec::new();
        let mut known = None;
        let mut level = self.ancestors.len();
        for ancestor in node.first_ancestors() {
            known = self.measured.get(&ancestor.id()).copied();
            level = self.levels.get(&ancestor.id()).copied().unwrap_or(level);
            if known.is_some() || level < self.ancestors.len() {
                break;
            }
            climbed.push(ancestor);
        }

        let mut matrix = known.unwrap_or_else(|| self.inverse_to_ancestor(level, nodes_read));
        for node in climbed.into_iter().rev() {
            matrix *= node.local_matrix();
            self.measured.insert(node.id(), matrix);
            nodes_read.push(node.id());
        }
        matrix
    }

    fn inverse_to_ancestor(&mut self, level: usize, nodes_read: &mut Vec<NodeId>) -> Matrix4<f64> {
        for below in self.to_ancestor.len() - 1..level {
            let node = self.ancestors[below];
            self.to_ancestor
                .push(node.local_matrix() * self.to_ancestor[below]);
            nodes_read.push(node.id());
        }
        let inverse = InverseAffine::new(&self.to_ancestor[level]);
        inverse.map(|inverse| inverse.matrix()).unwrap_or_default()
    }
}
