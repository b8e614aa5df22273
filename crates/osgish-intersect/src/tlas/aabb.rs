//! The AABBs of TLAS entries, in the space of the BVH that holds them.
//!
//! An *entry* stands for one path from the root to a node, the entry's *head*. An *assembly* is a
//! BVH over the entries below a moving transform, its *owner*. The [parent module](super) has the
//! details.

use nalgebra::{Matrix4, Point3, Vector3};
use osgish_core::internal::linear_part;
use osgish_core::{BoundingBox, Scene};

use super::world::IDENTITY;
use super::{AssemblyId, Tlas, TlasEntry};

/// The padding of an AABB in an assembly, for each matrix on the entry's path, as a fraction of the
/// coordinates involved. It is over [`MAX_CONDITION`](super::nested::MAX_CONDITION) times the
/// rounding error of one matrix product.
const PADDING_PER_MATRIX: f64 = 4e-12;

/// The AABB of an item that cannot be bounded in its assembly's space. Every query visits it.
const ALL_SPACE: BoundingBox = BoundingBox {
    min: Point3::new(f64::MIN, f64::MIN, f64::MIN),
    max: Point3::new(f64::MAX, f64::MAX, f64::MAX),
};

/// A bound on the terms that are summed when a point passes through a series of matrices. For a
/// point at distance `d` from its origin, no term exceeds `scale * d + offset`.
///
/// A world matrix is multiplied from the root down, but an assembly's AABBs leave out the matrices
/// above it. The two orders round differently, in proportion to these terms. The terms can be far
/// larger than the result, as when a translation by millions is undone by the next one.
#[derive(Clone, Copy, Debug)]
pub(super) struct ErrorScale {
    scale: f64,
    offset: f64,
}

impl ErrorScale {
    pub(super) const IDENTITY: Self = Self {
        scale: 1.0,
        offset: 0.0,
    };

    /// Returns the bound for the series with one more matrix at its lower end.
    fn then(self, matrix: &Matrix4<f64>) -> Self {
        // This bound on the spectral norm is 1 for a rotation, so a deep graph does not inflate it.
        let linear = linear_part(matrix);
        let norm = linear.tr_mul(&linear).abs().column_sum().max().sqrt();
        let is_affine = matrix.row(3) == IDENTITY.row(3);
        let translation = if is_affine {
            matrix.column(3).xyz().abs().sum()
        } else {
            f64::INFINITY
        };
        Self {
            scale: self.scale * norm,
            offset: self.offset + self.scale * translation,
        }
    }
}

impl Tlas {
    /// Returns an AABB around everything that a query can hit at an item of the world's BVH.
    /// Returns `None` if nothing can be hit, or if the item's ID is not in use.
    #[inline(always)]
    pub(super) fn world_item_aabb(&self, scene: &Scene, item: u32) -> Option<BoundingBox> {
        let entry = &self.entries[item as usize];
        // The entries on the free list are dirty.
        if entry.is_dirty || entry.assembly != AssemblyId::WORLD {
            return None;
        }
        if !entry.is_instance {
            return self.general_aabb(scene, entry);
        }
        let bounds = entry.bottom(scene).geometry_box()?;
        bounds.transformed(&self.assembly_matrix(scene, entry))
    }

    /// Does the same as [`world_item_aabb`](Self::world_item_aabb) for any other assembly.
    pub(super) fn nested_item_aabb(
        &self,
        scene: &Scene,
        assembly: AssemblyId,
        item: u32,
    ) -> Option<BoundingBox> {
        let entry = &self[self.assemblies[assembly].members[item as usize]];
        let is_member = entry.assembly == assembly && entry.item == item;
        is_member.then(|| self.general_aabb(scene, entry))?
    }

    /// Shrinks the AABB of each rotated instance in the world's BVH to fit the instance's geometry.
    ///
    /// This is done only once, after the build. An instance that moves gets the looser AABB again,
    /// which is quicker to compute and still fits in the BVH's inner nodes.
    pub(super) fn shrink_rotated_instances(&mut self, scene: &Scene) {
        for item in 0..self.entries.len() {
            let entry = &self.entries[item];
            if entry.is_instance
                && entry.assembly == AssemblyId::WORLD
                && let Some(geometry) = entry.bottom(scene).rigid_geometry()
                && let Some(bounds) = geometry.tight_box(&self.assembly_matrix(scene, entry))
            {
                self.assemblies[AssemblyId::WORLD].bvh.shrink(item, &bounds);
            }
        }
    }

    /// Returns the AABB of any entry, in the space of its assembly.
    #[inline(never)]
    pub(super) fn general_aabb(&self, scene: &Scene, entry: &TlasEntry) -> Option<BoundingBox> {
        // Find an AABB of the content, and the matrix from that AABB's space.
        let head = entry.head(scene);
        let parent_matrix = self.parent_assembly_matrix(entry);
        let (content, matrix) = if entry.is_instance {
            (
                entry.bottom(scene).geometry_box()?,
                head.world_matrix(parent_matrix),
            )
        } else if let Some(branch) = &entry.branch {
            let bvh = &self.assemblies[branch.owned?].bvh;
            (bvh.inlier_aabb()?, head.world_matrix(parent_matrix))
        } else if self.parent_policy(entry).has_child_matrices {
            // The parent is a billboard, which rotates the head towards the camera. The AABB must
            // contain the head for every camera position.
            let (parent, child_index) = self.parent_node(scene, entry)?;
            (
                parent.swept_child_box(child_index, &head.bounding_box()?),
                *parent_matrix,
            )
        } else if entry.assembly == AssemblyId::WORLD {
            // The head is the root of an unflattened subgraph, or refers to an unloaded file.
            return head.world_box(parent_matrix);
        } else {
            (head.bounding_box()?, *parent_matrix)
        };

        let Some(bounds) = content.transformed(&matrix) else {
            // An assembly's AABB may overflow although the AABBs of its members would not.
            let is_lost = entry.branch.is_none() || matrix.iter().any(|x| !x.is_finite());
            return (!is_lost).then_some(ALL_SPACE);
        };
        if entry.assembly == AssemblyId::WORLD {
            return Some(bounds);
        }
        let ErrorScale { scale, offset } = self.error_scale(scene, entry);
        let matrix_count = entry.path_key.depth() as f64;
        let magnitude = scale * content.magnitudes().sum() + offset;
        let padding = Vector3::repeat(PADDING_PER_MATRIX * matrix_count * magnitude);
        let padded = BoundingBox {
            min: bounds.min - padding,
            max: bounds.max + padding,
        };
        Some(if ALL_SPACE.contains_box(&padded) {
            padded
        } else {
            ALL_SPACE
        })
    }

    /// Returns the matrix from the local space of an entry's head to the space of the entry's
    /// assembly, without any billboard's rotation.
    #[inline(always)]
    pub(super) fn assembly_matrix(&self, scene: &Scene, entry: &TlasEntry) -> Matrix4<f64> {
        let head = entry.head(scene);
        head.world_matrix(self.parent_assembly_matrix(entry))
    }

    /// Returns the error scale of the matrices that make up the
    /// [`assembly_matrix`](Self::assembly_matrix).
    pub(super) fn error_scale(&self, scene: &Scene, entry: &TlasEntry) -> ErrorScale {
        let inherited = self
            .parent_branch(entry)
            .map_or(ErrorScale::IDENTITY, |branch| branch.error_scale);
        inherited.then(&entry.head(scene).world_matrix(&IDENTITY))
    }

    #[inline(always)]
    fn parent_assembly_matrix(&self, entry: &TlasEntry) -> &Matrix4<f64> {
        self.parent_branch(entry)
            .map_or(&IDENTITY, |branch| &branch.matrix)
    }
}
