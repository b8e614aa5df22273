//! The segment test for a mesh's outliers: triangles whose corners are out of scale with the rest.
//!
//! `triangle.rs` subtracts the segment's start from each corner, so its tolerance must grow with the
//! largest coordinate. This test uses each edge's Plücker coordinates instead, and bounds the error
//! of every term separately. The tolerance then depends on where the segment meets the triangle, and
//! not on how far the triangle extends.

use nalgebra::{Point3, Vector3};
use osgish_core::BoundingBox;
use osgish_core::internal::{cross_magnitudes, median, precise_cross, precise_normal};

use super::watertight::{Edge, weights};
use super::{Crossing, LocalSegment, SEAM_SLACKS, SLACK};
use crate::segment::Slabs;

/// This test also serves a triangle or a segment if the coordinates of the mesh's inliers are more
/// than this many times its own, because their tolerance would be too coarse for it.
pub(crate) const MAX_MAGNITUDE_RATIO: f64 = (1 << 20) as f64;

/// An end's tolerance counts toward the margin of boxes up to this many times the start's. A farther
/// end is covered by the padding of the boxes around it.
const MAX_END_SLACK_RATIO: f64 = 1024.0;

/// A segment that is ready for a mesh's outliers.
pub(crate) struct OutlierTest<'a> {
    /// Its tolerances have no share of the mesh's coordinates.
    local: &'a LocalSegment,
    pub(crate) slabs: Slabs,
    /// The largest coordinate of the mesh's inliers.
    inlier_magnitude: f64,
}

/// Returns a triangle's box, with each plane moved outward by its own rounding error.
pub(crate) fn padded_box(corners: [Point3<f64>; 3]) -> BoundingBox {
    let BoundingBox { min, max } = BoundingBox::around(corners).expect("there are three corners");
    BoundingBox {
        min: min - min.coords.abs() * (SEAM_SLACKS * SLACK),
        max: max + max.coords.abs() * (SEAM_SLACKS * SLACK),
    }
}

impl<'a> OutlierTest<'a> {
    pub(crate) fn new(local: &'a LocalSegment, inlier_magnitude: f64) -> Self {
        let max_end_slack = Vector3::repeat(MAX_END_SLACK_RATIO * local.start_slack.max());
        let margin = (local.start_slack + local.end_slack.inf(&max_end_slack)) * SEAM_SLACKS;
        Self {
            local,
            slabs: Slabs::new(local.segment.start, local.segment.span(), margin),
            inlier_magnitude,
        }
    }

    pub(crate) fn cross(&self, corners: &[Point3<f64>; 3], primitive: u32) -> Option<Crossing> {
        let LocalSegment {
            segment,
            start_slack,
            end_slack,
        } = self.local;
        let ends = |opposite: usize| [1, 2].map(|step| corners[(opposite + step) % 3]);
        let edges = [0, 1, 2].map(|opposite| self.edge(ends(opposite), start_slack));
        // A NaN, from a product that overflowed, fails both tests.
        let is_inside = edges.iter().all(|edge| edge.area <= edge.slack)
            || edges.iter().all(|edge| edge.area >= -edge.slack);
        if !is_inside {
            return None;
        }
        let [enter, leave] = self.slabs.clip(&padded_box(*corners))?;

        // Intersect the plane, measuring from the corner that loses the fewest digits.
        let normal = precise_normal(corners);
        let error_of = |corner: &Point3<f64>| SLACK * normal.abs().dot(&corner.coords.abs());
        let base = corners
            .iter()
            .min_by(|a, b| error_of(a).total_cmp(&error_of(b)))?;
        let start_error = normal.abs().dot(start_slack) + error_of(base);
        let end_error = normal.abs().dot(end_slack) + error_of(base);
        let rise = normal.dot(&segment.span());
        let ratio = normal.dot(&(base - segment.start)) / rise;
        let is_hit = rise.abs() > start_error + end_error
            && ratio >= -start_error / rise.abs()
            && ratio <= 1.0 + end_error / rise.abs();
        if !is_hit {
            return None;
        }

        // An inlier beside this triangle has a wider tolerance, within which it claims the same crossing.
        let own_magnitude = median(Vector3::from(corners.map(|corner| corner.coords.amax())));
        let neighbour_slack = SLACK
            * self
                .inlier_magnitude
                .min(MAX_MAGNITUDE_RATIO * own_magnitude);
        let seam_slack = start_slack.add_scalar(neighbour_slack);
        let is_on_seam = (0..3).any(|opposite| {
            let edge = self.edge(ends(opposite), &seam_slack);
            edge.area.abs() <= SEAM_SLACKS * edge.slack
        });
        let seam_error = normal.abs().dot(&seam_slack) + error_of(base);
        Some(Crossing {
            ratio: ratio.clamp(enter, leave) + 0.0,
            primitive,
            weights: weights(&edges),
            normal,
            seam_width: is_on_seam.then_some(SEAM_SLACKS * seam_error / rise.abs()),
        })
    }

    /// Returns the side of an edge on which the segment's line passes.
    fn edge(&self, [from, to]: [Point3<f64>; 2], start_slack: &Vector3<f64>) -> Edge {
        let span = self.local.segment.span();
        let direction = to - from;
        let moment = precise_cross(&from.coords, &to.coords)
            + direction.cross(&self.local.segment.start.coords);
        let shift_error = span.abs().dot(&cross_magnitudes(&direction, start_slack));
        let turn_error = moment.abs().dot(&(start_slack + self.local.end_slack));
        Edge {
            area: span.dot(&moment),
            slack: shift_error + turn_error,
        }
    }
}
