//! Turns an elevation grid into a triangle mesh, with one vertex at the centre of each cell.

use std::mem;
use std::sync::Arc;

use nalgebra::{Matrix2, Point2, Vector2};
use osgish_core::{CoordinateSystem, Geode, GeometryBuilder, Node, NodeId, Transform};
use osgish_intersect::internal::GridSurface;
use osgish_intersect::terrain::Raster;

use super::crs::{GridCrs, HorizontalUnits};
use super::geotransform::GeoTransform;
use super::metadata::Scaling;
use super::size::GridSize;
use super::{NO_DATA, sidecar, tint};
use crate::Place;
use crate::error::Result;
use crate::import::Import;

/// The magnitude at or above which a cell's value is treated as no data. The value is checked both
/// before and after scaling.
///
/// Many files store `f32::MIN` in missing cells, but their metadata declares a rounded form of it
/// as the no-data value. An exact comparison with the declared value would miss those cells.
const MAX_HEIGHT_MAGNITUDE: f64 = 1e30;

/// An elevation grid as it was read from a file.
pub(super) struct Grid {
    pub(super) size: GridSize,
    /// One value for each cell, row by row in the file's order, with [`NO_DATA`] for missing cells.
    /// A reader stores the file's raw numbers (the *samples*) here, and
    /// [`into_scene`](Self::into_scene) scales them to heights.
    pub(super) values: Vec<f64>,
    pub(super) scaling: Scaling,
    pub(super) geotransform: GeoTransform,
    pub(super) crs: GridCrs,
}

impl Grid {
    /// Adds the grid to the import's scene as a chain of nodes, and returns the first node. The
    /// chain is `CoordinateSystem`, `Transform`, `Geode`, drawable.
    pub(super) fn into_scene(mut self, import: &mut Import) -> Result<NodeId> {
        let determinant = self.geotransform.steps.determinant();
        if !(determinant.is_normal() && self.geotransform.first_center.sum().is_finite()) {
            return Err(Place::File.malformed("the cells have no area, or no finite position"));
        }
        sidecar::apply_mask_file(self.size, &mut self.values, import)?;
        self.crs.height_unit = self.scaling.unit.or(self.crs.height_unit);
        let to_height = self.height_from_sample()?;
        let (coordinate_system, raster) = self.scene_coordinates()?;

        // If the rows run from north to south, the determinant is negative and the triangles would
        // face down. Reversing the rows makes them face up.
        let mut heights = mem::take(&mut self.values);
        let mut first_row = 0.0;
        let mut row_direction = 1.0;
        if determinant < 0.0 {
            map_and_reverse_rows(&mut heights, self.size.columns, to_height);
            first_row = self.size.last_cell().y;
            row_direction = -1.0;
        } else {
            for value in &mut heights {
                *value = to_height(*value);
            }
        }
        let heights = Arc::new(heights);
        let file_raster = raster.clone();
        let scene_xy = move |column: u32, row: u32| {
            file_raster.place(column.into(), first_row + row_direction * f64::from(row))
        };

        // Map coordinates can be large, so the first vertex's x and y are subtracted from every
        // vertex, and a transform adds that offset back. A query subtracts exactly the same offset
        // from its own position. A vertex and a query at the same map position therefore get the
        // same rounding error, so the query cannot miss a vertex on the grid's edge. A grid in
        // degrees needs no offset, because it is already centred on the origin.
        let translation = match self.crs.horizontal_units {
            HorizontalUnits::Linear => scene_xy(0, 0).coords,
            HorizontalUnits::Degrees => Vector2::zeros(),
        };
        let local_xy = move |column, row| scene_xy(column, row) - translation;
        let mut builder = GeometryBuilder::from_grid(self.size.columns, heights.clone(), local_xy);
        if import.has_height_tints {
            let known_heights = heights.iter().map(|&z| Some(z).filter(|z| !z.is_nan()));
            builder = builder.with_uvs(tint::uvs(known_heights));
        }
        let geometry = builder
            .build()
            .map_err(|error| Place::File.malformed(error))?;
        if geometry.triangle_count() == 0 {
            let message = "there is no surface, because no 2 by 2 block of cells has data";
            import.warn(Place::File, message);
        }
        let vertex_steps = raster.steps() * Matrix2::new(1.0, 0.0, 0.0, row_direction);
        let surface = GridSurface::new(
            geometry.clone(),
            vertex_steps,
            self.size.to_array(),
            heights,
        );

        // Build the chain of nodes.
        let scene = &mut import.scene;
        let root = scene.insert(coordinate_system);
        scene
            .add(root, Transform::from_translation(translation.push(0.0)))
            .and_then(|transform| scene.add(transform, Geode::new()))
            .and_then(|geode| scene.add(geode, Node::new(geometry).with_data(surface)))
            .expect("each node in the chain accepts the next as a child");
        let mut root_node = scene.node_mut(root).expect("the root was just inserted");
        root_node.set_material(import.has_height_tints.then(tint::material));
        root_node.set_data(raster);
        Ok(root)
    }

    /// Returns the function that converts a sample to a height.
    fn height_from_sample(&self) -> Result<impl Fn(f64) -> f64 + use<>> {
        let scale = self.scaling.scale.unwrap_or(1.0);
        let offset = self.scaling.offset.unwrap_or(0.0);
        if !(scale.is_normal() && offset.is_finite()) {
            let cause = format!(
                "the heights have an invalid scale or offset: a scale of {scale:?} and an offset \
                 of {offset:?}"
            );
            return Err(Place::File.malformed(cause));
        }
        Ok(move |sample: f64| {
            let height = sample * scale + offset;
            let is_valid =
                (sample.abs() < MAX_HEIGHT_MAGNITUDE) & (height.abs() < MAX_HEIGHT_MAGNITUDE);
            if is_valid { height } else { NO_DATA }
        })
    }

    /// Returns the scene's root node, and the positions of the cells in scene coordinates.
    ///
    /// A grid in linear units keeps its map coordinates. A grid in degrees is projected to metres,
    /// with the origin at the grid's centre.
    fn scene_coordinates(&self) -> Result<(CoordinateSystem, Raster)> {
        if self.crs.horizontal_units == HorizontalUnits::Linear {
            return Ok((self.crs.to_node(), self.geotransform.to_raster(self.size)));
        }
        let center_cell = self.size.last_cell() / 2.0;
        let center = self.geotransform.apply(center_cell);
        let (node, meters_per_degree) = self.crs.to_equirectangular_node(center)?;
        let steps = Matrix2::from_diagonal(&meters_per_degree) * self.geotransform.steps;
        let size = self.size.to_array();
        let raster = Raster::new(Point2::origin(), steps, size).window(-center_cell, size);
        Ok((node, raster))
    }
}

/// Maps each value and reverses the order of the rows, in one pass over the memory.
fn map_and_reverse_rows(values: &mut [f64], columns: usize, map: impl Fn(f64) -> f64) {
    let mut rows = values.chunks_mut(columns);
    while let Some(first) = rows.next() {
        if let Some(last) = rows.next_back() {
            for (a, b) in first.iter_mut().zip(last) {
                [*a, *b] = [map(*b), map(*a)];
            }
        } else {
            for value in first {
                *value = map(*value);
            }
        }
    }
}
