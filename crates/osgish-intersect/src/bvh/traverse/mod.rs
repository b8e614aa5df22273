//! BVH traversal.
//!
//! | module | traces | entry point |
//! | --- | --- | --- |
//! | [`single`] | one ray | [`Bvh::traverse`](super::Bvh::traverse) |
//! | [`packet`] | 16 coherent rays | [`Bvh::traverse_packet`](super::Bvh::traverse_packet) |
//! | [`interleaved`] | 64 unrelated rays | [`InterleavedTraversal`](super::InterleavedTraversal) |
//! | [`shape`] | any other shape | [`Bvh::traverse_shape`](super::Bvh::traverse_shape) |

pub(super) mod interleaved;
pub(super) mod packet;
pub(super) mod shape;
mod single;
