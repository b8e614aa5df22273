//! Writes OBJ. Each instance of a drawable becomes one group (`g`), with its vertices in world
//! space and y up. Only what a default traversal reaches is written, so nodes that are switched off
//! are left out, for example.

mod losses;
mod materials;
mod old_files;

use std::collections::HashMap;
use std::io::{self, Write};

use nalgebra::{Matrix4, Vector3};
use osgish_core::internal::InverseAffine;
use osgish_core::{Flow, Geometry, NodePath, Scene, Traversal, Visit};

use self::losses::warn_of_losses;
use self::materials::MtlWriter;
use crate::export::{Export, ExportedMaterial, apply_singular_matrix, check_unshared_node_count};
use crate::files::too_large_io_error;

/// Writes a scene to `sink` as OBJ, and writes its materials and images as separate files beside
/// the OBJ file.
pub(crate) fn write(scene: &Scene, sink: &mut dyn Write, export: &mut Export) -> io::Result<()> {
    check_unshared_node_count(scene)?;
    warn_of_losses(scene, export);
    export.warn_of_lost_coordinate_systems(scene);

    // Write the materials first, because the OBJ file starts with the name of the MTL file.
    let mut materials = MtlWriter::new(scene, export);
    for_each_instance(scene, export, |instance, export| {
        materials.add(&instance.appearance.material, export)
    })?;
    // Every instance adds a material, so having no materials means that there is nothing to write.
    if materials.is_empty() {
        let cause = "the scene has no triangle, line or point to write (inactive and masked-out \
                     nodes are left out)";
        return Err(io::Error::new(io::ErrorKind::Unsupported, cause));
    }
    let libraries = materials.write(export)?;
    for name in &libraries {
        writeln!(sink, "mtllib {name}")?;
    }

    // Write the geometry.
    let mut name_counts = HashMap::new();
    let mut written = VertexCounts::default();
    for_each_instance(scene, export, |instance, _| {
        writeln!(
            sink,
            "g {}",
            unique_group_name(&instance.path, scene, &mut name_counts)
        )?;
        if !libraries.is_empty() {
            let name = materials
                .outside_name(&instance.path, scene)
                .unwrap_or_else(|| materials.name(&instance.appearance.material));
            writeln!(sink, "usemtl {name}")?;
        }
        instance.write_vertices(sink)?;
        instance.write_elements(&mut written, sink)
    })
}

/// A drawable, together with one path that leads to it.
struct Instance {
    geometry: Geometry,
    path: NodePath,
    appearance: ExportedMaterial,
    to_world: Matrix4<f64>,
    to_local: InverseAffine,
}

/// The numbers of `v`, `vt` and `vn` statements written so far. OBJ indices count from the start
/// of the file, so each instance's indices are offset by these numbers.
#[derive(Default)]
struct VertexCounts {
    positions: u64,
    uvs: u64,
    normals: u64,
}

/// Calls `handle` for each instance that a default traversal reaches, and stops at the first error.
fn for_each_instance(
    scene: &Scene,
    export: &mut Export,
    mut handle: impl FnMut(&Instance, &mut Export) -> io::Result<()>,
) -> io::Result<()> {
    let mut result = Ok(());
    scene.visit(Traversal::default(), |visit| {
        if let Some(instance) = Instance::new(visit, scene, export) {
            result = handle(&instance, export);
        }
        if result.is_ok() {
            Flow::Continue
        } else {
            Flow::Stop
        }
    });
    result
}

/// Converts a node path to a group name without whitespace.
///
/// Readers merge groups that have the same name, so a repeated name gets a suffix such as `#2`.
/// `name_counts` records how often each name has been used.
fn unique_group_name(
    path: &NodePath,
    scene: &Scene,
    name_counts: &mut HashMap<String, u64>,
) -> String {
    let is_reserved = |character: char| {
        character.is_whitespace() || character.is_control() || matches!(character, '#' | '\\')
    };
    let mut name = path.display(scene).to_string().replace(is_reserved, "_");
    if name.is_empty() {
        name = "unnamed".into();
    }

    let count = name_counts.entry(name.clone()).or_default();
    *count += 1;
    if *count == 1 {
        name
    } else {
        format!("{name}#{count}")
    }
}

impl Instance {
    /// Returns the instance at the visited node, or `None` if the node has nothing to write.
    fn new(visit: &Visit<'_>, scene: &Scene, export: &mut Export) -> Option<Self> {
        let geometry = visit.node().geometry()?;
        if geometry.triangle_count() + geometry.lines().len() + geometry.points().len() == 0 {
            return None;
        }
        let (geometry, to_world) = match visit.inverse_matrix() {
            Some(_) => (geometry.clone(), visit.matrix()),
            None => (
                apply_singular_matrix(geometry, &visit.matrix())?,
                Matrix4::identity(),
            ),
        };
        let path = visit.path();
        let material = path
            .material(scene)
            .expect("a visited path is in the scene");
        Some(Self {
            appearance: ExportedMaterial::new(&material, &geometry, &to_world, export),
            geometry,
            path,
            to_world,
            to_local: InverseAffine::new(&to_world)?,
        })
    }

    /// Writes the `v`, `vt` and `vn` statements.
    fn write_vertices(&self, sink: &mut dyn Write) -> io::Result<()> {
        let geometry = &self.geometry;
        let normal_matrix = self.to_local.linear.transpose();
        for (index, vertex) in (0..).zip(geometry.vertices()) {
            let position = to_y_up(self.to_world.transform_point(&vertex).coords);
            if !position.iter().all(|value| value.abs() <= f32::MAX.into()) {
                return Err(too_large_io_error("a vertex lies beyond ±3.4e38".into()));
            }
            write_numbers(sink, "v", position)?;

            // A vertex colour goes on the same line as its position.
            if self.appearance.uses_vertex_colors
                && let Some([rgb @ .., _]) = geometry.color(index)
            {
                write_numbers(sink, "", rgb.map(|channel| channel.clamp(0.0, 1.0) as f32))?;
            }
            if let Some(uv) = geometry.uv(index) {
                write_numbers(sink, "\nvt", [uv.x as f32, uv.y as f32])?;
            }
            if let Some(local_normal) = geometry.normal(index) {
                let world_normal = (normal_matrix * local_normal).try_normalize(0.0);
                let normal = to_y_up(world_normal.unwrap_or_default());
                write_numbers(sink, "\nvn", normal.map(|value| value as f32))?;
            }
            sink.write_all(b"\n")?;
        }
        Ok(())
    }

    /// Writes the `f`, `l` and `p` statements, and adds this instance's vertices to `written`.
    fn write_elements(&self, written: &mut VertexCounts, sink: &mut dyn Write) -> io::Result<()> {
        let geometry = &self.geometry;
        let has_uvs = geometry.uv(0).is_some();
        let has_normals = geometry.normal(0).is_some();

        // A mirroring matrix reverses a triangle's winding in world space. Swapping two corners
        // keeps the front face on the side that queries report as the front.
        let is_mirrored = self.to_local.linear.determinant() < 0.0;
        for [a, b, c] in geometry.triangles() {
            sink.write_all(b"f")?;
            let corners = if is_mirrored { [a, c, b] } else { [a, b, c] };
            for corner in corners {
                let [v, vt, vn] = [written.positions, written.uvs, written.normals]
                    .map(|count| count + 1 + u64::from(corner));
                match (has_uvs, has_normals) {
                    (false, false) => write!(sink, " {v}")?,
                    (true, false) => write!(sink, " {v}/{vt}")?,
                    (false, true) => write!(sink, " {v}//{vn}")?,
                    (true, true) => write!(sink, " {v}/{vt}/{vn}")?,
                }
            }
            sink.write_all(b"\n")?;
        }

        let obj_index = |vertex| written.positions + 1 + u64::from(vertex);
        for [start, end] in geometry.lines() {
            writeln!(sink, "l {} {}", obj_index(start), obj_index(end))?;
        }
        for point in geometry.points() {
            writeln!(sink, "p {}", obj_index(point))?;
        }

        let vertex_count = geometry.vertices().len() as u64;
        written.positions += vertex_count;
        if has_uvs {
            written.uvs += vertex_count;
        }
        if has_normals {
            written.normals += vertex_count;
        }
        Ok(())
    }
}

fn to_y_up(z_up: Vector3<f64>) -> [f64; 3] {
    // Unlike `-y`, `0.0 - y` does not turn 0 into -0.
    [z_up.x, z_up.z, 0.0 - z_up.y]
}

/// Writes `prefix` and then each number after a space, using the fewest digits that parse back to
/// the same value.
fn write_numbers<const N: usize>(
    sink: &mut dyn Write,
    prefix: &str,
    numbers: [impl zmij::Float; N],
) -> io::Result<()> {
    sink.write_all(prefix.as_bytes())?;
    for number in numbers {
        sink.write_all(b" ")?;
        sink.write_all(zmij::Buffer::new().format(number).as_bytes())?;
    }
    Ok(())
}
