//! Tests of reading glTF materials, textures, texture coordinates and vertex colours.

use std::f64::consts::FRAC_PI_2;

use osgish_core::{Alpha, Lighting, Material, Wrap};
use serde_json::{Value, json};

use super::builder::{TRIANGLE, add_float_accessor, add_view, data_uri, new_document};
use super::{assert_near, drawables, first_geometry, load_document};
use crate::{count_triangles, load, warnings};

/// A stand-in for an image. The reader does not decode images, so PNG's magic number is enough.
pub(super) const IMAGE: &[u8] = b"\x89PNG";

/// The linear value that corresponds to 0.5 in sRGB.
const LINEAR_MID_GRAY: f32 = 0.214_041;

// Values of a sampler's `wrapS` and `wrapT`.
const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;

/// Returns a mesh of three triangles, each with its own textured material.
///
/// The first material is unlit, with an alpha mask. The second is blended, and uses the first
/// material's texture with a texture transform. The third has a texture of its own.
pub(super) fn three_materials() -> Value {
    // The triangles share their vertex attributes.
    let attributes = json!({ "POSITION": 0, "NORMAL": 1, "TEXCOORD_1": 2, "COLOR_0": 3 });
    let primitives =
        [0, 1, 2].map(|material| json!({ "attributes": attributes, "material": material }));
    let mut document = new_document(Value::Null);
    document["meshes"][0]["primitives"] = json!(primitives);
    add_float_accessor(&mut document, &TRIANGLE);
    add_float_accessor(&mut document, &[[0.0, 2.0, 0.0]; 3]);
    add_float_accessor(&mut document, &[[0.5, 0.25]; 3]);
    add_float_accessor(&mut document, &[[LINEAR_MID_GRAY, 0.0, 1.0, 0.25]; 3]);

    // One image is in a buffer view, and the other is in a data URI.
    let view = add_view(&mut document, IMAGE);
    document["images"] = json!([{ "bufferView": view }, { "uri": data_uri(IMAGE) }]);
    document["samplers"] = json!([{ "wrapS": CLAMP_TO_EDGE, "wrapT": MIRRORED_REPEAT }]);
    document["textures"] = json!([{ "source": 0, "sampler": 0 }, { "source": 1 }]);

    let texture_transform = json!({ "KHR_texture_transform": {
        "texCoord": 1, "scale": [2, 8], "rotation": FRAC_PI_2, "offset": [10, 20],
    }});
    document["materials"] = json!([
        {
            "pbrMetallicRoughness": {
                "baseColorFactor": [1, LINEAR_MID_GRAY, 0, 0.25],
                "baseColorTexture": { "index": 0, "texCoord": 1 },
            },
            "alphaMode": "MASK",
            "extensions": { "KHR_materials_unlit": {} },
        },
        { "alphaMode": "BLEND", "extensions": { "KHR_materials_pbrSpecularGlossiness": {
            "diffuseFactor": [0, 0, 1, 1],
            "diffuseTexture": { "index": 0, "extensions": texture_transform },
        }}},
        { "pbrMetallicRoughness": { "baseColorTexture": { "index": 1, "texCoord": 1 } } },
    ]);
    document
}

#[test]
fn materials_are_converted_to_srgb_and_share_their_textures() {
    let scene = load_document(&three_materials());

    let materials: Vec<&Material> = drawables(&scene)
        .iter()
        .map(|drawable| drawable.material().unwrap())
        .collect();
    let masked = materials[0];
    assert_near(&masked.color().unwrap(), &[1.0, 0.5, 0.0, 0.25]);
    assert_eq!(masked.alpha(), Some(Alpha::Cutout(0.5)));
    assert_eq!(masked.lighting(), Some(Lighting::Unlit));
    assert_eq!(
        masked.texture().unwrap().wrap(),
        [Wrap::Clamp, Wrap::Mirror]
    );

    let blended = materials[1];
    assert_eq!(blended.color(), Some([0.0, 0.0, 1.0, 1.0]));
    assert_eq!(blended.alpha(), Some(Alpha::Blend));
    assert_eq!(blended.texture(), masked.texture());

    for material in materials {
        assert_eq!(material.texture().unwrap().bytes(), Some(IMAGE));
    }
}

#[test]
fn vertex_colors_are_converted_to_srgb() {
    let geometry = first_geometry(&three_materials());

    assert_near(&geometry.color(0).unwrap(), &[0.5, 0.0, 1.0, 0.25]);
}

#[test]
fn uvs_are_transformed_and_then_flipped_vertically() {
    let scene = load_document(&three_materials());

    let drawables = drawables(&scene);
    let first_uv = |index: usize| drawables[index].geometry().unwrap().uv(0).unwrap().coords;
    // The file's UV is (0.5, 0.25), and the flip replaces v with 1 - v.
    assert_near(first_uv(0).as_slice(), &[0.5, 0.75]);
    // Before the flip, the UV is scaled to (1, 2), rotated to (2, -1) and translated to (12, 19).
    assert_near(first_uv(1).as_slice(), &[12.0, -18.0]);
}

#[test]
fn an_unusable_texture_gives_a_warning_rather_than_an_error() {
    for (image, cause) in [
        (
            json!({ "uri": "not%20there.png" }),
            r#""not there.png" is missing"#,
        ),
        (json!({ "uri": "scheme:a.png" }), "is not a local file"),
        (json!({ "uri": "data:;base64,?" }), "bad Base64"),
        (
            json!({ "bufferView": 99 }),
            "bufferViews[99]: a texture is skipped",
        ),
        (json!({}), "images[0]: a texture is skipped"),
    ] {
        let mut document = three_materials();
        document["images"][0] = image;

        let file = load("a.gltf", document.to_string());

        assert_eq!(count_triangles(&file.scene), 3);
        let warnings = warnings(&file);
        assert!(
            matches!(&warnings[..], [warning] if warning.contains(cause)),
            "{warnings:?}"
        );
    }
}
