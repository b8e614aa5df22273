//! A scene's place, on its way through a file.

use super::*;

fn converted(scene: &Scene, name: &str) -> (Scene, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    let lost = osgish_io::write(scene, &path).unwrap();
    let read = osgish_io::read(&path).unwrap();
    let warnings = lost.iter().chain(&read.warnings).map(ToString::to_string);
    (read.scene, warnings.collect())
}

fn survey() -> Scene {
    let placed = system("EPSG:32633").with_origin([446_436.315_631, 5_883_693.843_78, 40.0]);
    plain(placed.with_height_unit(0.3048), 50.0, 2.0)
}

#[test]
fn osg_s_formats_keep_the_origin_the_scale_and_the_unit() {
    let in_degrees = grid("EPSG:4326", [14.1, 53.0], 0.25, &[&[42.0; 2], &[42.0; 2]]);
    for scene in [survey(), in_degrees] {
        for name in ["a.osgb", "a.osgt"] {
            let (back, warnings) = converted(&scene, name);
            assert!(
                warnings.iter().all(|warning| warning.contains("32-bit")),
                "{warnings:?}"
            );
            assert_eq!(
                back.root_node().coordinate_system(),
                scene.root_node().coordinate_system()
            );
            assert_eq!(
                height(&terrain(&back).with_lonlat().unwrap(), [14.2, 53.1]),
                Some(42.0)
            );
        }
    }
}

#[test]
fn other_formats_name_no_system_and_give_the_origin_that_is_lost() {
    for name in ["a.glb", "a.obj"] {
        let (back, warnings) = converted(&survey(), name);
        assert!(
            warnings.concat().contains("446436.315631,5883693.84378,40"),
            "{warnings:?}"
        );
        assert!(terrain(&back).with_lonlat().is_err());
    }
}

#[test]
fn a_grid_in_degrees_that_was_saved_without_its_place_is_in_plain_lengths() {
    let scene = plain(system("EPSG:4326"), 40e3, 0.0);
    let terrain = terrain(&scene);
    assert_eq!(
        terrain.slice([0.0, 0.0], [900.0, 0.0]).unwrap().length(),
        900.0
    );
    assert_eq!(terrain.warnings().len(), 1);
    assert!(terrain.with_lonlat().is_err());
}
