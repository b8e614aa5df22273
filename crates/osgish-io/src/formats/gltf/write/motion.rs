//! Finds a scene's motion before its nodes are written.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::io;

use osgish_core::internal::with_ancestors;
use osgish_core::{
    AnimationPathCallback, Animator, ChannelTarget, Curve, NodeId, NodeRef, Scene, Spin,
    UpdateCallback,
};

use super::path::{copied_key_count, push_path, spin_chain};
use super::timeline::Timeline;
use super::track::Track;
use super::trs::TrsChain;
use crate::export::{Export, KeyframeBudget, inside_nodes};

/// The tracks of one property, by the index of their animation.
type TracksByAnimation = BTreeMap<usize, Track>;

/// Everything in a scene that moves, in glTF's terms.
#[derive(Default)]
pub(super) struct Motion {
    /// The name of each animation that comes from clips.
    pub(super) animation_names: Vec<String>,
    /// The glTF nodes that stand for each animated transform.
    pub(super) transforms: HashMap<NodeId, TrsChain>,
    /// The rest value and the tracks of each drawable's animated morph weights, by their target.
    pub(super) weights: HashMap<NodeId, BTreeMap<usize, (f64, TracksByAnimation)>>,
    /// The joints of all the skins.
    pub(super) joints: HashSet<NodeId>,
    /// The animated transforms, joints and deformed drawables, and their ancestors. Their matrices
    /// cannot be baked into vertices.
    pub(super) live_nodes: HashSet<NodeId>,
    pub(super) budget: KeyframeBudget,
}

impl Motion {
    pub(super) fn new(scene: &Scene, export: &mut Export) -> io::Result<Self> {
        let mut motion = Self::default();
        let mut animators = Vec::new();
        let mut other_callbacks = Vec::new();
        let mut deformed = Vec::new();
        for node in inside_nodes(scene) {
            for (_, callback) in node.update_callbacks() {
                match callback.downcast_ref::<Animator>() {
                    Some(animator) => animators.push(animator),
                    None => other_callbacks.push((node, callback)),
                }
            }
            if let Some(drawable) = node.drawable()
                && (drawable.skin().is_some() || drawable.morph().is_some())
            {
                let joints = drawable.skin().into_iter().flat_map(|skin| skin.joints());
                motion.joints.extend(joints.map(|joint| joint.node));
                deformed.push(node.id());
            }
        }

        // Many nodes can share one path, so charge all the copies before making any.
        for (_, callback) in &other_callbacks {
            let count = callback.downcast_ref().map_or(0, copied_key_count);
            motion.budget.charge(count)?;
        }

        // As in an update, the last callback to set a transform wins.
        let animations = motion.assign_animations(&animators);
        for (animator, animations) in animators.into_iter().zip(animations) {
            export.warn_of_playing_clips(animator);
            motion.add_animator(scene, animator, &animations, export)?;
        }
        for (node, callback) in other_callbacks {
            motion.add_callback(node, callback, export)?;
        }
        if motion.transforms.values().any(|chain| chain.has_lost_shear) {
            export.warn("an animated matrix loses its shear, between its keyframes too");
        }

        let ids = motion.transforms.keys().chain(&motion.joints);
        let nodes = ids.chain(&deformed).filter_map(|&id| scene.node(id).ok());
        motion.live_nodes = with_ancestors(nodes);
        Ok(motion)
    }

    /// Assigns each clip to a glTF animation. For each animator, returns pairs of a clip's index
    /// and an animation's index.
    ///
    /// Clips of different animators share an animation if they have the same name. Animation 0 also
    /// gets every animator's first clip, because those are the clips that a scene plays by default.
    fn assign_animations(&mut self, animators: &[&Animator]) -> Vec<Vec<(usize, usize)>> {
        let mut by_name = HashMap::new();
        let mut all_pairs = Vec::new();
        for animator in animators {
            let mut name_counts: HashMap<&str, usize> = HashMap::new();
            let mut pairs = Vec::new();
            for (index, clip) in animator.clips().enumerate() {
                let count = name_counts.entry(clip.name()).or_default();
                *count += 1;
                let animation = *by_name.entry((clip.name(), *count)).or_insert_with(|| {
                    self.animation_names.push(clip.name().into());
                    self.animation_names.len() - 1
                });
                pairs.push((index, animation));
            }
            all_pairs.push(pairs);
        }

        // An animation holds only one clip of each animator. If a later clip has taken the place of
        // a first clip, the first clips get an unnamed animation of their own.
        let is_misplaced = |&(clip, animation): &(usize, usize)| clip > 0 && animation == 0;
        if all_pairs.iter().flatten().any(is_misplaced) {
            self.animation_names.insert(0, String::new());
            for (_, animation) in all_pairs.iter_mut().flatten() {
                *animation += 1;
            }
        }
        for pairs in &mut all_pairs {
            if pairs.first().is_some_and(|&(_, animation)| animation != 0) {
                pairs.push((0, 0));
            }
        }
        all_pairs
    }

    /// Adds an animator's channels. `animations` has pairs of a clip's and an animation's index.
    fn add_animator(
        &mut self,
        scene: &Scene,
        animator: &Animator,
        animations: &[(usize, usize)],
        export: &mut Export,
    ) -> io::Result<()> {
        let clips: Vec<_> = animator.clips().collect();
        let mut transforms: BTreeSet<NodeId> = animator.stacked_nodes().collect();
        let mut elements: HashMap<(NodeId, usize), TracksByAnimation> = HashMap::new();
        for &(clip, animation) in animations {
            let timeline = Timeline::from_clip(clips[clip]);
            for channel in clips[clip].channels() {
                let tracks = match (channel.target, &channel.curve) {
                    (ChannelTarget::Element(index), _) => {
                        transforms.insert(channel.node);
                        elements.entry((channel.node, index)).or_default()
                    }
                    (ChannelTarget::MorphWeight(index), Curve::Scalar(_)) => {
                        let node = scene.node(channel.node).ok();
                        let Some(rest) = node.and_then(|node| animator.rest_weight(node, index))
                        else {
                            continue;
                        };
                        let by_target = self.weights.entry(channel.node).or_default();
                        &mut by_target.entry(index).or_insert((rest, BTreeMap::new())).1
                    }
                    _ => continue,
                };
                let curve = channel.curve.clone();
                if tracks
                    .insert(animation, Track { curve, timeline })
                    .is_some()
                {
                    export
                        .warn("of the channels that drive one property, only the last is written");
                }
            }
        }

        for id in transforms {
            let Some(stack) = scene.node(id).ok().and_then(|node| animator.stack(node)) else {
                continue;
            };
            let mut chain = TrsChain::default();
            for (index, element) in stack.into_iter().enumerate() {
                let tracks = elements.remove(&(id, index)).into_iter().flatten();
                let tracks = tracks.map(|(animation, track)| (Some(animation), track));
                chain.push(element, tracks.collect(), &mut self.budget)?;
            }
            self.transforms.insert(id, chain);
        }
        Ok(())
    }

    /// Adds a path or a spin, and warns about any other callback.
    fn add_callback(
        &mut self,
        node: NodeRef<'_>,
        callback: &dyn UpdateCallback,
        export: &mut Export,
    ) -> io::Result<()> {
        let path = callback.downcast_ref::<AnimationPathCallback>();
        let path = path.map(|path| (path, path.matrix_at(node.kind(), 0.0)));
        let chain = match (path, callback.downcast_ref::<Spin>(), node.transform()) {
            (Some((path, Some(_))), _, Some(transform)) => {
                let mut chain = TrsChain::default();
                push_path(&mut chain, path, transform, &mut self.budget)?;
                Some(chain)
            }
            (_, Some(spin), Some(transform)) => spin_chain(spin, transform, &mut self.budget)?,
            // These move nothing.
            (Some((_, None)), ..) | (_, Some(_), None) => return Ok(()),
            _ => None,
        };
        match chain {
            Some(chain) => drop(self.transforms.insert(node.id(), chain)),
            None => export.warn("update callbacks that glTF cannot express are left out"),
        }
        Ok(())
    }
}
