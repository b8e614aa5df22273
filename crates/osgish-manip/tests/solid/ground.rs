//! Tests of the walker on steps and slopes: where it can go, and how high its eye is.

use std::f64::consts::FRAC_PI_4;

use crate::*;

/// Returns a scene with a flight of ordinary stairs, 3 m high.
fn house_stairs() -> Scene {
    on_floor([stairs(17, 3.0 / 17.0, 0.28)])
}

#[test]
fn the_walker_goes_up_and_down_stairs_at_any_frame_rate_and_speed() {
    let scene = house_stairs();
    for rate in [1.0, 30.0, 60.0, 240.0, 1000.0] {
        for speed in [WALK_SPEED, 10.0] {
            let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
            let seconds = (10.0 / speed).ceil();
            trace_walk(&mut walker, [0.0, speed], seconds, rate, &scene);
            assert_near(stand(&mut walker, 2.0, &scene), [0.0, speed * seconds, 4.5]);

            // On the way down, the walker must never leave the ground.
            for _ in 0..(seconds * rate) as u32 {
                walker.move_by([0.0, -speed / rate, 0.0], 1.0 / rate, &scene);
                assert_eq!(
                    walker.last_step().contact(),
                    Contact::Ground,
                    "{rate} {speed}"
                );
            }
            assert_near(stand(&mut walker, 2.0, &scene), [0.0, 0.0, 1.5]);
        }
    }
}

#[test]
fn the_eye_does_not_jolt_on_stairs() {
    let scene = house_stairs();
    let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
    for sign in [1.0, -1.0] {
        let eyes = trace_walk(&mut walker, [0.0, sign * WALK_SPEED], 6.0, 60.0, &scene);
        let rises: Vec<f64> = eyes
            .windows(2)
            .map(|pair| (pair[1].z - pair[0].z) * sign)
            .collect();
        // A perfectly smooth climb would rise by 0.015 per frame. One stair is 0.176 high.
        assert!(
            rises.iter().all(|rise| (-1e-3..0.03).contains(rise)),
            "{rises:?}"
        );
        assert!(
            rises
                .windows(2)
                .all(|pair| (pair[1] - pair[0]).abs() < 0.02),
            "{rises:?}"
        );
    }
}

#[test]
fn a_step_within_the_limit_is_climbed_and_a_higher_one_is_a_wall() {
    for (limit, radius) in [(0.4, 0.3), (0.02, 0.3), (0.2, 0.05), (1.5, 0.3), (0.2, 1.5)] {
        let body = Body::default()
            .with_step_height(limit)
            .and_then(|body| body.with_radius(radius))
            .unwrap();
        let end = |height| end_of_walk(body.clone(), &on_floor([stairs(1, height, 0.0)]));
        assert_near(end(limit), [0.0, 8.4, limit + 1.5]);
        let stopped = end(limit + 0.001);
        assert!(
            stopped.y < 2.0 && (stopped.z - 1.5).abs() < 1e-6,
            "{limit} {radius} {stopped}"
        );
    }
}

#[test]
fn a_step_is_climbed_at_a_very_low_speed_and_at_a_shallow_angle() {
    let scene = on_floor([stairs(1, 0.39, 0.0)]);
    for (velocity, seconds, rate) in [
        ([0.0, 0.2], 5.0, 1000.0),
        ([1.0, 0.2], 5.0, 60.0),
        ([20.0, 4.0], 0.25, 60.0),
    ] {
        let mut walker = walker_at([0.0, 1.5, 1.5], &scene);
        trace_walk(&mut walker, velocity, seconds, rate, &scene);
        assert_near(
            stand(&mut walker, 2.0, &scene),
            [velocity[0] * seconds, 2.5, 1.89],
        );
    }
}

#[test]
fn a_slope_within_the_limit_is_climbed_and_a_steeper_one_is_a_wall() {
    for (limit, step) in [(45.0, 0.4), (45.0, 0.0), (10.0, 0.4), (70.0, 0.4)] {
        let body = Body::default()
            .with_slope_degrees(limit)
            .and_then(|body| body.with_step_height(step))
            .unwrap();
        let end = |degrees| end_of_walk(body.clone(), &on_floor([ramp(degrees, 0.7)]));
        assert_near(end(limit), [0.0, 8.4, 2.2]);
        let stopped = end(limit + 0.1);
        assert!(
            stopped.y < 2.0 && (stopped.z - 1.5).abs() < 1e-6,
            "{limit} {step} {stopped}"
        );
    }
}

#[test]
fn the_eye_keeps_its_height_going_up_and_down_a_slope() {
    let scene = on_floor([ramp(40.0, 60.0)]);
    let gradient = 40_f64.to_radians().tan();
    for speed in [WALK_SPEED, 50.0] {
        let mut walker = walker_at([0.0, 10.0, 8.0 * gradient + 1.5], &scene);
        stand(&mut walker, 0.1, &scene);
        for velocity in [speed, -speed] {
            for eye in trace_walk(&mut walker, [0.0, velocity], 1.0, 60.0, &scene) {
                assert_within(eye, [0.0, eye.y, (eye.y - 2.0) * gradient + 1.5], 1e-5);
            }
        }
        assert!((eye(&walker).y - 10.0).abs() < 1e-9);
    }
}

#[test]
fn a_low_bevel_a_ridge_and_a_thin_sill_are_stepped_over() {
    let bevel = extrude(&[[2.0, 0.0], [2.15, 0.35], [3.0, 0.35], [3.15, 0.0]]);
    let ridge = extrude(&[[2.0, 0.0], [2.1, 0.3], [2.2, 0.0]]);
    let sill = wall([-9.0, 2.0], [9.0, 2.0], 0.0..0.35);
    for obstacle in [bevel, ridge, sill] {
        assert_near(
            end_of_walk(Body::default(), &on_floor([obstacle])),
            [0.0, 8.4, 1.5],
        );
    }
}

#[test]
fn crossing_a_threshold_needs_no_extra_headroom() {
    let square = extrude(&[[2.0, 0.0], [2.0, 0.2], [2.5, 0.2], [2.5, 0.0]]);
    let bevelled = extrude(&[[1.9, 0.0], [2.0, 0.2], [2.5, 0.2], [2.6, 0.0]]);
    for threshold in [square, bevelled] {
        // The body is 1.8 high and the threshold is 0.2 high, so the body fits only if the lintel
        // is above 2.
        let end = |lintel| {
            let parts = [threshold.clone(), block(-9.0..9.0, 2.0..2.5, lintel..3.0)];
            end_of_walk(Body::default(), &on_floor(parts))
        };
        assert_near(end(2.01), [0.0, 8.4, 1.5]);
        assert!(end(1.99).y < 2.0);
    }
}

#[test]
fn narrow_ledges_cannot_be_climbed_like_a_ladder() {
    let end = end_of_walk(Body::default(), &on_floor([stairs(20, 0.3, 0.02)]));
    assert_near(end, [0.0, 1.7, 1.5]);
}

#[test]
fn the_walker_climbs_stairs_while_sliding_along_a_leaning_wall() {
    for lean in [-1e-6, 1e-6, -0.05, 0.05, 0.5] {
        let side = quads([
            [0.0, -9.0, 0.0],
            [0.0, 30.0, 0.0],
            [-9.0 * lean, 30.0, 9.0],
            [-9.0 * lean, -9.0, 9.0],
        ]);
        let scene = on_floor([stairs(17, 3.0 / 17.0, 0.28), side]);
        let mut walker = walker_at([0.5, 0.0, 1.5], &scene);
        let top = walk(&mut walker, [-0.5, WALK_SPEED], 8.0, &scene);
        assert!(top.y > 9.0 && (top.z - 4.5).abs() < 1e-3, "{lean} {top}");
        let bottom = walk(&mut walker, [-0.5, -WALK_SPEED], 11.0, &scene);
        assert!(
            bottom.y < 0.0 && (bottom.z - 1.5).abs() < 1e-3,
            "{lean} {bottom}"
        );
    }
}

#[test]
fn the_walker_bridges_a_crack_and_climbs_out_of_a_gap() {
    let floor_with_gap = |gap| {
        let halves = [-9.0..2.0, 2.0 + gap..19.0].map(|y| sheet(-9.0..9.0, y, 0.0));
        scene_of(halves)
    };
    let scene = floor_with_gap(0.05);
    let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
    let eyes = trace_walk(&mut walker, [0.0, WALK_SPEED], 3.0, 60.0, &scene);
    assert!(eyes.iter().all(|eye| (eye.z - 1.5).abs() < 0.002));

    let scene = floor_with_gap(0.55);
    let mut walker = walker_at([0.0, 2.275, 1.5], &scene);
    assert!(stand(&mut walker, 1.0, &scene).z < 1.4);
    assert_eq!(walker.last_step().contact(), Contact::Ground);
    trace_walk(&mut walker, [0.0, 0.5], 2.0, 500.0, &scene);
    assert_within(eye(&walker), [0.0, 3.275, 1.5], 1e-3);
}

#[test]
fn the_walker_stands_and_walks_in_a_gully_with_steep_sides() {
    let side = |x: f64| {
        quads([
            [0.0, -9.0, -0.9],
            [0.0, 19.0, 1.9],
            [x, 19.0, 7.9],
            [x, -9.0, 5.1],
        ])
    };
    for angle in (0..10).map(|index| 0.37 * f64::from(index)) {
        let rotation = rotation_about_z(angle);
        let scene = scene_of([3.0, -2.0].map(|x| transformed(&side(x), &rotation)));
        let mut walker = walker_at([0.0, 0.0, 2.2], &scene);
        let rest = stand(&mut walker, 2.0, &scene);
        assert_near(stand(&mut walker, 1.0, &scene), rest.into());

        // The velocity is in the gully's frame, where y points up the gully.
        let mut walk_and_settle = |x: f64, y: f64| {
            let velocity = rotation.transform_vector(&Vector3::new(x, y, 0.0));
            walk(&mut walker, velocity.xy().into(), 5.0, &scene);
            stand(&mut walker, 1.0, &scene)
        };
        let up_the_gully = rotation.transform_vector(&Vector3::new(0.0, 5.0, 0.5));
        assert_within(
            walk_and_settle(0.3, 1.0),
            (rest + up_the_gully).into(),
            0.01,
        );
        assert_within(walk_and_settle(0.0, -1.0), rest.into(), 0.01);
    }
}

#[test]
fn a_walker_at_rest_on_an_edge_or_a_ramp_does_not_drift() {
    let on_ramp = [0.0, 5.0, 3.0 * 20_f64.to_radians().tan() + 1.5];
    for (ground, start) in [
        (stairs(1, 0.2, 0.0), [0.0, 2.0, 1.7]),
        (ramp(20.0, 5.0), on_ramp),
    ] {
        let scene = on_floor([ground]);
        let eyes = trace_walk(&mut walker_at(start, &scene), [0.0; 2], 10.0, 60.0, &scene);
        for eye in eyes {
            assert_near(eye, start);
        }
    }

    // Stop at twenty different points on the stairs. The eye settles, and then nothing moves.
    let scene = house_stairs();
    for seconds in (0..20).map(|frames| 2.0 + f64::from(frames) / 60.0) {
        let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
        let stop = walk(&mut walker, [0.0, WALK_SPEED], seconds, &scene);
        let rest = stand(&mut walker, 2.0, &scene);
        assert_eq!(rest.xy(), stop.xy());
        assert_eq!(stand(&mut walker, 1.0, &scene), rest);
    }
}

/// A skirting is a sloping face at the foot of a wall. Both skirtings here are too steep to walk
/// on, but the crease in which they meet is walkable.
#[test]
fn the_walker_backs_out_of_a_corner_with_steep_skirtings() {
    for angle in (0..20).map(|index| 0.37 * f64::from(index)) {
        let skirting = |degrees: f64| {
            extrude(&[
                [2.0, 0.0],
                [2.0 + 0.4 / degrees.to_radians().tan(), 0.4],
                [2.35, 3.0],
            ])
        };
        let sides = [(48.5, angle - FRAC_PI_4), (52.0, angle + FRAC_PI_4)];
        let scene = on_floor(
            sides.map(|(degrees, angle)| transformed(&skirting(degrees), &rotation_about_z(angle))),
        );

        let (sin, cos) = angle.sin_cos();
        let mut walker = walker_at([-2.8 * sin, 2.8 * cos, 1.7], &scene);
        let corner = stand(&mut walker, 1.0, &scene);
        assert!(corner.z > 1.51, "{angle} {corner}");
        let back = walk(&mut walker, [sin + 0.3 * cos, 0.3 * sin - cos], 2.0, &scene);
        assert!((back - corner).xy().norm() > 1.9, "{angle} {corner} {back}");
    }
}

/// In this corner, a walkable heap of rubble leads up to the steep foot of a wall.
#[test]
fn the_walker_never_slips_backward_in_a_rough_corner() {
    let mut random = fastrand::Rng::with_seed(1);
    for case in 0..60 {
        // Each side of the corner has two faces: a lower one with a random slope, and one above it.
        let mut side = |min_degrees: f64, height: f64, upper_face: [f64; 2], min_angle: f64| {
            let degrees = min_degrees + 10.0 * random.f64();
            let top_y = 1.0 + height / degrees.to_radians().tan();
            let [upper_run, upper_rise] = upper_face;
            let mesh = extrude(&[
                [1.0, 0.0],
                [top_y, height],
                [top_y + upper_run, height + upper_rise],
            ]);
            transformed(&mesh, &rotation_about_z(min_angle + 0.8 * random.f64()))
        };
        let skirting = side(46.0, 0.5, [0.2, 3.0], -0.9);
        let rubble = side(35.0, 0.15, [3.0, 1.0], 0.3);
        let scene = on_floor([skirting, rubble]);

        let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
        let speed = [WALK_SPEED, 8.0][case % 2];
        let eyes = trace_walk(&mut walker, [0.0, speed], 3.0, 60.0, &scene);
        let slips = eyes.windows(2).filter(|pair| pair[1].y < pair[0].y - 1e-6);
        assert_eq!(slips.count(), 0, "{case}");
    }
}
