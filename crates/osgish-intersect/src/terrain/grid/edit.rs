//! Keeps a grid's heights in step with its geometry, when vertices of the geometry are moved.

use std::sync::Arc;

use nalgebra::Vector2;
use osgish_core::Geometry;
use osgish_core::internal::{MovedVertices, sorted_set};

use super::Heights;

/// The distance, in cells, that a vertex may be from its cell's centre. It covers the rounding of
/// map coordinates.
const MAX_VERTEX_OFFSET: f64 = 1e-6;

impl Heights {
    /// Returns the current heights of a geometry. Returns `None` if the geometry is not a grid's,
    /// or is no longer a grid because a vertex has moved sideways.
    pub(super) fn of(geometry: &Geometry) -> Option<&Arc<Self>> {
        let heights: &Option<Arc<Self>> = geometry.grid_cache().get_or_update(|stale| {
            let (heights, moved) = stale?;
            let mut heights = heights?;
            Arc::<Self>::make_mut(&mut heights).update(geometry, moved);
            Some(heights)
        });
        heights.as_ref().filter(|heights| heights.strays.is_empty())
    }

    fn update(&mut self, geometry: &Geometry, moved: MovedVertices) {
        let MovedVertices::Few { indices, .. } = moved else {
            self.read_vertices(geometry, 0..self.values.len() as u32);
            self.mipmap.take();
            return;
        };
        self.read_vertices(geometry, indices.iter().copied());
        if let Some(mut mipmap) = self.mipmap.take() {
            mipmap.update(self, &sorted_set(indices));
            self.mipmap = mipmap.into();
        }
    }

    /// Copies the heights of some vertices. A no-data cell stays one, because it has no triangles.
    fn read_vertices(&mut self, geometry: &Geometry, indices: impl Iterator<Item = u32>) {
        let max_offset = MAX_VERTEX_OFFSET * self.steps.amax();
        let values = Arc::make_mut(&mut self.values);
        for index in indices {
            let value = &mut values[index as usize];
            let Some(vertex) = geometry.vertex(index).filter(|_| !value.is_nan()) else {
                continue;
            };
            *value = vertex.z;

            let columns = self.size[0];
            let cell = Vector2::new(index as usize % columns, index as usize / columns);
            let center = self.first_xy + self.steps * cell.cast::<f64>();
            if (vertex.xy() - center).amax() > max_offset {
                self.strays.insert(index);
            } else {
                self.strays.remove(&index);
            }
        }
    }
}
