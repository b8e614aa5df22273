//! Hands the camera from one manipulator to another, or to the playback of a camera path.

use osgish_manip::{Command, DriveProfile, EventKind, ManipulatorKind};

use crate::error::Result;
use crate::manipulators::CUSTOM_KEY;
use crate::session::Session;
use crate::spawn;

/// Switches to a built-in manipulator, unless it already controls the camera.
pub(super) fn switch_manipulator(kind: ManipulatorKind, session: &mut Session<'_>) -> Result<()> {
    let view = &session.view;
    if view.manipulators.selected_kind() == Some(kind) && !view.camera_path.is_playing() {
        return Ok(());
    }
    hand_over(kind, session)
}

/// Selects a built-in manipulator, and gives it a suitable starting placement.
///
/// OSG's viewer passes only the camera's pose to the new manipulator. That would leave the drive
/// manipulator in mid-air. It would also make an orbiting camera circle a point far behind the
/// surface in view.
fn hand_over(kind: ManipulatorKind, session: &mut Session<'_>) -> Result<()> {
    let pose = session.view.manipulators.pose();
    let eye_height = session.view.pilot().drive().height();
    session.command(Command::Manipulator(kind))?;

    let placement = session.view.with_world(|world| match kind {
        ManipulatorKind::Drive => spawn::stand_near_camera(pose, eye_height, world),
        ManipulatorKind::Flight | ManipulatorKind::FirstPerson => None,
        _ => spawn::orbit_view_target(pose, world),
    });
    match placement {
        Some(placement) => session.command(Command::Place(placement)),
        None if kind == ManipulatorKind::Drive => session.send_home_key(),
        // No surface is in view, so the terrain manipulator would look straight down. Go to the
        // home position instead.
        None if kind == ManipulatorKind::Terrain => session.go_home(),
        None => Ok(()),
    }
}

/// Cycles to the next drive profile, and switches to the drive manipulator.
pub(super) fn drive_with_next_profile(session: &mut Session<'_>) -> Result<()> {
    let current = session.view.pilot().drive().profile();
    let profiles = DriveProfile::ALL;
    let next = profiles
        .iter()
        .position(|&profile| profile == current)
        .map_or(current, |index| profiles[(index + 1) % profiles.len()]);
    session.command(Command::Profile(next))?;
    switch_manipulator(ManipulatorKind::Drive, session)
}

/// Switches to the application's manipulator.
pub(super) fn switch_to_custom(session: &mut Session<'_>) -> Result<()> {
    session.view.camera_path.stop_playing();
    session.send(EventKind::KeyDown(CUSTOM_KEY))
}

/// Starts playing the camera path, or stops and returns the camera to its previous manipulator.
pub(super) fn toggle_playback(session: &mut Session<'_>) -> Result<()> {
    let view = &mut session.view;
    if view.camera_path.is_playing() {
        return match view.camera_path.stop_playing() {
            Some(kind) => hand_over(kind, session),
            None => switch_to_custom(session),
        };
    }
    view.finish_camera_path();
    view.camera_path
        .start_playing(view.manipulators.selected_kind());
    if !view.camera_path.is_playing() {
        view.show_notice("there is no camera path to play: z records one".into());
    }
    Ok(())
}
