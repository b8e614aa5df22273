//! Images: named, embedded as files, or raw. None is decoded here.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use osgish_core::Texture;

use super::class::Class;
use super::draft::Object;
use super::passed::SILENT;
use super::reader::Reader;
use super::stream::Bracket::{Block, Braces};
use super::stream::Scalar::I32;
use super::stream::{Id, Spelling};
use crate::error::Result;
use crate::texture::dds::{self, Layout};

// Where the pixels are.
pub(super) const IMAGE_INLINE_DATA: i32 = 0;
pub(super) const IMAGE_INLINE_FILE: i32 = 1;
pub(super) const IMAGE_EXTERNAL: i32 = 2;

pub(super) const GL_UNSIGNED_BYTE: i32 = 0x1401;
pub(super) const GL_RGBA: i32 = 0x1908;

/// The numbers in front of raw pixels, and how many of them each word of text stands before.
pub(super) const INLINE_DATA_HEADER: [(&str, usize); 7] = [
    ("Origin", 1),
    ("Size", 3),
    ("InternalTextureFormat", 1),
    ("PixelFormat", 1),
    ("DataType", 1),
    ("Packing", 1),
    ("AllocationMode", 1),
];

impl Reader<'_> {
    pub(super) fn image(&mut self) -> Result<Option<Texture>> {
        if self.stream.version() >= 95 {
            self.stream.keyword("ClassName")?;
            self.stream.string()?;
        }
        self.stream.keyword("UniqueID")?;
        let id = Id::Object(self.unsigned()?);
        let image = self.shared(id, |reader| {
            reader.has_guessed = true;
            let texture = reader.pixels()?;
            let class = Class::Passed(SILENT);
            reader.fields(class, &class.fields(reader.stream.version()))?;
            Ok(texture.map_or(Object::Nothing, Object::Image))
        });
        Ok(match image? {
            Object::Image(texture) => Some(texture),
            _ => None,
        })
    }

    fn pixels(&mut self) -> Result<Option<Texture>> {
        self.stream.keyword("FileName")?;
        let (name, place) = (self.stream.string()?, self.stream.place());
        let [_, whereabouts] = self.named("WriteHint", I32)?;
        let is_text = self.stream.spelling() == Spelling::Text;
        Ok(match whereabouts as i32 {
            IMAGE_INLINE_DATA if !is_text || self.stream.peek()? == b"Origin" => {
                self.raw_pixels()?
            }
            IMAGE_INLINE_FILE if !is_text && let bytes @ [_, ..] = &self.stream.string()?[..] => {
                Some(Texture::from_bytes(bytes))
            }
            _ if name.is_empty() => None,
            _ => {
                let name = self.import.decode_name(place.clone(), &name);
                Some(self.import.named_texture(place, &name))
            }
        })
    }

    fn raw_pixels(&mut self) -> Result<Option<Texture>> {
        let mut header = Vec::new();
        for (word, count) in INLINE_DATA_HEADER {
            self.stream.keyword(word)?;
            (0..count).try_for_each(|_| self.stream.number(I32).map(|n| header.push(n as i32)))?;
        }
        let bytes = self.raw_bytes()?;
        let file = match header[..] {
            [
                _,
                width @ 1..=i32::MAX,
                height @ 1..=i32::MAX,
                _,
                _,
                format,
                data_type,
                packing,
                _,
            ] => {
                match layout(format) {
                    Some(Layout::Masked { .. }) if data_type != GL_UNSIGNED_BYTE => None,
                    // The data type of a compressed image means nothing.
                    layout => {
                        layout.and_then(|layout| as_dds([width, height], layout, packing, &bytes))
                    }
                }
            }
            _ => None,
        };
        if file.is_none() && !bytes.is_empty() {
            self.warn("an image whose pixels are of an unknown kind, or too few, is skipped");
        }
        Ok(file.map(Texture::from_bytes))
    }

    /// The largest level first.
    fn raw_bytes(&mut self) -> Result<Vec<u8>> {
        if self.stream.spelling() != Spelling::Text {
            let bytes = self.stream.string()?;
            return self.list(Braces, Self::unsigned).map(|_| bytes);
        }
        self.stream.keyword("Data")?;
        let mut text = self
            .list(Block, |r| r.stream.string())?
            .into_iter()
            .next()
            .unwrap_or_default();
        text.retain(|byte| !byte.is_ascii_whitespace());
        Ok(STANDARD_PAD_INDIFFERENT
            .decode(text)
            .unwrap_or_else(|error| {
                self.warn(format!("an image with bad Base64 is skipped: {error}"));
                Vec::new()
            }))
    }
}

fn layout(gl_format: i32) -> Option<Layout> {
    let [first, second, third, fourth] = [0, 8, 16, 24].map(|shift| 0xFF_u32 << shift);
    let (bytes, masks) = match gl_format {
        0x1906 => (1, [0, 0, 0, first]),
        0x1907 => (3, [first, second, third, 0]),
        GL_RGBA => (4, [first, second, third, fourth]),
        0x1909 => (1, [first, first, first, 0]),
        0x190A => (2, [first, first, first, second]),
        0x80E0 => (3, [third, second, first, 0]),
        0x80E1 => (4, [third, second, first, fourth]),
        0x83F0 | 0x83F1 => return Some(Layout::Dxt1),
        0x83F2 => return Some(Layout::Dxt3),
        0x83F3 => return Some(Layout::Dxt5),
        _ => return None,
    };
    Some(Layout::Masked { bytes, masks })
}

/// `None` if the bytes are too few. Each row of them is padded to a multiple of `packing`.
fn as_dds(size: [i32; 2], layout: Layout, packing: i32, bytes: &[u8]) -> Option<Vec<u8>> {
    let [width, height] = size.map(i32::unsigned_abs);
    let (rows, row_bytes) = layout.block_rows(width, height);
    let stride = row_bytes.checked_next_multiple_of(packing.max(1) as usize)?;
    let mut file = dds::header(width, height, layout);
    file.reserve_exact(bytes.len().min(rows.saturating_mul(row_bytes)));
    for row in 0..rows {
        file.extend(bytes.get(row * stride..)?.get(..row_bytes)?);
    }
    Some(file)
}
