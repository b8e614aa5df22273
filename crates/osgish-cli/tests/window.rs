//! The real window, with real keys and a real mouse. These need an X display with no window manager,
//! a Vulkan driver, `xdotool` and `xwd`, so only `.ci/run` asks for them, one at a time.

use std::fs;
use std::path::Path;
use std::process::{Child, Command};
use std::thread::sleep;
use std::time::{Duration, Instant};

use image::{Rgb, RgbImage};
use osgish::*;
use tempfile::TempDir;

/// Only a failure takes this long.
const PATIENCE: Duration = Duration::from_secs(90);
const SIZE: &str = "--size 480x320";

struct Window {
    viewer: Child,
    id: String,
    folder: TempDir,
}

impl Window {
    fn open(folder: TempDir, arguments: &str) -> Self {
        xdotool("mousemove 1000 700");
        let mut command = osgish(folder.path(), &format!("view {arguments} {SIZE}"));
        let errors = fs::File::create(folder.path().join("errors")).unwrap();
        let mut window = Self {
            viewer: command.stderr(errors).spawn().unwrap(),
            id: String::new(),
            folder,
        };
        // By its process, since the last test's window may not have gone yet.
        let search = format!(
            "search --all --onlyvisible --pid {} --name osgish",
            window.viewer.id()
        );
        window.id = window.wait("a window", || {
            Some(xdotool(&search)).filter(|it| !it.is_empty())
        });
        xdotool(&format!("windowfocus --sync {}", window.id));
        window
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap()
    }

    fn screenshot(&self) -> RgbImage {
        let dump = Command::new("xwd")
            .args(["-silent", "-id", &self.id])
            .output()
            .unwrap()
            .stdout;
        let field = |index: usize| u32::from_be_bytes(dump.as_chunks().0[index]);
        let start = field(0) + 12 * field(19);
        let pixel = field(11) / 8;
        let row = field(12);
        RgbImage::from_fn(field(4), field(5), |x, y| {
            Rgb([2, 1, 0].map(|part| dump[(start + y * row + x * pixel + part) as usize]))
        })
    }

    fn render(&self, arguments: &str) -> RgbImage {
        let mut command = osgish(
            self.folder.path(),
            &format!("render {arguments} -o cast.png"),
        );
        assert!(command.status().unwrap().success());
        image::open(self.folder.path().join("cast.png"))
            .unwrap()
            .to_rgb8()
    }

    #[track_caller]
    fn wait<T>(&self, what: &str, mut found: impl FnMut() -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            if let Some(found) = found() {
                return found;
            }
            assert!(
                start.elapsed() < PATIENCE,
                "no sign of {what}: {}",
                self.read("errors")
            );
            sleep(Duration::from_millis(50));
        }
    }

    #[track_caller]
    fn see(&self, what: &str, is_shown: impl Fn(&RgbImage) -> bool) -> RgbImage {
        self.wait(what, || Some(self.screenshot()).filter(&is_shown))
    }

    fn wait_for_success(&mut self) {
        let start = Instant::now();
        while self.viewer.try_wait().unwrap().is_none() {
            assert!(start.elapsed() < PATIENCE, "it did not close");
            sleep(Duration::from_millis(50));
        }
        assert!(
            self.viewer.wait().unwrap().success(),
            "{}",
            self.read("errors")
        );
    }

    /// The last camera, after a replay with no flags has given all the same.
    fn replayed(&self, scene: &str) -> Vec<String> {
        let mut replay = osgish(
            self.folder.path(),
            &format!("drive {scene} --events input.csv"),
        );
        let live = self.read("live.csv");
        assert!(
            replay.output().unwrap().stdout == live.as_bytes(),
            "the replay went another way"
        );
        live.lines()
            .last()
            .unwrap()
            .split(',')
            .map(String::from)
            .collect()
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        _ = self.viewer.kill();
        _ = self.viewer.wait();
        xdotool("keyup w keyup s mouseup 1");
    }
}

fn osgish(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_osgish"));
    command
        .current_dir(folder)
        .args(arguments.split_whitespace());
    command
}

fn xdotool(arguments: &str) -> String {
    let output = Command::new("xdotool")
        .args(arguments.split(' '))
        .output()
        .unwrap();
    String::from_utf8(output.stdout).unwrap().trim().into()
}

fn differ(a: &Rgb<u8>, b: &Rgb<u8>, tolerance: u8) -> bool {
    a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > tolerance)
}

/// Over the rows that the overlay leaves free.
fn looks_like(a: &RgbImage, b: &RgbImage) -> bool {
    let pairs = a
        .enumerate_pixels()
        .zip(b.pixels())
        .filter(|((_, y, _), _)| (90..200).contains(y));
    a.dimensions() == b.dimensions() && pairs.filter(|((.., a), b)| differ(a, b, 40)).count() < 500
}

fn count(image: &RgbImage, color: [u8; 3]) -> usize {
    image
        .pixels()
        .filter(|it| !differ(it, &Rgb(color), 12))
        .count()
}

#[test]
#[ignore = "it needs a display"]
fn drives_into_a_wall_picks_it_resizes_closes_and_replays() {
    const FORWARD_PROBE: [u8; 3] = [255, 153, 25];
    const PICKED: [u8; 3] = [255, 230, 51];
    // The tower's south wall is at 46.5, and the buffer is 3.75.
    let at = |y: f64| format!("--eye 25,{y},1.62 --look 25,99,1.62");
    let flags = format!("{} --record input.csv -o live.csv", at(35.0));
    let mut window = Window::open(TempDir::new().unwrap(), &flags);
    let [start, stop] =
        [35.0, 42.75].map(|y| window.render(&format!("demo:town {} {SIZE}", at(y))));
    assert!(!looks_like(&start, &stop));
    let first = window.see("the town", |it| looks_like(it, &start));
    assert!(
        differ(first.get_pixel(13, 13), start.get_pixel(13, 13), 20),
        "there is no overlay"
    );

    // The pointer is elsewhere when the focus comes back, and must steer nothing.
    let root = xdotool("search --maxdepth 0 --name ");
    xdotool(&format!(
        "mousemove 900 600 windowfocus {root} sleep 0.2 mousemove 950 650 windowfocus {} sleep 0.5",
        window.id
    ));
    xdotool("mousemove 240 160 mousedown 1");
    window.see("the wall, by the mouse", |it| looks_like(it, &stop));
    xdotool("mouseup 1 keydown s");
    window.see("a step back", |it| !looks_like(it, &stop));
    xdotool("keyup s keydown w");
    window.see("the wall, by the keys", |it| looks_like(it, &stop));
    xdotool("key o");
    window.see("the probes", |it| count(it, FORWARD_PROBE) > 150);
    xdotool("key o keyup w");
    window.see("the wall again", |it| looks_like(it, &stop));

    xdotool("click 1");
    window.see("the pick", |it| count(it, PICKED) > 50);
    let errors = window.read("errors");
    assert!(
        errors.contains(",46.5,") && errors.contains("normal=0,-1,0 path=town/block 15/tower"),
        "{errors}"
    );

    xdotool(&format!("key h windowsize {} 360 400", window.id));
    let narrow = window.render(&format!("demo:town {} --size 360x400", at(42.75)));
    window.see("the new size", |it| looks_like(it, &narrow));
    xdotool("key Escape");
    window.wait_for_success();

    let last = window.replayed("demo:town");
    let eye = Vector3::from_fn(|axis, _| last[1 + axis].parse::<f64>().unwrap());
    assert!(
        (eye - Vector3::new(25.0, 42.75, 1.62)).norm() < 1e-9,
        "{eye}"
    );
    assert!(window.read("live.csv").contains("blocked+ground"));
    let input = window.read("input.csv");
    assert!(
        [",push,", ",walk,", ",resize,"]
            .iter()
            .all(|it| input.contains(it))
    );
    assert!(!input.contains(",w\n") && !input.contains(",s\n"));
}

#[test]
#[ignore = "it needs a display"]
fn a_double_click_drives_from_there_and_every_manipulator_replays() {
    let flags =
        "demo:hills --manipulator terrain --height 2 --mask 5 --record input.csv -o live.csv";
    let mut window = Window::open(TempDir::new().unwrap(), flags);
    let home = window.render(&format!("demo:hills {SIZE}"));
    let mut last = window.see("the hills", |it| looks_like(it, &home));
    let steps = [
        "mousemove 200 160 mousedown 1 mousemove 260 150 sleep 0.3 mousemove 330 170 sleep 0.3 mouseup 1",
        "key 1 click 5 click 5 click 5",
        "key 5 mousedown 1 mousedown 3 mousemove 250 230 sleep 0.3 mouseup 3 mouseup 1",
        "key 6 mousedown 1 mousemove 150 200 sleep 0.3 mouseup 1",
        "key 2 keydown s sleep 0.5 keyup s",
    ];
    for step in steps {
        xdotool(step);
        last = window.see(step, |it| !looks_like(it, &last));
    }
    xdotool("key 1 space mousemove 240 160");
    window.see("the hills again", |it| looks_like(it, &home));
    xdotool("click --repeat 2 --delay 20 1");
    window.see("the driver's view", |it| !looks_like(it, &home));
    // Keys are taken in order, so a picture with no overlay is also one of the new profile.
    xdotool("key p h");
    let is_blue = |sky: &Rgb<u8>| sky[2] > 210 && sky[0] < 190;
    window.see("the bare sky", |it| is_blue(it.get_pixel(13, 13)));
    xdotool(&format!("windowclose {}", window.id));
    window.wait_for_success();

    let last = window.replayed("demo:hills");
    let eye = Point3::from(Vector3::from_fn(|axis, _| {
        last[1 + axis].parse::<f64>().unwrap()
    }));
    let ground = Query::new(&demo::hills()).ground_below(eye).unwrap();
    assert!((ground.ratio() - 2.0).abs() < 0.1, "{eye}");
    let input = window.read("input.csv");
    assert!(input.contains(",LR,") && !input.contains(",R,"));
    let kinds = ManipulatorKind::ALL.iter().map(|it| it.label());
    assert!(
        kinds
            .chain(["solid", "mask 0x5"])
            .all(|it| input.contains(&format!(",{it}\n")))
    );
}

/// Instances, glass, a cut-out billboard and two levels of detail, all red and at the Earth's radius.
fn far_scene() -> Result<Scene, Box<dyn std::error::Error>> {
    let site = Node::new(Transform::from_translation([6_378_137.0, 0.0, 0.0]));
    let mut scene =
        Scene::with_root(site.with_material(Material::new().with_color([1.0, 0.1, 0.1, 1.0])));
    let root = scene.root();
    let cone = scene.insert(Shape::cone(0.5, 2.0).build()?);
    for index in 0..4 {
        let place = scene.add(
            root,
            Transform::from_translation([f64::from(index) - 4.0, 0.0, 0.0]),
        )?;
        scene.link(place, cone)?;
    }
    let levels = scene.add(root, Lod::new([0.0..5.0, 5.0..1e4]))?;
    scene.add(levels, Shape::cuboid([3.0; 3]).build()?)?;
    scene.add(levels, Shape::sphere(0.7).build()?)?;

    let holes = (0..64 * 64).map(|at| {
        [
            255,
            255,
            255,
            if (at / 16 + at / 1024) % 2 == 0 {
                0
            } else {
                255
            },
        ]
    });
    let grille = Material::new().with_texture(Texture::from_pixels(64, holes).ok_or("no rows")?);
    let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
    let quad = Geometry::builder(corners.map(|[x, z]| [1.0 + 3.0 * x, 0.0, 3.0 * z - 1.0]))
        .with_uvs(corners);
    let quad = Node::new(quad.with_primitives(PrimitiveMode::Quads, 0..4).build()?);
    // Glass must not hide the glass behind it, whichever is drawn first.
    let glass = |alpha| {
        Material::new()
            .with_color([1.0, 0.0, 0.0, alpha])
            .with_alpha(Alpha::Blend)
    };
    let inner = Shape::sphere(0.6).with_pose(Isometry3::translation(-2.0, 0.3, 2.8));
    let outer = Shape::cuboid([1.0; 3]).with_pose(Isometry3::translation(-2.0, 0.6, 2.8));
    scene.add(root, Node::new(inner.build()?).with_material(glass(0.9)))?;
    scene.add(root, Node::new(outer.build()?).with_material(glass(0.03)))?;
    let billboard = scene.add(root, Billboard::default())?;
    scene.add(
        billboard,
        quad.with_material(grille.with_alpha(Alpha::Cutout(0.5))),
    )?;
    Ok(scene)
}

#[test]
#[ignore = "it needs a display"]
fn the_window_and_the_ray_caster_agree_in_silhouette() {
    for arguments in [
        "far.osgb",
        "far.osgb --eye 6378143,-7,1 --look 6378137,0,0 --fov 50",
        "demo:town --eye 90,-120,60 --look 0,0,0",
    ] {
        let folder = TempDir::new().unwrap();
        io::write(&far_scene().unwrap(), folder.path().join("far.osgb")).unwrap();
        let window = Window::open(folder, arguments);
        xdotool("key h");
        let cast = window.render(&format!("{arguments} {SIZE}"));
        // The sky of the same camera, where that is known.
        let is_town = arguments.starts_with("demo");
        let sky = is_town.then(|| window.render(&format!("{arguments} {SIZE} --mask 0")));
        let silhouette = |image: &RgbImage| {
            image
                .enumerate_pixels()
                .map(|(x, y, pixel)| match &sky {
                    Some(sky) => differ(pixel, sky.get_pixel(x, y), 3),
                    None => pixel[0] > pixel[2],
                })
                .collect::<Vec<_>>()
        };
        let expected = silhouette(&cast);
        assert!((5_000..100_000).contains(&expected.iter().filter(|&&it| it).count()));
        let overlap = window.wait(arguments, || {
            let pairs: Vec<_> = silhouette(&window.screenshot())
                .into_iter()
                .zip(&expected)
                .collect();
            let [both, either] = [2, 1].map(|least| {
                pairs
                    .iter()
                    .filter(|it| u8::from(it.0) + u8::from(*it.1) >= least)
                    .count()
            });
            Some(both as f64 / either as f64).filter(|&overlap| overlap > 0.98)
        });
        println!("{arguments}: intersection over union {overlap:.4}");
    }
}

#[test]
#[ignore = "it needs a display"]
fn with_no_adapter_it_points_to_render() {
    let mut command = osgish(Path::new("."), "view");
    let output = command
        .env("VK_ICD_FILENAMES", "none")
        .env("VK_DRIVER_FILES", "none")
        .output()
        .unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(
        message.contains("no graphics adapter") && message.contains("osgish render"),
        "{message}"
    );
}
