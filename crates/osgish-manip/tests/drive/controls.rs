//! Tests of how the drive manipulator's `Osg2` and `Osg3` profiles respond to buttons, keys and the
//! pointer.

use osgish_manip::DriveProfile::{Osg2, Osg3};
use osgish_manip::*;

use crate::{Rig, assert_near, floor, scene_of};

#[test]
fn the_speed_depends_on_which_buttons_were_held_in_the_previous_event() {
    let scene = scene_of([floor(0.0)]);
    let [left, middle, right] = [Buttons::LEFT, Buttons::MIDDLE, Buttons::RIGHT];
    // Each case lists some buttons and the expected final speed. The left button acts for 2/8 s,
    // and then the listed buttons act for 1/8 s. The final speed is given as a multiple of the
    // speed that the left button adds in 1/8 s.
    let cases = [
        (left, 3.0),
        (right, 1.0),
        (middle, 0.0),
        (left | right, 0.0),
        (left | middle, 2.0),
        (Buttons::empty(), 2.0),
    ];
    for (profile, acceleration) in [(Osg3, 15.0), (Osg2, 0.5)] {
        for (buttons, eighths) in cases {
            let mut rig = Rig::at(profile, &scene, [0.0, 0.0, 1.5]);
            rig.push(left);
            rig.input.set_buttons(buttons);
            rig.frame(0.25);
            assert_eq!(rig.drive.speed(), acceleration * 0.25);
            rig.frame(0.125);
            assert_eq!(
                rig.drive.speed(),
                acceleration * eighths / 8.0,
                "{buttons:?}"
            );
        }
    }
}

#[test]
fn the_pointer_sets_the_speed_after_key_q_and_the_buttons_do_after_key_a() {
    let scene = scene_of([floor(0.0)]);
    for (profile, full_speed) in [(Osg3, 4.0), (Osg2, 10.0)] {
        let mut rig = Rig::at(profile, &scene, [0.0, 0.0, 1.5]);
        rig.drive.set_height(4.0).unwrap();
        // After `a`, moving the pointer up must not change the speed.
        for (key, y) in [('q', -0.5), ('a', 1.0)] {
            rig.send(EventKind::KeyDown(Key::Char(key)));
            rig.input.set_pointer(0.0, y);
            rig.frame(0.1);
            assert_eq!(rig.drive.speed(), -0.5 * full_speed);
            assert_eq!(rig.eye().z, 4.0);
        }
    }
}

#[test]
fn the_path_lags_the_turn_by_one_step() {
    let scene = scene_of([floor(0.0)]);
    let mut rig = Rig::at(Osg3, &scene, [0.0, 0.0, 1.5]);
    rig.drive.set_speed_mode(SpeedMode::Pointer);
    rig.input.set_pointer(0.9, 1.0);
    // This single step turns by 90°, but still moves along the old heading.
    rig.frame(2.0);
    assert_near(rig.eye(), [0.0, 3.0, 1.5]);
    assert_near(rig.forward(), [1.0, 0.0, 0.0]);
}

#[test]
fn each_pitch_mode_tilts_the_view_and_not_the_motion() {
    let scene = scene_of([floor(0.0)]);
    for (mode, pitch) in [
        (PitchMode::Keyboard, 0.5),
        (PitchMode::Absolute, -0.2),
        (PitchMode::Incremental, 0.8_f64),
    ] {
        let mut rig = Rig::at(Osg3, &scene, [0.0, 0.0, 1.5]);
        rig.drive.set_pitch_mode(mode);
        rig.drive.set_speed_mode(SpeedMode::Pointer);
        rig.input.set_pointer(0.0, 0.4);
        for key in [Key::Up, Key::Char('6')] {
            rig.send(EventKind::KeyDown(key));
            rig.frame(1.0);
        }
        assert_near(rig.forward(), [0.0, pitch.cos(), pitch.sin()]);
        assert_near(rig.eye(), [0.0, 1.2, 1.5]);
    }
}

#[test]
fn time_running_backward_makes_the_next_step_longer_and_a_nan_is_ignored() {
    let scene = scene_of([floor(0.0)]);
    let mut rig = Rig::at(Osg3, &scene, [0.0, 0.0, 1.5]);
    rig.push(Buttons::LEFT);
    rig.frame(-0.25);
    assert_eq!(rig.drive.speed(), 0.0);
    let nan_frame = rig.input.event(f64::NAN, EventKind::Frame);
    rig.drive.handle(&nan_frame, &scene);
    rig.frame(0.5);
    assert_near(rig.eye(), [0.0, 3.75, 1.5]);
}

#[test]
fn each_event_gets_the_right_response_and_a_consumed_event_is_ignored() {
    let scene = scene_of([floor(0.0)]);
    let mut rig = Rig::at(Osg3, &scene, [0.0, 0.0, 1.5]);
    // Each case lists an event, and the expected values of the response's `handled`,
    // `continuous_updates` and `center_pointer`.
    let cases = [
        (EventKind::Frame, (false, None, false)),
        (EventKind::Drag, (true, Some(true), false)),
        (EventKind::Resize, (true, Some(false), false)),
        (
            EventKind::KeyDown(Key::Char(' ')),
            (true, Some(false), true),
        ),
        (EventKind::KeyUp(Key::Down), (true, None, false)),
        (EventKind::KeyUp(Key::Char('q')), (false, None, false)),
        (EventKind::Scroll(ScrollDirection::Up), (false, None, false)),
    ];
    for (kind, expected) in cases {
        let response = rig.send(kind);
        assert_eq!(
            (
                response.handled,
                response.continuous_updates,
                response.center_pointer
            ),
            expected,
            "{kind:?}"
        );
    }

    let mut consumed = rig.input.event(0.0, EventKind::KeyDown(Key::Char('q')));
    consumed.consume();
    assert!(!rig.drive.handle(&consumed, &scene).handled);
    assert_eq!(rig.drive.speed_mode(), SpeedMode::Buttons);
}
