//! Tests of getters, standard traits and the accessors for node kinds.

use std::collections::BTreeSet;

use osgish_core::*;

use crate::{TestResult, add_group, camera, triangle};

#[test]
fn a_traversal_returns_its_settings() {
    let default = Traversal::default();
    assert_eq!(default.mask(), NodeMask::ALL);
    assert_eq!(default.mask_override(), NodeMask::empty());
    assert!(!default.is_once_per_node());
    assert_eq!(default, Traversal::new(TraversalMode::ActiveChildren));

    let custom = Traversal::default()
        .with_mask(6)
        .with_mask_override(1)
        .once_per_node();
    assert_eq!(custom.mask(), NodeMask::from(6));
    assert_eq!(custom.mask_override(), NodeMask::from(1));
    assert!(custom.is_once_per_node());
    assert_ne!(custom, default);
}

#[test]
fn a_node_path_works_as_a_collection() {
    let mut scene = Scene::new();
    let root = scene.root();
    let middle = add_group(&mut scene, root, "middle");
    let leaf = add_group(&mut scene, middle, "leaf");
    let ids = [root, middle, leaf];

    let path = scene.node(leaf).unwrap().paths().next().unwrap();
    assert_eq!(path, ids.into_iter().collect());
    assert_eq!(path.len(), 3);
    assert!(!path.is_empty());
    assert_eq!(path.first(), Some(root));
    assert_eq!(path.last(), Some(leaf));
    assert!(path.iter().eq(ids));
    assert!(ids.into_iter().eq(&path));
    assert!(path.into_iter().eq(ids));

    let empty = NodePath::default();
    assert!(empty.is_empty());
    assert_eq!(empty.first(), None);
    assert_eq!(empty.last(), None);
}

#[test]
fn node_ids_sort_in_order_of_creation_even_when_a_slot_is_reused() {
    let mut scene = Scene::new();
    let first = scene.insert(Group::new());
    let second = scene.insert(Group::new());
    scene.remove(first).unwrap();
    let third = scene.insert(Group::new());

    let sorted = BTreeSet::from([third, first, second, first]);
    assert!(sorted.into_iter().eq([first, second, third]));
}

#[test]
fn a_node_returns_its_settings_before_it_is_added() {
    let bare = Node::new(Group::new());
    assert_eq!(bare.kind(), &NodeKind::Group(Group::new()));
    assert_eq!(bare.name(), None);
    assert_eq!(bare.mask(), NodeMask::ALL);
    assert_eq!(bare.material(), None);
    assert_eq!(bare.user_bound(), None);
    assert_eq!(bare.data::<u8>(), None);

    let red = Material::new().with_color([1.0, 0.0, 0.0, 1.0]);
    let bound = UserBound::AtLeastBox(triangle().bounding_box().unwrap());
    let node = bare
        .with_name("tank")
        .with_mask(2)
        .with_material(red.clone())
        .with_user_bound(bound)
        .with_data(7_u8);
    assert_eq!(node.name(), Some("tank"));
    assert_eq!(node.mask(), NodeMask::from(2));
    assert_eq!(node.material(), Some(&red));
    assert_eq!(node.user_bound(), Some(bound));
    assert_eq!(node.data(), Some(&7_u8));
}

#[test]
fn shapes_and_height_fields_return_their_settings() {
    let pose = Isometry3::translation(1.0, 2.0, 3.0);
    let cone = Shape::cone(1.0, 2.0);
    assert_eq!(cone.parts(), ShapeParts::default());
    let custom = cone
        .clone()
        .with_pose(pose)
        .with_detail(0.5)
        .with_parts(ShapeParts::BODY);
    assert_eq!(custom.pose(), pose);
    assert_eq!(custom.detail(), 0.5);
    assert_eq!(custom.parts(), ShapeParts::BODY);
    assert_ne!(custom, cone);

    let heights = [1.0, 2.0, 3.0, 4.0];
    let field = HeightField::new(2, heights)
        .with_spacing([5.0, 6.0])
        .with_skirt(7.0)
        .with_pose(pose);
    assert_eq!(field.columns(), 2);
    assert!(field.heights().eq(heights));
    assert_eq!(field.spacing(), Vector2::new(5.0, 6.0));
    assert_eq!(field.skirt(), 7.0);
    assert_eq!(field.pose(), pose);
}

#[test]
fn the_cull_and_update_visitors_return_their_settings() {
    let camera = camera(5.0);
    let cull = Cull::new(&camera).with_mask(4);
    assert_eq!(cull.camera(), &camera);
    assert_eq!(cull.mask(), NodeMask::from(4));
    assert!(cull.uses_frustum());
    assert!(!cull.without_frustum().uses_frustum());

    let update = Update::new(0.25);
    assert_eq!(update.seconds(), 0.25);
    assert_eq!(update.camera(), None);
    assert_eq!(update.with_camera(&camera).camera(), Some(&camera));
}

#[test]
fn billboards_and_sequences_list_their_per_child_values() {
    let position = Point3::new(1.0, 2.0, 3.0);
    let mut billboard = Billboard::default();
    billboard.set_position(1, position);
    assert!(billboard.positions().eq([Point3::origin(), position]));
    assert!(Sequence::new([0.5, 2.0]).durations().eq([0.5, 2.0]));
}

#[test]
fn a_mask_is_displayed_in_a_form_that_parses_back() {
    let mask = NodeMask::from(0x2a);
    assert_eq!(mask.to_string(), "0x2a");
    assert_eq!(mask.to_string().parse(), Ok(mask));
}

#[test]
fn a_polytope_can_be_collected_from_planes() {
    let frustum = camera(5.0).frustum().unwrap();
    let copy: Polytope = frustum.planes().copied().collect();
    assert_eq!(copy, frustum);
}

#[test]
fn an_accessor_returns_only_its_own_kind() -> TestResult {
    let lod = Lod::new([0.0..1.0, 1.0..2.0]);
    let mut scene = Scene::with_root(lod.clone());
    let root = scene.root();
    assert_eq!(scene.root_node().lod(), Some(&lod));
    assert_eq!(scene.root_node().switch(), None);
    assert!(scene.node_mut(root)?.switch_mut().is_err());
    assert!(scene.node_mut(root)?.set_geometry(triangle()).is_err());

    scene.node_mut(root)?.lod_mut()?.set_range(0, 0.0..0.5);
    assert_ne!(scene.root_node().kind(), &NodeKind::Lod(lod));
    Ok(())
}

/// Checks the `doc(hidden)` `NodeRef` methods that tell osgish's other crates how a kind of node
/// behaves, such as whether it has a matrix.
#[test]
fn each_kind_reports_its_behavior_to_the_other_crates() {
    let identity = Matrix4::identity();
    let cases: [(NodeKind, &[&str]); 11] = [
        (Group::new().into(), &[]),
        (Transform::default().into(), &["matrix"]),
        (Switch::default().into(), &["selects"]),
        (Lod::default().into(), &["selects"]),
        (Sequence::default().into(), &["selects"]),
        (External::new("tile.osgt").into(), &["unbounded"]),
        (
            CameraNode::new(Nesting::Inside, identity, identity).into(),
            &["matrix", "selects", "unbounded"],
        ),
        (CoordinateSystem::new().into(), &[]),
        (Geode::new().into(), &[]),
        (Billboard::default().into(), &["child matrices"]),
        (triangle().into(), &[]),
    ];
    for (kind, expected) in cases {
        let scene = Scene::with_root(kind);
        let node = scene.root_node();
        let behaviors = [
            ("matrix", node.has_matrix()),
            ("child matrices", node.has_child_matrices()),
            ("selects", node.selects_children()),
            ("unbounded", node.may_be_unbounded()),
        ];
        for (behavior, is_reported) in behaviors {
            assert_eq!(
                is_reported,
                expected.contains(&behavior),
                "{behavior} of {node:?}"
            );
        }
    }
}
