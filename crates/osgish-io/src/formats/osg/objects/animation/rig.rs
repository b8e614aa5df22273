//! Builds the skin of an `osgAnimation::RigGeometry`.
//!
//! OSG moves a vertex to `G⁻¹ · Σ wᵢ Bᵢ Iᵢ · G · v`. `B` is the product of a bone's matrix and
//! those of the unbroken chain of bones above it, and `I` is its inverse bind matrix. `G` is the
//! matrix from the mesh to the nearest skeleton above it, at the first update.
//!
//! A shared rig has one pose, as in OSG. Its first path in the file decides the skeleton and `G`.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use nalgebra::Matrix4;
use osgish_core::{AnimationPathCallback, Joint, NodeId, NodeRef, Scene, Skin};

use super::{FirstMatrices, IN_SCENE, latest_first};
use crate::Place;
use crate::error::Result;
use crate::formats::osg::objects::geometry::StoredGeometry;
use crate::import::Import;

/// The pairs of a vertex's index and a weight, for each bone's name.
pub(crate) type Influences = BTreeMap<String, Vec<(i32, f64)>>;

/// The fields that a `RigGeometry` adds to a geometry.
#[derive(Default)]
pub(crate) struct RigBuilder {
    pub(crate) influences: Influences,
    /// The drawable that has the unposed geometry.
    pub(crate) source: Option<NodeId>,
}

/// The skeletons, bones and rigs of a file.
#[derive(Default)]
pub(crate) struct Rigs {
    pub(crate) skeletons: HashSet<NodeId>,
    /// The inverse bind matrix of each bone.
    pub(crate) bones: HashMap<NodeId, Matrix4<f64>>,
    /// The drawables that are waiting for their skins.
    pub(crate) pending: Vec<(NodeId, Rig)>,
}

/// The weights of a drawable, and the geometry that they refer to.
pub(crate) struct Rig {
    pub(crate) influences: Influences,
    pub(crate) source: Rc<StoredGeometry>,
    pub(crate) place: Place,
}

/// The nearest skeleton above a node, and the matrix from the node's frame to the skeleton's.
type Mount = (NodeId, Matrix4<f64>);

/// The joints of a skeleton's bones, by name.
type JointsByName = HashMap<String, Joint>;

impl Rigs {
    /// Gives each rig below `root` its skin.
    pub(super) fn bind(
        &self,
        root: NodeId,
        first_matrices: &FirstMatrices,
        import: &mut Import,
    ) -> Result<()> {
        if self.pending.is_empty() {
            return Ok(());
        }
        let mounts = self.mounts(root, first_matrices, &import.scene);
        let mut joints_by_skeleton = HashMap::new();
        let mut frames = HashMap::new();
        for (id, rig) in &self.pending {
            let Some(&(skeleton, to_skeleton)) = mounts.get(id) else {
                if import.scene.node(*id).is_ok() {
                    let message = "a skin is skipped, since there is no skeleton above it";
                    import.warn(rig.place.clone(), message);
                }
                continue;
            };
            let joints = match joints_by_skeleton.entry(skeleton) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    entry.insert(self.joints(skeleton, &mut frames, &rig.place, import)?)
                }
            };
            let Some(skin) = rig.build_skin(joints, to_skeleton, import)? else {
                continue;
            };

            let drawable = import.scene.node(*id).ok().and_then(NodeRef::drawable);
            let drawable = drawable.expect("a rig is a drawable").clone();
            let skinned = drawable
                .with_skin(skin)
                .expect("the skin has weights for each vertex");
            let mut node = import.scene.node_mut(*id).expect(IN_SCENE);
            node.set_kind(skinned).expect("the node is a drawable");
        }
        Ok(())
    }

    /// Returns the mount of each drawable, along its first path that has a skeleton.
    fn mounts(
        &self,
        root: NodeId,
        first_matrices: &FirstMatrices,
        scene: &Scene,
    ) -> HashMap<NodeId, Mount> {
        let mut mounts = HashMap::new();
        let mut visited = HashSet::new();
        let mut stack = vec![(scene.node(root).expect(IN_SCENE), None::<Mount>)];
        while let Some((node, mut mount)) = stack.pop() {
            if !visited.insert((node.id(), mount.is_some())) {
                continue;
            }
            if self.skeletons.contains(&node.id()) {
                mount = Some((node.id(), Matrix4::identity()));
            } else if let Some((skeleton, matrix)) = &mut mount {
                *matrix *= first_matrix(node, first_matrices);
                if node.drawable().is_some() {
                    mounts.insert(node.id(), (*skeleton, *matrix));
                }
            }
            stack.extend(node.children().rev().map(|child| (child, mount)));
        }
        mounts
    }

    /// Returns the joints of the bones below a skeleton. OSG searches only through bones and other
    /// skeletons, so it misses a bone that is below any other node.
    fn joints(
        &self,
        skeleton: NodeId,
        frames: &mut HashMap<NodeId, NodeId>,
        place: &Place,
        import: &mut Import,
    ) -> Result<JointsByName> {
        let mut joints = JointsByName::new();
        let is_searched = |id: &NodeId| self.bones.contains_key(id) || self.skeletons.contains(id);
        for id in latest_first(skeleton, is_searched, place, import)? {
            let Some(&inverse_bind) = self.bones.get(&id) else {
                continue;
            };
            let bone = import.scene.node(id).expect(IN_SCENE);
            let mut joint = Joint::new(id, inverse_bind);
            joint.skeleton = Some(self.frame_of(bone, frames));
            let name = bone.name().unwrap_or_default().to_owned();
            import.charge_elements(place, super::ELEMENTS_PER_PART + name.len())?;
            joints.entry(name).or_insert(joint);
        }
        Ok(joints)
    }

    /// Returns the node in whose frame a bone is measured, which is its nearest ancestor that is
    /// not a bone. `frames` caches the results.
    fn frame_of(&self, bone: NodeRef<'_>, frames: &mut HashMap<NodeId, NodeId>) -> NodeId {
        let mut chain = Vec::new();
        let mut node = bone;
        while self.bones.contains_key(&node.id())
            && !frames.contains_key(&node.id())
            && let Some(parent) = node.parents().next()
        {
            chain.push(node.id());
            node = parent;
        }
        let frame = frames.get(&node.id()).copied().unwrap_or(node.id());
        frames.extend(chain.into_iter().map(|bone| (bone, frame)));
        frame
    }
}

impl Rig {
    /// Builds the skin, or warns and returns `None` if the mesh cannot be posed.
    fn build_skin(
        &self,
        joints_by_name: &JointsByName,
        to_skeleton: Matrix4<f64>,
        import: &mut Import,
    ) -> Result<Option<Skin>> {
        let place = &self.place;
        let is_finite = |matrix: &Matrix4<f64>| matrix.iter().all(|number| number.is_finite());
        let Some(from_skeleton) = to_skeleton.try_inverse().filter(is_finite) else {
            let message = "a skin is skipped, since the matrix from its skeleton has no inverse";
            import.warn(place.clone(), message);
            return Ok(None);
        };

        // Collect the weights by their index in the source's vertex array.
        let array = self.source.fields.vertices.array.as_ref();
        let array_length = array.map_or(0, |array| array.elements.len());
        let mut joints = Vec::new();
        let mut entries = Vec::new();
        for (name, influences) in &self.influences {
            let Some(joint) = joints_by_name.get(name) else {
                let message = "the weights of bones that are not in the skeleton are skipped";
                import.warn(place.clone(), message);
                continue;
            };
            for &(vertex, weight) in influences {
                match usize::try_from(vertex) {
                    Ok(vertex) if vertex < array_length && (0.0..=f64::MAX).contains(&weight) => {
                        entries.push((vertex, joints.len(), weight));
                    }
                    _ => import.warn(
                        place.clone(),
                        "a bone's weights are skipped where they are negative or not finite, or \
                         their vertex does not exist",
                    ),
                }
            }
            let mut joint = joint.clone();
            joint.inverse_bind *= to_skeleton;
            joints.push(joint);
        }
        entries.sort_by_key(|&(vertex, ..)| vertex);

        // The built geometry may have dropped or duplicated some of those vertices.
        let entries_of = |index: usize| {
            let start = entries.partition_point(|&(vertex, ..)| vertex < index);
            let end = entries.partition_point(|&(vertex, ..)| vertex <= index);
            &entries[start..end]
        };
        let per_vertex = self.source.array_indices().map(entries_of);
        for own in per_vertex.clone() {
            import.charge_elements(place, 1 + own.len())?;
        }
        let weights = per_vertex.map(|own| own.iter().map(|&(_, joint, weight)| (joint, weight)));
        let skin = Skin::new(joints, weights).expect("the joints and weights have been checked");
        Ok(Some(skin.with_offset(from_skeleton)))
    }
}

/// Returns a node's own matrix after the first update.
fn first_matrix(node: NodeRef<'_>, first_matrices: &FirstMatrices) -> Matrix4<f64> {
    let Some(transform) = node.transform() else {
        return Matrix4::identity();
    };
    let on_path = || {
        let path = node.update_callback::<AnimationPathCallback>()?;
        path.matrix_at(node.kind(), 0.0)
    };
    let stacked = first_matrices.get(&node.id()).copied();
    on_path().or(stacked).unwrap_or(transform.matrix())
}
