use nalgebra::Matrix4;
use osgish_core::internal::{Checkpoint, PathKey};
use osgish_core::{NodeId, NodeKind, NodeRef, Scene};

/// So many of the transforms over a surface are told apart. Any higher count as the last.
const MARKS: usize = 8;

/// Something that can move, as it was when a body touched it. A body that stands on it rides it.
///
/// In a scene, that is any drawable under a transform.
#[derive(Clone, Debug)]
pub struct Platform {
    pub(crate) matrix: Matrix4<f64>,
    name: Name,
    /// The moment of the scene at which it had that matrix.
    pub(super) checkpoint: Checkpoint,
}

#[derive(Clone, Debug)]
enum Name {
    Number(u64),
    /// With a mark of each transform's matrix, from the bottom, to tell later which have changed.
    Instance(PathKey, [u64; MARKS]),
}

impl Platform {
    /// A platform in a world of your own: your number for it, and its matrix from local to world.
    pub fn new(id: u64, matrix: Matrix4<f64>) -> Self {
        let name = Name::Number(id);
        Self {
            matrix,
            name,
            checkpoint: Checkpoint::default(),
        }
    }

    /// The number that it was made with; `None` if it is a scene's.
    pub fn id(&self) -> Option<u64> {
        match self.name {
            Name::Number(id) => Some(id),
            Name::Instance(..) => None,
        }
    }

    /// `None` if there is no transform on the path.
    pub(super) fn at_end_of(path: &PathKey, scene: &Scene) -> Option<Self> {
        let (mut matrix, mut marks) = (None, [0; MARKS]);
        for (level, node) in transforms_over(path, scene).enumerate() {
            let own = node.world_matrix(&Matrix4::identity());
            let mark = &mut marks[level.min(MARKS - 1)];
            *mark = own.iter().fold(*mark, mix);
            matrix = Some(matrix.map_or(own, |below| own * below));
            if node.is_absolute() {
                break;
            }
        }
        matrix.map(|matrix| Self {
            matrix,
            name: Name::Instance(path.clone(), marks),
            checkpoint: scene.checkpoint(),
        })
    }

    /// The same platform as it is now, if the scene has it.
    pub(super) fn now(&self, scene: &Scene) -> Option<Self> {
        match &self.name {
            Name::Instance(path, _) if path.is_valid(scene) => Self::at_end_of(path, scene),
            _ => None,
        }
    }

    /// The highest of its transforms that has changed since. All below that has moved with it.
    pub(super) fn mover(&self, scene: &Scene) -> Option<NodeId> {
        let (Name::Instance(path, then), Name::Instance(_, now)) =
            (&self.name, self.now(scene)?.name)
        else {
            return None;
        };
        let has_changed = |level: usize| then[level] != now[level];
        let changed = (transforms_over(path, scene).enumerate())
            .filter(|(level, _)| has_changed((MARKS - 1).min(*level)));
        changed.last().map(|(_, node)| node.id())
    }
}

/// From the bottom.
pub(super) fn transforms_over<'a>(
    path: &PathKey,
    scene: &'a Scene,
) -> impl Iterator<Item = NodeRef<'a>> {
    let nodes = (path.links_up(scene)).filter_map(|link| scene.node(link.to).ok());
    nodes.filter(|node| {
        matches!(
            node.kind(),
            NodeKind::Transform(_) | NodeKind::CameraNode(_)
        )
    })
}

fn mix(mark: u64, number: &f64) -> u64 {
    const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
    (mark.rotate_left(29) ^ number.to_bits()).wrapping_mul(ODD)
}
