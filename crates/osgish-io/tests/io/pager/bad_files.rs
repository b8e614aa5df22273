//! Files that are missing, damaged, misplaced or without end.

use std::fs;

use osgish_intersect::{HitLimit, LineSegment};
use osgish_io::Pager;
use osgish_manip::CollisionWorld;
use tempfile::TempDir;

use super::{MEMORIES, ground_at};
use crate::osg::linked_files::{floor, folder_of, paged, proxy};

const PLACE: [f64; 2] = [0.25, 0.25];

fn open(folder: &TempDir, memory: usize) -> Pager {
    Pager::open(folder.path().join("top.osgt"), memory).unwrap()
}

fn down() -> LineSegment {
    LineSegment::new([0.25, 0.25, 10.0], [0.25, 0.25, -10.0])
}

#[track_caller]
fn assert_warned_once(pager: &Pager, cause: &str) {
    let warnings = Vec::from_iter(pager.take_warnings().iter().map(ToString::to_string));
    assert!(
        warnings.len() == 1 && warnings[0].contains(cause),
        "{warnings:?}"
    );
}

/// Pitfall 15.
#[test]
fn the_finest_level_answers_whatever_was_asked_before() {
    let folder = folder_of(&[("top.osgt", paged("fine.osgt", 0)), ("fine.osgt", floor(5))]);
    for memory in MEMORIES {
        let pager = open(&folder, memory);
        for _ in 0..2 {
            assert_eq!(pager.cast(down()).unwrap().point.z, 5.0);
            assert_eq!(ground_at(&pager, [90.0, 0.0]), (None, None));
            assert_eq!(ground_at(&pager, PLACE), (Some(5.0), None));
            let hits = pager.terrain().hits(&[down()], HitLimit::All);
            assert!(hits[0].surfaces().map(|it| it.point().z).eq([5.0]));
        }
        assert_eq!(
            (pager.take_missing(), pager.take_warnings()),
            (None, vec![])
        );
    }
}

/// Pitfall 15.
#[test]
fn a_coarser_level_answers_for_a_file_that_is_no_good_and_says_so() {
    let files = [
        ("top.osgt", paged("middle.osgt", 0)),
        ("middle.osgt", paged("fine.osgt", 2)),
        ("fine.osgt", "osg::Group { UniqueID 1 Children 2 { @".into()),
    ];
    for (present, cause) in [(2, "fine.osgt: "), (3, "fine.osgt:8: expected")] {
        for memory in MEMORIES {
            let folder = folder_of(&files[..present]);
            let pager = open(&folder, memory);
            for _ in 0..2 {
                assert_eq!(
                    ground_at(&pager, PLACE),
                    (Some(2.0), Some("fine.osgt".into()))
                );
                assert_eq!(ground_at(&pager, [90.0, 0.0]), (None, None));
                assert_eq!(pager.cast(down()).unwrap().point.z, 2.0);
                assert!(pager.take_missing().unwrap().ends_with("fine.osgt"));
                assert_eq!(pager.take_missing(), None);
            }
            assert_warned_once(&pager, cause);
        }
    }
}

#[test]
fn a_file_that_goes_while_it_is_not_in_memory_is_missing_from_then_on() {
    let folder = folder_of(&[("top.osgt", paged("fine.osgt", 0)), ("fine.osgt", floor(5))]);
    let pager = open(&folder, 0);
    assert_eq!(ground_at(&pager, PLACE), (Some(5.0), None));
    fs::remove_file(folder.path().join("fine.osgt")).unwrap();
    assert_eq!(
        ground_at(&pager, PLACE),
        (Some(0.0), Some("fine.osgt".into()))
    );
}

#[test]
fn a_file_with_no_declared_bound_is_measured_and_if_missing_is_anywhere_or_at_its_stand_in() {
    let files = [
        ("top.osgt", proxy(&["a.osgt", "b.osgt"], "")),
        ("a.osgt", floor(700)),
        ("b.osgt", floor(1)),
    ];
    let folder = folder_of(&files);
    let pager = open(&folder, 0);
    assert_eq!(ground_at(&pager, [90.0, 0.0]), (None, None));
    assert_eq!(pager.reads().most, 1);
    assert_eq!(ground_at(&pager, PLACE), (Some(700.0), None));

    let folder = folder_of(&files[..2]);
    let far_off = ground_at(&open(&folder, 0), [90.0, 0.0]);
    assert_eq!(far_off, (None, Some("b.osgt".into())));

    let with_stand_in = paged("b.osgt", 0).replace("UserCenter 0 0 0 9", "");
    let pager = open(&folder_of(&[("top.osgt", with_stand_in)]), 0);
    assert_eq!(ground_at(&pager, PLACE), (Some(0.0), Some("b.osgt".into())));
    assert_eq!(ground_at(&pager, [90.0, 0.0]), (None, None));
}

#[test]
fn a_file_that_reaches_out_of_its_bound_is_warned_of() {
    let folder = folder_of(&[
        ("top.osgt", paged("fine.osgt", 0)),
        ("fine.osgt", floor(50)),
    ]);
    let pager = open(&folder, 0);
    assert_eq!(ground_at(&pager, PLACE), (Some(50.0), None));
    assert_warned_once(&pager, "fine.osgt: it reaches out of the bound");
}

#[test]
fn files_that_name_each_other_come_to_an_end() {
    let ring = folder_of(&[
        ("top.osgt", paged("a.osgt", 0)),
        ("a.osgt", paged("top.osgt", 1)),
    ]);
    let pager = open(&ring, 0);
    assert_eq!(
        ground_at(&pager, PLACE),
        (Some(1.0), Some("top.osgt".into()))
    );
    assert_eq!(pager.census(|_| {}).triangles, 1);
    assert_warned_once(&pager, "it would contain itself");

    let chain = |link: &dyn Fn(&str) -> String, len: usize| {
        let name = |at| {
            format!(
                "{}.osgt",
                if at == 0 {
                    "top".into()
                } else {
                    format!("{at}")
                }
            )
        };
        let files = (0..len).map(|at| (name(at), link(&name(at + 1))));
        folder_of(&Vec::from_iter(files.chain([(name(len), floor(5))])))
    };
    let deep = chain(&|next| paged(next, 1), 120);
    let pager = open(&deep, 0);
    assert_eq!(
        ground_at(&pager, PLACE),
        (Some(1.0), Some("101.osgt".into()))
    );
    assert_warned_once(&pager, "more than 100 files deep");

    let doubling = chain(&|next| proxy(&[next, next], "UserCenter 0 0 0 9"), 18);
    let pager = open(&doubling, 0);
    assert!(ground_at(&pager, PLACE).1.is_some());
    assert!(
        pager.take_warnings()[0]
            .to_string()
            .contains("too many instances")
    );
}

#[test]
fn a_model_with_many_instances_is_read_once() {
    let trees = proxy(&["tree.osgt"; 40], "UserCenter 0 0 0 9");
    let folder = folder_of(&[("top.osgt", trees), ("tree.osgt", floor(3))]);
    let pager = open(&folder, 0);
    let hits = pager.terrain().hits(&[down()], HitLimit::All);
    assert_eq!((hits[0].surfaces().len(), pager.reads().total), (40, 0));
}
