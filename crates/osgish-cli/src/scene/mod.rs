//! Opens a command's scene, and runs batches of queries against it.

pub(crate) mod batch;
pub(crate) mod files;
pub(crate) mod rounds;
pub(crate) mod world;
