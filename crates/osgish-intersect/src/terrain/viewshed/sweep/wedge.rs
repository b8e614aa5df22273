//! Divides the directions around the eye into wedges.

use std::ops::RangeInclusive;

use nalgebra::Vector3;

use super::view::{GridView, MAX_STRETCH, NEAR_DEPTH};

/// The greatest width of a wedge, in cells. A narrow wedge has a short and nearly level horizon.
pub(super) const MAX_WIDTH_CELLS: usize = 32;

/// The fewest wedges in a sector. It keeps the map's distortion smooth across each wedge.
const MIN_WEDGES_PER_SECTOR: usize = 16;

/// The distance, in cells, by which ranges of offsets are widened to allow for rounding.
pub(super) const OFFSET_MARGIN: f64 = 1e-3;

/// The number of depths at which the map's distortion is sampled.
const STRETCH_SAMPLES: u32 = 6;

/// The greatest aspect ratio of a cell on the ground, if the map is distorted.
///
/// The distortion varies with the angle on the ground, and elongated cells widen some wedges there.
/// This limit keeps a wedge's sampled directions within 30° of each other. At four times the limit,
/// the samples can miss the distortion's peak.
const MAX_DISTORTED_ASPECT: f64 = 8.0;

/// The numbering of rings and lanes in one sector.
///
/// A sector that looks backwards along its axis negates both numbers. So in every sector, a
/// square's diagonal leads to the next ring and the next lane.
#[derive(Clone, Copy)]
pub(super) struct Sector {
    /// The grid's axis along which depth is measured.
    axis: usize,
    /// 1 if depth grows with the grid's coordinate, and otherwise -1.
    sign: isize,
}

/// An interval of directions in a sector.
pub(super) struct Wedge {
    pub(super) sector: Sector,
    /// The eye's position, as a fractional ring and lane.
    eye: [f64; 2],
    pub(super) directions: [f64; 2],
    /// The rings at which the wedge is over the grid and within the radius.
    pub(super) rings: RangeInclusive<isize>,
    /// The range of the targets' [stretch](GridView::stretch).
    pub(super) stretch: [f64; 2],
    /// The range of the squared ground length of one unit of depth, over the wedge's directions.
    pub(super) squared_step: [f64; 2],
}

impl Sector {
    /// Converts a ring and a lane to a column and a row.
    #[inline]
    pub(super) fn vertex(self, ring: isize, lane: isize) -> [isize; 2] {
        self.swap([self.sign * ring, self.sign * lane])
    }

    /// Returns the grid's square that lies between a ring, a lane, and the next of each.
    #[inline]
    pub(super) fn square(self, ring: isize, lane: isize) -> [isize; 2] {
        let shift = isize::from(self.sign < 0);
        self.vertex(ring + shift, lane + shift)
    }

    /// Converts a depth and an offset to a vector in grid space.
    #[inline]
    pub(super) fn vector(self, depth: f64, offset: f64) -> [f64; 2] {
        self.swap([depth, offset].map(|length| self.sign as f64 * length))
    }

    /// Returns the first and last ring, and the first and last lane, of a grid of the given size.
    pub(super) fn extent(self, size: [usize; 2]) -> [[isize; 2]; 2] {
        self.swap(size).map(|count| {
            let end = self.sign * (count as isize - 1);
            [end.min(0), end.max(0)]
        })
    }

    #[inline]
    fn swap<T>(self, [a, b]: [T; 2]) -> [T; 2] {
        if self.axis == 0 { [a, b] } else { [b, a] }
    }
}

impl Wedge {
    /// Returns the wedges that meet the grid, or `None` if the map is too distorted to be swept.
    pub(super) fn all(view: &GridView<'_>) -> Option<Vec<Self>> {
        if view.job.terrain.metric.is_distorted() && !view.has_aspect_within(MAX_DISTORTED_ASPECT) {
            return None;
        }
        let mut wedges = Vec::new();
        for (axis, sign) in [(0, 1), (0, -1), (1, 1), (1, -1)] {
            let sector = Sector { axis, sign };
            let eye = sector.vector(view.eye.x, view.eye.y);
            let [[_, last_ring], _] = sector.extent(view.order.size);
            let count_per_side = ((last_ring as f64 - eye[0]) / MAX_WIDTH_CELLS as f64).ceil();
            let count_per_side = (count_per_side as isize).max(MIN_WEDGES_PER_SECTOR as isize / 2);
            wedges.extend((-count_per_side..count_per_side).filter_map(|index| {
                let directions = [index, index + 1].map(|i| i as f64 / count_per_side as f64);
                Self::new(view, sector, eye, directions)
            }));
        }
        let is_mild = |stretch: &f64| (1.0 / MAX_STRETCH..=MAX_STRETCH).contains(stretch);
        let are_mild = wedges.iter().flat_map(|wedge| &wedge.stretch).all(is_mild);
        (are_mild && !wedges.is_empty()).then_some(wedges)
    }

    /// Returns `None` if the wedge misses the grid.
    fn new(
        view: &GridView<'_>,
        sector: Sector,
        eye: [f64; 2],
        directions @ [left, right]: [f64; 2],
    ) -> Option<Self> {
        // Find the depths at which the wedge overlaps the grid. Each side of the grid requires that
        // `rate * depth >= bound`.
        let [[first_ring, last_ring], lanes] = sector.extent(view.order.size);
        let mut near = (first_ring as f64 - eye[0] - 1.0).max(NEAR_DEPTH);
        let mut far = last_ring as f64 - eye[0];
        let [low, high] = [lanes[0] - 1, lanes[1] + 1].map(|lane| lane as f64 - eye[1]);
        for (rate, bound) in [(right, low), (-left, -high)] {
            if rate > 0.0 {
                near = near.max(bound / rate);
            } else if rate < 0.0 {
                far = far.min(bound / rate);
            } else if bound > 0.0 {
                return None;
            }
        }
        if near > far {
            return None;
        }

        // The squared length is a convex parabola in the direction.
        let [a, b] = directions.map(|direction| view.squared_length(sector.vector(1.0, direction)));
        let dip = view.squared_length(sector.vector(0.0, right - left)) / 4.0;
        let squared_step = [(a.min(b) - dip).max(0.0), a.max(b)];
        let stretch = sample_stretch(view, sector, directions, far.max(1.0));
        if let Some(radius) = view.job.lookout.radius() {
            far = far.min(radius / (stretch[0] * squared_step[0]).sqrt() + 1.0);
        }

        let first = (eye[0] + near).floor() as isize + 1;
        Some(Self {
            sector,
            eye,
            directions,
            rings: first..=last_ring.min((eye[0] + far).ceil() as isize),
            stretch,
            squared_step,
        })
    }

    /// Returns the first ring beyond the near plane.
    pub(super) fn nearest_ring(&self) -> isize {
        (self.eye[0] + NEAR_DEPTH).floor() as isize + 1
    }

    #[inline]
    pub(super) fn depth(&self, ring: isize) -> f64 {
        ring as f64 - self.eye[0]
    }

    #[inline]
    pub(super) fn offset(&self, lane: isize) -> f64 {
        lane as f64 - self.eye[1]
    }

    /// Returns the two lanes that enclose the wedge between two rings.
    #[inline]
    pub(super) fn lanes(&self, rings: [isize; 2]) -> [isize; 2] {
        let [near, far] = rings.map(|ring| self.depth(ring).max(0.0));
        let [left, right] = self.directions;
        let low = self.eye[1] + left * if left < 0.0 { far } else { near } - OFFSET_MARGIN;
        let high = self.eye[1] + right * if right > 0.0 { far } else { near } + OFFSET_MARGIN;
        // A cast rounds towards zero, and is much quicker than `floor` on baseline x86-64.
        let floor = |x: f64| x as isize - isize::from(x < 0.0);
        [floor(low), floor(high) + 1]
    }

    /// Clips an edge to the near plane and to the wedge, slightly widened. Each end holds a depth,
    /// an offset and a height. Returns whether any part of the edge is left.
    pub(super) fn clip(&self, ends: &mut [Vector3<f64>; 2]) -> bool {
        let [left, right] = self.directions;
        let planes = [
            [OFFSET_MARGIN - left, 1.0, 0.0],
            [OFFSET_MARGIN + right, -1.0, 0.0],
            [1.0, 0.0, -NEAR_DEPTH],
        ];
        for [a, b, c] in planes {
            let [first, second] = ends.map(|end| a * end.x + b * end.y + c);
            if first < 0.0 && second < 0.0 {
                return false;
            }
            if first < 0.0 || second < 0.0 {
                let crossing = ends[0] + (ends[1] - ends[0]) * (first / (first - second));
                ends[usize::from(second < 0.0)] = crossing;
            }
        }
        true
    }
}

/// Returns the range of the [stretch](GridView::stretch) in a wedge, up to a depth.
///
/// The stretch is 1 at the eye and changes smoothly, almost in proportion to the depth, and
/// [`MAX_DISTORTED_ASPECT`] keeps the wedge narrow on the ground. So the range of a few samples,
/// widened by a quarter on each side, contains it.
fn sample_stretch(view: &GridView<'_>, sector: Sector, directions: [f64; 2], far: f64) -> [f64; 2] {
    let mut min = 1.0_f64;
    let mut max = 1.0_f64;
    if view.job.terrain.metric.is_distorted() {
        let [left, right] = directions;
        for direction in [left, left.midpoint(right), right] {
            for sample in 1..=STRETCH_SAMPLES {
                let depth = far * f64::from(sample) / f64::from(STRETCH_SAMPLES);
                let stretch = view.stretch(sector.vector(depth, depth * direction));
                min = min.min(stretch);
                max = max.max(stretch);
            }
        }
    }
    let margin = 0.25 * (max - min) + 1e-6;
    [min - margin, max + margin]
}
