//! A grid is solid, and every cell with data has ground.

use fastrand::Rng;
use osgish_core::{Node, Shape, Transform};

use super::*;

fn strip(profile: &[f64]) -> Scene {
    grid("", [500.0, 700.0], 5.0, &[profile; 3])
}

/// Returns rough ground of 17 by 13 cells of 400 m, of which about one in eight has no data.
fn rough(prj: &str, random: &mut Rng) -> Scene {
    let mut cell = || {
        if random.u8(..8) == 0 {
            HOLE
        } else {
            f64::from(random.u8(..9))
        }
    };
    let rows: Vec<Vec<f64>> = (0..13).map(|_| (0..17).map(|_| cell()).collect()).collect();
    let rows: Vec<&[f64]> = rows.iter().map(Vec::as_slice).collect();
    grid(prj, [400_000.0, 6_000_000.0], 400.0, &rows)
}

fn random_place(random: &mut Rng) -> Point2<f64> {
    Point2::new(
        399_500.0 + 7400.0 * random.f64(),
        5_999_500.0 + 5800.0 * random.f64(),
    )
}

#[test]
fn a_line_is_hidden_however_it_got_under_the_ground() {
    let scene = strip(&[0.0, 10.0, 30.0, 10.0, 0.0]);
    let terrain = terrain(&scene);
    let obstacle = |from, to| sight(&terrain, from, to).surface().unwrap().point();
    assert_eq!(
        obstacle([505.0, 705.0, 10.0], [515.0, 705.0, 10.0]),
        [505.0, 705.0, 10.0].into()
    );
    assert_eq!(
        obstacle([510.0, 702.0, -4.0], [511.0, 708.0, -5.0]),
        [510.0, 702.0, 30.0].into()
    );
    assert_eq!(
        obstacle([510.0, 680.0, 20.0], [510.0, 760.0, 20.0]).y,
        697.5
    );
    assert_eq!(obstacle([510.0, 705.0, 20.0], [510.0, 705.0, 90.0]).z, 30.0);
    // These lie on the ground, and touch its top.
    assert!(sees(&terrain, [505.0, 700.0, 10.0], [510.0, 710.0, 30.0]));
    assert!(sees(&terrain, [500.0, 705.0, 30.0], [520.0, 705.0, 30.0]));
}

#[test]
fn a_hole_is_reported_only_before_the_obstacle() {
    let scene = strip(&[0.0, HOLE, 0.0, 40.0, HOLE, 0.0]);
    let terrain = terrain(&scene);
    assert!(terrain.has_holes());
    for (from, to, is_seen, meets_hole) in [
        (500.0, 510.0, true, true),
        (500.0, 525.0, false, true),
        (510.0, 525.0, false, false),
        (500.0, 502.0, true, false),
        (480.0, 500.0, true, false),
    ] {
        let answer = sight(&terrain, [from, 705.0, 1.0], [to, 705.0, 1.0]);
        assert_eq!(
            (answer.surface().is_none(), answer.meets_hole()),
            (is_seen, meets_hole),
            "{from} {to}"
        );
    }
}

#[test]
fn ground_reaches_to_the_edge_of_each_cell_with_data() {
    let scene = grid(
        "",
        [0.0, 0.0],
        10.0,
        &[&[3.0, HOLE, 7.0], &[5.0, HOLE, HOLE]],
    );
    let terrain = terrain(&scene);
    for (place, expected) in [
        ([-5.0, -5.0], Some(2.0)),
        ([-4.0, 5.0], Some(4.0)),
        ([2.5, 12.5], Some(5.5)),
        ([24.0, 4.0], Some(7.0)),
        ([5.1, 0.0], None),
        ([20.0, 5.1], None),
        ([-5.1, 0.0], None),
    ] {
        assert_eq!(height(&terrain, place), expected, "{place:?}");
    }
    assert_eq!(
        ground(&terrain, [0.0, 0.0, 2.75]).unwrap().distance(),
        -0.25
    );
}

#[test]
fn heights_are_those_of_the_triangles_and_slices_agree_with_them() {
    let random = &mut Rng::with_seed(1);
    let scene = rough("", random);
    let terrain = terrain(&scene);
    for _ in 0..500 {
        let place = random_place(random);
        let down = LineSegment::new([place.x, place.y, 20.0], [place.x, place.y, -20.0]);
        if let Some(hit) = Query::new(&scene).nearest_hit(down) {
            let found = ground(&terrain, place).unwrap();
            assert_near(found.point().z, hit.world_point().z, 1e-9);
            assert_near(found.normal().dot(&hit.world_normal()), 1.0, 1e-12);
            assert_eq!(found.primitive(), hit.primitive());
        }
    }
    for _ in 0..50 {
        let slice = terrain
            .slice(random_place(random), random_place(random))
            .unwrap();
        let corners: Vec<_> = slice.corners().map(Corner::point).collect();
        for pair in corners.windows(2) {
            if let [Some(from), Some(to)] = pair {
                // No wall stands between two cells.
                assert!((to - from).xy().norm() > 0.0);
                let middle = from.lerp(to, 0.5);
                assert_near(height(&terrain, middle.xy()).unwrap(), middle.z, 1e-6);
            }
        }
    }
}

#[test]
fn sight_agrees_with_dense_samples_of_the_height_on_a_curved_earth() {
    let mut counts = [0; 2];
    for seed in 0..6 {
        let random = &mut Rng::with_seed(seed);
        let scene = rough("EPSG:32633", random);
        let terrain = terrain(&scene);
        for _ in 0..150 {
            let mut end =
                || Point3::from(random_place(random).coords.push(3.0 + 7.0 * random.f64()));
            let line = LineSegment::new(end(), end());
            let length = (line.end - line.start).xy().norm();
            let clearance = |t: f64| {
                let point = line.point_at(t);
                let drop = 6.0 / 7.0 * length * length * t * (1.0 - t) / (2.0 * 6_378_137.0);
                height(&terrain, point.xy()).map_or(f64::INFINITY, |ground| point.z - drop - ground)
            };
            let answer = terrain.sights(&[line]).remove(0);
            let first = answer.surface().map_or(1.0, Surface::ratio);
            let is_clear = (0..300).all(|step| clearance(first * f64::from(step) / 300.0) > -1e-4);
            assert!(is_clear || first == 0.0, "seed {seed}: {line:?}");
            if answer.surface().is_some() {
                assert!(clearance(first + 1e-8) < 0.0, "seed {seed}: {line:?}");
            }
            counts[usize::from(answer.surface().is_some())] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count > 200), "{counts:?}");
}

#[test]
fn each_cell_of_a_viewshed_is_a_sight_line() {
    let scene = rough("EPSG:32633", &mut Rng::with_seed(7));
    let terrain = terrain(&scene);
    let eye = [402_400.0, 6_002_000.0, 9.0];
    let viewshed = terrain
        .viewshed(&Lookout::new([eye[0], eye[1]]).with_z(eye[2]))
        .unwrap();
    for (column, row) in (0..17).flat_map(|column| (0..13).map(move |row| (column, row))) {
        let target = Position::from(viewshed.raster().place(column as f64, row as f64));
        let expected = terrain.sights(&[LineSegment::new(eye, target)])[0].visibility();
        assert_eq!(viewshed.visibility(column, row), expected, "{column} {row}");
    }
    assert!(viewshed.count(Visibility::Seen) > 20 && viewshed.count(Visibility::Hidden) > 20);
}

#[test]
fn a_grid_stays_solid_when_it_is_moved_and_built_on() {
    let mut scene = Scene::new();
    let moved = scene
        .add(
            scene.root(),
            Transform::from_translation([-500.0, -700.0, 100.0]),
        )
        .unwrap();
    scene.graft(moved, strip(&[0.0; 5]).root_node()).unwrap();
    let tower = scene
        .add(
            scene.root(),
            Transform::from_translation([10.0, 5.0, 104.0]),
        )
        .unwrap();
    let block = Node::new(Shape::cuboid([1.0, 1.0, 4.0]).build().unwrap()).with_mask(2);
    scene.add(tower, block).unwrap();

    let terrain = terrain(&scene);
    assert_eq!(
        [height(&terrain, [10.0, 5.0]), height(&terrain, [-2.0, 5.0])],
        [Some(108.0), Some(100.0)]
    );
    assert!(!sees(&terrain, [-9.0, 2.0, 99.0], [40.0, 2.0, 99.0]));
    assert!(!sees(&terrain, [0.0, 5.0, 101.0], [20.0, 5.0, 101.0]));
    assert!(sees(
        &Query::new(&scene).with_mask(1).terrain(),
        [0.0, 5.0, 101.0],
        [20.0, 5.0, 101.0]
    ));

    drop(terrain);
    scene.node_mut(moved).unwrap().set_mask(0);
    assert_eq!(height(&super::terrain(&scene), [-2.0, 5.0]), None);
}

#[test]
fn a_plane_stays_a_plane_around_a_hole_and_a_cliff_is_not_continued() {
    let plane = |x: f64, y: f64| 0.8 * x + 0.3 * y;
    let row = |y| {
        (0..7).map(move |x| {
            if [x, y] == [3, 3] {
                HOLE
            } else {
                plane(f64::from(x), f64::from(y))
            }
        })
    };
    let rows: Vec<Vec<f64>> = (0..7).map(|y| row(y).collect()).collect();
    let scene = grid(
        "",
        [0.0; 2],
        1.0,
        &rows.iter().map(Vec::as_slice).collect::<Vec<_>>(),
    );
    let random = &mut Rng::with_seed(3);
    for _ in 0..500 {
        let [x, y] = [(); 2].map(|()| 7.0 * random.f64() - 0.5);
        if let Some(found) = height(&terrain(&scene), [x, y]) {
            assert_near(found, plane(x, y), 1e-12);
        }
    }
    let viewshed = terrain(&scene).viewshed(
        &Lookout::new([6.0, 4.0])
            .with_height(0.01)
            .with_cell_size(0.25),
    );
    assert_eq!(viewshed.unwrap().count(Visibility::Seen), 48 * 16);

    let cliff = strip(&[0.0, 0.0, 90.0]);
    assert_eq!(height(&terrain(&cliff), [512.0, 705.0]), Some(90.0));
}

#[test]
fn a_line_takes_the_short_way_across_the_seam_of_a_whole_planet() {
    let mut row = [0.0; 360];
    row[0] = 9000.0;
    row[180] = 9000.0;
    let scene = grid("EPSG:4326", [-179.5, -0.5], 1.0, &[&row, &row]);
    let terrain = terrain(&scene).with_lonlat().unwrap();
    assert!(!sees(&terrain, [179.5, 0.0, 3000.0], [-178.5, 0.0, 3000.0]));
    assert!(sees(&terrain, [179.5, 0.0, 12e3], [-178.5, 0.0, 12e3]));
    let slice = terrain.slice([179.5, 0.0], [-178.5, 0.0]).unwrap();
    assert_near(slice.length(), 222_638.98, 0.1);
    assert!(slice.corners().all(|corner| corner.point().is_some()));
    assert!(
        slice
            .corners()
            .any(|corner| corner.point().unwrap().z == 9000.0)
    );
}

#[test]
fn a_mercator_grid_can_reach_beyond_longitude_180() {
    let scene = grid(
        "EPSG:3857",
        [20_037_000.0, 0.0],
        1000.0,
        &[&[4.0; 2], &[4.0; 2]],
    );
    let terrain = terrain(&scene).with_lonlat().unwrap();
    assert_eq!(height(&terrain, [-179.997, 0.001]), Some(4.0));
    assert_near(
        terrain
            .slice([179.998, 0.0], [-179.997, 0.0])
            .unwrap()
            .length(),
        556.597,
        1e-3,
    );
}
