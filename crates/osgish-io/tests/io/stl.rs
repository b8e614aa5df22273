//! STL.

use crate::obj::geometries;
use crate::{count_triangles, load, read_error, surfaces_at, warnings};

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

/// A facet for each colour, at heights 0, 1 and so on.
fn binary(title: &[u8], colors: &[u16]) -> Vec<u8> {
    let mut bytes = title.to_vec();
    bytes.resize(80, b' ');
    bytes.extend((colors.len() as u32).to_le_bytes());
    for (z, color) in (0_u8..).map(f32::from).zip(colors) {
        let numbers = [0.0, 0.0, 1.0, 0.0, 0.0, z, 1.0, 0.0, z, 0.0, 1.0, z];
        bytes.extend(numbers.map(f32::to_le_bytes).as_flattened());
        bytes.extend(color.to_le_bytes());
    }
    bytes
}

pub(crate) fn specimens() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("text.stl", TWO_SOLIDS.into()),
        ("viscam.stl", binary(b"solid", &[0, 0x801f])),
        (
            "materialise.stl",
            binary(b"COLOR=\0\xff\0\xff", &[0x8000, 0x1f]),
        ),
    ]
}

#[test]
fn each_solid_is_a_named_node_with_every_digit() {
    let scene = load("a", TWO_SOLIDS).scene;
    assert_eq!(
        surfaces_at(&scene, 0.25, 0.25),
        ["roof@3", "ground floor@0.1"]
    );
    assert_eq!(geometries(&scene)[0].vertex(0).unwrap().z, 0.1);
}

#[test]
fn binary_facets_have_colours_in_either_convention() {
    let [white, red, green, blue] = [[1, 1, 1], [1, 0, 0], [0, 1, 0], [0, 0, 1]]
        .map(|[r, g, b]| Some([r, g, b, 1].map(f64::from)));
    for ((name, bytes), colors) in specimens()[1..].iter().zip([[white, blue], [green, red]]) {
        let scene = load(name, bytes).scene;
        assert_eq!(surfaces_at(&scene, 0.25, 0.25), ["@1", "@0"]);
        assert_eq!([0, 3].map(|at| geometries(&scene)[0].color(at)), colors);
    }
    let plain = load("a.stl", binary(b"", &[0])).scene;
    assert_eq!(geometries(&plain)[0].color(0), None);
}

#[test]
fn damage_is_an_error_that_names_the_place() {
    let whole = binary(b"", &[0, 0]);
    let with = |at: usize| [&whole[..at], &[0xff; 4], &whole[at + 4..]].concat();
    let text = |from, to| TWO_SOLIDS.replace(from, to).into_bytes();
    for (bytes, message) in [
        (whole[..82].into(), ": byte 0: the file ends in its header"),
        (
            whole[..150].into(),
            ": byte 134: the file ends in facet 2 of 2",
        ),
        (
            with(80),
            ": byte 184: the file ends in facet 3 of 4294967295",
        ),
        (
            text("ENDSOLID", ""),
            ":11: expected facet or endsolid, but the file ends here",
        ),
        (
            text("endloop", "vertex"),
            r#":8: expected a number, found "endfacet""#,
        ),
        (text("0.1", "0,1"), r#":4: expected a number, found "0,1""#),
    ] {
        assert_eq!(read_error("a.stl", bytes), format!("a.stl{message}"));
    }
}

#[test]
fn facets_that_are_not_counted_are_a_warning() {
    let mut bytes = binary(b"", &[0, 0]);
    bytes[80] = 1;
    let read = load("a.stl", bytes);
    assert_eq!(count_triangles(&read.scene), 1);
    assert!(warnings(&read)[0].starts_with("a.stl: byte 134: what follows"));
}

#[test]
fn ends_may_be_two_words_and_a_facet_may_be_a_polygon() {
    let text = TWO_SOLIDS
        .replace("end", "end ")
        .replace("1 0 0.1", "1 0 0.1 vertex 1 1 0.1");
    let read = load("a.stl", text);
    assert_eq!((count_triangles(&read.scene), warnings(&read)), (3, vec![]));
    assert_eq!(surfaces_at(&read.scene, 0.9, 0.8), ["ground floor@0.1"]);
}

#[test]
fn a_corner_that_is_not_finite_costs_only_its_facet() {
    let mut bytes = binary(b"", &[0, 0]);
    bytes[96..100].fill(0xFF);
    let read = load("a.stl", bytes);
    assert_eq!(count_triangles(&read.scene), 1);
    assert!(warnings(&read)[0].contains("not a finite number"));
}
