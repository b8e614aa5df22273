//! Keeps the skipped regions of a file that define shared objects.
//!
//! A file defines a shared object at its first use, and afterwards refers to it by its UniqueID.
//! The reader skips objects of unknown classes, and a first use may lie inside such an object. The
//! stream then records where the skipped definition is. When the reader later meets a reference to
//! the shared object, the stream *replays* the definition: it switches to the recorded data until
//! the reader has read the object, and then switches back.

mod binary;
mod text;

pub(super) use binary::{SkippedBytes, SkippedRegion};
pub(super) use text::SkippedText;
