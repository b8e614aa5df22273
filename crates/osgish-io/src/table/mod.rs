//! Segments and events from CSV. `pieces.rs` cuts the text up, `layout.rs` finds from its start how
//! it was saved, `rows.rs` reads each piece, and `stream.rs` joins what they give.

mod decimal;
mod events;
mod layout;
mod pieces;
mod rows;
mod segments;
mod stream;

pub use events::read_events;
pub use segments::read_segments;
