//! Points, segments and events from CSV. `pieces.rs` cuts the text up, `layout.rs` finds from its
//! first lines how it was saved, `rows.rs` reads each piece, and `stream.rs` joins what they give.

mod columns;
mod decimal;
mod events;
mod headerless;
mod layout;
mod line;
mod pieces;
mod quotes;
mod records;
mod rows;
mod segments;
mod stream;

pub use events::{EventWriter, read_events};
pub use records::{Record, Records, read_points, read_sight_lines};
pub use segments::read_segments;
pub use stream::TableRows;
