//! State sets, images and what vertices carry.

use osgish_core::*;
use osgish_io::decode_texture;

use super::text::osgt_file;
use crate::{load, surfaces_at, warnings};

fn state(id: u32, fields: &str) -> String {
    format!("StateSet TRUE {{ osg::StateSet {{ UniqueID {id} {fields} }} }}")
}

fn texture(id: u32, image: &str) -> String {
    format!(
        "TextureAttributeList 1 {{ Data 1 {{ osg::Texture2D {{ UniqueID {id} WRAP_S MIRROR
           Image TRUE {{ ClassName osg::Image UniqueID {} {image} }} }} Value OFF }} }}",
        id + 1
    )
}

fn raw(size: &str, format: u32, base64: &str) -> String {
    format!(
        r#"FileName "" WriteHint 0 0 Origin 0 Size {size} 1 InternalTextureFormat 0 PixelFormat {format}
           DataType 5121 Packing 1 AllocationMode 1 Data 1 {{ "{base64} " }}"#
    )
}

/// Two triangles in a set each, with these further fields.
fn drawable(id: u32, fields: &str) -> String {
    let [first, second, vertices] = [1, 2, 3].map(|more| id + more);
    format!(
        "osg::Geometry {{ UniqueID {id} PrimitiveSetList 2 {{
           osg::DrawArrays {{ UniqueID {first} Mode TRIANGLES Count 3 }}
           osg::DrawArrays {{ UniqueID {second} Mode TRIANGLES First 3 Count 3 }} }}
         VertexArray TRUE {{ osg::Vec3Array {{ UniqueID {vertices} vector 6 {{ 0 0 0 1 0 0 0 1 0  0 0 1 1 0 1 0 1 1 }} }} }}
         {fields} }}"
    )
}

fn colors(binding: &str) -> String {
    format!(
        "ColorArray TRUE {{ osg::Vec4ubArray {{ UniqueID 50 Binding {binding} vector 2 {{ 255 0 0 255  0 0 255 0 }} }} }}"
    )
}

const GREEN: &str =
    "osg::Material { UniqueID 40 Diffuse TRUE Front 0 0.5 0 1 Back 0 0 0 1 } Value OFF";

pub(super) fn painted() -> String {
    let attributes = format!(
        "ModeList 3 {{ GL_LIGHTING OFF|PROTECTED GL_ALPHA_TEST ON GL_BLEND ON }} AttributeList 3 {{ {GREEN}
           osg::AlphaFunc {{ UniqueID 41 Function GREATER ReferenceValue 0.25 }} Value ON
           osg::CullFace {{ UniqueID 42 }} Value ON }} {}",
        texture(43, &raw("2 1", 0x190A, "Ef8iAA=="))
    );
    let uvs = "TexCoordArrayList 2 { NULL osg::Vec2Array { UniqueID 51 vector 6 { 0 0 1 0 0 1 0 0 1 0 0 0.5 } } }";
    let normals = "NormalArray TRUE { osg::Vec3Array { UniqueID 13 } }";
    let fields = [
        &state(30, &attributes),
        &colors("BIND_PER_PRIMITIVE_SET"),
        uvs,
        normals,
    ];
    osgt_file(&drawable(10, &fields.join(" ")))
}

#[test]
fn a_state_set_becomes_a_material_and_arrays_become_attributes() {
    let read = load("a.osgt", painted());
    let (material, geometry) = (
        read.scene.root_node().material().unwrap(),
        read.scene.root_node().geometry().unwrap(),
    );
    let lit = material.clone().with_lighting(Lighting::Lit);
    assert_eq!(lit.color(), Some([0.0, 0.5, 0.0, 1.0]));
    assert_eq!(
        (material.alpha(), material.lighting()),
        (Some(Alpha::Cutout(0.25)), Some(Lighting::Unlit))
    );
    let texture = decode_texture(material.texture().unwrap()).unwrap();
    assert_eq!(
        texture.pixels(),
        Some((2, &[[17, 17, 17, 255], [34, 34, 34, 0]][..]))
    );
    assert_eq!(texture.wrap(), [Wrap::Mirror, Wrap::Clamp]);
    assert_eq!(
        [2, 3].map(|at| geometry.color(at).unwrap()),
        [[1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 0.0]]
    );
    assert_eq!(
        (geometry.uv(5), geometry.normal(1)),
        (Some([0.0, 0.5].into()), Some(Vector3::x()))
    );
    assert_eq!(warnings(&read), [""; 0]);
}

#[test]
fn one_colour_for_a_drawable_is_its_materials_unless_osg_would_show_another() {
    let color = |state: &str| {
        let scene = load(
            "a",
            osgt_file(&drawable(
                10,
                &format!("{state} {}", colors("BIND_OVERALL")),
            )),
        )
        .scene;
        assert_eq!(scene.root_node().geometry().unwrap().color(0), None);
        scene.root_node().material().unwrap().color().unwrap()
    };
    assert_eq!(color(""), [1.0, 0.0, 0.0, 1.0]);
    let green = state(30, &format!("AttributeList 1 {{ {GREEN} }}"));
    assert_eq!(color(&green), [0.0, 0.5, 0.0, 1.0]);
    assert_eq!(
        color(&green.replace("Diffuse", "ColorMode DIFFUSE Diffuse")),
        [1.0, 0.0, 0.0, 1.0]
    );
}

#[test]
fn raw_pixels_of_every_kind_are_decoded() {
    let cases = [
        (0x1906, "gA==", [255, 255, 255, 128]),
        (0x1909, "gA==", [128, 128, 128, 255]),
        (0x1908, "AQIDBA==", [1, 2, 3, 4]),
        (0x80E0, "AQID", [3, 2, 1, 255]),
        (0x80E1, "AQIDBA==", [3, 2, 1, 4]),
        (0x83F0, "APgAAAAAAAA=", [255, 0, 0, 255]),
        (0x83F2, "iIiIiIiIiIjgBwAAAAAAAA==", [0, 255, 0, 136]),
        (0x83F3, "QAAAAAAAAAAfAAAAAAAAAA==", [0, 0, 255, 64]),
    ];
    let read = |image: String| {
        load(
            "a",
            osgt_file(&drawable(10, &state(30, &texture(31, &image)))),
        )
    };
    for (format, base64, pixel) in cases {
        let scene = read(raw("1 1", format, base64)).scene;
        let texture = decode_texture(scene.root_node().material().unwrap().texture().unwrap());
        assert_eq!(
            texture.unwrap().pixels(),
            Some((1, &[pixel][..])),
            "{format:#x}"
        );
    }
    let odd_type = raw("1 1", 0x83F0, "APgAAAAAAAA=").replace("DataType 5121", "DataType 33776");
    assert!(
        read(odd_type)
            .scene
            .root_node()
            .material()
            .unwrap()
            .texture()
            .is_some()
    );
    let short = read(raw("2000000000 2000000000", 0x1908, "AQIDBA=="));
    assert!(
        short.scene.root_node().material().is_none() && warnings(&short)[0].contains("too few")
    );
}

/// Pitfall 29.
#[test]
fn two_drawables_that_share_a_missing_texture_are_both_hit() {
    let first = drawable(
        10,
        &state(30, &texture(31, r#"FileName "gone.png" WriteHint 2 2"#)),
    );
    let second = drawable(
        20,
        &state(
            33,
            &texture(31, "")
                .replace("WRAP_S MIRROR", "")
                .replace("Image TRUE { ClassName osg::Image UniqueID 32  }", ""),
        ),
    );
    let read = load(
        "a.osgt",
        osgt_file(&format!(
            "osg::Geode {{ UniqueID 1 Drawables 2 {{ {first} {second} }} }}"
        )),
    );
    assert_eq!(
        surfaces_at(&read.scene, 0.25, 0.25),
        ["@1", "@1", "@0", "@0"]
    );
    assert!(
        matches!(&warnings(&read)[..], [it] if it.ends_with(r#"the texture "gone.png" is missing"#))
    );
    let textures = Vec::from_iter(
        read.scene
            .root_node()
            .children()
            .map(|it| it.material().unwrap().texture()),
    );
    assert!(textures[0].is_some() && textures[0] == textures[1]);
}

#[test]
fn a_sphere_map_is_kept_if_it_is_the_first_textures_and_is_written_back() {
    let image = |id| {
        format!(
            "osg::Texture2D {{ UniqueID {id} Image TRUE {{ ClassName osg::Image UniqueID {id}0 {} }} }} Value OFF",
            raw("2 1", 0x190A, "Ef8iAA==")
        )
    };
    let (first, second, sphere) = (
        image(43),
        image(44),
        "osg::TexGen { UniqueID 45 Mode SPHERE_MAP } Value OFF",
    );
    let mapping = |scene: &Scene| scene.root_node().material().unwrap().mapping();
    let [own, other] = [
        format!("1 {{ Data 2 {{ {first} {sphere} }} }}"),
        format!("2 {{ Data 1 {{ {first} }} Data 2 {{ {second} {sphere} }} }}"),
    ]
    .map(|units| {
        load(
            "a.osgt",
            osgt_file(&drawable(
                10,
                &state(30, &format!("TextureAttributeList {units}")),
            )),
        )
        .scene
    });
    assert_eq!(
        [mapping(&own), mapping(&other)],
        [Some(Mapping::Sphere), None]
    );

    let folder = tempfile::tempdir().unwrap();
    for (name, is_kept) in [
        ("b.osgt", true),
        ("b.osgb", true),
        ("b.glb", false),
        ("b.obj", false),
    ] {
        let written = folder.path().join(name);
        let warnings = osgish_io::write(&own, &written).unwrap();
        assert_eq!(
            warnings
                .iter()
                .any(|it| it.to_string().contains("sphere map")),
            !is_kept
        );
        assert!(
            !is_kept || mapping(&osgish_io::read(written).unwrap().scene) == Some(Mapping::Sphere)
        );
    }
}
