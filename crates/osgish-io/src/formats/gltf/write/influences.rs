//! Writes the vertex attributes that bind a mesh to a skin's joints.

use std::io;

use osgish_core::{NodeRef, Skin};

use super::Writer;
use super::skin::usable_joints;
use crate::formats::gltf::skin::JOINTS_PER_SET;

/// The most joints that a vertex keeps. Every vertex takes as much room as the one with the most.
const MAX_JOINTS_PER_VERTEX: usize = 32;

/// The `JOINTS_n` and `WEIGHTS_n` attributes of a mesh.
#[derive(Clone)]
pub(super) struct WrittenInfluences {
    /// The name and the accessor of each attribute.
    pub(super) attributes: Vec<(String, usize)>,
    /// Whether some vertices follow no joint. glTF forbids that, so they follow an extra joint that
    /// comes after the others.
    pub(super) has_still_vertices: bool,
}

/// Returns whether glTF's 16-bit indices can address a skin's joints, and one extra joint.
pub(super) fn fits_in_gltf(skin: &Skin) -> bool {
    skin.joints().len() < u16::MAX.into()
}

impl Writer<'_> {
    /// Adds the accessors of a skin's weights. The skin must [fit](fits_in_gltf).
    pub(super) fn add_influences(
        &mut self,
        skin: &Skin,
        drawable: NodeRef<'_>,
    ) -> io::Result<WrittenInfluences> {
        let mut new_indices = vec![None; skin.joints().len()];
        let mut extra_joint = 0;
        for (index, ..) in usable_joints(skin, drawable) {
            new_indices[index] = Some(extra_joint);
            extra_joint += 1;
        }

        let vertex_count = skin.vertex_count();
        let mut joints: Vec<Vec<[u16; JOINTS_PER_SET]>> = Vec::new();
        let mut weights: Vec<Vec<[f32; JOINTS_PER_SET]>> = Vec::new();
        let mut has_still_vertices = false;
        let mut is_truncated = false;
        let mut pairs = Vec::new();
        for vertex in 0..vertex_count {
            let renumber = |(joint, weight): (usize, f64)| Some((new_indices[joint]?, weight));
            pairs.clear();
            pairs.extend(skin.weights(vertex).filter_map(renumber));
            if pairs.is_empty() {
                has_still_vertices = true;
                pairs.push((extra_joint, 1.0));
            }
            is_truncated |= normalize(&mut pairs);

            for (slot, &(joint, weight)) in pairs.iter().enumerate() {
                let set = slot / JOINTS_PER_SET;
                if set == joints.len() {
                    joints.push(vec![Default::default(); vertex_count]);
                    weights.push(vec![Default::default(); vertex_count]);
                }
                joints[set][vertex][slot % JOINTS_PER_SET] = joint;
                weights[set][vertex][slot % JOINTS_PER_SET] = weight as f32;
            }
        }
        if is_truncated {
            self.export.warn(format!(
                "a vertex keeps only its {MAX_JOINTS_PER_VERTEX} strongest joints"
            ));
        }

        let mut attributes = Vec::new();
        for (set, (joints, weights)) in joints.iter().zip(&weights).enumerate() {
            attributes.push((format!("JOINTS_{set}"), self.add_joint_indices(joints)?));
            attributes.push((format!("WEIGHTS_{set}"), self.add_attribute(weights)?));
        }
        Ok(WrittenInfluences {
            attributes,
            has_still_vertices,
        })
    }
}

/// Makes a vertex's joints distinct and their weights sum to 1, as glTF requires. The strongest
/// come first, because many players read only four. Returns whether any had to be dropped.
fn normalize(pairs: &mut Vec<(u16, f64)>) -> bool {
    // Dividing by the largest weight keeps the sums finite.
    let largest = pairs.iter().map(|&(_, weight)| weight).fold(0.0, f64::max);
    for (_, weight) in pairs.iter_mut() {
        *weight /= largest;
    }
    pairs.sort_by_key(|&(joint, _)| joint);
    pairs.dedup_by(|later, earlier| {
        let is_repeated = later.0 == earlier.0;
        if is_repeated {
            earlier.1 += later.1;
        }
        is_repeated
    });
    pairs.retain(|&(_, weight)| weight >= f32::MIN_POSITIVE.into());
    pairs.sort_by(|a, b| b.1.total_cmp(&a.1));

    let is_truncated = pairs.len() > MAX_JOINTS_PER_VERTEX;
    pairs.truncate(MAX_JOINTS_PER_VERTEX);
    let sum: f64 = pairs.iter().map(|&(_, weight)| weight).sum();
    for (_, weight) in pairs {
        *weight /= sum;
    }
    is_truncated
}
