//! Joins the open shells of several instances into surfaces.
//!
//! A *piece* is the open shells of one instance. A *surface* is a set of pieces that are connected
//! by the vertices of their boundaries, such as the drawables of a solid that has several
//! materials.

use std::ops::ControlFlow;
use std::sync::{Arc, PoisonError, RwLock};

use nalgebra::{Matrix4, Point3, Vector3};
use osgish_core::internal::{InverseAffine, PathKey, linear_part};
use osgish_core::{BoundingBox, Flow, LodSelection, Scene};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::blas::{Blas, Crossings, Shells, WorldBoundary};
use crate::hit::{Hit, HitLimit};
use crate::intersector::{Candidate, Intersector};
use crate::query::Query;
use crate::tlas::LeafInstance;

/// The largest number of instances that a search gathers, unless they surround the point. Without
/// a limit, each point below a tiled terrain would gather all the tiles.
pub(super) const MAX_PIECES: usize = 256;

/// The largest area of a surface's holes, as a fraction of its own area, at which it may be a solid
/// that is wound inside out. A sheet, such as a valley, encloses nothing on its front side.
const MAX_HOLE_FRACTION: f64 = 0.125;

/// The number of boundary edges that it pays to merge for each point of a batch.
const MERGED_EDGES_PER_POINT: usize = 64;

/// The open shells of one instance.
#[derive(Clone)]
pub(super) struct Piece {
    pub(super) path: PathKey,
    pub(super) boundary: WorldBoundary,
    /// The result of [`Shells::open_areas`].
    areas: (Vector3<f64>, f64),
}

impl Piece {
    /// Returns `None` if the instance has no open shell.
    pub(super) fn new(path: &PathKey, to_world: &Matrix4<f64>, shells: &Shells) -> Option<Self> {
        Some(Self {
            boundary: WorldBoundary::new(shells, to_world)?,
            path: path.clone(),
            areas: shells.open_areas(&linear_part(to_world)),
        })
    }

    /// Returns `None` for a billboard's drawable too, because its path does not give its matrix.
    pub(super) fn from_hit(scene: &Scene, hit: &Hit) -> Option<Self> {
        if is_on_billboard(scene, &hit.path) {
            return None;
        }
        let geometry = scene.node(hit.drawable()).ok()?.geometry()?;
        let to_world = hit.path(scene)?.matrix(scene).ok()?;
        let shells = Blas::get_or_build(geometry).shells(geometry);
        Self::new(&hit.path, &to_world, shells)
    }

    fn from_instance(instance: &LeafInstance<'_>) -> Option<Self> {
        let geometry = instance.node.geometry()?;
        InverseAffine::new(instance.world_matrix)?;
        let shells = Blas::get_or_build(geometry).shells(geometry);
        Self::new(instance.path_key, instance.world_matrix, shells)
    }
}

/// Returns whether the holes of some pieces are small, taken together.
pub(super) fn is_nearly_closed(pieces: &[Piece]) -> bool {
    let net_area: Vector3<f64> = pieces.iter().map(|piece| piece.areas.0).sum();
    let gross_area: f64 = pieces.iter().map(|piece| piece.areas.1).sum();
    net_area.norm() < MAX_HOLE_FRACTION * gross_area
}

pub(super) struct Surface {
    pub(super) paths: FxHashSet<PathKey>,
    /// `None` if the surface has too many pieces. `paths` then has only some of them.
    pub(super) boundaries: Option<Vec<WorldBoundary>>,
    pub(super) is_nearly_closed: bool,
}

/// The surfaces that the points of a batch have met, by the paths of their pieces.
pub(in crate::queries) struct SurfaceCache {
    surfaces: RwLock<FxHashMap<PathKey, Arc<Surface>>>,
    max_merged_edges: usize,
}

impl SurfaceCache {
    /// Returns `None` if each point is its own eye for LODs, and so may see other surfaces.
    pub(in crate::queries) fn new(query: &Query<'_>, point_count: usize) -> Option<Self> {
        let is_fixed =
            query.lod_selection() == LodSelection::HighestDetail || query.eye().is_some();
        is_fixed.then(|| Self {
            surfaces: RwLock::default(),
            max_merged_edges: point_count.saturating_mul(MERGED_EDGES_PER_POINT),
        })
    }

    fn get(&self, path: &PathKey) -> Option<Arc<Surface>> {
        let surfaces = self.surfaces.read().unwrap_or_else(PoisonError::into_inner);
        surfaces.get(path).cloned()
    }

    fn insert(&self, mut surface: Surface) -> Arc<Surface> {
        if let Some(boundaries @ [_, _, ..]) = surface.boundaries.as_deref()
            && boundaries
                .iter()
                .map(WorldBoundary::edge_count)
                .sum::<usize>()
                <= self.max_merged_edges
        {
            surface.boundaries = Some(WorldBoundary::merge(boundaries).into_iter().collect());
        }
        let surface = Arc::new(surface);
        let mut surfaces = self
            .surfaces
            .write()
            .unwrap_or_else(PoisonError::into_inner);
        surfaces.extend(
            surface
                .paths
                .iter()
                .map(|path| (path.clone(), surface.clone())),
        );
        surface
    }
}

/// The search for pieces, on behalf of one point.
pub(super) struct SurfaceSearch<'a> {
    pub(super) query: &'a Query<'a>,
    pub(super) point: Point3<f64>,
    /// All the scene's pieces, if they are known already.
    pub(super) all_pieces: Option<&'a [(Piece, Crossings)]>,
    pub(super) cache: Option<&'a SurfaceCache>,
    /// The number of pieces beyond which the search for a surface stops.
    pub(super) max_pieces: usize,
}

impl SurfaceSearch<'_> {
    pub(super) fn surface_of(&self, piece: &Piece) -> Arc<Surface> {
        if let Some(surface) = self.cache.and_then(|cache| cache.get(&piece.path))
            && (surface.boundaries.is_some() || surface.paths.len() > self.max_pieces)
        {
            return surface;
        }
        let (pieces, paths) = self.connected_pieces(piece);
        let boundaries = pieces.iter().map(|piece| piece.boundary.clone());
        let surface = Surface {
            paths,
            boundaries: (pieces.len() <= self.max_pieces).then(|| boundaries.collect()),
            is_nearly_closed: is_nearly_closed(&pieces),
        };
        let faces_eye = |piece: &Piece| is_on_billboard(self.query.scene(), &piece.path);
        match self.cache {
            Some(cache) if !pieces.iter().any(faces_eye) => cache.insert(surface),
            _ => Arc::new(surface),
        }
    }

    /// Returns the boundaries of all the scene's pieces, or `None` if it has too many instances.
    pub(super) fn all_boundaries(&self) -> Option<Vec<WorldBoundary>> {
        let mut boundaries = Vec::new();
        let mut count = 0;
        self.for_each_instance(None, &mut |instance| {
            boundaries.extend(Piece::from_instance(instance).map(|piece| piece.boundary));
            count += 1;
            count <= MAX_PIECES
        });
        (count <= MAX_PIECES).then_some(boundaries)
    }

    /// Returns the pieces of a surface, and their paths. The search stops when it has too many.
    fn connected_pieces(&self, first: &Piece) -> (Vec<Piece>, FxHashSet<PathKey>) {
        let mut found = vec![first.clone()];
        let mut paths: FxHashSet<PathKey> = [first.path.clone()].into_iter().collect();
        let mut next = 0;
        while next < found.len() && found.len() <= self.max_pieces {
            let boundary = found[next].boundary.clone();
            next += 1;
            let is_joined = |piece: &Piece| boundary.shares_vertex_with(&piece.boundary);
            if let Some(pieces) = self.all_pieces {
                for (piece, _) in pieces {
                    if !paths.contains(&piece.path) && is_joined(piece) {
                        paths.insert(piece.path.clone());
                        found.push(piece.clone());
                    }
                }
            } else {
                self.for_each_instance(Some(&boundary), &mut |instance| {
                    if !paths.contains(instance.path_key)
                        && let Some(piece) = Piece::from_instance(instance).filter(is_joined)
                    {
                        paths.insert(piece.path.clone());
                        found.push(piece);
                    }
                    found.len() <= self.max_pieces
                });
            }
        }
        (found, paths)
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

fn is_on_billboard(scene: &Scene, path: &PathKey) -> bool {
    let mut ancestors = path.links_up(scene).map(|link| scene.node(link.to));
    ancestors.any(|node| node.is_ok_and(|node| node.has_child_matrices()))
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
