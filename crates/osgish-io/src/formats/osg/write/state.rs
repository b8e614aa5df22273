//! Writes a material as a state set.

use std::collections::HashSet;

use osgish_core::internal::{
    Color, ColorMode, CullTest, Priority, Setting, State, linear_part, with_ancestors,
};
use osgish_core::{Alpha, Lighting, Mapping, NodeId, NodeRef, TextureMode};

use super::pen::Named;
use super::{Shared, Writer};
use crate::formats::osg::objects::state::{
    COLOR_MODES, CULLED_FACES, GL_MODES, GlMode, TEXTURE_MODES, WINDINGS,
};
use crate::formats::osg::stream::Bracket::Block;

const CALLBACKS: &str = "UpdateCallback EventCallback";
const WHITE: [f64; 4] = [1.0; 4];
const BLACK: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

/// The text for each combination of the bits `ON` (1), `OVERRIDE` (2) and `PROTECTED` (4).
const STATE_BITS: [&str; 8] = [
    "OFF",
    "ON",
    "OVERRIDE",
    "ON|OVERRIDE",
    "PROTECTED",
    "ON|PROTECTED",
    "OVERRIDE|PROTECTED",
    "ON|OVERRIDE|PROTECTED",
];

/// The facts about a whole scene that decide how one of its materials is said in OSG's terms.
#[derive(Default)]
pub(super) struct StateContext {
    /// The drawables that have colours of their own, and all the nodes above them.
    above_colors: HashSet<NodeId>,
    /// The nodes that have a mirroring transform above or below them.
    near_mirrors: HashSet<NodeId>,
    switches_textures_off: bool,
}

impl StateContext {
    pub(super) fn new(root: NodeRef<'_>) -> Self {
        let has_colors = |node: &NodeRef<'_>| {
            let array_color = node
                .material()
                .and_then(|material| material.state().array_color);
            array_color.is_some_and(|color| color != WHITE)
                || node
                    .geometry()
                    .is_some_and(|geometry| geometry.color(0).is_some())
        };
        let is_mirror = |node: &NodeRef<'_>| {
            node.transform()
                .is_some_and(|transform| linear_part(&transform.matrix()).determinant() < 0.0)
        };
        let mut mirrored: Vec<NodeRef<'_>> = Vec::new();
        let mut seen = HashSet::new();
        let mut pending: Vec<NodeRef<'_>> = root.descendants().filter(is_mirror).collect();
        while let Some(node) = pending.pop() {
            if seen.insert(node.id()) {
                mirrored.push(node);
                pending.extend(node.children());
            }
        }
        let mut switches = root
            .descendants()
            .filter_map(|node| node.material()?.state().texturing);
        Self {
            above_colors: with_ancestors(root.descendants().filter(has_colors)),
            near_mirrors: with_ancestors(mirrored),
            switches_textures_off: switches.any(|texturing| !texturing.value),
        }
    }
}

/// Returns the state that a node's state set holds, if it needs one. A drawable's single colour
/// is written as its colour array.
pub(super) fn state_of(node: NodeRef<'_>) -> Option<State> {
    let state = State {
        array_color: None,
        ..node.material()?.state().clone()
    };
    (state != State::default()).then_some(state)
}

impl Writer<'_> {
    pub(super) fn state_set(&mut self, state: &State, node: NodeId) {
        self.object("osg::StateSet", None, |writer| {
            writer.modes(state, node);
            writer.attributes(state, node);
            writer.texture_unit(state);
            let blends = state.alpha.is_some_and(|alpha| alpha.value == Alpha::Blend);
            // What lets light through is drawn last, from back to front.
            (writer.pen.absent("UniformList"))
                .unless("RenderingHint", 2 * i32::from(blends), 0)
                .usual("RenderBinMode", i32::from(blends))
                .usual("BinNumber", 10 * i32::from(blends))
                .usual("BinName", if blends { "DepthSortedBin" } else { "" })
                .usual("NestRenderBins", true)
                .absent(CALLBACKS)
                .absent("DefineList");
        });
    }

    fn modes(&mut self, state: &State, node: NodeId) {
        let culls = |test| match test {
            // OSG would cull the wrong side of a mirrored instance.
            CullTest::BySide if self.context.near_mirrors.contains(&node) => {
                self.export
                    .warn("face culling is switched off where a transform mirrors");
                false
            }
            test => test != CullTest::Off,
        };
        let modes = [
            mode(GlMode::CullFace, state.cull_test, culls),
            mode(GlMode::Lighting, state.lighting, |lighting| {
                lighting == Lighting::Lit
            }),
            mode(GlMode::AlphaTest, state.alpha, |alpha| {
                matches!(alpha, Alpha::Cutout(_))
            }),
            mode(GlMode::Blend, state.alpha, |alpha| alpha == Alpha::Blend),
        ];
        let modes: Vec<[Named; 2]> = modes.into_iter().flatten().collect();
        if modes.is_empty() {
            self.pen.absent("ModeList");
        } else {
            self.pen.present("ModeList").list(Block, modes.into_iter());
        }
    }

    fn attributes(&mut self, state: &State, node: NodeId) {
        let cutoff = state.alpha.and_then(|alpha| match alpha.value {
            Alpha::Cutout(cutoff) => Some(alpha.priority.setting(cutoff)),
            _ => None,
        });
        let count = count_true([
            state.color.is_some(),
            cutoff.is_some(),
            state.culled_faces.is_some(),
            state.front_face.is_some(),
        ]);
        if count == 0 {
            self.pen.absent("AttributeList");
            return;
        }
        self.pen.present("AttributeList").put(count).open(Block);
        self.attribute("osg::Material", state.color, |writer, color| {
            writer.color(color, node)
        });
        self.attribute("osg::AlphaFunc", cutoff, |writer, cutoff| {
            writer
                .pen
                .field("Function", Named("GEQUAL", 0x206))
                .field("ReferenceValue", cutoff as f32);
        });
        self.attribute("osg::CullFace", state.culled_faces, |writer, faces| {
            writer.pen.field("Mode", Named::of(CULLED_FACES, faces));
        });
        self.attribute("osg::FrontFace", state.front_face, |writer, winding| {
            writer.pen.field("Mode", Named::of(WINDINGS, winding));
        });
        self.pen.close();
    }

    /// Writes an attribute, if it is set.
    fn attribute<T>(
        &mut self,
        class: &str,
        setting: Option<Setting<T>>,
        write: impl FnOnce(&mut Self, T),
    ) {
        if let Some(setting) = setting {
            self.shared_attribute(class, None, setting.priority, |writer| {
                write(writer, setting.value)
            });
        }
    }

    fn shared_attribute(
        &mut self,
        class: &str,
        shared: Option<Shared>,
        priority: Priority,
        write: impl FnOnce(&mut Self),
    ) {
        self.object(class, shared, |writer| {
            writer.pen.absent(CALLBACKS);
            write(writer);
        });
        self.pen.field("Value", state_bits(priority.setting(false)));
    }

    /// OSG shows either a material's colour or those of the vertices, and not their product.
    fn color(&mut self, color: Color, node: NodeId) {
        let mode = match color.mode {
            ColorMode::Multiply if self.context.above_colors.contains(&node) => {
                if color.rgba != WHITE {
                    self.export
                        .warn("the colours of vertices hide that of their material");
                }
                ColorMode::Tracking
            }
            ColorMode::Multiply => ColorMode::Off,
            mode => mode,
        };
        self.pen.field("ColorMode", Named::of(COLOR_MODES, mode));
        let color = color.rgba.map(|part| part as f32);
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

    fn texture_unit(&mut self, state: &State) {
        let mut texturing = state.texturing;
        // A file that left the mode out relied on shaders, which are not written.
        if state.texture.is_some() && !self.context.switches_textures_off {
            texturing.get_or_insert(Setting::new(true));
        }
        let is_sphere = |mapping| mapping == Mapping::Sphere;
        let modes = [
            mode(GlMode::GenerateS, state.mapping, is_sphere),
            mode(GlMode::GenerateT, state.mapping, is_sphere),
            mode(GlMode::Texture, texturing, |is_on| is_on),
        ];
        let modes: Vec<[Named; 2]> = modes.into_iter().flatten().collect();
        if modes.is_empty() {
            self.pen.absent("TextureModeList");
        } else {
            self.pen.present("TextureModeList").put(1_u32).open(Block);
            self.pen
                .line()
                .word("Data")
                .list(Block, modes.into_iter())
                .close();
        }

        let sphere_map = state.mapping.filter(|mapping| is_sphere(mapping.value));
        let count = count_true([
            state.texture.is_some(),
            state.texture_mode.is_some(),
            sphere_map.is_some(),
        ]);
        if count == 0 {
            self.pen.absent("TextureAttributeList");
            return;
        }
        self.pen
            .present("TextureAttributeList")
            .put(1_u32)
            .open(Block);
        self.pen.field("Data", count).open(Block);
        if let Some(Setting {
            value: texture,
            priority,
        }) = &state.texture
        {
            let shared = Some(Shared::Texture(texture.clone()));
            self.shared_attribute("osg::Texture2D", shared, *priority, |writer| {
                writer.texture(texture)
            });
        }
        self.attribute("osg::TexEnv", state.texture_mode, |writer, mode| {
            let (mode, [red, green, blue]) = match mode {
                TextureMode::Blend(color) => (TextureMode::Blend([0.0; 3]), color),
                mode => (mode, [0.0; 3]),
            };
            let color = [red, green, blue, 0.0].map(|part| part as f32);
            writer
                .pen
                .field("Mode", Named::of(TEXTURE_MODES, mode))
                .field("Color", color);
        });
        self.attribute("osg::TexGen", sphere_map, |writer, _| {
            writer
                .pen
                .field("Mode", Named("SPHERE_MAP", 0x2402))
                .absent("PlaneS PlaneT PlaneR PlaneQ");
        });
        self.pen.close().close();
    }
}

/// Returns an OpenGL switch and its state, if the setting that decides it is there.
fn mode<T>(
    mode: GlMode,
    setting: Option<Setting<T>>,
    is_on: impl FnOnce(T) -> bool,
) -> Option<[Named; 2]> {
    let Setting { value, priority } = setting?;
    Some([
        Named::of(GL_MODES, mode),
        state_bits(priority.setting(is_on(value))),
    ])
}

fn state_bits(
    Setting {
        value: is_on,
        priority,
    }: Setting<bool>,
) -> Named {
    let bits = i32::from(is_on)
        | i32::from(priority.overrides) << 1
        | i32::from(priority.is_protected) << 2;
    Named(STATE_BITS[bits as usize], bits)
}

fn count_true<const N: usize>(flags: [bool; N]) -> u32 {
    flags.into_iter().map(u32::from).sum()
}
