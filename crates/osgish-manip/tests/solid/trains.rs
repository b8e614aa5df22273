//! Tests of a walker among several objects that move at once, such as the carriages of a train.

use osgish_core::Isometry3;

use crate::*;

const CARRIAGE_LENGTH: f64 = 8.0;

/// Pairs of a train speed and a frame rate. In the last two pairs, the train moves several carriage
/// lengths per frame.
const SPEEDS_AND_RATES: [(f64, f64); 7] = [
    (5.0, 60.0),
    (30.0, 60.0),
    (20.0, 30.0),
    (80.0, 144.0),
    (-45.0, 24.0),
    (300.0, 10.0),
    (-2000.0, 30.0),
];

/// A line of 21 carriages. Each carriage has a wall at both ends, with a door in the wall's centre.
struct Train {
    scene: Scene,
    carriages: Vec<NodeId>,
    /// Returns the pose of the track at a distance along it.
    track: fn(f64) -> Isometry3<f64>,
}

/// A straight track and a curved one.
const TRACKS: [fn(f64) -> Isometry3<f64>; 2] = [
    |distance| Isometry3::translation(0.0, distance, 0.0),
    |distance| {
        Isometry3::rotation(Vector3::z() * distance / 200.0)
            * Isometry3::translation(200.0, 0.0, 0.0)
    },
];

impl Train {
    fn new(track: fn(f64) -> Isometry3<f64>) -> Self {
        let mut scene = Scene::new();
        let mut parts = vec![block(-1.5..1.5, -4.05..4.05, -0.2..0.0)];
        for y in [-3.95..-3.9, 3.9..3.95] {
            parts.extend([-1.5..-0.5, 0.5..1.5].map(|x| block(x, y.clone(), 0.0..2.5)));
        }
        let carriages = (0..21)
            .map(|_| add_movable(&mut scene, parts.clone()))
            .collect();
        let mut train = Self {
            scene,
            carriages,
            track,
        };
        train.run_to(0.0);
        train
    }

    /// Moves the whole train, so that its middle carriage is at `distance` along the track.
    fn run_to(&mut self, distance: f64) {
        for (index, &carriage) in (-10..).zip(&self.carriages) {
            let pose = (self.track)(distance + f64::from(index) * CARRIAGE_LENGTH);
            let node = self.scene.node_mut(carriage).unwrap();
            *node.transform_mut().unwrap() = Transform::new(pose.to_homogeneous());
        }
    }

    /// Returns a walker that stands on the train. `eye` is in the middle carriage's coordinates.
    fn board(&self, eye: [f64; 3]) -> Walker {
        let world_eye = (self.track)(0.0) * Point3::from(eye);
        let mut walker = walker_at(world_eye.into(), &self.scene);
        walker.move_by([0.0; 3], 0.01, &self.scene);
        walker
    }

    /// Runs the train for one second while the walker walks along it at `walk_speed`. Returns the
    /// eye's final position in the middle carriage's coordinates.
    fn carry(
        &mut self,
        walker: &mut Walker,
        speed: f64,
        rate: f64,
        walk_speed: f64,
    ) -> Point3<f64> {
        for frame in 1..=rate as u32 {
            let distance = speed * f64::from(frame) / rate;
            self.run_to(distance);
            let motion = (self.track)(distance) * Vector3::y() * walk_speed / rate;
            walker.move_by(motion, 1.0 / rate, &self.scene);
        }
        (self.track)(speed).inverse() * eye(walker)
    }
}

#[test]
fn a_standing_walker_keeps_its_position_even_next_to_another_carriage() {
    for track in TRACKS {
        for (speed, rate) in SPEEDS_AND_RATES {
            for y in [-3.6, 0.0, 3.6] {
                let mut train = Train::new(track);
                let mut walker = train.board([1.0, y, 1.5]);
                assert_near(train.carry(&mut walker, speed, rate, 0.0), [1.0, y, 1.5]);
            }
        }
    }
}

#[test]
fn the_walker_reaches_the_next_carriage_through_a_door_but_not_through_a_wall() {
    for track in TRACKS {
        for (speed, rate) in SPEEDS_AND_RATES {
            for sign in [-1.0, 1.0] {
                let mut train = Train::new(track);
                let mut walker = train.board([0.0, 2.0 * sign, 1.5]);
                assert_within(
                    train.carry(&mut walker, speed, rate, 4.0 * sign),
                    [0.0, 6.0 * sign, 1.5],
                    0.01,
                );

                let mut train = Train::new(track);
                let mut walker = train.board([1.0, 2.0 * sign, 1.5]);
                assert_near(
                    train.carry(&mut walker, speed, rate, 4.0 * sign),
                    [1.0, 3.6 * sign, 1.5],
                );
            }
        }
    }
}

#[test]
fn walkers_that_update_at_different_rates_both_keep_their_positions() {
    let mut train = Train::new(TRACKS[0]);
    let mut walkers = [1.0, -1.0].map(|x| train.board([x, -3.6, 1.5]));
    for frame in 1..=30 {
        // Move each carriage twice between the walkers' updates. The walkers must follow the
        // combined motion, not only the second move.
        train.run_to(-99.0);
        train.run_to(f64::from(frame));
        walkers[0].move_by([0.0; 3], 0.01, &train.scene);
        if frame % 3 == 0 {
            walkers[1].move_by([0.0; 3], 0.03, &train.scene);
        }
    }
    assert_near(eye(&walkers[0]), [1.0, 26.4, 1.5]);
    assert_near(eye(&walkers[1]), [-1.0, 26.4, 1.5]);
}

#[test]
fn the_walker_stays_on_its_own_deck_of_a_lift_with_several_decks() {
    for rise_per_frame in [-7.0, -0.5, 0.5, 7.0] {
        let mut scene = Scene::new();
        let decks = [-3.0, 0.0, 3.0]
            .map(|z| add_movable(&mut scene, [block(-2.0..2.0, -2.0..2.0, z - 0.2..z)]));
        let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
        for frame in (0..20).map(f64::from) {
            for deck in decks {
                move_to(&mut scene, deck, [0.0, 0.0, rise_per_frame * frame]);
            }
            assert_near(
                stand(&mut walker, FRAME_SECONDS, &scene),
                [0.0, 0.0, rise_per_frame * frame + 1.5],
            );
        }
    }
}

#[test]
fn a_conveyor_belt_does_not_carry_the_walker_through_a_slower_wall() {
    for wall_speed in [-1.0, 0.0, 1e-3, 1.0, 3.0] {
        let mut scene = Scene::new();
        let barrier = add_movable(&mut scene, [wall_at(3.0)]);
        let belt = add_movable(&mut scene, [floor()]);
        let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
        for frame in (0..=9).map(f64::from) {
            move_to(&mut scene, barrier, [0.0, wall_speed * frame, 0.0]);
            move_to(&mut scene, belt, [frame, 4.0 * frame, 0.0]);
            stand(&mut walker, FRAME_SECONDS, &scene);
        }
        assert_near(eye(&walker), [9.0, 2.7 + 9.0 * wall_speed, 1.5]);
    }
}

#[test]
fn walkers_that_update_at_different_rates_are_both_stopped_by_a_moving_wall() {
    let mut scene = Scene::new();
    let barrier = add_movable(&mut scene, [wall_at(3.0)]);
    let belt = add_movable(&mut scene, [floor()]);
    let mut walkers = [0.0, 2.0].map(|x| walker_at([x, 0.0, 1.5], &scene));
    for frame in 0..=9 {
        move_to(&mut scene, barrier, [0.0, 0.1 * f64::from(frame), 0.0]);
        move_to(&mut scene, belt, [0.0, 2.0 * f64::from(frame), 0.0]);
        stand(&mut walkers[0], FRAME_SECONDS, &scene);
        if frame % 3 == 0 {
            stand(&mut walkers[1], 3.0 / 60.0, &scene);
        }
    }
    assert_near(eye(&walkers[0]), [0.0, 3.6, 1.5]);
    assert_near(eye(&walkers[1]), [2.0, 3.6, 1.5]);
}

#[test]
fn a_conveyor_belt_on_a_moving_ship_does_not_carry_the_walker_through_the_ships_wall() {
    let mut scene = Scene::new();
    let ship = add_movable(&mut scene, [wall_at(3.0)]);
    let belt = scene.add(ship, Transform::default()).unwrap();
    scene.add(belt, floor()).unwrap();
    let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
    for frame in (0..=9).map(f64::from) {
        move_to(&mut scene, ship, [5.0 * frame, 2.0 * frame, 0.0]);
        move_to(&mut scene, belt, [0.0, frame, 0.0]);
        stand(&mut walker, FRAME_SECONDS, &scene);
    }
    assert_near(eye(&walker), [45.0, 20.7, 1.5]);
}
