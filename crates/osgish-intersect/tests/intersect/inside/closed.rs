//! Tests of closed meshes, against solids whose points can be classed in integers.

use nalgebra::Rotation3;

use super::*;

type Lattice = Vector3<i64>;

fn random_lattice_point(rng: &mut Rng, limit: i64) -> Lattice {
    Lattice::from_fn(|_, _| rng.i64(-limit..=limit))
}

fn volume([a, b, c, d]: [Lattice; 4]) -> i64 {
    (b - a).cross(&(c - a)).dot(&(d - a))
}

/// Returns the corners of a tetrahedron that has a positive volume.
fn random_tetrahedron(rng: &mut Rng) -> [Lattice; 4] {
    loop {
        let corners = [(); 4].map(|()| 2 * random_lattice_point(rng, 2));
        if volume(corners) > 0 {
            return corners;
        }
    }
}

fn tetrahedron_contains(corners: [Lattice; 4], point: Lattice) -> bool {
    (0..4).all(|index| {
        let mut part = corners;
        part[index] = point;
        volume(part) >= 0
    })
}

/// Returns a matrix of small integers. It may mirror and shear, and its inverse is rarely exact.
fn random_integer_matrix(rng: &mut Rng) -> Matrix4<f64> {
    loop {
        let mut matrix = Matrix4::<f64>::identity();
        if rng.u8(..4) > 0 {
            matrix.rows_mut(0, 3).apply(|x| *x = rng.i8(-3..=3).into());
        }
        if matrix.determinant().abs() > 0.5 {
            return matrix;
        }
    }
}

#[test]
fn overlapping_tetrahedra_agree_with_integer_arithmetic() {
    let mut inside_count = 0;
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let solids: Vec<_> = (0..rng.usize(1..6))
            .map(|_| random_tetrahedron(rng))
            .collect();
        let triangles: Vec<Triangle> = solids
            .iter()
            .flat_map(|&[a, b, c, d]| [[a, c, b], [a, b, d], [b, c, d], [c, a, d]])
            .map(|corners| corners.map(|corner| corner.cast::<f64>().into()))
            .collect();
        // The drawables hold all the solids, one solid each, or arbitrary parts of solids.
        let triangles_per_drawable = [triangles.len(), 4, 3, 1][seed as usize % 4];
        let matrix = random_integer_matrix(rng);
        let mut scene = Scene::with_root(Transform::new(matrix));
        for part in triangles.chunks(triangles_per_drawable) {
            scene.add(scene.root(), soup(part)).unwrap();
        }

        let query = Query::new(&scene);
        for _ in 0..300 {
            let point = random_lattice_point(rng, 4);
            let contains = |&solid: &[Lattice; 4]| tetrahedron_contains(solid, point);
            let expected = solids.iter().any(contains);
            let world_point = matrix.transform_point(&point.cast::<f64>().into());
            assert_eq!(
                query.contains(world_point),
                expected,
                "seed {seed}, {point}"
            );
            assert_contains(&query, world_point, expected);
            inside_count += usize::from(expected);
        }
    }
    assert!(inside_count > 3000, "only {inside_count} points are inside");
}

#[test]
fn cubes_that_touch_are_exact_to_the_last_bit() {
    for seed in 0..24 {
        let rng = &mut Rng::with_seed(seed);
        let cells = (0..27).filter(|_| rng.bool());
        let cells: Vec<[f64; 3]> = cells
            .map(|cell| [cell % 3, cell / 3 % 3, cell / 9].map(|index| f64::from(index + 1)))
            .collect();
        let mut triangles: Vec<Triangle> = cells.iter().flat_map(|&min| cube(min, 1.0)).collect();
        // A triangle with a corner at a raster's no-data height is an outlier.
        if seed % 2 == 0 {
            let corners = [[9.0, 9.0, -3e38], [9.0, 8.0, 0.0], [8.0, 9.0, 0.0]];
            triangles.push(corners.map(Point3::from));
        }
        rng.shuffle(&mut triangles);
        let scene = scene_of(triangles.chunks(triangles.len().div_ceil(1 + seed as usize % 5)));

        for _ in 0..500 {
            let point = [(); 3].map(|()| {
                let x = f64::from(rng.u8(1..10)) / 2.0;
                [x, x, x.next_up(), x.next_down()][rng.usize(..4)]
            });
            let contains = |min: &[f64; 3]| {
                (0..3).all(|axis| (min[axis]..=min[axis] + 1.0).contains(&point[axis]))
            };
            assert_contains(&Query::new(&scene), point, cells.iter().any(contains));
        }
    }
}

/// Asserts that a scene contains exactly the cube from 0 to 2, among points that surround it.
#[track_caller]
fn assert_is_cube(scene: &Scene) {
    let steps = [-0.5, -0.001, 0.0, 0.001, 0.7, 1.0, 1.999, 2.0, 2.001];
    for x in steps {
        for y in steps {
            for z in steps {
                let is_inside = [x, y, z].iter().all(|x| (0.0..=2.0).contains(x));
                assert_contains(&Query::new(scene), [x, y, z], is_inside);
            }
        }
    }
}

#[test]
fn flipped_doubled_and_degenerate_triangles_do_no_harm() {
    let outward = cube([0.0; 3], 2.0);
    assert_is_cube(&scene_of([flipped(&outward)]));
    assert_is_cube(&scene_of([outward.repeat(2)]));
    assert_is_cube(&scene_of([[flipped(&outward), outward.clone()].concat()]));
    assert_is_cube(&scene_of(flipped(&outward).chunks(2)));
    for seed in 0..30 {
        let rng = &mut Rng::with_seed(seed);
        let mut triangles = Vec::new();
        for &[a, b, c] in &outward {
            for _ in 0..rng.usize(1..=3) {
                triangles.push(if rng.bool() { [a, b, c] } else { [a, c, b] });
            }
            triangles.push([a, a, b]);
        }
        assert_is_cube(&scene_of([triangles]));
    }
}

#[test]
fn a_t_junction_does_not_leak() {
    let mut triangles = cube([0.0; 3], 2.0);
    let [a, b, c] = triangles.pop().unwrap();
    let middle = a.lerp(&b, 0.5);
    triangles.extend([[a, middle, c], [middle, b, c]]);
    assert_is_cube(&scene_of([&triangles]));

    // A triangle without area closes the junction, and rounding gives it one in world space.
    triangles.push([a, b, middle]);
    assert_is_cube(&scene_of([&triangles]));
    let rng = &mut Rng::with_seed(1);
    for _ in 0..300 {
        let matrix = Rotation3::new(random_vector(rng) * 0.3).to_homogeneous();
        let scene = transformed_scene(matrix.append_scaling(1.1), soup(&triangles));
        let on_seam = matrix.append_scaling(1.1).transform_point(&middle);
        for depth in [0.5, 9.0] {
            let point = on_seam - Vector3::z() * depth;
            assert_contains(&Query::new(&scene), point, depth < 1.0);
        }
    }
}

#[test]
fn an_inward_shell_is_a_cavity_only_within_its_own_mesh() {
    let outer = cube([0.0; 3], 6.0);
    let inner = flipped(&cube([2.0; 3], 2.0));
    let hollow = [&outer[..], &inner].concat();
    let mut one_flipped = hollow.clone();
    one_flipped[15].swap(0, 1);
    for mesh in [&hollow, &flipped(&hollow), &one_flipped, &hollow[1..]] {
        let scene = scene_of([mesh]);
        for (x, is_inside) in [(1.0, true), (3.0, false), (7.0, false)] {
            assert_contains(&Query::new(&scene), [x, 3.0, 3.0], is_inside);
        }
    }
    assert_contains(&Query::new(&scene_of([outer, inner])), [3.0; 3], true);
}

#[test]
fn a_valley_takes_nothing_from_a_solid_that_stands_in_it() {
    let heights = (0..21 * 21).map(|index| (f64::from(index % 21 - 10).abs() - 1.0).max(0.0) * 6.0);
    let valley = HeightField::new(21, heights).with_spacing([6.0, 6.0]);
    let shift = Vector3::new(60.0, 60.0, 1.0);
    let valley = valley.build().unwrap();
    let ground: Vec<Triangle> = triangles_of(&valley)
        .iter()
        .map(|corners| corners.map(|corner| corner - shift))
        .collect();
    let solid = cube([0.0; 3], 2.0);
    assert_is_cube(&scene_of([&solid, &ground]));
    assert_is_cube(&scene_of([[&solid[..], &ground].concat()]));
    assert_is_cube(&scene_of([[&flipped(&solid)[..], &ground].concat()]));

    // The solid's faces are instances of one square, so their corners differ by rounding.
    let mut scene = transformed_scene(Matrix4::new_translation(&-shift), valley);
    let group = scene.add(scene.root(), Transform::from_translation(shift));
    let group = group.unwrap();
    let square = soup(&cube([-1.0; 3], 2.0)[10..]);
    for [x, y] in [[0, 0], [1, 0], [2, 0], [3, 0], [0, 1], [0, 3]] {
        let turn = Vector3::new(x, y, 0).cast() * std::f64::consts::FRAC_PI_2;
        let matrix = translation(1.0, 1.0, 1.0) * Rotation3::new(turn).to_homogeneous();
        let face = scene.add(group, Transform::new(matrix)).unwrap();
        scene.add(face, square.clone()).unwrap();
    }
    for (point, is_inside) in [
        ([1.0; 3], true),
        ([0.01; 3], true),
        ([0.0, 0.0, -0.5], false),
    ] {
        assert_contains(&Query::new(&scene), point, is_inside);
    }
}

#[test]
fn a_solid_may_be_split_over_many_drawables() {
    let ball = triangles_of(&Shape::sphere(1.0).build().unwrap());
    let rng = &mut Rng::with_seed(1);
    for triangles_per_drawable in [2, 40] {
        for triangles in [&ball, &flipped(&ball)] {
            let scene = scene_of(triangles.chunks(triangles_per_drawable));
            for radius in [0.1, 0.98, 1.02, 3.0].repeat(10) {
                let point = random_vector(rng).normalize() * radius;
                assert_contains(&Query::new(&scene), point, radius < 1.0);
            }
        }
    }
}

#[test]
fn the_sides_of_a_two_sided_solid_may_have_different_diagonals() {
    let front = cube([0.0; 3], 4.0);
    let other_diagonal = |quad: &[Triangle]| {
        let [a, b, c, d] = match [quad[0], quad[1]] {
            [[a, b, c], [_, shared, d]] if shared == c => [a, b, c, d],
            [[a, c, d], [_, b, _]] => [a, b, c, d],
        };
        [[d, c, b], [d, b, a]]
    };
    let back: Vec<Triangle> = front.chunks(2).flat_map(other_diagonal).collect();
    let mixed = [&back[..6], &flipped(&front[6..])].concat();
    for sides in [[&front, &back], [&back, &front], [&mixed, &front]] {
        let scene = scene_of([[&sides[0][..], sides[1], &cube([3.0; 3], 4.0)].concat()]);
        for z in [-1.0, 0.5, 2.0, 3.5, 8.0] {
            assert_contains(&Query::new(&scene), [2.0, 2.0, z], z > 0.0 && z < 4.0);
            assert_contains(&Query::new(&scene), [3.5, 3.5, z], z > 0.0 && z < 7.0);
        }
    }
}

#[test]
fn a_solid_stays_closed_if_it_shares_edges_with_sheets() {
    let solid = cube([-1.0; 3], 2.0);
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    let foot = corners.map(|[x, y]| Point3::new(x, y, -1.0));
    let rim = corners.map(|[x, y]| Point3::new(50.0 * x, 50.0 * y, 30.0));
    let slope = |i: usize| {
        let next = (i + 1) % 4;
        [
            [foot[i], rim[i], rim[next]],
            [foot[i], rim[next], foot[next]],
        ]
    };
    let valley: Vec<Triangle> = (0..4).flat_map(slope).collect();
    let fin = vec![[foot[0], rim[0], foot[1]]];
    for solid in [flipped(&solid), solid] {
        for sheet in [&valley, &fin] {
            let scene = scene_of([[&solid[..], sheet].concat()]);
            assert_contains(&Query::new(&scene), [0.0; 3], true);
            assert_contains(&Query::new(&scene), [0.9, -0.9, -0.9], true);
            assert_contains(&Query::new(&scene), [0.0, 0.0, 40.0], false);
        }
    }
}
