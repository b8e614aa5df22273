//! The size limits of the readers and writers. `docs/formats.md` repeats them for users.

/// The maximum size of one file.
pub(crate) const MAX_FILE_BYTES: u64 = 8 << 30;

/// The size that compressed data is always allowed to inflate to, however small the data is.
const MAX_INFLATED_BASE_BYTES: u64 = 256 << 20;

/// The number of bytes that each compressed byte adds to [`MAX_INFLATED_BASE_BYTES`].
const MAX_INFLATION_RATIO: u64 = 100;

/// Returns the maximum size that compressed data may inflate to. This stops decompression bombs.
pub(crate) fn max_inflated_bytes(compressed_bytes: u64) -> u64 {
    let allowance = compressed_bytes.saturating_mul(MAX_INFLATION_RATIO);
    MAX_INFLATED_BASE_BYTES + allowance.min(MAX_FILE_BYTES - MAX_INFLATED_BASE_BYTES)
}

/// The maximum length of one token, string or line of a scene file. It is large because an `.osgt`
/// file stores a whole image as one string.
pub(crate) const MAX_TOKEN_BYTES: usize = 512 << 20;

/// The maximum nesting depth of the objects in an OSG file.
pub(crate) const MAX_OBJECT_DEPTH: usize = 10_000;

/// The maximum nesting depth of StateSets, callbacks and any other objects in an OSG file that are
/// not child nodes. These objects are read by recursion, and this depth fits a 2 MiB stack even
/// without optimisation.
pub(crate) const MAX_FIELD_DEPTH: usize = 100;

/// The maximum number of paths from the root to the nodes of a scene. With shared nodes, a small
/// file can have more paths than a traversal could ever visit.
pub(crate) const MAX_NODE_PATHS: u64 = 100_000_000;

/// The maximum number of nodes in a scene that is written as GLB or OBJ, where a shared node counts
/// once for each instance. A larger scene would give a file of many gigabytes, which no program
/// could open.
pub(crate) const MAX_UNSHARED_NODES: u64 = 10_000_000;

/// The number of vertices and indices that even the smallest file is allowed to produce. A limit is
/// needed because a small file can use the same array many times.
pub(crate) const MAX_BASE_ELEMENTS: u64 = 1 << 24;

/// The number of vertices and indices that each byte of a file adds to [`MAX_BASE_ELEMENTS`].
pub(crate) const MAX_ELEMENTS_PER_BYTE: u64 = 16;

/// The maximum number of paged and proxy files that a scene links to, directly or indirectly.
pub(crate) const MAX_LINKED_FILES: usize = 1_000_000;

/// The longest chain of files that a pager follows, where each file links to the next.
pub(crate) const MAX_FILE_DEPTH: usize = 100;

/// The number of instances that a paged scene is allowed per linked file. The limit applies to the
/// total for all the files, so one file may have more instances than this.
pub(crate) const MAX_INSTANCES_PER_FILE: usize = 1000;

/// The maximum number of pixels in a texture, or of cells in an elevation grid.
pub(crate) const MAX_PIXELS: u64 = 1 << 28;

/// The maximum length of one row of a CSV table, or of one line of a PLY header.
pub(crate) const MAX_ROW_BYTES: usize = 1 << 20;

/// The maximum number of *extra columns* in an input table: columns such as ids or names, which are
/// only copied to the results.
pub(crate) const MAX_EXTRA_COLUMNS: usize = 1000;

/// The maximum magnitude of a number in a table or a camera path. The product of a few such numbers
/// is still finite.
pub(crate) const MAX_TABLE_MAGNITUDE: f64 = 1e100;
