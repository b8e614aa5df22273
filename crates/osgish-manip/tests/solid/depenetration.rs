//! Tests of how the walker gets free when it is placed inside an obstacle, or when an obstacle runs
//! into it.

use crate::*;

/// Places a walker's eye at `start`, and returns the eye's position one frame later.
fn after_a_frame(start: [f64; 3], scene: &Scene) -> Point3<f64> {
    stand(&mut walker_at(start, scene), FRAME_SECONDS, scene)
}

#[test]
fn the_walker_leaves_a_wall_on_the_nearer_side() {
    let thin = on_floor([wall_at(0.0)]);
    assert_near(after_a_frame([1.0, 0.01, 1.5], &thin), [1.0, 0.3, 1.5]);
    assert_near(after_a_frame([1.0, -0.2, 1.5], &thin), [1.0, -0.3, 1.5]);
    assert!((after_a_frame([1.0, 0.0, 1.5], &thin).y.abs() - 0.3).abs() < 1e-6);

    for half_thickness in [0.1, 0.25] {
        let thick = on_floor([block(-9.0..9.0, -half_thickness..half_thickness, 0.0..3.0)]);
        for side in [1.0, -1.0] {
            let end = after_a_frame([1.0, 0.03 * side, 1.5], &thick);
            assert_near(end, [1.0, (half_thickness + 0.3) * side, 1.5]);
        }
    }
}

#[test]
fn the_walker_leaves_a_floor_upward_from_any_depth() {
    for z in [1.4, 1.0, 0.1] {
        let scene = on_floor([]);
        let end = stand(&mut walker_at([1.0, 2.0, z], &scene), 2.0, &scene);
        assert_near(end, [1.0, 2.0, 1.5]);
    }
}

#[test]
fn the_walker_leaves_a_crate_by_the_top_or_the_side_whichever_is_nearer() {
    let scene = on_floor([block(-2.0..2.0, -2.0..2.0, 0.0..1.0)]);
    assert_near(after_a_frame([0.0, 0.0, 1.5], &scene), [0.0, 0.0, 2.5]);
    assert_near(after_a_frame([0.0, 1.9, 1.5], &scene), [0.0, 2.3, 1.5]);
}

#[test]
fn the_walker_takes_the_longer_way_out_if_the_shorter_crosses_another_wall() {
    let scene = on_floor([wall_at(0.0), wall_at(0.4)]);
    assert_near(after_a_frame([0.0, 0.05, 1.5], &scene), [0.0, -0.3, 1.5]);
}

#[test]
fn a_low_ceiling_does_not_push_the_walker_onto_the_roof() {
    for z in [1.55, 1.79] {
        let scene = on_floor([sheet(-20.0..20.0, -20.0..20.0, z)]);
        assert_near(after_a_frame([0.0, 0.0, 1.5], &scene), [0.0, 0.0, 1.5]);
        let near_the_edge = after_a_frame([0.0, 19.0, 1.5], &scene);
        assert!(
            near_the_edge.y > 20.0 && near_the_edge.z < 1.501,
            "{near_the_edge}"
        );
    }
}

#[test]
fn the_fits_method_reports_whether_there_is_room_to_stand_up() {
    let scene = on_floor([block(-9.0..9.0, 2.0..4.0, 1.2..1.4)]);
    let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
    walker.set_body(Body::default().with_height(0.7).unwrap());
    // The crouching walker passes under a low beam. Check for room before the beam, under it and
    // beyond it.
    for has_room in [true, false, true] {
        assert_eq!(walker.fits(&Body::default(), &scene), has_room);
        assert!(walker.fits(walker.body(), &scene));
        walk(&mut walker, [0.0, 1.0], 3.0, &scene);
    }
}

#[test]
fn a_moving_wall_pushes_the_walker_along() {
    let mut scene = on_floor([]);
    let pusher = add_movable(&mut scene, [block(-5.0..5.0, -2.0..-1.0, 0.0..3.0)]);
    let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
    for frame in 1..=50 {
        move_to(&mut scene, pusher, [0.0, 0.2 * f64::from(frame), 0.0]);
        stand(&mut walker, FRAME_SECONDS, &scene);
    }
    assert_near(eye(&walker), [0.0, 9.3, 1.5]);
    assert_eq!(walker.speed(), 0.0);
}

#[test]
fn the_walker_is_never_pressed_through_a_static_wall() {
    for half_width in [1.0, 50.0] {
        let mut scene = on_floor([wall_at(1.0)]);
        let press = add_movable(
            &mut scene,
            [block(-half_width..half_width, -1.4..-1.0, 0.0..9.0)],
        );
        let mut walker = walker_at([0.2, 0.0, 1.5], &scene);
        for frame in 1..=100 {
            move_to(&mut scene, press, [0.0, 0.02 * f64::from(frame), 0.0]);
            assert!(stand(&mut walker, FRAME_SECONDS, &scene).y < 0.701);
        }

        // If the moving block is narrow, the walker slips out beside it. If it is wide, there is no
        // way out, and the block passes through the walker.
        let end = eye(&walker);
        if half_width == 1.0 {
            assert!(end.x > 1.29, "{end}");
        } else {
            assert!(end.y < 0.31, "{end}");
        }
    }
}
