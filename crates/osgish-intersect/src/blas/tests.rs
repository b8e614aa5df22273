use fearless_simd::{Level, dispatch};
use nalgebra::Matrix4;
use osgish_core::HeightField;

use super::{BlasQuery, Instance};
use crate::segment::LineSegment;
use crate::triangle::plucker::PluckerRay;

const SIDE: usize = 100;

/// Returns the number of triangles that a segment puts to a test in `f64`.
fn tested_triangles(instance: &Instance, segment: &LineSegment) -> u32 {
    let mut count = 0;
    dispatch!(Level::new(), simd => {
        let (blas_query, ray) = BlasQuery::new(simd, instance, segment).unwrap();
        blas_query.bvh().traverse(simd, &ray, 1.0, |leaf| {
            count += blas_query.candidate_mask(simd, leaf).count_ones();
            None
        });
    });
    let local = instance.local_space.segment_to_local(segment, 0.0);
    let test = PluckerRay::new(&local, 0.0);
    instance
        .blas
        .outliers
        .traverse(&test.slab_ray, 1.0, |_, _| {
            count += 1;
            1.0
        });
    count
}

#[test]
fn no_data_cells_leave_a_segment_only_the_triangles_near_it() {
    let patterns: [fn(usize, usize) -> bool; 4] = [
        |x, y| (x, y) == (50, 50),
        |x, y| x.min(y) < 2 || x.max(y) >= SIDE - 2,
        |x, _| x > SIDE / 5,
        |x, y| (7 * x + 3 * y) % 31 == 0,
    ];
    for (pattern, is_no_data) in patterns.into_iter().enumerate() {
        for exponent in 6..=38 {
            let height = |index: usize| {
                if is_no_data(index % SIDE, index / SIDE) {
                    -3.4 * 10_f64.powi(exponent)
                } else {
                    0.1 * (index % 7) as f64
                }
            };
            let field = HeightField::new(SIDE, (0..SIDE * SIDE).map(height));
            let instance = Instance::new(&field.build().unwrap(), &Matrix4::identity()).unwrap();
            for y in (0..SIDE).map(|row| row as f64) {
                let segment = LineSegment::new([9.3, y + 0.2, 5.0], [9.6, y + 0.4, -5.0]);
                let count = tested_triangles(&instance, &segment);
                assert!(
                    count <= 8,
                    "{count} for pattern {pattern} at 3.4e{exponent}"
                );
            }
        }
    }
}
