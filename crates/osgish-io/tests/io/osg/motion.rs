//! Tests of reading paths, osgAnimation, descriptions and values.

use osgish_core::{Animator, Scene, Update, Value};

use crate::{assert_single_warning, load, read_error, surfaces_at};

/// A lift on a path, and a rig whose source is a morph. The mesh uses only the last three of its
/// vertices, and its normals are per primitive, so the reader renumbers the vertices.
pub(super) const DOTOSG: &str = r#"Group { name top description { "one" "two" }
  UpdateCallbacks { osgAnimation::BasicAnimationManager { num_animations 1
    osgAnimation::Animation { name rise playmode STAY duration 4
      Vec3LinearChannel { name t target arm Keyframes 2 { key 0 0 0 0 key 2 0 0 8 } }
      Channel { name 0 target face Keyframes "Float" 2 { key 0 0 key 2 1 } } } } }
  MatrixTransform { name lift Matrix { 1 0 0 0 0 1 0 0 0 0 1 0 9 0 0 1 }
    UpdateCallback { NodeCallback { AnimationPathCallback { timeMultiplier 2 AnimationPath {
      LoopMode SWING ControlPoints { 0 9 0 0 0 0 0 1 1 1 1  4 9 0 4 0 0 0 1 1 1 1 } } } } }
    Geode { Geometry { PrimitiveSets 1 { DrawArrays TRIANGLES 0 3 }
      VertexArray 3 { 0 0 0 4 0 0 0 4 0 } } } }
  osgAnimation::Skeleton {
    Geode { UpdateCallbacks { osgAnimation::UpdateMorph { name face } }
      osgAnimation::RigGeometry { name mesh
        osgAnimation::VertexInfluence "bone" 3 { 2 1 3 1 4 0.5 }
        osgAnimation::MorphGeometry { method RELATIVE
          PrimitiveSets 1 { DrawElementsUByte TRIANGLES 3 { 4 2 3 } }
          VertexArray 5 { 7 7 7 7 7 7 0 0 0 4 0 0 0 4 0 }
          NormalBinding PER_PRIMITIVE NormalArray 2 { 0 0 1 0 0 1 }
          MorphTarget { weight 0.5
            Geometry { VertexArray 5 { 0 0 9 0 0 9 0 0 2 0 0 2 0 0 2 } } } } } }
    osgAnimation::Bone { name bone UpdateCallbacks { osgAnimation::UpdateBone { name arm
      osgAnimation::StackedTranslateElement { name t translate 0 0 0 } } } } } }"#;

/// A transform with a stepped channel, and a user data container that two nodes share.
pub(super) const OSGT: &str = r#"#Ascii Scene #Version 161 #Generator OpenSceneGraph 3.6.5
osg::MatrixTransform { UniqueID 1 Name "top"
  UserDataContainer TRUE { osg::DefaultUserDataContainer { UniqueID 2
    UDC_Descriptions 1 { "shared" }
    UDC_UserObjects 3 { osg::CharValueObject { UniqueID 3 Name "a" Value -5 }
      osg::IntValueObject { UniqueID 4 Name "a" Value 1 }
      osg::UIntValueObject { UniqueID 5 Name "b" } } } }
  UpdateCallback TRUE { osgAnimation::UpdateMatrixTransform { UniqueID 6 Name "top"
    NestedCallback TRUE { osgAnimation::BasicAnimationManager { UniqueID 7 Animations 1 {
      osgAnimation::Animation { UniqueID 8 Name "hop" Channels 1 {
        Type Vec3StepChannel { Name "t" TargetName "top"
          KeyFrameContainer TRUE 3 { 0 0 0 1  1 0 0 2  2 0 0 3 } } } } } } }
    StackedTransforms 1 { osgAnimation::StackedTranslateElement { UniqueID 9 Name "t" } } } }
  Children 1 { osg::Geometry { UniqueID 10
    UserDataContainer TRUE { osg::DefaultUserDataContainer { UniqueID 2 } }
    PrimitiveSetList 1 { osg::DrawArrays { UniqueID 11 Mode TRIANGLES Count 3 } }
    VertexArray TRUE { osg::Vec3Array { UniqueID 12 vector 3 { 0 0 0 4 0 0 0 4 0 } } } } } }
"#;

fn surfaces_after(scene: &mut Scene, time: f64, x: f64) -> Vec<String> {
    scene.accept_mut(&mut Update::at(time)).unwrap();
    surfaces_at(scene, x, 1.0)
}

#[test]
fn a_nested_path_moves_its_transform() {
    let mut file = load("a.osg", DOTOSG);
    assert_single_warning(&file, "an application's own callbacks");
    assert_eq!(surfaces_after(&mut file.scene, 2.5, 10.0), ["top/lift@3"]);
}

#[test]
fn weights_and_offsets_follow_renumbered_vertices() {
    let mut scene = load("a.osg", DOTOSG).scene;
    assert_eq!(surfaces_at(&scene, 1.0, 1.0), ["top/mesh@1"]);
    assert_eq!(surfaces_after(&mut scene, 1.0, 1.0), ["top/mesh@2.5"]);
    assert_eq!(surfaces_after(&mut scene, 9.0, 1.0), ["top/mesh@10"]);
    // The rig's source and the morph's target have been removed.
    assert_eq!(scene.node_count(), scene.root_node().descendants().count());
}

#[test]
fn a_step_holds_up_to_and_including_the_next_key() {
    let mut scene = load("a.osgt", OSGT).scene;
    for (time, surface) in [
        (0.0, "top@1"),
        (1.0, "top@1"),
        (1.5, "top@2"),
        (2.0, "top@3"),
    ] {
        assert_eq!(surfaces_after(&mut scene, time, 1.0), [surface]);
    }
}

#[test]
fn a_stack_without_a_manager_replaces_the_matrix() {
    let text = "MatrixTransform { UpdateCallbacks { osgAnimation::UpdateMatrixTransform {
        osgAnimation::StackedTranslateElement { translate 0 0 5 } } } }";
    let mut scene = load("a.osg", text).scene;
    scene.accept_mut(&mut Update::at(0.0)).unwrap();
    let root = scene.root_node();
    assert_eq!(root.transform().unwrap().matrix().m34, 5.0);
    assert_eq!(root.update_callback::<Animator>().unwrap().clips().len(), 0);
}

#[test]
fn of_a_stack_and_a_path_the_later_callback_sets_the_matrix() {
    let stack = "UpdateMatrixTransform { StackedTranslateElement { translate 0 0 5 } }";
    let path =
        "AnimationPathCallback { AnimationPath { ControlPoints { 0 0 0 7 0 0 0 1 1 1 1 } } }";
    for (first, second, height) in [(stack, path, 7.0), (path, stack, 5.0)] {
        let text = format!("MatrixTransform {{ UpdateCallbacks {{ {first} {second} }} }}");
        let mut scene = load("a.osg", text).scene;
        for time in [0.0, 1.0] {
            scene.accept_mut(&mut Update::at(time)).unwrap();
            assert_eq!(scene.root_node().transform().unwrap().matrix().m34, height);
        }
    }
}

#[test]
fn a_morph_survives_the_choice_of_another_texture_unit() {
    let text = r#"MorphGeometry { name mesh method RELATIVE
        StateSet { textureUnit 1 { GL_TEXTURE_2D ON Texture2D { file "missing.png" } } }
        PrimitiveSets 1 { DrawArrays TRIANGLES 0 3 } VertexArray 3 { 0 0 0 4 0 0 0 4 0 }
        TexCoordArray 0 Vec2Array 3 { 0 0 0 0 0 0 } TexCoordArray 1 Vec2Array 3 { 1 1 1 1 1 1 }
        MorphTarget { weight 1 Geometry { VertexArray 3 { 0 0 2 0 0 2 0 0 2 } } } }"#;
    let scene = load("a.osg", text).scene;
    let geometry = scene.root_node().geometry().unwrap();
    assert_eq!(geometry.uv(0), Some([1.0, 1.0].into()));
    assert_eq!(surfaces_at(&scene, 1.0, 1.0), ["mesh@2"]);
}

#[test]
fn nodes_share_the_metadata_of_a_shared_container() {
    let file = load("a.osgt", OSGT);
    assert_eq!(file.warnings, []);
    let root = file.scene.root_node();
    let values: Vec<_> = root.metadata().values().collect();
    assert_eq!(values, [("a", &Value::I8(-5)), ("b", &Value::U32(0))]);
    assert!(root.metadata().descriptions().eq(["shared"]));
    let drawable = root.child(0).unwrap();
    assert_eq!(drawable.metadata().identity(), root.metadata().identity());

    let scene = load("a.osg", DOTOSG).scene;
    assert!(
        scene
            .root_node()
            .metadata()
            .descriptions()
            .eq(["one", "two"])
    );
}

#[test]
fn motion_that_cannot_be_kept_gives_a_warning() {
    for (old, new, cause) in [
        ("target arm", "target leg", "drive no transform"),
        ("key 2 0 0 8", "key -2 0 0 8", "a channel is skipped"),
        ("key 2 0 0 8", "key 2 0 nan 8", "not finite"),
        ("\"bone\" 3", "\"horn\" 3", "not in the skeleton"),
        ("4 0.5 }", "5 0.5 }", "vertex does not exist"),
        ("osgAnimation::Skeleton", "Group", "no skeleton"),
        ("0 0 9 0 0 9 0 0 2", "", "too few vertices"),
        ("duration 4", "duration -4", "duration"),
    ] {
        let text = DOTOSG.replace("NodeCallback", "UpdateSkeleton");
        assert_single_warning(&load("a.osg", text.replace(old, new)), cause);
    }
}

#[test]
fn a_bone_below_a_plain_group_is_not_in_the_skeleton() {
    let text = DOTOSG.replace("NodeCallback", "UpdateSkeleton");
    let text = text.replace("osgAnimation::Bone", "Group { osgAnimation::Bone") + "}";
    assert_single_warning(&load("a.osg", text), "not in the skeleton");
}

#[test]
fn a_chain_of_shared_callbacks_cannot_keep_doubling() {
    let doublings: String = (0..60)
        .map(|old| {
            format!(
                "NodeCallback {{ UniqueID c{} Use c{old} Use c{old} }}",
                old + 1
            )
        })
        .collect();
    let text = format!("UpdateMorph {{ UniqueID c0 }} {doublings} Group {{ }}");
    assert!(read_error("a.osg", text).contains("callbacks are nested more than"));
}
