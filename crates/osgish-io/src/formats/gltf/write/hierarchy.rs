//! Writes the node hierarchy.
//!
//! A glTF node lists the indices of its children, so the nodes are written in post-order.

use std::io;

use nalgebra::{Matrix4, Vector3};
use osgish_core::{Flow, NodeRef, Scene, Visit, Visitor};

use super::Writer;
use super::frames::{FrameId, WORLD};
use super::losses::warn_of_kind_losses;
use super::mesh::GltfMesh;
use super::node::GltfNode;
use super::open_node::{ChildRule, OpenNode};
use crate::export::{ExportedMaterial, SINGULAR_MATRIX_WARNING, apply_singular_matrix};
use crate::import::Y_UP_TO_Z_UP;

const INACTIVE_NODES_WARNING: &str = "switched-off nodes, masked-out nodes, coarser levels of \
    detail and the children of camera nodes are left out";

/// Writes the nodes that a default traversal reaches. Returns a group that stands for the glTF
/// scene, with its name, extras and root nodes.
pub(super) fn write_nodes(scene: &Scene, writer: &mut Writer<'_>) -> io::Result<GltfNode> {
    let mut visitor = NodeWriter {
        writer,
        scene,
        stack: vec![OpenNode::default()],
        path: Vec::new(),
        result: Ok(()),
    };
    scene.accept(&mut visitor);
    visitor.result?;

    let mut top = visitor.stack.remove(0).gltf;
    if top.children.is_empty() {
        writer.export.warn(INACTIVE_NODES_WARNING);
        // Some readers reject a scene with no nodes, so write one empty node.
        top.children = vec![writer.add_node(GltfNode::default())?.outer];
    }
    Ok(top)
}

/// The visitor that writes the nodes.
struct NodeWriter<'a, 'b> {
    writer: &'a mut Writer<'b>,
    scene: &'a Scene,
    /// An entry for the glTF scene, followed by the nodes on the current path. The parent of a node
    /// at depth `d` is therefore `stack[d]`.
    stack: Vec<OpenNode>,
    /// The [live](super::motion::Motion::live_nodes) nodes on the current path, with their frames.
    /// They come before all the other nodes of the path.
    path: Vec<(NodeRef<'a>, FrameId)>,
    /// The first error, which stops the traversal.
    result: io::Result<()>,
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
        let node = self.scene.node(visit.node().id());
        let node = node.expect("a visited node is in the scene");
        let parent = &mut self.stack[visit.depth()];
        parent.active_child_count += 1;
        warn_of_kind_losses(node, self.writer.export);

        let motion = &self.writer.motion;
        let material = node.material().unwrap_or(&parent.material);
        let mut open = OpenNode {
            material: material.inheriting(&parent.material),
            world: parent.world,
            is_joint: motion.joints.contains(&node.id()),
            ..OpenNode::default()
        };
        open.gltf.name = node.name().map(String::from);
        open.gltf.extras = self.writer.extras.get(node, self.writer.export);
        open.gltf.chain = motion.transforms.get(&node.id()).cloned();
        let is_live = motion.live_nodes.contains(&node.id());
        if is_live {
            let parent_frame = self.path.last().map_or(WORLD, |&(_, frame)| frame);
            let frame = self.writer.frames.below(parent_frame, node);
            self.path.push((node, frame));
        }

        // Find the node's matrix. A singular matrix is applied to the vertices instead, unless
        // motion needs it or may undo it.
        let mut matrix = Matrix4::identity();
        let is_deformed = is_live && self.writer.keeps_deformer(node);
        let mut geometry = match node.drawable() {
            Some(drawable) if is_deformed => Some(drawable.base_geometry().clone()),
            _ => node.geometry().cloned(),
        };
        let local = parent.child_matrix(visit);
        open.is_collapsed = local.is_none() && (is_live || parent.is_collapsed);
        if local.is_some() || open.is_collapsed {
            if open.gltf.chain.is_none() {
                matrix = local.unwrap_or_else(|| node.world_matrix(&matrix));
            } else if node.is_absolute() {
                matrix = parent.world.try_inverse().unwrap_or(matrix);
            }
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

        // Write the geometry. A skin undoes the vertices' offset itself.
        if let Some(geometry) = &geometry {
            let appearance = ExportedMaterial::new(
                &open.material,
                geometry,
                &visit.matrix(),
                self.writer.export,
            );
            let written = self.writer.add_drawable(geometry, &appearance)?;
            let offset = written.offset.unwrap_or_default();
            open.mesh.primitives = written.primitives;
            if is_deformed && !open.mesh.primitives.is_empty() {
                self.deform(node, &mut open.mesh, offset)?;
            }
            if open.mesh.deformation.skin.is_none() {
                matrix.prepend_translation_mut(&offset);
            }
        }

        // The root's matrix also rotates the scene to y-up.
        if visit.depth() == 0 {
            matrix = Y_UP_TO_Z_UP.transpose() * matrix;
        }
        open.gltf.set_matrix(matrix);
        self.stack.push(open);
        Ok(())
    }

    /// Gives a mesh the morph and the skin of the drawable at the end of the path.
    fn deform(
        &mut self,
        node: NodeRef<'_>,
        mesh: &mut GltfMesh,
        vertex_offset: Vector3<f64>,
    ) -> io::Result<()> {
        let written = self.writer.add_deformer(node, &mut mesh.primitives)?;
        mesh.deformation.morph = written.morph.map(|(_, morph)| morph);
        let skin = node.drawable().and_then(|drawable| drawable.skin());
        let Some((skin, influences)) = skin.zip(written.influences) else {
            return Ok(());
        };

        // The vertices that follow no joint follow the nearest transform, or else the root.
        let mut still_frame = None;
        if influences.has_still_vertices {
            let mut nodes = self.path.iter().map(|(node, _)| node);
            let depth = nodes.rposition(|node| node.transform().is_some());
            let depth = depth.unwrap_or(0);
            still_frame = Some(self.path[depth].1);
            if let Some(holder) = self.stack.get_mut(depth + 1) {
                holder.is_joint = true;
            }
        }
        let index = self
            .writer
            .add_skin(skin, &self.path, vertex_offset, still_frame)?;
        mesh.deformation.skin = Some(index);
        Ok(())
    }

    /// Pops the visited node, and either writes it or merges it into its parent.
    fn close_node(&mut self, visit: &Visit<'_>) -> io::Result<()> {
        let node = visit.node();
        let mut open = self
            .stack
            .pop()
            .expect("a node is entered before it is left");
        let frame = self.path.get(visit.depth()).map(|&(_, frame)| frame);
        self.path.truncate(visit.depth());
        if open.active_child_count < node.children().len() {
            self.writer.export.warn(INACTIVE_NODES_WARNING);
        }
        if !open.is_joint && open.merge(visit, &mut self.stack, self.writer)? {
            return Ok(());
        }

        if open.gltf.mesh.is_none() {
            open.gltf.mesh = self.writer.add_mesh(open.mesh, None, None)?;
        }
        let written = self.writer.add_node(open.gltf)?;
        self.stack[visit.depth()].gltf.children.push(written.outer);
        // A drawable's glTF node may have the offset of its vertices, and so a different frame.
        if let Some(frame) = frame.filter(|_| node.drawable().is_none()) {
            self.writer.frames.frames[frame].written_node = Some(written.inner);
        }
        Ok(())
    }
}
