//! Tests that a walker rides and is pushed in a paged scene as it is in the fully loaded scene.

use std::fs;
use std::path::Path;

use osgish_core::{Group, NodeId, Point3, Scene, Update};
use osgish_io::{Externals, Pager, ReadOptions};
use osgish_manip::{Body, Walker};

use super::motion::{add_box, link, load_fully, save, slider, spinner};
use super::{BUDGETS, LARGE_BUDGET, ground_at};

const FRAME_SECONDS: f64 = 0.1;

/// Adds a `ProxyNode`, whose file OSG would load at once. `bound` is its fields in `.osg` syntax.
fn add_proxy(scene: &mut Scene, parent: NodeId, file: &Path, bound: &str) {
    let name = file.file_name().unwrap().display();
    let proxy = file.with_extension("osg");
    let text = format!("ProxyNode {{ {bound} FileNameList 1 {{ {name} }} }}");
    fs::write(&proxy, text).unwrap();
    let options = ReadOptions::new().with_externals(Externals::None);
    let proxy = options.read(proxy).unwrap().scene;
    scene.graft(parent, proxy.root_node()).unwrap();
}

/// Returns `scene` with a slab whose top is at height 0.
fn with_deck(mut scene: Scene) -> Scene {
    let root = scene.root();
    add_box(&mut scene, root, [0.0, 0.0, -0.5], [20.0, 20.0, 1.0]);
    scene
}

/// Stands a walker at x = 3 for two seconds, checks that it moves as in the fully loaded scene, and
/// returns where its eye ends up.
fn stand_in(root: &Scene) -> Point3<f64> {
    let body = Body::default();
    let start = [3.0, 0.0, body.height()];
    let mut end = Point3::origin();
    for budget in BUDGETS {
        let mut scene = load_fully(root);
        let mut pager = Pager::new(root.clone(), budget);
        // A query shows the pager that a file with a declared bound moves.
        ground_at(&pager, [3.0, 0.0]);
        let mut expected = Walker::new(body.clone());
        let mut actual = expected.clone();
        expected.place(start, [0.0, 1.0, 0.0], &scene).unwrap();
        actual.place(start, [0.0, 1.0, 0.0], &pager).unwrap();

        for frame in 0..=20 {
            let time = FRAME_SECONDS * f64::from(frame);
            scene.accept_mut(&mut Update::at(time)).unwrap();
            pager.set_time(time);
            expected.move_by([0.0; 3], FRAME_SECONDS, &scene);
            actual.move_by([0.0; 3], FRAME_SECONDS, &pager);

            end = actual.pose().translation.vector.into();
            let error = (end.coords - expected.pose().translation.vector).norm();
            assert!(error < 1e-6, "frame {frame}: {end} is off by {error}");
            assert_eq!(actual.is_crushed(), expected.is_crushed());
        }
    }
    end
}

#[test]
fn a_walker_rides_a_ferry_in_the_root_file_or_in_a_proxy() {
    let folder = tempfile::tempdir().unwrap();
    let ferry = with_deck(Scene::with_root(slider(8.0)));
    let ferry_file = save(&ferry, folder.path().join("ferry.osgb"));
    let deck_file = save(&with_deck(Scene::new()), folder.path().join("deck.osgb"));

    let mut roots = vec![ferry];
    for bound in ["", "Center 0 0 0 Radius 99"] {
        let moving_file = (Scene::new(), &ferry_file);
        let carried_file = (Scene::with_root(slider(8.0)), &deck_file);
        for (mut root, file) in [moving_file, carried_file] {
            let parent = root.root();
            add_proxy(&mut root, parent, file, bound);
            roots.push(root);
        }
    }
    for root in roots {
        assert!((stand_in(&root).x - 19.0).abs() < 1e-6);
    }
}

#[test]
fn a_walker_rides_a_paged_tile_on_a_turntable() {
    let folder = tempfile::tempdir().unwrap();
    let deck = save(&with_deck(Scene::new()), folder.path().join("deck.osgb"));
    let mut root = Scene::with_root(spinner(std::f64::consts::FRAC_PI_4));
    root.add(root.root(), link(&deck, 20.0)).unwrap();

    let end = stand_in(&root);

    assert!(end.x.abs() < 1e-6 && (end.y - 3.0).abs() < 1e-6, "{end}");
}

#[test]
fn a_fast_ram_pushes_a_walker_over_paged_ground_but_not_through_a_paged_wall() {
    let folder = tempfile::tempdir().unwrap();
    let mut yard = with_deck(Scene::new());
    let top = yard.root();
    add_box(&mut yard, top, [8.0, 0.0, 2.0], [0.1, 20.0, 4.0]);
    let yard = save(&yard, folder.path().join("yard.osgb"));
    let mut ram = Scene::with_root(slider(20.0));
    let top = ram.root();
    add_box(&mut ram, top, [-30.0, 0.0, 2.0], [0.1, 20.0, 4.0]);
    let ram = save(&ram, folder.path().join("ram.osgb"));

    let mut root = Scene::new();
    let top = root.root();
    root.add(top, link(&yard, 20.0)).unwrap();
    add_proxy(&mut root, top, &ram, "");

    let end = stand_in(&root);
    assert!((7.0..8.0).contains(&end.x), "{end}");
}

#[test]
fn a_vehicle_that_is_too_large_gets_a_warning_and_leaves_room_for_others() {
    let folder = tempfile::tempdir().unwrap();
    let mut liner = Scene::new();
    for _ in 0..28_000 {
        liner.add(liner.root(), Group::new()).unwrap();
    }
    let liner = save(&liner, folder.path().join("liner.osgb"));
    let ferry = with_deck(Scene::with_root(slider(8.0)));
    let ferry = save(&ferry, folder.path().join("ferry.osgb"));
    let mut root = Scene::new();
    let top = root.root();
    let tug = root.add(top, slider(1.0)).unwrap();
    add_proxy(&mut root, tug, &liner, "Center 500 0 0 Radius 1");
    add_proxy(&mut root, top, &ferry, "Center 0 0 0 Radius 99");

    assert!((stand_in(&root).x - 19.0).abs() < 1e-6);

    // Finding that the ferry moves starts a second search for vehicles.
    let mut pager = Pager::new(root, LARGE_BUDGET);
    pager.set_time(0.0);
    ground_at(&pager, [3.0, 0.0]);
    pager.set_time(0.1);
    let warnings = pager.take_warnings();
    assert_eq!(warnings.len(), 1);
    assert!(warnings[0].to_string().contains("liner.osgb"));
    assert_eq!(pager.reads().total, 3);
}
