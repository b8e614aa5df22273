//! Tests of bounding spheres, AABBs, outliers and the ellipsoid.

mod wide_groups;

use osgish_core::*;

use crate::{TestResult, add_group, triangle};

/// Returns a line whose AABB runs from `min` to `max`.
fn diagonal(min: [f64; 3], max: [f64; 3]) -> Geometry {
    Geometry::builder([min, max])
        .with_primitives(PrimitiveMode::Lines, 0..2)
        .build()
        .unwrap()
}

/// Returns a scene with two drawables under `root`. One has a bounding sphere of radius 5 at the
/// origin, and the other has a sphere of radius 1 at (10, 0, 0).
fn two_drawables_under(root: impl Into<Node>) -> Scene {
    let large = diagonal([-3.0, -4.0, 0.0], [3.0, 4.0, 0.0]);
    let small = diagonal([9.0, 0.0, 0.0], [11.0, 0.0, 0.0]);
    let mut scene = Scene::with_root(root);
    scene.add(scene.root(), large).unwrap();
    scene.add(scene.root(), small).unwrap();
    scene
}

/// Returns a sphere centred on the x axis.
fn sphere(x: f64, radius: f64) -> BoundingSphere {
    BoundingSphere {
        center: Point3::new(x, 0.0, 0.0),
        radius,
    }
}

#[test]
fn each_node_kind_has_the_same_bounding_sphere_as_in_osg() {
    let lod = |center| NodeKind::from(Lod::default().with_center(center));
    let stretch = Matrix4::new_nonuniform_scaling(&Vector3::new(2.0, 3.0, 1.0));
    let cases = [
        (Geode::new().into(), sphere(4.0, 65_f64.sqrt())),
        (Group::new().into(), sphere(4.0, 9.0)),
        (Switch::default().into(), sphere(3.0, 8.0)),
        (Switch::new([false]).into(), sphere(10.0, 1.0)),
        (Transform::new(stretch).into(), sphere(8.0, 27.0)),
        (lod(LodCenter::Point(Point3::origin())), sphere(4.0, 9.0)),
        (lod(LodCenter::Sphere(sphere(20.0, 1.0))), sphere(20.0, 1.0)),
        (lod(LodCenter::Union(sphere(20.0, 1.0))), sphere(8.0, 13.0)),
        (
            Billboard::new([Point3::new(10.0, 0.0, 0.0)]).into(),
            sphere(10.0, 5.0),
        ),
    ];
    for (kind, expected) in cases {
        let scene = two_drawables_under(kind.clone());
        assert_eq!(
            scene.root_node().bounding_sphere(),
            Some(expected),
            "{kind:?}"
        );
    }
    assert_eq!(Scene::new().root_node().bounding_sphere(), None);
}

#[test]
fn the_aabb_covers_switched_off_children_and_every_billboard_rotation() {
    let switched_off = two_drawables_under(Switch::new([false, false]));
    let bounds = switched_off.root_node().bounding_box().unwrap();
    assert_eq!(bounds.min.x, -3.0);
    assert_eq!(bounds.max.x, 11.0);

    let billboard = two_drawables_under(Billboard::default());
    let bounds = billboard.root_node().bounding_box().unwrap();
    assert_eq!(bounds.min.y, -11.0);
    assert_eq!(bounds.max.y, 11.0);
}

#[test]
fn every_edit_updates_the_bounds_of_all_ancestors() -> TestResult {
    let mut scene = Scene::new();
    let root = scene.root();
    let parents = ["a", "b"].map(|name| add_group(&mut scene, root, name));
    let switch = scene.insert(Switch::default());
    let transform = scene.add(switch, Transform::default())?;
    let drawable = scene.add(transform, triangle())?;

    // Checks the bounds of the root and of both parents. `sphere_z` is the expected height of the
    // sphere's centre, and `box_z` is the expected height of the AABB's top.
    let assert_heights = |scene: &Scene, sphere_z: Option<f64>, box_z: Option<f64>| {
        for id in [root, parents[0], parents[1]] {
            let node = scene.node(id).unwrap();
            let sphere = node.bounding_sphere();
            let bounds = node.bounding_box();
            assert_eq!(sphere.map(|sphere| sphere.center.z.round()), sphere_z);
            assert_eq!(bounds.map(|bounds| bounds.max.z.round()), box_z);
        }
    };
    assert_heights(&scene, None, None);

    for parent in parents {
        scene.link(parent, switch)?;
    }
    assert_heights(&scene, Some(0.0), Some(0.0));

    *scene.node_mut(transform)?.transform_mut()? = Transform::from_translation([0.0, 0.0, 5.0]);
    assert_heights(&scene, Some(5.0), Some(5.0));

    let raised = triangle().map_vertices(|vertex| vertex + Vector3::z())?;
    scene.node_mut(drawable)?.set_geometry(raised)?;
    assert_heights(&scene, Some(6.0), Some(6.0));

    // The sphere omits a child that is switched off, but the AABB includes it.
    scene.node_mut(switch)?.switch_mut()?.set_on(0, false);
    assert_heights(&scene, None, Some(6.0));

    scene.remove(drawable)?;
    assert_heights(&scene, None, None);
    Ok(())
}

#[test]
fn the_statistics_include_each_instance_but_not_degenerate_or_flattened_triangles() {
    let corners = [
        [0.0, 0.0, 0.0],
        [1.0, 0.0, 0.0],
        [0.0, 1.0, 0.0],
        [90.0, 0.0, 0.0],
    ];
    let mut scene = Scene::new();
    // The second triangle is degenerate.
    let shared = scene.insert(Geometry::new(corners, [[0, 1, 2], [0, 1, 3]]).unwrap());
    let flattening = Matrix4::new_nonuniform_scaling(&Vector3::new(9.0, 0.0, 9.0));
    for transform in [
        Transform::default(),
        Transform::from_translation([0.0, 0.0, 2.0]),
        Transform::new(flattening),
    ] {
        let parent = scene.add(scene.root(), transform).unwrap();
        scene.link(parent, shared).unwrap();
    }

    let mut statistics = Statistics::default();
    scene.accept(&mut statistics);
    assert_eq!(statistics.triangles(), 2);
    assert_eq!(
        statistics.bounds(),
        Some(BoundingBox {
            min: Point3::origin(),
            max: Point3::new(1.0, 1.0, 2.0)
        })
    );
}

#[test]
fn the_up_vector_on_an_ellipsoid_is_the_normal_at_the_geodetic_latitude() {
    let earth = Ellipsoid::WGS84;
    let axis_ratio_squared = (earth.polar_radius() / earth.equator_radius()).powi(2);
    for (latitude, longitude) in [(0.0, 0.0), (0.7, 2.0), (-1.2, -0.5), (1.5, 3.0_f64)] {
        let (sin, cos) = f64::sin_cos(latitude);
        let up = Vector3::new(cos * longitude.cos(), cos * longitude.sin(), sin);

        // Compute a point 800 m above the surface with the textbook formula.
        let radius = earth.equator_radius() / (1.0 - (1.0 - axis_ratio_squared) * sin * sin).sqrt();
        let point = Point3::new(up.x, up.y, up.z * axis_ratio_squared) * radius + up * 800.0;
        assert!((*earth.up_at(point) - up).norm() < 1e-12);
    }
    assert_eq!(earth.up_at(Point3::new(0.0, 0.0, -7e6)), -Vector3::z_axis());
    assert_eq!(Ellipsoid::new(1.0, f64::NAN), None);
}

#[test]
fn an_aabb_includes_its_faces() {
    let unit_cube_at = |min: [f64; 3]| BoundingBox {
        min: min.into(),
        max: min.map(|coordinate| coordinate + 1.0).into(),
    };
    let cube = unit_cube_at([0.0; 3]);
    let cases = [
        ([1.0, 0.5, 0.0], true),
        ([0.5, 1.5, 0.5], false),
        ([0.5, 0.5, -1.5], false),
        ([f64::NAN; 3], false),
    ];
    for (point, expected) in cases {
        assert_eq!(cube.contains(point.into()), expected, "{point:?}");
        assert_eq!(cube.intersects(&unit_cube_at(point)), expected, "{point:?}");
    }
}

#[test]
fn the_inlier_box_excludes_no_data_heights_of_mixed_magnitudes() -> TestResult {
    // The first two columns hold no-data values from −1e6 to −1e36.
    let height = |index: i32| {
        if index % 50 < 2 {
            -(10_f64.powi(6 + index % 31))
        } else {
            1.0
        }
    };
    let mut scene = Scene::new();
    let field = HeightField::new(50, (0..2500).map(height));
    scene.add(scene.root(), field.build()?)?;

    let inliers = scene.root_node().inlier_box().unwrap();
    assert_eq!(inliers.min, Point3::new(2.0, 0.0, 1.0));
    assert_eq!(inliers.max, Point3::new(49.0, 49.0, 1.0));
    Ok(())
}

#[test]
fn a_wide_ground_is_not_an_outlier() -> TestResult {
    let mut scene = Scene::new();
    for half_size in [[1.0; 3], [2.0; 3], [1e6, 1e6, 1.0]] {
        scene.add(scene.root(), Shape::cuboid(half_size).build()?)?;
    }
    assert_eq!(scene.root_node().inlier_box(), None);
    Ok(())
}

#[test]
fn a_parent_still_bounds_its_other_children_when_one_aabb_overflows() -> TestResult {
    let mut scene = Scene::with_root(Transform::new(Matrix4::new_scaling(4.0)));
    for x in [0.0, f64::MAX / 2.0] {
        let transform = scene.add(scene.root(), Transform::from_translation([x, 0.0, 0.0]))?;
        scene.add(transform, Shape::cuboid([1.0; 3]).build()?)?;
    }
    let bounds = scene.root_node().bounding_box().unwrap();
    assert!(bounds.contains(Point3::new(4.0, 4.0, 4.0)));
    Ok(())
}

#[test]
fn the_statistics_include_a_triangle_with_a_distant_corner_in_any_position() {
    // This triangle can be mistaken for a degenerate one: both edges from the distant corner round
    // to the same vector, so their cross product is zero.
    let corners = [[1e20, 1e20, 1e20], [0.0, 0.0, 0.0], [1.0, 0.0, 0.0]];
    for triangle in [[0, 1, 2], [1, 2, 0], [2, 0, 1]] {
        let scene = Scene::with_root(Geometry::new(corners, [triangle]).unwrap());
        let mut statistics = Statistics::default();
        scene.accept(&mut statistics);
        assert_eq!(statistics.triangles(), 1, "{triangle:?}");
        assert_eq!(statistics.bounds().unwrap().min, Point3::origin());
    }
}
