//! Reads skins, and the vertex attributes that bind a primitive to a skin's joints.

use std::collections::HashMap;
use std::rc::Rc;

use nalgebra::Matrix4;
use osgish_core::{Joint, Skin};

use super::Reader;
use super::animation::NodeIds;
use super::document::{AccessorType, get_item};
use super::mesh::MeshPart;
use super::primitive::KeptVertices;
use crate::Place;
use crate::error::Result;
use crate::import::mesh::Array;

/// The approximate memory cost of one joint, measured in elements (vertices or indices).
pub(super) const ELEMENTS_PER_JOINT: usize = 10;

/// The number of joints that one `JOINTS_n` attribute gives a vertex.
pub(super) const JOINTS_PER_SET: usize = 4;

/// A primitive's `JOINTS_n` and `WEIGHTS_n` attributes.
pub(super) struct Influences {
    /// The joints and the weights of each set.
    pub(super) sets: Vec<(Array, Array)>,
    pub(super) vertices: KeptVertices,
}

impl Reader<'_> {
    /// Returns a skin for each part of a mesh, or `None` for a part that cannot be skinned.
    pub(super) fn read_skins(
        &mut self,
        skin: usize,
        mesh: usize,
        parts: &[MeshPart],
        ids: &HashMap<usize, NodeIds>,
    ) -> Result<Rc<[Option<Skin>]>> {
        if let Some(skins) = self.cache.skins.get(&(skin, mesh)) {
            return Ok(skins.clone());
        }
        let mut skins = vec![None; parts.len()];
        let joints = self.read_joints(skin, ids);
        if let Some(joints) = self.skip_if_damaged("a skin", joints)? {
            for (part, slot) in parts.iter().zip(&mut skins) {
                let bound = self.bind(&joints, &part.influences, &Place::Item("meshes", mesh));
                *slot = self.skip_if_damaged("a primitive's skin", bound)?;
            }
        }
        let skins: Rc<[_]> = skins.into();
        self.cache.skins.insert((skin, mesh), skins.clone());
        Ok(skins)
    }

    fn read_joints(&mut self, index: usize, ids: &HashMap<usize, NodeIds>) -> Result<Vec<Joint>> {
        let (skin, place) = get_item(&self.document.skins, "skins", index)?;
        let count = skin.joints.len();
        self.import.charge_elements(&place, count)?;

        let mut inverse_binds = vec![Matrix4::identity(); count];
        if let Some(accessor) = skin.inverse_bind_matrices {
            let (width, values) = self.read_floats(accessor, &[AccessorType::Mat4])?;
            let found = values.len() / width;
            if found < count {
                let cause = format!("it has {count} joints, but {found} inverse bind matrices");
                return Err(place.malformed(cause));
            }
            if !values.iter().all(|value| value.is_finite()) {
                return Err(place.malformed("an inverse bind matrix is not finite"));
            }
            for (matrix, values) in inverse_binds.iter_mut().zip(values.chunks(width)) {
                *matrix = Matrix4::from_column_slice(values).cast();
            }
        }

        let to_joint = |(node, inverse_bind)| match ids.get(node) {
            Some(ids) => Ok(Joint::new(ids.node, inverse_bind)),
            None => Err(place.malformed(format!("its joint nodes[{node}] is not in the scene"))),
        };
        skin.joints
            .iter()
            .zip(inverse_binds)
            .map(to_joint)
            .collect()
    }

    fn bind(&mut self, joints: &[Joint], influences: &Influences, place: &Place) -> Result<Skin> {
        let Influences { sets, vertices } = influences;
        if sets.is_empty() {
            return Err(place.malformed("it has no JOINTS_0 and WEIGHTS_0"));
        }
        for (joints, weights) in sets {
            vertices.check_count(joints, "joints", place)?;
            vertices.check_count(weights, "weights", place)?;
        }
        let entry_count = vertices.len().saturating_mul(sets.len() * JOINTS_PER_SET);
        self.import.charge_elements(place, entry_count)?;
        self.import
            .charge_elements(place, joints.len() * ELEMENTS_PER_JOINT)?;

        // Map a negative or fractional index to `usize::MAX`, so that `Skin::new` rejects it.
        let to_index = |joint: f64| {
            let index = joint as usize;
            if index as f64 == joint {
                index
            } else {
                usize::MAX
            }
        };
        let weights = vertices.indices().map(|vertex| {
            sets.iter().flat_map(move |(joints, weights)| {
                (0..JOINTS_PER_SET).filter_map(move |slot| {
                    let joint = to_index(joints.get(vertex, slot)?);
                    Some((joint, weights.get(vertex, slot)?))
                })
            })
        });
        Skin::new(joints.iter().cloned(), weights).map_err(|error| place.malformed(error))
    }
}
