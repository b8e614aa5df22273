//! The range of heights over which vertical rays are cast.
//!
//! *Outliers* are vertices and instances that lie very far from the rest of the scene, and
//! *inliers* are all the others. A ray is extended beyond the inliers only if the scene has
//! outliers.

use std::iter::successors;

use smallvec::SmallVec;

use super::Terrain;
use super::coordinates::{Globe, VerticalLine};
use crate::queries::MAX_RAY_LENGTH;
use crate::segment::LineSegment;

/// The height at which vertical rays start in a flat scene (one that is not a globe). It is given
/// as a multiple of the greatest `|z|` in the scene's bounding sphere. The factor is large because
/// a paged scene's sphere comes from the bounds that its files declare, and those bounds may be too
/// small.
const HEADROOM_FACTOR: f64 = 256.0;

/// The largest ratio between the start height and the end height of a *piece*: one of the segments
/// into which a long downward ray is split.
///
/// A hit's rounding error grows with the coordinates of its segment's start. A single segment that
/// started at a very high outlier would therefore give imprecise hits among the inliers.
pub(super) const MAX_PIECE_RATIO: f64 = (1 << 24) as f64;

/// The heights between which vertical rays run. These heights must not depend on which parts of a
/// paged scene are loaded, or the rounding of the hits would depend on that too.
#[derive(Clone, Copy)]
pub(super) struct HeightRange {
    /// A height above all of the scene's inliers.
    pub(super) top: f64,
    /// A height below all of the scene's inliers.
    pub(super) bottom: f64,
    /// A height above the outliers too.
    pub(super) outer_top: f64,
    /// A height below the outliers too.
    pub(super) outer_bottom: f64,
}

impl Terrain<'_> {
    /// Returns the range of heights that contains the scene.
    pub(super) fn height_range(&self) -> HeightRange {
        let next_power_of_two = |length: f64| length.max(f64::MIN_POSITIVE).log2().ceil().exp2();
        let root = self.source.root_tile().scene().root_node();
        let inlier_box = root.inlier_box().or(root.bounding_box());
        let magnitudes = inlier_box
            .map(|bounds| bounds.magnitudes())
            .unwrap_or_default();
        // This is `None` unless the scene has outliers.
        let outer_box = root.inlier_box().and(root.bounding_box());
        let with_margin = |length: f64| (2.0 * length).min(MAX_RAY_LENGTH);

        if let Some(Globe { ellipsoid, .. }) = self.mode.globe() {
            let min_radius = ellipsoid.equator_radius().min(ellipsoid.polar_radius());
            let max_radius = ellipsoid.equator_radius().max(ellipsoid.polar_radius());
            let top = next_power_of_two(self.max_distance_from_origin().max(max_radius))
                .max(next_power_of_two(magnitudes.max() - min_radius));
            // End the rays before they can cross each other inside the planet. The rays run along
            // the ellipsoid's normals, which start to cross at a depth equal to the ellipsoid's
            // smallest radius of curvature.
            let bottom = -min_radius * min_radius / max_radius;
            return HeightRange {
                top,
                bottom,
                outer_top: outer_box.map_or(top, |bounds| {
                    with_margin(bounds.magnitudes().max()).max(top)
                }),
                outer_bottom: bottom,
            };
        }

        let height = self
            .inlier_sphere()
            .map(|sphere| sphere.center.z.abs() + sphere.radius);
        let height = height.filter(|&height| height > 0.0).unwrap_or(1.0);
        let top =
            next_power_of_two(HEADROOM_FACTOR * height).max(next_power_of_two(2.0 * magnitudes.z));
        HeightRange {
            top,
            bottom: -top,
            outer_top: outer_box.map_or(top, |bounds| with_margin(bounds.max.z).max(top)),
            outer_bottom: -outer_box.map_or(top, |bounds| with_margin(-bounds.min.z).max(top)),
        }
    }
}

impl HeightRange {
    /// Returns the segment of a vertical line from `top` to `bottom`.
    pub(super) fn full_segment(&self, vertical: &VerticalLine) -> LineSegment {
        LineSegment::new(vertical.at(self.top), vertical.at(self.bottom))
    }

    /// Returns one piece of the ray that runs down `vertical`, starting at `vertical.height`. Also
    /// returns the number of pieces in the ray. The pieces are numbered from the top.
    #[inline]
    pub(super) fn piece(&self, vertical: &VerticalLine, index: usize) -> (LineSegment, usize) {
        let start = vertical.height.clamp(self.outer_bottom, self.outer_top);
        let ([from, to], count) = if start <= self.top && self.outer_bottom == self.bottom {
            ([start, self.bottom], 1)
        } else {
            self.piece_among_outliers(start, index)
        };
        (LineSegment::new(vertical.at(from), vertical.at(to)), count)
    }

    /// Returns the start and end heights of a piece, and the number of pieces, for a ray that
    /// extends beyond the inliers.
    #[cold]
    fn piece_among_outliers(&self, start: f64, index: usize) -> ([f64; 2], usize) {
        let upper_joints = successors(Some(self.top), |joint| Some(joint * MAX_PIECE_RATIO));
        let mut joints: SmallVec<[f64; 8]> =
            upper_joints.take_while(|&joint| joint < start).collect();
        joints.push(start);
        joints.reverse();
        if self.outer_bottom < self.bottom && self.bottom < start {
            joints.push(self.bottom);
        }
        joints.push(self.outer_bottom);
        let count = joints.len() - 1;
        let index = index.min(count - 1);
        ([joints[index], joints[index + 1]], count)
    }
}
