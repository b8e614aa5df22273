use osgish_core::*;

use crate::{add_group, child_names, triangle};

/// Writes `name(` on entering and `)` on leaving, and answers `flow` at the node named `at`.
struct Diary {
    text: String,
    traversal: Traversal,
    at: &'static str,
    flow: Flow,
}

impl Visitor for Diary {
    fn traversal(&self) -> Traversal {
        self.traversal.clone()
    }

    fn enter_node(&mut self, visit: &Visit<'_>) -> Flow {
        self.text += visit.node().name().unwrap_or_default();
        self.text += "(";
        if visit.node().name() == Some(self.at) {
            self.flow
        } else {
            Flow::Continue
        }
    }

    fn leave_node(&mut self, _: &Visit<'_>) {
        self.text += ")";
    }
}

fn steered(start: NodeRef<'_>, traversal: Traversal, at: &'static str, flow: Flow) -> String {
    let mut diary = Diary {
        text: String::new(),
        traversal,
        at,
        flow,
    };
    start.accept(&mut diary);
    diary.text
}

fn visited(scene: &Scene, traversal: Traversal) -> String {
    steered(scene.root_node(), traversal, "", Flow::Continue)
}

/// An editing visitor from a closure.
struct Edit<F>(F);

impl<F: FnMut(&mut VisitMut<'_>) -> Result<(), SceneError>> VisitorMut for Edit<F> {
    fn enter_node(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        self.0(visit).map(|()| Flow::Continue)
    }
}

fn edit(scene: &mut Scene, hook: impl FnMut(&mut VisitMut<'_>) -> Result<(), SceneError>) {
    scene.accept_mut(&mut Edit(hook)).unwrap();
}

fn remove_if_junk(visit: &mut VisitMut<'_>) -> Result<(), SceneError> {
    let id = visit.id();
    if visit.node()?.name() == Some("junk") {
        visit.scene_mut().remove(id)
    } else {
        Ok(())
    }
}

#[test]
fn prune_skips_a_subtree_and_stop_ends_the_visit_and_both_leave_what_they_entered() {
    let mut scene = Scene::with_root(Node::new(Group::new()).with_name("root"));
    let root = scene.root();
    let [a, _] = ["a", "b"].map(|name| add_group(&mut scene, root, name));
    _ = ["a1", "a2"].map(|name| add_group(&mut scene, a, name));
    let steer = |at, flow| steered(scene.root_node(), Traversal::default(), at, flow);
    assert_eq!(steer("", Flow::Continue), "root(a(a1()a2())b())");
    assert_eq!(steer("a", Flow::Prune), "root(a()b())");
    assert_eq!(steer("a1", Flow::Stop), "root(a(a1()))");
    assert_eq!(
        visited(&scene, Traversal::new(TraversalMode::None)),
        "root()"
    );
}

#[test]
fn hooks_fall_back_along_osgs_chain() {
    #[derive(Default)]
    struct Hooks(Vec<&'static str>);
    impl Hooks {
        fn note(&mut self, hook: &'static str) -> Flow {
            self.0.push(hook);
            Flow::Continue
        }
    }
    impl Visitor for Hooks {
        fn enter_node(&mut self, _: &Visit<'_>) -> Flow {
            self.note("node")
        }
        fn enter_group(&mut self, _: &Visit<'_>) -> Flow {
            self.note("group")
        }
        fn enter_geode(&mut self, _: &Visit<'_>) -> Flow {
            self.note("geode")
        }
    }
    impl VisitorMut for Hooks {
        fn enter_node(&mut self, _: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
            Ok(self.note("node"))
        }
        fn enter_group(&mut self, _: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
            Ok(self.note("group"))
        }
        fn enter_geode(&mut self, _: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
            Ok(self.note("geode"))
        }
    }
    let cases: [(NodeKind, _); 6] = [
        (Transform::default().into(), "group"),
        (Switch::default().into(), "group"),
        (Lod::default().into(), "group"),
        (CoordinateSystem::new().into(), "group"),
        (Billboard::default().into(), "geode"),
        (triangle().into(), "node"),
    ];
    for (kind, hook) in cases {
        let (mut scene, mut hooks) = (Scene::with_root(kind), Hooks::default());
        scene.accept(&mut hooks as &mut dyn Visitor);
        scene.accept_mut(&mut hooks as &mut dyn VisitorMut).unwrap();
        assert_eq!(hooks.0, [hook; 2]);
    }
}

#[test]
fn masks_are_tested_node_by_node_and_an_editor_finds_a_node_of_mask_zero() {
    let mut scene = Scene::with_root(Node::new(Group::new()).with_mask(1));
    for (name, mask) in [("two", 2), ("junk", 0)] {
        scene
            .add(
                scene.root(),
                Node::new(Group::new()).with_name(name).with_mask(mask),
            )
            .unwrap();
    }
    let masked = |mask: u32| Traversal::default().with_mask(mask);
    assert_eq!(visited(&scene, masked(2)), "");
    assert_eq!(visited(&scene, masked(1)), "()");
    assert_eq!(visited(&scene, masked(3)), "(two())");
    assert_eq!(
        visited(&scene, masked(4).with_mask_override(4)),
        "(two()junk())"
    );
    edit(&mut scene, remove_if_junk);
    assert_eq!(child_names(&scene, scene.root()), ["two"]);
}

#[test]
fn switches_and_lods_select_the_active_children() {
    let with_children = |kind: NodeKind| {
        let mut scene = Scene::with_root(Transform::new(Matrix4::new_scaling(10.0)));
        let node = scene.add(scene.root(), kind).unwrap();
        _ = ["a", "b", "c", "d"].map(|name| add_group(&mut scene, node, name));
        scene
    };
    let switch = with_children(Switch::new([false, true, false]).into());
    assert_eq!(visited(&switch, Traversal::default()), "((b()d()))");
    assert_eq!(
        visited(&switch, Traversal::new(TraversalMode::AllChildren)),
        "((a()b()c()d()))"
    );

    let center = LodCenter::Point(Point3::new(1.0, 0.0, 0.0));
    let lod = Lod::new([0.0..5.0, 5.0..9.0, 0.0..7.0]).with_center(center);
    let from = |x| Traversal::default().with_eye(Point3::new(x, 0.0, 0.0));
    let scene = with_children(lod.clone().into());
    assert_eq!(visited(&scene, from(60.0)), "((a()c()))");
    assert_eq!(
        visited(&scene, from(59.0).with_lod_selection(LodSelection::FromEye)),
        "((a()c()))"
    );
    assert_eq!(
        visited(&scene, from(61.0).with_lod_selection(LodSelection::FromEye)),
        "((b()c()))"
    );
    let by_pixels = with_children(lod.with_range_mode(RangeMode::PixelSize).into());
    assert_eq!(visited(&by_pixels, Traversal::default()), "((b()c()))");
}

#[test]
fn paths_and_matrices_are_the_same_going_down_and_going_up() {
    struct Ends(TraversalMode, Vec<(NodePath, Matrix4<f64>)>);
    impl Visitor for Ends {
        fn traversal(&self) -> Traversal {
            Traversal::new(self.0)
        }
        fn leave_node(&mut self, visit: &Visit<'_>) {
            if visit.depth() == 2 {
                self.1.push((visit.path(), visit.matrix()));
            }
        }
    }
    let mut scene = Scene::with_root(Transform::new(Matrix4::new_scaling(2.0)));
    let shared = scene.insert(triangle());
    for x in [-5.0, 5.0] {
        let place = scene
            .add(scene.root(), Transform::from_translation([x, 0.0, 0.0]))
            .unwrap();
        scene.link(place, shared).unwrap();
    }
    let mut down = Ends(TraversalMode::AllChildren, Vec::new());
    let mut up = Ends(TraversalMode::Parents, Vec::new());
    scene.accept(&mut down);
    scene.node(shared).unwrap().accept(&mut up);
    assert_eq!(down.1, up.1);
    assert!(
        down.1
            .iter()
            .map(|(_, matrix)| matrix.m14)
            .eq([-10.0, 10.0])
    );
    assert!(
        down.1
            .iter()
            .all(|(path, matrix)| path.matrix(&scene) == Ok(*matrix))
    );
}

#[test]
fn removing_while_visiting_misses_no_sibling() {
    let mut scene = Scene::new();
    let root = scene.root();
    _ = ["junk", "junk", "keep", "junk", "junk", "keep"]
        .map(|name| add_group(&mut scene, root, name));
    let mut visits = 0;
    edit(&mut scene, |visit| {
        visits += visit.depth();
        remove_if_junk(visit)
    });
    assert_eq!(
        (visits, child_names(&scene, root)),
        (6, vec!["keep", "keep"])
    );
}

#[test]
fn children_are_those_after_the_hook_less_those_gone_by_their_turn() {
    let mut scene = Scene::new();
    let root = scene.root();
    let [a, b, c] = ["a", "b", "c"].map(|name| add_group(&mut scene, root, name));
    _ = ["c1", "c2"].map(|name| add_group(&mut scene, c, name));
    let mut names = Vec::new();
    edit(&mut scene, |visit| {
        names.extend(visit.node()?.name().map(String::from));
        if visit.id() == a {
            add_group(visit.scene_mut(), a, "own new child");
            add_group(visit.scene_mut(), root, "late sibling");
            visit.scene_mut().remove(b)?;
        } else if visit.node()?.name() == Some("c1") {
            visit.scene_mut().remove(c)?;
        }
        Ok(())
    });
    assert_eq!(names, ["a", "own new child", "c", "c1"]);
}

#[test]
fn a_shared_mesh_is_edited_once() {
    let mut scene = Scene::new();
    let shared = scene.insert(triangle());
    for _ in 0..2 {
        let place = scene.add(scene.root(), Transform::default()).unwrap();
        scene.link(place, shared).unwrap();
    }
    edit(&mut scene, |visit| {
        let Some(geometry) = visit.node()?.geometry() else {
            return Ok(());
        };
        let raised = geometry.map_vertices(|vertex| vertex + Vector3::z() * 10.0)?;
        visit.node_mut()?.set_geometry(raised)
    });
    assert_eq!(
        scene.node(shared).unwrap().bounding_box().unwrap().max.z,
        10.0
    );
    assert_eq!(visited(&scene, Traversal::default()), "((())(()))");
}

#[test]
fn a_graph_100_000_deep_needs_no_stack() {
    let work = || {
        let mut scene = Scene::new();
        let top = scene.add(scene.root(), Group::new()).unwrap();
        let bottom = (0..100_000).fold(top, |parent, _| {
            let child = scene.insert(Group::new());
            scene.link(parent, child).unwrap();
            child
        });
        scene.add(bottom, triangle()).unwrap();
        assert_eq!(scene.root_node().bounding_box(), triangle().bounding_box());
        assert_eq!(
            visited(&scene.clone(), Traversal::default()).len(),
            2 * 100_003
        );
        scene.remove(top).unwrap();
        assert_eq!(scene.node_count(), 1);
    };
    std::thread::Builder::new()
        .stack_size(1 << 18)
        .spawn(work)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn walk_bypasses_traverse_so_an_override_can_call_it() {
    #[derive(Default)]
    struct Counter {
        traversals: usize,
        nodes: usize,
    }
    impl Visitor for Counter {
        fn enter_node(&mut self, _: &Visit<'_>) -> Flow {
            self.nodes += 1;
            Flow::default()
        }
        fn traverse(&mut self, start: NodeRef<'_>) {
            self.traversals += 1;
            start.walk(self);
        }
    }
    let mut scene = Scene::new();
    let root = scene.root();
    let child = add_group(&mut scene, root, "child");

    let mut counter = Counter::default();
    scene.accept(&mut counter);
    assert_eq!(counter.traversals, 1);
    assert_eq!(counter.nodes, 2);

    scene
        .node(child)
        .unwrap()
        .walk(&mut counter as &mut dyn Visitor);
    assert_eq!(counter.traversals, 1);
    assert_eq!(counter.nodes, 3);
}
