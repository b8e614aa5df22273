//! BVHs over a geometry's lines and points. These BVHs are used only by queries that have a shape,
//! such as a polytope. A ray cast is infinitely thin, so it cannot hit a line or a point.

use nalgebra::Point3;
use osgish_core::{BoundingBox, Geometry, PrimitiveKind};

use super::Blas;
use crate::buffer::AlignedBuffer;
use crate::bvh::{BuiltBvh, Bvh, Bvh8Node, ChildRef, OutlierBvh, PrimRef};
use crate::parallel::BuildPool;

/// A BVH over either the lines or the points of a geometry, with one primitive per leaf.
#[derive(Debug)]
pub(super) struct LinePointBvh {
    root: ChildRef,
    nodes: AlignedBuffer<Bvh8Node>,
    /// The primitive index of each leaf.
    primitives: Vec<u32>,
    /// A separate BVH for the *outliers*: primitives that lie far from the rest of the geometry.
    pub(super) outliers: OutlierBvh,
}

impl LinePointBvh {
    pub(super) fn build(geometry: &Geometry, kind: PrimitiveKind, blas: &Blas) -> Self {
        let mut items = Vec::new();
        let mut outliers = Vec::new();
        let exists = |primitive: &u32| geometry.primitive(kind, *primitive as usize).is_some();
        for primitive in (0..=u32::MAX).take_while(exists) {
            let bounds = BoundingBox::around(corners(geometry, kind, primitive))
                .expect("`corners` returns three points");
            if blas
                .inlier_aabb
                .is_some_and(|inliers| inliers.contains_box(&bounds))
            {
                items.push(PrimRef::new(&blas.space, &bounds, primitive.into()));
            } else {
                outliers.push((primitive, bounds));
            }
        }

        BuildPool::install(items.len() + outliers.len(), |pool| {
            let built = BuiltBvh::build::<1>(&mut items, pool);
            Self {
                root: built.root,
                nodes: built.nodes,
                primitives: items.iter().map(|item| item.id() as u32).collect(),
                outliers: OutlierBvh::build(&outliers, pool),
            }
        })
    }

    pub(super) fn bvh(&self) -> Bvh<'_, u32> {
        Bvh {
            root: self.root,
            nodes: &self.nodes,
            leaves: &self.primitives,
        }
    }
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
