//! A snapshot of the moving object that a walker (a character controller) stands on.

use std::iter::once;

use nalgebra::Matrix4;
use osgish_core::internal::{Checkpoint, PathKey};
use osgish_core::{NodeId, NodeRef, Scene};

use super::Motion;

/// The number of matrix hashes that a platform stores. Each transform above the platform's drawable
/// gets one hash, lowest first. If there are more transforms than hashes, the highest transforms
/// share the last hash.
const HASH_COUNT: usize = 8;

/// A moving platform: a snapshot of an object, such as a lift, that can carry a walker.
///
/// The snapshot holds the object's identity and its matrix at the time when the walker touched it.
/// In a [`Scene`], any drawable under a transform can act as a platform.
#[derive(Clone, Debug)]
#[doc(alias = "MovingPlatform")]
pub struct Platform {
    /// The local-to-world matrix when the snapshot was taken.
    pub(crate) matrix: Matrix4<f64>,
    key: PlatformKey,
    /// The point in the scene's edit history at which the snapshot was taken.
    pub(super) checkpoint: Checkpoint,
}

/// The identity of a platform.
#[derive(Clone, Debug)]
enum PlatformKey {
    /// An id chosen by a custom implementation of `SolidWorld`.
    Custom(u64),
    /// An instance of a drawable in a scene.
    Instance {
        path: PathKey,
        /// Hashes of the matrices on the path, lowest first. Comparing the hashes of two snapshots
        /// shows which transforms have changed.
        matrix_hashes: [u64; HASH_COUNT],
    },
}

impl Platform {
    /// Creates a platform for your own [`SolidWorld`](crate::SolidWorld), from an id of your choice
    /// and the platform's local-to-world matrix.
    pub fn new(id: u64, matrix: Matrix4<f64>) -> Self {
        Self {
            matrix,
            key: PlatformKey::Custom(id),
            checkpoint: Checkpoint::default(),
        }
    }

    /// Returns the id that was passed to [`new`](Self::new), or `None` for a platform in a scene.
    pub fn id(&self) -> Option<u64> {
        match self.key {
            PlatformKey::Custom(id) => Some(id),
            PlatformKey::Instance { .. } => None,
        }
    }

    /// Takes a snapshot of the instance at `path`. Returns `None` if the path has no transform.
    #[doc(hidden)]
    pub fn from_path(path: &PathKey, scene: &Scene) -> Option<Self> {
        let mut matrix: Option<Matrix4<f64>> = None;
        let mut matrix_hashes = [0; HASH_COUNT];
        for (level, node) in transforms_on_path(path, scene).enumerate() {
            let local = node.world_matrix(&Matrix4::identity());
            let hash = &mut matrix_hashes[hash_index(level)];
            *hash = local.iter().fold(*hash, add_to_hash);
            matrix = Some(matrix.map_or(local, |below| local * below));
            if node.is_absolute() {
                break;
            }
        }

        Some(Self {
            matrix: matrix?,
            key: PlatformKey::Instance {
                path: path.clone(),
                matrix_hashes,
            },
            checkpoint: scene.checkpoint(),
        })
    }

    /// Takes a new snapshot of this platform. Returns `None` if the platform is not in the scene.
    pub(super) fn current(&self, scene: &Scene) -> Option<Self> {
        match &self.key {
            PlatformKey::Instance { path, .. } if path.is_valid(scene) => {
                Self::from_path(path, scene)
            }
            _ => None,
        }
    }

    /// Returns the highest transform on the platform's path that has changed since the snapshot.
    /// Everything under that transform has moved together with the platform.
    pub(super) fn highest_moved_transform(&self, scene: &Scene) -> Option<NodeId> {
        let current = self.current(scene)?;
        let (path, old_hashes) = self.instance()?;
        let (_, new_hashes) = current.instance()?;

        transforms_on_path(path, scene)
            .enumerate()
            .filter(|&(level, _)| old_hashes[hash_index(level)] != new_hashes[hash_index(level)])
            .last()
            .map(|(_, node)| node.id())
    }

    /// Returns how a platform that is still in the scene has moved since a checkpoint.
    pub(crate) fn motion(&self, scene: &Scene, since: &Checkpoint) -> Option<Motion> {
        let (path, _) = self.instance()?;
        Motion::new(nodes_on_path(path, scene), since)
    }

    /// Returns whether a platform that is still in the scene has teleported since the snapshot.
    pub(crate) fn has_teleported(&self, scene: &Scene) -> bool {
        self.instance().is_some_and(|(path, _)| {
            nodes_on_path(path, scene).any(|node| node.has_teleported(&self.checkpoint))
        })
    }

    /// Returns the path and the matrix hashes of a platform in a scene.
    fn instance(&self) -> Option<(&PathKey, &[u64; HASH_COUNT])> {
        match &self.key {
            PlatformKey::Instance {
                path,
                matrix_hashes,
            } => Some((path, matrix_hashes)),
            PlatformKey::Custom(_) => None,
        }
    }
}

/// Returns the nodes on `path`, from the drawable up to the root.
pub(super) fn nodes_on_path<'a>(
    path: &PathKey,
    scene: &'a Scene,
) -> impl Iterator<Item = NodeRef<'a>> {
    once(path.bottom())
        .chain(path.links_up(scene).map(|link| link.to))
        .filter_map(|id| scene.node(id).ok())
}

/// Returns the nodes on `path` that contribute a matrix, from the drawable up to the root.
fn transforms_on_path<'a>(path: &PathKey, scene: &'a Scene) -> impl Iterator<Item = NodeRef<'a>> {
    nodes_on_path(path, scene).filter(|node| node.has_matrix())
}

/// Returns the product of the transforms on `path`.
pub(super) fn world_matrix(path: &PathKey, scene: &Scene) -> Matrix4<f64> {
    Platform::from_path(path, scene).map_or(Matrix4::identity(), |platform| platform.matrix)
}

/// Returns the index of the hash that covers a transform. Level 0 is the lowest transform.
fn hash_index(level: usize) -> usize {
    level.min(HASH_COUNT - 1)
}

/// Mixes a number into a hash by rotating, XORing and multiplying, in the manner of FxHash.
fn add_to_hash(hash: u64, number: &f64) -> u64 {
    /// 2⁶⁴ divided by the golden ratio.
    const MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;
    (hash.rotate_left(29) ^ number.to_bits()).wrapping_mul(MULTIPLIER)
}
