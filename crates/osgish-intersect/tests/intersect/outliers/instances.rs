//! Tests with an outlier instance, whose matrix has a huge or non-finite translation or scale.
//!
//! A physics simulation that diverges produces such matrices.

use std::sync::atomic::{AtomicUsize, Ordering};

use fastrand::Rng;
use osgish_core::*;
use osgish_intersect::terrain::Position;
use osgish_intersect::*;

use super::{CountingIntersector, ReferenceTriangle, check_against_brute_force};
use crate::brute_force::Point;
use crate::{
    assert_all_near, checked_hits, hit_ratios, random_vector, scaling, transformed_scene,
    translation,
};

/// The sizes of an outlier's translation or scale.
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

/// A scene with a floor at z = −1, and a square grid of unit cubes three units apart at z = 0.
struct CubeGrid {
    scene: Scene,
    /// The transform that is the parent of the floor and of all cube instances.
    parent: NodeId,
    /// The drawable that all cube instances share.
    cube: NodeId,
    /// The triangles of the floor and the grid, without the cubes from `add_cube`.
    triangles: Vec<ReferenceTriangle>,
}

impl CubeGrid {
    fn new(cubes_per_side: u32) -> Self {
        Self::transformed(cubes_per_side, Matrix4::identity())
    }

    fn transformed(cubes_per_side: u32, matrix: Matrix4<f64>) -> Self {
        let mut scene = Scene::new();
        let parent = scene.add(scene.root(), Transform::new(matrix)).unwrap();
        let cube = scene.insert(Shape::cuboid([0.5; 3]).build().unwrap());
        let floor = HeightField::new(2, [-1.0; 4]).with_spacing([9.0, 9.0]);
        scene.add(parent, floor.build().unwrap()).unwrap();
        for row in 0..cubes_per_side {
            for column in 0..cubes_per_side {
                let position = Vector3::new(column, row, 0).cast::<f64>() * 3.0;
                let instance = Transform::from_translation(position);
                let instance = scene.add(parent, instance).unwrap();
                scene.link(instance, cube).unwrap();
            }
        }
        Self {
            triangles: world_triangles(&scene),
            scene,
            parent,
            cube,
        }
    }

    /// Adds another instance of the cube, and returns the id of its transform.
    fn add_cube(&mut self, matrix: Matrix4<f64>) -> NodeId {
        let instance = self.scene.add(self.parent, Transform::new(matrix)).unwrap();
        self.scene.link(instance, self.cube).unwrap();
        instance
    }

    fn set_matrix(&mut self, instance: NodeId, matrix: Matrix4<f64>) {
        let node = self.scene.node_mut(instance).unwrap();
        *node.transform_mut().unwrap() = Transform::new(matrix);
    }

    /// Checks random queries near the grid against brute force.
    fn check_queries(&self, rng: &mut Rng) {
        let center = Point::new(2.0, 2.0, 1.0);
        for _ in 0..3 {
            check_against_brute_force(&self.scene, &self.triangles, center, rng);
        }
    }
}

fn world_triangles(scene: &Scene) -> Vec<ReferenceTriangle> {
    let mut triangles = Vec::new();
    scene.visit(Traversal::default(), |visit| {
        let Some(geometry) = visit.node().geometry() else {
            return Flow::Continue;
        };
        for (primitive, indices) in geometry.triangles().enumerate() {
            let vertices = indices
                .map(|index| geometry.vertex(index).unwrap())
                .map(|vertex| visit.matrix().transform_point(&vertex));
            triangles.push(ReferenceTriangle {
                primitive,
                vertices,
            });
        }
        Flow::Continue
    });
    triangles
}

/// Returns three matrices that share a random rotation.
///
/// The first translates by `magnitude` along an axis, the second translates that far in a random
/// direction, and the third scales by `magnitude`.
fn outlier_matrices(magnitude: f64, rng: &mut Rng) -> [Matrix4<f64>; 3] {
    let rotation = Matrix4::from_scaled_axis(random_vector(rng));
    let signed_magnitude = if rng.bool() { magnitude } else { -magnitude };
    let mut along_axis = Vector3::new(50.0, 50.0, 0.0);
    along_axis[rng.usize(..3)] = signed_magnitude;
    [
        rotation.append_translation(&along_axis),
        rotation.append_translation(&(random_vector(rng) * magnitude)),
        rotation * scaling(magnitude, magnitude, magnitude),
    ]
}

#[test]
fn adding_moving_and_removing_an_outlier_changes_no_nearby_result() {
    // This position is too close to be an outlier, but too far away for the queries to reach.
    let ordinary = translation(99.0, 99.0, 99.0);
    for (seed, magnitude) in (0..).zip(MAGNITUDES) {
        let rng = &mut Rng::with_seed(seed);
        let tilt = Matrix4::from_scaled_axis(random_vector(rng) * 0.3) * scaling(1.2, 1.2, 1.2);
        for outlier in outlier_matrices(magnitude, rng) {
            println!("seed {seed}: {outlier:?}");
            let cubes_per_side = rng.u32(0..4);
            let grid_matrix = if rng.bool() {
                tilt
            } else {
                Matrix4::identity()
            };
            let mut grid = CubeGrid::transformed(cubes_per_side, grid_matrix);

            let instance = grid.add_cube(if rng.bool() { outlier } else { ordinary });
            grid.check_queries(rng);

            for matrix in [outlier, ordinary, outlier] {
                grid.set_matrix(instance, matrix);
                grid.check_queries(rng);
            }

            grid.scene.remove(instance).unwrap();
            grid.check_queries(rng);
        }
    }
}

/// Runs queries on one cube of a large grid. Asserts that the results are correct, and that the
/// queries test only a few of the other instances.
fn assert_culls_well(scene: &Scene) {
    let filter_calls = AtomicUsize::new(0);
    let counting_filter = |_: NodeRef<'_>| {
        filter_calls.fetch_add(1, Ordering::Relaxed);
        true
    };
    let query = Query::new(scene).with_filter(&counting_filter);

    let ground = query.ground_below([60.0, 60.0, 3.5]);
    assert_eq!(ground.map(|hit| hit.ratio().round()), Some(3.0));
    let through_cube = LineSegment::new([60.1, 60.2, 3.0], [60.1, 60.2, -3.0]);
    assert_eq!(query.all_hits(through_cube).len(), 2);
    assert!(filter_calls.into_inner() < 50);

    let counts = CountingIntersector::run(scene, Point::new(60.0, 60.0, 0.0));
    assert!(counts.aabb_tests.get() < 300, "{:?}", counts.aabb_tests);
}

#[test]
fn outliers_do_not_stop_the_tlas_from_culling_other_instances() {
    let mut grid = CubeGrid::new(40);
    let rng = &mut Rng::with_seed(1);

    let mut outliers = Vec::new();
    for magnitude in MAGNITUDES.repeat(8) {
        let matrix = outlier_matrices(magnitude, rng)[rng.usize(..2)];
        outliers.push(grid.add_cube(matrix));
        assert_culls_well(&grid.scene);
        // Sometimes test a clone too, because a cloned scene builds its TLAS from scratch.
        if outliers.len() % 10 == 1 {
            assert_culls_well(&grid.scene.clone());
        }
    }

    for outlier in outliers {
        grid.scene.remove(outlier).unwrap();
        assert_culls_well(&grid.scene);
    }
}

#[test]
fn a_distant_instance_is_hit_at_its_own_position_and_nowhere_else() {
    for height in [1e6, -1e6, 1e9, -1e9, 1e12, -1e12, 1e14, -1e14] {
        let mut grid = CubeGrid::new(3);
        grid.add_cube(translation(-20.0, 0.0, height));
        let query = Query::new(&grid.scene);
        let point_at = |z: f64| Point::new(-20.1, 0.2, z);
        let is_near =
            |actual: f64, expected: f64| (actual - expected).abs() <= 1e-14 * height.abs();

        let into_cube = LineSegment::new(point_at(height + 99.0), point_at(height));
        assert_eq!(checked_hits(&grid.scene, into_cube).len(), 1);

        let ray_hits = query.ray_hits(point_at(0.0), [0.0, 0.0, height], HitLimit::Nearest);
        assert!(is_near(ray_hits[0].ratio(), height.abs() - 0.5));

        let closest = query.closest_point(point_at(height + 8.5), f64::INFINITY);
        assert!(is_near(closest.unwrap().distance(), 8.0));

        let positions = [[-20.1, 0.2], [-30.0, 0.0], [1.5, 1.4]].map(Position::from);
        let results = query.terrain().heights(&positions);
        let [on_cube, beside_cube, on_floor] =
            [0, 1, 2].map(|index| results[index].surface().map(|ground| ground.point().z));
        assert!(
            is_near(on_cube.unwrap(), height + 0.5),
            "{on_cube:?} for {height:e}"
        );
        assert_eq!(beside_cube, None);
        assert_eq!(on_floor, Some(-1.0));
    }
}

#[test]
fn an_instance_far_above_or_below_is_not_ground_for_points_beside_it() {
    for (seed, magnitude) in (0..).zip(MAGNITUDES) {
        for height in [-magnitude, magnitude] {
            let mut grid = CubeGrid::new(2);
            let rotation = Matrix4::from_scaled_axis(random_vector(&mut Rng::with_seed(seed)));
            grid.add_cube(rotation.append_translation(&Vector3::new(-20.0, 0.0, height)));
            let query = Query::new(&grid.scene);

            assert_eq!(query.ground_below([-30.0, 0.0, 5.0]), None, "{height:e}");

            let positions = [[-30.0, 0.0], [1.5, 1.4]].map(Position::from);
            let results = query.terrain().heights(&positions);
            assert_eq!(results[0].surface(), None, "{height:e}");
            let floor_height = results[1].surface().map(|ground| ground.point().z);
            assert_eq!(floor_height, Some(-1.0), "{height:e}");
        }
    }
}

#[test]
fn an_instance_stretched_along_one_axis_keeps_its_thickness_along_the_others() {
    for magnitude in MAGNITUDES
        .into_iter()
        .filter(|&magnitude| magnitude < 1e301)
    {
        let mut grid = CubeGrid::new(2);
        let stretch = scaling(magnitude, 1.0, 1.0);
        grid.add_cube(stretch.append_translation(&Vector3::new(0.0, 20.0, 0.0)));
        let query = Query::new(&grid.scene);
        // This point is two units above the stretched cube.
        let point = Point::new(3.0, 20.2, 2.5);
        let sphere = Capsule::sphere(point, 1.0);

        let closest = query.closest_point(point, 9.0);
        let distance = closest.map(|touch| touch.distance());
        assert!(
            distance.is_some_and(|distance| (distance - 2.0).abs() < 1e-9),
            "{distance:?} at {magnitude:e}"
        );

        let landing = query.sweep(sphere, [0.0, 0.0, -2.0]);
        let ratio = landing.map(|touch| touch.hit().ratio());
        assert!(
            ratio.is_some_and(|ratio| (ratio - 0.5).abs() < 1e-6),
            "{ratio:?} at {magnitude:e}"
        );

        assert_eq!(query.sweep(sphere, [0.0, 4.0, -0.9]), None);
    }
}

#[test]
fn a_pick_with_no_far_plane_finds_the_floor_despite_an_outlier() {
    let camera = Camera::perspective(Viewport::new(9.0, 9.0), 1.0, 0.1..f64::INFINITY);
    let camera = camera.looking_at([1.5, 1.4, 9.0], [1.5, 1.4, 0.0], [0.0, 1.0, 0.0]);
    for (seed, magnitude) in (0..).zip(MAGNITUDES) {
        for matrix in outlier_matrices(magnitude, &mut Rng::with_seed(seed)) {
            let mut grid = CubeGrid::new(2);
            grid.add_cube(matrix);

            let hits = Query::new(&grid.scene).pick(&camera, [4.5, 4.5], 1.0);

            let error = (hits[0].world_point() - Point::new(1.5, 1.4, -1.0)).norm();
            assert!(error < 1e-9, "{matrix:?}");
        }
    }
}

#[test]
fn a_face_of_a_hugely_scaled_instance_is_hit_only_by_segments_that_reach_it() {
    // The offset moves the cube's bottom face into the plane z = 0, where it stays at any scale.
    let cube = Shape::cuboid([0.5; 3]).build().unwrap();
    let offset = Vector3::new(0.1, 0.2, 0.5);
    let cube = cube.map_vertices(|vertex| vertex + offset).unwrap();
    let segment_down_to = |z: f64| LineSegment::new([1.0, 2.0, 8.0], [2.0, 1.0, z]);

    for magnitude in MAGNITUDES
        .into_iter()
        .filter(|&magnitude| magnitude <= 1e100)
    {
        let scene = transformed_scene(Matrix4::new_scaling(magnitude), cube.clone());
        assert_all_near(&hit_ratios(&scene, segment_down_to(-8.0)), &[0.5]);
        let hits = checked_hits(&scene, segment_down_to(1e-6));
        assert!(hits.is_empty(), "{magnitude:e}");
    }
}
