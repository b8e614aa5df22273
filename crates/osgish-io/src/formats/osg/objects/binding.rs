//! Converts normals and colours from any of OSG's bindings to one value per vertex.
//!
//! A *binding* says what each element of an array applies to: a vertex, a primitive, a PrimitiveSet
//! or the whole geometry.

use std::collections::HashMap;
use std::rc::Rc;

use super::array::Binding;
use super::primitive_set::PrimitiveSet;
use crate::import::mesh::{Array, Mesh, Primitives};

/// An array of normals or colours, with its binding.
pub(super) struct BoundArray {
    pub(super) array: Array,
    pub(super) binding: Binding,
}

/// One use of a vertex by a primitive. All three fields are indices within the geometry.
#[derive(Clone, Copy)]
struct Corner {
    vertex: usize,
    primitive_set: usize,
    primitive: usize,
}

impl BoundArray {
    /// Returns whether two primitives can give the same vertex different values.
    fn varies_by_primitive(&self) -> bool {
        matches!(
            self.binding,
            Binding::PerPrimitiveSet | Binding::PerPrimitive
        )
    }

    /// Returns one element per vertex. The array must not vary by primitive.
    fn into_per_vertex(self, vertex_count: usize) -> Array {
        match self.binding {
            Binding::Overall => self.array.repeat_first(vertex_count),
            _ => self.array,
        }
    }

    /// Returns the index of the element that applies to a corner.
    fn element_index(&self, corner: Corner) -> usize {
        match self.binding {
            Binding::Overall => 0,
            Binding::PerVertex | Binding::Off => corner.vertex,
            Binding::PerPrimitiveSet => corner.primitive_set,
            Binding::PerPrimitive => corner.primitive,
        }
    }
}

/// Adds `[normals, colors]` to a mesh whose primitives were made from `sets`.
///
/// If vertices have to be split, also returns the original index of each new vertex.
pub(super) fn with_attributes(
    mesh: Mesh,
    sets: &[Rc<PrimitiveSet>],
    attributes: [Option<BoundArray>; 2],
) -> (Mesh, Option<Vec<u32>>) {
    if attributes
        .iter()
        .flatten()
        .any(BoundArray::varies_by_primitive)
    {
        let (mesh, old_indices) = with_split_vertices(mesh, sets, attributes);
        return (mesh, Some(old_indices));
    }
    let vertex_count = mesh.vertices.len();
    let [normals, colors] =
        attributes.map(|attribute| Some(attribute?.into_per_vertex(vertex_count)));
    let mesh = Mesh {
        normals,
        colors,
        ..mesh
    };
    (mesh, None)
}

/// Rebuilds the mesh with one vertex for each combination of position, normal and colour in use.
fn with_split_vertices(
    mesh: Mesh,
    sets: &[Rc<PrimitiveSet>],
    attributes: [Option<BoundArray>; 2],
) -> (Mesh, Vec<u32>) {
    // For each new vertex, the first corner that uses the vertex.
    let mut corners: Vec<Corner> = Vec::new();
    let mut new_indices = HashMap::new();
    let mut new_index = |corner: Corner| {
        let elements = attributes
            .each_ref()
            .map(|attribute| Some(attribute.as_ref()?.element_index(corner)));
        *new_indices
            .entry((corner.vertex, elements))
            .or_insert_with(|| {
                corners.push(corner);
                corners.len() as u32 - 1
            })
    };

    // Renumber the vertices of every primitive.
    let mut primitives = Primitives::default();
    let mut first_primitive = 0;
    for (set_index, set) in sets.iter().enumerate() {
        for (mode, run) in set.runs(mesh.vertices.len()) {
            let primitive_size = set.vertices_per_primitive().unwrap_or(run.len().max(1));
            let indices = run.iter().enumerate().map(|(position, &vertex)| {
                new_index(Corner {
                    vertex: vertex as usize,
                    primitive_set: set_index,
                    primitive: first_primitive + position / primitive_size,
                })
            });
            primitives.push(mode, indices);
            first_primitive += run.len() / primitive_size;
        }
    }

    // Gather the attributes of the new vertices.
    let old_indices = corners.iter().map(|corner| corner.vertex);
    let [normals, colors] = attributes.map(|attribute| {
        let attribute = attribute?;
        let elements = corners
            .iter()
            .map(|&corner| attribute.element_index(corner));
        Some(attribute.array.select(elements))
    });
    let mesh = Mesh {
        vertices: mesh.vertices.select(old_indices.clone()),
        uvs: mesh.uvs.map(|uvs| uvs.select(old_indices.clone())),
        normals,
        colors,
        primitives,
    };
    (mesh, old_indices.map(|index| index as u32).collect())
}
