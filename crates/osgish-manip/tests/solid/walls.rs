//! Tests that the walker never passes through a wall, and slides along the walls that it hits.

use crate::*;

#[test]
fn a_thin_wall_stops_the_walker_from_either_side_at_any_speed_and_frame_time() {
    for (speed, seconds) in [
        (50.0, 1.0),
        (1e6, FRAME_SECONDS),
        (1e30, 1e30),
        (WALK_SPEED, 1e9),
    ] {
        for side in [1.0, -1.0] {
            let scene = on_floor([wall_at(10.0 * side)]);
            let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
            walker.set_body(Body::default().with_max_speed(speed).unwrap());
            walker.move_by([0.0, side * speed * seconds, 0.0], seconds, &scene);
            assert_near(eye(&walker), [0.0, 9.7 * side, 1.5]);
        }
    }
}

#[test]
fn a_close_wall_ahead_does_not_push_the_walker_backward() {
    let scene = on_floor([wall_at(0.0), wall_at(2.5)]);
    let mut walker = walker_at([0.0, 1.0, 1.5], &scene);
    assert_near(
        walk(&mut walker, [0.0, WALK_SPEED], FRAME_SECONDS, &scene),
        [0.0, 1.0 + WALK_SPEED / 60.0, 1.5],
    );
}

#[test]
fn a_counter_and_a_rail_stop_the_walker_although_they_are_below_the_eye() {
    let counter = on_floor([block(-9.0..9.0, 3.0..4.0, 0.0..1.1)]);
    let balcony = sheet(-9.0..9.0, -9.0..3.0, 0.0);
    let rail = block(-9.0..9.0, 3.0..3.04, 0.96..1.0);
    for scene in [
        counter,
        scene_of([balcony, rail, sheet(-9.0..9.0, -9.0..9.0, -3.0)]),
    ] {
        let mut walker = walker_at([0.0, 1.0, 1.5], &scene);
        assert_near(
            walk(&mut walker, [0.0, WALK_SPEED], 5.0, &scene),
            [0.0, 2.7, 1.5],
        );
    }
}

#[test]
fn the_walker_slides_along_a_wall_without_friction() {
    let scene = on_floor([wall([0.0, -9.0], [0.0, 9.0], 0.0..3.0)]);
    let (sin, cos) = 10_f64.to_radians().sin_cos();
    let mut walker = walker_at([0.5, 0.0, 1.5], &scene);
    let eyes = trace_walk(
        &mut walker,
        [-WALK_SPEED * sin, WALK_SPEED * cos],
        3.0,
        60.0,
        &scene,
    );
    assert!(eyes.iter().all(|eye| eye.x >= 0.3));
    assert_near(eye(&walker), [0.3, 3.0 * WALK_SPEED * cos, 1.5]);
    assert!((walker.speed() - WALK_SPEED * cos).abs() < 1e-9);
}

#[test]
fn seams_between_blocks_do_not_snag_the_walker() {
    let rows = (0..20).map(|row| f64::from(row)..f64::from(row + 1));
    let floor_blocks = rows.clone().map(|y| block(0.0..5.0, y, -1.0..0.0));
    let wall_blocks = rows.map(|y| block(-1.0..0.0, y, 0.0..3.0));
    let scene = scene_of(floor_blocks.chain(wall_blocks));
    let mut walker = walker_at([0.5, 1.0, 1.5], &scene);
    assert_within(
        walk(&mut walker, [-1.0, 1.0], 15.0, &scene),
        [0.3, 16.0, 1.5],
        1e-4,
    );
}

#[test]
fn the_walker_comes_to_rest_in_a_corner_and_backs_out() {
    for degrees in [10.0_f64, 30.0, 90.0, 150.0] {
        let (sin, cos) = (degrees / 2.0).to_radians().sin_cos();
        let side = |sign: f64| wall([0.0, 6.0], [sign * 30.0 * sin, 6.0 - 30.0 * cos], 0.0..3.0);
        let scene = on_floor([side(1.0), side(-1.0)]);
        let mut walker = walker_at([0.1, 1.0, 1.5], &scene);
        let eyes = trace_walk(&mut walker, [0.0, WALK_SPEED], 5.0, 60.0, &scene);
        // The walker must not move at all in the last second.
        assert!(
            eyes[240..]
                .iter()
                .all(|other| (other - eye(&walker)).norm() < 1e-12),
            "{degrees}"
        );

        let rest = 6.0 - 0.3 / sin;
        assert_near(eye(&walker), [0.0, rest, 1.5]);
        assert_near(
            walk(&mut walker, [0.0, -1.0], 1.0, &scene),
            [0.0, rest - 1.0, 1.5],
        );
    }
}

#[test]
fn the_walker_fits_through_a_door_that_is_just_wide_and_high_enough() {
    let gets_through = |width: f64, height: f64, door_x: f64, speed: f64| {
        let left = door_x - width / 2.0;
        let right = door_x + width / 2.0;
        let parts = [(-9.0..left, 0.0), (right..9.0, 0.0), (left..right, height)];
        let scene = on_floor(parts.map(|(x, bottom)| block(x, 2.0..2.2, bottom..3.0)));
        let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
        walk(&mut walker, [0.0, speed], 6.0 / speed, &scene).y > 3.0
    };
    // The body is 0.6 wide and 1.8 high.
    for (door_x, speed) in [(0.0, WALK_SPEED), (0.1, WALK_SPEED), (0.1, 40.0)] {
        assert!(gets_through(0.61, 1.801, door_x, speed), "{door_x} {speed}");
        assert!(!gets_through(0.599, 2.0, door_x, speed));
        assert!(!gets_through(1.0, 1.799, door_x, speed));
    }
}

#[test]
fn the_step_record_lists_the_probes_and_the_obstacle() {
    let scene = on_floor([wall_at(1.0)]);
    let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
    walk(&mut walker, [0.0, WALK_SPEED], 0.1, &scene);
    let probes = walker.last_step().probes();
    let kinds: Vec<_> = probes.map(|probe| probe.kind.label()).collect();
    assert_eq!(kinds, ["forward", "ground", "step", "height"][..]);
    assert_eq!(walker.last_step().obstacle(), None);

    walker.move_by([0.0, 100.0, 0.0], 100.0, &scene);
    let step = walker.last_step();
    let obstacle = step.obstacle().unwrap();
    assert_eq!(step.contact(), Contact::Ground);
    assert!(step.is_blocked());
    assert!((obstacle.point.y - 1.0).abs() < 1e-9 && obstacle.normal.y == -1.0);
    assert!((128..=256).contains(&step.probes().len()));
}
