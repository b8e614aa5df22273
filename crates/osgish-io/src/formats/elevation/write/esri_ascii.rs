//! Writes a viewshed (a map of what an observer can see) as an ESRI ASCII grid. Its coordinate
//! system goes in a `.prj` file beside the grid.

use std::io::{self, Write};
use std::path::Path;

use osgish_intersect::terrain::Raster;

use super::layer::{NO_DATA_VALUE, OutputCrs, ViewshedLayer};
use super::stale_sidecars;
use crate::error::quoted;
use crate::export::Export;

/// A cell counts as square if the relative difference between its width and height is at most this.
const SQUARE_CELL_TOLERANCE: f64 = 4.0 * f64::EPSILON;

pub(super) fn write(
    layer: &ViewshedLayer<'_>,
    sink: &mut dyn Write,
    export: &mut Export,
) -> io::Result<()> {
    if layer.is_rotated() {
        let cause = "an .asc file cannot hold a rotated grid; write a .tif instead";
        return Err(io::Error::new(io::ErrorKind::Unsupported, cause));
    }
    write_header(&layer.raster, sink)?;
    write_cells(layer, sink)?;
    write_prj(layer, export)
}

fn write_header(raster: &Raster, sink: &mut dyn Write) -> io::Result<()> {
    let [columns, rows] = raster.size();
    writeln!(sink, "ncols {columns}")?;
    writeln!(sink, "nrows {rows}")?;

    let first_corner = raster.place(-0.5, -0.5);
    let last_corner = raster.place(columns as f64 - 0.5, rows as f64 - 0.5);
    let lower_left = first_corner.inf(&last_corner);
    writeln!(sink, "xllcorner {}", lower_left.x)?;
    writeln!(sink, "yllcorner {}", lower_left.y)?;

    // Not every program reads `dx` and `dy`, so `cellsize` is used if the width and the height
    // differ only by rounding error.
    let width = raster.steps().m11.abs();
    let height = raster.steps().m22.abs();
    if (width - height).abs() <= SQUARE_CELL_TOLERANCE * width {
        writeln!(sink, "cellsize {width}")?;
    } else {
        writeln!(sink, "dx {width}")?;
        writeln!(sink, "dy {height}")?;
    }
    writeln!(sink, "NODATA_value {NO_DATA_VALUE}")
}

/// Writes the rows from north to south, and each row from west to east, as the format requires.
fn write_cells(layer: &ViewshedLayer<'_>, sink: &mut dyn Write) -> io::Result<()> {
    let [columns, rows] = layer.raster.size();
    let steps = layer.raster.steps();
    let starts_in_north = steps.m22 < 0.0;
    let starts_in_west = steps.m11 > 0.0;
    for file_row in 0..rows {
        let row = if starts_in_north {
            file_row
        } else {
            rows - 1 - file_row
        };
        for file_column in 0..columns {
            let column = if starts_in_west {
                file_column
            } else {
                columns - 1 - file_column
            };
            let separator = if file_column + 1 < columns { ' ' } else { '\n' };
            write!(sink, "{}{separator}", layer.value(column, row))?;
        }
    }
    Ok(())
}

fn write_prj(layer: &ViewshedLayer<'_>, export: &mut Export) -> io::Result<()> {
    let Some(wkt) = layer.crs.as_ref().and_then(OutputCrs::to_wkt) else {
        export.warn("no .prj file is written, since the scene's coordinate system has no WKT");
        stale_sidecars::warn_if_prj_exists(export);
        return Ok(());
    };

    // Suppose the output is `a.asc`, and `a.prj` already exists. If `a.asc` exists too, both are
    // overwritten. Otherwise `a.prj` belongs to another file, such as `a.tif`, so the new `.prj`
    // gets a different name.
    let is_replacing_grid = export.file.exists();
    let prj_name = export.write_sidecar_file(".prj", wkt.as_bytes(), |_| is_replacing_grid)?;
    if Path::new(&prj_name).file_stem() != export.file.file_stem() {
        let prj_name = quoted(prj_name);
        export.warn(format!(
            "another .prj file already exists, so this grid's .prj is written as {prj_name}"
        ));
    }
    Ok(())
}
