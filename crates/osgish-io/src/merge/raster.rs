//! Chooses the cells of a merged scene's viewsheds.

use nalgebra::{Matrix3, Point2, Vector2};
use osgish_core::internal::linear_part;
use osgish_intersect::terrain::Raster;

use super::Part;
use super::placement::bounds_of;

/// The most cells that the merged raster may have for each cell of the scene's grids. Beyond that,
/// the grids are only a small part of the scene, and their cells do not suit it.
const MAX_CELL_RATIO: f64 = 4.0;

/// Returns the first elevation grid's raster, extended by whole cells until it covers every part.
///
/// Returns `None` if there is no grid, or if the grid's cells do not suit the whole scene.
pub(super) fn covering(parts: &[Part]) -> Option<Raster> {
    let rasters: Vec<Raster> = parts.iter().filter_map(placed_raster).collect();
    let raster = rasters.first()?;
    let to_cells = raster.steps().try_inverse()?;
    let cell_at = |xy: Point2<f64>| (to_cells * (xy - raster.place(0.0, 0.0))).map(f64::round);

    let mut first = Vector2::zeros();
    let mut last = last_cell(raster);
    for part in parts {
        for cell in corners(part)?.into_iter().map(cell_at) {
            first = first.inf(&cell);
            last = last.sup(&cell);
        }
    }

    let size = (last - first).add_scalar(1.0);
    let cell_count = |raster| last_cell(raster).add_scalar(1.0).product();
    let max_cells = MAX_CELL_RATIO * rasters.iter().map(cell_count).sum::<f64>();
    (size.product() <= max_cells).then(|| raster.window(first, [size.x as usize, size.y as usize]))
}

/// Returns a part's raster in the merged scene's coordinates, unless the part is rotated there.
fn placed_raster(part: &Part) -> Option<Raster> {
    let raster: &Raster = part.scene.root_node().data()?;
    let linear = linear_part(&part.matrix);
    let origin = part.matrix.column(3).xy().into();
    (linear == Matrix3::from_diagonal(&linear.diagonal()))
        .then(|| raster.transformed(origin, linear.diagonal().xy()))
}

/// Returns the corners of a part's footprint in the merged scene's coordinates, or `None` if the
/// part's extent is unknown.
fn corners(part: &Part) -> Option<Vec<Point2<f64>>> {
    let rectangle = |min: Vector2<f64>, max: Vector2<f64>| {
        [
            [min.x, min.y],
            [min.x, max.y],
            [max.x, min.y],
            [max.x, max.y],
        ]
    };
    if let Some(raster) = placed_raster(part) {
        let cells = rectangle(Vector2::zeros(), last_cell(&raster));
        return Some(cells.map(|[column, row]| raster.place(column, row)).into());
    }
    let Some(bounds) = bounds_of(part) else {
        return (!part.scene.root_node().holds_unbounded()).then(Vec::new);
    };
    let bounds = bounds.transformed(&part.matrix)?;
    let corners = rectangle(bounds.min.xy().coords, bounds.max.xy().coords);
    Some(corners.map(Point2::from).into())
}

fn last_cell(raster: &Raster) -> Vector2<f64> {
    Vector2::from(raster.size().map(|count| count as f64 - 1.0))
}
