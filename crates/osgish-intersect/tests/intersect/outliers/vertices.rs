//! Tests with outlier vertices, which lie extremely far from the rest of their mesh.
//!
//! Such vertices appear when an elevation grid's no-data value is mistaken for a height.

use fastrand::Rng;
use osgish_core::*;
use osgish_intersect::terrain::{Position, Terrain, Visibility};
use osgish_intersect::*;

use super::{CountingIntersector, ReferenceTriangle, TOLERANCE, check_against_brute_force};
use crate::brute_force::Point;
use crate::{checked_hits, downward_segment, random_vector, scaling, transformed_scene};

/// The magnitudes that the tests use for an outlier's coordinates.
const MAGNITUDES: [f64; 14] = [
    1e6,
    1e7,
    1e9,
    1e11,
    1e12,
    1e13,
    1e14,
    1e15,
    1e16,
    1e17,
    1e20,
    1e25,
    1e30,
    f32::MAX as f64,
];

/// The length to which [`truncated_triangles`] shortens each edge that ends at an outlier.
const TRUNCATED_EDGE_LENGTH: f64 = 1000.0;

fn is_outlier(vertex: Point) -> bool {
    vertex.coords.amax() > 1e5
}

/// Returns a geometry's triangles in world space, with their distant parts cut off.
///
/// The brute-force reference needs this, because an outlier vertex would ruin its precision.
fn truncated_triangles(geometry: &Geometry, matrix: &Matrix4<f64>) -> Vec<ReferenceTriangle> {
    let toward = |from: Point, to: Point| from + (to - from).normalize() * TRUNCATED_EDGE_LENGTH;
    let mut triangles = Vec::new();
    for (primitive, indices) in geometry.triangles().enumerate() {
        let mut vertices = indices.map(|index| geometry.vertex(index).unwrap());
        // Sort the outliers to the end.
        vertices.sort_by_key(|&vertex| is_outlier(vertex));
        let [a, b, c] = vertices;
        let outlier_count = vertices
            .into_iter()
            .filter(|&vertex| is_outlier(vertex))
            .count();
        let pieces = match outlier_count {
            0 => vec![vertices],
            1 => vec![[a, b, toward(b, c)], [a, toward(b, c), toward(a, c)]],
            2 => vec![[a, toward(a, b), toward(a, c)]],
            _ => vec![],
        };
        for piece in pieces {
            let vertices = piece.map(|vertex| matrix.transform_point(&vertex));
            triangles.push(ReferenceTriangle {
                primitive,
                vertices,
            });
        }
    }
    triangles
}

/// Returns a height field of 10 by 10 vertices with random heights, centred on the origin.
fn rough_ground(rng: &mut Rng) -> Geometry {
    let field = HeightField::new(10, (0..100).map(|_| rng.f64()));
    let pose = Isometry3::translation(-4.5, -4.5, 0.0);
    field.with_pose(pose).build().unwrap()
}

/// Returns two matrices. The first is the identity, and the second combines a random pose with a
/// non-uniform, mirroring scale.
fn test_matrices(rng: &mut Rng) -> [Matrix4<f64>; 2] {
    let pose = Isometry3::new(random_vector(rng), random_vector(rng) * 3.0);
    [
        Matrix4::identity(),
        pose.to_homogeneous() * scaling(1.5, -0.7, 1.1),
    ]
}

/// Returns rough ground in which some random vertices have one huge coordinate each.
fn ground_with_outliers(magnitude: f64, rng: &mut Rng) -> Geometry {
    let signs = random_vector(rng).map(f64::signum);
    let common_axis = rng.usize(..3);
    let uses_common_axis = rng.bool();
    let outlier_probability = [0.02, 0.1, 0.7][rng.usize(..3)];
    let mixes_magnitudes = rng.bool();

    let mut index = 0;
    let geometry = rough_ground(rng).map_vertices(|mut vertex| {
        // Vertex 55, near the centre, is always an outlier. The first cell's corners never are.
        if index == 55 || (index > 11 && rng.f64() < outlier_probability) {
            let magnitude = if mixes_magnitudes {
                MAGNITUDES[rng.usize(..MAGNITUDES.len())]
            } else {
                magnitude
            };
            let axis = if uses_common_axis {
                common_axis
            } else {
                rng.usize(..3)
            };
            vertex[axis] = signs[axis] * magnitude;
        }
        index += 1;
        vertex
    });
    geometry.unwrap()
}

#[test]
fn queries_on_a_height_field_with_outliers_match_brute_force() {
    for (seed, magnitude) in (0..).zip(MAGNITUDES.repeat(4)) {
        let rng = &mut Rng::with_seed(seed);
        let geometry = ground_with_outliers(magnitude, rng);

        for matrix in test_matrices(rng) {
            println!("seed {seed}: {magnitude:e}, {matrix}");
            let scene = transformed_scene(matrix, geometry.clone());
            let triangles = truncated_triangles(&geometry, &matrix);
            for _ in 0..6 {
                check_against_brute_force(&scene, &triangles, Point::origin(), rng);
            }
        }
    }
}

#[test]
fn queries_on_a_cube_with_one_corner_moved_far_away_match_brute_force() {
    let cube = Shape::cuboid([2.0; 3]).build().unwrap();
    for (seed, magnitude) in (0..).zip(MAGNITUDES.repeat(3)) {
        let rng = &mut Rng::with_seed(seed);
        let corner = cube.vertex(rng.u32(..24)).unwrap();
        let outlier = Point::from(random_vector(rng) * magnitude);
        let move_corner = |vertex: Point| if vertex == corner { outlier } else { vertex };
        let geometry = cube.map_vertices(move_corner).unwrap();

        for matrix in test_matrices(rng) {
            println!("seed {seed}: {outlier:?}, {matrix}");
            let scene = transformed_scene(matrix, geometry.clone());
            let triangles = truncated_triangles(&geometry, &matrix);
            for _ in 0..12 {
                check_against_brute_force(&scene, &triangles, Point::origin(), rng);
            }
        }
    }
}

#[test]
fn the_shared_edges_of_triangles_with_outliers_are_hit_exactly_once() {
    for (seed, magnitude) in (0..).zip(MAGNITUDES) {
        let rng = &mut Rng::with_seed(seed);
        // Move the last column of a flat grid far along x. The grid stays flat and does not fold.
        let grid = HeightField::new(6, [0.0; 36]).with_spacing([0.7, 1.3]);
        let move_last_column = |vertex: Point| {
            let x = if vertex.x > 3.0 { magnitude } else { vertex.x };
            Point::new(x, vertex.y, 0.0)
        };
        let grid = grid
            .build()
            .unwrap()
            .map_vertices(move_last_column)
            .unwrap();
        let last_ordinary_x = 4.0 * 0.7;

        for matrix in test_matrices(rng) {
            let scene = transformed_scene(matrix, grid.clone());
            for _ in 0..200 {
                // Aim at a vertex, at an edge along y, or at an edge that ends at an outlier.
                let row_y = f64::from(rng.u8(1..5)) * 1.3;
                let offset = [0.0, 1e-15, -1e-15, 4e-15, 1e-14, -1e-14][rng.usize(..6)];
                let target = match rng.u8(..3) {
                    0 => Point::new(last_ordinary_x + offset, row_y, 0.0),
                    1 => Point::new(last_ordinary_x + offset, row_y + rng.f64(), 0.0),
                    _ => Point::new(3.0 + 9.0 * rng.f64(), row_y + offset, 0.0),
                };
                let direction = random_vector(rng).xy().push(1.0);
                let start = matrix.transform_point(&(target + direction));
                let end = matrix.transform_point(&(target - direction));

                let hits = checked_hits(&scene, LineSegment::new(start, end));

                assert_eq!(hits.len(), 1, "seed {seed}, {target:?}, {matrix}");
                assert!((hits[0].ratio() - 0.5).abs() < 1e-9);
            }
        }
    }
}

#[test]
fn huge_triangles_do_not_widen_the_tolerance_of_a_small_triangle_in_the_same_mesh() {
    let rng = &mut Rng::with_seed(1);
    let small_triangle = [[-9.0, -9.0, 0.0], [-1.0, -9.0, 0.0], [-9.0, -1.0, 0.0]].map(Point::from);
    for magnitude in MAGNITUDES {
        let mut vertices: Vec<Point> = (0..3000)
            .map(|_| (random_vector(rng).abs() * magnitude).into())
            .collect();
        vertices[3..6].copy_from_slice(&small_triangle);
        let triangles = (0..1000).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]);
        let scene = Scene::with_root(Geometry::new(vertices, triangles).unwrap());
        let hit_count = |x: f64, end_z: f64| {
            let segment = LineSegment::new([x, -7.0, 5.0], [x, -7.0, end_z]);
            checked_hits(&scene, segment).len()
        };

        assert_eq!(hit_count(-8.0, -5.0), 1, "through, at {magnitude:e}");
        assert_eq!(
            hit_count(-9.000_001, -5.0),
            0,
            "just beside, at {magnitude:e}"
        );
        assert_eq!(hit_count(-8.0, 1e-6), 0, "just short, at {magnitude:e}");
    }
}

#[test]
fn outliers_do_not_stop_a_bvh_from_culling_other_points_lines_or_triangles() {
    let grid = HeightField::new(100, [0.0; 10_000]).build().unwrap();
    for magnitude in MAGNITUDES {
        let mut vertices: Vec<Point> = (0..10_000)
            .map(|index| Point3::new(index % 100, index / 100, 0).cast::<f64>() * 1.1)
            .collect();
        vertices[4321].z = -magnitude;
        vertices[77].y = -magnitude;
        let with_mode = |mode| {
            let builder = Geometry::builder(vertices.clone()).with_primitives(mode, 0..10_000);
            builder.build().unwrap()
        };
        let ordinary_triangles = grid
            .triangles()
            .filter(|triangle| !triangle.contains(&4321) && !triangle.contains(&77));
        let geometries = [
            with_mode(PrimitiveMode::Points),
            with_mode(PrimitiveMode::Lines),
            Geometry::new(vertices.clone(), grid.triangles()).unwrap(),
            // In this mesh no triangle uses the outliers.
            Geometry::new(vertices.clone(), ordinary_triangles).unwrap(),
        ];

        for geometry in geometries {
            let scene = Scene::with_root(geometry);
            let counts = CountingIntersector::run(&scene, Point::new(66.0, 66.0, 0.0));
            let primitive_tests = counts.primitive_tests;
            assert!(
                (1..=8).contains(&primitive_tests),
                "{magnitude:e}: {primitive_tests}"
            );
            let aabb_tests = counts.aabb_tests.get();
            assert!(aabb_tests < 200, "{magnitude:e}: {aabb_tests}");
        }

        // The outlier itself can still be selected.
        let points = Scene::with_root(with_mode(PrimitiveMode::Points));
        let below_grid = Polytope::new(Plane::new([0.0, 0.0, -1.0], [0.0, 0.0, -1.0]));
        let selections = Query::new(&points).select(&below_grid, PrimitiveKind::ALL);
        assert_eq!(selections.len(), 1);
        assert_eq!(selections[0].corners(), [vertices[4321]]);
    }
}

/// Asserts that two terrains agree on the height at `from`, and on the sight line and the elevation
/// profile from `from` to `to`. Returns the visibility along that sight line.
fn assert_terrains_agree(
    terrains: [&Terrain<'_>; 2],
    from: [f64; 2],
    to: [f64; 2],
) -> Option<Visibility> {
    let [actual, expected] = terrains.map(|terrain| {
        let results = terrain.heights(&[from.into()]);
        results[0].surface().unwrap().point()
    });
    assert!((actual - expected).norm() < 1e-12);

    let [actual, expected] = terrains.map(|terrain| terrain.slice(from, to).unwrap());
    assert_eq!(actual.corners().len(), expected.corners().len());
    for (actual, expected) in actual.corners().zip(expected.corners()) {
        assert!((actual.point().unwrap() - expected.point().unwrap()).norm() < TOLERANCE);
    }

    let lines = [LineSegment::new(Position::from(from), Position::from(to))];
    let [actual, expected] = terrains.map(|terrain| terrain.sights(&lines)[0].visibility());
    assert_eq!(actual, expected);
    actual
}

#[test]
fn no_data_heights_at_the_border_change_no_terrain_result_in_the_interior() {
    let height = |index: usize| ((index % 20) as f64 * 0.5).sin() + 0.1 * (index / 20) as f64;
    let is_no_data = |index: usize| index % 20 == 19 || index < 20;
    let clean_scene = Scene::with_root(HeightField::new(20, (0..400).map(height)).build().unwrap());
    let clean_terrain = Query::new(&clean_scene).terrain();
    let no_data_values = MAGNITUDES
        .into_iter()
        .flat_map(|magnitude| [magnitude, -magnitude]);

    let mut visible_count = 0;
    for (seed, no_data) in (0..).zip(no_data_values) {
        println!("seed {seed}: {no_data:e}");
        let rng = &mut Rng::with_seed(seed);
        let heights = (0..400).map(|index| {
            if is_no_data(index) {
                no_data
            } else {
                height(index)
            }
        });
        let field = HeightField::new(20, heights).build().unwrap();
        let scene = transformed_scene(Matrix4::identity(), field);
        let terrain = Query::new(&scene).terrain();

        for _ in 0..20 {
            let [from, to] = [(); 2].map(|()| [1.0 + 17.0 * rng.f64(), 1.0 + 17.0 * rng.f64()]);
            let visibility = assert_terrains_agree([&terrain, &clean_terrain], from, to);
            visible_count += usize::from(visibility == Some(Visibility::Seen));
        }

        // The steep triangles that lead to the no-data vertices can also be hit.
        let results = terrain.heights(&[[18.5, 7.25].into()]);
        let halfway_z = results[0].surface().unwrap().point().z;
        assert!((halfway_z / no_data - 0.5).abs() < 1e-5, "{halfway_z:e}");
    }
    assert!(
        (100..500).contains(&visible_count),
        "{visible_count} of 560 sight lines are clear"
    );
}

#[test]
fn a_geometry_with_too_few_indices_for_a_triangle_changes_no_result() {
    for (seed, magnitude) in (0..).zip([0.0, 1.0].into_iter().chain(MAGNITUDES)) {
        let rng = &mut Rng::with_seed(seed);
        let incomplete = Geometry::builder([[0.0; 3], [magnitude; 3]])
            .with_primitives(PrimitiveMode::Triangles, 0..2)
            .build()
            .unwrap();
        let mut scene = transformed_scene(Matrix4::identity(), incomplete);

        let segment = downward_segment(0.0, 0.0);
        assert_eq!(Query::new(&scene).nearest_hit(segment), None);
        assert_eq!(Query::new(&scene).ground_below(segment.start), None);

        let ground = rough_ground(rng);
        let triangles = truncated_triangles(&ground, &Matrix4::identity());
        scene.add(scene.root(), ground).unwrap();
        for _ in 0..6 {
            check_against_brute_force(&scene, &triangles, Point::origin(), rng);
        }
    }
}
