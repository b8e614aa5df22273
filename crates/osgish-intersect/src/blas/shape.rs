//! Showing an [`Intersector`] the primitives of one instance.

use std::ops::ControlFlow;

use nalgebra::{Matrix4, Point3, Vector3};
use osgish_core::internal::{InverseAffine, PathKey, linear_part, transform_point};
use osgish_core::{BoundingBox, Flow, Geometry, NodeRef, PrimitiveKind, Traversal};

use super::{Blas, line_point};
use crate::bvh::{BvhToWorld, OutlierBvh, transform_outlier_aabb};
use crate::hit::Faces;
use crate::intersector::{Candidate, CandidateInstance, Intersector};
use crate::segment::padded_world_aabb;

/// All that one instance's search depends on, but for the shape.
pub(crate) struct ShapeQuery<'a> {
    instance: CandidateInstance<'a>,
    geometry: &'a Geometry,
    to_world: &'a Matrix4<f64>,
    is_moved: bool,
    traversal: &'a Traversal,
    faces: Faces,
}

impl<'a> ShapeQuery<'a> {
    /// `None` unless the node is a drawable under a matrix that can be inverted.
    pub(crate) fn new(
        drawable: NodeRef<'a>,
        path: &'a PathKey,
        to_world: &'a Matrix4<f64>,
        traversal: &'a Traversal,
        faces: Faces,
    ) -> Option<Self> {
        let is_moved = *to_world != Matrix4::identity();
        if is_moved {
            InverseAffine::new(to_world)?;
        }
        let instance = CandidateInstance {
            drawable,
            path,
            handedness: linear_part(to_world).determinant().signum(),
            eye: traversal.eye(),
        };
        Some(Self {
            instance,
            geometry: drawable.geometry()?,
            to_world,
            is_moved,
            traversal,
            faces,
        })
    }

    /// Breaks off if the shape says to stop.
    pub(crate) fn traverse(&self, shape: &mut (impl Intersector + ?Sized)) -> ControlFlow<()> {
        match self.show_all(shape) {
            ControlFlow::Break(Flow::Stop) => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    }

    fn show_all(&self, shape: &mut (impl Intersector + ?Sized)) -> ControlFlow<Flow> {
        let blas = Blas::get_or_build(self.geometry);
        let bvh_to_world = BvhToWorld::new(&blas.space, self.to_world);
        if shape.kinds().contains(&PrimitiveKind::Triangle) {
            blas.bvh()
                .traverse_shape(&bvh_to_world, shape, |shape, leaf| {
                    let mut priorities = bvh_to_world.child_priorities(&leaf.aabbs(), shape);
                    while let Some(lane) = priorities.pop_lowest(shape.cutoff()) {
                        let corners = blas.corners(self.geometry, leaf, lane);
                        self.show(
                            shape,
                            PrimitiveKind::Triangle,
                            leaf.primitive(lane),
                            corners,
                        )?;
                    }
                    ControlFlow::Continue(())
                })?;
            if blas.has_outliers() {
                self.show_outliers(shape, PrimitiveKind::Triangle, &blas.outliers)?;
            }
        }
        for kind in [PrimitiveKind::Line, PrimitiveKind::Point] {
            if shape.kinds().contains(&kind) {
                let line_point_bvh = blas.line_point_bvh(self.geometry, kind);
                line_point_bvh.bvh().traverse_shape(
                    &bvh_to_world,
                    shape,
                    |shape, &primitive| {
                        let corners = line_point::corners(self.geometry, kind, primitive);
                        self.show(shape, kind, primitive, corners)
                    },
                )?;
                self.show_outliers(shape, kind, &line_point_bvh.outliers)?;
            }
        }
        ControlFlow::Continue(())
    }

    #[inline(never)]
    fn show_outliers(
        &self,
        shape: &mut (impl Intersector + ?Sized),
        kind: PrimitiveKind,
        outliers: &OutlierBvh,
    ) -> ControlFlow<Flow> {
        if outliers.is_empty() {
            return ControlFlow::Continue(());
        }
        let local_region = shape
            .query_bounds()
            .filter(|_| self.is_moved)
            .and_then(|region| self.to_local(&region));
        let to_world = |local: &BoundingBox| {
            if !self.is_moved {
                return Some(*local);
            }
            let is_near = local_region.is_none_or(|region| region.intersects(local));
            is_near.then(|| transform_outlier_aabb(local, self.to_world))
        };
        outliers.traverse_shape(to_world, shape, |shape, primitive| {
            let corners = match kind {
                PrimitiveKind::Triangle => self.geometry.corners_of(primitive),
                _ => line_point::corners(self.geometry, kind, primitive),
            };
            self.show(shape, kind, primitive, corners)
        })
    }

    /// Returns a box in the geometry's frame around one in the world.
    fn to_local(&self, world: &BoundingBox) -> Option<BoundingBox> {
        let InverseAffine {
            linear,
            world_origin,
        } = InverseAffine::new(self.to_world)?;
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

    #[inline(always)]
    fn show(
        &self,
        shape: &mut (impl Intersector + ?Sized),
        kind: PrimitiveKind,
        primitive: u32,
        local_corners: [Point3<f64>; 3],
    ) -> ControlFlow<Flow> {
        let candidate = Candidate {
            instance: &self.instance,
            kind,
            primitive,
            corners: if self.is_moved {
                local_corners.map(|corner| transform_point(self.to_world, corner))
            } else {
                local_corners
            },
        };
        let to_viewer = || self.to_viewer(shape.eye(), candidate.reference_corner());
        if self.faces == Faces::Front && candidate.geometric_normal().dot(&to_viewer()) < 0.0 {
            return ControlFlow::Continue(());
        }
        match shape.test_primitive(&candidate) {
            Flow::Continue => ControlFlow::Continue(()),
            flow => ControlFlow::Break(flow),
        }
    }

    fn to_viewer(&self, asked_from: Option<Point3<f64>>, point: Point3<f64>) -> Vector3<f64> {
        match (asked_from, self.traversal.camera()) {
            (None, Some(camera)) => *camera.toward_viewer(point),
            _ => asked_from.unwrap_or(self.traversal.eye()) - point,
        }
    }
}
