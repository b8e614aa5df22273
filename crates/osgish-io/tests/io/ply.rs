//! PLY.

use osgish_core::Vector3;

use crate::obj::geometries;
use crate::{count_triangles, load, read_error, surfaces_at, warnings};

pub(crate) const ARROW: &str = "ply
format ascii 1.0
element vertex 4
property float x
property float y
property float z
element face 1
property list uchar int vertex_index
end_header
0 0 .5
4 0 .5
4 4 .5
3 1 .5
4 0 1 2 3
";

const TEXTURED: &str = "ply
format ascii 1.0
comment TextureFile oak leaf.png
element face 2
property list uchar int vertex_indices
property list uchar float texcoord
element tristrips 1
property list int int vertex_indices
element edge 1
property int vertex1
property int vertex2
element vertex 3
property float x
property float y
property float z
property float nz
property float s
property float t
property uchar red
property uchar green
property uchar blue
property list uchar float weights
element camera 1
property float zoom
end_header
3 0 1 2 0
3 2 1 0 6 0 0 .25 .75 1 1
8 0 1 2 0 -1 2 1 0
0 2
0 0 0 1 0 0 255 0 0 0
1 0 0 1 .5 1 0 255 0 2 7 7
0 1 0 1 0 0 0 0 255 0
2
";

/// `order` turns little-endian bytes into those of the file.
fn binary(format: &str, newline: &str, order: fn(&mut [u8])) -> Vec<u8> {
    let header = format!(
        "ply\nformat binary_{format}_endian 1.0\nelement vertex 3\nproperty double z\n\
         property short x\nproperty float y\nelement face 1\n\
         property list ushort uint vertex_indices\nend_header\n"
    );
    let mut bytes = header.replace('\n', newline).into_bytes();
    let mut put = |number: &mut [u8]| {
        order(number);
        bytes.extend(&*number);
    };
    for (x, y) in [(-2_i16, 0_f32), (2, 0.0), (0, 2.0)] {
        put(&mut 0.1_f64.to_le_bytes());
        put(&mut x.to_le_bytes());
        put(&mut y.to_le_bytes());
    }
    put(&mut 3_u16.to_le_bytes());
    (0..3_u32).for_each(|corner| put(&mut corner.to_le_bytes()));
    bytes
}

pub(crate) fn specimens() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("little.ply", binary("little", "\n", |_| ())),
        ("big.ply", binary("big", "\r\n", <[u8]>::reverse)),
        ("arrow.ply", ARROW.into()),
        ("textured.ply", TEXTURED.into()),
    ]
}

#[test]
fn binary_numbers_of_any_type_and_order_keep_their_digits() {
    for (name, bytes) in &specimens()[..2] {
        let scene = load(name, bytes).scene;
        assert_eq!(
            geometries(&scene)[0].vertex(0),
            Some([-2.0, 0.0, 0.1].into())
        );
        assert_eq!(surfaces_at(&scene, 0.0, 1.0), ["@0.1"]);
        let place = format!(
            "byte {}: expected a number, but the file ends",
            bytes.len() - 4
        );
        assert!(read_error(name, &bytes[..bytes.len() - 1]).contains(&place));
    }
}

#[test]
fn a_concave_face_covers_only_itself_with_any_line_ending_and_comment() {
    for newline in ["\n", "\r\n", "\r"] {
        let text = ARROW.replace('\n', newline);
        let scene = load(
            "a",
            [b"ply\ncomment caf\xe9", &text.as_bytes()[3..]].concat(),
        )
        .scene;
        assert_eq!(surfaces_at(&scene, 3.5, 1.0), ["@0.5"]);
        assert!(surfaces_at(&scene, 2.0, 1.5).is_empty());
    }
}

#[test]
fn attributes_strips_and_edges_are_read_and_the_rest_is_warned_of() {
    let read = load("a.ply", TEXTURED);
    let [faces, others] = geometries(&read.scene)[..] else {
        panic!("there are two");
    };
    assert_eq!(faces.uv(4), Some([0.25, 0.75].into()));
    assert_eq!(faces.color(4), Some([0.0, 1.0, 0.0, 1.0]));
    assert_eq!(faces.normal(4), Some(Vector3::z()));
    assert_eq!(others.uv(1), Some([0.5, 1.0].into()));
    assert!(others.triangles().eq([[0, 1, 2], [1, 0, 2], [2, 1, 0]]));
    assert!(others.lines().eq([[0, 2]]));
    assert!(
        read.scene
            .root_node()
            .material()
            .unwrap()
            .texture()
            .is_some()
    );
    let expected = [
        r#"a.ply:22: the property "weights" of "vertex" is skipped"#,
        r#"a.ply:23: the element "camera" is skipped"#,
        r#"a.ply:3: the texture "oak leaf.png" is missing"#,
    ];
    assert_eq!(warnings(&read), expected);
}

#[test]
fn vertices_with_no_faces_are_points_and_rows_that_are_not_counted_are_a_warning() {
    let read = load("a.ply", ARROW.replace("face 1", "face 0"));
    assert_eq!(geometries(&read.scene)[0].points().len(), 4);
    assert!(warnings(&read)[0].starts_with("a.ply:14: what follows"));
}

#[test]
fn rows_with_nothing_in_them_take_no_time() {
    let text = ARROW.replace("end_", "element void 18446744073709551615\nend_");
    assert_eq!(count_triangles(&load("a.ply", text).scene), 2);
}

#[test]
fn damage_is_an_error_that_names_the_line_and_the_cause() {
    for (from, to, message) in [
        ("ascii", "morse", "2: expected ascii, binary"),
        ("format ascii 1.0", "", "9: the header names no format"),
        ("vertex 4", "vertex -4", "3: expected a whole number"),
        (
            "vertex 4",
            "point 4",
            "9: the header must have one element vertex",
        ),
        ("float y", "real y", "5: expected a type"),
        (
            "float y",
            "float w",
            r#"3: the element "vertex" has no property y"#,
        ),
        ("end_header", "", "10: expected a format, element"),
        (
            "face 1",
            "face 4000000000",
            "14: expected a number, but the file ends",
        ),
        ("4 4 .5", "4 4", "13: the rows do not fit the header"),
        ("2 3\n", "2 2.5\n", "14: expected a vertex index, found 2.5"),
        ("4 0 1", "-4 0 1", "14: expected the length of a list"),
    ] {
        let error = read_error("a.ply", ARROW.replace(from, to));
        assert!(error.starts_with(&format!("a.ply:{message}")), "{error}");
    }
    let error = read_error("a.ply", TEXTURED.replace("6 0 0", "4"));
    assert_eq!(error, "a.ply:27: expected 6 numbers in texcoord, found 4");
}
