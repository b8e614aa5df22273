use std::io::{self, Write};
use std::path::Path;

use super::{Layer, MapSystem, NO_DATA};
use crate::error::quoted;
use crate::export::Export;

pub(super) fn write(
    layer: &Layer<'_>,
    sink: &mut dyn Write,
    export: &mut Export,
) -> io::Result<()> {
    if layer.is_turned() {
        let cause = "the cells are turned, which .tif can hold and .asc cannot";
        return Err(io::Error::new(io::ErrorKind::Unsupported, cause));
    }
    let ([columns, rows], steps) = (layer.raster.size(), layer.raster.steps());
    let far = layer.raster.place(columns as f64 - 0.5, rows as f64 - 0.5);
    let corner = layer.raster.place(-0.5, -0.5).inf(&far);
    writeln!(sink, "ncols {columns}\nnrows {rows}")?;
    writeln!(sink, "xllcorner {}\nyllcorner {}", corner.x, corner.y)?;
    let [width, height] = [steps.m11, steps.m22].map(f64::abs);
    // Fewer programs read dx and dy, so a difference that rounding has made is passed over.
    if (width - height).abs() <= 4.0 * f64::EPSILON * width {
        writeln!(sink, "cellsize {width}")?;
    } else {
        writeln!(sink, "dx {width}\ndy {height}")?;
    }
    writeln!(sink, "NODATA_value {NO_DATA}")?;

    // The format starts in the north-west, wherever the raster does.
    let order = |count: usize, is_forward: bool| {
        (0..count).map(move |at| if is_forward { at } else { count - 1 - at })
    };
    for row in order(rows, steps.m22 < 0.0) {
        for (at, column) in order(columns, steps.m11 > 0.0).enumerate() {
            let end = if at + 1 < columns { ' ' } else { '\n' };
            write!(sink, "{}{end}", layer.value(column, row))?;
        }
    }
    write_prj(layer, export)
}

fn write_prj(layer: &Layer<'_>, export: &mut Export) -> io::Result<()> {
    let Some(wkt) = layer.system.as_ref().and_then(MapSystem::wkt) else {
        export.warn("no .prj file is written, since the scene's coordinate system has no WKT");
        super::stale::warn_of_prj(export);
        return Ok(());
    };
    // Beside a new grid, a `.prj` belongs to another file with the same stem.
    let replaces_a_grid = export.file.exists();
    let name = export.write_side_file(".prj", wkt.as_bytes(), |_| replaces_a_grid)?;
    if Path::new(&name).file_stem() != export.file.file_stem() {
        let name = quoted(name);
        export.warn(format!(
            "another .prj file has its name, so its own is {name}"
        ));
    }
    Ok(())
}
