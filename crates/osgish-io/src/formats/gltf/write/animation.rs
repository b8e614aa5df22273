//! Writes the animations, once all the nodes have their indices.

use std::collections::{HashMap, HashSet};
use std::io;
use std::rc::Rc;

use osgish_core::{Curve, Keyframes};
use serde_json::{Value, json};

use super::Writer;
use super::sampler::Sampler;
use super::timeline::Timeline;
use super::track::{Driver, Track};
use crate::formats::gltf::document::{AnimationSampler, TargetPath};

/// The number of keyframes that repeating the shorter motions may add to one animation.
const MAX_REPEATED_KEYFRAMES: usize = 1 << 22;

/// A length counts as a whole number of periods if it is within this fraction of a period of one.
const MAX_PERIOD_MISMATCH: f64 = 1e-4;

/// A driver and the index of the glTF node that it drives.
pub(super) type Binding = (usize, Rc<Driver>);

impl Writer<'_> {
    /// Writes an animation for each clip, or else one for all the paths. Any nodes that this needs
    /// are appended to `root_nodes`.
    pub(super) fn add_animations(&mut self, root_nodes: &mut Vec<usize>) -> io::Result<()> {
        let mut names = std::mem::take(&mut self.motion.animation_names);
        let mut paths = Vec::new();
        let mut by_animation = vec![Vec::new(); names.len().max(1)];
        for binding in std::mem::take(&mut self.bindings) {
            match binding.1.animation {
                Some(animation) => by_animation[animation].push(binding),
                None => paths.push(binding),
            }
        }
        if names.is_empty() && !paths.is_empty() {
            names.push(String::new());
        }

        let mut empty_node = None;
        for (name, mut bindings) in names.iter().zip(by_animation) {
            bindings.extend_from_slice(&paths);
            // glTF forbids an animation with no channels, and dropping it would change the later
            // indices. Give it a dummy channel on an empty node.
            if bindings.is_empty() {
                let node = match empty_node {
                    Some(node) => node,
                    None => *empty_node.insert(self.output.push("nodes", &json!({}))?),
                };
                bindings.push((node, still_driver()));
            }
            self.add_animation(name, &bindings)?;
        }
        root_nodes.extend(empty_node);
        Ok(())
    }

    /// Writes an animation that is as long as its longest motion. The shorter motions repeat.
    fn add_animation(&mut self, name: &str, bindings: &[Binding]) -> io::Result<()> {
        self.motion.budget.charge(bindings.len())?;
        // Each driver's sampler copies its curves, even if other drivers share them.
        let mut charged = HashSet::new();
        for (_, driver) in bindings {
            if charged.insert(Rc::as_ptr(driver)) {
                self.motion.budget.charge(driver.key_count())?;
            }
        }

        let tracks = bindings.iter().flat_map(|(_, driver)| &driver.tracks);
        let timelines: Vec<Timeline> = tracks.map(|track| track.timeline).collect();
        let length = timelines.iter().map(Timeline::length).fold(0.0, f64::max);
        self.warn_of_changed_timing(&timelines, length);

        // The instances of a shared node share their samplers.
        let mut sampler_indices = HashMap::new();
        let mut samplers = Vec::new();
        let mut channels = Vec::new();
        for (node, driver) in bindings {
            let index = *sampler_indices
                .entry(Rc::as_ptr(driver))
                .or_insert(samplers.len());
            if index == samplers.len() {
                let max_keyframes = MAX_REPEATED_KEYFRAMES / timelines.len();
                let length = self.affordable_length(driver, length, max_keyframes);
                samplers.push(self.add_sampler(driver, length)?);
            }
            let target = json!({ "node": node, "path": driver.path });
            channels.push(json!({ "sampler": index, "target": target }));
        }

        let mut animation = json!({ "samplers": samplers });
        animation["channels"] = Value::Array(channels);
        if !name.is_empty() {
            animation["name"] = name.into();
        }
        self.output.push("animations", &animation).map(drop)
    }

    fn warn_of_changed_timing(&mut self, timelines: &[Timeline], length: f64) {
        let moving = timelines.iter().filter(|timeline| timeline.length() > 0.0);
        if moving.clone().any(|timeline| !timeline.repeats()) {
            let message = "glTF cannot say that a motion plays only once, so a player may loop it";
            self.export.warn(message);
        }
        let mut counts = moving
            .filter(|timeline| timeline.repeats())
            .map(|timeline| length / timeline.length());
        if counts.any(|count| (count - count.round()).abs() > MAX_PERIOD_MISMATCH) {
            self.export.warn(
                "motions with different periods share an animation, so the shorter ones jump when \
                 it repeats",
            );
        }
    }

    /// Returns how much of `length` a driver can fill by repeating, within `max_keyframes`.
    fn affordable_length(&mut self, driver: &Driver, length: f64, max_keyframes: usize) -> f64 {
        let limit = |track: &Track| {
            let period = track.timeline.length();
            let repeats = (max_keyframes / track.key_count()).max(1);
            (track.timeline.repeats() && period > 0.0).then_some(period * repeats as f64)
        };
        let limits = driver.tracks.iter().filter_map(limit);
        let affordable = limits.fold(length, f64::min);
        if affordable < length {
            let message = "a short motion stops early, because it would have to repeat too often";
            self.export.warn(message);
        }
        affordable
    }

    fn add_sampler(&mut self, driver: &Driver, length: f64) -> io::Result<AnimationSampler> {
        let sampler = Sampler::new(&driver.tracks, length, &mut self.motion.budget)?;
        let width = match driver.path {
            TargetPath::Weights => 1,
            TargetPath::Rotation => 4,
            _ => 3,
        };
        Ok(AnimationSampler {
            input: self.add_times(&sampler.times)?,
            output: self.add_floats(&sampler.components, width)?,
            interpolation: sampler.interpolation,
        })
    }
}

fn still_driver() -> Rc<Driver> {
    let keys = Keyframes::step([(0.0, [0.0; 3])]).expect("the keyframe is finite");
    Rc::new(Driver {
        animation: None,
        path: TargetPath::Translation,
        tracks: vec![Track {
            curve: Curve::Vector(keys),
            timeline: Timeline::default(),
        }],
    })
}
