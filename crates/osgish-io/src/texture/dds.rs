//! The header of a DDS file. It can describe all the raw pixels that OSG's files hold,
//! so those are given one, and wait to be decoded like any other image.

use crate::Place;
use crate::error::Result;

pub(super) const MAGIC: &[u8; 4] = b"DDS ";

/// The header is this many numbers, the magic being the first. These are the ones that matter.
const HEADER_WORDS: usize = 32;
const HEIGHT: usize = 3;
const WIDTH: usize = 4;
const FLAGS: usize = 20;
const CODE: usize = 21;
const BITS: usize = 22;
const MASKS: usize = 23;

const HAS_ALPHA: u32 = 0x1;
const HAS_ONLY_ALPHA: u32 = 0x2;
const HAS_CODE: u32 = 0x4;
const HAS_COLOR: u32 = 0x40;
const IS_GREY: u32 = 0x2_0000;

pub(crate) struct Dds<'a> {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) layout: Layout,
    /// The rows of the largest level, with no padding.
    pub(crate) data: &'a [u8],
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Layout {
    /// Pixels of 1 to 4 bytes, and the bits of red, green, blue and alpha in them.
    Masked {
        bytes: u8,
        masks: [u32; 4],
    },
    Dxt1,
    Dxt3,
    Dxt5,
}

const CODES: [(&[u8; 4], Layout); 3] = [
    (b"DXT1", Layout::Dxt1),
    (b"DXT3", Layout::Dxt3),
    (b"DXT5", Layout::Dxt5),
];

impl Layout {
    /// Of a pixel, or of a block of 4 by 4.
    pub(crate) fn block_bytes(self) -> usize {
        match self {
            Self::Masked { bytes, .. } => bytes.into(),
            Self::Dxt1 => 8,
            Self::Dxt3 | Self::Dxt5 => 16,
        }
    }

    /// How many rows of units an image has, and the bytes of each.
    pub(crate) fn block_rows(self, width: u32, height: u32) -> (usize, usize) {
        let side = if let Self::Masked { .. } = self { 1 } else { 4 };
        let [across, down] = [width, height].map(|pixels| pixels.div_ceil(side) as usize);
        (down, across.saturating_mul(self.block_bytes()))
    }
}

impl<'a> Dds<'a> {
    pub(super) fn parse(file: &'a [u8]) -> Result<Self> {
        let cut_short = || Place::Byte(file.len() as u64).malformed("the image is cut short");
        let (header, rest) = (file.split_at_checked(4 * HEADER_WORDS)).ok_or_else(cut_short)?;
        let word = |at: usize| u32::from_le_bytes(header.as_chunks().0[at]);
        let has = |flags| word(FLAGS) & flags != 0;
        let layout = if has(HAS_CODE) {
            let is_named = |(code, _): &&(&[u8; 4], _)| **code == word(CODE).to_le_bytes();
            CODES.iter().find(is_named).map(|&(_, layout)| layout)
        } else {
            let color = |channel| word(MASKS + if has(IS_GREY) { 0 } else { channel });
            let alpha = word(MASKS + 3) * u32::from(has(HAS_ALPHA | HAS_ONLY_ALPHA));
            let (bytes, masks) = (
                (word(BITS) / 8) as u8,
                [color(0), color(1), color(2), alpha],
            );
            matches!(word(BITS), 8 | 16 | 24 | 32).then_some(Layout::Masked { bytes, masks })
        };
        let unknown =
            || Place::File.unsupported("of DDS, only plain pixels and DXT1, 3 and 5 are read");
        let (layout, width, height) = (layout.ok_or_else(unknown)?, word(WIDTH), word(HEIGHT));
        let (rows, row_bytes) = layout.block_rows(width, height);
        let data = rest
            .get(..rows.saturating_mul(row_bytes))
            .ok_or_else(cut_short)?;
        Ok(Self {
            width,
            height,
            layout,
            data,
        })
    }
}

/// What the rows follow.
pub(crate) fn header(width: u32, height: u32, layout: Layout) -> Vec<u8> {
    let mut words = [0; HEADER_WORDS];
    // The magic, the sizes of the header and of its pixel format, and the flags that all files set.
    (words[0], words[1], words[19]) = (u32::from_le_bytes(*MAGIC), 124, 32);
    (words[2], words[27]) = (0x1007, 0x1000);
    (words[WIDTH], words[HEIGHT]) = (width, height);
    if let Layout::Masked { bytes, masks } = layout {
        words[FLAGS] = HAS_COLOR | (HAS_ALPHA * u32::from(masks[3] != 0));
        words[BITS] = 8 * u32::from(bytes);
        words[MASKS..MASKS + 4].copy_from_slice(&masks);
    } else if let Some((code, _)) = CODES.iter().find(|(_, known)| *known == layout) {
        (words[FLAGS], words[CODE]) = (HAS_CODE, u32::from_le_bytes(**code));
    }
    words.map(u32::to_le_bytes).as_flattened().into()
}
