//! Writes rolling ground as a tree of paged `.osgb` tiles, and asks it for a few heights within a
//! small memory.
//!
//! Run with `cargo run --release --example paged_world -- [FOLDER [LEVELS]]`. Each level has four
//! times the files of the last, of 2.9 MB each: 6 levels make 4 GB, and are 8 km across.

use std::error::Error;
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

/// Along a side of each mesh. Those of the finest level are 1 m wide.
const CELLS: u32 = 128;

/// Each wave's length, height and heading.
const WAVES: [[f64; 3]; 3] = [[1900.0, 30.0, 0.4], [430.0, 7.0, 1.9], [70.0, 0.8, 3.0]];

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let mut arguments = env::args().skip(1);
    let folder = arguments
        .next()
        .map_or(scratch.path().into(), PathBuf::from);
    let levels: u32 = arguments.next().map_or(Ok(2), |levels| levels.parse())?;
    if !(1..=12).contains(&levels) {
        return Err("there can be 1 to 12 levels".into());
    }
    fs::create_dir_all(&folder)?;
    let (root, side) = (folder.join("world.osgb"), f64::from(CELLS << levels));
    write_tile(&root, Point2::origin(), side)?;

    let world = Pager::open(&root, 50 << 20)?;
    let places = [-0.3, 0.1, 0.7].map(|share| [share * side, 0.2 * side]);
    for (place, answer) in places
        .iter()
        .zip(world.terrain().heights(&places.map(Position::from)))
    {
        match answer.surface() {
            Some(ground) => println!(
                "{place:7.1?}: {:.2} on {}",
                ground.point().z,
                ground.path_names()
            ),
            None => println!("{place:7.1?}: no ground"),
        }
    }
    println!("{} files were read", world.reads().files);
    Ok(())
}

/// A file has a mesh for each quarter of a square, and names a finer file for each if there is one.
fn write_tile(file: &Path, center: Point2<f64>, side: f64) -> Result<()> {
    let (mut scene, mut finer_tiles, half) =
        (Scene::with_root(Group::new()), Vec::new(), side / 2.0);
    for way in [[-0.5, -0.5], [0.5, -0.5], [-0.5, 0.5], [0.5, 0.5]] {
        let center = center + Vector2::from(way) * half;
        let name = format!("{half}_{}_{}", center.x, center.y);
        let ground = Node::new(mesh(center, half)?).with_name(&name);
        if half == f64::from(CELLS) {
            scene.add(scene.root(), ground)?;
            continue;
        }
        let highest: f64 = WAVES.iter().map(|[_, height, _]| height).sum();
        let bound = BoundingSphere {
            center: center.coords.push(0.0).into(),
            radius: Vector2::repeat(half / 2.0).push(highest).norm(),
        };
        let near = 3.0 * bound.radius;
        let lod = Lod::paged([near..1e9, 0.0..near]).with_center(LodCenter::Sphere(bound));
        let (lod, finer) = (
            scene.add(scene.root(), lod)?,
            file.with_file_name(name + ".osgb"),
        );
        scene.add(lod, ground)?;
        scene.add(lod, External::new(&finer).with_bound(bound))?;
        finer_tiles.push((finer, center));
    }
    osgish::io::write(&scene, file)?;
    (finer_tiles.par_iter()).try_for_each(|(file, center)| write_tile(file, *center, half))
}

fn mesh(center: Point2<f64>, side: f64) -> Result<Geometry> {
    let (corner, spacing) = (
        center - Vector2::repeat(side / 2.0),
        side / f64::from(CELLS),
    );
    let steps =
        (0..=CELLS).flat_map(|row| (0..=CELLS).map(move |column| Vector2::new(column, row)));
    let heights = steps.map(|steps| height(corner + steps.cast() * spacing));
    let field = HeightField::new(CELLS as usize + 1, heights).with_spacing([spacing; 2]);
    Ok((field.with_pose(Isometry3::translation(corner.x, corner.y, 0.0))).build()?)
}

/// In single precision, as a survey's tiles are.
fn height(place: Point2<f64>) -> f64 {
    let wave = |[length, height, heading]: [f64; 3]| {
        let along = place.x * heading.cos() + place.y * heading.sin();
        height * (std::f64::consts::TAU * along / length).sin()
    };
    f64::from(WAVES.into_iter().map(wave).sum::<f64>() as f32)
}
