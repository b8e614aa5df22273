use crate::*;

fn deck() -> Geometry {
    block(-2.0..2.0, -2.0..2.0, -0.2..0.0)
}

fn turn_to(scene: &mut Scene, transform: NodeId, turn: Vector3<f64>) {
    let transform = scene.node_mut(transform).unwrap().transform_mut().unwrap();
    transform.set_matrix(Matrix4::from_scaled_axis(turn));
}

#[test]
fn it_rides_a_platform_any_way_at_any_speed() {
    for shift in [
        [0.02, 0.01, 0.0],
        [0.0, 0.0, 0.03],
        [0.0, 0.0, -5.0],
        [7.0, -3.0, 2.5],
    ] {
        let mut scene = Scene::new();
        let cabin = add_movable(&mut scene, [deck(), sheet(-2.0..2.0, -2.0..2.0, 2.0)]);
        // Its walls are placed by transforms of their own.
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
            let [x, y, z] = shift.map(|way| way * frame);
            move_to(&mut scene, cabin, [x, y, z]);
            let end = walk(&mut walker, [0.0, 1.0], 1.0 / 60.0, &scene);
            assert_near(end, [x, y + (frame + 1.0) / 60.0, z + 1.5]);
        }
    }
}

#[test]
fn it_turns_with_a_roundabout() {
    let mut scene = Scene::new();
    let roundabout = add_movable(&mut scene, [deck()]);
    let mut walker = walker_at([1.0, 0.0, 1.5], &scene);
    for degrees in (0..=90).map(f64::from) {
        turn_to(&mut scene, roundabout, Vector3::z() * degrees.to_radians());
        walk(&mut walker, [0.0; 2], 1.0 / 60.0, &scene);
    }
    assert_near(eye(&walker), [0.0, 1.0, 1.5]);
    assert_near(
        walker.pose() * Point3::new(0.0, 0.0, -1.0),
        [-1.0, 1.0, 1.5],
    );
}

#[test]
fn a_deck_that_pitches_and_rolls_does_not_turn_it_or_shift_it() {
    let mut scene = Scene::new();
    let ship = add_movable(&mut scene, [deck()]);
    let mut walker = walker_at([1.0, 1.0, 1.5], &scene);
    for frame in (0..=1200).map(f64::from) {
        let swell = 0.25 * (frame / 1200.0 * std::f64::consts::PI).sin();
        let (pitch, roll) = (frame / 40.0).sin_cos();
        turn_to(&mut scene, ship, Vector3::new(pitch, roll, 0.0) * swell);
        walk(&mut walker, [0.0; 2], 1.0 / 60.0, &scene);
    }
    assert_within(eye(&walker), [1.0, 1.0, 1.5], 0.05);
    assert_near((walker.pose() * -Vector3::z()).into(), [0.0, 1.0, 0.0]);
}

#[test]
fn a_hop_off_a_table_does_not_leave_it_behind_in_a_train_or_a_lift() {
    for [y, z] in [[0.5, 0.0], [0.0, -0.2], [0.0, 0.4]] {
        let mut scene = Scene::new();
        let table = block(-1.0..1.0, -1.0..1.0, 0.0..0.8);
        let car = add_movable(&mut scene, [block(-4.0..4.0, -4.0..4.0, 0.0..3.0), table]);
        let mut walker = walker_at([0.0, 0.0, 2.3], &scene);
        for frame in (0..180).map(f64::from) {
            move_to(&mut scene, car, [0.0, y * frame, z * frame]);
            walk(&mut walker, [1.0, 0.0], 1.0 / 60.0, &scene);
        }
        assert_within(eye(&walker), [3.0, y * 179.0, z * 179.0 + 1.5], 0.05);
    }
}

#[test]
fn a_platform_does_not_carry_it_through_a_wall() {
    let mut scene = Scene::new();
    let town = add_movable(&mut scene, [wall_at(3.0)]);
    let belt = scene
        .add(town, Transform::from_translation([0.0; 3]))
        .unwrap();
    scene.add(belt, floor()).unwrap();
    let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
    for frame in (0..=5).map(f64::from) {
        move_to(&mut scene, town, [0.0; 3]);
        move_to(&mut scene, belt, [frame, 4.0 * frame, 0.0]);
        walk(&mut walker, [0.0; 2], 1.0 / 60.0, &scene);
    }
    assert_near(eye(&walker), [5.0, 2.7, 1.5]);
}

#[test]
fn a_belt_does_not_drag_it_up_a_bank() {
    let mut scene = scene_of([ramp(60.0, 3.0)]);
    let belt = add_movable(&mut scene, [floor()]);
    let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
    for frame in (0..300).map(f64::from) {
        move_to(&mut scene, belt, [0.0, 0.1 * frame, 0.0]);
        let end = walk(&mut walker, [0.0; 2], 1.0 / 60.0, &scene);
        assert!(end.z < 1.7, "{end}");
    }
}

#[test]
fn it_rides_its_own_instance_however_deep_that_is() {
    let mut scene = Scene::new();
    let [other, ours] = [(); 2].map(|()| add_movable(&mut scene, []));
    let lowest = (0..12).fold(ours, |above, _| {
        scene
            .add(above, Transform::from_translation([0.0; 3]))
            .unwrap()
    });
    let shared = scene.add(other, deck()).unwrap();
    scene.link(lowest, shared).unwrap();
    let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
    for frame in (0..=5).map(f64::from) {
        move_to(&mut scene, other, [20.0 + frame, 0.0, 0.0]);
        move_to(&mut scene, ours, [0.0, 0.0, frame]);
        assert_near(
            walk(&mut walker, [0.0; 2], 1.0 / 60.0, &scene),
            [0.0, 0.0, frame + 1.5],
        );
    }
}

#[test]
fn the_safe_place_moves_with_its_platform() {
    let mut scene = Scene::new();
    let raft = add_movable(&mut scene, [deck()]);
    let mut walker = walker_at([1.0, 0.0, 1.5], &scene);
    walk(&mut walker, [0.0, PACE], 2.0, &scene);
    move_to(&mut scene, raft, [50.0, 0.0, 0.0]);
    assert_within(
        walk(&mut walker, [0.0; 2], 3.0, &scene),
        [51.0, 2.0, 1.5],
        0.03,
    );
}
