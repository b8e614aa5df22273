//! Chooses each drawable's texture and UVs in a file that uses texture units other than 0.
//!
//! In osgish a material has one texture and a geometry has one set of UVs, whereas OSG inherits the
//! state of each texture unit separately. After the file has been read, this module traverses the
//! graph with OSG's rules and chooses one unit for each drawable. The drawable is then *corrected*
//! if necessary: it is given the texture and the UVs of the chosen unit. For a shared drawable, the
//! first path that reaches it decides the unit.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use osgish_core::internal::{Priority, State};
use osgish_core::{Material, NodeId};

use super::StateSet;
use crate::Place;
use crate::error::Result;
use crate::formats::osg::objects::GraphBuilder;
use crate::formats::osg::objects::geometry::StoredGeometry;

const IN_SCENE: &str = "the node was reached from the root";

/// The priority of a corrected setting. It is OSG's `PROTECTED`, so that an ancestor's `OVERRIDE`
/// cannot undo the correction.
const PROTECTED: Priority = Priority {
    overrides: false,
    is_protected: true,
};

/// The StateSets and geometries that use texture units, collected while a file is read.
#[derive(Default)]
pub(crate) struct TextureUnits {
    state_sets: HashMap<NodeId, (Rc<StateSet>, Place)>,
    /// The drawables that have UVs on a unit other than 0. Their geometry may need to be rebuilt.
    geometries: HashMap<NodeId, (Rc<StoredGeometry>, Place)>,
}

impl TextureUnits {
    pub(crate) fn add_state_set(&mut self, node: NodeId, set: Rc<StateSet>, place: &Place) {
        if !set.units.is_empty() {
            self.state_sets.insert(node, (set, place.clone()));
        }
    }

    pub(crate) fn add_geometry(
        &mut self,
        node: NodeId,
        geometry: &Rc<StoredGeometry>,
        place: &Place,
    ) {
        if geometry.fields.uvs.keys().any(|&unit| unit > 0) {
            self.geometries
                .insert(node, (geometry.clone(), place.clone()));
        }
    }

    /// Corrects the texture and the UVs of every drawable below `root`.
    pub(crate) fn resolve(self, root: NodeId, graph: &mut GraphBuilder<'_>) -> Result<()> {
        if self.uses_only_unit_zero() {
            return Ok(());
        }

        let mut visited = HashSet::new();
        let mut stack = vec![(root, Rc::new(InheritedState::default()))];
        while let Some((id, mut inherited)) = stack.pop() {
            if !visited.insert(id) {
                continue;
            }
            if let Some((set, place)) = self.state_sets.get(&id) {
                Rc::make_mut(&mut inherited).apply(set, place);
            }
            let node = graph.import.scene.node(id).expect(IN_SCENE);
            stack.extend(
                node.children()
                    .rev()
                    .map(|child| (child.id(), inherited.clone())),
            );
            if node.drawable().is_some() {
                self.correct_drawable(id, &inherited, graph)?;
            }
        }
        Ok(())
    }

    fn uses_only_unit_zero(&self) -> bool {
        let mut units = self
            .state_sets
            .values()
            .flat_map(|(set, _)| set.units.keys());
        self.geometries.is_empty() && units.all(|&unit| unit == 0)
    }

    fn correct_drawable(
        &self,
        id: NodeId,
        inherited: &InheritedState,
        graph: &mut GraphBuilder<'_>,
    ) -> Result<()> {
        // Choose the lowest unit that has both a texture and UVs. Failing that, choose the lowest
        // unit that has a texture.
        let geometry = self.geometries.get(&id);
        let has_uvs = |unit: u32| match geometry {
            Some((stored, _)) => stored.fields.uvs.contains_key(&unit),
            None => unit == 0,
        };
        let textured_units = inherited
            .units
            .iter()
            .filter(|(_, state)| state.shown_texture().is_some());
        if textured_units.clone().count() > 1
            && let Some(place) = &inherited.place
        {
            let message = "a surface has several textures, and only one of them is used";
            graph.import.warn(place.clone(), message);
        }
        let chosen = textured_units.min_by_key(|&(&unit, _)| (!has_uvs(unit), unit));

        // The geometry was built with the UVs of its lowest unit. Rebuild it if the chosen unit has
        // different UVs.
        if let Some((&unit, _)) = chosen
            && let Some((stored, place)) = geometry
            && stored.fields.uvs.keys().skip(1).any(|&other| other == unit)
        {
            let rebuilt = stored
                .fields
                .build(stored.fields.uvs.get(&unit), place, graph)?;
            // The vertices are the same, so any morph still fits.
            let node = graph.import.scene.node_mut(id).expect(IN_SCENE);
            *node.geometry_mut().expect("the node is a drawable") = rebuilt.geometry;
        }

        // Override the inherited texture settings where they differ from the chosen unit's.
        let scene = &mut graph.import.scene;
        let own_material = scene.node(id).expect(IN_SCENE).material();
        let own_state = own_material
            .map(Material::state)
            .cloned()
            .unwrap_or_default();
        let target = chosen.map(|(_, state)| state.clone()).unwrap_or_default();
        let corrected = correction(target, inherited.material.clone()).inheriting(&own_state);
        if corrected != own_state {
            let mut node = scene.node_mut(id).expect(IN_SCENE);
            node.set_material(Material::from_state(corrected));
        }
        Ok(())
    }
}

/// The state in effect at a node.
#[derive(Clone, Default)]
struct InheritedState {
    /// The state of each texture unit, by OSG's rules.
    units: BTreeMap<u32, State>,
    /// The state by osgish's rules, with a single texture.
    material: State,
    /// The location of the last node whose StateSet changed a unit, for warnings.
    place: Option<Place>,
}

impl InheritedState {
    fn apply(&mut self, set: &StateSet, place: &Place) {
        for (&unit, own_state) in &set.units {
            let state = self.units.entry(unit).or_default();
            *state = own_state.inheriting(state);
        }
        self.material = set.state.inheriting(&self.material);
        self.place = Some(place.clone());
    }
}

/// Returns the fewest texture settings that turn `actual` into `target`.
fn correction(target: State, actual: State) -> State {
    let target = Material::from_state(target);
    let actual = Material::from_state(actual);
    let mut state = State::default();

    if target.texture() != actual.texture() {
        state.texture = target
            .texture()
            .map(|texture| PROTECTED.setting(texture.clone()));
        state.texturing = Some(PROTECTED.setting(target.texture().is_some()));
    }
    if target.texture().is_none() {
        return state;
    }

    let mapping = target.mapping().unwrap_or_default();
    if mapping != actual.mapping().unwrap_or_default() {
        state.mapping = Some(PROTECTED.setting(mapping));
    }
    let mode = target.texture_mode().unwrap_or_default();
    if mode != actual.texture_mode().unwrap_or_default() {
        state.texture_mode = Some(PROTECTED.setting(mode));
    }
    state
}
