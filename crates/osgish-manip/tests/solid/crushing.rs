//! Tests of a walker that is pressed against something and has no way out.

use std::f64::consts::TAU;

use fastrand::Rng;

use crate::*;

/// Asserts that a walker which is no longer pressed stands at the eye's height and walks east.
#[track_caller]
fn assert_walks_on(walker: &mut Walker, scene: &Scene) {
    let start = stand(walker, 1.0, scene);
    let end = walk(walker, [1.0, 0.0], 1.0, scene);
    assert_near(end, [start.x + 1.0, start.y, 1.5]);
    assert_eq!(walker.last_step().label(), "ground");
}

#[test]
fn a_wall_crushes_the_walker_against_a_wall_a_high_step_or_a_second_mover() {
    for frames in [1, 5, 200] {
        for (anvil, anvil_travel) in [
            (wall_at(3.0), 0.0),
            (stairs(1, 0.5, 1.0), 0.0),
            (wall_at(5.0), -2.0),
        ] {
            let anvil_y = anvil.vertex(0).unwrap().y + anvil_travel;
            let mut scene = on_floor([]);
            let anvil = add_movable(&mut scene, [anvil]);
            let press = add_movable(&mut scene, [wall_at(-1.0)]);
            let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
            stand(&mut walker, FRAME_SECONDS, &scene);

            // The gap closes to 0.4, and opens again.
            for frame in (1..=frames).chain((0..frames).rev()) {
                let part = f64::from(frame) / f64::from(frames);
                let press_y = (anvil_y + 0.6) * part - 1.0;
                let far_y = anvil_y - anvil_travel * (1.0 - part);
                move_to(&mut scene, press, [0.0, press_y + 1.0, 0.0]);
                move_to(&mut scene, anvil, [0.0, anvil_travel * part, 0.0]);
                let end = stand(&mut walker, FRAME_SECONDS, &scene);
                assert!(press_y < end.y && end.y < far_y, "{frames}, {frame}: {end}");
                assert!(
                    walker.is_crushed() || far_y - press_y > 0.599,
                    "{frames}, {frame}"
                );
            }
            assert_walks_on(&mut walker, &scene);
        }
    }
}

#[test]
fn a_gap_as_wide_as_the_body_does_not_crush_it() {
    let mut scene = on_floor([wall_at(3.0)]);
    let press = add_movable(&mut scene, [wall_at(-1.0)]);
    let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
    move_to(&mut scene, press, [0.0, 3.4, 0.0]);
    assert_near(stand(&mut walker, FRAME_SECONDS, &scene), [0.0, 2.7, 1.5]);
    assert!(!walker.is_crushed());
    assert_walks_on(&mut walker, &scene);
}

#[test]
fn a_piston_that_comes_down_holds_the_walker_and_leaves_it_on_the_floor() {
    for lowest in [1.7, 1.0, 0.1, 0.0, -0.5] {
        for frames in [1, 4, 90] {
            let mut scene = on_floor([]);
            let piston = add_movable(&mut scene, [block(-3.0..3.0, -3.0..3.0, 3.0..9.0)]);
            let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
            for frame in (1..=frames).chain((0..frames).rev()) {
                let drop = (3.0 - lowest) * f64::from(frame) / f64::from(frames);
                move_to(&mut scene, piston, [0.0, 0.0, -drop]);
                let end = stand(&mut walker, FRAME_SECONDS, &scene);
                assert_near(end, [0.0, 0.0, 1.5]);
                assert!(
                    walker.is_crushed() || drop < 1.201,
                    "{lowest}, {frames}, {frame}"
                );
            }
            assert_walks_on(&mut walker, &scene);
        }
    }
}

#[test]
fn a_lift_crushes_the_walker_against_a_ceiling_and_takes_it_down_again() {
    for frames in [1, 4, 90] {
        let mut scene = scene_of([sheet(-9.0..9.0, -9.0..9.0, 5.0)]);
        let lift = add_movable(&mut scene, [block(-5.0..5.0, -5.0..5.0, -0.2..0.0)]);
        let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
        stand(&mut walker, FRAME_SECONDS, &scene);
        for frame in (1..=frames).chain((0..frames).rev()) {
            let z = 4.0 * f64::from(frame) / f64::from(frames);
            move_to(&mut scene, lift, [0.0, 0.0, z]);
            let end = stand(&mut walker, FRAME_SECONDS, &scene);
            assert!(z < end.z && end.z < 4.701, "{frames}, {frame}: {end}");
            assert!(walker.is_crushed() || z < 3.201);
        }
        stand(&mut walker, 1.0, &scene);
        assert_walks_on(&mut walker, &scene);
    }
}

#[test]
fn a_walker_that_is_crushed_in_a_train_stays_in_the_train() {
    let mut scene = Scene::new();
    let train = add_movable(&mut scene, [floor(), wall_at(1.0)]);
    let door = scene.add(train, Transform::default()).unwrap();
    scene.add(door, wall_at(-1.0)).unwrap();
    let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
    let mut reports = Vec::new();
    for (frame, y) in (0..).zip([0.0, 1.6, 1.6, 0.0, 0.0]) {
        move_to(&mut scene, train, [0.0, 20.0 * f64::from(frame), 0.0]);
        move_to(&mut scene, door, [0.0, y, 0.0]);
        stand(&mut walker, FRAME_SECONDS, &scene);
        reports.push(walker.is_crushed());
    }
    assert_eq!(reports, [false, true, true, true, false]);
    assert_within(eye(&walker), [0.0, 80.7, 1.5], 0.01);
}

#[test]
fn a_solid_drive_reports_that_it_is_crushed() {
    let mut scene = on_floor([]);
    let ceiling = add_movable(&mut scene, [sheet(-9.0..9.0, -9.0..9.0, 3.0)]);
    let placement = Placement::new([0.0, 0.0, 1.5], [0.0, 1.0, 1.5], Vector3::z()).unwrap();
    let mut drive = DriveManipulator::new(DriveProfile::Solid);
    drive.place(&placement, &scene).unwrap();
    for (time, z) in [(0.0, 0.0), (0.1, 0.0), (0.2, -2.0)] {
        assert!(!drive.last_step().is_crushed());
        move_to(&mut scene, ceiling, [0.0, 0.0, z]);
        drive.handle(&Input::default().event(time, EventKind::Frame), &scene);
    }
    assert_eq!(drive.last_step().label(), "crushed+ground");
}

#[test]
fn a_walker_that_is_placed_where_it_does_not_fit_is_not_crushed() {
    let mut scene = on_floor([sheet(-20.0..20.0, -20.0..20.0, 1.6)]);
    let mover = add_movable(&mut scene, [wall_at(-0.5)]);
    let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
    for frame in (0..3).map(f64::from) {
        move_to(&mut scene, mover, [frame, 0.0, 0.0]);
        stand(&mut walker, FRAME_SECONDS, &scene);
        assert!(!walker.is_crushed());
    }
}

/// Endless walls slide and turn at random in a closed room, while the walker wanders among them.
#[test]
fn the_walker_never_changes_sides_without_being_crushed_and_never_leaves_the_room() {
    let mut crushes = 0;
    let mut free_frames = 0;
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let mut signed = move || 2.0 * random.f64() - 1.0;
        let mut scene = scene_of([block(-6.0..6.0, -6.0..6.0, 0.0..4.0)]);
        let sheet = wall([-90.0, 0.0], [90.0, 0.0], -90.0..90.0);
        // Each wall has a heading, a distance from the centre and a tilt.
        let mut walls = [(); 3].map(|()| {
            let pose = Vector3::new(TAU * signed(), -3.0, 0.0);
            (add_movable(&mut scene, [sheet.clone()]), pose)
        });
        let matrix_of = |pose: Vector3<f64>| {
            let tilt = Matrix4::from_scaled_axis(Vector3::x() * pose.z);
            rotation_about_z(pose.x) * tilt.append_translation(&(Vector3::y() * pose.y))
        };
        let distance_to = |pose, walker: &Walker| {
            let to_local = matrix_of(pose).try_inverse().unwrap();
            to_local.transform_point(&eye(walker)).y
        };
        for (node, pose) in walls {
            set_matrix(&mut scene, node, matrix_of(pose));
        }

        let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
        let pace = 10_f64.powf(signed() - 0.7);
        for frame in 0..120 {
            let before = walls.map(|(_, pose)| distance_to(pose, &walker));
            for (node, pose) in &mut walls {
                *pose += Vector3::new(0.3 * signed(), signed(), 0.05 * signed()) * pace;
                pose.y = pose.y.clamp(-9.0, 9.0);
                set_matrix(&mut scene, *node, matrix_of(*pose));
            }
            walker.move_by([0.2 * signed(), 0.2 * signed(), 0.0], FRAME_SECONDS, &scene);

            let end = eye(&walker);
            let is_in_room = end.xy().coords.amax() < 5.701 && (0.0..4.0).contains(&end.z);
            assert!(is_in_room, "seed {seed}, frame {frame}: {end}");
            if walker.is_crushed() {
                crushes += 1;
                continue;
            }
            free_frames += 1;
            assert!(
                walker.fits(walker.body(), &scene),
                "seed {seed}, frame {frame}"
            );
            for ((_, pose), before) in walls.into_iter().zip(before) {
                let after = distance_to(pose, &walker);
                assert!(before * after > 0.0, "seed {seed}, frame {frame}");
            }
        }
    }
    assert!(
        crushes > 20 && free_frames > 5000,
        "{crushes}, {free_frames}"
    );
}
