//! The controls of an [`Animator`]: which clips play, with what weight, and where they are in time.

use super::Animator;
use crate::animation::{Clip, UpdateContext};
use crate::error::AnimationError;
use crate::node::LoopMode;

/// The name or the index of one of an [`Animator`]'s clips. A `&str` or a `usize` converts to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ClipSelector<'a> {
    /// The first clip with this name.
    Name(&'a str),
    /// The clip at this index, counted from 0.
    Index(usize),
}

/// The state of a clip that is playing. Its times are keyframe times that keep growing when the
/// clip repeats.
#[derive(Clone, Debug, Default)]
pub(super) struct PlayingClip {
    pub(super) weight: f64,
    /// The clip's time at the latest update.
    time: f64,
    /// The clip's time when the scene's time was `scene_start_time`.
    start_time: f64,
    /// `None` until the next update.
    pub(super) scene_start_time: Option<f64>,
    /// Whether the clip has been updated since it was started or its time was set.
    pub(super) is_continuous: bool,
}

impl PlayingClip {
    /// Moves to the update's time, and returns the clip's previous and new times.
    pub(super) fn advance(&mut self, clip: &Clip, update: &UpdateContext<'_>) -> [f64; 2] {
        let previous_time = self.time;
        let seconds = update.elapsed_since(&mut self.scene_start_time);
        self.time = self.start_time + seconds * clip.speed();
        [previous_time, self.time]
    }

    fn continue_from(&mut self, time: f64) {
        self.time = time;
        self.start_time = time;
        self.scene_start_time = None;
    }
}

/// Each method that takes a clip fails if the animator has no such clip.
impl Animator {
    /// Plays a clip from its beginning with weight 1, and stops all the others.
    #[doc(alias = "playAnimation")]
    pub fn play<'a>(&mut self, clip: impl Into<ClipSelector<'a>>) -> Result<(), AnimationError> {
        let index = self.index_of(clip.into())?;
        self.stop();
        self.set_weight(index, 1.0)
    }

    /// Stops all the clips. The next update returns their nodes to the rest pose.
    #[doc(alias = "stopAll")]
    pub fn stop(&mut self) {
        self.playing.clear();
    }

    /// Returns a clip's share of the blend, which is 0 if the clip is not playing.
    #[doc(alias = "getWeight", alias = "isPlaying")]
    pub fn weight<'a>(&self, clip: impl Into<ClipSelector<'a>>) -> Result<f64, AnimationError> {
        let playing = self.playing.get(&self.index_of(clip.into())?);
        Ok(playing.map_or(0.0, |playing| playing.weight))
    }

    /// Sets a clip's share of the blend. A clip that is not playing starts from its beginning, and
    /// a weight that is not a positive, finite number stops the clip.
    #[doc(alias = "setWeight", alias = "stopAnimation")]
    pub fn set_weight<'a>(
        &mut self,
        clip: impl Into<ClipSelector<'a>>,
        weight: f64,
    ) -> Result<(), AnimationError> {
        let index = self.index_of(clip.into())?;
        if weight > 0.0 && weight.is_finite() {
            self.playing.entry(index).or_default().weight = weight;
        } else {
            self.playing.remove(&index);
        }
        Ok(())
    }

    /// Returns the keyframe time that a clip has reached, or `None` if the clip is not playing. A
    /// clip that does not repeat has ended when this equals its [duration](Clip::duration).
    pub fn time<'a>(
        &self,
        clip: impl Into<ClipSelector<'a>>,
    ) -> Result<Option<f64>, AnimationError> {
        let index = self.index_of(clip.into())?;
        let playing = self.playing.get(&index);
        Ok(playing.map(|playing| self.clips[index].wrap(playing.time)))
    }

    /// Makes a clip continue from a keyframe time. Does nothing if the clip is not playing.
    #[doc(alias = "setStartTime", alias = "seek")]
    pub fn set_time<'a>(
        &mut self,
        clip: impl Into<ClipSelector<'a>>,
        time: f64,
    ) -> Result<(), AnimationError> {
        let index = self.index_of(clip.into())?;
        if let Some(playing) = self.playing.get_mut(&index) {
            playing.continue_from(time);
            playing.is_continuous = false;
        }
        Ok(())
    }

    /// Changes a clip's [speed](Clip::speed) without making it jump. A speed of 0 pauses the clip.
    #[doc(alias = "setDuration")]
    pub fn set_speed<'a>(
        &mut self,
        clip: impl Into<ClipSelector<'a>>,
        speed: f64,
    ) -> Result<(), AnimationError> {
        let index = self.index_of(clip.into())?;
        self.clips[index] = self.clips[index].clone().with_speed(speed);
        if let Some(playing) = self.playing.get_mut(&index) {
            playing.continue_from(playing.time);
        }
        Ok(())
    }

    /// Changes [how a clip repeats](Clip::with_loop_mode). The clip continues from the keyframe
    /// time that it has reached.
    #[doc(alias = "setPlayMode")]
    pub fn set_loop_mode<'a>(
        &mut self,
        clip: impl Into<ClipSelector<'a>>,
        loop_mode: Option<LoopMode>,
    ) -> Result<(), AnimationError> {
        let index = self.index_of(clip.into())?;
        let clip = &mut self.clips[index];
        if let Some(playing) = self.playing.get_mut(&index)
            && clip.loop_mode() != loop_mode
        {
            playing.continue_from(clip.wrap(playing.time));
        }
        *clip = clip.clone().with_loop_mode(loop_mode);
        Ok(())
    }

    fn index_of(&self, selector: ClipSelector<'_>) -> Result<usize, AnimationError> {
        let index = match selector {
            ClipSelector::Name(name) => self.clips.iter().position(|clip| clip.name() == name),
            ClipSelector::Index(index) => Some(index).filter(|&index| index < self.clips.len()),
        };
        index.ok_or_else(|| AnimationError::UnknownClip {
            wanted: match selector {
                ClipSelector::Name(name) => format!("{name:?}"),
                ClipSelector::Index(index) => index.to_string(),
            },
            names: self.clips.iter().map(|clip| clip.name().into()).collect(),
        })
    }
}

impl<'a> From<&'a str> for ClipSelector<'a> {
    fn from(name: &'a str) -> Self {
        Self::Name(name)
    }
}

impl From<usize> for ClipSelector<'_> {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}
