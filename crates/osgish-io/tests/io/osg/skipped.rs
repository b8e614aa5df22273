//! Objects that are first defined inside a skipped class, in the text formats.

use super::text::osgt_file;
use crate::{load, read_error, surfaces_at, warnings};

/// The innermost definitions are used first, and the group that holds them last.
pub(super) fn nested() -> String {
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

pub(super) const LEGACY: &str = "Group {
  my::Thing { Geode { UniqueID inner name inner Geometry { PrimitiveSets 1 { DrawArrays TRIANGLES 0 3 }
    VertexArray UniqueID corners Vec3Array 3 { 0 0 1  1 0 1  0 1 1 } } } }
  Geode { name borrower Geometry { PrimitiveSets 1 { DrawArrays TRIANGLES 0 3 } VertexArray Use corners } }
  Use inner }";

#[test]
fn a_definition_in_a_skipped_class_serves_its_later_uses_and_stays_shared() {
    let read = load("a.osgt", nested());
    assert_eq!(
        surfaces_at(&read.scene, 0.25, 0.25),
        ["up {/inner@2", "painted@0", "inner@0"]
    );
    assert_eq!(warnings(&read).len(), 1, "{:?}", read.warnings);
    assert_eq!(read.scene.node_count(), 5);
    let painted = read.scene.root_node().child(0).unwrap();
    assert!(painted.material().unwrap().texture().is_some());

    let read = load("a.osg", LEGACY);
    assert_eq!(
        surfaces_at(&read.scene, 0.25, 0.25),
        ["borrower@1", "inner@1"]
    );
    assert_eq!(warnings(&read).len(), 1, "{:?}", read.warnings);
}

#[test]
fn a_skipped_definition_that_is_damaged_or_holds_itself_costs_only_its_uses() {
    for damage in [
        "Position 0 0 two",
        "Children 1 { osg::PositionAttitudeTransform { UniqueID 3 } }",
    ] {
        let read = load("a.osgt", nested().replace("Position 0 0 2", damage));
        assert_eq!(
            surfaces_at(&read.scene, 0.25, 0.25),
            ["painted@0", "inner@0"]
        );
        assert!(warnings(&read)[1].contains("definition cannot be found or read"));
    }
    let read = load(
        "a.osg",
        "Group { my::Thing { Group { UniqueID loop Use loop } } Use loop }",
    );
    assert_eq!(read.scene.node_count(), 2);
}

#[test]
fn nested_definitions_cannot_be_replayed_without_end() {
    let opening: String = (0..3000)
        .map(|id| format!("Group {{ UniqueID g{id} "))
        .collect();
    let uses: String = (0..3000).rev().map(|id| format!("Use g{id} ")).collect();
    let filler = "x".repeat(100_000);
    let text = format!(
        "Group {{ my::Thing {{ {opening} {filler} {} }} {uses} }}",
        "} ".repeat(3000)
    );
    assert!(read_error("a.osg", text).contains("for a file of this size"));
}
