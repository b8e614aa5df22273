//! What the mutation test and the fuzzer do with any bytes.

use std::fs;

use osgish_core::{Scene, Statistics, Texture};
use osgish_intersect::{LineSegment, Query};
use osgish_io::{
    ReadError, decode_texture, read_events, read_from, read_points, read_segments, read_sight_lines,
};

/// Gives `bytes` to the reader that `name` stands for, and says whether it took them.
/// It panics unless the outcome is a scene that can be queried, or a printable error.
pub(crate) fn exercise(name: &str, bytes: &[u8]) -> bool {
    let outcome = match name {
        _ if name.ends_with(".csv") => {
            let segments = read_segments(bytes, name).try_for_each(|row| row.map(drop));
            let events = read_events(bytes, name).try_for_each(|row| row.map(drop));
            let points = read_points(bytes, name).try_for_each(|row| row.map(drop));
            let lines = read_sight_lines(bytes, name).try_for_each(|row| row.map(drop));
            let outcomes = [segments, events, points, lines]
                .map(|outcome| outcome.inspect_err(assert_printable));
            outcomes.into_iter().reduce(Result::or).unwrap()
        }
        "a.path" => osgish_io::read_camera_path(bytes, name).map(drop),
        "a.dds" => decode_texture(&Texture::from_bytes(bytes)).map(drop),
        "a.mtl" => {
            let folder = tempfile::tempdir().unwrap();
            fs::write(folder.path().join(name), bytes).unwrap();
            let model = b"mtllib a.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 0 -1\nf 1 2 3";
            scene(folder.path().join("a.obj").to_str().unwrap(), model)
        }
        _ => scene(name, bytes),
    };
    outcome.inspect_err(assert_printable).is_ok()
}

fn scene(name: &str, bytes: &[u8]) -> Result<(), ReadError> {
    let read = read_from(bytes, name)?;
    read.warnings.iter().for_each(assert_printable);
    let mut statistics = Statistics::default();
    read.scene.accept(&mut statistics);
    let down = LineSegment::new([0.3, 0.4, 64.0], [0.3, 0.4, -64.0]);
    // Large scenes would take the time that is meant for the readers.
    if statistics.triangles() < 1000 {
        let hits = Query::new(&read.scene).all_hits(down);
        assert!(hits.iter().all(|hit| !hit.world_point().z.is_nan()));
        if read.scene.root_node().coordinate_system().is_some() {
            query_terrain(&read.scene);
        }
    }
    Ok(())
}

/// Asks from corner to corner of a scene, in its own coordinates and in degrees.
pub(crate) fn query_terrain(scene: &Scene) {
    let terrain = || Query::new(scene).terrain();
    for terrain in [Ok(terrain()), terrain().with_lonlat()] {
        let Ok(terrain) = terrain.inspect_err(assert_printable) else {
            continue;
        };
        terrain.warnings().iter().for_each(assert_printable);
        if let Some(extent) = terrain.extent() {
            assert_eq!(terrain.heights(&[extent.center().into()]).len(), 1);
            assert_eq!(
                terrain
                    .sights(&[LineSegment::new(extent.min, extent.max)])
                    .len(),
                1
            );
            _ = terrain.slice(extent.min.xy(), extent.max.xy());
        }
    }
}

fn assert_printable(message: &impl ToString) {
    let message = message.to_string();
    assert!(!message.contains(char::is_control), "{message:?}");
}
