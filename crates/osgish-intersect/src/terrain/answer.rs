//! The results of terrain queries.

use std::cmp::Ordering;
use std::path::Path;
use std::sync::Arc;

use nalgebra::{Point3, Unit, Vector3};
use smallvec::SmallVec;

use crate::tiles::{MissingTile, TilePath};

/// The result of one [`Terrain`](crate::terrain::Terrain) query: a height query, a sight line or a
/// segment cast.
///
/// It holds the surfaces that were found, and reports any missing file or no-data cell that makes
/// the result unreliable.
#[derive(Clone, Debug, Default, PartialEq)]
#[doc(alias = "QueryResult")]
pub struct Answer {
    pub(super) surfaces: SmallVec<[Surface; 1]>,
    pub(super) missing: Option<MissingTile>,
    pub(super) visibility: Option<Visibility>,
    pub(super) meets_hole: bool,
}

/// The visibility of a target from an observer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Visibility {
    /// The target is visible.
    Seen,
    /// An obstacle hides the target.
    Hidden,
}

/// A point on a triangle. Unlike a [`Hit`](crate::Hit), it does not refer to a scene, so it stays
/// valid after a paged scene unloads the file that holds the triangle.
#[derive(Clone, Debug, PartialEq)]
pub struct Surface {
    pub(super) ratio: f64,
    /// The index of the piece that holds this point. A curved line is cast as several straight
    /// pieces, and during the cast `ratio` is measured along this piece. In a finished answer the
    /// index is 0, and `ratio` is measured along the whole line.
    pub(super) piece: u16,
    pub(super) distance: f64,
    pub(super) point: Point3<f64>,
    pub(super) normal: Unit<Vector3<f64>>,
    pub(super) primitive: u32,
    pub(super) path: Arc<TilePath>,
}

impl Answer {
    /// Returns the ground of a height query, the first obstacle of a sight line, or the nearest hit
    /// of a segment.
    pub fn surface(&self) -> Option<&Surface> {
        self.surfaces.first()
    }

    /// Returns all the surfaces, in order along the segment. Only a query for all hits can have
    /// more than one.
    pub fn surfaces(&self) -> impl ExactSizeIterator<Item = &Surface> {
        self.surfaces.iter()
    }

    /// Returns the path of a linked file that the query needed, but that is missing, damaged or not
    /// loaded. A file is needed if the query passes through the file's bounding volume.
    ///
    /// If there is such a file, the answer comes from a coarser level of detail, or from the rest
    /// of the scene.
    pub fn missing(&self) -> Option<&Path> {
        Some(&self.missing.as_ref()?.file)
    }

    /// Returns the visibility of a sight line's target.
    ///
    /// Returns `None` if an endpoint is invalid. The same happens if an endpoint is placed relative
    /// to the ground, and there is no ground there. Other kinds of query always return `None`.
    pub fn visibility(&self) -> Option<Visibility> {
        self.visibility
    }

    /// Returns whether the query met a *hole*: a no-data cell of an elevation grid.
    ///
    /// A height query meets a hole if its position lies in one. A sight line meets a hole if it
    /// passes over one before any obstacle. The line's visibility then depends only on the cells
    /// that have data.
    #[doc(alias = "nodata")]
    pub fn meets_hole(&self) -> bool {
        self.meets_hole
    }

    /// Stores a surface, unless the answer already has a nearer surface.
    pub(super) fn keep_nearest(&mut self, surface: Surface) {
        match self.surfaces.first_mut() {
            Some(nearest) if surface.order(nearest).is_lt() => *nearest = surface,
            Some(_) => {}
            None => self.surfaces.push(surface),
        }
    }
}

impl Surface {
    /// Returns the point, in the coordinates that the terrain's queries use: scene coordinates, map
    /// coordinates, or longitude and latitude.
    pub fn point(&self) -> Point3<f64> {
        self.point
    }

    /// Returns the normal of the triangle's front face. It is always in the axes of the scene's
    /// world space, whichever coordinates the queries use.
    ///
    /// For a height query or a sight line, the normal gives the true slope, even if z has a
    /// different unit from x and y, or the map is not true to scale.
    pub fn normal(&self) -> Unit<Vector3<f64>> {
        self.normal
    }

    /// Returns the distance from the start of the query to this point.
    ///
    /// For a height query, this is the position's height above the surface. It is negative if the
    /// position is below the surface, and infinite if the position has no z.
    #[doc(alias = "getHeightAboveTerrain")]
    pub fn distance(&self) -> f64 {
        self.distance
    }

    /// Returns the fraction of the way along the segment: 0 at its start, and 1 at its end. For a
    /// height query it is 0.
    pub fn ratio(&self) -> f64 {
        self.ratio
    }

    /// Returns the triangle's index in its drawable.
    ///
    /// An elevation grid's ground extends half a cell beyond its triangles, at the grid's edges and
    /// around its no-data cells. A point in that margin lies on no triangle, so it gets the index
    /// of the grid's next triangle in row-major order.
    pub fn primitive(&self) -> usize {
        self.primitive as usize
    }

    /// Returns the names of the nodes from the root to the drawable, joined by `/`. Unnamed nodes
    /// are left out.
    pub fn path_names(&self) -> &str {
        self.path.names()
    }

    /// Compares two surfaces in the order that a fully loaded scene uses for its hits: along the
    /// line, then by path, then by triangle.
    pub(super) fn order(&self, other: &Self) -> Ordering {
        let by_path = || (&self.path, self.primitive).cmp(&(&other.path, other.primitive));
        self.piece
            .cmp(&other.piece)
            .then(self.ratio.total_cmp(&other.ratio))
            .then_with(by_path)
    }
}
