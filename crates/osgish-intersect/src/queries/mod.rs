//! The questions other than segments. Most files have a method of [`Query`](crate::Query) and the
//! [`Intersector`](crate::Intersector) behind it; `nearest_triangle.rs` and `touch.rs` have what
//! those share.

mod capsule;
mod closest_point;
mod cut;
mod nearest_triangle;
mod pick;
mod ray;
mod select;
mod sweep;
mod touch;
mod unloaded;

pub use capsule::Capsule;
pub use cut::Polyline;
pub(crate) use cut::may_cut;
pub(crate) use ray::MAX_RAY_LENGTH;
pub use select::Selection;
pub use touch::Touch;
