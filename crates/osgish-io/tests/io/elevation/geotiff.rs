//! Tests of GeoTIFF layouts and georeferencing, on files that are built tag by tag.
//!
//! `surfaces_at` casts a ray down, and describes each hit as `node/path@height`.

use tiff::encoder::compression::{CompressionAlgorithm, Lzw};

use super::tiff_builder::{
    GEOGRAPHIC, PIXEL_IS_POINT, PROJECTED, SAMPLES_OFFSET, SampleFormat, Tiff, key, tag,
};
use super::{bounds, coordinate_system, geo_keys, map_extent};
use crate::{count_triangles, load, read_error, surfaces_at, warnings};

// Values of `tag::COMPRESSION`.
const LZW: u16 = 5;
const JPEG_2000: u16 = 34712;

/// The EPSG code of the grad, a unit of angle.
const GRAD: u16 = 9105;

/// Returns small valid GeoTIFF files, with their names.
pub(super) fn specimens() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("projected.tif", projected().build()),
        ("degrees.tif", in_degrees().build()),
        ("tiled.tif", tiled().build()),
        ("lzw.tif", lzw_tile(9).build()),
        ("bands.tif", two_bands().build()),
        ("keys.tif", geo_keys::lambert_conformal_conic().build()),
    ]
}

/// Returns a grid of 3 by 2 cells in UTM zone 32N. The north-eastern cell has no data.
pub(super) fn projected() -> Tiff {
    let samples = [5.0, 6.0, -99.9, 1.0, 2.0, 3.0].map(f32::to_le_bytes);
    Tiff::new(SampleFormat::Float, &samples)
        .with_text(tag::GDAL_NO_DATA, "-99.9")
        .with_doubles(tag::PIXEL_SCALE, &[10.0, 20.0, 0.0])
        .with_doubles(tag::TIEPOINT, &[1.0, 0.0, 0.0, 500_010.0, 4_000_000.0, 0.0])
        .with_geo_keys(&[[key::MODEL_TYPE, PROJECTED], [key::PROJECTED_CRS, 32632]])
}

/// Returns a transposed grid in degrees: the column index increases northwards, and the row index
/// increases eastwards.
fn in_degrees() -> Tiff {
    let matrix = [
        [0.0, 0.5, 0.0, 10.0],
        [0.25, 0.0, 0.0, 60.0],
        [0.0; 4],
        [0.0, 0.0, 0.0, 1.0],
    ];
    Tiff::new(SampleFormat::Signed, &[-1, 2, 3, 4].map(i16::to_le_bytes))
        .with_doubles(tag::TRANSFORMATION, matrix.as_flattened())
        .with_geo_keys(&[
            [key::MODEL_TYPE, GEOGRAPHIC],
            [key::RASTER_TYPE, PIXEL_IS_POINT],
            [key::GEOGRAPHIC_CRS, 4326],
        ])
}

/// Returns a grid that is three tiles wide.
///
/// The first tile is missing from the file. Every sample is 1 in the second tile and 9 in the
/// third. Most of the third tile is padding beyond the grid's edge.
fn tiled() -> Tiff {
    Tiff::new(SampleFormat::Unsigned, &[[[1]; 256], [[9]; 256]].concat())
        .without(tag::STRIP_OFFSETS)
        .without(tag::STRIP_BYTE_COUNTS)
        .with_shorts(tag::IMAGE_WIDTH, &[34])
        .with_shorts(tag::TILE_WIDTH, &[16])
        .with_shorts(tag::TILE_LENGTH, &[16])
        .with_shorts(
            tag::TILE_OFFSETS,
            &[0, SAMPLES_OFFSET, SAMPLES_OFFSET + 256],
        )
        .with_shorts(tag::TILE_BYTE_COUNTS, &[0, 256, 256])
}

/// Returns a grid of `columns` by 16 cells, padded to one LZW-compressed tile of 16 by 16.
///
/// The height of a cell is `3 * column + 7 * row`.
fn lzw_tile(columns: u8) -> Tiff {
    let height = |column, row| {
        if column < columns {
            3 * column + 7 * row
        } else {
            0
        }
    };
    let heights: Vec<u8> = (0..=255).map(|cell| height(cell % 16, cell / 16)).collect();
    let mut compressed = Vec::new();
    let byte_count = Lzw.write_to(&mut compressed, &heights).unwrap();

    tiled()
        .with_samples(compressed)
        .with_shorts(tag::IMAGE_WIDTH, &[columns.into()])
        .with_shorts(tag::IMAGE_LENGTH, &[16])
        .with_shorts(tag::COMPRESSION, &[LZW])
        .with_shorts(tag::TILE_OFFSETS, &[SAMPLES_OFFSET])
        .with_shorts(tag::TILE_BYTE_COUNTS, &[byte_count as u16])
}

/// Returns a grid of 2 by 2 cells with two interleaved bands. The second band is 50 everywhere.
fn two_bands() -> Tiff {
    let samples = [[1], [50], [2], [50], [3], [50], [4], [50]];
    Tiff::new(SampleFormat::Unsigned, &samples)
        .with_shorts(tag::IMAGE_WIDTH, &[2])
        .with_shorts(tag::SAMPLES_PER_PIXEL, &[2])
        .with_shorts(tag::ROWS_PER_STRIP, &[1])
        .with_shorts(tag::STRIP_OFFSETS, &[SAMPLES_OFFSET, SAMPLES_OFFSET + 4])
        .with_shorts(tag::STRIP_BYTE_COUNTS, &[4, 4])
}

#[test]
fn a_projected_grid_keeps_its_coordinates_and_matches_no_data_at_sample_precision() {
    let file = load("a.tif", projected().build());

    // The no-data value, -99.9, matches its sample only after rounding to `f32`. That sample is
    // then a hole, so the bounds do not include it.
    let expected = [[500_005.0, 3_999_970.0, 1.0], [500_015.0, 3_999_990.0, 6.0]];
    assert_eq!(bounds(&file.scene), expected);
    assert_eq!(file.warnings, []);
    assert_eq!(coordinate_system(&file.scene).definition(), "EPSG:32632");
}

#[test]
fn a_transformation_matrix_georeferences_a_grid_in_degrees() {
    let scene = load("a.tif", in_degrees().build()).scene;

    assert_eq!(map_extent(&scene), [[10.0, 60.0], [10.5, 60.25]]);
    let [[_, _, min_height], _] = bounds(&scene);
    assert_eq!(min_height, -1.0);
}

#[test]
fn a_missing_tile_has_height_zero_if_the_file_lacks_a_no_data_value() {
    let scene = load("a.tif", tiled().build()).scene;

    assert_eq!(surfaces_at(&scene, 5.0, 0.25), ["@0"]);
}

#[test]
fn tiles_are_joined_and_a_missing_tile_takes_the_no_data_value() {
    let file = load("a.tif", tiled().with_text(tag::GDAL_NO_DATA, "255").build());

    assert_eq!(bounds(&file.scene), [[16.0, 0.0, 1.0], [33.0, 1.0, 9.0]]);
    assert_eq!(surfaces_at(&file.scene, 31.5, 0.25), ["@5"]);
    assert!(warnings(&file)[0].contains("no georeference"));
}

#[test]
fn a_compressed_tile_is_read_with_any_amount_of_padding() {
    for columns in 2..=16 {
        let scene = load("a.tif", lzw_tile(columns).build()).scene;

        let max_x = f64::from(columns - 1);
        let expected = [[0.0; 3], [max_x, 15.0, 3.0 * max_x + 105.0]];
        assert_eq!(bounds(&scene), expected);
        assert_eq!(surfaces_at(&scene, 0.5, 14.25), ["@6.75"]);
    }
}

#[test]
fn only_the_first_band_is_read() {
    let file = load("a.tif", two_bands().build());

    assert_eq!(surfaces_at(&file.scene, 0.5, 0.25), ["@3"]);
    assert!(warnings(&file)[1].contains("all bands but the first"));
}

#[test]
fn a_nan_sample_is_a_hole() {
    let samples = [1.0, 2.0, 3.0, f64::NAN].map(f64::to_le_bytes);

    let file = load("a.tif", Tiff::new(SampleFormat::Float, &samples).build());

    assert_eq!(count_triangles(&file.scene), 0);
    assert!(warnings(&file)[1].contains("there is no surface, because no 2 by 2 block"));
}

#[test]
fn oversized_damaged_and_unsupported_files_are_rejected() {
    let with_size = |side| {
        projected()
            .with_shorts(tag::IMAGE_WIDTH, &[side])
            .with_shorts(tag::IMAGE_LENGTH, &[side])
    };
    let geographic = [key::MODEL_TYPE, GEOGRAPHIC];

    for (tiff, cause) in [
        (with_size(60_000), "exceed the limit"),
        (with_size(16_000), "unpacks to more than"),
        (with_size(100), "damaged or cut short"),
        (projected().with_shorts(tag::BITS_PER_SAMPLE, &[24]), "bits"),
        (
            projected().with_shorts(tag::COMPRESSION, &[JPEG_2000]),
            "this kind of TIFF is not supported",
        ),
        (
            projected().with_text(tag::GDAL_NO_DATA, "nothing"),
            "is not a number",
        ),
        (
            projected().with_doubles(tag::PIXEL_SCALE, &[0.0; 3]),
            "no area",
        ),
        (
            projected().with_geo_keys(&[geographic]),
            "its centre is at latitude",
        ),
        (
            in_degrees().with_geo_keys(&[geographic, [key::ANGULAR_UNITS, GRAD]]),
            "not in degrees",
        ),
    ] {
        let message = read_error("a.tif", tiff.build());
        assert!(message.contains(cause), "{cause}: {message}");
    }
}
