//! State sets, as far as they give a colour, a texture, alpha, lighting and face culling.
//!
//! `fields.rs` reads them, this file turns each into a material, and `units.rs` picks one texture
//! for the drawables of a file that uses several texture units.

mod fields;
mod units;

use std::collections::BTreeMap;
use std::rc::Rc;

use osgish_core::internal::{Color, ColorMode, CullTest, Priority, Setting, State, Winding};
use osgish_core::{Alpha, Culling, Lighting, Mapping, Texture, TextureMode, Wrap};

pub(super) use fields::{
    COLOR_MODES, CULLED_FACES, GL_MODES, GlMode, STATE_ATTRIBUTE, StateClass, TEXTURE_MODES,
    WINDINGS, WRAP_MODES, mode, skip_shine,
};
pub(super) use units::TextureUnits;

use super::draft::Object;
use crate::Place;
use crate::import::Import;

/// OpenGL's fixed-function pipeline has 8. Higher units are only for shaders.
const MAX_TEXTURE_UNITS: u32 = 32;

const DEFAULT_DIFFUSE: [f64; 4] = [0.8, 0.8, 0.8, 1.0];

/// A state set.
#[derive(Default)]
pub(super) struct StateSet {
    /// All that it sets, with the settings of only one texture unit.
    pub(super) state: State,
    /// The texture settings of each unit that has any.
    units: BTreeMap<u32, State>,
}

/// A state attribute.
#[derive(Clone)]
pub(super) enum Attribute {
    Color(Color),
    Cutoff(f64),
    Texture(Texture),
    Mapping(Mapping),
    TextureMode(TextureMode),
    CulledFaces(Culling),
    FrontFace(Winding),
}

#[derive(Default)]
pub(super) struct StateSetDraft {
    set: StateSet,
    /// The texture unit whose modes and attributes are being read.
    pub(super) unit: u32,
    blend: Option<Setting<bool>>,
    alpha_test: Option<Setting<bool>>,
    cutoff: Option<f64>,
}

/// The fields of a state attribute of any class.
#[derive(Default)]
pub(super) struct AttributeDraft {
    pub(super) diffuse: Option<[f64; 4]>,
    color_mode: Option<ColorMode>,
    cuts_out: bool,
    cutoff: Option<f64>,
    pub(super) texture: Option<Texture>,
    wrap: [Option<Wrap>; 2],
    mapping: Option<Mapping>,
    texture_mode: TextureMode,
    blend_color: [f64; 4],
    culled_faces: Option<Culling>,
    front_face: Option<Winding>,
}

impl StateSetDraft {
    pub(super) fn add(&mut self, attribute: Attribute, priority: Priority) {
        let state = &mut self.set.state;
        match attribute {
            Attribute::Color(color) => state.color = Some(priority.setting(color)),
            Attribute::Cutoff(cutoff) => self.cutoff = Some(cutoff),
            Attribute::CulledFaces(faces) => state.culled_faces = Some(priority.setting(faces)),
            Attribute::FrontFace(winding) => state.front_face = Some(priority.setting(winding)),
            Attribute::Texture(texture) => self.unit().texture = Some(priority.setting(texture)),
            // A mode that has switched the generation off stays.
            Attribute::Mapping(mapping) => {
                _ = self.unit().mapping.get_or_insert(priority.setting(mapping))
            }
            Attribute::TextureMode(mode) => self.unit().texture_mode = Some(priority.setting(mode)),
        }
    }

    fn set_mode(&mut self, mode: GlMode, switch: Setting<bool>) {
        let Setting {
            value: is_on,
            priority,
        } = switch;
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
            GlMode::Blend => self.blend = Some(switch),
            GlMode::AlphaTest => self.alpha_test = Some(switch),
            GlMode::Texture => self.unit().texturing = Some(switch),
            GlMode::GenerateS | GlMode::GenerateT if is_on => {}
            GlMode::GenerateS | GlMode::GenerateT => {
                self.unit().mapping = Some(priority.setting(Mapping::Uv))
            }
        }
    }

    fn unit(&mut self) -> &mut State {
        self.set.units.entry(self.unit).or_default()
    }

    pub(super) fn finish(self, place: &Place, import: &mut Import) -> Object {
        let StateSet {
            mut state,
            mut units,
        } = self.set;
        if !units.split_off(&MAX_TEXTURE_UNITS).is_empty() {
            import.warn(
                place.clone(),
                format!("texture units from {MAX_TEXTURE_UNITS} up are skipped"),
            );
        }
        state.alpha = match (self.alpha_test, self.cutoff, self.blend) {
            (Some(test), Some(cutoff), _) if test.value => {
                Some(test.priority.setting(Alpha::Cutout(cutoff)))
            }
            (.., Some(blend)) if blend.value => Some(blend.priority.setting(Alpha::Blend)),
            (.., blend) => blend.map(|blend| blend.priority.setting(Alpha::Opaque)),
        };
        let textured_unit = units.values().find(|unit| unit.shown_texture().is_some());
        if let Some(unit) = textured_unit.or(units.get(&0)) {
            state = state.inheriting(unit);
        }
        Object::State(Rc::new(StateSet { state, units }))
    }
}

impl AttributeDraft {
    pub(super) fn finish(self, class: StateClass, place: &Place, import: &mut Import) -> Object {
        let attribute = match class {
            StateClass::StateSet => None,
            StateClass::Material => Some(Attribute::Color(Color {
                rgba: self.diffuse.unwrap_or(DEFAULT_DIFFUSE),
                mode: self.color_mode.unwrap_or(ColorMode::Off),
            })),
            StateClass::AlphaFunc => self
                .cuts_out
                .then(|| Attribute::Cutoff(self.cutoff.unwrap_or(1.0))),
            StateClass::TexGen => {
                if self.mapping.is_none() {
                    import.warn(
                        place.clone(),
                        "generated UVs are skipped, but for sphere maps",
                    );
                }
                self.mapping.map(Attribute::Mapping)
            }
            StateClass::Texture => {
                let wrap = self.wrap.map(|wrap| wrap.unwrap_or(Wrap::Clamp));
                self.texture
                    .map(|texture| Attribute::Texture(texture.with_wrap(wrap)))
            }
            StateClass::TexEnv => {
                let [color @ .., _] = self.blend_color;
                Some(Attribute::TextureMode(match self.texture_mode {
                    TextureMode::Blend(_) => TextureMode::Blend(color),
                    mode => mode,
                }))
            }
            StateClass::CullFace => Some(Attribute::CulledFaces(
                self.culled_faces.unwrap_or(Culling::Back),
            )),
            StateClass::FrontFace => Some(Attribute::FrontFace(
                self.front_face.unwrap_or(Winding::CounterClockwise),
            )),
        };
        attribute.map_or(Object::Nothing, Object::Attribute)
    }
}
