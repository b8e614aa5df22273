//! Paging by the distance from a camera.

use osgish_core::{Camera, Scene, Viewport};
use osgish_io::Pager;

use super::{Land, MEMORIES, REACH};

/// Follows a camera until nothing more comes, and returns the names of the files that are loaded.
fn loaded_from(eye: [f64; 3], pager: &Pager, scene: &mut Scene) -> String {
    let camera = Camera::perspective(Viewport::new(640.0, 480.0), 1.0, 0.1..1e4);
    let camera = camera.looking_at(eye, [0.0; 3], [0.0, 0.0, 1.0]);
    assert!((0..100).any(|_| !pager.follow(scene, &camera)));
    let names = scene.root_node().descendants().filter_map(|it| it.name());
    Vec::from_iter(names.filter(|name| name.starts_with('t'))).join(" ")
}

const SOUTH_WEST: [f64; 3] = [-REACH - 15.0, -REACH - 15.0, 1.0];
const NORTH_EAST: [f64; 3] = [REACH + 10.0, REACH + 10.0, 1.0];

#[test]
fn the_levels_that_a_camera_wants_are_loaded_and_stay_while_there_is_room() {
    let land = Land::new(0);
    let pager = land.pager(MEMORIES[0]);
    let scene = &mut pager.scene().clone();
    assert_eq!(loaded_from([900.0, 0.0, 9.0], &pager, scene), "t");
    assert_eq!(
        loaded_from([-REACH - 22.0, -REACH - 22.0, 1.0], &pager, scene),
        "t t0"
    );
    assert_eq!(loaded_from(NORTH_EAST, &pager, scene), "t t0 t1 t2 t3 t33");
    assert_eq!(pager.reads().most, 1);
}

#[test]
fn what_is_no_longer_wanted_makes_room_and_the_nearest_come_first() {
    let land = Land::new(0);
    let pager = land.pager(75_000);
    let scene = &mut pager.scene().clone();
    assert_eq!(loaded_from(SOUTH_WEST, &pager, scene), "t t0");
    assert_eq!(loaded_from(NORTH_EAST, &pager, scene), "t t3");
    assert_eq!(loaded_from(SOUTH_WEST, &pager, scene), "t t0");
}

#[test]
fn a_missing_file_is_tried_once() {
    let land = Land::new(0);
    std::fs::remove_file(land.file("t0")).unwrap();
    let pager = land.pager(MEMORIES[0]);
    assert_eq!(
        loaded_from(SOUTH_WEST, &pager, &mut pager.scene().clone()),
        "t"
    );
    assert_eq!((pager.reads().total, pager.take_warnings().len()), (1, 1));
}
