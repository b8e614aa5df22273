//! Tests of meshes with holes, against a plain sum of solid angles.

use std::f64::consts::PI;

use nalgebra::Rotation3;

use super::*;

fn winding_number(triangles: &[Triangle], point: Point3<f64>) -> f64 {
    let half_angles = triangles.iter().map(|corners| {
        let [a, b, c] = corners.map(|corner| (corner - point).normalize());
        a.dot(&b.cross(&c))
            .atan2(1.0 + a.dot(&b) + b.dot(&c) + c.dot(&a))
    });
    half_angles.sum::<f64>() / (2.0 * PI)
}

/// Returns a sphere with large holes, a sphere of loose triangles, or a terrain.
fn random_open_mesh(rng: &mut Rng) -> Vec<Triangle> {
    let mut triangles = triangles_of(&Shape::sphere(1.0).build().unwrap());
    match rng.u8(..3) {
        0 => {
            for _ in 0..rng.usize(1..6) {
                let center = Point3::from(random_vector(rng).normalize());
                triangles.retain(|[corner, ..]| (corner - center).norm() > 0.7);
            }
        }
        1 => {
            triangles.retain(|_| rng.f64() < 0.55);
            for corner in triangles.as_flattened_mut() {
                *corner += random_vector(rng) * 0.02;
            }
        }
        _ => {
            let field = HeightField::new(30, (0..900).map(|_| rng.f64() * 0.2));
            triangles = triangles_of(&field.with_spacing([0.07; 2]).build().unwrap());
            for corner in triangles.as_flattened_mut() {
                *corner -= Vector3::new(1.0, 1.0, 0.1);
            }
        }
    }
    triangles
}

#[test]
fn meshes_with_holes_go_by_their_winding_number() {
    let mut inside_count = 0;
    for seed in 0..36 {
        let rng = &mut Rng::with_seed(seed);
        let triangles = random_open_mesh(rng);
        let factors = random_vector(rng).map(|x| x + 0.3_f64.copysign(x));
        let stretch = Matrix4::new_nonuniform_scaling(&factors);
        let rotation = Rotation3::new(random_vector(rng) * 3.0).to_homogeneous();
        let matrix = [Matrix4::identity(), stretch, rotation * stretch][seed as usize % 3];
        let mut scene = Scene::with_root(Transform::new(matrix));
        for part in triangles.chunks(triangles.len().div_ceil(rng.usize(1..4))) {
            scene.add(scene.root(), soup(part)).unwrap();
        }
        let to_world = |corners: &Triangle| corners.map(|corner| matrix.transform_point(&corner));
        let world: Vec<Triangle> = triangles.iter().map(to_world).collect();

        for _ in 0..150 {
            let mut point = matrix.transform_point(&random_vector(rng).into());
            if rng.bool() {
                // The ray from this point meets a vertex.
                point = rng.choice(&world).unwrap()[0] - Vector3::z() * rng.f64().powi(3);
            }
            let winding = winding_number(&world, point) * matrix.determinant().signum();
            if (winding - 0.5).abs() > 1e-6 && winding > -0.5 {
                let is_inside = Query::new(&scene).contains(point);
                assert_eq!(is_inside, winding > 0.5, "seed {seed}, {point}: {winding}");
                inside_count += usize::from(is_inside);
            }
        }
    }
    assert!(inside_count > 1000, "only {inside_count} points are inside");
}

/// Returns a square that faces up, centred on the z axis.
fn floor(side: f64, height: f64) -> Vec<Triangle> {
    cube([-side / 2.0, -side / 2.0, height - side], side).split_off(10)
}

#[test]
fn a_building_without_a_floor_is_solid_on_any_ground() {
    let mut building = cube([0.0; 3], 2.0);
    building.drain(8..10);
    for ground in [floor(1e4, 0.0), flipped(&floor(1e4, 0.0))] {
        let scene = scene_of([&building, &ground]);
        let query = Query::new(&scene);
        assert_contains(&query, [1.0, 1.0, 0.01], true);
        assert_contains(&query, [1.0, 1.0, 1.99], true);
        assert_contains(&query, [1.0, 1.0, 2.01], false);
    }
}

#[test]
fn floors_enclose_only_what_their_winding_number_says() {
    let floors = [0.0, 1.0, 2.0, 3.0].map(|height| floor(20.0, height));
    let scene = scene_of(&floors);
    for z in [-90.0, -0.5, 0.5, 1.5, 2.5, 3.5] {
        let point = Point3::new(1.0, 2.0, z);
        let expected = winding_number(&floors.concat(), point) > 0.5;
        assert_contains(&Query::new(&scene), point, expected);
    }
    let doubled = scene_of([floors[0].repeat(2)]);
    assert_contains(&Query::new(&doubled), [1.0, 2.0, -0.001], false);
}

#[test]
fn plates_with_gaps_between_them_enclose_a_point_in_a_crowded_scene() {
    let mut plates = cube([-1.0; 3], 2.0);
    for plate in plates.chunks_mut(2) {
        let [a, b, c] = plate[0];
        let center = Point3::from((b - a).cross(&(c - a)).normalize());
        for corner in plate.as_flattened_mut() {
            *corner = center.lerp(corner, 0.95);
        }
    }
    for bystanders in [0, 20, 2000] {
        let mut scene = scene_of(plates.chunks(2));
        let leaf = scene.insert(soup(&floor(0.5, 0.0)));
        for index in 0..bystanders {
            let position = [index % 50 + 3, index / 50, 0].map(f64::from);
            let transform = scene.add(scene.root(), Transform::from_translation(position));
            scene.link(transform.unwrap(), leaf).unwrap();
        }
        let query = Query::new(&scene);
        assert_contains(&query, [0.0; 3], true);
        assert_contains(&query, [0.97, 0.1, 0.2], true);
        assert_contains(&query, [1.1, 0.0, 0.0], false);
        assert_contains(&query, [5.0, 5.0, -0.01], false);
    }
}

#[test]
fn a_ball_with_a_small_hole_may_be_wound_inside_out() {
    let mut ball = triangles_of(&Shape::sphere(1.0).build().unwrap());
    ball.retain(|[corner, ..]| corner.z < 0.95);
    let scene = scene_of([flipped(&ball)]);
    assert_contains(&Query::new(&scene), [0.0; 3], true);
    assert_contains(&Query::new(&scene), [0.0, 0.0, 1.2], false);
}

/// Returns the panels of a cube at the origin, each a square with sides of 1.
fn panelled_cube(side: u32) -> Vec<Vec<Triangle>> {
    let mut panels = Vec::new();
    for index in 0..side.pow(3) {
        let cell = [index % side, index / side % side, index / side / side];
        for (face, triangles) in cube(cell.map(f64::from), 1.0).chunks(2).enumerate() {
            if cell[face / 2] == [0, side - 1][face % 2] {
                panels.push(triangles.to_vec());
            }
        }
    }
    panels
}

#[test]
fn a_solid_of_hundreds_of_drawables_is_solid_above_the_ground_or_in_it() {
    for ground_height in [-0.5, 3.25] {
        let mut meshes = panelled_cube(7);
        meshes.push(floor(2000.0, ground_height));
        let scene = scene_of(meshes);
        let query = Query::new(&scene);
        let points = [
            [3.3, 3.4, 4.0],
            [9.0, 3.4, 4.0],
            [0.1, 6.9, 6.9],
            [3.0, 3.0, 7.1],
        ];
        let expected = [true, false, true, false];
        for (point, expected) in points.into_iter().zip(expected) {
            assert_contains(&query, point, expected);
        }
        assert_eq!(query.batch_contains(&points.map(Point3::from)), expected);
    }
}

#[test]
fn a_point_below_a_missing_panel_is_inside_whatever_stands_near_it() {
    for furniture_count in [0, 12] {
        let mut meshes = panelled_cube(12);
        meshes.retain(|panel| panel[0][0] != Point3::new(6.0, 6.0, 12.0));
        assert_eq!(meshes.len(), 6 * 144 - 1);
        meshes.push(floor(2000.0, -0.5));
        meshes.extend(
            (0..furniture_count).map(|index| cube([7.0, 6.0, 5.0 + 0.2 * f64::from(index)], 0.1)),
        );
        assert_contains(&Query::new(&scene_of(meshes)), [6.5, 6.5, 6.0], true);
    }
}
