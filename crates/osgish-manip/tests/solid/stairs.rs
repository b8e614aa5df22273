//! Realistic stairs and ground: open risers, overhanging treads, spirals, low ceilings and bumps.

use crate::*;

/// The height of one stair.
const RISE: f64 = 0.19;

/// Checks that a walker climbs a flight of twelve stairs and comes back down, at several speeds,
/// without ever leaving the ground.
fn assert_goes_up_and_down(scene: &Scene, name: &str) {
    for (speed, rate) in [(0.5, 240.0), (WALK_SPEED, 60.0), (12.0, 60.0)] {
        let mut walker = walker_at([0.0, 0.0, 1.5], scene);
        stand(&mut walker, 0.1, scene);

        // Walk about 12 m each way, in a whole number of frames.
        let seconds = (12.0 / speed * rate).round() / rate;
        let top = [0.0, speed * seconds, 1.5 + 12.0 * RISE];
        let bottom = [0.0, 0.0, 1.5];
        for (velocity, end) in [(speed, top), (-speed, bottom)] {
            for _ in 0..(seconds * rate).round() as u32 {
                walker.move_by([0.0, velocity / rate, 0.0], 1.0 / rate, scene);
                let contact = walker.last_step().contact();
                assert_eq!(
                    contact,
                    Contact::Ground,
                    "{name} {velocity}: {}",
                    eye(&walker)
                );
            }
            let eye = stand(&mut walker, 2.0, scene);
            assert!(
                (eye - Point3::from(end)).norm() < 0.01,
                "{name} {velocity}: {eye}"
            );
        }
    }
}

/// Returns a flight of eleven treads (the boards that one steps on) and a landing. `make_tread`
/// receives the y of a tread's front edge and the z of its top.
fn flight(make_tread: impl Fn(f64, f64) -> Geometry) -> Scene {
    let treads = (1..12)
        .map(f64::from)
        .map(|stair| make_tread(1.75 + 0.25 * stair, RISE * stair));
    let landing = sheet(-9.0..9.0, 4.75..30.0, 12.0 * RISE);
    on_floor(treads.chain([landing]))
}

#[test]
fn open_stairs_with_overhanging_thin_or_narrow_treads_are_climbed() {
    let overhanging = flight(|y, z| block(-1.0..1.0, y..y + 0.3, z - 0.04..z));
    let thin = flight(|y, z| sheet(-1.0..1.0, y..y + 0.25, z));
    let narrow = flight(|y, z| block(-1.0..1.0, y..y + 0.15, z - 0.04..z));
    assert_goes_up_and_down(&overhanging, "overhanging");
    assert_goes_up_and_down(&thin, "thin");
    assert_goes_up_and_down(&narrow, "narrow");
}

#[test]
fn stairs_and_ramps_under_a_low_sloping_ceiling_are_climbed() {
    let top = 12.0 * RISE;
    for (name, ground) in [
        ("stairs", stairs(12, RISE, 0.25)),
        ("ramp", extrude(&[[1.75, 0.0], [4.75, top], [30.0, top]])),
    ] {
        let ceiling = extrude(&[
            [-9.0, 2.05],
            [1.75, 2.05],
            [4.75, top + 2.05],
            [30.0, top + 2.05],
        ]);
        assert_goes_up_and_down(&on_floor([ground, ceiling]), name);
    }
}

#[test]
fn a_spiral_staircase_is_climbed_along_its_outer_wall() {
    let parts = (0..40).map(f64::from).flat_map(|stair| {
        let rotation = Matrix4::from_scaled_axis(Vector3::z() * 0.35 * stair);
        let z = RISE * (stair + 1.0);
        let tread = block(0.0..1.2, 0.0..0.45, z - 0.1..z);
        let outer_wall = wall([1.1, -0.3], [1.1, 0.3], z - 3.0..z + 3.0);
        [tread, outer_wall].map(|part| transformed(&part, &rotation))
    });
    let scene = on_floor(parts);
    let mut walker = walker_at([0.6, -0.4, 1.5], &scene);
    for _ in 0..420 {
        // Walk anticlockwise and a little outward, so as to press against the wall.
        let outward = eye(&walker).xy().coords.normalize();
        let direction = [0.3 * outward.x - outward.y, 0.3 * outward.y + outward.x];
        walk(
            &mut walker,
            direction.map(|component| component * WALK_SPEED),
            FRAME_SECONDS,
            &scene,
        );
        assert_eq!(walker.last_step().contact(), Contact::Ground);
    }
    assert!(eye(&walker).z > 7.0, "{}", eye(&walker));
}

#[test]
fn a_walk_is_the_same_in_any_unit_of_length() {
    let walk_in = |unit: f64| {
        let parts = [
            floor(),
            stairs(12, RISE, 0.25),
            wall([1.0, 0.0], [1.0, 9.0], 0.0..9.0),
        ];
        let scene = scene_of(parts.map(|part| transformed(&part, &Matrix4::new_scaling(unit))));
        let mut walker = Walker::new(Body::default().with_height(1.5 * unit).unwrap());
        walker
            .place([0.0, 0.0, 3.0 * unit], Vector3::y(), &scene)
            .unwrap();
        walk(&mut walker, [unit, 2.0 * unit], 2.0, &scene) / unit
    };
    for unit in [1e-6, 0.01, 100.0, 1e6] {
        assert_within(walk_in(unit), walk_in(1.0).into(), 1e-3);
    }
}

#[test]
fn rough_ground_does_not_slow_the_walker_or_shake_the_eye() {
    let height =
        |x: f64, y: f64| 0.2 * (1.3 * x).sin() * (1.7 * y).cos() + 0.03 * (9.0 * x + 7.0 * y).sin();
    // The ground is a grid of 60 by 60 cells, each 0.25 wide.
    let coordinate = |index: u32| 0.25 * f64::from(index) - 1.0;
    let mut corners = Vec::new();
    for row in 0..60 {
        for column in 0..60 {
            for [right, up] in [[0, 0], [1, 0], [1, 1], [0, 1]] {
                let x = coordinate(column + right);
                let y = coordinate(row + up);
                corners.push([x, y, height(x, y)]);
            }
        }
    }
    let scene = scene_of([quads(corners)]);

    let mut walker = walker_at([0.0, 0.0, 1.6], &scene);
    let start = stand(&mut walker, 1.0, &scene);
    for eye in trace_walk(&mut walker, [1.0, 0.9], 10.0, 60.0, &scene) {
        assert!((eye.z - 1.5 - height(eye.x, eye.y)).abs() < 0.05, "{eye}");
    }
    let expected_end = start + Vector3::new(10.0, 9.0, 0.0);
    assert!((eye(&walker) - expected_end).xy().norm() < 1e-3);
}
