use osgish_core::Vector3;
use osgish_intersect::{LineSegment, Query};

use crate::{load, refusal, surfaces, triangles, warnings};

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

#[test]
fn objects_and_groups_are_named_and_turned_to_z_up_with_any_line_ending() {
    for (mark, newline) in [("", "\n"), ("\u{feff}", "\r\n"), ("", "\r")] {
        let read = load(
            "a.OBJ",
            mark.to_owned() + &TWO_FLOORS.replace('\n', newline),
        );
        assert_eq!(
            surfaces(&read.scene, 0.25, 0.5),
            ["roof:house@3", "ground floor:house@0"]
        );
        assert_eq!(triangles(&read.scene), 3);
        let expected = [
            "a.OBJ:2: materials are skipped",
            "a.OBJ:8: normals, colours and texture coordinates are skipped",
        ];
        assert_eq!(warnings(&read), expected);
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
        surfaces(&load("no extension", text).scene, 0.25, 0.25),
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
            r#"a.obj:4: expected a vertex index in the range 1 to 3, found "4""#,
        ),
        (
            "f 0 1 2",
            r#"a.obj:4: expected a vertex index in the range 1 to 3, found "0""#,
        ),
        (
            "f 1 2 -4",
            r#"a.obj:4: expected a vertex index in the range 1 to 3, found "-4""#,
        ),
        (
            "f 1 2",
            "a.obj:4: expected at least three vertices for a face",
        ),
        ("v 1 2", "a.obj:4: expected three numbers for a vertex"),
        (
            "v 1,5 2 3",
            r#"a.obj:4: expected a finite number within ±3.4e38, found "1,5""#,
        ),
        (
            "v nan 2 3",
            r#"a.obj:4: expected a finite number within ±3.4e38, found "nan""#,
        ),
    ];
    for (line, message) in cases {
        assert_eq!(
            refusal("a.obj", format!("v 0 0 0\nv 1 0 0\nv 0 1 0\n{line}\n")),
            message
        );
    }
}
