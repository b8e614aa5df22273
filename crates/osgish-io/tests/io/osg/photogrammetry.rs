//! Tests of reading a photogrammetry model: a folder of `.osgb` tiles with a `metadata.xml` that
//! gives their spatial reference system (SRS) and origin.
//!
//! Each tile has its own folder, and the tile's root file has the same name as that folder.

use std::fs;

use osgish_core::Lighting;
use osgish_io::read;
use tempfile::TempDir;

use super::linked_files::write_osgt_files;
use crate::{assert_single_warning, read_error, surfaces_at, warnings};

pub(super) const METADATA: &str = r#"<?xml version="1.0" encoding="utf-8"?>
<ModelMetadata version="1">
  <!--Spatial Reference System-->
  <SRS>ENU:22.5,114.25</SRS>
  <SRSOrigin>501027.524, 2488718.808,0</SRSOrigin>
</ModelMetadata>"#;

/// Writes a model whose files each contain one triangle at the origin. Each entry of `metadata`
/// describes one `metadata.xml`: its folder, its SRS and its origin.
fn write_model(files: &[&str], metadata: &[(&str, &str, &str)]) -> TempDir {
    let files: Vec<_> = files.iter().map(|&name| (name, "@".to_owned())).collect();
    let folder = write_osgt_files(&files);
    for (subfolder, srs, origin) in metadata {
        let xml = format!(
            "<ModelMetadata><SRS>{srs}</SRS><SRSOrigin>{origin}</SRSOrigin></ModelMetadata>"
        );
        fs::write(folder.path().join(subfolder).join("metadata.xml"), xml).unwrap();
    }
    folder
}

#[test]
fn a_folder_of_tiles_is_one_scene_that_is_georeferenced_by_its_metadata() {
    let files = [
        "data/Tile_+001/TILE_+001.OSGB",
        "data/Tile_+000/Tile_+000.osgb",
        "data/Tile_+002/other",
    ];
    let folder = write_model(&files, &[]);
    let without_metadata = read(folder.path()).unwrap();
    assert!(warnings(&without_metadata)[0].contains("there is no metadata.xml"));

    let metadata_path = folder.path().join("Metadata.xml");
    fs::write(&metadata_path, METADATA).unwrap();

    for path in [folder.path(), &metadata_path] {
        let file = read(path).unwrap();

        assert_eq!(
            surfaces_at(&file.scene, 0.25, 0.25),
            ["Tile_+000@0", "Tile_+001@0"]
        );
        assert_single_warning(&file, "Tile_+002.osgb");

        let root = file.scene.root_node();
        let system = root.coordinate_system().unwrap();
        assert_eq!(system.format(), "ENU");
        assert_eq!(system.definition(), "ENU:22.5,114.25");
        assert_eq!(system.origin(), [501_027.524, 2_488_718.808, 0.0].into());
        assert_eq!(root.material().unwrap().lighting(), Some(Lighting::Unlit));
    }
}

#[test]
fn bad_metadata_is_an_error_that_gives_the_cause() {
    let cases = [
        (METADATA.replace(",0<", "<"), "a.xml:5: expected x,y,z"),
        (METADATA.replace("</SRS>", ""), "a.xml:6: not valid XML"),
        (METADATA.into(), "a.xml: there is no tile"),
    ];
    for (xml, cause) in cases {
        assert!(read_error("a.xml", xml).starts_with(cause), "{cause}");
    }
}

#[test]
fn only_the_root_files_of_tile_folders_at_most_two_levels_deep_are_read() {
    let files = [
        "BlockA/BlockA.osgb",
        "BlockA/BlockA_L20.osgb",
        "Data/Data.osgb",
        "Data/T1/T1.osgb",
        "Data/backup/notes.txt",
        "Data2/T2/T2.osgb",
        "Model.osgb",
        "old/run/T3/T3.osgb",
    ];
    let folder = write_model(&files, &[("", "EPSG:32633", "1,2,3")]);

    let file = read(folder.path()).unwrap();

    assert_eq!(
        surfaces_at(&file.scene, 0.25, 0.25),
        ["BlockA@0", "T1@0", "T2@0"]
    );
    assert_eq!(file.warnings, []);
}

#[test]
fn a_tile_without_its_root_file_gives_a_warning() {
    let folder = write_model(
        &["A/A.osgb", "B/B_L20.osgb"],
        &[("", "EPSG:32633", "1,2,3")],
    );

    let file = read(folder.path()).unwrap();

    assert_single_warning(&file, "B.osgb");
}

#[test]
fn a_subfolder_with_its_own_origin_is_translated_unless_its_srs_differs() {
    let files = ["Data/A/A.osgb", "East/Data/B/B.osgb", "Other/C/C.osgb"];
    let metadata = [
        ("", "EPSG:32633", "1000,2000,10"),
        ("East", "EPSG:32633", "1040,2000,13"),
        ("Other", "EPSG:32634", "1000,2000,10"),
    ];
    let folder = write_model(&files, &metadata);

    let file = read(folder.path()).unwrap();

    assert_eq!(surfaces_at(&file.scene, 0.25, 0.25), ["A@0"]);
    assert_eq!(surfaces_at(&file.scene, 40.25, 0.25), ["B@3"]);
    assert_single_warning(&file, "\"Other\" is left out");
}

#[test]
fn an_origin_in_degrees_gives_an_east_north_up_frame() {
    let folder = write_model(&["A/A.osgb"], &[("", "EPSG:4326", "114.25,22.5,30")]);

    let scene = read(folder.path()).unwrap().scene;

    let system = scene.root_node().coordinate_system().unwrap();
    assert_eq!(system.definition(), "ENU:22.5,114.25");
    assert_eq!(system.origin(), [0.0, 0.0, 30.0].into());
}

#[test]
fn a_folder_without_tiles_or_metadata_is_an_error() {
    let folder = write_model(&["loose.osgb"], &[]);

    let message = read(folder.path()).unwrap_err().to_string();

    assert!(message.contains("no metadata.xml and no tile"), "{message}");
}
