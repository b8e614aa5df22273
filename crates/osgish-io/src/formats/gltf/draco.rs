//! Decodes primitives that are compressed with `KHR_draco_mesh_compression`.

use draco_core::{DecodeLimits, DecoderBuffer, ErrorKind, Mesh, MeshDecoder};

use super::Reader;
use super::accessor::ElementFormat;
use super::document::{Draco, get_item};
use super::primitive::AttributeKind;
use crate::error::Result;
use crate::import::mesh::Array;
use crate::{Place, limits};

/// The approximate memory that the decoder's tables use for each face or point.
const BYTES_PER_ELEMENT: u64 = 32;

/// A decoded Draco primitive.
///
/// The vertex and index counts come from the Draco data, because the counts in the primitive's
/// accessors are often slightly wrong.
pub(super) struct DracoMesh<'a> {
    extension: &'a Draco,
    mesh: Mesh,
}

impl Reader<'_> {
    /// Decodes the buffer view that a primitive's Draco extension refers to.
    pub(super) fn decode_draco<'a>(&mut self, extension: &'a Draco) -> Result<DracoMesh<'a>> {
        let place = Place::Item("bufferViews", extension.buffer_view);
        let compressed = self.read_geometry_view(extension.buffer_view)?.bytes;
        let max_bytes = limits::max_inflated_bytes(compressed.len() as u64);
        let limits = DecodeLimits::default()
            .with_max_decoded_bytes(max_bytes)
            .with_max_faces(max_bytes / BYTES_PER_ELEMENT)
            .with_max_points(max_bytes / BYTES_PER_ELEMENT);

        let mut buffer = DecoderBuffer::new(&compressed).with_limits(limits);
        let mut mesh = Mesh::new();
        if let Err(error) = MeshDecoder::new().decode(&mut buffer, &mut mesh) {
            let cause = format!(
                "its Draco data cannot be read: {}",
                error.to_string().escape_debug()
            );
            return Err(match error.kind() {
                ErrorKind::LimitExceeded => place.too_large(cause),
                _ => place.malformed(cause),
            });
        }

        // Every attribute is now in memory, so even the unused ones count towards the limit on
        // decompressed bytes.
        let decoded_bytes = (0..mesh.num_attributes())
            .map(|index| mesh.attribute(index).buffer().data_size())
            .sum();
        self.charge_inflated_bytes(&place, decoded_bytes)?;
        self.import.charge_elements(&place, mesh.num_points())?;
        Ok(DracoMesh { extension, mesh })
    }

    /// Reads a vertex attribute for which [`DracoMesh::has_attribute`] returns `true`.
    ///
    /// The values come from the Draco data. The accessor only gives their type and normalisation.
    pub(super) fn read_draco_attribute(
        &mut self,
        draco: &DracoMesh<'_>,
        name: &str,
        accessor: usize,
        kind: AttributeKind,
    ) -> Result<Array> {
        let (accessor, place) = get_item(&self.document.accessors, "accessors", accessor)?;
        let format = ElementFormat::from_accessor(accessor, kind.accessor_types(), &place)?;
        let attribute = draco
            .mesh
            .attribute_by_unique_id(draco.extension.attributes[name])
            .filter(|attribute| usize::from(attribute.num_components()) == format.component_count)
            .ok_or_else(|| {
                place.malformed("the Draco data has no attribute that matches this accessor")
            })?;

        // Any number of a primitive's joint sets may name the same Draco attribute.
        if kind == AttributeKind::Influence {
            self.import
                .charge_elements(&place, draco.mesh.num_points())?;
        }
        let mut values = attribute.read_f32s(draco.mesh.num_points(), format.component_count);
        for value in &mut values {
            *value = format.dequantize(f64::from(*value)) as f32;
        }
        Ok(kind.convert(format.component_count, values))
    }
}

impl DracoMesh<'_> {
    /// Returns whether the named attribute is stored in the Draco data.
    pub(super) fn has_attribute(&self, name: &str) -> bool {
        self.extension.attributes.contains_key(name)
    }

    /// Returns three vertex indices for each triangle.
    pub(super) fn triangle_indices(&self) -> Vec<u32> {
        self.mesh
            .faces()
            .as_flattened()
            .iter()
            .map(|point| point.0)
            .collect()
    }
}
