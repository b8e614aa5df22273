//! Tests that a posed pager gives the same results as the fully loaded scene at the same time.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use osgish_core::{
    Animator, BoundingSphere, Camera, Channel, Clip, Dof, External, Flow, Keyframes, Node, NodeId,
    NodeKind, Scene, SceneError, Sequence, Shape, Spin, Statistics, Transform, Update,
    UpdateContext, Vector3, Viewport,
};
use osgish_intersect::{HitLimit, LineSegment, Query};
use osgish_io::Pager;

use super::{
    BUDGETS, HALF_EXTENT, LARGE_BUDGET, TiledTerrain, ground_at, random_point, random_positions,
};

/// Returns a joint that moves along x for ever.
pub(super) fn slider(speed: f64) -> Transform {
    let mut joint = Dof::default();
    joint.is_animated = true;
    joint.translation[0].rate = speed;
    Transform::from_dof(joint)
}

pub(super) fn spinner(radians_per_second: f64) -> Node {
    let spin = Spin::new([0.0; 3], Vector3::z_axis(), radians_per_second);
    Node::new(Transform::default()).with_update_callback(spin)
}

pub(super) fn add_box(scene: &mut Scene, parent: NodeId, center: [f64; 3], size: [f64; 3]) {
    let place = scene.add(parent, Transform::from_translation(center));
    let cuboid = Shape::cuboid(size.map(|side| side / 2.0)).build().unwrap();
    scene.add(place.unwrap(), cuboid).unwrap();
}

pub(super) fn save(scene: &Scene, path: PathBuf) -> PathBuf {
    osgish_io::write(scene, &path).unwrap();
    path
}

pub(super) fn link(file: &Path, radius: f64) -> External {
    let center = [0.0; 3].into();
    External::new(file).with_bound(BoundingSphere { center, radius })
}

/// Returns a copy of a scene with all its linked files loaded.
pub(super) fn load_fully(root: &Scene) -> Scene {
    let mut scene = root.clone();
    for node in root.root_node().descendants() {
        if let NodeKind::External(external) = node.kind()
            && let Ok(file) = osgish_io::read(external.file())
        {
            scene.graft(node.id(), file.scene.root_node()).unwrap();
        }
    }
    scene
}

/// Returns a file's scene in which a deck slides along x, with its top at `height`.
fn ferry(speed: f64, height: f64) -> Scene {
    let mut scene = Scene::with_root(Node::new(slider(speed)).with_name("ferry"));
    let root = scene.root();
    add_box(&mut scene, root, [0.0, 0.0, height - 0.5], [8.0, 8.0, 1.0]);
    scene
}

/// Returns a scene in which linked files move in every way that they can.
fn harbour(terrain: &TiledTerrain) -> Scene {
    let file = |name, scene: &Scene| save(scene, terrain.tile_path(name));
    let mut scene = Scene::new();
    let root = scene.root();

    // Still terrain, and the same terrain on a turntable.
    let ground = link(&terrain.tile_path("t"), 2.0 * HALF_EXTENT);
    scene.add(root, ground.clone()).unwrap();
    let turntable = scene.add(root, spinner(0.3)).unwrap();
    scene.add(turntable, ground).unwrap();

    // A sequence of files, of which one is missing.
    let slides = scene.add(root, Sequence::new([0.7, 1.1, 0.4])).unwrap();
    for name in ["t0", "t1", "t2"] {
        let slide = link(&terrain.tile_path(name), HALF_EXTENT);
        scene.add(slides, slide).unwrap();
    }

    // A ferry without a bound, two files down, on a lift that a clip drives.
    let mut dock = Scene::new();
    let fast_ferry = External::new(file("fast", &ferry(3.0, 2.0)));
    dock.add(dock.root(), fast_ferry).unwrap();
    let lift = scene.add(root, Transform::default()).unwrap();
    scene.add(lift, External::new(file("dock", &dock))).unwrap();
    let rise = Keyframes::linear([(0.0, [0.0; 3]), (4.0, [0.0, 9.0, 1.0])]).unwrap();
    let mut animator = Animator::new([Clip::new("rise", [Channel::translation(lift, rise)])]);
    animator.play(0).unwrap();
    scene.node_mut(root).unwrap().add_update_callback(animator);

    // A file with a bound, in which a joint carries a tile and a ferry without a bound.
    let mut barge = Scene::with_root(slider(-1.0));
    let cargo = link(&terrain.tile_path("t33"), HALF_EXTENT);
    barge.add(barge.root(), cargo).unwrap();
    let slow_ferry = External::new(file("slow", &ferry(-1.5, 3.0)));
    barge.add(barge.root(), slow_ferry).unwrap();
    scene.add(root, link(&file("barge", &barge), 99.0)).unwrap();

    // A file with too many instances to be paged.
    let buoy = file("buoy", &ferry(0.5, 0.7));
    for index in 0..17 {
        let position = [-20.0, 4.0 * f64::from(index) - 32.0, 0.0];
        let place = scene.add(root, Transform::from_translation(position));
        scene.add(place.unwrap(), External::new(&buoy)).unwrap();
    }
    scene
}

fn assert_same_answers(pager: &Pager, scene: &Scene, rng: &mut Rng) {
    let full = Query::new(scene).terrain();
    let positions = random_positions(60, rng);
    let heights = pager.terrain().heights(&positions);
    for (actual, expected) in heights.iter().zip(full.heights(&positions)) {
        assert_eq!(actual.surface(), expected.surface());
        assert_eq!(actual.missing(), expected.missing());
    }

    let random_segment = |_| LineSegment::new(random_point(rng), random_point(rng));
    let segments: Vec<LineSegment> = (0..40).map(random_segment).collect();
    let hits = full.hits(&segments, HitLimit::All);
    assert_eq!(pager.terrain().hits(&segments, HitLimit::All), hits);
}

#[test]
fn queries_and_the_census_match_a_full_load_at_any_time() {
    for (seed, budget) in (0..).zip([LARGE_BUDGET, 0, LARGE_BUDGET]) {
        let terrain = TiledTerrain::new(seed);
        let root = harbour(&terrain);
        if seed == 2 {
            fs::remove_file(terrain.tile_path("t1")).unwrap();
        }
        let mut scene = load_fully(&root);
        let mut pager = Pager::new(root, budget);
        let mut rng = Rng::with_seed(seed);
        assert_same_answers(&pager, &scene, &mut rng);

        for time in [2.3, 0.0, 0.8, 9.1, 4.0] {
            pager.set_time(time);
            scene.accept_mut(&mut Update::at(time)).unwrap();
            assert_same_answers(&pager, &scene, &mut rng);

            let mut statistics = Statistics::default();
            scene.accept(&mut statistics);
            let census = pager.census(|_| {});
            assert_eq!(census.triangles, statistics.triangles());
            assert_eq!(census.triangle_bounds, statistics.triangle_bounds());
        }
    }
}

#[test]
fn a_spinning_database_is_neither_loaded_whole_nor_read_again() {
    let terrain = TiledTerrain::new(5);
    let mut root = Scene::with_root(spinner(0.5));
    let ground = link(&terrain.tile_path("t"), 2.0 * HALF_EXTENT);
    root.add(root.root(), ground).unwrap();
    let mut pager = Pager::new(root, LARGE_BUDGET);

    // Follow one corner of the terrain around.
    for frame in 0..40 {
        let time = 0.25 * f64::from(frame);
        pager.set_time(time);
        let (sin, cos) = (0.5 * time + std::f64::consts::FRAC_PI_4).sin_cos();
        assert!(ground_at(&pager, [44.0 * cos, 44.0 * sin]).0.is_some());
    }
    assert_eq!(pager.reads().most, 1);
    assert_eq!(pager.reads().files, 3);
}

#[test]
fn a_file_without_a_bound_is_found_where_it_has_moved_to() {
    let folder = tempfile::tempdir().unwrap();
    let file = save(&ferry(10.0, 2.0), folder.path().join("ferry.osgb"));
    let mut root = Scene::new();
    root.add(root.root(), External::new(file)).unwrap();

    for budget in BUDGETS {
        let mut scene = load_fully(&root);
        let mut pager = Pager::new(root.clone(), budget);
        assert_eq!(ground_at(&pager, [0.0; 2]).0, Some(2.0));

        for time in [100.0, 7.0] {
            pager.set_time(time);
            scene.accept_mut(&mut Update::at(time)).unwrap();
            assert_eq!(ground_at(&pager, [0.0; 2]), (None, None));
            assert_eq!(ground_at(&pager, [10.0 * time, 0.0]), (Some(2.0), None));
            let sphere = pager.census(|_| {}).bounding_sphere;
            assert_eq!(sphere, scene.root_node().bounding_sphere());
        }
    }
}

#[test]
fn a_callback_may_replace_a_link() {
    let folder = tempfile::tempdir().unwrap();
    let file = |height: f64| {
        let path = folder.path().join(format!("{height}.osgb"));
        save(&ferry(0.0, height), path)
    };
    let files = [file(1.0), file(2.0)];
    let mut root = Scene::new();
    let relink = move |update: &mut UpdateContext<'_>| -> Result<Flow, SceneError> {
        let id = update.id();
        let external = link(&files[update.time() as usize % 2], 20.0);
        update.scene_mut().remove_children(id)?;
        update.scene_mut().add(id, external)?;
        Ok(Flow::Continue)
    };
    let mut root_node = root.node_mut(root.root()).unwrap();
    root_node.add_update_callback(relink);
    let mut pager = Pager::new(root, LARGE_BUDGET);

    for (time, height) in [(0.0, 1.0), (1.0, 2.0), (2.0, 1.0)] {
        pager.set_time(time);
        assert_eq!(ground_at(&pager, [0.0; 2]), (Some(height), None));
    }
}

#[test]
fn moving_files_that_link_to_each_other_many_times_give_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let mut scene = ferry(1.0, 0.0);
    for level in 0..6 {
        let file = save(&scene, folder.path().join(format!("{level}.osgb")));
        scene = Scene::new();
        for _ in 0..16 {
            let place = scene.add(scene.root(), Transform::default()).unwrap();
            scene.add(place, External::new(&file)).unwrap();
        }
    }
    let mut pager = Pager::new(scene, LARGE_BUDGET);

    pager.set_time(1.0);

    let warnings = format!("{:?}", pager.take_warnings());
    assert!(warnings.contains("too many instances"), "{warnings}");
}

#[test]
fn a_followed_file_is_posed_at_once_unless_the_scene_is_as_stored() {
    let folder = tempfile::tempdir().unwrap();
    let file = save(&ferry(2.0, 0.0), folder.path().join("ferry.osgb"));
    let mut root = Scene::new();
    root.add(root.root(), link(&file, 50.0)).unwrap();
    let camera = Camera::perspective(Viewport::new(640.0, 480.0), 1.0, 0.1..1e4);
    let camera = camera.looking_at([0.0, -90.0, 9.0], [0.0; 3], [0.0, 0.0, 1.0]);
    let ferry_x = |scene: &Scene| {
        let mut nodes = scene.root_node().descendants();
        let ferry = nodes.find(|node| node.name() == Some("ferry")).unwrap();
        ferry.transform().unwrap().matrix().m14
    };
    let mut pager = Pager::new(root.clone(), LARGE_BUDGET);
    pager.set_time(3.0);

    while pager.follow(&mut root, &camera) {}
    assert_eq!(ferry_x(&root), 0.0);

    let mut scene = pager.scene().clone();
    while pager.follow(&mut scene, &camera) {}
    assert_eq!(ferry_x(&scene), 6.0);
    scene.accept_mut(&mut Update::at(1.0)).unwrap();
    assert_eq!(ferry_x(&scene), 2.0);
}
