//! Draws the figures of `docs/drive.md` from real runs of the drive manipulator.
//!
//! The manipulator detects its surroundings with line segments called *probes*.
//!
//! Usage: `cargo run --example drive_lesson [FOLDER]`. By default, the figures are written to
//! `osgish-lesson` in the system's temporary folder.

use std::env;
use std::error::Error;
use std::f64::consts::PI;
use std::path::PathBuf;

use osgish::DriveProfile::{Osg2, Osg3, Solid};
use osgish::ProbeKind::{Fall, Forward, Ground};
use osgish::render::{DrivePlot, Renderer, Track};
use osgish::*;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const FRAME_RATE: f64 = 30.0;

/// A world in which every probe misses. Driving in it shows how a camera with no probes would move.
struct EmptyWorld;

impl CollisionWorld for EmptyWorld {
    fn cast(&self, _: LineSegment) -> Option<SurfacePoint> {
        None
    }

    fn bounding_sphere(&self) -> Option<BoundingSphere> {
        None
    }
}

fn main() -> Result<()> {
    let folder = match env::args_os().nth(1) {
        Some(folder) => PathBuf::from(folder),
        None => env::temp_dir().join("osgish-lesson"),
    };
    std::fs::create_dir_all(&folder)?;
    let draw = |name: &str, scene: &Scene, plot: DrivePlot| {
        let file = folder.join(name);
        println!("{}", file.display());
        Renderer::new(scene).plot(&plot.without_map(), file)
    };

    // The forward probe.
    let yard = extrude_ground(&[
        [0.0, 0.0],
        [14.0, 0.0],
        [14.0, 3.5],
        [15.0, 3.5],
        [15.0, 0.0],
    ])?;
    let track = walk_north("Stopping before an obstacle", Osg3, 4.0, FRAME_RATE, &yard)?;
    let plot = DrivePlot::new(track).with_probes([Forward]);
    draw("obstacle.png", &yard, plot)?;

    // Without probes.
    let hill = extrude_ground(&hill_section(4.0))?;
    let title = "With no probes, the camera sinks into a hill";
    let track = walk_north(title, Osg3, 9.5, FRAME_RATE, &EmptyWorld)?;
    draw("sinking.png", &hill, DrivePlot::new(track).with_probes([]))?;

    let valley = extrude_ground(&hill_section(-4.0))?;
    let title = "With no probes, the camera hangs in the air";
    let track = walk_north(title, Osg3, 9.5, FRAME_RATE, &EmptyWorld)?;
    let plot = DrivePlot::new(track).with_probes([]);
    draw("hanging.png", &valley, plot)?;

    // The ground probe.
    let track = walk_north("The ground probe", Osg3, 10.5, FRAME_RATE, &hill)?;
    let plot = DrivePlot::new(track).with_probes([Ground]);
    draw("ground.png", &hill, plot)?;

    // The fall probe, at one frame per second so that each step is visible.
    let cliff = extrude_ground(&[[0.0, 0.0], [28.0, 0.0], [28.0, -11.0]])?;
    let track = walk_north("The fall probe", Osg3, 16.0, 1.0, &cliff)?;
    let plot = DrivePlot::new(track).with_probes([Ground, Fall]);
    draw("fall.png", &cliff, plot)?;

    // The three drive profiles (OSG 2.4's rules, OSG 3.6's rules and a solid body) on one course.
    let course = extrude_ground(&obstacle_course_section())?;
    let run =
        |profile: DriveProfile| walk_north(profile.label(), profile, 8.0, FRAME_RATE, &course);
    let plot = DrivePlot::new(run(Osg2)?)
        .with_track(run(Osg3)?)
        .with_track(run(Solid)?)
        .with_probes([]);
    draw("profiles.png", &course, plot)?;
    Ok(())
}

/// Walks north from the origin at 4.5 units per second, and returns the recorded path.
fn walk_north(
    title: &str,
    profile: DriveProfile,
    seconds: f64,
    frame_rate: f64,
    world: &dyn CollisionWorld,
) -> Result<Track> {
    let start = Placement::new([0.0, 0.0, 1.5], [0.0, 1.0, 1.5], Vector3::z())?;
    let mut drive = DriveManipulator::new(profile);
    drive.place(&start, world)?;
    drive.set_walk([0.0, 1.0]);

    let mut track = Track::new(title);
    for frame in 0..=(seconds * frame_rate) as u32 {
        let time = f64::from(frame) / frame_rate;
        drive.handle(&Input::default().event(time, EventKind::Frame), world);
        track.record(drive.pose(), Some(drive.last_step()));
    }
    Ok(track)
}

/// Builds a strip of ground, 10 units wide, from a cross-section of `[y, z]` points. The ground
/// continues level before the first point and after the last.
fn extrude_ground(section: &[[f64; 2]]) -> Result<Scene> {
    let [_, first_z] = section[0];
    let [_, last_z] = section[section.len() - 1];
    let points = [&[[-20.0, first_z]], section, &[[100.0, last_z]]].concat();

    let vertices = points
        .iter()
        .flat_map(|&[y, z]| [[-5.0, y, z], [5.0, y, z]]);
    let strip = Geometry::builder(vertices)
        .with_primitives(PrimitiveMode::TriangleStrip, 0..2 * points.len() as u32)
        .build()?;
    Ok(Scene::with_root(strip))
}

/// Returns the cross-section of a smooth hill, or of a valley if `height` is negative.
fn hill_section(height: f64) -> Vec<[f64; 2]> {
    (0..=64)
        .map(|index| f64::from(index) / 64.0)
        .map(|fraction| {
            [
                5.0 + 34.0 * fraction,
                height * (fraction * PI).sin().powi(2),
            ]
        })
        .collect()
}

/// Returns the cross-section of three obstacles: a ramp that ends in a drop, then a flight of
/// stairs, then a low rail.
fn obstacle_course_section() -> Vec<[f64; 2]> {
    const STAIR_DEPTH: f64 = 0.28;
    const STAIR_RISE: f64 = 3.0 / 17.0;

    let ramp = [[2.0, 0.0], [10.0, 2.5], [12.0, 2.5], [12.0, 0.0]];
    let stairs = (0..17).map(f64::from).flat_map(|stair| {
        let y = 21.0 + STAIR_DEPTH * stair;
        [[y, STAIR_RISE * stair], [y, STAIR_RISE * (stair + 1.0)]]
    });
    let rail = [[30.0, 3.0], [30.0, 4.0], [30.6, 4.0], [30.6, 3.0]];
    ramp.into_iter().chain(stairs).chain(rail).collect()
}
