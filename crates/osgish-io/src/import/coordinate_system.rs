//! Coordinate system nodes for the definitions that files give as text.

use osgish_core::CoordinateSystem;

/// Returns a node with a definition, and with the name of the format that the definition has.
pub(crate) fn from_definition(definition: &str) -> CoordinateSystem {
    let format = match definition.split_once(':') {
        _ if definition.contains('[') => "WKT",
        _ if definition.starts_with('+') => "PROJ4",
        Some((authority, _)) => authority,
        None => "",
    };
    CoordinateSystem::new().with_definition(format, definition)
}
