//! Tests of what happens to a scene's georeferencing when the scene is written and read back.

use osgish_core::Scene;

use super::{
    coordinate_system, grid_scene, height_at, level_mesh_scene, lonlat_terrain, scene_terrain,
    slice_length,
};

/// Writes a scene and reads it back. Returns the new scene and the warnings from both steps.
fn round_trip(scene: &Scene, name: &str) -> (Scene, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    let write_warnings = osgish_io::write(scene, &path).unwrap();
    let file = osgish_io::read(&path).unwrap();

    let warnings = write_warnings.iter().chain(&file.warnings);
    (file.scene, warnings.map(ToString::to_string).collect())
}

/// Returns a level mesh in UTM zone 33N, at 14.2° E, 53.1° N. Its elevation is 42 feet.
fn utm_mesh() -> Scene {
    let system = coordinate_system("EPSG:32633")
        .with_origin([446_436.315_631, 5_883_693.843_78, 40.0])
        .with_height_unit(0.3048);
    level_mesh_scene(system, 50.0, 2.0)
}

#[test]
fn osg_formats_keep_the_origin_scale_and_height_unit() {
    let grid_in_degrees = grid_scene("EPSG:4326", [14.1, 53.0], 0.25, &[&[42.0; 2], &[42.0; 2]]);

    for scene in [utm_mesh(), grid_in_degrees] {
        for name in ["a.osgb", "a.osgt"] {
            let (read_back, warnings) = round_trip(&scene, name);

            assert!(
                warnings.iter().all(|warning| warning.contains("32-bit")),
                "{warnings:?}"
            );
            assert_eq!(
                read_back.root_node().coordinate_system(),
                scene.root_node().coordinate_system()
            );
            assert_eq!(
                height_at(&lonlat_terrain(&read_back), [14.2, 53.1]),
                Some(42.0)
            );
        }
    }
}

#[test]
fn other_formats_drop_the_coordinate_system_with_a_warning_that_gives_its_origin() {
    for name in ["a.glb", "a.obj"] {
        let (read_back, warnings) = round_trip(&utm_mesh(), name);

        assert!(
            warnings.concat().contains("446436.315631,5883693.84378,40"),
            "{warnings:?}"
        );
        assert!(scene_terrain(&read_back).with_lonlat().is_err());
    }
}

#[test]
fn a_geographic_scene_saved_without_its_origin_and_scale_is_measured_in_scene_units() {
    // EPSG:4326 is in degrees, but the mesh's coordinates are far too large to be degrees.
    let scene = level_mesh_scene(coordinate_system("EPSG:4326"), 40e3, 0.0);

    let terrain = scene_terrain(&scene);

    assert_eq!(slice_length(&terrain, [0.0, 0.0], [900.0, 0.0]), 900.0);
    assert_eq!(terrain.warnings().len(), 1);
    assert!(terrain.with_lonlat().is_err());
}
