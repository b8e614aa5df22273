//! Prepares a viewshed (a map of what an observer can see) for the writers: its cell values, its
//! position on the map and its coordinate reference system (CRS).

use osgish_core::internal::top_coordinate_systems;
use osgish_core::{CoordinateSystem, Ellipsoid, Scene};
use osgish_intersect::internal::crs::{Crs, CrsKind, is_earth, registry};
use osgish_intersect::terrain::{Coordinates, Raster, Viewshed, Visibility};

use crate::formats::elevation::geotiff::GeoKeys;
use crate::formats::elevation::wkt::{self, Spheroid, WGS84_CODE};

const HIDDEN_VALUE: u8 = 0;
const VISIBLE_VALUE: u8 = 1;
pub(super) const NO_DATA_VALUE: u8 = 255;

/// A viewshed with its georeference.
pub(super) struct ViewshedLayer<'a> {
    viewshed: &'a Viewshed,
    /// The positions of the cells, in map coordinates.
    pub(super) raster: Raster,
    pub(super) crs: Option<OutputCrs>,
    /// If the scene was read from a GeoTIFF, that file's description of its CRS.
    pub(super) source_geokeys: Option<&'a GeoKeys>,
}

impl<'a> ViewshedLayer<'a> {
    pub(super) fn new(viewshed: &'a Viewshed, scene: &'a Scene) -> Self {
        let undefined_system = CoordinateSystem::new();
        let system = source_system(viewshed, scene).unwrap_or(&undefined_system);
        let mut raster = viewshed.raster().clone();
        if viewshed.coordinates() == Coordinates::Scene {
            raster = raster.transformed(system.origin().xy(), system.scale().xy());
        }
        Self {
            viewshed,
            raster,
            crs: OutputCrs::new(system, viewshed),
            source_geokeys: scene.root_node().data(),
        }
    }

    /// Returns the number to write for a cell.
    #[inline]
    pub(super) fn value(&self, column: usize, row: usize) -> u8 {
        match self.viewshed.visibility(column, row) {
            Some(Visibility::Seen) => VISIBLE_VALUE,
            Some(_) => HIDDEN_VALUE,
            None => NO_DATA_VALUE,
        }
    }

    /// Returns whether the raster is rotated or sheared relative to the map's axes.
    pub(super) fn is_rotated(&self) -> bool {
        let steps = self.raster.steps();
        steps.m12 != 0.0 || steps.m21 != 0.0
    }
}

/// Returns the coordinate system that a viewshed's positions refer to: the globe's for longitudes
/// and latitudes, and otherwise the scene's top-level system, if it has exactly one.
pub(super) fn source_system<'a>(
    viewshed: &Viewshed,
    scene: &'a Scene,
) -> Option<&'a CoordinateSystem> {
    let globe = scene.globe().filter(|_| viewshed.is_lonlat());
    let globe_system = globe.and_then(|globe| scene.node(globe.node()).ok()?.coordinate_system());
    match (globe_system, &top_coordinate_systems(scene)[..]) {
        (Some(system), _) | (None, &[system]) => Some(system),
        _ => None,
    }
}

/// A CRS in a form that other programs can read.
pub(super) enum OutputCrs {
    /// The EPSG code of a geographic CRS.
    Geographic(u16),
    /// The EPSG code of a projected CRS.
    Projected(u16),
    Wkt(String),
}

impl OutputCrs {
    /// Returns the CRS of a viewshed's raster, or `None` if it has neither an EPSG code nor
    /// well-known text (WKT).
    fn new(system: &CoordinateSystem, viewshed: &Viewshed) -> Option<Self> {
        let crs = Crs::from_node(system);
        let is_cartesian_3d = matches!(crs.kind, CrsKind::Topocentric(_) | CrsKind::Geocentric);
        let globe = system
            .ellipsoid()
            .or(is_cartesian_3d.then_some(crs.ellipsoid));
        if let Some(ellipsoid) = globe
            && viewshed.is_lonlat()
        {
            return Some(Self::from_ellipsoid(ellipsoid));
        }

        let definition = system.definition().trim();
        match crs.epsg_code.or_else(|| parse_epsg_code(definition)) {
            Some(code) if crs.kind == CrsKind::Geographic => Some(Self::Geographic(code)),
            Some(code) => Some(Self::Projected(code)),
            // WKT is copied whole. The EPSG code at its end cannot be trusted, because surveyors
            // often change the central meridian and leave the code as it was.
            None if definition.contains('[') => Some(Self::Wkt(definition.into())),
            None => None,
        }
    }

    /// Returns the CRS of longitude and latitude on an ellipsoid. Any ellipsoid of about the
    /// Earth's size gives WGS84.
    fn from_ellipsoid(ellipsoid: Ellipsoid) -> Self {
        let radius = ellipsoid.equator_radius();
        if is_earth(radius) {
            return Self::Geographic(WGS84_CODE);
        }
        let inverse_flattening = radius / (radius - ellipsoid.polar_radius());
        let is_sphere = !inverse_flattening.is_finite();
        let spheroid = Spheroid {
            semi_major_axis: radius,
            inverse_flattening: if is_sphere { 0.0 } else { inverse_flattening },
        };
        Self::Wkt(wkt::geographic("unknown", spheroid, &[], 0.0))
    }

    /// Returns the CRS as WKT, or `None` if the built-in EPSG registry has no WKT 1 for its code.
    pub(super) fn to_wkt(&self) -> Option<&str> {
        match self {
            Self::Geographic(code) | Self::Projected(code) => registry::wkt1(*code),
            Self::Wkt(text) => Some(text),
        }
    }

    /// Returns the CRS as GeoKeys, or `None` if its WKT is too long for a key.
    pub(super) fn to_geokeys(&self) -> Option<GeoKeys> {
        match self {
            Self::Geographic(code) => Some(GeoKeys::from_geographic_code(*code)),
            Self::Projected(code) => Some(GeoKeys::from_projected_code(*code)),
            Self::Wkt(text) => GeoKeys::from_wkt(text),
        }
    }
}

/// Returns the first code in a definition such as `EPSG:25832` or `EPSG:25832+7837`. Any second
/// code is for the heights. The code need not be in the built-in EPSG registry.
fn parse_epsg_code(definition: &str) -> Option<u16> {
    let codes = definition.strip_prefix("EPSG:")?;
    codes.split('+').next()?.parse().ok()
}
