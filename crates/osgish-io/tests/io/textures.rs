//! Tests of texture decoding.
//!
//! Every valid test image is 1 pixel wide and 16 high, with a white top half and a black bottom
//! half.

use std::io::Cursor;

use image::{ImageFormat, Rgb, RgbImage};
use osgish_core::Texture;
use osgish_io::{ReadError, ReadErrorKind, decode_texture};

/// The fields of a DDS pixel format: flags, FourCC code, bits per pixel, and the four RGBA masks.
type DdsPixelFormat = [u32; 7];

const RGB_565: DdsPixelFormat = [0x40, 0, 16, 0xF800, 0x07E0, 0x001F, 0];
const DXT1: DdsPixelFormat = [4, u32::from_le_bytes(*b"DXT1"), 0, 0, 0, 0, 0];

/// Returns the test image in a format that the `image` crate can write.
fn encoded_image(format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let image = RgbImage::from_fn(1, 16, |_, y| Rgb([if y < 8 { 255 } else { 0 }; 3]));
    image.write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// Returns the test image in SGI's format, which stores the bottom row first.
fn sgi_image() -> Vec<u8> {
    let mut header = vec![1, 0xDA, 0, 1, 0, 2, 0, 1, 0, 16, 0, 1];
    header.resize(512, 0);
    [header, vec![0; 8], vec![255; 8]].concat()
}

fn dds_image([width, height]: [u32; 2], format: DdsPixelFormat, data: &[u8]) -> Vec<u8> {
    let mut header = [0; 32];
    header[0] = u32::from_le_bytes(*b"DDS ");
    header[3] = height;
    header[4] = width;
    header[20..27].copy_from_slice(&format);
    [header.map(u32::to_le_bytes).as_flattened(), data].concat()
}

/// Returns the test image as two valid DDS files, with their names.
///
/// The black half comes first because, like OSG, the decoder takes the first row as the bottom row.
pub(crate) fn specimens() -> Vec<(&'static str, Vec<u8>)> {
    let rgb_565_pixels = [[0; 16], [255; 16]].concat();
    let black_block = [0; 8];
    let white_block = [255, 255, 0, 0, 0, 0, 0, 0];
    let dxt1_blocks = [black_block, black_block, white_block, white_block].concat();
    vec![
        ("a.dds", dds_image([1, 16], RGB_565, &rgb_565_pixels)),
        ("a.dds", dds_image([1, 16], DXT1, &dxt1_blocks)),
    ]
}

#[track_caller]
fn decode_error(bytes: Vec<u8>) -> ReadError {
    decode_texture(&Texture::from_bytes(bytes)).unwrap_err()
}

#[test]
fn every_image_format_is_decoded_with_the_bottom_row_first() {
    let formats = [
        ImageFormat::Png,
        ImageFormat::Jpeg,
        ImageFormat::Bmp,
        ImageFormat::Tga,
    ];
    let mut files = formats.map(encoded_image).to_vec();
    files.push(sgi_image());
    files.extend(specimens().into_iter().map(|(_, bytes)| bytes));

    for bytes in files {
        let texture = decode_texture(&Texture::from_bytes(bytes)).unwrap();

        let (width, pixels) = texture.pixels().unwrap();
        assert_eq!(width, 1);
        assert_eq!(pixels.len(), 16);
        assert_eq!(pixels[0], [0, 0, 0, 255]);
        assert_eq!(pixels[15], [255; 4]);
    }
}

#[test]
fn a_missing_image_is_an_error_that_names_the_file() {
    let error = decode_texture(&Texture::from_file("gone.png")).unwrap_err();
    assert!(error.to_string().starts_with("gone.png: "));
}

#[test]
fn a_truncated_image_is_an_error() {
    let message = decode_error(dds_image([u32::MAX; 2], DXT1, &[0; 8])).to_string();
    assert!(message.ends_with("byte 136: the image is cut short"));
}

#[test]
fn an_image_without_pixels_is_an_error() {
    for size in [[0, u32::MAX], [u32::MAX, 0]] {
        let message = decode_error(dds_image(size, DXT1, &[])).to_string();
        assert!(message.ends_with("the image has no pixels"));
    }
}

#[test]
fn a_huge_image_is_an_error() {
    let mut bytes = sgi_image();
    // These four bytes hold the width and the height.
    bytes[6..10].fill(255);

    let error = decode_error(bytes);

    assert!(matches!(error.kind(), ReadErrorKind::TooLarge { .. }));
}
