//! Reads and writes the GLB container.
//!
//! A GLB file has a header, a JSON chunk and an optional BIN chunk. The header holds the magic
//! number, the version and the file's length. A chunk starts with the length of its data and a
//! four-byte type, and the data follows. All numbers are little-endian `u32`s.

use std::io::{self, Write};

use super::buffer::SharedBytes;
use crate::Place;
use crate::error::Result;
use crate::files::too_large_io_error;

const MAGIC: &[u8] = b"glTF";
const VERSION: usize = 2;
const JSON_CHUNK_TYPE: &[u8] = b"JSON";
const BIN_CHUNK_TYPE: &[u8] = b"BIN\0";

const FIELD_BYTES: usize = size_of::<u32>();
const VERSION_OFFSET: usize = FIELD_BYTES;
const LENGTH_OFFSET: usize = 2 * FIELD_BYTES;
const HEADER_BYTES: usize = 3 * FIELD_BYTES;
const CHUNK_HEADER_BYTES: usize = 2 * FIELD_BYTES;

/// The alignment of chunks and buffer views, in bytes.
pub(super) const ALIGNMENT: usize = 4;

/// Returns a file's JSON, and its BIN chunk if it has one. A plain `.gltf` file is returned whole
/// as the JSON.
pub(super) fn split_chunks(file: SharedBytes) -> Result<(SharedBytes, Option<SharedBytes>)> {
    if !file.starts_with(MAGIC) {
        return Ok((file, None));
    }

    let version = read_u32(&file, VERSION_OFFSET)?;
    let file_length = read_u32(&file, LENGTH_OFFSET)?;
    if version != VERSION {
        let cause = format!("this is GLB {version}, but only version {VERSION} is supported");
        return Err(Place::Byte(VERSION_OFFSET as u64).unsupported(cause));
    }

    let Some(json) = read_chunk(&file, HEADER_BYTES, JSON_CHUNK_TYPE)? else {
        return Err(Place::Byte(HEADER_BYTES as u64).malformed("expected a JSON chunk"));
    };
    let json_end = HEADER_BYTES + CHUNK_HEADER_BYTES + json.len();
    if json_end >= file_length {
        return Ok((json, None));
    }
    Ok((json, read_chunk(&file, json_end, BIN_CHUNK_TYPE)?))
}

/// Returns the data of the chunk at `offset`, or `None` if the chunk has a different type.
fn read_chunk(file: &SharedBytes, offset: usize, chunk_type: &[u8]) -> Result<Option<SharedBytes>> {
    let length = read_u32(file, offset)?;
    let data = read_bytes(file, offset + CHUNK_HEADER_BYTES, length)?;
    let found_type = read_bytes(file, offset + FIELD_BYTES, FIELD_BYTES)?;
    Ok((*found_type == *chunk_type).then_some(data))
}

fn read_u32(file: &SharedBytes, offset: usize) -> Result<usize> {
    let bytes = read_bytes(file, offset, FIELD_BYTES)?;
    Ok(u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]) as usize)
}

fn read_bytes(file: &SharedBytes, offset: usize, length: usize) -> Result<SharedBytes> {
    file.slice(offset, length).ok_or_else(|| {
        Place::Byte(file.len() as u64).malformed("the file ends before its last chunk does")
    })
}

/// Writes a complete GLB file. The length of `binary` must be a multiple of [`ALIGNMENT`].
pub(super) fn write(mut json: Vec<u8>, binary: &[u8], sink: &mut dyn Write) -> io::Result<()> {
    json.resize(json.len().next_multiple_of(ALIGNMENT), b' ');
    let mut chunks = vec![(JSON_CHUNK_TYPE, &json[..]), (BIN_CHUNK_TYPE, binary)];
    chunks.retain(|(_, data)| !data.is_empty());

    let chunk_bytes: usize = chunks
        .iter()
        .map(|(_, data)| CHUNK_HEADER_BYTES + data.len())
        .sum();
    let file_length = encode_u32(HEADER_BYTES + chunk_bytes)?;
    sink.write_all(&[MAGIC, &encode_u32(VERSION)?, &file_length].concat())?;
    for (chunk_type, data) in chunks {
        sink.write_all(&[&encode_u32(data.len())?, chunk_type].concat())?;
        sink.write_all(data)?;
    }
    Ok(())
}

/// Encodes a header field.
///
/// # Errors
/// If the value does not fit in a `u32`, which means that the file would be too large.
pub(super) fn encode_u32(value: usize) -> io::Result<[u8; FIELD_BYTES]> {
    u32::try_from(value)
        .map(u32::to_le_bytes)
        .map_err(|_| too_large_io_error("a GLB file holds at most 4 GiB".into()))
}
