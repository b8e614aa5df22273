//! The program that the speed kit measures beside Embree and parry: one segment at a time.
//!
//!     peer NAME FILE.scene (nearest|any|all|moving|linking COUNT SEGMENTS.csv)...
//!
//! It builds the scene once, and prints a `timing` line on standard error for each job.
//! `linking` is ours alone: `moving`, but with links undone and made in place of the moves.
//! With no jobs, as under `cargo bench`, it does nothing.

use std::error::Error;
use std::fs::{self, File};
use std::time::Instant;

use cpu_time::ProcessTime;
use osgish::{
    Geode, Geometry, Group, Hit, LineSegment, Matrix4, NodeId, Query, Scene, Transform, Vector3,
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A `.scene` file.
struct Workload {
    meshes: Vec<Mesh>,
    nodes: Vec<Placement>,
}

/// Vertices and triangles.
type Mesh = (Vec<[f32; 3]>, Vec<[u32; 3]>);

/// A node's parent, mesh and matrix.
type Placement = (Option<usize>, Option<usize>, Option<Matrix4<f64>>);

/// The transforms that have a mesh.
#[derive(Default)]
struct Lots {
    ids: Vec<NodeId>,
    parents: Vec<NodeId>,
    matrices: Vec<Matrix4<f64>>,
}

/// The sums by which the kit checks the answers.
#[derive(Default)]
struct Totals {
    hits: usize,
    ratio: f64,
    point: f64,
    normal: f64,
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().collect();
    let [_, _, path, jobs @ ..] = &arguments[..] else {
        return Ok(());
    };
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .use_current_thread()
        .build_global()?;
    let (workload, load_s, _) = timed(|| {
        Workload::read(&fs::read(path)?).ok_or(Box::<dyn Error>::from("not a whole .scene file"))
    });
    let workload = workload.map_err(|error| format!("{path}: {error}"))?;
    let before = resident_bytes();
    let (built, build_s, build_cpu_s) = timed(|| workload.build());
    let (mut scene, lots) = built?;
    let bytes = resident_bytes().saturating_sub(before);

    for [job, count, path] in jobs.as_chunks().0 {
        let rows = osgish::io::read_segments(File::open(path)?, path).take(count.parse()?);
        let segments = rows.collect::<std::result::Result<Vec<_>, _>>()?;
        let (totals, query_s, query_cpu_s) = timed(|| run(job, &mut scene, &lots, &segments));
        let Totals {
            hits,
            ratio,
            point,
            normal,
        } = totals?;
        eprintln!(
            "timing load_s={load_s:.6} build_s={build_s:.6} query_s={query_s:.9} segments={} hits={hits} \
             build_cpu_s={build_cpu_s:.6} query_cpu_s={query_cpu_s:.9} bytes={bytes} \
             ratio_sum={ratio} point_sum={point} normal_sum={normal}",
            segments.len()
        );
    }
    Ok(())
}

fn run(job: &str, scene: &mut Scene, lots: &Lots, segments: &[LineSegment]) -> Result<Totals> {
    let (query, mut totals) = (Query::new(scene), Totals::default());
    match job {
        "nearest" => segments
            .iter()
            .for_each(|&segment| totals.add(query.nearest_hit(segment).as_slice())),
        "any" => segments
            .iter()
            .for_each(|&segment| totals.add(query.any_hit(segment).as_slice())),
        "all" => segments
            .iter()
            .for_each(|&segment| totals.add(&query.all_hits(segment))),
        "moving" | "linking" => return animate(job == "linking", scene, lots, segments),
        _ => return Err(format!("unknown job {job}").into()),
    }
    Ok(totals)
}

/// Each frame, one lot in a hundred shifts along x, or is unlinked while the last frame's are linked.
/// Then come three nearest-hit queries.
fn animate(
    relink: bool,
    scene: &mut Scene,
    lots: &Lots,
    segments: &[LineSegment],
) -> Result<Totals> {
    let mut totals = Totals::default();
    let lots_of = |frame: usize| {
        let turns = frame * (lots.ids.len() / 100)..(frame + 1) * (lots.ids.len() / 100);
        turns.map(|turn| turn * 7919 % lots.ids.len())
    };
    let frames = segments.chunks_exact(3);
    let last = frames.len().saturating_sub(1);
    for (frame, probes) in frames.enumerate() {
        if relink {
            for lot in frame.checked_sub(1).into_iter().flat_map(lots_of) {
                scene.link(lots.parents[lot], lots.ids[lot])?;
            }
            for lot in lots_of(frame).filter(|_| frame < last) {
                scene.unlink(lots.parents[lot], lots.ids[lot])?;
            }
        } else {
            for lot in lots_of(frame) {
                let mut matrix = lots.matrices[lot];
                matrix.m14 += 0.25 * (1 + frame % 7) as f64;
                scene
                    .node_mut(lots.ids[lot])?
                    .transform_mut()?
                    .set_matrix(matrix);
            }
        }
        let query = Query::new(scene);
        probes
            .iter()
            .for_each(|&probe| totals.add(query.nearest_hit(probe).as_slice()));
    }
    Ok(totals)
}

impl Workload {
    fn read(bytes: &[u8]) -> Option<Self> {
        let mut rest = bytes.strip_prefix(b"PEERSCN1")?;
        let mut words = |count: usize| {
            let words = rest.split_off(..4 * count)?.as_chunks().0;
            Some(
                words
                    .iter()
                    .map(|&word| u32::from_le_bytes(word))
                    .collect::<Vec<_>>(),
            )
        };
        let counts = words(2)?;
        let mesh = |_| {
            let sizes = words(2)?;
            let vertices = words(3 * sizes[0] as usize)?;
            let vertices = vertices.as_chunks().0.iter().map(|v| v.map(f32::from_bits));
            Some((
                vertices.collect(),
                words(3 * sizes[1] as usize)?.as_chunks().0.to_vec(),
            ))
        };
        let meshes = (0..counts[0]).map(mesh).collect::<Option<_>>()?;
        let node = |_| {
            let (head, rows) = (words(3)?, words(24)?);
            let index = |word: u32| usize::try_from(word.cast_signed()).ok();
            let numbers = rows.as_chunks().0.iter();
            let numbers =
                numbers.map(|&[low, high]| f64::from_bits(u64::from(high) << 32 | u64::from(low)));
            let matrix = Matrix4::from_row_iterator(numbers.chain([0.0, 0.0, 0.0, 1.0]));
            Some((
                index(head[0]),
                index(head[1]),
                (head[2] != 0).then_some(matrix),
            ))
        };
        let nodes = (0..counts[1]).map(node).collect::<Option<_>>()?;
        Some(Self { meshes, nodes })
    }

    /// The scene as OSG would have it, with a shared geode for each mesh, and all its trees.
    fn build(&self) -> Result<(Scene, Lots)> {
        let (mut scene, mut geodes, mut ids, mut lots) =
            (Scene::new(), vec![], vec![], Lots::default());
        for (vertices, triangles) in &self.meshes {
            let vertices = vertices.iter().map(|vertex| vertex.map(f64::from));
            let geode = scene.insert(Geode::new());
            scene.add(geode, Geometry::new(vertices, triangles.iter().copied())?)?;
            geodes.push(geode);
        }
        for &(parent, mesh, matrix) in &self.nodes {
            let parent = parent.map_or(scene.root(), |parent| ids[parent]);
            let id = match matrix {
                Some(matrix) => scene.add(parent, Transform::new(matrix))?,
                None => scene.add(parent, Group::new())?,
            };
            ids.push(id);
            if let Some(mesh) = mesh {
                scene.link(id, geodes[mesh])?;
                if let Some(matrix) = matrix {
                    lots.ids.push(id);
                    lots.parents.push(parent);
                    lots.matrices.push(matrix);
                }
            }
        }
        Query::new(&scene).prepare();
        Ok((scene, lots))
    }
}

impl Totals {
    fn add(&mut self, hits: &[Hit]) {
        for hit in hits {
            self.hits += 1;
            self.ratio += hit.ratio();
            self.point += hit.world_point().coords.abs().sum();
            self.normal += hit.world_normal().dot(&Vector3::new(1.0, 2.0, 3.0));
        }
    }
}

/// The result of `work`, with the wall and processor seconds that it took.
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64, f64) {
    let (wall, processor) = (Instant::now(), ProcessTime::now());
    let result = work();
    (
        result,
        wall.elapsed().as_secs_f64(),
        processor.elapsed().as_secs_f64(),
    )
}

fn resident_bytes() -> usize {
    memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem)
}
