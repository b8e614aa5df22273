//! Faces of many corners, which must leave no hole however they are bent.

use std::collections::HashMap;

use crate::load;
use crate::obj::geometries;

fn face(corners: &[[i32; 3]], order: impl Iterator<Item = usize>) -> String {
    let vertices: String = corners
        .iter()
        .map(|[x, y, z]| format!("v {x} {y} {z}\n"))
        .collect();
    let indices: String = order.map(|corner| format!(" {}", corner + 1)).collect();
    format!("{vertices}f{indices}\n")
}

/// Small whole coordinates make corners coincide, line up and cross in the projection.
#[test]
fn the_triangles_of_any_face_are_bounded_by_exactly_its_outline() {
    for seed in 0..3000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let count = random.usize(4..12);
        let corners: Vec<[i32; 3]> = (0..count)
            .map(|_| [(); 3].map(|()| random.i32(0..4)))
            .collect();
        let scene = load("a.obj", face(&corners, 0..count)).scene;

        let mut edges: HashMap<[u32; 2], i32> = HashMap::new();
        let mut add = |from: u32, to: u32| {
            *edges.entry([from.min(to), from.max(to)]).or_default() +=
                if from < to { 1 } else { -1 };
        };
        for [a, b, c] in geometries(&scene)[0].triangles() {
            add(a, b);
            add(b, c);
            add(c, a);
        }
        for corner in 0..count as u32 {
            add((corner + 1) % count as u32, corner);
        }
        assert!(edges.values().all(|&balance| balance == 0), "seed {seed}");
    }
}

#[test]
fn a_face_with_a_bridged_hole_and_corners_in_a_row_covers_its_area_once() {
    let corners = [
        [0, 0],
        [3, 0],
        [6, 0],
        [6, 6],
        [0, 6],
        [2, 2],
        [2, 4],
        [4, 4],
        [4, 2],
    ]
    .map(|[x, z]| [x, 0, z]);
    let scene = load(
        "a.obj",
        face(&corners, [0, 1, 2, 3, 4, 0, 5, 6, 7, 8, 5].into_iter()),
    )
    .scene;
    let mesh = geometries(&scene)[0];
    let area = |corners: [u32; 3]| {
        let [a, b, c] = corners.map(|corner| mesh.vertex(corner).unwrap());
        (b - a).cross(&(c - a)).norm() / 2.0
    };
    assert_eq!(mesh.triangles().map(area).sum::<f64>(), 32.0);
}
