//! Tests of the Wavefront OBJ reader. The submodules test material libraries and the writer.
//!
//! `surfaces_at` casts a ray down, and describes each hit as `node/path@height`.

mod materials;
mod write;

use osgish_core::{Geometry, NodeRef, Scene, Vector3};
use osgish_intersect::{LineSegment, Query};
use osgish_io::{ReadOptions, UpAxis};

use crate::{count_triangles, load, read_error, surfaces_at, warnings};

/// A house with a square floor at height 0 and a triangular roof at height 3.
///
/// Its material library does not exist, and only some corners of the floor have a UV.
pub(crate) const TWO_FLOORS: &str = "# y is up
mtllib house.mtl
o house
v 0 0 0
v 1 0 0
v 1 0 -1
v 0 0 -1
vt 0 0
g ground floor
f 1/1 2/1/1 3//1 4 # a quad
v 0 3 0
v 1 3 0
v 0 3 -1
g roof
f -3 -2 \\
  -1
l 1 5
";

/// A model with vertex colours, UVs, normals, two materials, a polyline and a point.
const WITH_ATTRIBUTES: &str = "mtllib a.mtl
v 0 0 0 1 0 0
v 2 0 0 0 1 0 0.5
v 2 0 -2
v 1 0 -0.5 1
vt 0 0
vt 1 0.5
vn 0 1 0
usemtl Material #1
s 1
f 1/1/1 2/2/1 3/1/1
f 1/-1/-1 2/2/1 3/1/1 4/1/1
usemtl leaf
f 1//1 2//1 3//1
l 1 2 3
p 4
";

/// Returns the names and bytes of the *specimens* (small valid files): two models and a material
/// library.
pub(crate) fn specimens() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("floors.obj", TWO_FLOORS.into()),
        ("painted.obj", WITH_ATTRIBUTES.into()),
        ("a.mtl", materials::LIBRARY.into()),
    ]
}

/// Returns every geometry in the scene, in traversal order.
pub(crate) fn geometries(scene: &Scene) -> Vec<&Geometry> {
    let nodes = scene.root_node().descendants();
    nodes.filter_map(NodeRef::geometry).collect()
}

#[test]
fn objects_and_groups_are_named_and_rotated_to_z_up_with_any_line_ending() {
    for (bom, newline) in [("", "\n"), ("\u{feff}", "\r\n"), ("", "\r")] {
        let text = bom.to_owned() + &TWO_FLOORS.replace('\n', newline);

        let file = load("a.OBJ", text);

        assert_eq!(
            surfaces_at(&file.scene, 0.25, 0.5),
            ["roof:house@3", "ground floor:house@0"]
        );
        assert_eq!(count_triangles(&file.scene), 3);
        let [library_warning, uv_warning] = &warnings(&file)[..] else {
            panic!("expected two warnings, found {:?}", file.warnings);
        };
        assert!(
            library_warning.starts_with(r#"a.OBJ:2: the material file "house.mtl" is skipped"#)
        );
        assert!(uv_warning.starts_with("a.OBJ:10: some of a group's texture coordinates"));
        assert!(uv_warning.contains("so all are skipped"));
    }
}

#[test]
fn faces_are_grouped_into_geodes_as_in_osg_so_the_bounding_sphere_matches() {
    /// The radius that OSG 3.6.5 computes when the two faces are in separate geodes.
    const TWO_GEODE_RADIUS: f64 = 3.925_229_8;

    let vertices = "v 0 0 0\nv 1 0 0\nv 0 0 -1\nv 5 0 0\nv 6 3 0\nv 5 0 -1\n";
    let radius = |faces: &str| {
        let scene = load("a.obj", vertices.to_owned() + faces).scene;
        scene.root_node().bounding_sphere().unwrap().radius
    };

    // A change of smoothing group, material, group or object starts a new geode.
    for statement in ["s 1", "usemtl red", "g other", "o other"] {
        let faces = format!("f 1 2 3\n{statement}\nf 4 5 6");
        assert!((radius(&faces) - TWO_GEODE_RADIUS).abs() < 1e-6);
    }

    // Faces with different vertex attributes go into separate geodes.
    assert!((radius("f 1 2 3\nf 4//1 5//1 6//1") - TWO_GEODE_RADIUS).abs() < 1e-6);

    // Returning to group `a` adds to its existing geode, so both faces share one AABB. The radius
    // is half of that AABB's diagonal.
    let half_diagonal = 46_f64.sqrt() / 2.0;
    assert!((radius("g a\nf 1 2 3\ng b\ng a\nf 4 5 6") - half_diagonal).abs() < 1e-12);
}

#[test]
fn the_reader_accepts_tabs_and_line_continuations_and_names_that_start_with_a_hash() {
    // The backslash that ends the first line is part of a comment, and does not continue the line.
    let text =
        "# from C:\\models\\\nv\t0\t0\t0\nv\t1\t0\t0\nv\t0\t0\t-1\ng #12 # a part\nf 1 2\\\n3";

    let scene = load("no extension", text).scene;

    assert_eq!(surfaces_at(&scene, 0.25, 0.25), ["#12@0"]);
}

#[test]
fn vertices_far_from_the_origin_keep_their_precision() {
    let text = "v 500000 0 -5400000.1\nv 500001 0 -5400000.1\nv 500000 0 -5400000.2\nf 1 2 3";
    let [x, y] = [500_000.25, 5_400_000.125];

    let scene = load("a.obj", text).scene;

    let hit = Query::new(&scene).nearest_hit(LineSegment::new([x, y, 1.0], [x, y, -1.0]));
    assert_eq!(hit.map(|hit| hit.ratio()), Some(0.5));
}

#[test]
fn a_concave_face_is_triangulated_inside_its_outline_and_keeps_its_winding() {
    let l_shape = "v 2 0 0\nv 2 0 -1\nv 1 0 -1\nv 1 0 -2\nv 0 0 -2\nv 0 0 0\n";

    for (face, normal_z) in [
        ("f 1 2 3 4 5 6", 1.0),
        ("f 2 1 6 5 4 3", -1.0),
        ("f 2 3 4 5 6 1", 1.0),
    ] {
        let scene = load("a.obj", format!("{l_shape}{face}")).scene;

        let normals_at = |x, y| -> Vec<Vector3<f64>> {
            let hits = Query::new(&scene).all_hits(LineSegment::new([x, y, 1.0], [x, y, -1.0]));
            hits.iter().map(|hit| *hit.world_normal()).collect()
        };
        // The notch of the L is empty, and each arm is covered once.
        assert!(normals_at(1.2, 1.3).is_empty());
        assert_eq!(normals_at(1.5, 0.7), [Vector3::z() * normal_z]);
        assert_eq!(normals_at(0.7, 1.5), [Vector3::z() * normal_z]);
    }
}

#[test]
fn a_damaged_file_is_an_error_that_names_the_line_and_the_cause() {
    let cases = [
        (
            "f 1 2 4",
            "a.obj:4: every face, line and point has a vertex index out of range",
        ),
        (
            "f 0 1 2",
            r#"a.obj:4: expected a vertex index, counted from 1, found "0""#,
        ),
        (
            "f 1/a 2 3",
            r#"a.obj:4: expected whole numbers between slashes, found "1/a""#,
        ),
        ("v 1 2", "a.obj:4: expected three numbers for a vertex"),
        ("v 1,5 2 3", r#"a.obj:4: expected a number, found "1,5""#),
    ];
    for (line, message) in cases {
        let text = format!("v 0 0 0\nv 1 0 0\nv 0 1 0\n{line}\n");

        assert_eq!(read_error("a.obj", text), message);
    }
}

#[test]
fn corners_share_a_vertex_only_if_they_share_a_uv_and_a_normal() {
    let scene = load("a.obj", WITH_ATTRIBUTES).scene;

    let mesh = geometries(&scene)[0];
    assert_eq!(mesh.vertices().len(), 5);
    assert_eq!(mesh.triangle_count(), 3);

    // The first position is used with two UVs, so its vertex is duplicated.
    let duplicate = (1..5)
        .find(|&index| mesh.vertex(index) == mesh.vertex(0))
        .unwrap();
    assert_eq!(mesh.uv(0), Some([0.0, 0.0].into()));
    assert_eq!(mesh.uv(duplicate), Some([1.0, 0.5].into()));
    assert_eq!(mesh.normal(duplicate), Some(Vector3::z()));

    let colors = [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 0.5], [1.0; 4]];
    assert_eq!([0, 1, 2].map(|index| mesh.color(index).unwrap()), colors);
}

#[test]
fn vertex_colors_can_range_up_to_255_and_a_nan_normal_gives_a_warning() {
    let file = load("a.obj", "v 0 0 0 255 0 0\nvn nan 0 0\nf 1//1 1//1 1//1");

    let mesh = geometries(&file.scene)[0];
    assert_eq!(mesh.color(0), Some([1.0, 0.0, 0.0, 1.0]));
    assert_eq!(mesh.normal(0), None);
    assert!(warnings(&file)[0].starts_with("a.obj:3: some of a group's normals are missing"));
    assert!(warnings(&file)[0].contains("so all are skipped"));
}

#[test]
fn a_file_that_is_read_as_z_up_is_not_rotated() {
    let options = ReadOptions::new().with_up_axis(UpAxis::Z);

    let file = options
        .read_from(WITH_ATTRIBUTES.as_bytes(), "a.obj")
        .unwrap();

    let mesh = geometries(&file.scene)[0];
    assert_eq!(mesh.vertex(2), Some([2.0, 0.0, -2.0].into()));
    assert_eq!(mesh.normal(0), Some(Vector3::y()));
}

#[test]
fn a_long_file_keeps_its_groups_separate_and_its_line_numbers_correct() {
    let groups: String = (0..1500)
        .map(|n| format!("g {n}\r\nv {n} 0 0\r\nv {n} 1 0\r\nv 0 0 1\r\nf -1 \\\r\n-2 -3\r\n"))
        .collect();

    // Varying the padding makes the read buffer end at every possible byte of a group.
    for padding in 0..64 {
        let text = " ".repeat(padding) + &groups;

        let scene = load("a.obj", &text).scene;
        let message = read_error("a.obj", text + "v");

        let vertex_counts: Vec<usize> = geometries(&scene)
            .iter()
            .map(|mesh| mesh.vertices().len())
            .collect();
        assert_eq!(vertex_counts, [3; 1500]);
        assert!(message.starts_with("a.obj:9001: "));
    }
}

#[test]
fn a_concave_face_that_would_take_too_long_to_triangulate_is_rejected() {
    let zigzag: String = (0..50_000)
        .map(|x| format!("v {x} {} 0\n", x % 2))
        .collect();
    let indices: String = (1..=50_000)
        .rev()
        .map(|index| format!(" {index}"))
        .collect();

    let message = read_error("a.obj", format!("{zigzag}v 0 -9 0\nf -1{indices}"));

    assert!(message.contains(":50002: concave faces have too many"));
}

#[test]
fn every_specimen_model_has_triangles() {
    for (name, bytes) in specimens() {
        if name != "a.mtl" {
            assert!(count_triangles(&load(name, bytes).scene) > 0);
        }
    }
}
