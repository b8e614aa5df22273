//! A small copy of the heights under a few rings of a wedge, as the eye sees them.

use super::view::GridView;
use super::wedge::{MAX_WIDTH_CELLS, Wedge};
use crate::simd::set_bits;

/// The number of rings that are swept, or skipped, together.
pub(super) const RINGS_PER_PATCH: usize = 8;

/// The number of lanes in a patch: a wedge's width, its sideways drift across the rings, and a
/// border. A set of lanes fits in a `u64`.
const LANES_PER_PATCH: usize = MAX_WIDTH_CELLS + RINGS_PER_PATCH + 8;

/// The heights of some vertices above the eye, lowered by the curvature and raised by the
/// [lift](super::view::Margins::lift). A vertex with no data, or outside the grid, has NaN.
///
/// In a set of vertices or squares, bit 0 stands for the patch's first lane.
pub(super) struct Patch {
    /// The ring and the lane of `heights[0][0]`.
    first: [isize; 2],
    offsets: [f64; LANES_PER_PATCH],
    heights: [[f64; LANES_PER_PATCH]; RINGS_PER_PATCH + 2],
}

/// The triangles of a strip of squares between two rings.
#[derive(Clone, Copy, Default)]
pub(super) struct Strip {
    /// The triangles with edges on their square's nearer ring and on its higher lane.
    pub(super) inner: Facing,
    /// The triangles with edges on their square's farther ring and on its lower lane.
    pub(super) outer: Facing,
}

/// The sets of triangles that face towards the eye and away from it. A square that has no triangles
/// is in neither set.
#[derive(Clone, Copy, Default)]
pub(super) struct Facing {
    pub(super) front: u64,
    pub(super) back: u64,
}

impl Strip {
    /// Returns the squares that have triangles.
    pub(super) fn complete_squares(self) -> u64 {
        self.inner.front | self.inner.back
    }
}

impl Facing {
    /// Returns the edges on which the slope may peak, as a line passes from one of these triangles
    /// to the one with the same bit in `next`.
    pub(super) fn silhouettes_before(self, next: Self) -> u64 {
        !(self.back | next.front)
    }

    /// Moves each triangle's bit to the next lane.
    pub(super) fn shifted(self) -> Self {
        Self {
            front: self.front << 1,
            back: self.back << 1,
        }
    }
}

impl Patch {
    pub(super) fn new() -> Self {
        Self {
            first: [0; 2],
            offsets: [0.0; _],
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
        let lane_count = (lanes[1] - lanes[0] + 1) as usize;
        for (lane, offset) in (lanes[0]..).zip(&mut self.offsets[..lane_count]) {
            *offset = wedge.offset(lane);
        }

        // Copy the values in a loop of their own, so that many cache misses overlap.
        let [grid_rings, grid_lanes] = wedge.sector.extent(view.order.size);
        let values = &view.grid.values()[..];
        let index = |[column, row]: [isize; 2]| row * view.order.size[0] as isize + column;
        let stride = index(wedge.sector.vertex(0, 1));
        let [start, end] = [grid_lanes[0], grid_lanes[1] + 1]
            .map(|lane| (lane - lanes[0]).clamp(0, lane_count as isize) as usize);
        for (ring, heights) in (rings[0]..rings[1] + 1).zip(&mut self.heights) {
            let is_on_grid = grid_rings[0] <= ring && ring <= grid_rings[1];
            if !is_on_grid || end - start < lane_count {
                heights.fill(f64::NAN);
            }
            if is_on_grid {
                let mut source = index(wedge.sector.vertex(ring, lanes[0] + start as isize));
                for height in &mut heights[start..end] {
                    *height = values[source as usize];
                    source += stride;
                }
            }
        }

        let [z_offset, z_scale] = view.grid.z_offset_and_scale();
        for (ring, heights) in (rings[0]..rings[1] + 1).zip(&mut self.heights) {
            let depth = wedge.depth(ring);
            for (height, &offset) in heights.iter_mut().zip(&self.offsets[..lane_count]) {
                *height = adjust(z_offset + z_scale * *height, depth, offset);
            }
        }
    }

    /// Returns the bit that stands for a lane.
    #[inline]
    pub(super) fn bit(&self, lane: isize) -> usize {
        (lane - self.first[1]) as usize
    }

    /// Returns the lanes in a set, in order.
    #[inline]
    pub(super) fn lanes_in(&self, set: u64) -> impl Iterator<Item = isize> + use<> {
        let first = self.first[1];
        set_bits(set).map(move |bit| first + bit as isize)
    }

    #[inline]
    pub(super) fn height(&self, ring: isize, lane: isize) -> f64 {
        self.ring(ring)[self.bit(lane)]
    }

    /// Returns the vertices of a ring between two lanes, except those that are lower than `limit`.
    #[inline]
    pub(super) fn not_below(&self, ring: isize, lanes: [isize; 2], limit: f64) -> u64 {
        let [first, last] = lanes.map(|lane| self.bit(lane));
        let heights = &self.ring(ring)[first..last + 1];
        let add = |bits: u64, &height: &f64| 2 * bits + u64::from(height < limit);
        (heights.iter().rev().fold(0, add) ^ ((1 << heights.len()) - 1)) << first
    }

    /// Classifies the triangles in a set of squares between a ring and the next, and perhaps in
    /// some other squares.
    ///
    /// A triangle faces the eye if its plane passes below the eye.
    #[inline]
    pub(super) fn strip(&self, ring: isize, depth: f64, squares: u64) -> Strip {
        let start = squares.trailing_zeros() as usize;
        let end = (u64::BITS - squares.leading_zeros()) as usize;
        let near = self.ring(ring)[start..end + 1].array_windows();
        let far = self.ring(ring + 1)[start..end + 1].array_windows();
        let mut complete = 0;
        let mut fronts = [0; 2];
        let corners = near.zip(far).zip(&self.offsets[start..end]);
        for ((&[first, beside], &[ahead, opposite]), offset) in corners.rev() {
            let inner = first - (opposite - beside) * depth - (beside - first) * offset;
            let outer = first - (ahead - first) * depth - (opposite - ahead) * offset;
            complete = 2 * complete + u64::from(!(inner.is_nan() | outer.is_nan()));
            fronts[0] = 2 * fronts[0] + u64::from(inner < 0.0);
            fronts[1] = 2 * fronts[1] + u64::from(outer < 0.0);
        }
        let [inner, outer] = fronts.map(|front| Facing {
            front: (complete & front) << start,
            back: (complete & !front) << start,
        });
        Strip { inner, outer }
    }

    #[inline]
    fn ring(&self, ring: isize) -> &[f64; LANES_PER_PATCH] {
        &self.heights[(ring - self.first[0]) as usize]
    }
}
