//! GeoTIFF files, put together tag by tag.

use std::collections::BTreeMap;

use tiff::encoder::compression::{CompressionAlgorithm, Lzw};

use super::{bounds, extent, system};
use crate::{count_triangles, load, read_error, surfaces_at, warnings};

pub(super) const COLUMNS: u16 = 256;
const ROWS: u16 = 257;
const BITS: u16 = 258;
const COMPRESSION: u16 = 259;
const PHOTOMETRIC: u16 = 262;
const STRIP_OFFSETS: u16 = 273;
pub(super) const BANDS: u16 = 277;
const STRIP_ROWS: u16 = 278;
const STRIP_LENGTHS: u16 = 279;
const TILE_COLUMNS: u16 = 322;
const TILE_ROWS: u16 = 323;
const TILE_OFFSETS: u16 = 324;
const TILE_LENGTHS: u16 = 325;
const SAMPLE_FORMAT: u16 = 339;
pub(super) const SCALE: u16 = 33550;
pub(super) const TIEPOINT: u16 = 33922;
pub(super) const MATRIX: u16 = 34264;
pub(super) const KEYS: u16 = 34735;
pub(super) const NO_DATA: u16 = 42113;

/// The samples follow the header at once.
const START: u16 = 8;

pub(super) struct Tiff {
    samples: Vec<u8>,
    /// Each tag's type, count and bytes.
    tags: BTreeMap<u16, (u16, usize, Vec<u8>)>,
}

impl Tiff {
    /// Two rows in one strip. The format is 1 for unsigned, 2 for signed and 3 for real samples.
    pub(super) fn new<const N: usize>(format: u16, samples: &[[u8; N]]) -> Self {
        let count = samples.len() as u16;
        let (samples, tags) = (samples.concat(), BTreeMap::new());
        (Self { samples, tags }.shorts(COLUMNS, &[count / 2]))
            .shorts(ROWS, &[2])
            .shorts(BITS, &[8 * N as u16])
            .shorts(PHOTOMETRIC, &[1])
            .shorts(SAMPLE_FORMAT, &[format])
            .shorts(STRIP_OFFSETS, &[START])
            .shorts(STRIP_LENGTHS, &[count * N as u16])
    }

    pub(super) fn shorts(mut self, tag: u16, values: &[u16]) -> Self {
        let bytes = values.iter().flat_map(|it| it.to_le_bytes()).collect();
        self.tags.insert(tag, (3, values.len(), bytes));
        self
    }

    pub(super) fn doubles(mut self, tag: u16, values: &[f64]) -> Self {
        let bytes = values.iter().flat_map(|it| it.to_le_bytes()).collect();
        self.tags.insert(tag, (12, values.len(), bytes));
        self
    }

    pub(super) fn text(mut self, tag: u16, text: &str) -> Self {
        self.tags
            .insert(tag, (2, text.len() + 1, format!("{text}\0").into()));
        self
    }

    pub(super) fn keys(self, keys: &[[u16; 2]]) -> Self {
        let entries = keys.iter().flat_map(|&[key, value]| [key, 0, 1, value]);
        let header = [1, 1, 0, keys.len() as u16];
        self.shorts(KEYS, &Vec::from_iter(header.into_iter().chain(entries)))
    }

    pub(super) fn bytes(self) -> Vec<u8> {
        let offset = |body: &[u8]| (body.len() as u32 + u32::from(START)).to_le_bytes();
        let mut body = self.samples;
        let mut directory = Vec::from((self.tags.len() as u16).to_le_bytes());
        for (tag, (kind, count, mut bytes)) in self.tags {
            directory.extend([tag, kind, count as u16, 0].map(u16::to_le_bytes).concat());
            if bytes.len() > 4 {
                directory.extend(offset(&body));
                body.extend(bytes);
            } else {
                bytes.resize(4, 0);
                directory.extend(bytes);
            }
        }
        [b"II*\0", &offset(&body)[..], &body, &directory, &[0; 4]].concat()
    }
}

pub(super) fn specimens() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("projected.tif", projected().bytes()),
        ("degrees.tif", in_degrees().bytes()),
        ("tiled.tif", tiled().bytes()),
        ("lzw.tif", packed_tile(9).bytes()),
        ("bands.tif", two_bands().bytes()),
        ("keys.tif", super::keys::specimen().bytes()),
    ]
}

pub(super) fn projected() -> Tiff {
    Tiff::new(3, &[5.0, 6.0, -99.9, 1.0, 2.0, 3.0].map(f32::to_le_bytes))
        .text(NO_DATA, "-99.9")
        .doubles(SCALE, &[10.0, 20.0, 0.0])
        .doubles(TIEPOINT, &[1.0, 0.0, 0.0, 500_010.0, 4_000_000.0, 0.0])
        .keys(&[[1024, 1], [3072, 32632]])
}

/// Its rows run north, and follow each other eastward.
fn in_degrees() -> Tiff {
    let matrix = [
        [0.0, 0.5, 0.0, 10.0],
        [0.25, 0.0, 0.0, 60.0],
        [0.0; 4],
        [0.0, 0.0, 0.0, 1.0],
    ];
    Tiff::new(2, &[-1, 2, 3, 4].map(i16::to_le_bytes))
        .doubles(MATRIX, matrix.as_flattened())
        .keys(&[[1024, 2], [1025, 2], [2048, 4326]])
}

/// Three tiles across, of which the first is left out and the last is mostly padding.
fn tiled() -> Tiff {
    let mut tiff = Tiff::new(1, &[[[1]; 256], [[9]; 256]].concat());
    tiff.tags
        .retain(|tag, _| ![STRIP_OFFSETS, STRIP_LENGTHS].contains(tag));
    (tiff.shorts(COLUMNS, &[34]).shorts(TILE_COLUMNS, &[16]))
        .shorts(TILE_ROWS, &[16])
        .shorts(TILE_OFFSETS, &[0, START, START + 256])
        .shorts(TILE_LENGTHS, &[0, 256, 256])
}

/// One LZW tile of 16 by 16 that is wider than its grid. The heights count up by 3 across and 7 down.
fn packed_tile(columns: u8) -> Tiff {
    let height = |x, y| if x < columns { 3 * x + 7 * y } else { 0 };
    let heights = Vec::from_iter((0..=255).map(|at| height(at % 16, at / 16)));
    let mut tiff = tiled();
    tiff.samples.clear();
    let length = Lzw.write_to(&mut tiff.samples, &heights).unwrap();
    (tiff.shorts(COLUMNS, &[columns.into()]).shorts(ROWS, &[16]))
        .shorts(COMPRESSION, &[5])
        .shorts(TILE_OFFSETS, &[START])
        .shorts(TILE_LENGTHS, &[length as u16])
}

fn two_bands() -> Tiff {
    (Tiff::new(1, &[[1], [50], [2], [50], [3], [50], [4], [50]]).shorts(COLUMNS, &[2]))
        .shorts(BANDS, &[2])
        .shorts(STRIP_ROWS, &[1])
        .shorts(STRIP_OFFSETS, &[START, START + 4])
        .shorts(STRIP_LENGTHS, &[4, 4])
}

#[test]
fn a_projected_grid_keeps_its_coordinates_and_no_data_is_rounded_as_its_samples() {
    let file = load("a.tif", projected().bytes());
    let expected = [[500_005.0, 3_999_970.0, 1.0], [500_015.0, 3_999_990.0, 6.0]];
    assert_eq!((bounds(&file.scene), file.warnings.len()), (expected, 0));
    assert_eq!(system(&file.scene).definition(), "EPSG:32632");
}

#[test]
fn a_matrix_places_points_in_degrees() {
    let scene = load("a.tif", in_degrees().bytes()).scene;
    assert_eq!(extent(&scene), [[10.0, 60.0], [10.5, 60.25]]);
    assert_eq!(bounds(&scene)[0][2], -1.0);
}

#[test]
fn tiles_are_put_together_and_a_missing_one_is_no_data_or_else_zero() {
    let at_sea = load("a.tif", tiled().bytes());
    assert_eq!(surfaces_at(&at_sea.scene, 5.0, 0.25), ["@0"]);
    let file = load("a.tif", tiled().text(NO_DATA, "255").bytes());
    assert_eq!(bounds(&file.scene), [[16.0, 0.0, 1.0], [33.0, 1.0, 9.0]]);
    assert_eq!(surfaces_at(&file.scene, 31.5, 0.25), ["@5"]);
    assert!(warnings(&file)[0].contains("no georeference"));
}

#[test]
fn a_packed_tile_is_read_whatever_its_padding() {
    for columns in 2..=16 {
        let scene = load("a.tif", packed_tile(columns).bytes()).scene;
        let right = f64::from(columns - 1);
        let expected = [[0.0; 3], [right, 15.0, 3.0 * right + 105.0]];
        assert_eq!(bounds(&scene), expected);
        assert_eq!(surfaces_at(&scene, 0.5, 14.25), ["@6.75"]);
    }
}

#[test]
fn only_the_first_band_is_read() {
    let file = load("a.tif", two_bands().bytes());
    assert_eq!(surfaces_at(&file.scene, 0.5, 0.25), ["@3"]);
    assert!(warnings(&file)[1].contains("all bands but the first"));
}

#[test]
fn nan_is_a_hole() {
    let file = load(
        "a.tif",
        Tiff::new(3, &[1.0, 2.0, 3.0, f64::NAN].map(f64::to_le_bytes)).bytes(),
    );
    assert_eq!(count_triangles(&file.scene), 0);
    assert!(warnings(&file)[1].ends_with("there is no surface"));
}

#[test]
fn what_would_be_misread_or_too_large_is_refused() {
    let square = |side| projected().shorts(COLUMNS, &[side]).shorts(ROWS, &[side]);
    for (tiff, cause) in [
        (square(60_000), "exceed the limit"),
        (square(16_000), "unpacks to more than"),
        (square(100), "damaged or cut short"),
        (projected().shorts(BITS, &[24]), "bits"),
        (
            projected().shorts(COMPRESSION, &[34712]),
            "this kind of TIFF is not read",
        ),
        (projected().text(NO_DATA, "nothing"), "is not a number"),
        (projected().doubles(SCALE, &[0.0; 3]), "no area"),
        (projected().keys(&[[1024, 2]]), "its centre is at latitude"),
        (
            in_degrees().keys(&[[1024, 2], [2054, 9105]]),
            "not in degrees",
        ),
    ] {
        let message = read_error("a.tif", tiff.bytes());
        assert!(message.contains(cause), "{cause}: {message}");
    }
}
