//! Face culling in the window, in its wireframe and in its picks.

use std::error::Error;
use std::path::Path;

use image::RgbImage;
use osgish::*;
use tempfile::TempDir;

use crate::harness::{SIZE_FLAG, STDERR_FILE, Window, xdotool};

/// With this camera, one unit in the plane y = 0 covers 40 pixels.
const CAMERA_FLAGS: &str = "--eye 0,-4,0 --look 0,0,0 --fov 90";
const CULLINGS: [Culling; 4] = [Culling::None, Culling::Back, Culling::Front, Culling::Both];
/// The scale of each row's squares: facing the camera, facing away, and two mirror images.
const SCALES: [[f64; 3]; 4] = [
    [1.0, 1.0, 1.0],
    [-1.0, -1.0, 1.0],
    [-1.0, 1.0, 1.0],
    [1.0, -1.0, 1.0],
];

/// Writes a grid of red squares, with a column for each culling and a row for each scale.
fn write_squares(file: &Path) -> Result<(), Box<dyn Error>> {
    let corners = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]];
    let square = Geometry::builder(corners.map(|[x, z]| [x, 0.0, z]))
        .with_primitives(PrimitiveMode::Quads, 0..4)
        .build()?;
    let mut scene = Scene::new();
    for (column, culling) in (0..).zip(CULLINGS) {
        // Read the material back from a file, so that it follows that format's rule for mirrors.
        let red = Material::new().with_color([1.0, 0.0, 0.0, 1.0]);
        let sample = Node::new(square.clone()).with_material(red.with_culling(culling));
        io::write(&Scene::with_root(sample), file)?;
        let sample = io::read(file)?.scene;
        let mut nodes = sample.root_node().descendants();
        let material = nodes.find_map(NodeRef::material).ok_or("no material")?;

        for (row, scale) in (0..).zip(SCALES) {
            let center = Vector3::new(2 * column - 3, 0, 3 - 2 * row).cast();
            let matrix = Matrix4::new_nonuniform_scaling(&scale.into()).append_translation(&center);
            let place = scene.add(scene.root(), Transform::new(matrix))?;
            let node = Node::new(square.clone())
                .with_name(format!("square {row} {column}"))
                .with_material(material.clone());
            scene.add(place, node)?;
        }
    }
    io::write(&scene, file)?;
    Ok(())
}

fn square_center(row: u32, column: u32) -> [u32; 2] {
    [120 + 80 * column, 40 + 80 * row]
}

/// Returns a map of the squares: `#` if one is filled, `o` if it is an outline, and otherwise `.`.
fn map_of(image: &RgbImage) -> [String; 4] {
    let symbol = |[center_x, center_y]: [u32; 2]| {
        let is_in_cell = |x: u32, y: u32| x.abs_diff(center_x) < 30 && y.abs_diff(center_y) < 30;
        let red_pixels = image
            .enumerate_pixels()
            .filter(|&(x, y, pixel)| is_in_cell(x, y) && pixel[0] > pixel[2]);
        match red_pixels.count() {
            0 => '.',
            100..500 => 'o',
            1500..1800 => '#',
            _ => '?',
        }
    };
    [0, 1, 2, 3].map(|row| {
        (0..4)
            .map(|column| symbol(square_center(row, column)))
            .collect()
    })
}

#[test]
#[ignore = "needs a display"]
fn culled_faces_are_neither_drawn_nor_picked() {
    // In OSG's formats the winding on screen decides, so a mirror swaps the sides. In glTF the side
    // decides, and only back faces can be culled.
    for (file, expected) in [
        ("squares.osgt", ["##..", "#.#.", "#.#.", "##.."]),
        ("squares.glb", ["####", "#.##", "####", "#.##"]),
    ] {
        let folder = TempDir::new().unwrap();
        write_squares(&folder.path().join(file)).unwrap();
        let window = Window::open(folder, &format!("{file} {CAMERA_FLAGS}"));
        let reference = window.render(&format!("{file} {CAMERA_FLAGS} {SIZE_FLAG}"));
        assert_eq!(map_of(&reference), expected, "{file}");
        xdotool("key h");
        window.wait_to_see(file, |frame| map_of(frame) == expected);

        // Click on the squares that cull their back faces, and last on one that culls nothing.
        for (row, column) in [(0, 1), (1, 1), (2, 1), (3, 1), (0, 0)] {
            let [x, y] = square_center(row, column);
            xdotool(&format!("mousemove {x} {y} sleep 0.3 click 1 sleep 0.3"));
        }
        let picks = window.wait_for("the last pick", || {
            Some(window.read(STDERR_FILE)).filter(|picks| picks.contains("square 0 0"))
        });
        for (row, symbols) in expected.iter().enumerate() {
            let is_picked = picks.contains(&format!("square {row} 1"));
            assert_eq!(is_picked, &symbols[1..2] == "#", "{file}: {picks}");
        }

        xdotool("key alt+w");
        let outlines = expected.map(|symbols| symbols.replace('#', "o"));
        window.wait_to_see("the wireframe", |frame| map_of(frame) == outlines);
    }
}
