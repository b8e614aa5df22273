//! Tests of writing viewsheds as GeoTIFFs and ESRI ASCII grids.
//!
//! A viewshed records which cells an observer can see. The viewshed of an elevation grid uses the
//! grid's own `Raster`, which maps cells to positions.

use std::fs;
use std::io::Cursor;

use osgish_core::{CoordinateSystem, Ellipsoid, Geometry, Point3, Scene, Shape};
use osgish_intersect::Query;
use osgish_intersect::terrain::{Lookout, Viewshed};
use osgish_io::{WriteErrorKind, write_viewshed};
use tiff::decoder::{Decoder, DecodingResult};
use tiff::tags::Tag;

use super::tiff_builder::{
    GEOGRAPHIC, PIXEL_IS_AREA, PIXEL_IS_POINT, PROJECTED, SampleFormat, Tiff, key, tag,
};
use super::{coordinate_system, raster, specimens, srtm_tile};
use crate::load;

/// The heights of 5 by 2 cells. The middle column is a ridge, and the last cell has no data.
const RIDGE_HEIGHTS: [f32; 10] = [0.0, 0.0, 9.0, 0.0, 0.0, 0.0, 0.0, 9.0, 0.0, f32::NAN];

/// The viewshed of the ridge grid from its first cell: 1 is visible, 0 is hidden, 255 is no data.
const RIDGE_VISIBILITY: [u8; 10] = [1, 1, 1, 0, 0, 1, 1, 1, 0, 255];

fn ridge() -> Tiff {
    Tiff::new(SampleFormat::Float, &RIDGE_HEIGHTS.map(f32::to_le_bytes))
}

fn viewshed_from(scene: &Scene, lookout: Lookout) -> Viewshed {
    Query::new(scene).terrain().viewshed(&lookout).unwrap()
}

fn viewshed_from_first_cell(scene: &Scene) -> Viewshed {
    viewshed_from(scene, Lookout::new(raster(scene).place(0.0, 0.0)))
}

/// The output of `write_viewshed`.
struct WrittenFile {
    bytes: Vec<u8>,
    /// The text of the `.prj` sidecar file, if one was written.
    prj: Option<String>,
    warning_count: usize,
}

impl WrittenFile {
    fn tiff(&self) -> Decoder<Cursor<&[u8]>> {
        Decoder::new(Cursor::new(&self.bytes[..])).unwrap()
    }

    fn doubles(&self, tag: u16) -> Vec<f64> {
        let tag = Tag::from_u16_exhaustive(tag);
        self.tiff().get_tag_f64_vec(tag).unwrap()
    }

    fn text(&self, tag: Tag) -> String {
        self.tiff().get_tag_ascii_string(tag).unwrap()
    }

    /// Returns the GeoKey directory, which is empty if the file has none.
    fn geo_keys(&self) -> Vec<u16> {
        let directory = self.tiff().get_tag_u16_vec(Tag::GeoKeyDirectoryTag);
        directory.unwrap_or_default()
    }
}

/// Writes a viewshed to a temporary folder. The extension of `name` selects the format.
fn write(viewshed: &Viewshed, scene: &Scene, name: &str) -> WrittenFile {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    let warnings = write_viewshed(viewshed, scene, &path).unwrap();
    WrittenFile {
        bytes: fs::read(&path).unwrap(),
        prj: fs::read_to_string(path.with_extension("prj")).ok(),
        warning_count: warnings.len(),
    }
}

#[test]
fn raster_positions_match_the_vertices_exactly_so_every_cell_has_a_height() {
    let mut rng = fastrand::Rng::with_seed(7);
    for case in 0..300 {
        // Build a grid of 7 by 2 cells with a random geotransform. Each height is the cell's index.
        let model_type = if case % 2 == 0 { GEOGRAPHIC } else { PROJECTED };
        let (max_offset, max_step) = match case % 4 {
            1 => (5e6, 30.0),
            3 => (1.0, 30.0),
            _ => (60.0, 0.01),
        };
        let max_skew = if case % 3 == 0 { max_step } else { 0.0 };
        let mut random = |max: f64| max * (2.0 * rng.f64() - 1.0);
        let x_row = [random(max_step), random(max_skew), 0.0, random(max_offset)];
        let y_row = [random(max_skew), random(max_step), 0.0, random(max_offset)];
        let heights: Vec<[u8; 8]> = (0..14).map(|cell| f64::from(cell).to_le_bytes()).collect();
        let tiff = Tiff::new(SampleFormat::Float, &heights)
            .with_doubles(tag::TRANSFORMATION, &[x_row, y_row].concat())
            .with_geo_keys(&[[key::MODEL_TYPE, model_type]]);
        let scene = load("a.tif", tiff.build()).scene;

        let viewshed = viewshed_from_first_cell(&scene);

        for cell in 0..14 {
            let height = viewshed
                .height(cell % 7, cell / 7)
                .expect("every cell has a height");
            assert!((height - cell as f64).abs() < 1e-9, "case {case}: {height}");
        }
    }
}

#[test]
fn a_viewshed_uses_the_raster_of_its_grid_in_every_format() {
    for (name, bytes) in specimens() {
        let scene = load(name, bytes).scene;
        let center = scene.root_node().bounding_box().unwrap().center();

        let viewshed = viewshed_from(&scene, Lookout::new(center.xy()));

        assert_eq!(viewshed.raster(), raster(&scene), "{name}");
    }
}

#[test]
fn a_written_geotiff_keeps_the_georeferencing_and_geo_keys_of_the_source_grid() {
    for raster_type in [PIXEL_IS_AREA, PIXEL_IS_POINT] {
        let keys = [
            [1, 1, 0, 4],
            [key::MODEL_TYPE, 0, 1, PROJECTED],
            [key::RASTER_TYPE, 0, 1, raster_type],
            [key::CITATION, tag::GEO_ASCII_PARAMS, 4, 0],
            [key::ORIGIN_LONGITUDE, tag::GEO_DOUBLE_PARAMS, 1, 0],
        ];
        let tiepoint = [0.0, 0.0, 0.0, 500_000.25, 4e6, 0.0];
        let source = ridge()
            .with_doubles(tag::TIEPOINT, &tiepoint)
            .with_doubles(tag::PIXEL_SCALE, &[10.0, 20.0, 0.0])
            .with_shorts(tag::GEO_KEY_DIRECTORY, keys.as_flattened())
            .with_doubles(tag::GEO_DOUBLE_PARAMS, &[9.5])
            .with_text(tag::GEO_ASCII_PARAMS, "Süd|");
        let scene = load("a.tif", source.build()).scene;

        let file = write(&viewshed_from_first_cell(&scene), &scene, "a.TIFF");

        assert_eq!(file.doubles(tag::TIEPOINT), tiepoint);
        assert_eq!(file.doubles(tag::PIXEL_SCALE), [10.0, 20.0, 0.0]);
        assert_eq!(file.geo_keys(), keys.concat());
        assert_eq!(file.doubles(tag::GEO_DOUBLE_PARAMS), [9.5]);
        // Each non-ASCII byte becomes a question mark.
        assert_eq!(file.text(Tag::GeoAsciiParamsTag), "S??d|");
        assert_eq!(file.text(Tag::GdalNodata), "255");
        assert_eq!(file.warning_count, 0);
        let image = file.tiff().read_image().unwrap();
        assert!(matches!(image, DecodingResult::U8(cells) if cells == RIDGE_VISIBILITY));
    }
}

#[test]
fn a_rotated_grid_can_be_written_as_a_geotiff_but_not_as_an_esri_grid_or_jpeg() {
    let matrix = [8.0, 6.0, 0.0, 100.0, 5.0, -8.0, 0.0, 200.0];
    let source = ridge().with_doubles(tag::TRANSFORMATION, &matrix);
    let scene = load("a.tif", source.build()).scene;
    let viewshed = viewshed_from_first_cell(&scene);

    let geotiff = write(&viewshed, &scene, "a.tif");
    assert_eq!(geotiff.doubles(tag::TRANSFORMATION)[..8], matrix);

    let folder = tempfile::tempdir().unwrap();
    for name in ["a.asc", "a.jpg"] {
        let error = write_viewshed(&viewshed, &scene, folder.path().join(name)).unwrap_err();
        assert!(matches!(error.kind(), WriteErrorKind::Unsupported { .. }));
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn an_esri_grid_starts_in_the_north_west_even_if_its_source_is_flipped() {
    let matrix = [-10.0, 0.0, 0.0, 100.0, 0.0, 20.0, 0.0, 200.0];
    let source = ridge().with_doubles(tag::TRANSFORMATION, &matrix);
    let scene = load("a.tif", source.build()).scene;

    let file = write(&viewshed_from_first_cell(&scene), &scene, "a.asc");

    let expected = "ncols 5\nnrows 2\nxllcorner 50\nyllcorner 200\ndx 10\ndy 20\n\
        NODATA_value 255\n255 0 1 1 1\n0 0 1 1 1\n";
    assert_eq!(String::from_utf8(file.bytes).unwrap(), expected);
    assert_eq!(file.prj, None);
    assert_eq!(file.warning_count, 1);
}

#[test]
fn a_grid_in_degrees_is_written_in_degrees_whichever_coordinates_the_query_used() {
    let scene = load("S01W072.hgt", srtm_tile()).scene;
    let lonlat_terrain = Query::new(&scene).terrain().with_lonlat().unwrap();
    let from_lonlat = lonlat_terrain
        .viewshed(&Lookout::new([-71.5, -0.5]))
        .unwrap();
    let from_scene_coordinates = viewshed_from(&scene, Lookout::new([0.0, 0.0]));

    for viewshed in [from_lonlat, from_scene_coordinates] {
        let geotiff = write(&viewshed, &scene, "a.tif");
        assert_eq!(geotiff.doubles(tag::TIEPOINT)[3..5], [-72.25, 0.25]);
        assert_eq!(geotiff.geo_keys()[12..], [key::GEOGRAPHIC_CRS, 0, 1, 4326]);

        let esri_grid = write(&viewshed, &scene, "a.asc");
        let text = String::from_utf8(esri_grid.bytes).unwrap();
        assert!(text.contains("cellsize"));
        assert!(esri_grid.prj.unwrap().starts_with("GEOGCS"));
    }
}

#[test]
fn the_viewshed_of_a_mesh_is_georeferenced_by_the_root_coordinate_system() {
    let wkt = r#"PROJCS["a",PARAMETER["central_meridian",113.37],AUTHORITY["EPSG","4547"]]"#;
    let code_key = [key::PROJECTED_CRS, 0, 1, 32650];
    // The citation is "ESRI PE String = ", the WKT, and a terminating "|".
    let citation_length = 18 + wkt.len() as u16;
    let wkt_key = [
        key::PROJECTED_CITATION,
        tag::GEO_ASCII_PARAMS,
        citation_length,
        0,
    ];

    for (definition, last_key, prj_start) in [
        (
            "EPSG:32650+5773",
            Some(code_key),
            Some(r#"PROJCS["WGS 84 / UTM zone 50N""#),
        ),
        (wkt, Some(wkt_key), Some(wkt)),
        ("ENU:46,10", None, None),
    ] {
        let root = CoordinateSystem::new()
            .with_definition("", definition)
            .with_origin(Point3::new(1000.0, 2000.0, 0.0));
        let mut scene = Scene::with_root(root);
        let floor = Shape::cuboid([4.0, 2.0, 1.0]).build().unwrap();
        scene.add(scene.root(), floor).unwrap();
        let viewshed = viewshed_from(&scene, Lookout::new([0.0, 0.0]).with_cell_size(1.0));

        let geotiff = write(&viewshed, &scene, "a.tif");
        let prj = write(&viewshed, &scene, "a.asc").prj;

        assert_eq!(geotiff.doubles(tag::TIEPOINT)[3..5], [996.0, 2002.0]);
        assert_eq!(
            geotiff.geo_keys().last_chunk().copied(),
            last_key,
            "{definition}"
        );
        assert_eq!(geotiff.warning_count, usize::from(last_key.is_none()));
        match prj_start {
            Some(start) => assert!(prj.unwrap().starts_with(start)),
            None => assert_eq!(prj, None),
        }
    }
}

#[test]
fn the_viewshed_of_a_globe_is_written_in_degrees_even_if_the_globe_is_not_the_root() {
    let mut scene = Scene::new();
    let globe = CoordinateSystem::new().with_ellipsoid(Ellipsoid::WGS84);
    let globe = scene.add(scene.root(), globe).unwrap();
    let radius = Ellipsoid::WGS84.equator_radius();
    let vertices = [
        [radius, -9e3, -9e3],
        [radius, 9e3, -9e3],
        [radius, 0.0, 9e3],
    ];
    let ground = Geometry::new(vertices, [[0, 1, 2]]).unwrap();
    scene.add(globe, ground).unwrap();
    let terrain = Query::new(&scene).terrain().with_lonlat().unwrap();
    let lookout = Lookout::new([0.0, 0.0]).with_cell_size(1e3);
    let viewshed = terrain.viewshed(&lookout).unwrap();

    let read_back = load("a.tif", write(&viewshed, &scene, "a.tif").bytes).scene;

    let system = coordinate_system(&read_back);
    assert_eq!(system.definition(), "EPSG:4326");
    let [last_column, last_row] = viewshed.raster().size().map(|count| (count - 1) as f64);
    let center = viewshed.raster().place(last_column / 2.0, last_row / 2.0);
    assert!((system.origin().xy() - center).norm() < 1e-12);
}

#[test]
fn a_sidecar_file_left_by_an_earlier_output_gives_a_warning() {
    let scene = load("S01W072.hgt", srtm_tile()).scene;
    let viewshed = viewshed_from_first_cell(&scene);
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.tif.ovr"), "").unwrap();

    let warnings = write_viewshed(&viewshed, &scene, folder.path().join("a.tif")).unwrap();

    assert!(matches!(&warnings[..], [warning] if warning.message().contains("a.tif.ovr")));
}

#[test]
fn a_stale_sidecar_file_is_renamed_without_overwriting_an_earlier_backup() {
    let scene = load("S01W072.hgt", srtm_tile()).scene;
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);

    for overview in ["first", "second"] {
        fs::write(path("a.tif.ovr"), overview).unwrap();
        write_viewshed(&viewshed_from_first_cell(&scene), &scene, path("a.tif")).unwrap();
        assert!(!path("a.tif.ovr").exists());
    }

    assert_eq!(fs::read(path("a.tif.ovr.old")).unwrap(), b"first");
    assert_eq!(fs::read(path("a.tif.ovr.2.old")).unwrap(), b"second");
}
