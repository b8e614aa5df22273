use super::*;
use crate::{jitter, triangle_of};

fn outline(slice: &Slice) -> Vec<(f64, Option<f64>)> {
    let round = |it: f64| (it * 1e9).round() / 1e9;
    let corner = |it: &Corner| (round(it.distance()), it.point().map(|it| round(it.z)));
    slice.corners().map(corner).collect()
}

/// What the slice says is at a distance that is not that of a corner.
fn read_off(slice: &Slice, distance: f64) -> Option<f64> {
    let before = slice
        .corners()
        .filter(|it| it.distance() < distance)
        .last()?;
    let after = slice.corners().find(|it| it.distance() > distance)?;
    let share = (distance - before.distance()) / (after.distance() - before.distance());
    Some(before.point()?.lerp(&after.point()?, share).z)
}

/// Slanting triangles that cross, and boxes, some turned and some in the air.
fn clutter(random: &mut Rng, center: Vector3<f64>) -> Scene {
    let mut scene = Scene::with_root(Transform::from_translation(center));
    for _ in 0..12 {
        let middle = jitter(random) * 8.0;
        let corners = [(); 3].map(|()| (middle + jitter(random) * 6.0).into());
        scene.add(scene.root(), triangle_of(corners)).unwrap();
        let [min, size] = [8.0, 3.0].map(|size| (jitter(random) * size).map(f64::round));
        add_box(
            &mut scene,
            min.into(),
            (min + size.abs().add_scalar(1.0)).into(),
        );
        let pose = Isometry3::new(jitter(random) * 8.0, Vector3::z() * random.f64());
        let turned = Shape::cuboid([1.0, 2.0, 1.0]).with_pose(pose);
        scene.add(scene.root(), turned.build().unwrap()).unwrap();
    }
    scene
}

#[test]
fn a_wall_has_two_corners_and_an_overhang_hides_the_floor() {
    let mut scene = Scene::new();
    add_box(&mut scene, [1.0, 0.0, -1.0], [6.0, 8.0, 0.0]);
    add_box(&mut scene, [2.0, 0.0, 3.0], [4.0, 8.0, 4.0]);
    add_box(&mut scene, [8.0, 0.0, 0.0], [12.0, 8.0, 1.0]);
    // The second runs along the boxes' sides.
    for y in [3.0, 0.0] {
        let slice = terrain(&scene).slice([0.0, y], [10.0, y]).unwrap();
        let floor = [
            (1.0, 0.0),
            (2.0, 0.0),
            (2.0, 4.0),
            (4.0, 4.0),
            (4.0, 0.0),
            (6.0, 0.0),
        ];
        let mut expected = vec![(0.0, None)];
        expected.extend(floor.map(|(distance, z)| (distance, Some(z))));
        expected.extend([(7.0, None), (8.0, Some(1.0)), (10.0, Some(1.0))]);
        assert_eq!((slice.length(), outline(&slice)), (10.0, expected));
    }
    let nothing = terrain(&scene).slice([0.0, 9.0], [10.0, 9.0]).unwrap();
    assert_eq!(outline(&nothing), [(0.0, None)]);
}

#[test]
fn it_agrees_with_the_heights_along_it() {
    let mut counts = [0; 2];
    for seed in 0..200 {
        let random = &mut Rng::with_seed(seed);
        let center = Vector3::new(500_000.0, 5e6, 900.0) * (seed % 2) as f64;
        let scene = clutter(random, center);
        let terrain = terrain(&scene);
        let mut end = || Point2::from((center + jitter(random) * 12.0).xy());
        let [from, to] = match [end(), end()] {
            [from, to] if seed % 3 == 0 => {
                [from, Point2::new(to.x, from.y)].map(|it| it.map(f64::round))
            }
            ends => ends,
        };
        let Ok(slice) = terrain.slice(from, to) else {
            assert_eq!(from, to);
            continue;
        };
        assert!(slice.corners().is_sorted_by_key(Corner::distance));
        for share in (0..200).map(|_| random.f64()) {
            let found = read_off(&slice, share * slice.length());
            let expected = height(&terrain, from + (to - from) * share);
            let is_near = match (found, expected) {
                (Some(found), Some(expected)) => (found - expected).abs() < 1e-5,
                _ => found == expected,
            };
            assert!(
                is_near,
                "seed {seed} at {share}: {found:?} is not {expected:?}"
            );
            counts[usize::from(found.is_some())] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count > 5000), "{counts:?}");
}

#[test]
fn along_a_grid_s_rows_and_diagonal_the_corners_are_its_vertices() {
    let heights = hills(&mut Rng::with_seed(8));
    let (first, last) = (Point2::new(500_000.1, 5_000_000.7), SIDE - 1);
    let scene = grid(&heights, first);
    for (start, stride) in [(0, 1), (5 * SIDE, 1), (last, SIDE), (0, SIDE + 1)] {
        let place = |at: usize| first + Vector2::new(at % SIDE, at / SIDE).cast();
        let slice = terrain(&scene).slice(place(start), place(start + last * stride));
        let found = outline(&slice.unwrap());
        assert_eq!(found.len(), SIDE, "from {start} by {stride}");
        for (step, (_, z)) in found.into_iter().enumerate() {
            assert_near(z.unwrap(), heights[start + step * stride], 1e-7);
        }
    }
}

#[test]
fn on_a_globe_the_ground_is_straight_between_its_corners() {
    let random = &mut Rng::with_seed(9);
    for (first, step) in [
        ([10.0, 45.0], 1e-3),
        ([179.0, -1.0], 0.1),
        ([-60.0, -40.0], 4.0),
    ] {
        let heights = Vec::from_iter(hills(random).iter().map(|it| it * step * 1e3));
        let scene = globe(&heights, first, step);
        let terrain = in_lonlat(&scene);
        for _ in 0..10 {
            let [from, to] =
                [(); 2].map(|()| first.map(|it| it + step * (4.0 + 15.0 * random.f64())));
            let slice = terrain.slice(from, to).unwrap();
            let points = Vec::from_iter(slice.corners().map(|it| it.point().unwrap()));
            let last = points[points.len() - 1];
            assert_eq!(points[0].xy(), from.into());
            // The plumb lines are askew by less than the ellipsoid's e² times their angle.
            let askew = 0.0067 * slice.length() / Ellipsoid::WGS84.polar_radius();
            let aside = on_earth(last.x, last.y, 0.0) - on_earth(to[0], to[1], 0.0);
            assert_near(aside.norm(), 0.0, askew * last.z.abs() + 1e-6);
            assert!(
                slice
                    .corners()
                    .is_sorted_by(|a, b| a.distance() < b.distance())
            );
            for [a, b] in points.array_windows() {
                let middle = on_earth(a.x, a.y, a.z).lerp(&on_earth(b.x, b.y, b.z), 0.5);
                let at = Ellipsoid::WGS84.place_of(middle);
                let place = [at.longitude, at.latitude].map(f64::to_degrees);
                assert_near(height(&terrain, place).unwrap(), at.height, 1e-5);
            }
        }
    }
}

#[test]
fn on_a_globe_its_length_is_along_the_ellipsoid() {
    let scene = globe(&[0.0; SIDE * SIDE], [0.0, -10.0], 1.0);
    let slice = in_lonlat(&scene).slice([1.0, 0.0], [21.0, 0.0]).unwrap();
    let expected = Ellipsoid::WGS84.equator_radius() * 20_f64.to_radians();
    assert_near(slice.length(), expected, 1e-6);
}

#[test]
fn a_missing_tile_shows_even_where_the_ground_has_no_corner() {
    for (floor_end, tile) in [(100.0, 20.0), (100.0, 70.0), (10.0, 20.0), (10.0, 90.0)] {
        let mut scene = Scene::new();
        add_box(&mut scene, [0.0, -5.0, -1.0], [floor_end, 5.0, 0.0]);
        add_missing(&mut scene, [tile, 1.9, 0.0], 2.0);
        let slice = terrain(&scene).slice([0.0, 0.0], [100.0, 0.0]).unwrap();
        let doubtful = Vec::from_iter(slice.corners().filter(|it| it.missing().is_some()));
        assert_eq!(doubtful.len(), 1, "{slice:?}");
        if floor_end > tile {
            let near = |corner: &&Corner| (corner.distance() - tile).abs() < 2.5;
            assert_eq!(
                slice.corners().filter(near).count(),
                3,
                "one on each side bounds it"
            );
        }
    }
}

#[test]
fn triangles_at_a_globes_centre_or_of_any_size_give_finite_corners() {
    let corners = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    for (seed, power) in (0..2000).zip([0, 7, 20, 100, 160, 226, 300].into_iter().cycle()) {
        let random = &mut Rng::with_seed(seed);
        let ellipsoid = Ellipsoid::new(6.378e6 + random.f64() * 200.0, 6e6).unwrap();
        let mut scene = Scene::with_root(CoordinateSystem::new().with_ellipsoid(ellipsoid));
        scene.add(scene.root(), triangle_of(corners)).unwrap();
        let mut matrix = Matrix4::new_translation(&(jitter(random) * 9.0).map(f64::round));
        let stretch = jitter(random) * 10_f64.powi(power);
        matrix.fixed_view_mut::<3, 1>(0, 0).copy_from(&stretch);
        let transform = scene.add(scene.root(), Transform::new(matrix)).unwrap();
        scene.add(transform, triangle_of(corners)).unwrap();

        let terrain = Query::new(&scene).terrain().with_lonlat().unwrap();
        let extent = terrain.extent().unwrap();
        let whole = [extent.min.xy(), extent.max.xy()];
        let anywhere = [(); 2].map(|()| Point2::from(jitter(random).xy() * 60.0));
        for [from, to] in [whole, anywhere] {
            let slice = match terrain.slice(from, to) {
                Err(TerrainError::NoDirection { .. }) => continue,
                slice => slice.unwrap(),
            };
            for corner in slice.corners() {
                let point = corner.point().unwrap_or_default();
                let is_finite = point.iter().all(|x| x.is_finite());
                assert!(is_finite && corner.distance().is_finite(), "seed {seed}");
            }
        }
    }
}
