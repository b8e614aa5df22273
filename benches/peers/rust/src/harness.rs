//! The file readers, clocks and job loop for timing a *peer*, which is a ray casting library that
//! osgish is compared with. `cpp/harness.h` does the same for the C++ peers.

use cpu_time::ProcessTime;
use glam::{DAffine3, DVec3};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::time::Instant;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Nearest,
    Any,
    All,
}

pub struct Mesh {
    pub vertices: Vec<[f32; 3]>,
    pub triangles: Vec<[u32; 3]>,
}

/// A node that has a mesh.
pub struct Instance {
    pub mesh: usize,
    pub has_matrix: bool,
    pub parent: DAffine3,
    pub local: DAffine3,
}

pub struct Scene {
    pub meshes: Vec<Mesh>,
    pub instances: Vec<Instance>,
}

impl Scene {
    /// Returns whether the scene is one mesh in world space, which needs no TLAS.
    pub fn is_single_mesh(&self) -> bool {
        matches!(&self.instances[..], [only] if only.parent * only.local == DAffine3::IDENTITY)
    }
}

pub struct Segment {
    pub start: DVec3,
    pub delta: DVec3,
}

/// Checksums of all hits. They let `run.py` compare results, and they prevent the optimiser from
/// removing the work.
#[derive(Default)]
pub struct Totals {
    pub hits: usize,
    ratio: f64,
    point: f64,
    normal: f64,
}

impl Totals {
    pub fn add(&mut self, segment: &Segment, ratio: f64, normal: DVec3) {
        self.hits += 1;
        self.ratio += ratio;
        self.point += (segment.start + ratio * segment.delta).abs().element_sum();
        self.normal += normal.normalize().dot(DVec3::new(1.0, 2.0, 3.0));
    }
}

pub trait Peer {
    fn build(scene: &Scene) -> Self;
    fn query(&mut self, segment: &Segment, mode: Mode, totals: &mut Totals);
    fn set_world_matrix(&mut self, instance: usize, world: DAffine3);
}

fn read_scene(path: &str) -> Result<Scene> {
    let bytes = std::fs::read(path)?;
    let mut rest = bytes.strip_prefix(b"PEERSCN1").ok_or("not a .scene file")?;
    let mut take = |size: usize| rest.split_off(..size).ok_or("the file is truncated");
    let words = |bytes: &[u8]| -> Vec<u32> {
        bytes
            .as_chunks()
            .0
            .iter()
            .map(|&b| u32::from_le_bytes(b))
            .collect()
    };
    let counts = words(take(8)?);
    let mut scene = Scene {
        meshes: Vec::new(),
        instances: Vec::new(),
    };
    for _ in 0..counts[0] {
        let sizes = words(take(8)?);
        let vertices = words(take(12 * sizes[0] as usize)?)
            .as_chunks()
            .0
            .iter()
            .map(|v| v.map(f32::from_bits))
            .collect();
        let triangles = words(take(12 * sizes[1] as usize)?).as_chunks().0.to_vec();
        scene.meshes.push(Mesh {
            vertices,
            triangles,
        });
    }
    let mut worlds = Vec::new();
    for _ in 0..counts[1] {
        let head = words(take(12)?);
        let rows = take(96)?.as_chunks().0;
        let local = DAffine3::from_cols_array(&std::array::from_fn(|i| {
            f64::from_le_bytes(rows[i % 3 * 4 + i / 3])
        }));
        let parent = worlds
            .get(head[0] as usize)
            .copied()
            .unwrap_or(DAffine3::IDENTITY);
        worlds.push(parent * local);
        if head[1] != u32::MAX {
            scene.instances.push(Instance {
                mesh: head[1] as usize,
                has_matrix: head[2] != 0,
                parent,
                local,
            });
        }
    }
    Ok(scene)
}

fn read_segments(path: &str, limit: usize) -> Result<Vec<Segment>> {
    let parse = |line: std::io::Result<String>| -> Result<Segment> {
        let numbers = line?
            .split(',')
            .map(str::parse)
            .collect::<std::result::Result<Vec<f64>, _>>()?;
        let [x0, y0, z0, x1, y1, z1] = numbers[..] else {
            return Err("a row needs six numbers".into());
        };
        Ok(Segment {
            start: DVec3::new(x0, y0, z0),
            delta: DVec3::new(x1 - x0, y1 - y0, z1 - z0),
        })
    };
    BufReader::new(File::open(path)?)
        .lines()
        .skip(1)
        .take(limit)
        .map(parse)
        .collect()
}

/// Runs `work`, and returns its result with the wall-clock and CPU seconds that it took.
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64, f64) {
    let wall = Instant::now();
    let cpu = ProcessTime::now();
    let result = work();
    (
        result,
        wall.elapsed().as_secs_f64(),
        cpu.elapsed().as_secs_f64(),
    )
}

fn resident_bytes() -> Result<i64> {
    let usage = memory_stats::memory_stats().ok_or("cannot read the memory usage")?;
    Ok(usage.physical_mem.try_into()?)
}

/// In each frame, translates 1% of the instances along x and then casts three segments.
fn animate(peer: &mut impl Peer, scene: &Scene, segments: &[Segment], totals: &mut Totals) {
    let movable: Vec<usize> = (0..scene.instances.len())
        .filter(|&i| scene.instances[i].has_matrix)
        .collect();
    let mut next_to_move = (0..).map(|count: usize| movable[count * 7919 % movable.len()]);
    for (frame, probes) in segments.chunks_exact(3).enumerate() {
        for i in next_to_move.by_ref().take(movable.len() / 100) {
            let mut local = scene.instances[i].local;
            local.translation.x += 0.25 * (1 + frame % 7) as f64;
            peer.set_world_matrix(i, scene.instances[i].parent * local);
        }
        for segment in probes {
            peer.query(segment, Mode::Nearest, totals);
        }
    }
}

/// Builds the scene and runs the jobs. `jobs` has three arguments for each job: MODE COUNT FILE.
pub fn run<P: Peer>(scene_path: &str, jobs: &[String]) -> Result<()> {
    let (scene, load_s, _) = timed(|| read_scene(scene_path));
    let scene = scene.map_err(|error| format!("{scene_path}: {error}"))?;
    let before = resident_bytes()?;
    let (mut peer, build_s, build_cpu_s) = timed(|| P::build(&scene));
    let bytes = resident_bytes()? - before;
    for [name, count, path] in jobs.as_chunks().0 {
        let mode = match name.as_str() {
            "nearest" | "moving" => Mode::Nearest,
            "any" => Mode::Any,
            "all" => Mode::All,
            _ => return Err(format!("unknown mode {name}").into()),
        };
        let segments =
            read_segments(path, count.parse()?).map_err(|error| format!("{path}: {error}"))?;
        let mut totals = Totals::default();
        let ((), query_s, query_cpu_s) = timed(|| match name.as_str() {
            "moving" => animate(&mut peer, &scene, &segments, &mut totals),
            _ => {
                for segment in &segments {
                    peer.query(segment, mode, &mut totals);
                }
            }
        });
        let Totals {
            hits,
            ratio,
            point,
            normal,
        } = totals;
        eprintln!(
            "timing load_s={load_s:.6} build_s={build_s:.6} query_s={query_s:.9} segments={} hits={hits} \
             build_cpu_s={build_cpu_s:.6} query_cpu_s={query_cpu_s:.9} bytes={bytes} \
             ratio_sum={ratio} point_sum={point} normal_sum={normal}",
            segments.len()
        );
    }
    Ok(())
}
