//! Takes segments into *assemblies*, the BVHs in the local spaces of moving transforms.
//!
//! A segment is normally transformed to the assembly's space. If the assembly's world matrix is
//! singular or nearly so, the BVH's AABBs are transformed to world space instead, as they are for
//! shapes. Either way, the BVH only selects entries, and those get the original segment.
//!
//! An assembly's *outliers* are too far from its other members for its `f32` BVH. They are left out
//! of the assembly's AABB, and every query visits them separately.

use std::convert::Infallible;
use std::ops::ControlFlow;

use fearless_simd::prelude::*;
use nalgebra::{Matrix3, Matrix4};
use osgish_core::internal::{InverseAffine, linear_part};
use osgish_core::{BoundingBox, Flow};

use super::assembly::Assembly;
use super::{AssemblyId, EntryId, QueryContext, TlasEntry};
use crate::blas::Packet;
use crate::bvh::{Bvh, BvhToWorld, PacketTraversal, TraversalRay, transform_outlier_aabb};
use crate::hit::collector::HitCollector;
use crate::intersector::{Candidate, Intersector};
use crate::lanes::transform_packet;
use crate::segment::{LineSegment, axis_margins, world_margin};
use crate::simd::{call_outlined, dispatch};

/// The largest condition number of a world matrix for which segments are transformed to local
/// space. The inverse magnifies rounding errors by this factor.
pub(super) const MAX_CONDITION: f64 = 1024.0;

/// The place of an assembly in the world.
#[derive(Debug)]
pub(super) struct Placement {
    to_world: Matrix4<f64>,
    /// The inverse of `to_world`, if it is well conditioned.
    to_local: Option<InverseAffine>,
    /// The largest factor by which `to_local` magnifies an error.
    magnification: f64,
    /// The largest absolute world coordinate of the assembly's origin and of its inliers.
    magnitude: f64,
}

impl Placement {
    /// Returns `None` if the assembly's bounds are not finite in world space.
    fn new(to_world: &Matrix4<f64>, local_bounds: &BoundingBox) -> Option<Self> {
        let world_bounds = local_bounds.transformed(to_world)?;
        let norm = |matrix: &Matrix3<f64>| matrix.abs().column_sum().max();
        let to_local = InverseAffine::new(to_world);
        let magnification = to_local
            .as_ref()
            .map_or(0.0, |inverse| norm(&inverse.linear));
        let condition = magnification * norm(&linear_part(to_world));
        Some(Self {
            to_world: *to_world,
            to_local: to_local.filter(|_| condition <= MAX_CONDITION),
            magnification,
            magnitude: world_bounds
                .magnitudes()
                .max()
                .max(to_world.column(3).xyz().amax()),
        })
    }

    /// Returns the local-space margin for a segment whose world coordinates reach `magnitude`.
    #[inline(always)]
    fn margin(&self, magnitude: f64) -> f64 {
        self.magnification * world_margin(magnitude, self.magnitude)
    }
}

/// An assembly that a query has reached.
#[derive(Clone, Copy)]
pub(super) struct PlacedAssembly<'a> {
    assembly: &'a Assembly,
    placement: &'a Placement,
}

impl<'a> PlacedAssembly<'a> {
    #[inline(always)]
    pub(super) fn bvh(self) -> Bvh<'a, EntryId> {
        self.assembly.bvh.with_leaves(&self.assembly.members)
    }

    /// Returns the transform of the BVH's AABBs to world space.
    pub(super) fn bvh_to_world(self) -> BvhToWorld {
        BvhToWorld::new(&self.assembly.bvh.extent().space, &self.placement.to_world)
    }

    /// Converts a world-space segment to a ray in the BVH's space. The result is `None` if that
    /// cannot be done accurately, and `Some(None)` if the segment misses the assembly.
    #[inline(always)]
    pub(super) fn prepare_ray<S: Simd>(
        self,
        simd: S,
        segment: &LineSegment,
    ) -> Option<Option<TraversalRay>> {
        let to_local = self.placement.to_local.as_ref()?;
        let local = LineSegment::new(to_local.point(segment.start), to_local.point(segment.end));
        if !local.can_hit() {
            return None;
        }
        let margin = self.placement.margin(segment.start.coords.amax());
        let Some(ray) = self.assembly.bvh.extent().padded_ray(simd, &local, margin) else {
            return Some(None);
        };
        Some(Some(TraversalRay::new(&ray)))
    }

    /// Starts a traversal of the BVH with a packet's `active` rays, and returns those of them that
    /// must be traced singly instead. Returns `None` if they all must.
    #[inline(always)]
    pub(super) fn start_packet<S: Simd>(
        self,
        simd: S,
        traversal: &mut PacketTraversal,
        packet: &Packet<'_>,
        active: u64,
    ) -> Option<u64> {
        let to_local = self.placement.to_local.as_ref()?;
        let mut local = Default::default();
        call_outlined(
            simd,
            #[inline(always)]
            || transform_packet(simd, to_local, &packet.endpoints, active, &mut local),
        );
        let bvh = (self.bvh().root, &self.assembly.bvh.extent().space);
        let rays = (&local, self.placement.margin(packet.magnitude));
        Some(traversal.start(simd, bvh, rays, active, |_, _| {}))
    }
}

impl<'a> QueryContext<'a> {
    /// Returns the assembly that an entry owns, or `None` if it owns none that can be hit.
    #[inline(always)]
    pub(super) fn owned_assembly(&self, entry: &TlasEntry) -> Option<PlacedAssembly<'a>> {
        let id = entry.branch.as_ref()?.owned?;
        let assembly = &self.tlas.assemblies[id];
        let place = || {
            Placement::new(
                self.assembly_to_world(id),
                &assembly.bvh.extent().max_bounds(),
            )
        };
        let placement = assembly.placement.get_or_init(place).as_ref()?;
        Some(PlacedAssembly {
            assembly,
            placement,
        })
    }

    fn assembly_to_world(&self, id: AssemblyId) -> &'a Matrix4<f64> {
        let owner = self.tlas.assemblies[id].owner;
        let owner = owner.expect("an assembly that a query can reach has an owner");
        self.tlas.branch_world_matrix(self.scene, owner)
    }

    /// Adds a segment's hits on an assembly's inliers to `collector`.
    #[inline(never)]
    pub(super) fn intersect_assembly(
        &self,
        assembly: PlacedAssembly<'a>,
        segment: &LineSegment,
        collector: &mut HitCollector<'a>,
    ) {
        dispatch!(self.level, simd => self.traverse_assembly(simd, assembly, segment, collector));
    }

    /// The SIMD kernel of [`intersect_assembly`](Self::intersect_assembly).
    #[inline(always)]
    fn traverse_assembly<S: Simd>(
        &self,
        simd: S,
        assembly: PlacedAssembly<'a>,
        segment: &LineSegment,
        collector: &mut HitCollector<'a>,
    ) {
        match assembly.prepare_ray(simd, segment) {
            Some(Some(ray)) => assembly.bvh().traverse(
                simd,
                &ray,
                collector.t_max,
                #[inline(always)]
                |&id| {
                    self.intersect_entry(simd, &self.tlas[id], segment, collector);
                    Some(collector.t_max)
                },
            ),
            Some(None) => {}
            None => self.intersect_in_world_space(assembly, segment, collector),
        }
    }

    #[cold]
    fn intersect_in_world_space(
        &self,
        assembly: PlacedAssembly<'a>,
        segment: &LineSegment,
        collector: &mut HitCollector<'a>,
    ) {
        if !segment.can_hit() {
            return;
        }
        let shape = &mut SegmentShape::new(segment, collector.t_max);
        _ = assembly
            .bvh()
            .traverse_shape(&assembly.bvh_to_world(), shape, |shape, &id| {
                self.intersect_member(&self.tlas[id], shape, collector)
            });
    }

    /// Adds a segment's hits on the outliers of every assembly to `collector`.
    pub(super) fn intersect_nested_outliers(
        &self,
        segment: &LineSegment,
        collector: &mut HitCollector<'a>,
    ) {
        let shape = &mut SegmentShape::new(segment, collector.t_max);
        _ = self.traverse_nested_outliers(shape, |shape, entry| {
            self.intersect_member(entry, shape, collector)
        });
    }

    fn intersect_member(
        &self,
        entry: &'a TlasEntry,
        shape: &mut SegmentShape<'_>,
        collector: &mut HitCollector<'a>,
    ) -> ControlFlow<Infallible> {
        // The AABB that led here may be very loose. A nearly singular instance has a tolerance that
        // reaches far beyond its AABB in the world, so cull it by that, as the graph walk does.
        if entry.is_instance {
            let inherited = self.tlas.parent_world_matrix(self.scene, entry);
            let to_world = entry.head(self.scene).world_matrix(inherited);
            let bounds = entry.bottom(self.scene).geometry_box();
            let world_bounds = bounds.and_then(|bounds| bounds.transformed(&to_world));
            if world_bounds
                .and_then(|bounds| shape.clip(&bounds))
                .is_none()
            {
                return ControlFlow::Continue(());
            }
        }
        dispatch!(self.level, simd => self.intersect_entry(simd, entry, shape.segment, collector));
        shape.t_max = collector.t_max;
        ControlFlow::Continue(())
    }

    /// Returns the `t` at which a segment leaves the last AABB of an assembly's outlier that it
    /// crosses, or 0 if it crosses none.
    pub(super) fn nested_outlier_exit_t(&self, segment: &LineSegment) -> f64 {
        let mut last_t_exit = 0.0;
        _ = self.traverse_nested_outliers(&mut SegmentShape::new(segment, 1.0), |shape, entry| {
            let to_world = self.assembly_to_world(entry.assembly);
            if let Some(bounds) = self.tlas.general_aabb(self.scene, entry)
                && let Some([_, t_exit]) = shape.clip(&transform_outlier_aabb(&bounds, to_world))
            {
                last_t_exit = t_exit.max(last_t_exit);
            }
            ControlFlow::<Infallible>::Continue(())
        });
        last_t_exit
    }

    /// Visits each outlier of an assembly whose AABB passes [`Intersector::test_box`], until
    /// `visit` returns `Break`.
    pub(super) fn traverse_nested_outliers<I: Intersector + ?Sized, B>(
        &self,
        shape: &mut I,
        mut visit: impl FnMut(&mut I, &'a TlasEntry) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        for &id in &self.tlas.with_outliers {
            let assembly = &self.tlas.assemblies[id];
            let to_world = self.assembly_to_world(id);
            if to_world.iter().all(|x| x.is_finite()) {
                assembly.bvh.outliers().traverse_shape(
                    |bounds| Some(transform_outlier_aabb(bounds, to_world)),
                    shape,
                    |shape, item| visit(shape, &self.tlas[assembly.members[item as usize]]),
                )?;
            }
        }
        ControlFlow::Continue(())
    }
}

/// A segment as a shape that culls world-space AABBs. It is never given primitives.
struct SegmentShape<'a> {
    segment: &'a LineSegment,
    t_max: f64,
}

impl<'a> SegmentShape<'a> {
    fn new(segment: &'a LineSegment, t_max: f64) -> Self {
        Self { segment, t_max }
    }

    fn clip(&self, bounds: &BoundingBox) -> Option<[f64; 2]> {
        let margin =
            axis_margins(self.segment.start.coords.abs()) + axis_margins(bounds.magnitudes());
        self.segment.clip_to_aabb(bounds, margin)
    }
}

impl Intersector for SegmentShape<'_> {
    fn test_box(&self, bounds: &BoundingBox) -> Option<f64> {
        self.clip(bounds).map(|[t_enter, _]| t_enter)
    }

    fn test_primitive(&mut self, _: &Candidate<'_>) -> Flow {
        Flow::Continue
    }

    fn cutoff(&self) -> f64 {
        self.t_max
    }
}
