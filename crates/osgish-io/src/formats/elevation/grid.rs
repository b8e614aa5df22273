//! Turns an elevation grid into a triangle mesh, with one vertex at the centre of each cell.

use nalgebra::{Matrix2, Point2, Vector2};
use osgish_core::{CoordinateSystem, Geode, Geometry, Node, NodeId, Transform};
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
        self.apply_scaling()?;
        let (coordinate_system, raster) = self.scene_coordinates()?;

        // If the rows run from north to south, the determinant is negative and the triangles would
        // face down. Reversing the rows makes them face up.
        let mut first_row = 0.0;
        let mut row_direction = 1.0;
        if determinant < 0.0 {
            self.reverse_rows();
            first_row = self.size.last_cell().y;
            row_direction = -1.0;
        }
        let scene_xy = |cell: Vector2<f64>| {
            let file_row = first_row + row_direction * cell.y;
            raster.place(cell.x, file_row).coords
        };

        // Map coordinates can be large, so the first vertex's x and y are subtracted from every
        // vertex, and a transform adds that offset back. A query subtracts exactly the same offset
        // from its own position. A vertex and a query at the same map position therefore get the
        // same rounding error, so the query cannot miss a vertex on the grid's edge. A grid in
        // degrees needs no offset, because it is already centred on the origin.
        let translation = match self.crs.horizontal_units {
            HorizontalUnits::Linear => scene_xy(Vector2::zeros()),
            HorizontalUnits::Degrees => Vector2::zeros(),
        };
        let geometry = self.build_geometry(|cell| scene_xy(cell) - translation, import)?;
        if geometry.triangle_count() == 0 {
            let message = "there is no surface, because no 2 by 2 block of cells has data";
            import.warn(Place::File, message);
        }
        let vertex_steps = raster.steps() * Matrix2::new(1.0, 0.0, 0.0, row_direction);
        let surface = GridSurface::new(
            geometry.clone(),
            vertex_steps,
            self.size.to_array(),
            self.values,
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

    /// Converts the samples to heights.
    fn apply_scaling(&mut self) -> Result<()> {
        let scale = self.scaling.scale.unwrap_or(1.0);
        let offset = self.scaling.offset.unwrap_or(0.0);
        if !(scale.is_normal() && offset.is_finite()) {
            let cause = format!(
                "the heights have an invalid scale or offset: a scale of {scale:?} and an offset \
                 of {offset:?}"
            );
            return Err(Place::File.malformed(cause));
        }
        for value in &mut self.values {
            let height = *value * scale + offset;
            let is_valid =
                value.abs() < MAX_HEIGHT_MAGNITUDE && height.abs() < MAX_HEIGHT_MAGNITUDE;
            *value = if is_valid { height } else { NO_DATA };
        }
        self.crs.height_unit = self.scaling.unit.or(self.crs.height_unit);
        Ok(())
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

    /// Reverses the order of the rows, and keeps the order of the cells within each row.
    fn reverse_rows(&mut self) {
        self.values.reverse();
        for row in self.values.chunks_mut(self.size.columns) {
            row.reverse();
        }
    }

    /// Builds the mesh. `vertex_xy` returns the x and y of the vertex at a column and row.
    fn build_geometry(
        &self,
        vertex_xy: impl Fn(Vector2<f64>) -> Vector2<f64>,
        import: &Import,
    ) -> Result<Geometry> {
        let columns = self.size.columns;
        let cell_count = self.size.cell_count();
        let height = |index: usize| Some(self.values[index]).filter(|z| !z.is_nan());

        // A cell with no data still gets a vertex, so that vertex indices equal cell indices.
        let vertices = (0..cell_count).map(|index| {
            let cell = Vector2::new((index % columns) as f64, (index / columns) as f64);
            vertex_xy(cell).push(height(index).unwrap_or(0.0))
        });

        // Each square of neighbouring vertices becomes two triangles, if all four have data. The
        // diagonal is the one that a `HeightField` uses.
        let squares = (0..cell_count - columns)
            .filter(|index| index % columns < columns - 1)
            .map(|first| {
                let next_row = first + columns;
                [
                    next_row,
                    first,
                    next_row + 1,
                    first,
                    first + 1,
                    next_row + 1,
                ]
            })
            .filter(|corners| corners.iter().all(|&index| height(index).is_some()));
        let mut indices = Vec::with_capacity(squares.clone().count());
        indices.extend(squares.map(|corners| corners.map(|index| index as u32)));

        let mut builder =
            Geometry::builder(vertices).with_shared_triangles(indices.into_flattened().into());
        if import.has_height_tints {
            builder = builder.with_uvs(tint::uvs((0..cell_count).map(height)));
        }
        builder
            .build()
            .map_err(|error| Place::File.malformed(error))
    }
}
