//! A material as a state set, with its texture and image.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use std::collections::HashSet;

use osgish_core::internal::with_ancestors;
use osgish_core::{Alpha, Lighting, Mapping, Material, NodeId, NodeRef, Texture};

use super::pen::Named;
use super::{Shared, Writer};
use crate::osg::image::{EMBEDDED, GL_RGBA, GL_UNSIGNED_BYTE, NAMED, RAW, RAW_HEADER};
use crate::osg::state::{COLOR_MODES, GL_MODES, Mode, WRAPS};
use crate::osg::stream::Bracket::Block;

const CALLBACKS: &str = "UpdateCallback EventCallback";
const ON: Named = Named("ON", 1);
const OFF: Named = Named("OFF", 0);
const GL_TEXTURE_2D: Named = Named("GL_TEXTURE_2D", 0x0DE1);
const GL_TEXTURE_GEN: [Named; 2] = [
    Named("GL_TEXTURE_GEN_S", 0x0C60),
    Named("GL_TEXTURE_GEN_T", 0x0C61),
];
const BLACK: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

impl Writer<'_> {
    pub(super) fn state_set(&mut self, material: &Material, node: NodeRef<'_>) {
        self.object("osg::StateSet", None, |it| {
            it.modes(material);
            it.attributes(material, node);
            it.texture_unit(material);
            let blends = material.alpha() == Some(Alpha::Blend);
            // What lets light through is drawn last, from back to front.
            (it.pen.absent("UniformList"))
                .unless("RenderingHint", 2 * i32::from(blends), 0)
                .usual("RenderBinMode", i32::from(blends))
                .usual("BinNumber", 10 * i32::from(blends))
                .usual("BinName", if blends { "DepthSortedBin" } else { "" })
                .usual("NestRenderBins", true)
                .absent(CALLBACKS)
                .absent("DefineList");
        });
    }

    fn modes(&mut self, material: &Material) {
        let alpha = material.alpha();
        let modes = [
            (
                Mode::Lighting,
                material.lighting().map(|it| it == Lighting::Lit),
            ),
            (
                Mode::AlphaTest,
                alpha.map(|it| matches!(it, Alpha::Cutout(_))),
            ),
            (Mode::Blend, alpha.map(|it| it == Alpha::Blend)),
        ];
        let state = |(mode, on): (Mode, Option<bool>)| {
            Some([Named::of(GL_MODES, mode), if on? { ON } else { OFF }])
        };
        match Vec::from_iter(modes.into_iter().filter_map(state)) {
            modes if modes.is_empty() => self.pen.absent("ModeList"),
            modes => self.pen.present("ModeList").list(Block, modes.into_iter()),
        };
    }

    fn attributes(&mut self, material: &Material, node: NodeRef<'_>) {
        let cutoff = match material.alpha() {
            Some(Alpha::Cutout(cutoff)) => Some(cutoff),
            _ => None,
        };
        let count = u32::from(material.color().is_some()) + u32::from(cutoff.is_some());
        if count == 0 {
            self.pen.absent("AttributeList");
            return;
        }
        self.pen.present("AttributeList").put(count).open(Block);
        if let Some(color) = material.color() {
            self.attribute("osg::Material", None, |it| it.color(color, node));
        }
        if let Some(cutoff) = cutoff {
            self.attribute("osg::AlphaFunc", None, |it| {
                (it.pen.field("Function", Named("GEQUAL", 0x206)))
                    .field("ReferenceValue", cutoff as f32);
            });
        }
        self.pen.close();
    }

    fn attribute(&mut self, class: &str, shared: Option<Shared>, write: impl FnOnce(&mut Self)) {
        self.object(class, shared, |it| {
            it.pen.absent(CALLBACKS);
            write(it);
        });
        self.pen.field("Value", OFF);
    }

    /// OSG shows either a material's colour or those of the vertices, and not their product.
    fn color(&mut self, color: [f64; 4], node: NodeRef<'_>) {
        let takes_colors = self.above_colors.contains(&node.id());
        if takes_colors && color != [1.0; 4] {
            self.export
                .warn("the colours of vertices hide that of their material");
        }
        self.pen
            .field("ColorMode", Named::of(COLOR_MODES, takes_colors));
        let color = color.map(|part| part as f32);
        for (name, color) in [
            ("Ambient", color),
            ("Diffuse", color),
            ("Specular", BLACK),
            ("Emission", BLACK),
        ] {
            (self.pen.present(name).put(true))
                .word("Front")
                .put(color)
                .word("Back")
                .put(color);
        }
        self.pen.absent("Shininess");
    }

    fn texture_unit(&mut self, material: &Material) {
        let (texture, mapping) = (material.texture(), material.mapping());
        let is_sphere = mapping == Some(Mapping::Sphere);
        if texture.is_none() && !is_sphere {
            self.pen.absent("TextureModeList TextureAttributeList");
            return;
        }
        let generates =
            mapping.map(|_| GL_TEXTURE_GEN.map(|it| [it, if is_sphere { ON } else { OFF }]));
        let modes = generates.into_iter().flatten();
        let modes = Vec::from_iter(modes.chain(texture.map(|_| [GL_TEXTURE_2D, ON])));
        (self.pen.present("TextureModeList").put(1_u32).open(Block))
            .line()
            .word("Data")
            .list(Block, modes.into_iter())
            .close();
        let units = self.pen.present("TextureAttributeList").put(1_u32);
        (units.open(Block))
            .field("Data", u32::from(texture.is_some()) + u32::from(is_sphere))
            .open(Block);
        if let Some(texture) = texture {
            let shared = Shared::Texture(texture.clone());
            self.attribute("osg::Texture2D", Some(shared), |it| it.texture(texture));
        }
        if is_sphere {
            self.attribute("osg::TexGen", None, |it| {
                (it.pen.field("Mode", Named("SPHERE_MAP", 0x2402)))
                    .absent("PlaneS PlaneT PlaneR PlaneQ");
            });
        }
        self.pen.close().close();
    }

    fn texture(&mut self, texture: &Texture) {
        let [along_u, along_v] = texture.wrap().map(|wrap| Some(Named::of(WRAPS, wrap)));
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
            && let Some(image) = self.export.image(texture)
        {
            // OSG picks its decoder by the name.
            self.image_start(
                &format!("image{}.{}", self.last_id, image.kind.name()),
                EMBEDDED,
            );
            self.pen.put(&*image.bytes);
        } else if !self.pen.is_binary
            && name.is_none()
            && let Some(decoded) = self.export.pixels(texture)
            && let Some((width, pixels)) = decoded.pixels()
        {
            self.image_start("", RAW);
            self.raw_pixels(width, pixels);
        } else {
            self.image_start(&name.unwrap_or_default(), NAMED);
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
        for (word, count) in RAW_HEADER {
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

/// The drawables whose vertices have colours, and all the nodes above them.
pub(super) fn above_colors(root: NodeRef<'_>) -> HashSet<NodeId> {
    let has_colors = |node: &NodeRef<'_>| node.geometry().is_some_and(|it| it.color(0).is_some());
    with_ancestors(root.descendants().filter(has_colors))
}
