//! A photogrammetry survey, as ContextCapture and DJI Terra save one: a folder of tiles, and a
//! `metadata.xml` that says where they are. Its tiles are loaded as any linked files are.

mod metadata;
mod tiles;

use nalgebra::Vector3;
use osgish_core::{Lighting, Material, Node, NodeId, Transform};

use crate::Place;
use crate::error::Result;
use crate::files::{Source, read_all};
use crate::import::Import;
use crate::import::external_ref::{ExternalRef, LoadMode};
use metadata::Metadata;
use tiles::TileSearch;

const NO_TILE: &str = "a folder NAME that holds NAME.osgb";

/// Reads the survey whose `metadata.xml` is the source.
pub(crate) fn read_photogrammetry<'a>(
    source: &'a mut Source<'a>,
    import: &mut Import,
) -> Result<NodeId> {
    let metadata = Metadata::parse(&read_all(source)?, import)?;
    let folder = import.file.parent().unwrap_or(&import.file).to_owned();
    let search = TileSearch::run(&folder, Some(metadata), import)?;
    if search.tiles.is_empty() {
        let cause = format!("there is no tile beside it or one level down: {NO_TILE}");
        return Err(Place::File.malformed(cause));
    }
    build(search, import)
}

/// Reads the folder that is being imported, which has no `metadata.xml`.
pub(crate) fn read_photogrammetry_folder(import: &mut Import) -> Result<NodeId> {
    let search = TileSearch::run(&import.file.clone(), None, import)?;
    if search.tiles.is_empty() {
        return Err(Place::File.unsupported(format!(
            "a directory is read as a survey, but this has no metadata.xml and no tile: {NO_TILE}"
        )));
    }
    if search.metadata.is_none() {
        let message = "there is no metadata.xml, so the survey is in local coordinates";
        import.warn(Place::File, message);
    }
    build(search, import)
}

fn build(search: TileSearch, import: &mut Import) -> Result<NodeId> {
    let system = search.metadata.unwrap_or_default().node(import);
    // The textures are photographs, with their own light and shade.
    let unlit = Material::new().with_lighting(Lighting::Unlit);
    let root = import.scene.insert(Node::new(system).with_material(unlit));
    for tile in search.tiles {
        let mut parent = root;
        if tile.offset != Vector3::zeros() {
            let moved = import
                .scene
                .add(root, Transform::from_translation(tile.offset));
            parent = moved.expect("the root is a group");
        }
        let link = ExternalRef::from_path(tile.file, LoadMode::Immediate, Place::File, import);
        let external = import.insert_external(link, None);
        let scene = &mut import.scene;
        scene.link(parent, external).expect("the parent is a group");
        scene
            .node_mut(external)
            .expect("it was just inserted")
            .set_name(tile.name);
    }
    Ok(root)
}
