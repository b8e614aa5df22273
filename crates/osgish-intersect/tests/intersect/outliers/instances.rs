use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fastrand::Rng;
use osgish_core::*;
use osgish_intersect::terrain::Position;
use osgish_intersect::*;

use super::{Counter, Part, check_against_brute_force};
use crate::brute_force::Point;
use crate::{assert_close, hits, jitter, ratios, scaling, under};

const MAGNITUDES: [f64; 17] = [
    1e6,
    1e8,
    1e10,
    1e12,
    1e14,
    1e16,
    1e20,
    3.4e38,
    1e60,
    1e80,
    1e100,
    1e155,
    1e200,
    1e300,
    f64::MAX,
    f64::INFINITY,
    f64::NAN,
];

/// A floor, and rows of cubes that stand over it three units apart.
struct Yard {
    scene: Scene,
    group: NodeId,
    cube: NodeId,
    parts: Vec<Part>,
}

impl Yard {
    fn new(side: u32, matrix: Matrix4<f64>) -> Self {
        let mut scene = Scene::new();
        let group = scene.add(scene.root(), Transform::new(matrix)).unwrap();
        let cube = scene.insert(Shape::cuboid([0.5; 3]).build().unwrap());
        let floor = HeightField::new(2, [-1.0; 4]).with_spacing([9.0, 9.0]);
        scene.add(group, floor.build().unwrap()).unwrap();
        for index in 0..side * side {
            let place = Point3::new(index % side, index / side, 0).cast::<f64>() * 3.0;
            let lot = scene
                .add(group, Transform::from_translation(place.coords))
                .unwrap();
            scene.link(lot, cube).unwrap();
        }
        let mut parts = Vec::new();
        scene.visit(Traversal::default(), |visit| {
            if let Some(geometry) = visit.node().geometry() {
                let in_world = |vertex| {
                    visit
                        .matrix()
                        .transform_point(&geometry.vertex(vertex).unwrap())
                };
                parts.extend(
                    geometry
                        .triangles()
                        .map(|triangle| triangle.map(in_world))
                        .enumerate(),
                );
            }
            Flow::Continue
        });
        Self {
            scene,
            group,
            cube,
            parts,
        }
    }

    fn add_cube(&mut self, matrix: Matrix4<f64>) -> NodeId {
        let body = self.scene.add(self.group, Transform::new(matrix)).unwrap();
        self.scene.link(body, self.cube).unwrap();
        body
    }

    fn set_matrix(&mut self, body: NodeId, matrix: Matrix4<f64>) {
        *self.scene.node_mut(body).unwrap().transform_mut().unwrap() = Transform::new(matrix);
    }

    fn check(&self, random: &mut Rng) {
        for _ in 0..3 {
            check_against_brute_force(&self.scene, &self.parts, Point::new(2.0, 2.0, 1.0), random);
        }
    }
}

/// Returns the matrices of a tumbling body that has been flung or blown up.
fn runaways(magnitude: f64, random: &mut Rng) -> [Matrix4<f64>; 3] {
    let turn = Matrix4::from_scaled_axis(jitter(random));
    let mut on_axis = Vector3::new(50.0, 50.0, 0.0);
    on_axis[random.usize(..3)] = if random.bool() { magnitude } else { -magnitude };
    [
        turn.append_translation(&on_axis),
        turn.append_translation(&(jitter(random) * magnitude)),
        turn * scaling(magnitude, magnitude, magnitude),
    ]
}

#[test]
fn a_runaway_instance_changes_no_answer_while_it_is_away_or_afterwards() {
    for (seed, magnitude) in (0..).zip(MAGNITUDES) {
        let random = &mut Rng::with_seed(seed);
        let tilt = Matrix4::from_scaled_axis(jitter(random) * 0.3) * scaling(1.2, 1.2, 1.2);
        for matrix in runaways(magnitude, random) {
            println!("seed {seed}: {matrix:?}");
            let mut yard = Yard::new(
                random.u32(0..4),
                if random.bool() {
                    tilt
                } else {
                    Matrix4::identity()
                },
            );
            let parked = Matrix4::new_translation(&Vector3::new(99.0, 99.0, 99.0));
            let body = yard.add_cube(if random.bool() { matrix } else { parked });
            for matrix in [None, Some(matrix), Some(parked), Some(matrix)] {
                if let Some(matrix) = matrix {
                    yard.set_matrix(body, matrix);
                }
                yard.check(random);
            }
            yard.scene.remove(body).unwrap();
            yard.check(random);
        }
    }
}

#[test]
fn runaway_instances_leave_the_others_culled() {
    let mut yard = Yard::new(40, Matrix4::identity());
    let random = &mut Rng::with_seed(1);
    let check = |scene: &Scene| {
        let calls = AtomicUsize::new(0);
        let count = |_: NodeRef<'_>| calls.fetch_add(1, Relaxed) < usize::MAX;
        let query = Query::new(scene).with_filter(&count);
        assert_eq!(
            query
                .ground_below([60.0, 60.0, 3.5])
                .map(|hit| hit.ratio().round()),
            Some(3.0)
        );
        assert_eq!(
            query
                .all_hits(LineSegment::new([60.1, 60.2, 3.0], [60.1, 60.2, -3.0]))
                .len(),
            2
        );
        assert!(calls.into_inner() < 50);
        let counter = Counter::count(scene, Point::new(60.0, 60.0, 0.0));
        assert!(counter.boxes.get() < 300, "{:?}", counter.boxes);
    };
    let mut bodies = Vec::new();
    for magnitude in MAGNITUDES.repeat(8) {
        bodies.push(yard.add_cube(runaways(magnitude, random)[random.usize(..2)]));
        check(&yard.scene);
        if bodies.len() % 10 == 1 {
            check(&yard.scene.clone());
        }
    }
    for body in bodies {
        yard.scene.remove(body).unwrap();
        check(&yard.scene);
    }
}

#[test]
fn a_runaway_instance_is_found_where_it_is_and_nowhere_else() {
    for height in [1e6, -1e6, 1e9, -1e9, 1e12, -1e12, 1e14, -1e14] {
        let mut yard = Yard::new(3, Matrix4::identity());
        yard.add_cube(Matrix4::new_translation(&Vector3::new(-20.0, 0.0, height)));
        let query = Query::new(&yard.scene);
        let at = |z: f64| Point::new(-20.1, 0.2, z);
        let is_near = |found: f64, expected: f64| (found - expected).abs() <= 1e-14 * height.abs();

        assert_eq!(
            hits(&yard.scene, LineSegment::new(at(height + 99.0), at(height))).len(),
            1
        );
        let ray = query.ray_hits(at(0.0), [0.0, 0.0, height], HitLimit::Nearest);
        assert!(is_near(ray[0].ratio(), height.abs() - 0.5));
        let nearest = query
            .closest_point(at(height + 8.5), f64::INFINITY)
            .unwrap();
        assert!(is_near(nearest.distance(), 8.0));

        let positions = [[-20.1, 0.2], [-30.0, 0.0], [1.5, 1.4]].map(Position::from);
        let answers = query.terrain().heights(&positions);
        let [roof, nothing, floor] =
            [0, 1, 2].map(|index| answers[index].surface().map(|ground| ground.point().z));
        assert!(
            is_near(roof.unwrap(), height + 0.5),
            "{roof:?} for {height:e}"
        );
        assert_eq!([nothing, floor], [None, Some(-1.0)]);
    }
}

#[test]
fn a_body_that_has_fallen_out_of_the_world_is_no_ground_beside_it() {
    for (seed, magnitude) in (0..).zip(MAGNITUDES) {
        for sign in [-1.0, 1.0] {
            let mut yard = Yard::new(2, Matrix4::identity());
            let turn = Matrix4::from_scaled_axis(jitter(&mut Rng::with_seed(seed)));
            yard.add_cube(turn.append_translation(&Vector3::new(-20.0, 0.0, sign * magnitude)));
            let query = Query::new(&yard.scene);
            assert_eq!(query.ground_below([-30.0, 0.0, 5.0]), None, "{magnitude:e}");
            let answers = query
                .terrain()
                .heights(&[[-30.0, 0.0].into(), [1.5, 1.4].into()]);
            assert_eq!(answers[0].surface(), None, "{magnitude:e}");
            assert_eq!(
                answers[1].surface().map(|ground| ground.point().z),
                Some(-1.0),
                "{magnitude:e}"
            );
        }
    }
}

#[test]
fn an_instance_stretched_through_the_scene_is_as_thin_as_it_was() {
    for magnitude in MAGNITUDES
        .into_iter()
        .filter(|&magnitude| magnitude < 1e301)
    {
        let mut yard = Yard::new(2, Matrix4::identity());
        yard.add_cube(
            scaling(magnitude, 1.0, 1.0).append_translation(&Vector3::new(0.0, 20.0, 0.0)),
        );
        let query = Query::new(&yard.scene);
        let point = Point::new(3.0, 20.2, 2.5);
        let nearest = query
            .closest_point(point, 9.0)
            .map(|touch| touch.distance());
        assert!(
            nearest.is_some_and(|distance| (distance - 2.0).abs() < 1e-9),
            "{nearest:?} at {magnitude:e}"
        );
        let landing = query
            .sweep(Capsule::sphere(point, 1.0), [0.0, 0.0, -2.0])
            .map(|touch| touch.hit().ratio());
        assert!(
            landing.is_some_and(|ratio| (ratio - 0.5).abs() < 1e-6),
            "{landing:?} at {magnitude:e}"
        );
        assert_eq!(
            query.sweep(Capsule::sphere(point, 1.0), [0.0, 4.0, -0.9]),
            None
        );
    }
}

#[test]
fn a_pick_with_no_far_plane_is_not_blinded() {
    let camera = Camera::perspective(Viewport::new(9.0, 9.0), 1.0, 0.1..f64::INFINITY).looking_at(
        [1.5, 1.4, 9.0],
        [1.5, 1.4, 0.0],
        [0.0, 1.0, 0.0],
    );
    for (seed, magnitude) in (0..).zip(MAGNITUDES) {
        for matrix in runaways(magnitude, &mut Rng::with_seed(seed)) {
            let mut yard = Yard::new(2, Matrix4::identity());
            yard.add_cube(matrix);
            let found = Query::new(&yard.scene).pick(&camera, [4.5, 4.5], 1.0);
            assert!(
                (found[0].world_point() - Point::new(1.5, 1.4, -1.0)).norm() < 1e-9,
                "{matrix:?}"
            );
        }
    }
}

#[test]
fn the_base_of_a_blown_up_instance_is_hit_only_where_it_is() {
    let cube = Shape::cuboid([0.5; 3]).build().unwrap();
    let standing = cube
        .map_vertices(|vertex| vertex + Vector3::new(0.1, 0.2, 0.5))
        .unwrap();
    for magnitude in MAGNITUDES
        .into_iter()
        .filter(|&magnitude| magnitude <= 1e100)
    {
        let scene = under(Matrix4::new_scaling(magnitude), standing.clone());
        let ratios_down_to =
            |z: f64| ratios(&scene, LineSegment::new([1.0, 2.0, 8.0], [2.0, 1.0, z]));
        assert_close(&ratios_down_to(-8.0), &[0.5]);
        assert_eq!(ratios_down_to(1e-6), [0.0; 0], "{magnitude:e}");
    }
}
