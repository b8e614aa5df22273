//! Walks outward through one wedge, a ring at a time.
//!
//! Along a sight line, the ground's slope rises across a triangle that faces the eye, and falls
//! across one that faces away. So it peaks only on a *silhouette*, an edge that leads from the
//! first kind to the second, and the horizon needs no other edges. A target is tested against the
//! horizon, and against the edges that its line crosses in the last square.

use nalgebra::Vector3;

use super::horizon::{Horizon, Line};
use super::patch::{Patch, RINGS_PER_PATCH, Strip};
use super::rim::Rim;
use super::view::{GridView, Margins};
use super::wedge::Wedge;
use crate::simd::{fast_max, fast_min};

/// An edge that is nearer than this depth is clipped to the wedge before it is projected.
const MAX_CLIPPED_DEPTH: f64 = 2.0;

/// The raster's cells in a wedge that are not certainly hidden.
#[derive(Default)]
pub(super) struct Found {
    pub(super) seen: Vec<u32>,
    pub(super) undecided: Vec<u32>,
}

struct Walk<'a> {
    view: &'a GridView<'a>,
    margins: &'a Margins,
    wedge: &'a Wedge,
    nearest_ring: isize,
    /// The greatest curvature of any target's line. The ground is lowered by this curvature, which
    /// can only hide more.
    curvature: f64,
    /// The most by which that can add to an obstacle's slope, compared with the target's, for each
    /// unit of depth between the two.
    drift: f64,
    patch: Patch,
    horizon: Horizon,
    rim: Rim<'a>,
    /// A slope below which everything further out is hidden.
    floor: f64,
    found: Found,
}

/// Sweeps a wedge.
pub(super) fn walk(view: &GridView<'_>, margins: &Margins, wedge: &Wedge) -> Found {
    let [a, b] = wedge.stretch.map(|stretch| stretch * view.curvature);
    let curvature = a.max(b);
    let mut walk = Walk {
        view,
        margins,
        wedge,
        nearest_ring: wedge.nearest_ring(),
        curvature,
        drift: (a - b).abs() * wedge.squared_step[1],
        patch: Patch::new(),
        horizon: Horizon::new(wedge.directions),
        rim: Rim::new(view, margins, wedge, curvature),
        floor: f64::NEG_INFINITY,
        found: Found::default(),
    };
    for first in wedge.rings.clone().step_by(RINGS_PER_PATCH) {
        let last = (first + RINGS_PER_PATCH as isize - 1).min(*wedge.rings.end());
        walk.visit_rings(first, last);
    }
    walk.found
}

impl Walk<'_> {
    /// Visits some rings, unless they are all below the horizon.
    fn visit_rings(&mut self, first: isize, last: isize) {
        let Self { view, wedge, .. } = *self;
        let [low, high] = wedge.lanes([first - 1, last]);
        let squares = [(first - 1, low), (last - 1, high - 1)];
        let top = view
            .grid
            .max_z_near(squares.map(|(ring, lane)| wedge.sector.square(ring, lane)));
        let top = top + view.job.lookout.target_height();
        if first > self.nearest_ring && self.is_below_floor(top, [first - 1, last]) {
            return;
        }

        let shift = self.margins.lift - view.eye.z;
        let curvature = self.curvature;
        let [along, across, both] = [[1.0, 0.0], [0.0, 1.0], [1.0, 1.0]].map(|[depth, offset]| {
            curvature * view.squared_length(wedge.sector.vector(depth, offset))
        });
        let mixed = both - along - across;
        let adjust = |z, depth, offset| {
            z + (shift - along * depth * depth) - (mixed * depth + across * offset) * offset
        };
        self.patch
            .load(view, wedge, [[first - 2, last], [low - 1, high]], adjust);
        for ring in first..=last {
            self.visit_ring(ring);
        }
        self.floor = fast_max(self.horizon.floor(), self.floor);
    }

    /// Returns whether everything up to a world z is hidden between two rings.
    fn is_below_floor(&self, z: f64, rings: [isize; 2]) -> bool {
        let [near, far] = rings.map(|ring| self.wedge.depth(ring));
        let [a, b] = self.wedge.squared_step.map(|step| step * self.curvature);
        let height = z + self.margins.lift - self.view.eye.z;
        let rate = self.drift - fast_min(a, b);
        fast_max(height / near, height / far) + fast_max(rate * near, rate * far) <= self.floor
    }

    /// Decides the targets on a ring, and adds the ground just before them to the horizon.
    fn visit_ring(&mut self, ring: isize) {
        let lanes = self.wedge.lanes([ring - 1, ring]);
        let target_height = self.view.job.lookout.target_height();
        let [before, targets] = [(ring - 1, 0.0), (ring, target_height)].map(|(ring, raise)| {
            let depth = self.wedge.depth(ring);
            let limit = (self.floor - self.drift * depth) * depth - raise;
            self.patch.not_below(ring, lanes, limit)
        });
        let vertices = before | targets;
        let [first, last] = lanes.map(|lane| 1 << self.patch.bit(lane));
        let squares = (vertices | vertices >> 1) & (last - first);
        if squares == 0 {
            return;
        }

        let strip = self
            .patch
            .strip(ring - 1, self.wedge.depth(ring - 1), squares | squares >> 1);
        for lane in self.patch.lanes_in(squares & !strip.complete_squares()) {
            self.rim.add_square(ring, lane);
        }
        let inverse_depth = self.wedge.depth(ring).recip();
        let mut cursor = 0;
        for lane in self.patch.lanes_in(targets) {
            self.decide(ring, lane, inverse_depth, &mut cursor);
        }
        self.add_silhouettes(ring, squares, strip);
    }

    /// Records a target unless it is certainly hidden. `cursor` is for [`Horizon::next_line`].
    #[inline]
    fn decide(&mut self, ring: isize, lane: isize, inverse_depth: f64, cursor: &mut usize) {
        let Self { wedge, margins, .. } = *self;
        let direction = wedge.offset(lane) * inverse_depth;
        let ground = self.patch.height(ring, lane);
        if direction < wedge.directions[0] || direction > wedge.directions[1] || ground.is_nan() {
            return;
        }
        let depth = wedge.depth(ring);
        let target_height = self.view.job.lookout.target_height();
        let slope = (ground - margins.lift + target_height) * inverse_depth;

        // Find the line's clearance where it enters the last square, and where it crosses that
        // square's diagonal. The clearance is NaN if the edge of entry has a hole. A hole at
        // `(ring, side)` goes unnoticed here, which is safe because `rim` then covers the square.
        let mut clearance = f64::NAN;
        if ring > self.nearest_ring {
            let behind = self.patch.height(ring - 1, lane);
            let side = if direction < 0.0 { lane + 1 } else { lane - 1 };
            let entry = behind + direction.abs() * (self.patch.height(ring - 1, side) - behind);
            clearance = slope * (depth - 1.0) - entry;
            if direction < 0.0 {
                let fraction = direction / (direction - 1.0);
                let diagonal = behind + fraction * (self.patch.height(ring, side) - behind);
                clearance = fast_min(slope * (depth - 1.0 + fraction) - diagonal, clearance);
            }
            if clearance < -(margins.hiding_margin + self.drift * depth) {
                return;
            }
        }

        let line = self.horizon.next_line(cursor, direction);
        let horizon = line.slope_at(direction);
        if slope + self.drift * depth < horizon - line.margin {
            return;
        }
        let is_seen = clearance > 0.0
            && slope > horizon
            && slope > self.rim.slope_at(direction)
            && depth > margins.min_target_depth;
        let cell = self.view.cell(wedge.sector.vertex(ring, lane));
        if is_seen {
            self.found.seen.push(cell);
        } else {
            self.found.undecided.push(cell);
        }
    }

    /// Adds the silhouettes of some squares of the strip before a ring. A square owns its diagonal,
    /// and its edges on the nearer ring and on the lower lane.
    fn add_silhouettes(&mut self, ring: isize, squares: u64, strip: Strip) {
        let wedge = self.wedge;

        // The slope may start from infinity at the eye, so every edge next to the eye counts.
        let mut own = Strip::default();
        let mut behind = Strip::default();
        if ring > self.nearest_ring {
            own = strip;
        }
        if ring - 1 > self.nearest_ring {
            behind = self.patch.strip(ring - 2, wedge.depth(ring - 2), squares);
        }
        let on_ring = behind.outer.silhouettes_before(own.inner);
        for lane in self.patch.lanes_in(squares & on_ring) {
            self.add_edge([ring - 1, lane], [ring - 1, lane + 1]);
        }

        // A line crosses each other edge in one of two ways, which depends on the order of the
        // edge's ends as the eye sees them.
        let [near, far] = [ring - 1, ring].map(|ring| wedge.depth(ring).recip());
        let on_lanes = (own.inner.shifted(), squares);
        let on_diagonals = (own.inner, squares & strip.complete_squares());
        for (step, (inner, edges)) in [(0, on_lanes), (1, on_diagonals)] {
            let into_outer = inner.silhouettes_before(own.outer);
            let into_inner = own.outer.silhouettes_before(inner);
            let mut silhouettes = 0;
            for lane in self.patch.lanes_in(edges & (into_outer | into_inner)) {
                let is_rising = wedge.offset(lane) * near < wedge.offset(lane + step) * far;
                let set = if is_rising == (step == 1) {
                    into_outer
                } else {
                    into_inner
                };
                silhouettes |= set & (1 << self.patch.bit(lane));
            }
            for lane in self.patch.lanes_in(silhouettes) {
                self.add_edge([ring - 1, lane], [ring, lane + step]);
            }
        }
    }

    /// Adds the edge between two vertices to the horizon. The first must not be the deeper.
    fn add_edge(&mut self, first: [isize; 2], second: [isize; 2]) {
        let point = |[ring, lane]: [isize; 2]| {
            let height = self.patch.height(ring, lane);
            Vector3::new(self.wedge.depth(ring), self.wedge.offset(lane), height)
        };
        let mut ends = [point(first), point(second)];
        if ends[0].x < MAX_CLIPPED_DEPTH && !self.wedge.clip(&mut ends) {
            return;
        }
        let project = |point: Vector3<f64>| point.yz() * point.x.recip();
        let near = project(ends[0]);
        let far = project(ends[1]);
        let gradient = (far.y - near.y) / (far.x - near.x);
        if !gradient.is_finite() {
            // The edge has an end with no data, or points at the eye.
            return;
        }
        let depth = ends[0].x;
        let line = Line {
            direction: far.x,
            slope: far.y,
            gradient,
            margin: self.margins.hiding_margin / depth - self.drift * depth,
        };
        self.horizon
            .raise([fast_min(near.x, far.x), fast_max(near.x, far.x)], line);
    }
}
