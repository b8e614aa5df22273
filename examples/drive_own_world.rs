//! Drives over ground that is defined by a formula.
//!
//! The drive manipulator does not need a `Scene`. Any type that can intersect a line segment can
//! implement `CollisionWorld`.

use osgish::{
    BoundingSphere, Buttons, CollisionWorld, DriveManipulator, EventKind, Input, LineSegment,
    Manipulator, Point3, SurfacePoint, Unit, Vector3,
};

/// Endless dunes whose ridges run along x.
struct Dunes;

impl Dunes {
    const HEIGHT: f64 = 3.0;
    const WIDTH: f64 = 12.0;

    /// Returns the height of the ground at `y`.
    fn ground(y: f64) -> f64 {
        Self::HEIGHT * (y / Self::WIDTH).sin()
    }
}

impl CollisionWorld for Dunes {
    fn cast(&self, segment: LineSegment) -> Option<SurfacePoint> {
        let is_above = |point: Point3<f64>| point.z > Self::ground(point.y);
        let has_crossed = |ratio| is_above(segment.point_at(ratio)) != is_above(segment.start);

        // March along the segment in 64 steps, to the first point on the other side of the ground.
        let mut hit_ratio = (1..=64)
            .map(|step| f64::from(step) / 64.0)
            .find(|&ratio| has_crossed(ratio))?;

        // Refine the hit by bisection, from half a step (2⁻⁷) down to the precision of an `f64`.
        for exponent in 7..53 {
            let earlier = hit_ratio - 0.5_f64.powi(exponent);
            if has_crossed(earlier) {
                hit_ratio = earlier;
            }
        }

        let point = segment.point_at(hit_ratio);
        let slope = Self::HEIGHT / Self::WIDTH * (point.y / Self::WIDTH).cos();
        let normal = Unit::new_normalize(Vector3::new(0.0, -slope, 1.0));
        Some(SurfacePoint::new(point, normal))
    }

    // `drive.home()` puts the camera on the ground directly below or above this sphere's centre.
    // The radius limits how far the camera can fall.
    fn bounding_sphere(&self) -> Option<BoundingSphere> {
        Some(BoundingSphere {
            center: Point3::origin(),
            radius: 100.0,
        })
    }
}

fn main() {
    let mut drive = DriveManipulator::default();
    drive.home(&Dunes);

    // Accelerate by holding the left button for four seconds, at 60 frames per second.
    let mut input = Input::default();
    input.set_buttons(Buttons::LEFT);
    for frame in 0..=240 {
        let time = f64::from(frame) / 60.0;
        drive.handle(&input.event(time, EventKind::Frame), &Dunes);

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
