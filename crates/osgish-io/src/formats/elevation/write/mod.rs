//! Writes a viewshed (a map of what an observer can see) as a georeferenced raster, so that a GIS
//! can overlay it on the terrain.

mod esri_ascii;
mod geotiff;
mod layer;
mod stale_sidecars;

use std::io::{self, Write};
use std::path::Path;
use std::ptr;

use osgish_core::Scene;
use osgish_intersect::terrain::Viewshed;

use layer::{ViewshedLayer, source_system};

use crate::export::{Export, export_file, outside_source};
use crate::files::lowercase_extension;
use crate::files::outside::OutsideFile;
use crate::{Warning, WriteError};

type WriteFn = fn(&ViewshedLayer<'_>, &mut dyn Write, &mut Export) -> io::Result<()>;

/// Writes a viewshed of `scene` as a georeferenced raster, and returns any warnings.
///
/// The extension of `path` selects the format: `.tif` or `.tiff` for GeoTIFF, and `.asc` for an
/// ESRI ASCII grid with a `.prj` file beside it. A cell is 1 if it is visible and 0 if it is
/// hidden. A cell that has no ground, or is beyond the viewshed's radius, has the no-data value
/// 255.
///
/// The raster uses the coordinate system of the scene's root, so it lines up with the scene's
/// source file in a GIS. If the scene is a globe (its coordinate system has an ellipsoid), the
/// raster is in degrees.
///
/// An older raster of the same name may have left an `.aux.xml`, `.ovr` or `.msk` file, which a GIS
/// would wrongly apply to the new raster. Any such file is renamed by adding `.old`.
///
/// ```no_run
/// # use osgish_intersect::terrain::Lookout;
/// # use osgish_intersect::Query;
/// let scene = osgish_io::read("valley.tif")?.scene;
/// let mast = Lookout::new([630_000.0, 5_170_000.0]).with_height(30.0);
/// let viewshed = Query::new(&scene).terrain().viewshed(&mast)?;
/// osgish_io::write_viewshed(&viewshed, &scene, "seen.tif")?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// Fails if the extension is not supported, or if the file cannot be written. Writing `.asc` also
/// fails if the viewshed's grid is rotated relative to the map's axes. After any failure, an
/// existing file at `path` is left unchanged.
pub fn write_viewshed(
    viewshed: &Viewshed,
    scene: &Scene,
    path: impl AsRef<Path>,
) -> Result<Vec<Warning>, WriteError> {
    let file = path.as_ref();
    let write: WriteFn = match &*lowercase_extension(file) {
        "tif" | "tiff" => geotiff::write,
        "asc" => esri_ascii::write,
        _ => {
            let cause = "a viewshed's grid can be written only as .tif, .tiff or .asc";
            let error = io::Error::new(io::ErrorKind::Unsupported, cause);
            return Err(WriteError::new(file, error));
        }
    };

    let mut warnings = export_file(scene, file, |sink, export| {
        let mut layer = ViewshedLayer::new(viewshed, scene);
        // The coordinate system's definition is text that is copied into the output. Omit it if it
        // came from a file outside the scene's folder, because that file could be private.
        if let Some(outside_file) = outside_crs_source(viewshed, scene) {
            export.warn(outside_file.to_string());
            layer.crs = None;
            layer.source_geokeys = None;
        }
        write(&layer, sink, export)
    })?;
    warnings.extend(stale_sidecars::rename_to_backups(file));
    Ok(warnings)
}

/// Returns the file that the scene's coordinate system may have come from, if that file is outside
/// the scene's folder.
fn outside_crs_source<'a>(viewshed: &Viewshed, scene: &'a Scene) -> Option<&'a OutsideFile> {
    let source = source_system(viewshed, scene)?;
    let node = scene.root_node().descendants().find(|node| {
        node.coordinate_system()
            .is_some_and(|system| ptr::eq(system, source))
    })?;
    outside_source(node)
}
