//! A viewshed as a grid that lies on its source in a GIS.

mod esri_ascii;
mod geotiff;

use std::io::{self, Write};
use std::path::Path;

use osgish_core::internal::globe_of;
use osgish_core::{CoordinateSystem, Ellipsoid, NodeKind, Scene};
use osgish_intersect::terrain::{Raster, Viewshed, Visibility};

use super::system::{Definition, System, Units};
use crate::format::extension;
use crate::write::{Export, export};
use crate::{Warning, WriteError};

const HIDDEN: u8 = 0;
const SEEN: u8 = 1;
const NO_DATA: u8 = 255;

/// A globe whose radius is within this share of WGS84's is the Earth.
const EARTHLIKE: f64 = 0.01;

/// A viewshed on the map.
struct Layer<'a> {
    viewshed: &'a Viewshed,
    /// In the map's coordinates.
    raster: Raster,
    system: System,
}

/// Writes a viewshed of `scene` as a GeoTIFF (`.tif`, `.tiff`) or an ESRI grid (`.asc`, with a `.prj`
/// beside it), and returns what the format could not hold. A cell has 1 if it is seen, 0 if it is
/// hidden, and else the no-data value 255.
///
/// The grid is in the coordinate system of the scene's root, so that it lies on the scene's own
/// file in a GIS. On a globe it is in degrees.
///
/// ```no_run
/// # use osgish_intersect::terrain::{Lookout};
/// # use osgish_intersect::{Query};
/// let scene = osgish_io::read("valley.tif")?.scene;
/// let mast = Lookout::new([630_000.0, 5_170_000.0]).with_height(30.0);
/// let viewshed = Query::new(&scene).terrain().viewshed(&mast)?;
/// osgish_io::write_viewshed(&viewshed, &scene, "seen.tif")?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the extension is another, an ESRI grid's cells would be turned, or the file cannot be written.
/// A file that was there is then left as it was.
pub fn write_viewshed(
    viewshed: &Viewshed,
    scene: &Scene,
    path: impl AsRef<Path>,
) -> Result<Vec<Warning>, WriteError> {
    let file = path.as_ref();
    let write: fn(&Layer<'_>, &mut dyn Write, &mut Export) -> _ = match &*extension(file) {
        "tif" | "tiff" => geotiff::write,
        "asc" => esri_ascii::write,
        _ => {
            let cause = "a viewshed's grid is written only as .tif, .tiff or .asc";
            let error = io::Error::new(io::ErrorKind::Unsupported, cause);
            return Err(WriteError::new(file, error));
        }
    };
    let layer = Layer::new(viewshed, scene);
    export(scene, file, |sink, export| write(&layer, sink, export))
}

impl<'a> Layer<'a> {
    fn new(viewshed: &'a Viewshed, scene: &Scene) -> Self {
        let node = match scene.root_node().kind() {
            NodeKind::CoordinateSystem(node) => node,
            _ => &CoordinateSystem::new(),
        };
        let mut raster = viewshed.raster().clone();
        if !viewshed.is_lonlat() {
            raster = raster.mapped(node.origin().xy(), node.scale().xy());
        }
        let size = |globe: Ellipsoid| globe.equator_radius() / Ellipsoid::WGS84.equator_radius();
        let system = match globe_of(scene).filter(|_| viewshed.is_lonlat()) {
            Some(globe) if (size(globe) - 1.0).abs() < EARTHLIKE => System::WGS84,
            Some(_) => System::new(Units::Degrees, None),
            None => System {
                units: if node.is_in_degrees() {
                    Units::Degrees
                } else {
                    Units::Lengths
                },
                definition: Definition::of(node),
                keys: scene.root_node().data().cloned(),
            },
        };
        Self {
            viewshed,
            raster,
            system,
        }
    }

    fn value(&self, column: usize, row: usize) -> u8 {
        match self.viewshed.visibility(column, row) {
            Some(Visibility::Seen) => SEEN,
            Some(_) => HIDDEN,
            None => NO_DATA,
        }
    }

    /// Whether its rows do not run along x, or its columns along y.
    fn is_turned(&self) -> bool {
        let steps = self.raster.steps();
        steps.m12 != 0.0 || steps.m21 != 0.0
    }
}
