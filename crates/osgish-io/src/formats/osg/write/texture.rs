//! Writes an `osg::Texture2D` and its image.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use osgish_core::Texture;

use super::output_stream::EnumValue;
use super::{ObjectKey, Writer};
use crate::formats::osg::objects::image::{GL_RGBA, GL_UNSIGNED_BYTE};
use crate::formats::osg::objects::state::WRAP_MODES;
use crate::formats::osg::serializer::image::{
    IMAGE_EXTERNAL, IMAGE_INLINE_DATA, IMAGE_INLINE_FILE, INLINE_DATA_HEADER,
};
use crate::formats::osg::stream::Bracket::Block;

/// The value of `osg::Image::NO_PREFERENCE`, the default write hint.
const NO_WRITE_HINT: i32 = 0;

impl Writer<'_> {
    /// Writes the fields of `osg::Texture` and `osg::Texture2D`.
    pub(super) fn write_texture(&mut self, texture: &Texture) {
        let [wrap_s, wrap_t] = texture
            .wrap()
            .map(|wrap| EnumValue::from_table(WRAP_MODES, wrap));
        self.stream
            .optional_field("WRAP_S", Some(wrap_s))
            .optional_field("WRAP_T", Some(wrap_t))
            .absent_fields("WRAP_R MIN_FILTER MAG_FILTER")
            .default_fields("MaxAnisotropy", 1.0_f32)
            .default_fields("UseHardwareMipMapGeneration", true)
            .default_fields("UnRefImageDataAfterApply ClientStorageHint", false)
            .default_fields("ResizeNonPowerOfTwoHint", true)
            .default_fields("BorderColor", [0.0_f64; 4])
            .default_fields("BorderWidth InternalFormatMode", 0)
            .absent_fields("InternalFormat SourceFormat SourceType")
            .default_fields("ShadowComparison", false)
            .default_fields("ShadowCompareFunc", EnumValue::new("LEQUAL", 0x203))
            .default_fields("ShadowTextureMode", EnumValue::new("LUMINANCE", 0x1909))
            .default_fields("ShadowAmbient", 0.0_f32)
            .absent_fields("Swizzle")
            .default_fields("MinLOD", 0.0_f32)
            .default_fields("MaxLOD", -1.0_f32)
            .default_fields("LODBias", 0.0_f32);
        self.write_object_field("Image", Some(texture), Self::write_image);
        self.stream.default_fields("TextureWidth TextureHeight", 0);
    }

    /// Writes a texture's image.
    ///
    /// A binary `.osgb` embeds the image as PNG or JPEG, if it can. A text `.osgt` embeds the raw
    /// pixels, but only if the image has no file of its own. In every other case, the output refers
    /// to the image by its file name.
    fn write_image(&mut self, texture: &Texture) {
        self.stream.begin_field("ClassName").word("osg::Image");
        let key = ObjectKey::Image(texture.clone().with_wrap(Default::default()));
        if !self.write_unique_id(Some(key)) {
            return;
        }

        let file_name = texture.file().map(|file| self.export.relative_name(file));
        if self.stream.is_binary()
            && let Some(image) = self.export.encoded_image(texture)
        {
            // OSG chooses the decoder from the extension of the file name.
            let name = format!("image{}.{}", self.last_id, image.kind.name());
            self.write_image_header(&name, IMAGE_INLINE_FILE);
            self.stream.write(&*image.bytes);
        } else if !self.stream.is_binary()
            && file_name.is_none()
            && let Some(decoded) = self.export.decoded_image(texture)
            && let Some((width, pixels)) = decoded.pixels()
        {
            self.write_image_header("", IMAGE_INLINE_DATA);
            self.write_raw_pixels(width, pixels);
        } else {
            self.write_image_header(&file_name.unwrap_or_default(), IMAGE_EXTERNAL);
        }
        self.write_object_fields(None);
    }

    /// Writes an image's file name, and the `IMAGE_*` code that says how the image is stored.
    fn write_image_header(&mut self, file_name: &str, storage: i32) {
        self.stream
            .field("FileName", file_name)
            .field("WriteHint", [NO_WRITE_HINT, storage]);
    }

    /// Writes RGBA pixels as Base64, after their size and format. Only text files use this form.
    fn write_raw_pixels(&mut self, width: usize, pixels: &[[u8; 4]]) {
        let height = pixels.len() / width;
        let header_values = [
            0, // The origin is at the bottom left.
            width as i32,
            height as i32,
            1, // The depth.
            GL_RGBA,
            GL_RGBA,
            GL_UNSIGNED_BYTE,
            1, // Rows are aligned to single bytes.
            1, // The allocation mode is `USE_NEW_DELETE`.
        ];
        let mut header_values = header_values.into_iter();
        for (name, value_count) in INLINE_DATA_HEADER {
            self.stream.begin_field(name);
            for value in header_values.by_ref().take(value_count) {
                self.stream.write(value);
            }
        }

        let data = STANDARD.encode(pixels.as_flattened());
        self.stream.begin_field("Data").list(Block, [data.as_str()]);
    }
}
