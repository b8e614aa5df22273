//! The readers, on small files that are written out here.

mod damaged_files;
mod elevation;
mod encodings;
mod exercise;
mod gltf;
mod lenient_reading;
mod obj;
mod osg;
mod outside_files;
mod overwriting;
mod pager;
mod ply;
mod polygons;
mod recordings;
mod released;
mod stl;
mod tables;
mod terrain;
mod textures;

use osgish_core::{Scene, Statistics};
use osgish_intersect::{LineSegment, Query};
use osgish_io::{SceneFile, read_from};

/// Small sound files of every format, each with a name that says how it is read.
fn specimens() -> Vec<(&'static str, Vec<u8>)> {
    let scenes = [
        osg::specimens(),
        gltf::specimens(),
        obj::specimens(),
        stl::specimens(),
        ply::specimens(),
    ];
    let others = [
        elevation::specimens(),
        recordings::specimens(),
        tables::specimens(),
        textures::specimens(),
    ];
    [scenes.concat(), others.concat()].concat()
}

#[track_caller]
fn load(name: &str, bytes: impl AsRef<[u8]>) -> SceneFile {
    read_from(bytes.as_ref(), name).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn read_error(name: &str, bytes: impl AsRef<[u8]>) -> String {
    read_from(bytes.as_ref(), name)
        .expect_err("it was read")
        .to_string()
}

fn warnings(file: &SceneFile) -> Vec<String> {
    file.warnings.iter().map(ToString::to_string).collect()
}

fn count_triangles(scene: &Scene) -> u64 {
    let mut statistics = Statistics::default();
    scene.accept(&mut statistics);
    statistics.triangles()
}

/// `path@height` for each surface at a place, from the top down.
fn surfaces_at(scene: &Scene, x: f64, y: f64) -> Vec<String> {
    let hits = Query::new(scene).all_hits(LineSegment::new([x, y, 64.0], [x, y, -64.0]));
    let describe = |hit: &osgish_intersect::Hit| {
        let path = hit.path(scene).unwrap().display(scene).to_string();
        format!("{path}@{}", (hit.world_point().z * 1e9).round() / 1e9 + 0.0)
    };
    hits.iter().map(describe).collect()
}
