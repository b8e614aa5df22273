//! Keeps the skipped regions of a file that define shared objects.
//!
//! A file defines a shared object at its first use, and afterwards refers to it by its UniqueID.
//! If the first use is inside an object of an unknown class, the definition is skipped along with
//! that object, so the stream records where the definition is. When the reader later meets a
//! reference to the shared object, the stream *replays* the definition: it switches to the recorded
//! data until the reader has read the object, and then switches back.

mod binary;
mod text;

pub(super) use binary::{SkippedBytes, SkippedRegion};
pub(super) use text::SkippedText;
