//! Decompresses gzipped files, and the compressed part of an `.osgb` file.

use std::io::{self, BufRead, Read};

use flate2::bufread::{GzDecoder, MultiGzDecoder, ZlibDecoder};

use crate::files::{ByteCounter, too_large_io_error};
use crate::limits;

/// The two magic bytes, and the number of the only compression method.
pub(crate) const GZIP_MAGIC: [u8; 3] = [0x1F, 0x8B, 8];

/// Decompresses a whole gzip file, which may have several members.
pub(crate) fn gunzip<R: BufRead>(source: R, byte_counter: &ByteCounter) -> impl Read + use<R> {
    Bounded::new(MultiGzDecoder::new(source), byte_counter)
}

/// Decompresses one stream with either wrapper. OSG calls its compressor zlib, and writes gzip.
pub(crate) fn inflate<'a>(
    mut source: impl BufRead + 'a,
    byte_counter: &ByteCounter,
) -> io::Result<Box<dyn Read + 'a>> {
    Ok(if source.fill_buf()?.first() == GZIP_MAGIC.first() {
        Box::new(Bounded::new(GzDecoder::new(source), byte_counter))
    } else {
        Box::new(Bounded::new(ZlibDecoder::new(source), byte_counter))
    })
}

/// A decoder that fails once it has given more than the file's own size can account for. That is
/// the size on the disk, so compressing twice does not raise the limit.
struct Bounded<R> {
    decoder: R,
    byte_counter: ByteCounter,
    bytes: u64,
}

impl<R> Bounded<R> {
    fn new(decoder: R, byte_counter: &ByteCounter) -> Self {
        Self {
            decoder,
            byte_counter: byte_counter.clone(),
            bytes: 0,
        }
    }
}

impl<R: Read> Read for Bounded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self
            .decoder
            .read(buffer)
            .map_err(|error| match error.kind() {
                io::ErrorKind::InvalidInput | io::ErrorKind::UnexpectedEof => {
                    let cause = "the compressed data is damaged or cut short";
                    io::Error::new(io::ErrorKind::InvalidData, cause)
                }
                _ => error,
            })?;
        self.bytes += count as u64;
        self.byte_counter.add_inflated(count);
        match limits::max_inflated_bytes(self.byte_counter.current_file_bytes()) {
            limit if self.bytes <= limit => Ok(count),
            limit => Err(too_large_io_error(format!(
                "the compressed data unpacks to more than the limit of {} MiB",
                limit >> 20
            ))),
        }
    }
}
