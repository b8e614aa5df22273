//! The demo terrain: a regular grid whose heights are a sum of sine waves.

use std::f64::consts::TAU;

use osgish_core::{Geometry, Group, Node, Scene};

use super::materials::solid_color;

const CELLS_PER_SIDE: u32 = 200;
const VERTICES_PER_SIDE: u32 = CELLS_PER_SIDE + 1;
const CELL_SIZE_METRES: f64 = 2.0;
const GRASS_COLOR: [f64; 3] = [0.5, 0.68, 0.36];

/// Each wave's wavelength and amplitude in metres, and its heading and phase in radians.
const WAVES: [[f64; 4]; 4] = [
    [260.0, 7.0, 0.4, 1.0],
    [130.0, 3.0, 1.9, 2.5],
    [55.0, 0.9, 3.0, 0.3],
    [21.0, 0.2, 1.1, 4.0],
];

/// Returns a scene of rolling hills, 400 m square and centred on the origin.
///
/// The ground is a single mesh of 80,000 triangles. No slope is too steep to drive on.
pub fn hills() -> Scene {
    let coordinate =
        |index| (f64::from(index) - f64::from(CELLS_PER_SIDE) / 2.0) * CELL_SIZE_METRES;
    let vertices = grid_indices(VERTICES_PER_SIDE).map(|(column, row)| {
        let x = coordinate(column);
        let y = coordinate(row);
        [x, y, height_at(x, y)]
    });
    let triangles = grid_indices(CELLS_PER_SIDE).flat_map(|(column, row)| {
        let south_west = row * VERTICES_PER_SIDE + column;
        let north_west = south_west + VERTICES_PER_SIDE;
        [
            [south_west, south_west + 1, north_west + 1],
            [south_west, north_west + 1, north_west],
        ]
    });
    let ground = Geometry::new(vertices, triangles).expect("the grid is a valid geometry");

    let root = Node::new(Group::new())
        .with_name("hills")
        .with_material(solid_color(GRASS_COLOR));
    let mut scene = Scene::with_root(root);
    scene
        .add(scene.root(), ground)
        .expect("a group accepts any child");
    scene
}

/// Returns each `(column, row)` of a square grid, row by row.
fn grid_indices(side: u32) -> impl Iterator<Item = (u32, u32)> {
    (0..side * side).map(move |index| (index % side, index / side))
}

fn height_at(x: f64, y: f64) -> f64 {
    let wave_height = |[wavelength, amplitude, heading, phase]: [f64; 4]| {
        let distance = x * heading.cos() + y * heading.sin();
        amplitude * (TAU * distance / wavelength + phase).sin()
    };
    WAVES.into_iter().map(wave_height).sum()
}
