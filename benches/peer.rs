//! Times osgish's segment queries, one segment at a time, for comparison with other ray casting
//! libraries such as Embree. Those libraries are called *peers*.
//!
//! `benches/peers/run.py --library` runs this program, with these arguments:
//!
//! ```text
//! peer NAME FILE.scene (nearest|any|all|moving|linking|deforming|digging COUNT SEGMENTS.csv)...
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
    Geode, Geometry, Group, Hit, LineSegment, Matrix4, NodeId, Point3, Query, Scene, Transform,
    Vector3,
};

type Result<T, E = Box<dyn Error>> = std::result::Result<T, E>;

const SEGMENTS_PER_FRAME: usize = 3;
/// The difference in index between one edited instance and the next. A prime number scatters the
/// edits over the whole scene.
const EDIT_STRIDE: usize = 7919;

const SEGMENTS_PER_DEFORMATION: usize = 100;
/// The side of the square that one frame digs, in vertices, and how far the square sinks.
const PIT_SIDE: u32 = 16;
const PIT_DEPTH: f32 = 1.0 / 64.0;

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
    let (mut scene, parts) = built?;
    let bytes = resident_bytes().saturating_sub(bytes_before);

    // Run the jobs.
    for [mode, count, path] in jobs.as_chunks().0 {
        let segments: Vec<LineSegment> = osgish::io::read_segments(File::open(path)?, path)
            .take(count.parse()?)
            .collect::<Result<_, _>>()?;
        let (sums, query_s, query_cpu_s) =
            timed(|| run_job(mode, &mut scene, &file, &parts, &segments));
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
    file: &SceneFile,
    parts: &Parts,
    segments: &[LineSegment],
) -> Result<Checksums> {
    let query = Query::new(scene);
    let mut sums = Checksums::default();
    match mode {
        "nearest" => sums.add_nearest_hits(scene, segments),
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
        "moving" => return run_frames(Edit::Move, scene, &parts.instances, segments),
        "linking" => return run_frames(Edit::Relink, scene, &parts.instances, segments),
        "deforming" => return deform(scene, parts.drawables[0], &file.meshes[0], segments),
        "digging" => return dig(scene, parts.drawables[0], &file.meshes[0], segments),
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
// Inlined into `main`, the loop would keep each matrix on the stack, and take a sixth longer.
#[inline(never)]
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

        sums.add_nearest_hits(scene, frame_segments);
    }
    Ok(sums)
}

/// Simulates frames, each of which moves every vertex of a mesh away from its `rest` position and
/// then runs 100 nearest-hit queries.
fn deform(
    scene: &mut Scene,
    drawable: NodeId,
    rest: &MeshRecord,
    segments: &[LineSegment],
) -> Result<Checksums> {
    let mut sums = Checksums::default();
    for (frame, frame_segments) in segments.chunks_exact(SEGMENTS_PER_DEFORMATION).enumerate() {
        let sway = 0.004 * ((frame % 16) as f64 - 8.0);
        let vertices = rest.vertices.iter().map(|vertex| {
            let [x, y, z] = vertex.map(f64::from);
            // The peers' vertices are `f32`.
            [x, y, f64::from((z + sway * x * y) as f32)]
        });
        scene
            .node_mut(drawable)?
            .geometry_mut()?
            .set_vertices(vertices)?;
        sums.add_nearest_hits(scene, frame_segments);
    }
    Ok(sums)
}

/// Simulates frames, each of which lowers a small square of a square `grid` around the start of the
/// frame's first segment, and then runs three nearest-hit queries.
fn dig(
    scene: &mut Scene,
    drawable: NodeId,
    grid: &MeshRecord,
    segments: &[LineSegment],
) -> Result<Checksums> {
    let side = grid.vertices.len().isqrt() as u32;
    let least = f64::from(grid.vertices[0][0]);
    let pitch = f64::from(grid.vertices[1][0]) - least;
    let pit_around = |coordinate: f64| {
        let cell = ((coordinate - least) / pitch) as u32;
        let first = cell.saturating_sub(PIT_SIDE / 2 - 1).min(side - PIT_SIDE);
        first..first + PIT_SIDE
    };

    let mut sums = Checksums::default();
    for frame_segments in segments.chunks_exact(SEGMENTS_PER_FRAME) {
        let center = frame_segments[0].start;
        let geometry = scene.node_mut(drawable)?.geometry_mut()?;
        let mut moves = Vec::new();
        for row in pit_around(center.y) {
            for column in pit_around(center.x) {
                let index = row * side + column;
                let vertex = geometry
                    .vertex(index)
                    .ok_or("the mesh is not a square grid")?;
                let z = vertex.z as f32 - PIT_DEPTH;
                moves.push((index, Point3::new(vertex.x, vertex.y, z.into())));
            }
        }
        geometry.move_vertices(moves)?;
        sums.add_nearest_hits(scene, frame_segments);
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

/// The nodes that the jobs edit.
struct Parts {
    /// The drawable of each mesh.
    drawables: Vec<NodeId>,
    instances: Instances,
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
    fn build(&self) -> Result<(Scene, Parts)> {
        let mut scene = Scene::new();
        let mut geodes = Vec::new();
        let mut drawables = Vec::new();
        for mesh in &self.meshes {
            let vertices = mesh.vertices.iter().map(|vertex| vertex.map(f64::from));
            let geode = scene.insert(Geode::new());
            let geometry = Geometry::new(vertices, mesh.triangles.iter().copied())?;
            drawables.push(scene.add(geode, geometry)?);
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
        Ok((
            scene,
            Parts {
                drawables,
                instances,
            },
        ))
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
    fn add_nearest_hits(&mut self, scene: &Scene, segments: &[LineSegment]) {
        let query = Query::new(scene);
        for &segment in segments {
            self.add(query.nearest_hit(segment).as_slice());
        }
    }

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
