//! Tests of falling under gravity, and of respawning after a fall out of the world.
//!
//! A walker respawns at its *respawn point*, the last place where it stood on the ground and was
//! not perched on an edge. If it has no respawn point, it goes *home*, to the world's default
//! starting position.

use crate::*;

#[test]
fn a_walker_released_in_mid_air_falls_the_same_distance_at_any_frame_rate() {
    let scene = on_floor([]);
    for rate in [1.0, 60.0, 1000.0] {
        let mut walker = walker_at([0.0, 0.0, 10.0], &scene);
        trace_walk(&mut walker, [0.0; 2], 1.0, rate, &scene);
        assert_near(eye(&walker), [0.0, 0.0, 10.0 - 9.81 / 2.0]);
        assert_eq!(walker.last_step().contact(), Contact::Air);
        for contact in [Contact::Fall, Contact::Ground] {
            walker.move_by([0.0; 3], 1.0, &scene);
            assert_near(eye(&walker), [0.0, 0.0, 1.5]);
            assert_eq!(walker.last_step().contact(), contact);
        }
    }
}

#[test]
fn a_fall_off_a_ledge_takes_as_long_as_a_free_fall() {
    let scene = on_floor([block(-9.0..9.0, -9.0..1.0, 0.0..5.0)]);
    let mut walker = walker_at([0.0, 0.0, 6.5], &scene);
    let eyes = trace_walk(&mut walker, [0.0, WALK_SPEED], 4.0, 60.0, &scene);
    let falling_frames = eyes
        .iter()
        .filter(|eye| (1.51..6.4).contains(&eye.z))
        .count();
    // A free fall of 5 m takes about one second.
    assert!((55..65).contains(&falling_frames), "{falling_frames}");
    assert_within(eye(&walker), [0.0, 5.6, 1.5], 0.05);
}

#[test]
fn a_body_with_a_slope_limit_of_89_degrees_still_falls_off_a_ledge() {
    let scene = on_floor([block(-9.0..9.0, -9.0..2.0, 0.0..1.8)]);
    for rate in [30.0, 60.0, 240.0] {
        let mut walker = walker_at([0.0, 0.0, 3.3], &scene);
        walker.set_body(Body::default().with_slope_degrees(89.0).unwrap());
        let eyes = trace_walk(&mut walker, [0.0, WALK_SPEED], 3.0, rate, &scene);
        // Even at its fastest, this free fall covers only 0.2 m in a frame of 1/30 s.
        let is_smooth = eyes.windows(2).all(|pair| pair[0].z - pair[1].z < 0.25);
        assert!(is_smooth && eye(&walker).z < 1.501, "{rate}");
    }
}

#[test]
fn the_walker_slides_down_a_steep_slope_and_off_a_brink() {
    let bank = (on_floor([ramp(60.0, 9.0)]), [0.0, 4.0, 5.5]);
    let brink = (
        on_floor([block(-9.0..9.0, 2.0..9.0, 0.0..5.0)]),
        [0.0, 1.75, 6.5],
    );
    for (scene, start) in [bank, brink] {
        let end = stand(&mut walker_at(start, &scene), 3.0, &scene);
        assert!(end.y < 2.0 && (end.z - 1.5).abs() < 1e-6, "{end}");
    }
}

#[test]
fn a_fall_out_of_the_world_ends_at_the_respawn_point() {
    let scene = scene_of([sheet(-900.0..900.0, -900.0..2.0, 0.0)]);
    let mut walker = walker_at([5.0, 0.0, 1.5], &scene);
    walk(&mut walker, [0.0, WALK_SPEED], 2.0, &scene);
    let eyes = trace_walk(&mut walker, [0.0; 2], 3.0, 60.0, &scene);

    // The walker respawns when its feet are ten eye heights below the world.
    let lowest = eyes.iter().map(|eye| eye.z).fold(0.0, f64::min);
    assert!((-13.5..-13.0).contains(&lowest), "{lowest}");
    assert_within(eye(&walker), [5.0, 2.0, 1.5], 0.03);
    assert_eq!(walker.last_step().contact(), Contact::Ground);
}

#[test]
fn a_fall_out_of_the_world_ends_at_home_if_there_is_no_respawn_point() {
    let mut scene = scene_of([sheet(-9.0..9.0, -9.0..9.0, 0.0)]);
    let mut walker = walker_at([50.0, 0.0, 1.5], &scene);
    assert_near(stand(&mut walker, 3.0, &scene), [0.0, 0.0, 1.5]);

    // Here the walker has a respawn point, but the floor under that point is removed.
    let island = add_movable(&mut scene, [sheet(40.0..60.0, -9.0..9.0, 0.0)]);
    let mut walker = walker_at([50.0, 0.0, 1.5], &scene);
    stand(&mut walker, 0.1, &scene);
    scene.remove(island).unwrap();
    assert_near(stand(&mut walker, 3.0, &scene), [0.0, 0.0, 1.5]);
}

#[test]
fn the_walker_does_not_fall_in_an_empty_world() {
    let mut walker = walker_at([1.0, 2.0, 3.0], &Scene::new());
    assert_near(
        walk(&mut walker, [0.0, 1.0], 5.0, &Scene::new()),
        [1.0, 7.0, 3.0],
    );
    assert_eq!(walker.last_step().contact(), Contact::Air);
}
