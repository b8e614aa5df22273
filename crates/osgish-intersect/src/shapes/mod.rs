//! The questions other than segments. Each file has a method of [`Query`](crate::Query) and, but for
//! rays, the [`Intersector`](crate::Intersector) behind it.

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

pub use capsule::Capsule;
pub use cut::Polyline;
pub use select::Selection;
pub use touch::Touch;
