//! [`HeightField`], which triangulates a regular grid of heights.
//!
//! A *sample* is one grid point, identified by its index in the list of heights.

use nalgebra::{Isometry3, Point3, Vector2, Vector3};

use super::{Geometry, PrimitiveMode};
use crate::error::GeometryError;
use crate::math::direction;

/// A regular grid of heights, which builds a [`Geometry`] with normals and UVs.
///
/// Each cell becomes two triangles. As in OSG, the diagonal runs from the cell's corner with the
/// smallest x and y to the opposite corner.
///
/// ```
/// # use osgish_core::HeightField;
/// let ridge = HeightField::new(3, [0.0, 2.0, 0.0, 0.0, 2.0, 0.0]).with_spacing([10.0, 50.0]);
/// assert_eq!(ridge.build()?.triangle_count(), 4);
/// # Ok::<(), osgish_core::GeometryError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct HeightField {
    columns: usize,
    heights: Vec<f64>,
    spacing: Vector2<f64>,
    skirt: f64,
    pose: Isometry3<f64>,
}

impl HeightField {
    /// Creates a grid with a spacing of one unit. The heights are given row by row from the origin,
    /// and each row runs along x.
    #[doc(alias = "allocate")]
    pub fn new(columns: usize, heights: impl IntoIterator<Item = f64>) -> Self {
        Self {
            columns,
            heights: heights.into_iter().collect(),
            spacing: Vector2::repeat(1.0),
            skirt: 0.0,
            pose: Isometry3::identity(),
        }
    }

    /// Sets the distance between columns (x) and between rows (y).
    ///
    /// As in OSG, if exactly one of the distances is negative, the grid is mirrored and its
    /// triangles face down.
    #[doc(alias = "setXInterval", alias = "setYInterval")]
    pub fn with_spacing(mut self, spacing: impl Into<Vector2<f64>>) -> Self {
        self.spacing = spacing.into();
        self
    }

    /// Adds a skirt of the given depth. A skirt is a wall that hangs from the grid's four edges,
    /// and hides the cracks between tiles.
    #[doc(alias = "setSkirtHeight")]
    pub fn with_skirt(mut self, depth: f64) -> Self {
        self.skirt = depth;
        self
    }

    /// Sets the grid's pose. The grid is rotated about the origin, and then translated.
    #[doc(alias = "setOrigin", alias = "setRotation")]
    pub fn with_pose(mut self, pose: impl Into<Isometry3<f64>>) -> Self {
        self.pose = pose.into();
        self
    }

    /// Returns the number of heights in each row.
    #[doc(alias = "getNumColumns")]
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Returns the heights, row by row.
    #[doc(alias = "getHeightList")]
    pub fn heights(&self) -> impl ExactSizeIterator<Item = f64> {
        self.heights.iter().copied()
    }

    /// Returns the distance between columns (x) and between rows (y).
    #[doc(alias = "getXInterval", alias = "getYInterval")]
    pub fn spacing(&self) -> Vector2<f64> {
        self.spacing
    }

    /// Returns the depth of the skirt, which is 0 if there is no skirt.
    #[doc(alias = "getSkirtHeight")]
    pub fn skirt(&self) -> f64 {
        self.skirt
    }

    /// Returns the grid's rotation and translation.
    #[doc(alias = "getOrigin", alias = "getRotation")]
    pub fn pose(&self) -> Isometry3<f64> {
        self.pose
    }

    /// Builds the geometry. The grid's triangles come first, row by row, and then the skirt's.
    ///
    /// # Errors
    /// Fails if the heights do not form whole rows of a grid of at least 2 by 2, or if a number is
    /// not finite.
    pub fn build(&self) -> Result<Geometry, GeometryError> {
        let columns = self.columns;
        let count = self.heights.len();
        if columns < 2 || count / columns < 2 || !count.is_multiple_of(columns) {
            return Err(GeometryError::BadGrid { columns, count });
        }
        // The grid and its skirt together have fewer than four triangles for each sample.
        u32::try_from(4 * count).map_err(|_| GeometryError::TooManyPrimitives)?;

        // Make two triangles for each cell, starting from the sample at its lower left corner.
        let cell_corners = (0..count - columns).filter(|sample| sample % columns < columns - 1);
        let grid_indices = cell_corners.flat_map(|sample| {
            let above = sample + columns;
            [above, sample, above + 1, sample, sample + 1, above + 1]
        });

        // Make two triangles for each edge of the border. The skirt's lower vertices come after the
        // grid's vertices.
        let border = self.border();
        let skirt_indices = (0..border.len()).flat_map(|step| {
            let next = (step + 1) % border.len();
            let top = border[step];
            let next_top = border[next];
            let bottom = count + step;
            let next_bottom = count + next;
            [top, bottom, next_top, bottom, next_bottom, next_top]
        });
        let indices = grid_indices.chain(skirt_indices).map(|index| index as u32);

        // Describe each vertex by its sample and its depth below that sample. The depth is 0 except
        // at the bottom of the skirt.
        let tops = (0..count).map(|sample| (sample, 0.0));
        let samples = tops.chain(border.iter().map(|&sample| (sample, self.skirt)));
        let last = self.grid_position(count - 1);
        let uv = |(sample, _)| self.grid_position(sample).component_div(&last);
        let vertex = |(sample, depth)| self.pose * (self.point(sample) - Vector3::z() * depth);
        let normal = |(sample, _)| self.pose * self.normal(sample);
        Geometry::builder(samples.clone().map(vertex))
            .with_normals(samples.clone().map(normal))
            .with_uvs(samples.map(uv))
            .with_primitives(PrimitiveMode::Triangles, indices)
            .build()
    }

    /// Returns the samples that the skirt hangs from, in counter-clockwise order. The list is empty
    /// if there is no skirt.
    fn border(&self) -> Vec<usize> {
        if self.skirt == 0.0 {
            return Vec::new();
        }
        let columns = self.columns;
        let last = self.heights.len() - 1;
        let south_and_east = (0..columns - 1).chain((columns - 1..last).step_by(columns));
        let north_and_west = south_and_east.clone().map(|sample| last - sample);
        south_and_east.chain(north_and_west).collect()
    }

    /// Returns a sample's column and row.
    fn grid_position(&self, sample: usize) -> Vector2<f64> {
        Vector2::new(sample % self.columns, sample / self.columns).cast()
    }

    /// Returns a sample's position before the pose is applied.
    fn point(&self, sample: usize) -> Point3<f64> {
        let horizontal = self.grid_position(sample).component_mul(&self.spacing);
        horizontal.push(self.heights[sample]).into()
    }

    /// Returns a sample's normal from central differences, or from one-sided differences at the
    /// border.
    fn normal(&self, sample: usize) -> Vector3<f64> {
        let columns = self.columns;
        let column = sample % columns;
        let west = sample - column.min(1);
        let east = sample + (columns - 1 - column).min(1);
        let south = sample.checked_sub(columns).unwrap_or(sample);
        let north = Some(sample + columns).filter(|&north| north < self.heights.len());
        let along_row = self.point(east) - self.point(west);
        let along_column = self.point(north.unwrap_or(sample)) - self.point(south);
        *direction(along_row.cross(&along_column)).unwrap_or(Vector3::z_axis())
    }
}
