//! What a geometry has for its vertices, in each of the ways that OSG can bind it.

use std::rc::Rc;

use super::array::{Binding, Values};
use super::draft::Object;
use super::primitive::PrimitiveSet;
use super::state::Look;
use crate::Place;
use crate::error::Result;
use crate::import::Import;
use crate::mesh::Array;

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

    /// A normal that serves a whole face or more is the face's own, and need not be kept.
    pub(super) fn normals(&self, place: &Place, import: &mut Import) -> Result<Option<Array>> {
        match self.binding() {
            Binding::PerVertex if self.has_elements() => self.fractions(place, import),
            _ => Ok(None),
        }
    }

    /// One colour for each vertex. A single one for all goes into `look`.
    pub(super) fn colors(
        &self,
        look: &mut Look,
        (sets, vertex_count): (&[Rc<PrimitiveSet>], usize),
        place: &Place,
        import: &mut Import,
    ) -> Result<Option<Array>> {
        if self.binding() == Binding::Off || look.ignores_colors() {
            return Ok(None);
        }
        let Some(colors) = self.fractions(place, import)?.filter(|it| it.len() > 0) else {
            return Ok(None);
        };
        let used = || sets.iter().map(|set| set.vertices().count()).sum::<usize>();
        match self.binding() {
            Binding::PerVertex if colors.len() > 1 => return Ok(Some(colors)),
            binding if binding == Binding::Overall || colors.len() == 1 => {
                look.tint([0, 1, 2, 3].map(|part| colors.get(0, part).unwrap_or(1.0)));
            }
            Binding::PerSet if vertex_count <= 2 * used() && sets.len() <= colors.len() => {
                import.spend(place, used())?;
                let mut picks = vec![0; vertex_count];
                for (index, set) in sets.iter().enumerate() {
                    let vertices = set.vertices().filter(|&at| (at as usize) < vertex_count);
                    vertices.for_each(|at| picks[at as usize] = index);
                }
                return Ok(colors.picked(picks.into_iter()));
            }
            _ => import.warn(
                place.clone(),
                "the colours of single primitives are skipped",
            ),
        }
        Ok(None)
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
        import.spend(place, indices.len())?;
        let picks = (0..indices.len()).map(|at| indices.point(at).x as i64 as usize);
        let past = || place.malformed("an index is past the end of its array");
        array.picked(picks).ok_or_else(past).map(Some)
    }
}
