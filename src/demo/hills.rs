use std::f64::consts::TAU;

use super::materials::paint;
use crate::{Geometry, Group, Node, Scene};

const CELLS: u32 = 200;
const CELL_SIZE: f64 = 2.0;
const GRASS: [f64; 3] = [0.5, 0.68, 0.36];

/// Each wave's length, height, heading and phase.
const WAVES: [[f64; 4]; 4] = [
    [260.0, 7.0, 0.4, 1.0],
    [130.0, 3.0, 1.9, 2.5],
    [55.0, 0.9, 3.0, 0.3],
    [21.0, 0.2, 1.1, 4.0],
];

/// Rolling ground, 400 m square: one mesh of 80,000 triangles, nowhere too steep to drive on.
pub fn hills() -> Scene {
    let along = |step| (f64::from(step) - f64::from(CELLS) / 2.0) * CELL_SIZE;
    let vertices = grid(CELLS + 1).map(|(column, row)| {
        let (x, y) = (along(column), along(row));
        [x, y, height(x, y)]
    });
    let triangles = grid(CELLS).flat_map(|(column, row)| {
        let south_west = row * (CELLS + 1) + column;
        let north_west = south_west + CELLS + 1;
        [
            [south_west, south_west + 1, north_west + 1],
            [south_west, north_west + 1, north_west],
        ]
    });
    let root = Node::new(Group::new()).with_name("hills");
    let mut scene = Scene::with_root(root.with_material(paint(GRASS)));
    let ground = Geometry::new(vertices, triangles).expect("a grid is sound");
    scene
        .add(scene.root(), ground)
        .expect("a group holds anything");
    scene
}

fn grid(side: u32) -> impl Iterator<Item = (u32, u32)> {
    (0..side * side).map(move |index| (index % side, index / side))
}

fn height(x: f64, y: f64) -> f64 {
    let wave = |[length, height, heading, phase]: [f64; 4]| {
        height * (TAU * (x * heading.cos() + y * heading.sin()) / length + phase).sin()
    };
    WAVES.into_iter().map(wave).sum()
}
