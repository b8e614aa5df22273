//! Tests of scenes in which one vertex or one instance is extremely far from the rest.

use osgish_core::*;
use osgish_render::{Image, Lens, Renderer};

fn add_cube(scene: &mut Scene, parent: NodeId) {
    let cube = Shape::cuboid([1.0; 3]).build().unwrap();
    scene.add(parent, cube).unwrap();
}

/// Returns a cube that casts a shadow on a floor.
///
/// The floor's mesh includes an extra triangle, hidden below the floor. One vertex of that triangle
/// has `hidden_vertex_z` as its z coordinate.
fn cube_on_floor(hidden_vertex_z: f64) -> Scene {
    let floor_vertices = [
        [-9.0, -9.0, -1.0],
        [9.0, -9.0, -1.0],
        [9.0, 9.0, -1.0],
        [-9.0, 9.0, -1.0],
    ];
    let hidden_vertices = [
        [0.0, 0.0, -2.0],
        [1.0, 0.0, -2.0],
        [0.0, 1.0, hidden_vertex_z],
    ];
    let vertices = floor_vertices.into_iter().chain(hidden_vertices);
    let floor = Geometry::new(vertices, [[0, 1, 2], [0, 2, 3], [4, 5, 6]]).unwrap();

    let mut scene = Scene::new();
    let root = scene.root();
    scene.add(root, floor).unwrap();
    add_cube(&mut scene, root);
    scene
}

fn render_from_above(scene: &Scene) -> Image {
    let lens = Lens::default().with_size([32, 32]).unwrap();
    let camera = lens.camera(Isometry3::translation(1.1, 0.7, 12.0), scene);
    Renderer::new(scene).render(&camera).unwrap()
}

/// Returns the eye position of the *overview*: the camera placement that frames the whole scene.
fn overview_eye(scene: &Scene) -> Vector3<f64> {
    let placement = Renderer::new(scene).overview(&Lens::default());
    placement.pose().translation.vector
}

#[test]
fn a_hidden_outlier_changes_neither_the_image_nor_the_overview() {
    let reference = cube_on_floor(-2.0);
    let expected_image = render_from_above(&reference);
    let expected_eye = overview_eye(&reference);

    for depth in [1e6, 1e12, 1e17, 3.4e38, 1e100, 1e200, f64::MAX] {
        let mut with_far_instance = reference.clone();
        let translation = Transform::from_translation([0.0, 0.0, -depth]);
        let far_transform = with_far_instance
            .add(with_far_instance.root(), translation)
            .unwrap();
        add_cube(&mut with_far_instance, far_transform);
        // Clamp the far vertex to the range of `f32`.
        let with_far_vertex = cube_on_floor(-depth.min(3.4e38));

        for scene in [with_far_instance, with_far_vertex] {
            let image = render_from_above(&scene);
            assert!(image.pixels() == expected_image.pixels(), "{depth:e}");
            let eye_error = (overview_eye(&scene) - expected_eye).norm();
            assert!(eye_error < 1.0, "{depth:e}");
        }
    }
}
