//! Decodes one band of a TIFF image.

use std::io::Cursor;

use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff_reader::{ByteOrder, Ifd, OpenOptions, TiffError, TiffFile};

use super::layout::Size;
use crate::error::{ParseError, Result};
use crate::{Place, limits};

const UNSIGNED: u16 = 1;
const SIGNED: u16 = 2;
const FLOAT: u16 = 3;

const LERC: u16 = 34887;

/// Rows are decoded in runs of at least this many cells, so that memory is taken only as data comes.
const CELLS_PER_READ: usize = 1 << 16;

/// The farthest that rounding to 16 bits moves a number, as a share of it.
const F16_ROUNDING: f64 = 1.0 / 2048.0;

const MAX_MESSAGE_LENGTH: usize = 200;

pub(super) fn open(file: Vec<u8>) -> Result<TiffFile> {
    let mut options = OpenOptions {
        // Each strip or tile is decoded once.
        block_cache_bytes: 0,
        decode_output_bytes: limits::max_inflated_bytes(file.len() as u64) as usize,
        ..OpenOptions::default()
    };
    // Tags can share their values, so a small file could otherwise fill the memory with them.
    options.parse_budgets.max_metadata_value_bytes = file.len().saturating_mul(4);
    Ok(TiffFile::from_bytes_with_options(file, options)?)
}

/// The type of an image's samples.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct SampleType {
    format: u16,
    bits: u16,
}

impl SampleType {
    const F16: Self = Self {
        format: FLOAT,
        bits: 16,
    };

    pub(super) fn from_ifd(image: &Ifd) -> Result<Self> {
        Ok(Self {
            format: image.sample_format()?.first().copied().unwrap_or(UNSIGNED),
            bits: image.bits_per_sample()?.first().copied().unwrap_or(1),
        })
    }

    /// Returns the bytes of a decoded sample. One of an odd number of bits is widened.
    pub(super) fn bytes(self) -> usize {
        usize::from(self.bits.div_ceil(8)).next_power_of_two()
    }

    /// Returns whether a sample is the no-data value, which files give as text with more digits.
    #[inline]
    pub(super) fn matches(self, sample: f64, no_data: f64) -> bool {
        match (self.format, self.bits) {
            (FLOAT, 16) => (sample - no_data).abs() <= no_data.abs().min(f64::MAX) * F16_ROUNDING,
            (FLOAT, 32) => sample == f64::from(no_data as f32),
            _ => sample == no_data,
        }
    }

    fn decode(self, bytes: &[u8], samples: &mut Vec<f64>) -> Result<()> {
        macro_rules! decode {
            ($type:ty) => {{
                let numbers = bytes.as_chunks().0.iter();
                samples.extend(numbers.map(|&number| <$type>::from_ne_bytes(number) as f64));
            }};
        }
        match (self.format, self.bytes()) {
            (FLOAT, 4) => decode!(f32),
            (FLOAT, 8) => decode!(f64),
            (SIGNED, 1) => decode!(i8),
            (SIGNED, 2) => decode!(i16),
            (SIGNED, 4) => decode!(i32),
            (SIGNED, 8) => decode!(i64),
            (_, 1) => decode!(u8),
            (_, 2) => decode!(u16),
            (_, 4) => decode!(u32),
            (_, 8) => decode!(u64),
            _ => {
                let cause = format!("samples of {} bits are not read", self.bits);
                return Err(Place::File.unsupported(cause));
            }
        }
        Ok(())
    }
}

/// Returns the columns and rows of an image's strips or tiles.
pub(super) fn block_size(image: &Ifd) -> [usize; 2] {
    let columns = image.tile_width().unwrap_or(image.width());
    let rows = image
        .tile_height()
        .unwrap_or(image.rows_per_strip().min(image.height()));
    [columns, rows].map(|count| count.max(1) as usize)
}

/// Returns what all the strips or tiles unpack to, with their padding.
pub(super) fn unpacked_bytes(image: &Ifd) -> Result<u64> {
    let [block_columns, block_rows] = block_size(image).map(|count| count as u64);
    let factors = [
        u64::from(image.width()).next_multiple_of(block_columns),
        u64::from(image.height()).next_multiple_of(block_rows),
        image.samples_per_pixel().into(),
        SampleType::from_ifd(image)?.bytes() as u64,
    ];
    Ok(factors.into_iter().fold(1, u64::saturating_mul))
}

/// Returns a band's samples, row by row. A strip or tile of no bytes is 0.
pub(super) fn read(tiff: &TiffFile, image: &Ifd, band: usize) -> Result<Vec<f64>> {
    let mut all = Vec::new();
    for_each_run(tiff, image, band, |samples| all.extend_from_slice(samples))?;
    Ok(all)
}

/// Calls `mask` with the index of each cell that is 0 in a band.
pub(super) fn for_each_masked(
    tiff: &TiffFile,
    image: &Ifd,
    band: usize,
    size: Size,
    mut mask: impl FnMut(usize),
) -> Result<()> {
    if [image.width(), image.height()].map(|count| count as usize) != [size.columns, size.rows] {
        return Err(Place::File.malformed("the mask has another size than the grid"));
    }
    let file_bytes = tiff.source().len();
    if unpacked_bytes(image)? > limits::max_inflated_bytes(file_bytes).max(2 * size.cells() as u64)
    {
        return Err(Place::File.too_large("the mask unpacks to far more than the grid"));
    }
    let mut cell = 0;
    for_each_run(tiff, image, band, |samples| {
        for &sample in samples {
            if sample == 0.0 {
                mask(cell);
            }
            cell += 1;
        }
    })
}

/// Calls `take` with the samples of one run of whole rows after another.
fn for_each_run(
    tiff: &TiffFile,
    image: &Ifd,
    band: usize,
    mut take: impl FnMut(&[f64]),
) -> Result<()> {
    let sample_type = SampleType::from_ifd(image)?;
    if sample_type == SampleType::F16 && std::ptr::eq(image, tiff.ifd(0)?) {
        take(&read_half_floats(tiff, image, band)?);
        return Ok(());
    }
    // GDAL swaps the bytes before it encodes them, which the decoder does not undo.
    if image.compression() == LERC
        && tiff.byte_order() == ByteOrder::BigEndian
        && sample_type.bytes() > 1
    {
        return Err(Place::File.unsupported("LERC in a big-endian TIFF is not read"));
    }
    let columns = image.width() as usize;
    let rows = image.height() as usize;
    let run = CELLS_PER_READ
        .div_ceil(columns)
        .next_multiple_of(block_size(image)[1]);
    let mut samples = Vec::new();
    for top in (0..rows).step_by(run) {
        let count = run.min(rows - top);
        let bytes = tiff.read_band_window_bytes_from_ifd(image, band, top, 0, count, columns)?;
        samples.clear();
        sample_type.decode(&bytes, &mut samples)?;
        if samples.len() != count * columns {
            let cause = format!("samples of {} bits are not read", sample_type.bits);
            return Err(Place::File.unsupported(cause));
        }
        take(&samples);
    }
    Ok(())
}

/// Decodes the first image with the crate tiff. tiff-reader's own feature for 16-bit floats needs a
/// version of half that wgpu rules out.
fn read_half_floats(tiff: &TiffFile, image: &Ifd, band: usize) -> Result<Vec<f64>> {
    let damaged = |error: tiff::TiffError| Place::File.malformed(message(DAMAGED, &error));
    let bands = usize::from(image.samples_per_pixel());
    if band > 0 && image.planar_configuration() != 1 {
        return Err(Place::File.unsupported("an alpha plane of 16-bit floats is not read"));
    }
    let stride = if image.planar_configuration() == 1 {
        bands
    } else {
        1
    };
    let mut limits = Limits::default();
    limits.decoding_buffer_size = limits::max_inflated_bytes(tiff.source().len()) as usize;
    limits.intermediate_buffer_size = limits.decoding_buffer_size;
    let file = Cursor::new(tiff.raw_bytes().unwrap_or_default());
    let mut decoder = Decoder::new(file).map_err(damaged)?.with_limits(limits);

    let [columns, rows] = [image.width(), image.height()].map(|count| count as usize);
    let [block_columns, block_rows] = block_size(image);
    let mut all = vec![0.0; columns * rows];
    let mut block = DecodingResult::F16(Vec::new());
    for (index, [left, top]) in stored_blocks(image) {
        // With its padding: the decoder loses its way in LZW if it has to skip that row by row.
        let row_bytes = block_columns * stride * 2;
        decoder
            .read_chunk_to_buffer(&mut block, index as u32, row_bytes)
            .map_err(damaged)?;
        let DecodingResult::F16(samples) = &block else {
            return Err(Place::File.malformed(DAMAGED));
        };
        for (row, samples) in
            (top..rows.min(top + block_rows)).zip(samples.chunks(block_columns * stride))
        {
            let cells = &mut all[row * columns..][left..columns.min(left + block_columns)];
            for (cell, &sample) in cells
                .iter_mut()
                .zip(samples.iter().skip(band).step_by(stride))
            {
                *cell = sample.into();
            }
        }
    }
    Ok(all)
}

/// Returns the first column and row of each strip or tile of the first band, and whether the file
/// has any bytes for it. GDAL leaves out those of a sparse file that have no data.
pub(super) fn blocks(image: &Ifd) -> impl Iterator<Item = ([usize; 2], bool)> {
    let [block_columns, block_rows] = block_size(image);
    let lefts = (0..image.width() as usize).step_by(block_columns);
    let tops = (0..image.height() as usize).step_by(block_rows);
    let corners = tops.flat_map(move |top| lefts.clone().map(move |left| [left, top]));
    let lengths = image
        .tile_byte_counts()
        .or_else(|| image.strip_byte_counts());
    let is_stored = lengths.into_iter().flatten().map(|length| length > 0);
    corners.zip(is_stored.chain(std::iter::repeat(true)))
}

fn stored_blocks(image: &Ifd) -> impl Iterator<Item = (usize, [usize; 2])> {
    let blocks = blocks(image).enumerate();
    blocks.filter_map(|(index, (corner, is_stored))| is_stored.then_some((index, corner)))
}

const DAMAGED: &str = "the TIFF is damaged or cut short";

fn message(summary: &str, error: &dyn std::error::Error) -> String {
    let detail = error.to_string();
    let detail: String = detail.escape_debug().take(MAX_MESSAGE_LENGTH).collect();
    format!("{summary}: {detail}")
}

impl From<TiffError> for ParseError {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::DecodeOutputTooLarge { .. }
            | TiffError::DecodeOutputAllocationFailed { .. } => {
                Place::File.too_large(message("the TIFF is too large", &error))
            }
            TiffError::UnsupportedVersion(_)
            | TiffError::UnsupportedCompression(_)
            | TiffError::UnsupportedPredictor(_)
            | TiffError::UnsupportedPlanarConfiguration(_)
            | TiffError::UnsupportedBitsPerSample(_)
            | TiffError::UnsupportedSampleFormat(_) => {
                Place::File.unsupported(message("this kind of TIFF is not read", &error))
            }
            _ => Place::File.malformed(message(DAMAGED, &error)),
        }
    }
}
