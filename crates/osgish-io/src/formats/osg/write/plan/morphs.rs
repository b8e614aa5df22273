//! Plans the targets of each `MorphGeometry`, and the `UpdateMorph` callbacks that drive them.
//!
//! OSG ignores negative weights. A target whose weight can be negative therefore gets a second,
//! negated target, and the weight is split into its positive and negative parts.

use std::collections::{BTreeSet, HashMap};
use std::io;

use osgish_core::{Curve, Keyframes, Morph, NodeId, NodeKind, NodeRef};

use super::clips::{KEYFRAMES_PER_ADDED_CHANNEL, Track};
use super::keys::map_points;
use super::{Callback, Planner, Wrapper, needed_offset};

/// One target of a `MorphGeometry`: a target of the drawable's morph, or its negation.
#[derive(Clone, Copy)]
pub(crate) struct SignedTarget {
    /// The target's index in the morph.
    pub(crate) index: usize,
    pub(crate) is_negated: bool,
    /// The weight at rest, which is never negative.
    pub(crate) weight: f64,
}

impl Planner<'_> {
    pub(super) fn plan_morphs(&mut self) -> io::Result<()> {
        let mut tracks_by_drawable: HashMap<NodeId, Vec<Track>> = HashMap::new();
        for node in self.tree.nodes() {
            if let Some(morph) = morph_of(node) {
                tracks_by_drawable.insert(node.id(), self.plan_targets(node, morph)?);
            }
        }

        // An `UpdateMorph` sets the weights of all its geode's morphs. Parents come first, so a
        // geode takes its drawables' tracks if it can.
        for node in self.tree.nodes() {
            if let Some(tracks) = take_common_tracks(node, &mut tracks_by_drawable) {
                let callback = self.name_morph(tracks, node);
                self.plan.node_mut(node).callbacks.push(callback);
            } else if let Some(tracks) = tracks_by_drawable.remove(&node.id())
                && !tracks.is_empty()
            {
                let wrapper = Wrapper::Geode(self.name_morph(tracks, node));
                self.plan.node_mut(node).wrappers.push(wrapper);
            }
        }
        Ok(())
    }

    /// Lists a drawable's targets in the plan, and returns the tracks for that list.
    fn plan_targets(&mut self, node: NodeRef<'_>, morph: &Morph) -> io::Result<Vec<Track>> {
        let mut tracks_by_target = vec![Vec::new(); morph.targets().len()];
        for track in self.weight_tracks.remove(&node.id()).unwrap_or_default() {
            if let Some(tracks) = tracks_by_target.get_mut(track.index)
                && let Curve::Scalar(keys) = track.curve.clone()
            {
                tracks.push((track, keys));
            }
        }

        let mut targets = Vec::new();
        let mut signed_tracks = Vec::new();
        for (is_negated, sign) in [(false, 1.0), (true, -1.0)] {
            for (index, tracks) in tracks_by_target.iter().enumerate() {
                let driven_rest = self.rest_weights.get(&(node.id(), index)).copied();
                let rest = driven_rest.or(morph.weight(index)).unwrap_or_default();
                if is_negated && rest >= 0.0 && !tracks.iter().any(|(_, keys)| has_negative(keys)) {
                    continue;
                }
                if is_negated {
                    let counts = tracks.iter().map(|(_, keys)| keys.keys().len());
                    self.budget.charge(counts.sum())?;
                }

                // Interpolation is linear in the values and control points, so the difference
                // between the two parts is the original curve.
                let part = |weight: f64| (weight * sign).max(0.0);
                let to_part = |(track, keys): &(Track, Keyframes<f64>)| {
                    Some(Track {
                        index: targets.len(),
                        curve: Curve::Scalar(map_points(keys, part)?),
                        ..*track
                    })
                };
                let parts: Vec<Track> = tracks.iter().filter_map(to_part).collect();
                let holds = self.holding_tracks(&parts, part(rest));
                self.budget
                    .charge(holds.len() * KEYFRAMES_PER_ADDED_CHANNEL)?;
                signed_tracks.extend(parts.into_iter().chain(holds));
                targets.push(SignedTarget {
                    index,
                    is_negated,
                    weight: part(rest),
                });
            }
        }
        self.plan.node_mut(node).morph_targets = targets;
        Ok(signed_tracks)
    }

    /// Returns tracks that hold a weight at `rest` in the clips that do not drive it. Without them,
    /// OSG would set the weight to 0 while those clips play.
    fn holding_tracks(&self, tracks: &[Track], rest: f64) -> Vec<Track> {
        let (Some(first), Ok(keys)) = (tracks.first(), Keyframes::linear([(0.0, rest)])) else {
            return Vec::new();
        };
        let same_manager = tracks.iter().filter(|track| track.manager == first.manager);
        let driving: BTreeSet<usize> = same_manager.map(|track| track.clip).collect();
        (0..self.plan.managers[first.manager].len())
            .filter(|clip| rest != 0.0 && !driving.contains(clip))
            .map(|clip| Track {
                clip,
                position: usize::MAX,
                curve: Curve::Scalar(keys.clone()),
                ..*first
            })
            .collect()
    }

    /// Returns the `UpdateMorph` for a geode or a drawable, and adds the channels that drive it.
    fn name_morph(&mut self, tracks: Vec<Track>, node: NodeRef<'_>) -> Callback {
        // OSG keeps any quotes around a target name, so the name must be a bare word.
        let is_reserved = |character: char| !character.is_ascii_alphanumeric();
        let word = node.name().unwrap_or("morph").replace(is_reserved, "_");
        let name = self.callback_names.take(&word);
        for track in tracks {
            let index = track.index.to_string();
            self.add_channel(track, &index, &name, node);
        }
        Callback::UpdateMorph(name)
    }
}

/// If `node` will be a geode in the file, and the same tracks drive all its morphs, removes and
/// returns those tracks.
fn take_common_tracks(
    node: NodeRef<'_>,
    tracks_by_drawable: &mut HashMap<NodeId, Vec<Track>>,
) -> Option<Vec<Track>> {
    let is_billboard = node.billboard().is_some();
    if !is_billboard && !matches!(node.kind(), NodeKind::Geode(_)) {
        return None;
    }
    let morphed = node.children().filter(|&child| morph_of(child).is_some());
    let first = tracks_by_drawable.get(&morphed.clone().next()?.id())?;
    let is_like_first = |child: NodeRef<'_>| {
        let tracks = tracks_by_drawable.get(&child.id());
        child.parents().len() == 1
            && tracks.is_some_and(|tracks| tracks.iter().map(effect).eq(first.iter().map(effect)))
    };
    // A geode is written as a group if any of its drawables has a wrapper.
    let may_get_wrapper = |child: NodeRef<'_>| {
        let is_shared_skin =
            child.parents().len() > 1 && child.drawable().is_some_and(|mesh| mesh.skin().is_some());
        is_shared_skin || needed_offset(child).is_some()
    };
    if first.is_empty()
        || !morphed.clone().all(is_like_first)
        || (!is_billboard && node.children().any(may_get_wrapper))
    {
        return None;
    }
    morphed.fold(None, |_, child| tracks_by_drawable.remove(&child.id()))
}

/// Returns the parts of a track that decide what it does.
fn effect(track: &Track) -> (usize, usize, usize, &Curve) {
    (track.manager, track.clip, track.index, &track.curve)
}

fn morph_of(node: NodeRef<'_>) -> Option<&Morph> {
    node.drawable()?.morph()
}

fn has_negative(keys: &Keyframes<f64>) -> bool {
    let values = keys.keys().map(|(_, weight)| weight);
    let mut points = values.chain(keys.controls().flatten());
    points.any(|weight| weight < 0.0)
}
