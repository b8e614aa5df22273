//! Tests of the nodes that link to other files: `ProxyNode` and `PagedLOD`.
//!
//! `surfaces_at` casts a ray down, and describes each hit as `node/path@height`.

use std::fs;

use osgish_intersect::{LineSegment, Query};
use osgish_io::{Externals, ReadOptions, SceneFile};
use tempfile::TempDir;

use super::text::osgt_file;
use crate::{read_error, surfaces_at, warnings};

/// Writes `.osgt` files into a new temporary folder. Each entry is a relative path and the text of
/// the file's nodes. In that text, `@` stands for a test triangle (see [`osgt_file`]).
pub(crate) fn write_osgt_files(files: &[(&str, String)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, nodes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, osgt_file(nodes)).unwrap();
    }
    folder
}

/// Writes all the files, and reads the first file as the root.
pub(super) fn write_and_read(files: &[(&str, String)], externals: Externals) -> SceneFile {
    let folder = write_osgt_files(files);
    let (root_name, _) = files[0];
    let options = ReadOptions::new().with_externals(externals);
    options.read(folder.path().join(root_name)).unwrap()
}

/// Returns a transform that raises the test triangle of [`osgt_file`] to `height`.
pub(crate) fn floor(height: u32) -> String {
    format!(
        "osg::PositionAttitudeTransform {{ UniqueID 7 Children 1 {{ @ }} Position 0 0 {height} }}"
    )
}

pub(crate) fn proxy(file_names: &[&str], extra_fields: &str) -> String {
    let count = file_names.len();
    let names = file_names.join(" ");
    format!("osg::ProxyNode {{ UniqueID 1 FileNames {count} {{ {names} }} {extra_fields} }}")
}

/// Returns a paged LOD whose coarse level is a [`floor`], and whose fine level is in `fine_file`.
/// The LOD's `DatabasePath` names a folder that does not exist, as if the files had been moved from
/// another computer.
pub(crate) fn paged_lod(fine_file: &str, coarse_height: u32) -> String {
    let coarse_level = floor(coarse_height);
    format!(
        r#"osg::PagedLOD {{ UniqueID 1 UserCenter 0 0 0 9 RangeList 2 {{ 50 1e9 0 50 }} DatabasePath TRUE "C:/stale/"
           RangeDataList 2 {{ "" "{fine_file}" }} PriorityList 2 {{ 0 1 0 1 }} Children 1 {{ {coarse_level} }} }}"#
    )
}

#[test]
fn a_query_hits_the_finest_loaded_level_and_reports_an_unloaded_finer_level() {
    let files = [
        ("top.osgt", paged_lod(r".\\tiles\\middle.osgt", 0)),
        ("tiles/middle.osgt", paged_lod("fine.osgt", 2)),
        ("tiles/fine.osgt", floor(5)),
    ];
    let ray = LineSegment::new([0.25, 0.25, 10.0], [0.25, 0.25, -10.0]);
    let cases = [
        (3, Externals::All, "@5", 0, 0),
        (2, Externals::All, "@2", 1, 1),
        (3, Externals::Immediate, "@0", 1, 0),
    ];
    for (file_count, externals, surface, unloaded_count, warning_count) in cases {
        let file = write_and_read(&files[..file_count], externals);

        assert_eq!(surfaces_at(&file.scene, 0.25, 0.25), [surface]);
        assert_eq!(Query::new(&file.scene).unloaded(ray).len(), unloaded_count);
        assert_eq!(file.warnings.len(), warning_count);
    }
}

#[test]
fn the_externals_option_selects_the_proxies_to_load_and_a_repeated_file_is_shared() {
    let deferred =
        "LoadingExternalReferenceMode DEFER_LOADING_TO_DATABASE_PAGER DatabasePath parts";
    let files = [
        ("top.osgt", proxy(&["a.osgt", "./a.osgt", "later.osgt"], "")),
        ("a.osgt", floor(1)),
        ("later.osgt", proxy(&["b.osgt"], deferred)),
        ("parts/b.osgt", floor(2)),
    ];
    let cases = [
        (Externals::All, &["@2", "@1", "@1"][..], 10),
        (Externals::Immediate, &["@1", "@1"], 8),
        (Externals::None, &[], 4),
    ];
    for (externals, surfaces, node_count) in cases {
        let scene = write_and_read(&files, externals).scene;

        assert_eq!(surfaces_at(&scene, 0.25, 0.25), surfaces);
        assert_eq!(scene.node_count(), node_count);
    }
}

#[test]
fn a_linked_file_that_cannot_be_loaded_gives_a_warning_and_adds_no_nodes() {
    let links = ["valid.osgt", "cut.osgt", "folder", "folder/cycle.osgt"];
    let files = [
        ("top.osgt", proxy(&links, "")),
        ("valid.osgt", floor(1)),
        ("cut.osgt", "osg::Group { UniqueID 1 Children 2 { @".into()),
        ("folder/cycle.osgt", proxy(&["../top.osgt"], "")),
    ];

    let file = write_and_read(&files, Externals::All);

    assert_eq!(surfaces_at(&file.scene, 0.25, 0.25), ["@1"]);
    assert_eq!(file.scene.node_count(), 9);
    let causes = [
        "cut.osgt:8: expected",
        "folder: not a regular file",
        "top.osgt: it would contain itself",
    ];
    let warnings = warnings(&file);
    assert_eq!(warnings.len(), causes.len(), "{warnings:?}");
    for (warning, cause) in warnings.iter().zip(causes) {
        assert!(warning.contains(cause), "{warnings:?}");
    }
}

#[test]
fn too_many_linked_files_are_rejected_before_any_is_searched_for() {
    let text = osgt_file(&proxy(&vec!["a"; 1_000_001], ""));

    let message = read_error("a", text);

    assert_eq!(message, "a:4: more than 1000000 files are linked");
}
