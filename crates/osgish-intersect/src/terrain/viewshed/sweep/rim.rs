//! Bounds the ground in the squares that have no triangles, beside holes and around the grid.

use nalgebra::{Point3, Vector3};

use super::horizon::{Horizon, Line};
use super::view::{GridView, Margins};
use super::wedge::{OFFSET_MARGIN, Wedge};

/// A square that is nearer than this depth is bounded by its facets. A box there would cover much
/// of the view.
const MAX_FACET_DEPTH: f64 = 4.0;

/// An upper bound on the slope of a wedge's squares that have no triangles. It can leave a target
/// undecided, but never hides it.
pub(super) struct Rim<'a> {
    view: &'a GridView<'a>,
    margins: &'a Margins,
    wedge: &'a Wedge,
    /// The curvature by which the ground is lowered.
    curvature: f64,
    horizon: Horizon,
}

impl<'a> Rim<'a> {
    pub(super) fn new(
        view: &'a GridView<'a>,
        margins: &'a Margins,
        wedge: &'a Wedge,
        curvature: f64,
    ) -> Self {
        Self {
            view,
            margins,
            wedge,
            curvature,
            horizon: Horizon::new(wedge.directions),
        }
    }

    #[inline]
    pub(super) fn slope_at(&self, direction: f64) -> f64 {
        self.horizon.line_at(direction).slope
    }

    /// Adds the square that lies before a ring, between a lane and the next.
    #[cold]
    pub(super) fn add_square(&mut self, ring: isize, lane: isize) {
        let Self { view, wedge, .. } = *self;
        let square = wedge.sector.square(ring - 1, lane);
        let Some(top) = view.grid.max_z_in(square) else {
            return;
        };

        // Enclose the ground in a level box.
        let mut height = f64::NEG_INFINITY;
        let mut directions = [f64::INFINITY, f64::NEG_INFINITY];
        let depths @ [near, far] = [wedge.depth(ring - 1), wedge.depth(ring)];
        for depth in depths {
            for offset in [
                wedge.offset(lane) - OFFSET_MARGIN,
                wedge.offset(lane + 1) + OFFSET_MARGIN,
            ] {
                height = height.max(self.height(top, wedge.sector.vector(depth, offset)));
                directions = [
                    directions[0].min(offset / depth),
                    directions[1].max(offset / depth),
                ];
            }
        }
        if ring == wedge.nearest_ring() {
            directions = wedge.directions;
        }
        let slope = if near < MAX_FACET_DEPTH && self.margins.is_eye_clear {
            self.max_facet_slope(square)
        } else if height < 0.0 {
            height / far
        } else {
            height / near.max(f64::MIN_POSITIVE)
        };
        if slope > f64::NEG_INFINITY {
            self.horizon.raise(directions, Line::level(slope));
        }
    }

    /// Returns the greatest slope of a square's facets within the wedge, or minus infinity if they
    /// are all outside it. A line that starts above the ground, and clears the edges of a facet,
    /// clears the whole facet.
    fn max_facet_slope(&self, square: [isize; 2]) -> f64 {
        let Self { view, wedge, .. } = *self;
        let from_eye = |corner: Point3<f64>| {
            let [x, y] = [corner.x - view.eye.x, corner.y - view.eye.y];
            // The conversion between a sector and grid space is its own inverse.
            let [depth, offset] = wedge.sector.vector(x, y);
            Vector3::new(depth, offset, self.height(corner.z, [x, y]))
        };
        let mut slope = f64::NEG_INFINITY;
        for facet in view.grid.facets_in(square) {
            let [a, b, c] = facet.map(from_eye);
            for mut ends in [[a, b], [b, c], [c, a]] {
                if wedge.clip(&mut ends) {
                    slope = ends.iter().map(|end| end.z / end.x).fold(slope, f64::max);
                }
            }
        }
        slope
    }

    /// Converts a world z to a lifted and lowered height above the eye. `vector` leads from the eye
    /// to the point, in grid space.
    fn height(&self, z: f64, vector: [f64; 2]) -> f64 {
        z + self.margins.lift - self.view.eye.z - self.curvature * self.view.squared_length(vector)
    }
}
