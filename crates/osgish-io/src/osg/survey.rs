//! A photogrammetry survey: `metadata.xml`, and `Data/NAME/NAME.osgb` for each tile.

use std::fs;
use std::path::PathBuf;

use nalgebra::Point3;
use osgish_core::{CoordinateSystem, Lighting, Material, Node, NodeId};
use roxmltree::Document;

use crate::Place;
use crate::error::{Result, quoted};
use crate::import::Import;
use crate::linked::{Link, Need};
use crate::source::{Source, read_whole};
use crate::text::{decoded, parsed};

/// Reads `metadata.xml`. Its tiles are loaded as any linked files are.
pub(crate) fn read_survey<'a>(source: &'a mut Source<'a>, import: &mut Import) -> Result<NodeId> {
    let system = coordinate_system(&decoded(&read_whole(source)?).0, import)?;
    // The textures are photographs, with their own light and shade.
    let unlit = Material::new().with_lighting(Lighting::Unlit);
    let root = import.scene.insert(Node::new(system).with_material(unlit));
    let tiles = tiles(import)?;
    if tiles.is_empty() {
        return Err(Place::File.malformed("there is no tile beside it, as Data/NAME/NAME.osgb"));
    }
    import.count_links(&Place::File, tiles.len())?;
    for (name, file) in tiles {
        let link = Link::to(file, Need::Immediate, Place::File, import);
        let tile = import.external(link, None);
        let scene = &mut import.scene;
        (scene.link(root, tile).and_then(|()| scene.node_mut(tile)))
            .map(|mut tile| tile.set_name(name))
            .expect("the root is a group");
    }
    Ok(root)
}

fn coordinate_system(xml: &str, import: &mut Import) -> Result<CoordinateSystem> {
    let document = Document::parse(xml).map_err(|error| {
        let cause = format!("not sound XML: {}", error.to_string().escape_debug());
        Place::Line(error.pos().row.into()).malformed(cause)
    })?;
    let mut element = |name| {
        let found = document.descendants().find(|node| node.has_tag_name(name));
        if found.is_none() {
            import.warn(Place::File, format!("there is no {name}"));
        }
        found.map(|node| (node.text().unwrap_or_default().trim(), node.range().start))
    };
    let (definition, _) = element("SRS").unwrap_or_default();
    let format = match definition.split_once(':') {
        _ if definition.contains('[') => "WKT",
        _ if definition.starts_with('+') => "PROJ4",
        Some((authority, _)) => authority,
        None => "",
    };
    let system = CoordinateSystem::new().with_definition(format, definition);
    let Some((origin, offset)) = element("SRSOrigin") else {
        return Ok(system);
    };
    let finite = |number: &str| parsed(number.trim().as_bytes()).filter(|x: &f64| x.is_finite());
    match Vec::from_iter(origin.split(',').map(finite))[..] {
        [Some(x), Some(y), Some(z)] => Ok(system.with_origin(Point3::new(x, y, z))),
        _ => Err(
            Place::Line(document.text_pos_at(offset).row.into()).malformed(format!(
                "expected x,y,z as the SRSOrigin, found {}",
                quoted(origin)
            )),
        ),
    }
}

/// The name and top file of each tile, in the order of their names.
fn tiles(import: &mut Import) -> Result<Vec<(String, PathBuf)>> {
    let data = import.locator.locate(&import.file, &["Data"]);
    let mut tiles = Vec::new();
    for entry in data
        .is_dir()
        .then(|| fs::read_dir(&data))
        .transpose()?
        .into_iter()
        .flatten()
    {
        let folder = entry?.path();
        let name = folder
            .file_name()
            .map_or(&[][..], |name| name.as_encoded_bytes());
        let (name, _) = decoded(name);
        // Hidden folders are those of other programs.
        if folder.is_dir() && !name.starts_with('.') {
            let file = format!("{name}.osgb");
            tiles.push((name, import.locator.locate(&folder.join(&file), &[&file])));
        }
    }
    tiles.sort();
    Ok(tiles)
}
