//! Draws the figures of `docs/drive.md` from real runs, into the folder that is given.

use std::env;
use std::error::Error;
use std::path::PathBuf;

use osgish::render::{DrivePlot, Renderer, Track};
use osgish::*;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A world in which no probe finds anything, which comes to the same as having none.
struct Unseen;

impl CollisionWorld for Unseen {
    fn cast(&self, _: LineSegment) -> Option<SurfacePoint> {
        None
    }

    fn bounding_sphere(&self) -> Option<BoundingSphere> {
        None
    }
}

fn main() -> Result<()> {
    use DriveProfile::{Osg2, Osg3, Solid};
    use ProbeKind::{Fall, Forward, Ground};
    let folder = (env::args_os().nth(1))
        .map_or_else(|| env::temp_dir().join("osgish-lesson"), PathBuf::from);
    std::fs::create_dir_all(&folder)?;
    let draw = |name: &str, scene: &Scene, plot: DrivePlot| {
        let file = folder.join(name);
        println!("{}", file.display());
        Renderer::new(scene).plot(&plot.without_map(), file)
    };

    let yard = course([
        [0.0, 0.0],
        [14.0, 0.0],
        [14.0, 3.5],
        [15.0, 3.5],
        [15.0, 0.0],
    ])?;
    let track = run(
        "Stopping before an obstacle",
        Osg3,
        frames(4.0, 30.0),
        &yard,
    )?;
    draw(
        "obstacle.png",
        &yard,
        DrivePlot::new(track).with_probes([Forward]),
    )?;

    let (hill, valley) = (course(bump(4.0))?, course(bump(-4.0))?);
    let track = run(
        "With no probes, it sinks into a hill",
        Osg3,
        frames(9.5, 30.0),
        &Unseen,
    )?;
    draw("sinking.png", &hill, DrivePlot::new(track).with_probes([]))?;
    let track = run(
        "With no probes, it hangs in the air",
        Osg3,
        frames(9.5, 30.0),
        &Unseen,
    )?;
    draw(
        "hanging.png",
        &valley,
        DrivePlot::new(track).with_probes([]),
    )?;
    let track = run("The ground probe", Osg3, frames(10.5, 30.0), &hill)?;
    draw(
        "ground.png",
        &hill,
        DrivePlot::new(track).with_probes([Ground]),
    )?;

    let cliff = course([[0.0, 0.0], [28.0, 0.0], [28.0, -11.0]])?;
    let track = run("The fall probe", Osg3, frames(16.0, 1.0), &cliff)?;
    draw(
        "fall.png",
        &cliff,
        DrivePlot::new(track).with_probes([Ground, Fall]),
    )?;

    let ramp = [[2.0, 0.0], [10.0, 2.5], [12.0, 2.5], [12.0, 0.0]];
    let stairs = (0..17).flat_map(|step| {
        [0, 1].map(|top| {
            [
                21.0 + 0.28 * f64::from(step),
                3.0 / 17.0 * f64::from(step + top),
            ]
        })
    });
    let rail = [[30.0, 3.0], [30.0, 4.0], [30.6, 4.0], [30.6, 3.0]];
    let trial = course(ramp.into_iter().chain(stairs).chain(rail))?;
    let [osg2, osg3, solid] =
        [Osg2, Osg3, Solid].map(|it| run(it.label(), it, frames(8.0, 30.0), &trial));
    let plot = DrivePlot::new(osg2?).with_track(osg3?).with_track(solid?);
    Ok(draw("profiles.png", &trial, plot.with_probes([]))?)
}

/// Straight on to the north from the origin, at a brisk walk.
fn run(
    title: &str,
    profile: DriveProfile,
    times: Vec<f64>,
    world: &dyn CollisionWorld,
) -> Result<Track> {
    let (mut drive, mut track) = (DriveManipulator::new(profile), Track::new(title));
    drive.place(
        &Placement::new([0.0, 0.0, 1.5], [0.0, 1.0, 1.5], Vector3::z())?,
        world,
    )?;
    drive.set_walk([0.0, 1.0]);
    for time in times {
        drive.handle(&Input::default().event(time, EventKind::Frame), world);
        track.record(drive.pose(), Some(drive.last_step()));
    }
    Ok(track)
}

fn frames(seconds: f64, rate: f64) -> Vec<f64> {
    Vec::from_iter((0..=(seconds * rate) as u32).map(|frame| f64::from(frame) / rate))
}

/// Ground that has these corners, as y and z, all the way across. It is level beyond them.
fn course(corners: impl IntoIterator<Item = [f64; 2]>) -> Result<Scene> {
    let mut corners = Vec::from_iter(corners);
    corners.insert(0, [-20.0, corners[0][1]]);
    corners.push([100.0, corners[corners.len() - 1][1]]);
    let strip = Geometry::builder(
        corners
            .iter()
            .flat_map(|&[y, z]| [[-5.0, y, z], [5.0, y, z]]),
    );
    let strip = strip.with_primitives(PrimitiveMode::TriangleStrip, 0..2 * corners.len() as u32);
    Ok(Scene::with_root(strip.build()?))
}

fn bump(height: f64) -> impl Iterator<Item = [f64; 2]> {
    (0..=64).map(move |step| {
        let share = f64::from(step) / 64.0;
        [
            5.0 + 34.0 * share,
            height * (share * std::f64::consts::PI).sin().powi(2),
        ]
    })
}
