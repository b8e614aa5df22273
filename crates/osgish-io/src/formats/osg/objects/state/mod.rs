//! Builds each `osg::StateSet` that is read from a file. Only its colour, texture, alpha, lighting
//! and face culling are kept.
//!
//! A StateSet becomes the [`State`] of a node's material. `attribute.rs` builds the StateAttributes
//! in a set. `texture_units.rs` chooses one texture for each drawable when a file uses several
//! texture units.

mod attribute;
mod texture_units;

use std::collections::BTreeMap;

use osgish_core::internal::{CullTest, Priority, Setting, State};
use osgish_core::{Alpha, Lighting, Mapping};

pub(crate) use attribute::{
    COLOR_MODES, CULLED_FACES, StateAttribute, StateAttributeBuilder, StateAttributeClass,
    TEXTURE_MODES, WINDINGS, WRAP_MODES,
};
pub(super) use texture_units::TextureUnits;

use super::EnumTable;
use crate::Place;
use crate::import::Import;

/// The number of texture units that are read. This is ample, because OpenGL's fixed-function
/// pipeline typically has only 8, and any further units need shaders.
const MAX_TEXTURE_UNITS: u32 = 32;

/// The OpenGL modes that are kept. A mode is a capability that `glEnable` switches on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum GlMode {
    Lighting,
    Blend,
    AlphaTest,
    CullFace,
    Texture,
    GenerateS,
    GenerateT,
}

pub(crate) const GL_MODES: &EnumTable<GlMode> = &[
    ("GL_LIGHTING", 0x0B50, GlMode::Lighting),
    ("GL_BLEND", 0x0BE2, GlMode::Blend),
    ("GL_ALPHA_TEST", 0x0BC0, GlMode::AlphaTest),
    ("GL_CULL_FACE", 0x0B44, GlMode::CullFace),
    ("GL_TEXTURE_2D", 0x0DE1, GlMode::Texture),
    ("GL_TEXTURE_GEN_S", 0x0C60, GlMode::GenerateS),
    ("GL_TEXTURE_GEN_T", 0x0C61, GlMode::GenerateT),
];

/// An `osg::StateSet`.
#[derive(Default)]
pub(crate) struct StateSet {
    /// The state for the node's material. It includes the texture settings of only one unit.
    pub(super) state: State,
    /// The texture settings of each unit that has any.
    units: BTreeMap<u32, State>,
}

/// The modes and StateAttributes of a StateSet.
#[derive(Default)]
pub(crate) struct StateSetBuilder {
    /// The texture unit that texture modes and attributes are added to.
    pub(crate) current_unit: u32,
    set: StateSet,
    blend: Option<Setting<bool>>,
    alpha_test: Option<Setting<bool>>,
    alpha_cutoff: Option<f64>,
}

impl StateSetBuilder {
    pub(crate) fn add_attribute(&mut self, attribute: StateAttribute, priority: Priority) {
        let state = &mut self.set.state;
        match attribute {
            StateAttribute::Material(color) => state.color = Some(priority.setting(color)),
            StateAttribute::AlphaFunc { cutoff } => self.alpha_cutoff = Some(cutoff),
            StateAttribute::CullFace(faces) => state.culled_faces = Some(priority.setting(faces)),
            StateAttribute::FrontFace(winding) => {
                state.front_face = Some(priority.setting(winding));
            }
            StateAttribute::Texture(texture) => {
                self.unit_state().texture = Some(priority.setting(texture));
            }
            StateAttribute::TexGen(mapping) => {
                // Keep any mapping that the unit already has. Such a mapping records that a
                // `GL_TEXTURE_GEN_*` mode has switched UV generation off.
                self.unit_state()
                    .mapping
                    .get_or_insert(priority.setting(mapping));
            }
            StateAttribute::TexEnv(mode) => {
                self.unit_state().texture_mode = Some(priority.setting(mode));
            }
        }
    }

    /// Switches an OpenGL mode on or off.
    pub(crate) fn set_mode(&mut self, mode: GlMode, setting: Setting<bool>) {
        let is_on = setting.value;
        let priority = setting.priority;
        match mode {
            GlMode::Lighting => {
                let lighting = if is_on {
                    Lighting::Lit
                } else {
                    Lighting::Unlit
                };
                self.set.state.lighting = Some(priority.setting(lighting));
            }
            GlMode::CullFace => {
                let test = if is_on {
                    CullTest::ByWinding
                } else {
                    CullTest::Off
                };
                self.set.state.cull_test = Some(priority.setting(test));
            }
            GlMode::Blend => self.blend = Some(setting),
            GlMode::AlphaTest => self.alpha_test = Some(setting),
            GlMode::Texture => self.unit_state().texturing = Some(setting),
            // When UV generation is on, the `TexGen` attribute sets the mapping.
            GlMode::GenerateS | GlMode::GenerateT if is_on => {}
            GlMode::GenerateS | GlMode::GenerateT => {
                self.unit_state().mapping = Some(priority.setting(Mapping::Uv));
            }
        }
    }

    fn unit_state(&mut self) -> &mut State {
        self.set.units.entry(self.current_unit).or_default()
    }

    pub(crate) fn finish(self, place: &Place, import: &mut Import) -> StateSet {
        let StateSet {
            mut state,
            mut units,
        } = self.set;
        if !units.split_off(&MAX_TEXTURE_UNITS).is_empty() {
            let message = format!("texture units {MAX_TEXTURE_UNITS} and above are skipped");
            import.warn(place.clone(), message);
        }

        // A material has only one alpha mode. If the alpha test and blending are both on, use the
        // alpha test.
        state.alpha = match (self.alpha_test, self.alpha_cutoff, self.blend) {
            (Some(test), Some(cutoff), _) if test.value => {
                Some(test.priority.setting(Alpha::Cutout(cutoff)))
            }
            (.., Some(blend)) if blend.value => Some(blend.priority.setting(Alpha::Blend)),
            (.., blend) => blend.map(|blend| blend.priority.setting(Alpha::Opaque)),
        };

        // A material has only one texture. Use the lowest unit that has a texture and has not
        // switched texturing off, or else unit 0.
        let textured_unit = units.values().find(|unit| unit.shown_texture().is_some());
        if let Some(unit) = textured_unit.or(units.get(&0)) {
            state = state.inheriting(unit);
        }
        StateSet { state, units }
    }
}
