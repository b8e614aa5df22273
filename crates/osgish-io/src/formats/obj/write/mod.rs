//! Writes each instance of a drawable as a group, in world space and with y up.

mod losses;
mod materials;
mod old_files;

use std::collections::HashMap;
use std::io::{self, Write};

use nalgebra::{Matrix4, Vector3};
use osgish_core::internal::InverseAffine;
use osgish_core::{Flow, Geometry, NodePath, Scene, Traversal, Visit};

use self::materials::Materials;
use crate::export::{Export, ExportedMaterial, apply_singular_matrix, check_unshared_node_count};
use crate::files::too_large_io_error;

pub(crate) fn write(scene: &Scene, sink: &mut dyn Write, export: &mut Export) -> io::Result<()> {
    check_unshared_node_count(scene)?;
    losses::warn_of(scene, export);
    export.warn_of_lost_coordinate_systems(scene);
    let mut materials = Materials::new(scene, export);
    for_each_instance(scene, export, |instance, export| {
        materials.add(&instance.look.material, export)
    })?;
    if materials.is_empty() {
        let cause = "the scene has no triangle, line or point that a query reaches";
        return Err(io::Error::new(io::ErrorKind::Unsupported, cause));
    }
    let libraries = materials.write(export)?;
    for name in &libraries {
        writeln!(sink, "mtllib {name}")?;
    }
    let (mut names, mut written) = (HashMap::new(), Counts::default());
    for_each_instance(scene, export, |instance, _| {
        writeln!(sink, "g {}", group_name(&instance.path, scene, &mut names))?;
        if !libraries.is_empty() {
            let linked_name = materials.linked_name(&instance.path, scene);
            let name = linked_name.unwrap_or_else(|| materials.name(&instance.look.material));
            writeln!(sink, "usemtl {name}")?;
        }
        instance.write_vertices(sink)?;
        instance.write_primitives(&mut written, sink)
    })
}

struct Instance {
    geometry: Geometry,
    path: NodePath,
    look: ExportedMaterial,
    to_world: Matrix4<f64>,
    to_local: InverseAffine,
}

/// How many of each kind are in the file so far.
#[derive(Default)]
struct Counts {
    positions: u64,
    uvs: u64,
    normals: u64,
}

/// Gives `take` each active instance, up to the first error.
fn for_each_instance(
    scene: &Scene,
    export: &mut Export,
    mut take: impl FnMut(&Instance, &mut Export) -> io::Result<()>,
) -> io::Result<()> {
    let mut result = Ok(());
    scene.visit(Traversal::default(), |visit| {
        if let Some(instance) = Instance::new(visit, scene, export) {
            result = take(&instance, export);
        }
        result.as_ref().map_or(Flow::Stop, |()| Flow::Continue)
    });
    result
}

/// One word. Groups of one name are one group, so `uses` counts repeats to number them.
fn group_name(path: &NodePath, scene: &Scene, uses: &mut HashMap<String, u64>) -> String {
    let is_syntax = |c: char| c.is_whitespace() || c.is_control() || matches!(c, '#' | '\\');
    let name = match path.display(scene).to_string() {
        name if name.is_empty() => "unnamed".into(),
        name => name.replace(is_syntax, "_"),
    };
    match uses
        .entry(name.clone())
        .and_modify(|n| *n += 1)
        .or_insert(1)
    {
        1 => name,
        count => format!("{name}#{count}"),
    }
}

impl Instance {
    /// Returns `None` for a node that has nothing to write.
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
        let material = path.material(scene).expect("the path is in the scene");
        Some(Self {
            look: ExportedMaterial::new(&material, &geometry, &to_world, export),
            geometry,
            path,
            to_world,
            to_local: InverseAffine::new(&to_world)?,
        })
    }

    fn write_vertices(&self, sink: &mut dyn Write) -> io::Result<()> {
        let geometry = &self.geometry;
        let to_world_normal = self.to_local.linear.transpose();
        for (index, vertex) in (0..).zip(geometry.vertices()) {
            let position = y_up(self.to_world.transform_point(&vertex).coords);
            if !position.iter().all(|x| x.abs() <= f32::MAX.into()) {
                return Err(too_large_io_error("a vertex lies beyond ±3.4e38".into()));
            }
            write_numbers(sink, "v", position)?;
            if self.look.uses_vertex_colors
                && let Some([red, green, blue, _]) = geometry.color(index)
            {
                write_numbers(
                    sink,
                    "",
                    [red, green, blue].map(|x| x.clamp(0.0, 1.0) as f32),
                )?;
            }
            if let Some(uv) = geometry.uv(index) {
                write_numbers(sink, "\nvt", [uv.x as f32, uv.y as f32])?;
            }
            if let Some(normal) = geometry.normal(index) {
                let normal = (to_world_normal * normal).try_normalize(0.0);
                write_numbers(
                    sink,
                    "\nvn",
                    y_up(normal.unwrap_or_default()).map(|x| x as f32),
                )?;
            }
            sink.write_all(b"\n")?;
        }
        Ok(())
    }

    fn write_primitives(&self, before: &mut Counts, sink: &mut dyn Write) -> io::Result<()> {
        let geometry = &self.geometry;
        let (has_uvs, has_normals) = (geometry.uv(0).is_some(), geometry.normal(0).is_some());
        // A mirror turns the corners' order round, but not the side that a query calls the front.
        let is_mirrored = self.to_local.linear.determinant() < 0.0;
        for [a, b, c] in geometry.triangles() {
            sink.write_all(b"f")?;
            for corner in if is_mirrored { [a, c, b] } else { [a, b, c] } {
                let [v, vt, vn] = [before.positions, before.uvs, before.normals]
                    .map(|count| count + 1 + u64::from(corner));
                match (has_uvs, has_normals) {
                    (false, false) => write!(sink, " {v}"),
                    (true, false) => write!(sink, " {v}/{vt}"),
                    (false, true) => write!(sink, " {v}//{vn}"),
                    (true, true) => write!(sink, " {v}/{vt}/{vn}"),
                }?;
            }
            sink.write_all(b"\n")?;
        }
        let number = |vertex| before.positions + 1 + u64::from(vertex);
        for [a, b] in geometry.lines() {
            writeln!(sink, "l {} {}", number(a), number(b))?;
        }
        for point in geometry.points() {
            writeln!(sink, "p {}", number(point))?;
        }
        let count = geometry.vertices().len() as u64;
        before.positions += count;
        before.uvs += count * u64::from(has_uvs);
        before.normals += count * u64::from(has_normals);
        Ok(())
    }
}

fn y_up(z_up: Vector3<f64>) -> [f64; 3] {
    [z_up.x, z_up.z, 0.0 - z_up.y]
}

/// With the fewest digits that read back the same.
fn write_numbers<const N: usize>(
    sink: &mut dyn Write,
    keyword: &str,
    numbers: [impl zmij::Float; N],
) -> io::Result<()> {
    sink.write_all(keyword.as_bytes())?;
    numbers.into_iter().try_for_each(|number| {
        sink.write_all(b" ")?;
        sink.write_all(zmij::Buffer::new().format(number).as_bytes())
    })
}
