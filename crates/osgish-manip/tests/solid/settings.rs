//! Tests of the settings of a `Body` (the walker's size and limits), and of the walker's handling
//! of invalid or extreme numbers.

use crate::*;

type Setter = fn(Body, f64) -> Result<Body, SettingError>;

#[test]
fn defaults_scale_with_the_height_but_explicit_settings_do_not() {
    let settings = |body: &Body| {
        [
            body.radius(),
            body.step_height(),
            body.slope_degrees(),
            body.gravity(),
            body.max_speed(),
        ]
    };
    assert_eq!(settings(&Body::default()), [0.3, 0.4, 45.0, 9.81, 50.0]);

    let mut drive = DriveManipulator::new(DriveProfile::Solid);
    drive.set_body(Body::default().with_step_height(0.1).unwrap());
    drive.set_height(3.0).unwrap();
    assert_eq!(settings(drive.body()), [0.6, 0.1, 45.0, 19.62, 100.0]);
    drive.home(&on_floor([]));
    assert_eq!(drive.pose().translation.z, 3.0);
}

#[test]
fn an_invalid_setting_is_rejected_with_its_name_and_value() {
    let cases: [(_, Setter, _); 6] = [
        ("height", Body::with_height, 0.0),
        ("radius", Body::with_radius, 0.0),
        ("step height", Body::with_step_height, 1.6),
        ("slope", Body::with_slope_degrees, 90.0),
        ("gravity", Body::with_gravity, 0.0),
        ("top speed", Body::with_max_speed, 0.0),
    ];
    for (name, set, out_of_range) in cases {
        for value in [out_of_range, -1.0, f64::NAN, f64::INFINITY] {
            let message = set(Body::default(), value).unwrap_err().to_string();
            assert!(
                message.contains(name) && message.contains(&format!("{value:?}")),
                "{message}"
            );
        }
    }

    let lowered = Body::default().with_radius(1.0).unwrap().with_height(0.5);
    let message = "a radius of 1.0 would reach above the eye, whose height is 0.5";
    assert_eq!(lowered.unwrap_err().to_string(), message);
}

#[test]
fn numbers_that_are_not_finite_move_nothing() {
    let scene = on_floor([]);
    let mut walker = walker_at([1.0, 2.0, 1.5], &scene);
    let pose = walker.pose();
    for bad in [f64::NAN, f64::INFINITY, -f64::INFINITY] {
        walker.move_by([bad, 0.0, 0.0], 1.0, &scene);
        walker.move_by([1.0, 0.0, 0.0], bad, &scene);
        walker.turn(bad);
        assert!(walker.place([bad, 0.0, 0.0], Vector3::y(), &scene).is_err());
        assert!(walker.place([0.0; 3], [bad, 0.0, 0.0], &scene).is_err());
    }
    walker.move_by([1.0, 0.0, 0.0], 0.0, &scene);
    assert!(walker.place([0.0; 3], Vector3::z(), &scene).is_err());
    assert_eq!(walker.pose(), pose);
}

#[test]
fn extreme_settings_and_motions_leave_the_pose_finite() {
    let scene = on_floor([stairs(5, 0.2, 0.3), wall_at(5.0)]);
    let mut random = fastrand::Rng::with_seed(5);
    let setters: [Setter; 6] = [
        Body::with_height,
        Body::with_radius,
        Body::with_step_height,
        Body::with_slope_degrees,
        Body::with_gravity,
        Body::with_max_speed,
    ];
    let mut extreme = || {
        random
            .choice([0.0, 1e-320, 1e-20, 1.0, 1.0, 89.0, 1e20, 3e38, 1e308])
            .unwrap()
    };
    for _ in 0..30 {
        // Try an extreme value for each setting, and keep the values that are accepted.
        let mut body = Body::default();
        for set in setters {
            body = set(body.clone(), extreme()).unwrap_or(body);
        }

        let mut walker = Walker::new(body);
        walker.home(&scene);
        let motion = [extreme(), extreme(), extreme()];
        let seconds = extreme();
        walker.move_by(motion, seconds, &scene);
        let sum = walker.pose().to_homogeneous().sum() + walker.speed();
        assert!(sum.is_finite(), "{:?} {motion:?} {seconds}", walker.body());
    }
}
