//! A soak test of the drive manipulator in `DriveProfile::Solid`, which gives the camera a capsule
//! as its body. It drives at random for a simulated hour in each scene.
//!
//! It fails if the body ever passes through a triangle, sinks into one or gets stuck. Run it with
//! `cargo bench --bench soak -- [SEED] [SCENE…]`. The default scene is the demo town.

#[path = "../crates/osgish-manip/tests/solid/wander.rs"]
mod wander;

use std::process::ExitCode;

use fastrand::Rng;
use osgish::{
    Contact, DriveManipulator, DriveProfile, HitLimit, Manipulator, Point3, Query, Scene, Vector3,
    Walker,
};

use wander::{Tally, wander};

const DEFAULT_SEED: u64 = 1;
/// The simulated time per scene. Each minute starts at a new position, to cover the whole scene.
const MINUTES: u32 = 60;
const MAX_SPAWN_ATTEMPTS: u32 = 1000;

fn main() -> ExitCode {
    // `cargo bench` adds the flag `--bench`.
    let mut arguments = std::env::args()
        .skip(1)
        .filter(|argument| argument != "--bench")
        .peekable();
    let seed = arguments.peek().and_then(|first| first.parse().ok());
    if seed.is_some() {
        arguments.next();
    }
    let mut scenes: Vec<(Scene, String)> = arguments
        .map(|path| (osgish::io::read(&path).unwrap().scene, path))
        .collect();
    if scenes.is_empty() {
        scenes.push((osgish::demo::town(), "demo:town".into()));
    }

    let mut status = ExitCode::SUCCESS;
    for (scene, name) in &scenes {
        let mut rng = Rng::with_seed(seed.unwrap_or(DEFAULT_SEED));
        let mut tally = Tally::default();
        let mut drive = DriveManipulator::new(DriveProfile::Solid);
        drive.home(scene);
        for _ in 0..MINUTES {
            wander(&mut drive, scene, 60.0, &mut rng, &mut tally);
            if let Some(walker) = (0..MAX_SPAWN_ATTEMPTS).find_map(|_| try_spawn(scene, &mut rng)) {
                drive.set_pose(walker.pose(), scene);
            }
        }

        println!("{name}: {tally:#?}");
        if !tally.faults.is_empty() {
            status = ExitCode::FAILURE;
        }
    }
    status
}

/// Tries to stand a walker on a random surface that faces up.
///
/// Returns `None` if the walker has no room to move, for example because it is inside a pillar.
fn try_spawn(scene: &Scene, rng: &mut Rng) -> Option<Walker> {
    // Cast a ray down from a random point on top of the scene's AABB, and choose one of the floors
    // that it hits.
    let bounds = scene.root_node().bounding_box()?;
    let fractions = Vector3::new(rng.f64(), rng.f64(), 1.0);
    let top = bounds.min + (bounds.max - bounds.min).component_mul(&fractions);
    let mut floors = Query::new(scene).ray_hits(top, -Vector3::z(), HitLimit::All);
    floors.retain(|hit| hit.world_normal().z > 0.0);
    let floor = rng.choice(floors)?;
    let eye: Point3<f64> = floor.world_point() + Vector3::z() * 1.5;

    // Let the walker settle for a second, and then move it by a metre.
    let mut walker = Walker::default();
    walker.place(eye, Vector3::y(), scene).ok()?;
    walker.move_by([0.0; 3], 1.0, scene);
    walker.move_by([1.0, 0.0, 0.0], 1.0, scene);
    let step = walker.last_step();
    (step.contact() == Contact::Ground && !step.is_blocked()).then_some(walker)
}
