use std::ops::ControlFlow;

use nalgebra::{Point3, Unit, Vector3};
use osgish_core::{Ellipsoid, LodSelection, NodeKind, NodeMask, NodeRef, Scene, Traversal};
use rayon::prelude::*;

use crate::batch::Batch;
use crate::blas::{Blas, ShapeQuery};
use crate::hit::{Faces, Hit, HitLimit};
use crate::intersector::Intersector;
use crate::segment::LineSegment;
use crate::tlas::{EyeSource, NodeFilter, QueryContext, QueryOptions, Tlas};

/// A view of a scene to put questions to. It costs nothing to make, and threads can share it.
///
/// | to find | ask |
/// | --- | --- |
/// | what a segment or a ray meets | [`nearest_hit`](Self::nearest_hit), [`any_hit`](Self::any_hit), [`all_hits`](Self::all_hits), [`batch`](Self::batch), [`ray_hits`](Self::ray_hits), [`ground_below`](Self::ground_below) |
/// | what is on the screen | [`pick`](Self::pick), [`select_rectangle`](Self::select_rectangle) |
/// | what is in a region or a plane | [`select`](Self::select), [`cut`](Self::cut) |
/// | what a body is near or would run into | [`closest_point`](Self::closest_point), [`overlaps`](Self::overlaps), [`deepest_overlap`](Self::deepest_overlap), [`sweep`](Self::sweep) |
/// | heights, sight lines, a profile or a viewshed | [`terrain`](Self::terrain) |
/// | anything else | [`intersect`](Self::intersect) |
///
/// Questions and answers are in world space. One that is degenerate or not finite finds nothing.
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
    options: QueryOptions<'a>,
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
            options: QueryOptions::default(),
            local_up: LocalUp::default(),
        }
    }

    /// Skips, with all below it, a node whose mask shares no bit with this one.
    #[doc(alias = "setTraversalMask", alias = "setIntersectTraversalMask")]
    pub fn with_mask(mut self, mask: impl Into<NodeMask>) -> Self {
        self.options.traversal = self.options.traversal.with_mask(mask);
        self
    }

    /// Skips, with all below it, a node that `keeps` says no to.
    /// It replaces any earlier filter. It is asked about the whole path of each instance that a
    /// question comes near, so a node may come up again.
    /// The query borrows the closure, so give that a name, and its argument a type:
    ///
    /// ```
    /// # use osgish_core::{NodeRef, Scene, Shape};
    /// # use osgish_intersect::Query;
    /// let mut scene = Scene::new();
    /// let my_car = scene.add(scene.root(), Shape::cuboid([2.0, 1.0, 0.7]).build()?)?;
    /// let is_other = |node: NodeRef<'_>| node.id() != my_car;
    /// assert_eq!(Query::new(&scene).with_filter(&is_other).ground_below([0.0; 3]), None);
    /// # Ok::<(), osgish_core::SceneError>(())
    /// ```
    pub fn with_filter(mut self, keeps: &'a (impl Fn(NodeRef<'_>) -> bool + Sync)) -> Self {
        self.options.filter = Some(NodeFilter(keeps));
        self
    }

    /// Says which sides of a triangle count.
    pub fn with_faces(mut self, faces: Faces) -> Self {
        self.options.faces = faces;
        self
    }

    /// Sets the world point that billboards face and LODs measure from. Otherwise that is each
    /// segment's start or each body's centre, and for a region or a plane the origin.
    #[doc(alias = "setReferenceEyePoint")]
    pub fn with_eye(mut self, eye: impl Into<Point3<f64>>) -> Self {
        self.options.traversal = self.options.traversal.with_eye(eye);
        self.options.eye_source = EyeSource::Traversal;
        self
    }

    /// Sets how LODs pick their children.
    #[doc(alias = "setLODSelectionMode")]
    pub fn with_lod_selection(mut self, selection: LodSelection) -> Self {
        self.options.traversal = self.options.traversal.with_lod_selection(selection);
        self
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
        self.context(HitLimit::Nearest).trace_single_hit(&segment)
    }

    /// Whichever hit is found first: the quickest way to learn that there is one.
    pub fn any_hit(&self, segment: LineSegment) -> Option<Hit> {
        self.context(HitLimit::Any).trace_single_hit(&segment)
    }

    /// Every hit, by rising ratio. Ties are in the order of traversal.
    #[doc(alias = "getIntersections")]
    pub fn all_hits(&self, segment: LineSegment) -> Vec<Hit> {
        self.context(HitLimit::All).trace_hits(&segment)
    }

    /// Answers many segments on the threads of the current rayon pool, by default one for each
    /// core. The hits are those of one segment at a time, and come sooner on one thread too.
    #[doc(alias = "IntersectorGroup")]
    pub fn batch(&self, segments: &[LineSegment], limit: HitLimit) -> Batch {
        Batch::new(&self.context(limit), segments)
    }

    /// Answers segments from the first on, on this thread, and leaves out the rest once there
    /// are more than `max_hits` hits.
    #[doc(hidden)]
    pub fn batch_up_to(&self, segments: &[LineSegment], limit: HitLimit, max_hits: usize) -> Batch {
        Batch::from_buffer(self.context(limit).trace_batch_up_to(segments, max_hits))
    }

    /// Takes a shape of your own through the scene's trees.
    #[doc(alias = "IntersectionVisitor")]
    pub fn intersect(&self, shape: &mut (impl Intersector + ?Sized)) {
        let has_eye =
            shape.eye().is_some() || matches!(self.options.eye_source, EyeSource::Traversal);
        let faces = if has_eye {
            self.options.faces
        } else {
            Faces::Both
        };
        self.context(HitLimit::All)
            .traverse_shape(shape, |shape, found| {
                ShapeQuery::new(
                    found.node,
                    found.path_key,
                    found.matrix,
                    found.traversal,
                    faces,
                )
                .map_or(ControlFlow::Continue(()), |instance| {
                    instance.traverse(shape)
                })
            });
    }

    /// Builds now, on all cores, the trees that a first hit would otherwise have to wait for.
    #[doc(alias = "KdTreeBuilder")]
    pub fn prepare(&self) {
        let traversal = self.options.traversal.clone().once_per_node();
        let nodes = self.scene.root_node().instances(traversal);
        let geometries = Vec::from_iter(nodes.filter_map(|(node, _)| node.geometry()));
        geometries
            .par_iter()
            .for_each(|geometry| _ = Blas::get_or_build(geometry));
        Tlas::get_or_update(self.scene).prepare(self.scene);
    }

    /// Which way is up at a world point.
    #[doc(alias = "getUpVector", alias = "computeLocalUpVector")]
    pub fn up_at(&self, point: Point3<f64>) -> Unit<Vector3<f64>> {
        (self.ellipsoid()).map_or_else(Vector3::z_axis, |ellipsoid| ellipsoid.up_at(point))
    }

    /// Whether the mask and the filter let a node through.
    #[doc(hidden)]
    pub fn admits(&self, node: NodeRef<'_>) -> bool {
        self.options.accepts_node(node)
    }

    pub(crate) fn passes_filter(&self, node: NodeRef<'_>) -> bool {
        self.options.filter.is_none_or(|filter| filter.0(node))
    }

    pub(crate) fn traversal(&self) -> Traversal {
        self.options.traversal.clone()
    }

    pub(crate) fn ellipsoid(&self) -> Option<Ellipsoid> {
        match (self.local_up, self.scene.root_node().kind()) {
            (LocalUp::Scene, NodeKind::CoordinateSystem(system)) => system.ellipsoid(),
            _ => None,
        }
    }

    pub(crate) fn with_options(&self, options: QueryOptions<'a>) -> Self {
        Self { options, ..*self }
    }

    #[inline(always)]
    pub(crate) fn context(&self, limit: HitLimit) -> QueryContext<'_> {
        QueryContext::new(self.scene, &self.options, limit)
    }
}
