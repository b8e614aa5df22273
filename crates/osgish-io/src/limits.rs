//! Every limit of the readers and writers. `docs/formats.md` repeats them for users.

/// The bytes of one file.
pub(crate) const MAX_FILE_BYTES: u64 = 8 << 30;

/// What compressed data may unpack to: this many bytes, and some more for each of its own.
const MAX_INFLATED_BASE_BYTES: u64 = 256 << 20;
const MAX_INFLATION_RATIO: u64 = 100;

pub(crate) fn max_inflated_bytes(compressed: u64) -> u64 {
    (compressed.saturating_mul(MAX_INFLATION_RATIO)).min(MAX_FILE_BYTES - MAX_INFLATED_BASE_BYTES)
        + MAX_INFLATED_BASE_BYTES
}

/// The bytes of one word, string or line of a scene. An image in an `.osgt` file is one string.
pub(crate) const MAX_TOKEN_BYTES: usize = 512 << 20;

/// How deep objects may lie within each other in an OSG file.
pub(crate) const MAX_OBJECT_DEPTH: usize = 10_000;

/// The paths from the root to all nodes. Sharing lets a small file have more than can be walked.
pub(crate) const MAX_NODE_PATHS: u64 = 100_000_000;

/// The paths of a scene that is written as GLB or OBJ. More make gigabytes that no program would open.
pub(crate) const MAX_UNSHARED_NODES: u64 = 10_000_000;

/// The vertices and indices that a file may unfold into by using its arrays again and again:
/// this many, and some more for each of its bytes.
pub(crate) const MAX_BASE_ELEMENTS: u64 = 1 << 24;
pub(crate) const MAX_ELEMENTS_PER_BYTE: u64 = 16;

/// The paged and proxy files that a scene names, with those that they name in turn.
pub(crate) const MAX_LINKED_FILES: usize = 1_000_000;

/// How deep files may lie within each other in a pager.
pub(crate) const MAX_FILE_DEPTH: usize = 100;

/// In how many places a pager puts each file, on average.
pub(crate) const MAX_INSTANCES_PER_FILE: usize = 1000;

/// The pixels of a texture, and the cells of an elevation grid.
pub(crate) const MAX_PIXELS: u64 = 1 << 28;

/// The bytes of one row of a table.
pub(crate) const MAX_ROW_BYTES: usize = 1 << 20;

/// The columns of a table that are copied to each row of its answers.
pub(crate) const MAX_EXTRA_COLUMNS: usize = 1000;

/// The size of a number in a table, so that products of a few of them stay finite.
pub(crate) const MAX_TABLE_MAGNITUDE: f64 = 1e100;
