//! The less common nodes of `.osgt`, and shapes.

use osgish_core::*;

use super::text::osgt_file;
use crate::{count_triangles, load, read_error, surfaces_at, warnings};

pub(crate) fn special_kinds() -> String {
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

#[test]
fn the_special_nodes_are_read_whole() -> Result<(), SceneError> {
    let mut read = load("a.osgt", special_kinds());
    assert_eq!(warnings(&read), [""; 0]);
    let expected = ["auto@9", "dof@8", "camera@4", "multi/second@1", "field@-3"];
    assert_eq!(surfaces_at(&read.scene, 0.25, 0.25), expected);
    read.scene.accept_mut(&mut Update::new(0.6))?;
    let expected = [
        "auto@9",
        // The joint rises by half a unit each second.
        "dof@8.3",
        "camera@4",
        "multi/second@1",
        "film/second@1",
        "field@-3",
    ];
    assert_eq!(surfaces_at(&read.scene, 0.25, 0.25), expected);

    let node = |name| read.scene.root_node().find_by_name(name).next().unwrap();
    let (NodeKind::Transform(auto), NodeKind::Transform(dof), NodeKind::CameraNode(display)) = (
        node("auto").kind(),
        node("dof").kind(),
        node("display").kind(),
    ) else {
        panic!("{}", read.scene.root_node().tree());
    };
    assert_eq!(auto.auto().unwrap().scale, Some(2.0..=f64::MAX));
    assert_eq!(
        dof.dof().unwrap().angles.clone().map(|angle| angle.limits),
        [Some(0.0..=1.0), None, None]
    );
    assert_eq!(display.viewport().unwrap().size, Vector2::new(30.0, 40.0));
    assert_eq!(
        read.scene.root_node().bounding_sphere().unwrap().radius,
        99.0
    );
    assert_eq!(node("field").bounding_sphere().unwrap().center.z, -3.0);
    Ok(())
}

fn drawable(shape: &str, hints: &str) -> String {
    let hints =
        format!("TessellationHints TRUE {{ osg::TessellationHints {{ UniqueID 99 {hints} }} }}");
    osgt_file(&format!(
        "osg::ShapeDrawable {{ UniqueID 98 Shape TRUE {{ {shape} }} {hints} }}"
    ))
}

#[test]
fn a_composite_shape_is_one_drawable_that_heeds_its_hints() {
    let shapes = "osg::CompositeShape { UniqueID 1 Children 2 {
        osg::Box { UniqueID 2 Center 0 0 9 HalfLengths 1 1 2 }
        osg::Cylinder { UniqueID 3 Radius 3 Height 4 } } }";
    let scene = load(
        "a.osgt",
        drawable(shapes, "DetailRatio 0.5 CreateTop FALSE"),
    )
    .scene;
    assert_eq!((scene.node_count(), count_triangles(&scene)), (1, 10 + 60));
    assert_eq!(surfaces_at(&scene, 0.25, 0.5), ["@7", "@-2"]);
}

#[test]
fn a_small_file_cannot_ask_for_a_huge_shape() {
    let mut doubled = "osg::Box { UniqueID 0 }".to_owned();
    for id in 1..60 {
        let again = format!("osg::CompositeShape {{ UniqueID {} }}", id - 1);
        doubled =
            format!("osg::CompositeShape {{ UniqueID {id} Children 2 {{ {doubled} {again} }} }}");
    }
    let cases = [
        (&*doubled, "", "too many"),
        ("osg::Sphere { UniqueID 1 }", "DetailRatio 1e9", "too many"),
    ];
    for (shape, hints, cause) in cases {
        assert!(
            read_error("a.osgt", drawable(shape, hints)).contains(cause),
            "{cause}"
        );
    }
    let hollow = drawable(
        "osg::HeightField { UniqueID 1 Area 4000000000 4000000000 }",
        "",
    );
    assert!(warnings(&load("a.osgt", hollow))[0].contains("has 0 heights"));
}

#[test]
fn a_joints_increment_is_written_as_its_rate_each_second() {
    let scene = load("a.osgt", special_kinds()).scene;
    let text = String::from_utf8(super::write::written(&scene, "a.osgt").0).unwrap();
    assert!(text.contains("IncrementTranslate 0.0 0.0 0.5"), "{text}");
}

#[test]
fn the_children_of_every_class_of_group_are_hit() {
    for class in [
        "osgVolume::Volume",
        "osgUI::Widget",
        "osgParticle::SmokeEffect",
        "osg::PagedLOD",
    ] {
        let scene = load(
            "a.osgt",
            osgt_file(&format!("{class} {{ UniqueID 1 Children 1 {{ @ }} }}")),
        )
        .scene;
        assert_eq!(surfaces_at(&scene, 0.25, 0.25), ["@0"], "{class}");
    }
}

#[test]
fn each_run_of_multi_draw_arrays_starts_at_its_own_vertex() {
    let text = osgt_file(
        "osg::Geometry { UniqueID 1
           PrimitiveSetList 1 { osg::MultiDrawArrays { UniqueID 2 Mode TRIANGLES Firsts 2 { 1 0 } Counts 2 { 3 3 } } }
           VertexArray TRUE { osg::Vec3Array { UniqueID 3 vector 4 { 0 0 0  1 0 0  0 1 0  1 1 0 } } } }",
    );
    let scene = load("a.osgt", text).scene;
    let triangles: Vec<_> = scene.root_node().geometry().unwrap().triangles().collect();
    assert_eq!(triangles, [[1, 2, 3], [0, 1, 2]]);
}
