//! Compares the `f32` filter of the crossings with the exact count.

use fastrand::Rng;
use nalgebra::{Matrix4, Rotation3, Vector3};
use osgish_core::internal::{PathKey, transform_point};
use osgish_core::{Scene, Shape, Traversal};

use crate::blas::{Blas, ShapeQuery};
use crate::hit::Faces;
use crate::simd::{dispatch, supported_levels};

fn random_vector(rng: &mut Rng, exponents: std::ops::RangeInclusive<i32>) -> Vector3<f64> {
    let magnitude = 10.0_f64.powi(rng.i32(exponents));
    Vector3::from_fn(|_, _| (2.0 * rng.f64() - 1.0) * magnitude)
}

#[test]
fn the_filter_agrees_with_the_exact_crossings() {
    let levels = supported_levels();
    let mut decided = 0;
    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        let ball = Shape::sphere(1.0).with_detail(0.3).build().unwrap();
        let bend = Matrix4::new_nonuniform_scaling(&random_vector(rng, -1..=1))
            .append_translation(&random_vector(rng, -1..=6));
        // Rounding closes the seams at the poles and along the first meridian.
        let place = |vertex| transform_point(&bend, vertex).map(|x| (x * 1e9).round() / 1e9);
        let scene = Scene::with_root(ball.map_vertices(place).unwrap());
        let mesh = scene.root_node().geometry().unwrap();
        let matrix = match seed % 3 {
            0 => Matrix4::identity(),
            _ => Rotation3::new(random_vector(rng, 0..=0))
                .to_homogeneous()
                .append_nonuniform_scaling(&random_vector(rng, -3..=3))
                .append_translation(&random_vector(rng, 0..=8)),
        };
        let path = PathKey::new(scene.root());
        let traversal = Traversal::default();
        let query = ShapeQuery::new(scene.root_node(), &path, &matrix, &traversal, Faces::Both);
        let query = query.unwrap();
        let blas = Blas::get_or_build(mesh);
        let shells = blas.shells(mesh);
        assert!(shells.is_closed());

        for index in 0..400 {
            let [a, b, c] = mesh.corners_of(rng.u32(..mesh.triangle_count() as u32));
            let [s, t, depth] = [(); 3].map(|()| if rng.u8(..3) == 0 { 0.0 } else { rng.f64() });
            let offset = random_vector(rng, -12..=0) - Vector3::z() * depth;
            let point = transform_point(&matrix, a.lerp(&b, s).lerp(&c, t) + offset);
            let level = levels[index % levels.len()];
            let filtered =
                dispatch!(level, simd => query.filter_crossings(simd, blas, shells, point));
            if filtered.is_some() {
                let exact = query.exact_crossings(shells, point);
                assert_eq!(filtered, exact, "seed {seed}, point {index}");
                decided += 1;
            }
        }
    }
    assert!(decided > 10_000, "the filter decided only {decided} points");
}
