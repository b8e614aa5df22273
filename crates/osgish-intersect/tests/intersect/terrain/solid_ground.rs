//! Tests that sight lines treat the space under the ground as solid, and the space under a bridge
//! as open.
//!
//! Most scenes are polylines in the xz plane, extruded along y. Points in that plane are `[x, z]`.

use super::*;

const LEVEL_GROUND: &[[f64; 2]] = &[[0.0, 0.0], [200.0, 0.0]];
const HILL: &[[f64; 2]] = &[[0.0, 0.0], [80.0, 40.0], [200.0, 10.0]];
const BRIDGE_DECK: &[[f64; 2]] = &[
    [90.0, 8.0],
    [120.0, 8.0],
    [120.0, 7.0],
    [90.0, 7.0],
    [90.0, 8.0],
];

/// Returns a scene with each polyline extruded from y = 0 to y = 30.
///
/// The triangles face up wherever the polyline runs toward +x.
fn extrude(polylines: &[&[[f64; 2]]]) -> Scene {
    let mut scene = Scene::new();
    for polyline in polylines {
        let vertices = polyline
            .iter()
            .flat_map(|&[x, z]| [[x, 0.0, z], [x, 30.0, z]]);
        let quad_starts = (0..2 * polyline.len() as u32 - 2).step_by(2);
        let triangles = quad_starts.flat_map(|i| [[i, i + 2, i + 3], [i, i + 3, i + 1]]);
        let mesh = Geometry::new(vertices, triangles).unwrap();
        scene.add(scene.root(), mesh).unwrap();
    }
    scene
}

/// Returns the first obstacle on a sight line in the plane y = 10, rounded to five decimals.
fn obstacle_xz(scene: &Scene, [x0, z0]: [f64; 2], [x1, z1]: [f64; 2]) -> Option<[f64; 2]> {
    let line = LineSegment::new([x0, 10.0, z0], [x1, 10.0, z1]);
    let point = world_terrain(scene).sights(&[line])[0].surface()?.point();
    Some([point.x, point.z].map(|value| (value * 1e5).round() / 1e5))
}

#[test]
fn a_line_that_starts_on_the_ground_and_goes_under_it_is_blocked_at_its_start() {
    let hill = extrude(&[HILL]);
    assert_eq!(
        obstacle_xz(&hill, [40.0, 20.0], [160.0, 20.0]),
        Some([40.0, 20.0])
    );

    // This line is never more than 0.2 mm under the ground.
    let low_hill = extrude(&[&[[0.0, 0.0], [100.0, 2e-4], [200.0, 0.0]]]);
    assert!(obstacle_xz(&low_hill, [10.0, 2e-5], [190.0, 2e-5]).is_some());
}

#[test]
fn the_obstacle_for_a_buried_observer_is_the_surface_directly_above() {
    let scene = extrude(&[HILL]);
    let buried = [40.0, 5.0];

    assert_eq!(
        obstacle_xz(&scene, buried, [160.0, 3.0]),
        Some([40.0, 20.0])
    );
    assert_eq!(
        obstacle_xz(&scene, buried, [40.0, 90.0]),
        Some([40.0, 20.0])
    );
}

#[test]
fn a_line_that_passes_under_the_edge_of_the_terrain_is_blocked_by_that_edge() {
    let scene = extrude(&[HILL]);

    assert_eq!(
        obstacle_xz(&scene, [260.0, 4.0], [100.0, 4.0]),
        Some([200.0, 10.0])
    );
}

#[test]
fn the_space_above_the_ground_is_open_even_if_the_triangles_face_down() {
    let scene = extrude(&[&[LEVEL_GROUND[1], LEVEL_GROUND[0]]]);

    assert_eq!(obstacle_xz(&scene, [10.0, 0.0], [150.0, 3.0]), None);
    assert_eq!(obstacle_xz(&scene, [10.0, 0.0], [150.0, 0.0]), None);
    assert!(obstacle_xz(&scene, [10.0, 0.0], [150.0, -3.0]).is_some());
}

#[test]
fn the_space_under_a_bridge_is_open_and_the_inside_of_its_deck_is_solid() {
    let scene = extrude(&[LEVEL_GROUND, BRIDGE_DECK]);
    let cases = [
        ([100.0, 0.0], [110.0, 0.0], true),
        ([100.0, 0.0], [180.0, 4.0], true),
        ([100.0, 7.0], [110.0, 0.0], true),
        ([90.0, 8.0], [70.0, 0.0], true),
        // These two lines are inside the deck: from top to bottom, and from end to end.
        ([100.0, 8.0], [110.0, 7.0], false),
        ([90.0, 7.5], [120.0, 7.5], false),
    ];

    for (a, b, is_visible) in cases {
        for (from, to) in [(a, b), (b, a)] {
            let obstacle = obstacle_xz(&scene, from, to);
            assert_eq!(obstacle.is_none(), is_visible, "{from:?} to {to:?}");
        }
    }
}

#[test]
fn an_observer_on_the_edge_of_a_cuboid_under_a_bridge_can_see_out_but_not_into_it() {
    let mut scene = extrude(&[LEVEL_GROUND, BRIDGE_DECK]);
    add_cuboid(&mut scene, [100.0, 5.0, 0.0], [104.0, 15.0, 1.0]);
    let edge = [104.0, 1.0];

    assert_eq!(obstacle_xz(&scene, edge, [110.0, 0.0]), None);
    assert_eq!(obstacle_xz(&scene, edge, [102.0, 1.0]), None);
    assert!(obstacle_xz(&scene, edge, [100.0, 0.5]).is_some());
}

#[test]
fn a_clear_sight_line_never_passes_under_the_ground() {
    let rng = &mut Rng::with_seed(19);
    let scene = grid_scene(&hill_heights(rng), Point2::origin());
    let terrain = world_terrain(&scene);
    // Each end is on, above or under the ground.
    let mut random_end = || {
        let position = [rng.f64() * 23.0, rng.f64() * 23.0];
        let height = [0.0, 0.0, 2.0, -0.5][rng.usize(..4)];
        ground_at(&terrain, position).unwrap().point() + Vector3::z() * height
    };
    let lines: Vec<LineSegment> = (0..1500)
        .map(|_| LineSegment::new(random_end(), random_end()))
        .collect();

    let results = terrain.sights(&lines);

    let mut visible_count = 0;
    for (line, result) in lines.iter().zip(results) {
        if result.visibility() != Some(Visibility::Seen) {
            continue;
        }
        let samples: Vec<Position> = (0..=200)
            .map(|step| line.point_at(f64::from(step) / 200.0).into())
            .collect();
        for ground in terrain.heights(&samples) {
            assert!(ground.surface().unwrap().distance() > -1e-6, "{line:?}");
        }
        visible_count += 1;
    }
    assert!(visible_count > 50, "{visible_count}");
}

#[test]
fn the_starting_z_of_a_sight_line_selects_the_surface_that_the_observer_stands_on() {
    let scene = extrude(&[LEVEL_GROUND, BRIDGE_DECK]);
    let terrain = world_terrain(&scene);
    let target_under_bridge = Position::from([115.0, 10.0, 0.0]);
    let visibility = |start: Position, options| {
        let line = LineSegment::new(start, target_under_bridge);
        terrain.sights_with(&[line], options).unwrap()[0].visibility()
    };
    let no_height = SightOptions::new();
    let standing = SightOptions::new().with_observer_height(1.5);

    // Without a z, the observer is on top of the deck.
    let on_deck = Position::from([100.0, 10.0]);
    assert_eq!(visibility(on_deck, no_height), Some(Visibility::Hidden));

    // With a z just under the deck, the observer stands on the ground under the bridge.
    let under_deck = Position::from([100.0, 10.0, 6.9]);
    assert_eq!(visibility(under_deck, standing), Some(Visibility::Seen));

    // Beyond the terrain's edge, an observer can be placed at an absolute z. If an observer height
    // is set too, the query gives no result, because there is no ground to measure that height
    // from.
    let beyond_terrain = Position::from([300.0, 10.0, 6.9]);
    assert_eq!(
        visibility(beyond_terrain, no_height),
        Some(Visibility::Seen)
    );
    assert_eq!(visibility(beyond_terrain, standing), None);

    assert!(
        terrain
            .sights_with(&[], standing.with_target_height(-1.0))
            .is_err()
    );
}

#[test]
fn the_z_of_a_lookout_selects_the_surface_that_the_observer_stands_on() {
    let scene = extrude(&[LEVEL_GROUND, BRIDGE_DECK]);
    let terrain = world_terrain(&scene);
    let lookout_at = |x: f64| Lookout::new([x, 10.0]).with_cell_size(5.0).with_z(6.0);
    let eye_height = |lookout| terrain.viewshed(&lookout).unwrap().eye_height();

    assert_eq!(eye_height(lookout_at(100.0)), Some(6.0));
    assert_eq!(eye_height(lookout_at(100.0).with_height(1.0)), Some(1.0));
    // There is no ground at x = 300.
    assert_eq!(eye_height(lookout_at(300.0)), None);
}
