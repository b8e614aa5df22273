//! Tests of the pager, which loads a large scene a few files at a time.

mod bad_files;
mod follow;
mod full_load;
mod metadata;
mod motion;
mod riding;

use std::f64::consts::FRAC_PI_2;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{fs, mem};

use fastrand::Rng;
use osgish_core::{
    BoundingSphere, External, Group, HeightField, Isometry3, Lod, LodCenter, Node, NodeId, Scene,
    Shape, Transform,
};
use osgish_intersect::terrain::{Lookout, Position};
use osgish_io::Pager;
use tempfile::TempDir;

/// Half the side length of a [`TiledTerrain`], which is a square centred on the origin.
const HALF_EXTENT: f64 = 32.0;

/// A memory budget, in bytes, that holds every tile of a [`TiledTerrain`].
const LARGE_BUDGET: usize = 1 << 30;

/// The two extremes: a budget that holds every tile, and a budget that holds none.
const BUDGETS: [usize; 2] = [LARGE_BUDGET, 0];

/// The node mask of the roofs.
const ROOF_MASK: u32 = 2;

/// A quadtree of files that contain rough ground with roofs above it.
///
/// The root file is `t`, the 4 mid-level tiles are `t0` to `t3`, and the 16 finest tiles are `t00`
/// to `t33`. Each tile has its own translated and randomly rotated coordinate frame.
struct TiledTerrain(TempDir);

impl TiledTerrain {
    fn new(seed: u64) -> Self {
        let terrain = Self(tempfile::tempdir().unwrap());
        terrain.write_tile("t", HALF_EXTENT, &mut Rng::with_seed(seed));
        terrain
    }

    fn tile_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name).with_extension("osgb")
    }

    fn open_pager(&self, budget: usize) -> Pager {
        Pager::open(self.tile_path("t"), budget).unwrap()
    }

    /// Reads all the files into one scene, without a pager.
    fn load_fully(&self) -> Scene {
        osgish_io::read(self.tile_path("t")).unwrap().scene
    }

    /// Writes the tile `name` and all the tiles below it.
    fn write_tile(&self, name: &str, half_extent: f64, rng: &mut Rng) {
        const QUADRANTS: [[f64; 2]; 4] = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]];

        let is_finest = name.len() == "t00".len();
        let child_half_extent = half_extent / 2.0;
        let mut scene = Scene::with_root(Node::new(Group::new()).with_name(name));

        for (index, [x, y]) in QUADRANTS.into_iter().enumerate() {
            let translation = [x * child_half_extent, y * child_half_extent, 0.0].into();
            let rotation = [0.0, 0.0, FRAC_PI_2 * f64::from(rng.u8(..4))].into();
            let transform = Transform::new(Isometry3::new(translation, rotation).to_matrix());
            let quadrant = scene.add(scene.root(), transform).unwrap();
            if is_finest {
                add_ground_and_roof(&mut scene, quadrant, child_half_extent, rng);
                continue;
            }

            // A paged LOD, whose coarse level is in this file and whose fine level is a child tile.
            let bound = BoundingSphere {
                center: [0.0; 3].into(),
                radius: 1.5 * child_half_extent + 4.0,
            };
            let switch_distance = 2.0 * half_extent;
            let lod = Lod::paged([switch_distance..1e9, 0.0..switch_distance])
                .with_center(LodCenter::Sphere(bound));
            let lod = scene.add(quadrant, lod).unwrap();
            add_ground_and_roof(&mut scene, lod, child_half_extent, rng);

            let child_name = format!("{name}{index}");
            let external = External::new(self.tile_path(&child_name)).with_bound(bound);
            scene.add(lod, external).unwrap();
            self.write_tile(&child_name, child_half_extent, rng);
        }
        osgish_io::write(&scene, self.tile_path(name)).unwrap();
    }
}

fn add_ground_and_roof(scene: &mut Scene, parent: NodeId, half_extent: f64, rng: &mut Rng) {
    let group = scene.add(parent, Group::new()).unwrap();

    // The border is at height 0, so a ray through a seam hits both tiles at the same distance.
    let heights = (0..25_usize).map(|index| match [index % 5, index / 5] {
        [1..4, 1..4] => 0.4 * rng.f64(),
        _ => 0.0,
    });
    let ground = HeightField::new(5, heights)
        .with_spacing([half_extent / 2.0; 2])
        .with_pose([-half_extent, -half_extent, 0.0])
        .build()
        .unwrap();
    scene
        .add(group, Node::new(ground).with_name("ground"))
        .unwrap();

    let translation = Transform::from_translation([rng.f64(), rng.f64(), 3.0 * rng.f64()]);
    let roof_parent = scene.add(group, translation).unwrap();
    let roof = Node::new(Shape::cuboid([1.5, 1.0, 0.3]).build().unwrap())
        .with_name("roof")
        .with_mask(ROOF_MASK);
    scene.add(roof_parent, roof).unwrap();
}

/// Returns a point within a [`TiledTerrain`] or slightly beyond its edge. Half of the points are
/// snapped to a grid, so many lie exactly on a seam between tiles.
fn random_point(rng: &mut Rng) -> [f64; 3] {
    let is_snapped = rng.bool();
    let mut random_coordinate = || {
        let coordinate = 1.1 * HALF_EXTENT * (2.0 * rng.f64() - 1.0);
        if is_snapped {
            (coordinate / 4.0).round() * 4.0
        } else {
            coordinate
        }
    };
    let x = random_coordinate();
    let y = random_coordinate();
    [x, y, 5.0 * rng.f64() - 1.0]
}

/// Returns random positions, of which about half have no z coordinate.
fn random_positions(count: usize, rng: &mut Rng) -> Vec<Position> {
    let random_position = |_| {
        let [x, y, z] = random_point(rng);
        if rng.bool() {
            [x, y].into()
        } else {
            [x, y, z].into()
        }
    };
    (0..count).map(random_position).collect()
}

/// Returns the ground's height at `position`. If the query needed a file that is missing, also
/// returns that file's name.
fn ground_at(pager: &Pager, position: [f64; 2]) -> (Option<f64>, Option<String>) {
    let result = pager.terrain().heights(&[position.into()]).remove(0);
    let height = result.surface().map(|ground| ground.point().z);
    let file_name = |path: &Path| path.file_name().unwrap().to_str().unwrap().into();
    (height, result.missing().map(file_name))
}

#[test]
fn only_the_files_that_a_query_touches_are_read() {
    let terrain = TiledTerrain::new(1);
    let pager = terrain.open_pager(LARGE_BUDGET);
    assert_eq!(pager.reads().files, 0);

    assert_eq!(ground_at(&pager, [500.0, 0.0]), (None, None));
    assert_eq!(pager.reads().files, 0);

    assert_eq!(ground_at(&pager, [-HALF_EXTENT; 2]), (Some(0.0), None));
    assert_eq!(pager.reads().files, 2);
}

#[test]
fn a_batch_reads_each_file_once_and_caches_the_files_that_fit_the_budget() {
    let terrain = TiledTerrain::new(2);
    let positions = random_positions(3000, &mut Rng::with_seed(2));

    for (budget, max_reads_per_file) in [(LARGE_BUDGET, 1), (0, 2)] {
        let pager = terrain.open_pager(budget);

        let first_heights = pager.terrain().heights(&positions);
        assert_eq!(pager.reads().files, 20);
        assert_eq!(pager.reads().total, 20);

        assert_eq!(pager.terrain().heights(&positions), first_heights);
        assert_eq!(pager.reads().most, max_reads_per_file);
    }
}

#[test]
fn the_least_recently_used_file_is_evicted_first() {
    let terrain = TiledTerrain::new(3);
    // Three corners of the terrain. Each needs two files: a mid-level tile and a finest tile.
    let a = [-HALF_EXTENT, -HALF_EXTENT];
    let b = [HALF_EXTENT, -HALF_EXTENT];
    let c = [HALF_EXTENT, HALF_EXTENT];
    let count_reads = |budget, positions: &[[f64; 2]]| {
        let pager = terrain.open_pager(budget);
        for &position in positions {
            ground_at(&pager, position);
        }
        pager.reads().total
    };
    let budget_for_two_corners = (1..)
        .map(|step| step * 20_000)
        .find(|&budget| count_reads(budget, &[a, b, a, b]) == 4)
        .unwrap();

    // Loading the files for `c` evicts those for `b`, because `a` was queried more recently.
    assert_eq!(count_reads(budget_for_two_corners, &[a, b, a, c, a]), 6);
    assert_eq!(count_reads(budget_for_two_corners, &[a, b, a, c, b]), 8);
}

#[test]
fn the_progress_of_each_query_adds_up_to_one() {
    let tiles = TiledTerrain::new(4);
    fs::remove_file(tiles.tile_path("t21")).unwrap();
    let pager = tiles.open_pager(0);
    let progress = Mutex::new(0.0);
    let add_progress = |fraction| *progress.lock().unwrap() += fraction;
    let terrain = pager.terrain().with_progress(&add_progress);
    let lookout = Lookout::new([0.0; 2]).with_cell_size(4.0);
    let queries: [&dyn Fn(); 5] = [
        &|| _ = terrain.heights(&[]),
        &|| _ = terrain.heights(&random_positions(200, &mut Rng::with_seed(4))),
        &|| _ = terrain.slice([-40.0, 9.0], [40.0, 20.0]),
        &|| _ = terrain.viewshed(&lookout),
        &|| _ = pager.census(add_progress),
    ];

    for query in queries {
        query();
        let total: f64 = mem::take(&mut *progress.lock().unwrap());
        assert!((total - 1.0).abs() < 1e-9, "{total}");
    }
}
