//! Casts rays in many directions from a point, for the scenes that have too many instances to sum.
//!
//! A few rays find the open shells that surround the point. Many rays estimate the generalised
//! winding number, as the mean of their signed crossings.

use std::f64::consts::PI;

use nalgebra::{Point3, Vector3};
use osgish_core::Scene;

use super::surface::Piece;
use crate::blas::Blas;
use crate::hit::{Faces, Hit, HitLimit};
use crate::query::Query;

const RAY_PAIRS: u32 = 64;

/// The number of rays that [`surrounding_pieces`] casts: one into each octant.
pub(super) const OCTANTS: usize = 8;

/// Returns, for the ray into each octant, the first piece that it leaves through a front face.
/// Returns no pieces if fewer than half of the rays leave any.
pub(super) fn surrounding_pieces(query: &Query<'_>, point: Point3<f64>) -> Vec<Piece> {
    let query = query.clone().with_faces(Faces::Both);
    let scene = query.scene();
    let mut exits = Vec::new();
    for octant in 0..OCTANTS {
        let direction = Vector3::from_fn(|axis, _| [1.0, -1.0][octant >> axis & 1]);
        let hits = query.ray_hits(point, direction, HitLimit::All);
        let mut hits = hits.into_iter();
        exits.extend(hits.find(|hit| open_crossing(scene, hit, direction) > 0));
        if octant + 1 - exits.len() > OCTANTS / 2 {
            return Vec::new();
        }
    }
    let pieces = exits.iter().filter_map(|hit| Piece::from_hit(scene, hit));
    pieces.collect()
}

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
