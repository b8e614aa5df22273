//! Primitives that are packed by `KHR_draco_mesh_compression`.

use draco_core::{DecodeLimits, DecoderBuffer, ErrorKind, Mesh, MeshDecoder};

use super::Reader;
use super::accessor::Layout;
use super::document::{Draco, item};
use super::primitive::Role;
use crate::error::Result;
use crate::import::mesh::Array;
use crate::{Place, limits};

/// About what the decoder's tables take for each face or point.
const BYTES_PER_ELEMENT: u64 = 32;

/// Its own counts hold, since those of the accessors are often a little off.
pub(super) struct Unpacked<'a> {
    draco: &'a Draco,
    mesh: Mesh,
}

impl Reader<'_> {
    pub(super) fn unpack_draco<'a>(&mut self, draco: &'a Draco) -> Result<Unpacked<'a>> {
        let place = Place::Item("bufferViews", draco.buffer_view);
        let (packed, _) = self.view(draco.buffer_view)?;
        let most = limits::max_inflated_bytes(packed.len() as u64);
        let limits = DecodeLimits::default()
            .with_max_decoded_bytes(most)
            .with_max_faces(most / BYTES_PER_ELEMENT)
            .with_max_points(most / BYTES_PER_ELEMENT);
        let (mut stream, mut mesh) = (DecoderBuffer::new(&packed).with_limits(limits), Mesh::new());
        if let Err(error) = MeshDecoder::new().decode(&mut stream, &mut mesh) {
            let cause = format!(
                "its Draco data is not read: {}",
                error.to_string().escape_debug()
            );
            return Err(match error.kind() {
                ErrorKind::LimitExceeded => place.too_large(cause),
                _ => place.malformed(cause),
            });
        }
        // Attributes that are never used have been unpacked too.
        let sizes = (0..mesh.num_attributes()).map(|at| mesh.attribute(at).buffer().data_size());
        self.inflate(&place, sizes.sum())?;
        self.import.charge_elements(&place, mesh.num_points())?;
        Ok(Unpacked { draco, mesh })
    }

    /// An attribute that [is in](Unpacked::holds) the stream. Its accessor says what it means.
    pub(super) fn draco_array(
        &self,
        Unpacked { draco, mesh }: &Unpacked<'_>,
        name: &str,
        accessor: usize,
        role: Role,
    ) -> Result<Array> {
        let (accessor, place) = item(&self.document.accessors, "accessors", accessor)?;
        let layout = Layout::of(accessor, role.shapes(), &place)?;
        let attribute = (mesh.attribute_by_unique_id(draco.attributes[name]))
            .filter(|attribute| usize::from(attribute.num_components()) == layout.width)
            .ok_or_else(|| place.malformed("the Draco data has no attribute to match it"))?;
        let mut numbers = attribute.read_f32s(mesh.num_points(), layout.width);
        for number in &mut numbers {
            *number = layout.meaning((*number).into()) as f32;
        }
        Ok(role.array(layout.width, numbers))
    }
}

impl Unpacked<'_> {
    pub(super) fn holds(&self, attribute: &str) -> bool {
        self.draco.attributes.contains_key(attribute)
    }

    pub(super) fn corners(&self) -> Vec<u32> {
        let corners = self.mesh.faces().as_flattened();
        corners.iter().map(|point| point.0).collect()
    }
}
