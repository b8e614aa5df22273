//! Records the camera's path, and plays a path back.

use osgish_core::{AnimationPath, Isometry3};
use osgish_manip::{
    AnimationPathManipulator, CollisionWorld, EventKind, Input, Manipulator, ManipulatorKind,
};

/// The viewer's camera path, and the state of its recording or playback.
#[derive(Debug, Default)]
pub(crate) struct CameraPath {
    /// The path that the application gave, or else the latest one that the user recorded.
    pub(crate) path: Option<AnimationPath>,
    /// The time and pose of each frame so far, while a path is being recorded.
    keyframes: Option<Vec<(f64, Isometry3<f64>)>>,
    playback: Option<Playback>,
}

#[derive(Debug)]
struct Playback {
    player: AnimationPathManipulator,
    /// The built-in manipulator that had the camera before, or `None` for the application's.
    interrupted: Option<ManipulatorKind>,
}

impl CameraPath {
    pub(crate) fn is_recording(&self) -> bool {
        self.keyframes.is_some()
    }

    pub(crate) fn start_recording(&mut self) {
        self.keyframes = Some(Vec::new());
    }

    /// Adds a keyframe, if a path is being recorded.
    pub(crate) fn record(&mut self, time: f64, pose: Isometry3<f64>) {
        if let Some(keyframes) = &mut self.keyframes {
            keyframes.push((time, pose));
        }
    }

    /// Ends the recording and returns its path, which starts at time 0. Returns `None` if no frame
    /// was recorded.
    pub(crate) fn stop_recording(&mut self) -> Option<&AnimationPath> {
        let keyframes = self.keyframes.take()?;
        let &(start, _) = keyframes.first()?;
        let keys = keyframes
            .into_iter()
            .map(|(time, pose)| (time - start, pose));
        Some(self.path.insert(keys.collect()))
    }

    pub(crate) fn is_playing(&self) -> bool {
        self.playback.is_some()
    }

    /// Plays the path from its start, if there is a path. `interrupted` is the selected
    /// manipulator.
    pub(crate) fn start_playing(&mut self, interrupted: Option<ManipulatorKind>) {
        self.playback = self.path.clone().map(|path| Playback {
            player: AnimationPathManipulator::new(path),
            interrupted,
        });
    }

    /// Ends the playback, and returns the built-in manipulator that it interrupted, if any.
    pub(crate) fn stop_playing(&mut self) -> Option<ManipulatorKind> {
        self.playback.take()?.interrupted
    }

    /// Sends an event to the playback, and returns its pose. Returns `None` if no path is playing.
    pub(crate) fn play(
        &mut self,
        time: f64,
        kind: EventKind,
        world: &dyn CollisionWorld,
    ) -> Option<Isometry3<f64>> {
        let player = &mut self.playback.as_mut()?.player;
        player.handle(&Input::default().event(time, kind), world);
        Some(player.pose())
    }
}
