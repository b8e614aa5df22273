//! Times osgish's segment queries, one segment at a time, for comparison with other ray casting
//! libraries such as Embree. Those libraries are called *peers*.
//!
//! `benches/peers/run.py --library` runs this program, with these arguments:
//!
//! ```text
//! peer NAME FILE.scene (nearest|any|all|moving|linking COUNT SEGMENTS.csv)...
//! ```
//!
//! Each triple of a mode, a count and a file is one *job*. The program builds the scene once. Then
//! it runs each job, and prints a `timing` line for the job on standard error. Without arguments,
//! as under `cargo bench`, the program does nothing.
//!
//! `benches/peers/README.md` describes the modes and the `.scene` format. The peers do not have the
//! mode `linking`. It is like `moving`, but unlinks and relinks instances instead of moving them.

use std::error::Error;
use std::fs::{self, File};
use std::time::Instant;

use cpu_time::ProcessTime;
use osgish::{
    Geode, Geometry, Group, Hit, LineSegment, Matrix4, NodeId, Query, Scene, Transform, Vector3,
};

type Result<T, E = Box<dyn Error>> = std::result::Result<T, E>;

const SEGMENTS_PER_FRAME: usize = 3;
/// The difference in index between one edited instance and the next. A prime number scatters the
/// edits over the whole scene.
const EDIT_STRIDE: usize = 7919;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_program, _name, scene_path, jobs @ ..] = &arguments[..] else {
        return Ok(());
    };
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .use_current_thread()
        .build_global()?;

    // Load the file, and build the scene.
    let (file, load_s, _) = timed(|| SceneFile::read(scene_path));
    let file = file.map_err(|error| format!("{scene_path}: {error}"))?;
    let bytes_before = resident_bytes();
    let (built, build_s, build_cpu_s) = timed(|| file.build());
    let (mut scene, instances) = built?;
    let bytes = resident_bytes().saturating_sub(bytes_before);

    // Run the jobs.
    for [mode, count, path] in jobs.as_chunks().0 {
        let segments: Vec<LineSegment> = osgish::io::read_segments(File::open(path)?, path)
            .take(count.parse()?)
            .collect::<Result<_, _>>()?;
        let (sums, query_s, query_cpu_s) =
            timed(|| run_job(mode, &mut scene, &instances, &segments));
        let Checksums {
            hits,
            ratio,
            point,
            normal,
        } = sums?;
        eprintln!(
            "timing load_s={load_s:.6} build_s={build_s:.6} query_s={query_s:.9} \
             segments={} hits={hits} \
             build_cpu_s={build_cpu_s:.6} query_cpu_s={query_cpu_s:.9} bytes={bytes} \
             ratio_sum={ratio} point_sum={point} normal_sum={normal}",
            segments.len()
        );
    }
    Ok(())
}

fn run_job(
    mode: &str,
    scene: &mut Scene,
    instances: &Instances,
    segments: &[LineSegment],
) -> Result<Checksums> {
    let query = Query::new(scene);
    let mut sums = Checksums::default();
    match mode {
        "nearest" => {
            for &segment in segments {
                sums.add(query.nearest_hit(segment).as_slice());
            }
        }
        "any" => {
            for &segment in segments {
                sums.add(query.any_hit(segment).as_slice());
            }
        }
        "all" => {
            for &segment in segments {
                sums.add(&query.all_hits(segment));
            }
        }
        "moving" => return run_frames(Edit::Move, scene, instances, segments),
        "linking" => return run_frames(Edit::Relink, scene, instances, segments),
        _ => return Err(format!("unknown job {mode}").into()),
    }
    Ok(sums)
}

/// The edit that each frame applies to one instance in a hundred.
#[derive(Clone, Copy)]
enum Edit {
    /// Translates the instances along x.
    Move,
    /// Unlinks the instances from their parents, and restores those that the previous frame
    /// unlinked.
    Relink,
}

/// Simulates frames, each of which edits the scene and then runs three nearest-hit queries.
fn run_frames(
    edit: Edit,
    scene: &mut Scene,
    instances: &Instances,
    segments: &[LineSegment],
) -> Result<Checksums> {
    let instance_count = instances.ids.len();
    let edits_per_frame = instance_count / 100;
    let edited_in = |frame: usize| {
        let edits = frame * edits_per_frame..(frame + 1) * edits_per_frame;
        edits.map(|number| number * EDIT_STRIDE % instance_count)
    };
    let frames = segments.chunks_exact(SEGMENTS_PER_FRAME);
    let frame_count = frames.len();

    let mut sums = Checksums::default();
    for (frame, frame_segments) in frames.enumerate() {
        match edit {
            Edit::Move => {
                for index in edited_in(frame) {
                    let mut matrix = instances.matrices[index];
                    matrix.m14 += 0.25 * (1 + frame % 7) as f64;
                    let transform = scene.node_mut(instances.ids[index])?.transform_mut()?;
                    transform.set_matrix(matrix);
                }
            }
            Edit::Relink => {
                if frame > 0 {
                    for index in edited_in(frame - 1) {
                        scene.link(instances.parents[index], instances.ids[index])?;
                    }
                }
                // The last frame unlinks nothing, so that the next job has the whole scene.
                if frame + 1 < frame_count {
                    for index in edited_in(frame) {
                        scene.unlink(instances.parents[index], instances.ids[index])?;
                    }
                }
            }
        }

        let query = Query::new(scene);
        for &segment in frame_segments {
            sums.add(query.nearest_hit(segment).as_slice());
        }
    }
    Ok(sums)
}

/// The contents of a `.scene` file.
struct SceneFile {
    meshes: Vec<MeshRecord>,
    nodes: Vec<NodeRecord>,
}

struct MeshRecord {
    vertices: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
}

struct NodeRecord {
    /// The index of an earlier node, or `None` for a child of the root.
    parent: Option<usize>,
    mesh: Option<usize>,
    matrix: Option<Matrix4<f64>>,
}

/// The transforms that have a mesh as their child. The three lists are parallel.
#[derive(Default)]
struct Instances {
    ids: Vec<NodeId>,
    parents: Vec<NodeId>,
    /// The matrices from the file, before any move.
    matrices: Vec<Matrix4<f64>>,
}

impl SceneFile {
    fn read(path: &str) -> Result<Self> {
        Ok(Self::parse(&fs::read(path)?).ok_or("the .scene file is truncated")?)
    }

    /// Returns `None` if the magic number is wrong or the file is truncated.
    fn parse(bytes: &[u8]) -> Option<Self> {
        let input = &mut bytes.strip_prefix(b"PEERSCN1")?;
        let [mesh_count, node_count] = read_u32s(input, 2)?.try_into().ok()?;
        let meshes = (0..mesh_count)
            .map(|_| MeshRecord::parse(input))
            .collect::<Option<_>>()?;
        let nodes = (0..node_count)
            .map(|_| NodeRecord::parse(input))
            .collect::<Option<_>>()?;
        Some(Self { meshes, nodes })
    }

    /// Builds the scene and all its BVHs. As in OSG, the instances of a mesh share one geode.
    fn build(&self) -> Result<(Scene, Instances)> {
        let mut scene = Scene::new();
        let mut geodes = Vec::new();
        for mesh in &self.meshes {
            let vertices = mesh.vertices.iter().map(|vertex| vertex.map(f64::from));
            let geode = scene.insert(Geode::new());
            scene.add(
                geode,
                Geometry::new(vertices, mesh.triangles.iter().copied())?,
            )?;
            geodes.push(geode);
        }

        let mut ids = Vec::new();
        let mut instances = Instances::default();
        for node in &self.nodes {
            let parent = node.parent.map_or(scene.root(), |index| ids[index]);
            let id = match node.matrix {
                Some(matrix) => scene.add(parent, Transform::new(matrix))?,
                None => scene.add(parent, Group::new())?,
            };
            ids.push(id);

            let Some(mesh) = node.mesh else { continue };
            scene.link(id, geodes[mesh])?;
            if let Some(matrix) = node.matrix {
                instances.ids.push(id);
                instances.parents.push(parent);
                instances.matrices.push(matrix);
            }
        }

        Query::new(&scene).prepare();
        Ok((scene, instances))
    }
}

impl MeshRecord {
    fn parse(input: &mut &[u8]) -> Option<Self> {
        let [vertex_count, triangle_count] = read_u32s(input, 2)?.try_into().ok()?;
        let coordinate_bits = read_u32s(input, 3 * vertex_count as usize)?;
        let (vertex_bits, _) = coordinate_bits.as_chunks();
        let vertices = vertex_bits
            .iter()
            .map(|bits| bits.map(f32::from_bits))
            .collect();
        let indices = read_u32s(input, 3 * triangle_count as usize)?;
        let triangles = indices.as_chunks().0.to_vec();
        Some(Self {
            vertices,
            triangles,
        })
    }
}

impl NodeRecord {
    fn parse(input: &mut &[u8]) -> Option<Self> {
        let [parent, mesh, has_matrix] = read_u32s(input, 3)?.try_into().ok()?;
        // The matrix's top three rows are stored even if the node has no matrix.
        let (elements, _) = input.split_off(..12 * size_of::<f64>())?.as_chunks();
        let top_rows = elements.iter().map(|&bytes| f64::from_le_bytes(bytes));
        let matrix = Matrix4::from_row_iterator(top_rows.chain([0.0, 0.0, 0.0, 1.0]));
        // The file stores −1 for "none".
        let optional_index = |value: u32| usize::try_from(value.cast_signed()).ok();
        Some(Self {
            parent: optional_index(parent),
            mesh: optional_index(mesh),
            matrix: (has_matrix != 0).then_some(matrix),
        })
    }
}

/// Reads `count` little-endian integers, and advances `input` past them.
fn read_u32s(input: &mut &[u8], count: usize) -> Option<Vec<u32>> {
    let (words, _) = input.split_off(..count * size_of::<u32>())?.as_chunks();
    Some(
        words
            .iter()
            .map(|&bytes| u32::from_le_bytes(bytes))
            .collect(),
    )
}

/// The checksums of a job, each summed over all the job's hits. `run.py` compares them with another
/// library's checksums, to check that the results agree.
#[derive(Default)]
struct Checksums {
    hits: usize,
    ratio: f64,
    point: f64,
    normal: f64,
}

impl Checksums {
    fn add(&mut self, hits: &[Hit]) {
        for hit in hits {
            self.hits += 1;
            self.ratio += hit.ratio();
            self.point += hit.world_point().coords.abs().sum();
            self.normal += hit.world_normal().dot(&Vector3::new(1.0, 2.0, 3.0));
        }
    }
}

/// Runs `work`, and returns its result, its wall-clock seconds and its CPU seconds.
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64, f64) {
    let wall_start = Instant::now();
    let cpu_start = ProcessTime::now();
    let result = work();
    (
        result,
        wall_start.elapsed().as_secs_f64(),
        cpu_start.elapsed().as_secs_f64(),
    )
}

fn resident_bytes() -> usize {
    memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem)
}
