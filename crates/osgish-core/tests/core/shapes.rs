//! Tests of the geometry that [`Shape`], [`HeightField`] and [`GeometryBuilder`] produce.

use std::collections::HashMap;

use osgish_core::*;

use crate::assert_near;

/// Returns the corners of each triangle.
fn corners(geometry: &Geometry) -> impl Iterator<Item = [Point3<f64>; 3]> {
    geometry
        .triangles()
        .map(|triangle| triangle.map(|index| geometry.vertex(index).unwrap()))
}

/// Counts the edges that lack a matching edge in the opposite direction. A closed mesh has none.
fn open_edge_count(geometry: &Geometry) -> i32 {
    // An edge counts as +1 in one direction and −1 in the other, so matching edges cancel.
    let mut balance = HashMap::<_, i32>::new();
    for triangle in corners(geometry) {
        // Compare corners by their bits. Adding 0 turns −0 into +0.
        let [a, b, c] =
            triangle.map(|corner| <[f64; 3]>::from(corner).map(|x| (x + 0.0).to_bits()));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *balance.entry((from.min(to), from.max(to))).or_default() += from.cmp(&to) as i32;
        }
    }
    balance.values().map(|count| count.abs()).sum()
}

#[test]
fn shapes_are_closed_and_face_outward_with_the_same_triangle_counts_as_in_osg() {
    // Each shape is listed with two triangle counts: for `with_detail(1.0)` and for
    // `with_detail(0.35)`.
    let shapes = [
        (Shape::cuboid([1.0, 2.0, 3.0]), [12, 12]),
        (Shape::sphere(2.0), [1520, 168]),
        (Shape::cylinder(2.0, 3.0), [160, 56]),
        (Shape::cone(2.0, 3.0), [800, 84]),
        (Shape::capsule(2.0, 3.0), [1600, 224]),
    ];
    let pose = Isometry3::new(Vector3::new(1.0, 2.0, 3.0), Vector3::new(0.3, 0.2, 0.1));
    for (shape, counts) in shapes {
        for (detail, count) in [1.0, 0.35].into_iter().zip(counts) {
            let geometry = shape
                .clone()
                .with_pose(pose)
                .with_detail(detail)
                .build()
                .unwrap();
            assert_eq!(geometry.triangle_count(), count, "{shape:?}");
            assert_eq!(open_edge_count(&geometry), 0, "{shape:?}");

            for ([a, b, c], [first, ..]) in corners(&geometry).zip(geometry.triangles()) {
                let front = (b - a).cross(&(c - a)).normalize();
                assert!(front.dot(&(a - pose * Point3::origin())) > 0.0);
                assert!(front.dot(&geometry.normal(first).unwrap()) > 0.8);
            }
        }
    }
}

#[test]
fn a_shape_can_be_left_open() {
    let tube = Shape::cylinder(1.0, 1.0)
        .with_parts(ShapeParts::BODY)
        .build()
        .unwrap();
    assert_eq!(tube.triangle_count(), 80);
    assert_eq!(open_edge_count(&tube), 80);
}

#[test]
fn an_invalid_shape_or_height_field_is_an_error() {
    assert!(Shape::sphere(f64::NAN).build().is_err());
    assert!(Shape::sphere(1.0).with_detail(1e9).build().is_err());
    assert!(HeightField::new(0, []).build().is_err());
    assert!(HeightField::new(2, [0.0; 5]).build().is_err());
}

#[test]
fn a_height_field_is_triangulated_as_in_osg_and_its_skirt_leaves_no_gap() {
    let field = HeightField::new(3, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]).with_spacing([10.0, 20.0]);
    let plain = field.build().unwrap();
    let expected = [[0.0, 20.0, 3.0], [0.0, 0.0, 0.0], [10.0, 20.0, 4.0]];
    assert_eq!(corners(&plain).next(), Some(expected.map(Point3::from)));
    assert_eq!(plain.uv(4), Some(Point2::new(0.5, 1.0)));

    // Only the six edges along the bottom of the skirt are open.
    let skirted = field.with_skirt(7.0).build().unwrap();
    assert_eq!(skirted.triangle_count(), 16);
    assert_eq!(open_edge_count(&skirted), 6);
    assert_near(skirted.bounding_box().unwrap().min, [0.0, 0.0, -7.0]);
}

#[test]
fn lines_and_points_are_kept_and_invalid_attributes_are_errors() {
    let builder = || Geometry::builder([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0]]);
    let geometry = builder()
        .with_primitives(PrimitiveMode::LineLoop, 0..3)
        .with_primitives(PrimitiveMode::Points, [2])
        .build()
        .unwrap();
    let lines: Vec<[u32; 2]> = geometry.lines().collect();
    assert_eq!(lines, [[0, 1], [1, 2], [2, 0]]);
    let point = geometry.primitive(PrimitiveKind::Point, 0).unwrap();
    assert!(point.eq([2]));

    assert!(builder().with_uvs([[0.0; 2]; 2]).build().is_err());
    assert!(builder().with_normals([[f64::NAN; 3]; 3]).build().is_err());
}
