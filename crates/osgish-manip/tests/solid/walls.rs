//! Nothing is crossed, and what is met is slid along.

use crate::*;

#[test]
fn no_speed_or_frame_time_gets_through_a_wall_of_no_thickness_from_either_side() {
    for (speed, seconds) in [(50.0, 1.0), (1e6, 1.0 / 60.0), (1e30, 1e30), (PACE, 1e9)] {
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
fn a_small_room_does_not_throw_it_out_backward() {
    let scene = on_floor([wall_at(0.0), wall_at(2.5)]);
    let mut walker = walker_at([0.0, 1.0, 1.5], &scene);
    assert_near(
        walk(&mut walker, [0.0, PACE], 1.0 / 60.0, &scene),
        [0.0, 1.0 + PACE / 60.0, 1.5],
    );
}

#[test]
fn a_counter_and_a_rail_stop_it_though_they_are_below_the_eye() {
    let counter = on_floor([block(-9.0..9.0, 3.0..4.0, 0.0..1.1)]);
    let balcony = sheet(-9.0..9.0, -9.0..3.0, 0.0);
    let rail = block(-9.0..9.0, 3.0..3.04, 0.96..1.0);
    for scene in [
        counter,
        scene_of([balcony, rail, sheet(-9.0..9.0, -9.0..9.0, -3.0)]),
    ] {
        let mut walker = walker_at([0.0, 1.0, 1.5], &scene);
        assert_near(walk(&mut walker, [0.0, PACE], 5.0, &scene), [0.0, 2.7, 1.5]);
    }
}

#[test]
fn it_slides_along_a_wall_with_no_loss() {
    let scene = on_floor([wall([0.0, -9.0], [0.0, 9.0], 0.0..3.0)]);
    let (sin, cos) = 10_f64.to_radians().sin_cos();
    let mut walker = walker_at([0.5, 0.0, 1.5], &scene);
    let eyes = track(&mut walker, [-PACE * sin, PACE * cos], 3.0, 60.0, &scene);
    assert!(eyes.iter().all(|eye| eye.x >= 0.3));
    assert_near(eye(&walker), [0.3, 3.0 * PACE * cos, 1.5]);
    assert!((walker.speed() - PACE * cos).abs() < 1e-9);
}

#[test]
fn the_seams_of_a_wall_and_a_floor_of_blocks_do_not_catch_it() {
    let spans = || (0..20).map(|at| f64::from(at)..f64::from(at + 1));
    let tiles = spans().map(|y| block(0.0..5.0, y, -1.0..0.0));
    let scene = scene_of(tiles.chain(spans().map(|y| block(-1.0..0.0, y, 0.0..3.0))));
    let mut walker = walker_at([0.5, 1.0, 1.5], &scene);
    assert_within(
        walk(&mut walker, [-1.0, 1.0], 15.0, &scene),
        [0.3, 16.0, 1.5],
        1e-4,
    );
}

#[test]
fn it_comes_to_rest_in_a_corner_and_backs_out() {
    for degrees in [10.0_f64, 30.0, 90.0, 150.0] {
        let (sin, cos) = (degrees / 2.0).to_radians().sin_cos();
        let side = |side: f64| wall([0.0, 6.0], [side * 30.0 * sin, 6.0 - 30.0 * cos], 0.0..3.0);
        let scene = on_floor([side(1.0), side(-1.0)]);
        let mut walker = walker_at([0.1, 1.0, 1.5], &scene);
        let eyes = track(&mut walker, [0.0, PACE], 5.0, 60.0, &scene);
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
fn it_fits_a_door_that_is_just_wide_and_high_enough() {
    let gets_through = |width: f64, height: f64, off_centre: f64, speed: f64| {
        let (left, right) = (off_centre - width / 2.0, off_centre + width / 2.0);
        let parts = [(-9.0..left, 0.0), (right..9.0, 0.0), (left..right, height)];
        let scene = on_floor(parts.map(|(x, bottom)| block(x, 2.0..2.2, bottom..3.0)));
        let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
        walk(&mut walker, [0.0, speed], 6.0 / speed, &scene).y > 3.0
    };
    for (off_centre, speed) in [(0.0, PACE), (0.1, PACE), (0.1, 40.0)] {
        assert!(
            gets_through(0.61, 1.801, off_centre, speed),
            "{off_centre} {speed}"
        );
        assert!(!gets_through(0.599, 2.0, off_centre, speed));
        assert!(!gets_through(1.0, 1.799, off_centre, speed));
    }
}

#[test]
fn the_record_says_why_it_stopped() {
    let scene = on_floor([wall_at(1.0)]);
    let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
    walk(&mut walker, [0.0, PACE], 0.1, &scene);
    let kinds = Vec::from_iter(walker.last_step().probes().map(|probe| probe.kind.label()));
    assert_eq!(kinds, ["forward", "ground", "step", "height"][..]);
    assert_eq!(walker.last_step().obstacle(), None);

    walker.move_by([0.0, 100.0, 0.0], 100.0, &scene);
    let (step, obstacle) = (walker.last_step(), walker.last_step().obstacle().unwrap());
    assert_eq!((step.contact(), step.is_blocked()), (Contact::Ground, true));
    assert!((obstacle.point.y - 1.0).abs() < 1e-9 && obstacle.normal.y == -1.0);
    assert!((128..=256).contains(&step.probes().len()));
}
