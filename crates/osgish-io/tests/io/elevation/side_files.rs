//! The effect of tags and side files on a grid's heights and its place.

use std::fs;

use osgish_core::Scene;
use osgish_intersect::Query;
use osgish_intersect::terrain::{Position, Raster};
use osgish_io::{ReadError, SceneFile};

use super::geotiff::{BANDS, COLUMNS, NO_DATA, SCALE, TIEPOINT, Tiff, projected};
use super::{ASCII, deep_png, system};
use crate::load;

const EXTRA_SAMPLES: u16 = 338;
const GDAL_METADATA: u16 = 42112;

/// Returns the height of each cell, in the order of the file.
pub(super) fn heights(scene: &Scene) -> Vec<Option<f64>> {
    let raster: &Raster = scene.root_node().data().unwrap();
    let [columns, rows] = raster.size();
    let center = |cell: usize| {
        raster
            .place((cell % columns) as f64, (cell / columns) as f64)
            .into()
    };
    let centers: Vec<Position> = (0..columns * rows).map(center).collect();
    let answers = Query::new(scene).terrain().heights(&centers);
    answers
        .iter()
        .map(|answer| Some(answer.surface()?.point().z))
        .collect()
}

/// Returns the centres of the first cell and of the one to its right.
fn first_cells(scene: &Scene) -> [[f64; 2]; 2] {
    let raster: &Raster = scene.root_node().data().unwrap();
    [0.0, 1.0].map(|column| raster.place(column, 0.0).into())
}

/// Reads the first of the files, with the others beside it.
fn read(files: &[(&str, &[u8])]) -> Result<SceneFile, ReadError> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    osgish_io::read(folder.path().join(files[0].0))
}

fn counts() -> Tiff {
    Tiff::new(1, &[[2], [4], [6], [8]])
}

#[test]
fn a_scale_and_an_offset_apply_after_the_no_data_value() {
    let metadata = r#"<GDALMetadata><Item name="OFFSET" sample="0" role="offset">3</Item>
        <Item name="SCALE" sample="0" role="scale">0.5</Item>
        <Item name="SCALE" sample="1" role="scale">9</Item>
        <Item name="UNITTYPE" sample="0" role="unittype">ft</Item></GDALMetadata>"#;
    let scene = load(
        "a.tif",
        counts()
            .text(GDAL_METADATA, metadata)
            .text(NO_DATA, "4")
            .bytes(),
    )
    .scene;
    assert_eq!(heights(&scene), [Some(4.0), None, Some(6.0), Some(7.0)]);
    assert_eq!(system(&scene).height_unit(), Some(0.3048));
}

#[test]
fn the_z_of_the_pixel_scale_counts_only_with_a_vertical_system() {
    for (vertical, first) in [(0, 2.0), (5773, 120.0)] {
        let tiff = counts()
            .doubles(SCALE, &[10.0; 3])
            .doubles(TIEPOINT, &[0.0, 0.0, 0.0, 5e5, 4e6, 100.0])
            .keys(&[[1024, 1], [3072, 32633], [4096, vertical]]);
        assert_eq!(heights(&load("a.tif", tiff.bytes()).scene)[0], Some(first));
    }
}

#[test]
fn an_alpha_band_and_a_mask_file_make_holes() {
    let with_alpha = Tiff::new(1, &[[2], [255], [0], [0], [6], [1], [8], [255]])
        .shorts(COLUMNS, &[2])
        .shorts(BANDS, &[2])
        .shorts(EXTRA_SAMPLES, &[2]);
    let expected = [Some(2.0), None, Some(6.0), Some(8.0)];
    assert_eq!(heights(&load("a.tif", with_alpha.bytes()).scene), expected);

    let mask = Tiff::new(1, &[[255], [0], [255], [255]]).bytes();
    let file = read(&[("a.tif", &counts().bytes()), ("A.TIF.MSK", &mask)]).unwrap();
    assert_eq!(heights(&file.scene), expected);
}

#[test]
fn an_aux_xml_overrides_a_tiff_and_scales_an_esri_grid() {
    let aux =
        br#"<PAMDataset><SRS>EPSG:25833</SRS><GeoTransform>100, 2, 0, 900, 0, -2</GeoTransform>
        <PAMRasterBand band="1"><NoDataValue>5</NoDataValue><Offset>10</Offset><Scale>2</Scale>
        </PAMRasterBand></PAMDataset>"#;
    let scene = read(&[("a.tif", &projected().bytes()), ("a.tif.aux.xml", aux)])
        .unwrap()
        .scene;
    assert_eq!(heights(&scene)[..2], [None, Some(22.0)]);
    assert_eq!(first_cells(&scene), [[101.0, 899.0], [103.0, 899.0]]);
    assert_eq!(system(&scene).definition(), "EPSG:25833");

    let scene = read(&[("a.asc", ASCII.as_bytes()), ("a.asc.aux.xml", aux)])
        .unwrap()
        .scene;
    assert_eq!(heights(&scene)[..3], [Some(20.0), Some(22.0), None]);
    assert_eq!(first_cells(&scene)[0], [1005.0, 2015.0]);
}

#[test]
fn a_world_file_places_a_picture_that_has_no_other_place() {
    let turned = b"4,0\r\n3\r\n3\r\n-4\r\n7000\r\n8000\r\n";
    for (name, bytes, world_file) in [
        ("a.tif", counts().bytes(), "A.TFW"),
        ("a.tif", counts().bytes(), "a.tifw"),
        ("a.tiff", counts().bytes(), "a.wld"),
        ("a.png", deep_png(), "a.pgw"),
    ] {
        let scene = read(&[(name, &bytes), (world_file, turned)]).unwrap().scene;
        assert_eq!(
            first_cells(&scene),
            [[7000.0, 8000.0], [7004.0, 8003.0]],
            "{world_file}"
        );
    }
    let scene = read(&[("a.tif", &projected().bytes()), ("a.tfw", turned)])
        .unwrap()
        .scene;
    assert_eq!(first_cells(&scene)[0], [500_005.0, 3_999_990.0]);
}

#[test]
fn a_damaged_side_file_is_an_error_that_names_it() {
    let too_wide = projected().bytes();
    let bad_scale = b"<PAMDataset><PAMRasterBand><Scale>x</Scale></PAMRasterBand></PAMDataset>";
    for (name, bytes, cause) in [
        ("a.tfw", &b"1\n0\n0\n-1\n"[..], "six numbers"),
        ("a.tif.aux.xml", b"<PAMDataset>\n<SRS>", "not sound XML"),
        (
            "a.tif.aux.xml",
            bad_scale,
            "the Scale \"x\" is not a number",
        ),
        ("a.tif.msk", b"II", "damaged"),
        ("a.tif.msk", &too_wide, "another size"),
    ] {
        let error = read(&[("a.tif", &counts().bytes()), (name, bytes)])
            .unwrap_err()
            .to_string();
        assert!(error.contains(name) && error.contains(cause), "{error}");
    }
}

#[test]
fn grads_in_a_prj_are_refused_by_name() {
    let error = read(&[("a.asc", ASCII.as_bytes()), ("a.prj", b"EPSG:4807")]).unwrap_err();
    assert!(error.to_string().contains("grads"), "{error}");
}

#[test]
fn a_side_file_over_the_limit_is_refused_and_not_cut_short() {
    let mut definition = vec![b' '; 64 << 20];
    definition.extend(b"EPSG:4326");
    let error = read(&[("a.asc", ASCII.as_bytes()), ("a.prj", &definition)]).unwrap_err();
    let message = error.to_string();
    assert!(
        message.contains("a.prj") && message.contains("longer than the limit"),
        "{message}"
    );
}
