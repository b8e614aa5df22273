//! Decompresses gzipped files, and the compressed part of an `.osgb` file.

use std::io::{self, BufRead, Read};

use flate2::bufread::{GzDecoder, MultiGzDecoder, ZlibDecoder};

use crate::files::{ByteCounter, too_large_io_error};
use crate::limits;

/// The start of a gzip file: two magic bytes, then 8 for deflate, gzip's only compression method.
pub(crate) const GZIP_MAGIC: [u8; 3] = [0x1F, 0x8B, 8];

/// Decompresses a whole gzip file, which may be several gzip streams ("members") joined together.
pub(crate) fn gunzip<R: BufRead>(source: R, byte_counter: &ByteCounter) -> impl Read + use<R> {
    LimitedDecoder::new(MultiGzDecoder::new(source), byte_counter)
}

/// Decompresses one deflate stream that has a gzip or a zlib header.
///
/// Both headers are accepted because the compressor that OSG calls "zlib" writes gzip.
pub(crate) fn inflate<'a>(
    mut source: impl BufRead + 'a,
    byte_counter: &ByteCounter,
) -> io::Result<Box<dyn Read + 'a>> {
    Ok(if source.fill_buf()?.first() == GZIP_MAGIC.first() {
        Box::new(LimitedDecoder::new(GzDecoder::new(source), byte_counter))
    } else {
        Box::new(LimitedDecoder::new(ZlibDecoder::new(source), byte_counter))
    })
}

/// A decoder that fails once its output exceeds [`limits::max_inflated_bytes`].
///
/// The limit grows with the number of raw bytes read from the file, before any decompression. It
/// does not depend on the size of this decoder's input, which may be another decoder's output. A
/// file therefore cannot raise the limit by nesting one compressed stream in another.
struct LimitedDecoder<R> {
    decoder: R,
    byte_counter: ByteCounter,
    inflated_bytes: u64,
}

impl<R> LimitedDecoder<R> {
    fn new(decoder: R, byte_counter: &ByteCounter) -> Self {
        Self {
            decoder,
            byte_counter: byte_counter.clone(),
            inflated_bytes: 0,
        }
    }
}

impl<R: Read> Read for LimitedDecoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer).map_err(translate_decoder_error)?;
        self.inflated_bytes += count as u64;
        self.byte_counter.add_inflated(count);

        let limit = limits::max_inflated_bytes(self.byte_counter.current_file_bytes());
        if self.inflated_bytes > limit {
            return Err(too_large_io_error(format!(
                "the compressed data unpacks to more than the limit of {} MiB",
                limit >> 20
            )));
        }
        Ok(count)
    }
}

/// Converts flate2's errors for corrupt data to `InvalidData`, which is reported as a damaged file.
fn translate_decoder_error(error: io::Error) -> io::Error {
    match error.kind() {
        io::ErrorKind::InvalidInput | io::ErrorKind::UnexpectedEof => {
            let cause = "the compressed data is damaged or cut short";
            io::Error::new(io::ErrorKind::InvalidData, cause)
        }
        _ => error,
    }
}
