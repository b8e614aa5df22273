//! Tests of reading `.osgt`, OSG's current text format.
//!
//! The tests check geometry with [`surfaces_at`], which lists the surfaces that a vertical ray hits
//! as `node/path@height`.

use osgish_core::*;

use crate::{count_triangles, load, read_error, surfaces_at, warnings};

/// A file in the layout that OSG used before format version 112. In that layout, primitive sets
/// have no ids, and arrays have a separate `ArrayID`.
pub(crate) const VERSION_78: &str = r#"#Ascii Scene
#Version 78
#Generator Some Exporter 1.0

osg::Geode {
  UniqueID 1 Name "a \"geode\" {"
  Drawables 2 {
    osg::Geometry {
      UniqueID 2 Name plain
      StateSet TRUE { osg::StateSet { UniqueID 3 BinName "}" } }
      PrimitiveSetList 3 {
        DrawArrays GL_TRIANGLES 0 3
        DrawArraysLength GL_TRIANGLE_STRIP 0 2 { 1 3 }
        DrawElementsUByte GL_LINES 2 { 0 3 }
      }
      VertexData {
        Array TRUE ArrayID 1 Vec3fArray 4 { 0 0 0  1 0 0  0 1 0  1 1 0 }
        Indices FALSE Binding BIND_PER_VERTEX Normalize 0
      }
      TexCoordData 1 { Data {
        Array TRUE ArrayID 2 Vec2fArray 0 { } Indices FALSE Binding BIND_OFF Normalize 0
      } }
    }
    osg::Geometry {
      UniqueID 4 Name indexed
      StateSet TRUE { osg::StateSet { UniqueID 3 } }
      PrimitiveSetList 1 { DrawArrays GL_POLYGON 0 3 }
      VertexData {
        Array TRUE ArrayID 1
        Indices TRUE ArrayID 3 UByteArray 3 { 1 3 2 } Binding BIND_PER_VERTEX Normalize 0
      }
    }
  }
}
"#;

/// The header that OSG 3.6.5 writes. It takes lines 1 to 3.
const HEADER: &str = "#Ascii Scene\n#Version 161\n#Generator OpenSceneGraph 3.6.5\n";

/// The test triangle, with the corners (0, 0, 0), (1, 0, 0) and (0, 1, 0). It uses the ids 90 to 93
/// and spans five lines.
const TRIANGLE: &str = "osg::Geometry { UniqueID 90
  PrimitiveSetList 1 { osg::DrawElementsUShort { UniqueID 91 Mode TRIANGLES vector 3 { 0 1 2 } } }
  VertexArray TRUE { osg::Vec3Array { UniqueID 92
    BufferObject TRUE { osg::VertexBufferObject { UniqueID 93 } }
    Binding BIND_PER_VERTEX vector 3 { 0 0 0  1 0 0  0 1 0 } } } }";

/// Returns an `.osgt` file that contains `nodes`. The first `@` in `nodes` is replaced by the test
/// triangle, and each later `@` by a reference to that triangle.
pub(crate) fn osgt_file(nodes: &str) -> String {
    let body = nodes
        .replacen('@', TRIANGLE, 1)
        .replace('@', "osg::Geometry { UniqueID 90 }");
    format!("{HEADER}{body}")
}

/// Returns a file with a coordinate system, two transforms, a switch, a LOD and a billboard, which
/// all share the test triangle.
pub(super) fn common_nodes() -> String {
    osgt_file(
        r#"osg::CoordinateSystemNode { UniqueID 1 Children 5 {
  osg::MatrixTransform { UniqueID 2 Name "matrix" NodeMask 0x80000001 Children 1 { @ }
    Matrix { 2 0 0 0  0 2 0 0  0 0 2 0  0 0 9 1 } }
  osg::PositionAttitudeTransform { UniqueID 3 Name "parts" Children 1 { @ }
    Position 1 1 7 Attitude 0 0 1 0 Scale 2 2 2 PivotPoint 0 0 1 }
  osg::Switch { UniqueID 4 Name "switch" Children 2 {
    osg::Geode { UniqueID 5 Name "off" Drawables 1 { @ } }
    osg::Geode { UniqueID 6 Name "on" Drawables 1 { @ } } } ValueList 2 { FALSE TRUE } }
  osg::LOD { UniqueID 7 Name "lod" Children 2 { osg::Geode { UniqueID 6 } osg::Geode { UniqueID 5 } }
    CenterMode USER_DEFINED_CENTER UserCenter 1 2 3 4 RangeList 2 { 10 99 0 10 } }
  osg::Billboard { UniqueID 8 Name "billboard" Drawables 1 { @ } Axis 0 0 2 PositionList 1 { 30 0 0 } } }
  EllipsoidModel TRUE { osg::EllipsoidModel { UniqueID 9 RadiusPolar 6e+06 } } }
"#,
    )
}

/// Returns a file with the test triangle below a transform. `elements` lists the 16 numbers of the
/// transform's matrix.
fn transformed_triangle(elements: &str) -> String {
    osgt_file(&format!(
        "osg::MatrixTransform {{ UniqueID 1 Children 1 {{ @ }} Matrix {{ {elements} }} }}"
    ))
}

#[test]
fn the_old_layout_is_read_with_its_shared_and_indexed_arrays() {
    let file = load("old.osgt", VERSION_78);

    let plain = r#"a "geode" {/plain@0"#;
    let indexed = r#"a "geode" {/indexed@0"#;
    assert_eq!(surfaces_at(&file.scene, 0.25, 0.25), [plain]);
    assert_eq!(surfaces_at(&file.scene, 0.75, 0.75), [plain, indexed]);
    assert_eq!(file.warnings, []);
}

#[test]
fn from_version_97_a_primitive_set_in_the_old_layout_has_an_instance_count() {
    let mut text = VERSION_78.replace("#Version 78", "#Version 100");
    for mode in [
        "GL_TRIANGLES",
        "GL_TRIANGLE_STRIP",
        "GL_LINES",
        "GL_POLYGON",
    ] {
        text = text.replace(mode, &format!("{mode} 0"));
    }

    let scene = load("a.osgt", text).scene;

    assert_eq!(count_triangles(&scene), 3);
}

#[test]
fn the_common_nodes_are_read_and_shared_nodes_stay_shared() {
    let file = load("a.osgt", common_nodes());

    assert_eq!(file.warnings, []);
    assert_eq!(file.scene.node_count(), 9);
    let expected = ["matrix@9", "parts@5", "switch/on@0", "lod/off@0"];
    assert_eq!(surfaces_at(&file.scene, 0.3, 0.4), expected);

    let root = file.scene.root_node();
    let ellipsoid = root.coordinate_system().unwrap().ellipsoid();
    assert_eq!(ellipsoid, Ellipsoid::new(6_378_137.0, 6e6));

    let matrix_transform = root.child(0).unwrap();
    assert_eq!(matrix_transform.mask().bits(), 0x8000_0001);

    let lod_sphere = root.child(3).unwrap().bounding_sphere().unwrap();
    assert_eq!(lod_sphere.center, Point3::new(1.0, 2.0, 3.0));
    assert_eq!(lod_sphere.radius, 4.0);

    let NodeKind::Billboard(billboard) = root.child(4).unwrap().kind() else {
        panic!("{}", root.tree());
    };
    assert_eq!(billboard.position(0).x, 30.0);
    assert_eq!(billboard.axis().z, 1.0);
}

#[test]
fn skipping_a_child_of_a_switch_also_drops_the_value_for_that_child() {
    let text = osgt_file(
        "osg::Switch { UniqueID 1 Children 3 {
           my::Thing { UniqueID 2 Inner TRUE { osg::Geode { UniqueID 3 } } } osg::Geode { UniqueID 3 } @
         } ValueList 3 { FALSE FALSE TRUE } }",
    );

    let file = load("a.osgt", text);

    assert_eq!(count_triangles(&file.scene), 1);
    let expected =
        [r#"a.osgt:5: an object of class "my::Thing" is skipped, with everything in it"#];
    assert_eq!(warnings(&file), expected);
}

#[test]
fn a_field_out_of_order_is_read_and_an_unknown_field_gives_a_warning() {
    let group = "osg::Group { UniqueID 1 Colour 1 { Name x } 2 Children 1 { @ } Name late }";

    let file = load("a.osgt", osgt_file(group));

    assert_eq!(surfaces_at(&file.scene, 0.25, 0.25), ["late@0"]);
    assert_eq!(
        warnings(&file),
        [r#"a.osgt:4: the field "Colour" is skipped"#]
    );
}

#[test]
fn rounding_errors_in_the_projective_part_of_a_matrix_are_ignored() {
    let text = transformed_triangle("1 0 0 1e-9  0 1 0 0  0 0 1 0  0 0 0 0.99999994");

    let file = load("a.osgt", text);

    assert_eq!(count_triangles(&file.scene), 1);
    assert_eq!(file.warnings, []);
}

#[test]
fn a_singular_matrix_hides_its_children_and_gives_a_warning() {
    let text = transformed_triangle("1 0 0 0  0 0 0 0  0 0 1 0  0 0 0 1");

    let file = load("a.osgt", text);

    assert_eq!(count_triangles(&file.scene), 0);
    assert!(warnings(&file)[0].contains("a matrix is singular"));
}

#[test]
fn indices_of_every_type_give_the_same_triangles_and_overflow_is_an_error() {
    for (index_type, max_index) in [("UByte", 255), ("UShort", 65_535), ("UInt", u32::MAX)] {
        let with_last_index = |last_index: u64| {
            let indices = format!("vector 6 {{ 2 1 0  0 1 {last_index} }}");
            osgt_file("@")
                .replace("UShort", index_type)
                .replace("vector 3 { 0 1 2 }", &indices)
        };

        let scene = load("a.osgt", with_last_index(2)).scene;
        let geometry = scene.root_node().geometry().unwrap();
        let corners = |triangle| -> Vec<_> {
            geometry
                .primitive(PrimitiveKind::Triangle, triangle)
                .unwrap()
                .collect()
        };
        assert_eq!(corners(0), [2, 1, 0], "{index_type}");
        assert_eq!(corners(1), [0, 1, 2], "{index_type}");

        // If this index wrapped around, it would become the valid index 2.
        let message = read_error("a.osgt", with_last_index(u64::from(max_index) + 3));
        assert!(
            message.starts_with("a.osgt:5: expected a whole number"),
            "{message}"
        );
    }
}

#[test]
fn a_syntax_error_gives_the_line_and_the_cause() {
    let cases = [
        (
            "{ 0 1 2 }",
            "{ 0 1 -2 }",
            r#"a.osgt:5: expected a whole number from 0 to 65535, found "-2""#,
        ),
        (
            "VERTEX vector 3",
            "VERTEX vector 2000000000",
            r#"a.osgt:8: expected a number, found "}""#,
        ),
        (
            "VERTEX vector 3",
            "VERTEX vector 2",
            r#"a.osgt:8: expected }, found "0""#,
        ),
        (
            "UniqueID 92",
            "UniqueID 90",
            "a.osgt:6: an object contains itself",
        ),
        (
            "0 1 0 } } } }",
            "0 1 0 } } } } }",
            r#"a.osgt:8: expected the end of the file after the scene, found "}""#,
        ),
        (
            "0 1 0 } } } }",
            "0 1 0 } } }",
            "a.osgt:8: expected a field or a closing brace, but the file ends here",
        ),
    ];
    for (original, replacement, expected) in cases {
        let text = osgt_file("@").replace(original, replacement);
        assert_eq!(read_error("a.osgt", text), expected);
    }
}

#[test]
fn nesting_is_read_up_to_the_limit_and_rejected_beyond_it() {
    let nested_groups = |depth: usize| {
        let openings: String = (0..depth)
            .map(|id| format!("osg::Group {{ UniqueID {id} Children 1 {{\n"))
            .collect();
        let closings = " } }".repeat(depth);
        osgt_file(&format!("{openings}NULL{closings}"))
    };

    assert_eq!(
        load("a.osgt", nested_groups(10_000)).scene.node_count(),
        10_000
    );
    assert_eq!(
        read_error("a.osgt", nested_groups(10_001)),
        "a.osgt:10004: objects are nested more than 10000 deep"
    );
}

#[test]
fn a_graph_that_doubles_at_each_level_is_rejected_even_if_switched_off() {
    let mut graph = "osg::Group { UniqueID 99 Children 1 { @ } }".to_owned();
    for id in 100..140 {
        let reference = format!("osg::Group {{ UniqueID {} }}", id - 1);
        graph = format!("osg::Group {{ UniqueID {id} Children 2 {{ {graph} {reference} }} }}");
    }
    let switched_off =
        format!("osg::Switch {{ UniqueID 1 Children 1 {{ {graph} }} ValueList 1 {{ FALSE }} }}");

    for root in [graph, switched_off] {
        assert!(read_error("a.osgt", osgt_file(&root)).contains("too many instances"));
    }
}

#[test]
fn a_huge_vertex_count_in_draw_arrays_gives_a_warning() {
    let text = VERSION_78.replace("GL_TRIANGLES 0 3", "GL_TRIANGLES 0 2000000000");

    let file = load("a.osgt", text);

    assert!(warnings(&file)[0].contains("past the last vertex"));
}

#[test]
fn a_geometry_that_draws_a_long_array_thousands_of_times_is_rejected() {
    let primitive_sets = "DrawArrays TRIANGLES 0 9000 ".repeat(9000);
    let vertices = "0 0 0 ".repeat(9000);
    let text =
        format!("Geometry {{ PrimitiveSets {{ {primitive_sets} }} VertexArray {{ {vertices} }} }}");

    assert!(read_error("a.osg", text).contains("too many vertices"));
}

#[test]
fn hand_written_node_masks_and_windows_spellings_of_nan_are_accepted() {
    let normals = "NormalArray TRUE { osg::Vec3Array { UniqueID 9 \
                   vector 3 { -1.#IND 1.#QNAN -nan(ind) 0 0 1 0 0 1 } } }";
    let text = osgt_file("osg::Projection { UniqueID 1 NodeMask -1 Children 1 { @ } }").replace(
        "osg::Geometry { UniqueID 90",
        &format!("osgAnimation::MorphGeometry {{ UniqueID 90 NodeMask 0XF {normals}"),
    );

    let file = load("a.osgt", text);

    assert_eq!(surfaces_at(&file.scene, 0.25, 0.25), ["@0"]);
    assert!(warnings(&file)[0].contains("normals are skipped, since there are too few"));
}

#[test]
fn a_long_array_is_read_exactly_and_its_lines_are_counted_with_any_line_ending() {
    let numbers = [
        "0.1",
        "-12345.678",
        "1e-5",
        "+3",
        ".5",
        "0.10000000149011612",
        "16777217",
    ];
    let tokens: Vec<&str> = numbers.into_iter().cycle().take(30_000).collect();
    let expected: Vec<f64> = tokens
        .iter()
        .map(|token| f64::from(token.parse::<f32>().unwrap()))
        .collect();

    for line_ending in ["\n", "\r\n", "\r"] {
        // Give the test geometry 10,000 vertices, and a second primitive set that draws them all.
        let separator = format!(" \t{line_ending}");
        let array = format!("vector 10000 {{ {} }}", tokens.join(&separator));
        let text = osgt_file("@")
            .replace("vector 3 { 0 0 0  1 0 0  0 1 0 }", &array)
            .replace(
                "UShort { UniqueID 91 Mode TRIANGLES vector 3 { 0 1 2 }",
                "UShort { UniqueID 91 }  osg::DrawArrays { UniqueID 1 Count 10000",
            )
            .replace("PrimitiveSetList 1", "PrimitiveSetList 2");

        let scene = load("a", &text).scene;
        let geometry = scene.root_node().geometry().unwrap();
        let coordinates = geometry.vertices().flat_map(<[f64; 3]>::from);
        assert!(coordinates.eq(expected.iter().copied()));

        // The error for an extra brace at the end shows the number of the last line.
        let message = read_error("a", text + " }");
        assert!(message.starts_with("a:30007: "), "{line_ending:?}");
    }
}
