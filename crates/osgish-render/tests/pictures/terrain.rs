//! Slices and viewsheds.

use std::fs;
use std::path::Path;

use image::{Rgb, RgbImage};
use osgish_core::*;
use osgish_intersect::Query;
use osgish_intersect::terrain::{Lookout, Slice};
use osgish_io::{WriteError, WriteErrorKind};
use osgish_render::{plot_slice, plot_viewshed};

const GROUND: Rgb<u8> = Rgb([222, 200, 160]);
const GAP: Rgb<u8> = Rgb([205, 218, 232]);
const MISSING: Rgb<u8> = Rgb([204, 121, 167]);
const SEEN: Rgb<u8> = Rgb([250, 196, 60]);
const HIDDEN: Rgb<u8> = Rgb([104, 132, 170]);
const DOUBTFUL: Rgb<u8> = Rgb([120, 20, 80]);
const NO_DATA: Rgb<u8> = Rgb([238, 238, 238]);

/// Its width in pixels.
const LEGEND: u32 = 250;

fn add_quad(scene: &mut Scene, corners: [[f64; 3]; 4]) {
    let quad = Geometry::new(corners, [[0, 1, 2], [0, 2, 3]]);
    scene.add(scene.root(), quad.unwrap()).unwrap();
}

fn add_floor(scene: &mut Scene, [west, south]: [f64; 2], [east, north]: [f64; 2], z: f64) {
    let corners = [[west, south], [east, south], [east, north], [west, north]];
    add_quad(scene, corners.map(|[x, y]| [x, y, z]));
}

fn add_missing(scene: &mut Scene, center: [f64; 3], radius: f64) {
    let center = center.into();
    let tile = External::new("gone.osgb").with_bound(BoundingSphere { center, radius });
    scene.add(scene.root(), tile).unwrap();
}

fn slice(scene: &Scene, from: [f64; 2], to: [f64; 2]) -> Slice {
    Query::new(scene).terrain().slice(from, to).unwrap()
}

fn plotted(name: &str, plot: impl Fn(&Path) -> Result<(), WriteError>) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    plot(&folder.path().join(name)).unwrap();
    fs::read(folder.path().join(name)).unwrap()
}

fn profile(slice: &Slice) -> RgbImage {
    let bytes = plotted("a.png", |path| plot_slice(slice, path));
    image::load_from_memory(&bytes).unwrap().into()
}

fn map(scene: &Scene, lookout: Lookout) -> RgbImage {
    let viewshed = Query::new(scene).terrain().viewshed(&lookout).unwrap();
    let bytes = plotted("a.PNG", |path| plot_viewshed(&viewshed, scene, path));
    image::load_from_memory(&bytes).unwrap().into()
}

/// The left, top, right and bottom of a colour outside the legend.
fn extent(image: &RgbImage, color: Rgb<u8>) -> Option<[u32; 4]> {
    let pixels = image.enumerate_pixels();
    // Text has every grey, though never three times running.
    let is_flat = |x, y| {
        color != NO_DATA
            || (1..3).all(|it| image[(x + it, y)] == color && image[(x, y + it)] == color)
    };
    pixels
        .filter(|&(x, y, &pixel)| x < image.width() - LEGEND && pixel == color && is_flat(x, y))
        .map(|(x, y, _)| [x, y, x + 1, y + 1])
        .reduce(|a, b| {
            [
                a[0].min(b[0]),
                a[1].min(b[1]),
                a[2].max(b[2]),
                a[3].max(b[3]),
            ]
        })
}

#[track_caller]
fn assert_near<const N: usize>(found: [u32; N], expected: [u32; N], tolerance: u32) {
    let is_near = (0..N).all(|at| found[at].abs_diff(expected[at]) <= tolerance);
    assert!(is_near, "{found:?} is not {expected:?}");
}

fn broken_slice() -> Slice {
    let mut scene = Scene::new();
    add_floor(&mut scene, [0.0, -9.0], [300.0, 9.0], 100.0);
    add_floor(&mut scene, [400.0, -9.0], [900.0, 9.0], 150.0);
    add_missing(&mut scene, [700.0, 0.0, 150.0], 40.0);
    slice(&scene, [0.0, 0.0], [900.0, 0.0])
}

#[test]
fn a_profile_shows_its_gaps_and_missing_tiles_where_they_are() {
    let image = profile(&broken_slice());
    let [left, _, right, _] = extent(&image, GROUND).unwrap();
    let across = |color| extent(&image, color).map(|it| [it[0] - left, it[2] - left]);
    assert_near([right - left], [900], 1);
    assert_near(across(GAP).unwrap(), [300, 400], 1);
    assert_near(across(MISSING).unwrap(), [657, 743], 1);
}

#[test]
fn a_profile_has_labelled_axes_a_scale_and_a_legend() {
    let svg = plotted("a.svg", |path| plot_slice(&broken_slice(), path));
    let svg = String::from_utf8(svg).unwrap();
    let axes = ["distance", "0", "800", "height", "100", "150"];
    // A unit is 1 pixel along, and 380 / 60 up.
    let scale = ["100 scene units", "vertical exaggeration", "× 6.3"];
    for text in [&axes[..], &scale, &["ground", "no ground", "missing tile"]].concat() {
        assert!(svg.lines().any(|line| line == text), "{text}");
    }
}

#[test]
fn a_map_is_to_scale_with_north_at_the_top() {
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
    add_missing(&mut scene, [80.0, 10.0, 0.0], 5.0);
    let image = map(&scene, Lookout::new([20.0, 10.0]).with_cell_size(1.0));

    let [left, top, ..] = extent(&image, SEEN).unwrap();
    let place = |color| {
        let [a, b, c, d] = extent(&image, color).unwrap();
        [a - left, b - top, c - left, d - top]
    };
    assert_near(place(SEEN), [0, 0, 600, 600], 1);
    assert_near(place(HIDDEN), [600, 200, 900, 600], 1);
    assert_near(place(NO_DATA), [300, 0, 900, 200], 3);
    assert_near(place(DOUBTFUL), [750, 450, 850, 550], 5);
    assert_eq!(image[(left + 200, top + 500)], Rgb([20; 3]), "the observer");
}

#[test]
fn a_slope_that_faces_north_west_is_lighter_than_one_that_faces_away() {
    let lightness = |rise: f64| {
        let mut scene = Scene::new();
        let corners = [[0.0, 0.0], [9.0, 0.0], [9.0, 9.0], [0.0, 9.0]];
        add_quad(&mut scene, corners.map(|[x, y]| [x, y, rise * (x - y)]));
        let image = map(&scene, Lookout::new([1.0, 1.0]).with_cell_size(1.0));
        image[(500, 500)][1]
    };
    assert!(lightness(0.3) > SEEN[1] && SEEN[1] > lightness(-0.3));
}

#[test]
fn level_tiny_thin_and_far_ground_is_still_drawn() {
    for (from, [width, depth], cell) in [
        (0.0, [1.0, 1.0], 1.0),
        (0.0, [20_000.0, 1.0], 1.0),
        (0.0, [1.0, 20_000.0], 1.0),
        (0.0, [1e-12, 1e-12], 1e-13),
        (0.0, [1e20, 1e20], 1e19),
        (1e13, [4.0, 4.0], 1.0),
    ] {
        let mut scene = Scene::new();
        let to = [from + width, from + depth];
        add_floor(&mut scene, [from; 2], to, from);
        let image = map(&scene, Lookout::new([from; 2]).with_cell_size(cell));
        assert!(extent(&image, SEEN).is_some(), "{to:?}");
        let image = profile(&slice(&scene, [from; 2], to));
        assert!(extent(&image, GROUND).is_some(), "{to:?}");
    }
}

#[test]
fn a_picture_of_nothing_says_so() {
    for length in [1e-150, 1.0, 1e150] {
        let image = profile(&slice(&Scene::new(), [0.0, 0.0], [length, 0.0]));
        let [left, _, right, _] = extent(&image, GAP).unwrap();
        assert_near([right - left], [900], 1);
        assert_eq!(extent(&image, GROUND), None);
    }
    let mut scene = Scene::new();
    add_floor(&mut scene, [0.0, 0.0], [4.0, 4.0], 0.0);
    let image = map(
        &scene,
        Lookout::new([2.0, 2.0])
            .with_cell_size(1.0)
            .with_radius(0.1),
    );
    assert!(extent(&image, NO_DATA).is_some() && extent(&image, SEEN).is_none());
}

#[test]
fn another_extension_or_a_missing_folder_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let error = |name| plot_slice(&broken_slice(), folder.path().join(name)).unwrap_err();
    assert!(matches!(
        error("a.jpg").kind(),
        WriteErrorKind::Unsupported { .. }
    ));
    assert!(matches!(error("no/a.svg").kind(), WriteErrorKind::Io(_)));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}
