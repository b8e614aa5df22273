//! Direct access to the vertices of a grid instance, for a sweep over all of them.

use std::sync::Arc;

use nalgebra::{Matrix2, Point2};

use super::facet::Square;
use super::instance::{GridInstance, ROUNDING_TOLERANCE};

/// The level of the mipmap that bounds a rectangle of squares. Its blocks are 8 squares wide.
const RECTANGLE_LEVEL: usize = 2;

impl GridInstance {
    /// Returns the numbers of columns and of rows.
    pub(in crate::terrain) fn size(&self) -> [usize; 2] {
        self.heights.size
    }

    /// Returns the world vectors to the next column and to the next row.
    pub(in crate::terrain) fn steps(&self) -> Option<Matrix2<f64>> {
        self.to_grid.try_inverse()
    }

    /// Returns the local heights in row-major order, with NaN for no data.
    #[inline]
    pub(in crate::terrain) fn values(&self) -> &Arc<Vec<f64>> {
        &self.heights.values
    }

    /// Returns the offset and the scale that convert a local height to a world z.
    pub(in crate::terrain) fn z_offset_and_scale(&self) -> [f64; 2] {
        [self.origin.z, self.z_scale]
    }

    /// Returns a bound, in cells, on how far [`locate`](Self::locate) puts a world position from a
    /// vertex. The bound also holds for any position that is computed with the same rounding.
    pub(in crate::terrain) fn max_location_error(
        &self,
        xy: Point2<f64>,
        vertex: Point2<f64>,
    ) -> f64 {
        let origin = self.origin.xy();
        let magnitudes = |xy: Point2<f64>| self.to_grid.abs() * xy.coords.abs();
        let misfit = (self.to_grid * (xy - origin) - vertex.coords).abs();
        let errors = misfit + (magnitudes(xy) + magnitudes(origin)) * (3.0 * f64::EPSILON);
        if errors <= magnitudes(origin) * ROUNDING_TOLERANCE {
            // Every such position snaps to its vertex.
            return 0.0;
        }
        errors.sum()
    }

    /// Returns an upper bound on the ground's z in a square, or `None` if it has no ground.
    pub(in crate::terrain) fn max_z_in(&self, square @ [column, row]: Square) -> Option<f64> {
        let corners = self.heights.corners(square).into_iter().flatten();
        let highest = corners.filter(|height| !height.is_nan()).reduce(f64::max)?;
        let overshoots = [[0, 0], [1, 0], [0, 1], [1, 1]]
            .map(|[right, up]| self.heights.overshoot([column + right, row + up]));
        Some(self.world_z(highest + overshoots.into_iter().fold(0.0, f64::max)))
    }

    /// Returns a loose upper bound on the ground's z in the rectangle between two squares.
    pub(in crate::terrain) fn max_z_near(&self, [a, b]: [Square; 2]) -> f64 {
        let mipmap = self.heights.mipmap();
        let level = RECTANGLE_LEVEL.min(mipmap.root_level());
        let block = |square: isize| (square + 1).max(0) as usize >> (level + 1);
        let blocks = |axis: usize| block(a[axis].min(b[axis]))..block(a[axis].max(b[axis])) + 1;
        let mut highest = f32::NEG_INFINITY;
        for row in blocks(1) {
            for column in blocks(0) {
                highest = highest.max(mipmap.block(level, [column, row]).max_height);
            }
        }
        self.world_z(highest.into())
    }
}
