//! Tests of the plots of elevation profiles (*slices*) and viewsheds.

use std::fs;
use std::path::Path;

use image::{Rgb, RgbImage};
use osgish_core::*;
use osgish_intersect::Query;
use osgish_intersect::terrain::{Lookout, Slice};
use osgish_io::{WriteError, WriteErrorKind};
use osgish_render::{plot_slice, plot_viewshed};

// The colours of an elevation profile.
const GROUND_COLOR: Rgb<u8> = Rgb([222, 200, 160]);
const GAP_COLOR: Rgb<u8> = Rgb([205, 218, 232]);
const MISSING_COLOR: Rgb<u8> = Rgb([204, 121, 167]);

// The colours of a viewshed map.
const SEEN_COLOR: Rgb<u8> = Rgb([250, 196, 60]);
const HIDDEN_COLOR: Rgb<u8> = Rgb([104, 132, 170]);
const DOUBTFUL_COLOR: Rgb<u8> = Rgb([120, 20, 80]);
const NO_DATA_COLOR: Rgb<u8> = Rgb([238, 238, 238]);
const OBSERVER_COLOR: Rgb<u8> = Rgb([20; 3]);

const LEGEND_WIDTH_PIXELS: u32 = 250;

fn add_quad(scene: &mut Scene, corners: [[f64; 3]; 4]) {
    let quad = Geometry::new(corners, [[0, 1, 2], [0, 2, 3]]).unwrap();
    scene.add(scene.root(), quad).unwrap();
}

fn add_floor(scene: &mut Scene, [west, south]: [f64; 2], [east, north]: [f64; 2], z: f64) {
    let corners = [[west, south], [east, south], [east, north], [west, north]];
    add_quad(scene, corners.map(|[x, y]| [x, y, z]));
}

/// Adds a reference to a file that is not loaded, with the given bounding sphere.
fn add_missing_tile(scene: &mut Scene, center: [f64; 3], radius: f64) {
    let center = center.into();
    let tile = External::new("gone.osgb").with_bound(BoundingSphere { center, radius });
    scene.add(scene.root(), tile).unwrap();
}

fn slice(scene: &Scene, start: [f64; 2], end: [f64; 2]) -> Slice {
    Query::new(scene).terrain().slice(start, end).unwrap()
}

/// Returns a slice 900 units long, with a gap from 300 to 400 and a missing tile around 700.
fn slice_with_gap_and_missing_tile() -> Slice {
    let mut scene = Scene::new();
    add_floor(&mut scene, [0.0, -9.0], [300.0, 9.0], 100.0);
    add_floor(&mut scene, [400.0, -9.0], [900.0, 9.0], 150.0);
    add_missing_tile(&mut scene, [700.0, 0.0, 150.0], 40.0);
    slice(&scene, [0.0, 0.0], [900.0, 0.0])
}

/// Plots to a temporary file with the given name, and returns the file's contents.
fn plot_to_bytes(file_name: &str, plot: impl Fn(&Path) -> Result<(), WriteError>) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join(file_name);
    plot(&file).unwrap();
    fs::read(file).unwrap()
}

fn profile_image(slice: &Slice) -> RgbImage {
    let bytes = plot_to_bytes("a.png", |path| plot_slice(slice, path));
    image::load_from_memory(&bytes).unwrap().into()
}

fn viewshed_image(scene: &Scene, lookout: Lookout) -> RgbImage {
    let viewshed = Query::new(scene).terrain().viewshed(&lookout).unwrap();
    // The upper-case name also checks that the extension's case is ignored.
    let bytes = plot_to_bytes("a.PNG", |path| plot_viewshed(&viewshed, scene, path));
    image::load_from_memory(&bytes).unwrap().into()
}

/// Returns the left, top, right and bottom edges of the pixels that have the given colour. The
/// legend is ignored.
fn color_bounds(image: &RgbImage, color: Rgb<u8>) -> Option<[u32; 4]> {
    // `NO_DATA_COLOR` is a grey that also appears in antialiased text, though never for three
    // pixels in a row. A pixel of that grey therefore counts only if the two pixels to its right
    // and the two below it have the same colour.
    let starts_solid_area =
        |x, y| (1..3).all(|step| image[(x + step, y)] == color && image[(x, y + step)] == color);
    let legend_left = image.width() - LEGEND_WIDTH_PIXELS;

    let mut bounds = None;
    for (x, y, &pixel) in image.enumerate_pixels() {
        if x < legend_left && pixel == color && (color != NO_DATA_COLOR || starts_solid_area(x, y))
        {
            let [left, top, right, bottom] = bounds.unwrap_or([x, y, x, y]);
            bounds = Some([left.min(x), top.min(y), right.max(x + 1), bottom.max(y + 1)]);
        }
    }
    bounds
}

#[track_caller]
fn assert_near<const N: usize>(actual: [u32; N], expected: [u32; N], tolerance: u32) {
    let is_near = (0..N).all(|index| actual[index].abs_diff(expected[index]) <= tolerance);
    assert!(is_near, "expected {expected:?}, but found {actual:?}");
}

#[test]
fn a_profile_marks_gaps_and_missing_tiles_at_their_distances() {
    // The plot is 900 pixels wide, so one unit of distance is one pixel.
    let image = profile_image(&slice_with_gap_and_missing_tile());
    let [plot_left, _, plot_right, _] = color_bounds(&image, GROUND_COLOR).unwrap();
    assert_near([plot_right - plot_left], [900], 1);

    let distance_span = |color| {
        let [left, _, right, _] = color_bounds(&image, color).unwrap();
        [left - plot_left, right - plot_left]
    };
    assert_near(distance_span(GAP_COLOR), [300, 400], 1);
    assert_near(distance_span(MISSING_COLOR), [657, 743], 1);
}

#[test]
fn a_profile_has_labelled_axes_a_scale_and_a_legend() {
    let slice = slice_with_gap_and_missing_tile();
    let svg = String::from_utf8(plot_to_bytes("a.svg", |path| plot_slice(&slice, path))).unwrap();

    let axes = ["distance", "0", "800", "height", "100", "150"];
    // One unit of distance is 1 pixel. The plot is 380 pixels tall and spans 60 units of height,
    // including padding, so one unit of height is 6.3 pixels.
    let scale = ["100 scene units", "vertical exaggeration", "× 6.3"];
    let legend = ["ground", "no ground", "missing tile"];
    for text in axes.into_iter().chain(scale).chain(legend) {
        assert!(svg.lines().any(|line| line == text), "{text}");
    }
}

#[test]
fn a_viewshed_map_is_to_scale_with_north_at_the_top() {
    // The ground is L-shaped, and a wall at x = 60 hides its eastern end from the observer.
    let mut scene = Scene::new();
    add_floor(&mut scene, [0.0, 0.0], [90.0, 40.0], 0.0);
    add_floor(&mut scene, [0.0, 40.0], [30.0, 60.0], 0.0);
    let wall = [
        [60.0, -99.0, 0.0],
        [60.0, 99.0, 0.0],
        [60.0, 99.0, 9.0],
        [60.0, -99.0, 9.0],
    ];
    add_quad(&mut scene, wall);
    add_missing_tile(&mut scene, [80.0, 10.0, 0.0], 5.0);
    let image = viewshed_image(&scene, Lookout::new([20.0, 10.0]).with_cell_size(1.0));

    // One scene unit is 10 pixels. The bounds are measured from the map's north-west corner.
    let [map_left, map_top, ..] = color_bounds(&image, SEEN_COLOR).unwrap();
    let bounds_on_map = |color| {
        let [left, top, right, bottom] = color_bounds(&image, color).unwrap();
        [
            left - map_left,
            top - map_top,
            right - map_left,
            bottom - map_top,
        ]
    };
    assert_near(bounds_on_map(SEEN_COLOR), [0, 0, 600, 600], 1);
    assert_near(bounds_on_map(HIDDEN_COLOR), [600, 200, 900, 600], 1);
    assert_near(bounds_on_map(NO_DATA_COLOR), [300, 0, 900, 200], 3);
    assert_near(bounds_on_map(DOUBTFUL_COLOR), [750, 450, 850, 550], 5);
    assert_eq!(image[(map_left + 200, map_top + 500)], OBSERVER_COLOR);
}

#[test]
fn hillshading_lightens_north_west_slopes_and_darkens_south_east_slopes() {
    // The green channel serves as the brightness. A positive slope faces north-west.
    let brightness = |slope: f64| {
        let mut scene = Scene::new();
        let corners = [[0.0, 0.0], [9.0, 0.0], [9.0, 9.0], [0.0, 9.0]];
        add_quad(&mut scene, corners.map(|[x, y]| [x, y, slope * (x - y)]));
        let image = viewshed_image(&scene, Lookout::new([1.0, 1.0]).with_cell_size(1.0));
        image[(500, 500)][1]
    };
    let level_brightness = SEEN_COLOR[1];
    assert!(brightness(0.3) > level_brightness);
    assert!(brightness(-0.3) < level_brightness);
}

#[test]
fn level_ground_is_drawn_at_extreme_sizes_and_positions() {
    for (offset, [width, depth], cell_size) in [
        (0.0, [1.0, 1.0], 1.0),
        (0.0, [20_000.0, 1.0], 1.0),
        (0.0, [1.0, 20_000.0], 1.0),
        (0.0, [1e-12, 1e-12], 1e-13),
        (0.0, [1e20, 1e20], 1e19),
        (1e13, [4.0, 4.0], 1.0),
    ] {
        let min = [offset; 2];
        let max = [offset + width, offset + depth];
        let mut scene = Scene::new();
        add_floor(&mut scene, min, max, offset);

        let map = viewshed_image(&scene, Lookout::new(min).with_cell_size(cell_size));
        assert!(color_bounds(&map, SEEN_COLOR).is_some(), "{max:?}");
        let profile = profile_image(&slice(&scene, min, max));
        assert!(color_bounds(&profile, GROUND_COLOR).is_some(), "{max:?}");
    }
}

#[test]
fn a_profile_of_an_empty_scene_is_one_long_gap() {
    for length in [1e-150, 1.0, 1e150] {
        let image = profile_image(&slice(&Scene::new(), [0.0, 0.0], [length, 0.0]));
        let [left, _, right, _] = color_bounds(&image, GAP_COLOR).unwrap();
        assert_near([right - left], [900], 1);
        assert_eq!(color_bounds(&image, GROUND_COLOR), None);
    }
}

#[test]
fn a_viewshed_whose_radius_reaches_no_cell_is_drawn_as_no_data() {
    let mut scene = Scene::new();
    add_floor(&mut scene, [0.0, 0.0], [4.0, 4.0], 0.0);
    let lookout = Lookout::new([2.0, 2.0])
        .with_cell_size(1.0)
        .with_radius(0.1);
    let image = viewshed_image(&scene, lookout);
    assert!(color_bounds(&image, NO_DATA_COLOR).is_some());
    assert_eq!(color_bounds(&image, SEEN_COLOR), None);
}

#[test]
fn an_unsupported_extension_or_a_missing_folder_is_an_error_and_leaves_no_file() {
    let slice = slice_with_gap_and_missing_tile();
    let folder = tempfile::tempdir().unwrap();
    let plot_error = |name| plot_slice(&slice, folder.path().join(name)).unwrap_err();

    let error = plot_error("a.jpg");
    assert!(matches!(error.kind(), WriteErrorKind::Unsupported { .. }));
    let error = plot_error("no/a.svg");
    assert!(matches!(error.kind(), WriteErrorKind::Io(_)));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}
