//! Segments and events from CSV. `stream.rs` cuts the text into pieces, and `rows.rs` reads each.

mod events;
mod pieces;
mod rows;
mod segments;
mod stream;

pub use events::read_events;
pub use segments::read_segments;
