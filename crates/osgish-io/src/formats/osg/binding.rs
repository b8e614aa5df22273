//! Turns normals and colours of any of OSG's bindings into one for each vertex.

use std::collections::HashMap;
use std::rc::Rc;

use super::array::Binding;
use super::primitive::PrimitiveSet;
use crate::import::mesh::{Array, Mesh, Primitives};

/// Normals or colours, and what each element belongs to.
pub(super) struct BoundArray {
    pub(super) array: Array,
    pub(super) binding: Binding,
}

/// One use of a vertex: the indices of the vertex, and of the primitive set and primitive that use it.
#[derive(Clone, Copy)]
struct Corner {
    vertex: usize,
    set: usize,
    primitive: usize,
}

impl BoundArray {
    /// Returns an element for each vertex, if the binding gives a vertex only one.
    fn per_vertex(&self, vertex_count: usize) -> Option<Array> {
        match self.binding {
            Binding::Overall => Some(self.array.repeat_first(vertex_count)),
            Binding::PerVertex | Binding::Off => Some(self.array.clone()),
            Binding::PerPrimitiveSet | Binding::PerPrimitive => None,
        }
    }

    fn element(&self, corner: Corner) -> usize {
        match self.binding {
            Binding::Overall => 0,
            Binding::PerVertex | Binding::Off => corner.vertex,
            Binding::PerPrimitiveSet => corner.set,
            Binding::PerPrimitive => corner.primitive,
        }
    }
}

/// Gives a mesh, whose primitives are `sets`, its normals and colours.
pub(super) fn with_attributes(
    mesh: Mesh,
    sets: &[Rc<PrimitiveSet>],
    attributes: [Option<BoundArray>; 2],
) -> Mesh {
    let per_vertex = attributes.each_ref().map(|attribute| {
        attribute
            .as_ref()
            .map(|attribute| attribute.per_vertex(mesh.vertices.len()))
    });
    if per_vertex.iter().any(|array| matches!(array, Some(None))) {
        return with_split_vertices(mesh, sets, attributes);
    }
    let [normals, colors] = per_vertex.map(Option::flatten);
    Mesh {
        normals,
        colors,
        ..mesh
    }
}

/// Makes a vertex of each combination of position, normal and colour that is in use.
fn with_split_vertices(
    mesh: Mesh,
    sets: &[Rc<PrimitiveSet>],
    attributes: [Option<BoundArray>; 2],
) -> Mesh {
    let mut corners: Vec<Corner> = Vec::new();
    let mut new_indices = HashMap::new();
    let mut new_index = |corner: Corner| {
        let elements = attributes
            .each_ref()
            .map(|bound| Some(bound.as_ref()?.element(corner)));
        *new_indices
            .entry((corner.vertex, elements))
            .or_insert_with(|| {
                corners.push(corner);
                corners.len() as u32 - 1
            })
    };

    let mut primitives = Primitives::default();
    let mut first_primitive = 0;
    for (set_index, set) in sets.iter().enumerate() {
        for (mode, run) in set.runs(mesh.vertices.len()) {
            let size = set.primitive_size().unwrap_or(run.len().max(1));
            let indices = run.iter().enumerate().map(|(position, &vertex)| {
                new_index(Corner {
                    vertex: vertex as usize,
                    set: set_index,
                    primitive: first_primitive + position / size,
                })
            });
            primitives.push(mode, indices);
            first_primitive += run.len() / size;
        }
    }

    let vertices = corners.iter().map(|corner| corner.vertex);
    let [normals, colors] = attributes.map(|bound| {
        bound.map(|bound| {
            bound
                .array
                .select(corners.iter().map(|&corner| bound.element(corner)))
        })
    });
    Mesh {
        vertices: mesh.vertices.select(vertices.clone()),
        uvs: mesh.uvs.map(|uvs| uvs.select(vertices)),
        normals,
        colors,
        primitives,
    }
}
