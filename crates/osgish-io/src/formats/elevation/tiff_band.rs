//! Decodes one band (channel) of a TIFF image into `f64` samples.
//!
//! A TIFF stores its pixels in strips or in tiles. Like GDAL, this module calls both *blocks*.

use std::io::Cursor;
use std::{iter, ptr};

use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff_reader::{ByteOrder, Ifd, OpenOptions, TiffError, TiffFile};

use super::NO_DATA;
use super::size::GridSize;
use crate::Place;
use crate::error::{ParseError, Result};
use crate::limits::max_inflated_bytes;

// Values of the `SampleFormat` tag.
const FORMAT_UNSIGNED: u16 = 1;
const FORMAT_SIGNED: u16 = 2;
const FORMAT_FLOAT: u16 = 3;

const COMPRESSION_LERC: u16 = 34887;

/// The `PlanarConfiguration` in which all the bands of a pixel are stored together.
const PLANAR_INTERLEAVED: u16 = 1;

/// The minimum number of cells in a batch of rows. Rows are decoded one batch at a time, so memory
/// grows only as data is decoded, even if a damaged header claims a huge image.
const MIN_CELLS_PER_BATCH: usize = 1 << 16;

/// The largest relative error from rounding a number to a 16-bit float.
const MAX_F16_RELATIVE_ERROR: f64 = 1.0 / 2048.0;

/// The most characters of a decoder's error that are quoted in a message.
const MAX_ERROR_DETAIL_CHARS: usize = 200;

const DAMAGED_MESSAGE: &str = "the TIFF is damaged or cut short";

/// Parses a TIFF's image file directories (IFDs), each of which lists the tags of one image. The
/// memory limits depend on the file's size.
pub(super) fn open(file: Vec<u8>) -> Result<TiffFile> {
    let mut options = OpenOptions {
        // Each block is decoded only once, so a cache would not help.
        block_cache_bytes: 0,
        decode_output_bytes: max_inflated_bytes(file.len() as u64) as usize,
        ..OpenOptions::default()
    };
    // Many tags can point to the same bytes, so without a limit a small file could exhaust memory.
    options.parse_budgets.max_metadata_value_bytes = file.len().saturating_mul(4);
    Ok(TiffFile::from_bytes_with_options(file, options)?)
}

/// The number format and bit width of an image's samples.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct SampleType {
    format: u16,
    bits: u16,
}

impl SampleType {
    const F16: Self = Self {
        format: FORMAT_FLOAT,
        bits: 16,
    };

    pub(super) fn from_ifd(image: &Ifd) -> Result<Self> {
        Ok(Self {
            format: image
                .sample_format()?
                .first()
                .copied()
                .unwrap_or(FORMAT_UNSIGNED),
            bits: image.bits_per_sample()?.first().copied().unwrap_or(1),
        })
    }

    /// Returns whether a sample equals the no-data value, which marks cells that have no height.
    ///
    /// Files store the no-data value as text, which can be more precise than the samples. So floats
    /// are compared at the samples' precision.
    #[inline]
    pub(super) fn is_no_data(self, sample: f64, no_data: f64) -> bool {
        match (self.format, self.bits) {
            (FORMAT_FLOAT, 16) => {
                (sample - no_data).abs() <= no_data.abs().min(f64::MAX) * MAX_F16_RELATIVE_ERROR
            }
            (FORMAT_FLOAT, 32) => sample == f64::from(no_data as f32),
            _ => sample == no_data,
        }
    }

    /// Returns the size of a decoded sample. The decoder widens each sample to a whole integer
    /// type, so a 12-bit sample takes 2 bytes and a 24-bit sample takes 4.
    fn decoded_bytes(self) -> usize {
        usize::from(self.bits.div_ceil(8)).next_power_of_two()
    }

    /// Converts native-endian samples to `f64`, and appends them to `samples`.
    fn append_as_f64(self, bytes: &[u8], samples: &mut Vec<f64>) -> Result<()> {
        macro_rules! append {
            ($type:ty) => {{
                let (chunks, _) = bytes.as_chunks();
                samples.extend(
                    chunks
                        .iter()
                        .map(|&chunk| <$type>::from_ne_bytes(chunk) as f64),
                );
            }};
        }
        match (self.format, self.decoded_bytes()) {
            (FORMAT_FLOAT, 4) => append!(f32),
            (FORMAT_FLOAT, 8) => append!(f64),
            (FORMAT_SIGNED, 1) => append!(i8),
            (FORMAT_SIGNED, 2) => append!(i16),
            (FORMAT_SIGNED, 4) => append!(i32),
            (FORMAT_SIGNED, 8) => append!(i64),
            (_, 1) => append!(u8),
            (_, 2) => append!(u16),
            (_, 4) => append!(u32),
            (_, 8) => append!(u64),
            _ => return Err(self.unsupported_error()),
        }
        Ok(())
    }

    fn unsupported_error(self) -> ParseError {
        Place::File.unsupported(format!("samples of {} bits are not supported", self.bits))
    }
}

/// One strip or tile of an image's first band.
pub(super) struct Block {
    /// The image column in which the block starts.
    pub(super) left: usize,
    /// The image row in which the block starts.
    pub(super) top: usize,
    /// Whether the file stores no bytes for the block. GDAL omits empty blocks from a sparse file.
    pub(super) is_sparse: bool,
}

/// Returns the blocks of an image's first band, row by row.
pub(super) fn blocks(image: &Ifd) -> impl Iterator<Item = Block> {
    let [block_columns, block_rows] = block_size(image);
    let lefts = (0..image.width() as usize).step_by(block_columns);
    let tops = (0..image.height() as usize).step_by(block_rows);
    let corners = tops.flat_map(move |top| lefts.clone().map(move |left| (left, top)));

    let byte_counts = image
        .tile_byte_counts()
        .or_else(|| image.strip_byte_counts());
    let sparse_flags = byte_counts.into_iter().flatten().map(|count| count == 0);
    corners
        .zip(sparse_flags.chain(iter::repeat(false)))
        .map(|((left, top), is_sparse)| Block {
            left,
            top,
            is_sparse,
        })
}

/// Returns the number of columns and rows in each block.
pub(super) fn block_size(image: &Ifd) -> [usize; 2] {
    let columns = image.tile_width().unwrap_or(image.width());
    let rows = image
        .tile_height()
        .unwrap_or(image.rows_per_strip().min(image.height()));
    [columns, rows].map(|count| count.max(1) as usize)
}

/// Returns an image's decoded size in bytes, counting every band and the padding in edge blocks.
pub(super) fn decoded_image_bytes(image: &Ifd) -> Result<u64> {
    let [block_columns, block_rows] = block_size(image).map(|count| count as u64);
    let factors = [
        u64::from(image.width()).next_multiple_of(block_columns),
        u64::from(image.height()).next_multiple_of(block_rows),
        image.samples_per_pixel().into(),
        SampleType::from_ifd(image)?.decoded_bytes() as u64,
    ];
    Ok(factors.into_iter().fold(1, u64::saturating_mul))
}

/// Returns a band's samples, row by row. The samples in a sparse block are 0.
pub(super) fn read(tiff: &TiffFile, image: &Ifd, band: usize) -> Result<Vec<f64>> {
    let mut samples = Vec::new();
    decode_in_batches(tiff, image, band, |batch| samples.extend_from_slice(batch))?;
    Ok(samples)
}

/// Uses a band as a mask: sets a grid's sample to [`NO_DATA`] wherever the band is 0.
pub(super) fn apply_mask(
    tiff: &TiffFile,
    mask: &Ifd,
    band: usize,
    grid_size: GridSize,
    grid_samples: &mut [f64],
) -> Result<()> {
    if [mask.width() as usize, mask.height() as usize] != grid_size.to_array() {
        return Err(Place::File.malformed("the mask and the grid differ in size"));
    }
    // A mask compresses extremely well, so the usual limit on decompressed size could reject a
    // valid one. Always allow two bytes per cell.
    let max_bytes = max_inflated_bytes(tiff.source().len()).max(2 * grid_size.cell_count() as u64);
    if decoded_image_bytes(mask)? > max_bytes {
        return Err(Place::File
            .too_large("the mask unpacks to far more data than a grid of this size needs"));
    }

    let mut cell = 0;
    decode_in_batches(tiff, mask, band, |batch| {
        for &mask_value in batch {
            if mask_value == 0.0 {
                grid_samples[cell] = NO_DATA;
            }
            cell += 1;
        }
    })
}

/// Decodes a band from top to bottom, and calls `consume` with each batch of whole rows.
fn decode_in_batches(
    tiff: &TiffFile,
    image: &Ifd,
    band: usize,
    mut consume: impl FnMut(&[f64]),
) -> Result<()> {
    let sample_type = SampleType::from_ifd(image)?;
    if sample_type == SampleType::F16 && ptr::eq(image, tiff.ifd(0)?) {
        consume(&read_f16_band(tiff, image, band)?);
        return Ok(());
    }
    // In a big-endian file, GDAL swaps each sample's bytes before it compresses them with the LERC
    // codec. The decoder does not swap them back, so the heights would be wrong.
    if image.compression() == COMPRESSION_LERC
        && tiff.byte_order() == ByteOrder::BigEndian
        && sample_type.decoded_bytes() > 1
    {
        return Err(
            Place::File.unsupported("LERC compression in a big-endian TIFF is not supported")
        );
    }

    let columns = image.width() as usize;
    let rows = image.height() as usize;
    let [_, block_rows] = block_size(image);
    let rows_per_batch = MIN_CELLS_PER_BATCH
        .div_ceil(columns)
        .next_multiple_of(block_rows);
    let mut batch = Vec::new();
    for top in (0..rows).step_by(rows_per_batch) {
        let row_count = rows_per_batch.min(rows - top);
        // Picking out one band copies a sample at a time, which a lone band does not need.
        let bytes = if image.samples_per_pixel() == 1 && band == 0 {
            tiff.read_window_bytes_from_ifd(image, top, 0, row_count, columns)?
        } else {
            tiff.read_band_window_bytes_from_ifd(image, band, top, 0, row_count, columns)?
        };
        batch.clear();
        sample_type.append_as_f64(&bytes, &mut batch)?;
        if batch.len() != row_count * columns {
            return Err(sample_type.unsupported_error());
        }
        consume(&batch);
    }
    Ok(())
}

/// Decodes a band of 16-bit floats. `image` must be the file's first image.
///
/// This function uses the `tiff` crate, whereas the rest of the module uses `tiff-reader`.
/// `tiff-reader` has a Cargo feature for 16-bit floats, but that feature and wgpu need conflicting
/// versions of the `half` crate.
fn read_f16_band(tiff: &TiffFile, image: &Ifd, band: usize) -> Result<Vec<f64>> {
    let is_interleaved = image.planar_configuration() == PLANAR_INTERLEAVED;
    if band > 0 && !is_interleaved {
        return Err(Place::File.unsupported("an alpha plane of 16-bit floats is not supported"));
    }
    let pixel_stride = if is_interleaved {
        usize::from(image.samples_per_pixel())
    } else {
        1
    };

    // Open the file again with the other decoder.
    let damaged = |error: tiff::TiffError| Place::File.malformed(describe(DAMAGED_MESSAGE, &error));
    let mut limits = Limits::default();
    limits.decoding_buffer_size = max_inflated_bytes(tiff.source().len()) as usize;
    limits.intermediate_buffer_size = limits.decoding_buffer_size;
    let file = Cursor::new(tiff.raw_bytes().unwrap_or_default());
    let mut decoder = Decoder::new(file).map_err(damaged)?.with_limits(limits);

    let columns = image.width() as usize;
    let rows = image.height() as usize;
    let [block_columns, block_rows] = block_size(image);
    let row_stride = block_columns * pixel_stride;
    let mut samples = vec![0.0; columns * rows];
    let mut buffer = DecodingResult::F16(Vec::new());
    for (index, block) in blocks(image).enumerate() {
        if block.is_sparse {
            continue;
        }

        // A block at the image's edge is padded to full size. Decode the padding too, because the
        // decoder misreads LZW data if it has to skip the padding at the end of each row.
        let row_bytes = row_stride * SampleType::F16.decoded_bytes();
        decoder
            .read_chunk_to_buffer(&mut buffer, index as u32, row_bytes)
            .map_err(damaged)?;
        let DecodingResult::F16(block_samples) = &buffer else {
            return Err(Place::File.malformed(DAMAGED_MESSAGE));
        };

        // Copy the band's samples, without the padding.
        let right = columns.min(block.left + block_columns);
        let bottom = rows.min(block.top + block_rows);
        for (row, block_row) in (block.top..bottom).zip(block_samples.chunks(row_stride)) {
            let cells = &mut samples[row * columns..][block.left..right];
            let band_samples = block_row.iter().skip(band).step_by(pixel_stride);
            for (cell, &sample) in cells.iter_mut().zip(band_samples) {
                *cell = sample.into();
            }
        }
    }
    Ok(samples)
}

/// Returns `summary` followed by a decoder's error, which is escaped and truncated.
fn describe(summary: &str, error: &dyn std::error::Error) -> String {
    let detail: String = error
        .to_string()
        .escape_debug()
        .take(MAX_ERROR_DETAIL_CHARS)
        .collect();
    format!("{summary}: {detail}")
}

impl From<TiffError> for ParseError {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::DecodeOutputTooLarge { .. }
            | TiffError::DecodeOutputAllocationFailed { .. } => {
                Place::File.too_large(describe("the TIFF is too large", &error))
            }
            TiffError::UnsupportedVersion(_)
            | TiffError::UnsupportedCompression(_)
            | TiffError::UnsupportedPredictor(_)
            | TiffError::UnsupportedPlanarConfiguration(_)
            | TiffError::UnsupportedBitsPerSample(_)
            | TiffError::UnsupportedSampleFormat(_) => {
                Place::File.unsupported(describe("this kind of TIFF is not supported", &error))
            }
            _ => Place::File.malformed(describe(DAMAGED_MESSAGE, &error)),
        }
    }
}
