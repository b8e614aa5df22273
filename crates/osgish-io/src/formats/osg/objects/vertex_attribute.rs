//! One vertex attribute of a geometry: its positions, normals, colours or UVs.

use super::Object;
use super::array::{Binding, OsgArray};
use super::binding::BoundArray;
use crate::Place;
use crate::error::Result;
use crate::import::Import;
use crate::import::mesh::Array;

/// An attribute's array. Old files store two more things beside it: an index array, and a
/// *binding*, which says whether each element applies to a vertex, a primitive, a primitive set or
/// the whole geometry.
#[derive(Default)]
pub(crate) struct VertexAttribute {
    pub(crate) array: Option<OsgArray>,
    /// If present, element `i` of the attribute is `array[indices[i]]`.
    pub(crate) indices: Option<OsgArray>,
    /// If present, this overrides the array's own binding.
    pub(crate) binding: Option<Binding>,
}

impl VertexAttribute {
    /// Makes an attribute from `object`. The attribute is empty unless `object` is an array.
    pub(crate) fn from_object(object: Object) -> Self {
        Self {
            array: object.into_array(),
            ..Self::default()
        }
    }

    pub(crate) fn has_elements(&self) -> bool {
        self.array
            .as_ref()
            .is_some_and(|array| array.elements.len() > 0)
    }

    /// Returns the elements, looked up through the index array if there is one.
    pub(super) fn elements(&self, place: &Place, import: &mut Import) -> Result<Option<Array>> {
        let elements = self.array.as_ref().map(|array| &array.elements);
        self.apply_indices(elements, place, import)
    }

    /// Returns the elements as normals or colours, with their binding. Returns `None` if the
    /// attribute is empty or switched off.
    pub(super) fn bound_array(
        &self,
        place: &Place,
        import: &mut Import,
    ) -> Result<Option<BoundArray>> {
        let array_binding = self.array.as_ref().map(|array| array.binding);
        let binding = self.binding.or(array_binding).unwrap_or(Binding::Off);
        if binding == Binding::Off {
            return Ok(None);
        }

        let normalized = self.array.as_ref().map(OsgArray::normalized);
        let Some(array) = self.apply_indices(normalized, place, import)? else {
            return Ok(None);
        };
        let binding = match array.len() {
            0 => return Ok(None),
            1 => Binding::Overall,
            _ => binding,
        };
        Ok(Some(BoundArray { array, binding }))
    }

    fn apply_indices(
        &self,
        array: Option<&Array>,
        place: &Place,
        import: &mut Import,
    ) -> Result<Option<Array>> {
        let (Some(array), Some(indices)) = (array, &self.indices) else {
            return Ok(array.cloned());
        };
        let indices = &indices.elements;
        import.charge_elements(place, indices.len())?;
        let selected = (0..indices.len()).map(|position| indices.point(position).x as i64 as usize);
        Ok(Some(array.select(selected)))
    }
}
