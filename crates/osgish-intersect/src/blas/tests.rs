//! Tests that the BLAS culls well when a mesh has outliers: vertices that are extremely far from
//! the rest.

use fearless_simd::Level;
use nalgebra::Matrix4;
use osgish_core::HeightField;

use super::{BlasQuery, Instance};
use crate::segment::LineSegment;
use crate::simd::dispatch;
use crate::triangle::plucker::PluckerRay;

/// The number of rows and of columns in the height field.
const GRID_SIZE: usize = 100;

/// Returns the number of triangles that survive culling for this segment, and so need the full
/// `f64` intersection test.
fn count_tested_triangles(instance: &Instance, segment: &LineSegment) -> u32 {
    let mut count = 0;
    dispatch!(Level::new(), simd => {
        let (blas_query, ray) = BlasQuery::new(simd, instance, segment).unwrap();
        blas_query.bvh().traverse(simd, &ray, 1.0, |leaf| {
            count += blas_query.candidate_mask(simd, leaf).count_ones();
            None
        });
    });

    let local = instance.local_space.segment_to_local(segment, 0.0);
    let plucker_ray = PluckerRay::new(&local, 0.0);
    instance
        .blas
        .outliers
        .traverse(&plucker_ray.slab_ray, 1.0, |_, _| {
            count += 1;
            1.0
        });
    count
}

#[test]
fn a_segment_tests_few_triangles_despite_extreme_no_data_heights() {
    // A cell with no data gets an extreme height. The four patterns of such cells are: a single
    // cell, a border, most of the field, and scattered cells.
    let patterns: [fn(usize, usize) -> bool; 4] = [
        |x, y| (x, y) == (50, 50),
        |x, y| x.min(y) < 2 || x.max(y) >= GRID_SIZE - 2,
        |x, _| x > GRID_SIZE / 5,
        |x, y| (7 * x + 3 * y) % 31 == 0,
    ];
    for (pattern, is_no_data) in patterns.into_iter().enumerate() {
        for exponent in 6..=38 {
            let height = |index: usize| {
                if is_no_data(index % GRID_SIZE, index / GRID_SIZE) {
                    -3.4 * 10_f64.powi(exponent)
                } else {
                    0.1 * (index % 7) as f64
                }
            };
            let field = HeightField::new(GRID_SIZE, (0..GRID_SIZE * GRID_SIZE).map(height));
            let instance = Instance::new(&field.build().unwrap(), &Matrix4::identity()).unwrap();
            for y in (0..GRID_SIZE).map(|row| row as f64) {
                let segment = LineSegment::new([9.3, y + 0.2, 5.0], [9.6, y + 0.4, -5.0]);
                let count = count_tested_triangles(&instance, &segment);
                assert!(
                    count <= 8,
                    "{count} triangles tested for pattern {pattern} with no-data height -3.4e{exponent}"
                );
            }
        }
    }
}
