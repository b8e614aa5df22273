//! Picks each drawable's texture and UVs in a file that uses more than texture unit 0.
//!
//! A material has one texture and a geometry one set of UVs, while OSG inherits each unit on its
//! own. So once the file is read, this follows the units down the graph, and corrects the drawables
//! whose inherited material or first UVs belong to another unit than the one that shows.
//! A shared drawable is corrected for its first path.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::mem;
use std::rc::Rc;

use osgish_core::internal::{Priority, State};
use osgish_core::{Material, NodeId};

use super::StateSet;
use crate::Place;
use crate::error::Result;
use crate::formats::osg::geometry::GeometryDraft;
use crate::formats::osg::reader::Reader;

const IN_SCENE: &str = "the node was reached from the root";

/// A correction must hold against any override above it.
const PROTECTED: Priority = Priority {
    overrides: false,
    is_protected: true,
};

/// The nodes of a file that have to do with texture units.
#[derive(Default)]
pub(crate) struct TextureUnits {
    state_sets: HashMap<NodeId, (Rc<StateSet>, Place)>,
    /// The drawables that have UVs on a unit other than 0, whose geometry may be built again.
    geometries: HashMap<NodeId, (GeometryDraft, Place)>,
}

/// The state at a node, in OSG's model and in ours.
#[derive(Clone, Default)]
struct Inherited {
    units: BTreeMap<u32, State>,
    material: State,
    /// The place of the last state set that changed a unit.
    place: Option<Place>,
}

impl TextureUnits {
    pub(crate) fn add_state_set(&mut self, node: NodeId, set: Rc<StateSet>, place: &Place) {
        if !set.units.is_empty() {
            self.state_sets.insert(node, (set, place.clone()));
        }
    }

    pub(crate) fn add_geometry(&mut self, node: NodeId, geometry: GeometryDraft, place: &Place) {
        if geometry.uvs.keys().any(|&unit| unit > 0) {
            self.geometries.insert(node, (geometry, place.clone()));
        }
    }

    fn uses_only_unit_zero(&self) -> bool {
        let mut units = self
            .state_sets
            .values()
            .flat_map(|(set, _)| set.units.keys());
        self.geometries.is_empty() && units.all(|&unit| unit == 0)
    }
}

impl Reader<'_> {
    pub(crate) fn resolve_texture_units(&mut self, root: NodeId) -> Result<()> {
        let nodes = mem::take(&mut self.texture_units);
        if nodes.uses_only_unit_zero() {
            return Ok(());
        }
        let mut seen = HashSet::new();
        let mut pending = vec![(root, Rc::new(Inherited::default()))];
        while let Some((id, mut inherited)) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            if let Some((set, place)) = nodes.state_sets.get(&id) {
                Rc::make_mut(&mut inherited).enter(set, place);
            }
            let node = self.import.scene.node(id).expect(IN_SCENE);
            pending.extend(
                node.children()
                    .rev()
                    .map(|child| (child.id(), inherited.clone())),
            );
            if node.geometry().is_some() {
                self.correct_drawable(id, &inherited, nodes.geometries.get(&id))?;
            }
        }
        Ok(())
    }

    fn correct_drawable(
        &mut self,
        id: NodeId,
        inherited: &Inherited,
        geometry: Option<&(GeometryDraft, Place)>,
    ) -> Result<()> {
        let has_uvs =
            |unit: u32| geometry.map_or(unit == 0, |(draft, _)| draft.uvs.contains_key(&unit));
        let textured = inherited
            .units
            .iter()
            .filter(|(_, state)| state.shown_texture().is_some());
        if let (2.., Some(place)) = (textured.clone().count(), &inherited.place) {
            self.import.warn(
                place.clone(),
                "of several textures, all but the first are skipped",
            );
        }
        let shown = textured.min_by_key(|&(&unit, _)| (!has_uvs(unit), unit));

        if let (Some((&unit, _)), Some((draft, place))) = (shown, geometry)
            && draft.uvs.keys().skip(1).any(|&other| other == unit)
        {
            let rebuilt = draft.build(draft.uvs.get(&unit), place, self)?;
            let node = self.import.scene.node_mut(id);
            node.and_then(|mut node| node.set_geometry(rebuilt))
                .expect(IN_SCENE);
        }

        let own = self.import.scene.node(id).expect(IN_SCENE).material();
        let own = own.map(Material::state).cloned().unwrap_or_default();
        let wanted = shown.map(|(_, state)| state.clone()).unwrap_or_default();
        let corrected = correction(wanted, inherited.material.clone()).inheriting(&own);
        if corrected != own {
            let mut node = self.import.scene.node_mut(id).expect(IN_SCENE);
            node.set_material(Material::from_state(corrected));
        }
        Ok(())
    }
}

impl Inherited {
    fn enter(&mut self, set: &StateSet, place: &Place) {
        for (&unit, own) in &set.units {
            let state = self.units.entry(unit).or_default();
            *state = own.inheriting(state);
        }
        self.material = set.state.inheriting(&self.material);
        self.place = Some(place.clone());
    }
}

/// Returns the texture settings that turn `actual` into `wanted`, and no others.
fn correction(wanted: State, actual: State) -> State {
    let wanted = Material::from_state(wanted);
    let actual = Material::from_state(actual);
    let mut state = State::default();
    if wanted.texture() != actual.texture() {
        state.texture = wanted
            .texture()
            .map(|texture| PROTECTED.setting(texture.clone()));
        state.texturing = Some(PROTECTED.setting(wanted.texture().is_some()));
    }
    if wanted.texture().is_none() {
        return state;
    }
    let mapping = wanted.mapping().unwrap_or_default();
    if mapping != actual.mapping().unwrap_or_default() {
        state.mapping = Some(PROTECTED.setting(mapping));
    }
    let mode = wanted.texture_mode().unwrap_or_default();
    if mode != actual.texture_mode().unwrap_or_default() {
        state.texture_mode = Some(PROTECTED.setting(mode));
    }
    state
}
