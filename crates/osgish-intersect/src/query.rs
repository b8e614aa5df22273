//! Defines [`Query`], the entry point for every kind of query. This file has a query's settings
//! and the methods that cast segments.
//!
//! The methods for other shapes are in `queries/`.

use std::ops::ControlFlow;

use nalgebra::{Point3, Unit, Vector3};
use osgish_core::{
    Geometry, Globe, LodSelection, NodeMask, NodePath, NodeRef, Scene, Traversal, Visit,
};
use rayon::prelude::*;

use crate::batch::Batch;
use crate::blas::Blas;
use crate::hit::{Faces, Hit, HitLimit};
use crate::intersector::Intersector;
use crate::segment::LineSegment;
use crate::tlas::{EyeSource, NodeFilter, QueryContext, QueryOptions, Subgraph, SubgraphTlas};

/// Ray casts, shape casts and proximity queries against a [`Scene`].
///
/// A `Query` only borrows the scene and holds settings, so it is cheap to create. It can be shared
/// between threads.
///
/// | to find | call |
/// | --- | --- |
/// | the hits of a segment or a ray | [`nearest_hit`](Self::nearest_hit), [`any_hit`](Self::any_hit), [`all_hits`](Self::all_hits), [`batch`](Self::batch), [`ray_hits`](Self::ray_hits), [`ground_below`](Self::ground_below) |
/// | the primitives at a pixel or in a screen rectangle | [`pick`](Self::pick), [`select_rectangle`](Self::select_rectangle) |
/// | the primitives in a polytope, or a cross section | [`select`](Self::select), [`cut`](Self::cut) |
/// | the triangles near a point or a capsule | [`closest_point`](Self::closest_point), [`overlaps`](Self::overlaps), [`deepest_overlap`](Self::deepest_overlap), [`sweep`](Self::sweep) |
/// | the side of a surface that a point is on | [`contains`](Self::contains), [`signed_distance`](Self::signed_distance) |
/// | the places where two objects touch or come near | [`touches`](Self::touches), [`contacts`](Self::contacts), [`distance_to`](Self::distance_to), [`clashes`](Self::clashes) |
/// | the instances in a polytope | [`instances_in`](Self::instances_in) |
/// | heights, sight lines, a profile or a viewshed | [`terrain`](Self::terrain) |
/// | the primitives that meet a shape of your own | [`intersect`](Self::intersect) |
///
/// Inputs and results are in world space. A query finds nothing if its input is degenerate or not
/// finite.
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

/// The rule that defines the up direction at each point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[doc(alias = "CoordinateFrameCallback")]
#[non_exhaustive]
pub enum LocalUp {
    /// If the scene has a [globe](Scene::globe), up is the normal of its ellipsoid. Otherwise up is
    /// +z. This matches OSG's manipulators when they are attached to a viewer.
    #[default]
    Scene,
    /// Up is always +z. This matches OSG's manipulators when they have no viewer.
    Z,
}

impl<'a> Query<'a> {
    /// Creates a query with the default settings: the traversal mask has every bit set, and LODs
    /// select the highest level of detail.
    pub fn new(scene: &'a Scene) -> Self {
        Self {
            scene,
            options: QueryOptions::default(),
            local_up: LocalUp::default(),
        }
    }

    /// Sets the traversal mask. A node whose mask shares no bit with `mask` is skipped, together
    /// with its subgraph.
    #[doc(alias = "setTraversalMask", alias = "setIntersectTraversalMask")]
    pub fn with_mask(mut self, mask: impl Into<NodeMask>) -> Self {
        self.options.traversal = self.options.traversal.with_mask(mask);
        self
    }

    /// Sets the node filter, replacing any earlier filter. A node for which `keeps` returns `false`
    /// is skipped, together with its subgraph.
    ///
    /// Each time the query reaches a drawable, the filter is called for the nodes on the path to
    /// that drawable. It may therefore be called several times for one node.
    ///
    /// The query borrows the closure. Bind the closure to a variable, and annotate the type of its
    /// argument:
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

    /// Restricts the query to the instances at or below a node, replacing any earlier subgraph.
    ///
    /// A [`NodeId`](osgish_core::NodeId) selects every instance of the node. To select only one,
    /// pass a path that [leads](NodePath::passes_through) to it. A node that cannot be reached from
    /// the root selects nothing. Results stay in world space, their paths start at the root, and
    /// the masks and switches above the subgraph still apply.
    ///
    /// The first call builds a BVH over the subgraph's instances, so a query never meets the rest
    /// of the scene. The scene keeps that BVH up to date for as long as it is in use. The room for
    /// such BVHs is limited, so if you query very many subgraphs, keep and clone the `Query` of a
    /// large one. A terrain's extent and a manipulator's home are still those of the whole scene.
    ///
    /// ```
    /// # use osgish_core::{Scene, Shape};
    /// # use osgish_intersect::Query;
    /// let mut scene = Scene::new();
    /// let ground = scene.add(scene.root(), Shape::cuboid([9.0, 9.0, 1.0]).build()?)?;
    /// let house = scene.add(scene.root(), Shape::cuboid([2.0, 2.0, 5.0]).build()?)?;
    /// let below = Query::new(&scene).with_subgraph(ground).ground_below([0.0, 0.0, 20.0]);
    /// assert_eq!(below.map(|hit| hit.world_point().z), Some(1.0));
    /// # Ok::<(), osgish_core::SceneError>(())
    /// ```
    pub fn with_subgraph(mut self, top: impl Into<NodePath>) -> Self {
        self.options.subgraph_tlas = Some(SubgraphTlas::get_or_build(self.scene, top.into()));
        self
    }

    /// Sets which sides of a triangle can be hit.
    pub fn with_faces(mut self, faces: Faces) -> Self {
        self.options.faces = faces;
        self
    }

    /// Sets the world-space eye point. Billboards turn towards this point, and LODs measure their
    /// distance from it.
    ///
    /// By default, the eye is at a segment's start, a point query's point, or a capsule's centre.
    /// For a polytope, a plane or two objects, the default eye is the world's origin.
    #[doc(alias = "setReferenceEyePoint")]
    pub fn with_eye(mut self, eye: impl Into<Point3<f64>>) -> Self {
        self.options.traversal = self.options.traversal.with_eye(eye);
        self.options.eye_source = EyeSource::Traversal;
        self
    }

    /// Sets how LODs select their children.
    #[doc(alias = "setLODSelectionMode")]
    pub fn with_lod_selection(mut self, selection: LodSelection) -> Self {
        self.options.traversal = self.options.traversal.with_lod_selection(selection);
        self
    }

    /// Sets the rule that defines the up direction.
    #[doc(alias = "setCoordinateFrameCallback")]
    pub fn with_local_up(self, local_up: LocalUp) -> Self {
        Self { local_up, ..self }
    }

    /// Returns the scene that is being queried.
    pub fn scene(&self) -> &'a Scene {
        self.scene
    }

    /// Returns the traversal mask.
    #[doc(alias = "getTraversalMask")]
    pub fn mask(&self) -> NodeMask {
        self.options.traversal.mask()
    }

    /// Returns the node filter, if one has been set.
    pub fn filter(&self) -> Option<&'a (dyn Fn(NodeRef<'_>) -> bool + Sync)> {
        self.options.filter.map(|filter| filter.0)
    }

    /// Returns the path that [`with_subgraph`](Self::with_subgraph) has set, if any.
    pub fn subgraph(&self) -> Option<&NodePath> {
        self.options.subgraph().map(Subgraph::path)
    }

    /// Returns which sides of a triangle can be hit.
    pub fn faces(&self) -> Faces {
        self.options.faces
    }

    /// Returns the eye point, if [`with_eye`](Self::with_eye) has set one.
    #[doc(alias = "getReferenceEyePoint")]
    pub fn eye(&self) -> Option<Point3<f64>> {
        match self.options.eye_source {
            EyeSource::Traversal => Some(self.options.traversal.eye()),
            EyeSource::QueryOrigin => None,
        }
    }

    /// Returns how LODs select their children.
    #[doc(alias = "getLODSelectionMode")]
    pub fn lod_selection(&self) -> LodSelection {
        self.options.traversal.lod_selection()
    }

    /// Returns the rule that defines the up direction.
    pub fn local_up(&self) -> LocalUp {
        self.local_up
    }

    /// Casts a segment and returns the hit that is closest to its start, or `None` if it hits
    /// nothing.
    ///
    /// The first query builds the BVHs. Call [`prepare`](Self::prepare) to do that ahead of time.
    #[doc(
        alias = "getFirstIntersection",
        alias = "raycast",
        alias = "closest_hit"
    )]
    #[inline(always)]
    pub fn nearest_hit(&self, segment: LineSegment) -> Option<Hit> {
        self.context(HitLimit::Nearest).trace_single_hit(&segment)
    }

    /// Returns whichever hit is found first. This is the fastest way to test whether a segment is
    /// occluded.
    #[doc(alias = "occluded")]
    pub fn any_hit(&self, segment: LineSegment) -> Option<Hit> {
        self.context(HitLimit::Any).trace_single_hit(&segment)
    }

    /// Returns all of a segment's hits, nearest first. Hits at the same distance are in the scene
    /// graph's traversal order.
    #[doc(alias = "getIntersections")]
    pub fn all_hits(&self, segment: LineSegment) -> Vec<Hit> {
        self.context(HitLimit::All).trace_hits(&segment)
    }

    /// Casts many segments in parallel on the current rayon pool, which by default has one thread
    /// for each core.
    ///
    /// The hits are the same as if each segment were cast separately, but a batch is faster, even
    /// on one thread.
    #[doc(alias = "IntersectorGroup")]
    pub fn batch(&self, segments: &[LineSegment], limit: HitLimit) -> Batch {
        Batch::new(&self.context(limit), segments)
    }

    /// Casts the segments in order on the current thread, and stops once they have more than
    /// `max_hits` hits in total. The batch covers only the segments that were cast.
    #[doc(hidden)]
    pub fn batch_up_to(&self, segments: &[LineSegment], limit: HitLimit, max_hits: usize) -> Batch {
        Batch::from_buffer(self.context(limit).trace_batch_up_to(segments, max_hits))
    }

    /// Traverses the scene's BVHs with a shape of your own. See [`Intersector`] for an example.
    #[doc(alias = "IntersectionVisitor")]
    pub fn intersect(&self, shape: &mut (impl Intersector + ?Sized)) {
        let faces = self.faces_seen_from(shape.eye());
        let context = self.context(HitLimit::All);
        context.traverse_shape(
            shape,
            #[inline(always)]
            |shape, instance| match instance.shape_query(faces) {
                Some(shape_query) => shape_query.traverse(shape),
                None => ControlFlow::Continue(()),
            },
        );
    }

    /// Builds the BVHs in parallel ahead of time, so that later queries do not have to wait for
    /// them.
    #[doc(alias = "KdTreeBuilder", alias = "build_bvh")]
    pub fn prepare(&self) {
        let traversal = self.options.traversal.clone().once_per_node();
        let top = self.subgraph().and_then(NodePath::last);
        let Ok(top) = self.scene.node(top.unwrap_or(self.scene.root())) else {
            return;
        };
        let nodes = top.instances(traversal);
        let geometries: Vec<&Geometry> = nodes.filter_map(|(node, _)| node.geometry()).collect();
        geometries.par_iter().for_each(|geometry| {
            Blas::get_or_build(geometry);
        });
        self.context(HitLimit::All).prepare();
    }

    /// Returns the up direction at a world-space point. See [`LocalUp`].
    #[doc(alias = "getUpVector", alias = "computeLocalUpVector")]
    pub fn up_at(&self, point: Point3<f64>) -> Unit<Vector3<f64>> {
        match self.globe() {
            Some(globe) => globe.up_at(point),
            None => Vector3::z_axis(),
        }
    }

    /// Returns whether a node passes both the traversal mask and the filter.
    #[doc(hidden)]
    pub fn admits(&self, node: NodeRef<'_>) -> bool {
        self.options.accepts_node(node)
    }

    /// Returns whether a walk from the root may enter a node.
    pub(crate) fn accepts_visit(&self, visit: &Visit<'_>) -> bool {
        self.options.accepts_visit(visit)
    }

    /// Returns the sides of a triangle that a shape can meet. Back faces can be culled only if the
    /// shape or the query has a point to view them from.
    pub(crate) fn faces_seen_from(&self, shape_eye: Option<Point3<f64>>) -> Faces {
        match shape_eye.or(self.eye()) {
            Some(_) => self.options.faces,
            None => Faces::Both,
        }
    }

    pub(crate) fn traversal(&self) -> Traversal {
        self.options.traversal.clone()
    }

    /// Returns the globe that defines the up direction, or `None` if up is +z.
    pub(crate) fn globe(&self) -> Option<&'a Globe> {
        match self.local_up {
            LocalUp::Scene => self.scene.globe(),
            LocalUp::Z => None,
        }
    }

    pub(crate) fn with_options(&self, options: QueryOptions<'a>) -> Self {
        Self { options, ..*self }
    }

    /// Returns a context for traversing the TLAS, first updating the TLAS if the scene has changed.
    #[inline(always)]
    pub(crate) fn context(&self, limit: HitLimit) -> QueryContext<'_> {
        QueryContext::new(self.scene, &self.options, limit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn getters_return_the_settings() {
        let scene = Scene::new();
        let query = Query::new(&scene);
        assert_eq!(query.eye(), None);
        assert!(query.filter().is_none());

        let reject_all = |_: NodeRef<'_>| false;
        let query = query
            .with_mask(0b10)
            .with_filter(&reject_all)
            .with_faces(Faces::Front)
            .with_eye([1.0, 2.0, 3.0])
            .with_lod_selection(LodSelection::FromEye)
            .with_local_up(LocalUp::Z);

        assert_eq!(query.mask(), NodeMask::from(0b10));
        let keeps_root = query.filter().map(|keeps| keeps(scene.root_node()));
        assert_eq!(keeps_root, Some(false));
        assert_eq!(query.faces(), Faces::Front);
        assert_eq!(query.eye(), Some(Point3::new(1.0, 2.0, 3.0)));
        assert_eq!(query.lod_selection(), LodSelection::FromEye);
        assert_eq!(query.local_up(), LocalUp::Z);
    }
}
