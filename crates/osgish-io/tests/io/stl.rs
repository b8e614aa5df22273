//! Tests of the STL reader.

use crate::obj::geometries;
use crate::{count_triangles, load, read_error, surfaces_at, warnings};

/// An ASCII file with two solids of one facet each, at heights 0.1 and 3.
pub(crate) const TWO_SOLIDS: &str = "solid\tground floor
facet normal 0 0 1
 outer loop
  vertex 0 0 0.1
  vertex 1 0 0.1
  vertex 0 1 0.1
 endloop
endfacet
endsolid ground floor
SOLID roof
Facet Normal -1.#IND 0 0 Outer Loop Vertex 0 0 3 Vertex 1 0 3 Vertex 0 1 3e0 EndLoop EndFacet
ENDSOLID
";

/// The size of a binary file's header, which is followed by the facet count.
const HEADER_BYTES: usize = 80;

/// Returns a binary file with one facet for each entry of `colors`, at heights 0, 1 and so on.
fn binary_stl(header: &[u8], colors: &[u16]) -> Vec<u8> {
    let mut bytes = header.to_vec();
    bytes.resize(HEADER_BYTES, b' ');
    bytes.extend((colors.len() as u32).to_le_bytes());

    for (index, color) in colors.iter().enumerate() {
        let z = index as f32;
        let normal = [0.0, 0.0, 1.0];
        let facet = [normal, [0.0, 0.0, z], [1.0, 0.0, z], [0.0, 1.0, z]];
        for value in facet.as_flattened() {
            bytes.extend(value.to_le_bytes());
        }
        bytes.extend(color.to_le_bytes());
    }
    bytes
}

/// Returns a white and a blue facet in VisCAM's colour convention.
///
/// Each facet ends with a 16-bit value. The value's top bit is set if the facet has a colour, and
/// the lowest five bits hold the blue component.
fn viscam_colors() -> Vec<u8> {
    binary_stl(b"solid", &[0, 0x801f])
}

/// Returns a green and a red facet in Materialise's colour convention.
///
/// Each facet ends with a 16-bit value. The value's top bit is set if the facet uses the header's
/// colour, and the lowest five bits hold the red component.
fn materialise_colors() -> Vec<u8> {
    binary_stl(b"COLOR=\0\xff\0\xff", &[0x8000, 0x1f])
}

/// Returns small valid STL files, with their names.
pub(crate) fn specimens() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("text.stl", TWO_SOLIDS.into()),
        ("viscam.stl", viscam_colors()),
        ("materialise.stl", materialise_colors()),
    ]
}

#[test]
fn each_solid_becomes_a_named_node_with_full_precision() {
    let scene = load("a", TWO_SOLIDS).scene;

    // `surfaces_at` lists the surfaces over a point as `name@height`, highest first.
    assert_eq!(
        surfaces_at(&scene, 0.25, 0.25),
        ["roof@3", "ground floor@0.1"]
    );
    assert_eq!(geometries(&scene)[0].vertex(0).unwrap().z, 0.1);
}

#[test]
fn binary_facet_colors_are_read_in_both_conventions() {
    let white = Some([1.0, 1.0, 1.0, 1.0]);
    let red = Some([1.0, 0.0, 0.0, 1.0]);
    let green = Some([0.0, 1.0, 0.0, 1.0]);
    let blue = Some([0.0, 0.0, 1.0, 1.0]);

    for (name, bytes, facet_colors) in [
        ("viscam.stl", viscam_colors(), [white, blue]),
        ("materialise.stl", materialise_colors(), [green, red]),
    ] {
        let scene = load(name, bytes).scene;

        assert_eq!(surfaces_at(&scene, 0.25, 0.25), ["@1", "@0"]);
        let mesh = geometries(&scene)[0];
        assert_eq!([mesh.color(0), mesh.color(3)], facet_colors);
    }
}

#[test]
fn a_binary_file_without_facet_colors_has_no_vertex_colors() {
    let scene = load("a.stl", binary_stl(b"", &[0])).scene;

    assert_eq!(geometries(&scene)[0].color(0), None);
}

#[test]
fn a_damaged_file_is_an_error_that_names_the_byte_or_the_line() {
    let binary = binary_stl(b"", &[0, 0]);
    let mut huge_facet_count = binary.clone();
    huge_facet_count[HEADER_BYTES..HEADER_BYTES + 4].fill(0xff);
    let damaged_text = |valid, damaged| TWO_SOLIDS.replace(valid, damaged).into_bytes();

    for (bytes, message) in [
        (binary[..82].into(), ": byte 0: the file ends in its header"),
        (
            binary[..150].into(),
            ": byte 134: the file ends in facet 2 of 2",
        ),
        (
            huge_facet_count,
            ": byte 184: the file ends in facet 3 of 4294967295",
        ),
        (
            damaged_text("ENDSOLID", ""),
            ":11: expected facet or endsolid, but the file ends here",
        ),
        (
            damaged_text("endloop", "vertex"),
            r#":8: expected a number, found "endfacet""#,
        ),
        (
            damaged_text("0.1", "0,1"),
            r#":4: expected a number, found "0,1""#,
        ),
    ] {
        assert_eq!(read_error("a.stl", bytes), format!("a.stl{message}"));
    }
}

#[test]
fn facets_beyond_the_declared_count_are_skipped_with_a_warning() {
    let mut bytes = binary_stl(b"", &[0, 0]);
    // Lower the facet count from 2 to 1.
    bytes[HEADER_BYTES] = 1;

    let file = load("a.stl", bytes);

    assert_eq!(count_triangles(&file.scene), 1);
    assert!(warnings(&file)[0].starts_with("a.stl: byte 134: the header's facet count is 1;"));
}

#[test]
fn end_keywords_can_be_two_words_and_a_facet_can_be_a_polygon() {
    let text = TWO_SOLIDS
        .replace("end", "end ")
        .replace("1 0 0.1", "1 0 0.1 vertex 1 1 0.1");

    let file = load("a.stl", text);

    assert_eq!(count_triangles(&file.scene), 3);
    assert_eq!(file.warnings, []);
    assert_eq!(surfaces_at(&file.scene, 0.9, 0.8), ["ground floor@0.1"]);
}

#[test]
fn only_the_facet_with_a_non_finite_vertex_is_skipped() {
    let mut bytes = binary_stl(b"", &[0, 0]);
    // Set the x coordinate of the first vertex to NaN.
    bytes[96..100].fill(0xFF);

    let file = load("a.stl", bytes);

    assert_eq!(count_triangles(&file.scene), 1);
    assert!(warnings(&file)[0].contains("not a finite number"));
}
