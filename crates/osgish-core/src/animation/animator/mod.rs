//! [`Animator`], the update callback that plays and blends clips.

mod blend;
mod playback;
mod rest_pose;

use std::collections::BTreeMap;
use std::mem;

use blend::Pose;
pub use playback::ClipSelector;
use playback::PlayingClip;
use rest_pose::RestPose;

use super::jump::{is_element_jump, is_weight_jump};
use super::stack::{apply_stack, default_stack};
use super::{
    Animatable, Channel, ChannelTarget, Clip, Curve, TransformElement, UpdateCallback,
    UpdateContext,
};
use crate::error::SceneError;
use crate::id::NodeId;
use crate::scene::{NodeRef, Scene};
use crate::visit::Flow;

/// An update callback that plays and blends [`Clip`]s. It is usually on the top node of a model.
///
/// The animator remembers the *rest pose* that each node had before a clip first drove it. A
/// property gets the weighted mean of the clips that drive it. If their weights sum to less than 1,
/// the rest pose makes up the difference, so a node returns to it when its clips stop. If you edit
/// a part of a transform that no clip drives, such as the position of a door that only turns, the
/// edit becomes part of the rest pose.
///
/// An animator that was read from a file is playing its first clip.
///
/// ```
/// # use osgish_core::{Animator, Channel, Clip, Keyframes, Scene, Transform, Update};
/// let mut scene = Scene::new();
/// let lift = scene.add(scene.root(), Transform::default())?;
/// let rise = Keyframes::linear([(0.0, [0.0, 0.0, 0.0]), (4.0, [0.0, 0.0, 8.0])])?;
/// let mut animator = Animator::new([Clip::new("up", [Channel::translation(lift, rise)])]);
/// animator.play("up")?;
/// scene.node_mut(scene.root())?.add_update_callback(animator);
///
/// scene.accept_mut(&mut Update::at(1.0))?;
/// assert_eq!(scene.node(lift)?.transform().map(|lift| lift.matrix().m34), Some(2.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[doc(alias = "BasicAnimationManager", alias = "AnimationMixer")]
pub struct Animator {
    clips: Vec<Clip>,
    /// The clips that are playing, by index.
    playing: BTreeMap<usize, PlayingClip>,
    /// The rest pose of each animated transform.
    stacks: BTreeMap<NodeId, RestPose>,
    /// The rest value of each morph weight that is being driven, by drawable and target.
    rest_weights: BTreeMap<(NodeId, usize), f64>,
    /// The transforms that may not be in their rest pose.
    displaced: Vec<NodeId>,
}

impl Animator {
    /// Creates an animator in which no clip is playing.
    pub fn new(clips: impl IntoIterator<Item = Clip>) -> Self {
        Self {
            clips: clips.into_iter().collect(),
            ..Self::default()
        }
    }

    /// Sets a transform's [stack](Self::stack). The next update gives the transform the stack's
    /// matrix, even if no clip drives it.
    #[must_use]
    #[doc(alias = "UpdateMatrixTransform", alias = "UpdateBone")]
    pub fn with_stack(
        mut self,
        node: NodeId,
        stack: impl IntoIterator<Item = TransformElement>,
    ) -> Self {
        self.stacks
            .insert(node, RestPose::new(stack.into_iter().collect()));
        self.displaced.push(node);
        self
    }

    /// Returns a transform's *stack*, or `None` if the node is not a transform.
    ///
    /// The stack is the transform's rest pose as a product of elements, with the outermost first.
    /// Each [`Channel`](crate::Channel) replaces one element. The default stack is the transform's
    /// translation, rotation and scale, followed by any pivot or shear.
    #[doc(alias = "getStackedTransforms")]
    pub fn stack(&self, node: NodeRef<'_>) -> Option<Vec<TransformElement>> {
        let transform = node.transform()?;
        let Some(mut rest) = self.stacks.get(&node.id()).cloned() else {
            return Some(default_stack(transform));
        };
        rest.adopt_edits(transform);
        Some(rest.stack)
    }

    /// Returns the weight that a morph target has when no clip drives it, or `None` if the node has
    /// no such target.
    pub fn rest_weight(&self, node: NodeRef<'_>, target: usize) -> Option<f64> {
        let stored = self.rest_weights.get(&(node.id(), target)).copied();
        stored.or_else(|| morph_weight(node, target))
    }

    /// Returns the transforms whose stacks have been set or have been driven by a clip.
    pub fn stacked_nodes(&self) -> impl ExactSizeIterator<Item = NodeId> {
        self.stacks.keys().copied()
    }

    /// Returns the clips.
    #[doc(alias = "getAnimationList")]
    pub fn clips(&self) -> impl ExactSizeIterator<Item = &Clip> + Clone {
        self.clips.iter()
    }

    /// Appends a clip, and returns its index.
    #[doc(alias = "registerAnimation")]
    pub fn add_clip(&mut self, clip: Clip) -> usize {
        self.clips.push(clip);
        self.clips.len() - 1
    }

    /// Samples the playing clips, and notes the rest pose of each node that is new to the animator.
    fn sample(&mut self, update: &UpdateContext<'_>) -> Pose {
        let mut pose = Pose::default();
        for (&index, playing) in &mut self.playing {
            let clip = &self.clips[index];
            let is_starting = !mem::replace(&mut playing.is_continuous, true);
            let span = playing.advance(clip, update);
            let time = clip.wrap(span[1]);
            for Channel {
                node,
                target,
                curve,
            } in clip.channels()
            {
                let Ok(node) = update.scene().node(*node) else {
                    continue;
                };
                let jump_times = clip.jump_times(curve, span);
                if let ChannelTarget::Element(index) = *target
                    && let Some(transform) = node.transform()
                    && let entry = self.stacks.entry(node.id())
                    && let rest_pose =
                        entry.or_insert_with(|| RestPose::new(default_stack(transform)))
                    && let Some(rest) = rest_pose.stack.get(index)
                    && let Some(value) = rest.driven_by(curve, time)
                {
                    let blend = pose.elements.entry((node.id(), index)).or_default();
                    blend.add(value, playing.weight, TransformElement::interpolate);
                    blend.has_jumped |= is_starting
                        || jump_times.is_some_and(|times| is_element_jump(rest, curve, times));
                } else if let (ChannelTarget::MorphWeight(index), Curve::Scalar(keys)) =
                    (*target, curve)
                    && let Some(rest) = morph_weight(node, index)
                {
                    self.rest_weights.entry((node.id(), index)).or_insert(rest);
                    let blend = pose.weights.entry((node.id(), index)).or_default();
                    blend.add(keys.value_at(time), playing.weight, f64::interpolate);
                    blend.has_jumped |=
                        is_starting || jump_times.is_some_and(|times| is_weight_jump(keys, times));
                }
            }
        }
        pose
    }

    // Borrowing a node mutably makes the next query refit, so the two methods below skip the nodes
    // that have not changed.

    fn apply_transforms(&mut self, pose: &Pose, scene: &mut Scene) -> Result<(), SceneError> {
        let mut driven: Vec<NodeId> = pose.elements.keys().map(|&(node, _)| node).collect();
        driven.dedup();
        let mut nodes = mem::replace(&mut self.displaced, driven);
        nodes.extend(&self.displaced);
        nodes.sort_unstable();
        nodes.dedup();

        for id in nodes {
            let Some(transform) = scene.node(id).ok().and_then(NodeRef::transform) else {
                continue;
            };
            let rest = self
                .stacks
                .get_mut(&id)
                .expect("a displaced node has a rest pose");
            rest.adopt_edits(transform);
            let mut stack = rest.stack.clone();
            let blends = pose.elements.range((id, 0)..(id, usize::MAX));
            // A node that no clip drives any more jumps to its rest pose.
            let mut has_jumped = blends.clone().next().is_none();
            for (&(_, index), blend) in blends {
                has_jumped |= blend.has_jumped;
                stack[index] = blend.over(stack[index], TransformElement::interpolate);
            }
            let posed = apply_stack(transform, &stack);
            rest.applied = Some((stack, posed.matrix()));
            if posed != *transform {
                *scene.node_mut(id)?.transform_mut()? = posed;
                if has_jumped {
                    scene.node_mut(id)?.mark_teleported();
                }
            }
        }
        Ok(())
    }

    fn apply_weights(&mut self, pose: &Pose, scene: &mut Scene) -> Result<(), SceneError> {
        for (&(id, index), &rest) in &self.rest_weights {
            let blend = pose.weights.get(&(id, index));
            let weight = blend.map_or(rest, |blend| blend.over(rest, f64::interpolate));
            let current = scene
                .node(id)
                .ok()
                .and_then(|node| morph_weight(node, index));
            if current.is_some_and(|current| current != weight) {
                scene.node_mut(id)?.morph_mut()?.set_weight(index, weight);
                if blend.is_none_or(|blend| blend.has_jumped) {
                    scene.node_mut(id)?.mark_teleported();
                }
            }
        }
        self.rest_weights
            .retain(|key, _| pose.weights.contains_key(key));
        Ok(())
    }
}

impl UpdateCallback for Animator {
    fn enter(&mut self, update: &mut UpdateContext<'_>) -> Result<Flow, SceneError> {
        let pose = self.sample(update);
        self.apply_transforms(&pose, update.scene_mut())?;
        self.apply_weights(&pose, update.scene_mut())?;
        Ok(Flow::Continue)
    }

    fn shift_time(&mut self, seconds: f64) {
        for playing in self.playing.values_mut() {
            playing.scene_start_time = playing.scene_start_time.map(|time| time + seconds);
        }
    }

    fn remap_nodes(&mut self, new_id: &dyn Fn(NodeId) -> NodeId) {
        for clip in &mut self.clips {
            clip.remap_nodes(new_id);
        }
        for node in &mut self.displaced {
            *node = new_id(*node);
        }
        let stacks = mem::take(&mut self.stacks).into_iter();
        self.stacks = stacks.map(|(node, stack)| (new_id(node), stack)).collect();
        let weights = mem::take(&mut self.rest_weights).into_iter();
        self.rest_weights = weights
            .map(|((node, index), weight)| ((new_id(node), index), weight))
            .collect();
    }
}

fn morph_weight(node: NodeRef<'_>, target: usize) -> Option<f64> {
    node.deformer()?.morph()?.weight(target)
}
