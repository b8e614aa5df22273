//! Elevation grids as solid ground. A grid is a raster of *cells*, each with one height and with a
//! vertex at its centre.
//!
//! A grid's triangles do not describe it fully, for three reasons. Everything below the grid is
//! solid. The ground extends half a cell beyond the outermost vertices. And a *hole* (a cell with
//! no data) is unknown ground rather than empty space. So terrain queries read a grid's heights
//! directly, and use the BVHs only for the scene's other meshes.
//!
//! In *grid space*, the vertex in column `i` and row `j` is at `(i, j)`, which is the centre of
//! that cell. A *square* is the area between four neighbouring vertices. A *facet* is a planar
//! piece of the ground, such as one of a square's two triangles.

mod edit;
mod facet;
mod instance;
mod max_mipmap;
mod obstacle;
mod traverse;
mod vertices;

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use nalgebra::{Matrix2, Point2};
use osgish_core::Geometry;

pub(super) use instance::{GridInstance, Grids};
use max_mipmap::MaxMipmap;

/// The mark of an elevation grid. Terrain queries treat a grid as solid ground if its drawable has
/// a `GridSurface` attached as user data.
///
/// The heights are cached in the grid's geometry, and follow the edits of its vertices. If the
/// drawable gets an unrelated geometry, queries treat the drawable as an ordinary mesh.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GridSurface;

#[derive(Clone)]
struct Heights {
    /// The x and y of the first vertex, in the drawable's local space.
    first_xy: Point2<f64>,
    /// The vectors to the next column and to the next row, in the drawable's local space.
    steps: Matrix2<f64>,
    /// The numbers of columns and of rows.
    size: [usize; 2],
    /// The heights in row-major order, with NaN for no data. The geometry shares them until it is
    /// edited.
    values: Arc<Vec<f64>>,
    has_holes: bool,
    /// The vertices that an edit has moved away from their cells' centres.
    strays: BTreeSet<u32>,
    /// The acceleration structure, which is built on first use.
    mipmap: OnceLock<MaxMipmap>,
}

impl GridSurface {
    /// Stores a grid's heights in its geometry, and returns the mark for the drawable.
    ///
    /// `values` holds the heights in row-major order, with NaN for no data. `size` is the number of
    /// columns and rows, and `steps` holds the vectors to the next column and to the next row.
    ///
    /// The geometry must have one vertex for each value, in the same order. Each square of four
    /// neighbouring vertices must have two triangles, unless one of its heights is NaN. The
    /// triangles must be listed square by square, in row-major order. Each square must be split
    /// along the diagonal that starts at its lowest-numbered vertex.
    ///
    /// # Panics
    /// Panics unless there is exactly one value for each cell.
    pub fn new(
        geometry: Geometry,
        steps: Matrix2<f64>,
        size: [usize; 2],
        values: Arc<Vec<f64>>,
    ) -> Self {
        assert_eq!(values.len(), size[0] * size[1]);
        let heights = geometry.vertex(0).map(|first| Heights {
            first_xy: first.xy(),
            steps,
            size,
            has_holes: geometry.triangle_count() < 2 * (size[0] - 1) * (size[1] - 1),
            values,
            strays: BTreeSet::new(),
            mipmap: OnceLock::new(),
        });
        geometry
            .grid_cache()
            .get_or_update(|_| heights.map(Arc::new));
        Self
    }
}
