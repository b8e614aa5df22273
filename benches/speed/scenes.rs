//! The generated scenes and segments that the `speed`, parry and rapier benchmarks share.

use std::collections::VecDeque;

use fastrand::Rng;
use osgish::{Geometry, LineSegment, NodeId, Scene, Transform, Traversal, Vector3, demo};

/// The number of towers that [`City::relink`] keeps out of the graph.
const MAX_UNLINKED_TOWERS: usize = 100;

/// Returns a terrain that is one mesh of 2,000,000 triangles, 2 km along each side.
pub(crate) fn terrain() -> Scene {
    const SIDE: u32 = 1001;
    let vertices = (0..SIDE * SIDE).map(|i| {
        let [x, y] = [i % SIDE, i / SIDE].map(|step| 2.0 * step as f32 - 1000.0);
        let height =
            30.0 * (x / 170.0).sin() * (y / 230.0).cos() + 2.0 * ((x + 2.0 * y) / 31.0).sin();
        [x, y, height].map(f64::from)
    });
    let cells = (0..SIDE * (SIDE - 1)).filter(|i| i % SIDE < SIDE - 1);
    let triangles = cells.flat_map(|i| [[i, i + 1, i + SIDE], [i + 1, i + SIDE + 1, i + SIDE]]);
    Scene::with_root(Geometry::new(vertices, triangles).unwrap())
}

/// Returns segments between random points in the scene's AABB.
pub(crate) fn random_segments(scene: &Scene, count: usize) -> Vec<LineSegment> {
    let bounds = scene.root_node().bounding_box().unwrap();
    let mut rng = Rng::with_seed(1);
    let mut random_point = || bounds.min + (bounds.max - bounds.min).map(|size| size * rng.f64());
    (0..count)
        .map(|_| LineSegment::new(random_point(), random_point()))
        .collect()
}

/// A scene with 10,000 instances of one tower, 20 m apart and all in one group.
pub(crate) struct City {
    pub(crate) scene: Scene,
    /// The transforms of the towers that are in the graph.
    linked: Vec<NodeId>,
    /// The transforms of the towers that are out of the graph, with the most recently unlinked at
    /// the front.
    unlinked: VecDeque<NodeId>,
    rng: Rng,
}

impl City {
    pub(crate) fn new() -> Self {
        let town = demo::town();
        let town_tower = town
            .root_node()
            .children()
            .flat_map(|block| block.children())
            .find(|node| node.name() == Some("tower"))
            .unwrap();

        let mut scene = Scene::new();
        let tower = scene.insert(town_tower.geometry().unwrap().clone());
        let mut linked = Vec::new();
        for index in 0..10_000 {
            let position = [index % 100, index / 100, 0].map(|step| 20.0 * f64::from(step));
            let transform = Transform::from_translation(position);
            let transform = scene.add(scene.root(), transform).unwrap();
            scene.link(transform, tower).unwrap();
            linked.push(transform);
        }
        Self {
            scene,
            linked,
            unlinked: VecDeque::new(),
            rng: Rng::with_seed(2),
        }
    }

    /// Moves a random tower by up to 2 m along x and along y.
    pub(crate) fn wander(&mut self) {
        let offset = self.random_in_square(4.0) - Vector3::new(2.0, 2.0, 0.0);
        let transform = self.random_transform();
        transform.set_matrix(transform.matrix().append_translation(&offset));
    }

    /// Moves a random tower to a random position in the city.
    pub(crate) fn teleport(&mut self) {
        let position = self.random_in_square(2000.0);
        *self.random_transform() = Transform::from_translation(position);
    }

    /// Unlinks a random tower, and links the tower that was unlinked 100 calls ago.
    pub(crate) fn relink(&mut self) {
        let root = self.scene.root();
        let index = self.rng.usize(..self.linked.len());
        let tower = self.linked.swap_remove(index);
        self.scene.unlink(root, tower).unwrap();
        self.unlinked.push_front(tower);

        if self.unlinked.len() > MAX_UNLINKED_TOWERS {
            let oldest = self.unlinked.pop_back().unwrap();
            self.scene.link(root, oldest).unwrap();
            self.linked.push(oldest);
        }
    }

    /// Returns a horizontal vector whose x and y are between 0 and `side`.
    fn random_in_square(&mut self, side: f64) -> Vector3<f64> {
        Vector3::new(self.rng.f64(), self.rng.f64(), 0.0) * side
    }

    fn random_transform(&mut self) -> &mut Transform {
        let id = self.linked[self.rng.usize(..self.linked.len())];
        self.scene.node_mut(id).unwrap().transform_mut().unwrap()
    }
}

/// Merges a scene's triangles into one world-space mesh, for a library that has no scene graph.
#[allow(dead_code, reason = "only the parry and rapier benchmarks use this")]
pub(crate) fn merge_meshes(scene: &Scene) -> Scene {
    let mut vertices = Vec::new();
    for (node, matrix) in scene.root_node().instances(Traversal::default()) {
        let Some(mesh) = node.geometry() else {
            continue;
        };
        for index in mesh.triangles().flatten() {
            vertices.push(matrix.transform_point(&mesh.vertex(index).unwrap()));
        }
    }
    let triangles = (0..vertices.len() as u32)
        .step_by(3)
        .map(|i| [i, i + 1, i + 2]);
    Scene::with_root(Geometry::new(vertices, triangles).unwrap())
}
