//! Decoding images.

use std::io::Cursor;

use image::{ImageFormat, Rgb, RgbImage};
use osgish_core::Texture;
use osgish_io::{ReadErrorKind, decode_texture};

/// White above black.
fn picture(format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let image = RgbImage::from_fn(1, 16, |_, y| Rgb([if y < 8 { 255 } else { 0 }; 3]));
    image.write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// The same, whose rows are stored from the bottom.
fn sgi() -> Vec<u8> {
    let mut file = vec![1, 0xDA, 0, 1, 0, 2, 0, 1, 0, 16, 0, 1];
    file.resize(512, 0);
    [file, vec![0; 8], vec![255; 8]].concat()
}

/// A header with these size, flags, code, bits and masks.
fn dds(size: [u32; 2], format: [u32; 7], data: &[u8]) -> Vec<u8> {
    let mut words = [0; 32];
    (words[0], words[4], words[3]) = (u32::from_le_bytes(*b"DDS "), size[0], size[1]);
    words[20..27].copy_from_slice(&format);
    [words.map(u32::to_le_bytes).as_flattened(), data].concat()
}

const FIVE_SIX_FIVE: [u32; 7] = [0x40, 0, 16, 0xF800, 0x07E0, 0x001F, 0];
const DXT1: [u32; 7] = [4, u32::from_le_bytes(*b"DXT1"), 0, 0, 0, 0, 0];

pub(crate) fn specimens() -> Vec<(&'static str, Vec<u8>)> {
    let plain = dds([1, 16], FIVE_SIX_FIVE, &[[0; 16], [255; 16]].concat());
    let [black, white] = [0, 255].map(|it| [it, it, 0, 0, 0, 0, 0, 0]);
    vec![
        ("a.dds", plain),
        (
            "a.dds",
            dds([1, 16], DXT1, &[black, black, white, white].concat()),
        ),
    ]
}

#[test]
fn every_kind_of_image_has_its_bottom_row_at_zero() {
    let formats = [
        ImageFormat::Png,
        ImageFormat::Jpeg,
        ImageFormat::Bmp,
        ImageFormat::Tga,
    ];
    let files = formats.map(picture).into_iter().chain([sgi()]);
    for bytes in files.chain(specimens().into_iter().map(|(_, bytes)| bytes)) {
        let texture = decode_texture(&Texture::from_bytes(bytes)).unwrap();
        let (width, pixels) = texture.pixels().unwrap();
        assert_eq!(
            (width, pixels.len(), pixels[0], pixels[15]),
            (1, 16, [0, 0, 0, 255], [255; 4])
        );
    }
}

#[test]
fn an_image_that_is_missing_damaged_or_huge_is_an_error() {
    let error = decode_texture(&Texture::from_file("gone.png")).unwrap_err();
    assert!(error.to_string().starts_with("gone.png: "));
    let refusal = |bytes| decode_texture(&Texture::from_bytes(bytes)).unwrap_err();
    let cut = refusal(dds([u32::MAX; 2], DXT1, &[0; 8]));
    assert!(
        cut.to_string()
            .ends_with("byte 136: the image is cut short")
    );
    for size in [[0, u32::MAX], [u32::MAX, 0]] {
        let empty = refusal(dds(size, DXT1, &[]));
        assert!(empty.to_string().ends_with("the image has no pixels"));
    }
    let mut huge = sgi();
    huge[6..10].fill(255);
    assert!(matches!(
        refusal(huge).kind(),
        ReadErrorKind::TooLarge { .. }
    ));
}
