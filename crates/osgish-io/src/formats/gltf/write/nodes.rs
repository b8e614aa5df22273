//! Writes the node hierarchy.
//!
//! A glTF node lists the indices of its children, so the nodes are written in post-order.

use std::io;

use nalgebra::Matrix4;
use osgish_core::internal::InverseAffine;
use osgish_core::{Flow, Material, NodeKind, NodeMask, NodeRef, Scene, Visit, Visitor};
use serde::Serialize;
use serde_json::{Value, json};

use super::Writer;
use super::shear::factor_shear;
use crate::export::{Export, ExportedMaterial, SINGULAR_MATRIX_WARNING, apply_singular_matrix};
use crate::formats::gltf::extras::MASK_KEY;
use crate::import::Y_UP_TO_Z_UP;

const INACTIVE_NODES_WARNING: &str = "switched-off nodes, masked-out nodes, coarser levels of \
    detail and the children of camera nodes are left out";

/// The number of levels that osgish's glTF reader adds above a file's root nodes: a rotation from
/// y-up to z-up, and a group for the glTF scene.
const READER_ROOT_LEVELS: usize = 2;

/// Writes the nodes that a default traversal reaches, and returns the indices of the glTF scene's
/// root nodes.
pub(super) fn write_nodes(scene: &Scene, writer: &mut Writer<'_>) -> io::Result<Vec<usize>> {
    let mut visitor = NodeWriter {
        writer,
        stack: vec![OpenNode::new(Material::new(), Matrix4::identity())],
        result: Ok(()),
    };
    scene.accept(&mut visitor);
    visitor.result?;

    let root_nodes = visitor.stack.remove(0).json.children;
    if root_nodes.is_empty() {
        writer.export.warn(INACTIVE_NODES_WARNING);
        // Some readers reject a scene with no nodes, so write one empty node.
        return Ok(vec![writer.output.push("nodes", &NodeJson::default())?]);
    }
    Ok(root_nodes)
}

/// The visitor that writes the nodes.
struct NodeWriter<'a, 'b> {
    writer: &'a mut Writer<'b>,
    /// An entry for the glTF scene, followed by the nodes on the current path. The parent of a node
    /// at depth `d` is therefore `stack[d]`.
    stack: Vec<OpenNode>,
    /// The first error, which stops the traversal.
    result: io::Result<()>,
}

/// A node that the traversal has entered but not yet left.
struct OpenNode {
    json: NodeJson,
    /// The node's material, combined with the materials that it inherits.
    material: Material,
    /// The node's world matrix in the output file, before the scene is rotated from z-up to glTF's
    /// y-up. It leaves out any singular matrices on the node's path, because those are not written.
    world: Matrix4<f64>,
    child_rule: ChildRule,
    /// The primitives for this node's mesh. A drawable supplies its own, and a geode collects those
    /// of its drawables.
    primitives: Vec<Value>,
    /// The number of children that the traversal has entered.
    active_child_count: usize,
}

/// The way in which a node's children are written.
#[derive(Clone, Copy, PartialEq)]
enum ChildRule {
    /// Each child becomes a glTF node with the child's own local matrix.
    Plain,
    /// The node is a geode, and its drawables are merged into one mesh. A drawable that has a name,
    /// a mask or a matrix keeps a node of its own.
    MergeDrawables,
    /// Each child's local matrix is derived from its world matrix. This is needed below a node such
    /// as a billboard, which gives each child a separate matrix. It is also needed below a node
    /// whose own matrix is singular, and so was not written.
    DeriveMatrices,
}

/// An item of the document's `nodes` array.
#[derive(Default, Serialize)]
struct NodeJson {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extras: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    matrix: Option<[f64; 16]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mesh: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    children: Vec<usize>,
}

impl Visitor for NodeWriter<'_, '_> {
    fn enter_node(&mut self, visit: &Visit<'_>) -> Flow {
        self.result = self.open_node(visit);
        match self.result {
            Ok(()) => Flow::Continue,
            Err(_) => Flow::Stop,
        }
    }

    fn leave_node(&mut self, visit: &Visit<'_>) {
        if self.result.is_ok() {
            self.result = self.close_node(visit);
        }
    }
}

impl NodeWriter<'_, '_> {
    /// Pushes the visited node onto the stack, and writes its geometry if it has any.
    fn open_node(&mut self, visit: &Visit<'_>) -> io::Result<()> {
        let node = visit.node();
        let parent = &mut self.stack[visit.depth()];
        parent.active_child_count += 1;
        warn_of_kind_losses(node, self.writer.export);

        let material = node.material().unwrap_or(&parent.material);
        let mut open = OpenNode::new(material.inheriting(&parent.material), parent.world);
        open.json.name = node.name().map(String::from);
        if node.mask() != NodeMask::ALL {
            open.json.extras = Some(json!({ MASK_KEY: node.mask().bits() }));
        }

        // Find the node's matrix. A singular matrix is applied to the vertices instead.
        let mut matrix = Matrix4::identity();
        let mut geometry = node.geometry().cloned();
        if let Some(local) = local_matrix(visit, parent) {
            matrix = local;
            open.world = visit.matrix();
            open.child_rule = ChildRule::from_node(node);
        } else {
            open.child_rule = ChildRule::DeriveMatrices;
            if let Some(original) = node.geometry() {
                geometry = parent.world.try_inverse().and_then(|world_to_parent| {
                    apply_singular_matrix(original, &(world_to_parent * visit.matrix()))
                });
                if geometry.is_none() {
                    self.writer.export.warn(SINGULAR_MATRIX_WARNING);
                }
            }
        }

        // Write the geometry.
        if let Some(geometry) = &geometry {
            let appearance = ExportedMaterial::new(
                &open.material,
                geometry,
                &visit.matrix(),
                self.writer.export,
            );
            let written = self.writer.add_drawable(geometry, &appearance)?;
            matrix.prepend_translation_mut(&written.offset.unwrap_or_default());
            open.primitives = written.primitives;
        }

        // The root's matrix also rotates the scene to y-up.
        if visit.depth() == 0 {
            matrix = Y_UP_TO_Z_UP.transpose() * matrix;
        }
        open.json.matrix = (matrix != Matrix4::identity()).then(|| to_column_major(&matrix));
        self.stack.push(open);
        Ok(())
    }

    /// Pops the visited node, and either writes it or merges it into its parent.
    ///
    /// Merging removes the geodes, drawables and root groups that osgish's glTF reader adds. If
    /// those were written as nodes, every round trip would make the hierarchy deeper.
    fn close_node(&mut self, visit: &Visit<'_>) -> io::Result<()> {
        let mut open = self
            .stack
            .pop()
            .expect("a node is entered before it is left");
        let json = &mut open.json;
        let parent = &mut self.stack[visit.depth()];
        if open.active_child_count < visit.node().children().len() {
            self.writer.export.warn(INACTIVE_NODES_WARNING);
        }

        // A drawable with no name, mask or matrix adds its primitives to its geode's mesh.
        if parent.child_rule == ChildRule::MergeDrawables && json.is_plain_group() {
            parent.primitives.append(&mut open.primitives);
            return Ok(());
        }

        // If a geode has nothing but a mesh, the mesh moves to the parent, unless the parent
        // already has one.
        let is_plain_geode = open.child_rule == ChildRule::MergeDrawables
            && json.children.is_empty()
            && json.extras.is_none()
            && json.matrix.is_none();
        if is_plain_geode && !open.primitives.is_empty() && parent.json.mesh.is_none() {
            parent.json.mesh = self
                .writer
                .add_mesh(json.name.as_deref(), open.primitives)?;
            return Ok(());
        }

        // If a group is at the top of the scene and has nothing but children, those children
        // replace it.
        json.mesh = json.mesh.or(self.writer.add_mesh(None, open.primitives)?);
        let is_redundant_root = visit.depth() < READER_ROOT_LEVELS
            && parent.json.is_plain_group()
            && json.is_plain_group();
        if is_redundant_root && !json.children.is_empty() {
            parent.json.children.append(&mut json.children);
            return Ok(());
        }

        parent.json.children.push(open.json.write(self.writer)?);
        Ok(())
    }
}

impl OpenNode {
    fn new(material: Material, world: Matrix4<f64>) -> Self {
        Self {
            json: NodeJson::default(),
            material,
            world,
            child_rule: ChildRule::Plain,
            primitives: Vec::new(),
            active_child_count: 0,
        }
    }
}

impl ChildRule {
    fn from_node(node: NodeRef<'_>) -> Self {
        if node.has_child_matrices() {
            Self::DeriveMatrices
        } else if matches!(node.kind(), NodeKind::Geode(_)) {
            Self::MergeDrawables
        } else {
            Self::Plain
        }
    }
}

impl NodeJson {
    /// Returns whether the node has no properties other than its children.
    fn is_plain_group(&self) -> bool {
        self.name.is_none() && self.extras.is_none() && self.matrix.is_none() && self.mesh.is_none()
    }

    /// Adds the node to the output, and returns its index. A node whose matrix has shear is written
    /// as two nested nodes.
    fn write(mut self, writer: &mut Writer<'_>) -> io::Result<usize> {
        if let Some(matrix) = &self.matrix
            && let Some((outer, rotation)) = factor_shear(&Matrix4::from_column_slice(matrix))
        {
            let inner = Self {
                matrix: Some(to_column_major(&rotation)),
                mesh: self.mesh.take(),
                children: self.children,
                ..Self::default()
            };
            self.matrix = Some(to_column_major(&outer));
            self.children = vec![writer.output.push("nodes", &inner)?];
        }
        writer.output.push("nodes", &self)
    }
}

/// Returns the visited node's matrix relative to its parent, as that parent appears in the output.
/// Returns `None` if that matrix or the node's world matrix is singular.
fn local_matrix(visit: &Visit<'_>, parent: &OpenNode) -> Option<Matrix4<f64>> {
    let node = visit.node();
    let world = visit.matrix();
    let world_origin = InverseAffine::new(&world)?.world_origin;
    if parent.child_rule != ChildRule::DeriveMatrices && !node.is_absolute() {
        return Some(node.world_matrix(&Matrix4::identity()));
    }

    let world_to_parent = InverseAffine::new(&parent.world)?;
    let linear = world_to_parent.linear * world.fixed_view::<3, 3>(0, 0);
    let translation = world_to_parent.point(world_origin).coords;
    let local = linear.to_homogeneous().append_translation(&translation);
    InverseAffine::new(&local).is_some().then_some(local)
}

fn to_column_major(matrix: &Matrix4<f64>) -> [f64; 16] {
    std::array::from_fn(|index| matrix[index])
}

/// Warns if a node's kind has behaviour that a static glTF node cannot keep.
fn warn_of_kind_losses(node: NodeRef<'_>, export: &mut Export) {
    match node.kind() {
        NodeKind::Switch(_) | NodeKind::Sequence(_) | NodeKind::Lod(_) => {
            export.warn("switches, sequences and LODs are written as plain nodes");
        }
        NodeKind::Transform(transform) => {
            if transform.auto().is_some() || transform.dof().is_some() {
                export.warn(
                    "joints and camera-following transforms are written as fixed transforms, in \
                     their current pose",
                );
            } else if node.is_absolute() {
                export.warn("absolute transforms are written as relative ones");
            }
        }
        NodeKind::Billboard(_) => {
            export.warn("billboards are written in a fixed pose, facing the origin")
        }
        NodeKind::CameraNode(_) => export.warn("cameras are written as plain nodes"),
        NodeKind::External(_) => {
            if node.is_unloaded() {
                export.warn("linked files that are not loaded are left out");
            }
        }
        NodeKind::Group(_) | NodeKind::Geode(_) | NodeKind::Drawable(_) => {}
        // `Export::warn_of_lost_coordinate_systems` covers this kind.
        NodeKind::CoordinateSystem(_) => {}
        kind => export.warn_of_unsupported_kind(kind),
    }
}
