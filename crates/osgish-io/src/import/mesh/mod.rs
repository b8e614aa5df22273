//! Validates the vertex arrays and indices that a reader has parsed, and builds a geometry.

mod array;
mod primitives;

use nalgebra::Point3;
use osgish_core::{Geometry, GeometryBuilder};

pub(crate) use array::{Array, is_valid_coordinate};
pub(crate) use primitives::Primitives;

use crate::Place;
use crate::error::Result;
use crate::import::Import;

/// The unvalidated data of one geometry. Normals, UVs and colours are per vertex.
#[derive(Default)]
pub(crate) struct Mesh {
    pub(crate) vertices: Array,
    pub(crate) normals: Option<Array>,
    pub(crate) uvs: Option<Array>,
    pub(crate) colors: Option<Array>,
    pub(crate) primitives: Primitives,
}

impl Mesh {
    /// Builds the geometry.
    ///
    /// Primitives that use an invalid index or vertex are skipped with a warning. An array of
    /// normals, UVs or colours is skipped with a warning if it is too short, or has a value that is
    /// not finite.
    pub(crate) fn build(self, place: &Place, import: &mut Import) -> Result<Geometry> {
        Ok(self.build_with_subset(place, import)?.0)
    }

    /// Builds the geometry as [`build`](Self::build) does. If only some of the vertices are kept,
    /// also returns the original index of each.
    pub(crate) fn build_with_subset(
        mut self,
        place: &Place,
        import: &mut Import,
    ) -> Result<(Geometry, Option<Vec<u32>>)> {
        // Choose the vertices to keep: all of them, unless the primitives use only a few.
        let subset = self.primitives.renumber_if_sparse(self.vertices.len());
        let vertex_count = subset.as_ref().map_or(self.vertices.len(), Vec::len);
        let kept_vertices = (0..vertex_count).map(|index| match &subset {
            Some(original_indices) => original_indices[index] as usize,
            None => index,
        });

        // Validate the indices.
        if !self.primitives.are_within(vertex_count) {
            let message = "primitives with an index past the last vertex are skipped";
            import.warn(place.clone(), message);
            self.primitives = self.primitives.filtered(vertex_count, |_| true);
        }

        // Let the geometry share the reader's array of positions if possible, and otherwise copy
        // it.
        let builder = if subset.is_none()
            && let Some(builder) = self.vertices.shared_positions()
        {
            builder
        } else {
            self.copy_positions(kept_vertices.clone(), place, import)
        };

        // Share or copy each attribute array. The defaults fill in missing components.
        let attributes = [
            ("normals", &self.normals, &[0.0; 3][..]),
            ("texture coordinates", &self.uvs, &[0.0; 2]),
            ("colours", &self.colors, &[0.0, 0.0, 0.0, 1.0]),
        ];
        let attributes = attributes.map(|(name, array, defaults)| {
            let array = array.as_ref()?;
            let is_fully_used = subset.is_none() && array.len() == vertex_count;
            let values = array
                .shared_f32(defaults.len())
                .filter(|_| is_fully_used)
                .or_else(|| array.gather_f32(kept_vertices.clone(), defaults))
                .filter(|values| values.iter().all(|value| value.is_finite()));
            if values.is_none() {
                let message =
                    format!("{name} are skipped, since there are too few or some are not finite");
                import.warn(place.clone(), message);
            }
            values
        });

        let builder = builder.with_shared_attributes(attributes);
        let geometry = self.primitives.add_to(builder).build();
        Ok((geometry.map_err(|error| place.malformed(error))?, subset))
    }

    /// Returns a geometry builder with a copy of the kept vertices' positions, and removes the
    /// primitives that use an invalid position.
    fn copy_positions(
        &mut self,
        kept_vertices: impl Iterator<Item = usize> + Clone,
        place: &Place,
        import: &mut Import,
    ) -> GeometryBuilder {
        let points = kept_vertices.map(|index| self.vertices.point(index));
        let is_valid: Vec<bool> = points
            .clone()
            .map(|point| point.iter().all(is_valid_coordinate))
            .collect();
        if self
            .primitives
            .indices()
            .any(|index| !is_valid[index as usize])
        {
            let message =
                "primitives with a vertex that is not a finite number within ±3.4e38 are skipped";
            import.warn(place.clone(), message);
            self.primitives = self
                .primitives
                .filtered(is_valid.len(), |index| is_valid[index]);
        }

        // Replace each invalid vertex by the origin, so that the other vertices keep their indices.
        let points = points
            .zip(is_valid)
            .map(|(point, is_valid)| if is_valid { point } else { Point3::origin() });
        Geometry::builder(points)
    }
}
