//! Coordinate system nodes for the definitions that files give as text.

use osgish_core::CoordinateSystem;

/// Returns a node with a definition, and with the name of the format that the definition has.
pub(crate) fn node(definition: &str) -> CoordinateSystem {
    let format = match definition.split_once(':') {
        _ if definition.contains('[') => "WKT",
        _ if definition.starts_with('+') => "PROJ4",
        Some((authority, _)) => authority,
        None => "",
    };
    CoordinateSystem::new().with_definition(format, definition)
}

/// Returns the warning for a format that cannot hold a node's place, if the node has one.
pub(crate) fn lost_place(system: &CoordinateSystem) -> Option<String> {
    let blank = CoordinateSystem::new();
    let [x, y, z] = system.origin().into();
    if system.scale() != blank.scale() {
        let [east, north, _] = system.scale().into();
        Some(format!(
            "the coordinate system is left out: the scene's origin was at {x},{y},{z}, \
             and its units of x and y were {east} and {north} degrees"
        ))
    } else if system.origin() != blank.origin() {
        Some(format!(
            "the coordinate system is left out: the scene's origin was at {x},{y},{z}"
        ))
    } else {
        (*system != blank).then(|| "the coordinate system is left out".into())
    }
}
