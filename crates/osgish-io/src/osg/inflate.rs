//! The compressed part of an `.osgb` file.

use std::io::{self, BufRead, BufReader, Read};

use flate2::read::{GzDecoder, ZlibDecoder};

use crate::limits;
use crate::source::{BUFFER_BYTES, Meter, Source, too_large};

const GZIP_MAGIC: u8 = 0x1F;

/// OSG calls it zlib, and writes gzip.
pub(super) fn inflated<'a>(
    mut source: Box<Source<'a>>,
    meter: &Meter,
) -> io::Result<Box<Source<'a>>> {
    let packed = Meter::default();
    let decoder: Box<dyn Read> = match source.fill_buf()? {
        [GZIP_MAGIC, ..] => Box::new(GzDecoder::new(packed.watch(source))),
        _ => Box::new(ZlibDecoder::new(packed.watch(source))),
    };
    let bounded = Bounded {
        decoder: meter.watch(decoder),
        packed,
        bytes: 0,
    };
    Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, bounded)))
}

/// Fails once a decoder has given more than what it has taken can account for.
struct Bounded<R> {
    decoder: R,
    packed: Meter,
    bytes: u64,
}

impl<R: Read> Read for Bounded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer)?;
        self.bytes += count as u64;
        match limits::inflated_bytes(self.packed.bytes()) {
            limit if self.bytes <= limit => Ok(count),
            limit => Err(too_large(format!(
                "the compressed data unpacks to more than the limit of {} MiB",
                limit >> 20
            ))),
        }
    }
}
