//! The heights between which vertical lines are cast.

use std::iter::successors;

use smallvec::SmallVec;

use super::Terrain;
use super::coordinates::{Globe, Plumb};
use crate::queries::MAX_RAY_LENGTH;
use crate::segment::LineSegment;

/// A flat world's plumb lines reach this many times as far as its sphere, which may be too small.
const HEADROOM: f64 = 256.0;

/// A segment's hits are only as exact as its start. Above the inliers, a line down is therefore cast
/// in pieces that each start at most this many times as high as they end.
pub(super) const MAX_PIECE_RATIO: f64 = (1 << 24) as f64;

/// The heights between which plumb lines run. They must not depend on what is loaded.
#[derive(Clone, Copy)]
pub(super) struct Shaft {
    /// Above and below the scene's inliers.
    pub(super) top: f64,
    pub(super) bottom: f64,
    /// Above and below its outliers too.
    pub(super) outer_top: f64,
    pub(super) outer_bottom: f64,
}

impl Terrain<'_> {
    pub(super) fn shaft(&self) -> Shaft {
        let round_up = |length: f64| length.max(f64::MIN_POSITIVE).log2().ceil().exp2();
        let root = self.world.root_tile().scene().root_node();
        let known = root.inlier_box().or(root.bounding_box());
        let known = known.map(|bounds| bounds.magnitudes()).unwrap_or_default();
        let outer_box = root.inlier_box().and(root.bounding_box());
        let beyond = |length: f64| (2.0 * length).min(MAX_RAY_LENGTH);

        if let Some(Globe { ellipsoid, .. }) = self.chart.globe() {
            let least = ellipsoid.equator_radius().min(ellipsoid.polar_radius());
            let most = ellipsoid.equator_radius().max(ellipsoid.polar_radius());
            let top = round_up(self.size().max(most)).max(round_up(known.max() - least));
            // Here the first of the normals cross.
            let bottom = -least * least / most;
            return Shaft {
                top,
                bottom,
                outer_top: outer_box.map_or(top, |all| beyond(all.magnitudes().max()).max(top)),
                outer_bottom: bottom,
            };
        }
        let height = self
            .sphere()
            .map(|sphere| sphere.center.z.abs() + sphere.radius);
        let height = height.filter(|&height| height > 0.0).unwrap_or(1.0);
        let top = round_up(HEADROOM * height).max(round_up(2.0 * known.z));
        Shaft {
            top,
            bottom: -top,
            outer_top: outer_box.map_or(top, |all| beyond(all.max.z).max(top)),
            outer_bottom: -outer_box.map_or(top, |all| beyond(-all.min.z).max(top)),
        }
    }
}

impl Shaft {
    /// Returns a vertical line from the top to the bottom.
    pub(super) fn whole(&self, plumb: &Plumb) -> LineSegment {
        LineSegment::new(plumb.at(self.top), plumb.at(self.bottom))
    }

    /// Returns a piece of the line down from a position, counted from the top, and their number.
    #[inline]
    pub(super) fn piece(&self, plumb: &Plumb, index: usize) -> (LineSegment, usize) {
        let start = plumb.height.clamp(self.outer_bottom, self.outer_top);
        let ([from, to], count) = if start <= self.top && self.outer_bottom == self.bottom {
            ([start, self.bottom], 1)
        } else {
            self.piece_among_outliers(start, index)
        };
        (LineSegment::new(plumb.at(from), plumb.at(to)), count)
    }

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
