//! What a geometry has for its vertices, in each of the ways that OSG can bind it.

use super::array::{Binding, Values};
use super::binding::BoundArray;
use super::draft::Object;
use crate::Place;
use crate::error::Result;
use crate::import::Import;
use crate::import::mesh::Array;

/// An array, which an old file may reach through a second array of indices.
#[derive(Default)]
pub(super) struct Slot {
    pub(super) array: Option<Values>,
    pub(super) indices: Option<Values>,
    /// Old files have it here, and not in the array.
    pub(super) binding: Option<Binding>,
}

impl Slot {
    pub(super) fn of(array: Object) -> Self {
        Self {
            array: array.into_array(),
            ..Self::default()
        }
    }

    pub(super) fn has_elements(&self) -> bool {
        (self.array.as_ref()).is_some_and(|array| array.elements.len() > 0)
    }

    /// The elements, with the indices followed.
    pub(super) fn elements(&self, place: &Place, import: &mut Import) -> Result<Option<Array>> {
        self.followed(self.array.as_ref().map(|it| &it.elements), place, import)
    }

    /// Returns normals or colours with their binding, or `None` if there are none.
    pub(super) fn bound(&self, place: &Place, import: &mut Import) -> Result<Option<BoundArray>> {
        if self.binding() == Binding::Off {
            return Ok(None);
        }
        let array = self
            .fractions(place, import)?
            .filter(|array| array.len() > 0);
        Ok(array.map(|array| BoundArray {
            binding: if array.len() == 1 {
                Binding::Overall
            } else {
                self.binding()
            },
            array,
        }))
    }

    fn binding(&self) -> Binding {
        let own = self.array.as_ref().map(|array| array.binding);
        self.binding.or(own).unwrap_or(Binding::Off)
    }

    fn fractions(&self, place: &Place, import: &mut Import) -> Result<Option<Array>> {
        self.followed(self.array.as_ref().map(Values::fractions), place, import)
    }

    fn followed(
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
        let picks = (0..indices.len()).map(|at| indices.point(at).x as i64 as usize);
        Ok(Some(array.select(picks)))
    }
}
