//! Tests whether a scene's open shells enclose a point, by their generalised winding number.
//!
//! Each [surface](super::surface) near the point is judged alone, so that the ground's winding
//! number of about −½ takes nothing from a building. If none encloses the point but together they
//! come close, the winding number of the whole scene decides. In a large scene, [`rays`] find the
//! surfaces that are not near, and estimate that number.

use std::collections::HashSet;
use std::slice;

use nalgebra::Point3;
use osgish_core::internal::PathKey;

use super::rays;
use super::surface::{MAX_PIECES, Piece, SurfaceCache, SurfaceSearch, is_nearly_closed};
use crate::blas::{Crossings, WorldBoundary};
use crate::query::Query;

/// The successive accuracies of a winding number: Barill's β, as in
/// [`WorldBoundary::winding_number`].
const MIN_RADII: [f64; 5] = [3.0, 8.0, 24.0, 96.0, f64::INFINITY];

/// The winding number above which a point is inside. The excess over ½ covers rounding, so that
/// the points in the plane of a flat hole are all outside.
const THRESHOLD: f64 = 0.5 + 1e-12;

/// The winding number from which a piece's surface is examined even if the ray misses the piece.
const MIN_PIECE_WINDING: f64 = 1.0 / 32.0;

/// The sum of the nearby surfaces' winding numbers from which the whole scene is examined.
const MIN_NEARBY_WINDING: f64 = 0.25;

/// Returns whether the open shells enclose a point. `nearby` has the pieces on the point's ray and
/// those nearest to the point. If `is_whole_scene`, there are no others.
pub(super) fn contains(
    query: &Query<'_>,
    point: Point3<f64>,
    nearby: &[(Piece, Crossings)],
    is_whole_scene: bool,
    cache: Option<&SurfaceCache>,
) -> bool {
    if is_whole_scene && let [(piece, crossings)] = nearby {
        let is_unsigned = is_nearly_closed(slice::from_ref(piece));
        let boundaries = slice::from_ref(&piece.boundary);
        return is_inside(
            winding_number(point, crossings.open, boundaries, is_unsigned),
            *crossings,
        );
    }
    let surrounding = if is_whole_scene {
        Vec::new()
    } else {
        rays::surrounding_pieces(query, point)
    };
    // One ray may leave through a hole.
    let is_surrounded = surrounding.len() >= rays::OCTANTS - 1;
    let search = SurfaceSearch {
        query,
        point,
        all_pieces: is_whole_scene.then_some(nearby),
        cache,
        max_pieces: if is_surrounded {
            usize::MAX
        } else {
            MAX_PIECES
        },
    };

    // The pieces that a ray crosses come first, since the others are often parts of their surfaces.
    let (crossed, missed): (Vec<_>, Vec<_>) = nearby
        .iter()
        .partition(|(_, crossings)| *crossings != Crossings::default());
    let on_rays = crossed.iter().map(|(piece, _)| piece).chain(&surrounding);
    let pieces = on_rays
        .map(|piece| (piece, true))
        .chain(missed.iter().map(|(piece, _)| (piece, false)));
    let mut examined = HashSet::new();
    let mut surface_count = 0;
    let mut nearby_winding = 0.0;
    let mut is_in_cavity = false;
    for (piece, is_on_ray) in pieces {
        if examined.contains(&piece.path) {
            continue;
        }
        surface_count += 1;
        if !is_on_ray {
            let winding = rough_winding_number(piece, point);
            if winding < MIN_PIECE_WINDING {
                nearby_winding += winding.max(0.0);
                continue;
            }
        }

        let surface = search.surface_of(piece);
        let mut sum = Crossings::default();
        for (piece, crossings) in nearby {
            if surface.paths.contains(&piece.path) {
                examined.insert(&piece.path);
                sum.closed += crossings.closed;
                sum.open += crossings.open;
            }
        }
        let is_in_surface = |path: &&PathKey| surface.paths.contains(path);
        examined.extend(
            surrounding
                .iter()
                .map(|piece| &piece.path)
                .filter(is_in_surface),
        );
        // A batch may have gathered more pieces for another point.
        let is_within_limit = surface.paths.len() <= search.max_pieces;
        let Some(boundaries) = surface.boundaries.as_ref().filter(|_| is_within_limit) else {
            nearby_winding = f64::INFINITY;
            continue;
        };
        let winding = winding_number(point, sum.open, boundaries, surface.is_nearly_closed);
        if is_inside(winding, sum) {
            return true;
        }
        is_in_cavity |= sum.closed < 0;
        nearby_winding += winding.max(0.0);
    }

    let is_complete = is_whole_scene && surface_count == 1 && nearby_winding.is_finite();
    if is_complete || is_in_cavity || nearby_winding < MIN_NEARBY_WINDING {
        return false;
    }
    let Some(boundaries) = search.all_boundaries() else {
        return rays::encloses(query, point);
    };
    let crossings = crossed.iter().map(|(_, crossings)| crossings.open).sum();
    winding_number(point, crossings, &boundaries, false) > THRESHOLD
}

/// Returns whether a point is inside, given a surface's winding number and crossings.
///
/// The point may be within a closed shell of the same mesh that faces inward. That shell is a
/// cavity if the surface encloses it, and is otherwise a solid that is wound inside out.
fn is_inside(winding_number: f64, crossings: Crossings) -> bool {
    (winding_number > THRESHOLD) != (crossings.closed < 0)
}

/// Returns the approximate winding number of a piece that the ray does not cross.
fn rough_winding_number(piece: &Piece, point: Point3<f64>) -> f64 {
    let winding = piece.boundary.winding_number(point, MIN_RADII[0]).value;
    if is_nearly_closed(slice::from_ref(piece)) {
        winding.abs()
    } else {
        winding
    }
}

/// Returns a winding number, or its magnitude, accurately enough to compare with [`THRESHOLD`].
fn winding_number(
    point: Point3<f64>,
    crossings: i32,
    boundaries: &[WorldBoundary],
    is_unsigned: bool,
) -> f64 {
    let mut winding = 0.0;
    for min_radii in MIN_RADII {
        winding = f64::from(crossings);
        let mut variance = 0.0_f64;
        for boundary in boundaries {
            let estimate = boundary.winding_number(point, min_radii);
            winding += estimate.value;
            variance += estimate.variance;
        }
        if is_unsigned {
            winding = winding.abs();
        }
        // The first term is for the errors that do not add up at random.
        let margin = min_radii.powi(-2) + 3.0 * variance.sqrt();
        if (winding - THRESHOLD).abs() > margin {
            break;
        }
    }
    winding
}
