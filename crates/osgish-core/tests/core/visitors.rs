//! Tests of [`Visitor`] and [`VisitorMut`]: visiting order, masks, paths and edits during a walk.

use osgish_core::*;

use crate::{add_group, child_names, triangle};

/// A visitor that writes `name(` on entering a node and `)` on leaving it. It returns `flow` at the
/// node named `target`, and `Flow::Continue` elsewhere.
struct Tracer {
    text: String,
    traversal: Traversal,
    target: &'static str,
    flow: Flow,
}

impl Visitor for Tracer {
    fn traversal(&self) -> Traversal {
        self.traversal.clone()
    }

    fn enter_node(&mut self, visit: &Visit<'_>) -> Flow {
        self.text += visit.node().name().unwrap_or_default();
        self.text += "(";
        if visit.node().name() == Some(self.target) {
            self.flow
        } else {
            Flow::Continue
        }
    }

    fn leave_node(&mut self, _: &Visit<'_>) {
        self.text += ")";
    }
}

/// Returns the text that a [`Tracer`] writes when it starts at `start`.
fn trace_with_flow(
    start: NodeRef<'_>,
    traversal: Traversal,
    target: &'static str,
    flow: Flow,
) -> String {
    let mut tracer = Tracer {
        text: String::new(),
        traversal,
        target,
        flow,
    };
    start.accept(&mut tracer);
    tracer.text
}

/// Returns the text that a [`Tracer`] writes for a complete traversal of the scene.
fn trace(scene: &Scene, traversal: Traversal) -> String {
    trace_with_flow(scene.root_node(), traversal, "", Flow::Continue)
}

/// An editing visitor that calls a closure at each node.
struct ClosureVisitor<F>(F);

impl<F: FnMut(&mut VisitMut<'_>) -> Result<(), SceneError>> VisitorMut for ClosureVisitor<F> {
    fn enter_node(&mut self, visit: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
        self.0(visit).map(|()| Flow::Continue)
    }
}

fn edit_each_node(
    scene: &mut Scene,
    hook: impl FnMut(&mut VisitMut<'_>) -> Result<(), SceneError>,
) {
    scene.accept_mut(&mut ClosureVisitor(hook)).unwrap();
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
fn prune_skips_a_subtree_and_stop_ends_the_walk_but_leave_node_still_runs() {
    let mut scene = Scene::with_root(Node::new(Group::new()).with_name("root"));
    let root = scene.root();
    let a = add_group(&mut scene, root, "a");
    add_group(&mut scene, root, "b");
    add_group(&mut scene, a, "a1");
    add_group(&mut scene, a, "a2");

    let run = |target, flow| trace_with_flow(scene.root_node(), Traversal::default(), target, flow);
    assert_eq!(run("", Flow::Continue), "root(a(a1()a2())b())");
    assert_eq!(run("a", Flow::Prune), "root(a()b())");
    assert_eq!(run("a1", Flow::Stop), "root(a(a1()))");
    assert_eq!(trace(&scene, Traversal::new(TraversalMode::None)), "root()");
}

#[test]
fn default_hooks_call_the_more_general_hook_as_in_osg() {
    /// Implements three hooks of both `Visitor` and `VisitorMut`, and records which hook each node
    /// reaches.
    #[derive(Default)]
    struct Hooks(Vec<&'static str>);
    impl Hooks {
        fn record(&mut self, hook: &'static str) -> Flow {
            self.0.push(hook);
            Flow::Continue
        }
    }
    impl Visitor for Hooks {
        fn enter_node(&mut self, _: &Visit<'_>) -> Flow {
            self.record("node")
        }
        fn enter_group(&mut self, _: &Visit<'_>) -> Flow {
            self.record("group")
        }
        fn enter_geode(&mut self, _: &Visit<'_>) -> Flow {
            self.record("geode")
        }
    }
    impl VisitorMut for Hooks {
        fn enter_node(&mut self, _: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
            Ok(self.record("node"))
        }
        fn enter_group(&mut self, _: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
            Ok(self.record("group"))
        }
        fn enter_geode(&mut self, _: &mut VisitMut<'_>) -> Result<Flow, SceneError> {
            Ok(self.record("geode"))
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
        let mut scene = Scene::with_root(kind);
        let mut hooks = Hooks::default();
        scene.accept(&mut hooks as &mut dyn Visitor);
        scene.accept_mut(&mut hooks as &mut dyn VisitorMut).unwrap();
        assert_eq!(hooks.0, [hook; 2]);
    }
}

#[test]
fn masks_are_tested_at_each_node_but_an_editing_visitor_ignores_them() {
    let mut scene = Scene::with_root(Node::new(Group::new()).with_mask(1));
    for (name, mask) in [("two", 2), ("junk", 0)] {
        let child = Node::new(Group::new()).with_name(name).with_mask(mask);
        scene.add(scene.root(), child).unwrap();
    }

    let masked = |mask: u32| Traversal::default().with_mask(mask);
    assert_eq!(trace(&scene, masked(2)), "");
    assert_eq!(trace(&scene, masked(1)), "()");
    assert_eq!(trace(&scene, masked(3)), "(two())");
    assert_eq!(
        trace(&scene, masked(4).with_mask_override(4)),
        "(two()junk())"
    );

    edit_each_node(&mut scene, remove_if_junk);
    assert_eq!(child_names(&scene, scene.root()), ["two"]);
}

#[test]
fn switches_and_lods_select_the_active_children() {
    let with_children = |kind: NodeKind| {
        let mut scene = Scene::with_root(Transform::new(Matrix4::new_scaling(10.0)));
        let node = scene.add(scene.root(), kind).unwrap();
        for name in ["a", "b", "c", "d"] {
            add_group(&mut scene, node, name);
        }
        scene
    };

    // Child "d" has no flag, so it takes the default value and is on.
    let switch = with_children(Switch::new([false, true, false]).into());
    assert_eq!(trace(&switch, Traversal::default()), "((b()d()))");
    assert_eq!(
        trace(&switch, Traversal::new(TraversalMode::AllChildren)),
        "((a()b()c()d()))"
    );

    // The root scales by 10, so an eye at x = 60 is 5 local units from the LOD's centre.
    let center = LodCenter::Point(Point3::new(1.0, 0.0, 0.0));
    let lod = Lod::new([0.0..5.0, 5.0..9.0, 0.0..7.0]).with_center(center);
    let eye_at = |x| Traversal::default().with_eye(Point3::new(x, 0.0, 0.0));
    let by_distance = |x| eye_at(x).with_lod_selection(LodSelection::FromEye);
    let scene = with_children(lod.clone().into());
    assert_eq!(trace(&scene, eye_at(60.0)), "((a()c()))");
    assert_eq!(trace(&scene, by_distance(59.0)), "((a()c()))");
    assert_eq!(trace(&scene, by_distance(61.0)), "((b()c()))");

    let by_pixels = with_children(lod.with_range_mode(RangeMode::PixelSize).into());
    assert_eq!(trace(&by_pixels, Traversal::default()), "((b()c()))");
}

#[test]
fn paths_and_matrices_are_the_same_going_down_and_going_up() {
    /// Records the path and the matrix at each node that is two links from the start.
    struct PathRecorder {
        mode: TraversalMode,
        paths: Vec<(NodePath, Matrix4<f64>)>,
    }
    impl Visitor for PathRecorder {
        fn traversal(&self) -> Traversal {
            Traversal::new(self.mode)
        }
        fn leave_node(&mut self, visit: &Visit<'_>) {
            if visit.depth() == 2 {
                self.paths.push((visit.path(), visit.matrix()));
            }
        }
    }
    let record_paths = |start: NodeRef<'_>, mode| {
        let mut recorder = PathRecorder {
            mode,
            paths: Vec::new(),
        };
        start.accept(&mut recorder);
        recorder.paths
    };

    let mut scene = Scene::with_root(Transform::new(Matrix4::new_scaling(2.0)));
    let shared = scene.insert(triangle());
    for x in [-5.0, 5.0] {
        let translation = Transform::from_translation([x, 0.0, 0.0]);
        let parent = scene.add(scene.root(), translation).unwrap();
        scene.link(parent, shared).unwrap();
    }

    let down = record_paths(scene.root_node(), TraversalMode::AllChildren);
    let up = record_paths(scene.node(shared).unwrap(), TraversalMode::Parents);
    assert_eq!(down, up);
    assert!(down.iter().map(|(_, matrix)| matrix.m14).eq([-10.0, 10.0]));
    for (path, matrix) in down {
        assert_eq!(path.matrix(&scene), Ok(matrix));
    }
}

#[test]
fn removing_while_visiting_misses_no_sibling() {
    let mut scene = Scene::new();
    let root = scene.root();
    for name in ["junk", "junk", "keep", "junk", "junk", "keep"] {
        add_group(&mut scene, root, name);
    }

    let mut children_visited = 0;
    edit_each_node(&mut scene, |visit| {
        // The root's depth is 0 and each child's is 1, so the depths sum to the number of children.
        children_visited += visit.depth();
        remove_if_junk(visit)
    });
    assert_eq!(children_visited, 6);
    assert_eq!(child_names(&scene, root), ["keep", "keep"]);
}

#[test]
fn the_walk_visits_new_children_but_not_new_siblings_or_removed_nodes() {
    let mut scene = Scene::new();
    let root = scene.root();
    let [a, b, c] = ["a", "b", "c"].map(|name| add_group(&mut scene, root, name));
    add_group(&mut scene, c, "c1");
    add_group(&mut scene, c, "c2");

    let mut names = Vec::new();
    edit_each_node(&mut scene, |visit| {
        if let Some(name) = visit.node()?.name() {
            names.push(name.to_owned());
        }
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
        let transform = scene.add(scene.root(), Transform::default()).unwrap();
        scene.link(transform, shared).unwrap();
    }

    edit_each_node(&mut scene, |visit| {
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
    assert_eq!(trace(&scene, Traversal::default()), "((())(()))");
}

#[test]
fn a_graph_100_000_nodes_deep_does_not_overflow_a_small_stack() {
    const STACK_BYTES: usize = 256 * 1024;

    let work = || {
        let mut scene = Scene::new();
        let top = scene.add(scene.root(), Group::new()).unwrap();
        let mut bottom = top;
        for _ in 0..100_000 {
            let child = scene.insert(Group::new());
            scene.link(bottom, child).unwrap();
            bottom = child;
        }
        scene.add(bottom, triangle()).unwrap();

        assert_eq!(scene.root_node().bounding_box(), triangle().bounding_box());
        assert_eq!(
            trace(&scene.clone(), Traversal::default()).len(),
            2 * 100_003
        );
        scene.remove(top).unwrap();
        assert_eq!(scene.node_count(), 1);
    };
    std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(work)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn an_override_of_traverse_can_call_walk_without_recursing() {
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
