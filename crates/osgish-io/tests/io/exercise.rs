//! Feeds arbitrary bytes to a reader and checks the outcome. The random corruption test and the
//! fuzzer (`fuzz/read.rs`) share this file.

use std::fs;

use osgish_core::{Scene, Statistics, Texture, Update};
use osgish_intersect::{LineSegment, Query};
use osgish_io::{
    ReadError, decode_texture, read_camera_path, read_events, read_from, read_points,
    read_segments, read_sight_lines,
};

/// The triangle count at which a scene is too large to query. Skipping large scenes leaves most of
/// the running time for the readers.
const MAX_QUERIED_TRIANGLES: u64 = 1000;

/// Passes `bytes` to the reader that `name` selects, and returns whether the reader accepted them.
///
/// # Panics
/// Panics if a warning or an error contains a control character, or if querying the scene fails.
pub(crate) fn exercise(name: &str, bytes: &[u8]) -> bool {
    let outcome = match name {
        _ if name.ends_with(".csv") => exercise_table(name, bytes),
        "a.path" => read_camera_path(bytes, name).map(drop),
        "a.dds" => decode_texture(&Texture::from_bytes(bytes)).map(drop),
        "a.mtl" => exercise_material_library(bytes),
        _ => exercise_scene(name, bytes),
    };
    outcome.inspect_err(assert_printable).is_ok()
}

/// Runs every table reader, and succeeds if any of them accepts all the rows.
fn exercise_table(name: &str, bytes: &[u8]) -> Result<(), ReadError> {
    let outcomes = [
        read_segments(bytes, name).try_for_each(|row| row.map(drop)),
        read_events(bytes, name).try_for_each(|row| row.map(drop)),
        read_points(bytes, name).try_for_each(|row| row.map(drop)),
        read_sight_lines(bytes, name).try_for_each(|row| row.map(drop)),
    ];
    for outcome in &outcomes {
        if let Err(error) = outcome {
            assert_printable(error);
        }
    }
    outcomes.into_iter().reduce(Result::or).unwrap()
}

/// Reads an OBJ file that uses `bytes` as its material library.
fn exercise_material_library(bytes: &[u8]) -> Result<(), ReadError> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.mtl"), bytes).unwrap();
    let model = b"mtllib a.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 0 -1\nf 1 2 3";
    exercise_scene(folder.path().join("a.obj").to_str().unwrap(), model)
}

fn exercise_scene(name: &str, bytes: &[u8]) -> Result<(), ReadError> {
    let mut file = read_from(bytes, name)?;
    for warning in &file.warnings {
        assert_printable(warning);
    }

    let mut statistics = Statistics::default();
    file.scene.accept(&mut statistics);
    if statistics.triangles() >= MAX_QUERIED_TRIANGLES {
        return Ok(());
    }

    file.scene.accept_mut(&mut Update::at(0.7)).unwrap();
    let downward_ray = LineSegment::new([0.3, 0.4, 64.0], [0.3, 0.4, -64.0]);
    let hits = Query::new(&file.scene).all_hits(downward_ray);
    assert!(hits.iter().all(|hit| !hit.world_point().z.is_nan()));
    if file.scene.root_node().coordinate_system().is_some() {
        query_terrain(&file.scene);
    }
    Ok(())
}

/// Runs three queries: the height at the scene's centre, a line of sight along the scene's
/// diagonal, and an elevation profile along that diagonal. Each query runs in the scene's own
/// coordinates, and again in longitude and latitude.
pub(crate) fn query_terrain(scene: &Scene) {
    let in_own_coordinates = Ok(Query::new(scene).terrain());
    let in_lonlat = Query::new(scene).terrain().with_lonlat();

    for terrain in [in_own_coordinates, in_lonlat] {
        let Ok(terrain) = terrain.inspect_err(assert_printable) else {
            continue;
        };
        for warning in terrain.warnings().iter() {
            assert_printable(warning);
        }

        if let Some(extent) = terrain.extent() {
            let diagonal = LineSegment::new(extent.min, extent.max);
            assert_eq!(terrain.heights(&[extent.center().into()]).len(), 1);
            assert_eq!(terrain.sights(&[diagonal]).len(), 1);
            _ = terrain.slice(extent.min.xy(), extent.max.xy());
        }
    }
}

fn assert_printable(message: &impl ToString) {
    let message = message.to_string();
    assert!(!message.contains(char::is_control), "{message:?}");
}
