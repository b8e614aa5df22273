//! Builds a coordinate system node from a textual definition.

use osgish_core::CoordinateSystem;

/// Returns a coordinate system with this definition.
///
/// The definition's format is inferred from its text: well-known text (WKT), a PROJ4 string, or an
/// authority's code such as `EPSG:4326`.
pub(crate) fn from_definition(definition: &str) -> CoordinateSystem {
    let format = match definition.split_once(':') {
        _ if definition.contains('[') => "WKT",
        _ if definition.starts_with('+') => "PROJ4",
        Some((authority, _)) => authority,
        None => "",
    };
    CoordinateSystem::new().with_definition(format, definition)
}
