//! Reads morph targets and their weights.

use std::collections::BTreeMap;

use nalgebra::Vector3;
use osgish_core::{Drawable, Morph, MorphTarget};

use super::document::{Mesh, Primitive};
use super::primitive::{AttributeKind, KeptVertices};
use super::{Reader, TARGET_NAMES_KEY};
use crate::Place;
use crate::error::{Result, quoted};

/// The approximate memory cost of a morph target apart from its offsets, measured in elements
/// (vertices or indices).
const ELEMENTS_PER_TARGET: usize = 16;

impl Reader<'_> {
    /// Reads a primitive's morph targets, all with weight 0. Returns `None` if there are none.
    pub(super) fn read_morph(
        &mut self,
        mesh: &Mesh,
        primitive: &Primitive,
        vertices: &KeptVertices,
        place: &Place,
    ) -> Result<Option<Morph>> {
        let found = primitive.targets.len();
        let expected = mesh.target_count();
        if found == 0 {
            return Ok(None);
        } else if found != expected {
            let cause = format!("one primitive has {expected} morph targets, and another {found}");
            return Err(place.malformed(cause));
        }

        let mut targets = Vec::new();
        for (index, attributes) in primitive.targets.iter().enumerate() {
            let name = mesh.extras[TARGET_NAMES_KEY][index].as_str().unwrap_or("");
            self.import
                .charge_elements(place, ELEMENTS_PER_TARGET + name.len())?;
            let target = self.read_target(attributes, vertices, place)?;
            targets.push(target.with_name(name));
        }
        Ok(Some(Morph::new(targets)))
    }

    fn read_target(
        &mut self,
        attributes: &BTreeMap<String, usize>,
        vertices: &KeptVertices,
        place: &Place,
    ) -> Result<MorphTarget> {
        for name in attributes.keys() {
            if name != "POSITION" && name != "NORMAL" {
                let message = format!("the morph target attribute {} is skipped", quoted(name));
                self.import.warn(place.clone(), message);
            }
        }

        let offsets = self.read_offsets(attributes.get("POSITION"), vertices, place)?;
        let mut target = MorphTarget::new(offsets);
        if let Some(accessor) = attributes.get("NORMAL") {
            let offsets = self.read_offsets(Some(accessor), vertices, place)?;
            target = target.and_then(|target| target.with_normal_offsets(offsets));
        }
        target.map_err(|error| place.malformed(error))
    }

    /// Returns the offset of each kept vertex. Without an accessor, the offsets are zero.
    fn read_offsets(
        &mut self,
        accessor: Option<&usize>,
        vertices: &KeptVertices,
        place: &Place,
    ) -> Result<Vec<Vector3<f64>>> {
        self.import.charge_elements(place, vertices.len())?;
        let Some(&accessor) = accessor else {
            return Ok(vec![Vector3::zeros(); vertices.len()]);
        };
        let array = self.read_attribute(accessor, AttributeKind::Vector)?;
        vertices.check_count(&array, "morph offsets", place)?;
        let offsets = vertices.indices().map(|vertex| array.point(vertex).coords);
        Ok(offsets.collect())
    }

    /// Returns a mesh's or a node's default weights, unless their number is wrong.
    pub(super) fn checked_weights<'a>(
        &mut self,
        weights: Option<&'a [f64]>,
        mesh: &Mesh,
        place: &Place,
    ) -> Option<&'a [f64]> {
        let found = weights?.len();
        let expected = mesh.target_count();
        if found != expected {
            let message = format!("{found} weights for {expected} morph targets are skipped");
            self.import.warn(place.clone(), message);
            return None;
        }
        weights
    }
}

/// Returns a drawable with other morph weights. It shares its arrays with `drawable`.
pub(super) fn with_weights(drawable: &Drawable, weights: &[f64]) -> Drawable {
    let Some(mut morph) = drawable.morph().cloned() else {
        return drawable.clone();
    };
    for (target, &weight) in weights.iter().enumerate() {
        morph.set_weight(target, weight);
    }
    drawable
        .clone()
        .with_morph(morph)
        .expect("the drawable already has these targets")
}
