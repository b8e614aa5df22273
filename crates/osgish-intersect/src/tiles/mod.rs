//! A world that is asked one part at a time, so that it need not all be in memory. It is no part of
//! the public API: `osgish-io`'s pager is such a world, and so is any [`Query`], in one part.
//!
//! The questions go to the parts, and not the parts to the questions. Each part is shown all that
//! may touch it, so it is read once for a batch, and each question keeps the best of its answers.

mod scan;
mod tile_bvh;
mod tile_path;
mod tile_ref;

use std::borrow::Cow;
use std::sync::Arc;

use nalgebra::Point3;
use osgish_core::{BoundingBox, BoundingSphere, Geometry, NodeRef};

pub use scan::TileScan;
pub use tile_bvh::{Schedule, TileBvh};
pub use tile_path::TilePath;
pub use tile_ref::{MissingTile, TileRef, UNBOUNDED, padded_aabb};

use crate::blas::Blas;
use crate::query::Query;
use crate::segment::{LineSegment, axis_margins};

/// The bounds of a subgraph without its stray vertices and runaway instances.
#[derive(Clone, Copy, Debug)]
pub struct Inliers {
    pub bounds: BoundingBox,
    pub sphere: BoundingSphere,
}

impl Inliers {
    /// Returns `None` if the node has no outliers.
    pub fn from_node(node: NodeRef<'_>) -> Option<Self> {
        Some(Self {
            bounds: node.inlier_box()?,
            sphere: node.inlier_sphere()?,
        })
    }
}

pub trait TileSource: Send + Sync {
    /// The part that has the root.
    fn root_tile(&self) -> Query<'_>;

    /// The root's, as if all were loaded.
    fn bounding_sphere(&self) -> Option<BoundingSphere>;

    /// Around all that can be hit.
    fn bounding_box(&self) -> Option<BoundingBox>;

    /// Returns the bounds without the outliers, or `None` if there are none.
    fn inliers(&self) -> Option<Inliers>;

    /// The bytes that it and a batch may take together, if that is limited.
    fn memory_budget(&self) -> Option<usize>;

    fn run(&self, questions: &dyn QueryBatch);
}

/// A batch, whose questions go by their numbers. Its methods are called from many threads at once.
pub trait QueryBatch: Sync {
    fn query_count(&self) -> u32;

    /// What is near this point is asked first.
    fn origin(&self) -> Point3<f64>;

    /// Whether anything in the box could change the answer so far.
    fn may_touch(&self, question: u32, bounds: &BoundingBox) -> bool;

    /// Puts some of them to a part, whose root hangs at `label`.
    fn run_on_tile(&self, which: &[u32], part: &Query<'_>, label: &TilePath);

    /// Tells some of them that a slot has no part.
    fn record_missing(&self, which: &[u32], slot: &TileRef);

    /// Notes that a further share of the work is done.
    fn report_progress(&self, _share: f64) {}

    /// Long lists leave holes in the heap, so one is copied only if it changes, and to its size.
    fn select_touching<'a>(&self, among: &'a [u32], bounds: &BoundingBox) -> Cow<'a, [u32]> {
        let may_touch = |&it: &u32| self.may_touch(it, bounds);
        let Some(first_miss) = among.iter().position(|it| !may_touch(it)) else {
            return among.into();
        };
        let mut which = among[..first_miss].to_vec();
        which.extend(among[first_miss + 1..].iter().copied().filter(may_touch));
        which.shrink_to_fit();
        which.into()
    }
}

/// About what a question, its answer and its places in the lists take.
pub const BYTES_PER_QUERY: usize = 152;

/// What a mesh's tree takes, if it has been built.
pub fn blas_bytes(geometry: &Geometry) -> Option<usize> {
    Some(geometry.cache().get::<Arc<Blas>>()?.bytes())
}

/// The ratio at which a segment comes within `reach` of a box, or a little before.
pub fn aabb_entry_ratio(segment: &LineSegment, reach: f64, bounds: &BoundingBox) -> Option<f64> {
    let size = segment.start.coords.abs().sup(&segment.end.coords.abs());
    let margin = axis_margins(size) + axis_margins(bounds.magnitudes());
    let [enter, _] = segment.clip_to_aabb(bounds, margin.add_scalar(reach))?;
    segment.direction().sum().is_finite().then_some(enter)
}

/// A scene as it is. What it has not loaded is missing.
pub(crate) struct InMemory<'a> {
    query: Query<'a>,
    unloaded: TileBvh,
}

impl<'a> InMemory<'a> {
    pub(crate) fn new(query: Query<'a>) -> Self {
        let survey = TileScan::new(&query, query.traversal(), &TilePath::default(), |_| false);
        let unloaded = TileBvh::new(survey.tile_refs);
        Self { query, unloaded }
    }
}

impl TileSource for InMemory<'_> {
    fn root_tile(&self) -> Query<'_> {
        self.query.clone()
    }

    fn bounding_sphere(&self) -> Option<BoundingSphere> {
        self.query.scene().root_node().bounding_sphere()
    }

    fn bounding_box(&self) -> Option<BoundingBox> {
        self.query.scene().root_node().bounding_box()
    }

    fn inliers(&self) -> Option<Inliers> {
        Inliers::from_node(self.query.scene().root_node())
    }

    fn memory_budget(&self) -> Option<usize> {
        None
    }

    fn run(&self, questions: &dyn QueryBatch) {
        let all = Vec::from_iter(0..questions.query_count());
        questions.run_on_tile(&all, &self.query, &TilePath::default());
        let missing = |slot: &TileRef, which: &[u32], _| questions.record_missing(which, slot);
        (self.unloaded).traverse(questions, &all, 0.0, &|| Schedule::Parallel, &missing);
        questions.report_progress(1.0);
    }
}
