//! Tests of terrain queries on elevation grids.
//!
//! Terrain queries treat a grid differently from a mesh in two ways. First, the space below a grid
//! is solid. Second, the ground extends half a cell beyond the grid's triangles. Those triangles
//! have their vertices at the cell centres, and so stop half a cell short of the grid's border and
//! of each hole (a cell with no data).

use fastrand::Rng;
use osgish_core::{Node, Point2, Point3, Scene, Shape, Transform};
use osgish_intersect::terrain::{Corner, Lookout, Position, Surface, Terrain, Visibility};
use osgish_intersect::{LineSegment, Query};

use super::{
    assert_near, grid_scene, ground_at, height_at, is_visible, lonlat_terrain, scene_terrain,
    sight, slice_length,
};

/// The default no-data value of an ESRI ASCII grid.
const HOLE: f64 = -9999.0;

// The size of the grid that `random_grid` returns.
const RANDOM_GRID_COLUMNS: usize = 17;
const RANDOM_GRID_ROWS: usize = 13;

/// Returns a grid of three identical rows of 5 m cells. The first cell is centred on (500, 700).
fn strip(heights: &[f64]) -> Scene {
    grid_scene("", [500.0, 700.0], 5.0, &[heights; 3])
}

/// Returns a grid of 400 m cells with random heights. About one cell in eight is a hole.
fn random_grid(prj: &str, rng: &mut Rng) -> Scene {
    let heights: Vec<f64> = (0..RANDOM_GRID_COLUMNS * RANDOM_GRID_ROWS)
        .map(|_| {
            if rng.u8(..8) == 0 {
                HOLE
            } else {
                f64::from(rng.u8(..9))
            }
        })
        .collect();
    let rows: Vec<&[f64]> = heights.chunks(RANDOM_GRID_COLUMNS).collect();
    grid_scene(prj, [400_000.0, 6_000_000.0], 400.0, &rows)
}

/// Returns a random position on the grid of [`random_grid`], or up to 300 m outside it.
fn random_position(rng: &mut Rng) -> Point2<f64> {
    let x = 399_500.0 + 7400.0 * rng.f64();
    let y = 5_999_500.0 + 5800.0 * rng.f64();
    Point2::new(x, y)
}

/// Returns a random position with a random height between 3 and 10.
fn random_point(rng: &mut Rng) -> Point3<f64> {
    let position = random_position(rng);
    Point3::new(position.x, position.y, 3.0 + 7.0 * rng.f64())
}

/// Returns the height of a sight line above the ground, at the fraction `t` of its length.
///
/// The Earth's curvature brings the line closer to the ground, and the default refraction cancels
/// 1/7 of that drop. The result is infinite where there is no ground.
fn clearance(terrain: &Terrain<'_>, line: LineSegment, t: f64) -> f64 {
    const EARTH_RADIUS: f64 = 6_378_137.0;

    let point = line.point_at(t);
    let length = (line.end - line.start).xy().norm();
    let drop = 6.0 / 7.0 * length * length * t * (1.0 - t) / (2.0 * EARTH_RADIUS);
    height_at(terrain, point.xy()).map_or(f64::INFINITY, |ground| point.z - drop - ground)
}

#[test]
fn a_sight_line_below_the_ground_is_blocked_even_if_it_crosses_no_triangle() {
    let scene = strip(&[0.0, 10.0, 30.0, 10.0, 0.0]);
    let terrain = scene_terrain(&scene);
    let obstacle = |from, to| sight(&terrain, from, to).surface().unwrap().point();

    // This line starts on the surface and goes into the hill.
    assert_eq!(
        obstacle([505.0, 705.0, 10.0], [515.0, 705.0, 10.0]),
        [505.0, 705.0, 10.0].into()
    );
    // This line is entirely underground. The obstacle is the ground above its start.
    assert_eq!(
        obstacle([510.0, 702.0, -4.0], [511.0, 708.0, -5.0]),
        [510.0, 702.0, 30.0].into()
    );
    // This line enters through the side of the grid.
    assert_eq!(
        obstacle([510.0, 680.0, 20.0], [510.0, 760.0, 20.0]).y,
        697.5
    );
    // This line starts underground and goes straight up.
    assert_eq!(obstacle([510.0, 705.0, 20.0], [510.0, 705.0, 90.0]).z, 30.0);
}

#[test]
fn a_sight_line_that_only_touches_the_ground_is_not_blocked() {
    let scene = strip(&[0.0, 10.0, 30.0, 10.0, 0.0]);
    let terrain = scene_terrain(&scene);

    // The first line lies on the hillside, and the second grazes the crest.
    assert!(is_visible(
        &terrain,
        [505.0, 700.0, 10.0],
        [510.0, 710.0, 30.0]
    ));
    assert!(is_visible(
        &terrain,
        [500.0, 705.0, 30.0],
        [520.0, 705.0, 30.0]
    ));
}

#[test]
fn a_sight_line_reports_a_hole_only_if_the_hole_is_before_the_obstacle() {
    // The holes are at x = 505 and x = 520, and the peak is at x = 515.
    let scene = strip(&[0.0, HOLE, 0.0, 40.0, HOLE, 0.0]);
    let terrain = scene_terrain(&scene);
    assert!(terrain.has_holes());

    for (from_x, to_x, is_clear, meets_hole) in [
        (500.0, 510.0, true, true),
        (500.0, 525.0, false, true),
        (510.0, 525.0, false, false),
        (500.0, 502.0, true, false),
        (480.0, 500.0, true, false),
    ] {
        let answer = sight(&terrain, [from_x, 705.0, 1.0], [to_x, 705.0, 1.0]);

        assert_eq!(answer.surface().is_none(), is_clear, "{from_x} {to_x}");
        assert_eq!(answer.meets_hole(), meets_hole, "{from_x} {to_x}");
    }
}

#[test]
fn the_ground_extends_to_the_edges_of_every_cell_with_data() {
    let scene = grid_scene(
        "",
        [0.0, 0.0],
        10.0,
        &[&[3.0, HOLE, 7.0], &[5.0, HOLE, HOLE]],
    );
    let terrain = scene_terrain(&scene);

    for (position, expected) in [
        ([-5.0, -5.0], Some(2.0)),
        ([-4.0, 5.0], Some(4.0)),
        ([2.5, 12.5], Some(5.5)),
        ([24.0, 4.0], Some(7.0)),
        ([5.1, 0.0], None),
        ([20.0, 5.1], None),
        ([-5.1, 0.0], None),
    ] {
        assert_eq!(height_at(&terrain, position), expected, "{position:?}");
    }

    // A point below the ground has a negative distance.
    let ground = ground_at(&terrain, [0.0, 0.0, 2.75]).unwrap();
    assert_eq!(ground.distance(), -0.25);
}

#[test]
fn heights_agree_with_ray_casts_and_with_slices() {
    let mut rng = Rng::with_seed(1);
    let scene = random_grid("", &mut rng);
    let terrain = scene_terrain(&scene);

    // Compare heights with vertical ray casts against the triangles.
    for _ in 0..500 {
        let position = random_position(&mut rng);
        let [x, y] = position.into();
        let down = LineSegment::new([x, y, 20.0], [x, y, -20.0]);
        if let Some(hit) = Query::new(&scene).nearest_hit(down) {
            let ground = ground_at(&terrain, position).unwrap();
            assert_near(ground.point().z, hit.world_point().z, 1e-9);
            assert_near(ground.normal().dot(&hit.world_normal()), 1.0, 1e-12);
            assert_eq!(ground.primitive(), hit.primitive());
        }
    }

    // Compare heights with the midpoint of each segment of a slice (an elevation profile).
    for _ in 0..50 {
        let start = random_position(&mut rng);
        let end = random_position(&mut rng);
        let slice = terrain.slice(start, end).unwrap();
        let points: Vec<_> = slice.corners().map(Corner::point).collect();
        for pair in points.windows(2) {
            if let [Some(from), Some(to)] = pair {
                // The ground is continuous, so no segment is vertical.
                assert!((to - from).xy().norm() > 0.0);
                let midpoint = from.lerp(to, 0.5);
                assert_near(
                    height_at(&terrain, midpoint.xy()).unwrap(),
                    midpoint.z,
                    1e-6,
                );
            }
        }
    }
}

#[test]
fn sight_lines_agree_with_densely_sampled_heights_on_a_curved_earth() {
    let mut clear_count = 0;
    let mut blocked_count = 0;

    for seed in 0..6 {
        let mut rng = Rng::with_seed(seed);
        let scene = random_grid("EPSG:32633", &mut rng);
        let terrain = scene_terrain(&scene);

        for _ in 0..150 {
            let line = LineSegment::new(random_point(&mut rng), random_point(&mut rng));

            let answer = terrain.sights(&[line]).remove(0);

            // Up to the obstacle, the line must be above the ground. A line that starts underground
            // is exempt.
            let clear_until = answer.surface().map_or(1.0, Surface::ratio);
            let is_above_ground = (0..300)
                .map(|step| clear_until * f64::from(step) / 300.0)
                .all(|t| clearance(&terrain, line, t) > -1e-4);
            assert!(
                is_above_ground || clear_until == 0.0,
                "seed {seed}: {line:?}"
            );

            // The line is below the ground just after the obstacle.
            if answer.surface().is_some() {
                let clearance_after = clearance(&terrain, line, clear_until + 1e-8);
                assert!(clearance_after < 0.0, "seed {seed}: {line:?}");
                blocked_count += 1;
            } else {
                clear_count += 1;
            }
        }
    }

    assert!(clear_count > 200, "{clear_count}");
    assert!(blocked_count > 200, "{blocked_count}");
}

#[test]
fn each_viewshed_cell_agrees_with_a_sight_line_to_that_cell() {
    let scene = random_grid("EPSG:32633", &mut Rng::with_seed(7));
    let terrain = scene_terrain(&scene);
    let eye = [402_400.0, 6_002_000.0, 9.0];
    let lookout = Lookout::new([eye[0], eye[1]]).with_z(eye[2]);

    let viewshed = terrain.viewshed(&lookout).unwrap();

    for column in 0..RANDOM_GRID_COLUMNS {
        for row in 0..RANDOM_GRID_ROWS {
            let target = Position::from(viewshed.raster().place(column as f64, row as f64));
            let expected = terrain.sights(&[LineSegment::new(eye, target)])[0].visibility();
            assert_eq!(viewshed.visibility(column, row), expected, "{column} {row}");
        }
    }
    assert!(viewshed.count(Visibility::Seen) > 20);
    assert!(viewshed.count(Visibility::Hidden) > 20);
}

#[test]
fn a_translated_grid_stays_solid_and_works_together_with_meshes_and_node_masks() {
    // The scene is a level grid at height 100, with a tower that is 8 units tall.
    let mut scene = Scene::new();
    let grid_transform = Transform::from_translation([-500.0, -700.0, 100.0]);
    let grid = scene.add(scene.root(), grid_transform).unwrap();
    scene.graft(grid, strip(&[0.0; 5]).root_node()).unwrap();
    let tower_transform = Transform::from_translation([10.0, 5.0, 104.0]);
    let tower = scene.add(scene.root(), tower_transform).unwrap();
    let cuboid = Shape::cuboid([1.0, 1.0, 4.0]).build().unwrap();
    scene.add(tower, Node::new(cuboid).with_mask(2)).unwrap();

    let terrain = scene_terrain(&scene);
    assert_eq!(height_at(&terrain, [10.0, 5.0]), Some(108.0));
    assert_eq!(height_at(&terrain, [-2.0, 5.0]), Some(100.0));
    assert!(!is_visible(&terrain, [-9.0, 2.0, 99.0], [40.0, 2.0, 99.0]));

    // The tower blocks a sight line, unless the query's mask excludes the tower.
    let west = [0.0, 5.0, 101.0];
    let east = [20.0, 5.0, 101.0];
    assert!(!is_visible(&terrain, west, east));
    assert!(is_visible(
        &Query::new(&scene).with_mask(1).terrain(),
        west,
        east
    ));

    // Masking out the grid also removes the ground at its border, where there are no triangles.
    drop(terrain);
    scene.node_mut(grid).unwrap().set_mask(0);
    assert_eq!(height_at(&scene_terrain(&scene), [-2.0, 5.0]), None);
}

#[test]
fn a_sloping_plane_is_extrapolated_exactly_around_a_hole_and_at_the_border() {
    let plane = |x: f64, y: f64| 0.8 * x + 0.3 * y;
    let mut heights: [[f64; 7]; 7] =
        std::array::from_fn(|y| std::array::from_fn(|x| plane(x as f64, y as f64)));
    heights[3][3] = HOLE;
    let rows = heights.each_ref().map(|row| &row[..]);
    let scene = grid_scene("", [0.0; 2], 1.0, &rows);
    let terrain = scene_terrain(&scene);

    let mut rng = Rng::with_seed(3);
    for _ in 0..500 {
        let x = 7.0 * rng.f64() - 0.5;
        let y = 7.0 * rng.f64() - 0.5;
        if let Some(height) = height_at(&terrain, [x, y]) {
            assert_near(height, plane(x, y), 1e-12);
        }
    }

    // All 48 grid cells with data are visible, and each contains 16 viewshed cells.
    let lookout = Lookout::new([6.0, 4.0])
        .with_height(0.01)
        .with_cell_size(0.25);
    let viewshed = terrain.viewshed(&lookout).unwrap();
    assert_eq!(viewshed.count(Visibility::Seen), 48 * 16);
}

#[test]
fn a_cliff_at_the_border_is_not_extrapolated() {
    let scene = strip(&[0.0, 0.0, 90.0]);

    assert_eq!(
        height_at(&scene_terrain(&scene), [512.0, 705.0]),
        Some(90.0)
    );
}

#[test]
fn a_line_takes_the_short_way_across_the_antimeridian_of_a_global_grid() {
    // One peak is at longitude -179.5, and the other is on the opposite side of the Earth.
    let mut row = [0.0; 360];
    row[0] = 9000.0;
    row[180] = 9000.0;
    let scene = grid_scene("EPSG:4326", [-179.5, -0.5], 1.0, &[&row, &row]);
    let terrain = lonlat_terrain(&scene);

    assert!(!is_visible(
        &terrain,
        [179.5, 0.0, 3000.0],
        [-178.5, 0.0, 3000.0]
    ));
    assert!(is_visible(
        &terrain,
        [179.5, 0.0, 12e3],
        [-178.5, 0.0, 12e3]
    ));

    let slice = terrain.slice([179.5, 0.0], [-178.5, 0.0]).unwrap();
    assert_near(slice.length(), 222_638.98, 0.1);
    let heights: Vec<f64> = slice
        .corners()
        .map(|corner| corner.point().expect("the slice has no gaps").z)
        .collect();
    assert!(heights.contains(&9000.0));
}

#[test]
fn a_mercator_grid_can_extend_past_the_antimeridian() {
    let scene = grid_scene(
        "EPSG:3857",
        [20_037_000.0, 0.0],
        1000.0,
        &[&[4.0; 2], &[4.0; 2]],
    );

    let terrain = lonlat_terrain(&scene);

    assert_eq!(height_at(&terrain, [-179.997, 0.001]), Some(4.0));
    assert_near(
        slice_length(&terrain, [179.998, 0.0], [-179.997, 0.0]),
        556.597,
        1e-3,
    );
}
