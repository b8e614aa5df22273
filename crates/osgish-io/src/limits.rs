//! Every limit of the readers. `docs/formats.md` repeats them for users.

/// The bytes of one file.
pub(crate) const FILE_BYTES: u64 = 8 << 30;

/// How deep objects may lie within each other in an OSG file.
pub(crate) const NESTING: usize = 10_000;

/// The paths from the root to all nodes. Sharing lets a small file have more than can be walked.
pub(crate) const PATHS: u64 = 100_000_000;

/// The vertices and indices that a file may unfold into by using its arrays again and again:
/// this many, and some more for each of its bytes.
pub(crate) const ELEMENTS: usize = 1 << 24;
pub(crate) const ELEMENTS_PER_BYTE: usize = 16;

/// The bytes of one row of a table.
pub(crate) const ROW_BYTES: usize = 1 << 20;

/// The size of a number in a table, so that products of a few of them stay finite.
pub(crate) const TABLE_NUMBER: f64 = 1e100;
