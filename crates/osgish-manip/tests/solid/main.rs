//! Tests of the *walker* (a capsule that carries the camera) and the drive manipulator's `Solid`
//! profile, in small worlds whose results can be worked out by hand. This file holds the helpers
//! that the tests share.
//!
//! North is +y. Unless a test says otherwise, the floor is at z = 0, the walker has the default
//! body (eye height 1.5, radius 0.3), and the walker goes north at 1.4 m/s and 60 frames per
//! second.

mod controls;
mod crushing;
mod deforming;
mod deforming_walls;
mod depenetration;
mod falls;
mod ground;
mod home;
mod outliers;
mod platforms;
mod pushes;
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

type Interval = Range<f64>;

const WALK_SPEED: f64 = 1.4;
const FRAMES_PER_SECOND: f64 = 60.0;
const FRAME_SECONDS: f64 = 1.0 / FRAMES_PER_SECOND;

/// Returns a mesh with one quad for every four corners.
fn quads(corners: impl IntoIterator<Item = [f64; 3]>) -> Geometry {
    let corners: Vec<_> = corners.into_iter().collect();
    let indices = 0..corners.len() as u32;
    let builder = Geometry::builder(corners).with_primitives(PrimitiveMode::Quads, indices);
    builder.build().unwrap()
}

/// Returns a horizontal rectangle that faces up.
fn sheet(x: Interval, y: Interval, z: f64) -> Geometry {
    quads([
        [x.start, y.start, z],
        [x.end, y.start, z],
        [x.end, y.end, z],
        [x.start, y.end, z],
    ])
}

fn floor() -> Geometry {
    sheet(-200.0..200.0, -200.0..200.0, 0.0)
}

/// Returns a vertical wall with no thickness, between two points of the floor plan.
fn wall([x0, y0]: [f64; 2], [x1, y1]: [f64; 2], z: Interval) -> Geometry {
    quads([
        [x0, y0, z.start],
        [x1, y1, z.start],
        [x1, y1, z.end],
        [x0, y0, z.end],
    ])
}

/// Returns a long, high wall that runs from west to east.
fn wall_at(y: f64) -> Geometry {
    wall([-90.0, y], [90.0, y], 0.0..9.0)
}

/// Returns an axis-aligned box whose faces point outward.
fn block(x: Interval, y: Interval, z: Interval) -> Geometry {
    // Bits 0, 1 and 2 of a corner's index choose between the low and high sides in x, y and z.
    let corner = |index: usize| {
        [
            [x.start, x.end][index & 1],
            [y.start, y.end][index >> 1 & 1],
            [z.start, z.end][index >> 2],
        ]
    };
    let faces = [
        [0, 2, 3, 1],
        [4, 5, 7, 6],
        [0, 1, 5, 4],
        [2, 6, 7, 3],
        [0, 4, 6, 2],
        [1, 3, 7, 5],
    ];
    quads(faces.into_iter().flatten().map(corner))
}

/// Extrudes a polyline of `[y, z]` points from x = −10 to x = 10.
fn extrude(points: &[[f64; 2]]) -> Geometry {
    quads(points.windows(2).flat_map(|pair| {
        let [y0, z0] = pair[0];
        let [y1, z1] = pair[1];
        [
            [-10.0, y0, z0],
            [10.0, y0, z0],
            [10.0, y1, z1],
            [-10.0, y1, z1],
        ]
    }))
}

/// Returns a ramp that starts at y = 2, rises northward to `height`, and then continues level.
fn ramp(degrees: f64, height: f64) -> Geometry {
    let top_y = 2.0 + height / degrees.to_radians().tan();
    extrude(&[[2.0, 0.0], [top_y, height], [top_y + 50.0, height]])
}

/// Returns a flight of stairs that starts at y = 2, rises northward, and ends in a long landing.
fn stairs(count: u32, rise: f64, depth: f64) -> Geometry {
    let mut corners = Vec::new();
    for stair in (0..count).map(f64::from) {
        let y = 2.0 + stair * depth;
        corners.push([y, stair * rise]);
        corners.push([y, (stair + 1.0) * rise]);
    }
    corners.push([60.0, f64::from(count) * rise]);
    extrude(&corners)
}

/// Returns a copy of a mesh with `matrix` applied to its vertices.
fn transformed(mesh: &Geometry, matrix: &Matrix4<f64>) -> Geometry {
    let vertices = mesh
        .vertices()
        .map(|vertex| matrix.transform_point(&vertex));
    Geometry::new(vertices, mesh.triangles()).unwrap()
}

fn rotation_about_z(angle: f64) -> Matrix4<f64> {
    Matrix4::from_scaled_axis(Vector3::z() * angle)
}

fn scene_of(parts: impl IntoIterator<Item = impl Into<Node>>) -> Scene {
    let mut scene = Scene::new();
    for part in parts {
        scene.add(scene.root(), part).unwrap();
    }
    scene
}

/// Returns a scene that holds `parts` and the [`floor`].
fn on_floor(parts: impl IntoIterator<Item = Geometry>) -> Scene {
    scene_of(parts.into_iter().chain([floor()]))
}

/// Adds `parts` under a new transform, and returns the transform.
fn add_movable(scene: &mut Scene, parts: impl IntoIterator<Item = Geometry>) -> NodeId {
    let transform = Transform::from_translation([0.0; 3]);
    let transform = scene.add(scene.root(), transform).unwrap();
    for part in parts {
        scene.add(transform, part).unwrap();
    }
    transform
}

/// Replaces a transform's matrix with a translation.
fn move_to(scene: &mut Scene, transform: NodeId, translation: [f64; 3]) {
    let transform = scene.node_mut(transform).unwrap().transform_mut().unwrap();
    *transform = Transform::from_translation(translation);
}

fn set_matrix(scene: &mut Scene, transform: NodeId, matrix: Matrix4<f64>) {
    let transform = scene.node_mut(transform).unwrap().transform_mut().unwrap();
    transform.set_matrix(matrix);
}

/// Returns a default walker that has its eye at `eye` and faces north.
fn walker_at(eye: [f64; 3], world: &dyn SolidWorld) -> Walker {
    let mut walker = Walker::default();
    walker.place(eye, Vector3::y(), world).unwrap();
    walker
}

/// Walks at a horizontal velocity and the given frame rate. Returns the eye after each frame.
fn trace_walk(
    walker: &mut Walker,
    [x, y]: [f64; 2],
    seconds: f64,
    frame_rate: f64,
    world: &dyn SolidWorld,
) -> Vec<Point3<f64>> {
    let motion = [x / frame_rate, y / frame_rate, 0.0];
    let mut eyes = Vec::new();
    for _ in 0..(seconds * frame_rate).round() as u32 {
        walker.move_by(motion, 1.0 / frame_rate, world);
        eyes.push(eye(walker));
    }
    eyes
}

/// Walks at a horizontal velocity, and returns the eye's final position.
fn walk(
    walker: &mut Walker,
    velocity: [f64; 2],
    seconds: f64,
    world: &dyn SolidWorld,
) -> Point3<f64> {
    trace_walk(walker, velocity, seconds, FRAMES_PER_SECOND, world);
    eye(walker)
}

/// Lets time pass without walking, and returns the eye's final position.
fn stand(walker: &mut Walker, seconds: f64, world: &dyn SolidWorld) -> Point3<f64> {
    walk(walker, [0.0; 2], seconds, world)
}

/// Gives a walker the given `body`, and walks it north from the origin for six seconds. The walker
/// covers 8.4 m if nothing blocks the way. Returns the eye's final position.
fn end_of_walk(body: Body, scene: &Scene) -> Point3<f64> {
    let mut walker = walker_at([0.0, 0.0, 1.5], scene);
    walker.set_body(body);
    walk(&mut walker, [0.0, WALK_SPEED], 6.0, scene)
}

fn eye(walker: &Walker) -> Point3<f64> {
    walker.pose().translation.vector.into()
}

#[track_caller]
fn assert_within(actual: Point3<f64>, expected: [f64; 3], tolerance: f64) {
    let is_near = (actual - Point3::from(expected)).norm() <= tolerance;
    assert!(is_near, "expected {expected:?}, but got {actual}");
}

#[track_caller]
fn assert_near(actual: Point3<f64>, expected: [f64; 3]) {
    assert_within(actual, expected, 1e-6);
}
