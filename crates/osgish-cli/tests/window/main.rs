//! Tests that open a real `osgish view` window, and send it real key presses and mouse events.
//!
//! The tests need an X display with no window manager, a Vulkan driver, `xdotool` and `xwd`. They
//! are therefore ignored by default, and `.ci/run` runs them one at a time.
//!
//! To check what the window shows, a test compares a screenshot with a picture from
//! `osgish render`.

mod culling;
mod harness;
mod keys;
mod pixels;

use std::error::Error;
use std::path::Path;

use image::{Rgb, RgbImage};
use osgish::*;
use tempfile::TempDir;

use crate::harness::{SIZE_FLAG, STDERR_FILE, Window, osgish, xdotool};
use crate::pixels::{
    colors_differ, count_pixels, intersection_over_union, looks_like, overlay_pixel,
};

#[test]
#[ignore = "needs a display"]
fn a_session_of_driving_picking_and_resizing_replays_exactly() {
    const FORWARD_PROBE_COLOR: [u8; 3] = [255, 153, 25];
    const PICK_COLOR: [u8; 3] = [255, 230, 51];
    const START_Y: f64 = 35.0;
    // The tower's south wall is at y = 46.5, and the manipulator stops 3.75 short of a wall.
    const STOP_Y: f64 = 42.75;

    // Open the window facing the tower.
    let pose_flags = |y: f64| format!("--eye 25,{y},1.62 --look 25,99,1.62");
    let flags = format!("{} --record input.csv -o live.csv", pose_flags(START_Y));
    let mut window = Window::open(TempDir::new().unwrap(), &flags);
    let at_start = window.render(&format!("demo:town {} {SIZE_FLAG}", pose_flags(START_Y)));
    let at_wall = window.render(&format!("demo:town {} {SIZE_FLAG}", pose_flags(STOP_Y)));
    assert!(!looks_like(&at_start, &at_wall));
    let first_frame = window.wait_to_see("the town", |frame| looks_like(frame, &at_start));
    assert!(
        colors_differ(overlay_pixel(&first_frame), overlay_pixel(&at_start), 20),
        "there is no overlay"
    );

    // Take the focus away and give it back while the pointer is outside the window. The pointer
    // must not steer the camera.
    let root_window = xdotool("search --maxdepth 0 --name ");
    xdotool(&format!(
        "mousemove 900 600 windowfocus {root_window} sleep 0.2 \
         mousemove 950 650 windowfocus {} sleep 0.5",
        window.id
    ));

    // Drive to the wall with the mouse, back away, and drive to the wall again with the keys.
    xdotool("mousemove 240 160 mousedown 1");
    window.wait_to_see("the wall, using the mouse", |frame| {
        looks_like(frame, &at_wall)
    });
    xdotool("mouseup 1 keydown s");
    window.wait_to_see("a step back", |frame| !looks_like(frame, &at_wall));
    xdotool("keyup s keydown w");
    window.wait_to_see("the wall, using the keys", |frame| {
        looks_like(frame, &at_wall)
    });

    // The O key toggles a third-person view, which shows the probes: the rays that the drive
    // manipulator casts to detect collisions.
    xdotool("key o");
    window.wait_to_see("the probes", |frame| {
        count_pixels(frame, FORWARD_PROBE_COLOR) > 150
    });
    xdotool("key o keyup w");
    window.wait_to_see("the wall again", |frame| looks_like(frame, &at_wall));

    // Pick the wall.
    xdotool("click 1");
    window.wait_to_see("the pick", |frame| count_pixels(frame, PICK_COLOR) > 50);
    let stderr = window.read(STDERR_FILE);
    assert!(
        stderr.contains(",46.5,") && stderr.contains("normal=0,-1,0 path=town/block 15/tower"),
        "{stderr}"
    );

    // Hide the overlay, resize the window, and close it.
    xdotool(&format!("key h windowsize {} 360 400", window.id));
    let narrow = window.render(&format!("demo:town {} --size 360x400", pose_flags(STOP_Y)));
    window.wait_to_see("the new size", |frame| looks_like(frame, &narrow));
    xdotool("key Escape");
    window.wait_for_success();

    // Check the recording.
    let eye = window.check_replay("demo:town");
    assert!(
        (eye - Point3::new(25.0, STOP_Y, 1.62)).norm() < 1e-9,
        "{eye}"
    );
    assert!(window.read("live.csv").contains("blocked+ground"));
    let recording = window.read("input.csv");
    for event in [",push,", ",walk,", ",resize,"] {
        assert!(recording.contains(event), "{event}");
    }
    // W and S are recorded as `walk` events, not as key presses.
    assert!(!recording.contains(",w\n") && !recording.contains(",s\n"));
}

#[test]
#[ignore = "needs a display"]
fn a_session_with_every_manipulator_and_a_double_click_replays_exactly() {
    let flags =
        "demo:hills --manipulator terrain --height 2 --mask 5 --record input.csv -o live.csv";
    let mut window = Window::open(TempDir::new().unwrap(), flags);
    let at_home = window.render(&format!("demo:hills {SIZE_FLAG}"));
    let mut previous = window.wait_to_see("the hills", |frame| looks_like(frame, &at_home));

    // Move the camera with each manipulator except the drive manipulator.
    let actions = [
        // Terrain: drag with the left button.
        "mousemove 200 160 mousedown 1 mousemove 260 150 sleep 0.3 \
         mousemove 330 170 sleep 0.3 mouseup 1",
        // Trackball: turn the wheel.
        "key 1 click 5 click 5 click 5",
        // Orbit: drag with the left and right buttons.
        "key 5 mousedown 1 mousedown 3 mousemove 250 230 sleep 0.3 mouseup 3 mouseup 1",
        // First person: drag with the left button.
        "key 6 mousedown 1 mousemove 150 200 sleep 0.3 mouseup 1",
        // Flight: move backwards.
        "key 2 keydown s sleep 0.5 keyup s",
    ];
    for action in actions {
        xdotool(action);
        previous = window.wait_to_see(action, |frame| !looks_like(frame, &previous));
    }

    // Press Space to restore the starting view, and double-click on the ground to start driving
    // there.
    xdotool("key 1 space mousemove 240 160");
    window.wait_to_see("the hills again", |frame| looks_like(frame, &at_home));
    xdotool("click --repeat 2 --delay 20 1");
    window.wait_to_see("the driver's view", |frame| !looks_like(frame, &at_home));

    // The P key switches the drive manipulator to its next profile, `solid`. A profile is a set of
    // movement rules. The H key hides the overlay. Keys are handled in order, so once the overlay
    // is gone, the profile has changed too.
    xdotool("key p h");
    let is_blue = |&Rgb([red, _, blue]): &Rgb<u8>| blue > 210 && red < 190;
    window.wait_to_see("the sky without the overlay", |frame| {
        is_blue(overlay_pixel(frame))
    });
    xdotool(&format!("windowclose {}", window.id));
    window.wait_for_success();

    // The eye ends 2 units above the ground, as set by `--height`.
    let eye = window.check_replay("demo:hills");
    let ground = Query::new(&demo::hills()).ground_below(eye).unwrap();
    assert!((ground.ratio() - 2.0).abs() < 0.1, "{eye}");

    // The recording has the two-button drag, every manipulator, the profile and the mask.
    let recording = window.read("input.csv");
    assert!(recording.contains(",LR,") && !recording.contains(",R,"));
    let manipulators = ManipulatorKind::ALL.iter().map(|kind| kind.label());
    for key in manipulators.chain(["solid", "mask 0x5"]) {
        assert!(recording.contains(&format!(",{key}\n")), "{key}");
    }
}

/// Returns a scene with instances, two levels of detail, glass and a cut-out billboard.
///
/// Everything is red, to stand out from the sky. The scene is one Earth radius from the origin,
/// where `f32` coordinates would be too coarse.
fn far_scene() -> Result<Scene, Box<dyn Error>> {
    let red = Material::new().with_color([1.0, 0.1, 0.1, 1.0]);
    let site = Node::new(Transform::from_translation([6_378_137.0, 0.0, 0.0]));
    let mut scene = Scene::with_root(site.with_material(red));
    let root = scene.root();

    // Four instances of one cone.
    let cone = scene.insert(Shape::cone(0.5, 2.0).build()?);
    for index in 0..4 {
        let x = f64::from(index) - 4.0;
        let transform = scene.add(root, Transform::from_translation([x, 0.0, 0.0]))?;
        scene.link(transform, cone)?;
    }

    // Two levels of detail.
    let lod = scene.add(root, Lod::new([0.0..5.0, 5.0..1e4]))?;
    scene.add(lod, Shape::cuboid([3.0; 3]).build()?)?;
    scene.add(lod, Shape::sphere(0.7).build()?)?;

    // Two overlapping glass shapes. Neither may hide the other, whichever is drawn first.
    let glass = |alpha| {
        Material::new()
            .with_color([1.0, 0.0, 0.0, alpha])
            .with_alpha(Alpha::Blend)
    };
    let inner = Shape::sphere(0.6).with_pose(Isometry3::translation(-2.0, 0.3, 2.8));
    let outer = Shape::cuboid([1.0; 3]).with_pose(Isometry3::translation(-2.0, 0.6, 2.8));
    scene.add(root, Node::new(inner.build()?).with_material(glass(0.9)))?;
    scene.add(root, Node::new(outer.build()?).with_material(glass(0.03)))?;

    // A billboard with a 4 × 4 checkerboard of transparent and opaque squares.
    let pixels = (0..64 * 64).map(|index| {
        let column = index % 64 / 16;
        let row = index / 64 / 16;
        let alpha = if (column + row) % 2 == 0 { 0 } else { 255 };
        [255, 255, 255, alpha]
    });
    let texture = Texture::from_pixels(64, pixels).ok_or("the pixels do not form whole rows")?;
    let checkerboard = Material::new()
        .with_texture(texture)
        .with_alpha(Alpha::Cutout(0.5));
    let uvs = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
    let quad = Geometry::builder(uvs.map(|[u, v]| [1.0 + 3.0 * u, 0.0, 3.0 * v - 1.0]))
        .with_uvs(uvs)
        .with_primitives(PrimitiveMode::Quads, 0..4)
        .build()?;
    let billboard = scene.add(root, Billboard::default())?;
    scene.add(billboard, Node::new(quad).with_material(checkerboard))?;

    Ok(scene)
}

#[test]
#[ignore = "needs a display"]
fn the_window_and_the_ray_caster_draw_the_same_silhouette() {
    for arguments in [
        "far.osgb",
        "far.osgb --eye 6378143,-7,1 --look 6378137,0,0 --fov 50",
        "demo:town --eye 90,-120,60 --look 0,0,0",
    ] {
        let folder = TempDir::new().unwrap();
        io::write(&far_scene().unwrap(), folder.path().join("far.osgb")).unwrap();
        let window = Window::open(folder, arguments);
        // Hide the overlay.
        xdotool("key h");
        let reference = window.render(&format!("{arguments} {SIZE_FLAG}"));

        // The town's silhouette is the pixels that differ from a picture of the empty sky
        // (`--mask 0`). Everything in `far.osgb` is red, so its silhouette is the pixels that have
        // more red than blue.
        let is_town = arguments.starts_with("demo");
        let sky = is_town.then(|| window.render(&format!("{arguments} {SIZE_FLAG} --mask 0")));
        let silhouette = |image: &RgbImage| -> Vec<bool> {
            image
                .enumerate_pixels()
                .map(|(x, y, pixel)| match &sky {
                    Some(sky) => colors_differ(pixel, sky.get_pixel(x, y), 3),
                    None => pixel[0] > pixel[2],
                })
                .collect()
        };

        let expected = silhouette(&reference);
        let area = expected.iter().filter(|&&is_covered| is_covered).count();
        assert!((5_000..100_000).contains(&area));

        let overlap = window.wait_for(arguments, || {
            let overlap = intersection_over_union(&silhouette(&window.screenshot()), &expected);
            (overlap > 0.98).then_some(overlap)
        });
        println!("{arguments}: intersection over union {overlap:.4}");
    }
}

#[test]
#[ignore = "needs a display"]
fn without_a_graphics_adapter_the_error_suggests_render() {
    // These variables hide every Vulkan driver.
    let output = osgish(Path::new("."), "view")
        .env("VK_ICD_FILENAMES", "none")
        .env("VK_DRIVER_FILES", "none")
        .output()
        .unwrap();

    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(
        stderr.contains("no graphics adapter") && stderr.contains("osgish render"),
        "{stderr}"
    );
}
