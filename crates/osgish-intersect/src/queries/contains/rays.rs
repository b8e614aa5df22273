//! Estimates a scene's generalised winding number as the mean of the signed crossings of many rays.
//!
//! The cost does not depend on the number of instances. Every ray gives the exact number for a
//! surface without holes.

use std::f64::consts::PI;

use nalgebra::{Point3, Vector3};
use osgish_core::Scene;

use crate::blas::Blas;
use crate::hit::{Faces, Hit, HitLimit};
use crate::query::Query;

const RAY_PAIRS: u32 = 64;

/// Returns whether the open shells enclose a point. The rays lie on a Fibonacci spiral, and come in
/// opposite pairs, so that a plane never scores more than ½.
pub(super) fn encloses(query: &Query<'_>, point: Point3<f64>) -> bool {
    let query = query.clone().with_faces(Faces::Both);
    let golden_angle = PI * (3.0 - 5.0_f64.sqrt());
    let mut sum = 0;
    let mut is_inside_out = true;
    for index in 0..RAY_PAIRS {
        let z = (f64::from(index) + 0.5) / f64::from(RAY_PAIRS);
        let (sin, cos) = (golden_angle * (f64::from(index) + 0.5)).sin_cos();
        let radius = (1.0 - z * z).sqrt();
        let direction = Vector3::new(radius * cos, radius * sin, z);
        for direction in [direction, -direction] {
            let hits = query.ray_hits(point, direction, HitLimit::All);
            let signs = hits
                .iter()
                .map(|hit| open_crossing(query.scene(), hit, direction));
            let crossings: i64 = signs.sum();
            sum += crossings;
            is_inside_out &= crossings < 0;
        }
    }
    sum > i64::from(RAY_PAIRS) || is_inside_out
}

/// Returns the amount that a hit adds to a ray's crossings of the open shells.
fn open_crossing(scene: &Scene, hit: &Hit, direction: Vector3<f64>) -> i64 {
    let drawable = scene.node(hit.path.bottom());
    let Some(geometry) = drawable.ok().and_then(|node| node.geometry()) else {
        return 0;
    };
    let shells = Blas::get_or_build(geometry).shells(geometry);
    let sign = hit.world_normal.dot(&direction).signum() as i64;
    sign * i64::from(shells.weight(hit.primitive).open)
}
