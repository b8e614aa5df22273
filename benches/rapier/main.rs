//! The same walk by our `Walker` and by rapier's kinematic character controller, in `f32` and `f64`,
//! with the same body on the same mesh and taking turns.
//! Run with `cargo run --release --package osgish-rapier`; scene files after that are raced too.

#[allow(dead_code, reason = "the city is for the other benchmarks")]
#[path = "../speed/scenes.rs"]
mod scenes;

use std::f64::consts::TAU;

use cpu_time::ThreadTime;
use fastrand::Rng;
use osgish::{Body, Contact, Point3, Scene, Vector3, Walker, demo};

const FRAME_SECONDS: f64 = 1.0 / 60.0;
const ROUNDS: usize = 7;
const LEGS: usize = 100;
const LEG_FRAMES: u32 = 120;

/// Two seconds at one velocity. Each starts where our walker was, so that the runners cannot stray
/// into different parts of the scene.
struct Leg {
    eye: Point3<f64>,
    velocity: Vector3<f64>,
}

/// Gives the eye at the leg's end.
type Runner<'a> = Box<dyn Fn(&Leg) -> Point3<f64> + 'a>;

fn ours(scene: &Scene) -> Runner<'_> {
    Box::new(move |leg| {
        let mut walker = Walker::default();
        walker.place(leg.eye, Vector3::y(), scene).unwrap();
        for _ in 0..LEG_FRAMES {
            walker.move_by(leg.velocity * FRAME_SECONDS, FRAME_SECONDS, scene);
        }
        walker.pose().translation.vector.into()
    })
}

macro_rules! rapier {
    ($rapier:ident, $real:ty, $geometry:expr) => {{
        use $rapier::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
        use $rapier::prelude::{Capsule, ColliderBuilder, PhysicsWorld, Pose, Vector};

        let vector = |at: Vector3<f64>| Vector::new(at.x as $real, at.y as $real, at.z as $real);
        let vertices = $geometry.vertices().map(|at| vector(at.coords)).collect();
        let mesh = ColliderBuilder::trimesh(vertices, $geometry.triangles().collect()).unwrap();
        let mut world = PhysicsWorld::new();
        world.insert_collider(mesh, None);
        world.step();

        let body = Body::default();
        let [height, radius, step, slope, gravity, seconds] = [
            body.height(),
            body.radius(),
            body.step_height(),
            body.slope_degrees().to_radians(),
            body.gravity(),
            FRAME_SECONDS,
        ]
        .map(|measure| measure as $real);
        let capsule = Capsule::new_z((height - radius) / 2.0, radius);
        // It keeps a gap of its own to every surface.
        let (gap, to_eye) = (0.01, Vector::Z * (height - radius) / 2.0);
        let controller = KinematicCharacterController {
            up: Vector::Z,
            offset: CharacterLength::Absolute(gap),
            autostep: Some(CharacterAutostep {
                max_height: CharacterLength::Absolute(step),
                min_width: CharacterLength::Absolute(radius / 3.0),
                include_dynamic_bodies: false,
            }),
            max_slope_climb_angle: slope,
            min_slope_slide_angle: slope,
            snap_to_ground: Some(CharacterLength::Absolute(step)),
            ..Default::default()
        };
        Box::new(move |leg: &Leg| {
            let mut center = vector(leg.eye.coords) - to_eye + Vector::Z * gap;
            let (queries, mut fall_speed) = (world.query_pipeline(), 0.0);
            for _ in 0..LEG_FRAMES {
                let wish = (vector(leg.velocity) - Vector::Z * fall_speed) * seconds;
                let pose = Pose::from_translation(center);
                let moved = controller.move_shape(seconds, &queries, &capsule, &pose, wish, drop);
                center += moved.translation;
                // Gravity only in the air spares it a collision with the floor at every step.
                fall_speed = if moved.grounded {
                    0.0
                } else {
                    fall_speed + gravity * seconds
                };
            }
            Point3::from((center + to_eye).to_array().map(f64::from))
        })
    }};
}

/// A random walk from home. It keeps away from long falls, in which there is little to do.
fn legs(scene: &Scene, speed: f64) -> Vec<Leg> {
    let (mut walker, mut random) = (Walker::default(), Rng::with_seed(1));
    walker.home(scene);
    let try_leg = |_| {
        let (sin, cos) = (TAU * random.f64()).sin_cos();
        let (velocity, mut trial) = (Vector3::new(cos, sin, 0.0) * speed, walker.clone());
        let is_airborne = |_: &u32| {
            trial.move_by(velocity * FRAME_SECONDS, FRAME_SECONDS, scene);
            trial.last_step().contact() == Contact::Air
        };
        if (0..LEG_FRAMES).filter(is_airborne).count() > 30
            || trial.last_step().contact() == Contact::Air
        {
            return None;
        }
        let eye = std::mem::replace(&mut walker, trial)
            .pose()
            .translation
            .vector
            .into();
        Some(Leg { eye, velocity })
    };
    (0..100 * LEGS).filter_map(try_leg).take(LEGS).collect()
}

/// The least time of each runner in microseconds a step, and the level way that it covered.
fn race(runners: &[Runner<'_>; 3], legs: &[Leg]) -> ([f64; 3], [f64; 3]) {
    let (mut times, mut ways) = ([f64::INFINITY; 3], [0.0; 3]);
    for turn in (0..3).cycle().take(3 * ROUNDS) {
        let start = ThreadTime::now();
        let way = |leg: &Leg| (runners[turn](leg) - leg.eye).xy().norm();
        ways[turn] = legs.iter().map(way).sum();
        let steps = legs.len() as f64 * f64::from(LEG_FRAMES);
        times[turn] = times[turn].min(start.elapsed().as_secs_f64() * 1e6 / steps);
    }
    (times, ways)
}

fn main() {
    let mut meshes = vec![
        ("terrain".into(), scenes::terrain()),
        ("town".into(), scenes::as_one_mesh(&demo::town())),
    ];
    for file in std::env::args().skip(1) {
        let mesh = scenes::as_one_mesh(&osgish::io::read(&file).unwrap().scene);
        meshes.push((file, mesh));
    }
    println!(
        "| mesh | m/s | osgish, µs | rapier f32 | f64 | times as fast as the faster | metres covered by each |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    for (mesh, scene) in &meshes {
        let geometry = scene.root_node().geometry().unwrap();
        let runners = [
            ours(scene),
            rapier!(rapier3d, f32, geometry),
            rapier!(rapier3d_f64, f64, geometry),
        ];
        for speed in [1.4, 5.0, 20.0, 50.0] {
            let ([own, single, double], ways) = race(&runners, &legs(scene, speed));
            let ratio = single.min(double) / own;
            println!(
                "| {mesh} | {speed} | {own:.2} | {single:.2} | {double:.2} | {ratio:.1} | {ways:.0?} |"
            );
        }
    }
}
