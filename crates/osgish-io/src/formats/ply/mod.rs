//! Reads PLY, in its ASCII and binary encodings.
//!
//! A PLY header declares elements, such as `vertex` and `face`, and the properties of each element.
//! The body then stores each element as a table. One entry of a table, such as one vertex, is a
//! *row*.
//!
//! - `header.rs` parses the declarations.
//! - `semantic.rs` decides what each property means.
//! - `body.rs` reads the body's numbers.
//! - `model.rs` collects the rows and converts them to meshes.

mod body;
mod header;
mod model;
mod semantic;

use osgish_core::{Geode, Material, Node, NodeId};

use self::body::Body;
use self::header::Header;
use self::model::Model;
use self::semantic::property_semantics;
use crate::Place;
use crate::error::Result;
use crate::files::Source;
use crate::import::Import;

/// Reads a PLY file into the import's scene as one geode, and returns the geode.
pub(crate) fn read<'a>(source: &'a mut Source<'a>, import: &mut Import) -> Result<NodeId> {
    let header = Header::read(source)?;

    // Read the rows of each element.
    let mut model = Model::new(vertex_count(&header)?);
    let mut body = Body::new(source, &header)?;
    for element in header.elements.iter().filter(|element| element.count > 0) {
        let semantics = property_semantics(element, import)?;
        // Skip an element with no properties. Its rows take up no bytes, so the loop below would
        // never reach the end of the file, and would run for the whole count, however huge.
        if semantics.is_empty() {
            continue;
        }
        for _ in 0..element.count {
            model.read_row(element, &semantics, &mut body)?;
        }
    }
    if let Some(place) = body.find_trailing_data()? {
        import.warn(
            place,
            "the file has more data than its header declares; the extra data is skipped",
        );
    }

    // Build the nodes.
    let geode = new_geode(&header, import);
    let geode = import.scene.insert(geode);
    for mesh in model.into_meshes(import)? {
        let geometry = mesh.build(&Place::File, import)?;
        import
            .scene
            .add(geode, geometry)
            .expect("a geode can hold a drawable");
    }
    Ok(geode)
}

/// Returns the count of the header's `vertex` element, which must be declared exactly once.
fn vertex_count(header: &Header) -> Result<u32> {
    let mut declarations = header
        .elements
        .iter()
        .filter(|element| element.name == b"vertex");
    let (Some(element), None) = (declarations.next(), declarations.next()) else {
        let place = Place::Line(header.line_count);
        return Err(place.malformed("the header must have exactly one `element vertex` line"));
    };
    u32::try_from(element.count).map_err(|_| element.place.too_large("too many vertices"))
}

/// Creates the file's geode, with the first texture that the header names.
fn new_geode(header: &Header, import: &mut Import) -> Node {
    let geode = Node::new(Geode::new());
    let [(place, name), other_textures @ ..] = &header.texture_names[..] else {
        return geode;
    };
    for (place, name) in other_textures {
        import.record_unused_file(name);
        import.warn(place.clone(), "textures after the first are skipped");
    }
    let name = import.decode_name(place.clone(), name);
    let texture = import.named_texture(place.clone(), &name);
    geode.with_material(Material::new().with_texture(texture))
}
