//! Walks outward through one wedge, a ring at a time.
//!
//! Along a sight line, the ground's slope rises across a triangle that faces the eye, and falls
//! across one that faces away. So it peaks only on a *silhouette*, an edge that leads from the
//! first kind to the second, and the horizon needs no other edges. A target is tested against the
//! horizon, and against the edges that its line crosses in the last square.

use nalgebra::Vector3;

use super::horizon::{Horizon, Line};
use super::patch::{Patch, Planes, RINGS_PER_PATCH};
use super::view::{GridView, Margins, NEAR_DEPTH};
use super::wedge::{OFFSET_MARGIN, Wedge};
use crate::simd::{fast_max, fast_min, set_bits};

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
    /// An upper bound on the ground in the squares that have no triangles, beside holes and around
    /// the grid. It can leave a target undecided, but never hides it.
    rim: Horizon,
    /// A slope below which everything further out is hidden.
    floor: f64,
    found: Found,
}

/// Sweeps a wedge.
pub(super) fn walk(view: &GridView<'_>, margins: &Margins, wedge: &Wedge) -> Found {
    let [a, b] = wedge.stretch.map(|stretch| stretch * view.curvature);
    let mut walk = Walk {
        view,
        margins,
        wedge,
        nearest_ring: wedge.nearest_ring(),
        curvature: a.max(b),
        drift: (a - b).abs() * wedge.squared_step[1],
        patch: Patch::new(),
        horizon: Horizon::new(wedge.directions),
        rim: Horizon::new(wedge.directions),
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
        let adjust = |z, depth, offset| {
            z + shift - curvature * view.squared_length(wedge.sector.vector(depth, offset))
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
        let lanes @ [low, high] = self.wedge.lanes([ring - 1, ring]);
        let target_height = self.view.job.lookout.target_height();
        let [before, targets] = [(ring - 1, 0.0), (ring, target_height)].map(|(ring, raise)| {
            let depth = self.wedge.depth(ring);
            let limit = (self.floor - self.drift * depth) * depth - raise;
            self.patch.not_below(ring, lanes, limit)
        });
        let vertices = before | targets;
        let squares = (vertices | vertices >> 1) & ((1 << (high - low)) - 1);
        let lanes_of = |bits: u64| set_bits(bits).map(move |bit| low + bit as isize);

        for lane in lanes_of(squares) {
            if self.patch.planes(self.wedge, ring - 1, lane).inner.is_nan() {
                self.add_rim(ring, lane);
            }
        }
        let inverse_depth = self.wedge.depth(ring).recip();
        for lane in lanes_of(targets) {
            self.decide(ring, lane, inverse_depth);
        }
        let inverse_depths = [self.wedge.depth(ring - 1).recip(), inverse_depth];
        for lane in lanes_of(squares) {
            self.add_silhouettes(ring, lane, inverse_depths);
        }
    }

    /// Records a target unless it is certainly hidden.
    #[inline]
    fn decide(&mut self, ring: isize, lane: isize, inverse_depth: f64) {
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
        // square's diagonal. The clearance is NaN if the square has a hole.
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
            if clearance < -(margins.hiding_depth + self.drift * depth) {
                return;
            }
        }

        let line = self.horizon.line_at(direction);
        let horizon = line.slope_at(direction);
        if slope + self.drift * depth < horizon - line.margin {
            return;
        }
        let is_seen = clearance > 0.0
            && slope > horizon
            && slope > self.rim.line_at(direction).slope
            && depth > margins.min_target_depth;
        let cell = self.view.cell(wedge.sector.vertex(ring, lane));
        if is_seen {
            self.found.seen.push(cell);
        } else {
            self.found.undecided.push(cell);
        }
    }

    /// Adds the silhouettes of the square before a ring and after a lane. The square owns its
    /// diagonal, and its edges on the nearer ring and on the lower lane.
    #[inline]
    fn add_silhouettes(&mut self, ring: isize, lane: isize, [near, far]: [f64; 2]) {
        // The slope starts at the eye from infinity, so every edge near the eye counts.
        let planes = |ring: isize, lane| {
            if ring < self.nearest_ring {
                return Planes::UNKNOWN;
            }
            self.patch.planes(self.wedge, ring, lane)
        };
        let own = planes(ring - 1, lane);
        let behind = planes(ring - 2, lane);
        let beside = planes(ring - 1, lane - 1);

        // An unknown plane is NaN, which counts as facing either way.
        let is_silhouette = |first: f64, second: f64, is_in_order: bool| {
            let [before, after] = if is_in_order {
                [first, second]
            } else {
                [second, first]
            };
            let is_monotonic = (before >= 0.0) | (after < 0.0);
            !is_monotonic
        };
        let first = [ring - 1, lane];
        let offset = self.wedge.offset(lane);
        let direction = offset * near;
        if is_silhouette(behind.outer, own.inner, true) {
            self.add_edge(first, [ring - 1, lane + 1]);
        }
        if is_silhouette(beside.inner, own.outer, direction > offset * far) {
            self.add_edge(first, [ring, lane]);
        }
        if is_silhouette(
            own.inner,
            own.outer,
            direction < self.wedge.offset(lane + 1) * far,
        ) && !self.patch.planes(self.wedge, ring - 1, lane).inner.is_nan()
        {
            self.add_edge(first, [ring, lane + 1]);
        }
    }

    /// Adds the edge between two vertices to the horizon. The first must not be the deeper.
    fn add_edge(&mut self, first: [isize; 2], second: [isize; 2]) {
        let point = |[ring, lane]: [isize; 2]| {
            let height = self.patch.height(ring, lane);
            Vector3::new(self.wedge.depth(ring), self.wedge.offset(lane), height)
        };
        let mut ends = [point(first), point(second)];
        if ends[0].x < MAX_CLIPPED_DEPTH && !clip(&mut ends, self.wedge.directions) {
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
            margin: self.margins.hiding_depth / depth - self.drift * depth,
        };
        self.horizon
            .raise([fast_min(near.x, far.x), fast_max(near.x, far.x)], line);
    }

    /// Bounds the ground in a square that has no triangles by a level box, and adds that to the rim.
    #[cold]
    fn add_rim(&mut self, ring: isize, lane: isize) {
        let Self { view, wedge, .. } = *self;
        let Some(top) = view.grid.max_z_in(wedge.sector.square(ring - 1, lane)) else {
            return;
        };
        let mut height = f64::NEG_INFINITY;
        let mut directions = [f64::INFINITY, f64::NEG_INFINITY];
        let depths @ [near, far] = [wedge.depth(ring - 1), wedge.depth(ring)];
        for depth in depths {
            for offset in [
                wedge.offset(lane) - OFFSET_MARGIN,
                wedge.offset(lane + 1) + OFFSET_MARGIN,
            ] {
                let drop = self.curvature * view.squared_length(wedge.sector.vector(depth, offset));
                height = height.max(top + self.margins.lift - view.eye.z - drop);
                directions = [
                    directions[0].min(offset / depth),
                    directions[1].max(offset / depth),
                ];
            }
        }
        if ring == self.nearest_ring {
            directions = wedge.directions;
        }
        let slope = if height < 0.0 {
            height / far
        } else {
            height / near.max(f64::MIN_POSITIVE)
        };
        self.rim.raise(directions, Line::level(slope));
    }
}

/// Clips an edge to the near plane and to a slightly widened wedge. Each end holds a depth, an
/// offset and a height. Returns whether any part of the edge is left.
fn clip(ends: &mut [Vector3<f64>; 2], [left, right]: [f64; 2]) -> bool {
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
