use osgish_core::*;

use crate::{add_group, triangle};

/// A line, whose box is from `min` to `max`.
fn diagonal(min: [f64; 3], max: [f64; 3]) -> Geometry {
    Geometry::builder([min, max])
        .with_primitives(PrimitiveMode::Lines, 0..2)
        .build()
        .unwrap()
}

/// Two drawables, whose spheres have the radii 5 and 1 and the centres (0,0,0) and (10,0,0).
fn pair_under(kind: impl Into<Node>) -> Scene {
    let mut scene = Scene::with_root(kind);
    scene
        .add(scene.root(), diagonal([-3.0, -4.0, 0.0], [3.0, 4.0, 0.0]))
        .unwrap();
    scene
        .add(scene.root(), diagonal([9.0, 0.0, 0.0], [11.0, 0.0, 0.0]))
        .unwrap();
    scene
}

fn sphere(x: f64, radius: f64) -> BoundingSphere {
    BoundingSphere {
        center: Point3::new(x, 0.0, 0.0),
        radius,
    }
}

#[test]
fn each_kind_has_osgs_sphere() {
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
        let scene = pair_under(kind.clone());
        assert_eq!(
            scene.root_node().bounding_sphere(),
            Some(expected),
            "{kind:?}"
        );
    }
    assert_eq!(Scene::new().root_node().bounding_sphere(), None);
}

#[test]
fn the_box_holds_what_is_switched_off_and_what_a_billboard_may_turn() {
    let switched_off = pair_under(Switch::new([false, false]))
        .root_node()
        .bounding_box()
        .unwrap();
    assert_eq!((switched_off.min.x, switched_off.max.x), (-3.0, 11.0));
    let turning = pair_under(Billboard::default())
        .root_node()
        .bounding_box()
        .unwrap();
    assert_eq!((turning.min.y, turning.max.y), (-11.0, 11.0));
}

#[test]
fn bounds_follow_every_edit_through_every_parent() {
    let mut scene = Scene::new();
    let root = scene.root();
    let parents = ["a", "b"].map(|name| add_group(&mut scene, root, name));
    let switch = scene.insert(Switch::default());
    let shift = scene.add(switch, Transform::default()).unwrap();
    let drawable = scene.add(shift, triangle()).unwrap();
    let check = |scene: &Scene, sphere_z: Option<f64>, box_z: Option<f64>| {
        for node in [root, parents[0], parents[1]].map(|id| scene.node(id).unwrap()) {
            assert_eq!(node.bounding_sphere().map(|s| s.center.z.round()), sphere_z);
            assert_eq!(node.bounding_box().map(|b| b.max.z.round()), box_z);
        }
    };
    check(&scene, None, None);
    parents
        .iter()
        .for_each(|&parent| scene.link(parent, switch).unwrap());
    check(&scene, Some(0.0), Some(0.0));
    *scene.node_mut(shift).unwrap().transform_mut().unwrap() =
        Transform::from_translation([0.0, 0.0, 5.0]);
    check(&scene, Some(5.0), Some(5.0));
    let raised = triangle()
        .map_vertices(|vertex| vertex + Vector3::z())
        .unwrap();
    scene
        .node_mut(drawable)
        .unwrap()
        .set_geometry(raised)
        .unwrap();
    check(&scene, Some(6.0), Some(6.0));
    scene
        .node_mut(switch)
        .unwrap()
        .switch_mut()
        .unwrap()
        .set_on(0, false);
    check(&scene, None, Some(6.0));
    scene.remove(drawable).unwrap();
    check(&scene, None, None);
}

#[test]
fn statistics_count_each_instance_and_leave_out_what_cannot_be_hit() {
    let corners = [
        [0.0, 0.0, 0.0],
        [1.0, 0.0, 0.0],
        [0.0, 1.0, 0.0],
        [90.0, 0.0, 0.0],
    ];
    let mut scene = Scene::new();
    let shared = scene.insert(Geometry::new(corners, [[0, 1, 2], [0, 1, 3]]).unwrap());
    let flattening = Matrix4::new_nonuniform_scaling(&Vector3::new(9.0, 0.0, 9.0));
    for transform in [
        Transform::default(),
        Transform::from_translation([0.0, 0.0, 2.0]),
        Transform::new(flattening),
    ] {
        let place = scene.add(scene.root(), transform).unwrap();
        scene.link(place, shared).unwrap();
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
fn up_on_an_ellipsoid_is_the_normal_at_the_geodetic_latitude() {
    let earth = Ellipsoid::WGS84;
    let squash = (earth.polar_radius() / earth.equator_radius()).powi(2);
    for (latitude, longitude) in [(0.0, 0.0), (0.7, 2.0), (-1.2, -0.5), (1.5, 3.0_f64)] {
        let (sin, cos) = f64::sin_cos(latitude);
        let up = Vector3::new(cos * longitude.cos(), cos * longitude.sin(), sin);
        let radius = earth.equator_radius() / (1.0 - (1.0 - squash) * sin * sin).sqrt();
        let point = Point3::new(up.x, up.y, up.z * squash) * radius + up * 800.0;
        assert!((*earth.up_at(point) - up).norm() < 1e-12);
    }
    assert_eq!(earth.up_at(Point3::new(0.0, 0.0, -7e6)), -Vector3::z_axis());
    assert_eq!(Ellipsoid::new(1.0, f64::NAN), None);
}

#[test]
fn a_box_includes_its_faces() {
    let from = |min: [f64; 3]| BoundingBox {
        min: min.into(),
        max: min.map(|it| it + 1.0).into(),
    };
    let places = [
        [1.0, 0.5, 0.0],
        [0.5, 1.5, 0.5],
        [0.5, 0.5, -1.5],
        [f64::NAN; 3],
    ];
    let (unit, expected) = (from([0.0; 3]), [true, false, false, false]);
    assert_eq!(places.map(|it| unit.contains(it.into())), expected);
    assert_eq!(places.map(|it| unit.intersects(&from(it))), expected);
}

#[test]
fn the_inlier_box_leaves_out_no_data_of_mixed_magnitudes_but_not_a_wide_ground() {
    let height = |index: i32| {
        if index % 50 < 2 {
            -(10_f64.powi(6 + index % 31))
        } else {
            1.0
        }
    };
    let mut scene = Scene::new();
    let field = HeightField::new(50, (0..2500).map(height));
    scene.add(scene.root(), field.build().unwrap()).unwrap();
    let inliers = scene.root_node().inlier_box().unwrap();
    assert_eq!(inliers.min, Point3::new(2.0, 0.0, 1.0));
    assert_eq!(inliers.max, Point3::new(49.0, 49.0, 1.0));

    let mut scene = Scene::new();
    for half_size in [[1.0; 3], [2.0; 3], [1e6, 1e6, 1.0]] {
        scene
            .add(scene.root(), Shape::cuboid(half_size).build().unwrap())
            .unwrap();
    }
    assert_eq!(scene.root_node().inlier_box(), None);
}

#[test]
fn a_child_whose_box_overflows_does_not_take_its_siblings_out_of_the_box() {
    let mut scene = Scene::with_root(Transform::new(Matrix4::new_scaling(4.0)));
    for x in [0.0, f64::MAX / 2.0] {
        let lot = scene
            .add(scene.root(), Transform::from_translation([x, 0.0, 0.0]))
            .unwrap();
        scene
            .add(lot, Shape::cuboid([1.0; 3]).build().unwrap())
            .unwrap();
    }
    let bounds = scene.root_node().bounding_box().unwrap();
    assert!(bounds.contains(Point3::new(4.0, 4.0, 4.0)));
}
