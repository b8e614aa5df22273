//! The old `.osg` syntax.

use osgish_core::*;
use osgish_io::{Place, read_from};

use crate::{count_triangles, load, read_error, surfaces_at, warnings};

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

#[test]
fn every_kind_of_node_is_read_and_shared() {
    let scene = load("a.osg", EVERY_KIND).scene;
    let below_root = |it: &String| it.strip_prefix("root/").unwrap().to_owned();
    let expected = [
        "matrix/floor@9",
        "parts/floor@7",
        "dof/floor@6",
        "switch/floor@0",
        "multi/floor@0",
        "lod/floor@0",
        "shapes@-4",
        "shapes@-8",
    ];
    assert_eq!(
        Vec::from_iter(surfaces_at(&scene, 0.25, 0.5).iter().map(below_root)),
        expected
    );

    let node = |name| scene.root_node().find_by_name(name).next().unwrap();
    assert_eq!(
        (node("root").mask().bits(), node("floor").parents().len()),
        (0xFF, 8)
    );
    assert_eq!(node("lod").bounding_sphere().unwrap().radius, 4.0);
    assert!(matches!(node("film").kind(), NodeKind::Sequence(it) if it.timing().passes == Some(3)));
    let system = node("root").child(9).unwrap().kind();
    assert!(matches!(system, NodeKind::CoordinateSystem(it) if it.definition() == r#"a "b" c\d"#));

    let drawable = node("floor").child(0).unwrap();
    let material = drawable.material().unwrap();
    assert_eq!(material.alpha(), Some(Alpha::Blend));
    assert_eq!(material.lighting(), Some(Lighting::Unlit));
    // Without lighting the vertices' colours show, and with it the material's.
    assert_eq!(material.color(), Some([1.0; 4]));
    let lit = material.clone().with_lighting(Lighting::Lit);
    assert_eq!(lit.color(), Some([1.0, 0.5, 0.0, 1.0]));
    let geometry = drawable.geometry().unwrap();
    assert_eq!((geometry.lines().len(), geometry.points().len()), (1, 1));
    assert_eq!(geometry.color(1), Some([0.0, 0.2_f32.into(), 0.0, 1.0]));
    assert_eq!(
        (geometry.normal(1), geometry.uv(2)),
        (Some(Vector3::x()), Some([0.0, 1.0].into()))
    );
}

#[test]
fn several_nodes_at_the_top_get_a_group_and_what_is_skipped_is_warned_of() {
    let read = load(
        "a",
        "Group { Fog { mode EXP } Use Nothing }\n# made by hand\nGeode { }\x1A",
    );
    let root = read.scene.root_node();
    assert_eq!(
        (root.name(), root.children().len()),
        (Some("import group"), 2)
    );
    let expected = [
        r#"a:1: "Fog" is skipped, with all in it"#,
        "a:1: an object is left out, since its definition cannot be found or read",
    ];
    assert_eq!(warnings(&read), expected);
    assert!(read_error("a.osg", "Fog { }").contains("no node"));
    assert!(read_error("a", "Group {".repeat(10_001)).contains("nested more than 10000"));
}

/// Pitfall 28.
#[test]
fn the_first_half_of_a_file_is_an_error_and_not_half_a_scene() {
    let leaf = "Geode { Geometry {\n PrimitiveSets 1 { DrawArrays TRIANGLES 0 3 } VertexArray 3 { 0 0 0 1 0 0 0 1 0 } } }\n";
    let whole = format!("Group {{\n{}}}\n", leaf.repeat(14));
    let scene = load("a.osg", &whole).scene;
    assert_eq!((scene.node_count(), count_triangles(&scene)), (29, 14));
    let error = read_from(&whole.as_bytes()[..whole.len() / 2], "a.osg").unwrap_err();
    assert_eq!(error.place(), &Place::Line(15));
    assert!(
        error.to_string().ends_with("but the file ends here"),
        "{error}"
    );
}

/// Returns a geode with one triangle at this height.
pub(crate) fn triangle(height: u32, fields: &str) -> String {
    format!(
        "Geode {{ Geometry {{ PrimitiveSets 1 {{ DrawArrays TRIANGLES 0 3 }}
           VertexArray 3 {{ 0 0 {height}  1 0 {height}  0 1 {height} }} {fields} }} }}"
    )
}

#[test]
fn the_children_of_special_groups_are_hit_but_an_overlays_subgraph_is_not() {
    let text = format!(
        "Group {{ EarthSky {{ {} }} osgSim::OverlayNode {{ subgraph Group {{ {} Group {{ UniqueID road {} }} }} {} }} Use road }}",
        triangle(1, ""),
        triangle(9, ""),
        triangle(3, ""),
        triangle(2, ""),
    );
    let scene = load("a.osg", text).scene;
    assert_eq!(surfaces_at(&scene, 0.25, 0.25), ["@3", "@2", "@1"]);
    assert_eq!(scene.node_count(), scene.root_node().descendants().count());
}

#[test]
fn a_proxys_radius_is_a_bound_only_with_a_centre() {
    let bound = |fields: &str| {
        let scene = load(
            "a.osg",
            format!("ProxyNode {{ {fields} FileNameList 1 {{ gone.osg }} }}"),
        )
        .scene;
        scene
            .root_node()
            .child(0)
            .unwrap()
            .external()
            .unwrap()
            .bound()
    };
    assert_eq!(bound("Radius 3"), None);
    assert_eq!(bound("Center 1 2 3 Radius 3").unwrap().radius, 3.0);
}
