//! Tests of terrain queries on georeferenced scenes: heights, sight lines, slices and viewsheds.
//!
//! A *slice* is an elevation profile between two positions. This file holds the shared helpers.

mod coordinates;
mod curvature;
mod grids;
mod round_trip;

use std::fs;

use osgish_core::{CoordinateSystem, Geometry, Scene};
use osgish_intersect::terrain::{Answer, Position, Surface, Terrain, Visibility};
use osgish_intersect::{LineSegment, Query};

/// Writes an ESRI ASCII grid and its `.prj` file, and reads them as a scene.
///
/// No `.prj` file is written if `prj` is empty. `south_west` is the centre of the south-western
/// cell, and `rows` are ordered from south to north.
fn grid_scene(prj: &str, south_west: [f64; 2], cell_size: f64, rows: &[&[f64]]) -> Scene {
    let [x, y] = south_west;
    let mut text = format!(
        "ncols {}\nnrows {}\nxllcenter {x}\nyllcenter {y}\ncellsize {cell_size}\n",
        rows[0].len(),
        rows.len(),
    );
    // The file lists its rows from north to south.
    for row in rows.iter().rev() {
        text.extend(row.iter().map(|height| format!("{height} ")));
    }

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("g.asc"), text).unwrap();
    if !prj.is_empty() {
        fs::write(folder.path().join("g.prj"), prj).unwrap();
    }
    osgish_io::read(folder.path().join("g.asc")).unwrap().scene
}

/// Returns a scene with a level square mesh, centred on the local origin.
fn level_mesh_scene(system: CoordinateSystem, half_width: f64, height: f64) -> Scene {
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    let vertices = corners.map(|[x, y]| [x * half_width, y * half_width, height]);
    let square = Geometry::new(vertices, [[0, 1, 2], [0, 2, 3]]).unwrap();

    let mut scene = Scene::with_root(system);
    scene.add(scene.root(), square).unwrap();
    scene
}

fn coordinate_system(definition: &str) -> CoordinateSystem {
    CoordinateSystem::new().with_definition("", definition)
}

/// Returns a `Terrain` whose queries take positions in scene coordinates.
fn scene_terrain(scene: &Scene) -> Terrain<'_> {
    Query::new(scene).terrain()
}

/// Returns a `Terrain` whose queries take positions as longitude and latitude.
#[track_caller]
fn lonlat_terrain(scene: &Scene) -> Terrain<'_> {
    scene_terrain(scene).with_lonlat().unwrap()
}

fn ground_at(terrain: &Terrain<'_>, position: impl Into<Position>) -> Option<Surface> {
    terrain.heights(&[position.into()])[0].surface().cloned()
}

fn height_at(terrain: &Terrain<'_>, position: impl Into<Position>) -> Option<f64> {
    ground_at(terrain, position).map(|ground| ground.point().z)
}

/// Returns the result of one line-of-sight query.
fn sight(terrain: &Terrain<'_>, from: [f64; 3], to: [f64; 3]) -> Answer {
    terrain.sights(&[LineSegment::new(from, to)]).remove(0)
}

fn is_visible(terrain: &Terrain<'_>, from: [f64; 3], to: [f64; 3]) -> bool {
    sight(terrain, from, to).visibility().unwrap() == Visibility::Seen
}

/// Returns the horizontal distance between two positions, measured along their slice.
#[track_caller]
fn slice_length(terrain: &Terrain<'_>, from: [f64; 2], to: [f64; 2]) -> f64 {
    terrain.slice(from, to).unwrap().length()
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!(
        (actual - expected).abs() <= tolerance,
        "{actual} is not within {tolerance} of {expected}"
    );
}
