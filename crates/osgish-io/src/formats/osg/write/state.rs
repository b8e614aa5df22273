//! Writes a material as an `osg::StateSet`.
//!
//! A state set holds modes, which are OpenGL's on/off switches, and attributes, which are objects
//! such as `osg::Material`. A state set also has a list of modes and a list of attributes for each
//! texture unit.

use std::collections::HashSet;

use osgish_core::internal::{
    Color, ColorMode, CullTest, Priority, Setting, State, linear_part, with_ancestors,
};
use osgish_core::{Alpha, Lighting, Mapping, NodeId, NodeRef, TextureMode};

use super::output_stream::EnumValue;
use super::{ObjectKey, Writer};
use crate::formats::osg::objects::state::{
    COLOR_MODES, CULLED_FACES, GL_MODES, GlMode, TEXTURE_MODES, WINDINGS,
};
use crate::formats::osg::stream::Bracket::Block;

const CALLBACK_FIELDS: &str = "UpdateCallback EventCallback";
const WHITE: [f64; 4] = [1.0; 4];
const BLACK: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

/// The number of texture units that are written. A material has at most one texture.
const TEXTURE_UNIT_COUNT: u32 = 1;

/// The text for each combination of the flags `ON` (1), `OVERRIDE` (2) and `PROTECTED` (4).
const MODE_VALUE_NAMES: [&str; 8] = [
    "OFF",
    "ON",
    "OVERRIDE",
    "ON|OVERRIDE",
    "PROTECTED",
    "ON|PROTECTED",
    "OVERRIDE|PROTECTED",
    "ON|OVERRIDE|PROTECTED",
];

/// The fields of a state set that decide when its geometry is drawn.
struct RenderBin {
    rendering_hint: i32,
    mode: i32,
    number: i32,
    name: &'static str,
}

/// OSG's default settings, with which a node inherits its parent's render bin.
const INHERITED_BIN: RenderBin = RenderBin {
    rendering_hint: 0,
    mode: 0,
    number: 0,
    name: "",
};

/// The settings of OSG's `TRANSPARENT_BIN`, which is drawn last and from back to front.
const TRANSPARENT_BIN: RenderBin = RenderBin {
    rendering_hint: 2,
    mode: 1,
    number: 10,
    name: "DepthSortedBin",
};

/// The properties of a whole scene that affect how each of its materials is written.
pub(super) struct StateContext {
    /// The drawables that have a colour array, and all their ancestors.
    nodes_with_colors: HashSet<NodeId>,
    /// The nodes whose state can apply to mirrored geometry. These are the mirroring transforms,
    /// their descendants, and the ancestors of both.
    nodes_with_mirroring: HashSet<NodeId>,
    /// Whether any material explicitly turns texturing off.
    disables_texturing: bool,
}

impl StateContext {
    pub(super) fn new(root: NodeRef<'_>) -> Self {
        let disables_texturing = root
            .descendants()
            .filter_map(|node| node.material()?.state().texturing)
            .any(|texturing| !texturing.value);
        Self {
            nodes_with_colors: with_ancestors(
                root.descendants().filter(|&node| has_color_array(node)),
            ),
            nodes_with_mirroring: with_ancestors(mirrored_nodes(root)),
            disables_texturing,
        }
    }
}

/// Returns whether a node has vertex colours, or an overall colour other than white. An *overall
/// colour* is a colour array with one entry, which applies to the whole drawable.
fn has_color_array(node: NodeRef<'_>) -> bool {
    let overall_color = node
        .material()
        .and_then(|material| material.state().array_color);
    overall_color.is_some_and(|color| color != WHITE)
        || node
            .geometry()
            .is_some_and(|geometry| geometry.color(0).is_some())
}

/// Returns the transforms that have a negative determinant, and all their descendants.
fn mirrored_nodes(root: NodeRef<'_>) -> Vec<NodeRef<'_>> {
    let is_mirror = |node: &NodeRef<'_>| {
        node.transform()
            .is_some_and(|transform| linear_part(&transform.matrix()).determinant() < 0.0)
    };
    let mut mirrored = Vec::new();
    let mut visited = HashSet::new();
    let mut stack: Vec<NodeRef<'_>> = root.descendants().filter(is_mirror).collect();
    while let Some(node) = stack.pop() {
        if visited.insert(node.id()) {
            mirrored.push(node);
            stack.extend(node.children());
        }
    }
    mirrored
}

/// Returns the content of a node's state set, or `None` if the node needs no state set.
///
/// A drawable's overall colour is excluded, because it is written as the drawable's colour array.
pub(super) fn state_set_of(node: NodeRef<'_>) -> Option<State> {
    let state = State {
        array_color: None,
        ..node.material()?.state().clone()
    };
    (state != State::default()).then_some(state)
}

impl Writer<'_> {
    /// Writes the state set of `node`.
    pub(super) fn write_state_set(&mut self, state: &State, node: NodeId) {
        let is_blended = state.alpha.is_some_and(|alpha| alpha.value == Alpha::Blend);
        let bin = if is_blended {
            TRANSPARENT_BIN
        } else {
            INHERITED_BIN
        };
        self.write_object("osg::StateSet", None, |writer| {
            writer.write_modes(state, node);
            writer.write_attributes(state, node);
            writer.write_texture_modes(state);
            writer.write_texture_attributes(state);
            // A text file omits the bin's mode, number and name, because OSG derives them from the
            // rendering hint.
            writer
                .stream
                .absent_fields("UniformList")
                .field_unless_default(
                    "RenderingHint",
                    bin.rendering_hint,
                    INHERITED_BIN.rendering_hint,
                )
                .default_fields("RenderBinMode", bin.mode)
                .default_fields("BinNumber", bin.number)
                .default_fields("BinName", bin.name)
                .default_fields("NestRenderBins", true)
                .absent_fields(CALLBACK_FIELDS)
                .absent_fields("DefineList");
        });
    }

    fn write_modes(&mut self, state: &State, node: NodeId) {
        let is_culling_on = |test| match test {
            // `BySide` culls the same side of a triangle even under a mirroring transform. OSG
            // culls by the winding on the screen, so it would cull the wrong side of a mirrored
            // instance.
            CullTest::BySide if self.state_context.nodes_with_mirroring.contains(&node) => {
                self.export
                    .warn("face culling is switched off where a transform mirrors the geometry");
                false
            }
            test => test != CullTest::Off,
        };
        let modes = [
            mode_entry(GlMode::CullFace, state.cull_test, is_culling_on),
            mode_entry(GlMode::Lighting, state.lighting, |lighting| {
                lighting == Lighting::Lit
            }),
            mode_entry(GlMode::AlphaTest, state.alpha, |alpha| {
                matches!(alpha, Alpha::Cutout(_))
            }),
            mode_entry(GlMode::Blend, state.alpha, |alpha| alpha == Alpha::Blend),
        ];
        let modes: Vec<[EnumValue; 2]> = modes.into_iter().flatten().collect();
        if modes.is_empty() {
            self.stream.absent_fields("ModeList");
        } else {
            self.stream.begin_optional("ModeList").list(Block, modes);
        }
    }

    fn write_attributes(&mut self, state: &State, node: NodeId) {
        let alpha_cutoff = state.alpha.and_then(|alpha| match alpha.value {
            Alpha::Cutout(cutoff) => Some(alpha.priority.setting(cutoff)),
            _ => None,
        });
        let count = count_true([
            state.color.is_some(),
            alpha_cutoff.is_some(),
            state.culled_faces.is_some(),
            state.front_face.is_some(),
        ]);
        if count == 0 {
            self.stream.absent_fields("AttributeList");
            return;
        }

        self.stream
            .begin_optional("AttributeList")
            .write(count)
            .open(Block);
        self.write_attribute_if_set("osg::Material", state.color, |writer, color| {
            writer.write_material(color, node);
        });
        self.write_attribute_if_set("osg::AlphaFunc", alpha_cutoff, |writer, cutoff| {
            writer
                .stream
                .field("Function", EnumValue::new("GEQUAL", 0x206))
                .field("ReferenceValue", cutoff as f32);
        });
        self.write_attribute_if_set("osg::CullFace", state.culled_faces, |writer, faces| {
            writer
                .stream
                .field("Mode", EnumValue::from_table(CULLED_FACES, faces));
        });
        self.write_attribute_if_set("osg::FrontFace", state.front_face, |writer, winding| {
            writer
                .stream
                .field("Mode", EnumValue::from_table(WINDINGS, winding));
        });
        self.stream.close();
    }

    /// Writes the fields of `osg::Material`.
    fn write_material(&mut self, color: Color, node: NodeId) {
        // OSG shows either the material's colour or the vertex colours, and cannot multiply them.
        let mode = match color.mode {
            ColorMode::Multiply if self.state_context.nodes_with_colors.contains(&node) => {
                if color.rgba != WHITE {
                    self.export.warn(
                        "vertex colours replace the material's colour, since OSG cannot multiply \
                         the two",
                    );
                }
                ColorMode::Tracking
            }
            ColorMode::Multiply => ColorMode::Off,
            mode => mode,
        };
        self.stream
            .field("ColorMode", EnumValue::from_table(COLOR_MODES, mode));

        let rgba = color.rgba.map(|channel| channel as f32);
        let is_same_on_both_sides = true;
        for (name, rgba) in [
            ("Ambient", rgba),
            ("Diffuse", rgba),
            ("Specular", BLACK),
            ("Emission", BLACK),
        ] {
            self.stream
                .begin_optional(name)
                .write(is_same_on_both_sides)
                .keyword("Front")
                .write(rgba)
                .keyword("Back")
                .write(rgba);
        }
        self.stream.absent_fields("Shininess");
    }

    /// Writes the modes of texture unit 0.
    fn write_texture_modes(&mut self, state: &State) {
        // A material can have a texture but no `GL_TEXTURE_2D` mode, if its source file sampled the
        // texture in a shader. Shaders are not written, so the mode must be turned on to keep the
        // texture visible. However, if any node turns texturing off, this node may be meant to
        // inherit that setting. The mode is then left unset.
        let mut texturing = state.texturing;
        if state.texture.is_some() && !self.state_context.disables_texturing {
            texturing.get_or_insert(Setting::new(true));
        }

        let is_sphere_map = |mapping| mapping == Mapping::Sphere;
        let modes = [
            mode_entry(GlMode::GenerateS, state.mapping, is_sphere_map),
            mode_entry(GlMode::GenerateT, state.mapping, is_sphere_map),
            mode_entry(GlMode::Texture, texturing, |is_on| is_on),
        ];
        let modes: Vec<[EnumValue; 2]> = modes.into_iter().flatten().collect();
        if modes.is_empty() {
            self.stream.absent_fields("TextureModeList");
            return;
        }
        self.stream
            .begin_optional("TextureModeList")
            .write(TEXTURE_UNIT_COUNT)
            .open(Block)
            .begin_field("Data")
            .list(Block, modes)
            .close();
    }

    /// Writes the attributes of texture unit 0.
    fn write_texture_attributes(&mut self, state: &State) {
        let sphere_map = state
            .mapping
            .filter(|mapping| mapping.value == Mapping::Sphere);
        let count = count_true([
            state.texture.is_some(),
            state.texture_mode.is_some(),
            sphere_map.is_some(),
        ]);
        if count == 0 {
            self.stream.absent_fields("TextureAttributeList");
            return;
        }

        self.stream
            .begin_optional("TextureAttributeList")
            .write(TEXTURE_UNIT_COUNT)
            .open(Block)
            .field("Data", count)
            .open(Block);
        if let Some(texture) = &state.texture {
            let key = ObjectKey::Texture(texture.value.clone());
            self.write_attribute("osg::Texture2D", Some(key), texture.priority, |writer| {
                writer.write_texture(&texture.value);
            });
        }
        self.write_attribute_if_set("osg::TexEnv", state.texture_mode, Self::write_tex_env);
        self.write_attribute_if_set("osg::TexGen", sphere_map, |writer, _| {
            writer
                .stream
                .field("Mode", EnumValue::new("SPHERE_MAP", 0x2402))
                .absent_fields("PlaneS PlaneT PlaneR PlaneQ");
        });
        self.stream.close().close();
    }

    /// Writes the fields of `osg::TexEnv`.
    fn write_tex_env(&mut self, mode: TextureMode) {
        // The entry for `Blend` in `TEXTURE_MODES` has the colour black, so use black for the
        // lookup. The real colour is written as a separate field.
        let (table_mode, [red, green, blue]) = match mode {
            TextureMode::Blend(color) => (TextureMode::Blend([0.0; 3]), color),
            mode => (mode, [0.0; 3]),
        };
        self.stream
            .field("Mode", EnumValue::from_table(TEXTURE_MODES, table_mode))
            .field(
                "Color",
                [red, green, blue, 0.0].map(|channel| channel as f32),
            );
    }

    /// Writes an unshared attribute for `setting`, or nothing if `setting` is `None`.
    fn write_attribute_if_set<T>(
        &mut self,
        class: &str,
        setting: Option<Setting<T>>,
        write_fields: impl FnOnce(&mut Self, T),
    ) {
        if let Some(Setting { value, priority }) = setting {
            self.write_attribute(class, None, priority, |writer| write_fields(writer, value));
        }
    }

    /// Writes an attribute object, followed by its `OVERRIDE` and `PROTECTED` flags.
    fn write_attribute(
        &mut self,
        class: &str,
        key: Option<ObjectKey>,
        priority: Priority,
        write_fields: impl FnOnce(&mut Self),
    ) {
        self.write_object(class, key, |writer| {
            writer.stream.absent_fields(CALLBACK_FIELDS);
            write_fields(writer);
        });
        self.stream
            .field("Value", mode_value(priority.setting(false)));
    }
}

/// Returns an entry for a mode list: the mode and its value. Returns `None` if `setting` is `None`.
fn mode_entry<T>(
    mode: GlMode,
    setting: Option<Setting<T>>,
    is_on: impl FnOnce(T) -> bool,
) -> Option<[EnumValue; 2]> {
    let Setting { value, priority } = setting?;
    Some([
        EnumValue::from_table(GL_MODES, mode),
        mode_value(priority.setting(is_on(value))),
    ])
}

/// Encodes an on/off setting and its priority as the flags `ON`, `OVERRIDE` and `PROTECTED`.
fn mode_value(setting: Setting<bool>) -> EnumValue {
    let flags = i32::from(setting.value)
        | i32::from(setting.priority.overrides) << 1
        | i32::from(setting.priority.is_protected) << 2;
    EnumValue::new(MODE_VALUE_NAMES[flags as usize], flags)
}

fn count_true<const N: usize>(flags: [bool; N]) -> u32 {
    flags.into_iter().map(u32::from).sum()
}
