use osgish_core::*;

fn row(count: u32) -> impl Iterator<Item = [f64; 3]> {
    (0..count).map(|i| [f64::from(i), f64::from(i % 2), 0.0])
}

#[test]
fn each_mode_makes_osgs_triangles_in_osgs_order() {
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
        let geometry = Geometry::builder(row(9))
            .with_primitives(mode, 0..count)
            .build()
            .unwrap();
        assert_eq!(
            geometry.triangles().collect::<Vec<_>>(),
            expected,
            "{mode:?}"
        );
        // Left-over vertices, points and lines count in the box; unused vertices do not.
        assert_eq!(
            geometry.bounding_box().unwrap().max.x,
            f64::from(count - 1),
            "{mode:?}"
        );
    }
}

#[test]
fn a_left_over_index_makes_nothing_and_a_wild_one_is_an_error() {
    let of = |indices: &[u32]| {
        Geometry::builder(row(3))
            .with_primitives(PrimitiveMode::Triangles, indices.to_vec())
            .build()
    };
    assert_eq!(of(&[0, 1, 2, 0]).unwrap().triangle_count(), 1);
    assert_eq!(
        of(&[0, 1, 7]).unwrap_err().to_string(),
        "index 7 is past the last of 3 vertices"
    );
    assert!(of(&[0, 1, 2, 3]).is_err());
}

#[test]
fn vertices_keep_every_digit_and_must_be_finite() {
    let corners = [[0.5, 0.0, 0.0], [500_000.1, 0.0, 0.0], [0.0, 1.0, 0.0]];
    let geometry = Geometry::new(corners, [[0, 1, 2]]).unwrap();
    assert!(geometry.vertices().eq(corners.map(Point3::from)));
    assert_eq!(
        (geometry.vertex(1), geometry.vertex(3)),
        (Some(corners[1].into()), None)
    );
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
    let (one, twin) = (crate::triangle(), crate::triangle());
    assert_eq!(
        std::collections::HashSet::from([one.clone(), one, twin]).len(),
        2
    );
}
