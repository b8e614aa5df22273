//! Tests of terrain queries on an elevation grid whose vertices are edited.

use fastrand::Rng;
use nalgebra::Matrix2;
use osgish_core::{Geometry, HeightField, Node, Point3, Scene};
use osgish_intersect::internal::GridSurface;
use osgish_intersect::{LineSegment, Query};

const COLUMNS: usize = 23;
const ROWS: usize = 18;

/// Returns an elevation grid with cells of one unit.
fn grid_node(heights: &[f64]) -> Node {
    let field = HeightField::new(COLUMNS, heights.iter().copied());
    let geometry = field.build().unwrap();
    let size = [COLUMNS, ROWS];
    let surface = GridSurface::new(
        geometry.clone(),
        Matrix2::identity(),
        size,
        heights.to_vec().into(),
    );
    Node::new(geometry).with_data(surface)
}

fn grid_scene(heights: &[f64]) -> Scene {
    Scene::with_root(grid_node(heights))
}

fn geometry_mut(scene: &mut Scene) -> &mut Geometry {
    scene
        .node_mut(scene.root())
        .unwrap()
        .geometry_mut()
        .unwrap()
}

fn vertex(cell: usize, height: f64) -> Point3<f64> {
    Point3::new((cell % COLUMNS) as f64, (cell / COLUMNS) as f64, height)
}

/// Returns where each sight line first meets the ground.
fn obstacles(scene: &Scene, lines: &[LineSegment]) -> Vec<Option<Point3<f64>>> {
    let answers = Query::new(scene).terrain().sights(lines).into_iter();
    answers
        .map(|answer| Some(answer.surface()?.point()))
        .collect()
}

#[test]
fn an_edited_grid_answers_as_a_new_grid_with_the_same_heights_does() {
    let rng = &mut Rng::with_seed(1);
    let mut heights: Vec<f64> = (0..COLUMNS * ROWS).map(|_| rng.f64()).collect();
    let mut scene = grid_scene(&heights);
    let mut random_point = || [24.0, 19.0, 8.0].map(|size| size * rng.f64() - 1.0);
    let lines = [(); 300].map(|()| LineSegment::new(random_point(), random_point()));
    let original = scene.clone();
    let original_obstacles = obstacles(&original, &lines);

    for step in 0..40 {
        let cells = [(); 4].map(|()| rng.usize(..heights.len()));
        for cell in cells {
            heights[cell] = 12.0 * rng.f64() - 6.0;
        }
        let geometry = geometry_mut(&mut scene);
        if step % 10 == 9 {
            let vertices = (0..heights.len()).map(|cell| vertex(cell, heights[cell]));
            geometry.set_vertices(vertices).unwrap();
        } else {
            let moves = cells.map(|cell| (cell as u32, vertex(cell, heights[cell])));
            geometry.move_vertices(moves).unwrap();
        }
        let expected = obstacles(&grid_scene(&heights), &lines);
        assert_eq!(obstacles(&scene, &lines), expected, "step {step}");
    }
    assert_ne!(obstacles(&scene, &lines), original_obstacles);
    assert_eq!(obstacles(&original, &lines), original_obstacles);
}

#[test]
fn a_grid_is_an_ordinary_mesh_while_a_vertex_is_moved_sideways() {
    // Only a grid's ground extends half a cell beyond its outermost vertices.
    let mut scene = grid_scene(&[0.0; COLUMNS * ROWS]);
    let beside_mesh = [LineSegment::new([-0.25, 3.0, 1.0], [-0.25, 4.0, -1.0])];
    for (x, is_grid) in [(5.0, true), (5.3, false), (5.0, true)] {
        geometry_mut(&mut scene)
            .move_vertices([(5, [x, 0.0, -1.0])])
            .unwrap();
        assert_eq!(obstacles(&scene, &beside_mesh)[0].is_some(), is_grid);
    }
}

#[test]
fn a_query_of_one_grid_ignores_another() {
    let mut scene = Scene::new();
    let [low, _] = [1.0, 7.0].map(|height| {
        let grid = grid_node(&[height; COLUMNS * ROWS]);
        scene.add(scene.root(), grid).unwrap()
    });
    let down = [LineSegment::new([2.0, 2.0, 9.0], [9.0, 2.0, 0.0])];
    for (query, height) in [
        (Query::new(&scene), 7.0),
        (Query::new(&scene).with_subgraph(low), 1.0),
    ] {
        let obstacle = query.terrain().sights(&down)[0].surface().unwrap().point();
        assert!((obstacle.z - height).abs() < 1e-9, "{obstacle}");
    }
}
