//! Turns osgAnimation's managers into animators, by linking their channels to the stacks and morphs
//! that the channels name.

use std::collections::{HashMap, HashSet};
use std::mem;
use std::rc::Rc;

use osgish_core::{Animator, Channel, ChannelTarget, Clip, Curve, NodeId, TransformElement};

use super::callback::{Animation, Callback};
use super::channel::{NamedChannel, ValueType};
use super::{Chain, ELEMENTS_PER_PART, FirstMatrices, IN_SCENE, latest_first};
use crate::Place;
use crate::error::{Result, quoted};
use crate::import::Import;

const MISPLACED_CALLBACK_WARNING: &str =
    "a callback is skipped, since it has no effect on a node of this class";

/// The update callbacks of a file's nodes.
#[derive(Default)]
pub(crate) struct Callbacks {
    /// The paths, managers and stacks in file order, in which a node comes after its descendants.
    pending: Vec<(NodeId, Rc<Callback>, Place)>,
    /// The callback that channels can drive, for each transform or geode that has one.
    driven: HashMap<NodeId, Rc<Callback>>,
}

/// The kind of node that holds a callback, which decides the callback's effect.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Host {
    MatrixTransform,
    Geode,
    Other,
}

/// The things that one manager's channels can drive.
#[derive(Default)]
struct Targets<'a> {
    /// The callback and index of each element, by the names of both and the element's type.
    elements: HashMap<(&'a str, &'a str, ValueType), (*const Callback, usize)>,
    /// The `UpdateMorph` for each target name.
    morphs: HashMap<&'a str, *const Callback>,
    /// The transforms or morphed drawables of each callback. Nodes can share a callback.
    nodes: HashMap<*const Callback, Vec<NodeId>>,
}

impl Callbacks {
    /// Keeps a node's callbacks until they can be linked.
    pub(crate) fn add(
        &mut self,
        id: NodeId,
        host: Host,
        chain: Chain,
        place: &Place,
        import: &mut Import,
    ) -> Result<()> {
        let is_stack = |callback: &Rc<Callback>| matches!(**callback, Callback::Stack { .. });
        let last_stack = chain.iter().rposition(is_stack);
        for (index, callback) in chain.into_iter().enumerate() {
            import.charge_elements(place, ELEMENTS_PER_PART)?;
            match (&*callback, host) {
                (Callback::Path(_), Host::MatrixTransform) if Some(index) < last_stack => {
                    let message = "a path is skipped, since a later callback replaces its matrix";
                    import.warn(place.clone(), message);
                }
                (Callback::Path(_) | Callback::Manager(_), _) => {
                    self.pending.push((id, callback, place.clone()));
                }
                (Callback::Stack { .. }, Host::MatrixTransform) => {
                    self.driven.insert(id, callback.clone());
                    self.pending.push((id, callback, place.clone()));
                }
                (Callback::Morph(_), Host::Geode) => {
                    self.driven.insert(id, callback);
                }
                _ => import.warn(place.clone(), MISPLACED_CALLBACK_WARNING),
            }
        }
        Ok(())
    }

    /// Gives each manager's node an animator that is playing its first clip, and then adds the
    /// paths.
    ///
    /// A stack belongs to each animator that drives it. If none does, it belongs to the nearest one
    /// above it, or else to an animator of its own.
    pub(super) fn link(mut self, import: &mut Import) -> Result<FirstMatrices> {
        self.pending
            .retain(|(id, ..)| import.scene.node(*id).is_ok());

        // Link the channels.
        let mut animators = Vec::new();
        let mut owners: HashMap<NodeId, usize> = HashMap::new();
        let mut driven_nodes = HashSet::new();
        for (id, callback, place) in &self.pending {
            let Callback::Manager(animations) = &**callback else {
                continue;
            };
            let below = latest_first(*id, |_| true, place, import)?;
            let targets = self.targets(&below, place, import)?;
            let mut animator = Animator::default();
            for animation in animations {
                animator.add_clip(targets.clip(animation, place, import)?);
            }

            let channels = animator.clips().flat_map(Clip::channels);
            let nodes: HashSet<NodeId> = channels.map(|channel| channel.node).collect();
            for node in nodes {
                if !driven_nodes.insert(node) {
                    let message = "several animation managers drive one node, and are not blended";
                    import.warn(place.clone(), message);
                }
                animator = self.with_stack(animator, node, place, import)?;
            }
            for node in below {
                owners.entry(node).or_insert(animators.len());
            }
            animators.push((*id, animator));
        }

        // Hand out the stacks that no channel drives.
        for (id, callback, place) in &self.pending {
            if matches!(**callback, Callback::Stack { .. }) && driven_nodes.insert(*id) {
                let index = owners.get(id).copied().unwrap_or_else(|| {
                    animators.push((*id, Animator::default()));
                    animators.len() - 1
                });
                let animator = &mut animators[index].1;
                *animator = self.with_stack(mem::take(animator), *id, place, import)?;
            }
        }

        let mut first_matrices = FirstMatrices::new();
        for (id, mut animator) in animators {
            if animator.clips().len() > 0 {
                animator.play(0).expect("the animator has a first clip");
            }
            add_first_matrices(&animator, &mut first_matrices, import);
            let mut node = import.scene.node_mut(id).expect(IN_SCENE);
            node.add_update_callback(animator);
        }

        // A path that is nested in a stack replaces the stack's matrix, so it must run later.
        for (id, callback, _) in &self.pending {
            if let Callback::Path(path) = &**callback {
                let mut node = import.scene.node_mut(*id).expect(IN_SCENE);
                node.add_update_callback(path.clone());
            }
        }
        Ok(first_matrices)
    }

    /// Gives an animator the stack of a node, if the node has one.
    fn with_stack(
        &self,
        animator: Animator,
        node: NodeId,
        place: &Place,
        import: &mut Import,
    ) -> Result<Animator> {
        let Some(Callback::Stack { elements, .. }) = self.driven.get(&node).map(Rc::as_ref) else {
            return Ok(animator);
        };
        import.charge_elements(place, elements.len() * ELEMENTS_PER_PART)?;
        Ok(animator.with_stack(node, elements.iter().map(|element| element.value)))
    }

    /// Indexes the callbacks of some nodes. If names are repeated, the earliest node counts.
    fn targets(&self, nodes: &[NodeId], place: &Place, import: &mut Import) -> Result<Targets<'_>> {
        let mut targets = Targets::default();
        for &id in nodes {
            let Some(callback) = self.driven.get(&id) else {
                continue;
            };
            let address = Rc::as_ptr(callback);
            let driven_nodes = targets.nodes.entry(address).or_default();
            match &**callback {
                Callback::Stack { name, elements } => {
                    driven_nodes.push(id);
                    for (index, element) in elements.iter().enumerate() {
                        import.charge_elements(place, 1 + name.len() + element.name.len())?;
                        if !name.is_empty() && !element.name.is_empty() {
                            let key = (&**name, &*element.name, element_type(&element.value));
                            targets.elements.entry(key).or_insert((address, index));
                        }
                    }
                }
                Callback::Morph(names) => {
                    let drawables = import.scene.node(id).expect(IN_SCENE).children();
                    let morphed = drawables
                        .filter(|child| child.drawable().is_some_and(|own| own.morph().is_some()));
                    driven_nodes.extend(morphed.map(|child| child.id()));
                    for name in names {
                        import.charge_elements(place, 1 + name.len())?;
                        targets.morphs.entry(name).or_insert(address);
                    }
                }
                Callback::Path(_) | Callback::Manager(_) => {}
            }
        }
        // A drawable may be in one geode twice, or in two geodes that share a callback.
        for nodes in targets.nodes.values_mut() {
            nodes.sort_unstable();
            nodes.dedup();
        }
        Ok(targets)
    }
}

impl Targets<'_> {
    fn clip(&self, animation: &Animation, place: &Place, import: &mut Import) -> Result<Clip> {
        import.charge_elements(place, ELEMENTS_PER_PART + animation.name.len())?;
        let mut channels = Vec::new();
        for channel in &animation.channels {
            import.charge_elements(place, 1 + channel.name.len() + channel.target_name.len())?;
            let Some((curve, (nodes, target))) = channel.curve.as_ref().zip(self.find(channel))
            else {
                if channel.times.is_some() {
                    let name = quoted(&animation.name);
                    let message = format!(
                        "channels of the animation {name} are skipped, since they drive no \
                         transform or morph"
                    );
                    import.warn(place.clone(), message);
                }
                continue;
            };
            import.charge_elements(place, nodes.len() * ELEMENTS_PER_PART)?;
            let to_channel = |&node| Channel::new(node, target, curve.clone());
            channels.extend(nodes.iter().map(to_channel));
        }

        // OSG plays from time 0 for (last key − first key) seconds. Keys from 1 to 4 are therefore
        // read from 0 to 3.
        let times = animation.channels.iter().flat_map(|channel| &channel.times);
        let start = times.clone().map(|times| *times.start()).reduce(f64::min);
        let end = times.map(|times| *times.end()).reduce(f64::max);
        let length = (end.unwrap_or(0.0) - start.unwrap_or(0.0)).clamp(0.0, f64::MAX);
        let mut speed = length / animation.duration;
        if animation.duration == 0.0 || length == 0.0 {
            speed = 1.0;
        } else if !(speed > 0.0 && speed.is_finite()) {
            let message = "an animation's duration is skipped, since it is not a positive number";
            import.warn(place.clone(), message);
            speed = 1.0;
        }
        Ok(Clip::new(&*animation.name, channels)
            .with_duration(length)
            .with_speed(speed)
            .with_loop_mode(animation.loop_mode))
    }

    /// Returns the nodes that a channel drives, and the property of theirs.
    fn find(&self, channel: &NamedChannel) -> Option<(&[NodeId], ChannelTarget)> {
        let value_type = match channel.curve.as_ref()? {
            Curve::Scalar(_) => ValueType::Float,
            Curve::Vector(_) => ValueType::Vec3,
            Curve::Rotation(_) => ValueType::Quat,
            _ => ValueType::Matrix,
        };
        let key = (&*channel.target_name, &*channel.name, value_type);
        let (callback, target) = match self.elements.get(&key) {
            Some(&(callback, index)) => (callback, ChannelTarget::Element(index)),
            None if value_type == ValueType::Float => (
                *self.morphs.get(&*channel.target_name)?,
                ChannelTarget::MorphWeight(channel.name.trim().parse().ok()?),
            ),
            None => return None,
        };
        let nodes = &self.nodes[&callback];
        (!nodes.is_empty()).then_some((nodes, target))
    }
}

/// Returns the type of the channels that can drive an element.
fn element_type(element: &TransformElement) -> ValueType {
    match element {
        TransformElement::Translation(_) | TransformElement::Scale(_) => ValueType::Vec3,
        TransformElement::Rotation(_) => ValueType::Quat,
        TransformElement::AxisAngle(..) => ValueType::Float,
        _ => ValueType::Matrix,
    }
}

/// Records the matrix that each of an animator's stacks has at the start of the first clip.
fn add_first_matrices(animator: &Animator, matrices: &mut FirstMatrices, import: &Import) {
    let with_stack = |id| Some((id, animator.stack(import.scene.node(id).ok()?)?));
    let mut stacks: HashMap<NodeId, Vec<TransformElement>> =
        animator.stacked_nodes().filter_map(with_stack).collect();
    for channel in animator.clips().take(1).flat_map(Clip::channels) {
        if let ChannelTarget::Element(index) = channel.target
            && let Some(stack) = stacks.get_mut(&channel.node)
            && let Some(value) = stack[index].driven_by(&channel.curve, 0.0)
        {
            stack[index] = value;
        }
    }
    for (id, stack) in stacks {
        matrices.insert(id, stack.iter().map(TransformElement::matrix).product());
    }
}
