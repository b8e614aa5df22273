//! Turns the joints of skins into skeletons and bones.
//!
//! OSG moves a vertex to `G⁻¹ · Σ wᵢ Bᵢ Iᵢ · G · v`. A bone's matrix `B` is measured from the
//! nearest skeleton above the mesh, through a chain that must consist of bones. `G` is the matrix
//! from the mesh to that skeleton, which OSG measures only once.
//!
//! Where it can, the lowest node above both a mesh and its joints becomes the skeleton, and the
//! nodes from there down to the joints become bones. Any other mesh is bound to copies of its
//! joints (`bone_copies.rs`).

use std::collections::{HashMap, HashSet};
use std::io;

use nalgebra::Matrix4;
use osgish_core::{AnimationPathCallback, NodeId, NodeKind, NodeRef, Skin};

use super::clips::matrix_error;
use super::stacks::Stack;
use super::{Bone, Callback, Planner, Role};

/// The largest relative difference between two matrices that counts as the rounding of a file's
/// `f32` numbers.
const MAX_MATRIX_NOISE: f64 = 1e-6;

/// The largest relative difference at which two meshes share a bone's inverse bind matrix.
const MAX_BIND_DIFFERENCE: f64 = 1e-12;

/// The skinned drawables that must have the same skeleton.
pub(super) struct Meshes<'a> {
    /// A geode that is the only parent of the drawables, or else the one drawable.
    pub(super) top: NodeRef<'a>,
    pub(super) skins: Vec<(NodeRef<'a>, &'a Skin)>,
}

/// The nodes that take part in binding some [`Meshes`] to a skeleton in the scene.
struct Binding<'a> {
    bones: Vec<NodeRef<'a>>,
    /// The matrix from the skeleton's frame to the meshes'.
    inverse_mesh_matrix: Matrix4<f64>,
}

impl<'a> Planner<'a> {
    pub(super) fn plan_skins(&mut self) -> io::Result<()> {
        let mut pending: Vec<(Option<NodeRef<'a>>, Meshes<'a>)> = self
            .tree
            .nodes()
            .filter_map(Meshes::at)
            .map(|meshes| (self.lowest_skeleton(&meshes), meshes))
            .collect();
        if pending.is_empty() {
            return Ok(());
        }
        for name in self.tree.nodes().filter_map(NodeRef::name) {
            self.bone_names.reserve(name);
        }

        // A node between a skeleton and its bones or meshes cannot be another skeleton. Higher
        // skeletons are therefore chosen first, and they take over the meshes of such nodes.
        pending.sort_by_key(|(skeleton, _)| skeleton.map(|node| self.tree.index(node)));
        let mut owners: HashMap<NodeId, NodeRef<'a>> = HashMap::new();
        for (lowest, meshes) in pending {
            let skeleton = lowest.map(|node| owners.get(&node.id()).copied().unwrap_or(node));
            let binding = skeleton.and_then(|skeleton| self.try_binding(&meshes, skeleton));
            let Some((skeleton, binding)) = skeleton.zip(binding) else {
                self.bind_to_copies(&meshes)?;
                continue;
            };
            let to_meshes = self.path_below(skeleton, meshes.top);
            for node in to_meshes.chain(binding.bones.iter().copied()) {
                owners.insert(node.id(), skeleton);
            }
            self.bind_in_place(&meshes, skeleton, &binding);
        }
        self.name_bones();
        Ok(())
    }

    /// Returns the lowest node that is above the meshes and their joints, and at or above the
    /// frames in which the joints are measured. Returns `None` if there is no such node.
    fn lowest_skeleton(&self, meshes: &Meshes<'a>) -> Option<NodeRef<'a>> {
        let mut lowest = self.tree.parent(meshes.top)?;
        for joint in meshes.skins.iter().flat_map(|(_, skin)| skin.joints()) {
            let parent = self.tree.parent(self.tree.get(joint.node)?)?;
            lowest = self.tree.common_ancestor(lowest, parent);
            if let Some(base) = joint.skeleton {
                lowest = self.tree.common_ancestor(lowest, self.tree.get(base)?);
            }
        }
        Some(lowest)
    }

    /// Returns the binding to `skeleton`, or `None` if OSG would not pose the meshes as we do.
    fn try_binding(&self, meshes: &Meshes<'a>, skeleton: NodeRef<'a>) -> Option<Binding<'a>> {
        // OSG divides by the skeleton's own matrix when it measures `G`.
        if !can_be_matrix_transform(skeleton) || self.stack_or_default(skeleton).starts_singular() {
            return None;
        }
        let mesh_matrix = self.fixed_matrix(skeleton, meshes.top)?;

        let mut bones = Vec::new();
        let mut seen = HashSet::new();
        for (_, skin) in &meshes.skins {
            // The skin's offset must be what takes the joints from their frame to the mesh's.
            let bases: HashSet<Option<NodeId>> =
                skin.joints().map(|joint| joint.skeleton).collect();
            for base in bases {
                let base = self.tree.get(base.unwrap_or(meshes.top.id()))?;
                let base_matrix = self.fixed_matrix(skeleton, base)?;
                if !is_near(mesh_matrix * skin.offset(), base_matrix) {
                    return None;
                }
            }
            for joint in skin.joints() {
                let chain = self.path_below(skeleton, self.tree.get(joint.node)?);
                bones.extend(chain.take_while(|node| seen.insert(node.id())));
            }
        }
        let inverse_mesh_matrix = mesh_matrix.try_inverse()?;
        bones.iter().copied().all(can_be_bone).then_some(Binding {
            bones,
            inverse_mesh_matrix,
        })
    }

    /// Returns the matrix from a node's frame to an ancestor's, or `None` if that can change, or if
    /// it depends on the path or the eye.
    fn fixed_matrix(&self, ancestor: NodeRef<'a>, node: NodeRef<'a>) -> Option<Matrix4<f64>> {
        let mut product = Matrix4::identity();
        for node in self.path_below(ancestor, node) {
            let matrix = node.world_matrix(&Matrix4::identity());
            let is_animated =
                |stack: &Stack| stack.is_driven() || !is_near(stack.rest_matrix(), matrix);
            if node.parents().len() != 1
                || node.is_absolute()
                || node.camera_node().is_some()
                || self.moves_by_itself(node)
                || self.stacks.get(&node.id()).is_some_and(is_animated)
            {
                return None;
            }
            product = matrix * product;
        }
        Some(product)
    }

    /// Returns `node` and its ancestors that are below `top`.
    fn path_below(
        &self,
        top: NodeRef<'a>,
        node: NodeRef<'a>,
    ) -> impl Iterator<Item = NodeRef<'a>> + use<'a> {
        let path = self.tree.path_up(node);
        path.take_while(move |node| node.id() != top.id())
    }

    fn bind_in_place(&mut self, meshes: &Meshes<'a>, skeleton: NodeRef<'a>, binding: &Binding<'a>) {
        self.plan.node_mut(skeleton).role = Some(Role::Skeleton);
        let mut bones = HashMap::new();
        for &node in &binding.bones {
            bones.insert(node.id(), self.make_bone(node));
        }
        for &(drawable, skin) in &meshes.skins {
            for joint in skin.joints() {
                let inverse_bind = joint.inverse_bind * binding.inverse_mesh_matrix;
                let bone = self.bind(bones[&joint.node], inverse_bind, drawable);
                self.plan.node_mut(drawable).joint_bones.push(Some(bone));
            }
        }
    }

    /// Makes a node a bone, unless it is one, and returns the bone's index.
    fn make_bone(&mut self, node: NodeRef<'_>) -> usize {
        if let Some(Role::Bone(bone)) = self.plan.node(node).role {
            return bone;
        }
        self.warn_if_skins_cannot_follow(node);
        let bone = self.plan.bones.len();
        self.plan.bones.push(Bone {
            name: String::new(),
            inverse_bind: None,
            added_children: Vec::new(),
            added: None,
        });
        self.plan.node_mut(node).role = Some(Role::Bone(bone));
        bone
    }

    pub(super) fn warn_if_skins_cannot_follow(&mut self, node: NodeRef<'_>) {
        if self.moves_by_itself(node) {
            self.export.warn(
                "in OSG only clips move the bones of a skin, so the skin will not follow a path, a \
                 spin, a DOF joint or the eye",
            );
        }
    }

    /// Returns a bone that moves with `bone` and has this inverse bind matrix. A bone has only one
    /// such matrix, so each further matrix is put on an added child.
    pub(super) fn bind(&mut self, bone: usize, matrix: Matrix4<f64>, mesh: NodeRef<'_>) -> usize {
        let bones = &mut self.plan.bones;
        if matrix_error(*bones[bone].inverse_bind.get_or_insert(matrix), matrix)
            <= MAX_BIND_DIFFERENCE
        {
            return bone;
        }
        let child = self.add_bone(Stack::new(Vec::new()), "binding", mesh);
        self.plan.bones[child].inverse_bind = Some(matrix);
        self.plan.bones[bone].added_children.push(child);
        child
    }

    /// Adds a bone that is not in the scene, and returns its index. The manager of any tracks will
    /// be above `place`.
    pub(super) fn add_bone(&mut self, stack: Stack, name: &str, place: NodeRef<'_>) -> usize {
        let name = self.bone_names.take(name);
        let matrix = stack.rest_matrix();
        let callback = Callback::UpdateBone(self.name_stack(stack, &name, place));
        self.plan.bones.push(Bone {
            name,
            inverse_bind: None,
            added_children: Vec::new(),
            added: Some((matrix, callback)),
        });
        self.plan.bones.len() - 1
    }

    /// Names the bones that are in the scene. A bone keeps its node's name unless an earlier bone
    /// below the same outermost skeleton has it, because OSG also searches nested skeletons.
    fn name_bones(&mut self) {
        let mut scopes: HashMap<NodeId, NodeId> = HashMap::new();
        let mut taken = HashSet::new();
        for node in self.tree.nodes() {
            let role = self.plan.node(node).role;
            let parent = self.tree.parent(node);
            let inherited = parent.and_then(|parent| scopes.get(&parent.id()).copied());
            let Some(scope) = inherited.or((role == Some(Role::Skeleton)).then(|| node.id()))
            else {
                continue;
            };
            scopes.insert(node.id(), scope);
            if let Some(Role::Bone(bone)) = role {
                self.plan.bones[bone].name = match node.name() {
                    Some(name) if taken.insert((scope, name)) => name.into(),
                    name => self.bone_names.take(name.unwrap_or("bone")),
                };
            }
        }
    }
}

impl<'a> Meshes<'a> {
    /// Returns the meshes whose top node is `top`, if there are any.
    fn at(top: NodeRef<'a>) -> Option<Self> {
        let is_geode =
            |node: NodeRef<'_>| matches!(node.kind(), NodeKind::Geode(_) | NodeKind::Billboard(_));
        let belongs_to_geode =
            |node: &NodeRef<'_>| node.parents().len() == 1 && node.parents().all(is_geode);
        let with_skin = |node: NodeRef<'a>| Some((node, node.drawable()?.skin()?));

        let skins: Vec<_> = if is_geode(top) {
            let own = top.children().filter(belongs_to_geode);
            own.filter_map(with_skin).collect()
        } else {
            let is_root = top.id() == top.scene().root();
            let own = with_skin(top).filter(|_| is_root || !belongs_to_geode(&top));
            own.into_iter().collect()
        };
        (!skins.is_empty()).then_some(Self { top, skins })
    }
}

/// Returns whether a node can be written as a subclass of `osg::MatrixTransform` without a loss.
fn can_be_matrix_transform(node: NodeRef<'_>) -> bool {
    match node.kind() {
        // A path would start to move a group that became a transform.
        NodeKind::Group(_) => {
            node.user_bound().is_none() && node.update_callback::<AnimationPathCallback>().is_none()
        }
        NodeKind::Transform(transform) => transform.dof().is_none() && transform.auto().is_none(),
        _ => false,
    }
}

/// Returns whether OSG would find a node as a bone, and give it the node's matrix.
fn can_be_bone(node: NodeRef<'_>) -> bool {
    can_be_matrix_transform(node)
        && node.parents().len() == 1
        && !node.is_absolute()
        && !node.mask().is_empty()
}

fn is_near(a: Matrix4<f64>, b: Matrix4<f64>) -> bool {
    matrix_error(a, b) <= MAX_MATRIX_NOISE
}
