//! The [`Statistics`] visitor, which counts primitives and computes exact bounds.

use std::collections::HashMap;

use nalgebra::Point3;

use crate::geometry::Geometry;
use crate::id::NodeId;
use crate::math::BoundingBox;
use crate::node::Drawable;
use crate::traversal::Traversal;
use crate::visit::{Flow, Visit, Visitor};

/// A visitor that counts nodes and primitives, and computes their exact world-space AABB.
///
/// A shared node counts once for each path. Primitives that queries can never hit are not counted:
/// degenerate triangles, and everything under a matrix that cannot be inverted. The results
/// accumulate over repeated traversals.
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

/// Facts about a drawable's triangles, computed once and reused for each of its instances.
#[derive(Clone, Debug)]
struct TriangleSummary {
    /// The number of triangles that are not degenerate.
    triangles: u64,
    /// For each vertex, whether it is a corner of a triangle that is not degenerate.
    is_corner: Vec<bool>,
}

impl Statistics {
    /// Creates a visitor that gathers statistics for the nodes that `traversal` reaches.
    pub fn new(traversal: Traversal) -> Self {
        Self {
            traversal,
            ..Self::default()
        }
    }

    /// Returns the number of nodes visited.
    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    /// Returns the number of drawables visited.
    pub fn drawables(&self) -> u64 {
        self.drawables
    }

    /// Returns the number of triangles found.
    pub fn triangles(&self) -> u64 {
        self.triangles
    }

    /// Returns the number of lines found.
    pub fn lines(&self) -> u64 {
        self.lines
    }

    /// Returns the number of points found.
    pub fn points(&self) -> u64 {
        self.points
    }

    /// Returns the tightest world-space AABB around the triangles, lines and points.
    #[doc(alias = "getBoundingBox")]
    pub fn bounds(&self) -> Option<BoundingBox> {
        [self.triangle_bounds, self.line_point_bounds]
            .into_iter()
            .flatten()
            .reduce(BoundingBox::union)
    }

    /// Returns the tightest world-space AABB around the triangles only.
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

            let indices = geometry.lines().flatten().chain(geometry.points());
            let vertices = indices.filter_map(|index| geometry.vertex(index));
            enlarge_bounds(&mut self.line_point_bounds, visit, vertices);

            let vertices = geometry.vertices().zip(&summary.is_corner);
            let corners = vertices.filter_map(|(vertex, is_corner)| is_corner.then_some(vertex));
            enlarge_bounds(&mut self.triangle_bounds, visit, corners);
        }
        self.enter_node(visit)
    }

    fn leave_node(&mut self, visit: &Visit<'_>) {
        // Forget the summaries, because a geometry may be replaced before the next traversal.
        if visit.depth() == 0 {
            self.summaries.clear();
        }
    }
}

/// Enlarges `bounds` to contain the given vertices of the current drawable, in world space.
fn enlarge_bounds(
    bounds: &mut Option<BoundingBox>,
    visit: &Visit<'_>,
    vertices: impl Iterator<Item = Point3<f64>>,
) {
    // Most instances lie entirely within the bounds so far, so their vertices need not be read.
    let contains_instance = |known: BoundingBox| {
        visit
            .world_box()
            .is_some_and(|instance| known.union(instance) == known)
    };
    let mut vertices = vertices.peekable();
    if vertices.peek().is_none() || bounds.is_some_and(contains_instance) {
        return;
    }

    let matrix = visit.matrix();
    let added = BoundingBox::around(vertices.map(|vertex| matrix.transform_point(&vertex)));
    *bounds = added.into_iter().chain(*bounds).reduce(BoundingBox::union);
}

impl TriangleSummary {
    fn new(geometry: &Geometry) -> Self {
        let mut is_corner = vec![false; geometry.vertices().len()];
        let mut triangles = 0;
        for (primitive, triangle) in (0..).zip(geometry.triangles()) {
            if geometry.corners_with_area(primitive).is_none() {
                continue;
            }
            triangles += 1;
            for index in triangle {
                is_corner[index as usize] = true;
            }
        }
        Self {
            triangles,
            is_corner,
        }
    }
}
