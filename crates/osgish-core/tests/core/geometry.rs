//! Tests of building, validating and editing a [`Geometry`].

use std::collections::HashSet;

use fastrand::Rng;
use osgish_core::internal::WeakGeometry;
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

fn normals(geometry: &Geometry) -> Vec<Option<Vector3<f64>>> {
    let vertices = 0..geometry.vertices().len() as u32;
    vertices.map(|vertex| geometry.normal(vertex)).collect()
}

#[test]
fn a_failed_edit_changes_nothing() {
    let original = triangle();
    let mut geometry = original.clone();
    let errors = [
        geometry.set_vertices(zigzag(2)),
        geometry.set_vertices(std::iter::repeat([0.0; 3])),
        geometry.set_vertices([[0.0; 3], [1.0; 3], [f64::INFINITY; 3]]),
        geometry.move_vertices([(0, [5.0; 3]), (3, [5.0; 3])]),
        geometry.move_vertices([(0, [5.0; 3]), (1, [1e39; 3])]),
        geometry.set_normals([[0.0, 0.0, 1.0]; 2]),
    ];
    let expected = [
        "the geometry needs exactly one position for each of its 3 vertices",
        "the geometry needs exactly one position for each of its 3 vertices",
        "vertex 2 is not a finite point within ±3.4e38",
        "index 3 is out of range for 3 vertices",
        "vertex 1 is not a finite point within ±3.4e38",
        "the normals need one finite value per vertex; the first error is at index 2",
    ];
    assert_eq!(errors.map(|error| error.unwrap_err().to_string()), expected);
    assert_eq!(geometry, original);
}

#[test]
fn an_edit_gives_a_geometry_a_new_identity_and_leaves_its_clones_alone() {
    let edits: [fn(&mut Geometry); 4] = [
        |geometry| geometry.set_vertices(zigzag(3)).unwrap(),
        |geometry| geometry.move_vertices([(1, [0.1; 3])]).unwrap(),
        |geometry| geometry.set_normals([[1.0, 0.0, 0.0]; 3]).unwrap(),
        Geometry::recompute_normals,
    ];
    for edit in edits {
        let original = triangle();
        let mut geometry = original.clone();
        edit(&mut geometry);
        assert_ne!(geometry, original);
        assert!(original.vertices().eq(triangle().vertices()));
        assert_eq!(normals(&original), normals(&triangle()));

        let mut geometry = triangle();
        let key = WeakGeometry::new(&geometry);
        edit(&mut geometry);
        assert!(key.is_expired());
        assert_ne!(key, WeakGeometry::new(&geometry));
    }
}

#[test]
fn smooth_normals_are_weighted_by_area_and_are_zero_without_triangles() {
    // A triangle of area 2 that faces up, and one of area 1.5 that faces along y.
    let corners = [[0, 0, 0], [1, 0, 0], [0, 4, 0], [0, 0, 3], [9, 9, 9]];
    let corners = corners.map(|corner| corner.map(f64::from));
    let mut fold = Geometry::new(corners, [[0, 1, 2], [1, 0, 3]]).unwrap();
    fold.recompute_normals();
    let expected = [(0, [0.0, 0.6, 0.8]), (2, [0.0, 0.0, 1.0]), (4, [0.0; 3])];
    for (vertex, normal) in expected {
        assert!((fold.normal(vertex).unwrap() - Vector3::from(normal)).norm() < 1e-7);
    }
}

#[test]
fn local_edits_give_the_same_aabb_and_normals_as_a_new_geometry() {
    let rng = &mut Rng::with_seed(1);
    let mut ground = HeightField::new(30, [0.0; 900]).build().unwrap();
    for step in 0..300 {
        // Most edits are near one corner, so that peaks are removed again and the AABB shrinks.
        let indices = [rng.u32(..5), rng.u32(..5), 30 * rng.u32(..30)];
        let moves = indices.map(|index| {
            let xy = [index % 30, index / 30].map(f64::from);
            let z = if index < 5 { rng.f64() - 0.5 } else { 0.0 };
            (index, [xy[0] + 0.25 * rng.f64(), xy[1], 20.0 * z])
        });
        ground.move_vertices(moves).unwrap();
        let mut rebuilt = ground.to_builder().build().unwrap();
        assert_eq!(ground.bounding_box(), rebuilt.bounding_box());

        if step % 50 == 0 {
            ground.set_normals([[1.0, 0.0, 0.0]; 900]).unwrap();
        }
        if rng.bool() {
            ground.recompute_normals();
            rebuilt.recompute_normals();
            assert_eq!(normals(&ground), normals(&rebuilt), "step {step}");
        }
    }
}

#[test]
fn a_builder_from_a_geometry_keeps_its_primitives_and_attributes() {
    let ground = HeightField::new(2, [0.0, 1.0, 2.0, 3.0]).build().unwrap();
    let outlined = ground
        .to_builder()
        .with_primitives(PrimitiveMode::LineLoop, [0, 1, 3, 2]);
    let outlined = outlined.build().unwrap();
    assert!(outlined.triangles().eq(ground.triangles()));
    assert_eq!(normals(&outlined), normals(&ground));
    assert_eq!(outlined.uv(3), ground.uv(3));
    assert_eq!([outlined.lines().len(), ground.lines().len()], [4, 0]);
}
