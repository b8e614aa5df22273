//! Ray casts, shape casts, picking and terrain queries against an osgish scene.
//!
//! Start with [`Query`]. [`IntersectVisitor`] offers OSG's visitor interface for line segments, and
//! [`Intersector`] lets you query with a shape of your own. The [`terrain`] module adds heights,
//! sight lines, elevation profiles and viewsheds.
//!
//! Segment tests are inclusive: a triangle's edges and corners count, and so do both ends of the
//! segment. By default, both sides of a triangle count. The tests are also watertight, so no
//! segment slips between adjacent triangles.
//!
//! An *instance* is a drawable together with one path to it from the root. If a segment hits an
//! edge that several triangles of an instance share, only one hit is reported.
//!
//! The acceleration structures are built on first use, and follow the scene's edits automatically.
//!
//! # Algorithms
//!
//! - **Two-level BVH.** Each geometry has a bottom-level acceleration structure (BLAS) over its
//!   triangles. Each scene has one top-level structure (TLAS) over all its instances.
//! - **8-wide nodes**, collapsed from a binary BVH that is built with the binned surface area
//!   heuristic (SAH; Wald, 2007).
//! - **Mixed precision.** Traversal culls conservatively in `f32` with SIMD, and every hit is then
//!   computed in `f64`. The instruction set is chosen at run time, and does not affect the results.
//!   Some triangles and instances lie so far from the rest that `f32` cannot handle them. These
//!   *outliers* get a separate BVH.
//! - **Triangle tests.** A fast test (Möller and Trumbore, 1997) decides the clear cases. A
//!   watertight test (Woop, Benthin and Wald, 2013) decides the cases near an edge or an endpoint.
//! - **Incremental updates.** Edits refit the TLAS or reinsert its leaves. The TLAS is rebuilt when
//!   its surface area has grown too much, or when most of the scene has changed.
//! - **Batches** use 64-ray packets while the segments are coherent, and otherwise interleave many
//!   traversals to hide memory latency. Large batches run in parallel.
//! - **Inside tests** count a ray's signed crossings with exact predicates (Shewchuk, 1997). Meshes
//!   with holes use the generalised winding number (Jacobson and others, 2013; Barill and others,
//!   2018).
//! - **Object against object.** Two BVHs are descended together, and the AABBs of one are carried
//!   into the other's frame.
//! - **Shape queries.** Capsule casts use conservative advancement (Mirtich, 1996). Polytope
//!   selection uses polygon clipping (Sutherland and Hodgman, 1974).
//!
//! # Reading the source
//!
//! Begin with `tlas/mod.rs`, which outlines how a segment finds its nearest hit and how an edit
//! reaches the TLAS. `docs/architecture.md` gives the order in which the modules may import each
//! other.
//!
//! | module | contents |
//! | --- | --- |
//! | `terrain/` | heights, sight lines, elevation profiles and viewsheds |
//! | `crs/` | coordinate reference systems and map projections |
//! | `tiles/` | batched queries against a world that is loaded in tiles |
//! | `queries/` | rays, picking, polytopes, plane cuts, closest points, capsules, inside tests and clashes |
//! | `query.rs`, `intersect_visitor.rs` | the public entry points |
//! | `batch.rs` | the division of a batch among threads |
//! | `tlas/` | the flattened scene graph, its updates and its traversal |
//! | `graph_walk.rs` | segment intersection by walking the graph, without the TLAS |
//! | `blas/` | the BVH over one geometry, and the transform of a segment to local space |
//! | `bvh/` | the node layout, builders and traversal loops that both levels share |
//! | `intersector.rs` | the trait for shapes other than segments |
//! | `hit/` | the hit record, and the collector that sorts hits and removes duplicates |
//! | `triangle/` | intersection and distance tests against one triangle |
//! | `segment.rs` | line segments and the `f64` slab test |
//! | `simd.rs`, `parallel.rs`, `buffer.rs` | SIMD helpers, build threads and aligned storage |

mod batch;
mod blas;
mod buffer;
mod bvh;
mod crs;
mod graph_walk;
mod hit;
#[doc(hidden)]
pub mod internal;
mod intersect_visitor;
mod intersector;
mod lanes;
mod parallel;
mod queries;
mod query;
mod segment;
mod simd;
pub mod terrain;
mod tiles;
mod tlas;
mod triangle;

pub use batch::{Batch, BatchIter};
pub use graph_walk::SegmentId;
pub use hit::{Faces, Hit, HitLimit};
pub use intersect_visitor::IntersectVisitor;
pub use intersector::{Candidate, Intersector};
pub use osgish_core::Visitor;
pub use queries::{Capsule, Clash, Polyline, Selection, Touch};
pub use query::{LocalUp, Query};
pub use segment::LineSegment;
