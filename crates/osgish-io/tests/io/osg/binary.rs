//! Tests of reading `.osgb`, on files that are built byte by byte.
//!
//! `surfaces_at` casts a ray straight down, and describes each hit as `node/path@height`.

mod encoder;

use std::io::Write;

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use osgish_io::{ReadErrorKind, decode_texture, read_from};

use self::encoder::{Bytes, Encoder, HAS_DOMAINS, HAS_SCHEMA, VEC3_ARRAY};
use crate::{count_triangles, gzip, load, read_error, surfaces_at, warnings};

/// The variant of the format that photogrammetry software writes. A *block* is a nested section of
/// the file, such as an object's fields. In this variant, blocks do not start with their sizes, so
/// a reader cannot skip them.
const UNSIZED: Encoder = Encoder {
    version: 80,
    has_block_sizes: false,
    is_big_endian: false,
};
const SIZED: Encoder = Encoder {
    version: 100,
    has_block_sizes: true,
    is_big_endian: false,
};
const BIG_ENDIAN: Encoder = Encoder {
    is_big_endian: true,
    ..SIZED
};

/// Returns a geode whose children are the drawables `a`, `b` and `a` again. Both drawables use one
/// vertex array. The texture of `a` is a red pixel above a blue pixel.
fn sample_geode(encoder: Encoder) -> Bytes {
    const GL_RGB: u32 = 0x1907;
    const GL_UNSIGNED_BYTE: u32 = 0x1401;

    let image = [
        encoder.string(""),          // File name.
        encoder.u32s(&[0, 0]),       // Write hint, and the code for raw pixels.
        encoder.u32s(&[0, 1, 2, 1]), // Origin, width, height and depth.
        encoder.u32s(&[GL_RGB, GL_RGB, GL_UNSIGNED_BYTE]),
        encoder.u32s(&[4, 1]), // Row alignment and allocation mode.
        encoder.byte_string(&[0, 0, 255, 9, 255, 0, 0, 9]), // Each row ends with a padding byte.
        encoder.u32s(&[0]),    // No mipmaps.
    ];
    let state_set = encoder.textured_state_set(3, image.concat());
    let drawables = [
        encoder.triangle(2, "a", Some(state_set), encoder.vertex_array(1, 5.0)),
        encoder.triangle(6, "b", None, encoder.array_reference(1)),
        encoder.object_reference("osg::Geometry", 2),
    ];
    encoder.group("osg::Geode", 1, &drawables, vec![])
}

/// Returns the sample geode in a file of each variant of the format.
fn sample_in_every_variant() -> Vec<Bytes> {
    let mut zlib = ZlibEncoder::new(Vec::new(), Compression::fast());
    zlib.write_all(&sample_geode(SIZED)).unwrap();

    let with_every_header_section = [
        SIZED.header(HAS_DOMAINS | HAS_SCHEMA),
        // One custom domain, with its name and version.
        SIZED.u32s(&[1]),
        SIZED.string("mine"),
        SIZED.u32s(&[3]),
        // The `null` compressor, which leaves the data uncompressed, and its size field.
        SIZED.string("null"),
        SIZED.u32s(&[0]),
        // The schema.
        SIZED.string("a=b:1"),
        sample_geode(SIZED),
    ];

    vec![
        UNSIZED.file(sample_geode(UNSIZED)),
        SIZED.file(sample_geode(SIZED)),
        BIG_ENDIAN.file(sample_geode(BIG_ENDIAN)),
        UNSIZED.compressed_file(gzip(&sample_geode(UNSIZED))),
        SIZED.compressed_file(zlib.finish().unwrap()),
        with_every_header_section.concat(),
    ]
}

/// Returns a file in which an object of an unknown class defines drawables, arrays and a texture.
/// Later objects refer to those definitions, and to the id 99, which is never defined.
fn file_with_unknown_class(encoder: Encoder) -> Bytes {
    let state_set = encoder.textured_state_set(10, encoder.embedded_image("pixels"));
    let definitions = [
        encoder.triangle(3, "inner", None, encoder.vertex_array(1, 1.0)),
        encoder.triangle(6, "unused", Some(state_set), encoder.vertex_array(3, 3.0)),
    ];
    let same_texture = encoder.state_set(20, encoder.object_reference("osg::Texture2D", 11));
    let children = [
        encoder.object("my::Thing", 2, "", &definitions),
        encoder.triangle(
            4,
            "borrower",
            Some(same_texture),
            encoder.array_reference(1),
        ),
        encoder.object_reference("osg::Geometry", 3),
        encoder.triangle(7, "other", None, encoder.array_reference(3)),
        encoder.object_reference("osg::Geometry", 99),
        encoder.triangle(8, "orphan", None, encoder.array_reference(99)),
        encoder.triangle(5, "intact", None, encoder.vertex_array(2, 2.0)),
    ];
    encoder.file(encoder.group("osgFX::Scribe", 1, &children, vec![7; 9]))
}

/// Returns small valid `.osgb` files, with their names, for the tests that corrupt and fuzz files.
pub(super) fn specimens() -> Vec<(&'static str, Bytes)> {
    let mut files = sample_in_every_variant();
    files.push(file_with_unknown_class(SIZED));
    files.into_iter().map(|bytes| ("a.osgb", bytes)).collect()
}

#[test]
fn every_variant_of_the_format_gives_the_same_scene() {
    for bytes in sample_in_every_variant() {
        let file = load("a.osgb", bytes);

        assert_eq!(file.warnings, []);
        assert_eq!(file.scene.node_count(), 3);
        assert_eq!(surfaces_at(&file.scene, 0.25, 0.25), ["a@5", "b@5", "a@5"]);

        let material = file.scene.root_node().child(0).unwrap().material().unwrap();
        let texture = material.texture().unwrap();
        assert_eq!(texture.pixels(), None, "textures are decoded on demand");
        let decoded = decode_texture(texture).unwrap();
        let blue_then_red = [[0, 0, 255, 255], [255, 0, 0, 255]];
        assert_eq!(decoded.pixels(), Some((1, &blue_then_red[..])));
    }
}

#[test]
fn an_embedded_image_file_is_kept_without_being_decoded() {
    let state_set = UNSIZED.textured_state_set(2, UNSIZED.embedded_image("not decoded"));
    let root = UNSIZED.triangle(1, "", Some(state_set), UNSIZED.vertex_array(1, 0.0));

    let scene = load("a", UNSIZED.file(root)).scene;

    let texture = scene.root_node().material().unwrap().texture().unwrap();
    assert_eq!(texture.bytes(), Some(&b"not decoded"[..]));
    assert!(decode_texture(texture).is_err());
}

#[test]
fn an_unknown_class_is_skipped_by_its_block_size_and_its_definitions_stay_usable() {
    for encoder in [SIZED, BIG_ENDIAN] {
        let file = load("a.osgb", file_with_unknown_class(encoder));

        let expected = ["other@3", "intact@2", "borrower@1", "inner@1"];
        assert_eq!(surfaces_at(&file.scene, 0.25, 0.25), expected);
        let material = file.scene.root_node().child(0).unwrap().material().unwrap();
        assert_eq!(material.texture().unwrap().bytes(), Some(&b"pixels"[..]));

        let causes = [
            r#""my::Thing" is skipped"#,
            "definition cannot be found",
            "uses an array",
            "plain group",
        ];
        let warnings = warnings(&file);
        assert_eq!(warnings.len(), causes.len(), "{warnings:?}");
        for (warning, cause) in warnings.iter().zip(causes) {
            assert!(warning.contains(cause), "{warnings:?}");
        }
    }
}

#[test]
fn without_block_sizes_an_unknown_class_is_an_error_that_gives_the_offset_and_a_remedy() {
    let unknown = UNSIZED.object("my::Thing", 2, "", &[]);
    let root = UNSIZED.group("osg::Group", 1, &[unknown], vec![]);

    let message = read_error("a.osgb", UNSIZED.file(root));

    let expected = r#"a.osgb: byte 81: the class "my::Thing" is not supported"#;
    assert!(message.starts_with(expected), "{message}");
    assert!(message.contains("osgconv"));
    assert!(read_error("a", file_with_unknown_class(UNSIZED)).contains("osgFX::Scribe"));
}

#[test]
fn the_error_for_an_unreadable_file_of_an_unknown_version_gives_the_version() {
    let future = Encoder {
        version: 999,
        ..SIZED
    };

    let message = read_error("a.osgb", future.file(sample_geode(SIZED)));

    assert!(message.contains("version 999"));
}

#[test]
fn a_huge_array_length_is_an_error_and_is_not_allocated() {
    let error_with = |encoder: Encoder| {
        // The array's id, type and length, followed by only four more bytes.
        let huge_array = encoder.u32s(&[1, VEC3_ARRAY, u32::MAX, 4]);
        read_error("a", encoder.file(encoder.triangle(1, "", None, huge_array)))
    };

    assert!(error_with(UNSIZED).contains("cut short, or an earlier count in it is wrong"));
    assert!(error_with(SIZED).contains("51539607540 more bytes are needed"));
}

#[test]
fn a_wrong_gzip_checksum_is_an_error() {
    let mut bytes = UNSIZED.compressed_file(gzip(&sample_geode(UNSIZED)));
    let checksum_offset = bytes.len() - 8;
    bytes[checksum_offset] ^= 1;

    assert!(read_error("a", bytes).contains("the compressed data is damaged"));
}

#[test]
fn bytes_after_the_scene_give_a_warning() {
    let mut bytes = UNSIZED.file(sample_geode(UNSIZED));
    bytes.push(0);

    let file = load("a", bytes);

    assert_eq!(count_triangles(&file.scene), 3);
    assert!(warnings(&file)[0].contains("after the scene"));
}

#[test]
fn a_decompression_bomb_is_rejected() {
    // An object of an unknown class, whose block claims to be 4 GiB long.
    let mut compressor = GzEncoder::new(Vec::new(), Compression::default());
    compressor
        .write_all(&[SIZED.string("my::Thing"), SIZED.u32s(&[u32::MAX])].concat())
        .unwrap();

    // Compressing 2 GB of zeros would be slow. Instead, compress one mebibyte of zeros, then a
    // second, and repeat the second mebibyte's compressed bytes. Those bytes stay valid when
    // repeated, because they refer only to earlier zeros and end with a flush.
    let mut compress_mebibyte_of_zeros = || {
        let start = compressor.get_ref().len();
        compressor.write_all(&vec![0; 1 << 20]).unwrap();
        compressor.flush().unwrap();
        compressor.get_ref()[start..].to_vec()
    };
    compress_mebibyte_of_zeros();
    let zeros = compress_mebibyte_of_zeros();
    let bomb = SIZED.compressed_file([compressor.get_ref().clone(), zeros.repeat(2000)].concat());

    let error = read_from(&bomb[..], "a").unwrap_err();

    assert!(
        matches!(error.kind(), ReadErrorKind::TooLarge { .. }),
        "{error}"
    );
}
