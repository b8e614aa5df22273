//! Linear blend skinning: the joints of a skin, and their weights for each vertex.

use std::sync::Arc;

use nalgebra::Matrix4;

use crate::error::AnimationError;
use crate::id::NodeId;

/// The binding of a mesh's vertices to a skeleton, for linear blend skinning.
///
/// A joint (a bone) is an ordinary [`Transform`](crate::Transform) in the scene. However it is
/// moved, the mesh follows, and a child of the joint is carried along with it. A vertex `v` moves
/// to `Σ wᵢ · Jᵢ · Iᵢ · v`, where `Jᵢ` maps joint `i`'s frame to the drawable's, and `Iᵢ` is the
/// joint's inverse bind matrix. If a joint or one of its ancestors has several parents, the first
/// parent counts.
///
/// Joints that are not in the scene are dropped, and each vertex's weights `wᵢ` are then divided by
/// their sum. A vertex without any weight stays where it is.
///
/// ```
/// # use osgish_core::{Drawable, Geometry, Joint, Matrix4, Scene, Skin, Transform};
/// let mut scene = Scene::new();
/// let tip = scene.add(scene.root(), Transform::default())?;
/// let sail = Geometry::new([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 3.0]], [[0, 1, 2]])?;
/// let weights = [vec![], vec![], vec![(0, 1.0)]];
/// let skin = Skin::new([Joint::new(tip, Matrix4::identity())], weights)?;
/// scene.add(scene.root(), Drawable::new(sail).with_skin(skin)?)?;
///
/// *scene.node_mut(tip)?.transform_mut()? = Transform::from_translation([0.0, 0.0, 2.0]);
/// assert_eq!(scene.root_node().bounding_box().map(|bounds| bounds.max.z), Some(5.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "RigGeometry", alias = "VertexInfluenceMap")]
pub struct Skin {
    joints: Arc<[Joint]>,
    influences: Arc<Influences>,
    offset: Matrix4<f64>,
}

/// The joints and weights of all the vertices, in compressed sparse row form.
#[derive(Debug, PartialEq)]
struct Influences {
    /// The start of each vertex's entries, followed by the total number of entries.
    starts: Vec<usize>,
    entries: Vec<(usize, f64)>,
}

/// One joint of a [`Skin`].
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "Bone")]
#[non_exhaustive]
pub struct Joint {
    /// The node whose frame the vertices follow.
    pub node: NodeId,
    /// The matrix that maps the mesh's vertices into the joint's frame.
    #[doc(alias = "InvBindMatrixInSkeletonSpace")]
    pub inverse_bind: Matrix4<f64>,
    /// The node in whose frame the joint's matrix is measured, as osgAnimation measures a bone in
    /// its skeleton's frame. The default, `None`, measures it in the drawable's frame, as in glTF.
    #[doc(alias = "Skeleton")]
    pub skeleton: Option<NodeId>,
}

impl Joint {
    /// Creates a joint that is measured in the drawable's frame.
    pub fn new(node: NodeId, inverse_bind: Matrix4<f64>) -> Self {
        Self {
            node,
            inverse_bind,
            skeleton: None,
        }
    }
}

impl Skin {
    /// Creates a skin. `weights` has a list for each vertex, of pairs of an index into `joints` and
    /// a weight. Pairs whose weight is 0 are dropped.
    ///
    /// # Errors
    /// Fails if an index is out of range, or if a weight is negative or not finite.
    pub fn new(
        joints: impl IntoIterator<Item = Joint>,
        weights: impl IntoIterator<Item = impl IntoIterator<Item = (usize, f64)>>,
    ) -> Result<Self, AnimationError> {
        let joints: Arc<[Joint]> = joints.into_iter().collect();
        let joint_count = joints.len();
        let mut starts = vec![0];
        let mut entries = Vec::new();
        for (vertex, pairs) in weights.into_iter().enumerate() {
            for (joint, weight) in pairs.into_iter().filter(|&(_, weight)| weight != 0.0) {
                if joint >= joint_count {
                    return Err(AnimationError::JointOutOfRange {
                        vertex,
                        joint,
                        joint_count,
                    });
                }
                if !(weight > 0.0 && weight.is_finite()) {
                    return Err(AnimationError::BadWeight { vertex });
                }
                entries.push((joint, weight));
            }
            starts.push(entries.len());
        }
        Ok(Self {
            joints,
            influences: Arc::new(Influences { starts, entries }),
            offset: Matrix4::identity(),
        })
    }

    /// Sets a fixed matrix that is applied to each skinned vertex last. For joints that have a
    /// [`skeleton`](Joint::skeleton), it maps the skeleton's frame to the drawable's.
    #[must_use]
    #[doc(alias = "getInvMatrixFromSkeletonToGeometry")]
    pub fn with_offset(self, offset: Matrix4<f64>) -> Self {
        Self { offset, ..self }
    }

    /// Returns the matrix that is applied to each skinned vertex last. The default is the identity.
    pub fn offset(&self) -> Matrix4<f64> {
        self.offset
    }

    /// Returns the joints.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = &Joint> + Clone {
        self.joints.iter()
    }

    /// Returns the number of vertices that the skin has weights for.
    pub fn vertex_count(&self) -> usize {
        self.influences.starts.len() - 1
    }

    /// Returns a vertex's pairs of a joint's index and a weight. The weights need not sum to 1.
    pub fn weights(&self, vertex: usize) -> impl ExactSizeIterator<Item = (usize, f64)> + Clone {
        let Influences { starts, entries } = &*self.influences;
        let range = match starts.get(vertex..) {
            Some(&[start, end, ..]) => start..end,
            _ => 0..0,
        };
        entries[range].iter().copied()
    }

    /// Replaces the id of each joint and skeleton with `new_id(id)`.
    pub fn remap_nodes(&mut self, new_id: &dyn Fn(NodeId) -> NodeId) {
        for joint in Arc::make_mut(&mut self.joints) {
            joint.node = new_id(joint.node);
            joint.skeleton = joint.skeleton.map(new_id);
        }
    }
}
