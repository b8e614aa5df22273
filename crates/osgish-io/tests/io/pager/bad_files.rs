//! Tests of paging with bad files. A file may be missing, damaged or part of a cycle of links, or
//! its content may extend beyond the bound that its parent file declares.
//!
//! [`ground_at`] returns the ground's height, and the name of any missing file that the query
//! needed.

use std::fs;

use osgish_intersect::{HitLimit, LineSegment};
use osgish_io::Pager;
use osgish_manip::CollisionWorld;
use tempfile::TempDir;

use super::{BUDGETS, ground_at};
use crate::osg::linked_files::{floor, paged_lod, proxy, write_osgt_files};

/// A position on the one triangle in a [`floor`] file.
const ON_FLOOR: [f64; 2] = [0.25, 0.25];
/// A position outside every floor and every declared bound.
const FAR_AWAY: [f64; 2] = [90.0, 0.0];
/// The field of a proxy node or paged LOD that declares a bounding sphere of radius 9.
const DECLARED_BOUND: &str = "UserCenter 0 0 0 9";

fn open_pager(folder: &TempDir, budget: usize) -> Pager {
    Pager::open(folder.path().join("top.osgt"), budget).unwrap()
}

fn downward_ray() -> LineSegment {
    LineSegment::new([0.25, 0.25, 10.0], [0.25, 0.25, -10.0])
}

/// Writes a paged LOD whose coarse floor is at height 0, and whose fine floor is in `fine.osgt`.
fn write_two_levels(fine_height: u32) -> TempDir {
    write_osgt_files(&[
        ("top.osgt", paged_lod("fine.osgt", 0)),
        ("fine.osgt", floor(fine_height)),
    ])
}

/// Writes a chain of `length` links, from `top.osgt` through `1.osgt`, `2.osgt` and so on. The last
/// file contains a floor. `link_to` returns the content of a file that links to the given name.
fn write_chain(length: usize, link_to: fn(&str) -> String) -> TempDir {
    let mut names = vec!["top.osgt".to_owned()];
    names.extend((1..=length).map(|depth| format!("{depth}.osgt")));

    let mut files: Vec<(&str, String)> = names
        .windows(2)
        .map(|pair| (pair[0].as_str(), link_to(&pair[1])))
        .collect();
    files.push((&names[length], floor(5)));
    write_osgt_files(&files)
}

#[track_caller]
fn assert_warned_once(pager: &Pager, cause: &str) {
    let warnings = pager.take_warnings();
    assert_eq!(warnings.len(), 1, "{warnings:?}");
    assert!(warnings[0].to_string().contains(cause), "{warnings:?}");
}

#[test]
fn queries_hit_the_finest_level_regardless_of_earlier_queries() {
    let folder = write_two_levels(5);
    for budget in BUDGETS {
        let pager = open_pager(&folder, budget);

        for _ in 0..2 {
            assert_eq!(pager.cast(downward_ray()).unwrap().point.z, 5.0);
            assert_eq!(ground_at(&pager, FAR_AWAY), (None, None));
            assert_eq!(ground_at(&pager, ON_FLOOR), (Some(5.0), None));
            let hits = pager.terrain().hits(&[downward_ray()], HitLimit::All);
            let heights: Vec<f64> = hits[0].surfaces().map(|hit| hit.point().z).collect();
            assert_eq!(heights, [5.0]);
        }

        assert_eq!(pager.take_missing(), None);
        assert_eq!(pager.take_warnings(), []);
    }
}

#[test]
fn queries_fall_back_to_a_coarser_level_and_report_the_missing_or_damaged_file() {
    let files = [
        ("top.osgt", paged_lod("middle.osgt", 0)),
        ("middle.osgt", paged_lod("fine.osgt", 2)),
        ("fine.osgt", "osg::Group { UniqueID 1 Children 2 { @".into()),
    ];
    // The finest file is missing in the first case, and truncated in the second.
    for (file_count, cause) in [(2, "fine.osgt: "), (3, "fine.osgt:8: expected")] {
        for budget in BUDGETS {
            let folder = write_osgt_files(&files[..file_count]);
            let pager = open_pager(&folder, budget);

            for _ in 0..2 {
                assert_eq!(
                    ground_at(&pager, ON_FLOOR),
                    (Some(2.0), Some("fine.osgt".into()))
                );
                assert_eq!(ground_at(&pager, FAR_AWAY), (None, None));
                assert_eq!(pager.cast(downward_ray()).unwrap().point.z, 2.0);
                assert!(pager.take_missing().unwrap().ends_with("fine.osgt"));
                assert_eq!(pager.take_missing(), None);
            }

            assert_warned_once(&pager, cause);
        }
    }
}

#[test]
fn a_file_deleted_after_its_eviction_is_reported_as_missing() {
    let folder = write_two_levels(5);
    let pager = open_pager(&folder, 0);
    assert_eq!(ground_at(&pager, ON_FLOOR), (Some(5.0), None));

    fs::remove_file(folder.path().join("fine.osgt")).unwrap();

    assert_eq!(
        ground_at(&pager, ON_FLOOR),
        (Some(0.0), Some("fine.osgt".into()))
    );
}

#[test]
fn a_file_without_a_declared_bound_is_read_to_find_its_bound() {
    let folder = write_osgt_files(&[
        ("top.osgt", proxy(&["a.osgt", "b.osgt"], "")),
        ("a.osgt", floor(700)),
        ("b.osgt", floor(1)),
    ]);
    let pager = open_pager(&folder, 0);

    assert_eq!(ground_at(&pager, FAR_AWAY), (None, None));
    assert_eq!(pager.reads().most, 1);
    assert_eq!(ground_at(&pager, ON_FLOOR), (Some(700.0), None));
}

#[test]
fn a_missing_file_without_a_declared_bound_is_reported_at_any_position() {
    let folder = write_osgt_files(&[
        ("top.osgt", proxy(&["a.osgt", "b.osgt"], "")),
        ("a.osgt", floor(700)),
    ]);
    let pager = open_pager(&folder, 0);

    assert_eq!(ground_at(&pager, FAR_AWAY), (None, Some("b.osgt".into())));
}

#[test]
fn a_missing_lod_level_without_a_declared_bound_is_reported_only_near_the_coarser_level() {
    let unbounded_lod = paged_lod("b.osgt", 0).replace(DECLARED_BOUND, "");
    let folder = write_osgt_files(&[("top.osgt", unbounded_lod)]);
    let pager = open_pager(&folder, 0);

    assert_eq!(
        ground_at(&pager, ON_FLOOR),
        (Some(0.0), Some("b.osgt".into()))
    );
    assert_eq!(ground_at(&pager, FAR_AWAY), (None, None));
}

#[test]
fn a_file_that_extends_beyond_its_declared_bound_gives_a_warning() {
    let folder = write_two_levels(50);
    let pager = open_pager(&folder, 0);

    assert_eq!(ground_at(&pager, ON_FLOOR), (Some(50.0), None));
    assert_warned_once(&pager, "fine.osgt: it extends beyond its declared bound");
}

#[test]
fn a_cycle_of_files_is_broken_with_a_warning() {
    let folder = write_osgt_files(&[
        ("top.osgt", paged_lod("a.osgt", 0)),
        ("a.osgt", paged_lod("top.osgt", 1)),
    ]);
    let pager = open_pager(&folder, 0);

    assert_eq!(
        ground_at(&pager, ON_FLOOR),
        (Some(1.0), Some("top.osgt".into()))
    );
    assert_eq!(pager.census(|_| {}).triangles, 1);
    assert_warned_once(&pager, "it would contain itself");
}

#[test]
fn a_long_chain_of_files_stops_at_the_depth_limit() {
    let folder = write_chain(120, |next| paged_lod(next, 1));
    let pager = open_pager(&folder, 0);

    assert_eq!(
        ground_at(&pager, ON_FLOOR),
        (Some(1.0), Some("101.osgt".into()))
    );
    assert_warned_once(&pager, "more than 100 files deep");
}

#[test]
fn a_chain_of_files_that_doubles_at_each_link_stops_at_the_instance_limit() {
    let folder = write_chain(18, |next| proxy(&[next, next], DECLARED_BOUND));
    let pager = open_pager(&folder, 0);

    let (_, missing_file) = ground_at(&pager, ON_FLOOR);

    assert!(missing_file.is_some());
    let warning = pager.take_warnings()[0].to_string();
    assert!(warning.contains("too many instances"));
}

#[test]
fn a_model_with_many_instances_is_loaded_with_the_root_and_not_paged() {
    let trees = proxy(&["tree.osgt"; 40], DECLARED_BOUND);
    let folder = write_osgt_files(&[("top.osgt", trees), ("tree.osgt", floor(3))]);
    let pager = open_pager(&folder, 0);

    let hits = pager.terrain().hits(&[downward_ray()], HitLimit::All);

    assert_eq!(hits[0].surfaces().len(), 40);
    assert_eq!(pager.reads().total, 0);
}
