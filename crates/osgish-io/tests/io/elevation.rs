//! Tests of elevation grids: ESRI ASCII grids, SRTM tiles and PNG height maps.
//!
//! The submodules test GeoTIFF, the metadata files that lie beside a grid, and viewshed output.
//!
//! `surfaces_at` casts a ray down, and describes each hit as `node/path@height`.

mod codecs;
mod geo_keys;
mod geotiff;
mod sidecar_files;
mod tiff_builder;
mod viewshed;

use std::fs;

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};
use osgish_core::{CoordinateSystem, Geometry, NodeKind, NodeRef, Scene, Statistics};
use osgish_intersect::Query;
use osgish_intersect::terrain::{Position, Raster};
use osgish_io::ReadOptions;

use crate::{count_triangles, load, read_error, surfaces_at, warnings};

/// An ESRI ASCII grid of 3 by 2 cells. The north-eastern cell has no data.
const ASCII_GRID: &str = "ncols 3
nrows 2
xllcorner 1000
yllcorner 2000
cellsize 10
NODATA_value -1
5 6 -1
1 2 3
";

/// An ESRI ASCII grid at the equator, with cells of 45 by 90 arc seconds and decimal commas.
const ASCII_GRID_IN_DEGREES: &str = "NROWS 2\r\nNCOLS 2\r\nDY 0,025\r\nDX 0,0125\r\n\
    YLLCENTER -0,0125\r\nXLLCENTER 7\r\n1,5 2\r\n3 4\r\n";

/// Returns the names and bytes of the *specimens*: small valid grid files that together use every
/// supported feature.
pub(crate) fn specimens() -> Vec<(&'static str, Vec<u8>)> {
    let mut specimens = vec![
        ("projected.asc", ASCII_GRID.into()),
        ("degrees.asc", ASCII_GRID_IN_DEGREES.into()),
        ("S01W072.hgt", srtm_tile()),
        ("deep.png", png_16_bit()),
        ("holed.png", png_with_hole()),
    ];
    specimens.extend(geotiff::specimens());
    specimens.extend(codecs::specimens());
    specimens
}

/// Returns an SRTM tile of 3 by 3 samples. The north-eastern sample has no data.
fn srtm_tile() -> Vec<u8> {
    let heights = [-2, 2, i16::MIN, 4, 5, 6, 7, 8, 9];
    heights.map(i16::to_be_bytes).concat()
}

/// Encodes two rows of pixels as a PNG file.
fn encode_png(columns: u32, color_type: ExtendedColorType, pixels: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    PngEncoder::new(&mut file)
        .write_image(pixels, columns, 2, color_type)
        .unwrap();
    file
}

/// Returns a 16-bit grey PNG with the value 60,000 in its top row and 0 in its bottom row.
fn png_16_bit() -> Vec<u8> {
    let pixels = [60_000, 60_000, 0, 0].map(u16::to_ne_bytes).concat();
    encode_png(2, ExtendedColorType::L16, &pixels)
}

/// Returns a grey PNG of 3 by 2 pixels whose top right pixel is transparent.
fn png_with_hole() -> Vec<u8> {
    let mut pixels = [[7, 7, 7, 255]; 6];
    pixels[2] = [255, 0, 0, 0];
    encode_png(3, ExtendedColorType::Rgba8, pixels.as_flattened())
}

/// Returns the minimum and maximum corners of the scene's AABB.
fn bounds(scene: &Scene) -> [[f64; 3]; 2] {
    let mut statistics = Statistics::default();
    scene.accept(&mut statistics);
    let bounds = statistics.bounds().unwrap();
    [bounds.min.into(), bounds.max.into()]
}

/// Returns the corners of the scene's AABB in map coordinates, rounded to six decimal places.
fn map_extent(scene: &Scene) -> [[f64; 2]; 2] {
    let origin = coordinate_system(scene).origin();
    let scale = coordinate_system(scene).scale();
    let round = |value: f64| (value * 1e6).round() / 1e6;
    bounds(scene).map(|corner| [0, 1].map(|axis| round(origin[axis] + scale[axis] * corner[axis])))
}

fn coordinate_system(scene: &Scene) -> &CoordinateSystem {
    match scene.root_node().kind() {
        NodeKind::CoordinateSystem(system) => system,
        other => panic!("the root is not a coordinate system: {other:?}"),
    }
}

fn raster(scene: &Scene) -> &Raster {
    scene.root_node().data().unwrap()
}

fn first_geometry(scene: &Scene) -> &Geometry {
    let mut nodes = scene.root_node().descendants();
    nodes.find_map(NodeRef::geometry).unwrap()
}

/// Returns the height at the centre of each cell, in file order, or `None` for a hole.
fn cell_heights(scene: &Scene) -> Vec<Option<f64>> {
    let raster = raster(scene);
    let [columns, rows] = raster.size();
    let centers: Vec<Position> = (0..columns * rows)
        .map(|cell| raster.place((cell % columns) as f64, (cell / columns) as f64))
        .map(Position::from)
        .collect();

    let answers = Query::new(scene).terrain().heights(&centers);
    answers
        .iter()
        .map(|answer| answer.surface().map(|surface| surface.point().z))
        .collect()
}

#[test]
fn vertices_are_at_cell_centers_and_no_data_cells_are_holes() {
    let file = load("a.asc", ASCII_GRID);

    let expected_bounds = [[1005.0, 2005.0, 1.0], [1015.0, 2015.0, 6.0]];
    assert_eq!(bounds(&file.scene), expected_bounds);
    assert_eq!(surfaces_at(&file.scene, 1007.0, 2010.0), ["@3.2"]);
    assert_eq!(count_triangles(&file.scene), 2);
    assert_eq!(file.warnings, []);
}

#[test]
fn the_triangles_of_every_specimen_face_up() {
    for (name, bytes) in specimens() {
        let scene = load(name, bytes).scene;

        let geometry = first_geometry(&scene);
        assert!(geometry.triangle_count() > 0, "{name}");
        for triangle in geometry.triangles() {
            let [a, b, c] = triangle.map(|index| geometry.vertex(index).unwrap());
            assert!((b - a).cross(&(c - a)).z > 0.0, "{name}");
        }
    }
}

#[test]
fn a_grid_with_arc_second_cells_is_assumed_to_be_in_degrees_and_scaled_to_meters() {
    let file = load("a.asc", ASCII_GRID_IN_DEGREES);

    assert!(warnings(&file)[0].ends_with("taken to be in degrees"));
    // At the equator, a degree of longitude is 111,319 m and a degree of latitude is 110,574 m.
    let [_, max] = bounds(&file.scene);
    let rounded_max = max.map(|value| (value * 10.0).round() / 10.0);
    assert_eq!(rounded_max, [695.7, 1382.2, 4.0]);
    assert_eq!(map_extent(&file.scene), [[7.0, -0.0125], [7.0125, 0.0125]]);

    // A grid with much larger cells is not scaled.
    let coarse = load("a.asc", ASCII_GRID_IN_DEGREES.replace("0,025", "2"));
    assert_eq!(coordinate_system(&coarse.scene).scale().x, 1.0);
}

#[test]
fn a_prj_file_determines_whether_a_grid_is_in_degrees() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.asc");
    fs::write(&path, ASCII_GRID_IN_DEGREES).unwrap();

    for (prj, format, is_in_degrees, warning_count) in [
        (r#"GEOGCS["WGS 84"]"#, "WKT", true, 0),
        (r#"PROJCS["x",GEOGCS["WGS 84"]]"#, "WKT", false, 0),
        (r#"PROJCS["x",UNIT["Foot_US",0.3048]]"#, "WKT", false, 0),
        ("Projection GEOGRAPHIC", "WKT", true, 0),
        ("?", "", true, 2),
    ] {
        fs::write(folder.path().join("A.PRJ"), prj).unwrap();

        let file = osgish_io::read(&path).unwrap();

        let system = coordinate_system(&file.scene);
        assert_eq!(system.format(), format, "{prj}");
        assert_eq!(system.scale().x != 1.0, is_in_degrees, "{prj}");
        assert_eq!(file.warnings.len(), warning_count, "{prj}");
    }
}

#[test]
fn a_damaged_ascii_grid_is_an_error_that_names_the_line_and_the_cause() {
    for (valid, damaged, cause) in [
        (
            "1 2 3",
            "1 2",
            "8: expected one of the 3 by 2 heights, but the file ends",
        ),
        ("1 2 3", "1 2 3\n4", "9: expected the end of the file after"),
        ("5 6", "5 x", "7: expected one of"),
        (
            "nrows 2",
            "nrows 2.5",
            "6: the header needs a whole number for nrows",
        ),
        (
            "nrows 2",
            "nrows 1",
            "6: 3 by 1 cells are too few for a surface",
        ),
        (
            "nrows 2",
            "nrows 4000000000",
            "6: 3 by 4000000000 cells exceed",
        ),
        ("nrows 2", "ncols 2", "2: ncols is given twice"),
        (
            "cellsize 10",
            "cellsize 0",
            "6: the header needs a positive cellsize",
        ),
        (
            "xllcorner 1000",
            "",
            "6: the header needs either xllcorner or xllcenter",
        ),
        (
            "1000",
            "nan",
            " the cells have no area, or no finite position",
        ),
    ] {
        let message = read_error("a.asc", ASCII_GRID.replace(valid, damaged));
        assert!(message.starts_with(&format!("a.asc:{cause}")), "{message}");
    }
}

#[test]
fn an_srtm_tile_is_georeferenced_by_its_file_name() {
    let scene = load("s01w072.SRTMGL1.HGT", srtm_tile()).scene;

    assert_eq!(map_extent(&scene), [[-72.0, -1.0], [-71.0, 0.0]]);
    assert_eq!(count_triangles(&scene), 6);
    let [[_, _, min_height], _] = bounds(&scene);
    assert_eq!(min_height, -2.0);
    assert_eq!(coordinate_system(&scene).format(), "EPSG");
    assert_eq!(coordinate_system(&scene).definition(), "EPSG:4326");
}

#[test]
fn an_srtm_tile_without_a_valid_position_in_its_name_is_rejected() {
    for name in ["tile.hgt", "N90E000.hgt"] {
        assert!(read_error(name, srtm_tile()).contains("file name must give its position"));
    }
}

#[test]
fn a_truncated_srtm_tile_is_rejected() {
    for length in [0, 17, 2 * 1200 * 1200] {
        let message = read_error("N00E000.hgt", vec![0; length]);

        let expected = format!("byte {length}: the file ends here");
        assert!(message.contains(&expected), "{message}");
    }
}

#[test]
fn the_top_row_of_a_height_map_is_north() {
    let scene = load("a.png", png_16_bit()).scene;

    assert_eq!(surfaces_at(&scene, 0.5, 0.001), ["@60"]);
}

#[test]
fn a_transparent_pixel_of_a_height_map_is_a_hole() {
    let scene = load("a.png", png_with_hole()).scene;

    assert_eq!(bounds(&scene), [[0.0, 0.0, 7.0], [1.0, 1.0, 7.0]]);
}

#[test]
fn a_colored_height_map_is_rejected() {
    let pixels = [[0; 3], [0; 3], [0; 3], [0, 0, 1]];
    let png = encode_png(2, ExtendedColorType::Rgb8, pixels.as_flattened());

    let message = read_error("a.png", png);

    assert!(message.ends_with("must be grey, but the pixel at 1,1 has a colour"));
}

#[test]
fn a_truncated_height_map_is_rejected() {
    assert!(read_error("a.png", &png_16_bit()[..45]).contains("the PNG cannot be read"));
}

#[test]
fn height_tints_run_from_the_lowest_cell_to_the_highest() {
    let text = "ncols 3\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 500\n30 50 -9999\n10 20 10\n";
    let options = ReadOptions::new().with_height_tints();

    let tinted = options.read_from(text.as_bytes(), "a.asc").unwrap().scene;
    let untinted = load("a.asc", text).scene;

    // The tint is a texture, and a vertex's u coordinate is its height, scaled to the range from 0
    // to 1.
    let geometry = first_geometry(&tinted);
    let relative_heights = [0, 1, 3, 4].map(|index| geometry.uv(index).unwrap().x);
    assert_eq!(relative_heights, [0.0, 0.25, 0.5, 1.0]);
    assert!(tinted.root_node().material().unwrap().texture().is_some());
    assert!(untinted.root_node().material().is_none());
}
