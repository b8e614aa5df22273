//! Parses and writes the header of a DDS (DirectDraw Surface) image.
//!
//! OSG's files can hold raw pixels, and DDS can describe every pixel format that osgish supports.
//! The OSG readers therefore put a DDS header in front of raw pixels, so that the pixels can be
//! decoded later like any other image.

use crate::Place;
use crate::error::Result;

pub(super) const MAGIC: &[u8; 4] = b"DDS ";

/// The length of the header in little-endian 32-bit words, including the magic number.
const HEADER_WORDS: usize = 32;

/// The word index of each header field that is used.
mod field {
    pub(super) const MAGIC: usize = 0;
    pub(super) const HEADER_SIZE: usize = 1;
    pub(super) const HEADER_FLAGS: usize = 2;
    pub(super) const HEIGHT: usize = 3;
    pub(super) const WIDTH: usize = 4;
    pub(super) const PIXEL_FORMAT_SIZE: usize = 19;
    pub(super) const PIXEL_FORMAT_FLAGS: usize = 20;
    pub(super) const FOURCC: usize = 21;
    pub(super) const BITS_PER_PIXEL: usize = 22;
    /// The first of four bit masks: red, green, blue and alpha.
    pub(super) const MASKS: usize = 23;
    pub(super) const CAPS: usize = 27;
}

// The values that every file must have in the size, header flags and capabilities fields.
const HEADER_SIZE_BYTES: u32 = 124;
const PIXEL_FORMAT_SIZE_BYTES: u32 = 32;
const REQUIRED_HEADER_FLAGS: u32 = 0x1007;
const REQUIRED_CAPS: u32 = 0x1000;

// The pixel format flags, which Direct3D calls `DDPF_*`.
const HAS_ALPHA: u32 = 0x1;
const HAS_ONLY_ALPHA: u32 = 0x2;
const HAS_FOURCC: u32 = 0x4;
const HAS_RGB: u32 = 0x40;
const HAS_LUMINANCE: u32 = 0x2_0000;

/// The width and height of a compressed block, in pixels.
pub(super) const BLOCK_SIDE: usize = 4;

/// A parsed DDS image.
pub(crate) struct Dds<'a> {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) layout: Layout,
    /// The rows of the largest mipmap level, with no padding.
    pub(crate) data: &'a [u8],
}

/// The pixel format of an image.
///
/// Compressed formats store *blocks* of 4 by 4 pixels. In an uncompressed format, each pixel counts
/// as one block.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Layout {
    /// Uncompressed pixels of 1 to 4 bytes, with a bit mask each for red, green, blue and alpha.
    Masked { bytes: u8, masks: [u32; 4] },
    /// BC1 block compression.
    Dxt1,
    /// BC2 block compression.
    Dxt3,
    /// BC3 block compression.
    Dxt5,
}

/// The four-character code (FourCC) of each compressed layout.
const FOURCC_LAYOUTS: [(u32, Layout); 3] = [
    (u32::from_le_bytes(*b"DXT1"), Layout::Dxt1),
    (u32::from_le_bytes(*b"DXT3"), Layout::Dxt3),
    (u32::from_le_bytes(*b"DXT5"), Layout::Dxt5),
];

impl Layout {
    /// Returns the size of one uncompressed pixel, or of one compressed block.
    pub(crate) fn block_bytes(self) -> usize {
        match self {
            Self::Masked { bytes, .. } => bytes.into(),
            Self::Dxt1 => 8,
            Self::Dxt3 | Self::Dxt5 => 16,
        }
    }

    /// Returns the number of rows of blocks in an image, and the size of each row in bytes.
    pub(crate) fn block_rows(self, width: u32, height: u32) -> (usize, usize) {
        let block_side = match self {
            Self::Masked { .. } => 1,
            Self::Dxt1 | Self::Dxt3 | Self::Dxt5 => BLOCK_SIDE,
        };
        let columns = (width as usize).div_ceil(block_side);
        let rows = (height as usize).div_ceil(block_side);
        (rows, columns.saturating_mul(self.block_bytes()))
    }

    /// Returns the layout that a header describes, or `None` if the layout is not supported.
    fn from_header(words: &[u32; HEADER_WORDS]) -> Option<Self> {
        let has_any = |flags: u32| words[field::PIXEL_FORMAT_FLAGS] & flags != 0;
        if has_any(HAS_FOURCC) {
            return FOURCC_LAYOUTS
                .iter()
                .find(|&&(fourcc, _)| fourcc == words[field::FOURCC])
                .map(|&(_, layout)| layout);
        }

        let bits = words[field::BITS_PER_PIXEL];
        if !matches!(bits, 8 | 16 | 24 | 32) {
            return None;
        }
        let mut masks = [0, 1, 2, 3].map(|channel| words[field::MASKS + channel]);
        if has_any(HAS_LUMINANCE) {
            // A greyscale image stores its only colour mask as the red mask.
            masks[1] = masks[0];
            masks[2] = masks[0];
        }
        if !has_any(HAS_ALPHA | HAS_ONLY_ALPHA) {
            masks[3] = 0;
        }
        let bytes = (bits / 8) as u8;
        Some(Self::Masked { bytes, masks })
    }
}

impl<'a> Dds<'a> {
    pub(super) fn parse(file: &'a [u8]) -> Result<Self> {
        let truncated = || Place::Byte(file.len() as u64).malformed("the image is cut short");
        let (header, body) = file
            .split_at_checked(4 * HEADER_WORDS)
            .ok_or_else(truncated)?;
        let words = std::array::from_fn(|index| u32::from_le_bytes(header.as_chunks().0[index]));

        let layout = Layout::from_header(&words).ok_or_else(|| {
            Place::File
                .unsupported("only uncompressed, DXT1, DXT3 and DXT5 DDS images are supported")
        })?;
        let width = words[field::WIDTH];
        let height = words[field::HEIGHT];
        let (rows, row_bytes) = layout.block_rows(width, height);
        let data = body
            .get(..rows.saturating_mul(row_bytes))
            .ok_or_else(truncated)?;
        Ok(Self {
            width,
            height,
            layout,
            data,
        })
    }
}

/// Returns the header of a DDS file. Append the rows of pixels or blocks to complete the file.
pub(crate) fn header(width: u32, height: u32, layout: Layout) -> Vec<u8> {
    let mut words = [0; HEADER_WORDS];
    words[field::MAGIC] = u32::from_le_bytes(*MAGIC);
    words[field::HEADER_SIZE] = HEADER_SIZE_BYTES;
    words[field::HEADER_FLAGS] = REQUIRED_HEADER_FLAGS;
    words[field::HEIGHT] = height;
    words[field::WIDTH] = width;
    words[field::PIXEL_FORMAT_SIZE] = PIXEL_FORMAT_SIZE_BYTES;
    words[field::CAPS] = REQUIRED_CAPS;

    if let Layout::Masked { bytes, masks } = layout {
        let alpha_flag = if masks[3] == 0 { 0 } else { HAS_ALPHA };
        words[field::PIXEL_FORMAT_FLAGS] = HAS_RGB | alpha_flag;
        words[field::BITS_PER_PIXEL] = 8 * u32::from(bytes);
        words[field::MASKS..][..masks.len()].copy_from_slice(&masks);
    } else if let Some(&(fourcc, _)) = FOURCC_LAYOUTS.iter().find(|(_, known)| *known == layout) {
        words[field::PIXEL_FORMAT_FLAGS] = HAS_FOURCC;
        words[field::FOURCC] = fourcc;
    }
    words.map(u32::to_le_bytes).as_flattened().into()
}
