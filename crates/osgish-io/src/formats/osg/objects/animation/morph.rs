//! Builds the morph of an `osgAnimation::MorphGeometry`.

use std::iter;

use nalgebra::Vector3;
use osgish_core::{Morph, MorphTarget, NodeId};

use crate::Place;
use crate::error::Result;
use crate::formats::osg::objects::array::{Binding, OsgArray};
use crate::formats::osg::objects::geometry::{GeometryBuilder, StoredGeometry};
use crate::formats::osg::objects::vertex_attribute::VertexAttribute;
use crate::formats::osg::objects::{EnumTable, GraphBuilder, Object};
use crate::import::mesh::Array;

/// The meaning of a morph target's arrays: positions or offsets.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum MorphMethod {
    /// The positions and normals at weight 1.
    #[default]
    Normalized,
    /// The offsets at weight 1.
    Relative,
}

/// `osgAnimation::MorphGeometry::Method`.
pub(crate) const MORPH_METHODS: &EnumTable<MorphMethod> = &[
    ("NORMALIZED", 0, MorphMethod::Normalized),
    ("RELATIVE", 1, MorphMethod::Relative),
];

/// The fields that a `MorphGeometry` adds to a geometry.
#[derive(Default)]
pub(crate) struct MorphBuilder {
    pub(crate) method: MorphMethod,
    /// `None` stands for the default, which is true.
    pub(crate) morphs_normals: Option<bool>,
    /// The vertices and normals before morphing. The geometry's own arrays hold the latest pose.
    pub(crate) base_vertices: Option<OsgArray>,
    pub(crate) base_normals: Option<OsgArray>,
    /// Each target's weight and drawable. A missing target keeps its place, because channels refer
    /// to targets by index.
    targets: Vec<(f64, Option<NodeId>)>,
}

impl MorphBuilder {
    pub(crate) fn add_target(&mut self, weight: f64, target: Object, graph: &mut GraphBuilder<'_>) {
        self.targets.push((weight, graph.use_as_part(target)));
    }

    /// Replaces the stored pose in a geometry's arrays by the base shape.
    pub(crate) fn restore_base(&mut self, geometry: &mut GeometryBuilder) {
        for (attribute, base) in [
            (&mut geometry.vertices, self.base_vertices.take()),
            (&mut geometry.normals, self.base_normals.take()),
        ] {
            let posed = attribute.array.as_ref();
            if let Some(base) = base
                && posed.is_none_or(|posed| posed.elements.len() == base.elements.len())
            {
                attribute.binding = attribute.binding.or(posed.map(|posed| posed.binding));
                attribute.array = Some(base);
            }
        }
    }

    /// Builds the morph for the vertices of `base`, or returns `None` if there are no targets.
    pub(crate) fn build(
        &self,
        base: &StoredGeometry,
        place: &Place,
        graph: &mut GraphBuilder<'_>,
    ) -> Result<Option<Morph>> {
        if self.targets.is_empty() {
            return Ok(None);
        }
        let vertex_count = base.built.geometry.vertices().len();
        let mut targets = Vec::new();
        for &(_, id) in &self.targets {
            let name = id.and_then(|id| graph.import.scene.node(id).ok()?.name());
            let name = name.unwrap_or_default().to_owned();
            let cost = super::ELEMENTS_PER_PART + name.len() + 3 * vertex_count;
            graph.import.charge_elements(place, cost)?;

            let stored = id.and_then(|id| graph.stored_geometries.get(&id));
            let target = stored.and_then(|stored| self.build_target(base, &stored.fields));
            let target = target.unwrap_or_else(|| {
                let message = "a morph target is skipped, since it has too few vertices or some \
                               are not finite";
                graph.import.warn(place.clone(), message);
                MorphTarget::new(iter::repeat_n(Vector3::zeros(), vertex_count))
                    .expect("zero offsets are finite")
            });
            targets.push(target.with_name(name));
        }

        let mut morph = Morph::new(targets);
        for (index, &(weight, _)) in self.targets.iter().enumerate() {
            if !weight.is_finite() {
                let message = "a morph weight is skipped, since it is not finite";
                graph.import.warn(place.clone(), message);
            }
            morph.set_weight(index, weight);
        }
        Ok(Some(morph))
    }

    fn build_target(&self, base: &StoredGeometry, target: &GeometryBuilder) -> Option<MorphTarget> {
        let positions = [&base.fields.vertices, &target.vertices]
            .map(|vertices| Some(&vertices.array.as_ref()?.elements));
        let built = MorphTarget::new(self.offsets(base, positions)?).ok()?;

        let normals = [&base.fields.normals, &target.normals].map(per_vertex_normals);
        let normal_offsets = (self.morphs_normals != Some(false))
            .then(|| self.offsets(base, normals))
            .flatten();
        let with_normals =
            normal_offsets.and_then(|offsets| built.clone().with_normal_offsets(offsets).ok());
        Some(with_normals.unwrap_or(built))
    }

    /// Returns an offset for each of the built geometry's vertices, or `None` if the target's array
    /// is missing or too short.
    fn offsets(
        &self,
        geometry: &StoredGeometry,
        [base, target]: [Option<&Array>; 2],
    ) -> Option<Vec<Vector3<f64>>> {
        let (base, target) = base.zip(target)?;
        let offset = |index: usize| {
            // No primitive uses a vertex that is out of range or not finite.
            let start = (index < base.len()).then(|| base.point(index).coords);
            let Some(start) = start.filter(|start| start.sum().is_finite()) else {
                return Some(Vector3::zeros());
            };
            let value = (index < target.len()).then(|| target.point(index).coords)?;
            Some(match self.method {
                MorphMethod::Normalized => value - start,
                MorphMethod::Relative => value,
            })
        };
        geometry.array_indices().map(offset).collect()
    }
}

fn per_vertex_normals(normals: &VertexAttribute) -> Option<&Array> {
    let array = normals.array.as_ref()?;
    let is_per_vertex = normals.binding.unwrap_or(array.binding) == Binding::PerVertex;
    (is_per_vertex && normals.indices.is_none()).then(|| array.normalized())
}
