//! Traverses the BLAS of one instance, and passes its primitives to an [`Intersector`] in world
//! space.
//!
//! The intersector is called the *shape* here. An *outlier* is a primitive that lies very far from
//! the rest of its geometry. Outliers have a BVH of their own.

use std::ops::ControlFlow;

use fearless_simd::Level;
use nalgebra::{Matrix4, Point3, Vector3};
use osgish_core::internal::{InverseAffine, PathKey, linear_part, transform_point};
use osgish_core::{BoundingBox, Flow, Geometry, NodeRef, PrimitiveKind, Traversal};

use super::{Blas, line_point};
use crate::bvh::{Bvh, BvhToWorld, ChildRef, OutlierBvh, transform_outlier_aabb};
use crate::hit::Faces;
use crate::intersector::{Candidate, CandidateInstance, Intersector};
use crate::segment::padded_world_aabb;
use crate::simd::dispatch;

/// One instance of a drawable, prepared for traversal by any [`Intersector`].
pub(crate) struct ShapeQuery<'a> {
    pub(super) instance: CandidateInstance<'a>,
    pub(super) geometry: &'a Geometry,
    pub(super) to_world: &'a Matrix4<f64>,
    /// The inverse of `to_world`, or `None` if that is the identity.
    pub(super) to_local: Option<InverseAffine>,
    traversal: &'a Traversal,
    pub(super) faces: Faces,
}

impl<'a> ShapeQuery<'a> {
    /// Returns `None` if the node has no geometry or `to_world` is not invertible.
    #[inline(always)]
    pub(crate) fn new(
        drawable: NodeRef<'a>,
        path: &'a PathKey,
        to_world: &'a Matrix4<f64>,
        traversal: &'a Traversal,
        faces: Faces,
    ) -> Option<Self> {
        let mut query = Self {
            instance: CandidateInstance {
                drawable,
                path,
                handedness: 1.0,
                eye: traversal.eye(),
            },
            geometry: drawable.geometry()?,
            to_world,
            to_local: None,
            traversal,
            faces,
        };
        if !is_identity(to_world) {
            query.to_local = Some(InverseAffine::new(to_world)?);
            query.instance.handedness = linear_part(to_world).determinant().signum();
        }
        Some(query)
    }

    /// Tests the shape against each primitive whose AABB the shape accepts. Triangles come first,
    /// then lines, then points.
    ///
    /// Returns `Break` if the shape returns [`Flow::Stop`]. If the shape returns [`Flow::Prune`],
    /// the rest of this instance is skipped and the result is `Continue`.
    pub(crate) fn traverse(&self, shape: &mut (impl Intersector + ?Sized)) -> ControlFlow<()> {
        match self.test_all_primitives(shape) {
            ControlFlow::Break(Flow::Stop) => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    }

    fn test_all_primitives(&self, shape: &mut (impl Intersector + ?Sized)) -> ControlFlow<Flow> {
        let blas = Blas::get_or_build(self.geometry);
        if shape.kinds().contains(&PrimitiveKind::Triangle) {
            self.test_inliers(blas, blas.bvh().root, shape)?;
            if blas.has_outliers() {
                self.test_outliers(shape, PrimitiveKind::Triangle, &blas.outliers)?;
            }
        }

        for kind in [PrimitiveKind::Line, PrimitiveKind::Point] {
            if shape.kinds().contains(&kind) {
                let line_point_bvh = blas.line_point_bvh(self.geometry, kind);
                line_point_bvh.bvh().traverse_shape(
                    &self.bvh_to_world(blas),
                    shape,
                    |shape, &primitive| {
                        let corners = line_point::corners(self.geometry, kind, primitive);
                        self.test_primitive(shape, kind, primitive, corners)
                    },
                )?;
                self.test_outliers(shape, kind, &line_point_bvh.outliers)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Tests the shape against the triangles at or below `root` in the BLAS's main BVH.
    #[inline(always)]
    pub(super) fn test_inliers(
        &self,
        blas: &Blas,
        root: ChildRef,
        shape: &mut (impl Intersector + ?Sized),
    ) -> ControlFlow<Flow> {
        let bvh = Bvh { root, ..blas.bvh() };
        let bvh_to_world = self.bvh_to_world(blas);
        dispatch!(Level::new(), simd => bvh.traverse_shape_simd(
            simd,
            &bvh_to_world,
            shape,
            #[inline(always)]
            |shape, leaf| {
                let mut priorities = bvh_to_world.child_priorities(simd, &leaf.aabbs(), shape);
                while let Some(lane) = priorities.pop_lowest(shape.cutoff()) {
                    let corners = blas.corners(self.geometry, leaf, lane);
                    let primitive = leaf.primitive(lane);
                    self.test_primitive(shape, PrimitiveKind::Triangle, primitive, corners)?;
                }
                ControlFlow::Continue(())
            },
        ))
    }

    #[inline(always)]
    fn bvh_to_world(&self, blas: &Blas) -> BvhToWorld {
        match self.to_local {
            Some(_) => BvhToWorld::new(&blas.space, self.to_world),
            None => BvhToWorld::untransformed(&blas.space),
        }
    }

    #[inline(never)]
    pub(super) fn test_outliers(
        &self,
        shape: &mut (impl Intersector + ?Sized),
        kind: PrimitiveKind,
        outliers: &OutlierBvh,
    ) -> ControlFlow<Flow> {
        if outliers.is_empty() {
            return ControlFlow::Continue(());
        }

        // An outlier's AABB can be huge, and becomes far looser when it is rotated into world
        // space. So first test it in local space, against the shape's bounds.
        let local_region = shape
            .query_bounds()
            .and_then(|region| self.region_to_local(&region));
        let to_world = |local: &BoundingBox| {
            if self.to_local.is_none() {
                return Some(*local);
            }
            let overlaps_region = local_region.is_none_or(|region| region.intersects(local));
            overlaps_region.then(|| transform_outlier_aabb(local, self.to_world))
        };
        outliers.traverse_shape(to_world, shape, |shape, primitive| {
            let corners = match kind {
                PrimitiveKind::Triangle => self.geometry.corners_of(primitive),
                _ => line_point::corners(self.geometry, kind, primitive),
            };
            self.test_primitive(shape, kind, primitive, corners)
        })
    }

    /// Returns a local-space AABB that encloses a world-space AABB, or `None` if the instance is
    /// not transformed.
    fn region_to_local(&self, world: &BoundingBox) -> Option<BoundingBox> {
        let InverseAffine {
            linear,
            world_origin,
        } = self.to_local.as_ref()?;
        let BoundingBox { min, max } = padded_world_aabb(world);
        let offsets = BoundingBox {
            min: min - world_origin.coords,
            max: max - world_origin.coords,
        };
        Some(transform_outlier_aabb(
            &padded_world_aabb(&offsets),
            &linear.to_homogeneous(),
        ))
    }

    /// Transforms a primitive to world space and passes it to the shape, unless back-face culling
    /// rejects it.
    #[inline(always)]
    fn test_primitive(
        &self,
        shape: &mut (impl Intersector + ?Sized),
        kind: PrimitiveKind,
        primitive: u32,
        local_corners: [Point3<f64>; 3],
    ) -> ControlFlow<Flow> {
        let candidate = self.candidate(kind, primitive, local_corners);
        let to_viewer = || self.to_viewer(shape.eye(), candidate.reference_corner());
        if self.faces == Faces::Front && candidate.geometric_normal().dot(&to_viewer()) < 0.0 {
            return ControlFlow::Continue(());
        }
        match shape.test_primitive(&candidate) {
            Flow::Continue => ControlFlow::Continue(()),
            flow => ControlFlow::Break(flow),
        }
    }

    /// Transforms a primitive to world space.
    #[inline(always)]
    pub(super) fn candidate(
        &self,
        kind: PrimitiveKind,
        primitive: u32,
        [a, b, c]: [Point3<f64>; 3],
    ) -> Candidate<'_> {
        let corners = match self.to_local {
            Some(_) => [
                transform_point(self.to_world, a),
                transform_point(self.to_world, b),
                transform_point(self.to_world, c),
            ],
            None => [a, b, c],
        };
        Candidate {
            instance: &self.instance,
            kind,
            primitive,
            corners,
        }
    }

    /// Returns the direction from `point` to the viewer, for back-face culling. The viewer is the
    /// shape's eye if it has one. Otherwise the viewer is the camera of `self.traversal` (the
    /// settings for walking the scene graph) or, without a camera, the traversal's eye point.
    fn to_viewer(&self, shape_eye: Option<Point3<f64>>, point: Point3<f64>) -> Vector3<f64> {
        match (shape_eye, self.traversal.camera()) {
            (None, Some(camera)) => *camera.toward_viewer(point),
            _ => shape_eye.unwrap_or(self.traversal.eye()) - point,
        }
    }
}

/// Compares a matrix with the identity, without a branch for each element.
#[inline(always)]
fn is_identity(matrix: &Matrix4<f64>) -> bool {
    let identity = Matrix4::<f64>::identity();
    let pairs = matrix.as_slice().iter().zip(identity.as_slice());
    // The shift drops the sign of a zero.
    pairs.fold(0, |bits, (a, b)| bits | (a - b).to_bits()) << 1 == 0
}
