//! The tree of nodes. Each is written on the way back up, when its children's indices are known.

use std::io;

use nalgebra::Matrix4;
use osgish_core::internal::InverseAffine;
use osgish_core::{Flow, Material, NodeKind, NodeMask, NodeRef, Scene, Visit, Visitor};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Writer, shear};
use crate::export::{ExportedMaterial, SINGULAR_MATRIX_WARNING, apply_singular_matrix};
use crate::formats::gltf::MASK_KEY;
use crate::import::Y_UP_TO_Z_UP;

const INACTIVE: &str =
    "what is switched off, masked out, coarser or in a camera's layer is left out";

/// Returns the nodes at the top.
pub(super) fn write(scene: &Scene, writer: &mut Writer<'_>) -> io::Result<Vec<usize>> {
    let mut tree = Tree {
        writer,
        path: vec![Open::new(Material::new(), Matrix4::identity())],
        outcome: Ok(()),
    };
    scene.accept(&mut tree);
    tree.outcome?;
    let tops = tree.path.remove(0).node.children;
    if tops.is_empty() {
        writer.export.warn(INACTIVE);
        // Not every reader takes a scene without nodes.
        return Ok(vec![writer.output.push("nodes", &Node::default())?]);
    }
    Ok(tops)
}

struct Tree<'a, 'b> {
    writer: &'a mut Writer<'b>,
    /// It starts with one that stands for the file's scene.
    path: Vec<Open>,
    outcome: io::Result<()>,
}

/// A node that has been entered and not left.
struct Open {
    node: Node,
    material: Material,
    /// What the matrices that are written come to, with z up.
    world: Matrix4<f64>,
    role: Role,
    /// Those of the drawables that need no node of their own.
    primitives: Vec<Value>,
    children_entered: usize,
}

/// What a node means to its children.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Group,
    Geode,
    Billboard,
    /// Its matrix has no inverse, so it is not written but applied to the vertices below it.
    Collapsed,
}

#[derive(Default, Serialize)]
struct Node {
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

impl Visitor for Tree<'_, '_> {
    fn enter_node(&mut self, visit: &Visit<'_>) -> Flow {
        self.outcome = self.enter(visit);
        match self.outcome {
            Ok(()) => Flow::Continue,
            Err(_) => Flow::Stop,
        }
    }

    fn leave_node(&mut self, visit: &Visit<'_>) {
        if self.outcome.is_ok() {
            self.outcome = self.leave(visit);
        }
    }
}

impl Tree<'_, '_> {
    fn enter(&mut self, visit: &Visit<'_>) -> io::Result<()> {
        let (node, parent) = (visit.node(), &mut self.path[visit.depth()]);
        parent.children_entered += 1;
        if let Some(message) = what_is_lost(node) {
            self.writer.export.warn(message);
        }
        let material = node.material().unwrap_or(&parent.material);
        let mut open = Open::new(material.inheriting(&parent.material), parent.world);
        open.node.name = node.name().map(String::from);
        let mask = Some(node.mask()).filter(|mask| *mask != NodeMask::ALL);
        open.node.extras = mask.map(|mask| json!({ MASK_KEY: mask.bits() }));

        let mut matrix = Matrix4::identity();
        let mut geometry = node.geometry().cloned();
        if let Some(local) = local_matrix(visit, parent) {
            (matrix, open.world, open.role) = (local, visit.matrix(), Role::of(node));
        } else {
            open.role = Role::Collapsed;
            let to_parent = parent.world.try_inverse();
            geometry = geometry.and_then(|geometry| {
                apply_singular_matrix(&geometry, &(to_parent? * visit.matrix()))
            });
            if node.geometry().is_some() && geometry.is_none() {
                self.writer.export.warn(SINGULAR_MATRIX_WARNING);
            }
        }
        if let Some(geometry) = &geometry {
            let look = ExportedMaterial::new(
                &open.material,
                geometry,
                &visit.matrix(),
                self.writer.export,
            );
            let stored = self.writer.drawable(geometry, &look)?;
            matrix.prepend_translation_mut(&stored.offset.unwrap_or_default());
            open.primitives = stored.primitives;
        }
        if visit.depth() == 0 {
            matrix = Y_UP_TO_Z_UP.transpose() * matrix;
        }
        open.node.matrix = (matrix != Matrix4::identity()).then(|| columns(&matrix));
        self.path.push(open);
        Ok(())
    }

    /// Leaves out the nodes that the reader makes by itself, or each conversion would add more.
    fn leave(&mut self, visit: &Visit<'_>) -> io::Result<()> {
        let mut open = self.path.pop().expect("it has been entered");
        let (node, parent) = (&mut open.node, &mut self.path[visit.depth()]);
        if open.children_entered < visit.node().children().len() {
            self.writer.export.warn(INACTIVE);
        }
        if parent.role == Role::Geode && node.is_blank() {
            parent.primitives.append(&mut open.primitives);
            return Ok(());
        }
        let is_only_a_mesh = open.role == Role::Geode
            && (node.children.is_empty() && node.extras.is_none() && node.matrix.is_none());
        if is_only_a_mesh && !open.primitives.is_empty() && parent.node.mesh.is_none() {
            parent.node.mesh = self.writer.mesh(node.name.as_deref(), open.primitives)?;
            return Ok(());
        }
        node.mesh = node.mesh.or(self.writer.mesh(None, open.primitives)?);
        let is_above_the_file = visit.depth() < 2 && parent.node.is_blank() && node.is_blank();
        if is_above_the_file && !node.children.is_empty() {
            parent.node.children.append(&mut node.children);
        } else {
            parent.node.children.push(open.node.write(self.writer)?);
        }
        Ok(())
    }
}

impl Open {
    fn new(material: Material, world: Matrix4<f64>) -> Self {
        Self {
            node: Node::default(),
            material,
            world,
            role: Role::Group,
            primitives: Vec::new(),
            children_entered: 0,
        }
    }
}

impl Role {
    fn of(node: NodeRef<'_>) -> Self {
        match node.kind() {
            NodeKind::Geode(_) => Self::Geode,
            NodeKind::Billboard(_) => Self::Billboard,
            _ => Self::Group,
        }
    }
}

impl Node {
    /// Whether it has nothing, or only children.
    fn is_blank(&self) -> bool {
        self.name.is_none() && self.extras.is_none() && self.matrix.is_none() && self.mesh.is_none()
    }

    fn write(mut self, writer: &mut Writer<'_>) -> io::Result<usize> {
        let matrix = self.matrix.map(|it| Matrix4::from_column_slice(&it));
        if let Some((outer, turn)) = matrix.as_ref().and_then(shear::factors) {
            let inner = Self {
                matrix: Some(columns(&turn)),
                mesh: self.mesh.take(),
                children: self.children,
                ..Self::default()
            };
            self.matrix = Some(columns(&outer));
            self.children = vec![writer.output.push("nodes", &inner)?];
        }
        writer.output.push("nodes", &self)
    }
}

/// What takes a node to its parent as that is written. `None` if nothing here can be hit.
fn local_matrix(visit: &Visit<'_>, parent: &Open) -> Option<Matrix4<f64>> {
    let (node, world) = (visit.node(), visit.matrix());
    let origin = InverseAffine::new(&world)?.world_origin;
    if matches!(parent.role, Role::Group | Role::Geode) && !node.is_absolute() {
        return Some(node.world_matrix(&Matrix4::identity()));
    }
    let to_parent = InverseAffine::new(&parent.world)?;
    let linear = to_parent.linear * world.fixed_view::<3, 3>(0, 0);
    let local = (linear.to_homogeneous()).append_translation(&to_parent.point(origin).coords);
    InverseAffine::new(&local).map(|_| local)
}

fn columns(matrix: &Matrix4<f64>) -> [f64; 16] {
    std::array::from_fn(|at| matrix[at])
}

fn what_is_lost(node: NodeRef<'_>) -> Option<&'static str> {
    Some(match node.kind() {
        NodeKind::Switch(_) | NodeKind::Sequence(_) | NodeKind::Lod(_) => {
            "switches, sequences and LODs are written as plain nodes"
        }
        NodeKind::Transform(it) if it.auto().is_some() || it.dof().is_some() => {
            "joints and transforms that follow the camera are written as they stand"
        }
        NodeKind::Transform(_) if node.is_absolute() => {
            "absolute transforms are written as relative ones"
        }
        NodeKind::Billboard(_) => "billboards are written as they face the origin",
        NodeKind::CameraNode(_) => "cameras are written as plain nodes",
        NodeKind::External(_) if node.is_unloaded() => "files that are not loaded are left out",
        _ => return None,
    })
}
