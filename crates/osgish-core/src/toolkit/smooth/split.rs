//! [`SplitMesh`], a geometry with one vertex for each fan that uses an original vertex.

use std::collections::HashMap;

use nalgebra::Vector3;

use super::fans::Fans;
use crate::error::{AnimationError, GeometryError};
use crate::geometry::Geometry;
use crate::node::{Morph, MorphTarget, Skin};
use crate::toolkit::mesh::MeshArrays;

/// A smoothed geometry, and the origin of each of its vertices. The original vertices keep their
/// indices, and the copies follow them.
#[derive(Clone, Debug)]
pub(super) struct SplitMesh {
    pub(super) geometry: Geometry,
    fans: Fans,
    vertices: Vec<SplitVertex>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct SplitVertex {
    /// The vertex's index in the original geometry.
    source: u32,
    /// `None` if no triangle with an area uses the vertex.
    fan: Option<u32>,
}

impl SplitMesh {
    pub(super) fn new(original: &Geometry, crease_angle: f64) -> Result<Self, GeometryError> {
        // Terrain queries need a grid to have exactly one vertex for each height.
        let fans = if original.is_grid() {
            Fans::one_per_vertex(original)
        } else {
            Fans::new(original, crease_angle)
        };
        let (vertices, triangles) = split_vertices(original, &fans);

        let triangle_indices = 0..original.triangle_count() as u32;
        let fan_normals = fans.normals(triangle_indices.map(|index| original.corners_of(index)));
        let normals = vertices.iter().map(|vertex| match vertex.fan {
            Some(fan) => fan_normals[fan as usize],
            None => original.normal(vertex.source).unwrap_or_default(),
        });

        // If nothing was split, a clone shares the original's arrays and its BVH.
        let mut geometry = original.clone();
        if vertices.len() > original.vertices().len() {
            let mut mesh = MeshArrays::default();
            for vertex in &vertices {
                mesh.push_vertex(original, vertex.source);
            }
            mesh.triangles = triangles;
            mesh.lines.extend(original.lines());
            mesh.points.extend(original.points());
            geometry = mesh.build()?;
        }
        geometry.set_normals(normals)?;
        Ok(Self {
            geometry,
            fans,
            vertices,
        })
    }

    /// Converts a skin of the original geometry.
    pub(super) fn convert_skin(&self, skin: &Skin) -> Result<Skin, AnimationError> {
        let weights = self.sources().map(|source| skin.weights(source));
        Ok(Skin::new(skin.joints().cloned(), weights)?.with_offset(skin.offset()))
    }

    /// Converts the targets of a morph of the original geometry. The new morph's weights are 0.
    pub(super) fn convert_morph(&self, morph: &Morph) -> Result<Morph, AnimationError> {
        let targets = morph.targets().map(|target| self.convert_target(target));
        Ok(Morph::new(targets.collect::<Result<Vec<_>, _>>()?))
    }

    fn convert_target(&self, target: &MorphTarget) -> Result<MorphTarget, AnimationError> {
        let old_offsets: Vec<Vector3<f64>> = target.offsets().collect();
        let offsets: Vec<Vector3<f64>> = self.sources().map(|source| old_offsets[source]).collect();
        let name = target.name().unwrap_or_default();
        let converted = MorphTarget::new(offsets.iter().copied())?.with_name(name);
        if target.normal_offsets().is_none() {
            return Ok(converted);
        }

        // The old normal offsets were measured from the old normals. The new ones must lead from
        // the new normals to the smooth normals of the morphed shape.
        let morphed =
            |vertex| self.geometry.vertex(vertex).unwrap_or_default() + offsets[vertex as usize];
        let triangles = self
            .geometry
            .triangles()
            .map(|triangle| triangle.map(morphed));
        let fan_normals = self.fans.normals(triangles);
        let normal_offset = |(index, vertex): (u32, &SplitVertex)| {
            Some(fan_normals[vertex.fan? as usize] - self.geometry.normal(index)?)
        };
        let normal_offsets = (0..).zip(&self.vertices).map(normal_offset);
        converted.with_normal_offsets(normal_offsets.map(Option::unwrap_or_default))
    }

    fn sources(&self) -> impl Iterator<Item = usize> {
        self.vertices.iter().map(|vertex| vertex.source as usize)
    }
}

/// Returns the new vertices and triangles. The first fan that uses a vertex takes the vertex
/// itself, and each other fan gets a copy.
fn split_vertices(original: &Geometry, fans: &Fans) -> (Vec<SplitVertex>, Vec<[u32; 3]>) {
    let sources = 0..original.vertices().len() as u32;
    let mut vertices: Vec<SplitVertex> = sources
        .map(|source| SplitVertex { source, fan: None })
        .collect();
    let mut triangles: Vec<[u32; 3]> = original.triangles().collect();
    let mut copies = HashMap::new();
    for (corner, index) in triangles.as_flattened_mut().iter_mut().enumerate() {
        let Some(fan) = fans.of_corner(corner) else {
            continue;
        };
        if *vertices[*index as usize].fan.get_or_insert(fan) != fan {
            let copy = SplitVertex {
                source: *index,
                fan: Some(fan),
            };
            *index = *copies.entry(copy).or_insert_with(|| {
                vertices.push(copy);
                vertices.len() as u32 - 1
            });
        }
    }
    (vertices, triangles)
}
