//! Tests that a query of a subgraph finds just those results of the whole scene that lie in it.

use super::*;

/// Returns a node, a part of a path from the root, or a list of nodes that is seldom a path.
fn random_subgraph(scene: &Scene, nodes: &[NodeId], rng: &mut Rng) -> NodePath {
    let id = nodes[rng.usize(..nodes.len())];
    let path = scene.node(id).ok().and_then(|node| node.paths().last());
    match (rng.u8(..8), path) {
        (0, _) => NodePath::new([nodes[rng.usize(..nodes.len())], id]),
        (1..4, Some(path)) => path.nodes().skip(rng.usize(..path.len())).collect(),
        _ => id.into(),
    }
}

fn random_region(rng: &mut Rng) -> Polytope {
    let plane = |_| Plane::new(random_vector(rng) * 3.0, random_vector(rng));
    (0..2).filter_map(plane).collect()
}

#[test]
fn a_subgraph_matches_the_whole_scene_through_random_edits() {
    let mut kept_count = 0;
    let mut dropped_count = 0;
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let (mut scene, mut nodes) = random_scene(rng);
        if seed % 3 == 0 {
            let ballast = insert_ballast(&mut scene);
            _ = scene.link(nodes[rng.usize(..nodes.len())], ballast);
        }
        let mut subgraphs = [(); 3].map(|()| random_subgraph(&scene, &nodes, rng));

        for _ in 0..30 {
            let whole = Query::new(&scene).with_mask(random_mask(rng));
            let segments: Vec<LineSegment> = (0..40).map(|_| random_segment(rng)).collect();
            let all = whole.batch(&segments, HitLimit::All);
            let region = random_region(rng);
            let instances = whole.instances_in(&region);
            for subgraph in &subgraphs {
                let part = whole.clone().with_subgraph(subgraph.clone());
                assert_eq!(part.subgraph(), Some(subgraph));
                let batch = part.batch(&segments, HitLimit::All);
                for ((&segment, all), actual) in segments.iter().zip(&all).zip(&batch) {
                    let mut expected = all.to_vec();
                    expected.retain(|hit| hit.path(&scene).unwrap().passes_through(subgraph));
                    assert_eq!(actual, expected, "seed {seed}");
                    let nearest = part.nearest_hit(segment);
                    assert_eq!(nearest.as_ref(), expected.first(), "seed {seed}");
                    kept_count += expected.len();
                    dropped_count += all.len() - expected.len();
                }
                let mut expected = instances.clone();
                expected.retain(|path| path.passes_through(subgraph));
                assert_eq!(part.instances_in(&region), expected, "seed {seed}");
            }

            for _ in 0..rng.u8(..5) {
                _ = random_edit(&mut scene, &mut nodes, rng);
            }
            if rng.u8(..4) == 0 {
                subgraphs[rng.usize(..3)] = random_subgraph(&scene, &nodes, rng);
            }
        }
    }
    assert!(kept_count > 10_000, "{kept_count}");
    assert!(dropped_count > 10_000, "{dropped_count}");
}

#[test]
fn the_instances_in_a_region_are_those_that_a_scan_of_every_triangle_finds() {
    let mut found_count = 0;
    let mut missed_count = 0;
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let (scene, _) = random_scene(rng);
        let eye = Point3::from(random_vector(rng) * 6.0);
        let plane = Plane::new(random_vector(rng) * 3.0, random_vector(rng)).unwrap();

        let mut expected = Vec::new();
        scene.visit(Traversal::default().with_eye(eye), |visit| {
            if let Some(geometry) = visit.node().geometry()
                && visit.inverse_matrix().is_some()
            {
                let is_in_front = |indices: [u32; 3]| {
                    let [a, b, c] = indices.map(|index| geometry.vertex(index).unwrap());
                    let corners = [a, b, c].map(|corner| visit.matrix().transform_point(&corner));
                    (b - a).cross(&(c - a)) != Vector3::zeros()
                        && corners.iter().any(|&corner| plane.distance(corner) >= 0.0)
                };
                if geometry.triangles().any(is_in_front) {
                    expected.push(visit.path());
                } else {
                    missed_count += 1;
                }
            }
            Flow::Continue
        });

        let query = Query::new(&scene).with_eye(eye);
        let actual = query.instances_in(&Polytope::new([plane]));
        assert_eq!(actual, expected, "seed {seed}");
        found_count += actual.len();
    }
    assert!(found_count > 500 && missed_count > 100);
}

#[test]
fn a_candidate_knows_which_instance_it_belongs_to() {
    struct Paths(Vec<NodePath>);

    impl Intersector for Paths {
        fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
            Some(bounds.min.x)
        }

        fn test_primitive(&mut self, candidate: &Candidate<'_>) -> Flow {
            self.0.push(candidate.path());
            Flow::Prune
        }
    }

    let mut scene = Scene::new();
    let root = scene.root();
    let ball = scene.insert(Shape::sphere(1.0).build().unwrap());
    let expected = [0.0, 5.0].map(|x| {
        let matrix = Matrix4::new_translation(&Vector3::new(x, 0.0, 0.0));
        let transform = scene.add(root, Transform::new(matrix)).unwrap();
        scene.link(transform, ball).unwrap();
        NodePath::new([root, transform, ball])
    });

    let mut paths = Paths(Vec::new());
    Query::new(&scene).intersect(&mut paths);
    assert_eq!(paths.0, expected);
}

#[test]
fn a_subgraph_with_too_many_paths_to_flatten_still_leaves_out_its_siblings() {
    let mut scene = Scene::new();
    let mut bottom = scene.root();
    // Each level holds the next one twice, side by side, which gives 2³⁰ paths.
    for level in (0..30).rev() {
        let next = scene.insert(Group::new());
        for x in [0.0, 4.0 * f64::from(1 << level)] {
            let matrix = Matrix4::new_translation(&Vector3::new(x, 0.0, 0.0));
            let transform = scene.add(bottom, Transform::new(matrix)).unwrap();
            scene.link(transform, next).unwrap();
        }
        bottom = next;
    }
    let [low, _] = [1.0, 2.0].map(|height| {
        let block = Shape::cuboid([1.0, 1.0, height]).build().unwrap();
        scene.add(bottom, block).unwrap()
    });

    let query = Query::new(&scene).with_subgraph(low);
    let ground = query.ground_below([4e6, 0.0, 9.0]).unwrap();
    assert_eq!(ground.world_point().z, 1.0);
}
