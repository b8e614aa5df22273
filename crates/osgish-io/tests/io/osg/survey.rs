//! A survey's folder.

use std::fs;

use osgish_core::{Lighting, NodeKind};

use super::text::file;
use crate::{refusal, surfaces, warnings};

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
        fs::write(folder.path().join("data").join(tile).join(name), file("@")).unwrap();
    }
    let error = osgish_io::read(folder.path()).unwrap_err();
    assert!(error.to_string().contains("metadata.xml"), "{error}");

    let metadata = folder.path().join("Metadata.xml");
    fs::write(&metadata, METADATA).unwrap();
    for path in [folder.path(), &metadata] {
        let read = osgish_io::read(path).unwrap();
        assert_eq!(
            surfaces(&read.scene, 0.25, 0.25),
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
        assert!(refusal("a.xml", xml).starts_with(cause), "{cause}");
    }
}
