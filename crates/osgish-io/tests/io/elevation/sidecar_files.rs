//! Tests of the metadata that changes a grid's heights or georeferencing.
//!
//! The metadata is in TIFF tags or in sidecar files. A sidecar file lies beside the grid and shares
//! its name: a world file (`.tfw`), a projection (`.prj`), a mask (`.msk`) or GDAL's `.aux.xml`.

use std::fs;

use osgish_core::Scene;
use osgish_io::{ReadError, SceneFile};

use super::geotiff::projected;
use super::tiff_builder::{PROJECTED, SampleFormat, Tiff, key, tag};
use super::{ASCII_GRID, cell_heights, coordinate_system, png_16_bit, raster};
use crate::load;

/// The value of `tag::EXTRA_SAMPLES` for an alpha band that is not premultiplied.
const UNASSOCIATED_ALPHA: u16 = 2;

/// An `.aux.xml` file with a coordinate system, a geotransform, a no-data value and a height scale.
const AUX_XML: &[u8] =
    br#"<PAMDataset><SRS>EPSG:25833</SRS><GeoTransform>100, 2, 0, 900, 0, -2</GeoTransform>
        <PAMRasterBand band="1"><NoDataValue>5</NoDataValue><Offset>10</Offset><Scale>2</Scale>
        </PAMRasterBand></PAMDataset>"#;

/// A world file for a rotated grid whose first cell is centred on (7000, 8000).
const ROTATED_WORLD_FILE: &[u8] = b"4,0\r\n3\r\n3\r\n-4\r\n7000\r\n8000\r\n";

/// Returns the centres of the first two cells of the first row.
fn first_cell_centers(scene: &Scene) -> [[f64; 2]; 2] {
    [0.0, 1.0].map(|column| raster(scene).place(column, 0.0).into())
}

/// Writes a grid and a sidecar file to one folder, then reads the grid.
fn read_with_sidecar_file(
    grid_name: &str,
    grid: &[u8],
    sidecar_file_name: &str,
    sidecar_file: &[u8],
) -> Result<SceneFile, ReadError> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(grid_name), grid).unwrap();
    fs::write(folder.path().join(sidecar_file_name), sidecar_file).unwrap();
    osgish_io::read(folder.path().join(grid_name))
}

/// Returns a grid of 2 by 2 cells with the samples 2, 4, 6 and 8, and no georeferencing.
fn plain_tiff() -> Tiff {
    Tiff::new(SampleFormat::Unsigned, &[[2], [4], [6], [8]])
}

#[test]
fn scale_and_offset_are_applied_after_the_no_data_check() {
    let metadata = r#"<GDALMetadata><Item name="OFFSET" sample="0" role="offset">3</Item>
        <Item name="SCALE" sample="0" role="scale">0.5</Item>
        <Item name="SCALE" sample="1" role="scale">9</Item>
        <Item name="UNITTYPE" sample="0" role="unittype">ft</Item></GDALMetadata>"#;
    let tiff = plain_tiff()
        .with_text(tag::GDAL_METADATA, metadata)
        .with_text(tag::GDAL_NO_DATA, "4");

    let scene = load("a.tif", tiff.build()).scene;

    assert_eq!(
        cell_heights(&scene),
        [Some(4.0), None, Some(6.0), Some(7.0)]
    );
    assert_eq!(coordinate_system(&scene).height_unit(), Some(0.3048));
}

#[test]
fn the_z_pixel_scale_applies_only_with_a_vertical_coordinate_system() {
    for (vertical_crs, first_height) in [(0, 2.0), (5773, 120.0)] {
        let tiff = plain_tiff()
            .with_doubles(tag::PIXEL_SCALE, &[10.0; 3])
            .with_doubles(tag::TIEPOINT, &[0.0, 0.0, 0.0, 5e5, 4e6, 100.0])
            .with_geo_keys(&[
                [key::MODEL_TYPE, PROJECTED],
                [key::PROJECTED_CRS, 32633],
                [key::VERTICAL_CRS, vertical_crs],
            ]);

        let scene = load("a.tif", tiff.build()).scene;

        assert_eq!(cell_heights(&scene)[0], Some(first_height));
    }
}

#[test]
fn a_zero_in_an_alpha_band_or_a_mask_file_is_a_hole() {
    let heights_and_alphas = [[2], [255], [0], [0], [6], [1], [8], [255]];
    let with_alpha = Tiff::new(SampleFormat::Unsigned, &heights_and_alphas)
        .with_shorts(tag::IMAGE_WIDTH, &[2])
        .with_shorts(tag::SAMPLES_PER_PIXEL, &[2])
        .with_shorts(tag::EXTRA_SAMPLES, &[UNASSOCIATED_ALPHA]);
    let mask = Tiff::new(SampleFormat::Unsigned, &[[255], [0], [255], [255]]).build();

    let alpha_file = load("a.tif", with_alpha.build());
    let masked_file =
        read_with_sidecar_file("a.tif", &plain_tiff().build(), "A.TIF.MSK", &mask).unwrap();

    let expected = [Some(2.0), None, Some(6.0), Some(8.0)];
    assert_eq!(cell_heights(&alpha_file.scene), expected);
    assert_eq!(cell_heights(&masked_file.scene), expected);
}

#[test]
fn an_aux_xml_file_overrides_the_tags_of_a_tiff() {
    let tiff = projected().build();

    let file = read_with_sidecar_file("a.tif", &tiff, "a.tif.aux.xml", AUX_XML).unwrap();

    assert_eq!(cell_heights(&file.scene)[..2], [None, Some(22.0)]);
    assert_eq!(
        first_cell_centers(&file.scene),
        [[101.0, 899.0], [103.0, 899.0]]
    );
    assert_eq!(coordinate_system(&file.scene).definition(), "EPSG:25833");
}

#[test]
fn an_aux_xml_file_scales_the_heights_of_an_esri_grid_but_does_not_move_it() {
    let grid = ASCII_GRID.as_bytes();

    let file = read_with_sidecar_file("a.asc", grid, "a.asc.aux.xml", AUX_XML).unwrap();

    assert_eq!(
        cell_heights(&file.scene)[..3],
        [Some(20.0), Some(22.0), None]
    );
    assert_eq!(first_cell_centers(&file.scene)[0], [1005.0, 2015.0]);
}

#[test]
fn a_world_file_georeferences_a_plain_image() {
    for (name, image, world_file_name) in [
        ("a.tif", plain_tiff().build(), "A.TFW"),
        ("a.tif", plain_tiff().build(), "a.tifw"),
        ("a.tiff", plain_tiff().build(), "a.wld"),
        ("a.png", png_16_bit(), "a.pgw"),
    ] {
        let file =
            read_with_sidecar_file(name, &image, world_file_name, ROTATED_WORLD_FILE).unwrap();

        let expected = [[7000.0, 8000.0], [7004.0, 8003.0]];
        assert_eq!(
            first_cell_centers(&file.scene),
            expected,
            "{world_file_name}"
        );
    }
}

#[test]
fn a_world_file_does_not_override_geotiff_tags() {
    let tiff = projected().build();

    let file = read_with_sidecar_file("a.tif", &tiff, "a.tfw", ROTATED_WORLD_FILE).unwrap();

    assert_eq!(first_cell_centers(&file.scene)[0], [500_005.0, 3_999_990.0]);
}

#[test]
fn a_damaged_sidecar_file_is_an_error_that_names_the_sidecar_file() {
    let too_wide_mask = projected().build();
    let bad_scale = b"<PAMDataset><PAMRasterBand><Scale>x</Scale></PAMRasterBand></PAMDataset>";

    for (name, sidecar_file, cause) in [
        ("a.tfw", &b"1\n0\n0\n-1\n"[..], "six numbers"),
        ("a.tif.aux.xml", b"<PAMDataset>\n<SRS>", "not valid XML"),
        (
            "a.tif.aux.xml",
            bad_scale,
            "the Scale \"x\" is not a number",
        ),
        ("a.tif.msk", b"II", "damaged"),
        ("a.tif.msk", &too_wide_mask, "differ in size"),
    ] {
        let result = read_with_sidecar_file("a.tif", &plain_tiff().build(), name, sidecar_file);

        let message = result.unwrap_err().to_string();
        assert!(message.contains(name), "{message}");
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_prj_file_in_grads_is_an_error_that_names_the_unit() {
    let result = read_with_sidecar_file("a.asc", ASCII_GRID.as_bytes(), "a.prj", b"EPSG:4807");

    let message = result.unwrap_err().to_string();
    assert!(message.contains("grads"), "{message}");
}

#[test]
fn a_sidecar_file_over_the_size_limit_is_rejected_rather_than_truncated() {
    let mut prj = vec![b' '; 64 << 20];
    prj.extend(b"EPSG:4326");

    let result = read_with_sidecar_file("a.asc", ASCII_GRID.as_bytes(), "a.prj", &prj);

    let message = result.unwrap_err().to_string();
    assert!(message.contains("a.prj"), "{message}");
    assert!(message.contains("longer than the limit"), "{message}");
}
