//! Reads a photogrammetry *survey*, as exported by programs such as ContextCapture and DJI Terra. A
//! survey is a folder of `.osgb` tiles, and a `metadata.xml` that gives their coordinate system.
//!
//! Each tile becomes an external node, which is loaded like any other linked file.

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

/// The explanation of what a tile is, for error messages.
const TILE_DESCRIPTION: &str = "a tile is a folder NAME that holds NAME.osgb";

/// Reads a survey, given its `metadata.xml` as the source.
pub(crate) fn read_photogrammetry<'a>(
    source: &'a mut Source<'a>,
    import: &mut Import,
) -> Result<NodeId> {
    let metadata = Metadata::parse(&read_all(source)?, import)?;
    let folder = import.file.parent().unwrap_or(&import.file).to_owned();
    let search = TileSearch::run(&folder, Some(metadata), import)?;
    if search.tiles.is_empty() {
        let cause =
            format!("there is no tile in this file's folder or one level down; {TILE_DESCRIPTION}");
        return Err(Place::File.malformed(cause));
    }
    Ok(build_scene(search, import))
}

/// Reads the folder `import.file` as a survey. The folder has no `metadata.xml` of its own.
pub(crate) fn read_photogrammetry_folder(import: &mut Import) -> Result<NodeId> {
    let search = TileSearch::run(&import.file.clone(), None, import)?;
    if search.tiles.is_empty() {
        return Err(Place::File.unsupported(format!(
            "a folder is read as a photogrammetry survey, but this one has no metadata.xml and no \
             tile; {TILE_DESCRIPTION}"
        )));
    }
    if search.metadata.is_none() {
        let message = "there is no metadata.xml, so the survey is in local coordinates";
        import.warn(Place::File, message);
    }
    Ok(build_scene(search, import))
}

/// Returns a new coordinate system node that holds one external node for each tile.
fn build_scene(search: TileSearch, import: &mut Import) -> NodeId {
    let system = search
        .metadata
        .unwrap_or_default()
        .coordinate_system(import);
    // The textures are photographs, so they already include lighting.
    let unlit = Material::new().with_lighting(Lighting::Unlit);
    let root = import.scene.insert(Node::new(system).with_material(unlit));

    for tile in search.tiles {
        let parent = if tile.offset == Vector3::zeros() {
            root
        } else {
            let translation = Transform::from_translation(tile.offset);
            import
                .scene
                .add(root, translation)
                .expect("the root can hold any node")
        };
        let external_ref =
            ExternalRef::from_path(tile.file, LoadMode::Immediate, Place::File, import);
        let external = import.insert_external(external_ref, None);

        let scene = &mut import.scene;
        scene
            .link(parent, external)
            .expect("the parent can hold any node");
        scene
            .node_mut(external)
            .expect("the external node has just been inserted")
            .set_name(tile.name);
    }
    root
}
