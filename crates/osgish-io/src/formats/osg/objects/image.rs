//! Makes a texture from the raw pixels of an `osg::Image`.
//!
//! The pixels stay in their OpenGL format, such as BGR or DXT1. They are not converted here, since
//! most uses of a scene never sample its textures. Instead, a header is put in front of them to
//! make a DDS (DirectDraw Surface) image, which can be decoded later.

use osgish_core::Texture;

use crate::texture::dds::{self, Layout};

pub(crate) const GL_UNSIGNED_BYTE: i32 = 0x1401;

const GL_ALPHA: i32 = 0x1906;
const GL_RGB: i32 = 0x1907;
pub(crate) const GL_RGBA: i32 = 0x1908;
const GL_LUMINANCE: i32 = 0x1909;
const GL_LUMINANCE_ALPHA: i32 = 0x190A;
const GL_BGR: i32 = 0x80E0;
const GL_BGRA: i32 = 0x80E1;
const GL_COMPRESSED_RGB_S3TC_DXT1: i32 = 0x83F0;
const GL_COMPRESSED_RGBA_S3TC_DXT1: i32 = 0x83F1;
const GL_COMPRESSED_RGBA_S3TC_DXT3: i32 = 0x83F2;
const GL_COMPRESSED_RGBA_S3TC_DXT5: i32 = 0x83F3;

/// The size and OpenGL format of an image's raw pixels.
pub(crate) struct RawImage {
    pub(crate) width: i32,
    pub(crate) height: i32,
    pub(crate) pixel_format: i32,
    pub(crate) data_type: i32,
    /// Each row is padded to a multiple of this many bytes.
    pub(crate) packing: i32,
}

impl RawImage {
    /// Returns a texture of the first mipmap level in `pixels`. Returns `None` if the image is
    /// empty, its format is not supported, or `pixels` is too short.
    pub(crate) fn to_texture(&self, pixels: &[u8]) -> Option<Texture> {
        if self.width < 1 || self.height < 1 {
            return None;
        }
        let width = self.width.unsigned_abs();
        let height = self.height.unsigned_abs();
        let layout = self.layout()?;
        let (rows, row_bytes) = layout.block_rows(width, height);
        let stride = row_bytes.checked_next_multiple_of(self.packing.max(1) as usize)?;

        let mut file = dds::header(width, height, layout);
        file.reserve_exact(pixels.len().min(rows.saturating_mul(row_bytes)));
        for row in 0..rows {
            file.extend(pixels.get(row * stride..)?.get(..row_bytes)?);
        }
        Some(Texture::from_bytes(file))
    }

    fn layout(&self) -> Option<Layout> {
        // The masks that select each byte of a pixel.
        let [first, second, third, fourth] = [0, 8, 16, 24].map(|shift| 0xFF_u32 << shift);
        let (bytes, masks) = match self.pixel_format {
            // A compressed image's data type is meaningless, and is not checked.
            GL_COMPRESSED_RGB_S3TC_DXT1 | GL_COMPRESSED_RGBA_S3TC_DXT1 => {
                return Some(Layout::Dxt1);
            }
            GL_COMPRESSED_RGBA_S3TC_DXT3 => return Some(Layout::Dxt3),
            GL_COMPRESSED_RGBA_S3TC_DXT5 => return Some(Layout::Dxt5),
            GL_ALPHA => (1, [0, 0, 0, first]),
            GL_RGB => (3, [first, second, third, 0]),
            GL_RGBA => (4, [first, second, third, fourth]),
            GL_LUMINANCE => (1, [first, first, first, 0]),
            GL_LUMINANCE_ALPHA => (2, [first, first, first, second]),
            GL_BGR => (3, [third, second, first, 0]),
            GL_BGRA => (4, [third, second, first, fourth]),
            _ => return None,
        };
        (self.data_type == GL_UNSIGNED_BYTE).then_some(Layout::Masked { bytes, masks })
    }
}
