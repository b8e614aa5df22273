//! A randomised test that compares two ways to run a query: through the TLAS, and by walking the
//! scene graph. Their results must match bit for bit.
//!
//! The test builds random graphs from many kinds of node, and repeats the comparison as it edits
//! each graph at random.

use std::ops::Range;

use fastrand::Rng;
use osgish_core::*;
use osgish_intersect::*;

use crate::{UnculledWalk, random_vector, scaling};

#[test]
fn the_tlas_matches_a_graph_walk_through_random_edits() {
    let mut coverage = Coverage::default();
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let (mut scene, mut nodes) = random_scene(rng);

        for _ in 0..40 {
            compare_segment_hits(&scene, rng, seed, &mut coverage);
            compare_all_triangles(&scene, rng, seed);
            compare_unloaded(&scene, &mut rng.clone(), seed, &mut coverage);

            let edit_limit = [4, 4, 4, 40][rng.usize(..4)];
            for _ in 0..rng.u8(..edit_limit) {
                // Many random edits are invalid. A rejected edit must also leave the TLAS correct.
                _ = random_edit(&mut scene, &mut nodes, rng);
            }
        }
    }
    assert!(coverage.hits > 100_000, "{coverage:?}");
    assert!(coverage.ties > 1000, "{coverage:?}");
    assert!(coverage.unloaded > 1000, "{coverage:?}");
}

/// Counts of the results that were compared, which show that the random scenes are not trivial.
#[derive(Debug, Default)]
struct Coverage {
    hits: usize,
    /// The number of pairs of consecutive hits that have the same ratio (position along the
    /// segment) but are on different instances.
    ties: usize,
    /// The number of external nodes whose files are not loaded.
    unloaded: usize,
}

/// A visitor that walks the graph, and skips the subgraphs that its intersect visitor culls.
///
/// A user who wraps an intersect visitor would write this.
struct CulledWalk(IntersectVisitor);

impl Visitor for CulledWalk {
    fn traversal(&self) -> Traversal {
        self.0.traversal()
    }

    fn enter_node(&mut self, visit: &Visit<'_>) -> Flow {
        visit.dispatch(&mut self.0)
    }
}

/// Asserts that three methods give the same hits: the TLAS, a graph walk that culls by bounds, and
/// a graph walk that does not.
fn compare_segment_hits(scene: &Scene, rng: &mut Rng, seed: u64, coverage: &mut Coverage) {
    // Set up three visitors with the same options and segments.
    let limits = [
        HitLimit::All,
        HitLimit::All,
        HitLimit::Nearest,
        HitLimit::Any,
    ];
    let limit = limits[rng.usize(..4)];
    let lod_selection = [LodSelection::HighestDetail, LodSelection::FromEye][rng.usize(..2)];
    let mut tlas_visitor = IntersectVisitor::new()
        .with_mask(random_mask(rng))
        .with_limit(limit)
        .with_lod_selection(lod_selection);
    // With 70 segments the visitor uses batched traversal, and with 4 it casts each one singly.
    let segment_count = if rng.u8(..16) == 0 { 70 } else { 4 };
    let ids: Vec<SegmentId> = (0..segment_count)
        .map(|_| tlas_visitor.add_segment(random_segment(rng)))
        .collect();
    let mut unculled_walk = UnculledWalk(tlas_visitor.clone());
    let mut culled_walk = CulledWalk(tlas_visitor.clone());

    // A second traversal adds to the hit lists of the first.
    for _ in 0..rng.usize(1..=2) {
        scene.accept(&mut tlas_visitor);
        scene.accept(&mut unculled_walk);
        scene.accept(&mut culled_walk);
    }

    for id in ids {
        let expected = unculled_walk.0.hits(id);
        for actual in [tlas_visitor.hits(id), culled_walk.0.hits(id)] {
            assert_eq!(actual.len(), expected.len(), "seed {seed}");
            // An any-hit query may return a different hit in each traversal order.
            if limit != HitLimit::Any {
                assert_eq!(actual, expected, "seed {seed}");
            }
        }

        let paths: Vec<NodePath> = expected
            .iter()
            .map(|hit| hit.path(scene).unwrap())
            .collect();
        let is_tie =
            |&i: &usize| expected[i - 1].ratio() == expected[i].ratio() && paths[i - 1] != paths[i];
        coverage.hits += expected.len();
        coverage.ties += (1..expected.len()).filter(is_tie).count();
    }
}

/// Asserts that selecting with an unbounded polytope finds the same triangles that a graph walk
/// visits.
fn compare_all_triangles(scene: &Scene, rng: &mut Rng, seed: u64) {
    let mask = random_mask(rng);
    let eye = Point3::from(integer_vector(rng, 5));
    let mut statistics = Statistics::new(traversal_from_eye(mask, eye));
    scene.accept(&mut statistics);

    let query = Query::new(scene)
        .with_mask(mask)
        .with_eye(eye)
        .with_lod_selection(LodSelection::FromEye);
    let selections = query.select(&Polytope::default(), &[PrimitiveKind::Triangle]);

    assert_eq!(
        selections.len() as u64,
        statistics.triangles(),
        "seed {seed}"
    );
    let bounds = BoundingBox::around(selections.iter().flat_map(Selection::corners).copied());
    assert_eq!(bounds, statistics.triangle_bounds(), "seed {seed}");
}

/// Asserts that a query and a graph walk find the same external nodes whose files are not loaded.
///
/// These nodes have no bounds, so a query must report all of them for any segment.
fn compare_unloaded(scene: &Scene, rng: &mut Rng, seed: u64, coverage: &mut Coverage) {
    let mask = random_mask(rng);
    let eye = Point3::from(integer_vector(rng, 5));
    let expected: Vec<NodeId> = scene
        .root_node()
        .instances(traversal_from_eye(mask, eye))
        .filter(|(node, _)| node.is_unloaded())
        .map(|(node, _)| node.id())
        .collect();

    let query = Query::new(scene)
        .with_mask(mask)
        .with_lod_selection(LodSelection::FromEye);
    let unloaded = query.unloaded(LineSegment::new(eye, eye + Vector3::x()));

    assert_eq!(unloaded, expected, "seed {seed}");
    coverage.unloaded += expected.len();
}

fn traversal_from_eye(mask: u32, eye: Point3<f64>) -> Traversal {
    Traversal::default()
        .with_mask(mask)
        .with_eye(eye)
        .with_lod_selection(LodSelection::FromEye)
}

/// Returns a random graph in which some nodes have several parents, and the ids of its nodes.
fn random_scene(rng: &mut Rng) -> (Scene, Vec<NodeId>) {
    let mut scene = Scene::new();
    let mut nodes = vec![scene.root()];
    for _ in 0..100 {
        let parent = nodes[rng.usize(..nodes.len())];
        let shared_child = nodes[rng.usize(..nodes.len())];
        // The scene rejects an invalid child or a cycle, and such an attempt is skipped.
        if let Ok(child) = scene.add(parent, random_node(rng)) {
            nodes.push(child);
        }
        if rng.u8(..4) == 0 {
            _ = scene.link(parent, shared_child);
        }
    }
    (scene, nodes)
}

/// Attempts one random edit, and appends any new node to `nodes`.
fn random_edit(
    scene: &mut Scene,
    nodes: &mut Vec<NodeId>,
    rng: &mut Rng,
) -> Result<(), SceneError> {
    let id = nodes[rng.usize(..nodes.len())];
    let other = nodes[rng.usize(..nodes.len())];
    let index = rng.usize(..3);
    let choice = rng.u8(..40);
    let parent = scene.node(id)?.parents().last().map_or(other, NodeRef::id);

    match (choice, scene.node(id)?.kind()) {
        // These edits change the graph's structure, or affect the whole scene.
        (0..3, _) => nodes.push(scene.add(id, random_node(rng))?),
        (3..6, _) => scene.link(id, other)?,
        (6, _) => scene.remove(id)?,
        (7, _) => {
            scene.unlink(parent, id)?;
        }
        (8, _) if rng.u8(..8) == 0 => scene.set_root(id)?,
        (9, _) => *scene = scene.clone(),
        (16, _) => scene.accept_mut(&mut Update::new(rng.f64()))?,
        (24, _) if rng.u8(..4) == 0 => scene.remove_children(id)?,
        (25, _) => scene.replace(id, other)?,
        (26, _) => nodes.push(scene.insert_above(id, random_node(rng))?),
        (27, _) => {
            scene.replace_child(parent, id, other)?;
        }

        // These edits change one node.
        (17..24, NodeKind::Switch(_)) => scene.node_mut(id)?.switch_mut()?.set_active_set(index),
        (_, NodeKind::CameraNode(_)) if rng.bool() => {
            *scene.node_mut(id)?.camera_node_mut()? = random_camera_node(rng);
        }
        (10..16, _) => scene.node_mut(id)?.set_mask(random_mask(rng)),
        (_, NodeKind::Transform(_)) => {
            *scene.node_mut(id)?.transform_mut()? = random_transform(rng)
        }
        (_, NodeKind::Switch(_)) => scene.node_mut(id)?.switch_mut()?.set_on(index, rng.bool()),
        (_, NodeKind::Lod(_)) => {
            let lod = scene.node_mut(id)?.lod_mut()?;
            lod.set_range(index, random_lod_range(rng));
        }
        (_, NodeKind::Billboard(_)) => {
            let billboard = scene.node_mut(id)?.billboard_mut()?;
            billboard.set_position(index, integer_vector(rng, 3));
        }
        _ => scene.node_mut(id)?.set_geometry(random_geometry(rng))?,
    }
    Ok(())
}

fn random_node(rng: &mut Rng) -> Node {
    let kind: NodeKind = match rng.u8(..22) {
        0 => Group::new().into(),
        1 => Geode::new().into(),
        2 => Switch::new([(); 3].map(|()| rng.bool())).into(),
        3 => Lod::new([(); 4].map(|()| random_lod_range(rng))).into(),
        4 => random_billboard(rng).into(),
        5..9 => random_transform(rng).into(),
        14 => Switch::from_sets([(); 2].map(|()| [(); 3].map(|()| rng.bool()))).into(),
        15 => Sequence::new([0.5, 2.0]).into(),
        16 => Lod::paged([(); 4].map(|()| random_lod_range(rng))).into(),
        17 => External::new("far.osgt").into(),
        18 => random_camera_node(rng).into(),
        _ => random_geometry(rng).into(),
    };
    Node::new(kind).with_mask(random_mask(rng))
}

/// Returns a random vector of integers from `-max` to `max`.
///
/// Integer coordinates make surfaces coincide often, which exercises the ordering of tied hits.
fn integer_vector(rng: &mut Rng, max: i32) -> Vector3<f64> {
    Vector3::from_fn(|_, _| f64::from(rng.i32(-max..=max)))
}

fn random_segment(rng: &mut Rng) -> LineSegment {
    let midpoint = integer_vector(rng, 4) / 2.0;
    let direction = integer_vector(rng, 2);
    LineSegment::new(midpoint - direction * 3.0, midpoint + direction * 3.0)
}

fn random_geometry(rng: &mut Rng) -> Geometry {
    let vertex_count = 3 * rng.u32(0..14);
    let vertices: Vec<Point3<f64>> = (0..vertex_count)
        .map(|_| integer_vector(rng, 3).into())
        .collect();
    Geometry::builder(vertices)
        .with_primitives(PrimitiveMode::Triangles, 0..vertex_count)
        .build()
        .unwrap()
}

fn random_transform(rng: &mut Rng) -> Transform {
    let pose = Isometry3::new(random_vector(rng), random_vector(rng) * 3.0).to_homogeneous();
    match rng.u8(..13) {
        0 => Transform::new(scaling(1.0, 0.0, 1.0)),
        1 => Transform::from_translation(integer_vector(rng, 40)),
        2..5 => Transform::new(pose * scaling(-1.5, 0.5, 1.0)),
        5..12 => Transform::from_translation(integer_vector(rng, 1)),
        _ => Transform::new(pose).with_frame(ReferenceFrame::Absolute),
    }
}

/// Returns a mask with all bits set, or a random 3-bit mask one time in four.
fn random_mask(rng: &mut Rng) -> u32 {
    if rng.u8(..4) == 0 { rng.u32(..8) } else { !0 }
}

fn random_lod_range(rng: &mut Rng) -> Range<f64> {
    f64::from(4 * rng.u8(..2))..f64::from(rng.u8(3..14))
}

fn random_billboard(rng: &mut Rng) -> Billboard {
    let modes = [
        BillboardMode::Axial,
        BillboardMode::PointEye,
        BillboardMode::PointWorld,
    ];
    let positions = [(); 2].map(|()| integer_vector(rng, 2).into());
    Billboard::new(positions).with_mode(modes[rng.usize(..3)])
}

fn random_camera_node(rng: &mut Rng) -> CameraNode {
    let nesting = [Nesting::Inside, Nesting::Inside, Nesting::Absolute][rng.usize(..3)];
    CameraNode::new(nesting, random_transform(rng).matrix(), Matrix4::identity())
}
