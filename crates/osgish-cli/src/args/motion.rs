//! The flags `--time` and `--animation`, which pose a scene.

use clap::Args;
use osgish::{Animator, ClipSelector, NodeId, Scene};

use crate::args::values::parse_finite;
use crate::error::{CliError, Result};

#[derive(Args)]
pub(crate) struct MotionFlags {
    /// Pose the scene at this time. In a drive, it is added to each event's time [default: as
    /// stored]
    #[arg(long, value_name = "SECONDS", value_parser = parse_finite, allow_hyphen_values = true)]
    time: Option<f64>,

    /// The animation to play, by name or else by index from 0 [default: the first]
    #[arg(long, value_name = "NAME|INDEX")]
    animation: Option<String>,
}

impl MotionFlags {
    /// Returns the time at which to pose the scene, or `None` to leave it as it is stored.
    pub(crate) fn time(&self) -> Option<f64> {
        self.time.or(self.has_animation().then_some(0.0))
    }

    pub(crate) fn has_animation(&self) -> bool {
        self.animation.is_some()
    }

    /// Plays the clip of `--animation` in each model that has it. Other models keep their first.
    pub(crate) fn choose_animation(&self, scene: &mut Scene) -> Result<()> {
        let Some(wanted) = self.animation.as_deref() else {
            return Ok(());
        };
        let names: Vec<String> = clips(scene).into_iter().map(|(_, name)| name).collect();
        let selector = match wanted.parse() {
            Ok(index) if !names.iter().any(|name| name == wanted) => ClipSelector::Index(index),
            _ => ClipSelector::Name(wanted),
        };

        let animators = scene.root_node().find_by_callback::<Animator>();
        let models: Vec<NodeId> = animators.map(|(node, _)| node.id()).collect();
        let mut is_found = false;
        for model in models {
            if let Some(animator) = scene.node_mut(model)?.update_callback_mut::<Animator>() {
                is_found |= animator.play(selector).is_ok();
            }
        }
        if is_found {
            return Ok(());
        }
        Err(CliError::Usage(if names.is_empty() {
            format!("there is no animation {wanted:?}; the scene has none")
        } else {
            format!("there is no animation {wanted:?}; the scene has {names:?}")
        }))
    }
}

/// Returns the clips in a scene, model by model: each clip's index in its model, and its name.
pub(crate) fn clips(scene: &Scene) -> Vec<(usize, String)> {
    let animators = scene.root_node().find_by_callback::<Animator>();
    animators
        .flat_map(|(_, animator)| animator.clips().enumerate())
        .map(|(index, clip)| (index, clip.name().to_owned()))
        .collect()
}
