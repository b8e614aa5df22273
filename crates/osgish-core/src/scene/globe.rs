//! The globe that gives a scene its up direction, wherever it lies in the graph.
//!
//! The scene lists its coordinate system nodes that have an ellipsoid, so the search looks only at
//! those nodes and their ancestors. The result is cached until one of them is edited or relinked.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::OnceLock;

use nalgebra::{Matrix4, Point3, Unit, Vector3};

use super::{NodeRef, Scene, with_ancestors};
use crate::id::NodeId;
use crate::math::{Ellipsoid, InverseAffine, direction, linear_part, transform_point};
use crate::node::{CoordinateSystem, NodeKind};

/// A planet in a scene: a [`CoordinateSystem`] node with an ellipsoid, and its place in the world.
/// See [`Scene::globe`].
///
/// ```
/// # use osgish_core::{CoordinateSystem, Ellipsoid, Point3, Scene, Transform, Vector3};
/// let mut scene = Scene::with_root(Transform::from_translation([0.0, -7e6, 0.0]));
/// scene.add(scene.root(), CoordinateSystem::new().with_ellipsoid(Ellipsoid::WGS84))?;
///
/// let globe = scene.globe().unwrap();
/// assert!((*globe.up_at(Point3::origin()) - Vector3::y()).norm() < 1e-9);
/// # Ok::<(), osgish_core::SceneError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Globe {
    node: NodeId,
    ellipsoid: Ellipsoid,
    matrix: Matrix4<f64>,
    /// The inverse of `matrix`, or `None` if that is the identity.
    to_ecef: Option<Matrix4<f64>>,
    is_ambiguous: bool,
}

impl Globe {
    /// Returns the coordinate system node.
    pub fn node(&self) -> NodeId {
        self.node
    }

    /// Returns the node's ellipsoid.
    pub fn ellipsoid(&self) -> Ellipsoid {
        self.ellipsoid
    }

    /// Returns the matrix from the globe's Earth-centred, Earth-fixed coordinates to world space.
    pub fn matrix(&self) -> Matrix4<f64> {
        self.matrix
    }

    /// Returns the centre of the planet, in world space.
    pub fn center(&self) -> Point3<f64> {
        transform_point(&self.matrix, Point3::origin())
    }

    /// Returns the up direction at a point. Both are in world space.
    #[doc(alias = "computeLocalUpVector")]
    pub fn up_at(&self, point: Point3<f64>) -> Unit<Vector3<f64>> {
        let Some(to_ecef) = &self.to_ecef else {
            return self.ellipsoid.up_at(point);
        };
        let up = self.ellipsoid.up_at(transform_point(to_ecef, point));
        direction(linear_part(to_ecef).tr_mul(&up)).unwrap_or(up)
    }

    /// Returns whether the scene shows a second globe, with another ellipsoid or in another place.
    /// Up then comes from the first globe, even near the second.
    pub fn is_ambiguous(&self) -> bool {
        self.is_ambiguous
    }

    /// Returns the globe of a node, or `None` if the node has no ellipsoid or `matrix` is singular.
    fn new(node: NodeRef<'_>, matrix: Matrix4<f64>) -> Option<Self> {
        let to_ecef = if matrix == Matrix4::identity() {
            None
        } else {
            Some(InverseAffine::new(&matrix)?.matrix())
        };
        Some(Self {
            node: node.id(),
            ellipsoid: node.coordinate_system()?.ellipsoid()?,
            matrix,
            to_ecef,
            is_ambiguous: false,
        })
    }
}

/// A scene's coordinate system nodes that have an ellipsoid, and the result of the search.
#[derive(Clone, Debug, Default)]
pub(super) struct Globes {
    nodes: BTreeSet<NodeId>,
    search: OnceLock<Box<Search>>,
}

#[derive(Clone, Debug)]
struct Search {
    globe: Option<Globe>,
    /// The nodes whose settings, masks and parents the result depends on.
    watched: HashSet<NodeId>,
}

impl Globes {
    /// Lists or unlists a node that is new or has a new kind.
    #[inline]
    pub(super) fn check(&mut self, id: NodeId, kind: &NodeKind) {
        if matches!(kind, NodeKind::CoordinateSystem(system) if system.ellipsoid().is_some()) {
            self.nodes.insert(id);
            self.clear_search();
        } else {
            self.remove(id);
        }
    }

    #[inline]
    pub(super) fn remove(&mut self, id: NodeId) {
        self.nodes.remove(&id);
        self.dirty(id);
    }

    /// Clears the result of the search if it depends on a node.
    #[inline]
    pub(super) fn dirty(&mut self, id: NodeId) {
        if (self.search.get()).is_some_and(|search| search.watched.contains(&id)) {
            self.clear_search();
        }
    }

    #[inline]
    pub(super) fn has_searched(&self) -> bool {
        self.search.get().is_some()
    }

    pub(super) fn clear_search(&mut self) {
        self.search.take();
    }
}

impl Scene {
    /// Returns the globe that gives the scene its up direction, or `None` if the scene is flat.
    ///
    /// This is the first coordinate system node with an ellipsoid, in depth-first order from the
    /// root. It may lie below groups and transforms of the application's own. It does not count if
    /// a switch or an empty mask hides it, or if it lies below a camera node or below another
    /// coordinate system. To learn of a second globe, call [`Globe::is_ambiguous`].
    #[inline]
    pub fn globe(&self) -> Option<&Globe> {
        if self.globes.nodes.is_empty() {
            return None;
        }
        let search = self.globes.search.get_or_init(|| self.search_for_globe());
        search.globe.as_ref()
    }

    fn search_for_globe(&self) -> Box<Search> {
        self.require_move_hooks();
        let root = self.root_node();
        if let Some(globe) = Globe::new(root, Matrix4::identity()) {
            return Box::new(Search {
                globe: Some(globe),
                watched: HashSet::new(),
            });
        }

        let watched = with_ancestors(self.globes.nodes.iter().map(|&id| self.expect_node(id)));
        let mut children: HashMap<NodeId, Vec<(usize, NodeId)>> = HashMap::new();
        for &child in &watched {
            for link in self.slots[child.key].parents.iter() {
                let index = self.slots[link.to.key].children.index_of(link.serial);
                let index = index.expect("both of a link's nodes store the link");
                children.entry(link.to).or_default().push((index, child));
            }
        }
        let globe = first_globe(root, children);
        Box::new(Search { globe, watched })
    }
}

/// Searches depth first from `root`. `children` holds each node's children that lead to a globe,
/// with their indices.
fn first_globe(
    root: NodeRef<'_>,
    mut children: HashMap<NodeId, Vec<(usize, NodeId)>>,
) -> Option<Globe> {
    let blank = CoordinateSystem::new();
    let mut first: Option<Globe> = None;
    // Two different matrices for a node are enough to find an ambiguity. The limit keeps the search
    // linear, however many paths there are.
    let mut matrices: HashMap<NodeId, Vec<Matrix4<f64>>> = HashMap::new();
    let mut stack = vec![(root, Matrix4::identity())];
    while let Some((node, inherited)) = stack.pop() {
        let matrix = node.world_matrix(&inherited);
        let seen = matrices.entry(node.id()).or_default();
        if node.mask().is_empty() || seen.len() == 2 || seen.contains(&matrix) {
            continue;
        }
        seen.push(matrix);

        if let Some(globe) = Globe::new(node, matrix) {
            let first = first.get_or_insert(globe);
            first.is_ambiguous |= (first.ellipsoid, first.matrix) != (globe.ellipsoid, matrix);
        }
        let has_own_system = node
            .coordinate_system()
            .is_some_and(|system| *system != blank);
        if has_own_system || node.camera_node().is_some() {
            continue;
        }
        let children = children.entry(node.id()).or_default();
        children.sort_unstable();
        for &(index, child) in children.iter().rev() {
            if node.switch().is_none_or(|switch| switch.is_on(index)) {
                stack.push((root.scene.expect_node(child), matrix));
            }
        }
    }
    first
}
