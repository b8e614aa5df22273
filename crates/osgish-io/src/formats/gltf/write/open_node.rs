//! A node that is being written, and the rules by which it is placed in or merged into its parent.

use std::io;

use nalgebra::Matrix4;
use osgish_core::internal::InverseAffine;
use osgish_core::{Material, NodeKind, NodeMask, NodeRef, Visit};

use super::Writer;
use super::mesh::GltfMesh;
use super::node::GltfNode;
use crate::formats::gltf::extras::ExtrasOwner;

/// The number of levels that osgish's glTF reader adds above a file's root nodes: a rotation from
/// y-up to z-up, and a group for the glTF scene.
const READER_ROOT_LEVELS: usize = 2;

/// A node that the traversal has entered but not yet left.
pub(super) struct OpenNode {
    pub(super) gltf: GltfNode,
    /// The node's material, combined with the materials that it inherits.
    pub(super) material: Material,
    /// The node's world matrix in the output file, before the scene is rotated from z-up to glTF's
    /// y-up. It leaves out any singular matrices on the node's path that are not written.
    pub(super) world: Matrix4<f64>,
    pub(super) child_rule: ChildRule,
    /// The node's mesh. A drawable supplies its own, and a geode collects those of its drawables.
    pub(super) mesh: GltfMesh,
    /// The number of children that the traversal has entered.
    pub(super) active_child_count: usize,
    /// Whether a skin refers to the node, which must then not be merged into another.
    pub(super) is_joint: bool,
    /// Whether `world` is singular, because a singular matrix on the path had to be written.
    pub(super) is_collapsed: bool,
}

/// The way in which a node's children are written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ChildRule {
    /// Each child becomes a glTF node with the child's own local matrix.
    Plain,
    /// The node is a geode, and its drawables are merged into one mesh. A drawable that has a name,
    /// extras, a matrix, or a different skin or morph keeps a node of its own.
    MergeDrawables,
    /// Each child's local matrix is derived from its world matrix. This is needed below a node such
    /// as a billboard, which gives each child a separate matrix. It is also needed below a node
    /// whose own matrix is singular, and so was not written.
    DeriveMatrices,
}

impl OpenNode {
    /// Returns the visited node's matrix relative to this node, its parent, as that is written.
    /// Returns `None` if that matrix or the node's world matrix is singular.
    pub(super) fn child_matrix(&self, visit: &Visit<'_>) -> Option<Matrix4<f64>> {
        let node = visit.node();
        let world = visit.matrix();
        let world_origin = InverseAffine::new(&world)?.world_origin;
        if self.child_rule != ChildRule::DeriveMatrices && !node.is_absolute() {
            return Some(node.world_matrix(&Matrix4::identity()));
        }

        let world_to_parent = InverseAffine::new(&self.world)?;
        let linear = world_to_parent.linear * world.fixed_view::<3, 3>(0, 0);
        let translation = world_to_parent.point(world_origin).coords;
        let local = linear.to_homogeneous().append_translation(&translation);
        InverseAffine::new(&local).is_some().then_some(local)
    }

    /// Merges the node into its parent if nothing is lost by that, and returns whether it did.
    /// `stack` has an entry for the glTF scene, followed by the node's ancestors.
    ///
    /// Merging removes the geodes, drawables and root groups that osgish's glTF reader adds. If
    /// those were written as nodes, every round trip would make the hierarchy deeper.
    pub(super) fn merge(
        &mut self,
        visit: &Visit<'_>,
        stack: &mut [Self],
        writer: &mut Writer<'_>,
    ) -> io::Result<bool> {
        let node = visit.node();
        let parent = &mut stack[visit.depth()];
        let gltf = &mut self.gltf;
        let owner = node.data::<ExtrasOwner>().copied();

        // A plain drawable adds its primitives to its geode's mesh.
        if parent.child_rule == ChildRule::MergeDrawables && gltf.is_plain_group() {
            if parent.mesh.primitives.is_empty() {
                parent.mesh.deformation = self.mesh.deformation.clone();
            }
            let fits = parent.mesh.deformation == self.mesh.deformation;
            if fits {
                parent.mesh.primitives.append(&mut self.mesh.primitives);
            }
            return Ok(fits || self.mesh.primitives.is_empty());
        }

        // If a geode has nothing but a mesh, the mesh moves to the parent, unless the parent
        // already has one.
        let has_mesh = !self.mesh.primitives.is_empty();
        let is_plain_geode = self.child_rule == ChildRule::MergeDrawables
            && gltf.children.is_empty()
            && gltf.is_group()
            && (gltf.extras.is_none() || owner == Some(ExtrasOwner::Mesh))
            && node.mask() == NodeMask::ALL;
        if is_plain_geode && has_mesh && parent.gltf.mesh.is_none() {
            let mesh = std::mem::take(&mut self.mesh);
            parent.gltf.mesh = writer.add_mesh(mesh, node.name(), gltf.extras.take())?;
            return Ok(true);
        }

        // If a group is at the top of the scene and has nothing but children, those children
        // replace it. The group that was made for a glTF scene becomes the scene again.
        let is_top_group = visit.depth() < READER_ROOT_LEVELS
            && (visit.depth() == 0 || parent.gltf.is_plain_group())
            && gltf.is_group()
            && !has_mesh
            && !gltf.children.is_empty();
        let is_only_child = || node.parents().all(|parent| parent.children().len() == 1);
        let is_scene = is_top_group && owner == Some(ExtrasOwner::Scene) && is_only_child();
        if !(is_scene || is_top_group && gltf.is_plain_group()) {
            return Ok(false);
        }
        parent.gltf.children.append(&mut gltf.children);
        if is_scene {
            stack[0].gltf.name = gltf.name.take();
            stack[0].gltf.extras = gltf.extras.take();
        }
        Ok(true)
    }
}

impl Default for OpenNode {
    fn default() -> Self {
        Self {
            gltf: GltfNode::default(),
            material: Material::new(),
            world: Matrix4::identity(),
            child_rule: ChildRule::Plain,
            mesh: GltfMesh::default(),
            active_child_count: 0,
            is_joint: false,
            is_collapsed: false,
        }
    }
}

impl ChildRule {
    pub(super) fn from_node(node: NodeRef<'_>) -> Self {
        if node.has_child_matrices() {
            Self::DeriveMatrices
        } else if matches!(node.kind(), NodeKind::Geode(_)) {
            Self::MergeDrawables
        } else {
            Self::Plain
        }
    }
}
