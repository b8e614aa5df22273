//! The fast path of the refit, for instances that have moved a little.
//!
//! It handles the commonest kind of moving object: a transform over a rigid mesh, in the world's
//! BVH. Keeping the AABB in SIMD registers makes it about twice as fast as the general path
//! of `refit.rs`, which gives the same AABBs and takes every other entry.

use fearless_simd::{Level, dispatch, f64x4, prelude::*};
use osgish_core::internal::TRANSFORM_PADDING;
use osgish_core::{ReferenceFrame, Scene};

use super::{AssemblyId, EntryId, Tlas};
use crate::bvh::Aabb32;
use crate::simd::to_f64x4;

/// The number of AABBs that are computed before they are written to the BVH. The processor overlaps
/// the iterations of two short loops better than those of one long loop.
const CHUNK_LEN: usize = 32;

impl Tlas {
    /// Refits those dirty leaf entries that the fast path can, and removes them from the list. The
    /// branch entries must be up to date.
    pub(super) fn refit_moved_instances(&mut self, scene: &Scene, dirty: &mut Vec<EntryId>) {
        let mut remaining = Vec::new();
        dispatch!(Level::new(), simd => {
            for chunk in dirty.chunks(CHUNK_LEN) {
                self.refit_chunk(simd, scene, chunk, &mut remaining);
            }
        });
        *dirty = remaining;
    }

    #[inline(always)]
    fn refit_chunk<S: Simd>(
        &mut self,
        simd: S,
        scene: &Scene,
        chunk: &[EntryId],
        remaining: &mut Vec<EntryId>,
    ) {
        let mut aabbs = [Aabb32::EMPTY; CHUNK_LEN];
        let mut has_aabb = [false; CHUNK_LEN];
        for (index, &id) in chunk.iter().take(CHUNK_LEN).enumerate() {
            if let Some(bounds) = self.moved_instance_aabb(simd, scene, id) {
                aabbs[index] = bounds;
                has_aabb[index] = true;
            }
        }

        let bvh = &mut self.assemblies[AssemblyId::WORLD].bvh;
        for ((&id, bounds), has_aabb) in chunk.iter().zip(&aabbs).zip(has_aabb) {
            if has_aabb && bvh.try_refit(simd, id.index(), bounds) {
                self.entries[id.index()].is_dirty = false;
            } else {
                remaining.push(id);
            }
        }
    }

    /// Returns an entry's AABB in the space of the world's BVH, or `None` if the entry is not for
    /// the fast path. The AABB need not be finite.
    #[inline(always)]
    fn moved_instance_aabb<S: Simd>(&self, simd: S, scene: &Scene, id: EntryId) -> Option<Aabb32> {
        let bvh = self.world_bvh();
        let entry = &self[id];
        if !entry.is_instance || !bvh.has_inlier(id.index()) {
            return None;
        }
        let parent = &self[entry.parent?.to];
        let transform = entry.head(scene).transform()?;
        let is_nested =
            self.assemblies.nested_count() > 0 && parent.child_assembly() != AssemblyId::WORLD;
        if is_nested || transform.frame() != ReferenceFrame::Relative {
            return None;
        }
        let bounds = entry.bottom(scene).rigid_geometry_box()?;

        // Multiply the matrices.
        let [x, y, z, w] = parent.branch().matrix.data.0;
        let inherited: [f64x4<S>; 4] = [
            x.simd_into(simd),
            y.simd_into(simd),
            z.simd_into(simd),
            w.simd_into(simd),
        ];
        let [x, y, z, w] = transform.matrix().data.0;
        let [x, y, z, w] = [
            weighted_sum(inherited, x),
            weighted_sum(inherited, y),
            weighted_sum(inherited, z),
            weighted_sum(inherited, w),
        ];

        // Transform the AABB, with the arithmetic of `BoundingBox::transformed`.
        let min = to_f64x4(simd, bounds.min.coords);
        let max = to_f64x4(simd, bounds.max.coords);
        let center = min * 0.5 + max * 0.5;
        let half = (max * 0.5 - min * 0.5) + min.abs().max(max.abs()) * TRANSFORM_PADDING;
        let center = weighted_sum([x, y, z, w], [center[0], center[1], center[2], 1.0]);
        let half = weighted_sum(
            [x.abs(), y.abs(), z.abs(), w.abs()],
            [half[0], half[1], half[2], TRANSFORM_PADDING],
        );
        Some(bvh.extent().to_aabb32_simd(center - half, center + half))
    }
}

/// Returns the product of a matrix, given by its columns, and a vector.
#[inline(always)]
fn weighted_sum<S: Simd>([x, y, z, w]: [f64x4<S>; 4], [a, b, c, d]: [f64; 4]) -> f64x4<S> {
    x * a + y * b + z * c + w * d
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use nalgebra::{Matrix4, Point3, Vector3};
    use osgish_core::{Geometry, Transform};

    use super::*;
    use crate::simd::supported_levels;

    fn random_vector(rng: &mut Rng) -> Vector3<f64> {
        Vector3::from_fn(|_, _| 2.0 * rng.f64() - 1.0)
    }

    fn random_transform(rng: &mut Rng) -> Transform {
        let matrix = Matrix4::new_rotation(random_vector(rng) * 3.0)
            .prepend_nonuniform_scaling(&random_vector(rng))
            .append_translation(&(random_vector(rng) * 1e3));
        Transform::new(matrix)
    }

    #[test]
    fn the_fast_path_gives_the_same_aabbs_as_the_general_path() {
        let rng = &mut Rng::with_seed(1);
        let mut scene = Scene::new();
        for _ in 0..200 {
            let corners = [(); 3].map(|()| Point3::from(random_vector(rng) * 10.0));
            let outer = scene.add(scene.root(), random_transform(rng)).unwrap();
            let inner = scene.add(outer, random_transform(rng)).unwrap();
            scene
                .add(inner, Geometry::new(corners, [[0, 1, 2]]).unwrap())
                .unwrap();
        }

        let tlas = Tlas::get_or_update(&scene);
        let space = &tlas.world_bvh().extent().space;
        let instances = (0..tlas.entries.len()).filter(|&index| tlas.entries[index].is_instance);
        assert_eq!(instances.clone().count(), 200);
        for index in instances {
            let expected = space.to_aabb32(&tlas.world_item_aabb(&scene, index as u32).unwrap());
            let id = EntryId::from_index(index);
            for level in supported_levels() {
                let found =
                    dispatch!(level, simd => tlas.moved_instance_aabb(simd, &scene, id)).unwrap();
                assert_eq!(found.min[..3], expected.min[..3]);
                assert_eq!(found.max[..3], expected.max[..3]);
            }
        }
    }
}
