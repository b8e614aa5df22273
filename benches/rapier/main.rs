//! Compares the speed of osgish's `Walker` with the `f32` and `f64` versions of rapier's kinematic
//! character controller.
//!
//! All three move the same capsule along the same walk on the same mesh.
//! Run it with `cargo run --release --package osgish-rapier`. Any further arguments are scene
//! files, which are timed after the built-in meshes.

#[allow(dead_code, reason = "only the `speed` benchmark uses the city")]
#[path = "../speed/scenes.rs"]
mod scenes;

use std::f64::consts::TAU;

use cpu_time::ThreadTime;
use fastrand::Rng;
use osgish::{Body, Contact, Point3, Scene, Vector3, Walker, demo};

const FRAME_SECONDS: f64 = 1.0 / 60.0;
const ROUNDS: usize = 7;
const LEG_COUNT: usize = 100;
const FRAMES_PER_LEG: u32 = 120;
/// A [`Leg`] with more airborne frames than this is discarded. Falling is cheap to simulate, so it
/// would flatter the times.
const MAX_AIRBORNE_FRAMES: u32 = 30;

/// One leg of the walk: two seconds at a constant velocity.
///
/// Every controller restarts each leg from the same position, so that the controllers cannot drift
/// into different regions of the scene.
struct Leg {
    start_eye: Point3<f64>,
    velocity: Vector3<f64>,
}

/// A function that walks one leg with one library's controller, and returns the eye's final
/// position.
type Runner<'a> = Box<dyn Fn(&Leg) -> Point3<f64> + 'a>;

fn eye_position(walker: &Walker) -> Point3<f64> {
    walker.pose().translation.vector.into()
}

fn osgish_runner(scene: &Scene) -> Runner<'_> {
    Box::new(move |leg| {
        let mut walker = Walker::default();
        walker.place(leg.start_eye, Vector3::y(), scene).unwrap();
        for _ in 0..FRAMES_PER_LEG {
            walker.move_by(leg.velocity * FRAME_SECONDS, FRAME_SECONDS, scene);
        }
        eye_position(&walker)
    })
}

/// Makes a [`Runner`] for rapier. This is a macro because each float type has its own crate.
macro_rules! rapier_runner {
    ($rapier:ident, $real:ty, $geometry:expr) => {{
        use $rapier::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
        use $rapier::prelude::{Capsule, ColliderBuilder, PhysicsWorld, Pose, Vector};

        // Build a world that holds only the mesh.
        let to_rapier = |vector: Vector3<f64>| {
            Vector::new(vector.x as $real, vector.y as $real, vector.z as $real)
        };
        let vertices = $geometry
            .vertices()
            .map(|vertex| to_rapier(vertex.coords))
            .collect();
        let mesh = ColliderBuilder::trimesh(vertices, $geometry.triangles().collect()).unwrap();
        let mut world = PhysicsWorld::new();
        world.insert_collider(mesh, None);
        world.step();

        // Configure the controller to match osgish's default body.
        let body = Body::default();
        let height = body.height() as $real;
        let radius = body.radius() as $real;
        let step_height = body.step_height() as $real;
        let max_slope = body.slope_degrees().to_radians() as $real;
        let gravity = body.gravity() as $real;
        let dt = FRAME_SECONDS as $real;
        let capsule = Capsule::new_z((height - radius) / 2.0, radius);
        let center_to_eye = Vector::Z * (height - radius) / 2.0;
        // rapier keeps this gap between the capsule and every surface.
        let skin_width = 0.01;
        let controller = KinematicCharacterController {
            up: Vector::Z,
            offset: CharacterLength::Absolute(skin_width),
            autostep: Some(CharacterAutostep {
                max_height: CharacterLength::Absolute(step_height),
                min_width: CharacterLength::Absolute(radius / 3.0),
                include_dynamic_bodies: false,
            }),
            max_slope_climb_angle: max_slope,
            min_slope_slide_angle: max_slope,
            snap_to_ground: Some(CharacterLength::Absolute(step_height)),
            ..Default::default()
        };

        Box::new(move |leg: &Leg| {
            let queries = world.query_pipeline();
            let mut center =
                to_rapier(leg.start_eye.coords) - center_to_eye + Vector::Z * skin_width;
            let mut fall_speed = 0.0;
            for _ in 0..FRAMES_PER_LEG {
                let desired = (to_rapier(leg.velocity) - Vector::Z * fall_speed) * dt;
                let pose = Pose::from_translation(center);
                let movement = controller.move_shape(dt, &queries, &capsule, &pose, desired, drop);
                center += movement.translation;
                // Gravity acts only in the air, so that rapier need not resolve a collision with
                // the floor in every frame.
                fall_speed = if movement.grounded {
                    0.0
                } else {
                    fall_speed + gravity * dt
                };
            }
            Point3::from((center + center_to_eye).to_array().map(f64::from))
        })
    }};
}

/// Returns the legs of a random walk by osgish's walker, starting where `Walker::home` places it.
fn random_walk(scene: &Scene, speed: f64) -> Vec<Leg> {
    let mut rng = Rng::with_seed(1);
    let mut walker = Walker::default();
    walker.home(scene);

    let mut legs = Vec::new();
    for _ in 0..100 * LEG_COUNT {
        // Try a random heading with a copy of the walker.
        let (sin, cos) = (TAU * rng.f64()).sin_cos();
        let velocity = Vector3::new(cos, sin, 0.0) * speed;
        let mut trial = walker.clone();
        let mut airborne_frames = 0;
        for _ in 0..FRAMES_PER_LEG {
            trial.move_by(velocity * FRAME_SECONDS, FRAME_SECONDS, scene);
            airborne_frames += u32::from(trial.last_step().contact() == Contact::Air);
        }
        if airborne_frames > MAX_AIRBORNE_FRAMES || trial.last_step().contact() == Contact::Air {
            continue;
        }

        let start_eye = eye_position(&walker);
        legs.push(Leg {
            start_eye,
            velocity,
        });
        walker = trial;
        if legs.len() == LEG_COUNT {
            break;
        }
    }
    legs
}

/// Measures the speed of the runners, which take turns for several rounds.
///
/// Returns each runner's best time in microseconds per frame, and the horizontal distance that each
/// runner covered.
fn measure(runners: &[Runner<'_>; 3], legs: &[Leg]) -> ([f64; 3], [f64; 3]) {
    let frame_count = legs.len() as f64 * f64::from(FRAMES_PER_LEG);
    let mut best_times = [f64::INFINITY; 3];
    let mut distances = [0.0; 3];
    for _ in 0..ROUNDS {
        for (index, runner) in runners.iter().enumerate() {
            let start = ThreadTime::now();
            let leg_distance = |leg: &Leg| (runner(leg) - leg.start_eye).xy().norm();
            distances[index] = legs.iter().map(leg_distance).sum();
            let microseconds = start.elapsed().as_secs_f64() * 1e6 / frame_count;
            best_times[index] = best_times[index].min(microseconds);
        }
    }
    (best_times, distances)
}

fn main() {
    let mut meshes = vec![
        ("terrain".into(), scenes::terrain()),
        ("town".into(), scenes::merge_meshes(&demo::town())),
    ];
    for path in std::env::args().skip(1) {
        let mesh = scenes::merge_meshes(&osgish::io::read(&path).unwrap().scene);
        meshes.push((path, mesh));
    }

    println!(
        "| mesh | m/s | osgish, µs | rapier f32 | f64 | times as fast as the faster \
         | metres covered by each |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    for (name, scene) in &meshes {
        let geometry = scene.root_node().geometry().unwrap();
        let runners = [
            osgish_runner(scene),
            rapier_runner!(rapier3d, f32, geometry),
            rapier_runner!(rapier3d_f64, f64, geometry),
        ];
        for speed in [1.4, 5.0, 20.0, 50.0] {
            let legs = random_walk(scene, speed);
            let ([osgish, rapier_f32, rapier_f64], distances) = measure(&runners, &legs);
            let speedup = rapier_f32.min(rapier_f64) / osgish;
            println!(
                "| {name} | {speed} | {osgish:.2} | {rapier_f32:.2} | {rapier_f64:.2} \
                 | {speedup:.1} | {distances:.0?} |"
            );
        }
    }
}
