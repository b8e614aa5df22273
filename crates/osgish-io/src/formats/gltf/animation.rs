//! Reads animations, which become the clips of one [`Animator`].
//!
//! The curves are read before the nodes, because they decide which kind of node each glTF node
//! becomes. They are bound to the nodes afterwards.

use std::collections::HashMap;
use std::rc::Rc;

use nalgebra::{Quaternion, Vector3};
use osgish_core::{
    Animatable, AnimationError, Animator, Channel, ChannelTarget, Clip, Curve, Keyframes, NodeId,
};

use super::Reader;
use super::document::{AccessorType, AnimationSampler, Interpolation, TargetPath, get_item};
use crate::Place;
use crate::error::Result;

/// The approximate memory cost of one channel, measured in elements (vertices or indices).
const ELEMENTS_PER_CHANNEL: usize = 8;

/// An animation whose channels refer to glTF nodes by index.
pub(super) struct UnboundClip<'a> {
    name: &'a str,
    duration: f64,
    pub(super) channels: Vec<UnboundChannel>,
}

/// A channel that refers to a glTF node by index.
pub(super) struct UnboundChannel {
    pub(super) node: usize,
    pub(super) path: TargetPath,
    pub(super) output: Rc<SamplerOutput>,
}

/// The keyframes of a sampler, which all its channels share.
pub(super) struct SamplerOutput {
    /// One curve for each morph target, or else a single curve.
    curves: Vec<Curve>,
    /// Whether the curve is a scale that may reach 0.
    pub(super) may_collapse: bool,
}

/// A sampler with the property that it drives, and that property's number of curves.
pub(super) type SamplerKey = (AnimationSampler, TargetPath, usize);

/// The nodes that were made for a glTF node.
pub(super) struct NodeIds {
    pub(super) node: NodeId,
    /// The drawables that belong to this node alone, because it deforms them.
    pub(super) drawables: Vec<NodeId>,
}

impl<'a> Reader<'a> {
    /// Reads every animation. A damaged channel is skipped with a warning.
    pub(super) fn read_animations(&mut self) -> Result<Vec<UnboundClip<'a>>> {
        let mut clips = Vec::new();
        for (index, animation) in self.document.animations.iter().enumerate() {
            let place = Place::Item("animations", index);
            let mut channels = Vec::new();
            for channel in &animation.channels {
                let path = channel.target.path;
                let Some(node) = channel.target.node.filter(|_| path != TargetPath::Other) else {
                    let message = "a channel that drives no node's transform or weights is skipped";
                    self.import.warn(place.clone(), message);
                    continue;
                };
                let output = match animation.samplers.get(channel.sampler) {
                    Some(sampler) => self.read_sampler(*sampler, node, path, &place),
                    None => Err(place.malformed("its sampler is not in the animation")),
                };
                if let Some(output) = self.skip_if_damaged("a channel", output)? {
                    channels.push(UnboundChannel { node, path, output });
                }
            }

            // The samplers of skipped channels count towards the duration too.
            let mut duration = 0.0;
            for sampler in &animation.samplers {
                if let Ok(times) = self.read_times(sampler.input)
                    && let Some(&last) = times.last().filter(|last| last.is_finite())
                {
                    duration = f64::max(duration, last.into());
                }
            }
            clips.push(UnboundClip {
                name: &animation.name,
                duration,
                channels,
            });
        }
        Ok(clips)
    }

    /// Returns an animator that is playing the first clip, or `None` if there are no clips.
    /// Channels whose nodes are not in the default scene are dropped.
    pub(super) fn bind_clips(
        &mut self,
        clips: &[UnboundClip<'_>],
        ids: &HashMap<usize, NodeIds>,
    ) -> Result<Option<Animator>> {
        let mut animator = Animator::default();
        for (index, clip) in clips.iter().enumerate() {
            let place = Place::Item("animations", index);
            let mut channels = Vec::new();
            for channel in &clip.channels {
                let Some(ids) = ids.get(&channel.node) else {
                    continue;
                };
                let curves = &channel.output.curves;
                if let Some(element) = channel.path.stack_index() {
                    let target = ChannelTarget::Element(element);
                    channels.push(Channel::new(ids.node, target, curves[0].clone()));
                    let node = self.import.scene.node(ids.node).ok();
                    if let Some(stack) = node.and_then(|node| animator.stack(node)) {
                        animator = animator.with_stack(ids.node, stack);
                    }
                    continue;
                }

                let count = ids.drawables.len().saturating_mul(curves.len());
                self.import
                    .charge_elements(&place, count.saturating_mul(ELEMENTS_PER_CHANNEL))?;
                for &drawable in &ids.drawables {
                    channels.extend(curves.iter().enumerate().map(|(target, curve)| {
                        Channel::new(drawable, ChannelTarget::MorphWeight(target), curve.clone())
                    }));
                }
            }
            animator.add_clip(Clip::new(clip.name, channels).with_duration(clip.duration));
        }
        Ok(animator.play(0).is_ok().then_some(animator))
    }

    fn read_sampler(
        &mut self,
        sampler: AnimationSampler,
        node: usize,
        path: TargetPath,
        place: &Place,
    ) -> Result<Rc<SamplerOutput>> {
        let (node, _) = get_item(&self.document.nodes, "nodes", node)?;
        let (curve_count, accessor_type) = match path {
            TargetPath::Weights => {
                let mesh = node.mesh.and_then(|mesh| self.document.meshes.get(mesh));
                let count = mesh.map_or(0, |mesh| mesh.target_count());
                (count, AccessorType::Scalar)
            }
            TargetPath::Rotation => (1, AccessorType::Vec4),
            _ => (1, AccessorType::Vec3),
        };
        let key = (sampler, path, curve_count);
        if let Some(output) = self.cache.samplers.get(&key) {
            return Ok(output.clone());
        }

        // Read the times and the values, and check that their counts agree.
        let values_per_key = match sampler.interpolation {
            Interpolation::Step | Interpolation::Linear => 1,
            Interpolation::CubicSpline => 3,
            Interpolation::Other => return Err(place.malformed("its interpolation is unknown")),
        };
        if curve_count == 0 {
            return Err(place.malformed("it drives the weights of a node with no morph targets"));
        }
        let times = self.read_times(sampler.input)?;
        let (width, values) = self.read_floats(sampler.output, &[accessor_type])?;
        let found = values.len() / width;
        let expected = times.len().saturating_mul(curve_count * values_per_key);
        if found != expected {
            let cause = format!("its sampler has {found} values, but needs {expected}");
            return Err(place.malformed(cause));
        }
        let overhead = curve_count * ELEMENTS_PER_CHANNEL;
        self.import
            .charge_elements(place, values.len() + overhead)?;

        // Morph weights are interleaved, so value `i` of a curve is element `i * curve_count`.
        let curves = (0..curve_count).map(|curve| {
            let element = |index: usize| &values[(index * curve_count + curve) * width..][..width];
            read_curve(sampler.interpolation, path, &times, element)
        });
        let curves = curves.collect::<std::result::Result<Vec<_>, _>>();
        let curves = curves.map_err(|error| place.malformed(error))?;
        let output = Rc::new(SamplerOutput {
            may_collapse: path == TargetPath::Scale && may_reach_zero(&curves[0]),
            curves,
        });
        self.cache.samplers.insert(key, output.clone());
        Ok(output)
    }

    fn read_times(&mut self, accessor: usize) -> Result<Rc<[f32]>> {
        if !self.cache.times.contains_key(&accessor) {
            let (_, times) = self.read_floats(accessor, &[AccessorType::Scalar])?;
            self.cache.times.insert(accessor, times.into());
        }
        Ok(self.cache.times[&accessor].clone())
    }
}

/// Returns a curve of the type that `path` needs. `element` gives the components of each value.
fn read_curve<'a>(
    interpolation: Interpolation,
    path: TargetPath,
    times: &[f32],
    element: impl Fn(usize) -> &'a [f32],
) -> std::result::Result<Curve, AnimationError> {
    match path {
        TargetPath::Weights => {
            let weight = |index| f64::from(element(index)[0]);
            read_keyframes(interpolation, times, weight).map(Curve::Scalar)
        }
        TargetPath::Rotation => {
            let xyzw = |index| std::array::from_fn(|axis| f64::from(element(index)[axis]));
            let rotation = |index| Quaternion::from(xyzw(index));
            read_keyframes(interpolation, times, rotation).map(Curve::Rotation)
        }
        _ => {
            let vector = |index| Vector3::from_column_slice(element(index)).cast();
            read_keyframes(interpolation, times, vector).map(Curve::Vector)
        }
    }
}

fn read_keyframes<T: Animatable>(
    interpolation: Interpolation,
    times: &[f32],
    element: impl Fn(usize) -> T::Control,
) -> std::result::Result<Keyframes<T>, AnimationError> {
    let time = |key: usize| f64::from(times[key]);
    let value = |index| T::from_control(element(index));
    let keys = (0..times.len()).map(|key| (time(key), value(key)));
    match interpolation {
        Interpolation::Step => Keyframes::step(keys),
        // A key is an in-tangent, a value and an out-tangent. The Hermite spline that they define
        // is a Bézier spline whose control points lie a third of the span along the tangents.
        Interpolation::CubicSpline => Keyframes::bezier((0..times.len()).map(|key| {
            let next = (key + 1).min(times.len() - 1);
            let third = (time(next) - time(key)) / 3.0;
            let start = value(3 * key + 1);
            let controls = [
                start.to_control() + element(3 * key + 2) * third,
                value(3 * next + 1).to_control() + element(3 * next) * -third,
            ];
            (time(key), start, controls)
        })),
        _ => Keyframes::linear(keys),
    }
}

/// Returns whether a scale may reach 0. A curve lies in the convex hull of its keys and control
/// points, so it cannot if all of those are positive.
fn may_reach_zero(scale: &Curve) -> bool {
    let Curve::Vector(keys) = scale else {
        return false;
    };
    let values = keys.keys().map(|(_, value)| value);
    values
        .chain(keys.controls().flatten())
        .any(|factors| factors.min() <= 0.0)
}
