//! The drive needs no `Scene`: anything that can answer a segment is a world. This one is a formula.

use osgish::{
    BoundingSphere, Buttons, CollisionWorld, DriveManipulator, EventKind, Input, LineSegment,
    Manipulator, Point3, SurfacePoint, Unit, Vector3,
};

/// Endless dunes whose ridges run along x.
struct Dunes;

impl Dunes {
    const HEIGHT: f64 = 3.0;
    const WIDTH: f64 = 12.0;

    fn ground(y: f64) -> f64 {
        Self::HEIGHT * (y / Self::WIDTH).sin()
    }
}

impl CollisionWorld for Dunes {
    // Marches to the first change of side, and then halves the step.
    fn cast(&self, segment: LineSegment) -> Option<SurfacePoint> {
        let is_above = |at: Point3<f64>| at.z > Self::ground(at.y);
        let has_crossed = |ratio| is_above(segment.point_at(ratio)) != is_above(segment.start);
        let mut after = (1..=64)
            .map(|step| f64::from(step) / 64.0)
            .find(|&at| has_crossed(at))?;
        for halvings in 7..53 {
            let earlier = after - 0.5_f64.powi(halvings);
            if has_crossed(earlier) {
                after = earlier;
            }
        }
        let point = segment.point_at(after);
        let slope = Self::HEIGHT / Self::WIDTH * (point.y / Self::WIDTH).cos();
        Some(SurfacePoint::new(
            point,
            Unit::new_normalize(Vector3::new(0.0, -slope, 1.0)),
        ))
    }

    // The drive starts under its centre, and takes its pace from its radius.
    fn bounding_sphere(&self) -> Option<BoundingSphere> {
        Some(BoundingSphere {
            center: Point3::origin(),
            radius: 100.0,
        })
    }
}

fn main() {
    let (mut drive, mut input) = (DriveManipulator::default(), Input::default());
    drive.home(&Dunes);
    input.set_buttons(Buttons::LEFT);
    for frame in 0..=240 {
        drive.handle(
            &input.event(f64::from(frame) / 60.0, EventKind::Frame),
            &Dunes,
        );
        if frame % 30 == 0 {
            let eye = drive.pose().translation;
            println!(
                "y {:6.1}  z {:5.2}  over ground at {:5.2}",
                eye.y,
                eye.z,
                Dunes::ground(eye.y)
            );
        }
    }
}
