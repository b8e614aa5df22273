use nalgebra::{Isometry3, Point3, Vector2, Vector3};

use super::{Geometry, PrimitiveMode};
use crate::error::GeometryError;
use crate::math::direction;

/// A grid of heights, to be turned into a [`Geometry`] with normals and UVs.
///
/// Each cell is two triangles, cut as OSG cuts it: from its least x and y to its greatest.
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
    /// Heights one unit apart, row by row from the origin. Rows run along x.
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

    /// Sets the distances between columns and between rows. If one is negative it is mirrored,
    /// and its triangles face down, as in OSG.
    #[doc(alias = "setXInterval", alias = "setYInterval")]
    pub fn with_spacing(mut self, spacing: impl Into<Vector2<f64>>) -> Self {
        self.spacing = spacing.into();
        self
    }

    /// Hangs a wall this deep from the four borders, to hide the cracks between tiles.
    #[doc(alias = "setSkirtHeight")]
    pub fn with_skirt(mut self, depth: f64) -> Self {
        self.skirt = depth;
        self
    }

    /// Turns it about the origin and then moves it.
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

    /// Makes the triangles, row by row and then the skirt's.
    ///
    /// # Errors
    /// If the heights are not whole rows, at least two by two, or a number is not finite.
    pub fn build(&self) -> Result<Geometry, GeometryError> {
        let (columns, count) = (self.columns, self.heights.len());
        if columns < 2 || count / columns < 2 || count % columns != 0 {
            return Err(GeometryError::BadGrid { columns, count });
        }
        u32::try_from(4 * count).map_err(|_| GeometryError::TooManyPrimitives)?;
        let cells = (0..count - columns).filter(|sample| sample % columns < columns - 1);
        let cells = cells.flat_map(|sample| {
            let above = sample + columns;
            [above, sample, above + 1, sample, sample + 1, above + 1]
        });
        let border = self.border();
        let walls = (0..border.len()).flat_map(|step| {
            let next = (step + 1) % border.len();
            let (top, next_top) = (border[step], border[next]);
            [
                top,
                count + step,
                next_top,
                count + step,
                count + next,
                next_top,
            ]
        });

        let tops = (0..count).map(|sample| (sample, 0.0));
        let samples = tops.chain(border.iter().map(|&sample| (sample, self.skirt)));
        let last = self.grid_position(count - 1);
        let uv = |(sample, _)| self.grid_position(sample).component_div(&last);
        let vertex = |(sample, depth)| self.pose * (self.point(sample) - Vector3::z() * depth);
        Geometry::builder(samples.clone().map(vertex))
            .with_normals(
                samples
                    .clone()
                    .map(|(sample, _)| self.pose * self.normal(sample)),
            )
            .with_uvs(samples.map(uv))
            .with_primitives(
                PrimitiveMode::Triangles,
                cells.chain(walls).map(|i| i as u32),
            )
            .build()
    }

    /// The samples that the skirt hangs from, counter-clockwise.
    fn border(&self) -> Vec<usize> {
        if self.skirt == 0.0 {
            return Vec::new();
        }
        let (columns, last) = (self.columns, self.heights.len() - 1);
        let half = (0..columns - 1).chain((columns - 1..last).step_by(columns));
        half.clone()
            .chain(half.map(|sample| last - sample))
            .collect()
    }

    /// A sample's column and row.
    fn grid_position(&self, sample: usize) -> Vector2<f64> {
        Vector2::new(sample % self.columns, sample / self.columns).cast()
    }

    fn point(&self, sample: usize) -> Point3<f64> {
        let across = self.grid_position(sample).component_mul(&self.spacing);
        across.push(self.heights[sample]).into()
    }

    fn normal(&self, sample: usize) -> Vector3<f64> {
        let (columns, column) = (self.columns, sample % self.columns);
        let (west, east) = (
            sample - column.min(1),
            sample + (columns - 1 - column).min(1),
        );
        let south = sample.checked_sub(columns).unwrap_or(sample);
        let north = Some(sample + columns).filter(|&north| north < self.heights.len());
        let along_row = self.point(east) - self.point(west);
        let along_column = self.point(north.unwrap_or(sample)) - self.point(south);
        *direction(along_row.cross(&along_column)).unwrap_or(Vector3::z_axis())
    }
}
