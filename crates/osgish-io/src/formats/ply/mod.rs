//! PLY, as text or binary. `header.rs` reads what tables there are, `role.rs` says what their
//! columns mean, `body.rs` gives their numbers, and `model.rs` makes meshes of those.

mod body;
mod header;
mod model;
mod role;

use osgish_core::{Geode, Material, Node, NodeId};

use self::body::Body;
use self::header::Header;
use self::model::Model;
use crate::Place;
use crate::error::Result;
use crate::files::Source;
use crate::import::Import;

pub(crate) fn read<'a>(source: &'a mut Source<'a>, import: &mut Import) -> Result<NodeId> {
    let header = Header::read(source)?;
    let mut model = Model::new(vertex_count(&header)?);
    let mut body = Body::new(source, &header)?;
    for element in header.elements.iter().filter(|element| element.count > 0) {
        let roles = role::roles(element, import)?;
        // Rows with no properties take no bytes, so the file's length would not end them.
        if !roles.is_empty() {
            (0..element.count).try_for_each(|_| model.read_row(element, &roles, &mut body))?;
        }
    }
    if let Some(place) = body.surplus()? {
        import.warn(
            place,
            "what follows the rows that the header counts is skipped",
        );
    }
    let geode = geode(&header, import);
    let geode = import.scene.insert(geode);
    for mesh in model.into_meshes(import)? {
        let geometry = mesh.build(&Place::File, import)?;
        let added = import.scene.add(geode, geometry);
        added.expect("a geode holds drawables");
    }
    Ok(geode)
}

fn vertex_count(header: &Header) -> Result<u32> {
    let mut tables = header.elements.iter().filter(|it| it.name == b"vertex");
    match (tables.next(), tables.next()) {
        (Some(only), None) => {
            (only.count.try_into()).map_err(|_| only.place.too_large("too many vertices"))
        }
        _ => Err(Place::Line(header.lines).malformed("the header must have one element vertex")),
    }
}

fn geode(header: &Header, import: &mut Import) -> Node {
    let geode = Node::new(Geode::new());
    let [(place, name), others @ ..] = &header.texture_names[..] else {
        return geode;
    };
    for (place, name) in others {
        import.record_unused_file(name);
        import.warn(place.clone(), "textures after the first are skipped");
    }
    let name = import.decode_name(place.clone(), name);
    geode.with_material(Material::new().with_texture(import.named_texture(place.clone(), &name)))
}
