//! A viewshed as a grid that lies on its source in a GIS.

mod esri_ascii;
mod geotiff;
mod stale;

use std::io::{self, Write};
use std::path::Path;
use std::ptr;

use osgish_core::internal::top_coordinate_systems;
use osgish_core::{CoordinateSystem, Scene};
use osgish_intersect::internal::crs::{Crs, CrsKind, is_earth, registry};
use osgish_intersect::terrain::{Coordinates, Raster, Viewshed, Visibility};

use super::geotiff::Keys;
use super::wkt::{self, WGS84_CODE};
use crate::export::{Export, export_file, outside_source};
use crate::files::lowercase_extension;
use crate::files::outside::OutsideFile;
use crate::{Warning, WriteError};

const HIDDEN: u8 = 0;
const SEEN: u8 = 1;
const NO_DATA: u8 = 255;

/// A viewshed on the map.
struct Layer<'a> {
    viewshed: &'a Viewshed,
    /// In the map's coordinates.
    raster: Raster,
    system: Option<MapSystem>,
    /// The keys of the GeoTIFF that the scene was read from.
    source_keys: Option<&'a Keys>,
}

/// A coordinate system, in a form that other programs read.
enum MapSystem {
    Geographic(u16),
    Projected(u16),
    Wkt(String),
}

/// Writes a viewshed of `scene` as a GeoTIFF (`.tif`, `.tiff`) or an ESRI grid (`.asc`, with a `.prj`
/// beside it), and returns what the format could not hold. A cell has 1 if it is seen, 0 if it is
/// hidden, and else the no-data value 255.
///
/// The grid is in the coordinate system of the scene's root, so that it lies on the scene's own
/// file in a GIS. On a globe it is in degrees.
///
/// An `.aux.xml`, `.ovr` or `.msk` that an older grid of that name has left is renamed to end in `.old`,
/// since a GIS would apply it to the new one.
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
    let write: fn(&Layer<'_>, &mut dyn Write, &mut Export) -> _ = match &*lowercase_extension(file)
    {
        "tif" | "tiff" => geotiff::write,
        "asc" => esri_ascii::write,
        _ => {
            let cause = "a viewshed's grid is written only as .tif, .tiff or .asc";
            let error = io::Error::new(io::ErrorKind::Unsupported, cause);
            return Err(WriteError::new(file, error));
        }
    };
    let mut warnings = export_file(scene, file, |sink, export| {
        let mut layer = Layer::new(viewshed, scene);
        if let Some(outside) = outside_system(scene) {
            export.warn(outside.to_string());
            layer.system = None;
            layer.source_keys = None;
        }
        write(&layer, sink, export)
    })?;
    warnings.extend(stale::set_side_files_aside(file));
    Ok(warnings)
}

/// Returns the file outside the scene's folder that its coordinate system may have come from.
fn outside_system(scene: &Scene) -> Option<&OutsideFile> {
    let [top] = top_coordinate_systems(scene)[..] else {
        return None;
    };
    let mut nodes = scene.root_node().descendants();
    let node = nodes.find(|node| {
        node.coordinate_system()
            .is_some_and(|own| ptr::eq(own, top))
    })?;
    outside_source(node)
}

impl<'a> Layer<'a> {
    fn new(viewshed: &'a Viewshed, scene: &'a Scene) -> Self {
        let blank = CoordinateSystem::new();
        let nodes = top_coordinate_systems(scene);
        let node = if let [node] = nodes[..] { node } else { &blank };
        let mut raster = viewshed.raster().clone();
        if viewshed.coordinates() == Coordinates::Scene {
            raster = raster.transformed(node.origin().xy(), node.scale().xy());
        }
        Self {
            viewshed,
            raster,
            system: MapSystem::new(node, viewshed),
            source_keys: scene.root_node().data(),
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

impl MapSystem {
    fn new(node: &CoordinateSystem, viewshed: &Viewshed) -> Option<Self> {
        let crs = Crs::from_node(node);
        let is_globe = matches!(crs.kind, CrsKind::Topocentric(_) | CrsKind::Geocentric);
        let globe = node.ellipsoid().or(is_globe.then_some(crs.ellipsoid));
        if let Some(globe) = globe.filter(|_| viewshed.is_lonlat()) {
            let radius = globe.equator_radius();
            if is_earth(radius) {
                return Some(Self::Geographic(WGS84_CODE));
            }
            let inverse_flattening = Some(radius / (radius - globe.polar_radius()));
            let inverse_flattening = inverse_flattening.filter(|inverse| inverse.is_finite());
            let spheroid = [radius, inverse_flattening.unwrap_or(0.0)];
            return Some(Self::Wkt(wkt::geographic("unknown", spheroid, &[], 0.0)));
        }
        let definition = node.definition().trim();
        let written_code = || {
            definition
                .strip_prefix("EPSG:")?
                .split('+')
                .next()?
                .parse()
                .ok()
        };
        match (crs.epsg_code.or_else(written_code), crs.kind) {
            (Some(code), CrsKind::Geographic) => Some(Self::Geographic(code)),
            (Some(code), _) => Some(Self::Projected(code)),
            // Never by the code at its end, which surveys keep when they move the meridian.
            _ => definition
                .contains('[')
                .then(|| Self::Wkt(definition.into())),
        }
    }

    fn wkt(&self) -> Option<&str> {
        match self {
            Self::Geographic(code) | Self::Projected(code) => registry::wkt1(*code),
            Self::Wkt(text) => Some(text),
        }
    }

    fn keys(&self) -> Option<Keys> {
        match self {
            Self::Geographic(code) => Some(Keys::from_geographic_code(*code)),
            Self::Projected(code) => Some(Keys::from_projected_code(*code)),
            Self::Wkt(text) => Keys::from_wkt(text),
        }
    }
}
