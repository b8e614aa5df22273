//! Sends random input to a drive manipulator, and checks the camera's path with independent
//! queries. The manipulator uses `DriveProfile::Solid`, in which a capsule, the *walker*, carries
//! the camera.
//!
//! `benches/soak.rs` also uses this module.

use std::cell::RefCell;
use std::f64::consts::TAU;

use fastrand::Rng;
use osgish_core::{BoundingBox, BoundingSphere, Point3, Scene, Vector3};
use osgish_intersect::{Capsule, LineSegment, Query};
use osgish_manip::*;

/// A walker counts as stuck if it cannot walk this far in any direction.
const MIN_ESCAPE_DISTANCE: f64 = 0.5;
/// The number of evenly spaced directions that `is_stuck` tries.
const ESCAPE_DIRECTIONS: u32 = 16;
/// The average number of very long frames per second.
const HITCHES_PER_SECOND: f64 = 0.1;
const MAX_HITCH_SECONDS: f64 = 2.0;
/// The longest time for which one random input is held.
const MAX_INPUT_SECONDS: f64 = 3.0;

/// The statistics and the failures of one or more random drives.
#[derive(Debug, Default)]
pub(crate) struct Tally {
    pub(crate) frames: usize,
    /// The number of frames in which the walker hit a wall.
    pub(crate) blocked: usize,
    /// The number of frames that ended with the walker in the air.
    pub(crate) airborne: usize,
    /// The number of times that the walker fell out of the world.
    pub(crate) falls: usize,
    pub(crate) distance: f64,
    /// A description of each failed check.
    pub(crate) faults: Vec<String>,
}

/// A scene that records the capsule's position at each sweep.
///
/// During a long frame the walker's path can bend, so it is not enough to check only the start and
/// the end of the frame.
struct RecordingWorld<'a> {
    scene: &'a Scene,
    /// The radius of the walker's capsule. Only sweeps with this radius are recorded, because the
    /// walker also sweeps tiny shapes.
    radius: f64,
    /// The capsule's axis at the start of each sweep in the current frame.
    axes: RefCell<Vec<LineSegment>>,
}

/// Drives for at least `seconds` with random input and random frame rates, including some very long
/// frames. Adds the results to `tally`, and stops at the first fault.
pub(crate) fn wander(
    drive: &mut DriveManipulator,
    scene: &Scene,
    seconds: f64,
    random: &mut Rng,
    tally: &mut Tally,
) {
    let body = drive.body().clone();
    let world = RecordingWorld {
        scene,
        radius: body.radius(),
        axes: RefCell::default(),
    };
    drive.init(&world);

    let mut time = 0.0;
    while time < seconds {
        // Choose the controls and the frame rate, and how long to hold them.
        let input = random_input(random);
        drive.set_speed_mode([SpeedMode::Buttons, SpeedMode::Pointer][random.usize(..2)]);
        let frame_rate = [20.0, 60.0, 60.0, 240.0][random.usize(..4)];
        let end_time = time + MAX_INPUT_SECONDS * random.f64();

        while time < end_time {
            let is_hitch = random.f64() * frame_rate < HITCHES_PER_SECOND;
            time += if is_hitch {
                MAX_HITCH_SECONDS * random.f64()
            } else {
                1.0 / frame_rate
            };
            let before = drive.eye();
            drive.handle(&input.event(time, EventKind::Frame), &world);
            if let Err(fault) = world.check_frame(before, drive, tally) {
                tally
                    .faults
                    .push(format!("{fault}, from {before} at {time}"));
                return;
            }
        }

        if is_stuck(drive.eye(), &body, scene) {
            tally.faults.push(format!("stuck at {}", drive.eye()));
            return;
        }
    }
}

/// Returns random buttons and steering. The pointer is always at the top of the window, so that
/// the camera drives forward in `SpeedMode::Pointer`.
fn random_input(random: &mut Rng) -> Input {
    let buttons = [
        Buttons::LEFT,
        Buttons::LEFT,
        Buttons::RIGHT,
        Buttons::MIDDLE,
        Buttons::empty(),
    ];
    let mut input = Input::default();
    input.set_buttons(random.choice(buttons).unwrap());
    let pointer_x = [0.0, -1.0, 1.0, random.f64() * 2.0 - 1.0][random.usize(..4)];
    input.set_pointer(pointer_x, 1.0);
    input
}

/// Returns whether a new walker with its eye at `eye` is unable to walk away.
fn is_stuck(eye: Point3<f64>, body: &Body, scene: &Scene) -> bool {
    let can_escape = |direction: u32| {
        let (sin, cos) = (TAU * f64::from(direction) / f64::from(ESCAPE_DIRECTIONS)).sin_cos();
        let mut walker = Walker::new(body.clone());
        walker.place(eye, Vector3::y(), scene).unwrap();
        walker.move_by([0.0; 3], 0.1, scene);

        let start = walker.pose().translation.vector;
        walker.move_by([1.5 * cos, 1.5 * sin, 0.0], 1.0, scene);
        (walker.pose().translation.vector - start).xy().norm() >= MIN_ESCAPE_DISTANCE
    };
    !(0..ESCAPE_DIRECTIONS).any(can_escape)
}

impl RecordingWorld<'_> {
    /// Checks the frame that has just run, and adds its statistics to `tally`. `before` is the
    /// eye's position before that frame.
    fn check_frame(
        &self,
        before: Point3<f64>,
        drive: &DriveManipulator,
        tally: &mut Tally,
    ) -> Result<(), String> {
        let query = Query::new(self.scene);
        let axes = self.axes.take();
        let after = drive.eye();
        let lowest_z = self.bounding_box().unwrap().min.z;
        let has_respawned =
            axes.iter().any(|axis| axis.end.z < lowest_z - 1.0) && after.z > lowest_z;

        tally.frames += 1;
        tally.blocked += usize::from(drive.last_step().is_blocked());
        tally.airborne += usize::from(drive.last_step().contact() == Contact::Air);
        tally.falls += usize::from(has_respawned);

        // Neither end of the capsule's axis may cross a triangle. The jump back to the ground after
        // a fall out of the world is exempt.
        let mut top_path = vec![before];
        top_path.extend(axes.iter().map(|axis| axis.end));
        if !has_respawned {
            top_path.push(after);
        }
        let bottom_path: Vec<_> = axes.iter().map(|axis| axis.start).collect();
        for pair in top_path.windows(2).chain(bottom_path.windows(2)) {
            if let Some(hit) = query.any_hit(LineSegment::new(pair[0], pair[1])) {
                return Err(format!("crossed a triangle at {}", hit.world_point()));
            }
        }
        if !has_respawned {
            tally.distance += (after - before).norm();
        }

        // A slightly thinner capsule must overlap nothing, and the eye must stay at least 0.24
        // radii from every surface.
        let thinner_capsules = axes.iter().map(|&axis| Capsule {
            axis,
            radius: 0.999 * self.radius,
        });
        let around_eye = Capsule::sphere(after, 0.24 * self.radius);
        for capsule in thinner_capsules.chain([around_eye]) {
            if let Some(touch) = query.overlaps(capsule).pop() {
                return Err(format!("sank into {}", touch.hit().world_point()));
            }
        }

        if !after.coords.sum().is_finite() {
            return Err("moved to a position that is not finite".into());
        }
        Ok(())
    }
}

impl CollisionWorld for RecordingWorld<'_> {
    fn cast(&self, segment: LineSegment) -> Option<SurfacePoint> {
        self.scene.cast(segment)
    }

    fn bounding_sphere(&self) -> Option<BoundingSphere> {
        self.scene.bounding_sphere()
    }

    fn bounding_box(&self) -> Option<BoundingBox> {
        self.scene.bounding_box()
    }

    fn as_solid(&self) -> Option<&dyn SolidWorld> {
        Some(self)
    }
}

impl SolidWorld for RecordingWorld<'_> {
    fn sweep(&self, capsule: Capsule, motion: Vector3<f64>) -> Option<Collision> {
        if capsule.radius == self.radius {
            self.axes.borrow_mut().push(capsule.axis);
        }
        self.scene.sweep(capsule, motion)
    }

    fn deepest_overlap(&self, capsule: Capsule) -> Option<SurfacePoint> {
        self.scene.deepest_overlap(capsule)
    }
}
