//! Arrays as files have them, and the geometry that they make.

mod array;
mod primitives;

use nalgebra::Point3;
use osgish_core::Geometry;

pub(crate) use array::{Array, is_valid_coordinate};
pub(crate) use primitives::Primitives;

use crate::Place;
use crate::error::Result;
use crate::import::Import;

/// The makings of one geometry. Normals, UVs and colours are one for each vertex.
#[derive(Default)]
pub(crate) struct Mesh {
    pub(crate) vertices: Array,
    pub(crate) normals: Option<Array>,
    pub(crate) uvs: Option<Array>,
    pub(crate) colors: Option<Array>,
    pub(crate) primitives: Primitives,
}

impl Mesh {
    /// Builds the geometry. A bad index or vertex costs a warning, and only the primitives that use it.
    pub(crate) fn build(mut self, place: &Place, import: &mut Import) -> Result<Geometry> {
        let used = self.primitives.renumber_if_sparse(self.vertices.len());
        let count = used.as_ref().map_or(self.vertices.len(), Vec::len);
        let kept = (0..count).map(|at| used.as_ref().map_or(at, |used| used[at] as usize));
        let is_whole = |array: &&Array| used.is_none() && array.len() == count;

        if !self.primitives.are_within(count) {
            let message = "primitives with an index past the last vertex are skipped";
            import.warn(place.clone(), message);
            self.primitives = self.primitives.retain(count, |_| true);
        }
        let shared = self.vertices.shared_positions().filter(|_| used.is_none());
        let builder = shared.unwrap_or_else(|| {
            let points = kept.clone().map(|at| self.vertices.point(at));
            let is_valid: Vec<bool> = points.clone().map(|point| point.iter().all(is_valid_coordinate)).collect();
            if self.primitives.indices().any(|at| !is_valid[at as usize]) {
                let message = "primitives with a vertex that is not a finite number within ±3.4e38 are skipped";
                import.warn(place.clone(), message);
                self.primitives = self.primitives.retain(count, |at| is_valid[at]);
            }
            // An unsound vertex keeps its place in the numbering, though nothing uses it.
            let points = points.zip(is_valid);
            Geometry::builder(points.map(|(point, is_valid)| if is_valid { point } else { Point3::origin() }))
        });
        let attributes = [
            ("normals", &self.normals, &[0.0; 3][..]),
            ("texture coordinates", &self.uvs, &[0.0; 2]),
            ("colours", &self.colors, &[0.0, 0.0, 0.0, 1.0]),
        ];
        let attributes = attributes.map(|(what, array, blank)| {
            let array = array.as_ref()?;
            let whole = Some(array)
                .filter(is_whole)
                .and_then(|a| a.shared(blank.len()));
            let numbers = whole.or_else(|| array.gather_f32(kept.clone(), blank));
            let numbers = numbers.filter(|numbers| numbers.iter().all(|x| x.is_finite()));
            if numbers.is_none() {
                let message = format!("{what} that are too few or not finite are skipped");
                import.warn(place.clone(), message);
            }
            numbers
        });
        let builder = builder.with_shared_attributes(attributes);
        let geometry = self.primitives.add_to(builder).build();
        geometry.map_err(|error| place.malformed(error))
    }
}
