//! Steps and slopes, and the eye over them.

use std::f64::consts::FRAC_PI_4;

use crate::*;

fn house_stairs() -> Scene {
    on_floor([stairs(17, 3.0 / 17.0, 0.28)])
}

#[test]
fn it_goes_up_and_down_stairs_at_any_frame_rate_and_speed() {
    let scene = house_stairs();
    for rate in [1.0, 30.0, 60.0, 240.0, 1000.0] {
        for speed in [PACE, 10.0] {
            let (mut walker, seconds) = (walker_at([0.0, 0.0, 1.5], &scene), (10.0 / speed).ceil());
            track(&mut walker, [0.0, speed], seconds, rate, &scene);
            assert_near(
                walk(&mut walker, [0.0; 2], 2.0, &scene),
                [0.0, speed * seconds, 4.5],
            );
            for _ in 0..(seconds * rate) as u32 {
                walker.move_by([0.0, -speed / rate, 0.0], 1.0 / rate, &scene);
                assert_eq!(
                    walker.last_step().contact(),
                    Contact::Ground,
                    "{rate} {speed}"
                );
            }
            assert_near(walk(&mut walker, [0.0; 2], 2.0, &scene), [0.0, 0.0, 1.5]);
        }
    }
}

#[test]
fn the_eye_does_not_jolt_on_stairs() {
    let scene = house_stairs();
    let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
    for way in [1.0, -1.0] {
        let eyes = track(&mut walker, [0.0, way * PACE], 6.0, 60.0, &scene);
        let rises = Vec::from_iter(eyes.windows(2).map(|pair| (pair[1].z - pair[0].z) * way));
        // The flight as a whole rises 0.015 in a frame, and one stair 0.176.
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
fn a_step_is_climbed_at_a_crawl_and_at_a_slant() {
    let scene = on_floor([stairs(1, 0.39, 0.0)]);
    for (velocity, seconds, rate) in [
        ([0.0, 0.2], 5.0, 1000.0),
        ([1.0, 0.2], 5.0, 60.0),
        ([20.0, 4.0], 0.25, 60.0),
    ] {
        let mut walker = walker_at([0.0, 1.5, 1.5], &scene);
        track(&mut walker, velocity, seconds, rate, &scene);
        assert_near(
            walk(&mut walker, [0.0; 2], 2.0, &scene),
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
fn the_eye_keeps_its_height_over_a_slope_up_and_down() {
    let (scene, rise) = (on_floor([ramp(40.0, 60.0)]), 40_f64.to_radians().tan());
    for speed in [PACE, 50.0] {
        let mut walker = walker_at([0.0, 10.0, 8.0 * rise + 1.5], &scene);
        walk(&mut walker, [0.0; 2], 0.1, &scene);
        for way in [speed, -speed] {
            for eye in track(&mut walker, [0.0, way], 1.0, 60.0, &scene) {
                assert_within(eye, [0.0, eye.y, (eye.y - 2.0) * rise + 1.5], 1e-5);
            }
        }
        assert!((eye(&walker).y - 10.0).abs() < 1e-9);
    }
}

#[test]
fn low_things_with_no_tread_are_stepped_over() {
    let bevel = profile(&[[2.0, 0.0], [2.15, 0.35], [3.0, 0.35], [3.15, 0.0]]);
    let ridge = profile(&[[2.0, 0.0], [2.1, 0.3], [2.2, 0.0]]);
    let sill = wall([-9.0, 2.0], [9.0, 2.0], 0.0..0.35);
    for low in [bevel, ridge, sill] {
        assert_near(
            end_of_walk(Body::default(), &on_floor([low])),
            [0.0, 8.4, 1.5],
        );
    }
}

#[test]
fn a_threshold_needs_no_more_headroom_than_its_height() {
    let square = profile(&[[2.0, 0.0], [2.0, 0.2], [2.5, 0.2], [2.5, 0.0]]);
    let bevelled = profile(&[[1.9, 0.0], [2.0, 0.2], [2.5, 0.2], [2.6, 0.0]]);
    for threshold in [square, bevelled] {
        let end = |lintel| {
            let parts = [threshold.clone(), block(-9.0..9.0, 2.0..2.5, lintel..3.0)];
            end_of_walk(Body::default(), &on_floor(parts))
        };
        assert_near(end(2.01), [0.0, 8.4, 1.5]);
        assert!(end(1.99).y < 2.0);
    }
}

#[test]
fn narrow_ledges_are_no_ladder() {
    let end = end_of_walk(Body::default(), &on_floor([stairs(20, 0.3, 0.02)]));
    assert_near(end, [0.0, 1.7, 1.5]);
}

#[test]
fn it_brushes_a_leaning_wall_or_a_bank_on_the_stairs() {
    for lean in [-1e-6, 1e-6, -0.05, 0.05, 0.5] {
        let side = quads([
            [0.0, -9.0, 0.0],
            [0.0, 30.0, 0.0],
            [-9.0 * lean, 30.0, 9.0],
            [-9.0 * lean, -9.0, 9.0],
        ]);
        let scene = on_floor([stairs(17, 3.0 / 17.0, 0.28), side]);
        let mut walker = walker_at([0.5, 0.0, 1.5], &scene);
        let top = walk(&mut walker, [-0.5, PACE], 8.0, &scene);
        assert!(top.y > 9.0 && (top.z - 4.5).abs() < 1e-3, "{lean} {top}");
        let bottom = walk(&mut walker, [-0.5, -PACE], 11.0, &scene);
        assert!(
            bottom.y < 0.0 && (bottom.z - 1.5).abs() < 1e-3,
            "{lean} {bottom}"
        );
    }
}

#[test]
fn it_bridges_a_crack_and_climbs_out_of_a_gap() {
    let split = |gap| {
        let halves = [-9.0..2.0, 2.0 + gap..19.0].map(|y| sheet(-9.0..9.0, y, 0.0));
        scene_of(halves)
    };
    let mut walker = walker_at([0.0, 0.0, 1.5], &split(0.05));
    let eyes = track(&mut walker, [0.0, PACE], 3.0, 60.0, &split(0.05));
    assert!(eyes.iter().all(|eye| (eye.z - 1.5).abs() < 0.002));

    let scene = split(0.55);
    let mut walker = walker_at([0.0, 2.275, 1.5], &scene);
    assert!(walk(&mut walker, [0.0; 2], 1.0, &scene).z < 1.4);
    assert_eq!(walker.last_step().contact(), Contact::Ground);
    track(&mut walker, [0.0, 0.5], 2.0, 500.0, &scene);
    assert_within(eye(&walker), [0.0, 3.275, 1.5], 1e-3);
}

#[test]
fn it_stands_in_a_gully_with_steep_sides_and_walks_up_and_down_it() {
    let side = |x: f64| {
        quads([
            [0.0, -9.0, -0.9],
            [0.0, 19.0, 1.9],
            [x, 19.0, 7.9],
            [x, -9.0, 5.1],
        ])
    };
    for angle in (0..10).map(|index| 0.37 * f64::from(index)) {
        let turn = Matrix4::from_scaled_axis(Vector3::z() * angle);
        let scene = scene_of([3.0, -2.0].map(|x| moved(&side(x), &turn)));
        let mut walker = walker_at([0.0, 0.0, 2.2], &scene);
        let rest = walk(&mut walker, [0.0; 2], 2.0, &scene);
        assert_near(walk(&mut walker, [0.0; 2], 1.0, &scene), rest.into());

        let mut go = |x: f64, y: f64| {
            walk(
                &mut walker,
                turn.transform_vector(&Vector3::new(x, y, 0.0)).xy().into(),
                5.0,
                &scene,
            );
            walk(&mut walker, [0.0; 2], 1.0, &scene)
        };
        let up_the_gully = turn.transform_vector(&Vector3::new(0.0, 5.0, 0.5));
        assert_within(go(0.3, 1.0), (rest + up_the_gully).into(), 0.01);
        assert_within(go(0.0, -1.0), rest.into(), 0.01);
    }
}

#[test]
fn at_rest_on_an_edge_or_a_ramp_it_does_not_drift() {
    let on_ramp = [0.0, 5.0, 3.0 * 20_f64.to_radians().tan() + 1.5];
    for (ground, start) in [
        (stairs(1, 0.2, 0.0), [0.0, 2.0, 1.7]),
        (ramp(20.0, 5.0), on_ramp),
    ] {
        let scene = on_floor([ground]);
        let eyes = track(&mut walker_at(start, &scene), [0.0; 2], 10.0, 60.0, &scene);
        eyes.into_iter().for_each(|eye| assert_near(eye, start));
    }
    let scene = house_stairs();
    for seconds in (0..20).map(|frames| 2.0 + f64::from(frames) / 60.0) {
        let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
        let stop = walk(&mut walker, [0.0, PACE], seconds, &scene);
        let rest = walk(&mut walker, [0.0; 2], 2.0, &scene);
        assert_eq!(
            (rest.xy(), walk(&mut walker, [0.0; 2], 1.0, &scene)),
            (stop.xy(), rest)
        );
    }
}

/// As in the corners of a dungeon, where the crease between two skirtings is gentle enough to climb.
#[test]
fn it_backs_out_of_a_corner_with_steep_skirtings() {
    for angle in (0..20).map(|index| 0.37 * f64::from(index)) {
        let turn = |angle: f64| Matrix4::from_scaled_axis(Vector3::z() * angle);
        let skirting = |degrees: f64| {
            profile(&[
                [2.0, 0.0],
                [2.0 + 0.4 / degrees.to_radians().tan(), 0.4],
                [2.35, 3.0],
            ])
        };
        let sides = [(48.5, angle - FRAC_PI_4), (52.0, angle + FRAC_PI_4)];
        let scene = on_floor(sides.map(|(degrees, angle)| moved(&skirting(degrees), &turn(angle))));

        let (sin, cos) = angle.sin_cos();
        let mut walker = walker_at([-2.8 * sin, 2.8 * cos, 1.7], &scene);
        let corner = walk(&mut walker, [0.0; 2], 1.0, &scene);
        assert!(corner.z > 1.51, "{angle} {corner}");
        let back = walk(&mut walker, [sin + 0.3 * cos, 0.3 * sin - cos], 2.0, &scene);
        assert!((back - corner).xy().norm() > 1.9, "{angle} {corner} {back}");
    }
}

/// As in a dungeon, where rubble leads up to a skirting.
#[test]
fn it_does_not_climb_and_slip_back_in_a_rough_corner() {
    let mut random = fastrand::Rng::with_seed(1);
    for case in 0..60 {
        let mut side = |degrees: f64, height: f64, beyond: [f64; 2], angle: f64| {
            let top = 1.0 + height / (degrees + 10.0 * random.f64()).to_radians().tan();
            let side = profile(&[
                [1.0, 0.0],
                [top, height],
                [top + beyond[0], height + beyond[1]],
            ]);
            moved(
                &side,
                &Matrix4::from_scaled_axis(Vector3::z() * (angle + 0.8 * random.f64())),
            )
        };
        let scene = on_floor([
            side(46.0, 0.5, [0.2, 3.0], -0.9),
            side(35.0, 0.15, [3.0, 1.0], 0.3),
        ]);
        let (mut walker, speed) = (walker_at([0.0, 0.0, 1.5], &scene), [PACE, 8.0][case % 2]);
        let eyes = track(&mut walker, [0.0, speed], 3.0, 60.0, &scene);
        let slips = eyes.windows(2).filter(|pair| pair[1].y < pair[0].y - 1e-6);
        assert_eq!(slips.count(), 0, "{case}");
    }
}
