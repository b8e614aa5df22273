//! Turns each animator into a `BasicAnimationManager`, and each clip into an `Animation`.

use std::collections::hash_map::Entry;
use std::convert::identity;
use std::io;

use nalgebra::Matrix4;
use osgish_core::{Animator, ChannelTarget, Clip, Curve, Interpolation, LoopMode, NodeRef};

use super::keys::{crop, ends_with_jump, resample, steps_to_linear, time_range};
use super::stacks::Stack;
use super::{Callback, Planner, Role, Wrapper};
use crate::export::{KeyframeBudget, key_count};

/// The duration in seconds of an animation whose speed is 0.
const ENDLESS_DURATION: f64 = 1e30;

/// A relative difference that rounding to `f32` cannot bridge.
const F32_NOISE: f64 = 1e-6;

/// The number of keyframes that take about as much memory as a channel's names and settings. It is
/// charged for each channel that the scene does not have.
pub(super) const KEYFRAMES_PER_ADDED_CHANNEL: usize = 8;

/// An `osgAnimation::Animation`.
pub(crate) struct Animation {
    pub(crate) name: String,
    pub(crate) loop_mode: Option<LoopMode>,
    pub(crate) channels: Vec<NamedChannel>,
    /// The keyframe time at which the animation repeats or ends.
    end_time: f64,
    speed: f64,
}

/// A channel that drives the element `name` of the callback `target_name`. Its curve is of a type
/// that OSG has a channel for.
pub(crate) struct NamedChannel {
    pub(crate) name: String,
    pub(crate) target_name: String,
    pub(crate) curve: Curve,
    position: usize,
}

/// A channel whose target has no name yet.
#[derive(Clone)]
pub(super) struct Track {
    pub(super) manager: usize,
    pub(super) clip: usize,
    /// The channel's position in its clip, which the file keeps.
    pub(super) position: usize,
    /// The index of the stack element or the morph target.
    pub(super) index: usize,
    pub(super) curve: Curve,
}

impl<'a> Planner<'a> {
    /// Sorts the channels of every animator by the node that they drive.
    pub(super) fn collect_clips(&mut self) -> io::Result<()> {
        for node in self.tree.nodes() {
            for (_, callback) in node.update_callbacks() {
                if let Some(animator) = callback.downcast_ref() {
                    self.collect_animator(animator, node)?;
                }
            }
        }
        Ok(())
    }

    fn collect_animator(&mut self, animator: &Animator, host: NodeRef<'a>) -> io::Result<()> {
        let scene = host.scene();
        for node in animator.stacked_nodes().flat_map(|id| scene.node(id)) {
            self.stack_of(node, animator);
        }
        // An animator that only holds stacks needs no manager.
        if animator.clips().len() == 0 && animator.stacked_nodes().len() > 0 {
            return Ok(());
        }
        self.export.warn_of_playing_clips(animator);

        let manager = self.plan.managers.len();
        let mut animations = Vec::new();
        for (clip_index, clip) in animator.clips().enumerate() {
            if clip.speed() < 0.0 {
                self.export
                    .warn("OSG cannot play a clip backward, so it is written to play forward");
            }
            animations.push(Animation::new(clip));

            for (position, channel) in clip.channels().enumerate() {
                let Ok(node) = scene.node(channel.node) else {
                    continue;
                };
                let Some(curve) = to_osg_curve(&channel.curve, &mut self.budget)? else {
                    self.export
                        .warn("a channel is left out, because OSG cannot hold its keyframes");
                    continue;
                };
                let track = |index| Track {
                    manager,
                    clip: clip_index,
                    position,
                    index,
                    curve,
                };
                match channel.target {
                    ChannelTarget::Element(index) => {
                        if let Some(stack) = self.stack_of(node, animator) {
                            stack.add_track(track(index));
                        }
                    }
                    ChannelTarget::MorphWeight(index) => {
                        if let Some(rest) = animator.rest_weight(node, index) {
                            self.rest_weights.entry((node.id(), index)).or_insert(rest);
                        }
                        let tracks = self.weight_tracks.entry(node.id()).or_default();
                        tracks.push(track(index));
                    }
                    _ => self
                        .export
                        .warn("a channel is left out, because OSG cannot animate its property"),
                }
            }
        }
        self.plan.managers.push(animations);
        self.manager_hosts.push(host);
        Ok(())
    }

    /// Returns a transform's stack, which is the one that its first animator gives it.
    fn stack_of(&mut self, node: NodeRef<'_>, animator: &Animator) -> Option<&mut Stack> {
        Some(match self.stacks.entry(node.id()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Stack::new(animator.stack(node)?)),
        })
    }

    /// Adds a track to its animation. The callback that it drives is on `place` or on a wrapper of
    /// `place`.
    pub(super) fn add_channel(
        &mut self,
        track: Track,
        name: &str,
        target_name: &str,
        place: NodeRef<'_>,
    ) {
        // A manager links only the callbacks at or below its node.
        let host = &mut self.manager_hosts[track.manager];
        *host = self.tree.common_ancestor(*host, place);

        let animation = &mut self.plan.managers[track.manager][track.clip];
        animation.channels.push(NamedChannel {
            name: name.into(),
            target_name: target_name.into(),
            curve: track.curve,
            position: track.position,
        });
    }

    /// Puts each manager on a node. It must run before the callbacks that it drives, and it cannot
    /// have nested callbacks, so it gets a group of its own if the node has other callbacks.
    pub(super) fn plan_managers(&mut self) {
        for (manager, &lowest) in self.manager_hosts.iter().enumerate() {
            // A group above a bone would cut it off from its skeleton, and a geode cannot hold one.
            let can_host = |node: &NodeRef<'_>| {
                node.drawable().is_none()
                    && !matches!(self.plan.node(*node).role, Some(Role::Bone(_)))
            };
            let host = self.tree.path_up(lowest).find(can_host).unwrap_or(lowest);

            let plan = self.plan.node_mut(host);
            let callback = Callback::Manager(manager);
            let is_free = matches!(plan.callbacks[..], [] | [Callback::UpdateSkeleton]);
            if is_free && plan.wrappers.is_empty() && host.drawable().is_none() {
                plan.callbacks.push(callback);
            } else {
                plan.wrappers.push(Wrapper::Group(callback));
            }
            for animation in &mut self.plan.managers[manager] {
                animation.finish();
            }
        }
    }
}

impl Animation {
    fn new(clip: &Clip) -> Self {
        let mut loop_mode = clip.loop_mode();
        let mut end_time = clip.duration().max(0.0);
        if end_time.is_infinite() {
            let end_times = clip.channels().map(|channel| channel.curve.end_time());
            end_time = end_times.fold(0.0, f64::max);
            loop_mode = None;
        }
        Self {
            name: clip.name().into(),
            loop_mode,
            channels: Vec::new(),
            end_time,
            speed: clip.speed().abs(),
        }
    }

    /// Returns the seconds that one pass takes.
    pub(crate) fn duration(&self) -> f64 {
        (self.end_time / self.speed).min(ENDLESS_DURATION)
    }

    /// Makes the time from the earliest keyframe to the latest equal to `end_time`, because OSG
    /// reads the channels from 0 up to that time.
    fn finish(&mut self) {
        self.channels.sort_by_key(|channel| channel.position);
        // In its other modes, OSG divides by the duration.
        if self.end_time == 0.0 || self.channels.is_empty() {
            self.loop_mode = Some(LoopMode::Loop);
        }

        // OSG measures that time in `f32`, so it could stop just short of a step at the very end.
        let jumps_at_end = |channel: &NamedChannel| {
            let is_near_end = (channel.curve.end_time() / self.end_time - 1.0).abs() < F32_NOISE;
            is_near_end && ends_with_jump(&channel.curve)
        };
        if self.loop_mode.is_none() && self.channels.iter().any(jumps_at_end) {
            self.end_time *= 1.0 + F32_NOISE;
        }

        // OSG loads the channels one by one, and discards the stored duration if those loaded so
        // far happen to last that long.
        let mut range = (f64::INFINITY, f64::NEG_INFINITY);
        let mut loses_duration = false;
        for channel in &self.channels {
            let is_as_long = ((range.1 - range.0) / self.duration() - 1.0).abs() < F32_NOISE;
            loses_duration |= self.speed != 1.0 && is_as_long;
            let (start, end) = time_range(&channel.curve);
            range = (range.0.min(start), range.1.max(end));
        }
        if range.1 - range.0 == self.end_time && !loses_duration {
            return;
        }

        // The first channel gets the whole range, and no other may exceed it.
        for (index, channel) in self.channels.iter_mut().enumerate() {
            let (start, end) = time_range(&channel.curve);
            if (index == 0 || start < 0.0 || end > self.end_time)
                && let Some(curve) = crop(&channel.curve, self.end_time)
            {
                channel.curve = curve;
            }
        }
    }
}

/// Returns a curve of a type that OSG has a channel for. It has no spline of rotations, and only
/// linear matrices.
fn to_osg_curve(curve: &Curve, budget: &mut KeyframeBudget) -> io::Result<Option<Curve>> {
    // Each channel has its own copy of a curve in the file.
    budget.charge(key_count(curve))?;
    Ok(match curve {
        Curve::Scalar(_) | Curve::Vector(_) => Some(curve.clone()),
        Curve::Rotation(keys) => match keys.interpolation() {
            Interpolation::Step | Interpolation::Linear => Some(curve.clone()),
            _ => resample(keys, identity, |a, b| a.angle_to(&b), budget)?.map(Curve::Rotation),
        },
        Curve::Matrix(keys) => match keys.interpolation() {
            Interpolation::Linear => Some(curve.clone()),
            Interpolation::Step => {
                budget.charge(key_count(curve))?;
                steps_to_linear(keys).map(Curve::Matrix)
            }
            _ => resample(keys, identity, matrix_error, budget)?.map(Curve::Matrix),
        },
        _ => None,
    })
}

/// Returns the relative difference between two matrices.
pub(super) fn matrix_error(a: Matrix4<f64>, b: Matrix4<f64>) -> f64 {
    (a - b).amax() / b.amax().max(1.0)
}
