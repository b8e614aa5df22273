//! The solid profile and its walker, on small worlds whose answers can be worked out by hand.
//!
//! Unless a test says otherwise the floor is at z = 0, and the walker goes north at 1.4 m/s and 60
//! frames a second.

mod controls;
mod escapes;
mod falls;
mod ground;
mod home;
mod outliers;
mod platforms;
mod rooms;
mod settings;
mod stairs;
mod trains;
mod walls;
mod wander;
mod worlds;

use std::ops::Range;

use osgish_core::{
    Geometry, Matrix4, Node, NodeId, Point3, PrimitiveMode, Scene, Transform, Vector3,
};
use osgish_manip::*;

type Span = Range<f64>;

const PACE: f64 = 1.4;

fn quads(corners: impl IntoIterator<Item = [f64; 3]>) -> Geometry {
    let corners = Vec::from_iter(corners);
    let indices = 0..corners.len() as u32;
    let builder = Geometry::builder(corners).with_primitives(PrimitiveMode::Quads, indices);
    builder.build().unwrap()
}

fn sheet(x: Span, y: Span, z: f64) -> Geometry {
    let (west, east, south, north) = (x.start, x.end, y.start, y.end);
    quads([
        [west, south, z],
        [east, south, z],
        [east, north, z],
        [west, north, z],
    ])
}

fn floor() -> Geometry {
    sheet(-200.0..200.0, -200.0..200.0, 0.0)
}

/// Of no thickness.
fn wall([x0, y0]: [f64; 2], [x1, y1]: [f64; 2], z: Span) -> Geometry {
    quads([
        [x0, y0, z.start],
        [x1, y1, z.start],
        [x1, y1, z.end],
        [x0, y0, z.end],
    ])
}

fn wall_at(y: f64) -> Geometry {
    wall([-90.0, y], [90.0, y], 0.0..9.0)
}

/// Its faces look outward.
fn block(x: Span, y: Span, z: Span) -> Geometry {
    let corner = |at: usize| {
        [
            [x.start, x.end][at & 1],
            [y.start, y.end][at >> 1 & 1],
            [z.start, z.end][at >> 2],
        ]
    };
    let sides = [
        [0, 2, 3, 1],
        [4, 5, 7, 6],
        [0, 1, 5, 4],
        [2, 6, 7, 3],
        [0, 4, 6, 2],
        [1, 3, 7, 5],
    ];
    quads(sides.into_iter().flatten().map(corner))
}

/// A sheet, 20 wide, through points of y and z.
fn profile(points: &[[f64; 2]]) -> Geometry {
    quads(points.windows(2).flat_map(|pair| {
        let [[y0, z0], [y1, z1]] = [pair[0], pair[1]];
        [
            [-10.0, y0, z0],
            [10.0, y0, z0],
            [10.0, y1, z1],
            [-10.0, y1, z1],
        ]
    }))
}

/// From y = 2 up to a height, and then level.
fn ramp(degrees: f64, height: f64) -> Geometry {
    let top = 2.0 + height / degrees.to_radians().tan();
    profile(&[[2.0, 0.0], [top, height], [top + 50.0, height]])
}

/// From y = 2, with a landing.
fn stairs(count: u32, rise: f64, depth: f64) -> Geometry {
    let corners = (0..count)
        .map(f64::from)
        .flat_map(|stair| [stair, stair + 1.0].map(|level| [2.0 + stair * depth, level * rise]));
    profile(&Vec::from_iter(
        corners.chain([[60.0, f64::from(count) * rise]]),
    ))
}

fn moved(part: &Geometry, matrix: &Matrix4<f64>) -> Geometry {
    let vertices = part
        .vertices()
        .map(|vertex| matrix.transform_point(&vertex));
    Geometry::new(vertices, part.triangles()).unwrap()
}

fn scene_of(parts: impl IntoIterator<Item = impl Into<Node>>) -> Scene {
    let mut scene = Scene::new();
    for part in parts {
        scene.add(scene.root(), part).unwrap();
    }
    scene
}

fn on_floor(parts: impl IntoIterator<Item = Geometry>) -> Scene {
    scene_of(parts.into_iter().chain([floor()]))
}

/// Adds parts under a transform of their own, and returns that.
fn add_movable(scene: &mut Scene, parts: impl IntoIterator<Item = Geometry>) -> NodeId {
    let transform = Transform::from_translation([0.0; 3]);
    let transform = scene.add(scene.root(), transform).unwrap();
    for part in parts {
        scene.add(transform, part).unwrap();
    }
    transform
}

fn move_to(scene: &mut Scene, transform: NodeId, shift: [f64; 3]) {
    let transform = scene.node_mut(transform).unwrap().transform_mut().unwrap();
    *transform = Transform::from_translation(shift);
}

fn walker_at(eye: [f64; 3], world: &dyn SolidWorld) -> Walker {
    let mut walker = Walker::default();
    walker.place(eye, Vector3::y(), world).unwrap();
    walker
}

/// The eye after each frame.
fn track(
    walker: &mut Walker,
    [x, y]: [f64; 2],
    seconds: f64,
    rate: f64,
    world: &dyn SolidWorld,
) -> Vec<Point3<f64>> {
    let frame = |_| {
        walker.move_by([x / rate, y / rate, 0.0], 1.0 / rate, world);
        eye(walker)
    };
    (0..(seconds * rate).round() as u32).map(frame).collect()
}

fn walk(
    walker: &mut Walker,
    velocity: [f64; 2],
    seconds: f64,
    world: &dyn SolidWorld,
) -> Point3<f64> {
    track(walker, velocity, seconds, 60.0, world);
    eye(walker)
}

/// Where a body that sets out from the origin is after six seconds.
fn end_of_walk(body: Body, scene: &Scene) -> Point3<f64> {
    let mut walker = walker_at([0.0, 0.0, 1.5], scene);
    walker.set_body(body);
    walk(&mut walker, [0.0, PACE], 6.0, scene)
}

fn eye(walker: &Walker) -> Point3<f64> {
    walker.pose().translation.vector.into()
}

#[track_caller]
fn assert_within(found: Point3<f64>, expected: [f64; 3], distance: f64) {
    let is_near = (found - Point3::from(expected)).norm() <= distance;
    assert!(is_near, "{found} is not {expected:?}");
}

#[track_caller]
fn assert_near(found: Point3<f64>, expected: [f64; 3]) {
    assert_within(found, expected, 1e-6);
}
