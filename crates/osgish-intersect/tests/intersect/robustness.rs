//! Tests of degenerate and non-finite query arguments, and of extremely deep scene graphs.

use std::thread;

use fastrand::Rng;
use osgish_core::*;
use osgish_intersect::*;

use crate::{checked_hits, downward_segment, scaling, unit_triangle};

/// Runs every kind of query, and returns all their hits.
///
/// The queries' arguments are all derived from two points and three numbers, which need not be
/// finite. Asserts that the results of the proximity queries, shape casts, selections and cuts
/// contain no NaN.
fn run_every_query(
    query: &Query<'_>,
    [a, b]: [Point3<f64>; 2],
    [size, x, y]: [f64; 3],
) -> Vec<Hit> {
    let capsule = Capsule::new(a, b, size);
    let direction = Vector3::new(x, y, size);
    let camera = Camera::perspective(Viewport::new(9.0, 9.0), 1.0, 0.1..size + 9.0);
    let camera = camera.looking_at(a, b, direction);
    let polytope = Polytope::from_box(&BoundingBox { min: b, max: a });

    // Run the proximity queries and the shape casts.
    let mut touches = Vec::new();
    touches.extend(query.closest_point(a, size));
    touches.extend(query.sweep(capsule, direction));
    touches.extend(query.sweep(Capsule::sphere(a, size), b - a));
    touches.extend(query.overlaps(capsule));
    touches.extend(query.deepest_overlap(capsule));
    for touch in &touches {
        assert!((touch.normal().sum() + touch.distance()).is_finite());
    }

    // Run the selections and the cut.
    let mut selections = query.select(&polytope, PrimitiveKind::ALL);
    selections.extend(query.select_rectangle(&camera, [[0.0, 0.0], [x, y]], PrimitiveKind::ALL));
    for selection in &selections {
        assert!(!(selection.distance() + selection.max_distance()).is_nan());
    }
    if let Some(plane) = Plane::new(a, direction) {
        for line in query.cut(plane, &polytope) {
            assert!(
                line.points()
                    .iter()
                    .all(|point| point.coords.sum().is_finite())
            );
        }
    }

    // Run the queries that cast a segment or a ray.
    query.unloaded(capsule.axis);
    let mut hits = query.ray_hits(a, b - a, HitLimit::All);
    hits.extend(query.ground_below(a));
    hits.extend(query.pick(&camera, [x, y], size));

    hits.extend(touches.iter().map(Touch::hit).cloned());
    hits.extend(selections.iter().map(Selection::hit).cloned());
    hits
}

/// Returns a scene in which degenerate primitives are instanced at degenerate and extreme scales.
fn degenerate_scene() -> Scene {
    let vertices = [
        [0.0, 0.0, 0.0],
        [1.0, 0.0, 0.0],
        [0.0, 1.0, 0.0],
        [2.0, 1e-30, 0.0],
        [1e30, 1e30, 1.0],
    ];
    let triangle_indices = [0, 1, 2, 0, 0, 0, 0, 1, 1, 0, 1, 3, 0, 2, 4];
    let geometry = Geometry::builder(vertices)
        .with_primitives(PrimitiveMode::Triangles, triangle_indices)
        .with_primitives(PrimitiveMode::Lines, [0, 0, 0, 2, 1, 4])
        .with_primitives(PrimitiveMode::Points, [0, 4]);

    let mut scene = Scene::new();
    let drawable = scene.insert(geometry.build().unwrap());
    for scale in [1.0, -1.0, 0.0, 1e-100, 1e100, f64::NAN] {
        for matrix in [scaling(scale, 1.0, 1.0), scaling(scale, scale, scale)] {
            let transform = scene.add(scene.root(), Transform::new(matrix)).unwrap();
            scene.link(transform, drawable).unwrap();
        }
    }
    scene
}

/// Returns a small multiple of 0.5, or an extreme value one time in eight.
fn random_argument(rng: &mut Rng) -> f64 {
    const EXTREMES: [f64; 7] = [
        1e-320,
        1e-170,
        1e17,
        1e160,
        -f64::MAX,
        f64::INFINITY,
        f64::NAN,
    ];
    match rng.u8(..8) {
        0 => EXTREMES[rng.usize(..EXTREMES.len())],
        _ => f64::from(rng.i8(-2..=4)) / 2.0,
    }
}

#[test]
fn no_query_panics_or_returns_nan() {
    let scene = degenerate_scene();
    let rng = &mut Rng::with_seed(1);
    let mut hit_count = 0;
    for _ in 0..6000 {
        let [a, b, numbers] = [(); 3].map(|()| [(); 3].map(|()| random_argument(rng)));
        let points = [a.into(), b.into()];

        assert!(run_every_query(&Query::new(&Scene::new()), points, numbers).is_empty());

        for hit in run_every_query(&Query::new(&scene), points, numbers) {
            let barycentric_sum: f64 = hit.barycentric().iter().sum();
            let sum = hit.ratio() + hit.world_point().coords.sum() + barycentric_sum;
            assert!(sum.is_finite(), "{points:?} {numbers:?}: {hit:?}");
            let has_unit_normal = (hit.world_normal().norm() - 1.0).abs() < 1e-9;
            assert!(has_unit_normal, "{points:?} {numbers:?}: {hit:?}");
            hit_count += 1;
        }
    }
    assert!(hit_count > 10_000, "{hit_count}");
}

/// Builds, traverses, queries, copies and drops a chain of 100,000 nodes of several kinds.
fn exercise_deep_graph() -> Result<(), SceneError> {
    const DEPTH: usize = 100_000;
    let eye = Point3::new(0.25, 0.25, 1.0);

    // Build the chain, with a triangle at the bottom.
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
    let leaf = scene.add(bottom, Node::new(unit_triangle()).with_name("leaf"))?;

    // Traverse the chain in each way that the library can.
    scene.accept_mut(&mut Update::new(0.1))?;
    let root = scene.root_node();
    assert_eq!(scene.find("leaf"), Some(leaf));
    assert_eq!(root.exact_bounds(), unit_triangle().bounding_box());
    assert!(root.bounding_sphere().is_some());
    assert_eq!(root.tree().to_string().lines().count(), DEPTH + 1);
    assert!(root.graphviz().to_string().lines().count() > 2 * DEPTH);
    let world_matrices: Vec<Matrix4<f64>> = scene.node(leaf)?.world_matrices().collect();
    assert_eq!(world_matrices, [Matrix4::identity()]);

    let camera = Camera::perspective(Viewport::new(9.0, 9.0), 1.0, 0.1..9.0);
    let mut cull = Cull::new(&camera.looking_at(eye, [0.0; 3], [0.0, 1.0, 0.0]));
    scene.accept(&mut cull);
    assert_eq!(cull.draws().len(), 1);

    // Query the chain.
    let below = Point3::new(0.25, 0.25, -1.0);
    let hits = run_every_query(&Query::new(&scene), [eye, below], [2.0, 4.5, 4.5]);
    assert_eq!(hits.len(), 10);

    // Copy the chain, and remove the copy.
    let copy = scene.deep_copy(scene.root())?.top();
    scene.link(scene.root(), copy)?;
    assert_eq!(
        checked_hits(&scene.clone(), downward_segment(0.25, 0.25)).len(),
        2
    );
    scene.remove(copy)?;
    assert_eq!(scene.node_count(), DEPTH + 1);
    Ok(())
}

#[test]
fn a_graph_100_000_levels_deep_does_not_overflow_a_small_stack() {
    let small_stack = thread::Builder::new().stack_size(1 << 20);
    let thread = small_stack.spawn(exercise_deep_graph).unwrap();
    thread.join().unwrap().unwrap();
}

#[test]
fn coincident_triangles_in_a_deep_graph_are_selected_in_traversal_order() {
    let rng = &mut Rng::with_seed(1);
    let geometry = unit_triangle();
    let mut scene = Scene::new();
    let mut groups = vec![scene.root()];
    for _ in 0..30_000 {
        // The parent is one of the two newest groups, so the graph is deep and has branches.
        let parent = groups[groups.len().saturating_sub(rng.usize(1..3))];
        groups.push(scene.add(parent, Group::new()).unwrap());
        scene.add(parent, geometry.clone()).unwrap();
    }

    let selections = Query::new(&scene).select(&Polytope::default(), PrimitiveKind::ALL);

    let selected = selections
        .iter()
        .map(|selection| selection.hit().drawable());
    let expected = scene
        .root_node()
        .descendants()
        .filter(|node| node.geometry().is_some())
        .map(NodeRef::id);
    assert!(selected.eq(expected));
}
