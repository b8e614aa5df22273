//! Meshes as solid ground, under which there can still be bridges and tunnels.

use super::*;

const GROUND: &[[f64; 2]] = &[[0.0, 0.0], [200.0, 0.0]];
const HILL: &[[f64; 2]] = &[[0.0, 0.0], [80.0, 40.0], [200.0, 10.0]];
const DECK: &[[f64; 2]] = &[
    [90.0, 8.0],
    [120.0, 8.0],
    [120.0, 7.0],
    [90.0, 7.0],
    [90.0, 8.0],
];

/// Draws profiles of x and z out from y = 0 to 30. Each faces up where it runs east.
fn extruded(profiles: &[&[[f64; 2]]]) -> Scene {
    let mut scene = Scene::new();
    for profile in profiles {
        let vertices = profile
            .iter()
            .flat_map(|&[x, z]| [[x, 0.0, z], [x, 30.0, z]]);
        let firsts = (0..2 * profile.len() as u32 - 2).step_by(2);
        let triangles = firsts.flat_map(|at| [[at, at + 2, at + 3], [at, at + 3, at + 1]]);
        scene
            .add(scene.root(), Geometry::new(vertices, triangles).unwrap())
            .unwrap();
    }
    scene
}

/// Returns the x and z of the obstacle, for a line at y = 10 between two ends of x and z.
fn obstacle(scene: &Scene, [x0, z0]: [f64; 2], [x1, z1]: [f64; 2]) -> Option<[f64; 2]> {
    let answers = terrain(scene).sights(&[LineSegment::new([x0, 10.0, z0], [x1, 10.0, z1])]);
    let point = answers[0].surface()?.point();
    Some([point.x, point.z].map(|at| (at * 1e5).round() / 1e5))
}

#[test]
fn a_line_that_leaves_the_ground_into_its_underside_is_hidden_at_once() {
    assert_eq!(
        obstacle(&extruded(&[HILL]), [40.0, 20.0], [160.0, 20.0]),
        Some([40.0, 20.0])
    );
    // It is under the ground by 0.2 mm at most.
    let shallow = extruded(&[&[[0.0, 0.0], [100.0, 2e-4], [200.0, 0.0]]]);
    assert!(obstacle(&shallow, [10.0, 2e-5], [190.0, 2e-5]).is_some());
}

#[test]
fn a_buried_observer_has_the_surface_over_it_as_its_obstacle() {
    let scene = extruded(&[HILL]);
    assert_eq!(
        obstacle(&scene, [40.0, 5.0], [160.0, 3.0]),
        Some([40.0, 20.0])
    );
    assert_eq!(
        obstacle(&scene, [40.0, 5.0], [40.0, 90.0]),
        Some([40.0, 20.0])
    );
}

#[test]
fn a_line_to_a_buried_target_is_hidden_from_where_it_passes_under_the_edge() {
    assert_eq!(
        obstacle(&extruded(&[HILL]), [260.0, 4.0], [100.0, 4.0]),
        Some([200.0, 10.0])
    );
}

#[test]
fn the_side_with_the_sky_over_it_is_the_outside_however_the_ground_is_wound() {
    let scene = extruded(&[&[GROUND[1], GROUND[0]]]);
    assert_eq!(obstacle(&scene, [10.0, 0.0], [150.0, 3.0]), None);
    assert_eq!(obstacle(&scene, [10.0, 0.0], [150.0, 0.0]), None);
    assert!(obstacle(&scene, [10.0, 0.0], [150.0, -3.0]).is_some());
}

#[test]
fn the_air_under_a_bridge_is_open_and_its_deck_is_not() {
    let scene = extruded(&[GROUND, DECK]);
    for (from, to, is_seen) in [
        ([100.0, 0.0], [110.0, 0.0], true),
        ([100.0, 0.0], [180.0, 4.0], true),
        ([100.0, 7.0], [110.0, 0.0], true),
        ([90.0, 8.0], [70.0, 0.0], true),
        // Within the deck, from its top to its bottom and from one side to the other.
        ([100.0, 8.0], [110.0, 7.0], false),
        ([90.0, 7.5], [120.0, 7.5], false),
    ] {
        assert_eq!(
            obstacle(&scene, from, to).is_none(),
            is_seen,
            "{from:?} {to:?}"
        );
        assert_eq!(
            obstacle(&scene, to, from).is_none(),
            is_seen,
            "{to:?} {from:?}"
        );
    }
}

#[test]
fn the_edge_of_a_table_under_a_roof_hides_nothing() {
    let mut scene = extruded(&[GROUND, DECK]);
    add_box(&mut scene, [100.0, 5.0, 0.0], [104.0, 15.0, 1.0]);
    assert_eq!(obstacle(&scene, [104.0, 1.0], [110.0, 0.0]), None);
    assert_eq!(obstacle(&scene, [104.0, 1.0], [102.0, 1.0]), None);
    assert!(obstacle(&scene, [104.0, 1.0], [100.0, 0.5]).is_some());
}

#[test]
fn a_line_that_is_seen_is_nowhere_under_the_ground() {
    let random = &mut Rng::with_seed(19);
    let scene = grid(&hills(random), Point2::origin());
    let terrain = terrain(&scene);
    let mut end = || {
        let place = [random.f64() * 23.0, random.f64() * 23.0];
        ground(&terrain, place).unwrap().point()
            + Vector3::z() * [0.0, 0.0, 2.0, -0.5][random.usize(..4)]
    };
    let lines: Vec<LineSegment> = (0..1500).map(|_| LineSegment::new(end(), end())).collect();
    let mut seen = 0;
    for (line, answer) in lines.iter().zip(terrain.sights(&lines)) {
        if answer.visibility() == Some(Visibility::Seen) {
            seen += 1;
            let points: Vec<Position> = (0..=200)
                .map(|step| line.point_at(f64::from(step) / 200.0).into())
                .collect();
            let is_clear = |answer: &Answer| answer.surface().unwrap().distance() > -1e-6;
            assert!(terrain.heights(&points).iter().all(is_clear), "{line:?}");
        }
    }
    assert!(seen > 50, "{seen}");
}

#[test]
fn an_end_stands_on_the_surface_that_its_z_picks() {
    let scene = extruded(&[GROUND, DECK]);
    let terrain = terrain(&scene);
    let road = Position::from([115.0, 10.0, 0.0]);
    let visibility = |start: Position, options| {
        terrain
            .sights_with(&[LineSegment::new(start, road)], options)
            .unwrap()[0]
            .visibility()
    };
    let standing = SightOptions::new().with_observer_height(1.5);
    assert_eq!(
        visibility([100.0, 10.0].into(), SightOptions::new()),
        Some(Visibility::Hidden)
    );
    assert_eq!(
        visibility([100.0, 10.0, 6.9].into(), standing),
        Some(Visibility::Seen)
    );
    assert_eq!(
        visibility([300.0, 10.0, 6.9].into(), SightOptions::new()),
        Some(Visibility::Seen)
    );
    assert_eq!(visibility([300.0, 10.0, 6.9].into(), standing), None);
    assert!(
        terrain
            .sights_with(&[], standing.with_target_height(-1.0))
            .is_err()
    );

    let mast = || Lookout::new([100.0, 10.0]).with_cell_size(5.0);
    let eye_height = |lookout| terrain.viewshed(&lookout).unwrap().eye_height();
    assert_eq!(eye_height(mast().with_z(6.0)), Some(6.0));
    assert_eq!(eye_height(mast().with_z(6.0).with_height(1.0)), Some(1.0));
    assert_eq!(
        eye_height(Lookout::new([300.0, 10.0]).with_z(6.0).with_cell_size(5.0)),
        None
    );
}
