//! The instances of elevation grids in a scene, in world space.

use std::ops::ControlFlow;
use std::sync::Arc;

use nalgebra::{Matrix2, Point2, Point3, Unit, Vector2, Vector3};
use osgish_core::internal::with_ancestors;
use osgish_core::{BoundingBox, Flow, Geometry, NodeKind, NodeRef, Visit};

use super::facet::Facet;
use super::max_mipmap::Block;
use super::traverse::{GridLine, GroundVisitor, Span};
use super::{GridSurface, Heights};
use crate::query::Query;
use crate::segment::LineSegment;
use crate::terrain::Surface;
use crate::tiles::TilePath;

/// The relative tolerance for snapping a position to a cell's centre line or border. It is
/// multiplied by the magnitude of the position's coordinates to give a distance.
pub(super) const ROUNDING_TOLERANCE: f64 = 16.0 * f64::EPSILON;

/// The grid instances that a query can hit. Grids in linked files are not included, because they
/// are treated as ordinary meshes.
pub(in crate::terrain) struct Grids {
    instances: Vec<GridInstance>,
    /// Whether a query might hit something other than these grids.
    pub(in crate::terrain) has_meshes: bool,
}

/// One instance of a grid.
#[derive(Clone)]
pub(in crate::terrain) struct GridInstance {
    pub(super) heights: Arc<Heights>,
    geometry: Geometry,
    /// The world position of the first vertex, at height 0.
    pub(super) origin: Point3<f64>,
    /// The matrix that converts an x and y offset from `origin` to *grid space*, where x is the
    /// column and y is the row.
    pub(super) to_grid: Matrix2<f64>,
    pub(super) z_scale: f64,
    path: Arc<TilePath>,
}

impl Grids {
    /// Collects the grid instances in a query's scene.
    pub(in crate::terrain) fn find(query: &Query<'_>) -> Self {
        let scene = query.scene();
        let nodes = scene.root_node().descendants();
        let grids_and_ancestors = with_ancestors(nodes.filter(|&node| heights_of(node).is_some()));
        let mut grids = Self {
            instances: Vec::new(),
            has_meshes: false,
        };
        scene.visit(query.traversal(), |visit| {
            let node = visit.node();
            // A pager, which loads linked files on demand, treats a grid in such a file as a mesh.
            // A fully loaded scene must do the same, so that both give the same results.
            let is_linked = matches!(node.kind(), NodeKind::External(_));
            if !query.accepts_visit(visit) {
                return Flow::Prune;
            }
            if is_linked || !grids_and_ancestors.contains(&node.id()) {
                grids.has_meshes = true;
                return Flow::Prune;
            }
            if let Some(heights) = heights_of(node) {
                match GridInstance::new(heights, visit) {
                    Some(grid) => grids.instances.push(grid),
                    None => grids.has_meshes = true,
                }
            }
            Flow::Continue
        });
        grids
    }

    /// Returns an AABB that contains `triangle_bounds` and all the cells of the grids. A grid has a
    /// vertex at the centre of each cell, so its cells extend half a cell beyond its triangles.
    pub(in crate::terrain) fn extend_bounds(
        &self,
        triangle_bounds: Option<BoundingBox>,
    ) -> Option<BoundingBox> {
        let z = triangle_bounds.map_or(0.0, |bounds| bounds.center().z);
        let cells = self.iter().filter_map(|grid| grid.footprint(z));
        triangle_bounds
            .into_iter()
            .chain(cells)
            .reduce(BoundingBox::union)
    }

    /// Adds a copy of each grid to the east and to the west, for a map whose x wraps around after
    /// `period`. A line that crosses the map's seam then finds the ground on the other side.
    pub(in crate::terrain) fn add_wrapped_copies(&mut self, period: f64) {
        for grid in self.instances.clone() {
            for offset in [-period, period] {
                self.instances.push(GridInstance {
                    origin: grid.origin + Vector3::x() * offset,
                    ..grid.clone()
                });
            }
        }
    }

    pub(in crate::terrain) fn iter(&self) -> impl Iterator<Item = &GridInstance> {
        self.instances.iter()
    }

    /// Returns the only grid, if a query can hit nothing else.
    pub(in crate::terrain) fn single(&self) -> Option<&GridInstance> {
        match &self.instances[..] {
            [grid] if !self.has_meshes => Some(grid),
            _ => None,
        }
    }

    pub(in crate::terrain) fn is_empty(&self) -> bool {
        self.instances.is_empty()
    }

    pub(in crate::terrain) fn has_holes(&self) -> bool {
        self.iter().any(|grid| grid.heights.has_holes)
    }
}

/// Returns a node's heights, if the node is marked as a grid and its geometry is still a grid.
fn heights_of(node: NodeRef<'_>) -> Option<&Arc<Heights>> {
    node.data::<GridSurface>()?;
    Heights::of(node.geometry()?)
}

impl GridInstance {
    /// Creates the instance at the visited node. Returns `None` if the grid is tilted, upside down
    /// or degenerate, because it is then not a height field in world space.
    fn new(heights: &Arc<Heights>, visit: &Visit<'_>) -> Option<Self> {
        let matrix = visit.matrix();
        let tilts = [matrix.m13, matrix.m23, matrix.m31, matrix.m32];
        if tilts != [0.0; 4] || matrix.m33 <= 0.0 {
            return None;
        }
        let first = heights.first_xy;
        let steps = matrix.fixed_view::<2, 2>(0, 0) * heights.steps;
        let path = TilePath::default().join(&visit.path_key(), visit.node().scene());
        Some(Self {
            heights: heights.clone(),
            geometry: visit.node().geometry()?.clone(),
            origin: matrix.transform_point(&Point3::new(first.x, first.y, 0.0)),
            to_grid: steps.try_inverse()?,
            z_scale: matrix.m33,
            path: path.into(),
        })
    }

    /// Returns a flat AABB at height `z` that contains all the grid's cells.
    fn footprint(&self, z: f64) -> Option<BoundingBox> {
        let steps = self.steps()?;
        let [right, top] = self.heights.size.map(|count| count as f64 - 0.5);
        let corners = [[-0.5, -0.5], [right, -0.5], [-0.5, top], [right, top]];
        BoundingBox::around(corners.map(|corner| {
            let xy = self.origin.xy() + steps * Vector2::from(corner);
            Point3::new(xy.x, xy.y, z)
        }))
    }

    /// Converts a world x and y to grid space. A coordinate that is within rounding error of a
    /// cell's centre or border snaps to it.
    pub(in crate::terrain) fn locate(&self, xy: Point2<f64>) -> Point2<f64> {
        let unsnapped = self.to_grid * (xy - self.origin.xy());
        let magnitudes = self.to_grid.abs() * (xy.coords.abs() + self.origin.xy().coords.abs());
        let snap = |value: f64, magnitude: f64| {
            let nearest = (2.0 * value).round() / 2.0;
            let is_near = (value - nearest).abs() <= ROUNDING_TOLERANCE * magnitude;
            if is_near { nearest } else { value }
        };
        unsnapped.zip_map(&magnitudes, snap).into()
    }

    /// Converts a world segment to grid space.
    pub(super) fn grid_line(&self, segment: &LineSegment) -> GridLine {
        let start = self.locate(segment.start.xy());
        GridLine {
            start,
            direction: self.locate(segment.end.xy()) - start,
        }
    }

    #[inline]
    pub(in crate::terrain) fn world_z(&self, height: f64) -> f64 {
        self.origin.z + self.z_scale * height
    }

    /// Returns the ground at a world x and y. The surface's `ratio` and `distance` are 0.
    pub(in crate::terrain) fn ground_at(&self, xy: Point2<f64>) -> Option<Surface> {
        let in_grid = self.locate(xy);
        let facet = self.heights.facet_at(in_grid)?;
        Some(self.surface_on(&facet, in_grid, xy))
    }

    pub(in crate::terrain) fn has_hole_at(&self, xy: Point2<f64>) -> bool {
        let in_grid = self.locate(xy);
        self.heights.covers(in_grid) && self.heights.facet_at(in_grid).is_none()
    }

    /// Returns the triangles that make up the ground in a square, with two for each quarter that
    /// has data. Each corner holds a column, a row and a world z.
    pub(in crate::terrain) fn facets_in(
        &self,
        square: [isize; 2],
    ) -> impl Iterator<Item = [Point3<f64>; 3]> {
        let corners = self.heights.corners(square);
        let center = Point2::from(square.map(|index| index as f64 + 0.5));
        let quarters = [[-0.5, -0.5], [0.5, -0.5], [-0.5, 0.5], [0.5, 0.5]];
        let halves = quarters
            .into_iter()
            .flat_map(|[x, y]| [[x, 0.0], [0.0, y]].map(|side| [[x, y], side]));
        halves.filter_map(move |offsets| {
            let [to_vertex, to_side] = offsets.map(Vector2::from);
            let centroid = center + (to_vertex + to_side) / 3.0;
            let facet = Facet::new(&self.heights, square, &corners, centroid)?;
            let triangle = [center, center + to_vertex, center + to_side];
            Some(triangle.map(|xy| Point3::new(xy.x, xy.y, self.world_z(facet.height_at(xy)))))
        })
    }

    /// Returns the point on a facet (a planar piece of the ground) at a position. `in_grid` is that
    /// position in grid space, and `xy` is the same position in world space.
    pub(super) fn surface_on(
        &self,
        facet: &Facet,
        in_grid: Point2<f64>,
        xy: Point2<f64>,
    ) -> Surface {
        let slope = self.to_grid.tr_mul(&facet.gradient) * self.z_scale;
        Surface {
            ratio: 0.0,
            piece: 0,
            distance: 0.0,
            point: Point3::new(xy.x, xy.y, self.world_z(facet.height_at(in_grid))),
            normal: Unit::new_normalize((-slope).push(1.0)),
            primitive: self.heights.primitive(&self.geometry, facet),
            path: self.path.clone(),
        }
    }

    /// Returns the ground's profile directly below or above a segment, as one straight piece for
    /// each facet.
    pub(in crate::terrain) fn profile(&self, segment: &LineSegment) -> Vec<[Point3<f64>; 2]> {
        let mut profile = ProfileCollector {
            grid: self,
            segment,
            line: self.grid_line(segment),
            pieces: Vec::new(),
        };
        self.heights.traverse(profile.line, &mut profile);
        profile.pieces
    }
}

/// A visitor that collects the pieces of a profile.
struct ProfileCollector<'a> {
    grid: &'a GridInstance,
    segment: &'a LineSegment,
    line: GridLine,
    pieces: Vec<[Point3<f64>; 2]>,
}

impl GroundVisitor for ProfileCollector<'_> {
    type Found = ();

    fn should_enter(&self, _: Span, _: Block) -> bool {
        true
    }

    fn visit(&mut self, span: Span, facet: Option<Facet>) -> ControlFlow<()> {
        if let Some(facet) = facet {
            self.pieces.push(span.map(|t| {
                let xy = self.segment.point_at(t);
                let height = facet.height_at(self.line.at(t));
                Point3::new(xy.x, xy.y, self.grid.world_z(height))
            }));
        }
        ControlFlow::Continue(())
    }
}
