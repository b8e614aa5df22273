//! Tests of inside tests and signed distances, and the helpers that they share.

mod closed;
mod open;

use fastrand::Rng;
use osgish_core::{
    Drawable, Geometry, HeightField, Lod, LodSelection, Matrix4, Morph, MorphTarget, NodeRef,
    Point3, Scene, Shape, Switch, Transform, Vector3,
};
use osgish_intersect::{Faces, Query};

use crate::{random_vector, scaling, thread_pool, transformed_scene, translation};

type Triangle = [Point3<f64>; 3];

/// Returns a geometry whose triangles share no vertices.
fn soup(triangles: &[Triangle]) -> Geometry {
    let indices = (0..triangles.len() as u32).map(|index| [0, 1, 2].map(|i| 3 * index + i));
    Geometry::new(triangles.concat(), indices).unwrap()
}

fn triangles_of(geometry: &Geometry) -> Vec<Triangle> {
    let corners = |indices: [u32; 3]| indices.map(|index| geometry.vertex(index).unwrap());
    geometry.triangles().map(corners).collect()
}

/// Returns a scene with one drawable for each list of triangles.
fn scene_of(meshes: impl IntoIterator<Item = impl AsRef<[Triangle]>>) -> Scene {
    let mut scene = Scene::new();
    for triangles in meshes {
        scene.add(scene.root(), soup(triangles.as_ref())).unwrap();
    }
    scene
}

/// Returns a cube's twelve triangles, facing outward. The faces are in the order −x, +x, −y, +y,
/// −z, +z.
fn cube(min: [f64; 3], side: f64) -> Vec<Triangle> {
    let mut triangles = Vec::new();
    for axis in 0..3 {
        for is_max in [false, true] {
            let [a, b, c, d] = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(|[u, v]| {
                let mut corner = Point3::from(min);
                corner[axis] += side * f64::from(u8::from(is_max));
                corner[(axis + 1) % 3] += side * u;
                corner[(axis + 2) % 3] += side * v;
                corner
            });
            let face = [[a, b, c], [a, c, d]];
            triangles.extend(if is_max {
                face.to_vec()
            } else {
                flipped(&face)
            });
        }
    }
    triangles
}

fn flipped(triangles: &[Triangle]) -> Vec<Triangle> {
    triangles.iter().map(|&[a, b, c]| [a, c, b]).collect()
}

/// Asserts that `contains` and the sign of `signed_distance` both give the expected answer.
#[track_caller]
fn assert_contains(query: &Query<'_>, point: impl Into<Point3<f64>>, expected: bool) {
    let point = point.into();
    assert_eq!(query.contains(point), expected, "{point}");
    let touch = query.signed_distance(point);
    let distance = touch.map_or(f64::INFINITY, |touch| touch.distance());
    assert_eq!(distance <= 0.0, expected, "{point} is at {distance}");
}

#[test]
fn a_signed_distance_grows_along_its_normal() {
    let outward = cube([0.0; 3], 2.0);
    for triangles in [flipped(&outward), outward] {
        let scene = scene_of([triangles]);
        let query = Query::new(&scene).with_faces(Faces::Front);
        let near = [2.0_f64.next_down(), 2.0, 2.0_f64.next_up()];
        for x in [1.5, 5.0].into_iter().chain(near) {
            let touch = query.signed_distance([x, 1.0, 1.25]).unwrap();
            assert_eq!(touch.distance().to_bits(), (x - 2.0).to_bits());
            assert_eq!(touch.normal(), Vector3::x_axis());
            assert_eq!(touch.hit().world_point(), Point3::new(2.0, 1.0, 1.25));
        }
    }
}

#[test]
fn nothing_contains_a_point_that_is_not_finite() {
    let scene = scene_of([cube([0.0; 3], 2.0)]);
    for value in [f64::NAN, f64::NEG_INFINITY, f64::MIN, f64::MAX] {
        assert_contains(&Query::new(&scene), [1.0, 1.0, value], false);
    }
    assert_contains(&Query::new(&Scene::new()), [0.0; 3], false);
}

#[test]
fn a_solid_that_the_query_excludes_contains_nothing() {
    let whole = [cube([0.0; 3], 2.0)];
    let split: Vec<_> = whole[0].chunks(2).map(<[_]>::to_vec).collect();
    for parts in [&whole[..], &split] {
        let mut scene = Scene::with_root(Switch::new([true]));
        let top = scene.add(scene.root(), Transform::new(Matrix4::identity()));
        let top = top.unwrap();
        for part in parts {
            scene.add(top, soup(part)).unwrap();
        }
        scene.node_mut(top).unwrap().set_mask(1);
        let point = [1.0; 3];
        assert_contains(&Query::new(&scene), point, true);
        assert_contains(&Query::new(&scene).with_subgraph(top), point, true);
        assert_contains(&Query::new(&scene).with_mask(2), point, false);
        let is_other = |node: NodeRef<'_>| node.id() != top;
        assert_contains(&Query::new(&scene).with_filter(&is_other), point, false);
        let switch = scene.node_mut(scene.root()).unwrap().switch_mut().unwrap();
        switch.set_on(0, false);
        assert_contains(&Query::new(&scene), point, false);
    }
    let flattened = transformed_scene(scaling(1.0, 1.0, 0.0), soup(&whole[0]));
    assert_contains(&Query::new(&flattened), [1.0, 1.0, 0.0], false);
}

#[test]
fn edits_open_and_close_a_mesh() {
    let closed = cube([0.0; 3], 2.0);
    let mut scene = Scene::with_root(soup(&closed));
    assert_contains(&Query::new(&scene), [1.0, 0.5, 0.5], true);
    let mut lift = |vertices: std::ops::Range<u32>, height: f64| {
        let lifted = |index: u32| closed.concat()[index as usize] + Vector3::z() * height;
        let geometry = scene.node_mut(scene.root()).unwrap().geometry_mut();
        let moves = vertices.map(|index| (index, lifted(index)));
        geometry.unwrap().move_vertices(moves).unwrap();
        [0.5, 2.5, 5.0].map(|z| Query::new(&scene).contains([1.0, 0.5, z]))
    };
    // With the lid far above, a ray still crosses it.
    assert_eq!(lift(30..36, 20.0), [true, false, false]);
    assert_eq!(lift(30..36, 0.0), [true, false, false]);
    assert_eq!(lift(0..36, 4.0), [false, false, true]);
}

#[test]
fn a_dug_terrain_gives_the_same_answers_as_a_new_one() {
    let rng = &mut Rng::with_seed(1);
    let field = HeightField::new(12, (0..144).map(|_| rng.f64()));
    let mut scene = Scene::with_root(field.build().unwrap());
    for _ in 0..60 {
        let index = rng.u32(..144);
        let geometry = scene.node_mut(scene.root()).unwrap().geometry_mut();
        let geometry = geometry.unwrap();
        let vertex = geometry.vertex(index).unwrap() + Vector3::z() * (8.0 * rng.f64() - 3.0);
        geometry.move_vertices([(index, vertex)]).unwrap();
        let new_scene = scene_of([triangles_of(geometry)]);
        for _ in 0..30 {
            let point = vertex + random_vector(rng) * 2.0;
            let expected = Query::new(&new_scene).contains(point);
            assert_contains(&Query::new(&scene), point, expected);
        }
    }
}

#[test]
fn a_morph_moves_the_inside() {
    let geometry = soup(&cube([0.0; 3], 2.0));
    let offsets = geometry.vertices().map(|vertex| -2.0 * vertex.coords);
    let target = MorphTarget::new(offsets).unwrap();
    let drawable = Drawable::new(geometry).with_morph(Morph::new([target]));
    let mut scene = Scene::with_root(drawable.unwrap());
    for weight in [0.0, 1.0, 0.0] {
        let root = scene.node_mut(scene.root()).unwrap();
        root.morph_mut().unwrap().set_weight(0, weight);
        assert_contains(&Query::new(&scene), [1.0; 3], weight == 0.0);
        assert_contains(&Query::new(&scene), [-1.0; 3], weight == 1.0);
    }
}

#[test]
fn batches_give_the_same_answers_as_single_points() {
    let ball = Shape::sphere(0.6).build().unwrap();
    let mut scene = transformed_scene(translation(0.3, 0.0, 0.0), ball);
    // A box that has lost one face is split into drawables, some of which are mirrored.
    let mirror = scene.add(scene.root(), Transform::new(scaling(-1.0, 1.0, 1.0)));
    let mirror = mirror.unwrap();
    for (index, &[a, b, c]) in cube([-0.9; 3], 1.0)[2..].iter().enumerate() {
        let mirrored = [a, c, b].map(|corner| Point3::new(-corner.x, corner.y, corner.z));
        let choices = [(scene.root(), [a, b, c]), (mirror, mirrored)];
        let (parent, triangle) = choices[index % 2];
        scene.add(parent, soup(&[triangle])).unwrap();
    }
    let rng = &mut Rng::with_seed(1);
    let points: Vec<Point3<f64>> = (0..2000).map(|_| random_vector(rng).into()).collect();

    let query = Query::new(&scene);
    let (inside, closest, signed) = thread_pool(3).install(|| {
        (
            query.batch_contains(&points),
            query.batch_closest_points(&points, 0.2),
            query.batch_signed_distances(&points),
        )
    });
    for (index, &point) in points.iter().enumerate() {
        assert_eq!(inside[index], query.contains(point));
        assert_eq!(closest[index], query.closest_point(point, 0.2));
        assert_eq!(signed[index], query.signed_distance(point));
    }
    assert_contains(&query, [-0.3, -0.8, -0.8], true);
    assert!(inside.contains(&true) && closest.contains(&None));
}

#[test]
fn only_the_selected_level_of_an_lod_is_solid() {
    let mut scene = Scene::with_root(Lod::new([0.0..20.0, 20.0..1e3]));
    for side in [2.0, 4.0] {
        let level = soup(&cube([0.0; 3], side));
        scene.add(scene.root(), level).unwrap();
    }
    assert_contains(&Query::new(&scene), [1.0; 3], true);
    assert_contains(&Query::new(&scene), [3.0; 3], false);
    let from_afar = Query::new(&scene)
        .with_lod_selection(LodSelection::FromEye)
        .with_eye([100.0, 0.0, 0.0]);
    assert_contains(&from_afar, [3.0; 3], true);
}
