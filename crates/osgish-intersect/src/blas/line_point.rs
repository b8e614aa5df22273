//! BVHs over a geometry's lines and points. These BVHs are used only by queries that have a shape,
//! such as a polytope. A ray cast is infinitely thin, so it cannot hit a line or a point.

use nalgebra::Point3;
use osgish_core::internal::MovedVertices;
use osgish_core::{BoundingBox, Geometry, PrimitiveKind};

use super::Blas;
use super::inliers::Inliers;
use super::refit::NO_LEAF;
use crate::buffer::AlignedBuffer;
use crate::bvh::{Aabb32, BuiltBvh, Bvh, BvhSpace, OutlierBvh, PrimRef, RefittableBvh};
use crate::parallel::BuildPool;

/// A BVH over either the lines or the points of a geometry, with one primitive per leaf.
#[derive(Clone, Debug)]
pub(super) struct LinePointBvh {
    kind: PrimitiveKind,
    /// Each leaf is a primitive index.
    inliers: RefittableBvh<u32>,
    /// A separate BVH for the *outliers*: primitives that lie far from the rest of the geometry.
    pub(super) outliers: OutlierBvh,
    /// The index of each primitive's leaf. It is empty until the first refit.
    leaf_of: Vec<u32>,
}

impl LinePointBvh {
    pub(super) fn build(geometry: &Geometry, kind: PrimitiveKind, blas: &Blas) -> Self {
        let mut items = Vec::new();
        let mut outliers = Vec::new();
        for primitive in 0..count(geometry, kind) {
            let bounds = aabb(geometry, kind, primitive);
            if blas.inliers.contains_box(&bounds) {
                items.push(PrimRef::new(&blas.space, &bounds, primitive.into()));
            } else {
                outliers.push((primitive, bounds));
            }
        }

        BuildPool::install(items.len() + outliers.len(), |pool| {
            let built = BuiltBvh::build::<1>(&mut items, pool);
            let mut leaves = AlignedBuffer::zeroed(items.len());
            for (leaf, item) in leaves.iter_mut().zip(&items) {
                *leaf = item.id() as u32;
            }
            Self {
                kind,
                inliers: RefittableBvh::new(built.root, built.nodes, leaves),
                outliers: OutlierBvh::build(&outliers, pool),
                leaf_of: Vec::new(),
            }
        })
    }

    pub(super) fn bvh(&self) -> Bvh<'_, u32> {
        self.inliers.view()
    }

    /// Refits the BVH after vertices have moved, or returns `None` if it must be rebuilt instead.
    /// The BVH's space may change only if all the vertices have moved.
    pub(super) fn refitted(
        mut self,
        geometry: &Geometry,
        moved: &MovedVertices,
        [old_space, space]: [&BvhSpace; 2],
        inliers: &Inliers,
    ) -> Option<Self> {
        // A leaf is disabled by emptying its AABB, and a leaf that is the root has no AABB.
        if self.inliers.leaves().len() < 2 {
            return None;
        }
        let kind = self.kind;
        self.inliers.begin_refit(old_space);
        if self.leaf_of.is_empty() {
            self.leaf_of = vec![NO_LEAF; count(geometry, kind) as usize];
            for (leaf, &primitive) in (0..).zip(self.inliers.leaves()) {
                self.leaf_of[primitive as usize] = leaf;
            }
        }

        // Refit the leaves that exist.
        let inlier_aabb = |primitive: u32| {
            let bounds = aabb(geometry, kind, primitive);
            inliers
                .contains_box(&bounds)
                .then(|| space.to_aabb32(&bounds))
        };
        let leaf_aabb = |primitive| inlier_aabb(primitive).unwrap_or(Aabb32::EMPTY);
        let primitives = if let MovedVertices::Few { indices, .. } = moved {
            let primitives = geometry.primitives_using(kind, indices);
            for &primitive in &primitives {
                let leaf = self.leaf_of[primitive as usize];
                if leaf != NO_LEAF {
                    self.inliers
                        .refit_leaf(leaf as usize, primitive, leaf_aabb(primitive));
                }
            }
            primitives
        } else {
            self.inliers.refit_all(|_, primitive| leaf_aabb(*primitive));
            (0..count(geometry, kind)).collect()
        };

        // Give a leaf to each new inlier, and update the outliers.
        let mut new_leaves = Vec::new();
        for &primitive in &primitives {
            let leaf = &mut self.leaf_of[primitive as usize];
            if *leaf == NO_LEAF
                && let Some(bounds) = inlier_aabb(primitive)
            {
                *leaf = (self.inliers.leaves().len() + new_leaves.len()) as u32;
                new_leaves.push((primitive, bounds));
            }
        }
        self.inliers.insert(new_leaves)?;
        self.outliers
            .update(primitives.into_iter().map(|primitive| {
                let bounds = aabb(geometry, kind, primitive);
                (
                    primitive,
                    (!inliers.contains_box(&bounds)).then_some(bounds),
                )
            }));
        (!self.inliers.has_decayed(space)).then_some(self)
    }
}

fn count(geometry: &Geometry, kind: PrimitiveKind) -> u32 {
    match kind {
        PrimitiveKind::Line => geometry.lines().len() as u32,
        _ => geometry.points().len() as u32,
    }
}

fn aabb(geometry: &Geometry, kind: PrimitiveKind, primitive: u32) -> BoundingBox {
    BoundingBox::around(corners(geometry, kind, primitive)).expect("`corners` returns three points")
}

/// Returns the vertices of a line or a point, padded to three by repeating the last vertex.
///
/// # Panics
///
/// Panics if the geometry has no such primitive.
pub(super) fn corners(
    geometry: &Geometry,
    kind: PrimitiveKind,
    primitive: u32,
) -> [Point3<f64>; 3] {
    let mut indices = geometry
        .primitive(kind, primitive as usize)
        .into_iter()
        .flatten();
    let first = indices.next();
    let second = indices.next();
    let vertex = |index: Option<u32>| geometry.vertex(index?);
    let ends = vertex(first).zip(vertex(second.or(first)));
    let (first, last) = ends.expect("the primitive index comes from this geometry");
    [first, last, last]
}
