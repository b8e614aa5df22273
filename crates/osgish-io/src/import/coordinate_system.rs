//! Builds a coordinate system node from a textual definition.

use osgish_core::CoordinateSystem;

/// Returns a coordinate system with this definition.
///
/// The definition's format is inferred from its text: WKT, PROJ4, or an authority such as EPSG.
pub(crate) fn from_definition(definition: &str) -> CoordinateSystem {
    let format = match definition.split_once(':') {
        _ if definition.contains('[') => "WKT",
        _ if definition.starts_with('+') => "PROJ4",
        Some((authority, _)) => authority,
        None => "",
    };
    CoordinateSystem::new().with_definition(format, definition)
}
