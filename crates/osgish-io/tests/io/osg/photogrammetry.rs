//! A survey's folder.

use std::fs;

use osgish_core::{Lighting, NodeKind};

use super::text::osgt_file;
use crate::{read_error, surfaces_at, warnings};

pub(super) const METADATA: &str = r#"<?xml version="1.0" encoding="utf-8"?>
<ModelMetadata version="1">
  <!--Spatial Reference System-->
  <SRS>ENU:22.5,114.25</SRS>
  <SRSOrigin>501027.524, 2488718.808,0</SRSOrigin>
</ModelMetadata>"#;

#[test]
fn a_folder_is_one_scene_that_knows_where_it_lies() {
    let folder = tempfile::tempdir().unwrap();
    for (tile, name) in [
        ("Tile_+001", "TILE_+001.OSGB"),
        ("Tile_+000", "Tile_+000.osgb"),
        ("Tile_+002", "other"),
    ] {
        fs::create_dir_all(folder.path().join("data").join(tile)).unwrap();
        fs::write(
            folder.path().join("data").join(tile).join(name),
            osgt_file("@"),
        )
        .unwrap();
    }
    let bare = osgish_io::read(folder.path()).unwrap();
    assert!(warnings(&bare)[0].contains("there is no metadata.xml"));

    let metadata = folder.path().join("Metadata.xml");
    fs::write(&metadata, METADATA).unwrap();
    for path in [folder.path(), &metadata] {
        let read = osgish_io::read(path).unwrap();
        assert_eq!(
            surfaces_at(&read.scene, 0.25, 0.25),
            ["Tile_+000@0", "Tile_+001@0"]
        );
        assert!(matches!(&warnings(&read)[..], [it] if it.contains("Tile_+002.osgb")));
        let root = read.scene.root_node();
        let NodeKind::CoordinateSystem(system) = root.kind() else {
            panic!("{}", root.tree());
        };
        assert_eq!(
            (system.format(), system.definition()),
            ("ENU", "ENU:22.5,114.25")
        );
        assert_eq!(system.origin(), [501_027.524, 2_488_718.808, 0.0].into());
        assert_eq!(root.material().unwrap().lighting(), Some(Lighting::Unlit));
    }
}

#[test]
fn a_fault_in_the_metadata_is_named() {
    let cases = [
        (METADATA.replace(",0<", "<"), "a.xml:5: expected x,y,z"),
        (METADATA.replace("</SRS>", ""), "a.xml:6: not sound XML"),
        (METADATA.into(), "a.xml: there is no tile"),
    ];
    for (xml, cause) in cases {
        assert!(read_error("a.xml", xml).starts_with(cause), "{cause}");
    }
}

/// Writes tiles that each have one triangle at the origin, and metadata files with an SRS and an origin.
fn survey(tiles: &[&str], metadata: &[(&str, &str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for tile in tiles {
        let path = folder.path().join(tile);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, osgt_file("@")).unwrap();
    }
    for (place, system, origin) in metadata {
        let xml = format!(
            "<ModelMetadata><SRS>{system}</SRS><SRSOrigin>{origin}</SRSOrigin></ModelMetadata>"
        );
        fs::write(folder.path().join(place).join("metadata.xml"), xml).unwrap();
    }
    folder
}

#[test]
fn tiles_are_read_in_the_folder_and_one_level_down_and_nothing_beside_them() {
    let tiles = [
        "BlockA/BlockA.osgb",
        "BlockA/BlockA_L20.osgb",
        "Data/Data.osgb",
        "Data/T1/T1.osgb",
        "Data/backup/notes.txt",
        "Data2/T2/T2.osgb",
        "Model.osgb",
        "old/run/T3/T3.osgb",
    ];
    let folder = survey(&tiles, &[("", "EPSG:32633", "1,2,3")]);
    let read = osgish_io::read(folder.path()).unwrap();
    assert_eq!(
        surfaces_at(&read.scene, 0.25, 0.25),
        ["BlockA@0", "T1@0", "T2@0"]
    );
    assert_eq!(read.warnings, []);
}

#[test]
fn a_block_that_has_lost_its_top_file_is_a_warning() {
    let folder = survey(
        &["A/A.osgb", "B/B_L20.osgb"],
        &[("", "EPSG:32633", "1,2,3")],
    );
    let read = osgish_io::read(folder.path()).unwrap();
    assert!(matches!(&warnings(&read)[..], [warning] if warning.contains("B.osgb")));
}

#[test]
fn a_folder_with_its_own_metadata_is_moved_or_left_out() {
    let tiles = ["Data/A/A.osgb", "East/Data/B/B.osgb", "Other/C/C.osgb"];
    let metadata = [
        ("", "EPSG:32633", "1000,2000,10"),
        ("East", "EPSG:32633", "1040,2000,13"),
        ("Other", "EPSG:32634", "1000,2000,10"),
    ];
    let folder = survey(&tiles, &metadata);
    let read = osgish_io::read(folder.path()).unwrap();
    assert_eq!(surfaces_at(&read.scene, 0.25, 0.25), ["A@0"]);
    assert_eq!(surfaces_at(&read.scene, 40.25, 0.25), ["B@3"]);
    assert!(matches!(&warnings(&read)[..], [warning] if warning.contains("\"Other\" is left out")));
}

#[test]
fn an_origin_in_degrees_is_that_of_a_tangent_plane() {
    let folder = survey(&["A/A.osgb"], &[("", "EPSG:4326", "114.25,22.5,30")]);
    let read = osgish_io::read(folder.path()).unwrap();
    let system = read.scene.root_node().coordinate_system().unwrap();
    assert_eq!(system.definition(), "ENU:22.5,114.25");
    assert_eq!(system.origin(), [0.0, 0.0, 30.0].into());
}

#[test]
fn a_folder_with_no_tile_is_refused() {
    let folder = survey(&["loose.osgb"], &[]);
    let error = osgish_io::read(folder.path()).unwrap_err().to_string();
    assert!(error.contains("no metadata.xml and no tile"), "{error}");
}
