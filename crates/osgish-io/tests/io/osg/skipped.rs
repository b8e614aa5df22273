//! Tests of references to objects that are defined inside an object of an unknown class.
//!
//! The text readers skip the unknown object. When a later object refers to a definition inside the
//! skipped text, the reader goes back and parses that definition. In these tests, the unknown class
//! is `my::Thing`, and `osgt_file` replaces each `@` with one shared triangle.

use super::text::osgt_file;
use crate::{load, read_error, surfaces_at, warnings};

/// Returns a file in which `my::Thing` defines a transform, a geode, a triangle and an image. The
/// transform contains the geode and the triangle. Later in the file, the references to the geode
/// and the triangle come before the reference to the transform.
pub(super) fn osgt_with_unknown_class() -> String {
    osgt_file(
        r#"osg::Group { UniqueID 1 Children 4 {
  my::Thing { UniqueID 2 Inner TRUE { osg::PositionAttitudeTransform { UniqueID 3 Name "up {" Children 1 {
    osg::Geode { UniqueID 4 Name inner Drawables 1 { @ } } } Position 0 0 2 } }
    Picture { ClassName osg::Image UniqueID 5 FileName "" WriteHint 0 0 Origin 0 Size 1 1 1 InternalTextureFormat 0
      PixelFormat 6409 DataType 5121 Packing 1 AllocationMode 1 Data 1 { "gA==" } } }
  osg::Geode { UniqueID 6 Name painted StateSet TRUE { osg::StateSet { UniqueID 7 TextureAttributeList 1 { Data 1 {
    osg::Texture2D { UniqueID 8 Image TRUE { ClassName osg::Image UniqueID 5 } } Value OFF } } } } Drawables 1 { @ } }
  osg::Geode { UniqueID 4 }
  osg::PositionAttitudeTransform { UniqueID 3 } } }
"#,
    )
}

/// An `.osg` file in which `my::Thing` defines a geode and a vertex array, which are used later.
pub(super) const DOTOSG_WITH_UNKNOWN_CLASS: &str = "Group {
  my::Thing { Geode { UniqueID inner name inner Geometry { PrimitiveSets 1 { DrawArrays TRIANGLES 0 3 }
    VertexArray UniqueID corners Vec3Array 3 { 0 0 1  1 0 1  0 1 1 } } } }
  Geode { name borrower Geometry { PrimitiveSets 1 { DrawArrays TRIANGLES 0 3 } VertexArray Use corners } }
  Use inner }";

#[test]
fn a_skipped_osgt_definition_can_be_used_later_and_stays_shared() {
    let file = load("a.osgt", osgt_with_unknown_class());

    let expected = ["up {/inner@2", "painted@0", "inner@0"];
    assert_eq!(surfaces_at(&file.scene, 0.25, 0.25), expected);
    assert_eq!(file.warnings.len(), 1, "{:?}", file.warnings);
    assert_eq!(file.scene.node_count(), 5);
    let painted = file.scene.root_node().child(0).unwrap();
    assert!(painted.material().unwrap().texture().is_some());
}

#[test]
fn a_skipped_dotosg_definition_can_be_used_later() {
    let file = load("a.osg", DOTOSG_WITH_UNKNOWN_CLASS);

    assert_eq!(
        surfaces_at(&file.scene, 0.25, 0.25),
        ["borrower@1", "inner@1"]
    );
    assert_eq!(file.warnings.len(), 1, "{:?}", file.warnings);
}

#[test]
fn a_reference_to_a_damaged_or_cyclic_skipped_definition_is_dropped_with_a_warning() {
    let bad_number = "Position 0 0 two";
    let cycle = "Children 1 { osg::PositionAttitudeTransform { UniqueID 3 } }";
    for bad_field in [bad_number, cycle] {
        let text = osgt_with_unknown_class().replace("Position 0 0 2", bad_field);

        let file = load("a.osgt", text);

        assert_eq!(
            surfaces_at(&file.scene, 0.25, 0.25),
            ["painted@0", "inner@0"]
        );
        assert!(warnings(&file)[1].contains("definition cannot be found or read"));
    }
}

#[test]
fn a_cyclic_skipped_dotosg_definition_is_read_only_once() {
    let text = "Group { my::Thing { Group { UniqueID loop Use loop } } Use loop }";

    let scene = load("a.osg", text).scene;

    assert_eq!(scene.node_count(), 2);
}

#[test]
fn a_file_whose_skipped_definitions_would_take_quadratic_time_is_rejected() {
    const DEPTH: usize = 3000;

    // The references go from the innermost group outwards, so each one makes the reader scan the
    // long filler again.
    let openings: String = (0..DEPTH)
        .map(|id| format!("Group {{ UniqueID g{id} "))
        .collect();
    let filler = "x".repeat(100_000);
    let closings = "} ".repeat(DEPTH);
    let references: String = (0..DEPTH).rev().map(|id| format!("Use g{id} ")).collect();
    let text = format!("Group {{ my::Thing {{ {openings} {filler} {closings} }} {references} }}");

    assert!(read_error("a.osg", text).contains("for a file of this size"));
}
