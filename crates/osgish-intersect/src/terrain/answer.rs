use std::cmp::Ordering;
use std::path::Path;
use std::sync::Arc;

use nalgebra::{Point3, Unit, Vector3};
use smallvec::SmallVec;

use crate::tiles::{MissingTile, TilePath};

/// What one question to a [`Terrain`](crate::terrain::Terrain) found, and whether that can be trusted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answer {
    pub(super) surfaces: SmallVec<[Surface; 1]>,
    pub(super) missing: Option<MissingTile>,
    pub(super) visibility: Option<Visibility>,
    pub(super) meets_hole: bool,
}

/// Whether a target can be seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Visibility {
    /// Nothing is in the way.
    Seen,
    /// Something is.
    Hidden,
}

/// A place on a triangle. Unlike a [`Hit`](crate::Hit), it needs no scene, so it outlasts its tile.
#[derive(Clone, Debug, PartialEq)]
pub struct Surface {
    pub(super) ratio: f64,
    /// During a search, the index of the straight piece that `ratio` is along. Afterwards it is 0,
    /// and `ratio` is along the whole line.
    pub(super) piece: u16,
    pub(super) distance: f64,
    pub(super) point: Point3<f64>,
    pub(super) normal: Unit<Vector3<f64>>,
    pub(super) primitive: u32,
    pub(super) label: Arc<TilePath>,
}

impl Answer {
    /// The ground, the first obstacle or the nearest hit.
    pub fn surface(&self) -> Option<&Surface> {
        self.surfaces.first()
    }

    /// Every hit, by rising ratio, if all were asked for.
    pub fn surfaces(&self) -> impl ExactSizeIterator<Item = &Surface> {
        self.surfaces.iter()
    }

    /// A file that is missing, damaged or not loaded, and whose bound the question passes through.
    /// The answer is then that of the coarser level, or of whatever else is there.
    pub fn missing(&self) -> Option<&Path> {
        Some(&self.missing.as_ref()?.file)
    }

    /// Returns whether a sight line's target is seen. It is `None` if an end needs ground and has
    /// none, or is no place at all, and for any other kind of query.
    pub fn visibility(&self) -> Option<Visibility> {
        self.visibility
    }

    /// Returns whether a position is in a grid's cell that has no data, or a sight line passes over
    /// one before any obstacle. The line is judged by the ground that is known.
    #[doc(alias = "nodata")]
    pub fn meets_hole(&self) -> bool {
        self.meets_hole
    }

    /// Keeps the earlier of its surface and another.
    pub(super) fn keep_nearest(&mut self, surface: Surface) {
        match self.surfaces.first_mut() {
            Some(nearest) if surface.order(nearest).is_lt() => *nearest = surface,
            Some(_) => {}
            None => self.surfaces.push(surface),
        }
    }
}

impl Surface {
    /// Where it is, in the terrain's coordinates.
    pub fn point(&self) -> Point3<f64> {
        self.point
    }

    /// The normal of the triangle's front, along the world's axes.
    ///
    /// For a height or an obstacle it gives the true slope, even where z has another unit than x
    /// and y, or the map is not to scale.
    pub fn normal(&self) -> Unit<Vector3<f64>> {
        self.normal
    }

    /// From where the question starts. For a height that is how far the position is above it:
    /// negative if the position is under it, and infinite if the position has no z.
    #[doc(alias = "getHeightAboveTerrain")]
    pub fn distance(&self) -> f64 {
        self.distance
    }

    /// How far along a segment: 0 at its start, 1 at its end. For a height it is 0.
    pub fn ratio(&self) -> f64 {
        self.ratio
    }

    /// The triangle's index in its drawable. The half cell along a grid's edge or a hole has no
    /// triangle, and gives the next one.
    pub fn primitive(&self) -> usize {
        self.primitive as usize
    }

    /// The names of the named nodes from the root to the drawable, joined by `/`.
    pub fn path_names(&self) -> &str {
        self.label.names()
    }

    /// As hits are sorted in one scene.
    pub(super) fn order(&self, other: &Self) -> Ordering {
        let by_path = || (&self.label, self.primitive).cmp(&(&other.label, other.primitive));
        self.piece
            .cmp(&other.piece)
            .then(self.ratio.total_cmp(&other.ratio))
            .then_with(by_path)
    }
}
