//! A small copy of the heights under a few rings of a wedge, as the eye sees them.

use super::view::GridView;
use super::wedge::{MAX_WIDTH_CELLS, Wedge};

/// The number of rings that are swept, or skipped, together.
pub(super) const RINGS_PER_PATCH: usize = 8;

/// The number of lanes in a patch: a wedge's width, its sideways drift across the rings, and a
/// border. A set of lanes fits in a `u64`.
const LANES_PER_PATCH: usize = MAX_WIDTH_CELLS + RINGS_PER_PATCH + 8;

/// The heights of some vertices above the eye, lowered by the curvature and raised by the
/// [lift](super::view::Margins::lift). A vertex with no data, or outside the grid, has NaN.
pub(super) struct Patch {
    /// The ring and the lane of `heights[0][0]`.
    first: [isize; 2],
    lane_count: usize,
    heights: [[f64; LANES_PER_PATCH]; RINGS_PER_PATCH + 2],
}

/// The heights at which the planes of a square's two triangles pass the eye.
///
/// A triangle faces the eye if its height is negative. Both heights are NaN if the square has no
/// triangles.
#[derive(Clone, Copy)]
pub(super) struct Planes {
    /// The triangle with edges on the square's nearer ring and on its higher lane.
    pub(super) inner: f64,
    /// The triangle with edges on the square's farther ring and on its lower lane.
    pub(super) outer: f64,
}

impl Planes {
    pub(super) const UNKNOWN: Self = Self {
        inner: f64::NAN,
        outer: f64::NAN,
    };
}

impl Patch {
    pub(super) fn new() -> Self {
        Self {
            first: [0; 2],
            lane_count: 0,
            heights: [[f64::NAN; _]; _],
        }
    }

    /// Loads the vertices between two rings and two lanes. `adjust` converts a vertex's world z,
    /// depth and offset to the height to store.
    #[inline]
    pub(super) fn load(
        &mut self,
        view: &GridView<'_>,
        wedge: &Wedge,
        [rings, lanes]: [[isize; 2]; 2],
        adjust: impl Fn(f64, f64, f64) -> f64,
    ) {
        self.first = [rings[0], lanes[0]];
        self.lane_count = (lanes[1] - lanes[0] + 1) as usize;
        let [grid_rings, grid_lanes] = wedge.sector.extent(view.order.size);
        let values = &view.grid.values()[..];
        let index = |[column, row]: [isize; 2]| row * view.order.size[0] as isize + column;
        let stride = index(wedge.sector.vertex(0, 1));
        let first_lane = lanes[0].max(grid_lanes[0]);
        let last_lane = lanes[1].min(grid_lanes[1]);

        for (ring, heights) in (rings[0]..=rings[1]).zip(&mut self.heights) {
            heights[..self.lane_count].fill(f64::NAN);
            if ring < grid_rings[0] || ring > grid_rings[1] {
                continue;
            }
            let depth = wedge.depth(ring);
            let start = index(wedge.sector.vertex(ring, 0));
            for lane in first_lane..last_lane + 1 {
                let z = view.grid.world_z(values[(start + lane * stride) as usize]);
                heights[(lane - lanes[0]) as usize] = adjust(z, depth, wedge.offset(lane));
            }
        }
    }

    #[inline]
    pub(super) fn height(&self, ring: isize, lane: isize) -> f64 {
        self.heights[(ring - self.first[0]) as usize][(lane - self.first[1]) as usize]
    }

    /// Returns a bit for each vertex of a ring between two lanes. The bit is set unless the vertex
    /// is lower than `limit`, so it is set for a vertex with no data.
    #[inline]
    pub(super) fn not_below(&self, ring: isize, lanes: [isize; 2], limit: f64) -> u64 {
        let [first, last] = lanes.map(|lane| (lane - self.first[1]) as usize);
        let heights = &self.heights[(ring - self.first[0]) as usize][first..=last];
        let add = |bits: u64, &height: &f64| bits << 1 | u64::from(height < limit);
        heights.iter().rev().fold(0, add) ^ ((1 << heights.len()) - 1)
    }

    /// Returns the planes of the square between a ring, a lane, and the next of each.
    #[inline]
    pub(super) fn planes(&self, wedge: &Wedge, ring: isize, lane: isize) -> Planes {
        let first = self.height(ring, lane);
        let beside = self.height(ring, lane + 1);
        let ahead = self.height(ring + 1, lane);
        let opposite = self.height(ring + 1, lane + 1);
        let depth = wedge.depth(ring);
        let offset = wedge.offset(lane);
        let inner = first - (opposite - beside) * depth - (beside - first) * offset;
        let outer = first - (ahead - first) * depth - (opposite - ahead) * offset;
        if inner.is_nan() || outer.is_nan() {
            return Planes::UNKNOWN;
        }
        Planes { inner, outer }
    }
}
