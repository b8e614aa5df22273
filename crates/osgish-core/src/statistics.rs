use std::collections::HashMap;

use nalgebra::Point3;

use crate::math::{ToLocal, move_point};
use crate::{BoundingBox, Drawable, Flow, Geometry, NodeId, Traversal, Visit, Visitor};

/// A visitor that counts and bounds the triangles that a segment could hit.
///
/// An instanced drawable counts once for each path; degenerate triangles do not count.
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
    triangles: u64,
    bounds: Option<BoundingBox>,
    surfaces: HashMap<NodeId, Surface>,
}

/// What every instance of a drawable has in common.
#[derive(Clone, Debug)]
struct Surface {
    triangles: u64,
    corners: Vec<Point3<f64>>,
}

impl Statistics {
    /// Statistics of what `traversal` reaches.
    pub fn new(traversal: Traversal) -> Self {
        Self {
            traversal,
            ..Self::default()
        }
    }

    /// How many triangles were found.
    pub fn triangles(&self) -> u64 {
        self.triangles
    }

    /// The least world-space box around them.
    #[doc(alias = "getBoundingBox")]
    pub fn bounds(&self) -> Option<BoundingBox> {
        self.bounds
    }
}

impl Visitor for Statistics {
    fn traversal(&self) -> Traversal {
        self.traversal.clone()
    }

    fn enter_drawable(&mut self, visit: &Visit<'_>, drawable: &Drawable) -> Flow {
        let matrix = visit.matrix();
        if ToLocal::new(&matrix).is_none() {
            return Flow::Continue;
        }
        let surface = self.surfaces.entry(visit.node().id());
        let surface = surface.or_insert_with(|| Surface::of(drawable.geometry()));
        self.triangles += surface.triangles;
        // Most instances lie well within what is known, and need no look at their vertices.
        let known = self.bounds.zip(visit.world_box());
        if known.is_none_or(|(bounds, instance)| bounds.union(instance) != bounds) {
            let corners = surface
                .corners
                .iter()
                .map(|&corner| move_point(&matrix, corner));
            let boxes = BoundingBox::around(corners).into_iter().chain(self.bounds);
            self.bounds = boxes.reduce(BoundingBox::union);
        }
        Flow::Continue
    }

    fn leave_node(&mut self, visit: &Visit<'_>) {
        // The geometries may be other ones by the next visit.
        if visit.depth() == 0 {
            self.surfaces.clear();
        }
    }
}

impl Surface {
    fn of(geometry: &Geometry) -> Self {
        let mut is_corner = vec![false; geometry.vertices().len()];
        let mut triangles = 0;
        let numbered = (0..).zip(geometry.triangles());
        for (_, triangle) in
            numbered.filter(|&(number, _)| geometry.corners_with_area(number).is_some())
        {
            triangles += 1;
            triangle
                .iter()
                .for_each(|&index| is_corner[index as usize] = true);
        }
        let vertices = geometry.vertices().zip(is_corner);
        let corners = vertices.filter_map(|(vertex, is_corner)| is_corner.then_some(vertex));
        Self {
            triangles,
            corners: corners.collect(),
        }
    }
}
