//! Selection by a polytope, and cuts by a plane.

use fastrand::Rng;
use osgish_core::*;
use osgish_intersect::*;

use crate::brute_force::*;
use crate::{jitter, scaling, under};

fn region(random: &mut Rng) -> Polytope {
    let (center, planes) = (anywhere(random) / 2.0, random.u8(..8));
    Polytope::new((0..planes).filter_map(|_| {
        let inward = jitter(random);
        Plane::new(center - inward * 2.0, inward)
    }))
}

fn depth_in(region: &Polytope, point: Point) -> f64 {
    region
        .planes()
        .map(|plane| plane.distance(point))
        .fold(1.0, f64::min)
}

/// The corners of a primitive's part in a region. Each is one of its own, or on an edge and a plane,
/// or on its face and two planes.
pub(crate) fn corners_within(primitive: &Primitive, region: &Polytope) -> Vec<Point> {
    let (own, planes) = (&primitive.corners, region.planes());
    let crossings = |plane: &Plane, ends: &[Point]| {
        let pairs = (0..ends.len()).flat_map(|i| (0..i).map(move |j| (ends[i], ends[j])));
        let cut = pairs.filter(|&(a, b)| plane.distance(a) * plane.distance(b) < 0.0);
        Vec::from_iter(cut.map(|(a, b)| {
            a.lerp(
                &b,
                plane.distance(a) / (plane.distance(a) - plane.distance(b)),
            )
        }))
    };
    let mut corners = own.clone();
    for (index, plane) in planes.clone().enumerate() {
        let chord = crossings(plane, own);
        corners.extend(
            planes
                .clone()
                .take(index)
                .flat_map(|other| crossings(other, &chord)),
        );
        corners.extend(chord);
    }
    corners.retain(|&corner| depth_in(region, corner) > -1e-12);
    corners
}

#[test]
fn a_polytope_selects_the_part_of_each_primitive_that_is_in_it() {
    let mut clipped = 0;
    for_each_scene(|scene, all, random| {
        for _ in 0..8 {
            let region = region(random);
            let found = Query::new(scene).select(&region, PrimitiveKind::ALL);
            let parts = all.iter().map(|one| (one, corners_within(one, &region)));
            let expected = Vec::from_iter(parts.filter(|(_, corners)| !corners.is_empty()));
            assert!(found.len() == expected.len() && found.is_sorted_by_key(Selection::distance));
            for (primitive, corners) in expected {
                let part = found
                    .iter()
                    .find(|part| primitive.is(part.hit(), scene))
                    .unwrap();
                let is_found = |corner: &Point| {
                    part.corners()
                        .iter()
                        .any(|own| (own - corner).norm() < NEAR)
                };
                assert!(part.corners().len() == corners.len() && corners.iter().all(is_found));
                clipped += usize::from(corners != primitive.corners);
            }
        }
    });
    assert!(clipped > 1000, "{clipped}");
}

#[test]
fn a_cut_is_every_triangles_chord_within_the_region() {
    let mut compared = 0;
    for_each_scene(|scene, all, random| {
        for _ in 0..8 {
            let (through, normal, region) =
                (anywhere(random) / 2.0, jitter(random), region(random));
            let plane = Plane::new(through, normal).unwrap();
            let half = Polytope::new(region.planes().copied().chain([plane]));
            let chords = all
                .iter()
                .filter(|one| one.triangle().is_some())
                .map(|one| {
                    let mut ends = corners_within(one, &half);
                    ends.retain(|&end| plane.distance(end).abs() < 1e-12);
                    (one, ends)
                });
            let expected = Vec::from_iter(chords.filter(|(_, ends)| !ends.is_empty()));
            let lines = Query::new(scene).cut(plane, &region);
            assert_eq!(lines.len(), expected.len());
            for (primitive, ends) in expected {
                let has = |line: &Polyline, end: &Point| {
                    line.points().iter().any(|own| (own - end).norm() < NEAR)
                };
                let line = lines
                    .iter()
                    .find(|line| ends.iter().all(|end| has(line, end)));
                assert_eq!(line.unwrap().path(scene).as_ref(), Some(&primitive.path));
                compared += 1;
            }
        }
    });
    assert!(compared > 1000, "{compared}");
}

#[test]
fn a_closed_convex_shape_is_cut_in_one_loop() {
    let random = &mut Rng::with_seed(1);
    let shapes = [
        Shape::sphere(1.0),
        Shape::cone(1.0, 3.0),
        Shape::cylinder(1.0, 2.0),
        Shape::capsule(1.0, 1.0),
        Shape::cuboid([1.0; 3]),
    ];
    for shape in shapes {
        let scene = under(scaling(-2.0, 1.0, 3.0), shape.build().unwrap());
        // The first two pass through vertices and along edges.
        for normal in [Vector3::x(), Vector3::z()]
            .into_iter()
            .chain([(); 20].map(|()| jitter(random)))
        {
            let plane = Plane::new([0.0; 3], normal).unwrap();
            let lines = Query::new(&scene).cut(plane, &Polytope::default());
            assert!(
                lines.len() == 1 && lines[0].is_closed(),
                "{shape:?} by {normal}"
            );
        }
    }
}
