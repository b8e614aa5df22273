//! The index must give what a plain walk gives, to the bit, over random graphs, masks and edits.

use fastrand::Rng;
use osgish_core::*;
use osgish_intersect::*;

use crate::{PlainWalk, jitter, scaling};

/// Whole numbers, so that surfaces often coincide and ties must be settled.
fn lattice(random: &mut Rng, reach: i32) -> Vector3<f64> {
    Vector3::from_fn(|_, _| f64::from(random.i32(-reach..=reach)))
}

fn geometry(random: &mut Rng) -> Geometry {
    let count = 3 * random.u32(0..14);
    let corners: Vec<Point3<f64>> = (0..count).map(|_| lattice(random, 3).into()).collect();
    Geometry::builder(corners)
        .with_primitives(PrimitiveMode::Triangles, 0..count)
        .build()
        .unwrap()
}

fn transform(random: &mut Rng) -> Transform {
    let turn = Isometry3::new(jitter(random), jitter(random) * 3.0).to_homogeneous();
    match random.u8(..13) {
        12 => Transform::new(turn).with_frame(ReferenceFrame::Absolute),
        0 => Transform::new(scaling(1.0, 0.0, 1.0)),
        1 => Transform::from_translation(lattice(random, 40)),
        2..5 => Transform::new(turn * scaling(-1.5, 0.5, 1.0)),
        _ => Transform::from_translation(lattice(random, 1)),
    }
}

fn mask(random: &mut Rng) -> u32 {
    if random.u8(..4) == 0 {
        random.u32(..8)
    } else {
        !0
    }
}

fn range(random: &mut Rng) -> std::ops::Range<f64> {
    f64::from(4 * random.u8(..2))..f64::from(random.u8(3..14))
}

fn billboard(random: &mut Rng) -> Billboard {
    let modes = [
        BillboardMode::Axial,
        BillboardMode::PointEye,
        BillboardMode::PointWorld,
    ];
    Billboard::new([(); 2].map(|()| lattice(random, 2).into())).with_mode(modes[random.usize(..3)])
}

fn camera(random: &mut Rng) -> CameraNode {
    let nesting = [Nesting::Inside, Nesting::Inside, Nesting::Absolute][random.usize(..3)];
    CameraNode::new(nesting, transform(random).matrix(), Matrix4::identity())
}

fn node(random: &mut Rng) -> Node {
    let kind: NodeKind = match random.u8(..22) {
        14 => Switch::from_sets([(); 2].map(|()| [(); 3].map(|()| random.bool()))).into(),
        15 => Sequence::new([0.5, 2.0]).into(),
        16 => Lod::paged([(); 4].map(|()| range(random))).into(),
        17 => External::new("far.osgt").into(),
        18 => camera(random).into(),
        0 => Group::new().into(),
        1 => Geode::new().into(),
        2 => Switch::new([(); 3].map(|()| random.bool())).into(),
        3 => Lod::new([(); 4].map(|()| range(random))).into(),
        4 => billboard(random).into(),
        5..9 => transform(random).into(),
        _ => geometry(random).into(),
    };
    Node::new(kind).with_mask(mask(random))
}

/// Many of these are refused, which must change nothing either.
fn edit(scene: &mut Scene, nodes: &mut Vec<NodeId>, random: &mut Rng) -> Result<(), SceneError> {
    let [a, b] = [(); 2].map(|()| nodes[random.usize(..nodes.len())]);
    let child = random.usize(..3);
    match (random.u8(..40), scene.node(a)?.kind()) {
        (0..3, _) => nodes.push(scene.add(a, node(random))?),
        (3..6, _) => scene.link(a, b)?,
        (6, _) => scene.remove(a)?,
        (7, _) => {
            let parent = scene.node(a)?.parents().last().map_or(b, NodeRef::id);
            scene.unlink(parent, a)?;
        }
        (8, _) if random.u8(..8) == 0 => scene.set_root(a)?,
        (9, _) => *scene = scene.clone(),
        (24, _) if random.u8(..4) == 0 => scene.remove_children(a)?,
        (25, _) => scene.replace(a, b)?,
        (27, _) => {
            let parent = scene.node(a)?.parents().last().map_or(b, NodeRef::id);
            scene.replace_child(parent, a, b)?;
        }
        (26, _) => nodes.push(scene.insert_above(a, node(random))?),
        (16, _) => scene.accept_mut(&mut Update::new(random.f64()))?,
        (17..24, NodeKind::Switch(_)) => scene.node_mut(a)?.switch_mut()?.set_active_set(child),
        (_, NodeKind::CameraNode(_)) if random.bool() => {
            *scene.node_mut(a)?.camera_node_mut()? = camera(random)
        }
        (10..16, _) => scene.node_mut(a)?.set_mask(mask(random)),
        (_, NodeKind::Transform(_)) => *scene.node_mut(a)?.transform_mut()? = transform(random),
        (_, NodeKind::Switch(_)) => scene
            .node_mut(a)?
            .switch_mut()?
            .set_on(child, random.bool()),
        (_, NodeKind::Lod(_)) => scene
            .node_mut(a)?
            .lod_mut()?
            .set_range(child, range(random)),
        (_, NodeKind::Billboard(_)) => {
            scene
                .node_mut(a)?
                .billboard_mut()?
                .set_position(child, lattice(random, 3));
        }
        _ => scene.node_mut(a)?.set_geometry(geometry(random))?,
    }
    Ok(())
}

/// The wrapper that a user would write, which heeds the inner visitor's culling.
struct Wrapped(IntersectVisitor);

impl Visitor for Wrapped {
    fn traversal(&self) -> Traversal {
        self.0.traversal()
    }

    fn enter_node(&mut self, visit: &Visit<'_>) -> Flow {
        visit.dispatch(&mut self.0)
    }
}

/// Returns how many hits were compared, and how many of those were ties between instances.
fn compare_routes(scene: &Scene, random: &mut Rng, seed: u64) -> [usize; 2] {
    let limit = [
        HitLimit::All,
        HitLimit::All,
        HitLimit::Nearest,
        HitLimit::Any,
    ][random.usize(..4)];
    let selection = [LodSelection::HighestDetail, LodSelection::FromEye][random.usize(..2)];
    let mut indexed = IntersectVisitor::new()
        .with_mask(mask(random))
        .with_limit(limit)
        .with_lod_selection(selection);
    // Many are answered in another way than a few.
    let count = if random.u8(..16) == 0 { 70 } else { 4 };
    let ids = Vec::from_iter((0..count).map(|_| {
        let (through, along) = (lattice(random, 4) / 2.0, lattice(random, 2));
        indexed.add_segment(LineSegment::new(
            through - along * 3.0,
            through + along * 3.0,
        ))
    }));
    let (mut plain, mut wrapped) = (PlainWalk(indexed.clone()), Wrapped(indexed.clone()));
    let visits = random.usize(1..=2);
    for _ in 0..visits {
        scene.accept(&mut indexed);
        scene.accept(&mut plain);
        scene.accept(&mut wrapped);
    }
    let mut counts = [0; 2];
    for id in ids {
        let expected = plain.0.hits(id);
        for found in [indexed.hits(id), wrapped.0.hits(id)] {
            assert_eq!(found.len(), expected.len(), "seed {seed}");
            assert!(limit == HitLimit::Any || found == expected, "seed {seed}");
        }
        let paths: Vec<_> = expected
            .iter()
            .map(|hit| (hit.ratio(), hit.path(scene).unwrap()))
            .collect();
        counts[0] += expected.len();
        counts[1] += paths
            .array_windows()
            .filter(|[a, b]| a.0 == b.0 && a.1 != b.1)
            .count();
    }
    counts
}

/// An intersector that passes every box must be shown just what a walk comes to.
fn compare_all_primitives(scene: &Scene, random: &mut Rng, seed: u64) {
    let (mask, eye) = (mask(random), Point3::from(lattice(random, 5)));
    let traversal = Traversal::default()
        .with_mask(mask)
        .with_eye(eye)
        .with_lod_selection(LodSelection::FromEye);
    let mut statistics = Statistics::new(traversal);
    scene.accept(&mut statistics);
    let query = Query::new(scene)
        .with_mask(mask)
        .with_eye(eye)
        .with_lod_selection(LodSelection::FromEye);
    let all = query.select(&Polytope::default(), &[PrimitiveKind::Triangle]);
    assert_eq!(all.len() as u64, statistics.triangles(), "seed {seed}");
    let bounds = BoundingBox::around(all.iter().flat_map(|one| one.corners().iter().copied()));
    assert_eq!(bounds, statistics.triangle_bounds(), "seed {seed}");
}

/// Returns how many externals a walk finds unloaded. These have no bounds, so every segment misses them.
fn compare_unloaded(scene: &Scene, random: &mut Rng, seed: u64) -> usize {
    let (mask, eye) = (mask(random), Point3::from(lattice(random, 5)));
    let traversal = Traversal::default().with_mask(mask).with_eye(eye);
    let nodes = scene
        .root_node()
        .instances(traversal.with_lod_selection(LodSelection::FromEye));
    let expected = Vec::from_iter(
        nodes
            .filter(|(node, _)| node.is_unloaded())
            .map(|(node, _)| node.id()),
    );
    let query = Query::new(scene)
        .with_mask(mask)
        .with_lod_selection(LodSelection::FromEye);
    assert_eq!(
        query.unloaded(LineSegment::new(eye, eye + Vector3::x())),
        expected,
        "seed {seed}"
    );
    expected.len()
}

#[test]
fn the_index_gives_what_a_plain_walk_gives() {
    let (mut hits, mut ties, mut unloaded) = (0, 0, 0);
    for seed in 0..300 {
        let random = &mut Rng::with_seed(seed);
        let mut scene = Scene::new();
        let mut nodes = vec![scene.root()];
        for _ in 0..100 {
            let [parent, other] = [(); 2].map(|()| nodes[random.usize(..nodes.len())]);
            nodes.extend(scene.add(parent, node(random)));
            if random.u8(..4) == 0 {
                _ = scene.link(parent, other);
            }
        }
        for _ in 0..40 {
            let counts = compare_routes(&scene, random, seed);
            compare_all_primitives(&scene, random, seed);
            unloaded += compare_unloaded(&scene, &mut random.clone(), seed);
            (hits, ties) = (hits + counts[0], ties + counts[1]);
            let most_edits = [4, 4, 4, 40][random.usize(..4)];
            for _ in 0..random.u8(..most_edits) {
                _ = edit(&mut scene, &mut nodes, random);
            }
        }
    }
    assert!(
        hits > 100_000 && ties > 1000,
        "too little was compared: {hits} hits, {ties} ties"
    );
    assert!(unloaded > 1000, "too few were unloaded: {unloaded}");
}
