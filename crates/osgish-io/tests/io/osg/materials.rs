//! Tests of reading a drawable's state set, images and vertex attributes from `.osgt`.
//!
//! `surfaces_at` casts a ray down, and describes each hit as `node/path@height`.

use osgish_core::*;
use osgish_io::{SceneFile, decode_texture};

use super::text::osgt_file;
use crate::{load, surfaces_at, warnings};

// OpenGL's pixel formats.
const GL_ALPHA: u32 = 0x1906;
const GL_RGBA: u32 = 0x1908;
const GL_LUMINANCE: u32 = 0x1909;
const GL_LUMINANCE_ALPHA: u32 = 0x190A;
const GL_BGR: u32 = 0x80E0;
const GL_BGRA: u32 = 0x80E1;
const DXT1: u32 = 0x83F0;
const DXT3: u32 = 0x83F2;
const DXT5: u32 = 0x83F3;

const GREEN_MATERIAL: &str =
    "osg::Material { UniqueID 40 Diffuse TRUE Front 0 0.5 0 1 Back 0 0 0 1 } Value OFF";

/// Returns a `StateSet` field.
fn state_set(id: u32, fields: &str) -> String {
    format!("StateSet TRUE {{ osg::StateSet {{ UniqueID {id} {fields} }} }}")
}

/// Returns a `TextureAttributeList` field with one texture. The texture's `UniqueID` is `id`, and
/// its image's is `id + 1`.
fn texture_list(id: u32, image_fields: &str) -> String {
    let image_id = id + 1;
    format!(
        "TextureAttributeList 1 {{ Data 1 {{ osg::Texture2D {{ UniqueID {id} WRAP_S MIRROR
           Image TRUE {{ ClassName osg::Image UniqueID {image_id} {image_fields} }} }} Value OFF }} }}"
    )
}

/// Returns the fields of an image whose pixels are stored in the scene file.
fn inline_image([width, height]: [u32; 2], pixel_format: u32, base64: &str) -> String {
    format!(
        r#"FileName "" WriteHint 0 0 Origin 0 Size {width} {height} 1 InternalTextureFormat 0 PixelFormat {pixel_format}
           DataType 5121 Packing 1 AllocationMode 1 Data 1 {{ "{base64} " }}"#
    )
}

/// Returns the fields of an image with two grey pixels, of which the second is transparent.
fn two_pixel_image() -> String {
    inline_image([2, 1], GL_LUMINANCE_ALPHA, "Ef8iAA==")
}

/// Returns a geometry with two primitive sets: a triangle at height 0 and a triangle at height 1.
/// The geometry uses the ids from `id` to `id + 3`.
fn drawable(id: u32, extra_fields: &str) -> String {
    let [first_set_id, second_set_id, array_id] = [id + 1, id + 2, id + 3];
    format!(
        "osg::Geometry {{ UniqueID {id} PrimitiveSetList 2 {{
           osg::DrawArrays {{ UniqueID {first_set_id} Mode TRIANGLES Count 3 }}
           osg::DrawArrays {{ UniqueID {second_set_id} Mode TRIANGLES First 3 Count 3 }} }}
         VertexArray TRUE {{ osg::Vec3Array {{ UniqueID {array_id} vector 6 {{ 0 0 0 1 0 0 0 1 0  0 0 1 1 0 1 0 1 1 }} }} }}
         {extra_fields} }}"
    )
}

/// Returns a `ColorArray` field with two colours: opaque red and transparent blue.
fn color_array(binding: &str) -> String {
    format!(
        "ColorArray TRUE {{ osg::Vec4ubArray {{ UniqueID 50 Binding {binding} \
         vector 2 {{ 255 0 0 255  0 0 255 0 }} }} }}"
    )
}

/// Returns a file with one drawable, which has a material, a texture, colours, UVs and normals.
pub(super) fn textured_drawable() -> String {
    let textures = texture_list(43, &two_pixel_image());
    let state_fields = format!(
        "ModeList 3 {{ GL_LIGHTING OFF|PROTECTED GL_ALPHA_TEST ON GL_BLEND ON }} AttributeList 3 {{ {GREEN_MATERIAL}
           osg::AlphaFunc {{ UniqueID 41 Function GREATER ReferenceValue 0.25 }} Value ON
           osg::CullFace {{ UniqueID 42 }} Value ON }} {textures}"
    );
    let state = state_set(30, &state_fields);
    let colors = color_array("BIND_PER_PRIMITIVE_SET");
    let uvs = "TexCoordArrayList 2 { NULL osg::Vec2Array { UniqueID 51 \
               vector 6 { 0 0 1 0 0 1 0 0 1 0 0 0.5 } } }";
    // The normals are a reference to the vertex array.
    let normals = "NormalArray TRUE { osg::Vec3Array { UniqueID 13 } }";
    osgt_file(&drawable(10, &format!("{state} {colors} {uvs} {normals}")))
}

/// Reads a file whose root is a [`drawable`].
fn load_drawable(extra_fields: &str) -> SceneFile {
    load("a.osgt", osgt_file(&drawable(10, extra_fields)))
}

/// Reads a file whose root is a [`drawable`] with one texture.
fn load_with_image(image_fields: &str) -> SceneFile {
    load_drawable(&state_set(30, &texture_list(31, image_fields)))
}

/// Reads a drawable with `unit_count` texture units, each of which has a texture. The last unit
/// also has a sphere map.
fn load_with_sphere_map(unit_count: u32) -> Scene {
    let image = two_pixel_image();
    let texture = |id: u32| {
        format!(
            "osg::Texture2D {{ UniqueID {id}
               Image TRUE {{ ClassName osg::Image UniqueID {id}0 {image} }} }} Value OFF"
        )
    };
    let sphere_map = "osg::TexGen { UniqueID 45 Mode SPHERE_MAP } Value OFF";

    let last_id = 42 + unit_count;
    let mut units: String = (43..last_id)
        .map(|id| format!("Data 1 {{ {} }} ", texture(id)))
        .collect();
    units += &format!("Data 2 {{ {} {sphere_map} }}", texture(last_id));
    let textures = format!("TextureAttributeList {unit_count} {{ {units} }}");
    load_drawable(&state_set(30, &textures)).scene
}

fn root_mapping(scene: &Scene) -> Option<Mapping> {
    scene.root_node().material().unwrap().mapping()
}

#[test]
fn a_state_set_becomes_a_material_and_arrays_become_vertex_attributes() {
    let file = load("a.osgt", textured_drawable());

    assert_eq!(file.warnings, []);

    let material = file.scene.root_node().material().unwrap();
    let lit = material.clone().with_lighting(Lighting::Lit);
    assert_eq!(lit.color(), Some([0.0, 0.5, 0.0, 1.0]));
    assert_eq!(material.alpha(), Some(Alpha::Cutout(0.25)));
    assert_eq!(material.lighting(), Some(Lighting::Unlit));

    let texture = decode_texture(material.texture().unwrap()).unwrap();
    let pixels = [[17, 17, 17, 255], [34, 34, 34, 0]];
    assert_eq!(texture.pixels(), Some((2, &pixels[..])));
    assert_eq!(texture.wrap(), [Wrap::Mirror, Wrap::Clamp]);

    let geometry = file.scene.root_node().geometry().unwrap();
    assert_eq!(geometry.color(2), Some([1.0, 0.0, 0.0, 1.0]));
    assert_eq!(geometry.color(3), Some([0.0, 0.0, 1.0, 0.0]));
    assert_eq!(geometry.uv(5), Some([0.0, 0.5].into()));
    assert_eq!(geometry.normal(1), Some(Vector3::x()));
}

#[test]
fn an_overall_colour_becomes_the_material_colour_unless_an_osg_material_replaces_it() {
    let material_color = |state: &str| {
        let scene = load_drawable(&format!("{state} {}", color_array("BIND_OVERALL"))).scene;
        assert_eq!(scene.root_node().geometry().unwrap().color(0), None);
        scene.root_node().material().unwrap().color().unwrap()
    };
    let green = state_set(30, &format!("AttributeList 1 {{ {GREEN_MATERIAL} }}"));
    let green_with_color_mode = green.replace("Diffuse", "ColorMode DIFFUSE Diffuse");

    assert_eq!(material_color(""), [1.0, 0.0, 0.0, 1.0]);
    assert_eq!(material_color(&green), [0.0, 0.5, 0.0, 1.0]);
    assert_eq!(material_color(&green_with_color_mode), [1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn inline_images_of_every_pixel_format_are_decoded() {
    let cases = [
        (GL_ALPHA, "gA==", [255, 255, 255, 128]),
        (GL_LUMINANCE, "gA==", [128, 128, 128, 255]),
        (GL_RGBA, "AQIDBA==", [1, 2, 3, 4]),
        (GL_BGR, "AQID", [3, 2, 1, 255]),
        (GL_BGRA, "AQIDBA==", [3, 2, 1, 4]),
        (DXT1, "APgAAAAAAAA=", [255, 0, 0, 255]),
        (DXT3, "iIiIiIiIiIjgBwAAAAAAAA==", [0, 255, 0, 136]),
        (DXT5, "QAAAAAAAAAAfAAAAAAAAAA==", [0, 0, 255, 64]),
    ];
    for (pixel_format, base64, pixel) in cases {
        let scene = load_with_image(&inline_image([1, 1], pixel_format, base64)).scene;

        let material = scene.root_node().material().unwrap();
        let texture = decode_texture(material.texture().unwrap()).unwrap();
        assert_eq!(
            texture.pixels(),
            Some((1, &[pixel][..])),
            "{pixel_format:#x}"
        );
    }
}

#[test]
fn a_compressed_image_may_repeat_its_pixel_format_as_its_data_type() {
    let image = inline_image([1, 1], DXT1, "APgAAAAAAAA=")
        .replace("DataType 5121", &format!("DataType {DXT1}"));

    let scene = load_with_image(&image).scene;

    assert!(scene.root_node().material().unwrap().texture().is_some());
}

#[test]
fn an_image_with_too_little_data_is_skipped_with_a_warning() {
    let file = load_with_image(&inline_image([2_000_000_000; 2], GL_RGBA, "AQIDBA=="));

    assert!(file.scene.root_node().material().is_none());
    assert!(warnings(&file)[0].contains("too few"));
}

#[test]
fn two_drawables_that_share_a_missing_texture_are_both_hit() {
    let definition = texture_list(31, r#"FileName "gone.png" WriteHint 2 2"#);
    let reference =
        "TextureAttributeList 1 { Data 1 { osg::Texture2D { UniqueID 31 } Value OFF } }";
    let first = drawable(10, &state_set(30, &definition));
    let second = drawable(20, &state_set(33, reference));
    let geode = format!("osg::Geode {{ UniqueID 1 Drawables 2 {{ {first} {second} }} }}");

    let file = load("a.osgt", osgt_file(&geode));

    assert_eq!(
        surfaces_at(&file.scene, 0.25, 0.25),
        ["@1", "@1", "@0", "@0"]
    );
    let warnings = warnings(&file);
    assert_eq!(warnings.len(), 1, "{warnings:?}");
    assert!(warnings[0].ends_with(r#"the texture "gone.png" is missing"#));

    let drawables = file.scene.root_node().children();
    let textures: Vec<_> = drawables
        .map(|node| node.material().unwrap().texture())
        .collect();
    assert!(textures[0].is_some());
    assert_eq!(textures[0], textures[1]);
}

#[test]
fn a_sphere_map_applies_only_if_it_is_on_the_same_unit_as_the_first_texture() {
    assert_eq!(
        root_mapping(&load_with_sphere_map(1)),
        Some(Mapping::Sphere)
    );
    assert_eq!(root_mapping(&load_with_sphere_map(2)), None);
}

#[test]
fn a_sphere_map_is_written_to_osg_formats_and_gives_a_warning_in_other_formats() {
    let scene = load_with_sphere_map(1);
    let folder = tempfile::tempdir().unwrap();

    for (name, is_kept) in [
        ("b.osgt", true),
        ("b.osgb", true),
        ("b.glb", false),
        ("b.obj", false),
    ] {
        let path = folder.path().join(name);
        let warnings = osgish_io::write(&scene, &path).unwrap();

        let has_warning = warnings
            .iter()
            .any(|warning| warning.to_string().contains("sphere map"));
        assert_eq!(has_warning, !is_kept);
        if is_kept {
            let read_back = osgish_io::read(path).unwrap().scene;
            assert_eq!(root_mapping(&read_back), Some(Mapping::Sphere));
        }
    }
}
