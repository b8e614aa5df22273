//! The chunks of a GLB file.

use std::io::{self, Write};

use super::buffer::Bytes;
use crate::Place;
use crate::error::{ParseError, Result};
use crate::files::too_large_io_error;

const MAGIC: &[u8] = b"glTF";
const VERSION: usize = 2;
const JSON: &[u8] = b"JSON";
const BINARY: &[u8] = b"BIN\0";
const HEADER_BYTES: usize = 12;
const CHUNK_HEADER_BYTES: usize = 8;

/// Chunks, and the buffer views in them, start at multiples of this.
pub(super) const ALIGNMENT: usize = 4;

/// The JSON, and the binary chunk if there is one.
pub(super) fn split(file: Bytes) -> Result<(Bytes, Option<Bytes>)> {
    if !file.starts_with(MAGIC) {
        return Ok((file, None));
    }
    let cut =
        || Place::Byte(file.len() as u64).malformed("the file ends before its last chunk does");
    let part = |at, length| file.part(at, length).ok_or_else(cut);
    let number = |at| part(at, 4).map(|b| u32::from_le_bytes([b[0], b[1], b[2], b[3]]) as usize);
    let chunk = |at: usize, kind: &[u8]| {
        let data = part(at + CHUNK_HEADER_BYTES, number(at)?)?;
        Ok::<_, ParseError>((*part(at + 4, 4)? == *kind).then_some(data))
    };

    let (version, length) = (number(4)?, number(8)?);
    if version != VERSION {
        let cause = format!("this is GLB {version}, and only {VERSION} is read");
        return Err(Place::Byte(4).unsupported(cause));
    }
    let no_json = || Place::Byte(HEADER_BYTES as u64).malformed("expected a JSON chunk");
    let json = chunk(HEADER_BYTES, JSON)?.ok_or_else(no_json)?;
    let next = HEADER_BYTES + CHUNK_HEADER_BYTES + json.len();
    let binary = (next < length).then(|| chunk(next, BINARY)).transpose()?;
    Ok((json, binary.flatten()))
}

/// Writes a whole file. `binary` is aligned already.
pub(super) fn join(mut json: Vec<u8>, binary: &[u8], sink: &mut dyn Write) -> io::Result<()> {
    json.resize(json.len().next_multiple_of(ALIGNMENT), b' ');
    let chunks = [(JSON, &json[..]), (BINARY, binary)];
    let chunks = chunks.iter().filter(|(_, data)| !data.is_empty());
    let sizes = (chunks.clone()).map(|(_, data)| CHUNK_HEADER_BYTES + data.len());
    let length = size_field(HEADER_BYTES + sizes.sum::<usize>())?;
    sink.write_all(&[MAGIC, &size_field(VERSION)?, &length].concat())?;
    for (kind, data) in chunks {
        sink.write_all(&[&size_field(data.len())?, *kind].concat())?;
        sink.write_all(data)?;
    }
    Ok(())
}

pub(super) fn size_field(bytes: usize) -> io::Result<[u8; 4]> {
    let field = u32::try_from(bytes).map(u32::to_le_bytes);
    field.map_err(|_| too_large_io_error("a GLB file holds at most 4 GiB".into()))
}
