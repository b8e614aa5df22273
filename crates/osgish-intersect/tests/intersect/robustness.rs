//! Degenerate questions, and graphs of extreme shapes.

use std::thread;

use osgish_core::*;
use osgish_intersect::*;

use crate::{down, scaling, triangle};

/// The hits of every kind of question that can be made of nine numbers.
fn ask_everything(query: &Query<'_>, [a, b]: [Point3<f64>; 2], [size, x, y]: [f64; 3]) -> Vec<Hit> {
    let (capsule, way) = (Capsule::new(a, b, size), Vector3::new(x, y, size));
    let touches = [
        query.closest_point(a, size),
        query.sweep(capsule, way),
        query.sweep(Capsule::sphere(a, size), b - a),
    ];
    let touches = Vec::from_iter(
        touches
            .into_iter()
            .flatten()
            .chain(query.overlaps(capsule))
            .chain(query.deepest_overlap(capsule)),
    );
    assert!(
        touches
            .iter()
            .all(|touch| (touch.normal().sum() + touch.distance()).is_finite())
    );

    let camera =
        Camera::perspective(Viewport::new(9.0, 9.0), 1.0, 0.1..size + 9.0).looking_at(a, b, way);
    let region = Polytope::from_box(&BoundingBox { min: b, max: a });
    let mut selected = query.select(&region, PrimitiveKind::ALL);
    selected.extend(query.select_rectangle(&camera, [[0.0, 0.0], [x, y]], PrimitiveKind::ALL));
    assert!(
        selected
            .iter()
            .all(|part| !(part.distance() + part.max_distance()).is_nan())
    );
    for line in Plane::new(a, way)
        .iter()
        .flat_map(|&plane| query.cut(plane, &region))
    {
        assert!(
            line.points()
                .iter()
                .all(|point| point.coords.sum().is_finite())
        );
    }
    query.unloaded(capsule.axis);

    let mut hits = query.ray_hits(a, b - a, HitLimit::All);
    hits.extend(
        query
            .ground_below(a)
            .into_iter()
            .chain(query.pick(&camera, [x, y], size)),
    );
    hits.extend(
        touches
            .iter()
            .map(Touch::hit)
            .chain(selected.iter().map(Selection::hit))
            .cloned(),
    );
    hits
}

#[test]
fn no_question_panics_or_gives_a_nan() {
    let corners = [
        [0.0, 0.0, 0.0],
        [1.0, 0.0, 0.0],
        [0.0, 1.0, 0.0],
        [2.0, 1e-30, 0.0],
        [1e30, 1e30, 1.0],
    ];
    let odd = Geometry::builder(corners)
        .with_primitives(
            PrimitiveMode::Triangles,
            [0, 1, 2, 0, 0, 0, 0, 1, 1, 0, 1, 3, 0, 2, 4],
        )
        .with_primitives(PrimitiveMode::Lines, [0, 0, 0, 2, 1, 4])
        .with_primitives(PrimitiveMode::Points, [0, 4]);
    let mut scene = Scene::new();
    let odd = scene.insert(odd.build().unwrap());
    for scale in [1.0, -1.0, 0.0, 1e-100, 1e100, f64::NAN] {
        for matrix in [scaling(scale, 1.0, 1.0), scaling(scale, scale, scale)] {
            let transform = scene.add(scene.root(), Transform::new(matrix)).unwrap();
            scene.link(transform, odd).unwrap();
        }
    }
    let wild = [
        1e-320,
        1e-170,
        1e17,
        1e160,
        -f64::MAX,
        f64::INFINITY,
        f64::NAN,
    ];
    let (mut random, mut found) = (fastrand::Rng::with_seed(1), 0);
    let mut number = || match random.u8(..8) {
        0 => wild[random.usize(..wild.len())],
        _ => f64::from(random.i8(-2..=4)) / 2.0,
    };
    for _ in 0..6000 {
        let [a, b, rest] = [(); 3].map(|()| [number(), number(), number()]);
        assert!(ask_everything(&Query::new(&Scene::new()), [a.into(), b.into()], rest).is_empty());
        for hit in ask_everything(&Query::new(&scene), [a.into(), b.into()], rest) {
            let sum = hit.ratio()
                + hit.world_point().coords.sum()
                + hit.barycentric().iter().sum::<f64>();
            let is_unit = (hit.world_normal().norm() - 1.0).abs() < 1e-9;
            assert!(sum.is_finite() && is_unit, "{a:?} {b:?} {rest:?}: {hit:?}");
            found += 1;
        }
    }
    assert!(found > 10_000, "{found}");
}

#[test]
fn a_graph_100_000_deep_is_built_walked_queried_copied_and_dropped_on_a_small_stack() {
    const DEPTH: usize = 100_000;
    let all_of_it = || -> Result<(), SceneError> {
        let mut scene = Scene::new();
        let mut bottom = scene.root();
        for level in 1..DEPTH {
            let kind: NodeKind = match level % 6 {
                0 => Transform::default().into(),
                1 => Switch::default().into(),
                2 => Lod::new([0.0..1e9, 0.0..1e9]).into(),
                3 => Sequence::default().into(),
                4 => External::new("below.osgt").into(),
                _ => Group::new().into(),
            };
            bottom = scene.add(bottom, Node::new(kind).with_material(Material::new()))?;
        }
        let leaf = scene.add(bottom, Node::new(triangle()).with_name("leaf"))?;
        scene.accept_mut(&mut Update::new(0.1))?;

        let (root, eye) = (scene.root_node(), Point3::new(0.25, 0.25, 1.0));
        assert_eq!(scene.find("leaf"), Some(leaf));
        assert_eq!(root.exact_bounds(), triangle().bounding_box());
        assert!(root.bounding_sphere().is_some());
        assert_eq!(root.tree().to_string().lines().count(), DEPTH + 1);
        assert!(root.graphviz().to_string().lines().count() > 2 * DEPTH);
        assert_eq!(
            Vec::from_iter(scene.node(leaf)?.world_matrices()),
            [Matrix4::identity()]
        );
        let mut cull = Cull::new(
            &Camera::perspective(Viewport::new(9.0, 9.0), 1.0, 0.1..9.0).looking_at(
                eye,
                [0.0; 3],
                [0.0, 1.0, 0.0],
            ),
        );
        scene.accept(&mut cull);
        assert_eq!(cull.draws().len(), 1);
        let below = Point3::new(0.25, 0.25, -1.0);
        assert_eq!(
            ask_everything(&Query::new(&scene), [eye, below], [2.0, 4.5, 4.5]).len(),
            10
        );

        let top = scene.deep_copy(scene.root())?.top();
        scene.link(scene.root(), top)?;
        assert_eq!(crate::hits(&scene.clone(), down(0.25, 0.25)).len(), 2);
        scene.remove(top)?;
        assert_eq!(scene.node_count(), DEPTH + 1);
        Ok(())
    };
    let thread = thread::Builder::new().stack_size(1 << 20).spawn(all_of_it);
    thread.unwrap().join().unwrap().unwrap();
}

#[test]
fn a_deep_graph_with_a_triangle_at_each_level_is_selected_in_the_order_of_traversal() {
    let (mut scene, mut random) = (Scene::new(), fastrand::Rng::with_seed(1));
    let (mut parents, geometry) = (vec![scene.root()], triangle());
    for _ in 0..30_000 {
        let parent = parents[parents.len().saturating_sub(random.usize(1..3))];
        parents.push(scene.add(parent, Group::new()).unwrap());
        scene.add(parent, geometry.clone()).unwrap();
    }
    let expected = scene
        .root_node()
        .descendants()
        .filter(|node| node.geometry().is_some());
    let found = Query::new(&scene).select(&Polytope::default(), PrimitiveKind::ALL);
    assert!(
        found
            .iter()
            .map(|part| part.hit().drawable())
            .eq(expected.map(NodeRef::id))
    );
}
