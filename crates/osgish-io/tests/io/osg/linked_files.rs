//! Files that name other files.

use std::fs;
use std::path::Path;

use osgish_intersect::{LineSegment, Query};
use osgish_io::{Externals, ReadOptions, SceneFile};
use tempfile::TempDir;

use super::text::osgt_file;
use crate::{surfaces_at, warnings};

pub(crate) fn folder_of(files: &[(impl AsRef<Path>, String)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, nodes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, osgt_file(nodes)).unwrap();
    }
    folder
}

/// Writes the files, and reads the first.
pub(super) fn read(files: &[(&str, String)], externals: Externals) -> SceneFile {
    ReadOptions::new()
        .with_externals(externals)
        .read(folder_of(files).path().join(files[0].0))
        .unwrap()
}

pub(crate) fn floor(height: u32) -> String {
    format!(
        "osg::PositionAttitudeTransform {{ UniqueID 7 Children 1 {{ @ }} Position 0 0 {height} }}"
    )
}

pub(crate) fn proxy(names: &[&str], more: &str) -> String {
    format!(
        "osg::ProxyNode {{ UniqueID 1 FileNames {} {{ {} }} {more} }}",
        names.len(),
        names.join(" ")
    )
}

pub(crate) fn paged(finer: &str, height: u32) -> String {
    format!(
        r#"osg::PagedLOD {{ UniqueID 1 UserCenter 0 0 0 9 RangeList 2 {{ 50 1e9 0 50 }} DatabasePath TRUE "C:/stale/"
           RangeDataList 2 {{ "" "{finer}" }} PriorityList 2 {{ 0 1 0 1 }} Children 1 {{ {} }} }}"#,
        floor(height)
    )
}

/// Pitfall 15.
#[test]
fn paged_files_are_followed_to_the_finest_or_the_caller_is_told() {
    let files = [
        ("top.osgt", paged(r".\\tiles\\middle.osgt", 0)),
        ("tiles/middle.osgt", paged("fine.osgt", 2)),
        ("tiles/fine.osgt", floor(5)),
    ];
    let cases = [
        (3, Externals::All, "@5", 0, 0),
        (2, Externals::All, "@2", 1, 1),
        (3, Externals::Immediate, "@0", 1, 0),
    ];
    for (present, externals, surface, unloaded, warned) in cases {
        let read = read(&files[..present], externals);
        assert_eq!(surfaces_at(&read.scene, 0.25, 0.25), [surface]);
        let probe = LineSegment::new([0.25, 0.25, 10.0], [0.25, 0.25, -10.0]);
        assert_eq!(
            (
                Query::new(&read.scene).unloaded(probe).len(),
                read.warnings.len()
            ),
            (unloaded, warned)
        );
    }
}

#[test]
fn a_proxy_is_loaded_unless_it_is_deferred_and_a_file_is_read_once() {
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
    for (externals, expected, nodes) in cases {
        let scene = read(&files, externals).scene;
        assert_eq!(surfaces_at(&scene, 0.25, 0.25), expected);
        assert_eq!(scene.node_count(), nodes);
    }
}

#[test]
fn a_linked_file_that_is_no_good_is_a_warning_and_leaves_nothing_behind() {
    let files = [
        (
            "top.osgt",
            proxy(
                &["sound.osgt", "cut.osgt", "folder", "folder/ring.osgt"],
                "",
            ),
        ),
        ("sound.osgt", floor(1)),
        ("cut.osgt", "osg::Group { UniqueID 1 Children 2 { @".into()),
        ("folder/ring.osgt", proxy(&["../top.osgt"], "")),
    ];
    let read = read(&files, Externals::All);
    assert_eq!(
        (
            surfaces_at(&read.scene, 0.25, 0.25),
            read.scene.node_count()
        ),
        (vec!["@1".into()], 9)
    );
    let causes = [
        "cut.osgt:8: expected",
        "folder: not a regular file",
        "top.osgt: it would contain itself",
    ];
    let warnings = warnings(&read);
    assert!(
        warnings.len() == 3
            && warnings
                .iter()
                .zip(causes)
                .all(|(w, cause)| w.contains(cause)),
        "{warnings:?}"
    );
}

#[test]
fn too_many_linked_files_are_refused_before_any_is_looked_for() {
    let error = crate::read_error("a", osgt_file(&proxy(&vec!["a"; 1_000_001], "")));
    assert_eq!(error, "a:4: more than 1000000 files are linked");
}
