//! Reads the instances of `EXT_mesh_gpu_instancing`, each of which becomes a transform.

use osgish_core::NodeId;

use super::document::{AccessorType, Instancing, get_item};
use super::nodes::trs_transform;
use super::{ELEMENTS_PER_NODE, Reader};
use crate::Place;
use crate::error::{Result, quoted};

/// The instance attributes that are supported, with their accessor types.
const INSTANCE_ATTRIBUTES: [(&str, AccessorType); 3] = [
    ("TRANSLATION", AccessorType::Vec3),
    ("ROTATION", AccessorType::Vec4),
    ("SCALE", AccessorType::Vec3),
];

impl Reader<'_> {
    /// Adds a transform under `parent` for each instance, and returns the transforms.
    pub(super) fn read_instances(
        &mut self,
        parent: NodeId,
        instancing: &Instancing,
        place: &Place,
    ) -> Result<Vec<NodeId>> {
        let count = self.instance_count(instancing, place)?;
        self.import
            .charge_elements(place, count.saturating_mul(ELEMENTS_PER_NODE))?;

        // A missing attribute is read as an empty list.
        let [translations, rotations, scales] = INSTANCE_ATTRIBUTES.map(|(name, accessor_type)| {
            match instancing.attributes.get(name) {
                Some(&accessor) => self
                    .read_floats(accessor, &[accessor_type])
                    .map(|(_, values)| values),
                None => Ok(Vec::new()),
            }
        });
        let translations = translations?;
        let rotations = rotations?;
        let scales = scales?;

        let mut transforms = Vec::with_capacity(count);
        for index in 0..count {
            let kind = trs_transform(
                vector_at(&translations, index),
                vector_at(&rotations, index),
                vector_at(&scales, index),
            );
            self.import.warn_if_singular(place, &kind);
            transforms.push(self.add_node(parent, kind.into()));
        }
        Ok(transforms)
    }

    /// Returns the number of instances. Every instance attribute must have that many values. Warns
    /// about unsupported attributes.
    fn instance_count(&mut self, instancing: &Instancing, place: &Place) -> Result<usize> {
        let mut count = None;
        for (name, &accessor) in &instancing.attributes {
            let (accessor, _) = get_item(&self.document.accessors, "accessors", accessor)?;
            if *count.get_or_insert(accessor.count) != accessor.count {
                return Err(place.malformed("its instance attributes have different counts"));
            }
            if INSTANCE_ATTRIBUTES
                .iter()
                .all(|(supported, _)| supported != name)
            {
                let message = format!("the instance attribute {} is skipped", quoted(name));
                self.import.warn(place.clone(), message);
            }
        }
        Ok(count.unwrap_or(1))
    }
}

/// Returns the vector at `index` in a flat list of `N`-component vectors.
fn vector_at<const N: usize>(components: &[f32], index: usize) -> Option<[f64; N]> {
    let (vectors, _) = components.as_chunks::<N>();
    Some(vectors.get(index)?.map(f64::from))
}
