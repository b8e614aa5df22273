//! Terrain answers on scenes that are read from files, and so have coordinate systems.

mod converting;
mod coordinates;
mod curvature;
mod grids;

use std::fs;

use osgish_core::{CoordinateSystem, Geometry, Point2, Point3, Scene};
use osgish_intersect::terrain::*;
use osgish_intersect::{LineSegment, Query};

const HOLE: f64 = -9999.0;

/// Reads an ESRI grid with this `.prj`. `first` is the south-western cell's centre, and the rows
/// run from there to the north.
fn grid(prj: &str, first: [f64; 2], cell: f64, rows: &[&[f64]]) -> Scene {
    let mut text = format!(
        "ncols {}\nnrows {}\nxllcenter {}\nyllcenter {}\ncellsize {cell}\n",
        rows[0].len(),
        rows.len(),
        first[0],
        first[1]
    );
    text.extend(
        rows.iter()
            .rev()
            .copied()
            .flatten()
            .map(|height| format!("{height} ")),
    );
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("g.asc"), text).unwrap();
    if !prj.is_empty() {
        fs::write(folder.path().join("g.prj"), prj).unwrap();
    }
    osgish_io::read(folder.path().join("g.asc")).unwrap().scene
}

/// Returns a level square mesh at a height, which reaches this far from the origin.
fn plain(system: CoordinateSystem, reach: f64, height: f64) -> Scene {
    let mut scene = Scene::with_root(system);
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    let vertices = corners.map(|[x, y]| [x * reach, y * reach, height]);
    let square = Geometry::new(vertices, [[0, 1, 2], [0, 2, 3]]).unwrap();
    scene.add(scene.root(), square).unwrap();
    scene
}

fn system(definition: &str) -> CoordinateSystem {
    CoordinateSystem::new().with_definition("", definition)
}

fn terrain(scene: &Scene) -> Terrain<'_> {
    Query::new(scene).terrain()
}

fn ground(terrain: &Terrain<'_>, position: impl Into<Position>) -> Option<Surface> {
    terrain.heights(&[position.into()])[0].surface().cloned()
}

fn height(terrain: &Terrain<'_>, position: impl Into<Position>) -> Option<f64> {
    Some(ground(terrain, position)?.point().z)
}

fn sight(terrain: &Terrain<'_>, from: [f64; 3], to: [f64; 3]) -> Answer {
    terrain.sights(&[LineSegment::new(from, to)]).remove(0)
}

fn sees(terrain: &Terrain<'_>, from: [f64; 3], to: [f64; 3]) -> bool {
    sight(terrain, from, to).visibility().unwrap() == Visibility::Seen
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not {expected}"
    );
}
