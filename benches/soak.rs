//! An hour of random driving with the solid profile in each scene, or in the demo town. It fails if
//! the body ever crosses a triangle, sinks into one or gets stuck.
//! Run with `cargo bench --bench soak -- [SEED] [SCENE…]`.

#[path = "../crates/osgish-manip/tests/solid/wander.rs"]
mod wander;

use std::process::ExitCode;

use fastrand::Rng;
use osgish::{
    Contact, DriveManipulator, DriveProfile, HitLimit, Manipulator, Point3, Query, Scene, Vector3,
    Walker,
};

use wander::{Tally, wander};

/// Each starts at a new place, so that all of a level is seen.
const MINUTES: u32 = 60;

fn main() -> ExitCode {
    let mut names = Vec::from_iter(std::env::args().skip(1).filter(|name| name != "--bench"));
    let seed = names.first().and_then(|first| first.parse().ok());
    names.drain(..usize::from(seed.is_some()));
    let read = |name: String| (osgish::io::read(&name).unwrap().scene, name);
    let mut scenes = Vec::from_iter(names.into_iter().map(read));
    if scenes.is_empty() {
        scenes.push((osgish::demo::town(), "demo:town".into()));
    }

    let mut status = ExitCode::SUCCESS;
    for (scene, name) in &scenes {
        let (mut random, mut tally) = (Rng::with_seed(seed.unwrap_or(1)), Tally::default());
        let mut drive = DriveManipulator::new(DriveProfile::Solid);
        drive.home(scene);
        for _ in 0..MINUTES {
            wander(&mut drive, scene, 60.0, &mut random, &mut tally);
            if let Some(walker) = (0..1000).find_map(|_| place_to_stand(scene, &mut random)) {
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

/// On the front of any floor, but with room to walk away: a random place may be inside a pillar.
fn place_to_stand(scene: &Scene, random: &mut Rng) -> Option<Walker> {
    let (query, bounds) = (Query::new(scene), scene.root_node().bounding_box()?);
    let shares = Vector3::new(random.f64(), random.f64(), 1.0);
    let top = bounds.min + (bounds.max - bounds.min).component_mul(&shares);
    let mut floors = query.ray_hits(top, -Vector3::z(), HitLimit::All);
    floors.retain(|floor| floor.world_normal().z > 0.0);
    let floor = random.choice(floors)?;
    let eye: Point3<f64> = floor.world_point() + Vector3::z() * 1.5;

    let mut walker = Walker::default();
    walker.place(eye, Vector3::y(), scene).ok()?;
    walker.move_by([0.0; 3], 1.0, scene);
    walker.move_by([1.0, 0.0, 0.0], 1.0, scene);
    let step = walker.last_step();
    (step.contact() == Contact::Ground && !step.is_blocked()).then_some(walker)
}
