use std::collections::VecDeque;

use fastrand::Rng;
use osgish::{Geometry, LineSegment, NodeId, Scene, Transform, Vector3, demo};

/// One mesh of 2,000,000 triangles, 2 km square.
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

/// Segments between random points of the scene's box.
pub(crate) fn sight_lines(scene: &Scene, count: usize) -> Vec<LineSegment> {
    let bounds = scene.root_node().bounding_box().unwrap();
    let mut random = Rng::with_seed(1);
    let mut point = || bounds.min + (bounds.max - bounds.min).map(|size| size * random.f64());
    (0..count)
        .map(|_| LineSegment::new(point(), point()))
        .collect()
}

/// Ten thousand instances of one tower, 20 m apart in one group.
pub(crate) struct City {
    pub(crate) scene: Scene,
    lots: Vec<NodeId>,
    unlinked: VecDeque<NodeId>,
    random: Rng,
}

impl City {
    pub(crate) fn new() -> Self {
        let town = demo::town();
        let mut drawables = town
            .root_node()
            .children()
            .flat_map(|block| block.children());
        let tower = drawables.find(|node| node.name() == Some("tower")).unwrap();
        let mut scene = Scene::new();
        let tower = scene.insert(tower.geometry().unwrap().clone());
        let lots = (0..10_000).map(|lot| {
            let place = [lot % 100, lot / 100, 0].map(|step| 20.0 * f64::from(step));
            let lot = scene
                .add(scene.root(), Transform::from_translation(place))
                .unwrap();
            scene.link(lot, tower).unwrap();
            lot
        });
        let lots = lots.collect();
        Self {
            scene,
            lots,
            unlinked: VecDeque::new(),
            random: Rng::with_seed(2),
        }
    }

    /// Moves a tower by up to 2 m each way.
    pub(crate) fn wander(&mut self) {
        let step = self.anywhere(4.0) - Vector3::new(2.0, 2.0, 0.0);
        let transform = self.any_transform();
        transform.set_matrix(transform.matrix().append_translation(&step));
    }

    /// Moves a tower to anywhere in the city.
    pub(crate) fn teleport(&mut self) {
        let place = self.anywhere(2000.0);
        *self.any_transform() = Transform::from_translation(place);
    }

    /// Unlinks a tower, and links the one that was unlinked a hundred turns ago.
    pub(crate) fn relink(&mut self) {
        let (root, lot) = (
            self.scene.root(),
            self.lots.swap_remove(self.random.usize(..self.lots.len())),
        );
        self.scene.unlink(root, lot).unwrap();
        self.unlinked.push_front(lot);
        if self.unlinked.len() > 100 {
            let lot = self.unlinked.pop_back().unwrap();
            self.scene.link(root, lot).unwrap();
            self.lots.push(lot);
        }
    }

    fn anywhere(&mut self, side: f64) -> Vector3<f64> {
        Vector3::new(self.random.f64(), self.random.f64(), 0.0) * side
    }

    fn any_transform(&mut self) -> &mut Transform {
        let lot = self.lots[self.random.usize(..self.lots.len())];
        self.scene.node_mut(lot).unwrap().transform_mut().unwrap()
    }
}

/// What a peer with no scene graph is given.
#[allow(dead_code, reason = "it is for the races")]
pub(crate) fn as_one_mesh(scene: &Scene) -> Scene {
    let mut corners = Vec::new();
    for (node, matrix) in scene.root_node().instances(Default::default()) {
        let own = node
            .geometry()
            .into_iter()
            .flat_map(|mesh| mesh.triangles().flatten().filter_map(|at| mesh.vertex(at)));
        corners.extend(own.map(|corner| matrix.transform_point(&corner)));
    }
    let triangles = (0..corners.len() as u32)
        .step_by(3)
        .map(|at| [at, at + 1, at + 2]);
    Scene::with_root(Geometry::new(corners, triangles).unwrap())
}
