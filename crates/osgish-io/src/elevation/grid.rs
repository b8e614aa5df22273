//! Heights in rows, and the triangles that they make.

use nalgebra::{Matrix2, Point2, Vector2};
use osgish_core::{Geode, Geometry, NodeId, Transform};
use osgish_intersect::terrain::Raster;

use super::system::{System, Units, flattened};
use super::tint;
use crate::error::Result;
use crate::import::Import;
use crate::{Place, limits};

/// The height of a cell that has no data.
pub(super) const HOLE: f64 = f64::NAN;

/// Beyond this a height is no data too: the least `f32` is a usual mark, and often rounded.
const GREATEST_HEIGHT: f64 = 1e30;

pub(super) struct Grid {
    pub(super) size: Size,
    /// Row by row, in the order of the file.
    pub(super) heights: Vec<f64>,
    pub(super) placement: Placement,
    pub(super) system: System,
}

/// At least two by two, and within the limit.
#[derive(Clone, Copy)]
pub(super) struct Size {
    pub(super) columns: usize,
    pub(super) rows: usize,
}

/// Where the cells' centres are on the map.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub(super) first: Vector2<f64>,
    /// Its columns are the ways to the next column and to the next row.
    pub(super) steps: Matrix2<f64>,
}

impl Size {
    pub(super) fn new(columns: u64, rows: u64, place: &Place) -> Result<Self> {
        let cells = format!("{columns} by {rows} cells");
        if columns < 2 || rows < 2 {
            return Err(place.unsupported(format!("{cells} make no surface; 2 by 2 is the least")));
        }
        if columns.saturating_mul(rows) > limits::PIXELS {
            return Err(place.too_large(format!("{cells} exceed the limit of {}", limits::PIXELS)));
        }
        Ok(Self {
            columns: columns as usize,
            rows: rows as usize,
        })
    }

    /// To be called before unpacking `bytes` for these cells, once the file has been read.
    pub(super) fn check_unpacking(self, bytes: u64, import: &mut Import) -> Result<()> {
        let most = limits::inflated_bytes(import.meter.bytes());
        if bytes > most {
            return Err(
                Place::File.too_large(format!("the file unpacks to more than {most} bytes"))
            );
        }
        import.spend(&Place::File, self.cells())
    }

    pub(super) fn cells(self) -> usize {
        self.columns * self.rows
    }

    /// The column and the row of the last cell.
    pub(super) fn last(self) -> Vector2<f64> {
        Vector2::new(self.columns - 1, self.rows - 1).cast()
    }
}

impl Placement {
    /// For rows that run east and come from the north, given the south-western cell's centre.
    pub(super) fn north_up(south_west: Vector2<f64>, spacing: Vector2<f64>, size: Size) -> Self {
        Self {
            first: south_west + Vector2::y() * spacing.y * size.last().y,
            steps: Matrix2::new(spacing.x, 0.0, 0.0, -spacing.y),
        }
    }

    /// For a picture that is nowhere on a map.
    pub(super) fn of_pixels(size: Size) -> Self {
        Self::north_up(Vector2::zeros(), Vector2::repeat(1.0), size)
    }

    pub(super) fn at(&self, cell: Vector2<f64>) -> Vector2<f64> {
        self.first + self.steps * cell
    }
}

impl Grid {
    pub(super) fn into_scene(mut self, import: &mut Import) -> Result<NodeId> {
        let Placement { first, steps } = self.placement;
        if !(steps.determinant().is_normal() && first.sum().is_finite()) {
            return Err(Place::File.malformed("the cells have no area, or no finite place"));
        }
        let (root, size) = (self.system.node(), [self.size.columns, self.size.rows]);
        let (root, raster) = match self.system.units {
            Units::Lengths => (root, Raster::new(first.into(), steps, size)),
            Units::Degrees => {
                let middle = self.size.last() / 2.0;
                let (root, metres) = flattened(root, self.placement.at(middle))?;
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
        let scene = &mut import.scene;
        let root = scene.insert(root);
        (scene.add(root, Transform::from_translation(shift.push(0.0))))
            .and_then(|shifted| scene.add(shifted, Geode::new()))
            .and_then(|geode| scene.add(geode, geometry))
            .expect("each can hold the next");
        let mut node = scene.node_mut(root).expect("it is in the scene");
        node.set_material(import.has_height_tints.then(tint::material));
        node.set_data(raster);
        if let Some(keys) = self.system.keys {
            node.set_data(keys);
        }
        Ok(root)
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
        let height = |at: usize| Some(self.heights[at]).filter(|z| z.abs() < GREATEST_HEIGHT);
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
