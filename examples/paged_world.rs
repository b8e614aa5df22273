//! Writes rolling terrain as a quadtree of paged `.osgb` tiles, and then queries a few heights
//! through a pager with a small memory budget.
//!
//! Run it with `cargo run --release --example paged_world -- [FOLDER [LEVELS]]`. By default it
//! writes two levels to a temporary folder. Each file takes 2.9 MB, and each level has four times
//! as many files as the level above. Six levels take 4 GB, and cover a square 8 km across.

use std::error::Error;
use std::f64::consts::TAU;
use std::path::{Path, PathBuf};
use std::{env, fs};

use osgish::io::Pager;
use osgish::terrain::Position;
use osgish::{
    BoundingSphere, External, Geometry, Group, HeightField, Isometry3, Lod, LodCenter, Node,
    Point2, Scene, Vector2,
};
use rayon::prelude::*;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const DEFAULT_LEVELS: u32 = 2;
const MAX_LEVELS: u32 = 12;
const MEMORY_BUDGET_BYTES: usize = 50 << 20;

/// The number of cells along each side of a mesh. At the finest level, a cell is 1 m wide.
const CELLS_PER_SIDE: u32 = 128;

/// The offsets from a square's centre to the centres of its four quadrants, in quadrant widths.
const QUADRANT_OFFSETS: [[f64; 2]; 4] = [[-0.5, -0.5], [0.5, -0.5], [-0.5, 0.5], [0.5, 0.5]];

/// The distance from an LOD's centre at which the LOD switches to its finer tile, in radii of its
/// bounding sphere.
const LOD_SWITCH_RADII: f64 = 3.0;

/// The far end of a coarse mesh's LOD range. It is so far that the mesh never disappears.
const MAX_VIEW_METRES: f64 = 1e9;

/// A sine wave that runs across the terrain.
struct Wave {
    /// The distance between crests, in metres.
    length: f64,
    /// The height of a crest, in metres.
    amplitude: f64,
    /// The direction across the crests, in radians from the x axis.
    heading: f64,
}

/// The waves that add up to the terrain's height.
const WAVES: [Wave; 3] = [
    Wave {
        length: 1900.0,
        amplitude: 30.0,
        heading: 0.4,
    },
    Wave {
        length: 430.0,
        amplitude: 7.0,
        heading: 1.9,
    },
    Wave {
        length: 70.0,
        amplitude: 0.8,
        heading: 3.0,
    },
];

fn main() -> Result<()> {
    // Read the arguments.
    let temporary_folder = tempfile::tempdir()?;
    let mut arguments = env::args().skip(1);
    let folder = match arguments.next() {
        Some(folder) => PathBuf::from(folder),
        None => temporary_folder.path().to_owned(),
    };
    let levels = match arguments.next() {
        Some(levels) => levels.parse()?,
        None => DEFAULT_LEVELS,
    };
    if !(1..=MAX_LEVELS).contains(&levels) {
        return Err(format!("there can be 1 to {MAX_LEVELS} levels").into());
    }

    // Write the world.
    fs::create_dir_all(&folder)?;
    let root_file = folder.join("world.osgb");
    let world_size = f64::from(CELLS_PER_SIDE << levels);
    write_tile(&root_file, Point2::origin(), world_size)?;

    // Query three heights. The last position is beyond the world's edge, so it has no ground.
    let pager = Pager::open(&root_file, MEMORY_BUDGET_BYTES)?;
    let positions = [-0.3, 0.1, 0.7].map(|fraction| [fraction * world_size, 0.2 * world_size]);
    let answers = pager.terrain().heights(&positions.map(Position::from));
    for (position, answer) in positions.iter().zip(answers) {
        match answer.surface() {
            Some(ground) => {
                let height = ground.point().z;
                println!("{position:7.1?}: {height:.2} on {}", ground.path_names());
            }
            None => println!("{position:7.1?}: no ground"),
        }
    }
    println!("{} files were read", pager.reads().files);
    Ok(())
}

/// Writes the tile for a square of side `size`, and then all the finer tiles inside that square.
///
/// A tile holds one mesh for each quadrant of its square. Except at the finest level, each mesh is
/// under a paged LOD that links to a finer tile of the same quadrant.
fn write_tile(file: &Path, center: Point2<f64>, size: f64) -> Result<()> {
    let quadrant_size = size / 2.0;
    let is_finest_level = quadrant_size == f64::from(CELLS_PER_SIDE);
    let mut scene = Scene::with_root(Group::new());
    let mut finer_tiles = Vec::new();

    for offset in QUADRANT_OFFSETS {
        let quadrant_center = center + Vector2::from(offset) * quadrant_size;
        let name = format!(
            "{quadrant_size}_{}_{}",
            quadrant_center.x, quadrant_center.y
        );
        let mesh = Node::new(build_mesh(quadrant_center, quadrant_size)?).with_name(&name);
        if is_finest_level {
            scene.add(scene.root(), mesh)?;
            continue;
        }

        // The LOD's first child is the coarse mesh, and its second is the link to the finer tile.
        let bound = bounding_sphere(quadrant_center, quadrant_size);
        let switch_distance = LOD_SWITCH_RADII * bound.radius;
        let ranges = [switch_distance..MAX_VIEW_METRES, 0.0..switch_distance];
        let lod = Lod::paged(ranges).with_center(LodCenter::Sphere(bound));
        let lod_id = scene.add(scene.root(), lod)?;
        let finer_file = file.with_file_name(name + ".osgb");
        scene.add(lod_id, mesh)?;
        scene.add(lod_id, External::new(&finer_file).with_bound(bound))?;
        finer_tiles.push((finer_file, quadrant_center));
    }
    osgish::io::write(&scene, file)?;

    finer_tiles
        .par_iter()
        .try_for_each(|(file, center)| write_tile(file, *center, quadrant_size))
}

/// Returns a sphere that contains the terrain over a square of side `size`, at every level of
/// detail.
fn bounding_sphere(center: Point2<f64>, size: f64) -> BoundingSphere {
    let max_height: f64 = WAVES.iter().map(|wave| wave.amplitude).sum();
    BoundingSphere {
        center: center.coords.push(0.0).into(),
        radius: Vector2::repeat(size / 2.0).push(max_height).norm(),
    }
}

/// Builds a height field of the terrain over a square of side `size`.
fn build_mesh(center: Point2<f64>, size: f64) -> Result<Geometry> {
    let corner = center - Vector2::repeat(size / 2.0);
    let spacing = size / f64::from(CELLS_PER_SIDE);

    let mut heights = Vec::new();
    for row in 0..=CELLS_PER_SIDE {
        for column in 0..=CELLS_PER_SIDE {
            let offset = Vector2::new(f64::from(column), f64::from(row)) * spacing;
            heights.push(height_at(corner + offset));
        }
    }

    let vertices_per_row = CELLS_PER_SIDE as usize + 1;
    let height_field = HeightField::new(vertices_per_row, heights)
        .with_spacing([spacing; 2])
        .with_pose(Isometry3::translation(corner.x, corner.y, 0.0));
    Ok(height_field.build()?)
}

/// Returns the terrain's height, rounded to `f32` as in the tiles of a real photogrammetry survey.
fn height_at(position: Point2<f64>) -> f64 {
    let wave_height = |wave: &Wave| {
        let distance = position.x * wave.heading.cos() + position.y * wave.heading.sin();
        wave.amplitude * (TAU * distance / wave.length).sin()
    };
    let height: f64 = WAVES.iter().map(wave_height).sum();
    f64::from(height as f32)
}
