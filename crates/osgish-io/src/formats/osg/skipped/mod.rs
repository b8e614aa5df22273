//! Keeps the parts of a file that were skipped, for the objects that are first defined in them.
//!
//! A shared object is stored at its first use, and only referred to afterwards. If that first use is
//! within an unknown class, the stream notes where the definition is. When a reference to it turns
//! up, the stream replays the definition, and the reader reads it then.

mod binary;
mod text;

pub(super) use binary::{SkippedBytes, SkippedPart};
pub(super) use text::SkippedText;
