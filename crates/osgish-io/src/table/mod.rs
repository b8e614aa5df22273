//! Segments and events from CSV, a row at a time. `rows.rs` has what the two have in common.

mod events;
mod lines;
mod rows;
mod segments;

pub use events::read_events;
pub use segments::read_segments;
