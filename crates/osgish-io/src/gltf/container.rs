//! Where a glTF file's bytes are: in the chunks of a GLB, in its JSON, or in files beside it.

use std::borrow::Cow;
use std::io::{self, Read};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use percent_encoding::percent_decode_str;

use super::document::Buffer;
use crate::error::{Fault, Result, quoted};
use crate::import::Import;
use crate::source::{check_size, read_whole};
use crate::{Place, ReadErrorKind};

const HEADER_BYTES: usize = 12;

/// The JSON, and the binary chunk if there is one.
pub(super) fn split(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes, None));
    }
    let part = |at: usize, length: usize| {
        let cut = || {
            Place::Byte(bytes.len() as u64).malformed("the file ends before its last chunk does")
        };
        bytes
            .get(at..)
            .and_then(|rest| rest.get(..length))
            .ok_or_else(cut)
    };
    let number = |at| part(at, 4).map(|b| u32::from_le_bytes([b[0], b[1], b[2], b[3]]) as usize);
    let chunk = |at: usize| Ok::<_, Fault>((part(at + 4, 4)?, part(at + 8, number(at)?)?));

    let (version, length) = (number(4)?, number(8)?);
    if version != 2 {
        return Err(
            Place::Byte(4).unsupported(format!("this is GLB {version}, and only 2 is read"))
        );
    }
    let (b"JSON", json) = chunk(HEADER_BYTES)? else {
        return Err(Place::Byte(HEADER_BYTES as u64).malformed("expected a JSON chunk"));
    };
    let next = HEADER_BYTES + 8 + json.len();
    let second = (next < length).then(|| chunk(next)).transpose()?;
    Ok((
        json,
        second
            .filter(|(kind, _)| kind == b"BIN\0")
            .map(|(_, data)| data),
    ))
}

/// The bytes of a buffer.
pub(super) fn load<'a>(
    buffer: &Buffer,
    place: &Place,
    binary_chunk: Option<&'a [u8]>,
    import: &mut Import,
) -> Result<Cow<'a, [u8]>> {
    let Some(uri) = &buffer.uri else {
        let missing = || place.malformed("it has no uri, and the file has no binary chunk");
        return binary_chunk.map(Cow::Borrowed).ok_or_else(missing);
    };
    if let Some((_, data)) = uri
        .strip_prefix("data:")
        .and_then(|rest| rest.split_once(";base64,"))
    {
        let bytes = STANDARD_PAD_INDIFFERENT.decode(data);
        return bytes
            .map(Cow::Owned)
            .map_err(|error| place.malformed(format!("bad Base64: {error}")));
    }
    if uri.contains(':') {
        return Err(place.unsupported(format!("{} is not a local file", quoted(uri))));
    }
    check_size(buffer.byte_length)?;
    let path = import.locate(&percent_decode_str(uri).decode_utf8_lossy());
    import
        .open(&path)
        .and_then(|file| read_whole(file.take(buffer.byte_length)))
        .map(Cow::Owned)
        .map_err(|error| {
            let error = io::Error::new(
                error.kind(),
                format!("cannot open {}: {error}", quoted(uri)),
            );
            place.fault(ReadErrorKind::Io(error))
        })
}
