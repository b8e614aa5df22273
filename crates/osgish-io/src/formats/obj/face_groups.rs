//! Sorts an OBJ file's elements (faces, lines and points) into face groups, each of which becomes
//! one geode.
//!
//! A face group holds all the elements that have the same [`ElementState`]. The grouping must match
//! OSG's, because it affects the scene's bounding sphere. The drive manipulator computes its
//! starting position from that sphere.

use std::collections::BTreeMap;

use osgish_core::{Geode, Group, Node, NodeId, PrimitiveMode};

use super::mtl::MaterialLibrary;
use super::vertices::{Attributes, NO_INDEX, Vertices};
use crate::Place;
use crate::error::Result;
use crate::import::Import;
use crate::import::mesh::Primitives;

/// The face groups of a file, and the state that selects the group for the next element.
#[derive(Default)]
pub(super) struct FaceGroups {
    state: ElementState,
    groups: Vec<FaceGroup>,
    /// The index in `groups` for each state that has been used.
    index_by_state: BTreeMap<ElementState, usize>,
    /// The index in `groups` for `state`, or `None` if `state` has changed since the last lookup.
    cached_index: Option<usize>,
}

/// The settings that all the elements of one face group share.
///
/// Geodes are created in the sort order of their states, so the order of the fields matters.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ElementState {
    /// The name in the last `usemtl` statement.
    pub(super) material: String,
    /// The name in the last `o` statement.
    pub(super) object: String,
    /// The name in the last `g` statement.
    pub(super) group: String,
    attributes: Attributes,
    /// The number in the last `s` statement.
    pub(super) smoothing_group: u32,
}

/// The primitives of one geode, as lists of [vertex indices](Vertices::vertex_index).
pub(super) struct FaceGroup {
    pub(super) triangles: Vec<u32>,
    pub(super) lines: Vec<u32>,
    pub(super) points: Vec<u32>,
    /// The line number of the group's first element, for messages.
    place: Place,
}

impl FaceGroups {
    /// Returns the current state for editing. A change applies to the elements that follow.
    pub(super) fn state_mut(&mut self) -> &mut ElementState {
        self.cached_index = None;
        &mut self.state
    }

    /// Returns whether no face group has any primitives.
    pub(super) fn are_all_empty(&self) -> bool {
        self.groups.iter().all(FaceGroup::is_empty)
    }

    pub(super) fn get_mut(&mut self, index: usize) -> &mut FaceGroup {
        &mut self.groups[index]
    }

    /// Returns the index of the face group for an element with the current state and the given
    /// attributes. The group is created if it does not exist.
    #[inline]
    pub(super) fn current_index(
        &mut self,
        attributes: Attributes,
        place: &Place,
        import: &mut Import,
    ) -> Result<usize> {
        let index = match self.cached_index {
            Some(index) if self.state.attributes == attributes => index,
            _ => {
                self.state.attributes = attributes;
                self.find_or_insert(place, import)?
            }
        };
        self.cached_index = Some(index);
        Ok(index)
    }

    fn find_or_insert(&mut self, place: &Place, import: &mut Import) -> Result<usize> {
        // A hostile file could use one very long name, and then force a lookup for every face. Each
        // lookup compares the names and may copy them. To bound that time, count the names' bytes
        // towards the import's size limit.
        let state = &self.state;
        let name_bytes = state.material.len() + state.object.len() + state.group.len();
        import.charge_elements(place, name_bytes)?;

        if let Some(&index) = self.index_by_state.get(state) {
            return Ok(index);
        }
        let index = self.groups.len();
        self.index_by_state.insert(state.clone(), index);
        self.groups.push(FaceGroup {
            triangles: Vec::new(),
            lines: Vec::new(),
            points: Vec::new(),
            place: place.clone(),
        });
        Ok(index)
    }

    /// Adds a root node to the import's scene with a geode for each face group, and returns the
    /// root.
    pub(super) fn into_geodes(
        mut self,
        mut vertices: Vertices,
        materials: &MaterialLibrary,
        import: &mut Import,
    ) -> Result<NodeId> {
        if self.groups.is_empty() {
            import.warn(
                Place::File,
                "the file has vertices, but no face, line or point uses them",
            );
        }
        materials.warn_of_missing(import);

        let root = import.scene.insert(Group::new());
        let vertex_count = vertices.finish();
        let group_count = self.groups.len();
        let mut remap = Vec::new();
        for (number, (state, index)) in (1..).zip(self.index_by_state) {
            let group = &mut self.groups[index];
            let mut mesh = if group_count == 1 && state.attributes.is_empty() {
                // With a single group that has no UVs or normals, each vertex index is also an
                // index into the positions. The positions can therefore be moved instead of copied.
                vertices.take_positions()
            } else {
                remap.resize(vertex_count, NO_INDEX);
                let used_vertices = group.compact_indices(&mut remap);
                vertices.gather(&used_vertices, state.attributes, &group.place, import)
            };
            if number == group_count {
                // `Mesh::build` may copy the positions. Free the shared tables first, to lower peak
                // memory.
                vertices = Vertices::default();
                remap = Vec::new();
            }
            mesh.primitives = group.take_primitives();
            let geometry = mesh.build(&group.place, import)?;

            let scene = &mut import.scene;
            let geode = scene
                .add(root, state.to_geode(materials))
                .expect("a group can hold a geode");
            scene
                .add(geode, geometry)
                .expect("a geode can hold a drawable");
        }
        Ok(root)
    }
}

impl ElementState {
    /// Creates an empty geode with this state's name and material.
    fn to_geode(&self, materials: &MaterialLibrary) -> Node {
        let name = match (self.group.as_str(), self.object.as_str()) {
            (name, "") | ("", name) => name.into(),
            (group, object) => format!("{group}:{object}"),
        };
        materials.apply(&self.material, Node::new(Geode::new()).with_name(name))
    }
}

impl FaceGroup {
    fn is_empty(&self) -> bool {
        self.triangles.is_empty() && self.lines.is_empty() && self.points.is_empty()
    }

    /// Renumbers the group's vertices from 0, and returns the old index of each vertex.
    ///
    /// `remap` is a scratch table from old indices to new ones. Every entry is [`NO_INDEX`] before
    /// and after the call, so all groups can share one table.
    fn compact_indices(&mut self, remap: &mut [u32]) -> Vec<u32> {
        let mut old_indices = Vec::new();
        for indices in [&mut self.triangles, &mut self.lines, &mut self.points] {
            for index in indices {
                let new_index = &mut remap[*index as usize];
                if *new_index == NO_INDEX {
                    *new_index = old_indices.len() as u32;
                    old_indices.push(*index);
                }
                *index = *new_index;
            }
        }
        for &old_index in &old_indices {
            remap[old_index as usize] = NO_INDEX;
        }
        old_indices
    }

    fn take_primitives(&mut self) -> Primitives {
        let triangles = std::mem::take(&mut self.triangles);
        let mut primitives = Primitives::from_indices(PrimitiveMode::Triangles, triangles);
        for (mode, indices) in [
            (PrimitiveMode::Lines, &mut self.lines),
            (PrimitiveMode::Points, &mut self.points),
        ] {
            if !indices.is_empty() {
                primitives.push(mode, std::mem::take(indices));
            }
        }
        primitives
    }
}
