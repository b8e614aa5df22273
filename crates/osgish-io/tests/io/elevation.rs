//! Elevation grids.

mod codecs;
mod geotiff;
mod keys;
mod side_files;
mod viewshed;

use std::fs;

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};
use osgish_core::{CoordinateSystem, NodeKind, Scene, Statistics};

use crate::{count_triangles, load, read_error, surfaces_at, warnings};

/// Three by two cells, of which the north-eastern has no data.
const ASCII: &str = "ncols 3\nnrows 2\nxllcorner 1000\nyllcorner 2000\ncellsize 10\nNODATA_value -1\n5 6 -1\n1 2 3\n";

const IN_DEGREES: &str = "NROWS 2\r\nNCOLS 2\r\nDY 0,025\r\nDX 0,0125\r\nYLLCENTER -0,0125\r\nXLLCENTER 7\r\n1,5 2\r\n3 4\r\n";

/// Small sound files that between them use every feature.
pub(crate) fn specimens() -> Vec<(&'static str, Vec<u8>)> {
    let mut specimens = vec![
        ("projected.asc", ASCII.into()),
        ("degrees.asc", IN_DEGREES.into()),
        ("S01W072.hgt", hgt()),
        ("deep.png", deep_png()),
        ("holed.png", holed_png()),
    ];
    specimens.extend(geotiff::specimens());
    specimens.extend(codecs::specimens());
    specimens
}

fn hgt() -> Vec<u8> {
    let heights = [-2, 2, i16::MIN, 4, 5, 6, 7, 8, 9];
    heights.map(i16::to_be_bytes).concat()
}

fn png(columns: u32, color: ExtendedColorType, pixels: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    PngEncoder::new(&mut file)
        .write_image(pixels, columns, 2, color)
        .unwrap();
    file
}

fn deep_png() -> Vec<u8> {
    png(
        2,
        ExtendedColorType::L16,
        &[60_000, 60_000, 0, 0].map(u16::to_ne_bytes).concat(),
    )
}

fn holed_png() -> Vec<u8> {
    let mut pixels = [[7, 7, 7, 255]; 6];
    pixels[2] = [255, 0, 0, 0];
    png(3, ExtendedColorType::Rgba8, pixels.as_flattened())
}

fn bounds(scene: &Scene) -> [[f64; 3]; 2] {
    let mut statistics = Statistics::default();
    scene.accept(&mut statistics);
    let bounds = statistics.bounds().unwrap();
    [bounds.min.into(), bounds.max.into()]
}

fn system(scene: &Scene) -> &CoordinateSystem {
    match scene.root_node().kind() {
        NodeKind::CoordinateSystem(system) => system,
        other => panic!("{other:?}"),
    }
}

/// The corners' coordinates on the map, to six places.
fn extent(scene: &Scene) -> [[f64; 2]; 2] {
    let (origin, scale) = (system(scene).origin(), system(scene).scale());
    let round = |x: f64| (x * 1e6).round() / 1e6;
    bounds(scene).map(|corner| [0, 1].map(|at| round(origin[at] + scale[at] * corner[at])))
}

#[test]
fn vertices_are_at_the_centres_of_cells_and_no_data_makes_holes() {
    let file = load("a.asc", ASCII);
    assert_eq!(
        bounds(&file.scene),
        [[1005.0, 2005.0, 1.0], [1015.0, 2015.0, 6.0]]
    );
    assert_eq!(surfaces_at(&file.scene, 1007.0, 2010.0), ["@3.2"]);
    assert_eq!((count_triangles(&file.scene), file.warnings.len()), (2, 0));
}

#[test]
fn the_triangles_of_every_specimen_face_up() {
    for (name, bytes) in specimens() {
        let scene = load(name, bytes).scene;
        let geometry = scene
            .root_node()
            .descendants()
            .find_map(|it| it.geometry())
            .unwrap();
        assert!(geometry.triangle_count() > 0, "{name}");
        for triangle in geometry.triangles() {
            let [a, b, c] = triangle.map(|at| geometry.vertex(at).unwrap());
            assert!((b - a).cross(&(c - a)).z > 0.0, "{name}");
        }
    }
}

#[test]
fn cells_of_arc_seconds_are_guessed_to_be_degrees_and_come_out_in_metres() {
    let file = load("a.asc", IN_DEGREES);
    assert!(warnings(&file)[0].ends_with("taken to be in degrees"));
    // At the equator a degree is 111,319 m along it, and 110,574 m across.
    let [_, max] = bounds(&file.scene);
    assert_eq!(max.map(|x| (x * 10.0).round() / 10.0), [695.7, 1382.2, 4.0]);
    assert_eq!(extent(&file.scene), [[7.0, -0.0125], [7.0125, 0.0125]]);
    let coarse = load("a.asc", IN_DEGREES.replace("0,025", "2"));
    assert_eq!(system(&coarse.scene).scale().x, 1.0);
}

#[test]
fn a_prj_file_says_what_the_units_are() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.asc");
    fs::write(&path, IN_DEGREES).unwrap();
    for (prj, format, is_in_degrees, warning_count) in [
        (r#"GEOGCS["WGS 84"]"#, "WKT", true, 0),
        (r#"PROJCS["x",GEOGCS["WGS 84"]]"#, "WKT", false, 0),
        (r#"PROJCS["x",UNIT["Foot_US",0.3048]]"#, "WKT", false, 0),
        ("Projection GEOGRAPHIC", "WKT", true, 0),
        ("?", "", true, 2),
    ] {
        fs::write(folder.path().join("A.PRJ"), prj).unwrap();
        let file = osgish_io::read(&path).unwrap();
        let system = system(&file.scene);
        let found = (
            system.format(),
            system.scale().x != 1.0,
            file.warnings.len(),
        );
        assert_eq!(found, (format, is_in_degrees, warning_count), "{prj}");
    }
}

#[test]
fn a_damaged_ascii_grid_is_refused_at_its_line() {
    for (sound, damaged, cause) in [
        (
            "1 2 3",
            "1 2",
            "8: expected one of the 3 by 2 heights, but the file ends",
        ),
        ("1 2 3", "1 2 3\n4", "9: expected the end after"),
        ("5 6", "5 x", "7: expected one of"),
        (
            "nrows 2",
            "nrows 2.5",
            "6: the header needs a whole number for nrows",
        ),
        ("nrows 2", "nrows 1", "6: 3 by 1 cells make no surface"),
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
        ("1000", "nan", " the cells have no area, or no finite place"),
    ] {
        let message = read_error("a.asc", ASCII.replace(sound, damaged));
        assert!(message.starts_with(&format!("a.asc:{cause}")), "{message}");
    }
}

#[test]
fn an_srtm_tile_is_placed_by_its_name() {
    let scene = load("s01w072.SRTMGL1.HGT", hgt()).scene;
    assert_eq!(extent(&scene), [[-72.0, -1.0], [-71.0, 0.0]]);
    assert_eq!((count_triangles(&scene), bounds(&scene)[0][2]), (6, -2.0));
    assert_eq!(
        (system(&scene).format(), system(&scene).definition()),
        ("EPSG", "EPSG:4326")
    );
    for name in ["tile.hgt", "N90E000.hgt"] {
        assert!(read_error(name, hgt()).contains("position is in its name"));
    }
}

#[test]
fn an_srtm_tile_that_is_cut_short_is_refused() {
    for length in [0, 17, 2 * 1200 * 1200] {
        let message = read_error("N00E000.hgt", vec![0; length]);
        assert!(
            message.contains(&format!("byte {length}: the file ends here")),
            "{message}"
        );
    }
}

#[test]
fn a_height_map_has_its_top_in_the_north_and_holes_where_it_is_clear() {
    assert_eq!(
        surfaces_at(&load("a.png", deep_png()).scene, 0.5, 0.001),
        ["@60"]
    );
    let holed = load("a.png", holed_png()).scene;
    assert_eq!(bounds(&holed), [[0.0, 0.0, 7.0], [1.0, 1.0, 7.0]]);
}

#[test]
fn a_coloured_or_cut_picture_is_refused() {
    let pixels = [[0; 3], [0; 3], [0; 3], [0, 0, 1]];
    let message = read_error(
        "a.png",
        png(2, ExtendedColorType::Rgb8, pixels.as_flattened()),
    );
    assert!(message.ends_with("must be grey, and the pixel at 1,1 has a colour"));
    assert!(read_error("a.png", &deep_png()[..45]).contains("the PNG is not read"));
}

#[test]
fn height_tints_run_from_the_lowest_cell_to_the_highest() {
    let text = "ncols 3\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 500\n30 50 -9999\n10 20 10\n";
    let options = osgish_io::ReadOptions::new().with_height_tints();
    let scene = options.read_from(text.as_bytes(), "a.asc").unwrap().scene;
    let geometry = scene
        .root_node()
        .descendants()
        .find_map(|it| it.geometry())
        .unwrap();
    assert_eq!(
        [0, 1, 3, 4].map(|it| geometry.uv(it).unwrap().x),
        [0.0, 0.25, 0.5, 1.0]
    );
    assert!(
        scene
            .root_node()
            .material()
            .is_some_and(|it| it.texture().is_some())
    );
    assert!(load("a.asc", text).scene.root_node().material().is_none());
}
