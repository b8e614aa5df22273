//! Tests whether a scene's open surfaces enclose a point, by their generalised winding number.
//!
//! A *piece* is the open shells of one instance. A *surface* is a set of pieces that are connected
//! by the vertices of their boundaries, such as the drawables of a solid that has several
//! materials. Each surface near the point is judged alone, so that the ground's winding number of
//! about −½ takes nothing from a building. If none encloses the point but together they come close,
//! the winding number of the whole scene decides.
//!
//! No sum has more than [`MAX_PIECES`] terms. Beyond that, the winding number is estimated as the
//! mean of the signed crossings of many rays. That is still right for a surface without holes.

use std::collections::HashSet;
use std::f64::consts::PI;
use std::ops::ControlFlow;
use std::sync::Arc;

use fearless_simd::Level;
use nalgebra::{Point3, Vector3};
use osgish_core::internal::PathKey;
use osgish_core::{BoundingBox, Flow};

use crate::blas::{Blas, Crossings, Estimate, Shells, WorldBoundary};
use crate::hit::{Faces, Hit, HitLimit};
use crate::intersector::{Candidate, Intersector};
use crate::query::Query;
use crate::tlas::LeafInstance;

const MAX_PIECES: usize = 256;

/// The number of pairs of opposite rays that estimate a winding number.
const RAY_PAIRS: u32 = 64;

/// The successive accuracies of a winding number, as in [`WorldBoundary::winding_number`].
const MIN_RADII: [f64; 5] = [3.0, 8.0, 24.0, 96.0, f64::INFINITY];

/// The winding number above which a point is inside. The excess over ½ covers rounding, so that
/// the points in the plane of a flat hole are all outside.
const THRESHOLD: f64 = 0.5 + 1e-12;

/// The winding number from which a piece's surface is examined even if the ray misses the piece.
const MIN_PIECE_WINDING: f64 = 1.0 / 32.0;

/// The sum of the nearby surfaces' winding numbers from which the whole scene is examined.
const MIN_NEARBY_WINDING: f64 = 0.25;

/// The largest area of a surface's holes, as a fraction of its own area, at which it may be a solid
/// that is wound inside out. Any other surface that faces a point from all around is like a valley.
const MAX_HOLE_FRACTION: f64 = 0.125;

/// The open shells of one instance, as seen from the query's point.
#[derive(Clone)]
pub(super) struct Piece {
    path: PathKey,
    boundary: WorldBoundary,
    crossings: Crossings,
}

impl Piece {
    /// Returns `None` if the instance has no open shell.
    pub(super) fn new(
        instance: &LeafInstance<'_>,
        shells: &Arc<Shells>,
        crossings: Crossings,
    ) -> Option<Self> {
        Some(Self {
            boundary: WorldBoundary::new(shells, instance.world_matrix)?,
            path: instance.path_key.clone(),
            crossings,
        })
    }

    /// Returns whether the point is within a closed shell of the same mesh that faces inward. That
    /// is a cavity if the open shells enclose it, and otherwise a solid that is wound inside out.
    fn is_in_inward_shell(&self) -> bool {
        self.crossings.closed < 0
    }
}

/// Returns whether the open surfaces enclose a point. `nearby` has the pieces on the point's ray
/// and those nearest to the point. If `is_whole_scene`, there are no others.
pub(super) fn contains(
    query: &Query<'_>,
    point: Point3<f64>,
    nearby: &[Piece],
    is_whole_scene: bool,
) -> bool {
    if is_whole_scene && nearby.len() == 1 {
        return encloses(nearby, point).0;
    }
    let scene = OpenScene {
        query,
        point,
        all_pieces: is_whole_scene.then_some(nearby),
    };

    let mut examined = HashSet::new();
    let mut nearby_winding = 0.0;
    let mut surface_count = 0;
    let mut is_in_cavity = false;
    for piece in nearby {
        if examined.contains(&piece.path) {
            continue;
        }
        surface_count += 1;
        let alone = std::slice::from_ref(piece);
        let mut winding = winding_number(alone, point, MIN_RADII[0]).value;
        if is_nearly_closed(alone) {
            winding = winding.abs();
        }
        if piece.crossings != Crossings::default() || winding > MIN_PIECE_WINDING {
            let surface = scene.surface_of(piece);
            if surface.len() > MAX_PIECES {
                winding = f64::INFINITY;
            } else {
                let is_inside;
                (is_inside, winding) = encloses(&surface, point);
                if is_inside {
                    return true;
                }
                is_in_cavity |= surface.iter().any(Piece::is_in_inward_shell);
            }
            examined.extend(surface.into_iter().map(|piece| piece.path));
        }
        nearby_winding += winding.max(0.0);
    }

    let has_other_surfaces = surface_count > 1 || !is_whole_scene;
    has_other_surfaces
        && nearby_winding > MIN_NEARBY_WINDING
        && !is_in_cavity
        && scene.encloses_point()
}

/// Returns whether a surface encloses a point, and its approximate winding number.
fn encloses(surface: &[Piece], point: Point3<f64>) -> (bool, f64) {
    let winding = refined_winding_number(surface, point, is_nearly_closed(surface));
    let is_in_inward_shell = surface.iter().any(Piece::is_in_inward_shell);
    ((winding > THRESHOLD) != is_in_inward_shell, winding)
}

fn is_nearly_closed(surface: &[Piece]) -> bool {
    let mut net_area = Vector3::zeros();
    let mut gross_area = 0.0;
    for (net, gross) in surface.iter().map(|piece| piece.boundary.open_areas()) {
        net_area += net;
        gross_area += gross;
    }
    net_area.norm() < MAX_HOLE_FRACTION * gross_area
}

/// Returns a winding number, or its magnitude, accurately enough to compare with [`THRESHOLD`].
fn refined_winding_number(pieces: &[Piece], point: Point3<f64>, is_unsigned: bool) -> f64 {
    let mut winding = 0.0;
    for min_radii in MIN_RADII {
        let Estimate { value, variance } = winding_number(pieces, point, min_radii);
        winding = if is_unsigned { value.abs() } else { value };
        // The first term is for the errors that do not add up at random.
        let margin = min_radii.powi(-2) + 3.0 * variance.sqrt();
        if (winding - THRESHOLD).abs() > margin {
            break;
        }
    }
    winding
}

fn winding_number(pieces: &[Piece], point: Point3<f64>, min_radii: f64) -> Estimate {
    let mut sum = Estimate::default();
    for piece in pieces {
        let boundary = piece.boundary.winding_number(point, min_radii);
        sum.value += f64::from(piece.crossings.open) + boundary.value;
        sum.variance += boundary.variance;
    }
    sum
}

/// The pieces of a scene that a query includes.
struct OpenScene<'a> {
    query: &'a Query<'a>,
    point: Point3<f64>,
    /// All the pieces, if they are known already.
    all_pieces: Option<&'a [Piece]>,
}

impl OpenScene<'_> {
    /// Returns the pieces of a surface. The search stops when it has more than [`MAX_PIECES`].
    fn surface_of(&self, first: &Piece) -> Vec<Piece> {
        let mut surface = vec![first.clone()];
        let mut next = 0;
        while next < surface.len() && surface.len() <= MAX_PIECES {
            let boundary = surface[next].boundary.clone();
            next += 1;
            let is_new =
                |surface: &[Piece], path: &PathKey| surface.iter().all(|known| known.path != *path);
            if let Some(pieces) = self.all_pieces {
                for piece in pieces {
                    if is_new(&surface, &piece.path) && boundary.shares_vertex_with(&piece.boundary)
                    {
                        surface.push(piece.clone());
                    }
                }
                continue;
            }
            self.for_each_instance(Some(&boundary), &mut |instance| {
                if is_new(&surface, instance.path_key) {
                    let is_joined = |other: &WorldBoundary| boundary.shares_vertex_with(other);
                    surface.extend(self.piece_if(instance, is_joined));
                }
                surface.len() <= MAX_PIECES
            });
        }
        surface
    }

    /// Returns whether all the pieces together enclose the point.
    fn encloses_point(&self) -> bool {
        let mut pieces = Vec::new();
        let mut instance_count = 0;
        self.for_each_instance(None, &mut |instance| {
            pieces.extend(self.piece_if(instance, |_| true));
            instance_count += 1;
            instance_count <= MAX_PIECES
        });
        if instance_count > MAX_PIECES {
            return self.encloses_point_by_rays();
        }
        refined_winding_number(&pieces, self.point, false) > THRESHOLD
    }

    /// Estimates the winding number with rays on a Fibonacci spiral. They come in opposite pairs,
    /// so a plane never scores more than ½.
    fn encloses_point_by_rays(&self) -> bool {
        let query = self.query.clone().with_faces(Faces::Both);
        let golden_angle = PI * (3.0 - 5.0_f64.sqrt());
        let mut sum = 0;
        let mut is_inside_out = true;
        for index in 0..RAY_PAIRS {
            let z = (f64::from(index) + 0.5) / f64::from(RAY_PAIRS);
            let (sin, cos) = (golden_angle * (f64::from(index) + 0.5)).sin_cos();
            let radius = (1.0 - z * z).sqrt();
            let direction = Vector3::new(radius * cos, radius * sin, z);
            for direction in [direction, -direction] {
                let hits = query.ray_hits(self.point, direction, HitLimit::All);
                let signs = hits.iter().map(|hit| self.open_crossing(hit, direction));
                let crossings: i64 = signs.sum();
                sum += crossings;
                is_inside_out &= crossings < 0;
            }
        }
        sum > i64::from(RAY_PAIRS) || is_inside_out
    }

    /// Returns the amount that a hit adds to a ray's crossings of the open shells.
    fn open_crossing(&self, hit: &Hit, direction: Vector3<f64>) -> i64 {
        let drawable = self.query.scene().node(hit.path.bottom());
        let Some(geometry) = drawable.ok().and_then(|node| node.geometry()) else {
            return 0;
        };
        let shells = Blas::get_or_build(geometry).shells(geometry);
        let sign = hit.world_normal.dot(&direction).signum() as i64;
        sign * i64::from(shells.weight(hit.primitive).open)
    }

    /// Returns an instance's piece if it has one, and if `keeps` accepts its boundary.
    fn piece_if(
        &self,
        instance: &LeafInstance<'_>,
        keeps: impl Fn(&WorldBoundary) -> bool,
    ) -> Option<Piece> {
        let shape_query = instance.shape_query(Faces::Both)?;
        let geometry = instance.node.geometry()?;
        let shells = Blas::get_or_build(geometry).shells(geometry);
        let boundary = WorldBoundary::new(shells, instance.world_matrix).filter(keeps)?;
        Some(Piece {
            path: instance.path_key.clone(),
            boundary,
            crossings: shape_query.crossings(Level::new(), self.point).1?,
        })
    }

    /// Visits the instances that may hold a vertex of a boundary, or else all instances, for as
    /// long as `visit` returns `true`.
    fn for_each_instance(
        &self,
        boundary: Option<&WorldBoundary>,
        visit: &mut dyn FnMut(&LeafInstance<'_>) -> bool,
    ) {
        let eye = self.point;
        let context = self.query.context(HitLimit::All);
        context.traverse_shape(&mut NearBoundary { boundary, eye }, |_, instance| {
            if visit(&instance) {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
    }
}

struct NearBoundary<'a> {
    boundary: Option<&'a WorldBoundary>,
    eye: Point3<f64>,
}

impl Intersector for NearBoundary<'_> {
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
        let is_near = |boundary: &WorldBoundary| boundary.may_have_vertex_in(bounds);
        self.boundary.is_none_or(is_near).then_some(0.0)
    }

    fn test_primitive(&mut self, _: &Candidate<'_>) -> Flow {
        Flow::Prune
    }

    fn eye(&self) -> Option<Point3<f64>> {
        Some(self.eye)
    }
}
