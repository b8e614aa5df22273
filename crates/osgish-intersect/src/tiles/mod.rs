//! A world that is asked one part at a time, so that it need not all be in memory. It is no part of
//! the public API: `osgish-io`'s pager is such a world, and so is any [`Query`], in one part.
//!
//! The questions go to the parts, and not the parts to the questions. Each part is shown all that
//! may touch it, so it is read once for a batch, and each question keeps the best of its answers.

mod label;
mod slot;
mod slot_tree;
mod survey;

use std::borrow::Cow;
use std::sync::Arc;

use nalgebra::Point3;
use osgish_core::{BoundingBox, BoundingSphere, Geometry, NodeRef};

pub use label::Label;
pub use slot::{EVERYWHERE, Missing, Slot, expected_box};
pub use slot_tree::{Pace, SlotTree};
pub use survey::Survey;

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

pub trait World: Send + Sync {
    /// The part that has the root.
    fn top(&self) -> Query<'_>;

    /// The root's, as if all were loaded.
    fn sphere(&self) -> Option<BoundingSphere>;

    /// Around all that can be hit.
    fn bounds(&self) -> Option<BoundingBox>;

    /// Returns the bounds without the outliers, or `None` if there are none.
    fn inliers(&self) -> Option<Inliers>;

    /// The bytes that it and a batch may take together, if that is limited.
    fn memory(&self) -> Option<usize>;

    fn ask(&self, questions: &dyn Questions);
}

/// A batch, whose questions go by their numbers. Its methods are called from many threads at once.
pub trait Questions: Sync {
    fn count(&self) -> u32;

    /// What is near this point is asked first.
    fn eye(&self) -> Point3<f64>;

    /// Whether anything in the box could change the answer so far.
    fn touches(&self, question: u32, bounds: &BoundingBox) -> bool;

    /// Puts some of them to a part, whose root hangs at `label`.
    fn answer(&self, which: &[u32], part: &Query<'_>, label: &Label);

    /// Tells some of them that a slot has no part.
    fn note_missing(&self, which: &[u32], slot: &Slot);

    /// Notes that a further share of the work is done.
    fn advance(&self, _share: f64) {}

    /// Long lists leave holes in the heap, so one is copied only if it changes, and to its size.
    fn touching<'a>(&self, among: &'a [u32], bounds: &BoundingBox) -> Cow<'a, [u32]> {
        let touches = |&it: &u32| self.touches(it, bounds);
        let Some(first_miss) = among.iter().position(|it| !touches(it)) else {
            return among.into();
        };
        let mut which = among[..first_miss].to_vec();
        which.extend(among[first_miss + 1..].iter().copied().filter(touches));
        which.shrink_to_fit();
        which.into()
    }
}

/// About what a question, its answer and its places in the lists take.
pub const BYTES_PER_QUESTION: usize = 152;

/// What a mesh's tree takes, if it has been built.
pub fn tree_bytes(geometry: &Geometry) -> Option<usize> {
    Some(geometry.cache().get::<Arc<Blas>>()?.bytes())
}

/// The ratio at which a segment comes within `reach` of a box, or a little before.
pub fn entry(segment: &LineSegment, reach: f64, bounds: &BoundingBox) -> Option<f64> {
    let size = segment.start.coords.abs().sup(&segment.end.coords.abs());
    let margin = axis_margins(size) + axis_margins(bounds.magnitudes());
    let [enter, _] = segment.clip_to_aabb(bounds, margin.add_scalar(reach))?;
    segment.direction().sum().is_finite().then_some(enter)
}

/// A scene as it is. What it has not loaded is missing.
pub(crate) struct Whole<'a> {
    query: Query<'a>,
    unloaded: SlotTree,
}

impl<'a> Whole<'a> {
    pub(crate) fn new(query: Query<'a>) -> Self {
        let survey = Survey::of(&query, query.traversal(), &Label::default(), |_| false);
        let unloaded = SlotTree::new(survey.slots);
        Self { query, unloaded }
    }
}

impl World for Whole<'_> {
    fn top(&self) -> Query<'_> {
        self.query.clone()
    }

    fn sphere(&self) -> Option<BoundingSphere> {
        self.query.scene().root_node().bounding_sphere()
    }

    fn bounds(&self) -> Option<BoundingBox> {
        self.query.scene().root_node().bounding_box()
    }

    fn inliers(&self) -> Option<Inliers> {
        Inliers::from_node(self.query.scene().root_node())
    }

    fn memory(&self) -> Option<usize> {
        None
    }

    fn ask(&self, questions: &dyn Questions) {
        let all = Vec::from_iter(0..questions.count());
        questions.answer(&all, &self.query, &Label::default());
        let missing = |slot: &Slot, which: &[u32], _| questions.note_missing(which, slot);
        (self.unloaded).visit(questions, &all, 0.0, &|| Pace::Together, &missing);
        questions.advance(1.0);
    }
}
