//! Questions about a scene. [`Query`] asks them; [`IntersectVisitor`] is OSG's way, for segments.
//!
//! Both sides of a triangle count, as do its edges and corners and both ends of the segment.
//! No segment slips between triangles that meet, and a crossing on their seam is reported once
//! for each drawable. Search trees are built when first needed and follow every edit.
//!
//! Inside, the rule is to cull in `f32` with SIMD, generously, and to decide in `f64`:
//! `index` finds the instances that a segment may meet and `mesh` the triangles, both with a `bvh`,
//! and `finds.rs` makes the hits. Every other shape, in `queries`, is an [`Intersector`] that goes
//! through the same trees by their `explore.rs`. [`terrain`] builds heights, sight lines, slices and
//! viewsheds on those, for a scene or for a world that comes in `parts`.

mod batch;
mod block;
mod bvh;
mod crew;
#[doc(hidden)]
mod crs;
mod finds;
mod hit;
mod index;
mod instance;
#[doc(hidden)]
pub mod internal;
mod intersect_visitor;
mod intersector;
mod mesh;
mod queries;
mod query;
mod scope;
mod segment;
mod simd;
pub mod terrain;
#[doc(hidden)]
mod tiles;

pub use batch::Batch;
pub use hit::{Hit, HitLimit};
pub use intersect_visitor::{IntersectVisitor, SegmentId};
pub use intersector::{Candidate, Intersector};
pub use osgish_core::Visitor;
pub use queries::{Capsule, Polyline, Selection, Touch};
pub use query::{LocalUp, Query};
pub use scope::Faces;
pub use segment::LineSegment;
