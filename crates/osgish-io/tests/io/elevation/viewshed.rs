//! The raster that comes with a grid, and viewsheds written on it.

use std::fs;

use osgish_core::{CoordinateSystem, Ellipsoid, Geometry, Point2, Point3, Scene, Shape};
use osgish_intersect::Query;
use osgish_intersect::terrain::{Lookout, Raster, Viewshed};
use osgish_io::{WriteErrorKind, write_viewshed};
use tiff::decoder::{Decoder, DecodingResult};
use tiff::tags::Tag;

use super::geotiff::{KEYS, MATRIX, SCALE, TIEPOINT, Tiff};
use super::{hgt, specimens, system};
use crate::load;

const DOUBLES: u16 = 34736;
const TEXT: u16 = 34737;

/// A ridge that hides the last column from the first, and a hole.
const RIDGE: [f32; 10] = [0.0, 0.0, 9.0, 0.0, 0.0, 0.0, 0.0, 9.0, 0.0, f32::NAN];
const RIDGE_SEEN: [u8; 10] = [1, 1, 1, 0, 0, 1, 1, 1, 0, 255];

fn ridge() -> Tiff {
    Tiff::new(3, &RIDGE.map(f32::to_le_bytes))
}

fn raster(scene: &Scene) -> &Raster {
    scene.root_node().data().unwrap()
}

fn viewshed(scene: &Scene, lookout: Lookout) -> Viewshed {
    Query::new(scene).terrain().viewshed(&lookout).unwrap()
}

fn from_first_cell(scene: &Scene) -> Viewshed {
    viewshed(scene, Lookout::new(raster(scene).place(0.0, 0.0)))
}

struct Written {
    bytes: Vec<u8>,
    prj: Option<String>,
    warnings: usize,
}

fn written(viewshed: &Viewshed, scene: &Scene, name: &str) -> Written {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    Written {
        warnings: write_viewshed(viewshed, scene, &path).unwrap().len(),
        prj: fs::read_to_string(path.with_extension("prj")).ok(),
        bytes: fs::read(path).unwrap(),
    }
}

impl Written {
    fn tiff(&self) -> Decoder<std::io::Cursor<&[u8]>> {
        Decoder::new(std::io::Cursor::new(&self.bytes[..])).unwrap()
    }

    fn numbers(&self, tag: u16) -> Vec<f64> {
        let tag = Tag::from_u16_exhaustive(tag);
        self.tiff().get_tag_f64_vec(tag).unwrap()
    }

    fn keys(&self) -> Vec<u16> {
        (self.tiff().get_tag_u16_vec(Tag::GeoKeyDirectoryTag)).unwrap_or_default()
    }

    fn text(&self, tag: Tag) -> String {
        self.tiff().get_tag_ascii_string(tag).unwrap()
    }
}

#[test]
fn the_raster_has_the_vertices_to_the_bit_so_every_cell_has_ground() {
    let mut random = fastrand::Rng::with_seed(7);
    for case in 0..300 {
        let is_in_degrees = case % 2 == 0;
        let mut number = |size: f64| size * (2.0 * random.f64() - 1.0);
        let (far, step) = match case % 4 {
            1 => (5e6, 30.0),
            3 => (1.0, 30.0),
            _ => (60.0, 0.01),
        };
        let turn = if case % 3 == 0 { step } else { 0.0 };
        let first = [number(step), number(turn), 0.0, number(far)];
        let second = [number(turn), number(step), 0.0, number(far)];
        let heights = Vec::from_iter((0..14).map(|at| f64::from(at).to_le_bytes()));
        let tiff = (Tiff::new(3, &heights).doubles(MATRIX, &[first, second].concat()))
            .keys(&[[1024, 1 + u16::from(is_in_degrees)]]);
        let scene = load("a.tif", tiff.bytes()).scene;
        let viewshed = from_first_cell(&scene);
        for at in 0..14 {
            let height = viewshed.height(at % 7, at / 7).expect("it has ground");
            assert!((height - at as f64).abs() < 1e-9, "case {case}: {height}");
        }
    }
}

#[test]
fn every_format_gives_a_raster_whose_cells_are_the_viewshed_s() {
    for (name, bytes) in specimens() {
        let scene = load(name, bytes).scene;
        let center = scene.root_node().bounding_box().unwrap().center();
        let viewshed = viewshed(&scene, Lookout::new(center.xy()));
        assert_eq!(viewshed.raster(), raster(&scene), "{name}");
    }
}

#[test]
fn a_geotiff_keeps_the_place_and_the_keys_of_its_source() {
    for raster_type in [1, 2] {
        let keys = [
            [1, 1, 0, 4],
            [1024, 0, 1, 1],
            [1025, 0, 1, raster_type],
            [1026, TEXT, 4, 0],
            [3080, DOUBLES, 1, 0],
        ];
        let tiepoint = [0.0, 0.0, 0.0, 500_000.25, 4e6, 0.0];
        let source = (ridge()
            .doubles(TIEPOINT, &tiepoint)
            .doubles(SCALE, &[10.0, 20.0, 0.0]))
        .shorts(KEYS, keys.as_flattened())
        .doubles(DOUBLES, &[9.5])
        .text(TEXT, "Süd|");
        let scene = load("a.tif", source.bytes()).scene;
        let file = written(&from_first_cell(&scene), &scene, "a.TIFF");
        assert_eq!(file.numbers(TIEPOINT), tiepoint);
        assert_eq!(file.numbers(SCALE), [10.0, 20.0, 0.0]);
        assert_eq!(
            (file.keys(), file.numbers(DOUBLES)),
            (keys.concat(), vec![9.5])
        );
        assert_eq!(file.text(Tag::GeoAsciiParamsTag), "S??d|");
        assert_eq!((&*file.text(Tag::GdalNodata), file.warnings), ("255", 0));
        let cells = file.tiff().read_image().unwrap();
        assert!(matches!(cells, DecodingResult::U8(cells) if cells == RIDGE_SEEN));
    }
}

#[test]
fn turned_cells_go_into_a_geotiff_and_not_into_an_esri_grid() {
    let matrix = [8.0, 6.0, 0.0, 100.0, 5.0, -8.0, 0.0, 200.0];
    let scene = load("a.tif", ridge().doubles(MATRIX, &matrix).bytes()).scene;
    let viewshed = from_first_cell(&scene);
    assert_eq!(
        written(&viewshed, &scene, "a.tif").numbers(MATRIX)[..8],
        matrix
    );

    let folder = tempfile::tempdir().unwrap();
    for name in ["a.asc", "a.jpg"] {
        let error = write_viewshed(&viewshed, &scene, folder.path().join(name)).unwrap_err();
        assert!(matches!(error.kind(), WriteErrorKind::Unsupported { .. }));
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn an_esri_grid_starts_in_the_north_west_whichever_way_its_source_runs() {
    let matrix = [-10.0, 0.0, 0.0, 100.0, 0.0, 20.0, 0.0, 200.0];
    let scene = load("a.tif", ridge().doubles(MATRIX, &matrix).bytes()).scene;
    let file = written(&from_first_cell(&scene), &scene, "a.asc");
    let expected = "ncols 5\nnrows 2\nxllcorner 50\nyllcorner 200\ndx 10\ndy 20\nNODATA_value 255\n255 0 1 1 1\n0 0 1 1 1\n";
    assert_eq!(String::from_utf8(file.bytes).unwrap(), expected);
    assert_eq!((file.prj, file.warnings), (None, 1));
}

#[test]
fn a_grid_in_degrees_is_written_in_degrees_however_it_was_asked() {
    let scene = load("S01W072.hgt", hgt()).scene;
    let in_degrees = Query::new(&scene).terrain().with_lonlat().unwrap();
    let by_lonlat = in_degrees.viewshed(&Lookout::new([-71.5, -0.5])).unwrap();
    for viewshed in [by_lonlat, viewshed(&scene, Lookout::new([0.0, 0.0]))] {
        let file = written(&viewshed, &scene, "a.tif");
        assert_eq!(file.numbers(TIEPOINT)[3..5], [-72.25, 0.25]);
        assert_eq!(file.keys()[12..], [2048, 0, 1, 4326]);
        let file = written(&viewshed, &scene, "a.asc");
        assert!(String::from_utf8(file.bytes).unwrap().contains("cellsize"));
        assert!(file.prj.unwrap().starts_with("GEOGCS"));
    }
}

#[test]
fn the_root_s_definition_and_origin_place_a_mesh() {
    let local = r#"PROJCS["a",PARAMETER["central_meridian",113.37],AUTHORITY["EPSG","4547"]]"#;
    for (definition, key) in [
        ("EPSG:32650+5773", Some([3072, 0, 1, 32650])),
        (local, Some([3073, TEXT, 18 + local.len() as u16, 0])),
        ("ENU:46,10", None),
    ] {
        let root = CoordinateSystem::new().with_definition("", definition);
        let mut scene = Scene::with_root(root.with_origin(Point3::new(1000.0, 2000.0, 0.0)));
        let floor = Shape::cuboid([4.0, 2.0, 1.0]).build().unwrap();
        scene.add(scene.root(), floor).unwrap();
        let viewshed = viewshed(&scene, Lookout::new([0.0, 0.0]).with_cell_size(1.0));
        let file = written(&viewshed, &scene, "a.tif");
        assert_eq!(file.numbers(TIEPOINT)[3..5], [996.0, 2002.0]);
        assert_eq!(file.keys().last_chunk().copied(), key, "{definition}");
        assert_eq!(file.warnings, usize::from(key.is_none()));
        let prj = written(&viewshed, &scene, "a.asc").prj;
        let expected = match definition {
            "ENU:46,10" => None,
            "EPSG:32650+5773" => Some(r#"PROJCS["WGS 84 / UTM zone 50N""#),
            wkt => Some(wkt),
        };
        assert_eq!(prj.is_some(), expected.is_some());
        assert!(
            prj.unwrap_or_default()
                .starts_with(expected.unwrap_or_default())
        );
    }
}

#[test]
fn a_globe_is_written_in_degrees_even_from_under_a_group() {
    let (mut scene, earth) = (
        Scene::new(),
        CoordinateSystem::new().with_ellipsoid(Ellipsoid::WGS84),
    );
    let earth = scene.add(scene.root(), earth).unwrap();
    let x = Ellipsoid::WGS84.equator_radius();
    let ground = Geometry::new(
        [[x, -9e3, -9e3], [x, 9e3, -9e3], [x, 0.0, 9e3]],
        [[0, 1, 2]],
    );
    scene.add(earth, ground.unwrap()).unwrap();
    let terrain = Query::new(&scene).terrain().with_lonlat().unwrap();
    let viewshed = (terrain.viewshed(&Lookout::new([0.0, 0.0]).with_cell_size(1e3))).unwrap();
    let back = load("a.tif", written(&viewshed, &scene, "a.tif").bytes).scene;
    assert_eq!(system(&back).definition(), "EPSG:4326");
    let [columns, rows] = viewshed.raster().size().map(|count| (count - 1) as f64);
    let middle: Point2<f64> = viewshed.raster().place(columns / 2.0, rows / 2.0);
    assert!((system(&back).origin().xy() - middle).norm() < 1e-12);
}

#[test]
fn a_side_file_of_an_older_grid_is_warned_of() {
    let scene = load("S01W072.hgt", hgt()).scene;
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.tif.ovr"), "").unwrap();
    let warnings = write_viewshed(
        &from_first_cell(&scene),
        &scene,
        folder.path().join("a.tif"),
    )
    .unwrap();
    assert!(matches!(&warnings[..], [warning] if warning.message().contains("a.tif.ovr")));
}

#[test]
fn a_side_file_of_an_older_grid_is_set_aside_and_none_is_lost() {
    let scene = load("S01W072.hgt", hgt()).scene;
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    for overview in ["first", "second"] {
        fs::write(path("a.tif.ovr"), overview).unwrap();
        write_viewshed(&from_first_cell(&scene), &scene, path("a.tif")).unwrap();
        assert!(!path("a.tif.ovr").exists());
    }
    assert_eq!(fs::read(path("a.tif.ovr.old")).unwrap(), b"first");
    assert_eq!(fs::read(path("a.tif.ovr.2.old")).unwrap(), b"second");
}
