use fastrand::Rng;
use osgish_core::*;
use osgish_intersect::terrain::{Position, Visibility};
use osgish_intersect::*;

use super::{Counter, Part, TOLERANCE, check_against_brute_force};
use crate::brute_force::Point;
use crate::{hits, jitter, scaling, under};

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

/// The length to which brute force cuts a triangle with a stray corner.
const STUMP_LENGTH: f64 = 1000.0;

fn is_stray(vertex: Point) -> bool {
    vertex.coords.amax() > 1e5
}

/// Returns the parts of a geometry's triangles that are near the origin, in the world.
fn near_parts(geometry: &Geometry, matrix: &Matrix4<f64>) -> Vec<Part> {
    let mut parts = Vec::new();
    for (index, triangle) in geometry.triangles().enumerate() {
        let mut corners = triangle.map(|vertex| geometry.vertex(vertex).unwrap());
        corners.sort_by_key(|&corner| is_stray(corner));
        let toward = |from: Point, to: Point| from + (to - from).normalize() * STUMP_LENGTH;
        let [a, b, c] = corners;
        let local = match corners.map(is_stray) {
            [_, _, false] => vec![corners],
            [_, false, _] => vec![[a, b, toward(b, c)], [a, toward(b, c), toward(a, c)]],
            [false, _, _] => vec![[a, toward(a, b), toward(a, c)]],
            _ => vec![],
        };
        let in_world = |part: [Point; 3]| part.map(|corner| matrix.transform_point(&corner));
        parts.extend(local.into_iter().map(|part| (index, in_world(part))));
    }
    parts
}

/// Returns rough ground of 10 by 10 vertices around the origin.
fn ground(random: &mut Rng) -> Geometry {
    let field = HeightField::new(10, (0..100).map(|_| random.f64()));
    let pose = Isometry3::translation(-4.5, -4.5, 0.0);
    field.with_pose(pose).build().unwrap()
}

fn placements(random: &mut Rng) -> [Matrix4<f64>; 2] {
    let pose = Isometry3::new(jitter(random), jitter(random) * 3.0);
    [
        Matrix4::identity(),
        pose.to_homogeneous() * scaling(1.5, -0.7, 1.1),
    ]
}

#[test]
fn a_mesh_with_stray_vertices_answers_as_brute_force_does() {
    for (seed, magnitude) in (0..).zip(MAGNITUDES.repeat(4)) {
        let random = &mut Rng::with_seed(seed);
        let signs = jitter(random).map(f64::signum);
        let usual_axis = random.usize(..3);
        let has_one_axis = random.bool();
        let share = [0.02, 0.1, 0.7][random.usize(..3)];
        let is_mixed = random.bool();
        let mut index = 0;
        let geometry = ground(random).map_vertices(|mut vertex| {
            // The first cell stays whole.
            if index == 55 || (index > 11 && random.f64() < share) {
                let own = if is_mixed {
                    MAGNITUDES[random.usize(..MAGNITUDES.len())]
                } else {
                    magnitude
                };
                let axis = if has_one_axis {
                    usual_axis
                } else {
                    random.usize(..3)
                };
                vertex[axis] = signs[axis] * own;
            }
            index += 1;
            vertex
        });
        let geometry = geometry.unwrap();
        for matrix in placements(random) {
            println!("seed {seed}: {magnitude:e}, {matrix}");
            let scene = under(matrix, geometry.clone());
            let parts = near_parts(&geometry, &matrix);
            for _ in 0..6 {
                check_against_brute_force(&scene, &parts, Point::origin(), random);
            }
        }
    }
}

#[test]
fn a_closed_mesh_with_a_vertex_flung_any_way_answers_as_brute_force_does() {
    let cube = Shape::cuboid([2.0; 3]).build().unwrap();
    for (seed, magnitude) in (0..).zip(MAGNITUDES.repeat(3)) {
        let random = &mut Rng::with_seed(seed);
        let corner = cube.vertex(random.u32(..24)).unwrap();
        let far = Point::from(jitter(random) * magnitude);
        let geometry = cube.map_vertices(|vertex| if vertex == corner { far } else { vertex });
        let geometry = geometry.unwrap();
        for matrix in placements(random) {
            println!("seed {seed}: {far:?}, {matrix}");
            let scene = under(matrix, geometry.clone());
            let parts = near_parts(&geometry, &matrix);
            for _ in 0..12 {
                check_against_brute_force(&scene, &parts, Point::origin(), random);
            }
        }
    }
}

#[test]
fn the_seams_around_a_stray_vertex_are_crossed_exactly_once() {
    for (seed, magnitude) in (0..).zip(MAGNITUDES) {
        let random = &mut Rng::with_seed(seed);
        // The sheet stays flat and unfolded, with its eastern vertices far to the east.
        let sheet = HeightField::new(6, [0.0; 36])
            .with_spacing([0.7, 1.3])
            .build()
            .unwrap();
        let stretched = |vertex: Point| {
            Point::new(
                if vertex.x > 3.0 { magnitude } else { vertex.x },
                vertex.y,
                0.0,
            )
        };
        let sheet = sheet.map_vertices(stretched).unwrap();
        for matrix in placements(random) {
            let scene = under(matrix, sheet.clone());
            for _ in 0..200 {
                let row = f64::from(random.u8(1..5)) * 1.3;
                let nudge = [0.0, 1e-15, -1e-15, 4e-15, 1e-14, -1e-14][random.usize(..6)];
                let target = match random.u8(..3) {
                    0 => Point::new(4.0 * 0.7 + nudge, row, 0.0),
                    1 => Point::new(4.0 * 0.7 + nudge, row + random.f64(), 0.0),
                    _ => Point::new(3.0 + 9.0 * random.f64(), row + nudge, 0.0),
                };
                let way = jitter(random).xy().push(1.0);
                let [start, end] =
                    [target + way, target - way].map(|end| matrix.transform_point(&end));
                let found = hits(&scene, LineSegment::new(start, end));
                assert_eq!(found.len(), 1, "seed {seed}, {target:?}, {matrix}");
                assert!((found[0].ratio() - 0.5).abs() < 1e-9);
            }
        }
    }
}

#[test]
fn a_small_triangle_among_vast_ones_keeps_its_own_tolerance() {
    let random = &mut Rng::with_seed(1);
    for magnitude in MAGNITUDES {
        let mut corners: Vec<Point> = (0..3000)
            .map(|_| (jitter(random).abs() * magnitude).into())
            .collect();
        corners[3..6].copy_from_slice(
            &[[-9.0, -9.0, 0.0], [-1.0, -9.0, 0.0], [-9.0, -1.0, 0.0]].map(Point::from),
        );
        let triangles = (0..1000).map(|index| [0, 1, 2].map(|corner| 3 * index + corner));
        let scene = Scene::with_root(Geometry::new(corners, triangles).unwrap());
        let count =
            |x: f64, end: f64| hits(&scene, LineSegment::new([x, -7.0, 5.0], [x, -7.0, end])).len();
        assert_eq!(
            [
                count(-8.0, -5.0),
                count(-9.000_001, -5.0),
                count(-8.0, 1e-6)
            ],
            [1, 0, 0],
            "{magnitude:e}"
        );
    }
}

#[test]
fn stray_vertices_of_any_primitive_or_of_none_leave_the_others_culled() {
    let lattice =
        (0..10_000).map(|index| Point3::new(index % 100, index / 100, 0).cast::<f64>() * 1.1);
    for magnitude in MAGNITUDES {
        let mut vertices: Vec<Point> = lattice.clone().collect();
        vertices[4321].z = -magnitude;
        vertices[77].y = -magnitude;
        let modes = [PrimitiveMode::Points, PrimitiveMode::Lines];
        let loose = modes.map(|mode| {
            Geometry::builder(vertices.clone())
                .with_primitives(mode, 0..10_000)
                .build()
        });
        let grid = HeightField::new(100, [0.0; 10_000]).build().unwrap();
        let unused = grid
            .triangles()
            .filter(|triangle| !triangle.contains(&4321) && !triangle.contains(&77));
        let meshes = [
            Geometry::new(vertices.clone(), grid.triangles()),
            Geometry::new(vertices.clone(), unused),
        ];
        for geometry in loose.into_iter().chain(meshes) {
            let scene = Scene::with_root(geometry.unwrap());
            let counter = Counter::count(&scene, Point::new(66.0, 66.0, 0.0));
            assert!(
                (1..=8).contains(&counter.primitives),
                "{magnitude:e}: {}",
                counter.primitives
            );
            assert!(
                counter.boxes.get() < 200,
                "{magnitude:e}: {:?}",
                counter.boxes
            );
        }
        let points =
            Geometry::builder(vertices.clone()).with_primitives(PrimitiveMode::Points, 0..10_000);
        let deep = Polytope::new(Plane::new([0.0, 0.0, -1.0], [0.0, 0.0, -1.0]));
        let found = Query::new(&Scene::with_root(points.build().unwrap()))
            .select(&deep, PrimitiveKind::ALL);
        assert_eq!(found.len(), 1);
        assert_eq!(found[0].corners(), [vertices[4321]]);
    }
}

#[test]
fn terrain_answers_do_not_change_with_no_data_elsewhere() {
    let height = |index: usize| ((index % 20) as f64 * 0.5).sin() + 0.1 * (index / 20) as f64;
    let clean = Scene::with_root(HeightField::new(20, (0..400).map(height)).build().unwrap());
    let clean = Query::new(&clean).terrain();
    let mut seen = 0;
    for (seed, no_data) in (0..).zip(
        MAGNITUDES
            .into_iter()
            .flat_map(|magnitude| [magnitude, -magnitude]),
    ) {
        let random = &mut Rng::with_seed(seed);
        let heights = (0..400).map(|index| {
            if index % 20 == 19 || index < 20 {
                no_data
            } else {
                height(index)
            }
        });
        let scene = under(
            Matrix4::identity(),
            HeightField::new(20, heights).build().unwrap(),
        );
        let terrain = Query::new(&scene).terrain();
        for _ in 0..20 {
            let places = [(); 2].map(|()| [1.0 + 17.0 * random.f64(), 1.0 + 17.0 * random.f64()]);
            let start = Position::from(places[0]);
            let [found, expected] = [&terrain, &clean].map(|terrain| {
                terrain.heights(&[start])[0]
                    .surface()
                    .map(|ground| ground.point())
            });
            assert!(
                (found.unwrap() - expected.unwrap()).norm() < 1e-12,
                "{no_data:e}"
            );

            let line = [LineSegment::new(start, Position::from(places[1]))];
            let [found, expected] =
                [&terrain, &clean].map(|terrain| terrain.sights(&line)[0].visibility());
            assert_eq!(found, expected, "{no_data:e}");
            seen += usize::from(found == Some(Visibility::Seen));

            let [found, expected] =
                [&terrain, &clean].map(|terrain| terrain.slice(places[0], places[1]).unwrap());
            assert_eq!(
                found.corners().len(),
                expected.corners().len(),
                "{no_data:e}"
            );
            for (found, expected) in found.corners().zip(expected.corners()) {
                assert!((found.point().unwrap() - expected.point().unwrap()).norm() < TOLERANCE);
            }
        }

        // The triangles of the no-data cells are there too.
        let answers = terrain.heights(&[[18.5, 7.25].into()]);
        let halfway = answers[0].surface().expect("there is a slope").point().z;
        assert!(
            (halfway / no_data - 0.5).abs() < 1e-5,
            "{halfway:e} for {no_data:e}"
        );
    }
    assert!((100..500).contains(&seen), "{seen} of 560 lines are clear");
}

#[test]
fn a_geometry_with_only_left_over_indices_changes_no_answer() {
    for (seed, magnitude) in (0..).zip([0.0, 1.0].into_iter().chain(MAGNITUDES)) {
        let random = &mut Rng::with_seed(seed);
        let left_over = Geometry::builder([[0.0; 3], [magnitude; 3]])
            .with_primitives(PrimitiveMode::Triangles, 0..2)
            .build()
            .unwrap();
        let ground = ground(random);
        let parts = near_parts(&ground, &Matrix4::identity());
        let mut scene = under(Matrix4::identity(), left_over);
        let down = LineSegment::new([0.0, 0.0, 1.0], [0.0, 0.0, -1.0]);
        assert_eq!(Query::new(&scene).nearest_hit(down), None);
        assert_eq!(Query::new(&scene).ground_below(down.start), None);
        scene.add(scene.root(), ground).unwrap();
        for _ in 0..6 {
            check_against_brute_force(&scene, &parts, Point::origin(), random);
        }
    }
}
