use std::collections::HashMap;

use nalgebra::{Point3, Vector3};

use crate::geometry::Geometry;
use crate::id::NodeId;
use crate::math::BoundingBox;
use crate::node::Drawable;
use crate::traversal::Traversal;
use crate::visit::{Flow, Visit, Visitor};

/// A visitor that counts and bounds what a query could find.
///
/// An instanced node counts once for each path, and degenerate triangles not at all.
/// Each visit adds to the last.
///
/// ```
/// # use osgish_core::{Geometry, Scene, Statistics, Traversal};
/// let sail = Geometry::new([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 3.0]], [[0, 1, 2]])?;
/// let mut statistics = Statistics::new(Traversal::default());
/// Scene::with_root(sail).accept(&mut statistics);
/// assert_eq!(statistics.triangles(), 1);
/// # Ok::<(), osgish_core::GeometryError>(())
/// ```
#[derive(Clone, Debug, Default)]
#[doc(alias = "StatsVisitor", alias = "ComputeBoundsVisitor")]
pub struct Statistics {
    traversal: Traversal,
    nodes: u64,
    drawables: u64,
    triangles: u64,
    lines: u64,
    points: u64,
    triangle_bounds: Option<BoundingBox>,
    line_point_bounds: Option<BoundingBox>,
    summaries: HashMap<NodeId, TriangleSummary>,
}

/// What every instance of a drawable has in common.
#[derive(Clone, Debug)]
struct TriangleSummary {
    triangles: u64,
    /// For each vertex.
    is_corner: Vec<bool>,
}

impl Statistics {
    /// Statistics of what `traversal` reaches.
    pub fn new(traversal: Traversal) -> Self {
        Self {
            traversal,
            ..Self::default()
        }
    }

    /// How many nodes were visited.
    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    /// How many of those were drawables.
    pub fn drawables(&self) -> u64 {
        self.drawables
    }

    /// How many triangles were found.
    pub fn triangles(&self) -> u64 {
        self.triangles
    }

    /// How many lines were found.
    pub fn lines(&self) -> u64 {
        self.lines
    }

    /// How many points were found.
    pub fn points(&self) -> u64 {
        self.points
    }

    /// The least world-space box around the triangles, lines and points.
    #[doc(alias = "getBoundingBox")]
    pub fn bounds(&self) -> Option<BoundingBox> {
        let both = self
            .triangle_bounds
            .into_iter()
            .chain(self.line_point_bounds);
        both.reduce(BoundingBox::union)
    }

    /// The least world-space box around the triangles alone.
    pub fn triangle_bounds(&self) -> Option<BoundingBox> {
        self.triangle_bounds
    }
}

impl Visitor for Statistics {
    fn traversal(&self) -> Traversal {
        self.traversal.clone()
    }

    fn enter_node(&mut self, _: &Visit<'_>) -> Flow {
        self.nodes += 1;
        Flow::Continue
    }

    fn enter_drawable(&mut self, visit: &Visit<'_>, drawable: &Drawable) -> Flow {
        self.drawables += 1;
        if visit.inverse_matrix().is_some() {
            let geometry = drawable.geometry();
            let summary = self.summaries.entry(visit.node().id());
            let summary = summary.or_insert_with(|| TriangleSummary::new(geometry));
            self.triangles += summary.triangles;
            self.lines += geometry.lines().len() as u64;
            self.points += geometry.points().len() as u64;
            let loose = geometry.lines().flatten().chain(geometry.points());
            grow(
                &mut self.line_point_bounds,
                visit,
                loose.filter_map(|i| geometry.vertex(i)),
            );
            let vertices = geometry.vertices().zip(&summary.is_corner);
            let corners = vertices.filter_map(|(vertex, is_corner)| is_corner.then_some(vertex));
            grow(&mut self.triangle_bounds, visit, corners);
        }
        self.enter_node(visit)
    }

    fn leave_node(&mut self, visit: &Visit<'_>) {
        // The geometries may be other ones by the next visit.
        if visit.depth() == 0 {
            self.summaries.clear();
        }
    }
}

fn grow(
    bounds: &mut Option<BoundingBox>,
    visit: &Visit<'_>,
    vertices: impl Iterator<Item = Point3<f64>>,
) {
    let mut vertices = vertices.peekable();
    // Most instances lie well within what is known, and need no look at their vertices.
    let is_within = |known: BoundingBox| visit.world_box().is_some_and(|b| known.union(b) == known);
    if vertices.peek().is_some() && !bounds.is_some_and(is_within) {
        let matrix = visit.matrix();
        let own = BoundingBox::around(vertices.map(|vertex| matrix.transform_point(&vertex)));
        *bounds = own.into_iter().chain(*bounds).reduce(BoundingBox::union);
    }
}

impl TriangleSummary {
    fn new(geometry: &Geometry) -> Self {
        let has_area = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|index| geometry.vertex(index).unwrap_or_default());
            (b - a).cross(&(c - a)) != Vector3::zeros()
        };
        let mut is_corner = vec![false; geometry.vertices().len()];
        let mut triangles = 0;
        for triangle in geometry.triangles().filter(has_area) {
            triangles += 1;
            (triangle.iter()).for_each(|&index| is_corner[index as usize] = true);
        }
        Self {
            triangles,
            is_corner,
        }
    }
}
