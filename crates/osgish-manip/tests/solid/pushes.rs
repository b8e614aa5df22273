//! Tests of objects that run into a walker and push it. `crushing.rs` covers the cases in which the
//! walker has nowhere to go.

use std::f64::consts::TAU;

use fastrand::Rng;
use osgish_core::{
    AnimationPath, AnimationPathCallback, Animator, Channel, Clip, Drawable, Group, Isometry3,
    Keyframes, Morph, MorphTarget, Sequence, Switch, Update,
};
use osgish_intersect::Query;

use crate::*;

/// Runs one frame in which the walker stands still and must not be crushed. Returns the eye.
#[track_caller]
fn endure(walker: &mut Walker, world: &dyn SolidWorld) -> Point3<f64> {
    let end = stand(walker, FRAME_SECONDS, world);
    assert!(!walker.is_crushed(), "crushed at {end}");
    end
}

/// Returns a walker at the origin that has had time to find the ground.
fn settled_walker(world: &dyn SolidWorld) -> Walker {
    let mut walker = walker_at([0.0, 0.0, 1.5], world);
    endure(&mut walker, world);
    walker
}

#[test]
fn a_thin_wall_pushes_the_walker_at_any_speed_and_from_any_side() {
    let mut random = Rng::with_seed(1);
    for case in 0..60 {
        let turn = rotation_about_z(TAU * random.f64());
        let jump = 0.01 * 9000_f64.powf(random.f64());
        let mut scene = on_floor([]);
        let mover = add_movable(&mut scene, [transformed(&wall_at(-0.305), &turn)]);
        // The walker stands on the floor, or is in the air.
        let mut walker = walker_at([0.0, 0.0, [1.5, 5.0][case % 2]], &scene);
        for frame in [1.0, 2.0] {
            let offset = turn.transform_vector(&Vector3::y()) * jump * frame;
            move_to(&mut scene, mover, offset.into());
            let end = turn
                .transpose()
                .transform_point(&endure(&mut walker, &scene));
            assert_within(end, [0.0, jump * frame - 0.005, end.z], 1e-4);
        }
        assert_eq!(walker.speed(), 0.0);
        assert!(
            walker
                .last_step()
                .probes()
                .any(|probe| probe.kind == ProbeKind::Push)
        );
    }
}

#[test]
fn what_flies_past_the_walker_does_not_push_it() {
    for (x, z) in [(0.31..5.0, 0.0..9.0), (-5.0..5.0, 1.81..9.0)] {
        let mut scene = on_floor([]);
        let mover = add_movable(&mut scene, [block(x, -9.0..-8.0, z)]);
        let mut walker = settled_walker(&scene);
        move_to(&mut scene, mover, [0.0, 40.0, 0.0]);
        assert_near(endure(&mut walker, &scene), [0.0, 0.0, 1.5]);
    }
}

#[test]
fn a_door_or_a_blade_sweeps_the_walker_round_and_never_passes_it() {
    let mut random = Rng::with_seed(2);
    for case in 0..40 {
        // The blade turns about a hinge that is not at its transform's origin.
        let hinge = Vector3::new(9.0 * random.f64(), -9.0 * random.f64(), 0.0);
        let length = 3.0 + 40.0 * random.f64();
        let radians_per_frame = 0.02 + 3.0 * random.f64().powi(2);
        let blade = wall([hinge.x, hinge.y], [hinge.x + length, hinge.y], 0.0..3.0);
        let mut scene = on_floor([]);
        let rotor = add_movable(&mut scene, [blade]);
        let mut walker = walker_at([hinge.x + 1.5, hinge.y + 0.31, 1.5], &scene);

        for frame in (1..=8).map(f64::from) {
            let turn = rotation_about_z(radians_per_frame * frame);
            let matrix = turn.prepend_translation(&-hinge).append_translation(&hinge);
            set_matrix(&mut scene, rotor, matrix);
            let end = endure(&mut walker, &scene) - hinge;
            let on_blade = turn.transpose().transform_point(&end);
            let is_ahead = (on_blade.y - 0.3).abs() < 1e-3 && on_blade.x > 1.0;
            let is_thrown_off = on_blade.xy().coords.norm() > length;
            assert!(is_ahead || is_thrown_off, "case {case}: {on_blade}");
        }
    }
}

#[test]
fn a_lift_that_rises_fast_picks_up_a_standing_or_a_falling_walker() {
    for rise in [0.05, 0.4, 3.0, 70.0] {
        for start_z in [1.5, 4.0] {
            let mut scene = on_floor([]);
            let lift = add_movable(&mut scene, [sheet(-2.0..2.0, -2.0..2.0, -1.0)]);
            let mut walker = walker_at([0.0, 0.0, start_z], &scene);
            for frame in (0..=100).map(f64::from) {
                move_to(&mut scene, lift, [0.0, 0.0, rise * frame]);
                assert!(endure(&mut walker, &scene).z > rise * frame - 1.0);
            }
            assert_within(eye(&walker), [0.0, 0.0, rise * 100.0 + 0.5], 1e-4);
            assert_eq!(walker.last_step().contact(), Contact::Ground);
        }
    }
}

#[test]
fn a_ceiling_that_overtakes_a_falling_walker_pushes_it_down() {
    let mut scene = on_floor([]);
    let ceiling = add_movable(&mut scene, [sheet(-9.0..9.0, -9.0..9.0, 60.0)]);
    let mut walker = walker_at([0.0, 0.0, 50.0], &scene);
    move_to(&mut scene, ceiling, [0.0, 0.0, -40.0]);
    assert_within(endure(&mut walker, &scene), [0.0, 0.0, 19.7], 0.01);
}

#[test]
fn a_wall_pushes_the_walker_off_a_ledge_and_along_slopes_stairs_and_walls() {
    // Each case has the ground, and the eye's position after the wall has moved to y = 9.7.
    let slanted_wall = wall([-5.0, 0.0], [5.0, 10.0], 0.0..9.0);
    let cases = [
        (ramp(30.0, 2.0), [0.0, 10.0, 3.5]),
        (stairs(8, 0.17, 0.28), [0.0, 10.0, 1.5 + 8.0 * 0.17]),
        (stairs(3, 0.39, 1.0), [0.0, 10.0, 1.5 + 3.0 * 0.39]),
        (slanted_wall, [5.0 + 0.3 * 2_f64.sqrt(), 10.0, 1.5]),
    ];
    let ledge = scene_of([
        block(-9.0..9.0, -9.0..2.0, -3.0..0.0),
        sheet(-99.0..99.0, -99.0..99.0, -3.0),
    ]);
    let scenes = cases.map(|(part, end)| (on_floor([part]), end));
    for (scene, expected) in scenes.into_iter().chain([(ledge, [0.0, 10.0, -1.5])]) {
        for frames in [1, 7, 60, 900] {
            println!("{expected:?} in {frames} frames");
            let mut scene = scene.clone();
            let mover = add_movable(&mut scene, [wall([-90.0, -1.0], [90.0, -1.0], -9.0..9.0)]);
            let mut walker = settled_walker(&scene);
            for frame in 1..=frames {
                let y = 10.7 * f64::from(frame) / f64::from(frames);
                move_to(&mut scene, mover, [0.0, y, 0.0]);
                endure(&mut walker, &scene);
            }
            assert_within(stand(&mut walker, 2.0, &scene), expected, 0.2);
        }
    }
}

#[test]
fn a_door_pushes_a_walker_that_rides_a_fast_and_turning_ship() {
    let mut scene = Scene::new();
    let ship = add_movable(&mut scene, [sheet(-20.0..20.0, -20.0..20.0, 0.0)]);
    let door = scene.add(ship, Transform::default()).unwrap();
    scene.add(door, wall_at(-1.0)).unwrap();
    let mut walker = settled_walker(&scene);
    for frame in (1..=5).map(f64::from) {
        let course = Vector3::new(40.0, -25.0, 3.0) * frame;
        let matrix = rotation_about_z(0.4 * frame).append_translation(&course);
        set_matrix(&mut scene, ship, matrix);
        move_to(&mut scene, door, [0.0, 3.0 * frame, 0.0]);
        let expected = matrix.transform_point(&Point3::new(0.0, 3.0 * frame - 0.7, 1.5));
        assert_within(endure(&mut walker, &scene), expected.into(), 1e-4);
    }
}

#[test]
fn each_instance_of_a_shared_mover_pushes_from_its_own_place() {
    let mut scene = on_floor([]);
    let slider = scene.insert(Transform::default());
    scene
        .add(slider, wall([-2.0, -1.0], [2.0, -1.0], 0.0..3.0))
        .unwrap();
    let places = [(0.0, 0.0), (20.0, TAU / 2.0)];
    let mut walkers = places.map(|(x, angle)| {
        let matrix = rotation_about_z(angle).append_translation(&Vector3::new(x, 0.0, 0.0));
        let place = scene.add(scene.root(), Transform::new(matrix)).unwrap();
        scene.link(place, slider).unwrap();
        walker_at([x, 0.0, 1.5], &scene)
    });
    move_to(&mut scene, slider, [0.0, 8.0, 0.0]);
    assert_near(endure(&mut walkers[0], &scene), [0.0, 7.3, 1.5]);
    assert_near(endure(&mut walkers[1], &scene), [20.0, -7.3, 1.5]);
}

#[test]
fn one_transform_above_many_instances_pushes_with_the_one_that_is_in_the_way() {
    let mut scene = on_floor([]);
    let top = add_movable(&mut scene, []);
    let panel = scene.insert(wall([-1.0, 0.0], [1.0, 0.0], 0.0..3.0));
    for column in (-100..100).map(f64::from) {
        let place = Transform::from_translation([3.0 * column, -5.0, 0.0]);
        let place = scene.add(top, place).unwrap();
        scene.link(place, panel).unwrap();
    }
    let mut walker = settled_walker(&scene);
    move_to(&mut scene, top, [0.0, 25.0, 0.0]);
    assert_near(endure(&mut walker, &scene), [0.0, 20.3, 1.5]);
}

#[test]
fn an_object_that_grows_or_shrinks_pushes_the_walker() {
    for (half_size, scale, y) in [(0.5, 30.0, 15.3), (20.0, 0.05, 0.7)] {
        let mut scene = on_floor([]);
        let extent = -half_size..half_size;
        let mover = add_movable(&mut scene, [block(-9.0..9.0, extent, -1.0..9.0)]);
        let mut walker = walker_at([0.0, 3.0, 1.5], &scene);
        let scaling = Matrix4::new_nonuniform_scaling(&Vector3::new(2.0, scale, 1.0));
        set_matrix(&mut scene, mover, scaling);
        assert_near(endure(&mut walker, &scene), [0.0, y, 1.5]);
    }
}

#[test]
fn a_pushed_walker_meets_movers_that_were_far_away_at_first() {
    let mut scene = on_floor([]);
    let pusher = add_movable(&mut scene, [wall_at(-1.0)]);
    let deflector = add_movable(&mut scene, [wall([-5.0, 40.0], [15.0, 60.0], 0.0..9.0)]);
    let mut walker = settled_walker(&scene);
    move_to(&mut scene, pusher, [0.0, 50.7, 0.0]);
    move_to(&mut scene, deflector, [1.0, 0.0, 0.0]);
    let x = 6.0 + 0.3 * 2_f64.sqrt();
    assert_within(endure(&mut walker, &scene), [x, 50.0, 1.5], 1e-4);
}

#[test]
fn what_is_hidden_new_or_teleported_does_not_sweep() {
    let setups: [fn(&mut Scene, NodeId); 6] = [
        |scene, mover| scene.node_mut(mover).unwrap().set_mask(2),
        |scene, mover| scene.node_mut(mover).unwrap().mark_teleported(),
        |scene, _| scene.node_mut(scene.root()).unwrap().mark_teleported(),
        |scene, mover| {
            scene.unlink(scene.root(), mover).unwrap();
        },
        |scene, mover| {
            scene
                .remove(scene.node(mover).unwrap().child(0).unwrap().id())
                .unwrap();
            scene.add(mover, wall_at(-1.0)).unwrap();
        },
        |scene, mover| {
            scene.unlink(scene.root(), mover).unwrap();
            scene.link(scene.root(), mover).unwrap();
        },
    ];
    for (case, setup) in setups.into_iter().enumerate() {
        let mut scene = on_floor([]);
        let mover = add_movable(&mut scene, [wall_at(-1.0)]);
        let mut walker = settled_walker(&scene);
        setup(&mut scene, mover);
        move_to(&mut scene, mover, [0.0, 8.0, 0.0]);
        let end = endure(&mut walker, &Query::new(&scene).with_mask(1));
        assert_eq!(end.y, 0.0, "case {case}");
    }
}

#[test]
fn an_object_that_is_unmasked_pushes_from_the_next_frame_on() {
    let mut scene = on_floor([]);
    let mover = add_movable(&mut scene, [wall_at(-1.0)]);
    scene.node_mut(mover).unwrap().set_mask(0);
    let mut walker = settled_walker(&scene);
    scene.node_mut(mover).unwrap().set_mask(1);
    for (wall_y, walker_y) in [(8.0, 0.0), (-8.0, -9.3)] {
        move_to(&mut scene, mover, [0.0, wall_y, 0.0]);
        assert_near(endure(&mut walker, &scene), [0.0, walker_y, 1.5]);
    }
}

#[test]
fn an_object_under_a_switch_pushes_only_while_it_is_on() {
    for (is_on, y) in [(false, 0.0), (true, 7.3)] {
        let mut scene = on_floor([]);
        let switch = scene.add(scene.root(), Switch::new([is_on])).unwrap();
        let mover = scene.add(switch, Transform::default()).unwrap();
        scene.add(mover, wall_at(-1.0)).unwrap();
        let mut walker = settled_walker(&scene);
        move_to(&mut scene, mover, [0.0, 8.0, 0.0]);
        assert_near(endure(&mut walker, &scene), [0.0, y, 1.5]);
    }
}

#[test]
fn an_object_that_is_switched_on_pushes_from_the_next_frame_on() {
    let mut random = Rng::with_seed(4);
    for case in 0..32 {
        let is_sequence = case % 2 == 0;
        let mut scene = on_floor([]);
        let selector = match is_sequence {
            true => scene.add(scene.root(), Sequence::default()),
            false => scene.add(scene.root(), Switch::new([true, false])),
        };
        let selector = selector.unwrap();
        let first = scene.add(selector, Group::new()).unwrap();
        let mover = scene.add(selector, Transform::default()).unwrap();
        scene.add(mover, wall_at(-1.0)).unwrap();
        let mut walker = settled_walker(&scene);

        // Showing the child again changes nothing, even if its index changes in the same frame.
        let mut index = 1;
        let far = 2.0 + 50.0 * random.f64();
        for (travel, walker_y) in [(far, 0.0), (-far, -far - 1.3)] {
            let node = scene.node_mut(selector).unwrap();
            match is_sequence {
                true => node.sequence_mut().unwrap().set_current(index),
                false => node.switch_mut().unwrap().set_on(index, true),
            }
            if index == 1 && random.bool() {
                scene.remove(first).unwrap();
                index = 0;
            }
            move_to(&mut scene, mover, [0.0, travel, 0.0]);
            assert_near(endure(&mut walker, &scene), [0.0, walker_y, 1.5]);
        }
    }
}

#[test]
fn a_jump_that_no_motion_could_make_does_not_sweep() {
    let flip = |y| Matrix4::new_nonuniform_scaling(&Vector3::new(1.0, y, 1.0));
    let jump = |y| Matrix4::new_translation(&Vector3::new(0.0, y, 0.0));
    for matrix in [
        jump(700.0),
        jump(1e300),
        jump(f64::NAN),
        flip(-1.0),
        flip(0.0),
    ] {
        let mut scene = on_floor([]);
        let mover = add_movable(&mut scene, [wall_at(-1.0)]);
        let mut walker = settled_walker(&scene);
        for matrix in [matrix, Matrix4::identity()] {
            set_matrix(&mut scene, mover, matrix);
            assert_near(endure(&mut walker, &scene), [0.0, 0.0, 1.5]);
        }
    }
}

#[test]
fn a_platform_that_teleports_takes_the_walker_past_every_wall() {
    let mut scene = scene_of([wall_at(5.0)]);
    let raft = add_movable(&mut scene, [sheet(-2.0..2.0, -2.0..2.0, 0.0)]);
    let mut walker = settled_walker(&scene);
    move_to(&mut scene, raft, [0.0, 30.0, 0.0]);
    scene.node_mut(raft).unwrap().mark_teleported();
    assert_near(endure(&mut walker, &scene), [0.0, 30.0, 1.5]);
}

#[test]
fn what_moved_before_the_walker_was_placed_does_not_push_it() {
    let mut scene = on_floor([]);
    let mover = add_movable(&mut scene, [wall_at(-1.0)]);
    let mut walker = settled_walker(&scene);
    move_to(&mut scene, mover, [0.0, 8.0, 0.0]);
    walker.place([0.0, 2.0, 1.5], Vector3::y(), &scene).unwrap();
    assert_near(endure(&mut walker, &scene), [0.0, 2.0, 1.5]);
}

#[test]
fn an_animated_wall_pushes_on_its_way_but_not_when_its_loop_restarts() {
    // Each setup moves the wall from y = −1 to y = 7 in one second, again and again.
    let setups: [fn(&mut Scene, NodeId); 3] = [
        |scene, mover| {
            let keys = [0.0, 1.0].map(|time| (time, Isometry3::translation(0.0, 8.0 * time, 0.0)));
            let path = AnimationPathCallback::new(AnimationPath::from_iter(keys));
            scene.node_mut(mover).unwrap().add_update_callback(path);
        },
        |scene, mover| {
            let keys = Keyframes::linear([(0.0, [0.0; 3]), (1.0, [0.0, 8.0, 0.0])]);
            play(scene, Channel::translation(mover, keys.unwrap()));
        },
        |scene, mover| {
            scene.remove_children(mover).unwrap();
            let wall = wall_at(-1.0);
            let target = MorphTarget::new(wall.vertices().map(|_| [0.0, 8.0, 0.0])).unwrap();
            let wall = Drawable::new(wall).with_morph(Morph::new([target]));
            let wall = scene.add(mover, wall.unwrap()).unwrap();
            let keys = Keyframes::linear([(0.0, 0.0), (1.0, 1.0)]);
            play(scene, Channel::morph_weight(wall, 0, keys.unwrap()));
        },
    ];
    for (case, setup) in setups.into_iter().enumerate() {
        let mut scene = on_floor([]);
        let mover = add_movable(&mut scene, [wall_at(-1.0)]);
        setup(&mut scene, mover);
        scene.accept_mut(&mut Update::at(0.9)).unwrap();
        let mut walker = settled_walker(&scene);
        for (time, y) in [(1.05, 0.0), (1.5, 3.3)] {
            scene.accept_mut(&mut Update::at(time)).unwrap();
            let end = endure(&mut walker, &scene);
            assert!((end.y - y).abs() < 1e-3, "case {case} at {time} s: {end}");
        }
    }
}

fn play(scene: &mut Scene, channel: Channel) {
    let mut animator = Animator::new([Clip::new("", [channel])]);
    animator.play(0).unwrap();
    let mut root = scene.node_mut(scene.root()).unwrap();
    root.add_update_callback(animator);
}
