//! Ready-made geometry.

use std::collections::HashMap;

use osgish_core::*;

use crate::assert_at;

fn corners(geometry: &Geometry) -> impl Iterator<Item = [Point3<f64>; 3]> {
    geometry
        .triangles()
        .map(|triangle| triangle.map(|index| geometry.vertex(index).unwrap()))
}

/// How many edges have no triangle that runs along them the other way.
fn open_edges(geometry: &Geometry) -> i32 {
    let mut balance = HashMap::<_, i32>::new();
    for triangle in corners(geometry) {
        let [a, b, c] =
            triangle.map(|corner| <[f64; 3]>::from(corner).map(|x| (x + 0.0).to_bits()));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *balance.entry((from.min(to), from.max(to))).or_default() += from.cmp(&to) as i32;
        }
    }
    balance.values().map(|count| count.abs()).sum()
}

#[test]
fn a_shape_has_osgs_facets_and_is_closed_and_faces_outward() {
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
            assert_eq!(
                (geometry.triangle_count(), open_edges(&geometry)),
                (count, 0),
                "{shape:?}"
            );
            for ([a, b, c], [first, ..]) in corners(&geometry).zip(geometry.triangles()) {
                let front = (b - a).cross(&(c - a)).normalize();
                assert!(front.dot(&(a - pose * Point3::origin())) > 0.0);
                assert!(front.dot(&geometry.normal(first).unwrap()) > 0.8);
            }
        }
    }
}

#[test]
fn a_shape_can_be_left_open_and_a_senseless_one_is_refused() {
    let tube = Shape::cylinder(1.0, 1.0)
        .with_parts(ShapeParts::BODY)
        .build()
        .unwrap();
    assert_eq!((tube.triangle_count(), open_edges(&tube)), (80, 80));
    assert!(Shape::sphere(f64::NAN).build().is_err());
    assert!(Shape::sphere(1.0).with_detail(1e9).build().is_err());
    assert!(
        HeightField::new(0, []).build().is_err() && HeightField::new(2, [0.0; 5]).build().is_err()
    );
}

#[test]
fn a_height_field_is_cut_as_in_osg_and_its_skirt_joins_it() {
    let field = HeightField::new(3, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]).with_spacing([10.0, 20.0]);
    let plain = field.build().unwrap();
    let expected = [[0.0, 20.0, 3.0], [0.0, 0.0, 0.0], [10.0, 20.0, 4.0]];
    assert_eq!(corners(&plain).next(), Some(expected.map(Point3::from)));
    assert_eq!(plain.uv(4), Some(Point2::new(0.5, 1.0)));
    let skirted = field.with_skirt(7.0).build().unwrap();
    assert_eq!((skirted.triangle_count(), open_edges(&skirted)), (16, 6));
    assert_at(skirted.bounding_box().unwrap().min, [0.0, 0.0, -7.0]);
}

#[test]
fn lines_and_points_are_kept_and_attributes_must_fit() {
    let square = || Geometry::builder([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0]]);
    let geometry = square()
        .with_primitives(PrimitiveMode::LineLoop, 0..3)
        .with_primitives(PrimitiveMode::Points, [2]);
    let geometry = geometry.build().unwrap();
    assert_eq!(Vec::from_iter(geometry.lines()), [[0, 1], [1, 2], [2, 0]]);
    assert_eq!(
        geometry
            .primitive(PrimitiveKind::Point, 0)
            .map(Vec::from_iter),
        Some(vec![2])
    );
    assert!(square().with_uvs([[0.0; 2]; 2]).build().is_err());
    assert!(square().with_normals([[f64::NAN; 3]; 3]).build().is_err());
}
