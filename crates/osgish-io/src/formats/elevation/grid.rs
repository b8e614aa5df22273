//! Heights in rows, and the triangles that they make.

use nalgebra::{Matrix2, Point2, Vector2};
use osgish_core::{Geode, Geometry, Node, NodeId, Transform};
use osgish_intersect::internal::GridSurface;
use osgish_intersect::terrain::Raster;

use super::layout::{HOLE, Placement, Size};
use super::metadata::Scaling;
use super::system::{System, Units};
use super::{side_files, tint};
use crate::Place;
use crate::error::Result;
use crate::import::Import;

/// Beyond this a height is no data too: the least `f32` is a usual mark, and often rounded.
const GREATEST_HEIGHT: f64 = 1e30;

pub(super) struct Grid {
    pub(super) size: Size,
    /// The stored numbers, row by row in the order of the file.
    pub(super) heights: Vec<f64>,
    pub(super) scaling: Scaling,
    pub(super) placement: Placement,
    pub(super) system: System,
}

impl Grid {
    pub(super) fn into_scene(mut self, import: &mut Import) -> Result<NodeId> {
        let Placement { first, steps } = self.placement;
        if !(steps.determinant().is_normal() && first.sum().is_finite()) {
            return Err(Place::File.malformed("the cells have no area, or no finite place"));
        }
        side_files::apply_mask_file(self.size, &mut self.heights, import)?;
        self.apply_scaling()?;

        let size = [self.size.columns, self.size.rows];
        let (root, raster) = match self.system.units {
            Units::Lengths => (self.system.node(), self.placement.raster(self.size)),
            Units::Degrees => {
                let middle = self.size.last() / 2.0;
                let (root, metres) = self.system.flattened(self.placement.at(middle))?;
                let steps = Matrix2::from_diagonal(&metres) * steps;
                let from_middle = Raster::new(Point2::origin(), steps, size);
                (root, from_middle.window(-middle, size))
            }
        };
        // Rows that go down the map are taken from the last, so that the triangles face up.
        let (mut first_row, mut way) = (0.0, 1.0);
        if steps.determinant() < 0.0 {
            self.reverse_rows();
            (first_row, way) = (self.size.last().y, -1.0);
        }
        let place = |cell: Vector2<f64>| raster.place(cell.x, first_row + way * cell.y).coords;
        let shift = match self.system.units {
            Units::Lengths => place(Vector2::zeros()),
            Units::Degrees => Vector2::zeros(),
        };
        // A query subtracts in just this way, so it meets even a vertex at the very edge.
        let geometry = self.geometry(|cell| place(cell) - shift, import)?;
        if geometry.triangle_count() == 0 {
            let message = "no four neighbouring cells have data, so there is no surface";
            import.warn(Place::File, message);
        }
        let vertex_steps = raster.steps() * Matrix2::new(1.0, 0.0, 0.0, way);
        let surface = GridSurface::new(geometry.clone(), vertex_steps, size, self.heights);
        let scene = &mut import.scene;
        let root = scene.insert(root);
        (scene.add(root, Transform::from_translation(shift.push(0.0))))
            .and_then(|shifted| scene.add(shifted, Geode::new()))
            .and_then(|geode| scene.add(geode, Node::new(geometry).with_data(surface)))
            .expect("each can hold the next");
        let mut node = scene.node_mut(root).expect("it is in the scene");
        node.set_material(import.has_height_tints.then(tint::material));
        node.set_data(raster);
        Ok(root)
    }

    /// Turns the stored numbers into heights.
    fn apply_scaling(&mut self) -> Result<()> {
        let scale = self.scaling.scale.unwrap_or(1.0);
        let offset = self.scaling.offset.unwrap_or(0.0);
        if !(scale.is_normal() && offset.is_finite()) {
            let cause =
                format!("the heights have a scale of {scale:?} and an offset of {offset:?}");
            return Err(Place::File.malformed(cause));
        }
        for height in &mut self.heights {
            let scaled = *height * scale + offset;
            let is_valid = height.abs() < GREATEST_HEIGHT && scaled.abs() < GREATEST_HEIGHT;
            *height = if is_valid { scaled } else { HOLE };
        }
        self.system.height_unit = self.scaling.unit.or(self.system.height_unit);
        Ok(())
    }

    fn reverse_rows(&mut self) {
        self.heights.reverse();
        (self.heights.chunks_mut(self.size.columns)).for_each(<[_]>::reverse);
    }

    /// `place` gives x and y for a column and a row.
    fn geometry(
        &self,
        place: impl Fn(Vector2<f64>) -> Vector2<f64>,
        import: &Import,
    ) -> Result<Geometry> {
        let columns = self.size.columns;
        let height = |at: usize| Some(self.heights[at]).filter(|z| !z.is_nan());
        let vertices = (0..self.size.cells()).map(|at| {
            let cell = Vector2::new((at % columns) as f64, (at / columns) as f64);
            place(cell).push(height(at).unwrap_or(0.0))
        });
        // Cut as a `HeightField` is.
        let squares = (0..self.size.cells() - columns)
            .filter(|at| at % columns < columns - 1)
            .map(|at| {
                [
                    at + columns,
                    at,
                    at + columns + 1,
                    at,
                    at + 1,
                    at + columns + 1,
                ]
            })
            .filter(|corners| corners.iter().all(|&at| height(at).is_some()));
        let mut corners = Vec::with_capacity(squares.clone().count());
        corners.extend(squares.map(|corners| corners.map(|at| at as u32)));
        let mut builder =
            Geometry::builder(vertices).with_shared_triangles(corners.into_flattened().into());
        if import.has_height_tints {
            builder = builder.with_uvs(tint::uvs((0..self.size.cells()).map(height)));
        }
        builder
            .build()
            .map_err(|error| Place::File.malformed(error))
    }
}
