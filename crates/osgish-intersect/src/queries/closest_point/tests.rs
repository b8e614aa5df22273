//! Compares the `f32` culling of the closest-point query with the generic shape traversal.

use fastrand::Rng;
use nalgebra::{Matrix4, Rotation3, Vector3};
use osgish_core::internal::transform_point;
use osgish_core::{Geometry, Scene, Transform};

use super::*;
use crate::hit::Faces;
use crate::simd::supported_levels;

fn random_vector(rng: &mut Rng) -> Vector3<f64> {
    Vector3::from_fn(|_, _| 2.0 * rng.f64() - 1.0)
}

/// Returns ten raised to a random power in a range.
fn random_magnitude(rng: &mut Rng, exponents: std::ops::RangeInclusive<i32>) -> f64 {
    10.0_f64.powi(rng.i32(exponents))
}

/// Returns the corners of a terraced grid, whose shared edges and flat areas cause many ties.
fn grid(rng: &mut Rng) -> Vec<Vector3<f64>> {
    let heights: Vec<f64> = (0..13 * 13).map(|_| f64::from(rng.u8(..5) / 4)).collect();
    let cells = (0..12 * 13).filter(|index| index % 13 < 12);
    cells
        .flat_map(|index| [0, 1, 13, 1, 14, 13].map(|step| index + step))
        .map(|index| Vector3::new((index % 13) as f64, (index / 13) as f64, heights[index]) / 8.0)
        .collect()
}

/// Returns the corners of a soup of triangles of many sizes, with slivers and duplicates.
fn soup(rng: &mut Rng) -> Vec<Vector3<f64>> {
    let mut corners = Vec::new();
    for _ in 0..rng.usize(1..150) {
        let a = random_vector(rng);
        let b = a + random_vector(rng) * random_magnitude(rng, -9..=0);
        let c = match rng.u8(..6) {
            0 => a,
            1 | 2 => a.lerp(&b, rng.f64()) + random_vector(rng) * random_magnitude(rng, -9..=-3),
            _ => a + random_vector(rng) * 0.3,
        };
        for _ in 0..rng.usize(1..=2) {
            corners.extend([a, b, c]);
        }
    }
    corners
}

fn random_mesh(rng: &mut Rng) -> Geometry {
    let mut corners = if rng.bool() { grid(rng) } else { soup(rng) };
    match rng.u8(..6) {
        // A ground plane that is far larger than the rest.
        0 => corners
            .extend([[-3e3, -3e3, -1.0], [3e3, -3e3, -1.0], [0.0, 3e3, -1.0]].map(Vector3::from)),
        // An outlier.
        1 => corners[0].z = -random_magnitude(rng, 6..=38),
        // A mesh that is far from its own origin.
        2 => {
            let offset = random_vector(rng) * 6e6;
            for corner in &mut corners {
                *corner += offset;
            }
        }
        _ => {}
    }
    let triangles = (0..corners.len() as u32 / 3).map(|index| [0, 1, 2].map(|i| 3 * index + i));
    Geometry::new(corners, triangles).unwrap()
}

fn random_matrix(rng: &mut Rng) -> Matrix4<f64> {
    let rotation = Rotation3::new(random_vector(rng) * 3.0).to_homogeneous();
    // A negative factor mirrors the mesh.
    let factors = random_vector(rng).map(|factor| factor * random_magnitude(rng, -2..=1));
    let uneven = Matrix4::new_nonuniform_scaling(&factors);
    let translation = random_vector(rng);
    match rng.u8(..9) {
        0 | 1 => Matrix4::identity(),
        2 => rotation.append_translation(&translation),
        3 => rotation.map(|element| (element * 1e6).round() / 1e6),
        4 => (rotation * uneven).append_translation(&translation),
        5 => uneven * rotation,
        6 => rotation.append_scaling(random_magnitude(rng, -40..=40)),
        7 => rotation.append_translation(&(translation * random_magnitude(rng, 3..=12))),
        _ => Matrix4::new_nonuniform_scaling(&Vector3::new(1.0, -1.0, 1e-7)),
    }
}

/// Returns a point near a corner, an edge or a face of a mesh, at a distance from zero to huge.
fn random_point(rng: &mut Rng, mesh: &Geometry, to_world: &Matrix4<f64>) -> Point3<f64> {
    let [a, b, c] = mesh.corners_of(rng.u32(..mesh.triangle_count() as u32));
    let [s, t] = [(); 2].map(|()| if rng.bool() { 0.0 } else { rng.f64() });
    let offset = match rng.u8(..8) {
        0 => Vector3::zeros(),
        1 => Vector3::z() / 16.0,
        2 | 3 => random_vector(rng) * random_magnitude(rng, -16..=9),
        _ => random_vector(rng) * random_magnitude(rng, -2..=1),
    };
    transform_point(to_world, a.lerp(&b, s).lerp(&c, t) + offset)
}

#[test]
fn culling_in_f32_gives_the_same_bits_as_the_generic_traversal() {
    let levels = supported_levels();
    let mut found = 0;
    // Seed 654 has a point whose distance from a vertex is only rounding error.
    for seed in 500..700 {
        let rng = &mut Rng::with_seed(seed);
        let mut scene = Scene::new();
        let mesh = random_mesh(rng);
        let matrices: Vec<_> = (0..rng.usize(1..4)).map(|_| random_matrix(rng)).collect();
        for &matrix in &matrices {
            let transform = scene.add(scene.root(), Transform::new(matrix)).unwrap();
            scene.add(transform, mesh.clone()).unwrap();
        }

        for index in 0..60 {
            let faces = if rng.u8(..4) == 0 {
                Faces::Front
            } else {
                Faces::Both
            };
            let query = Query::new(&scene).with_faces(faces);
            let point = random_point(rng, &mesh, &matrices[index % matrices.len()]);
            let mut within = f64::INFINITY;
            // The second round's limit is the distance that the first round found.
            for _ in 0..2 {
                let mut plain = ClosestPointQuery::new(point, within);
                query.intersect(&mut plain);
                let mut fast = ClosestPointQuery::new(point, within);
                fast.search(&query, levels[index % levels.len()]);
                let (actual, expected) = (fast.nearest, plain.nearest);
                // The text tells the signs of zeros apart.
                assert_eq!(
                    format!("{actual:?}"),
                    format!("{expected:?}"),
                    "seed {seed}, query {index}"
                );
                found += usize::from(expected.is_some());
                within = expected.map_or(1.0, |touch| touch.distance());
            }
        }
    }
    assert!(found > 17_000, "only {found} queries found a triangle");
}
