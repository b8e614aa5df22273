//! Materials, textures and the attributes that go with them.

use std::f64::consts::FRAC_PI_2;

use osgish_core::{Alpha, Lighting, Material, Wrap};
use serde_json::{Value, json};

use super::{
    CORNERS, add_floats, add_view, assert_near, data_uri, drawables, first_geometry, sketch,
};
use crate::{count_triangles, load, warnings};

/// Images are not decoded, so a PNG's mark will do.
pub(super) const IMAGE: &[u8] = b"\x89PNG";

/// What is half as bright as white on a screen.
const LINEAR_GREY: f32 = 0.214_041;

pub(super) fn painted() -> Value {
    let attributes = json!({ "POSITION": 0, "NORMAL": 1, "TEXCOORD_1": 2, "COLOR_0": 3 });
    let primitives = [0, 1, 2].map(|at| json!({ "attributes": attributes, "material": at }));
    let mut document = sketch(Value::Null);
    document["meshes"][0]["primitives"] = json!(primitives);
    add_floats(&mut document, &CORNERS);
    add_floats(&mut document, &[[0.0, 2.0, 0.0]; 3]);
    add_floats(&mut document, &[[0.5, 0.25]; 3]);
    add_floats(&mut document, &[[LINEAR_GREY, 0.0, 1.0, 0.25]; 3]);
    let view = add_view(&mut document, IMAGE);
    document["images"] = json!([{ "bufferView": view }, { "uri": data_uri(IMAGE) }]);
    document["samplers"] = json!([{ "wrapS": 33071, "wrapT": 33648 }]);
    document["textures"] = json!([{ "source": 0, "sampler": 0 }, { "source": 1 }]);
    let turned = json!({ "KHR_texture_transform": {
        "texCoord": 1, "scale": [2, 8], "rotation": FRAC_PI_2, "offset": [10, 20],
    }});
    document["materials"] = json!([
        {
            "pbrMetallicRoughness": {
                "baseColorFactor": [1, LINEAR_GREY, 0, 0.25],
                "baseColorTexture": { "index": 0, "texCoord": 1 },
            },
            "alphaMode": "MASK",
            "extensions": { "KHR_materials_unlit": {} },
        },
        { "alphaMode": "BLEND", "extensions": { "KHR_materials_pbrSpecularGlossiness": {
            "diffuseFactor": [0, 0, 1, 1],
            "diffuseTexture": { "index": 0, "extensions": turned },
        }}},
        { "pbrMetallicRoughness": { "baseColorTexture": { "index": 1, "texCoord": 1 } } },
    ]);
    document
}

#[test]
fn materials_have_display_colours_and_share_their_textures() {
    let scene = load("a.gltf", painted().to_string()).scene;
    let all: Vec<&Material> = drawables(&scene)
        .iter()
        .map(|it| it.material().unwrap())
        .collect();
    assert_near(&all[0].color().unwrap(), &[1.0, 0.5, 0.0, 0.25]);
    assert_eq!(
        (all[0].alpha(), all[0].lighting()),
        (Some(Alpha::Cutout(0.5)), Some(Lighting::Unlit))
    );
    assert_eq!(
        (all[1].color(), all[1].alpha()),
        (Some([0.0, 0.0, 1.0, 1.0]), Some(Alpha::Blend))
    );
    assert_eq!(all[0].texture(), all[1].texture());
    assert_eq!(
        all[0].texture().unwrap().wrap(),
        [Wrap::Clamp, Wrap::Mirror]
    );
    assert!(
        all.iter()
            .all(|it| it.texture().unwrap().bytes() == Some(IMAGE))
    );
}

#[test]
fn vertex_colours_are_display_colours() {
    assert_near(
        &first_geometry(&painted()).color(0).unwrap(),
        &[0.5, 0.0, 1.0, 0.25],
    );
}

#[test]
fn uvs_are_those_of_the_texture_transformed_and_flipped() {
    let scene = load("a.gltf", painted().to_string()).scene;
    let uv = |at: usize| {
        drawables(&scene)[at]
            .geometry()
            .unwrap()
            .uv(0)
            .unwrap()
            .coords
    };
    assert_near(uv(0).as_slice(), &[0.5, 0.75]);
    // Scaled to (1, 2), turned to (2, −1), and shifted to (12, 19).
    assert_near(uv(1).as_slice(), &[12.0, -18.0]);
}

#[test]
fn an_unusable_texture_is_only_a_warning() {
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
        let mut document = painted();
        document["images"][0] = image;
        let file = load("a.gltf", document.to_string());
        assert_eq!(count_triangles(&file.scene), 3);
        let warnings = warnings(&file);
        assert!(
            matches!(&warnings[..], [only] if only.contains(cause)),
            "{warnings:?}"
        );
    }
}
