//! Tests of reading dotosg, OSG's older text format, whose extension is `.osg`.
//!
//! `surfaces_at` casts a ray down, and describes each hit as `node/path@height`.

use osgish_core::*;
use osgish_io::{Place, read_from};

use crate::{count_triangles, load, read_error, surfaces_at, warnings};

/// A scene with a node of each kind. Most of the nodes share the geode `Floor`.
pub(super) const EVERY_KIND: &str = r#"Group{name 'root' nodeMask 0xff description "name" cullingActive TRUE num_children 1
  DCS { name "matrix" referenceFrame RELATIVE_TO_PARENTS
    Matrix { DataVariance STATIC 1 0 0 0  0 1 0 0  0 0 1 0  0 0 9 1 }
    Geode { UniqueID Floor name "floor" initialBound 0 0 0 5
      Geometry {
        StateSet { GL_LIGHTING OFF 0xbe2 ON Material { ColorMode OFF diffuseColor FRONT 1 0.5 0 1 diffuseColor BACK 0 0 0 1 }
          CullFace { mode BACK } textureUnit 0 { GL_TEXTURE_2D ON Texture { wrap_s REPEAT } } }
        Primitives 7 { DrawArrays TRIANGLES 0 3 1 DrawArrayLengths LINES 0 1 { 2 } DrawElementsUByte POINTS 1 0 { 2 } }
        VertexArray UniqueID Corners 3 { 0 0 0  1 0 0  0 1 0 }
        NormalBinding PER_VERTEX NormalArray Use Corners
        ColorBinding PER_VERTEX ColorArray Vec4ubArray 2 { 255 0 0 255  0 51 0 255 } ColorIndices UByteArray 3 { 1 1 0 }
        TexCoordArray 0 Vec2Array 3 { 0 0  1 0  0 1 } } } }
  osg::PositionAttitudeTransform { name parts position 0 0 7 attitude 0 0 0 1 scale 2 2 2 pivotPoint 0 0 0 Use Floor }
  osgSim::DOFTransform { name dof currentTranslate 0 0 6 multOrder HPR animationOn FALSE Use Floor }
  Switch { name switch ValueList { 0 0 1 } my::Thing { } Geode { } Use Floor }
  Switch { name early value 1 Use Floor Geode { } }
  MultiSwitch { name multi ActiveSwitchSet 1 ValueList 0 { 0 } ValueList 1 { 1 } Use Floor }
  LOD { name lod Center 1 2 3 Radius 4 Ranges 3 { 0 10 99 } Use Floor Geode { } }
  Sequence { name film frameTime { 0.25 } interval SWING 0 -1 duration 2 3 mode START sync 0 Use Floor }
  Billboard { Mode POINT_ROT_EYE Axis 0 0 1 Positions { 30 0 0 } Geometry { } }
  CoordinateSystemNode { Format "WKT" CoordinateSystem "a \"b\" c\d" EllipsoidModel { RadiusPolar 6e6 } }
  Geode { name shapes
    ShapeDrawable { Box { Center 0 0 -3 HalfLengths 1 1 1 } color 0 0 1 1 TessellationHints { createParts FALSE TRUE TRUE } }
    ShapeDrawable { Grid { Origin 0 0 -8 NumColumnsAndRows 2 2 Heights { 0 0 0 0 } } } }
}
"#;

/// Returns a geode with one horizontal triangle at `height`. The `extra_fields` are added to the
/// triangle's geometry.
pub(crate) fn triangle_geode(height: u32, extra_fields: &str) -> String {
    format!(
        "Geode {{ Geometry {{ PrimitiveSets 1 {{ DrawArrays TRIANGLES 0 3 }}
           VertexArray 3 {{ 0 0 {height}  1 0 {height}  0 1 {height} }} {extra_fields} }} }}"
    )
}

#[test]
fn every_kind_of_node_is_read_and_shared_nodes_stay_shared() {
    let scene = load("a.osg", EVERY_KIND).scene;

    let expected = [
        "root/matrix/floor@9",
        "root/parts/floor@7",
        "root/dof/floor@6",
        "root/switch/floor@0",
        "root/multi/floor@0",
        "root/lod/floor@0",
        "root/shapes@-4",
        "root/shapes@-8",
    ];
    assert_eq!(surfaces_at(&scene, 0.25, 0.5), expected);

    let node = |name| scene.root_node().find_by_name(name).next().unwrap();
    assert_eq!(node("root").mask().bits(), 0xFF);
    assert_eq!(node("floor").parents().len(), 8);
    assert_eq!(node("lod").bounding_sphere().unwrap().radius, 4.0);

    let NodeKind::Sequence(sequence) = node("film").kind() else {
        panic!("the node should be a sequence");
    };
    assert_eq!(sequence.timing().passes, Some(3));

    let system = node("root").child(9).unwrap().coordinate_system().unwrap();
    assert_eq!(system.definition(), r#"a "b" c\d"#);
}

#[test]
fn a_drawables_state_set_and_arrays_are_read() {
    let scene = load("a.osg", EVERY_KIND).scene;
    let floor = scene.root_node().find_by_name("floor").next().unwrap();
    let drawable = floor.child(0).unwrap();

    let material = drawable.material().unwrap();
    assert_eq!(material.alpha(), Some(Alpha::Blend));
    assert_eq!(material.lighting(), Some(Lighting::Unlit));
    // The vertex colours are shown when lighting is off, and the diffuse colour when it is on.
    assert_eq!(material.color(), Some([1.0; 4]));
    let lit = material.clone().with_lighting(Lighting::Lit);
    assert_eq!(lit.color(), Some([1.0, 0.5, 0.0, 1.0]));

    let geometry = drawable.geometry().unwrap();
    assert_eq!(geometry.lines().len(), 1);
    assert_eq!(geometry.points().len(), 1);
    assert_eq!(geometry.color(1), Some([0.0, 0.2_f32.into(), 0.0, 1.0]));
    assert_eq!(geometry.normal(1), Some(Vector3::x()));
    assert_eq!(geometry.uv(2), Some([0.0, 1.0].into()));
}

#[test]
fn several_top_level_nodes_get_a_common_root_and_skipped_objects_give_warnings() {
    let text = "Group { Fog { mode EXP } Use Nothing }\n# made by hand\nGeode { }\x1A";

    let file = load("a", text);

    let root = file.scene.root_node();
    assert_eq!(root.name(), Some("import group"));
    assert_eq!(root.children().len(), 2);
    let expected = [
        r#"a:1: "Fog" is skipped, with everything in it"#,
        "a:1: an object is left out, since its definition cannot be found or read",
    ];
    assert_eq!(warnings(&file), expected);
}

#[test]
fn a_file_without_a_node_is_an_error() {
    assert!(read_error("a.osg", "Fog { }").contains("no node"));
}

#[test]
fn nesting_beyond_the_limit_is_an_error() {
    assert!(read_error("a", "Group {".repeat(10_001)).contains("nested more than 10000"));
}

/// OSG silently returns about half of the nodes of this truncated file.
#[test]
fn a_truncated_file_gives_an_error_rather_than_a_partial_scene() {
    let geode = "Geode { Geometry {\n PrimitiveSets 1 { DrawArrays TRIANGLES 0 3 } \
                 VertexArray 3 { 0 0 0 1 0 0 0 1 0 } } }\n";
    let text = format!("Group {{\n{}}}\n", geode.repeat(14));
    let scene = load("a.osg", &text).scene;
    assert_eq!(scene.node_count(), 29);
    assert_eq!(count_triangles(&scene), 14);

    let first_half = &text.as_bytes()[..text.len() / 2];
    let error = read_from(first_half, "a.osg").unwrap_err();

    assert_eq!(error.place(), &Place::Line(15));
    assert!(
        error.to_string().ends_with("but the file ends here"),
        "{error}"
    );
}

#[test]
fn the_children_of_special_groups_are_hit_but_an_overlays_subgraph_is_not() {
    let [sky, overlaid, road, ground] = [1, 9, 3, 2].map(|height| triangle_geode(height, ""));
    // An overlay uses its `subgraph` only as a texture to project onto the overlay's children. The
    // road is defined in that subgraph, but is also used outside the overlay, so it can be hit.
    let subgraph = format!("Group {{ {overlaid} Group {{ UniqueID road {road} }} }}");
    let overlay = format!("osgSim::OverlayNode {{ subgraph {subgraph} {ground} }}");
    let text = format!("Group {{ EarthSky {{ {sky} }} {overlay} Use road }}");

    let scene = load("a.osg", text).scene;

    assert_eq!(surfaces_at(&scene, 0.25, 0.25), ["@3", "@2", "@1"]);
    assert_eq!(scene.node_count(), scene.root_node().descendants().count());
}

#[test]
fn a_proxys_radius_gives_a_bound_only_together_with_a_centre() {
    let bound_with = |fields: &str| {
        let text = format!("ProxyNode {{ {fields} FileNameList 1 {{ gone.osg }} }}");
        let scene = load("a.osg", text).scene;
        let child = scene.root_node().child(0).unwrap();
        child.external().unwrap().bound()
    };

    assert_eq!(bound_with("Radius 3"), None);
    assert_eq!(bound_with("Center 1 2 3 Radius 3").unwrap().radius, 3.0);
}
