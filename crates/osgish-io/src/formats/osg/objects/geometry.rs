//! Builds a geometry from the arrays and PrimitiveSets of an `osg::Geometry`.

use std::collections::BTreeMap;
use std::rc::Rc;

use osgish_core::Geometry;

use super::GraphBuilder;
use super::array::Binding;
use super::binding::{BoundArray, with_attributes};
use super::primitive_set::{self, PrimitiveSet};
use super::state::StateSet;
use super::vertex_attribute::VertexAttribute;
use crate::Place;
use crate::error::Result;
use crate::import::Import;
use crate::import::mesh::Mesh;

pub(crate) const ARRAYS_SKIPPED_WARNING: &str =
    "vertex arrays for shaders, fog and extra textures are skipped";

/// The addresses of a geometry's PrimitiveSets and arrays. Drawables with equal keys share one
/// [`Geometry`], and therefore one BVH.
pub(super) type GeometryKey = Vec<Option<usize>>;

/// The fields of an `osg::Geometry`.
#[derive(Default)]
pub(crate) struct GeometryBuilder {
    pub(crate) primitive_sets: Vec<Rc<PrimitiveSet>>,
    pub(crate) vertices: VertexAttribute,
    pub(crate) normals: VertexAttribute,
    pub(crate) colors: VertexAttribute,
    /// The UVs of each texture unit that has any.
    pub(crate) uvs: BTreeMap<u32, VertexAttribute>,
}

/// A geometry, and the origin of its vertices.
#[derive(Clone)]
pub(crate) struct BuiltGeometry {
    pub(super) geometry: Geometry,
    /// The index that each vertex has in the file, if any vertices were dropped or split.
    file_indices: Option<Rc<[u32]>>,
}

/// A drawable's geometry, with the fields that it was built from.
pub(crate) struct StoredGeometry {
    pub(super) fields: GeometryBuilder,
    pub(super) built: BuiltGeometry,
    pub(super) state_set: Option<Rc<StateSet>>,
}

impl StoredGeometry {
    /// Returns the index in the file's vertex array of each of the built geometry's vertices. The
    /// index of a vertex that no primitive uses may be out of range.
    pub(super) fn array_indices(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.built.geometry.vertices().len()).map(|vertex| {
            let file_indices = self.built.file_indices.as_ref();
            let index = file_indices.map_or(vertex, |indices| indices[vertex] as usize);
            match &self.fields.vertices.indices {
                Some(indices) if index < indices.elements.len() => {
                    indices.elements.point(index).x as i64 as usize
                }
                _ => index,
            }
        })
    }
}

impl GeometryBuilder {
    /// Returns the drawable's colour if its colour array has the *overall* binding, in which one
    /// value applies to the whole drawable. Returns white for any other binding, and `None` if
    /// there is no colour array or the overall colour is not finite.
    pub(super) fn array_color(
        &self,
        place: &Place,
        import: &mut Import,
    ) -> Result<Option<[f64; 4]>> {
        let Some(BoundArray { array, binding }) = self.colors.bound_array(place, import)? else {
            return Ok(None);
        };
        let color = match binding {
            Binding::Overall => [0, 1, 2, 3].map(|channel| array.get(0, channel).unwrap_or(1.0)),
            _ => [1.0; 4],
        };
        Ok(color
            .iter()
            .all(|channel| channel.is_finite())
            .then_some(color))
    }

    /// Builds the geometry with the given UVs, or returns an identical geometry built earlier.
    pub(super) fn build(
        &self,
        uvs: Option<&VertexAttribute>,
        place: &Place,
        graph: &mut GraphBuilder<'_>,
    ) -> Result<BuiltGeometry> {
        let import = &mut *graph.import;
        let Some(vertices) = self.vertices.elements(place, import)? else {
            if !self.primitive_sets.is_empty() {
                import.warn(
                    place.clone(),
                    "a geometry with no vertex array is left empty",
                );
            }
            return Ok(BuiltGeometry {
                geometry: Mesh::default().build(place, import)?,
                file_indices: None,
            });
        };
        let normals = self.normals.bound_array(place, import)?;
        // An overall colour goes in the material, so that drawables that differ only in colour can
        // share a geometry.
        let colors = self
            .colors
            .bound_array(place, import)?
            .filter(|colors| colors.binding != Binding::Overall);

        let key = self.key(uvs, [&normals, &colors]);
        if let Some(shared) = key.as_ref().and_then(|key| graph.geometries.get(key)) {
            return Ok(shared.clone());
        }

        let sets = &self.primitive_sets;
        let mesh = Mesh {
            primitives: primitive_set::concatenate(sets, vertices.len(), place, import)?,
            uvs: uvs.map_or(Ok(None), |uvs| uvs.elements(place, import))?,
            vertices,
            ..Mesh::default()
        };
        let (mesh, split) = with_attributes(mesh, sets, [normals, colors]);
        let (geometry, subset) = mesh.build_with_subset(place, import)?;
        let file_indices = match (split, subset) {
            (Some(split), Some(subset)) => {
                Some(subset.iter().map(|&index| split[index as usize]).collect())
            }
            (split, subset) => split.or(subset).map(Rc::from),
        };
        let built = BuiltGeometry {
            geometry,
            file_indices,
        };
        if let Some(key) = key {
            graph.geometries.insert(key, built.clone());
        }
        Ok(built)
    }

    /// Returns the geometry's [`GeometryKey`], or `None` if the geometry's PrimitiveSets cannot be
    /// shared with another drawable.
    ///
    /// Only a PrimitiveSet with a UniqueID can be shared. Such a set has at least two `Rc`s: this
    /// builder's, and one that the reader keeps until the end of the file. A reference count of 1
    /// therefore means that the set cannot be shared. The reader's `Rc` also keeps a shareable set
    /// alive, so the set's address is never reused and is safe to put in a key.
    fn key(
        &self,
        uvs: Option<&VertexAttribute>,
        normals_and_colors: [&Option<BoundArray>; 2],
    ) -> Option<GeometryKey> {
        if Rc::strong_count(self.primitive_sets.first()?) == 1 {
            return None;
        }
        let sets = self
            .primitive_sets
            .iter()
            .map(|set| Some(Rc::as_ptr(set).addr()));
        let vertices_and_uvs = [Some(&self.vertices), uvs]
            .map(|attribute| Some(attribute?.array.as_ref()?.elements.address()));
        let normals_and_colors =
            normals_and_colors.map(|attribute| Some(attribute.as_ref()?.array.address()));
        Some(
            sets.chain(vertices_and_uvs)
                .chain(normals_and_colors)
                .collect(),
        )
    }
}
