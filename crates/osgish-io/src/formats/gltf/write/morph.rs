//! Writes a drawable's morph targets and the motion of their weights.

use std::collections::BTreeMap;
use std::io;
use std::rc::Rc;

use nalgebra::Vector3;
use osgish_core::{Curve, Keyframes, Morph, NodeId};
use serde_json::{Value, json};

use super::Writer;
use super::accessor::to_finite_f32;
use super::timeline::Timeline;
use super::track::{Driver, Track};
use crate::formats::gltf::document::TargetPath;

/// The parts of a morph that belong to a whole glTF mesh, and so to all its primitives.
#[derive(PartialEq)]
pub(super) struct MeshMorph {
    pub(super) weights: Vec<f64>,
    pub(super) names: Vec<String>,
    pub(super) drivers: Vec<Rc<Driver>>,
}

impl Writer<'_> {
    /// Adds the accessors of a morph's targets, and returns a primitive's `targets`.
    pub(super) fn add_targets(&mut self, morph: &Morph, has_normals: bool) -> io::Result<Value> {
        let to_f32 = |offset: Vector3<f64>| <[f32; 3]>::from(offset.map(to_finite_f32));
        let mut targets = Vec::new();
        for target in morph.targets() {
            let offsets: Vec<_> = target.offsets().map(to_f32).collect();
            let mut attributes = json!({ "POSITION": self.add_positions(&offsets)? });
            if let Some(offsets) = target.normal_offsets().filter(|_| has_normals) {
                let offsets: Vec<_> = offsets.map(to_f32).collect();
                attributes["NORMAL"] = self.add_attribute(&offsets)?.into();
            }
            targets.push(attributes);
        }
        Ok(Value::Array(targets))
    }

    /// Returns the weights and names of a drawable's morph, and their motion.
    pub(super) fn mesh_morph(&mut self, drawable: NodeId, morph: &Morph) -> io::Result<MeshMorph> {
        let mut weights: Vec<f64> = (0..).map_while(|target| morph.weight(target)).collect();
        let by_target = self.motion.weights.remove(&drawable).unwrap_or_default();
        for (&target, &(rest, _)) in &by_target {
            weights[target] = rest;
        }

        // A glTF channel drives all the weights at once, so the others need tracks that hold still.
        let hold = |&weight: &f64| Track {
            curve: Curve::Scalar(Keyframes::step([(0.0, weight)]).expect("a weight is finite")),
            timeline: Timeline::default(),
        };
        let still_tracks: Vec<Track> = weights.iter().map(hold).collect();
        let mut by_animation = BTreeMap::new();
        for (&target, (_, tracks)) in &by_target {
            for (&animation, track) in tracks {
                if !by_animation.contains_key(&animation) {
                    self.motion.budget.charge(weights.len())?;
                }
                let tracks = by_animation.entry(animation);
                tracks.or_insert_with(|| still_tracks.clone())[target] = track.clone();
            }
        }

        let drivers = by_animation.into_iter().map(|(animation, tracks)| Driver {
            animation: Some(animation),
            path: TargetPath::Weights,
            tracks,
        });
        let names = morph.targets().map(|target| target.name().unwrap_or(""));
        Ok(MeshMorph {
            weights,
            names: names.map(String::from).collect(),
            drivers: drivers.map(Rc::new).collect(),
        })
    }
}
