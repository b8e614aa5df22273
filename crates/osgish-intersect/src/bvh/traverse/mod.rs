//! BVH traversal: for a single ray, a ray packet, many interleaved rays, or any other shape.

pub(super) mod interleaved;
pub(super) mod packet;
pub(super) mod shape;
mod single;
