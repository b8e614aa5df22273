//! Tests of a walker that rides a single moving platform. `trains.rs` covers several objects that
//! move at once.

use crate::*;

/// Returns a slab of 4 by 4 whose top is at z = 0.
fn deck() -> Geometry {
    block(-2.0..2.0, -2.0..2.0, -0.2..0.0)
}

/// Replaces a transform's matrix with a rotation, given as an axis scaled by the angle.
fn rotate_to(scene: &mut Scene, transform: NodeId, scaled_axis: Vector3<f64>) {
    set_matrix(scene, transform, Matrix4::from_scaled_axis(scaled_axis));
}

#[test]
fn the_walker_rides_a_platform_in_any_direction_at_any_speed() {
    for motion_per_frame in [
        [0.02, 0.01, 0.0],
        [0.0, 0.0, 0.03],
        [0.0, 0.0, -5.0],
        [7.0, -3.0, 2.5],
    ] {
        let mut scene = Scene::new();
        let cabin = add_movable(&mut scene, [deck(), sheet(-2.0..2.0, -2.0..2.0, 2.0)]);
        // Each of the cabin's walls has its own transform, below the cabin's transform.
        for x in [-2.0, 2.0] {
            let side = scene
                .add(cabin, Transform::from_translation([x, 0.0, 0.0]))
                .unwrap();
            scene
                .add(side, wall([0.0, -2.0], [0.0, 2.0], 0.0..2.0))
                .unwrap();
        }
        let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
        for frame in (0..=60).map(f64::from) {
            let [x, y, z] = motion_per_frame.map(|distance| distance * frame);
            move_to(&mut scene, cabin, [x, y, z]);
            let end = walk(&mut walker, [0.0, 1.0], FRAME_SECONDS, &scene);
            assert_near(end, [x, y + (frame + 1.0) / 60.0, z + 1.5]);
        }
    }
}

#[test]
fn the_walker_turns_with_a_roundabout() {
    let mut scene = Scene::new();
    let roundabout = add_movable(&mut scene, [deck()]);
    let mut walker = walker_at([1.0, 0.0, 1.5], &scene);
    for degrees in (0..=90).map(f64::from) {
        rotate_to(&mut scene, roundabout, Vector3::z() * degrees.to_radians());
        stand(&mut walker, FRAME_SECONDS, &scene);
    }
    assert_near(eye(&walker), [0.0, 1.0, 1.5]);
    assert_near(
        walker.pose() * Point3::new(0.0, 0.0, -1.0),
        [-1.0, 1.0, 1.5],
    );
}

#[test]
fn a_deck_that_pitches_and_rolls_does_not_turn_or_displace_the_walker() {
    let mut scene = Scene::new();
    let ship = add_movable(&mut scene, [deck()]);
    let mut walker = walker_at([1.0, 1.0, 1.5], &scene);
    for frame in (0..=1200).map(f64::from) {
        let swell = 0.25 * (frame / 1200.0 * std::f64::consts::PI).sin();
        let (sin, cos) = (frame / 40.0).sin_cos();
        rotate_to(&mut scene, ship, Vector3::new(sin, cos, 0.0) * swell);
        stand(&mut walker, FRAME_SECONDS, &scene);
    }
    assert_within(eye(&walker), [1.0, 1.0, 1.5], 0.05);
    assert_near((walker.pose() * -Vector3::z()).into(), [0.0, 1.0, 0.0]);
}

#[test]
fn a_walker_that_drops_off_a_table_in_a_train_or_a_lift_is_not_left_behind() {
    for [y, z] in [[0.5, 0.0], [0.0, -0.2], [0.0, 0.4]] {
        let mut scene = Scene::new();
        let table = block(-1.0..1.0, -1.0..1.0, 0.0..0.8);
        let car = add_movable(&mut scene, [block(-4.0..4.0, -4.0..4.0, 0.0..3.0), table]);
        let mut walker = walker_at([0.0, 0.0, 2.3], &scene);
        for frame in (0..180).map(f64::from) {
            move_to(&mut scene, car, [0.0, y * frame, z * frame]);
            walk(&mut walker, [1.0, 0.0], FRAME_SECONDS, &scene);
        }
        assert_within(eye(&walker), [3.0, y * 179.0, z * 179.0 + 1.5], 0.05);
    }
}

#[test]
fn a_platform_does_not_carry_the_walker_through_a_wall() {
    let mut scene = Scene::new();
    let town = add_movable(&mut scene, [wall_at(3.0)]);
    let belt = scene
        .add(town, Transform::from_translation([0.0; 3]))
        .unwrap();
    scene.add(belt, floor()).unwrap();
    let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
    for frame in (0..=5).map(f64::from) {
        // Setting the town's matrix to the same value must not count as a move.
        move_to(&mut scene, town, [0.0; 3]);
        move_to(&mut scene, belt, [frame, 4.0 * frame, 0.0]);
        stand(&mut walker, FRAME_SECONDS, &scene);
    }
    assert_near(eye(&walker), [5.0, 2.7, 1.5]);
}

#[test]
fn a_conveyor_belt_does_not_drag_the_walker_up_a_steep_bank() {
    let mut scene = scene_of([ramp(60.0, 3.0)]);
    let belt = add_movable(&mut scene, [floor()]);
    let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
    for frame in (0..300).map(f64::from) {
        move_to(&mut scene, belt, [0.0, 0.1 * frame, 0.0]);
        let end = stand(&mut walker, FRAME_SECONDS, &scene);
        assert!(end.z < 1.7, "{end}");
    }
}

#[test]
fn the_walker_rides_the_right_instance_of_a_shared_node_at_any_depth() {
    let mut scene = Scene::new();
    // The deck has two instances. The walker stands on the one that is under 13 transforms.
    let other = add_movable(&mut scene, []);
    let ridden = add_movable(&mut scene, []);
    let mut lowest = ridden;
    for _ in 0..12 {
        let transform = Transform::from_translation([0.0; 3]);
        lowest = scene.add(lowest, transform).unwrap();
    }
    let shared = scene.add(other, deck()).unwrap();
    scene.link(lowest, shared).unwrap();
    let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
    for frame in (0..=5).map(f64::from) {
        move_to(&mut scene, other, [20.0 + frame, 0.0, 0.0]);
        move_to(&mut scene, ridden, [0.0, 0.0, frame]);
        assert_near(
            stand(&mut walker, FRAME_SECONDS, &scene),
            [0.0, 0.0, frame + 1.5],
        );
    }
}

#[test]
fn the_respawn_point_moves_with_its_platform() {
    let mut scene = Scene::new();
    let raft = add_movable(&mut scene, [deck()]);
    let mut walker = walker_at([1.0, 0.0, 1.5], &scene);
    walk(&mut walker, [0.0, WALK_SPEED], 2.0, &scene);
    move_to(&mut scene, raft, [50.0, 0.0, 0.0]);
    assert_within(stand(&mut walker, 3.0, &scene), [51.0, 2.0, 1.5], 0.03);
}
