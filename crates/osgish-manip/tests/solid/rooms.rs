//! Randomised tests: driving in cluttered rooms, and walking through rubble.

use std::f64::consts::TAU;

use fastrand::Rng;

use crate::wander::{Tally, wander};
use crate::*;

const ROOM_HEIGHT: f64 = 6.0;

/// Returns a random number in `range`.
fn uniform(random: &mut Rng, range: Interval) -> f64 {
    range.start + random.f64() * (range.end - range.start)
}

/// Returns the meshes of a closed, star-shaped room with leaning walls. The room is cluttered with
/// obstacles at random angles, but its centre is clear.
fn random_room(random: &mut Rng) -> Vec<Geometry> {
    let corner_count = random.u32(4..12);
    let mut between = |range| uniform(random, range);

    // Store each corner of the room as two points: one on the floor and one on the ceiling.
    let mut corners = Vec::new();
    for index in 0..corner_count {
        let (sin, cos) = (TAU * f64::from(index) / f64::from(corner_count)).sin_cos();
        let bottom_radius = between(5.0..14.0);
        let top_radius = bottom_radius + between(-1.0..3.0);
        let bottom = [bottom_radius * cos, bottom_radius * sin, 0.0];
        let top = [top_radius * cos, top_radius * sin, ROOM_HEIGHT];
        corners.push([bottom, top]);
    }
    let sides = corners.iter().zip(corners.iter().cycle().skip(1));
    let walls = quads(sides.flat_map(|(corner, next)| [corner[0], next[0], next[1], corner[1]]));
    let ceiling = sheet(-20.0..20.0, -20.0..20.0, ROOM_HEIGHT);
    let mut parts = vec![walls, floor(), ceiling];

    // Add upright crates, tilted crates, sheets and thin slivers of wall.
    for index in 0..24 {
        let [x, y, z] = [0.01..2.0, 0.01..2.0, 0.0..1.0].map(&mut between);
        let (part, max_tilt) = match index % 4 {
            0 => (block(0.0..x, 0.0..y, -1.0..z * 0.6), 0.0),
            1 => (block(0.0..x, 0.0..y, -1.0..z), 0.8),
            2 => (sheet(0.0..x, 0.0..y, 2.0 * z), 1.5),
            _ => (wall([0.0, 0.0], [x, 0.0], z..z + y * y / 4.0), 0.1),
        };
        let matrix = rotation_about_z(between(0.0..TAU))
            * Matrix4::new_translation(&(Vector3::x() * between(3.0..9.0)))
            * Matrix4::from_euler_angles(
                between(-max_tilt..max_tilt),
                between(-max_tilt..max_tilt),
                between(-1.0..1.0),
            );
        parts.push(transformed(&part, &matrix));
    }
    parts
}

#[test]
fn random_driving_in_random_rooms_crosses_no_triangle() {
    let mut tally = Tally::default();
    for seed in 0..24 {
        // Put the room either at the origin or millions of units away, as in a scene that uses UTM
        // map coordinates.
        let mut random = Rng::with_seed(seed);
        let mut scene = Scene::new();
        let room = add_movable(&mut scene, random_room(&mut random));
        let position = [[0.0; 3], [500_000.1, 5_400_000.2, 300.3]][random.usize(..2)];
        move_to(&mut scene, room, position);

        let eye = Point3::from(position) + Vector3::z() * 3.0;
        let placement = Placement::new(eye, eye + Vector3::y(), Vector3::z()).unwrap();
        let mut drive = DriveManipulator::new(DriveProfile::Solid);
        drive.place(&placement, &scene).unwrap();

        wander(&mut drive, &scene, 30.0, &mut random, &mut tally);
        assert!(
            tally.faults.is_empty() && tally.falls == 0,
            "seed {seed}: {tally:?}"
        );
    }
    // Check that the drives were long and eventful enough to prove something.
    assert!(tally.distance > 500.0 && tally.blocked > 1000, "{tally:?}");
}

/// Returns a floor with tilted boxes that are half sunk into it.
fn random_rubble(random: &mut Rng) -> Scene {
    let mut between = |range| uniform(random, range);
    on_floor((0..25).map(|_| {
        let [x, y, z] = [0.1..1.1, 0.1..1.1, 0.05..0.65].map(&mut between);
        let position = [-5.0..5.0, -5.0..5.0, 0.0..0.4].map(&mut between);
        let matrix = Matrix4::new_translation(&position.into())
            * Matrix4::from_euler_angles(between(0.0..1.5), 0.0, between(0.0..TAU));
        transformed(&block(-x..x, -y..y, -z..z), &matrix)
    }))
}

/// Walks for one second, and returns whether the eye moved back and forth with little progress.
fn jitters(walker: &mut Walker, velocity: [f64; 2], scene: &Scene) -> bool {
    let eyes = trace_walk(walker, velocity, 1.0, 60.0, scene);
    let path_length: f64 = eyes.windows(2).map(|pair| (pair[1] - pair[0]).norm()).sum();
    let progress = (eyes[59] - eyes[0]).norm();
    path_length > 0.01 && progress < 0.2 * path_length
}

#[test]
fn a_walker_in_rubble_either_advances_or_comes_to_rest() {
    for seed in 0..80 {
        let mut random = Rng::with_seed(seed);
        let scene = random_rubble(&mut random);
        for _ in 0..6 {
            let x = 8.0 * random.f64() - 4.0;
            let y = 8.0 * random.f64() - 4.0;
            let (east, north) = (TAU * random.f64()).sin_cos();
            let velocity = [east * WALK_SPEED, north * WALK_SPEED];

            let mut walker = walker_at([x, y, 4.0], &scene);
            walk(&mut walker, velocity, 5.0, &scene);
            let keeps_jittering = (0..3).all(|_| jitters(&mut walker, velocity, &scene));
            assert!(!keeps_jittering, "seed {seed}");
        }
    }
}
