//! The questions other than segments. Most files have a method of [`Query`](crate::Query) and the
//! [`Intersector`](crate::Intersector) behind it; `best.rs`, `gap.rs`, `touch.rs` and `vast.rs` have what
//! those share.

mod best;
mod capsule;
mod closest;
mod cut;
mod gap;
mod pick;
mod ray;
mod select;
mod sweep;
mod touch;
mod unloaded;
mod vast;

pub use capsule::Capsule;
pub use cut::Polyline;
pub(crate) use cut::may_cut;
pub(crate) use ray::MAX_RAY_LENGTH;
pub use select::Selection;
pub use touch::Touch;
