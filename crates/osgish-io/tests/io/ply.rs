//! Tests of the PLY reader.

use osgish_core::Vector3;

use crate::obj::geometries;
use crate::{count_triangles, load, read_error, surfaces_at, warnings};

/// An ASCII file with one concave face, shaped like an arrowhead, at height 0.5.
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

/// An ASCII file with faces, triangle strips, an edge, vertex attributes and a missing texture.
///
/// The reader does not support its `weights` property or its `camera` element.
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

#[derive(Clone, Copy)]
enum ByteOrder {
    Little,
    Big,
}

/// Returns a binary file with one triangle at height 0.1. Each coordinate has a different type.
fn binary_triangle(byte_order: ByteOrder, newline: &str) -> Vec<u8> {
    let order_name = match byte_order {
        ByteOrder::Little => "little",
        ByteOrder::Big => "big",
    };
    let header = format!(
        "ply\nformat binary_{order_name}_endian 1.0\nelement vertex 3\nproperty double z\n\
         property short x\nproperty float y\nelement face 1\n\
         property list ushort uint vertex_indices\nend_header\n"
    );
    let mut bytes = header.replace('\n', newline).into_bytes();

    let mut push_number = |little_endian: &[u8]| match byte_order {
        ByteOrder::Little => bytes.extend(little_endian),
        ByteOrder::Big => bytes.extend(little_endian.iter().rev()),
    };
    for (x, y) in [(-2_i16, 0_f32), (2, 0.0), (0, 2.0)] {
        push_number(&0.1_f64.to_le_bytes());
        push_number(&x.to_le_bytes());
        push_number(&y.to_le_bytes());
    }
    push_number(&3_u16.to_le_bytes());
    for index in 0..3_u32 {
        push_number(&index.to_le_bytes());
    }
    bytes
}

fn binary_specimens() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("little.ply", binary_triangle(ByteOrder::Little, "\n")),
        ("big.ply", binary_triangle(ByteOrder::Big, "\r\n")),
    ]
}

/// Returns small valid PLY files, with their names.
pub(crate) fn specimens() -> Vec<(&'static str, Vec<u8>)> {
    let mut specimens = binary_specimens();
    specimens.push(("arrow.ply", ARROW.into()));
    specimens.push(("textured.ply", TEXTURED.into()));
    specimens
}

#[test]
fn binary_numbers_of_any_type_and_byte_order_are_read_exactly() {
    for (name, bytes) in binary_specimens() {
        let scene = load(name, bytes).scene;

        assert_eq!(
            geometries(&scene)[0].vertex(0),
            Some([-2.0, 0.0, 0.1].into())
        );
        assert_eq!(surfaces_at(&scene, 0.0, 1.0), ["@0.1"]);
    }
}

#[test]
fn a_truncated_binary_file_is_an_error_that_gives_the_byte_offset() {
    for (name, bytes) in binary_specimens() {
        let message = read_error(name, &bytes[..bytes.len() - 1]);

        let last_number = bytes.len() - 4;
        let expected = format!("byte {last_number}: expected a number, but the file ends");
        assert!(message.contains(&expected));
    }
}

#[test]
fn a_concave_face_is_read_with_any_line_ending_and_a_non_utf8_comment() {
    for newline in ["\n", "\r\n", "\r"] {
        let text = ARROW.replace('\n', newline);
        let after_magic = text.strip_prefix("ply").unwrap();
        let bytes = [b"ply\ncomment caf\xe9", after_magic.as_bytes()].concat();

        let scene = load("a", bytes).scene;

        // The first point is inside the arrowhead, and the second is in its notch.
        assert_eq!(surfaces_at(&scene, 3.5, 1.0), ["@0.5"]);
        assert!(surfaces_at(&scene, 2.0, 1.5).is_empty());
    }
}

#[test]
fn attributes_strips_and_edges_are_read_and_unsupported_data_gives_warnings() {
    let file = load("a.ply", TEXTURED);

    let [faces, strips_and_edges] = geometries(&file.scene)[..] else {
        panic!("expected two geometries");
    };
    assert_eq!(faces.uv(4), Some([0.25, 0.75].into()));
    assert_eq!(faces.color(4), Some([0.0, 1.0, 0.0, 1.0]));
    assert_eq!(faces.normal(4), Some(Vector3::z()));
    assert_eq!(strips_and_edges.uv(1), Some([0.5, 1.0].into()));
    assert!(
        strips_and_edges
            .triangles()
            .eq([[0, 1, 2], [1, 0, 2], [2, 1, 0]])
    );
    assert!(strips_and_edges.lines().eq([[0, 2]]));

    let material = file.scene.root_node().material().unwrap();
    assert!(material.texture().is_some());

    let expected = [
        r#"a.ply:22: the property "weights" of "vertex" is skipped"#,
        r#"a.ply:23: the element "camera" is skipped"#,
        r#"a.ply:3: the texture "oak leaf.png" is missing"#,
    ];
    assert_eq!(warnings(&file), expected);
}

#[test]
fn vertices_without_faces_become_points_and_undeclared_rows_give_a_warning() {
    let file = load("a.ply", ARROW.replace("face 1", "face 0"));

    assert_eq!(geometries(&file.scene)[0].points().len(), 4);
    assert!(warnings(&file)[0].starts_with("a.ply:14: the file has more data than its header"));
}

#[test]
fn a_huge_count_of_elements_without_properties_does_not_hang_the_reader() {
    let text = ARROW.replace("end_", "element void 18446744073709551615\nend_");

    assert_eq!(count_triangles(&load("a.ply", text).scene), 2);
}

#[test]
fn a_damaged_file_is_an_error_that_names_the_line_and_the_cause() {
    for (valid, damaged, cause) in [
        ("ascii", "morse", "2: expected ascii, binary"),
        ("format ascii 1.0", "", "9: the header has no format line"),
        ("vertex 4", "vertex -4", "3: expected a whole number"),
        (
            "vertex 4",
            "point 4",
            "9: the header must have exactly one `element vertex` line",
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
        let message = read_error("a.ply", ARROW.replace(valid, damaged));
        assert!(message.starts_with(&format!("a.ply:{cause}")), "{message}");
    }
}

#[test]
fn a_face_with_too_few_texture_coordinates_is_an_error() {
    let message = read_error("a.ply", TEXTURED.replace("6 0 0", "4"));

    assert_eq!(message, "a.ply:27: expected 6 numbers in texcoord, found 4");
}
