//! Tests of selecting primitives with a polytope, and of cutting cross-sections with a plane.

use fastrand::Rng;
use osgish_core::*;
use osgish_intersect::*;

use crate::brute_force::*;
use crate::{random_vector, scaling, transformed_scene};

/// Returns a polytope of up to seven planes around a random point. It may be unbounded.
fn random_polytope(rng: &mut Rng) -> Polytope {
    let center = random_point(rng) / 2.0;
    let plane_count = rng.u8(..8);
    Polytope::new((0..plane_count).filter_map(|_| {
        let inward_normal = random_vector(rng);
        Plane::new(center - inward_normal * 2.0, inward_normal)
    }))
}

/// Returns whether each expected point is within [`TOLERANCE`] of one of `points`.
fn contains_all(points: &[Point], expected: &[Point]) -> bool {
    let contains = |expected: &Point| {
        points
            .iter()
            .any(|point| (point - expected).norm() < TOLERANCE)
    };
    expected.iter().all(contains)
}

#[test]
fn a_polytope_selects_each_primitive_inside_it_and_clips_the_primitive() {
    let mut clipped_count = 0;
    for_each_scene(|scene, primitives, rng| {
        for _ in 0..8 {
            let polytope = random_polytope(rng);
            let expected: Vec<(&Primitive, Vec<Point>)> = primitives
                .iter()
                .map(|primitive| (primitive, clip(&primitive.vertices, &polytope)))
                .filter(|(_, corners)| !corners.is_empty())
                .collect();

            let selections = Query::new(scene).select(&polytope, PrimitiveKind::ALL);

            assert_eq!(selections.len(), expected.len());
            assert!(selections.is_sorted_by_key(Selection::distance));
            for (primitive, corners) in expected {
                let selection = selections
                    .iter()
                    .find(|selection| primitive.matches(selection.hit(), scene))
                    .unwrap();
                assert_eq!(selection.corners().len(), corners.len());
                assert!(contains_all(selection.corners(), &corners));
                clipped_count += usize::from(corners != primitive.vertices);
            }
        }
    });
    assert!(clipped_count > 1000, "{clipped_count}");
}

#[test]
fn a_cut_has_one_line_for_each_triangle_that_crosses_the_plane_inside_the_polytope() {
    let mut line_count = 0;
    for_each_scene(|scene, primitives, rng| {
        for _ in 0..8 {
            let plane = Plane::new(random_point(rng) / 2.0, random_vector(rng)).unwrap();
            let polytope = random_polytope(rng);
            // To find a triangle's expected line, clip the triangle to one side of the plane. The
            // corners that then lie in the plane are the line's ends.
            let half_polytope = Polytope::new(polytope.planes().copied().chain([plane]));
            let expected: Vec<(&Primitive, Vec<Point>)> = primitives
                .iter()
                .filter_map(|primitive| {
                    let mut ends = clip(&primitive.triangle()?, &half_polytope);
                    ends.retain(|&end| plane.distance(end).abs() < 1e-12);
                    (!ends.is_empty()).then_some((primitive, ends))
                })
                .collect();

            let lines = Query::new(scene).cut(plane, &polytope);

            assert_eq!(lines.len(), expected.len());
            for (primitive, ends) in expected {
                let line = lines.iter().find(|line| contains_all(line.points(), &ends));
                assert_eq!(line.unwrap().path(scene).as_ref(), Some(&primitive.path));
                line_count += 1;
            }
        }
    });
    assert!(line_count > 1000, "{line_count}");
}

#[test]
fn a_cut_through_a_closed_convex_shape_is_one_closed_loop() {
    let rng = &mut Rng::with_seed(1);
    let shapes = [
        Shape::sphere(1.0),
        Shape::cone(1.0, 3.0),
        Shape::cylinder(1.0, 2.0),
        Shape::capsule(1.0, 1.0),
        Shape::cuboid([1.0; 3]),
    ];
    for shape in shapes {
        let scene = transformed_scene(scaling(-2.0, 1.0, 3.0), shape.build().unwrap());
        // The two axis-aligned planes pass exactly through vertices and along edges.
        let mut normals = vec![Vector3::x(), Vector3::z()];
        normals.extend((0..20).map(|_| random_vector(rng)));

        for normal in normals {
            let plane = Plane::new([0.0; 3], normal).unwrap();
            let lines = Query::new(&scene).cut(plane, &Polytope::default());
            assert_eq!(lines.len(), 1, "{shape:?} by {normal}");
            assert!(lines[0].is_closed(), "{shape:?} by {normal}");
        }
    }
}
