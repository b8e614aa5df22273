//! Storage for a geometry's per-vertex normals, UVs and colours.

use std::sync::Arc;

use crate::error::GeometryError;

/// The optional per-vertex arrays of a geometry. They only affect shading, so `f32` is precise
/// enough.
#[derive(Clone, Debug, Default)]
pub(super) struct Attributes {
    pub(super) normals: Attribute<3>,
    pub(super) uvs: Attribute<2>,
    pub(super) colors: Attribute<4>,
}

/// An optional flat array with `N` numbers for each vertex.
#[derive(Clone, Debug, Default)]
pub(super) struct Attribute<const N: usize>(pub(super) Option<Arc<Vec<f32>>>);

impl Attributes {
    /// Checks that each array that is present has exactly one finite value for each vertex.
    pub(super) fn check(&self, vertex_count: usize) -> Result<(), GeometryError> {
        self.normals.check("normals", vertex_count)?;
        self.uvs.check("UVs", vertex_count)?;
        self.colors.check("colours", vertex_count)
    }
}

impl<const N: usize> Attribute<N> {
    pub(super) fn new(values: impl IntoIterator<Item = [f64; N]>) -> Self {
        let to_f32 = |value: [f64; N]| value.map(|x| x as f32);
        let values: Vec<[f32; N]> = values.into_iter().map(to_f32).collect();
        Self(Some(values.into_flattened().into()))
    }

    pub(super) fn get(&self, vertex: u32) -> Option<[f64; N]> {
        Some(self.values()?.get(vertex as usize)?.map(f64::from))
    }

    /// Replaces some vertices' values, if the array is present. A shared array is copied first.
    pub(super) fn set(&mut self, changes: Vec<(u32, [f64; N])>) {
        if let Some(numbers) = &mut self.0 {
            let (values, _) = Arc::make_mut(numbers).as_chunks_mut();
            for (vertex, value) in changes {
                values[vertex as usize] = value.map(|x| x as f32);
            }
        }
    }

    fn values(&self) -> Option<&[[f32; N]]> {
        Some(self.0.as_ref()?.as_chunks().0)
    }

    pub(super) fn check(
        &self,
        attribute: &'static str,
        vertex_count: usize,
    ) -> Result<(), GeometryError> {
        let Some(values) = self.values() else {
            return Ok(());
        };
        let is_finite = |value: &&[f32; N]| value.iter().all(|x| x.is_finite());
        let finite_count = values.iter().take_while(is_finite).count();
        if finite_count == vertex_count && values.len() == vertex_count {
            return Ok(());
        }
        let index = finite_count.min(vertex_count);
        Err(GeometryError::BadAttribute { attribute, index })
    }
}
