//! Worlds that are read a few files at a time.

mod bad_files;
mod follow;
mod full_load;

use std::f64::consts::FRAC_PI_2;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use fastrand::Rng;
use osgish_core::{
    BoundingSphere, External, Group, HeightField, Lod, LodCenter, Node, NodeId, Scene, Shape,
    Transform,
};
use osgish_intersect::terrain::Position;
use osgish_io::Pager;
use tempfile::TempDir;

/// Half the side of a [`Land`].
const REACH: f64 = 32.0;

/// Room for every tile of a [`Land`], and for none.
const MEMORIES: [usize; 2] = [1 << 30, 0];

/// The mask of what is not ground.
const ROOFS: u32 = 2;

/// Rough ground with roofs over it: a root, 4 middle files and 16 fine ones, each in its own frame.
struct Land(TempDir);

impl Land {
    fn new(seed: u64) -> Self {
        let land = Self(tempfile::tempdir().unwrap());
        land.write("t", REACH, &mut Rng::with_seed(seed));
        land
    }

    fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name).with_extension("osgb")
    }

    fn pager(&self, memory: usize) -> Pager {
        Pager::open(self.file("t"), memory).unwrap()
    }

    fn whole(&self) -> Scene {
        osgish_io::read(self.file("t")).unwrap().scene
    }

    fn write(&self, name: &str, reach: f64, rng: &mut Rng) {
        let mut scene = Scene::with_root(Node::new(Group::new()).with_name(name));
        let half = reach / 2.0;
        for (quarter, [x, y]) in [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]]
            .into_iter()
            .enumerate()
        {
            let place = [x * half, y * half, 0.0].into();
            let turn = [0.0, 0.0, FRAC_PI_2 * f64::from(rng.u8(..4))].into();
            let place = Transform::new(nalgebra::Isometry3::new(place, turn).to_matrix());
            let place = scene.add(scene.root(), place).unwrap();
            if name.len() == 3 {
                add_ground(&mut scene, place, half, rng);
                continue;
            }
            let (center, radius) = ([0.0; 3].into(), 1.5 * half + 4.0);
            let bound = BoundingSphere { center, radius };
            let lod = Lod::paged([2.0 * reach..1e9, 0.0..2.0 * reach]);
            let lod = scene.add(place, lod.with_center(LodCenter::Sphere(bound)));
            let (lod, finer) = (lod.unwrap(), format!("{name}{quarter}"));
            add_ground(&mut scene, lod, half, rng);
            let external = External::new(self.file(&finer)).with_bound(bound);
            scene.add(lod, external).unwrap();
            self.write(&finer, half, rng);
        }
        osgish_io::write(&scene, self.file(name)).unwrap();
    }
}

fn add_ground(scene: &mut Scene, parent: NodeId, reach: f64, rng: &mut Rng) {
    let parent = scene.add(parent, Group::new()).unwrap();
    // Level at the edges, so that neighbours tie there.
    let height = |at: usize| match [at % 5, at / 5] {
        [1..4, 1..4] => 0.4 * rng.f64(),
        _ => 0.0,
    };
    let ground = HeightField::new(5, (0..25).map(height)).with_spacing([reach / 2.0; 2]);
    let ground = ground.with_pose([-reach, -reach, 0.0]).build().unwrap();
    (scene.add(parent, Node::new(ground).with_name("ground"))).unwrap();
    let place = Transform::from_translation([rng.f64(), rng.f64(), 3.0 * rng.f64()]);
    let place = scene.add(parent, place).unwrap();
    let roof = Node::new(Shape::cuboid([1.5, 1.0, 0.3]).build().unwrap());
    (scene.add(place, roof.with_name("roof").with_mask(ROOFS))).unwrap();
}

/// Over a [`Land`] or a little beside it. Half are on a grid, and so often on an edge of a tile.
fn random_point(rng: &mut Rng) -> [f64; 3] {
    let is_on_grid = rng.bool();
    let mut across = || match 1.1 * REACH * (2.0 * rng.f64() - 1.0) {
        free if is_on_grid => (free / 4.0).round() * 4.0,
        free => free,
    };
    [across(), across(), 5.0 * rng.f64() - 1.0]
}

fn random_positions(count: usize, rng: &mut Rng) -> Vec<Position> {
    let position = |_| match random_point(rng) {
        [x, y, _] if rng.bool() => [x, y].into(),
        point => point.into(),
    };
    (0..count).map(position).collect()
}

/// The height of the ground at a place, and the name of a file that was missing there.
fn ground_at(pager: &Pager, place: [f64; 2]) -> (Option<f64>, Option<String>) {
    let answer = pager.terrain().heights(&[place.into()]).remove(0);
    let name = |file: &Path| file.file_name().unwrap().to_str().unwrap().into();
    let height = answer.surface().map(|ground| ground.point().z);
    (height, answer.missing().map(name))
}

#[test]
fn only_the_files_that_a_question_touches_are_read() {
    let land = Land::new(1);
    let pager = land.pager(MEMORIES[0]);
    assert_eq!(pager.reads().files, 0);
    assert_eq!(ground_at(&pager, [500.0, 0.0]), (None, None));
    assert_eq!(pager.reads().files, 0);
    assert_eq!(ground_at(&pager, [-REACH; 2]), (Some(0.0), None));
    assert_eq!(pager.reads().files, 2);
}

#[test]
fn a_batch_reads_each_file_once_and_keeps_those_that_fit() {
    let (land, positions) = (Land::new(2), random_positions(3000, &mut Rng::with_seed(2)));
    for (memory, most_reads) in MEMORIES.into_iter().zip([1, 2]) {
        let pager = land.pager(memory);
        let first = pager.terrain().heights(&positions);
        assert_eq!((pager.reads().files, pager.reads().total), (20, 20));
        assert_eq!(pager.terrain().heights(&positions), first);
        assert_eq!(pager.reads().most, most_reads);
    }
}

#[test]
fn the_least_recently_used_file_is_dropped_first() {
    let land = Land::new(3);
    let [a, b, c] = [[-REACH, -REACH], [REACH, -REACH], [REACH, REACH]];
    let reads_for = |memory, places: &[[f64; 2]]| {
        let pager = land.pager(memory);
        places.iter().for_each(|&it| _ = ground_at(&pager, it));
        pager.reads().total
    };
    let mut memories = (1..).map(|step| step * 20_000);
    let for_two = memories.find(|&it| reads_for(it, &[a, b, a, b]) == 4);
    // Each corner needs two files.
    assert_eq!(reads_for(for_two.unwrap(), &[a, b, a, c, a]), 6);
    assert_eq!(reads_for(for_two.unwrap(), &[a, b, a, c, b]), 8);
}

#[test]
fn progress_adds_up_to_one() {
    let (land, done) = (Land::new(4), Mutex::new(0.0));
    std::fs::remove_file(land.file("t21")).unwrap();
    let (pager, advance) = (land.pager(0), |share| *done.lock().unwrap() += share);
    let terrain = pager.terrain().with_progress(&advance);
    let lookout = osgish_intersect::terrain::Lookout::new([0.0; 2]).with_cell_size(4.0);
    let calls: [&dyn Fn(); 5] = [
        &|| _ = terrain.heights(&[]),
        &|| _ = terrain.heights(&random_positions(200, &mut Rng::with_seed(4))),
        &|| _ = terrain.slice([-40.0, 9.0], [40.0, 20.0]),
        &|| _ = terrain.viewshed(&lookout),
        &|| _ = pager.census(advance),
    ];
    for call in calls {
        call();
        let sum: f64 = std::mem::take(&mut *done.lock().unwrap());
        assert!((sum - 1.0).abs() < 1e-9, "{sum}");
    }
}
