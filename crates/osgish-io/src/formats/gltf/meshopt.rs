//! Decodes buffer views compressed with `EXT_meshopt_compression` or `KHR_meshopt_compression`.

use meshoptimizer_rs::{Error, Limits, Workspace, codec};
use serde::Deserialize;

/// The extension object of a buffer view: the location and encoding of its compressed data.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Compression {
    pub(super) buffer: usize,
    #[serde(default)]
    pub(super) byte_offset: usize,
    pub(super) byte_length: usize,
    byte_stride: usize,
    count: usize,
    mode: Mode,
    filter: Option<Filter>,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

impl Compression {
    /// Returns the size of the decoded data in bytes.
    pub(super) fn decoded_size(&self) -> usize {
        self.count.saturating_mul(self.byte_stride)
    }

    /// Decodes the compressed data.
    ///
    /// The decoder's limits are disabled, so the caller must first check
    /// [`decoded_size`](Self::decoded_size) against this crate's limit on decompressed bytes.
    pub(super) fn decode(&self, compressed: &[u8]) -> Result<Vec<u8>, Error> {
        let workspace = &mut Workspace::new(Limits {
            max_bytes: usize::MAX,
            max_work: u64::MAX,
        });
        let decode = match self.mode {
            Mode::Attributes => codec::decode_vertex_buffer,
            Mode::Triangles => codec::decode_index_buffer,
            Mode::Indices => codec::decode_index_sequence,
        };
        let mut bytes = decode(self.count, self.byte_stride, compressed, workspace)?;

        let filter = match self.filter {
            None | Some(Filter::None) => return Ok(bytes),
            Some(Filter::Octahedral) => codec::decode_filter_oct,
            Some(Filter::Quaternion) => codec::decode_filter_quat,
            Some(Filter::Exponential) => codec::decode_filter_exp,
            Some(Filter::Color) => codec::decode_filter_color,
        };
        filter(&mut bytes, self.count, self.byte_stride, workspace)?;
        Ok(bytes)
    }
}
