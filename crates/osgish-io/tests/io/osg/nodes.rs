//! Tests that read shapes and the less common node classes from `.osgt`.
//!
//! `@` has two meanings here. In a file's text, it stands for one shared triangle. In an expected
//! hit, such as `multi/second@1`, it separates the path of node names from the hit's height.

use osgish_core::*;

use super::text::osgt_file;
use super::write::write_to_bytes;
use crate::{count_triangles, load, read_error, surfaces_at, warnings};

/// Returns a file with an auto transform, a DOF (degrees of freedom) transform, a multi-switch, a
/// sequence, two cameras and a height field.
pub(super) fn special_nodes() -> String {
    osgt_file(
        r#"osg::MatrixTransform { UniqueID 1 InitialBound { Center 0 0 0 Radius 99 } Children 7 {
  osg::AutoTransform { UniqueID 2 Name auto Children 1 { @ } ReferenceFrame ABSOLUTE_RF
    MinimumScale 2 Position 0 0 9 AutoRotateMode ROTATE_TO_CAMERA AutoScaleToScreen TRUE }
  osgSim::DOFTransform { UniqueID 3 Name dof Children 1 { @ } MaxHPR 1 2 3 CurrentTranslate 0 0 7
    IncrementTranslate 0 0 0.5 LimitationFlags 0x4000000 AnimationOn TRUE HPRMultOrder HPR }
  osgSim::MultiSwitch { UniqueID 4 Name multi Children 2 { @ osg::Geode { UniqueID 5 Name second Drawables 1 { @ } } }
    ActiveSwitchSet 1 Values 2 { SwitchSet 2 { TRUE FALSE } SwitchSet 2 { FALSE TRUE } } }
  osg::Sequence { UniqueID 6 Name film Children 2 { @ osg::Geode { UniqueID 5 } } TimeList 2 { 0.25 4 } Speed 2 Mode START }
  osg::Camera { UniqueID 7 Name camera Children 1 { @ } ClearColor 0 0 0 1 ViewMatrix { 1 0 0 0 0 1 0 0 0 0 1 0 0 0 3 1 } }
  osg::Camera { UniqueID 8 Name display Children 1 { @ } ReferenceFrame ABSOLUTE_RF
    Viewport TRUE { osg::Viewport { UniqueID 9 Area 1 2 30 40 } } }
  osg::ShapeDrawable { UniqueID 10 Name field InitialBound { Minimum 0 0 -9 Maximum 1 1 1 }
    Shape TRUE { osg::HeightField { UniqueID 11 Area 2 2 Origin 0 0 -5 XInterval 2 Heights ArrayID 1 FloatArray 4 { 0 8 0 8 } } } } }
  Matrix { 1 0 0 0 0 1 0 0 0 0 1 0 0 0 1 1 } }
"#,
    )
}

/// Returns a file whose root is a shape drawable.
fn shape_file(shape: &str, hint_fields: &str) -> String {
    let hints = format!("osg::TessellationHints {{ UniqueID 99 {hint_fields} }}");
    osgt_file(&format!(
        "osg::ShapeDrawable {{ UniqueID 98 Shape TRUE {{ {shape} }} \
         TessellationHints TRUE {{ {hints} }} }}"
    ))
}

#[test]
fn special_nodes_keep_their_fields_and_can_be_animated() {
    let file = load("a.osgt", special_nodes());
    assert_eq!(file.warnings, []);
    let mut scene = file.scene;

    let at_start = ["auto@9", "dof@8", "camera@4", "multi/second@1", "field@-3"];
    assert_eq!(surfaces_at(&scene, 0.25, 0.25), at_start);

    // The DOF transform rises by half a unit each second, and the sequence shows its second child.
    scene.accept_mut(&mut Update::new(0.6)).unwrap();
    let after_update = [
        "auto@9",
        "dof@8.3",
        "camera@4",
        "multi/second@1",
        "film/second@1",
        "field@-3",
    ];
    assert_eq!(surfaces_at(&scene, 0.25, 0.25), after_update);

    let root = scene.root_node();
    let node = |name| root.find_by_name(name).next().unwrap();
    assert_eq!(root.bounding_sphere().unwrap().radius, 99.0);
    assert_eq!(node("field").bounding_sphere().unwrap().center.z, -3.0);

    let auto = node("auto").transform().unwrap().auto().unwrap();
    assert_eq!(auto.scale, Some(2.0..=f64::MAX));

    let dof = node("dof").transform().unwrap().dof().unwrap();
    let angle_limits = dof.angles.clone().map(|angle| angle.limits);
    assert_eq!(angle_limits, [Some(0.0..=1.0), None, None]);

    let NodeKind::CameraNode(camera) = node("display").kind() else {
        panic!("{}", root.tree());
    };
    assert_eq!(camera.viewport().unwrap().size, Vector2::new(30.0, 40.0));
}

#[test]
fn a_composite_shape_becomes_one_drawable_that_follows_its_tessellation_hints() {
    let composite = "osg::CompositeShape { UniqueID 1 Children 2 {
        osg::Box { UniqueID 2 Center 0 0 9 HalfLengths 1 1 2 }
        osg::Cylinder { UniqueID 3 Radius 3 Height 4 } } }";
    let text = shape_file(composite, "DetailRatio 0.5 CreateTop FALSE");

    let scene = load("a.osgt", text).scene;

    assert_eq!(scene.node_count(), 1);
    // Without their tops, the box has 10 triangles and the cylinder has 60.
    assert_eq!(count_triangles(&scene), 10 + 60);
    assert_eq!(surfaces_at(&scene, 0.25, 0.5), ["@7", "@-2"]);
}

#[test]
fn a_composite_shape_that_doubles_at_each_level_is_rejected() {
    let mut shape = "osg::Box { UniqueID 0 }".to_owned();
    for id in 1..60 {
        let reference = format!("osg::CompositeShape {{ UniqueID {} }}", id - 1);
        shape =
            format!("osg::CompositeShape {{ UniqueID {id} Children 2 {{ {shape} {reference} }} }}");
    }

    assert!(read_error("a.osgt", shape_file(&shape, "")).contains("too many"));
}

#[test]
fn a_shape_with_a_huge_detail_ratio_is_rejected() {
    let text = shape_file("osg::Sphere { UniqueID 1 }", "DetailRatio 1e9");
    assert!(read_error("a.osgt", text).contains("too many"));
}

#[test]
fn a_huge_height_field_without_heights_gives_a_warning() {
    let shape = "osg::HeightField { UniqueID 1 Area 4000000000 4000000000 }";

    let file = load("a.osgt", shape_file(shape, ""));

    assert!(warnings(&file)[0].contains("has 0 heights"));
}

#[test]
fn the_increment_of_a_dof_transform_is_written_as_a_rate_per_second() {
    let scene = load("a.osgt", special_nodes()).scene;

    let (bytes, _) = write_to_bytes(&scene, "a.osgt");

    let text = String::from_utf8(bytes).unwrap();
    assert!(text.contains("IncrementTranslate 0.0 0.0 0.5"), "{text}");
}

#[test]
fn the_children_of_any_subclass_of_group_are_hit() {
    let classes = [
        "osgVolume::Volume",
        "osgUI::Widget",
        "osgParticle::SmokeEffect",
        "osg::PagedLOD",
    ];
    for class in classes {
        let text = osgt_file(&format!("{class} {{ UniqueID 1 Children 1 {{ @ }} }}"));

        let scene = load("a.osgt", text).scene;

        assert_eq!(surfaces_at(&scene, 0.25, 0.25), ["@0"], "{class}");
    }
}

#[test]
fn each_range_of_multi_draw_arrays_starts_at_its_own_first_vertex() {
    let text = osgt_file(
        "osg::Geometry { UniqueID 1
           PrimitiveSetList 1 {
             osg::MultiDrawArrays { UniqueID 2 Mode TRIANGLES Firsts 2 { 1 0 } Counts 2 { 3 3 } } }
           VertexArray TRUE {
             osg::Vec3Array { UniqueID 3 vector 4 { 0 0 0  1 0 0  0 1 0  1 1 0 } } } }",
    );

    let scene = load("a.osgt", text).scene;

    let triangles: Vec<_> = scene.root_node().geometry().unwrap().triangles().collect();
    assert_eq!(triangles, [[1, 2, 3], [0, 1, 2]]);
}
