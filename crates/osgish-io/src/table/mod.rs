//! Segments and events from CSV. `pieces.rs` cuts the text up, `rows.rs` reads each piece,
//! and `stream.rs` joins what they give.

mod events;
mod pieces;
mod rows;
mod segments;
mod stream;

pub use events::read_events;
pub use segments::read_segments;
