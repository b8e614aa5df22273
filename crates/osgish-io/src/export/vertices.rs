//! Converts `f64` vertices for formats that store only `f32`.
//!
//! A geometry far from the origin would lose most of its precision in `f32`. Such a geometry is
//! recentred: an offset is subtracted from its vertices, and a transform above it adds the offset
//! back.

use nalgebra::Vector3;
use osgish_core::{BoundingBox, Geometry};

use super::Export;

/// A geometry counts as near the origin if its distance from the origin is at most this many times
/// its size.
///
/// Recentring such a geometry would gain only a few bits, and leaving it alone has a benefit:
/// neighbouring geometries round their common vertices in the same way, so no cracks open between
/// them.
const MAX_NEAR_DISTANCE_RATIO: f64 = 8.0;

/// A geometry's vertices, rounded to `f32`.
pub(crate) struct F32Vertices {
    /// The translation that restores the original positions, if the geometry was recentred.
    pub(crate) offset: Option<Vector3<f64>>,
    pub(crate) vertices: Vec<[f32; 3]>,
}

impl Export {
    /// Returns a geometry's vertices as `f32`, after subtracting its [`recentering_offset`].
    pub(crate) fn f32_vertices(&mut self, geometry: &Geometry) -> F32Vertices {
        let offset = recentering_offset(geometry);
        let vertices = self.round_to_f32(geometry, offset.unwrap_or_default());
        F32Vertices { offset, vertices }
    }

    /// Returns a geometry's vertices as `f32`, after subtracting `offset`. The largest rounding
    /// error is recorded for a warning.
    pub(crate) fn round_to_f32(
        &mut self,
        geometry: &Geometry,
        offset: Vector3<f64>,
    ) -> Vec<[f32; 3]> {
        let mut vertices = Vec::with_capacity(geometry.vertices().len());
        for vertex in geometry.vertices() {
            let rounded = (vertex - offset).cast::<f32>();
            let error = (rounded.cast() + offset - vertex).amax();
            self.max_rounding_error = self.max_rounding_error.max(error);
            vertices.push(rounded.into());
        }
        vertices
    }
}

/// Returns the offset to subtract from a geometry's vertices before rounding them to `f32`.
///
/// The offset is close to the centre of the geometry's AABB. Returns `None` if recentring is not
/// worthwhile. That is so if the vertices are already exact in `f32`. It is also so if the geometry
/// is near the origin, unless subtracting the offset would make the vertices exact.
pub(crate) fn recentering_offset(geometry: &Geometry) -> Option<Vector3<f64>> {
    let is_exact_with = |offset: Vector3<f64>| {
        geometry
            .vertices()
            .all(|vertex| (vertex - offset).cast::<f32>().cast() + offset == vertex)
    };
    let BoundingBox { min, max } = geometry.bounding_box()?;
    if is_exact_with(Vector3::zeros()) {
        return None;
    }

    let size = max - min;
    let center = min
        .coords
        .lerp(&max.coords, 0.5)
        .zip_map(&size, snap_center);
    let is_far = center.amax() > MAX_NEAR_DISTANCE_RATIO * size.amax();
    (is_far || is_exact_with(center)).then_some(center)
}

/// Snaps one coordinate of a centre to a coarse grid, so that subtracting the centre adds no
/// low-order bits to the vertices. The grid's spacing is the largest power of two that is at most
/// half of `size`, the geometry's extent on that axis.
fn snap_center(center: f64, size: f64) -> f64 {
    let step = size.log2().floor().exp2() / 2.0;
    let snapped = (center / step).round() * step;
    if snapped.is_finite() { snapped } else { center }
}
