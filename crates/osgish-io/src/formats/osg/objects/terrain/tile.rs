//! Triangulates a terrain tile in the same way as OSG's `GeometryTechnique`.
//!
//! The mesh has one vertex per height sample, followed by the lower vertices of the *skirt*: a
//! vertical strip that hangs from the tile's border and hides cracks between tiles. The tile's
//! *locator* maps a position in the unit square, and a height, to a point in the scene.

use std::rc::Rc;

use nalgebra::{Point3, Vector3};
use osgish_core::internal::direction;
use osgish_core::{
    BoundingBox, BoundingSphere, Material, Node, NodeId, PrimitiveMode, Transform, UserBound, Wrap,
};

use super::{HeightFieldLayer, ImageLayer, Locator};
use crate::Place;
use crate::error::Result;
use crate::formats::osg::objects::shape::ELEMENTS_PER_HEIGHT;
use crate::import::Import;
use crate::import::external_ref::TerrainSettings;
use crate::import::mesh::{Array, Mesh, Primitives};

/// An `osgTerrain::TerrainTile` whose mesh has not been built yet.
pub(crate) struct TerrainTile {
    /// The empty group that receives the mesh.
    pub(super) node: NodeId,
    pub(super) place: Place,
    pub(super) elevation: Rc<HeightFieldLayer>,
    pub(super) locator: Rc<Locator>,
    pub(super) color_layer: Option<ImageLayer>,
}

impl TerrainTile {
    /// Builds the mesh and adds it to the tile's group. The vertices are relative to the tile's
    /// centre, so the mesh is added under a transform that moves it to that centre.
    pub(crate) fn build(mut self, settings: TerrainSettings, import: &mut Import) -> Result<()> {
        const IS_GROUP: &str = "the tile's node is a group in the scene";

        let [columns, rows] = self.elevation.resampled_size(settings.sample_ratio);
        let sample_count = columns
            .saturating_mul(rows)
            .max(self.elevation.sample_count());
        import.charge_elements(
            &self.place,
            sample_count.saturating_mul(ELEMENTS_PER_HEIGHT),
        )?;

        // The bound is that of the stored heights, before resampling and vertical scaling.
        let bound = self.bound();
        if [columns, rows] != self.elevation.size() {
            self.elevation = Rc::new(self.elevation.resampled([columns, rows]));
        }

        let center = self.locator.position([0.5, 0.5], 0.0);
        let mesh = self.mesh(center, settings.vertical_scale);
        let mut drawable = Node::new(mesh.build(&self.place, import)?);
        if let Some(layer) = self.color_layer {
            let texture = layer.texture.with_wrap([Wrap::Clamp; 2]);
            drawable = drawable.with_material(Material::new().with_texture(texture));
        }

        let scene = &mut import.scene;
        let translation = Transform::from_translation(center.coords);
        let transform = scene.add(self.node, translation).expect(IS_GROUP);
        scene
            .add(transform, drawable)
            .expect("a transform can hold any node");
        scene
            .node_mut(self.node)
            .expect(IS_GROUP)
            .set_user_bound(bound);
        Ok(())
    }

    /// Returns the sphere around the AABB of the samples, or `None` if no sample has data.
    fn bound(&self) -> Option<UserBound> {
        let samples = 0..self.elevation.sample_count();
        let aabb =
            BoundingBox::around(samples.filter_map(|sample| self.position(sample, 1.0, 0.0)))?;
        Some(UserBound::Exactly(BoundingSphere {
            center: aabb.center(),
            radius: aabb.half_size().norm(),
        }))
    }

    /// Returns the mesh, with positions relative to `center`.
    fn mesh(&self, center: Point3<f64>, vertical_scale: f64) -> Mesh {
        let sample_count = self.elevation.sample_count();
        let vertex = |sample, depth| Some(self.position(sample, vertical_scale, depth)? - center);

        // Triangulate the surface.
        let surface: Vec<_> = (0..sample_count)
            .map(|sample| vertex(sample, 0.0))
            .collect();
        let normals: Vec<_> = (0..sample_count)
            .map(|sample| self.normal(&surface, sample))
            .collect();
        let mut triangles = self.surface_triangles(&surface, &normals);

        // Hang two skirt triangles from each border edge whose ends both have data.
        let border = self.skirt_samples();
        for (edge, &start) in border.iter().enumerate() {
            let next_edge = (edge + 1) % border.len();
            let end = border[next_edge];
            let below_start = sample_count + edge;
            let below_end = sample_count + next_edge;
            if surface[start].is_some() && surface[end].is_some() {
                triangles.extend([[start, below_start, end], [below_start, below_end, end]]);
            }
        }

        // If the locator mirrors the tile, the triangles and normals face down, so flip them.
        let is_mirrored = self.locator.is_mirrored();
        let normal_sign = if is_mirrored { -1.0 } else { 1.0 };
        let indices: Vec<u32> = triangles
            .into_iter()
            .flat_map(|[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] })
            .map(|index| index as u32)
            .collect();

        // Gather the attributes. A skirt vertex has the normal and UV of the sample above it.
        let skirt = border
            .iter()
            .map(|&sample| vertex(sample, self.elevation.skirt_height));
        let positions = surface
            .iter()
            .copied()
            .chain(skirt)
            .map(Option::unwrap_or_default);
        let samples = (0..sample_count).chain(border.iter().copied());
        let normals = samples
            .clone()
            .flat_map(|sample| <[f32; 3]>::from(normals[sample] * normal_sign));
        let uvs = samples.flat_map(|sample| self.uv(sample).map(|coordinate| coordinate as f32));
        Mesh {
            vertices: Array::from_f64(3, positions.flat_map(<[f64; 3]>::from).collect()),
            normals: Some(Array::from_f32(3, normals.collect())),
            uvs: Some(Array::from_f32(2, uvs.collect())),
            colors: None,
            primitives: Primitives::from_indices(PrimitiveMode::Triangles, indices),
        }
    }

    /// Splits each grid cell into two triangles along a diagonal. It chooses the diagonal for which
    /// the normals at the two ends are closer to parallel.
    ///
    /// If one of a cell's corners has no data, the cell gets only one triangle. If several corners
    /// have no data, it gets none.
    fn surface_triangles(
        &self,
        surface: &[Option<Vector3<f64>>],
        normals: &[Vector3<f32>],
    ) -> Vec<[usize; 3]> {
        let columns = self.elevation.columns;
        let mut triangles = Vec::new();
        let cells = (0..surface.len() - columns).filter(|sample| sample % columns < columns - 1);
        for cell in cells {
            // The corners, counter-clockwise from the south-west.
            let corners @ [a, b, c, d] = [cell, cell + 1, cell + columns + 1, cell + columns];
            let mut valid = corners
                .into_iter()
                .filter(|&corner| surface[corner].is_some());
            match [valid.next(), valid.next(), valid.next(), valid.next()] {
                [.., Some(_)] if normals[a].dot(&normals[c]) > normals[d].dot(&normals[b]) => {
                    triangles.extend([[d, a, c], [a, b, c]]);
                }
                [.., Some(_)] => triangles.extend([[d, a, b], [d, b, c]]),
                [Some(first), Some(second), Some(third), None] => {
                    triangles.push([first, second, third]);
                }
                _ => {}
            }
        }
        triangles
    }

    /// Returns a sample's normal, by central differences.
    ///
    /// The arithmetic is `f32`, as in OSG, because on flat ground the rounding of the normals
    /// decides which diagonal splits a cell.
    fn normal(&self, surface: &[Option<Vector3<f64>>], sample: usize) -> Vector3<f32> {
        let position = surface[sample].unwrap_or_default().cast::<f32>();
        // A neighbour that is outside the tile or has no data is replaced by the sample itself.
        let neighbor_position = |neighbor: Option<usize>| {
            neighbor
                .and_then(|neighbor| *surface.get(neighbor)?)
                .map_or(position, Vector3::cast)
        };
        let tangent = |before, after| {
            (position - neighbor_position(before)) + (neighbor_position(after) - position)
        };

        let columns = self.elevation.columns;
        let column = sample % columns;
        let west = (column > 0).then(|| sample - 1);
        let east = (column < columns - 1).then(|| sample + 1);
        let south = sample.checked_sub(columns);
        let north = Some(sample + columns);

        let normal = tangent(west, east).cross(&tangent(south, north));
        let unit_normal = normal * normal.norm().recip();
        if unit_normal.sum().is_finite() {
            unit_normal
        } else {
            Vector3::z()
        }
    }

    /// Returns the border samples in counter-clockwise order, or none if the tile has no skirt.
    fn skirt_samples(&self) -> Vec<usize> {
        if self.elevation.skirt_height == 0.0 {
            return Vec::new();
        }
        let columns = self.elevation.columns;
        let last = self.elevation.sample_count() - 1;
        let south_and_east = (0..columns - 1).chain((columns - 1..last).step_by(columns));
        let north_and_west = south_and_east.clone().map(|sample| last - sample);
        south_and_east.chain(north_and_west).collect()
    }

    /// Returns a sample's coordinates in the elevation layer's unit square.
    fn layer_coordinates(&self, sample: usize) -> [f64; 2] {
        let [columns, rows] = self.elevation.size();
        [
            (sample % columns) as f64 / (columns - 1) as f64,
            (sample / columns) as f64 / (rows - 1) as f64,
        ]
    }

    /// Returns a sample's coordinates in the colour layer, which may cover a different area.
    fn uv(&self, sample: usize) -> [f64; 2] {
        let coordinates = self.layer_coordinates(sample);
        self.color_layer
            .as_ref()
            .and_then(|layer| {
                self.locator
                    .convert_to(layer.locator.as_ref()?, coordinates)
            })
            .unwrap_or(coordinates)
    }

    /// Returns the point that lies `depth` below a sample, or `None` if the sample has no data.
    fn position(&self, sample: usize, vertical_scale: f64, depth: f64) -> Option<Point3<f64>> {
        let height = self.elevation.height(sample)? * vertical_scale;
        let coordinates = self.layer_coordinates(sample);
        let raised_by = |offset| self.locator.position(coordinates, height + offset);

        let on_surface = raised_by(0.0);
        if depth == 0.0 {
            return Some(on_surface);
        }
        let up = direction(raised_by(1.0) - on_surface).unwrap_or(Vector3::z_axis());
        Some(on_surface - *up * depth)
    }
}
