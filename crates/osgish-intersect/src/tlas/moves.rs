//! The fast path of an update, for instances that have moved a little.
//!
//! It handles the commonest kind of moving object: a transform that has a single entry, over a
//! rigid mesh, in the world's BVH. The general path, in `update.rs` and `refit.rs`, gives the same
//! AABBs but takes about twice as long.
//!
//! A move reads its entry, its parent's matrix and a BVH node, and each read would miss the cache.
//! So the moves are taken in groups, and the work on one group prefetches for the next (Chen and
//! others, "Improving Hash Join Performance through Prefetching", 2004).

use fearless_simd::{Level, f64x4, prelude::*};
use osgish_core::internal::TRANSFORM_PADDING;
use osgish_core::{ReferenceFrame, Scene};
use slotmap::DefaultKey;

use super::{AssemblyId, EntryId, Tlas};
use crate::bvh::Aabb32;
use crate::simd::{dispatch, prefetch_value, to_f64x4};

/// The number of moves in a group.
const GROUP_LEN: usize = 16;

impl Tlas {
    /// Refits the entries of those moved nodes that the fast path can handle, and returns the other
    /// nodes.
    ///
    /// The parents' matrices may be out of date. That does no harm, because the update of a parent
    /// refits its children again.
    pub(super) fn refit_moved_instances(
        &mut self,
        scene: &Scene,
        moved: &[DefaultKey],
    ) -> Vec<DefaultKey> {
        self.update_number = self.update_number % u8::MAX + 1;
        let mut ids = Vec::with_capacity(moved.len());
        for id in moved
            .iter()
            .filter_map(|&head| self.first_with_head.get(head))
        {
            self.world_bvh().prefetch_location(id.index());
            ids.push(id);
        }
        for &id in ids.iter().take(GROUP_LEN) {
            self.prefetch_entry(id);
        }

        let mut remaining = Vec::new();
        dispatch!(Level::new(), simd => {
            for (index, group) in ids.chunks(GROUP_LEN).enumerate() {
                let later = &ids[index * GROUP_LEN + group.len()..];
                self.refit_group(simd, scene, group, later, &mut remaining);
            }
        });
        remaining
    }

    /// Prefetches an entry, and the node of the world's BVH that holds it.
    #[inline(always)]
    pub(super) fn prefetch_entry(&self, id: EntryId) {
        prefetch_value(&self[id]);
        self.world_bvh().prefetch(id.index());
    }

    /// Refits a group of entries, and prefetches for as many `later` ones.
    ///
    /// Each phase has a loop of its own. The atomic operations of the first then do not wait for
    /// the stores of the last, and the unpredictable branches of the last do not wait for
    /// arithmetic.
    #[inline(always)]
    fn refit_group<S: Simd>(
        &mut self,
        simd: S,
        scene: &Scene,
        group: &[EntryId],
        later: &[EntryId],
        remaining: &mut Vec<DefaultKey>,
    ) {
        for &id in group {
            self[id].drop_instance();
        }

        let mut aabbs = [Aabb32::EMPTY; GROUP_LEN];
        let mut has_aabb = [false; GROUP_LEN];
        for (index, &id) in group.iter().take(GROUP_LEN).enumerate() {
            if let Some(&later) = later.get(index) {
                self.prefetch_entry(later);
            }
            if let Some(bounds) = self.moved_instance_aabb(simd, scene, id) {
                aabbs[index] = bounds;
                has_aabb[index] = true;
            }
        }

        for (index, &id) in group.iter().take(GROUP_LEN).enumerate() {
            if let Some(parent) = later
                .get(index)
                .and_then(|&later| self.parent_branch(&self[later]))
            {
                prefetch_value(&parent.matrix);
            }
            let bvh = &mut self.assemblies[AssemblyId::WORLD].bvh;
            if has_aabb[index] && bvh.try_refit(simd, id.index(), &aabbs[index]) {
                self[id].refitted_at = self.update_number;
            } else {
                remaining.push(self[id].head.key());
            }
        }
    }

    /// Returns an entry's AABB in the space of the world's BVH, or `None` if the entry is not for
    /// the fast path. The AABB need not be finite.
    #[inline(always)]
    fn moved_instance_aabb<S: Simd>(&self, simd: S, scene: &Scene, id: EntryId) -> Option<Aabb32> {
        let entry = &self[id];
        if !entry.is_instance || entry.next_with_head.is_some() {
            return None;
        }
        let parent = &self[entry.parent?.to];
        let transform = entry.head(scene).transform()?;
        let is_nested =
            self.assemblies.nested_count() > 0 && parent.child_assembly() != AssemblyId::WORLD;
        if is_nested || transform.frame() != ReferenceFrame::Relative {
            return None;
        }
        let bounds = entry.bottom(scene).rigid_geometry()?.bounding_box()?;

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
        Some(
            self.world_bvh()
                .extent()
                .to_aabb32_simd(center - half, center + half),
        )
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
