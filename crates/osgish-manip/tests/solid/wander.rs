//! Drives at random, and judges the path by rays. The soak benchmark uses this too.

use std::cell::RefCell;
use std::f64::consts::TAU;

use fastrand::Rng;
use osgish_core::{BoundingBox, BoundingSphere, Point3, Scene, Vector3};
use osgish_intersect::{Capsule, LineSegment, Query};
use osgish_manip::*;

/// It is stuck unless some way takes it this far.
const LEAST_WAY_OUT: f64 = 0.5;

#[derive(Debug, Default)]
pub(crate) struct Tally {
    pub(crate) frames: usize,
    pub(crate) blocked: usize,
    pub(crate) airborne: usize,
    /// Out of the world.
    pub(crate) falls: usize,
    pub(crate) distance: f64,
    pub(crate) faults: Vec<String>,
}

/// A scene that notes where the body is at each sweep. A long frame's path is no straight line.
struct Watched<'a> {
    scene: &'a Scene,
    radius: f64,
    places: RefCell<Vec<LineSegment>>,
}

/// Drives on for so many seconds at any speed and frame rate, with hitches of up to two seconds.
pub(crate) fn wander(
    drive: &mut DriveManipulator,
    scene: &Scene,
    seconds: f64,
    random: &mut Rng,
    tally: &mut Tally,
) {
    let body = drive.body().clone();
    let world = Watched {
        scene,
        radius: body.radius(),
        places: RefCell::default(),
    };
    let (mut input, mut time) = (Input::default(), 0.0);
    drive.init(&world);
    while time < seconds {
        let buttons = [
            Buttons::LEFT,
            Buttons::LEFT,
            Buttons::RIGHT,
            Buttons::MIDDLE,
            Buttons::empty(),
        ];
        input.set_buttons(random.choice(buttons).unwrap());
        input.set_pointer(
            [0.0, -1.0, 1.0, random.f64() * 2.0 - 1.0][random.usize(..4)],
            1.0,
        );
        drive.set_speed_mode([SpeedMode::Buttons, SpeedMode::Pointer][random.usize(..2)]);

        let (rate, end) = (
            [20.0, 60.0, 60.0, 240.0][random.usize(..4)],
            time + 3.0 * random.f64(),
        );
        while time < end {
            time += if random.f64() * rate < 0.1 {
                2.0 * random.f64()
            } else {
                1.0 / rate
            };
            let before = eye(drive);
            drive.handle(&input.event(time, EventKind::Frame), &world);
            if let Err(fault) = world.judge(before, drive, tally) {
                return tally
                    .faults
                    .push(format!("{fault}, from {before} at {time}"));
            }
        }
        if is_stuck(eye(drive), &body, scene) {
            return tally.faults.push(format!("stuck at {}", eye(drive)));
        }
    }
}

fn eye(drive: &DriveManipulator) -> Point3<f64> {
    drive.pose().translation.vector.into()
}

fn is_stuck(eye: Point3<f64>, body: &Body, scene: &Scene) -> bool {
    let gets_away = |heading: u32| {
        let (sin, cos) = (TAU * f64::from(heading) / 16.0).sin_cos();
        let mut walker = Walker::new(body.clone());
        walker.place(eye, Vector3::y(), scene).unwrap();
        walker.move_by([0.0; 3], 0.1, scene);
        let start = walker.pose().translation.vector;
        walker.move_by([1.5 * cos, 1.5 * sin, 0.0], 1.0, scene);
        (walker.pose().translation.vector - start).xy().norm() >= LEAST_WAY_OUT
    };
    !(0..16).any(gets_away)
}

impl Watched<'_> {
    fn judge(
        &self,
        before: Point3<f64>,
        drive: &DriveManipulator,
        tally: &mut Tally,
    ) -> Result<(), String> {
        let (places, after, step) = (self.places.take(), eye(drive), drive.last_step());
        tally.frames += 1;
        tally.blocked += usize::from(step.is_blocked());
        tally.airborne += usize::from(step.contact() == Contact::Air);

        let (query, bounds) = (Query::new(self.scene), self.bounding_box().unwrap());
        let has_fallen_out =
            places.iter().any(|axis| axis.end.z < bounds.min.z - 1.0) && after.z > bounds.min.z;
        tally.falls += usize::from(has_fallen_out);
        let heads = [before]
            .into_iter()
            .chain(places.iter().map(|axis| axis.end));
        let heads = Vec::from_iter(heads.chain((!has_fallen_out).then_some(after)));
        let knees = Vec::from_iter(places.iter().map(|axis| axis.start));
        for pair in heads.windows(2).chain(knees.windows(2)) {
            if let Some(hit) = query.any_hit(LineSegment::new(pair[0], pair[1])) {
                return Err(format!("crossed a triangle at {}", hit.world_point()));
            }
        }
        if !has_fallen_out {
            tally.distance += (after - before).norm();
        }

        let squeezed = places.iter().map(|&axis| Capsule {
            axis,
            radius: 0.999 * self.radius,
        });
        let mut rooms = squeezed.chain([Capsule::sphere(after, 0.24 * self.radius)]);
        match rooms.find_map(|capsule| query.overlaps(capsule).pop()) {
            Some(touch) => Err(format!("sank into {}", touch.hit().world_point())),
            None if after.coords.sum().is_finite() => Ok(()),
            None => Err("went to no number".into()),
        }
    }
}

impl CollisionWorld for Watched<'_> {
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

impl SolidWorld for Watched<'_> {
    fn sweep(&self, capsule: Capsule, motion: Vector3<f64>) -> Option<Collision> {
        if capsule.radius == self.radius {
            self.places.borrow_mut().push(capsule.axis);
        }
        self.scene.sweep(capsule, motion)
    }

    fn deepest_overlap(&self, capsule: Capsule) -> Option<SurfacePoint> {
        self.scene.deepest_overlap(capsule)
    }
}
