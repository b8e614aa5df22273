//! Elevation grids as solid ground.
//!
//! A grid is more than its triangles: everything under it is rock, its cells reach half a cell
//! beyond the outermost vertices, and a hole is ground that is not known. So terrain queries read a
//! grid's heights directly, and leave only the scene's other meshes to the BVHs.
//!
//! *Grid space* has the vertex of column `i` and row `j` at `(i, j)`, which is the centre of that
//! cell. A *square* lies between four vertices.

mod facet;
mod instance;
mod obstacle;
mod traverse;

use std::fmt;
use std::sync::{Arc, OnceLock};

use nalgebra::Matrix2;
use osgish_core::Geometry;

pub(super) use instance::Grids;

/// The heights of an elevation grid. As the user data of its drawable, it makes the grid solid.
#[derive(Clone)]
pub struct GridSurface(Arc<Heights>);

struct Heights {
    /// The triangles that were made of the heights. Once the drawable has others, it is a mesh.
    geometry: Geometry,
    /// The steps to the next column and to the next row, in the drawable's space.
    steps: Matrix2<f64>,
    /// The numbers of columns and of rows.
    size: [usize; 2],
    /// Row by row, with NaN for no data.
    values: Vec<f64>,
    has_holes: bool,
    pyramid: OnceLock<traverse::Pyramid>,
}

impl GridSurface {
    /// Describes a geometry that has a vertex for each of `values`, and two triangles for each square
    /// with no NaN, in the same order. The diagonal starts at a square's first vertex.
    ///
    /// # Panics
    /// If there is not one value for each cell.
    pub fn new(
        geometry: Geometry,
        steps: Matrix2<f64>,
        size: [usize; 2],
        values: Vec<f64>,
    ) -> Self {
        assert_eq!(values.len(), size[0] * size[1]);
        Self(Arc::new(Heights {
            geometry,
            steps,
            size,
            has_holes: values.iter().any(|height| height.is_nan()),
            values,
            pyramid: OnceLock::new(),
        }))
    }
}

impl fmt::Debug for GridSurface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut surface = f.debug_struct("GridSurface");
        surface.field("size", &self.0.size).finish_non_exhaustive()
    }
}
