//! Faces are sorted into geodes under one group just as OSG sorts them, because the scene's
//! bounding sphere, and so the drive's home, depends on it.

use std::collections::BTreeMap;

use osgish_core::{Geode, Group, Node, NodeId, PrimitiveMode};

use super::mtl::Library;
use super::vertices::{Attributes, NONE, Vertices};
use crate::Place;
use crate::error::Result;
use crate::import::Import;
use crate::import::mesh::Primitives;

/// What the faces of one geode have in common.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct State {
    pub(super) material: String,
    pub(super) object: String,
    pub(super) group: String,
    attributes: Attributes,
    pub(super) smoothing_group: u32,
}

/// The primitives of one geode, as [indices](Vertices::index).
pub(super) struct Part {
    pub(super) triangles: Vec<u32>,
    pub(super) lines: Vec<u32>,
    pub(super) points: Vec<u32>,
    /// Of the first.
    place: Place,
}

#[derive(Default)]
pub(super) struct Parts {
    state: State,
    all: Vec<Part>,
    by_state: BTreeMap<State, usize>,
    /// That of `state`, once it has been looked up.
    current: Option<usize>,
}

impl Parts {
    /// To change it for the faces to come.
    pub(super) fn state(&mut self) -> &mut State {
        self.current = None;
        &mut self.state
    }

    /// Returns whether no part has a primitive.
    pub(super) fn are_empty(&self) -> bool {
        self.all.iter().all(Part::is_empty)
    }

    pub(super) fn get_mut(&mut self, index: usize) -> &mut Part {
        &mut self.all[index]
    }

    /// Returns the index of the part that a primitive with these attributes goes into.
    #[inline]
    pub(super) fn current(
        &mut self,
        attributes: Attributes,
        place: &Place,
        import: &mut Import,
    ) -> Result<usize> {
        let index = match self.current {
            Some(index) if self.state.attributes == attributes => index,
            _ => {
                self.state.attributes = attributes;
                self.look_up(place, import)?
            }
        };
        self.current = Some(index);
        Ok(index)
    }

    fn look_up(&mut self, place: &Place, import: &mut Import) -> Result<usize> {
        let state = &self.state;
        // A long name, given once, could be compared and copied for every face.
        let name_bytes = state.material.len() + state.object.len() + state.group.len();
        import.charge_elements(place, name_bytes)?;
        if let Some(&index) = self.by_state.get(state) {
            return Ok(index);
        }
        self.by_state.insert(state.clone(), self.all.len());
        self.all.push(Part {
            triangles: Vec::new(),
            lines: Vec::new(),
            points: Vec::new(),
            place: place.clone(),
        });
        Ok(self.all.len() - 1)
    }

    pub(super) fn into_geodes(
        mut self,
        mut vertices: Vertices,
        library: &Library,
        import: &mut Import,
    ) -> Result<NodeId> {
        if self.all.is_empty() {
            import.warn(Place::File, "no face, line or point uses the vertices");
        }
        library.warn_of_missing(import);
        let root = import.scene.insert(Group::new());
        let (index_count, mut new_indices) = (vertices.finish(), Vec::new());
        let part_count = self.all.len();
        for (number, (state, index)) in (1..).zip(self.by_state) {
            let part = &mut self.all[index];
            let mut mesh = if part_count == 1 && state.attributes.is_empty() {
                vertices.take_positions()
            } else {
                new_indices.resize(index_count, NONE);
                let used = part.renumber(&mut new_indices);
                vertices.gather(&used, state.attributes, &part.place, import)
            };
            if number == part_count {
                // Building may copy the positions, so these make room first.
                (vertices, new_indices) = Default::default();
            }
            mesh.primitives = part.take_primitives();
            let geometry = mesh.build(&part.place, import)?;
            let geode = import.scene.add(root, state.geode(library));
            let added = geode.and_then(|geode| import.scene.add(geode, geometry));
            added.expect("a group holds geodes, and those drawables");
        }
        Ok(root)
    }
}

impl State {
    fn geode(&self, library: &Library) -> Node {
        let name = match (&*self.group, &*self.object) {
            (name, "") | ("", name) => name.into(),
            (group, object) => format!("{group}:{object}"),
        };
        library.apply(&self.material, Node::new(Geode::new()).with_name(name))
    }
}

impl Part {
    fn is_empty(&self) -> bool {
        self.triangles.is_empty() && self.lines.is_empty() && self.points.is_empty()
    }

    /// Numbers its vertices from 0, and lists their old indices.
    /// `new_indices` is all [`NONE`] before and after, so one table serves every part.
    fn renumber(&mut self, new_indices: &mut [u32]) -> Vec<u32> {
        let mut used = Vec::new();
        for list in [&mut self.triangles, &mut self.lines, &mut self.points] {
            for index in list {
                let new = &mut new_indices[*index as usize];
                if *new == NONE {
                    *new = used.len() as u32;
                    used.push(*index);
                }
                *index = *new;
            }
        }
        used.iter().for_each(|&at| new_indices[at as usize] = NONE);
        used
    }

    fn take_primitives(&mut self) -> Primitives {
        let triangles = std::mem::take(&mut self.triangles);
        let mut primitives = Primitives::from_indices(PrimitiveMode::Triangles, triangles);
        for (mode, run) in [
            (PrimitiveMode::Lines, &mut self.lines),
            (PrimitiveMode::Points, &mut self.points),
        ] {
            if !run.is_empty() {
                primitives.push(mode, std::mem::take(run));
            }
        }
        primitives
    }
}
