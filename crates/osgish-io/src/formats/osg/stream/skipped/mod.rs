//! Keeps a file's skipped regions if they define shared objects.
//!
//! A file defines a shared object at its first use, and afterwards refers to it by its UniqueID.
//! The reader skips objects of unknown classes, and a shared object's definition may lie inside a
//! skipped object. The stream, which decodes the file for the reader, then records where that
//! definition is. When the reader later meets a reference to the shared object, the stream
//! *replays* the definition: it switches to the recorded data until the reader has read the object,
//! and then switches back.

mod binary;
mod text;

pub(super) use binary::{SkippedBytes, SkippedRegion};
pub(super) use text::SkippedText;
