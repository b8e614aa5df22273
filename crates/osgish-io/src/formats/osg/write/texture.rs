//! Writes a texture and its image.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use osgish_core::Texture;

use super::pen::Named;
use super::{Shared, Writer};
use crate::formats::osg::objects::image::{GL_RGBA, GL_UNSIGNED_BYTE};
use crate::formats::osg::objects::state::WRAP_MODES;
use crate::formats::osg::serializer::image::{
    IMAGE_EXTERNAL, IMAGE_INLINE_DATA, IMAGE_INLINE_FILE, INLINE_DATA_HEADER,
};
use crate::formats::osg::stream::Bracket::Block;

impl Writer<'_> {
    pub(super) fn texture(&mut self, texture: &Texture) {
        let [along_u, along_v] = texture.wrap().map(|wrap| Some(Named::of(WRAP_MODES, wrap)));
        (self
            .pen
            .optional("WRAP_S", along_u)
            .optional("WRAP_T", along_v))
        .absent("WRAP_R MIN_FILTER MAG_FILTER")
        .usual("MaxAnisotropy", 1.0_f32)
        .usual("UseHardwareMipMapGeneration", true)
        .usual("UnRefImageDataAfterApply ClientStorageHint", false)
        .usual("ResizeNonPowerOfTwoHint", true)
        .usual("BorderColor", [0.0_f64; 4])
        .usual("BorderWidth InternalFormatMode", 0)
        .absent("InternalFormat SourceFormat SourceType")
        .usual("ShadowComparison", false)
        .usual("ShadowCompareFunc", Named("LEQUAL", 0x203))
        .usual("ShadowTextureMode", Named("LUMINANCE", 0x1909))
        .usual("ShadowAmbient", 0.0_f32)
        .absent("Swizzle")
        .usual("MinLOD", 0.0_f32)
        .usual("MaxLOD", -1.0_f32)
        .usual("LODBias", 0.0_f32);
        self.reference("Image", Some(texture), Self::image);
        self.pen.usual("TextureWidth TextureHeight", 0);
    }

    /// Binary holds an image as a file. Text names its file or, if it has none, holds its pixels.
    fn image(&mut self, texture: &Texture) {
        let class = "osg::Image";
        self.pen
            .line()
            .word("ClassName")
            .usual(class, class)
            .word(class);
        if !self.id(Some(Shared::Image(
            texture.clone().with_wrap(Default::default()),
        ))) {
            return;
        }
        let name = texture.file().map(|file| self.export.relative_name(file));
        if self.pen.is_binary
            && let Some(image) = self.export.encoded_image(texture)
        {
            // OSG picks its decoder by the name.
            self.image_start(
                &format!("image{}.{}", self.last_id, image.kind.name()),
                IMAGE_INLINE_FILE,
            );
            self.pen.put(&*image.bytes);
        } else if !self.pen.is_binary
            && name.is_none()
            && let Some(decoded) = self.export.decoded_image(texture)
            && let Some((width, pixels)) = decoded.pixels()
        {
            self.image_start("", IMAGE_INLINE_DATA);
            self.raw_pixels(width, pixels);
        } else {
            self.image_start(&name.unwrap_or_default(), IMAGE_EXTERNAL);
        }
        self.object_part(None, None);
    }

    fn image_start(&mut self, name: &str, whereabouts: i32) {
        self.pen
            .field("FileName", name)
            .field("WriteHint", [0, whereabouts]);
    }

    fn raw_pixels(&mut self, width: usize, pixels: &[[u8; 4]]) {
        let (width, height) = (width as i32, (pixels.len() / width) as i32);
        let mut numbers = [
            0,
            width,
            height,
            1,
            GL_RGBA,
            GL_RGBA,
            GL_UNSIGNED_BYTE,
            1,
            1,
        ]
        .into_iter();
        for (word, count) in INLINE_DATA_HEADER {
            self.pen.line().word(word);
            numbers
                .by_ref()
                .take(count)
                .for_each(|number| _ = self.pen.put(number));
        }
        let data = STANDARD.encode(pixels.as_flattened());
        self.pen
            .line()
            .word("Data")
            .list(Block, [&*data].into_iter());
    }
}
