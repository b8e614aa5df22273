//! BVH traversal.
//!
//! | module | traces | entry point |
//! | --- | --- | --- |
//! | [`single`] | one ray | [`Bvh::traverse`](super::Bvh::traverse) |
//! | [`unordered`] | one ray, for all its hits | [`Bvh::traverse_for`] |
//! | [`upward`] | one ray along +z | [`Bvh::traverse_upward`] |
//! | [`packet`] | 64 coherent rays | [`PacketTraversal`](super::PacketTraversal) |
//! | [`interleaved`] | 64 unrelated rays | [`InterleavedTraversal`](super::InterleavedTraversal) |
//! | [`point`] | a sphere that shrinks | [`Bvh::traverse_near`](super::Bvh::traverse_near) |
//! | [`shape`] | any other shape | [`Bvh::traverse_shape`](super::Bvh::traverse_shape) |
//! | [`dual`] | another BVH | [`BvhPair::traverse`](super::BvhPair::traverse) |

pub(super) mod dual;
pub(super) mod interleaved;
pub(super) mod packet;
pub(super) mod point;
pub(super) mod shape;
mod single;
mod unordered;
pub(super) mod upward;

use fearless_simd::Simd;

use super::{Bvh, TraversalRay};
use crate::hit::collector::HitCollector;

impl<'a, L> Bvh<'a, L> {
    /// Traces one ray with the traversal that suits the hits that `collector` wants.
    ///
    /// `visit` intersects a leaf, and returns whether it may have lowered the collector's `t_max`.
    #[inline(always)]
    pub(crate) fn traverse_for<'c, S: Simd>(
        &self,
        simd: S,
        ray: &TraversalRay,
        collector: &mut HitCollector<'c>,
        mut visit: impl FnMut(&'a L, &mut HitCollector<'c>) -> bool,
    ) {
        if collector.wants_all() {
            self.traverse_unordered(
                simd,
                ray,
                #[inline(always)]
                |leaf| _ = visit(leaf, collector),
            );
        } else {
            self.traverse(
                simd,
                ray,
                collector.t_max,
                #[inline(always)]
                |leaf| visit(leaf, collector).then_some(collector.t_max),
            );
        }
    }
}
