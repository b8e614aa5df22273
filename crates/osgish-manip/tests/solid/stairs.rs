//! Stairs as they are really built.

use crate::*;

const RISE: f64 = 0.19;

fn assert_goes_up_and_down(scene: &Scene, name: &str) {
    for (speed, rate) in [(0.5, 240.0), (PACE, 60.0), (12.0, 60.0)] {
        let mut walker = walker_at([0.0, 0.0, 1.5], scene);
        walk(&mut walker, [0.0; 2], 0.1, scene);
        let seconds = (12.0 / speed * rate).round() / rate;
        for (way, end) in [
            (speed, [0.0, speed * seconds, 1.5 + 12.0 * RISE]),
            (-speed, [0.0, 0.0, 1.5]),
        ] {
            for _ in 0..(seconds * rate).round() as u32 {
                walker.move_by([0.0, way / rate, 0.0], 1.0 / rate, scene);
                let contact = walker.last_step().contact();
                assert_eq!(contact, Contact::Ground, "{name} {way}: {}", eye(&walker));
            }
            let eye = walk(&mut walker, [0.0; 2], 2.0, scene);
            assert!(
                (eye - Point3::from(end)).norm() < 0.01,
                "{name} {way}: {eye}"
            );
        }
    }
}

/// Each tread is given its front and its height.
fn flight(tread: impl Fn(f64, f64) -> Geometry) -> Scene {
    let treads = (1..12)
        .map(f64::from)
        .map(|stair| tread(1.75 + 0.25 * stair, RISE * stair));
    on_floor(treads.chain([sheet(-9.0..9.0, 4.75..30.0, 12.0 * RISE)]))
}

#[test]
fn open_risers_nosings_and_treads_of_no_thickness_are_climbed() {
    assert_goes_up_and_down(
        &flight(|y, z| block(-1.0..1.0, y..y + 0.3, z - 0.04..z)),
        "nosings",
    );
    assert_goes_up_and_down(&flight(|y, z| sheet(-1.0..1.0, y..y + 0.25, z)), "sheets");
    assert_goes_up_and_down(
        &flight(|y, z| block(-1.0..1.0, y..y + 0.15, z - 0.04..z)),
        "slats",
    );
}

#[test]
fn stairs_and_ramps_under_a_low_sloping_ceiling_are_climbed() {
    let top = 12.0 * RISE;
    for (name, way) in [
        ("stairs", stairs(12, RISE, 0.25)),
        ("ramp", profile(&[[1.75, 0.0], [4.75, top], [30.0, top]])),
    ] {
        let ceiling = profile(&[
            [-9.0, 2.05],
            [1.75, 2.05],
            [4.75, top + 2.05],
            [30.0, top + 2.05],
        ]);
        assert_goes_up_and_down(&on_floor([way, ceiling]), name);
    }
}

#[test]
fn a_spiral_is_climbed_along_its_outer_wall() {
    let parts = (0..40).map(f64::from).flat_map(|stair| {
        let (turn, z) = (
            Matrix4::from_scaled_axis(Vector3::z() * 0.35 * stair),
            RISE * (stair + 1.0),
        );
        let parts = [
            block(0.0..1.2, 0.0..0.45, z - 0.1..z),
            wall([1.1, -0.3], [1.1, 0.3], z - 3.0..z + 3.0),
        ];
        parts.map(|part| moved(&part, &turn))
    });
    let scene = on_floor(parts);
    let mut walker = walker_at([0.6, -0.4, 1.5], &scene);
    for _ in 0..420 {
        let outward = eye(&walker).xy().coords.normalize();
        let way = [0.3 * outward.x - outward.y, 0.3 * outward.y + outward.x];
        walk(&mut walker, way.map(|part| part * PACE), 1.0 / 60.0, &scene);
        assert_eq!(walker.last_step().contact(), Contact::Ground);
    }
    assert!(eye(&walker).z > 7.0, "{}", eye(&walker));
}

#[test]
fn the_walk_is_the_same_in_any_unit() {
    let walk_in = |unit: f64| {
        let parts = [
            floor(),
            stairs(12, RISE, 0.25),
            wall([1.0, 0.0], [1.0, 9.0], 0.0..9.0),
        ];
        let scene = scene_of(parts.map(|part| moved(&part, &Matrix4::new_scaling(unit))));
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
fn rough_ground_does_not_slow_it_or_shake_the_eye() {
    let height =
        |x: f64, y: f64| 0.2 * (1.3 * x).sin() * (1.7 * y).cos() + 0.03 * (9.0 * x + 7.0 * y).sin();
    let corners = |cell: u32| {
        [[0, 0], [1, 0], [1, 1], [0, 1]]
            .map(|[x, y]| [cell % 60 + x, cell / 60 + y].map(|at| 0.25 * f64::from(at) - 1.0))
    };
    let scene = scene_of([quads(
        (0..3600)
            .flat_map(corners)
            .map(|[x, y]| [x, y, height(x, y)]),
    )]);
    let mut walker = walker_at([0.0, 0.0, 1.6], &scene);
    let start = walk(&mut walker, [0.0; 2], 1.0, &scene);
    for eye in track(&mut walker, [1.0, 0.9], 10.0, 60.0, &scene) {
        assert!((eye.z - 1.5 - height(eye.x, eye.y)).abs() < 0.05, "{eye}");
    }
    assert!((eye(&walker).xy() - start.xy() - Vector3::new(10.0, 9.0, 0.0).xy()).norm() < 1e-3);
}
