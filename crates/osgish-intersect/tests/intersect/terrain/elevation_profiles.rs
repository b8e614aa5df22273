//! Tests of `Terrain::slice`, which returns the elevation profile between two positions.
//!
//! A profile is a polyline, and each of its points is a `Corner`.

use super::*;
use crate::{random_vector, triangle, unit_triangle};

/// Returns each corner's distance and height, rounded to nine decimals. A corner in a gap in the
/// ground has no height.
fn rounded_corners(profile: &Slice) -> Vec<(f64, Option<f64>)> {
    let round = |value: f64| (value * 1e9).round() / 1e9;
    let round_corner = |corner: &Corner| {
        let height = corner.point().map(|point| round(point.z));
        (round(corner.distance()), height)
    };
    profile.corners().map(round_corner).collect()
}

/// Interpolates the profile's height at `distance`, which must not be the distance of a corner.
fn interpolate_height(profile: &Slice, distance: f64) -> Option<f64> {
    let before = profile
        .corners()
        .filter(|corner| corner.distance() < distance)
        .last()?;
    let after = profile
        .corners()
        .find(|corner| corner.distance() > distance)?;
    let t = (distance - before.distance()) / (after.distance() - before.distance());
    Some(before.point()?.lerp(&after.point()?, t).z)
}

/// Returns a scene of random objects around `center`, which overlap and overhang each other.
fn cluttered_scene(rng: &mut Rng, center: Vector3<f64>) -> Scene {
    let mut scene = Scene::with_root(Transform::from_translation(center));
    for _ in 0..12 {
        // Add a sloping triangle.
        let middle = random_vector(rng) * 8.0;
        let vertices = [(); 3].map(|()| (middle + random_vector(rng) * 6.0).into());
        scene.add(scene.root(), triangle(vertices)).unwrap();

        // Add an axis-aligned cuboid with integer coordinates.
        let min = (random_vector(rng) * 8.0).map(f64::round);
        let size = (random_vector(rng) * 3.0)
            .map(f64::round)
            .abs()
            .add_scalar(1.0);
        add_cuboid(&mut scene, min.into(), (min + size).into());

        // Add a cuboid that is rotated about the vertical.
        let pose = Isometry3::new(random_vector(rng) * 8.0, Vector3::z() * rng.f64());
        let rotated = Shape::cuboid([1.0, 2.0, 1.0]).with_pose(pose);
        scene.add(scene.root(), rotated.build().unwrap()).unwrap();
    }
    scene
}

#[test]
fn a_profile_follows_the_top_surface_and_has_two_corners_at_each_vertical_step() {
    // The scene has a floor, a roof over part of the floor, and a block beyond a gap.
    let mut scene = Scene::new();
    add_cuboid(&mut scene, [1.0, 0.0, -1.0], [6.0, 8.0, 0.0]);
    add_cuboid(&mut scene, [2.0, 0.0, 3.0], [4.0, 8.0, 4.0]);
    add_cuboid(&mut scene, [8.0, 0.0, 0.0], [12.0, 8.0, 1.0]);
    let terrain = world_terrain(&scene);
    let expected = [
        (0.0, None),
        (1.0, Some(0.0)),
        (2.0, Some(0.0)),
        (2.0, Some(4.0)),
        (4.0, Some(4.0)),
        (4.0, Some(0.0)),
        (6.0, Some(0.0)),
        (7.0, None),
        (8.0, Some(1.0)),
        (10.0, Some(1.0)),
    ];

    // The profile at y = 0 runs exactly along the cuboids' sides.
    for y in [3.0, 0.0] {
        let profile = terrain.slice([0.0, y], [10.0, y]).unwrap();
        assert_eq!(profile.length(), 10.0);
        assert_eq!(rounded_corners(&profile), expected);
    }

    let beside_scene = terrain.slice([0.0, 9.0], [10.0, 9.0]).unwrap();
    assert_eq!(rounded_corners(&beside_scene), [(0.0, None)]);
}

#[test]
fn a_profile_matches_height_queries_along_its_line() {
    let mut ground_count = 0;
    let mut gap_count = 0;
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        // Every second scene is far from the origin.
        let center = Vector3::new(500_000.0, 5e6, 900.0) * (seed % 2) as f64;
        let scene = cluttered_scene(rng, center);
        let terrain = world_terrain(&scene);
        let [mut from, mut to] =
            [(); 2].map(|()| Point2::from((center + random_vector(rng) * 12.0).xy()));
        // Every third profile runs along x at an integer y, where it can lie in a cuboid's side.
        if seed % 3 == 0 {
            from = from.map(f64::round);
            to = Point2::new(to.x.round(), from.y);
        }

        let Ok(profile) = terrain.slice(from, to) else {
            assert_eq!(from, to);
            continue;
        };

        assert!(profile.corners().is_sorted_by_key(Corner::distance));
        for _ in 0..200 {
            let t = rng.f64();
            let actual = interpolate_height(&profile, t * profile.length());
            let expected = height_at(&terrain, from + (to - from) * t);
            match (actual, expected) {
                (Some(a), Some(b)) if (a - b).abs() < 1e-5 => ground_count += 1,
                (None, None) => gap_count += 1,
                _ => panic!("seed {seed} at {t}: {actual:?} is not {expected:?}"),
            }
        }
    }
    assert!(ground_count > 5000, "{ground_count} samples with ground");
    assert!(gap_count > 5000, "{gap_count} samples without ground");
}

#[test]
fn along_a_row_column_or_diagonal_of_a_grid_the_corners_are_the_grids_vertices() {
    let heights = hill_heights(&mut Rng::with_seed(8));
    let scene = grid_scene(&heights, UTM_ORIGIN);
    let position = |index: usize| UTM_ORIGIN + Vector2::new(index % SIDE, index / SIDE).cast();
    let last = SIDE - 1;

    // The cases are the first row, an inner row, the last column and the diagonal.
    for (start, stride) in [(0, 1), (5 * SIDE, 1), (last, SIDE), (0, SIDE + 1)] {
        let end = start + last * stride;
        let profile = world_terrain(&scene).slice(position(start), position(end));

        let corners = rounded_corners(&profile.unwrap());
        assert_eq!(corners.len(), SIDE, "from {start} by {stride}");
        for (step, (_, height)) in corners.into_iter().enumerate() {
            assert_near(height.unwrap(), heights[start + step * stride], 1e-7);
        }
    }
}

#[test]
fn on_a_globe_the_ground_is_straight_between_consecutive_corners() {
    const ECCENTRICITY_SQUARED: f64 = 0.0067;
    let rng = &mut Rng::with_seed(9);
    let grids = [
        ([10.0, 45.0], 1e-3),
        ([179.0, -1.0], 0.1),
        ([-60.0, -40.0], 4.0),
    ];
    for (origin, step) in grids {
        let heights: Vec<f64> = hill_heights(rng)
            .iter()
            .map(|height| height * step * 1e3)
            .collect();
        let scene = globe_scene(&heights, origin, step);
        let terrain = lonlat_terrain(&scene);

        for _ in 0..10 {
            let mut random_position =
                || origin.map(|degrees| degrees + step * (4.0 + 15.0 * rng.f64()));
            let from = random_position();
            let to = random_position();

            let profile = terrain.slice(from, to).unwrap();

            // The profile starts exactly at `from`, but only ends near `to`. A profile lies in one
            // plane, and on an ellipsoid the vertical lines at `from` and `to` are not coplanar.
            // The vertical at `to` leans out of the profile's plane by an angle of at most
            // `max_skew`, so the error is at most that angle times the height of the last corner.
            let points: Vec<Point3<f64>> = profile
                .corners()
                .map(|corner| corner.point().unwrap())
                .collect();
            assert_eq!(points[0].xy(), from.into());
            let end = points[points.len() - 1];
            let end_error = (ecef(end.x, end.y, 0.0) - ecef(to[0], to[1], 0.0)).norm();
            let max_skew =
                ECCENTRICITY_SQUARED * profile.length() / Ellipsoid::WGS84.polar_radius();
            assert_near(end_error, 0.0, max_skew * end.z.abs() + 1e-6);
            assert!(
                profile
                    .corners()
                    .is_sorted_by(|a, b| a.distance() < b.distance())
            );

            // The midpoint of each pair of consecutive corners is on the ground.
            for [a, b] in points.array_windows() {
                let midpoint = ecef(a.x, a.y, a.z).lerp(&ecef(b.x, b.y, b.z), 0.5);
                let geodetic = Ellipsoid::WGS84.place_of(midpoint);
                let lonlat = [geodetic.longitude, geodetic.latitude].map(f64::to_degrees);
                assert_near(height_at(&terrain, lonlat).unwrap(), geodetic.height, 1e-5);
            }
        }
    }
}

#[test]
fn on_a_globe_a_profiles_length_is_measured_along_the_ellipsoid() {
    let scene = globe_scene(&FLAT, [0.0, -10.0], 1.0);

    let profile = lonlat_terrain(&scene)
        .slice([1.0, 0.0], [21.0, 0.0])
        .unwrap();

    let arc_length = Ellipsoid::WGS84.equator_radius() * 20_f64.to_radians();
    assert_near(profile.length(), arc_length, 1e-6);
}

#[test]
fn a_missing_tile_is_reported_even_where_the_ground_has_no_corner() {
    for (floor_end_x, tile_x) in [(100.0, 20.0), (100.0, 70.0), (10.0, 20.0), (10.0, 90.0)] {
        let mut scene = Scene::new();
        add_cuboid(&mut scene, [0.0, -5.0, -1.0], [floor_end_x, 5.0, 0.0]);
        add_missing_tile(&mut scene, [tile_x, 1.9, 0.0], 2.0);

        let profile = world_terrain(&scene)
            .slice([0.0, 0.0], [100.0, 0.0])
            .unwrap();

        let flagged = profile
            .corners()
            .filter(|corner| corner.missing().is_some());
        assert_eq!(flagged.count(), 1, "{profile:?}");
        // If the missing tile overlaps the floor, the profile has three corners there: one where it
        // enters the tile, the flagged corner, and one where it leaves the tile.
        if tile_x < floor_end_x {
            let is_at_tile = |corner: &&Corner| (corner.distance() - tile_x).abs() < 2.5;
            assert_eq!(profile.corners().filter(is_at_tile).count(), 3);
        }
    }
}

#[test]
fn triangles_at_a_globes_center_give_finite_corners_however_far_they_are_stretched() {
    let exponents = [0, 7, 20, 100, 160, 226, 300].into_iter().cycle();
    for (seed, exponent) in (0..2000).zip(exponents) {
        // The scene has one plain triangle, and one whose x axis maps to a long random vector.
        let rng = &mut Rng::with_seed(seed);
        let ellipsoid = Ellipsoid::new(6.378e6 + rng.f64() * 200.0, 6e6).unwrap();
        let mut scene = Scene::with_root(CoordinateSystem::new().with_ellipsoid(ellipsoid));
        scene.add(scene.root(), unit_triangle()).unwrap();
        let mut matrix = Matrix4::new_translation(&(random_vector(rng) * 9.0).map(f64::round));
        let x_axis = random_vector(rng) * 10_f64.powi(exponent);
        matrix.fixed_view_mut::<3, 1>(0, 0).copy_from(&x_axis);
        let transform = scene.add(scene.root(), Transform::new(matrix)).unwrap();
        scene.add(transform, unit_triangle()).unwrap();

        let terrain = lonlat_terrain(&scene);
        let extent = terrain.extent().unwrap();
        let diagonal = [extent.min.xy(), extent.max.xy()];
        let random_line = [(); 2].map(|()| Point2::from(random_vector(rng).xy() * 60.0));
        for [from, to] in [diagonal, random_line] {
            let profile = match terrain.slice(from, to) {
                Err(TerrainError::NoDirection { .. }) => continue,
                result => result.unwrap(),
            };
            for corner in profile.corners() {
                assert!(corner.distance().is_finite(), "seed {seed}");
                if let Some(point) = corner.point() {
                    assert!(point.iter().all(|value| value.is_finite()), "seed {seed}");
                }
            }
        }
    }
}
