//! Plots and films of drives.

use std::fs::{self, File};

use image::RgbImage;
use osgish_core::*;
use osgish_manip::*;
use osgish_render::{DrivePlot, Lens, Renderer, Track};

const ON_THE_GROUND: [u8; 3] = [0, 90, 170];
const BLOCKED: [u8; 3] = [213, 60, 0];
const GROUND_PROBE: [u8; 3] = [0, 140, 100];
const SOLID: [u8; 3] = [222, 200, 160];

/// A floor, and a red wall from y = 20 to 22.
fn yard() -> Scene {
    let block =
        |half: [f64; 3], y, z| Shape::cuboid(half).with_pose(Isometry3::translation(0.0, y, z));
    let red = Material::new()
        .with_color([1.0, 0.0, 0.0, 1.0])
        .with_lighting(Lighting::Unlit);
    let mut scene = Scene::new();
    scene
        .add(
            scene.root(),
            block([40.0, 40.0, 1.0], 0.0, -1.0).build().unwrap(),
        )
        .unwrap();
    let wall = Node::new(block([9.0, 1.0, 9.0], 21.0, 9.0).build().unwrap());
    scene.add(scene.root(), wall.with_material(red)).unwrap();
    scene
}

fn northward(y: f64) -> Placement {
    Placement::new([0.0, y, 1.5], [0.0, 99.0, 1.5], Vector3::z()).unwrap()
}

fn into_the_wall(scene: &Scene) -> Track {
    let (mut drive, mut track) = (DriveManipulator::default(), Track::new("<north> & on"));
    drive.place(&northward(0.0), scene).unwrap();
    drive.set_walk([0.0, 1.0]);
    for frame in 0..50 {
        drive.handle(
            &Input::default().event(f64::from(frame) / 10.0, EventKind::Frame),
            scene,
        );
        track.record(drive.pose(), Some(drive.last_step()));
    }
    track
}

fn drawn(scene: &Scene, plot: &DrivePlot) -> RgbImage {
    let folder = tempfile::tempdir().unwrap();
    Renderer::new(scene)
        .plot(plot, folder.path().join("a.png"))
        .unwrap();
    image::open(folder.path().join("a.png")).unwrap().to_rgb8()
}

/// The pixels of one colour, without the legend.
fn extent(image: &RgbImage, rows: std::ops::Range<u32>, color: [u8; 3]) -> Option<BoundingBox> {
    let is_wanted = |x, y| rows.contains(&y) && x < image.width() - 250;
    let pixels = image
        .enumerate_pixels()
        .filter(|&(x, y, it)| it.0 == color && is_wanted(x, y));
    BoundingBox::around(pixels.map(|(x, y, _)| Point3::new(x, y, 0).cast()))
}

#[test]
fn a_plot_has_the_path_on_a_map_and_from_the_side() {
    let scene = yard();
    let image = drawn(&scene, &DrivePlot::new(into_the_wall(&scene)));
    let (map, side) = (0..620, 660..image.height());
    let [path, stop, wall] =
        [ON_THE_GROUND, BLOCKED, [255, 0, 0]].map(|it| extent(&image, map.clone(), it));
    let (path, stop) = (path.unwrap(), stop.unwrap());
    assert!(path.half_size().x < 4.0 && (stop.center().y - path.min.y).abs() < 8.0);
    assert!(wall.is_none_or(|wall| wall.max.y < stop.min.y));

    let [path, stop, probes, solid] = [ON_THE_GROUND, BLOCKED, GROUND_PROBE, SOLID]
        .map(|it| extent(&image, side.clone(), it).unwrap());
    assert!(path.half_size().y < 4.0 && (stop.center().x - path.max.x).abs() < 8.0);
    assert!(probes.max.y > path.max.y + 20.0);
    // The wall is the only thing above the path, and is a buffer beyond its end.
    let wall = extent(&image, side.start..path.min.y as u32, SOLID).unwrap();
    assert!(
        ((wall.min.x - stop.center().x) / (stop.center().x - path.min.x) - 3.75 / 16.25).abs()
            < 0.02
    );
    assert!(solid.min.x < path.min.x);
}

#[test]
fn a_plot_shows_what_it_is_asked_for_and_a_title_stays_text() {
    let (scene, folder) = (yard(), tempfile::tempdir().unwrap());
    let plot = DrivePlot::new(into_the_wall(&scene)).with_track(into_the_wall(&scene));
    let plot = plot.with_probes([ProbeKind::Forward]).without_map();
    Renderer::new(&scene)
        .plot(&plot, folder.path().join("a.svg"))
        .unwrap();
    let text = fs::read_to_string(folder.path().join("a.svg")).unwrap();
    let counts = [
        "&lt;north&gt; &amp; on",
        "forward probe",
        "ground probe",
        "<image",
    ]
    .map(|it| text.matches(it).count());
    assert_eq!(counts, [2, 2, 0, 0]);
}

#[test]
fn a_drive_that_goes_nowhere_is_plotted_too() {
    let mut still = Track::new("still");
    still.record(northward(1e7).pose(), None);
    for (scene, track) in [(Scene::new(), Track::new("empty")), (yard(), still)] {
        assert!(drawn(&scene, &DrivePlot::new(track)).height() > 900);
    }
}

#[test]
fn a_film_follows_the_path_and_a_long_one_is_sped_up() {
    let (scene, folder) = (yard(), tempfile::tempdir().unwrap());
    let (file, lens) = (
        folder.path().join("a.gif"),
        Lens::default().with_size([8, 6]).unwrap(),
    );
    for (seconds, count) in [(0.0, 1), (1.0, 11), (1e9, 300)] {
        let path = AnimationPath::from_iter([
            (0.0, northward(-900.0).pose()),
            (seconds, northward(19.0).pose()),
        ]);
        let mut done = 0.0;
        Renderer::new(&scene)
            .film(&path, &lens, &file, |share| done += share)
            .unwrap();
        let mut options = gif::DecodeOptions::new();
        options.set_color_output(gif::ColorOutput::RGBA);
        let frames = options
            .read_info(File::open(&file).unwrap())
            .unwrap()
            .into_iter();
        let is_red = Vec::from_iter(frames.map(|it| it.unwrap().buffer[2] < 50));
        assert_eq!(
            (is_red.len(), is_red[0], is_red[count - 1]),
            (count, count == 1, true)
        );
        assert!((done - 1.0_f64).abs() < 1e-9);
    }
    let empty = Renderer::new(&scene).film(&AnimationPath::from_iter([]), &lens, &file, drop);
    assert!(
        empty
            .unwrap_err()
            .to_string()
            .ends_with("a.gif: there is no frame to film")
    );
}
