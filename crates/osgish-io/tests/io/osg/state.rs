//! Tests of how OSG's inherited render state decides a drawable's appearance.
//!
//! Most tests also convert their scene to `.osgt` and `.osgb`, and check that the appearance stays
//! the same.

use std::array;
use std::fmt::Debug;
use std::path::Path;

use osgish_core::*;
use osgish_io::decode_texture;

use super::dotosg::triangle_geode;
use super::text::osgt_file;
use super::write::write_to_bytes;
use crate::load;

const RED: [f64; 4] = [1.0, 0.0, 0.0, 1.0];
const GREEN: [f64; 4] = [0.0, 1.0, 0.0, 1.0];
const BLUE: [f64; 4] = [0.0, 0.0, 1.0, 1.0];

const GREEN_OVERALL: &str = "ColorBinding OVERALL ColorArray Vec4Array 1 { 0 1 0 1 }";
const BLUE_PER_VERTEX: &str =
    "ColorBinding PER_VERTEX ColorArray Vec4Array 3 { 0 0 1 1  0 0 1 1  0 0 1 1 }";
const RED_MATERIAL: &str = "Material { diffuseColor 1 0 0 1 }";
/// A red material whose colour mode lets a colour array replace the red.
const TRACKING_MATERIAL: &str = "Material { ColorMode AMBIENT_AND_DIFFUSE diffuseColor 1 0 0 1 }";

/// Returns an `.osg` scene with a group above one triangle. The group and the triangle each have a
/// state set, and the triangle also has the given `arrays`.
fn group_with_triangle(group_state: &str, triangle_state: &str, arrays: &str) -> String {
    let geode = triangle_geode(0, &format!("StateSet {{ {triangle_state} }} {arrays}"));
    format!("Group {{ StateSet {{ {group_state} }} {geode} }}")
}

/// Returns an `.osg` texture unit that is enabled and has the texture `{name}.png`.
fn texture_unit(unit: u32, name: &str, extra_state: &str) -> String {
    format!(
        "textureUnit {unit} {{ GL_TEXTURE_2D ON Texture2D {{ file {name}.png }} {extra_state} }}"
    )
}

/// Runs the cull traversal without a frustum, and returns the first `Draw`: a geometry with its
/// inherited material.
fn first_draw(scene: &Scene) -> Draw {
    let camera = Camera::perspective(Viewport::new(9.0, 9.0), 1.0, 1.0..99.0);
    let mut cull = Cull::new(&camera).without_frustum();
    scene.accept(&mut cull);
    cull.draws()[0].clone()
}

/// Writes the scene to `path`, reads it back, and returns the first draw.
fn first_draw_after_export(scene: &Scene, path: &Path) -> Draw {
    osgish_io::write(scene, path).unwrap();
    first_draw(&osgish_io::read(path).unwrap().scene)
}

/// Reads the scene in `text`, and returns a property of its first draw. Asserts that converting
/// the scene to `.osgt` or `.osgb` does not change the property.
#[track_caller]
fn draw_property<T: PartialEq + Debug>(text: &str, property: fn(&Draw) -> T) -> T {
    let scene = load("a", text).scene;
    let original = property(&first_draw(&scene));
    for name in ["a.osgt", "a.osgb"] {
        let (bytes, _) = write_to_bytes(&scene, name);
        let converted = load(name, bytes).scene;
        assert_eq!(property(&first_draw(&converted)), original, "{name}");
    }
    original
}

/// Returns the material's colour, multiplied by the first vertex's colour if the material uses
/// vertex colours.
fn effective_color(draw: &Draw) -> [f64; 4] {
    let material_color = draw.material().color().unwrap_or([1.0; 4]);
    let vertex_color = match draw.geometry().color(0) {
        Some(color) if draw.material().uses_vertex_colors() => color,
        _ => [1.0; 4],
    };
    array::from_fn(|channel| material_color[channel] * vertex_color[channel])
}

fn texture_name(draw: &Draw) -> Option<String> {
    let path = draw.material().texture()?.file()?;
    Some(path.file_stem()?.to_str()?.into())
}

#[test]
fn lighting_and_the_colour_mode_decide_between_a_material_and_a_colour_array() {
    let unlit = "GL_LIGHTING OFF";
    let cases = [
        (RED_MATERIAL, "", GREEN_OVERALL, RED),
        (RED_MATERIAL, "", BLUE_PER_VERTEX, RED),
        (RED_MATERIAL, unlit, GREEN_OVERALL, GREEN),
        (RED_MATERIAL, unlit, BLUE_PER_VERTEX, BLUE),
        (RED_MATERIAL, unlit, "", RED),
        (TRACKING_MATERIAL, "", GREEN_OVERALL, GREEN),
        (TRACKING_MATERIAL, "", BLUE_PER_VERTEX, BLUE),
        (TRACKING_MATERIAL, "", "", RED),
        ("", "", GREEN_OVERALL, GREEN),
    ];
    for (material, lighting, color_array, expected) in cases {
        let material_above = group_with_triangle(material, lighting, color_array);
        let lighting_above = group_with_triangle(lighting, material, color_array);

        for text in [material_above, lighting_above] {
            assert_eq!(draw_property(&text, effective_color), expected, "{text}");
        }
    }
}

#[test]
fn glb_and_obj_files_get_the_effective_colour() {
    let scene = load("a", group_with_triangle(RED_MATERIAL, "", BLUE_PER_VERTEX)).scene;
    let folder = tempfile::tempdir().unwrap();

    for name in ["a.glb", "a.obj"] {
        let color = effective_color(&first_draw_after_export(&scene, &folder.path().join(name)));

        for (actual, expected) in color.into_iter().zip(RED) {
            assert!((actual - expected).abs() < 1e-6, "{name}: {color:?}");
        }
    }
}

#[test]
fn an_overriding_material_replaces_the_material_below_it_unless_that_is_protected() {
    let fields_with_material = |id: u32, color: &str, flags: &str| {
        format!(
            "UniqueID {id} StateSet TRUE {{ osg::StateSet {{ UniqueID {id}1 AttributeList 1 {{
               osg::Material {{ UniqueID {id}2 Diffuse TRUE Front {color} Back {color} }}
               Value {flags} }} }} }}"
        )
    };
    let cases = [
        ("ON", "ON", GREEN),
        ("ON|OVERRIDE", "ON", RED),
        ("OVERRIDE", "PROTECTED", GREEN),
    ];
    for (parent_flags, child_flags, expected) in cases {
        let red = fields_with_material(1, "1 0 0 1", parent_flags);
        let green = fields_with_material(2, "0 1 0 1", child_flags);
        let text = osgt_file(&format!(
            "osg::Group {{ {red} Children 1 {{ osg::Geode {{ {green} Drawables 1 {{ @ }} }} }} }}"
        ));

        let color = draw_property(&text, effective_color);

        assert_eq!(color, expected, "{parent_flags} over {child_flags}");
    }
}

#[test]
fn an_overriding_lighting_mode_replaces_the_mode_below_it() {
    let text = group_with_triangle("GL_LIGHTING OVERRIDE_OFF", "GL_LIGHTING ON", "");

    let lighting = draw_property(&text, |draw| draw.material().lighting());

    assert_eq!(lighting, Some(Lighting::Unlit));
}

#[test]
fn each_texture_unit_is_inherited_and_disabled_independently() {
    let base = texture_unit(0, "base", "");
    let disabled_base = texture_unit(0, "base", "GL_TEXTURE_2D OFF");
    let detail = texture_unit(1, "detail", "");
    let both = format!("{base}{detail}");
    let disable_0 = "textureUnit 0 { GL_TEXTURE_2D OFF }";
    let disable_1 = "textureUnit 1 { GL_TEXTURE_2D OFF }";
    let cases: [(&str, &str, _); 7] = [
        (&base, disable_0, None),
        ("", &disabled_base, None),
        (&base, disable_1, Some("base")),
        (&detail, disable_0, Some("detail")),
        (&detail, disable_1, None),
        (&base, &detail, Some("base")),
        (&both, disable_0, Some("detail")),
    ];
    for (group_state, triangle_state, expected) in cases {
        let text = group_with_triangle(group_state, triangle_state, "");

        let name = draw_property(&text, texture_name);

        assert_eq!(name.as_deref(), expected, "{text}");
    }
}

#[test]
fn a_texture_does_not_inherit_the_mapping_or_mode_of_another_unit() {
    let reflection = texture_unit(1, "sky", "TexGen { mode SPHERE_MAP } TexEnv { mode ADD }");
    let text = group_with_triangle(&reflection, &texture_unit(0, "base", ""), "");

    let mapping = draw_property(&text, |draw| draw.material().mapping());
    let mode = draw_property(&text, |draw| draw.material().texture_mode());

    assert_eq!(mapping, Some(Mapping::Uv));
    assert_eq!(mode, Some(TextureMode::Modulate));
}

#[test]
fn a_texture_uses_the_uvs_of_its_own_unit() {
    let uv_arrays = "TexCoordArray 0 Vec2Array 3 { 0 0  0 0  0 0 }
                     TexCoordArray 1 Vec2Array 3 { 1 1  1 1  1 1 }";
    for unit in [0, 1] {
        let text = group_with_triangle(&texture_unit(unit, "a", ""), "", uv_arrays);

        let u = draw_property(&text, |draw| draw.geometry().uv(0).unwrap().x);

        assert_eq!(u, f64::from(unit));
    }
}

#[test]
fn every_texture_mode_is_kept() {
    let cases = [
        ("REPLACE", TextureMode::Replace),
        ("DECAL", TextureMode::Decal),
        ("ADD", TextureMode::Add),
        ("BLEND color 1 0 0.5 1", TextureMode::Blend([1.0, 0.0, 0.5])),
    ];
    for (osg_mode, expected) in cases {
        let unit = texture_unit(0, "a", &format!("TexEnv {{ mode {osg_mode} }}"));
        let text = group_with_triangle(&unit, "", "");

        let mode = draw_property(&text, |draw| draw.material().texture_mode());

        assert_eq!(mode, Some(expected));
    }
}

#[test]
fn face_culling_follows_the_winding_order_on_the_screen() {
    let group = "Group {";
    let mirror = "MatrixTransform { Matrix { -1 0 0 0  0 1 0 0  0 0 1 0  0 0 0 1 }";
    let cases = [
        (group, "", Culling::Back),
        (group, "GL_CULL_FACE OFF", Culling::None),
        (group, "CullFace { mode FRONT }", Culling::Front),
        (group, "FrontFace { mode CLOCKWISE }", Culling::Front),
        (mirror, "", Culling::Front),
        (mirror, "FrontFace { mode CLOCKWISE }", Culling::Back),
    ];
    for (root_opening, triangle_state, expected) in cases {
        let child = group_with_triangle("GL_CULL_FACE ON", triangle_state, "");
        let text = format!("{root_opening} {child} }}");

        assert_eq!(draw_property(&text, Draw::culling), expected, "{text}");
    }
}

/// A mirroring transform reverses the winding, and OSG culls by winding. So if the written file
/// kept back-face culling below the mirror, OSG would cull the front faces instead.
#[test]
fn back_face_culling_below_a_mirror_is_dropped_with_a_warning() {
    let mirror = Matrix4::new_nonuniform_scaling(&Vector3::new(-1.0, 1.0, 1.0));
    let mut scene = Scene::with_root(Transform::new(mirror));
    let cube = Node::new(Shape::cuboid([1.0; 3]).build().unwrap())
        .with_material(Material::new().with_culling(Culling::Back));
    scene.add(scene.root(), cube).unwrap();
    assert_eq!(first_draw(&scene).culling(), Culling::Back);

    let (bytes, warnings) = write_to_bytes(&scene, "a.osgt");

    assert_eq!(first_draw(&load("a", bytes).scene).culling(), Culling::None);
    assert!(warnings[0].contains("mirrors"));
}

/// Returns the axis (0, 1 or 2) along which the normal points, for each corner of each triangle.
/// Asserts that the corner's colour matches that axis: red for x, green for y and blue for z.
fn corner_axes(draw: &Draw) -> Vec<[usize; 3]> {
    let geometry = draw.geometry();
    let axis_at = |vertex| {
        let color = geometry.color(vertex).or(draw.material().color()).unwrap();
        let axis = geometry.normal(vertex).unwrap().imax();
        assert_eq!(color[axis], 1.0);
        axis
    };
    geometry
        .triangles()
        .map(|corners| corners.map(axis_at))
        .collect()
}

#[test]
fn normals_and_colours_of_every_binding_are_assigned_to_the_right_triangles() {
    // There are four triangles: two separate ones, then a strip of two. The strip counts as one
    // primitive.
    let cases = [
        ("OVERALL", [0, 0, 0, 0]),
        ("PER_PRIMITIVE_SET", [0, 0, 1, 1]),
        ("PER_PRIMITIVE", [0, 1, 2, 2]),
    ];
    for (binding, axis_per_triangle) in cases {
        let text = format!(
            "Geode {{ Geometry {{ VertexArray 4 {{ 0 0 0  1 0 0  0 1 0  1 1 0 }}
               PrimitiveSets 2 {{ DrawElementsUByte TRIANGLES {{ 0 1 2  1 3 2 }} DrawArrays TRIANGLE_STRIP 0 4 }}
               NormalBinding {binding} NormalArray 3 {{ 1 0 0  0 1 0  0 0 1 }}
               ColorBinding {binding} ColorArray Vec4Array 3 {{ 1 0 0 1  0 1 0 1  0 0 1 1 }} }} }}"
        );

        let axes = draw_property(&text, corner_axes);

        assert_eq!(axes, axis_per_triangle.map(|axis| [axis; 3]), "{binding}");
    }
}

#[test]
fn glb_and_obj_files_get_the_texture_mode_baked_into_the_texture() {
    let texture = Texture::from_pixels(1, [[255, 51, 0, 102]]).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let cases = [
        (TextureMode::Replace, [255, 51, 0, 102]),
        (TextureMode::Decal, [162, 80, 60, 255]),
        (TextureMode::Blend([0.0, 1.0, 1.0]), [0, 131, 100, 102]),
        (TextureMode::Add, [255, 151, 100, 102]),
    ];
    for (mode, baked_pixel) in cases {
        let material = Material::new()
            .with_color([100.0 / 255.0; 4])
            .with_texture(texture.clone())
            .with_texture_mode(mode);
        let cube = Node::new(Shape::cuboid([1.0; 3]).build().unwrap());
        let scene = Scene::with_root(cube.with_material(material));

        for name in ["a.glb", "a.obj"] {
            let draw = first_draw_after_export(&scene, &folder.path().join(name));

            let baked = decode_texture(draw.material().texture().unwrap()).unwrap();
            assert_eq!(
                baked.pixels(),
                Some((1, &[baked_pixel][..])),
                "{mode:?} in {name}"
            );
            // The material's grey colour is baked into the texture, so the written material is
            // white.
            for channel in &effective_color(&draw)[..3] {
                assert!((channel - 1.0).abs() < 1e-6);
            }
        }
    }
}
