//! Tests of the plots and films that show a camera's drive through a scene.

use std::fs::{self, File};
use std::ops::Range;
use std::path::Path;

use image::RgbImage;
use osgish_core::*;
use osgish_manip::*;
use osgish_render::{DrivePlot, Lens, Renderer, Track};

const ON_GROUND_COLOR: [u8; 3] = [0, 90, 170];
const BLOCKED_COLOR: [u8; 3] = [213, 60, 0];
const GROUND_PROBE_COLOR: [u8; 3] = [0, 140, 100];
/// The colour that fills solids in a side view.
const SOLID_COLOR: [u8; 3] = [222, 200, 160];
const WALL_COLOR: [u8; 3] = [255, 0, 0];

const LEGEND_WIDTH_PIXELS: u32 = 250;

/// Returns a floor at z = 0, with a red wall from y = 20 to y = 22.
fn floor_and_wall() -> Scene {
    let cuboid_at = |half_size: [f64; 3], y, z| {
        Shape::cuboid(half_size)
            .with_pose(Isometry3::translation(0.0, y, z))
            .build()
            .unwrap()
    };
    let red = Material::new()
        .with_color([1.0, 0.0, 0.0, 1.0])
        .with_lighting(Lighting::Unlit);
    let floor = cuboid_at([40.0, 40.0, 1.0], 0.0, -1.0);
    let wall = Node::new(cuboid_at([9.0, 1.0, 9.0], 21.0, 9.0)).with_material(red);

    let mut scene = Scene::new();
    scene.add(scene.root(), floor).unwrap();
    scene.add(scene.root(), wall).unwrap();
    scene
}

/// Returns a camera placement at eye height on the y axis. It looks north, towards the wall.
fn placement_at(y: f64) -> Placement {
    Placement::new([0.0, y, 1.5], [0.0, 99.0, 1.5], Vector3::z()).unwrap()
}

/// Records a drive that goes north from the origin until the wall stops it.
///
/// The track's title contains characters that SVG must escape.
fn drive_into_wall(scene: &Scene) -> Track {
    let mut drive = DriveManipulator::default();
    drive.place(&placement_at(0.0), scene).unwrap();
    drive.set_walk([0.0, 1.0]);

    let mut track = Track::new("<north> & on");
    for frame in 0..50 {
        let event = Input::default().event(f64::from(frame) / 10.0, EventKind::Frame);
        drive.handle(&event, scene);
        track.record(drive.pose(), Some(drive.last_step()));
    }
    track
}

fn plot_to_image(scene: &Scene, plot: &DrivePlot) -> RgbImage {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.png");
    Renderer::new(scene).plot(plot, &file).unwrap();
    image::load_from_memory(&std::fs::read(file).unwrap())
        .unwrap()
        .to_rgb8()
}

/// Returns the bounds of the pixels in `rows` that have the given colour. The legend is ignored.
///
/// The bounds are in image coordinates, where y points down.
fn color_bounds(image: &RgbImage, rows: Range<u32>, color: [u8; 3]) -> Option<BoundingBox> {
    let legend_left = image.width() - LEGEND_WIDTH_PIXELS;
    let points = image
        .enumerate_pixels()
        .filter(|&(x, y, pixel)| pixel.0 == color && rows.contains(&y) && x < legend_left)
        .map(|(x, y, _)| Point3::new(x, y, 0).cast());
    BoundingBox::around(points)
}

/// Returns, for each frame of a GIF, whether the red wall covers its top left pixel.
fn frames_showing_wall(file: &Path) -> Vec<bool> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let decoder = options.read_info(File::open(file).unwrap()).unwrap();
    decoder
        .into_iter()
        .map(|frame| {
            let blue = frame.unwrap().buffer[2];
            blue < 50
        })
        .collect()
}

#[test]
fn a_plot_shows_the_path_on_a_map_and_in_a_side_view() {
    let scene = floor_and_wall();
    let image = plot_to_image(&scene, &DrivePlot::new(drive_into_wall(&scene)));

    // On the map, the path runs straight up the image and is blocked before the wall.
    let on_map = |color| color_bounds(&image, 0..620, color);
    let path = on_map(ON_GROUND_COLOR).unwrap();
    let stop = on_map(BLOCKED_COLOR).unwrap();
    assert!(path.half_size().x < 4.0);
    assert!((stop.center().y - path.min.y).abs() < 8.0);
    assert!(on_map(WALL_COLOR).is_none_or(|wall| wall.max.y < stop.min.y));

    // In the side view, the path is level and is blocked at its right end. The ground probes point
    // down from the path, and the floor starts before the path does.
    let side_view_top = 660;
    let in_side_view = |color| color_bounds(&image, side_view_top..image.height(), color).unwrap();
    let path = in_side_view(ON_GROUND_COLOR);
    let stop = in_side_view(BLOCKED_COLOR);
    assert!(path.half_size().y < 4.0);
    assert!((stop.center().x - path.max.x).abs() < 8.0);
    assert!(in_side_view(GROUND_PROBE_COLOR).max.y > path.max.y + 20.0);
    assert!(in_side_view(SOLID_COLOR).min.x < path.min.x);

    // The wall is the only solid above the path. The drive stops 3.75 units short of the wall,
    // after travelling 16.25 units.
    let wall = color_bounds(&image, side_view_top..path.min.y as u32, SOLID_COLOR).unwrap();
    let gap = wall.min.x - stop.center().x;
    let path_length = stop.center().x - path.min.x;
    assert!((gap / path_length - 3.75 / 16.25).abs() < 0.02);
}

#[test]
fn an_svg_plot_has_only_the_requested_parts_and_escapes_its_titles() {
    let scene = floor_and_wall();
    let plot = DrivePlot::new(drive_into_wall(&scene))
        .with_track(drive_into_wall(&scene))
        .with_probes([ProbeKind::Forward])
        .without_map();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.svg");
    Renderer::new(&scene).plot(&plot, &file).unwrap();

    let svg = fs::read_to_string(file).unwrap();
    let count = |text: &str| svg.matches(text).count();
    assert_eq!(count("&lt;north&gt; &amp; on"), 2);
    assert_eq!(count("forward probe"), 2);
    assert_eq!(count("ground probe"), 0);
    assert_eq!(count("<image"), 0, "a map would be an embedded image");
}

#[test]
fn an_empty_or_stationary_track_can_be_plotted() {
    let empty = Track::new("empty");
    let mut stationary = Track::new("still");
    stationary.record(placement_at(1e7).pose(), None);
    for (scene, track) in [(Scene::new(), empty), (floor_and_wall(), stationary)] {
        assert!(plot_to_image(&scene, &DrivePlot::new(track)).height() > 900);
    }
}

#[test]
fn a_film_follows_its_path_in_at_most_300_frames() {
    let scene = floor_and_wall();
    let lens = Lens::default().with_size([8, 6]).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.gif");

    for (seconds, frame_count) in [(0.0, 1), (1.0, 11), (1e9, 300)] {
        // The camera starts far from the wall, and ends so close that the wall fills the view.
        let path = AnimationPath::from_iter([
            (0.0, placement_at(-900.0).pose()),
            (seconds, placement_at(19.0).pose()),
        ]);
        let mut progress = 0.0_f64;
        Renderer::new(&scene)
            .film(&path, &lens, &file, |fraction| progress += fraction)
            .unwrap();

        let shows_wall = frames_showing_wall(&file);
        assert_eq!(shows_wall.len(), frame_count);
        // The first frame shows the wall only if it is also the last frame.
        assert_eq!(shows_wall[0], frame_count == 1);
        assert!(shows_wall[frame_count - 1]);
        assert!((progress - 1.0).abs() < 1e-9);
    }
}

#[test]
fn a_film_of_an_empty_path_is_an_error() {
    let scene = floor_and_wall();
    let lens = Lens::default().with_size([8, 6]).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.gif");

    let result = Renderer::new(&scene).film(&AnimationPath::from_iter([]), &lens, &file, |_| {});
    let message = result.unwrap_err().to_string();
    assert!(message.ends_with("a.gif: the camera path has no keyframes"));
}
