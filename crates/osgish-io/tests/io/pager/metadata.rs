//! Tests that a pager lists the same descriptions and values as the fully loaded scene.

use std::fs;
use std::path::{Path, PathBuf};

use osgish_core::{External, Group, Node, NodeId, Scene};
use osgish_io::Pager;

use super::TiledTerrain;
use super::motion::{link, save};

/// Writes a file whose only node has a name and a value.
fn write_model(folder: &Path, name: &str) -> PathBuf {
    let path = folder.join(name).with_extension("gltf");
    let nodes = format!(r#""nodes": [{{"name": "{name}", "extras": {{"kind": "{name}"}}}}]"#);
    let header = r#""asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}]"#;
    fs::write(&path, format!("{{{header}, {nodes}}}")).unwrap();
    path
}

fn add_group(scene: &mut Scene, name: &str, mask: u32) -> NodeId {
    let node = Node::new(Group::new()).with_name(name).with_mask(mask);
    scene.add(scene.root(), node).unwrap()
}

#[test]
fn linked_files_are_listed_depth_first_and_once() {
    let folder = tempfile::tempdir().unwrap();
    let [house, lamp, well] =
        ["house", "lamp", "well"].map(|name| write_model(folder.path(), name));

    let mut street = Scene::new();
    let plot = add_group(&mut street, "plot", !0);
    street.add(plot, link(&house, 1.0)).unwrap();
    street.add(street.root(), External::new(lamp)).unwrap();
    let street = save(&street, folder.path().join("street.osgb"));

    let mut town = Scene::new();
    let north = add_group(&mut town, "north", 0);
    town.add(north, link(&street, 1.0)).unwrap();
    let south = add_group(&mut town, "south", !0);
    town.add(south, External::new(house)).unwrap();
    town.link(south, north).unwrap();
    town.add(south, link(&well, 1.0)).unwrap();
    let town = save(&town, folder.path().join("town.osgb"));

    let expected = Pager::metadata_of(&osgish_io::read(&town).unwrap().scene);
    let paths: Vec<&str> = expected.iter().map(|(path, _)| path.as_str()).collect();
    assert_eq!(paths, ["north/plot/house", "north/lamp", "south/well"]);

    let pager = Pager::open(&town, 0).unwrap();
    assert_eq!(pager.metadata(), expected);
    pager.census(|_| {});
    assert_eq!(pager.metadata(), expected);
}

#[test]
fn files_without_metadata_are_not_read_again_after_a_census() {
    let terrain = TiledTerrain::new(0);
    let pager = terrain.open_pager(0);
    pager.census(|_| {});
    let reads = pager.reads();

    assert_eq!(pager.metadata(), []);
    assert_eq!(pager.reads(), reads);
}
