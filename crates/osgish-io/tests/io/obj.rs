mod materials;
mod write;

use osgish_core::{Geometry, NodeRef, Scene, Vector3};
use osgish_intersect::{LineSegment, Query};
use osgish_io::{ReadOptions, UpAxis};

use crate::{count_triangles, load, read_error, surfaces_at, warnings};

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

const PAINTED: &str = "mtllib a.mtl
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

pub(crate) fn specimens() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("floors.obj", TWO_FLOORS.into()),
        ("painted.obj", PAINTED.into()),
        ("a.mtl", materials::LIBRARY.into()),
    ]
}

pub(crate) fn geometries(scene: &Scene) -> Vec<&Geometry> {
    let nodes = scene.root_node().descendants();
    nodes.filter_map(NodeRef::geometry).collect()
}

#[test]
fn objects_and_groups_are_named_and_turned_to_z_up_with_any_line_ending() {
    for (mark, newline) in [("", "\n"), ("\u{feff}", "\r\n"), ("", "\r")] {
        let read = load(
            "a.OBJ",
            mark.to_owned() + &TWO_FLOORS.replace('\n', newline),
        );
        assert_eq!(
            surfaces_at(&read.scene, 0.25, 0.5),
            ["roof:house@3", "ground floor:house@0"]
        );
        assert_eq!(count_triangles(&read.scene), 3);
        let [material, uvs] = &warnings(&read)[..] else {
            panic!("{:?}", read.warnings);
        };
        assert!(material.starts_with(r#"a.OBJ:2: the material file "house.mtl" is skipped"#));
        assert!(uvs.starts_with("a.OBJ:10: a group's texture coordinates are skipped"));
    }
}

#[test]
fn faces_are_sorted_into_geodes_as_in_osg_so_that_the_sphere_is_the_same() {
    let vertices = "v 0 0 0\nv 1 0 0\nv 0 0 -1\nv 5 0 0\nv 6 3 0\nv 5 0 -1\n";
    let radius = |faces: &str| {
        let scene = load("a.obj", vertices.to_owned() + faces).scene;
        scene.root_node().bounding_sphere().unwrap().radius
    };
    for between in ["s 1", "usemtl red", "g other", "o other"] {
        // What OSG 3.6.5 gives.
        assert!((radius(&format!("f 1 2 3\n{between}\nf 4 5 6")) - 3.925_229_8).abs() < 1e-6);
    }
    assert!((radius("f 1 2 3\nf 4//1 5//1 6//1") - 3.925_229_8).abs() < 1e-6);
    assert!((radius("g a\nf 1 2 3\ng b\ng a\nf 4 5 6") - 46_f64.sqrt() / 2.0).abs() < 1e-12);
}

#[test]
fn tabs_a_bare_continuation_and_a_name_like_a_comment_are_read() {
    let text =
        "# from C:\\models\\\nv\t0\t0\t0\nv\t1\t0\t0\nv\t0\t0\t-1\ng #12 # a part\nf 1 2\\\n3";
    assert_eq!(
        surfaces_at(&load("no extension", text).scene, 0.25, 0.25),
        ["#12@0"]
    );
}

#[test]
fn vertices_far_from_the_origin_keep_their_digits() {
    let text = "v 500000 0 -5400000.1\nv 500001 0 -5400000.1\nv 500000 0 -5400000.2\nf 1 2 3";
    let (scene, (x, y)) = (load("a.obj", text).scene, (500_000.25, 5_400_000.125));
    let hit = Query::new(&scene).nearest_hit(LineSegment::new([x, y, 1.0], [x, y, -1.0]));
    assert_eq!(hit.map(|hit| hit.ratio()), Some(0.5));
}

#[test]
fn a_concave_face_covers_only_itself_and_keeps_its_side() {
    let corners = "v 2 0 0\nv 2 0 -1\nv 1 0 -1\nv 1 0 -2\nv 0 0 -2\nv 0 0 0\n";
    for (face, side) in [
        ("f 1 2 3 4 5 6", 1.0),
        ("f 2 1 6 5 4 3", -1.0),
        ("f 2 3 4 5 6 1", 1.0),
    ] {
        let scene = load("a.obj", format!("{corners}{face}")).scene;
        let normals = |x, y| {
            let hits = Query::new(&scene).all_hits(LineSegment::new([x, y, 1.0], [x, y, -1.0]));
            hits.iter()
                .map(|hit| *hit.world_normal())
                .collect::<Vec<_>>()
        };
        assert!(normals(1.2, 1.3).is_empty());
        assert_eq!(
            [normals(1.5, 0.7), normals(0.7, 1.5)],
            [[Vector3::z() * side]; 2]
        );
    }
}

#[test]
fn damage_is_an_error_that_names_the_line_and_the_cause() {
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
        assert_eq!(
            read_error("a.obj", format!("v 0 0 0\nv 1 0 0\nv 0 1 0\n{line}\n")),
            message
        );
    }
}

#[test]
fn corners_share_a_vertex_only_if_they_share_a_uv_and_a_normal() {
    let scene = load("a.obj", PAINTED).scene;
    let mesh = geometries(&scene)[0];
    assert_eq!((mesh.vertices().len(), mesh.triangle_count()), (5, 3));
    let twin = (1..5)
        .find(|&at| mesh.vertex(at) == mesh.vertex(0))
        .unwrap();
    assert_eq!(mesh.uv(0), Some([0.0, 0.0].into()));
    assert_eq!(mesh.uv(twin), Some([1.0, 0.5].into()));
    assert_eq!(mesh.normal(twin), Some(Vector3::z()));
    let colors = [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 0.5], [1.0; 4]];
    assert_eq!([0, 1, 2].map(|at| mesh.color(at).unwrap()), colors);
}

#[test]
fn colours_may_go_up_to_255_and_a_damaged_normal_is_a_warning() {
    let read = load("a.obj", "v 0 0 0 255 0 0\nvn nan 0 0\nf 1//1 1//1 1//1");
    let mesh = geometries(&read.scene)[0];
    assert_eq!(
        (mesh.color(0), mesh.normal(0)),
        (Some([1.0, 0.0, 0.0, 1.0]), None)
    );
    assert!(warnings(&read)[0].starts_with("a.obj:3: a group's normals are skipped"));
}

#[test]
fn a_file_with_z_up_is_not_turned() {
    let options = ReadOptions::new().with_up_axis(UpAxis::Z);
    let scene = options
        .read_from(PAINTED.as_bytes(), "a.obj")
        .unwrap()
        .scene;
    let mesh = geometries(&scene)[0];
    assert_eq!(mesh.vertex(2), Some([2.0, 0.0, -2.0].into()));
    assert_eq!(mesh.normal(0), Some(Vector3::y()));
}

#[test]
fn each_group_of_a_long_file_has_only_its_own_vertices_and_lines_are_counted() {
    let group = |n| format!("g {n}\r\nv {n} 0 0\r\nv {n} 1 0\r\nv 0 0 1\r\nf -1 \\\r\n-2 -3\r\n");
    // The padding moves the ends of the buffers over every part of a group.
    for padding in 0..64 {
        let text = " ".repeat(padding) + &String::from_iter((0..1500).map(group));
        let scene = load("a.obj", &text).scene;
        let counts = Vec::from_iter(geometries(&scene).iter().map(|it| it.vertices().len()));
        assert_eq!(counts, [3; 1500]);
        assert!(read_error("a.obj", text + "v").starts_with("a.obj:9001: "));
    }
}

#[test]
fn a_concave_face_that_would_take_too_long_is_refused() {
    let comb = String::from_iter((0..50_000).map(|x| format!("v {x} {} 0\n", x % 2)));
    let face = String::from_iter((1..=50_000).rev().map(|corner| format!(" {corner}")));
    assert!(
        read_error("a.obj", comb + "v 0 -9 0\nf -1" + &face)
            .contains(":50002: concave faces have too many")
    );
}

#[test]
fn the_specimens_are_sound() {
    let models = specimens().into_iter().filter(|(name, _)| *name != "a.mtl");
    models.for_each(|(name, bytes)| assert!(count_triangles(&load(name, bytes).scene) > 0));
}
