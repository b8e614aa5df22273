//! Questions about a scene. [`Query`] asks them; [`IntersectVisitor`] is OSG's way, for segments.
//!
//! Both sides of a triangle count, as do its edges and corners and both ends of the segment.
//! No segment slips between triangles that meet, and a crossing on their seam is reported once
//! for each drawable. Search trees are built when first needed and follow every edit.
//!
//! Inside, the rule is to cull in `f32` with SIMD, generously, and to decide in `f64`:
//! `tlas` finds the instances that a segment may meet and `blas` the triangles, both with a `bvh`,
//! and `hit` makes the hits. Every other shape, in `queries`, is an [`Intersector`] that goes
//! through the same trees by their `shape.rs`. [`terrain`] builds heights, sight lines, slices and
//! viewsheds on those, for a scene or for a world that comes in `tiles`.

mod batch;
mod blas;
mod buffer;
mod bvh;
#[doc(hidden)]
mod crs;
mod graph_walk;
mod hit;
#[doc(hidden)]
pub mod internal;
mod intersect_visitor;
mod intersector;
mod parallel;
mod queries;
mod query;
mod segment;
mod simd;
pub mod terrain;
#[doc(hidden)]
mod tiles;
mod tlas;
mod triangle;

pub use batch::Batch;
pub use graph_walk::SegmentId;
pub use hit::{Faces, Hit, HitLimit};
pub use intersect_visitor::IntersectVisitor;
pub use intersector::{Candidate, Intersector};
pub use osgish_core::Visitor;
pub use queries::{Capsule, Polyline, Selection, Touch};
pub use query::{LocalUp, Query};
pub use segment::LineSegment;
