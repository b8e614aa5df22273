//! Tests of polygon triangulation, which must leave no gaps even in a non-planar polygon.

use std::collections::HashMap;

use crate::load;
use crate::obj::geometries;

/// Returns an OBJ file with one face. The indices in `outline` start at 0.
fn obj_with_face(vertices: &[[i32; 3]], outline: &[u32]) -> String {
    let vertex_lines: String = vertices
        .iter()
        .map(|[x, y, z]| format!("v {x} {y} {z}\n"))
        .collect();
    let indices: String = outline
        .iter()
        .map(|index| format!(" {}", index + 1))
        .collect();
    format!("{vertex_lines}f{indices}\n")
}

#[test]
fn the_boundary_of_the_triangles_is_exactly_the_outline_of_the_polygon() {
    for seed in 0..3000 {
        // Small integer coordinates often give coincident or collinear vertices, and edges that
        // cross when the polygon is projected onto a plane.
        let mut rng = fastrand::Rng::with_seed(seed);
        let count = rng.usize(4..12) as u32;
        let vertices: Vec<[i32; 3]> = (0..count)
            .map(|_| [rng.i32(0..4), rng.i32(0..4), rng.i32(0..4)])
            .collect();
        let outline: Vec<u32> = (0..count).collect();

        let scene = load("a.obj", obj_with_face(&vertices, &outline)).scene;

        // Count each edge as +1 in one direction and -1 in the other. Interior edges cancel in
        // pairs, and the reversed outline cancels the boundary edges.
        let mut edge_sums: HashMap<[u32; 2], i32> = HashMap::new();
        let mut add_edge = |from: u32, to: u32| {
            let sign = if from < to { 1 } else { -1 };
            *edge_sums.entry([from.min(to), from.max(to)]).or_default() += sign;
        };
        for [a, b, c] in geometries(&scene)[0].triangles() {
            add_edge(a, b);
            add_edge(b, c);
            add_edge(c, a);
        }
        for index in outline {
            add_edge((index + 1) % count, index);
        }
        assert!(edge_sums.values().all(|&sum| sum == 0), "seed {seed}");
    }
}

#[test]
fn a_polygon_with_a_bridged_hole_and_collinear_vertices_is_covered_exactly_once() {
    // The polygon is a 6 by 6 square with a 2 by 2 hole. The edge from vertex 0 to vertex 5 joins
    // their outlines.
    let outer = [[0, 0, 0], [3, 0, 0], [6, 0, 0], [6, 0, 6], [0, 0, 6]];
    let hole = [[2, 0, 2], [2, 0, 4], [4, 0, 4], [4, 0, 2]];
    let vertices = [&outer[..], &hole].concat();
    let outline = [0, 1, 2, 3, 4, 0, 5, 6, 7, 8, 5];

    let scene = load("a.obj", obj_with_face(&vertices, &outline)).scene;

    let mesh = geometries(&scene)[0];
    let area = |triangle: [u32; 3]| {
        let [a, b, c] = triangle.map(|index| mesh.vertex(index).unwrap());
        (b - a).cross(&(c - a)).norm() / 2.0
    };
    assert_eq!(mesh.triangles().map(area).sum::<f64>(), 32.0);
}
