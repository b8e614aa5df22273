//! Tests of which instances form pairs, and of instances that move or deform.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use osgish_core::{Group, NodeId, NodePath, NodeRef, Scene, Transform};
use osgish_intersect::{Clash, Query};

use super::{UNLIMITED, cube};
use crate::translation;

/// Adds a cube with sides of 2, and returns the transform above it.
fn add_cube(scene: &mut Scene, parent: NodeId, x: f64, y: f64) -> NodeId {
    let transform = Transform::new(translation(x, y, 0.0));
    let transform = scene.add(parent, transform).unwrap();
    scene.add(transform, cube()).unwrap();
    transform
}

/// Returns the parents of each clash's drawables.
fn parents(scene: &Scene, clashes: &[Clash]) -> Vec<[NodeId; 2]> {
    let parent = |path: Option<NodePath>| path.unwrap().nodes().nth_back(1).unwrap();
    let pair = |clash: &Clash| [clash.hit(), clash.other_hit()].map(|hit| parent(hit.path(scene)));
    clashes.iter().map(pair).collect()
}

#[test]
fn a_subgraph_inside_the_other_query_belongs_to_itself_alone() {
    let mut scene = Scene::new();
    let root = scene.root();
    let street = scene.add(root, Group::new()).unwrap();
    let car = scene.add(street, Group::new()).unwrap();
    let [body, wheel] = [0.0, 1.0].map(|x| add_cube(&mut scene, car, x, 0.0));
    let wall = add_cube(&mut scene, street, 3.0, 0.0);

    let whole = Query::new(&scene);
    let part = |node: NodeId| whole.clone().with_subgraph(node);
    for outer in [whole.clone(), part(root), part(street)] {
        assert_eq!(
            parents(&scene, &part(car).clashes(&outer, 0.0)),
            [[wheel, wall]]
        );
        let reversed = outer.clashes(&part(car), 1.0);
        assert_eq!(parents(&scene, &reversed), [[wall, wheel], [wall, body]]);
    }

    // Both paths select the same subgraph, whose own parts then clash.
    let by_path = whole.clone().with_subgraph(NodePath::new([street, car]));
    assert_eq!(
        parents(&scene, &by_path.clashes(&part(car), 0.0)),
        [[body, wheel]]
    );
    let all = whole.clashes(&part(root), 0.0);
    assert_eq!(parents(&scene, &all), [[body, wheel], [wheel, wall]]);
    assert_eq!(part(wall).distance_to(&part(wall), UNLIMITED), None);
}

#[test]
fn an_instance_that_a_subgraph_masks_out_stays_in_the_other_query() {
    let mut scene = Scene::new();
    let root = scene.root();
    let floor = scene.add(root, Group::new()).unwrap();
    let [pipe, wall] = [1, 2].map(|mask: u32| {
        let part = add_cube(&mut scene, floor, mask.into(), 0.0);
        scene.node_mut(part).unwrap().set_mask(mask);
        part
    });
    let pipes = Query::new(&scene).with_subgraph(floor).with_mask(1);
    let walls = Query::new(&scene).with_mask(2);
    assert_eq!(parents(&scene, &pipes.clashes(&walls, 0.0)), [[pipe, wall]]);
    assert_eq!(parents(&scene, &walls.clashes(&pipes, 0.0)), [[wall, pipe]]);
}

#[test]
fn one_instance_of_a_shared_model_clashes_with_the_others() {
    let mut scene = Scene::new();
    let root = scene.root();
    let places = [0.0, 2.5].map(|x| scene.add(root, Transform::new(translation(x, 0.0, 0.0))));
    let [first, second] = places.map(Result::unwrap);
    let model = scene.add(first, Group::new()).unwrap();
    scene.link(second, model).unwrap();
    let [left, right] = [0.0, 1.0].map(|x| add_cube(&mut scene, model, x, 0.0));

    let one = Query::new(&scene).with_subgraph(NodePath::new([second, model]));
    let clashes = one.clashes(&Query::new(&scene).with_subgraph(model), 0.0);
    assert_eq!(parents(&scene, &clashes), [[left, right]]);
}

#[test]
fn the_instances_that_are_reached_follow_the_job() {
    const SIDE: usize = 40;
    let mut scene = Scene::new();
    let root = scene.root();
    let [west, east] = [0.0, 1000.0].map(|start| {
        let district = scene.add(root, Group::new()).unwrap();
        for index in 0..SIDE * SIDE {
            let [x, y] = [index % SIDE, index / SIDE].map(|step| 3.0 * step as f64);
            add_cube(&mut scene, district, start + x, y);
        }
        district
    });
    let car = add_cube(&mut scene, root, 30.5, 30.5);

    // The filter sees the root each time that a query reaches an instance.
    let reached = AtomicUsize::new(0);
    let count = |node: NodeRef<'_>| {
        reached.fetch_add(usize::from(node.id() == root), Relaxed);
        true
    };
    let city = Query::new(&scene).with_filter(&count);
    let car = city.clone().with_subgraph(car);
    assert_eq!(car.clashes(&city, 0.0).len(), 1);
    assert_eq!(city.clashes(&car, 1.0).len(), 4);
    assert!(reached.swap(0, Relaxed) < 40);

    let gap = city
        .clone()
        .with_subgraph(west)
        .distance_to(&city, UNLIMITED);
    assert_eq!(gap.map(|clash| clash.distance()), Some(0.0));
    let gap = city.distance_to(&city.clone().with_subgraph(east), UNLIMITED);
    assert_eq!(gap.map(|clash| clash.distance()), Some(881.0));
    assert!(reached.load(Relaxed) < 20 * SIDE * SIDE);
}
