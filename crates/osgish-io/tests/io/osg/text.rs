use osgish_core::*;

use crate::{count_triangles, load, read_error, surfaces_at, warnings};

/// The layout before version 112: primitive sets without ids, and arrays with their own.
pub(crate) const OLD: &str = r#"#Ascii Scene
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

const HEADER: &str = "#Ascii Scene\n#Version 161\n#Generator OpenSceneGraph 3.6.5\n";

/// The triangle (0,0,0) (1,0,0) (0,1,0), with the id 90. It takes lines 1 to 5.
const TRIANGLE: &str = "osg::Geometry { UniqueID 90
  PrimitiveSetList 1 { osg::DrawElementsUShort { UniqueID 91 Mode TRIANGLES vector 3 { 0 1 2 } } }
  VertexArray TRUE { osg::Vec3Array { UniqueID 92
    BufferObject TRUE { osg::VertexBufferObject { UniqueID 93 } }
    Binding BIND_PER_VERTEX vector 3 { 0 0 0  1 0 0  0 1 0 } } } }";

/// A file in which the first `@` is that triangle, and each later one the same again.
pub(crate) fn osgt_file(nodes: &str) -> String {
    HEADER.to_owned()
        + &nodes
            .replacen('@', TRIANGLE, 1)
            .replace('@', "osg::Geometry { UniqueID 90 }")
}

pub(crate) fn every_kind() -> String {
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

#[test]
fn the_old_layout_is_read_with_its_shared_and_indexed_arrays() {
    let read = load("old.osgt", OLD);
    assert_eq!(
        surfaces_at(&read.scene, 0.25, 0.25),
        [r#"a "geode" {/plain@0"#]
    );
    assert_eq!(
        surfaces_at(&read.scene, 0.75, 0.75),
        [r#"a "geode" {/plain@0"#, r#"a "geode" {/indexed@0"#]
    );
    assert_eq!(warnings(&read), [""; 0]);
}

#[test]
fn from_version_97_an_old_primitive_set_has_a_count_of_instances() {
    let mut text = OLD.replace("#Version 78", "#Version 100");
    for mode in [
        "GL_TRIANGLES",
        "GL_TRIANGLE_STRIP",
        "GL_LINES",
        "GL_POLYGON",
    ] {
        text = text.replace(mode, &format!("{mode} 0"));
    }
    assert_eq!(count_triangles(&load("a.osgt", text).scene), 3);
}

#[test]
fn every_kind_of_node_is_read_and_sharing_is_kept() {
    let read = load("a.osgt", every_kind());
    assert_eq!((warnings(&read), read.scene.node_count()), (vec![], 9));
    assert_eq!(
        surfaces_at(&read.scene, 0.3, 0.4),
        ["matrix@9", "parts@5", "switch/on@0", "lod/off@0"]
    );

    let root = read.scene.root_node();
    let nodes: Vec<_> = root.children().collect();
    assert_eq!(nodes[0].mask().bits(), 0x8000_0001);
    assert_eq!(
        nodes[3].bounding_sphere(),
        Some(BoundingSphere {
            center: Point3::new(1.0, 2.0, 3.0),
            radius: 4.0
        })
    );
    assert!(
        matches!(nodes[4].kind(), NodeKind::Billboard(b) if b.position(0).x == 30.0 && b.axis().z == 1.0)
    );
    assert!(
        matches!(root.kind(), NodeKind::CoordinateSystem(s) if s.ellipsoid() == Ellipsoid::new(6_378_137.0, 6e6))
    );
}

#[test]
fn a_skipped_child_takes_its_flag_with_it() {
    let read = load("a.osgt", osgt_file(
        "osg::Switch { UniqueID 1 Children 3 {
           my::Thing { UniqueID 2 Inner TRUE { osg::Geode { UniqueID 3 } } } osg::Geode { UniqueID 3 } @
         } ValueList 3 { FALSE FALSE TRUE } }",
    ));
    assert_eq!(count_triangles(&read.scene), 1);
    let expected = [r#"a.osgt:5: an object of class "my::Thing" is skipped, with all in it"#];
    assert_eq!(warnings(&read), expected);
}

#[test]
fn a_field_out_of_order_is_read_and_an_unknown_one_is_warned_of() {
    let read = load(
        "a.osgt",
        osgt_file("osg::Group { UniqueID 1 Colour 1 { Name x } 2 Children 1 { @ } Name late }"),
    );
    assert_eq!(surfaces_at(&read.scene, 0.25, 0.25), ["late@0"]);
    assert_eq!(
        warnings(&read),
        [r#"a.osgt:4: the field "Colour" is skipped"#]
    );
}

#[test]
fn noise_in_a_matrixs_last_row_is_cleared_and_a_singular_matrix_is_warned_of() {
    let under = |numbers| {
        load(
            "a.osgt",
            osgt_file(&format!(
                "osg::MatrixTransform {{ UniqueID 1 Children 1 {{ @ }} Matrix {{ {numbers} }} }}"
            )),
        )
    };
    let noisy = under("1 0 0 1e-9  0 1 0 0  0 0 1 0  0 0 0 0.99999994");
    assert_eq!(
        (count_triangles(&noisy.scene), noisy.warnings.len()),
        (1, 0)
    );
    let flat = under("1 0 0 0  0 0 0 0  0 0 1 0  0 0 0 1");
    assert!(count_triangles(&flat.scene) == 0 && warnings(&flat)[0].contains("invertible"));
}

#[test]
fn indices_of_every_width_give_the_same_triangles_and_none_wraps_round() {
    for (width, most) in [("UByte", 255), ("UShort", 65_535), ("UInt", u32::MAX)] {
        let with = |last: u64| {
            let indices = format!("vector 6 {{ 2 1 0  0 1 {last} }}");
            (osgt_file("@").replace("UShort", width)).replace("vector 3 { 0 1 2 }", &indices)
        };
        let scene = load("a.osgt", with(2)).scene;
        let geometry = scene.root_node().geometry().unwrap();
        let corners = |at| Vec::from_iter(geometry.primitive(PrimitiveKind::Triangle, at).unwrap());
        assert_eq!([0, 1].map(corners), [[2, 1, 0], [0, 1, 2]], "{width}");
        let message = read_error("a.osgt", with(u64::from(most) + 3));
        assert!(
            message.starts_with("a.osgt:5: expected a whole number"),
            "{message}"
        );
    }
}

#[test]
fn damage_is_an_error_that_names_the_line_and_the_cause() {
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
    for (sound, damaged, message) in cases {
        assert_eq!(
            read_error("a.osgt", osgt_file("@").replace(sound, damaged)),
            message
        );
    }
}

#[test]
fn nesting_is_read_up_to_its_limit_and_refused_beyond() {
    let nested = |depth: usize| {
        let groups: String = (0..depth)
            .map(|id| format!("osg::Group {{ UniqueID {id} Children 1 {{\n"))
            .collect();
        osgt_file(&(groups + "NULL" + &" } }".repeat(depth)))
    };
    assert_eq!(load("a.osgt", nested(10_000)).scene.node_count(), 10_000);
    assert_eq!(
        read_error("a.osgt", nested(10_001)),
        "a.osgt:10004: objects are nested more than 10000 deep"
    );
}

#[test]
fn a_small_file_cannot_unfold_into_a_huge_scene() {
    let doubled = (100..140).fold("osg::Group { UniqueID 99 Children 1 { @ } }".to_owned(), |inner, id| {
        format!("osg::Group {{ UniqueID {id} Children 2 {{ {inner} osg::Group {{ UniqueID {} }} }} }}", id - 1)
    });
    assert!(read_error("a.osgt", osgt_file(&doubled)).contains("too many instances"));
    let switched_off =
        format!("osg::Switch {{ UniqueID 1 Children 1 {{ {doubled} }} ValueList 1 {{ FALSE }} }}");
    assert!(read_error("a.osgt", osgt_file(&switched_off)).contains("too many instances"));
    let endless = OLD.replace("GL_TRIANGLES 0 3", "GL_TRIANGLES 0 2000000000");
    assert!(warnings(&load("a.osgt", endless))[0].contains("past the last vertex"));
    let runs = "DrawArrays TRIANGLES 0 9000 ".repeat(9000);
    let repeated = format!(
        "Geometry {{ PrimitiveSets {{ {runs} }} VertexArray {{ {} }} }}",
        "0 0 0 ".repeat(9000)
    );
    assert!(read_error("a.osg", repeated).contains("too many vertices"));
}

#[test]
fn what_people_and_windows_write_is_read() {
    let normals = "NormalArray TRUE { osg::Vec3Array { UniqueID 9 vector 3 { -1.#IND 1.#QNAN -nan(ind) 0 0 1 0 0 1 } } }";
    let text = osgt_file("osg::Projection { UniqueID 1 NodeMask -1 Children 1 { @ } }").replace(
        "osg::Geometry { UniqueID 90",
        &format!("osgAnimation::MorphGeometry {{ UniqueID 90 NodeMask 0XF {normals}"),
    );
    let read = load("a.osgt", text);
    assert_eq!(surfaces_at(&read.scene, 0.25, 0.25), ["@0"]);
    assert!(warnings(&read)[0].contains("normals that are too few or not finite"));
}

#[test]
fn a_long_array_is_read_whole_and_its_lines_are_counted() {
    let numbers = [
        "0.1",
        "-12345.678",
        "1e-5",
        "+3",
        ".5",
        "0.10000000149011612",
        "16777217",
    ];
    let words = Vec::from_iter(numbers.into_iter().cycle().take(30_000));
    for end in ["\n", "\r\n", "\r"] {
        let array = format!("vector 10000 {{ {} }}", words.join(&format!(" \t{end}")));
        let text = osgt_file("@")
            .replace("vector 3 { 0 0 0  1 0 0  0 1 0 }", &array)
            .replace(
                "UShort { UniqueID 91 Mode TRIANGLES vector 3 { 0 1 2 }",
                "UShort { UniqueID 91 }  osg::DrawArrays { UniqueID 1 Count 10000",
            )
            .replace("PrimitiveSetList 1", "PrimitiveSetList 2");
        let scene = load("a", &text).scene;
        let read = scene
            .root_node()
            .geometry()
            .unwrap()
            .vertices()
            .flat_map(<[f64; 3]>::from);
        assert!(
            read.eq(words
                .iter()
                .map(|word| f64::from(word.parse::<f32>().unwrap())))
        );
        assert!(
            read_error("a", text + " }").starts_with("a:30007: "),
            "{end:?}"
        );
    }
}
