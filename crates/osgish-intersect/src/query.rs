use nalgebra::{Point3, Unit, Vector3};
use osgish_core::{
    Drawable, Flow, Geometry, LodSelection, NodeKind, NodeMask, Scene, Traversal, Visit, Visitor,
};
use rayon::prelude::*;

use crate::index::{Eye, Index, Inquiry};
use crate::mesh::MeshTree;
use crate::{Batch, Hit, HitLimit, LineSegment};

/// A view of a scene to put segments to. It costs nothing to make, and threads can share it.
///
/// It finds what an [`IntersectVisitor`](crate::IntersectVisitor) finds, with each segment's
/// start as the eye.
///
/// ```
/// # use osgish_core::{Geometry, Scene};
/// # use osgish_intersect::{LineSegment, Query};
/// let floor = Geometry::new([[0.0, 0.0, 2.0], [9.0, 0.0, 2.0], [0.0, 9.0, 2.0]], [[0, 1, 2]])?;
/// let scene = Scene::with_root(floor);
///
/// let down = LineSegment::new([1.0, 1.0, 10.0], [1.0, 1.0, -6.0]);
/// let ground = Query::new(&scene).nearest_hit(down);
/// assert_eq!(ground.map(|hit| hit.world_point().z), Some(2.0));
/// # Ok::<(), osgish_core::GeometryError>(())
/// ```
#[derive(Clone, Debug)]
#[doc(alias = "computeIntersections")]
#[must_use]
pub struct Query<'a> {
    scene: &'a Scene,
    traversal: Traversal,
    local_up: LocalUp,
}

/// Which way is up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[doc(alias = "CoordinateFrameCallback")]
#[non_exhaustive]
pub enum LocalUp {
    /// Away from the root's ellipsoid if it has one, and otherwise +z: OSG with a viewer.
    #[default]
    Scene,
    /// Always +z: OSG without a viewer.
    Z,
}

impl<'a> Query<'a> {
    /// A view of all of `scene`, at the highest detail.
    pub fn new(scene: &'a Scene) -> Self {
        Self {
            scene,
            traversal: Traversal::default(),
            local_up: LocalUp::default(),
        }
    }

    /// Skips, with all below it, a node whose mask shares no bit with this one.
    #[doc(alias = "setTraversalMask", alias = "setIntersectTraversalMask")]
    pub fn with_mask(self, mask: impl Into<NodeMask>) -> Self {
        Self {
            traversal: self.traversal.with_mask(mask),
            ..self
        }
    }

    /// Sets how LODs pick their children.
    #[doc(alias = "setLODSelectionMode")]
    pub fn with_lod_selection(self, selection: LodSelection) -> Self {
        Self {
            traversal: self.traversal.with_lod_selection(selection),
            ..self
        }
    }

    /// Says which way is up.
    #[doc(alias = "setCoordinateFrameCallback")]
    pub fn with_local_up(self, local_up: LocalUp) -> Self {
        Self { local_up, ..self }
    }

    /// The scene that it looks at.
    pub fn scene(&self) -> &'a Scene {
        self.scene
    }

    /// The hit nearest to the segment's start.
    #[doc(alias = "getFirstIntersection")]
    #[inline(always)]
    pub fn nearest_hit(&self, segment: LineSegment) -> Option<Hit> {
        self.inquiry(HitLimit::Nearest).best_hit(&segment)
    }

    /// Whichever hit is found first: the quickest way to learn that there is one.
    pub fn any_hit(&self, segment: LineSegment) -> Option<Hit> {
        self.inquiry(HitLimit::Any).best_hit(&segment)
    }

    /// Every hit, by rising ratio. Ties are in the order of traversal.
    #[doc(alias = "getIntersections")]
    pub fn all_hits(&self, segment: LineSegment) -> Vec<Hit> {
        self.inquiry(HitLimit::All).hits(&segment)
    }

    /// Answers many segments on the threads of the current rayon pool, by default one for each
    /// core. The hits are those of one segment at a time, and come sooner on one thread too.
    #[doc(alias = "IntersectorGroup")]
    pub fn batch(&self, segments: &[LineSegment], limit: HitLimit) -> Batch {
        Batch::new(&self.inquiry(limit), segments)
    }

    /// Builds now, on all cores, the trees that a first hit would otherwise have to wait for.
    #[doc(alias = "KdTreeBuilder")]
    pub fn prepare(&self) {
        let mut finder = GeometryFinder(self.traversal.clone().once_per_node(), Vec::new());
        self.scene.accept(&mut finder);
        let geometries = finder.1.par_iter();
        geometries.for_each(|geometry| _ = MeshTree::of(geometry));
        Index::of(self.scene).prepare(self.scene);
    }

    /// Which way is up at a world point.
    #[doc(alias = "getUpVector", alias = "computeLocalUpVector")]
    pub fn up_at(&self, point: Point3<f64>) -> Unit<Vector3<f64>> {
        let ellipsoid = match (self.local_up, self.scene.root_node().kind()) {
            (LocalUp::Scene, NodeKind::CoordinateSystem(system)) => system.ellipsoid(),
            _ => None,
        };
        ellipsoid.map_or_else(Vector3::z_axis, |ellipsoid| ellipsoid.up_at(point))
    }

    #[inline(always)]
    fn inquiry(&self, limit: HitLimit) -> Inquiry<'_> {
        Inquiry::new(self.scene, &self.traversal, Eye::AtEachStart, limit)
    }
}

/// Gathers the geometries that a traversal reaches.
struct GeometryFinder(Traversal, Vec<Geometry>);

impl Visitor for GeometryFinder {
    fn traversal(&self) -> Traversal {
        self.0.clone()
    }

    fn enter_drawable(&mut self, _: &Visit<'_>, drawable: &Drawable) -> Flow {
        self.1.push(drawable.geometry().clone());
        Flow::Continue
    }
}
