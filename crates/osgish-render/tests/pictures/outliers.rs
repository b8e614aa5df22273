//! Pictures of scenes with a stray vertex or a runaway instance.

use osgish_core::*;
use osgish_render::{Image, Lens, Renderer};

/// Returns a cube that throws its shadow on a floor, which also has a triangle out to `corner`.
fn yard(corner: Point3<f64>) -> Scene {
    let floor = [
        [-9.0, -9.0, -1.0],
        [9.0, -9.0, -1.0],
        [9.0, 9.0, -1.0],
        [-9.0, 9.0, -1.0],
    ];
    let under_floor = [[0.0, 0.0, -2.0], [1.0, 0.0, -2.0], corner.into()];
    let vertices = floor.into_iter().chain(under_floor);
    let floor = Geometry::new(vertices, [[0, 1, 2], [0, 2, 3], [4, 5, 6]]).unwrap();
    let mut scene = Scene::new();
    scene.add(scene.root(), floor).unwrap();
    scene
        .add(scene.root(), Shape::cuboid([1.0; 3]).build().unwrap())
        .unwrap();
    scene
}

fn picture(scene: &Scene) -> Image {
    let pose = Isometry3::translation(1.1, 0.7, 12.0);
    let lens = Lens::default().with_size([32, 32]).unwrap();
    Renderer::new(scene)
        .render(&lens.camera(pose, scene))
        .unwrap()
}

#[test]
fn an_outlier_out_of_sight_changes_neither_the_picture_nor_the_overview() {
    let plain = yard(Point3::new(0.0, 1.0, -2.0));
    let expected = picture(&plain);
    let eye = |scene: &Scene| {
        Renderer::new(scene)
            .overview(&Lens::default())
            .pose()
            .translation
            .vector
    };
    for depth in [1e6, 1e12, 1e17, 3.4e38, 1e100, 1e200, f64::MAX] {
        let mut runaway = plain.clone();
        let far = Transform::from_translation([0.0, 0.0, -depth]);
        let body = runaway.add(runaway.root(), far).unwrap();
        runaway
            .add(body, Shape::cuboid([1.0; 3]).build().unwrap())
            .unwrap();
        let stray = yard(Point3::new(0.0, 1.0, -depth.min(3.4e38)));
        for scene in [runaway, stray] {
            assert!(picture(&scene).pixels() == expected.pixels(), "{depth:e}");
            assert!((eye(&scene) - eye(&plain)).norm() < 1.0, "{depth:e}");
        }
    }
}
