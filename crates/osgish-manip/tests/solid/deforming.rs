//! Tests of a walker on and beside meshes whose vertices move.

use fastrand::Rng;
use osgish_core::HeightField;

use crate::*;

/// Moves each vertex of a drawable.
fn deform(scene: &mut Scene, drawable: NodeId, map: impl Fn(Point3<f64>) -> Point3<f64>) {
    let geometry = scene.node(drawable).unwrap().geometry().unwrap();
    let deformed = geometry.map_vertices(map).unwrap();
    scene
        .node_mut(drawable)
        .unwrap()
        .set_geometry(deformed)
        .unwrap();
}

#[test]
fn the_walker_stays_on_ground_that_is_raised_or_dug_away() {
    let mut random = Rng::with_seed(3);
    for _ in 0..20 {
        let mut scene = Scene::new();
        let field = HeightField::new(21, [0.0; 441]).build().unwrap();
        let ground = scene.add(scene.root(), field).unwrap();
        let [x, y] = [(); 2].map(|()| 9.0 + 2.0 * random.f64());
        let mut walker = walker_at([x, y, 1.5], &scene);
        stand(&mut walker, FRAME_SECONDS, &scene);

        let mut height = 0.0;
        for _ in 0..8 {
            let rise = [0.1, 0.5, 2.0, 8.0][random.usize(..4)] * (random.f64() * 1.5 - 0.5);
            height += rise;
            deform(&mut scene, ground, |vertex| {
                let is_near = (vertex.x - x).hypot(vertex.y - y) < 3.0;
                vertex + Vector3::z() * if is_near { rise } else { 0.0 }
            });
            assert!(stand(&mut walker, FRAME_SECONDS, &scene).z > height + 1.49);
            assert!(!walker.is_crushed());
            assert_within(stand(&mut walker, 1.5, &scene), [x, y, height + 1.5], 1e-4);
        }
    }
}

#[test]
fn ground_that_rises_around_a_falling_walker_puts_it_on_top() {
    for rise in [0.3, 0.8, 1.5] {
        let mut scene = Scene::new();
        let ground = scene.add(scene.root(), floor()).unwrap();
        let mut walker = walker_at([0.0, 0.0, 1.7], &scene);
        stand(&mut walker, FRAME_SECONDS, &scene);
        deform(&mut scene, ground, |vertex| vertex + Vector3::z() * rise);
        stand(&mut walker, FRAME_SECONDS, &scene);
        assert!(!walker.is_crushed());
        assert_within(
            stand(&mut walker, 2.0, &scene),
            [0.0, 0.0, rise + 1.5],
            1e-4,
        );
    }
}

#[test]
fn a_deforming_wall_pushes_the_walker_and_never_passes_it_without_crushing_it() {
    for advance in [0.01, 0.1, 0.29, 0.9, 2.5, 40.0] {
        let mut scene = on_floor([wall_at(3.0)]);
        let press = scene.add(scene.root(), wall_at(-1.0)).unwrap();
        let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
        let mut y = -1.0;
        while !walker.is_crushed() {
            assert!(y < 2.401);
            assert_within(eye(&walker), [0.0, f64::max(y + 0.3, 0.0), 1.5], 1e-4);
            y += advance;
            deform(&mut scene, press, |vertex| vertex + Vector3::y() * advance);
            assert!(stand(&mut walker, FRAME_SECONDS, &scene).y < 2.701);
        }
        assert!(y > 2.4);
    }
}

#[test]
fn ground_that_rises_to_a_ceiling_crushes_the_walker() {
    for rise in [0.3, 1.0, 5.0] {
        let mut scene = scene_of([sheet(-20.0..20.0, -20.0..20.0, 2.0)]);
        let ground = scene.add(scene.root(), floor()).unwrap();
        let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
        stand(&mut walker, FRAME_SECONDS, &scene);
        deform(&mut scene, ground, |vertex| vertex + Vector3::z() * rise);
        stand(&mut walker, FRAME_SECONDS, &scene);
        assert!(walker.is_crushed(), "{rise}");
    }
}
