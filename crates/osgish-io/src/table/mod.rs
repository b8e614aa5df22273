//! Reads points, segments and input events from CSV tables.
//!
//! A table is read in four steps:
//!
//! 1. `chunks.rs` splits the text into *chunks*: runs of whole rows that can be parsed separately.
//! 2. `layout.rs` detects the delimiter, header row and decimal separator from the first chunk.
//! 3. `parse.rs` turns each chunk into values.
//! 4. `stream.rs` joins the chunks' values into one iterator.

mod cells;
mod chunks;
mod decimal;
mod events;
mod headerless;
mod layout;
mod leading_line;
mod parse;
mod quotes;
mod records;
mod row;
mod schema;
mod segments;
mod spaces;
mod stream;

pub use events::{EventWriter, read_events};
pub use records::{Record, Records, read_points, read_sight_lines};
pub use segments::read_segments;
pub use stream::TableRows;
