//! Random driving in random closed rooms.

use std::f64::consts::TAU;

use fastrand::Rng;

use crate::wander::{Tally, wander};
use crate::*;

const HEIGHT: f64 = 6.0;

/// A star with leaning walls, full of crates, sheets and slivers at all angles. The middle is free.
fn room(random: &mut Rng) -> Vec<Geometry> {
    let count = random.u32(4..12);
    let mut between = |range: Span| range.start + random.f64() * (range.end - range.start);
    let posts = Vec::from_iter((0..count).map(|index| {
        let (sin, cos) = (TAU * f64::from(index) / f64::from(count)).sin_cos();
        let foot = between(5.0..14.0);
        [(foot, 0.0), (foot + between(-1.0..3.0), HEIGHT)].map(|(far, z)| [far * cos, far * sin, z])
    }));
    let sides = posts.iter().zip(posts.iter().cycle().skip(1));
    let walls = quads(sides.flat_map(|(one, next)| [one[0], next[0], next[1], one[1]]));
    let mut parts = vec![walls, floor(), sheet(-20.0..20.0, -20.0..20.0, HEIGHT)];

    for kind in 0..24 {
        let (x, y, z) = (between(0.01..2.0), between(0.01..2.0), between(0.0..1.0));
        let (part, tilt) = match kind % 4 {
            0 => (block(0.0..x, 0.0..y, -1.0..z * 0.6), 0.0),
            1 => (block(0.0..x, 0.0..y, -1.0..z), 0.8),
            2 => (sheet(0.0..x, 0.0..y, 2.0 * z), 1.5),
            _ => (wall([0.0, 0.0], [x, 0.0], z..z + y * y / 4.0), 0.1),
        };
        let matrix = Matrix4::from_scaled_axis(Vector3::z() * between(0.0..TAU))
            * Matrix4::new_translation(&(Vector3::x() * between(3.0..9.0)))
            * Matrix4::from_euler_angles(
                between(-tilt..tilt),
                between(-tilt..tilt),
                between(-1.0..1.0),
            );
        parts.push(moved(&part, &matrix));
    }
    parts
}

#[test]
fn random_driving_in_random_rooms_crosses_no_triangle() {
    let mut tally = Tally::default();
    for seed in 0..24 {
        let mut random = Rng::with_seed(seed);
        let mut scene = Scene::new();
        let site = add_movable(&mut scene, room(&mut random));
        let shift = [[0.0; 3], [500_000.1, 5_400_000.2, 300.3]][random.usize(..2)];
        move_to(&mut scene, site, shift);

        let eye = Point3::from(shift) + Vector3::z() * 3.0;
        let mut drive = DriveManipulator::new(DriveProfile::Solid);
        drive
            .place(
                &Placement::new(eye, eye + Vector3::y(), Vector3::z()).unwrap(),
                &scene,
            )
            .unwrap();
        wander(&mut drive, &scene, 30.0, &mut random, &mut tally);
        assert!(
            tally.faults.is_empty() && tally.falls == 0,
            "seed {seed}: {tally:?}"
        );
    }
    assert!(tally.distance > 500.0 && tally.blocked > 1000, "{tally:?}");
}

/// Tilted boxes, half sunk in the floor.
fn rubble(random: &mut Rng) -> Scene {
    let mut between = |range: Span| range.start + random.f64() * (range.end - range.start);
    on_floor((0..25).map(|_| {
        let [x, y, z] = [0.1..1.1, 0.1..1.1, 0.05..0.65].map(&mut between);
        let place = [-5.0..5.0, -5.0..5.0, 0.0..0.4].map(&mut between);
        let matrix = Matrix4::new_translation(&place.into())
            * Matrix4::from_euler_angles(between(0.0..1.5), 0.0, between(0.0..TAU));
        moved(&block(-x..x, -y..y, -z..z), &matrix)
    }))
}

#[test]
fn pushing_through_rubble_it_gets_on_or_comes_to_rest() {
    for seed in 0..80 {
        let mut random = Rng::with_seed(seed);
        let scene = rubble(&mut random);
        for _ in 0..6 {
            let [x, y] = [(); 2].map(|()| 8.0 * random.f64() - 4.0);
            let (east, north) = (TAU * random.f64()).sin_cos();
            let (mut walker, push) = (walker_at([x, y, 4.0], &scene), [east * PACE, north * PACE]);
            walk(&mut walker, push, 5.0, &scene);
            let mut shakes = || {
                let eyes = track(&mut walker, push, 1.0, 60.0, &scene);
                let way: f64 = eyes.windows(2).map(|pair| (pair[1] - pair[0]).norm()).sum();
                way > 0.01 && (eyes[59] - eyes[0]).norm() < 0.2 * way
            };
            assert!(!(0..3).all(|_| shakes()), "seed {seed}");
        }
    }
}
