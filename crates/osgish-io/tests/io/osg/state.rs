//! The look that OSG's inherited state gives a drawable. Each scene is also converted to OSG's two
//! current formats, and must look the same there.

use osgish_core::*;

use super::dotosg::triangle;
use super::text::osgt_file;
use super::write::written;
use crate::load;

const RED: [f64; 4] = [1.0, 0.0, 0.0, 1.0];
const GREEN: [f64; 4] = [0.0, 1.0, 0.0, 1.0];
const BLUE: [f64; 4] = [0.0, 0.0, 1.0, 1.0];

const ONE_GREEN: &str = "ColorBinding OVERALL ColorArray Vec4Array 1 { 0 1 0 1 }";
const ALL_BLUE: &str =
    "ColorBinding PER_VERTEX ColorArray Vec4Array 3 { 0 0 1 1  0 0 1 1  0 0 1 1 }";
const RED_MATERIAL: &str = "Material { diffuseColor 1 0 0 1 }";
const TRACKING: &str = "Material { ColorMode AMBIENT_AND_DIFFUSE diffuseColor 1 0 0 1 }";

fn draws(scene: &Scene) -> Vec<Draw> {
    let camera = Camera::perspective(Viewport::new(9.0, 9.0), 1.0, 1.0..99.0);
    let mut cull = Cull::new(&camera).without_frustum();
    scene.accept(&mut cull);
    cull.draws().to_vec()
}

/// Returns one property of the first draw, which conversions must keep.
#[track_caller]
fn shown<T: PartialEq + std::fmt::Debug>(text: &str, property: impl Fn(&Draw) -> T) -> T {
    let scene = load("a", text).scene;
    let original = property(&draws(&scene)[0]);
    for name in ["a.osgt", "a.osgb"] {
        let converted = load(name, written(&scene, name).0).scene;
        assert_eq!(property(&draws(&converted)[0]), original, "{name}");
    }
    original
}

fn under(parent_state: &str, own_state: &str, arrays: &str) -> String {
    let drawable = triangle(0, &format!("StateSet {{ {own_state} }} {arrays}"));
    format!("Group {{ StateSet {{ {parent_state} }} {drawable} }}")
}

fn color(draw: &Draw) -> [f64; 4] {
    let own = draw.material().color().unwrap_or([1.0; 4]);
    let vertex = draw
        .geometry()
        .color(0)
        .filter(|_| draw.material().uses_vertex_colors());
    std::array::from_fn(|part| own[part] * vertex.map_or(1.0, |vertex| vertex[part]))
}

fn texture_name(draw: &Draw) -> Option<String> {
    Some(
        draw.material()
            .texture()?
            .file()?
            .file_stem()?
            .to_str()?
            .into(),
    )
}

fn unit(number: u32, name: &str, more: &str) -> String {
    format!("textureUnit {number} {{ GL_TEXTURE_2D ON Texture2D {{ file {name}.png }} {more} }}")
}

#[test]
fn lighting_and_the_colour_mode_decide_between_a_material_and_a_colour_array() {
    let unlit = "GL_LIGHTING OFF";
    let cases = [
        (RED_MATERIAL, "", ONE_GREEN, RED),
        (RED_MATERIAL, "", ALL_BLUE, RED),
        (RED_MATERIAL, unlit, ONE_GREEN, GREEN),
        (RED_MATERIAL, unlit, ALL_BLUE, BLUE),
        (RED_MATERIAL, unlit, "", RED),
        (TRACKING, "", ONE_GREEN, GREEN),
        (TRACKING, "", ALL_BLUE, BLUE),
        (TRACKING, "", "", RED),
        ("", "", ONE_GREEN, GREEN),
    ];
    for (material, lighting, array, expected) in cases {
        for text in [
            under(material, lighting, array),
            under(lighting, material, array),
        ] {
            assert_eq!(shown(&text, color), expected, "{text}");
        }
    }
}

#[test]
fn glb_and_obj_get_the_colour_that_shows() {
    let scene = load("a", under(RED_MATERIAL, "", ALL_BLUE)).scene;
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.glb", "a.obj"] {
        let path = folder.path().join(name);
        osgish_io::write(&scene, &path).unwrap();
        let found = color(&draws(&osgish_io::read(path).unwrap().scene)[0]);
        assert!(
            (0..4).all(|part| (found[part] - RED[part]).abs() < 1e-6),
            "{name}: {found:?}"
        );
    }
}

#[test]
fn an_override_beats_what_is_below_it_unless_that_is_protected() {
    let painted = |id: u32, color: &str, value: &str| {
        format!(
            "UniqueID {id} StateSet TRUE {{ osg::StateSet {{ UniqueID {id}1 AttributeList 1 {{
               osg::Material {{ UniqueID {id}2 Diffuse TRUE Front {color} Back {color} }} Value {value} }} }} }}"
        )
    };
    for (above, below, expected) in [
        ("ON", "ON", GREEN),
        ("ON|OVERRIDE", "ON", RED),
        ("OVERRIDE", "PROTECTED", GREEN),
    ] {
        let text = osgt_file(&format!(
            "osg::Group {{ {} Children 1 {{ osg::Geode {{ {} Drawables 1 {{ @ }} }} }} }}",
            painted(1, "1 0 0 1", above),
            painted(2, "0 1 0 1", below),
        ));
        assert_eq!(shown(&text, color), expected, "{above} over {below}");
    }
    let text = under("GL_LIGHTING OVERRIDE_OFF", "GL_LIGHTING ON", "");
    assert_eq!(
        shown(&text, |draw| draw.material().lighting()),
        Some(Lighting::Unlit)
    );
}

#[test]
fn each_texture_unit_is_inherited_and_switched_on_its_own() {
    let off = |number: u32| format!("textureUnit {number} {{ GL_TEXTURE_2D OFF }}");
    let cases = [
        (unit(0, "base", ""), off(0), None),
        (String::new(), unit(0, "base", "GL_TEXTURE_2D OFF"), None),
        (unit(0, "base", ""), off(1), Some("base")),
        (unit(1, "detail", ""), off(0), Some("detail")),
        (unit(1, "detail", ""), off(1), None),
        (unit(0, "base", ""), unit(1, "detail", ""), Some("base")),
        (
            unit(0, "base", "") + &unit(1, "detail", ""),
            off(0),
            Some("detail"),
        ),
    ];
    for (parent, own, expected) in cases {
        let text = under(&parent, &own, "");
        assert_eq!(shown(&text, texture_name).as_deref(), expected, "{text}");
    }
    let shiny = under(
        &unit(1, "sky", "TexGen { mode SPHERE_MAP } TexEnv { mode ADD }"),
        &unit(0, "base", ""),
        "",
    );
    let texturing = |draw: &Draw| (draw.material().mapping(), draw.material().texture_mode());
    assert_eq!(
        shown(&shiny, texturing),
        (Some(Mapping::Uv), Some(TextureMode::Modulate))
    );
}

#[test]
fn a_texture_takes_the_uvs_of_its_own_unit() {
    let uvs = "TexCoordArray 0 Vec2Array 3 { 0 0  0 0  0 0 } TexCoordArray 1 Vec2Array 3 { 1 1  1 1  1 1 }";
    for number in [0, 1] {
        let text = under(&unit(number, "a", ""), "", uvs);
        assert_eq!(
            shown(&text, |draw| draw.geometry().uv(0).unwrap().x),
            f64::from(number)
        );
    }
}

#[test]
fn every_texture_mode_is_kept() {
    for (name, mode) in [
        ("REPLACE", TextureMode::Replace),
        ("DECAL", TextureMode::Decal),
        ("ADD", TextureMode::Add),
        ("BLEND color 1 0 0.5 1", TextureMode::Blend([1.0, 0.0, 0.5])),
    ] {
        let text = under(&unit(0, "a", &format!("TexEnv {{ mode {name} }}")), "", "");
        assert_eq!(
            shown(&text, |draw| draw.material().texture_mode()),
            Some(mode)
        );
    }
}

#[test]
fn face_culling_goes_by_the_winding_on_the_screen() {
    let mirror = "MatrixTransform { Matrix { -1 0 0 0  0 1 0 0  0 0 1 0  0 0 0 1 }";
    let cases = [
        ("Group {", "", Culling::Back),
        ("Group {", "GL_CULL_FACE OFF", Culling::None),
        ("Group {", "CullFace { mode FRONT }", Culling::Front),
        ("Group {", "FrontFace { mode CLOCKWISE }", Culling::Front),
        (mirror, "", Culling::Front),
        (mirror, "FrontFace { mode CLOCKWISE }", Culling::Back),
    ];
    for (top, own, expected) in cases {
        let text = format!("{top} {} }}", under("GL_CULL_FACE ON", own, ""));
        assert_eq!(shown(&text, Draw::culling), expected, "{text}");
    }
}

#[test]
fn culling_by_side_is_not_written_where_osg_would_cull_the_front() {
    let mut scene = Scene::with_root(Transform::new(Matrix4::new_nonuniform_scaling(
        &Vector3::new(-1.0, 1.0, 1.0),
    )));
    let cube = Node::new(Shape::cuboid([1.0; 3]).build().unwrap());
    scene
        .add(
            scene.root(),
            cube.with_material(Material::new().with_culling(Culling::Back)),
        )
        .unwrap();
    assert_eq!(draws(&scene)[0].culling(), Culling::Back);
    let (bytes, warnings) = written(&scene, "a.osgt");
    assert_eq!(draws(&load("a", bytes).scene)[0].culling(), Culling::None);
    assert!(warnings[0].contains("mirrors"));
}

#[test]
fn normals_and_colours_of_every_binding_reach_their_corners() {
    let geometry = |binding: &str| {
        format!(
            "Geode {{ Geometry {{ VertexArray 4 {{ 0 0 0  1 0 0  0 1 0  1 1 0 }}
               PrimitiveSets 2 {{ DrawElementsUByte TRIANGLES {{ 0 1 2  1 3 2 }} DrawArrays TRIANGLE_STRIP 0 4 }}
               NormalBinding {binding} NormalArray 3 {{ 1 0 0  0 1 0  0 0 1 }}
               ColorBinding {binding} ColorArray Vec4Array 3 {{ 1 0 0 1  0 1 0 1  0 0 1 1 }} }} }}"
        )
    };
    for (binding, axes) in [
        ("OVERALL", [0, 0, 0, 0]),
        ("PER_PRIMITIVE_SET", [0, 0, 1, 1]),
        ("PER_PRIMITIVE", [0, 1, 2, 2]),
    ] {
        let found = shown(&geometry(binding), |draw| {
            let mesh = draw.geometry();
            let axis = |vertex| {
                let color = mesh.color(vertex).or(draw.material().color()).unwrap();
                let axis = mesh.normal(vertex).unwrap().imax();
                assert_eq!(color[axis], 1.0);
                axis
            };
            mesh.triangles()
                .map(|corners| corners.map(axis))
                .collect::<Vec<_>>()
        });
        assert_eq!(found, axes.map(|axis| [axis; 3]), "{binding}");
    }
}

#[test]
fn glb_and_obj_get_a_texture_mode_baked_into_the_texture() {
    let texture = Texture::from_pixels(1, [[255, 51, 0, 102]]).unwrap();
    let folder = tempfile::tempdir().unwrap();
    for (mode, expected) in [
        (TextureMode::Replace, [255, 51, 0, 102]),
        (TextureMode::Decal, [162, 80, 60, 255]),
        (TextureMode::Blend([0.0, 1.0, 1.0]), [0, 131, 100, 102]),
        (TextureMode::Add, [255, 151, 100, 102]),
    ] {
        let grey = Material::new().with_color([100.0 / 255.0; 4]);
        let material = grey.with_texture(texture.clone()).with_texture_mode(mode);
        let scene = Scene::with_root(
            Node::new(Shape::cuboid([1.0; 3]).build().unwrap()).with_material(material),
        );
        for name in ["a.glb", "a.obj"] {
            let path = folder.path().join(name);
            osgish_io::write(&scene, &path).unwrap();
            let draw = draws(&osgish_io::read(path).unwrap().scene).remove(0);
            let baked = osgish_io::decode_texture(draw.material().texture().unwrap()).unwrap();
            assert_eq!(
                baked.pixels(),
                Some((1, &[expected][..])),
                "{mode:?} in {name}"
            );
            assert!(
                color(&draw)[..3]
                    .iter()
                    .all(|part| (part - 1.0).abs() < 1e-6)
            );
        }
    }
}
