//! The queries other than plain segment casts.
//!
//! Most files here add methods to [`Query`](crate::Query), and define the
//! [`Intersector`](crate::Intersector) that implements them. `nearest_triangle.rs` and `touch.rs`
//! hold the types that the point and capsule queries share.

mod capsule;
mod clash;
mod closest_point;
mod contains;
mod cut;
mod instances;
mod nearest_triangle;
mod pick;
mod ray;
mod select;
mod signed_distance;
mod sweep;
mod touch;
pub(crate) mod triangle_cache;
mod unloaded;

pub use capsule::Capsule;
pub use clash::Clash;
pub use cut::Polyline;
pub(crate) use cut::may_cut;
pub(crate) use ray::MAX_RAY_LENGTH;
pub use select::Selection;
pub use touch::Touch;
