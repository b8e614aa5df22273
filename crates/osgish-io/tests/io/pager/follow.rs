//! Tests of `Pager::follow`, which loads tiles according to their distance from a camera.
//!
//! The test terrain is a quadtree of tiles. Its root is named `t`, the root's children are `t0` to
//! `t3`, and their children are `t00` to `t33`.

use std::fs;

use osgish_core::{Camera, Scene, Viewport};
use osgish_io::Pager;

use super::{HALF_EXTENT, LARGE_BUDGET, TiledTerrain};

// Eye positions just beyond two corners of the terrain.
const SOUTH_WEST: [f64; 3] = [-HALF_EXTENT - 15.0, -HALF_EXTENT - 15.0, 1.0];
const NORTH_EAST: [f64; 3] = [HALF_EXTENT + 10.0, HALF_EXTENT + 10.0, 1.0];

/// Calls `Pager::follow` with a camera at `eye` until loading is finished. Returns the names of the
/// tiles that are then in `scene`, separated by spaces.
fn tiles_loaded_at(eye: [f64; 3], pager: &Pager, scene: &mut Scene) -> String {
    let camera = Camera::perspective(Viewport::new(640.0, 480.0), 1.0, 0.1..1e4);
    let camera = camera.looking_at(eye, [0.0; 3], [0.0, 0.0, 1.0]);
    let has_finished = (0..100).any(|_| !pager.follow(scene, &camera));
    assert!(has_finished);

    let tile_names: Vec<&str> = scene
        .root_node()
        .descendants()
        .filter_map(|node| node.name())
        .filter(|name| name.starts_with('t'))
        .collect();
    tile_names.join(" ")
}

#[test]
fn tiles_in_range_of_the_camera_are_loaded_and_stay_while_they_fit_the_budget() {
    let terrain = TiledTerrain::new(0);
    let pager = terrain.open_pager(LARGE_BUDGET);
    let mut scene = pager.scene().clone();
    let far_away = [900.0, 0.0, 9.0];
    let far_south_west = [-HALF_EXTENT - 22.0, -HALF_EXTENT - 22.0, 1.0];

    assert_eq!(tiles_loaded_at(far_away, &pager, &mut scene), "t");
    assert_eq!(tiles_loaded_at(far_south_west, &pager, &mut scene), "t t0");
    assert_eq!(
        tiles_loaded_at(NORTH_EAST, &pager, &mut scene),
        "t t0 t1 t2 t3 t33"
    );
    assert_eq!(pager.reads().most, 1);
}

#[test]
fn a_small_budget_keeps_only_the_tile_nearest_to_the_camera() {
    let terrain = TiledTerrain::new(0);
    let pager = terrain.open_pager(75_000);
    let mut scene = pager.scene().clone();

    assert_eq!(tiles_loaded_at(SOUTH_WEST, &pager, &mut scene), "t t0");
    assert_eq!(tiles_loaded_at(NORTH_EAST, &pager, &mut scene), "t t3");
    assert_eq!(tiles_loaded_at(SOUTH_WEST, &pager, &mut scene), "t t0");
}

#[test]
fn a_missing_file_is_tried_only_once() {
    let terrain = TiledTerrain::new(0);
    fs::remove_file(terrain.tile_path("t0")).unwrap();
    let pager = terrain.open_pager(LARGE_BUDGET);
    let mut scene = pager.scene().clone();

    assert_eq!(tiles_loaded_at(SOUTH_WEST, &pager, &mut scene), "t");
    assert_eq!(pager.reads().total, 1);
    assert_eq!(pager.take_warnings().len(), 1);
}
