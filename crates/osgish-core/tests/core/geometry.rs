//! Tests of building and validating a [`Geometry`].

use std::collections::HashSet;

use osgish_core::*;

use crate::triangle;

/// Returns `count` vertices that zigzag along the x axis. A vertex's x is its index.
fn zigzag(count: u32) -> impl Iterator<Item = [f64; 3]> {
    (0..count).map(|i| [f64::from(i), f64::from(i % 2), 0.0])
}

#[test]
fn each_primitive_mode_makes_the_same_triangles_as_osg_in_the_same_order() {
    use PrimitiveMode::*;
    let cases: [(_, _, &[[u32; 3]]); 8] = [
        (Triangles, 7, &[[0, 1, 2], [3, 4, 5]]),
        (TriangleStrip, 5, &[[0, 1, 2], [1, 3, 2], [2, 3, 4]]),
        (TriangleFan, 5, &[[0, 1, 2], [0, 2, 3], [0, 3, 4]]),
        (Quads, 6, &[[0, 1, 3], [1, 2, 3]]),
        (QuadStrip, 7, &[[0, 1, 2], [1, 3, 2], [2, 3, 4], [3, 5, 4]]),
        (TriangleFan, 2, &[]),
        (LineLoop, 5, &[]),
        (Points, 3, &[]),
    ];
    for (mode, count, expected) in cases {
        let geometry = Geometry::builder(zigzag(9))
            .with_primitives(mode, 0..count)
            .build()
            .unwrap();
        assert_eq!(
            geometry.triangles().collect::<Vec<_>>(),
            expected,
            "{mode:?}"
        );
        // The AABB is computed from exactly the vertices that the indices refer to, including those
        // that belong to no triangle.
        assert_eq!(
            geometry.bounding_box().unwrap().max.x,
            f64::from(count - 1),
            "{mode:?}"
        );
    }
}

#[test]
fn a_leftover_index_adds_no_triangle_and_an_index_out_of_range_is_an_error() {
    let build_triangles = |indices: &[u32]| {
        Geometry::builder(zigzag(3))
            .with_primitives(PrimitiveMode::Triangles, indices.to_vec())
            .build()
    };
    assert_eq!(build_triangles(&[0, 1, 2, 0]).unwrap().triangle_count(), 1);
    assert_eq!(
        build_triangles(&[0, 1, 7]).unwrap_err().to_string(),
        "index 7 is out of range for 3 vertices"
    );
    assert!(build_triangles(&[0, 1, 2, 3]).is_err());
}

#[test]
fn vertices_keep_full_precision_and_must_be_finite() {
    let corners = [[0.5, 0.0, 0.0], [500_000.1, 0.0, 0.0], [0.0, 1.0, 0.0]];
    let geometry = Geometry::new(corners, [[0, 1, 2]]).unwrap();
    assert!(geometry.vertices().eq(corners.map(Point3::from)));
    assert_eq!(geometry.vertex(1), Some(corners[1].into()));
    assert_eq!(geometry.vertex(3), None);

    for bad in [f64::NAN, f64::INFINITY, 1e300] {
        let moved = geometry.map_vertices(|vertex| vertex * bad);
        assert!(matches!(
            moved,
            Err(GeometryError::BadVertex { index: 0, .. })
        ));
    }
}

#[test]
fn a_geometry_equals_only_its_clones() {
    let original = triangle();
    let clone = original.clone();
    let rebuilt = triangle();
    assert_eq!(HashSet::from([clone, original, rebuilt]).len(), 2);
}
