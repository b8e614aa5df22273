//! Tests of the readers and writers, mostly on small files that the tests build themselves.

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

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use osgish_core::{Scene, Statistics};
use osgish_intersect::{Hit, LineSegment, Query};
use osgish_io::{SceneFile, read_from};

/// Returns the name and bytes of every specimen. A specimen is a small valid file, which the tests
/// read, corrupt and use as a fuzzing seed. The name selects the reader.
fn specimens() -> Vec<(&'static str, Vec<u8>)> {
    [
        osg::specimens(),
        gltf::specimens(),
        obj::specimens(),
        stl::specimens(),
        ply::specimens(),
        elevation::specimens(),
        recordings::specimens(),
        tables::specimens(),
        textures::specimens(),
    ]
    .concat()
}

/// Reads `bytes` as a file called `name`, and panics if that fails.
#[track_caller]
fn load(name: &str, bytes: impl AsRef<[u8]>) -> SceneFile {
    match read_from(bytes.as_ref(), name) {
        Ok(file) => file,
        Err(error) => panic!("{error}"),
    }
}

/// Reads `bytes` as a file called `name`, and returns the error message. Panics if the read
/// succeeds.
#[track_caller]
fn read_error(name: &str, bytes: impl AsRef<[u8]>) -> String {
    read_from(bytes.as_ref(), name)
        .expect_err("the file should be rejected")
        .to_string()
}

/// Returns the file's warnings as text.
fn warnings(file: &SceneFile) -> Vec<String> {
    file.warnings.iter().map(ToString::to_string).collect()
}

/// Asserts that the file has exactly one warning, and that the warning contains `cause`.
#[track_caller]
fn assert_single_warning(file: &SceneFile, cause: &str) {
    let warnings = warnings(file);
    assert!(
        matches!(&warnings[..], [warning] if warning.contains(cause)),
        "expected one warning that contains {cause:?}, found {warnings:?}"
    );
}

fn count_triangles(scene: &Scene) -> u64 {
    let mut statistics = Statistics::default();
    scene.accept(&mut statistics);
    statistics.triangles()
}

/// Casts a ray down through (`x`, `y`) from z = 64 to z = -64, and describes each hit as
/// `node/path@height`, highest first. Heights are rounded to nine decimal places.
fn surfaces_at(scene: &Scene, x: f64, y: f64) -> Vec<String> {
    let hits = Query::new(scene).all_hits(LineSegment::new([x, y, 64.0], [x, y, -64.0]));
    let describe = |hit: &Hit| {
        let path = hit.path(scene).unwrap().display(scene).to_string();
        // Adding zero turns -0 into 0.
        let height = (hit.world_point().z * 1e9).round() / 1e9 + 0.0;
        format!("{path}@{height}")
    };
    hits.iter().map(describe).collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}
