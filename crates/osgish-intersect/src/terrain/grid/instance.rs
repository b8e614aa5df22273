//! The grids of a scene, in world space.

use std::ops::ControlFlow;
use std::sync::Arc;

use nalgebra::{Matrix2, Point2, Point3, Unit, Vector2, Vector3};
use osgish_core::internal::with_ancestors;
use osgish_core::{BoundingBox, Flow, NodeKind, NodeRef, Visit};

use super::GridSurface;
use super::facet::Facet;
use super::traverse::{Block, GridLine, GroundVisitor, Span};
use crate::query::Query;
use crate::segment::LineSegment;
use crate::terrain::Surface;
use crate::tiles::TilePath;

/// A place is on a row, a column or a cell's border if it is within this share of its coordinates.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

/// The grids that a query sees, apart from any in linked files.
pub(in crate::terrain) struct Grids {
    placed: Vec<PlacedGrid>,
    /// Whether the scene has anything else that can be hit.
    pub(in crate::terrain) has_meshes: bool,
}

/// One instance of a grid.
#[derive(Clone)]
pub(in crate::terrain) struct PlacedGrid {
    pub(super) surface: GridSurface,
    /// The world position of the first vertex, at height 0.
    origin: Point3<f64>,
    /// From the world's x and y to grid space.
    to_grid: Matrix2<f64>,
    z_scale: f64,
    label: Arc<TilePath>,
}

impl Grids {
    pub(in crate::terrain) fn find(query: &Query<'_>) -> Self {
        let scene = query.scene();
        let drawables = scene.root_node().descendants();
        let on_the_way = with_ancestors(drawables.filter(|&node| surface_of(node).is_some()));
        let mut grids = Self {
            placed: Vec::new(),
            has_meshes: false,
        };
        scene.visit(query.traversal(), |visit| {
            let node = visit.node();
            // A pager sees a linked file only as triangles, and a full load must agree with it.
            let is_linked = matches!(node.kind(), NodeKind::External(_));
            if !query.passes_filter(node) {
                return Flow::Prune;
            }
            if is_linked || !on_the_way.contains(&node.id()) {
                grids.has_meshes = true;
                return Flow::Prune;
            }
            if let Some(surface) = surface_of(node) {
                match PlacedGrid::new(surface, visit) {
                    Some(grid) => grids.placed.push(grid),
                    None => grids.has_meshes = true,
                }
            }
            Flow::Continue
        });
        grids
    }

    /// Returns a box around `triangles` and around all the cells of the grids.
    pub(in crate::terrain) fn widen(&self, triangles: Option<BoundingBox>) -> Option<BoundingBox> {
        let z = triangles.map_or(0.0, |bounds| bounds.center().z);
        let cells = self.iter().filter_map(|grid| grid.footprint(z));
        triangles
            .into_iter()
            .chain(cells)
            .reduce(BoundingBox::union)
    }

    /// Repeats each grid to the east and to the west, for a map whose x wraps around after `period`.
    /// A line that crosses the seam then finds the ground on its other side.
    pub(in crate::terrain) fn repeat(&mut self, period: f64) {
        for grid in self.placed.clone() {
            for shift in [-period, period] {
                self.placed.push(PlacedGrid {
                    origin: grid.origin + Vector3::x() * shift,
                    ..grid.clone()
                });
            }
        }
    }

    pub(in crate::terrain) fn iter(&self) -> impl Iterator<Item = &PlacedGrid> {
        self.placed.iter()
    }

    pub(in crate::terrain) fn is_empty(&self) -> bool {
        self.placed.is_empty()
    }

    pub(in crate::terrain) fn has_holes(&self) -> bool {
        self.iter().any(|grid| grid.surface.0.has_holes)
    }
}

fn surface_of(node: NodeRef<'_>) -> Option<&GridSurface> {
    let surface = node.data::<GridSurface>()?;
    (node.geometry() == Some(&surface.0.geometry)).then_some(surface)
}

impl PlacedGrid {
    /// Returns `None` if the grid is tilted, since it then has no single height at each place.
    fn new(surface: &GridSurface, visit: &Visit<'_>) -> Option<Self> {
        let matrix = visit.matrix();
        let tilts = [matrix.m13, matrix.m23, matrix.m31, matrix.m32];
        if tilts != [0.0; 4] || matrix.m33 <= 0.0 {
            return None;
        }
        let first = surface.0.geometry.vertex(0)?;
        let steps = matrix.fixed_view::<2, 2>(0, 0) * surface.0.steps;
        let label = TilePath::default().join(&visit.path_key(), visit.node().scene());
        Some(Self {
            surface: surface.clone(),
            origin: matrix.transform_point(&Point3::new(first.x, first.y, 0.0)),
            to_grid: steps.try_inverse()?,
            z_scale: matrix.m33,
            label: label.into(),
        })
    }

    /// Returns the box around the outer corners of its cells, at a height.
    fn footprint(&self, z: f64) -> Option<BoundingBox> {
        let steps = self.to_grid.try_inverse()?;
        let [right, top] = self.surface.0.size.map(|count| count as f64 - 0.5);
        let corners = [[-0.5, -0.5], [right, -0.5], [-0.5, top], [right, top]];
        BoundingBox::around(corners.map(|corner| {
            let place = self.origin.xy() + steps * Vector2::from(corner);
            Point3::new(place.x, place.y, z)
        }))
    }

    /// Converts a world place to grid space. One that only rounding has moved off a cell's centre
    /// or border is put back on it.
    pub(super) fn locate(&self, place: Point2<f64>) -> Point2<f64> {
        let exact = self.to_grid * (place - self.origin.xy());
        let errors = self.to_grid.abs() * (place.coords.abs() + self.origin.xy().coords.abs());
        let snap = |at: f64, error: f64| {
            let nearest = (2.0 * at).round() / 2.0;
            let is_near = (at - nearest).abs() <= ROUNDING * error;
            if is_near { nearest } else { at }
        };
        exact.zip_map(&errors, snap).into()
    }

    pub(super) fn line(&self, segment: &LineSegment) -> GridLine {
        let start = self.locate(segment.start.xy());
        GridLine {
            start,
            direction: self.locate(segment.end.xy()) - start,
        }
    }

    #[inline]
    pub(super) fn world_z(&self, height: f64) -> f64 {
        self.origin.z + self.z_scale * height
    }

    /// Returns the ground at a world place, with a `ratio` and a `distance` of 0.
    pub(in crate::terrain) fn ground_at(&self, place: Point2<f64>) -> Option<Surface> {
        let in_grid = self.locate(place);
        let facet = self.surface.0.facet_at(in_grid)?;
        Some(self.surface_on(&facet, in_grid, place))
    }

    pub(in crate::terrain) fn has_hole_at(&self, place: Point2<f64>) -> bool {
        let in_grid = self.locate(place);
        self.surface.0.covers(in_grid) && self.surface.0.facet_at(in_grid).is_none()
    }

    pub(super) fn surface_on(
        &self,
        facet: &Facet,
        in_grid: Point2<f64>,
        place: Point2<f64>,
    ) -> Surface {
        let slope = self.to_grid.tr_mul(&facet.gradient) * self.z_scale;
        Surface {
            ratio: 0.0,
            piece: 0,
            distance: 0.0,
            point: Point3::new(place.x, place.y, self.world_z(facet.height_at(in_grid))),
            normal: Unit::new_normalize((-slope).push(1.0)),
            primitive: self.surface.0.primitive(facet),
            label: self.label.clone(),
        }
    }

    /// Returns the straight pieces of ground under or over a segment.
    pub(in crate::terrain) fn profile(&self, segment: &LineSegment) -> Vec<[Point3<f64>; 2]> {
        let mut profile = Profile {
            grid: self,
            segment,
            line: self.line(segment),
            pieces: Vec::new(),
        };
        self.surface.0.walk(profile.line, &mut profile);
        profile.pieces
    }
}

struct Profile<'a> {
    grid: &'a PlacedGrid,
    segment: &'a LineSegment,
    line: GridLine,
    pieces: Vec<[Point3<f64>; 2]>,
}

impl GroundVisitor for Profile<'_> {
    type Found = ();

    fn enters(&self, _: Span, _: Block) -> bool {
        true
    }

    fn visit(&mut self, span: Span, facet: Option<Facet>) -> ControlFlow<()> {
        if let Some(facet) = facet {
            self.pieces.push(span.map(|t| {
                let place = self.segment.point_at(t);
                let height = facet.height_at(self.line.at(t));
                Point3::new(place.x, place.y, self.grid.world_z(height))
            }));
        }
        ControlFlow::Continue(())
    }
}
